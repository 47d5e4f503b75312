"""A Sphinx extension: puts Python in the site, for the exercises and the playground."""

import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

import charset_normalizer
from sphinx.application import Sphinx

from tools.execution import ROOT

FOLDER = "_live"  # of the site
MARKS = ("tag_exercise", "data-live")  # of a page that has live parts
NOTICE_MARK = "<!-- if the live parts are left out -->"
LEFT_OUT = "The live exercises and the playground were left out of this build"
PYODIDE, NUMPY = "314.0.8", "2.6.0"
RUNTIME = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
#: Each download's file, its SHA-256, and the command that fetches it.
DOWNLOADS = {
    f"pyodide-{PYODIDE}.tgz": (
        "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
        [shutil.which("npm") or "npm", "pack", f"pyodide@{PYODIDE}"],
    ),
    f"numpy-{NUMPY}-cp314-cp314-pyemscripten_2026_0_wasm32.whl": (
        "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
        [
            *(sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"),
            *("--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14", f"numpy=={NUMPY}"),
        ],
    ),
}


@cache
def downloads(build: Path) -> list[Path]:
    """Pyodide and numpy; or nothing, if they can't be had. Under CI that is an error."""
    folder = build / "downloads"
    folder.mkdir(parents=True, exist_ok=True)
    for name, (digest, command) in DOWNLOADS.items():
        try:
            if not (folder / name).exists():
                subprocess.run(command, cwd=folder, check=True, capture_output=True)
        except OSError, subprocess.CalledProcessError:
            if os.environ.get("CI"):
                raise
            print(f"{LEFT_OUT}: they need npm, and a network to fetch {name}.")
            return []
        if hashlib.sha256((folder / name).read_bytes()).hexdigest() != digest:
            (folder / name).unlink()
            raise ValueError(f"{name} is not the file that was pinned, and has been deleted")
    return [folder / name for name in DOWNLOADS]


def write_runtime(pyodide: Path, numpy: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(ROOT / "live" / "js", target / "js")
    shutil.copy(numpy, target / "numpy.zip")
    (target / "pyodide").mkdir()
    with tarfile.open(pyodide) as archive:
        for name in RUNTIME:
            member = archive.extractfile(f"package/{name}")
            assert member is not None
            (target / "pyodide" / name).write_bytes(member.read())
    # charset-normalizer reads a reader's file. Its compiled parts have plain Python beside them.
    packages = [ROOT / "mcsupport", Path(charset_normalizer.__file__).parent]
    with zipfile.ZipFile(target / "book.zip", "w", zipfile.ZIP_DEFLATED) as book:
        for path in (ROOT / "live" / "python").glob("*.py"):
            book.write(path, path.name)
        for package in packages:
            for path in package.rglob("*.py"):
                book.write(path, path.relative_to(package.parent))


def fill_in(app: Sphinx, page: str, source: list[str]) -> None:
    if NOTICE_MARK in source[0] and not downloads(Path(app.outdir).parent):
        source[0] = source[0].replace(NOTICE_MARK, f"**{LEFT_OUT}.** Build it with npm installed.")


def add_scripts(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    site = Path(app.outdir)
    if any(mark in context.get("body", "") for mark in MARKS) and downloads(site.parent):
        app.add_js_file(f"../{FOLDER}/js/start.js")
        app.add_css_file(f"../{FOLDER}/js/live.css")


def copy_files(app: Sphinx, error: Exception | None) -> None:
    was_asked_for = downloads.cache_info().currsize > 0
    if not error and was_asked_for and (found := downloads(Path(app.outdir).parent)):
        write_runtime(found[0], found[1], Path(app.outdir) / FOLDER)


def setup(app: Sphinx) -> None:
    app.connect("source-read", fill_in)
    app.connect("html-page-context", add_scripts)
    app.connect("build-finished", copy_files)
