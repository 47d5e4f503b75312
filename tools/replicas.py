"""A Sphinx extension: fills in the page of the sources' figures from the executed chapters."""

import base64
import html
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sphinx.application import Sphinx

from mcsupport.book.claims import PARTS
from tools.execution import executed
from tools.ledger import records
from tools.strict_build import frames_address, notebooks, results

PICTURE, VERDICT = re.compile(r"<!-- picture ([\d.]+) -->"), re.compile(r"<!-- verdict (\S+) -->")


def filled_in(
    text: str, chapters: list[Path], cache: Path, place: Callable[[bytes, str], str]
) -> str:
    """``place(image, number)`` gives the Markdown that shows one of the book's figures."""
    if not PICTURE.search(text):
        return text
    claims = {claim["key"]: claim for path in chapters for claim in records(path, cache)}

    def picture(mark: re.Match[str]) -> str:
        (chapter,) = (path for path in chapters if int(path.name[:2]) == int(float(mark[1])))
        cells = executed(chapter, cache).cells
        caption = next(
            k for k, c in enumerate(cells) if c.source.startswith(f"**Figure {mark[1]}.**")
        )
        image = cells[caption - 1].outputs[-1].data["image/png"]
        source = f"The cell that makes this picture is at Figure {mark[1]}."
        return f"{place(base64.b64decode(image), mark[1])}\n\n{source}"

    def verdict(mark: re.Match[str]) -> str:
        claim = claims[mark[1]]
        link = f'<a href="{claim["chapter"]}.html#claim-{mark[1]}">{claim["verdict"]}</a>'
        parts = {"The claim": claim["says"]} | {label: claim[part] for part, label in PARTS.items()}
        lines = [f"- *{name}:* {html.escape(text)}" for name, text in parts.items() if text]
        return "\n".join([*lines, f"- **Verdict: {link}.**"])

    return VERDICT.sub(verdict, PICTURE.sub(picture, text))


def on_site(app: Sphinx, image: bytes, number: str) -> str:
    folder = results(app) / "frames"  # which is copied to the site
    (folder / f"figure-{number}.png").write_bytes(image)
    attributes = f'class="figure-picture" alt="Figure {number} of this book" loading="lazy"'
    size = f'width="{int.from_bytes(image[16:20])}" height="{int.from_bytes(image[20:24])}"'
    picture = f'<img src="../{frames_address(app)}/figure-{number}.png" {attributes} {size}>'
    return f'<div class="cell_output">{picture}</div>'


def fill_in(app: Sphinx, page: str, source: list[str]) -> None:
    source[0] = filled_in(source[0], notebooks(app), results(app), partial(on_site, app))


def setup(app: Sphinx) -> None:
    app.connect("source-read", fill_in)
