"""A Sphinx extension: gives plain Markdown its captions, alt texts and cross-references.

A paragraph that opens with **Figure 1.2.** or **Explorer 1.** is the caption of the last image, and
the words "Figure 1.2" and "equation 1.3" are links. So the text reads the same in JupyterLab.
A search finds each of them by its number.
"""

import re
from pathlib import PurePosixPath

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging

LABEL = re.compile(r"(Figure \d+\.\d+|Explorer \d+)\.")
MENTION = re.compile(r"((?:Figure|[Ee]quation) \d+\.\d+)")
SOURCES_FIGURES = re.compile(r"Figures? (\d.*?):")  # a heading, as "Figures 6 and 7: two tours"
logger = logging.getLogger(__name__)


def anchor(label: str) -> str:
    return re.sub(r"\W", "-", label.lower())


def index(doctree: nodes.document, label: str, target: str) -> None:
    """Sphinx's search ignores numbers, but for those in an entry of the index."""
    doctree += addnodes.index(entries=[("single", label, target, "main", None)])


def attach_captions(app: Sphinx, doctree: nodes.document) -> None:
    image = None
    for node in doctree.findall(lambda node: isinstance(node, nodes.image | nodes.paragraph)):
        if isinstance(node, nodes.image):
            image = node
        elif (bold := node.next_node(nodes.strong)) and node.astext().startswith(bold.astext()):
            label = LABEL.fullmatch(bold.astext())
            if label is None:
                continue
            if image is None:
                logger.warning("%s has no figure before it", label[0], location=node)
                continue
            node["classes"].append("figure-caption")
            image["ids"].append(anchor(label[1]))
            index(doctree, label[1], anchor(label[1]))
            image["classes"].append(label[1].split()[0].lower() + "-picture")
            image["alt"], image = node.astext(), None


def anchor_equations(app: Sphinx, doctree: nodes.document) -> None:
    for equation in doctree.findall(nodes.math_block):
        if tag := re.search(r"\\tag\{(.*?)\}", equation.astext()):
            equation["ids"].append(anchor(f"equation {tag[1]}"))
            index(doctree, f"equation {tag[1]}", equation["ids"][-1])
            # Sphinx would wrap several lines in `split`, which takes no tag.
            equation["nowrap"] = True
            equation[:] = [nodes.Text(rf"\[{equation.astext()}\]")]


def index_headings(app: Sphinx, doctree: nodes.document) -> None:
    for section in doctree.findall(nodes.section):
        if heading := SOURCES_FIGURES.match(section[0].astext()):
            for number in re.findall(r"\d+", heading[1]):
                index(doctree, f"Figure {number}", section["ids"][0])
        elif section[0].astext().startswith("Assignment: "):
            chapter = int(PurePosixPath(app.env.docname).name[:2])
            index(doctree, f"Assignment {chapter}", section["ids"][0])


def link_mentions(app: Sphinx, doctree: nodes.document) -> None:
    pages = {PurePosixPath(page).name[:2]: PurePosixPath(page).name for page in app.env.found_docs}
    for text in list(doctree.findall(nodes.Text)):
        if type(text.parent) is nodes.paragraph and MENTION.search(text):
            parts: list[nodes.Node] = []
            for k, part in enumerate(MENTION.split(text)):
                page = pages.get(part.split()[1].split(".")[0].zfill(2)) if k % 2 else None
                link = nodes.reference(
                    "", part, refuri=f"{page}.html#{anchor(part)}", internal=True
                )
                parts.append(link if page else nodes.Text(part))
            text.parent.replace(text, parts)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", attach_captions)
    app.connect("doctree-read", anchor_equations)
    app.connect("doctree-read", index_headings)
    app.connect("doctree-read", link_mentions)
