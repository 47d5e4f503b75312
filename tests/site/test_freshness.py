"""Nothing stale is tested, and nothing is built again for a change that can't matter."""

import site

import pytest

from tools.execution import results_folder
from tools.freshness import is_current, sources_digest, stamp


@pytest.mark.parametrize(
    ("name", "matters"),
    [
        *((name, True) for name in ("live/js/a.js", "docs/a.md", "_toc.yml", "new/folder/a")),
        *((name, False) for name in ("tests/a.py", "tools/__pycache__/a.pyc", ".venv/a.py")),
    ],
)
def test_a_product_is_stale_once_a_source_is_edited_or_deleted(tmp_path, name, matters):
    product, source = tmp_path / "_build/html", tmp_path / name
    product.mkdir(parents=True)
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text("one")
    assert not is_current(product, tmp_path)
    stamp(product).write_text(sources_digest(tmp_path))
    assert is_current(product, tmp_path)
    source.write_text("two")
    assert is_current(product, tmp_path) != matters
    source.unlink()
    assert is_current(product, tmp_path) != matters


def install(folder, name):
    (folder / f"{name}.egg-info").mkdir()
    (folder / f"{name}.egg-info/PKG-INFO").write_text(f"Name: {name}\nVersion: 999\n")


def test_results_outlast_a_change_of_the_import_path(tmp_path, monkeypatch):
    """The site and the handouts start in different ways, and must share their results."""
    before = results_folder(tmp_path)
    install(tmp_path, "numpy")
    monkeypatch.syspath_prepend(tmp_path)
    assert results_folder(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "matters"), [("pytest", False), ("numpy", True), ("llvmlite", True)]
)
def test_results_depend_only_on_what_the_chapters_run_on(tmp_path, monkeypatch, name, matters):
    before = results_folder(tmp_path)
    install(tmp_path, name)
    monkeypatch.setattr(site, "getusersitepackages", lambda: tmp_path)
    assert (results_folder(tmp_path) != before) == matters
