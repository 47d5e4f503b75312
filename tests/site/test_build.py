"""The build hides no failure and serves no stale result."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.notebooks import JUPYTER_BOOK, ROOT, write_notebook
from tools.freshness import stamp

pytestmark = pytest.mark.slow


@pytest.fixture
def book(tmp_path):
    """A one-page book with the real configuration, and its own copy of the package."""
    for folder in ("mcsupport", "tools", "_static"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pyc*"))
    for name in ("_config.yml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: page\n")
    return tmp_path


def build(book):
    return subprocess.run(
        [sys.executable, "-c", JUPYTER_BOOK, "build", "."],
        cwd=book,
        env=os.environ | {"PYTHONPATH": str(book)},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(
    ("cell", "message"),
    [("1 / 0", "ZeroDivisionError"), ("import warnings; warnings.warn('careful')", "stderr was")],
)
def test_a_bad_cell_fails_the_build_every_time(book, cell, message):
    write_notebook(book / "page.ipynb", cell)
    for _ in range(2):
        result = build(book)
        assert result.returncode != 0
        assert message in result.stdout + result.stderr
        assert not stamp(book / "_build/html").exists()


def test_a_dead_link_fails_the_build(book):
    (book / "page.md").write_text("# Title\n\n[gone](missing.md)\n")
    result = build(book)
    assert result.returncode != 0
    assert "missing.md" in result.stdout + result.stderr


def test_an_edit_to_the_package_reaches_the_page_through_every_cache(book):
    cell = "import mcsupport as mc; print('length', mc.tsp.Cities([(0, 0), (3, 4)]).length([0, 1]))"
    write_notebook(book / "page.ipynb", cell)
    page, source = book / "_build/html/page.html", book / "mcsupport/tsp/metrics.py"
    assert build(book).returncode == 0
    assert "length 10.0" in page.read_text()
    source.write_text(source.read_text().replace("math.sqrt(dx * dx + dy * dy)", "dx + dy"))
    assert build(book).returncode == 0
    assert "length 14.0" in page.read_text()


def test_the_ledger_shows_computed_verdicts_and_fails_on_a_claim_with_no_record(book):
    claim = 'book.claim("sum", where="w", says="1 < 2", test="t", measured="m", holds=1 + 1 == 3'
    claim += ", exact=True)"
    write_notebook(book / "01-sums.ipynb", "from mcsupport import book\n" + claim)
    (book / "_toc.yml").write_text("format: jb-book\nroot: '00'\nchapters:\n- file: 01-sums\n")
    (book / "00.md").write_text("# Ledger\n\n<!-- the ledger -->\n")
    (book / "claims.toml").write_text('Source = ["sum"]')
    assert build(book).returncode == 0
    page = (book / "_build/html/00.html").read_text()
    assert "1 &lt; 2" in page
    assert "does not hold" in page
    assert 'href="01-sums.html#claim-sum"' in page
    assert 'id="claim-sum"' in (book / "_build/html/01-sums.html").read_text()

    for listing, message in [('["sum", "lost"]', "claims lost"), ("[]", "twice: sum")]:
        (book / "claims.toml").write_text(f"Source = {listing}")
        result = build(book)
        assert result.returncode != 0
        assert message in result.stdout + result.stderr
