"""A Sphinx extension: writes the API reference from the package's public names and docstrings.

`chapters/examples.toml` adds what each main function returns, and an example that the tests run.
In the manual, a code span that names a public thing becomes a link to its entry. A page that says
``<!-- names from mcsupport.tsp -->`` may write that module's names bare.
"""

import inspect
import re
import textwrap
import tomllib
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

MARK = "<!-- the API reference -->"
MANUAL = "docs/"
NAMES_FROM = re.compile(r"<!-- names from ([\w.]+) -->")
NAME_OR_CALL = re.compile(r"([\w.]+)(\(.*\))?", re.DOTALL)
MODULES = (
    "", ".tsp", ".chips", ".landscapes", ".schedules", ".ladders", ".tuning", ".diagnostics",
    ".figures", ".course", ".course.check",
)  # fmt: skip


@cache
def public_names() -> dict[str, Any]:
    """Each function and class that is listed, under its full name."""
    found = {}
    for module in (import_module(f"mcsupport{end}") for end in MODULES):
        own = [key for key, value in vars(module).items() if inspect.getmodule(value) is module]
        for key in getattr(module, "__all__", [key for key in own if key[0] != "_"]):
            if inspect.isclass(value := getattr(module, key)) or inspect.isfunction(value):
                found[f"{module.__name__}.{key}"] = value
    return found


def section(module: str) -> str:
    lines = [f"## {module}", "", "```{eval-rst}", f".. automodule:: {module}", ""]
    lines += [".. currentmodule:: None", ""]
    for name, value in public_names().items():
        if name.rpartition(".")[0] == module:
            kind = "class" if inspect.isclass(value) else "function"
            lines += [f".. auto{kind}:: {name}", "   :members:" * (kind == "class"), ""]
    return "\n".join([*lines, "```", ""])


def full_name(word: str, module: str) -> str | None:
    """The public thing that ``word`` names: in full, or from within ``module``.

    A module needs its ``mc.``, since ``tuning`` and ``figures`` also name other things.
    """
    written = re.sub(r"^run\.", "Run.", re.sub(r"^mc\.", "mcsupport.", word))
    if written in (f"mcsupport{end}" for end in MODULES):
        return written
    for name in (written, f"{module}.{written}", f"mcsupport.{written}"):
        owner, _, member = name.rpartition(".")
        if name in public_names() or hasattr(public_names().get(owner), member):
            return name
    return None


def linked(word: str, within: str) -> str:
    """A link, if ``word`` is a public name in the docstring of ``within``."""
    name = full_name(word, within.rpartition(".")[0])
    return f":py:obj:`{word} <{name}>`" if name else f"``{word}``"


def link_manual(app: Sphinx, doctree: nodes.document) -> None:
    if not app.env.docname.startswith(MANUAL):
        return
    declared = NAMES_FROM.search(Path(app.env.doc2path(app.env.docname)).read_text("utf-8"))
    for code in list(doctree.findall(nodes.literal)):
        span = NAME_OR_CALL.fullmatch(code.astext())
        name = span and full_name(span[1], declared[1] if declared else "mcsupport")
        if name and isinstance(code.parent, nodes.paragraph):
            link = addnodes.pending_xref(refdomain="py", reftype="obj", reftarget=name)
            code.parent.replace(code, link)
            link += code


def complete(app: Sphinx, kind: str, name: str, value: Any, options: Any, lines: list[str]) -> None:
    """Add links, the return value and an example. Napoleon then reads the result."""
    own = inspect.signature(value).parameters if inspect.isfunction(value) else {}
    text = re.sub(
        r"``([\w.]+)``", lambda m: m[0] if m[1] in own else linked(m[1], name), "\n".join(lines)
    )
    # As "Attributes", a line such as "best_state, best_energy" would be a name and a type.
    text = text.replace("Attributes\n----------", "Fields\n------")
    listing = Path(app.srcdir) / "chapters" / "examples.toml"
    extra = tomllib.loads(listing.read_text()).get(name.removeprefix("mcsupport."), {})
    returned = getattr(value, "__annotations__", {}).get("return") if kind == "function" else None
    full_names = [full for full, each in public_names().items() if each is returned]
    returns = [*(f":py:class:`~{full}`" for full in full_names[:1]), extra.get("returns")]
    if any(returns):
        text += f"\n\n:returns: {': '.join(filter(None, returns))}\n"
    if "example" in extra:
        text += f"\n\n.. code-block:: python\n\n{textwrap.indent(extra['example'], '   ')}"
    lines[:] = [*text.splitlines(), ""]


def is_bare_field(app: Sphinx, kind: str, name: str, value: Any, *_: Any) -> bool | None:
    """A named tuple's fields are in its signature, and their own docstrings say nothing."""
    return True if str(value.__doc__).startswith("Alias for field") else None


def fill_in(app: Sphinx, page: str, source: list[str]) -> None:
    if MARK in source[0]:
        source[0] = source[0].replace(
            MARK, "\n".join(section(f"mcsupport{end}") for end in MODULES)
        )


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinx.ext.autodoc")
    app.setup_extension("sphinx.ext.napoleon")
    app.connect("source-read", fill_in)
    app.connect("doctree-read", link_manual)
    app.connect("autodoc-process-docstring", complete, priority=400)
    app.connect("autodoc-skip-member", is_bare_field)
