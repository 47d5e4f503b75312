"""The links that the build adds: to and from the glossary, and from the manual to the API."""

import re

import nbformat
import pytest
from docutils import nodes
from docutils.core import publish_doctree
from playwright.sync_api import expect

from tests.notebooks import CHAPTERS, ROOT, write_notebook
from tests.site.test_build import book, build  # noqa: F401
from tools import api, glossary


def article(path):
    return path.read_text().partition("<article")[2].partition("</article>")[0]


def test_the_glossary_lands_on_a_term_which_links_back(visit):
    page = visit("glossary")
    page.get_by_role("row", name="jackknife").get_by_role("link").click()
    page.wait_for_selector("html[data-ready] a:target")
    term = page.locator(":target")
    expect(term).to_have_text("jackknife")
    expect(term).to_be_in_viewport()
    term.click()
    expect(page.locator("tr:target")).to_contain_text("An error bar")
    expect(page.locator("tr:target")).to_be_in_viewport()


def test_every_row_aims_at_its_term_and_every_chapter_links_back(site):
    rows = article(site / "chapters/glossary.html").partition("<tbody>")[2].split("</tr>")[:-1]
    assert len(rows) == len(glossary.ROW.findall((ROOT / "chapters/glossary.md").read_text())) > 0
    assert all(re.search(r'id="(term-.*?)".*\.html#\1"', row, re.S) for row in rows)
    for chapter in CHAPTERS:
        terms = re.findall(
            r"glossary.html#(.*?)\"", article(site / f"chapters/{chapter.stem}.html")
        )
        assert len(terms) == len(set(terms)) > 0


@pytest.mark.parametrize(
    ("name", "text", "linked"),
    [
        ("round trip", "Two Round\ntrips, then a round trip.", "Round\ntrips"),
        ("local minimum", "Many local minima.", "local minima"),
        ("free energy", "Two **free energies**.", "free energies"),
        ("quench", "``quench``, `a quench <x.html>`_, quenched; quenches.", "quenches"),
        ("gap", "The gap between rungs, and a tour's *Gap*.", "Gap"),
        ("alias", "An alias\n========\n\nNo aliasing.", None),
    ],
)
def test_what_counts_as_the_first_use(name, text, linked):
    page = publish_doctree(text)
    before = page.astext()
    assert glossary.link_first_use(page, glossary.Term(name, "", "")) == bool(linked)
    links = [link.astext() for link in page.findall(nodes.reference) if "term" in link["classes"]]
    assert links == [linked] * bool(linked)
    assert page.astext() == before


@pytest.mark.slow
def test_a_term_that_its_chapter_lacks_fails_the_build(book):  # noqa: F811
    write_notebook(book / "01-sums.ipynb", "1 + 1")
    chapter = nbformat.read(book / "01-sums.ipynb", 4)
    chapter.cells.append(nbformat.v4.new_markdown_cell("Here is a *partial\nsum*."))
    nbformat.write(chapter, book / "01-sums.ipynb")
    (book / "_toc.yml").write_text("format: jb-book\nroot: glossary\nchapters:\n- file: 01-sums\n")
    rows = [f"| {name} | So. | [1](01-sums.ipynb) |" for name in ("partial sum", "product")]
    (book / "glossary.md").write_text("\n".join(["# G\n\n| a | b | c |\n| - | - | - |", *rows]))
    result = build(book)
    assert result.returncode != 0
    assert "'product' is not in 01-sums.ipynb" in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("word", "module", "name"),
    [
        ("mc.tsp.read", "mcsupport", "mcsupport.tsp.read"),
        ("read", "mcsupport.chips", "mcsupport.chips.read"),
        ("anneal", "mcsupport.chips", "mcsupport.anneal"),
        ("run.plot", "mcsupport", "mcsupport.Run.plot"),
        ("mc.tuning", "mcsupport", "mcsupport.tuning"),
        ("tuning", "mcsupport", None),
        ("problem", "mcsupport", None),
    ],
)
def test_what_a_code_span_names(word, module, name):
    assert api.full_name(word, module) == name


def test_the_manual_links_to_the_api_and_shows_no_file_names(site):
    pages = {path.stem: article(path) for path in site.glob("docs/*.html")}
    for page, name in [
        ("package", "check"),
        ("tours", "tsp.read_tour"),
        ("circuits", "chips.pins"),
    ]:
        assert f'api.html#mcsupport.{name}"' in pages[page]
    assert 'api.html#module-mcsupport.chips"' in pages["circuits"]
    for text in pages.values():
        assert re.findall(r"[\w/]+\.(?:md|ipynb)(?=(?:</span>)*</a>)", text) == []


def test_the_manual_is_one_line_of_a_readers_contents(visit):
    page = visit("index")
    manual = page.locator("#pst-primary-sidebar a[href*='docs/']")
    assert manual.filter(visible=True).count() == 1 < manual.count()
