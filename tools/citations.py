"""A Sphinx extension: makes each link to the references land on the work that it names.

Chapters write ``[Hajek (1988)](references.md)``, which also works in JupyterLab. The link's words
are matched with each entry's authors, its year, and any name by which it is "Called".
"""

import re
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

PAGE = "references"
HEAD = re.compile(r".*?\((?:\d{4}|undated)\)", re.DOTALL)
logger = logging.getLogger(__name__)


def words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w{3,}", text.casefold()) if word not in ("and", "the")]


def anchor(entry: str) -> str | None:
    head = HEAD.match(entry)
    return head and "-".join(words(head[0]))


def anchor_entries(app: Sphinx, doctree: nodes.document) -> None:
    for paragraph in doctree.findall(nodes.paragraph):
        if Path(app.env.docname).name == PAGE and (name := anchor(paragraph.astext())):
            paragraph["ids"].append(name)


def entries_cited(link: str, references: str) -> list[str]:
    """The anchors that fit a link's words best. A tie goes to the one with its first author."""
    cited, scores = words(link), {}
    for entry in references.split("\n\n"):
        if name := anchor(entry):
            known = {*name.split("-"), *words(entry.partition('Called "')[2])}
            if shared := known.intersection(cited):
                scores[name] = len(shared), name.startswith(cited[0])
    return [name for name, score in scores.items() if score == max(scores.values())]


def aim_links(app: Sphinx, doctree: nodes.document, page: str) -> None:
    for link in doctree.findall(nodes.reference):
        address = link.get("refuri", "").removesuffix("#")
        if address.endswith(f"{PAGE}.html") and link.astext() != "References":
            references = (Path(app.srcdir) / "chapters" / f"{PAGE}.md").read_text()
            if len(found := entries_cited(link.astext(), references)) == 1:
                link["refuri"] = f"{address}#{found[0]}"
            else:
                logger.warning("%r cites %s", link.astext(), found or "nothing", location=page)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", anchor_entries)
    app.connect("doctree-resolved", aim_links)
