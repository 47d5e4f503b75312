"""Typesets notebooks and Markdown pages, through pandoc and Typst."""

import base64
import hashlib
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

import pypandoc
import typst
from nbformat import NotebookNode

from tools.handouts.versions import NAME, ROOM, tags

HERE = Path(__file__).parent
READER = "commonmark+pipe_tables+tex_math_dollars+raw_attribute+smart"
COLUMNS = 100  # of code that fit across the page
CAPTION = re.compile(r"^\*\*(?:Figure|Explorer) [\d.]+\*\*.*$", re.MULTILINE)
EXPLORER = re.compile(r"^\*\*Explorer \d+\.\*\*.*$", re.MULTILINE)
STILL = "*(This is one still. For the sliders, open the chapter on the website or as a notebook.)*"


def raw(code: str, language: str = "typst") -> str:
    """Markdown that pandoc passes through."""
    return f"\n\n````{{={language}}}\n{code}\n````\n\n"


def picture(image: bytes, folder: Path) -> str:
    """Markdown for a PNG, which is saved in the folder in which the PDF will be made."""
    name = f"{hashlib.sha256(image).hexdigest()[:16]}.png"
    (folder / name).write_bytes(image)
    pixels = int.from_bytes(image[16:20])  # its width
    return raw(f'#picture("{name}", {pixels})')


def markdown_of(notebook: NotebookNode, folder: Path) -> str:
    """A notebook as the site shows it, but with folded code left out and solutions unfolded."""
    return "\n\n".join(piece for cell in notebook.cells for piece in _pieces(cell, folder))


def typeset(markdown: str, folder: Path, target: Path, footer: str) -> None:
    """Raw TeX, a raw directive, or a line or equation that is too wide raises an error."""
    options = ["--fail-if-warnings", f"--lua-filter={HERE / 'filter.lua'}", f"-Mcolumns={COLUMNS}"]
    try:
        body = pypandoc.convert_text(markdown, "typst", READER, extra_args=options)
        style = (HERE / "style.typ").read_text()
        (folder / "main.typ").write_text(style + body)
        typst.compile(
            folder / "main.typ", target, ignore_system_fonts=True, sys_inputs={"footer": footer}
        )
    except RuntimeError as error:
        raise ValueError(f"{target.name} cannot be typeset: {error}") from None


def _pieces(cell: NotebookNode, folder: Path) -> Iterator[str]:
    if "room" in tags(cell):
        yield raw("#room(6cm)")
        return
    if cell.cell_type == "markdown":
        text = EXPLORER.sub(rf"\g<0> {STILL}", cell.source).replace(NAME, raw("#name-field"))
        text = CAPTION.sub(lambda found: f"{raw('#caption[')}{found[0]}{raw(']')}", text)
        text = re.sub("<details( open)?><summary>Solution</summary>", raw("#solution["), text)
        yield text.replace("</details>", raw("]")).replace(ROOM, raw("#room(3cm)"))
        return
    if "solution" in tags(cell):
        yield f"{raw('#solution[')}```python\n{cell.source}\n```{raw(']')}"
        return
    if not tags(cell) & {"hide-input", "remove-input"}:
        yield f"```python\n{cell.source}\n```"
    if "exercise" in tags(cell):
        return  # its output says only that it is not done yet
    for output in cell.outputs:
        data = output.get("data", {"text/plain": output.get("text", "")})
        if "image/png" in data:
            yield picture(base64.b64decode(data["image/png"]), folder)
        elif "text/markdown" in data:
            yield data["text/markdown"]
        elif "text/html" in data:
            yield raw(data["text/html"], "html")
        else:
            lines = (textwrap.fill(line, COLUMNS) for line in data["text/plain"].splitlines())
            yield "```output\n{}\n```".format("\n".join(lines))
