"""A Sphinx extension: puts in the site the licenses of all that it redistributes."""

import html
import zipfile
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from sphinx.application import Sphinx

from tools import live
from tools.execution import ROOT

PAGE = "licenses.html"
#: These put scripts or styles in the pages.
FOR_PAGES = (
    *("Sphinx", "Pygments", "jupyter-book", "myst-nb", "pydata-sphinx-theme", "sphinx-book-theme"),
    *("sphinx-copybutton", "sphinx-design", "sphinx-thebe", "sphinx-togglebutton"),
)
HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Licenses</title>
<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
<style>body {margin: auto; max-width: 50rem; padding: 1rem; font-family: sans-serif}
pre {white-space: pre-wrap; overflow-wrap: anywhere} summary {padding: 0.4rem 0}</style>
<main><h1>Licenses</h1><p>Those of <a href="index.html">the book</a>, and of the work of others that
this site contains, unchanged. Pyodide's source is at github.com/pyodide/pyodide.</p>"""


def is_license(name: str) -> bool:
    return any(word in Path(name).name.upper() for word in ("LICENSE", "COPYING"))


def texts(build: Path) -> Iterator[tuple[str, list[bytes]]]:
    """Each work's name and its licenses."""
    yield "This book", [path.read_bytes() for path in sorted(ROOT.glob("LICENSE*"))]
    # These reach us inside other packages, or in one that lacks the text.
    for path in sorted((ROOT / "tools" / "licenses-of-others").iterdir()):
        yield path.stem.replace("_", " "), [path.read_bytes()]
    for name in (*live.LIBRARIES, *FOR_PAGES):
        files = [file for file in distribution(name).files or [] if is_license(file.name)]
        yield name, [file.read_binary() for file in files]
    for wheel in (build / "downloads").glob(f"numpy-{live.NUMPY}-*.whl"):
        with zipfile.ZipFile(wheel) as numpy:
            yield "numpy", [numpy.read(name) for name in numpy.namelist() if is_license(name)]


def link_in_footer(app: Sphinx, page: str, template: str, context: dict[str, str], _: None) -> None:
    address = "../" * page.count("/") + PAGE
    context["theme_extra_footer"] += f' <a href="{address}">All licenses</a>.'


def write_page(app: Sphinx, error: Exception | None) -> None:
    site, parts = Path(app.outdir), [HEAD]
    for name, licenses in sorted(texts(site.parent), key=lambda work: work[0].casefold()):
        text = html.escape(b"\n\n".join(dict.fromkeys(licenses)).decode())
        parts.append(f"<details><summary>{name}</summary><pre>{text}</pre></details>")
    (site / PAGE).write_text("\n".join([*parts, "</main></html>"]))


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", link_in_footer)
    app.connect("build-finished", write_page)
