"""A Sphinx extension: links the glossary and the chapters, term by term.

A chapter's first use of a term links to the term's row in the glossary. That row's link lands on
the first use in the chapter that it names, and the build fails if there is none.
"""

import re
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

PAGE = "glossary"
ROW = re.compile(r"^\| (.+?) \| (.+?) \| \[\d+\]\((.+?)\) \|$", re.MULTILINE)
#: Also everyday words, as in "the gap between two rungs". They count only in italics.
AMBIGUOUS = {"control", "evidence", "gap"}
logger = logging.getLogger(__name__)


class Term(NamedTuple):
    name: str
    meaning: str
    chapter: str


def anchor(name: str) -> str:
    return "term-" + re.sub(r"\W", "-", name.lower())


def pattern(name: str) -> re.Pattern[str]:
    """Matches a term or its plural, whatever the spaces, dashes and apostrophes in it."""
    singular = re.sub(r"\W", r"\\W", name)
    irregular = re.sub("um$", "a", re.sub("y$", "ies", singular))
    return re.compile(rf"\b({singular}(e?s)?|{irregular})\b", re.IGNORECASE)


def is_prose(text: nodes.Text) -> bool:
    """Whether it is in a paragraph, and not within a link, code or mathematics."""
    parent = text.parent
    while isinstance(parent, nodes.emphasis | nodes.strong):
        parent = parent.parent
    return isinstance(parent, nodes.paragraph)


def join_lines(doctree: nodes.document) -> None:
    """Each line of a paragraph is a node of its own, and a term may run over two."""
    for parent in {text.parent for text in doctree.findall(nodes.Text) if is_prose(text)}:
        children: list[nodes.Node] = []
        for kind, run in groupby(parent.children, type):
            alike = list(run)
            children += [nodes.Text("".join(alike))] if kind is nodes.Text else alike
        parent[:] = children


def link_first_use(doctree: nodes.document, term: Term) -> bool:
    """Returns whether the page uses the term."""
    wanted, name = pattern(term.name), anchor(term.name)
    for text in doctree.findall(nodes.Text):
        counts = term.name not in AMBIGUOUS or isinstance(text.parent, nodes.emphasis)
        if counts and (use := wanted.search(text)) and is_prose(text):
            link = nodes.reference("", use[0], refuri=f"{PAGE}.html#{name}", internal=True)
            link.attributes.update(ids=[name], classes=["term"], reftitle=term.meaning)
            before, after = nodes.Text(text[: use.start()]), nodes.Text(text[use.end() :])
            text.parent.replace(text, [before, link, after])
            return True
    return False


def link_chapter(app: Sphinx, doctree: nodes.document) -> None:
    chapter = Path(app.env.doc2path(app.env.docname))
    glossary = chapter.with_name(f"{PAGE}.md")
    if chapter.suffix != ".ipynb" or not glossary.exists():
        return
    join_lines(doctree)
    for term in map(Term._make, ROW.findall(glossary.read_text("utf-8"))):
        if not link_first_use(doctree, term) and term.chapter == chapter.name:
            logger.warning("the glossary's term %r is not in %s", term.name, chapter.name)


def link_glossary(app: Sphinx, doctree: nodes.document, page: str) -> None:
    if Path(page).name != PAGE:
        return
    for row in doctree.findall(nodes.row):
        if link := row[-1].next_node(nodes.reference):
            name = anchor(row[0].astext())
            row["ids"].append(name)
            link["refuri"] = f"{link['refuri'].removesuffix('#')}#{name}"


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", link_chapter, priority=550)  # after "Figure 1.2" has become a link
    app.connect("doctree-resolved", link_glossary)
