"""A Sphinx extension: adds the cover, the explorers' frames and the downloads to the pages."""

import html
import shutil
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from tools import cover, frames
from tools.handouts.building import BOOK, SHEETS, build_book, build_student_files
from tools.strict_build import notebooks, results

FRAMES, FILES = "_frames", "_handouts"  # folders of the site
BOOK_MARK = "<!-- the book's PDF -->"


def to_root(page: str) -> str:
    return "../" * page.count("/")


def fill_in(app: Sphinx, page: str, source: list[str]) -> None:
    if cover.MARK in source[0]:
        address = f"{to_root(page)}{FRAMES}/{cover.cover(results(app)).name}"
        picture = f'<img class="cover" src="{address}" alt="{cover.ALT}" width="1500" height="600">'
        source[0] = source[0].replace(cover.MARK, picture)
    link = f'<p class="downloads"><a href="{to_root(page)}{FILES}/{BOOK}">The book as a PDF</a></p>'
    source[0] = source[0].replace(BOOK_MARK, link)


def add_to_chapter(app: Sphinx, doctree: nodes.document) -> None:
    page = app.env.docname
    path = Path(app.env.doc2path(page))
    if path.suffix != ".ipynb":
        return
    title = next(doctree.findall(nodes.title))
    title.parent.insert(1, nodes.raw("", downloads(app, page), format="html"))
    stills = [
        node for node in doctree.findall(nodes.image) if "explorer-picture" in node["classes"]
    ]
    for name, still in zip(frames.names_in(path), stills, strict=True):
        listing = (frames.folder(name, results(app)) / frames.LISTING).read_text()
        attributes = (
            f'data-folder="{to_root(page)}{FRAMES}/{name}" data-frames="{html.escape(listing)}"'
        )
        controls = nodes.raw("", f'<div class="explorer" {attributes}></div>', format="html")
        still.parent.insert(still.parent.index(still), controls)


def downloads(app: Sphinx, page: str) -> str:
    root, name = to_root(page), Path(page).name
    links = [
        f'<a download href="{root}_sources/{page}.ipynb">Notebook</a>',
        f'<a download href="{root}{FILES}/{name}.ipynb">Student notebook</a>',
        f'<a href="{root}{FILES}/{name}.pdf">Handout (PDF)</a>',
    ]
    if "graded-code" in Path(app.env.doc2path(page)).read_text():
        sheet = f"{root}{FILES}/{SHEETS}/{name}"
        links.append(f'<a download href="{sheet}.ipynb">Assignment</a>')
        links.append(f'<a href="{sheet}.pdf">Assignment (PDF)</a>')
    return f'<p class="downloads">{" ".join(links)}</p>'


def copy_files(app: Sphinx, error: Exception | None) -> None:
    if error:
        return
    site = Path(app.outdir)
    for folder in (FRAMES, FILES):
        shutil.rmtree(site / folder, ignore_errors=True)
    if (results(app) / "frames").exists():
        shutil.copytree(results(app) / "frames", site / FRAMES)
    build_student_files(notebooks(app), results(app), site / FILES)
    if BOOK_MARK in Path(app.env.doc2path(app.config.root_doc)).read_text():
        build_book(Path(app.srcdir), results(app), site / FILES)


def setup(app: Sphinx) -> None:
    app.connect("source-read", fill_in)
    app.connect("doctree-read", add_to_chapter, priority=600)  # after the captions
    app.connect("build-finished", copy_files)
