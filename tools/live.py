"""A Sphinx extension: puts Python in the site, for the exercises and the playground."""

import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from tools.execution import ROOT
from tools.handouts.building import name_of, sheet_of
from tools.wheel import PROJECT

FOLDER = "_live"  # of the site
MARKS = ("tag_exercise", "data-live")  # of a page that has live parts
NOTICE_MARK = "<!-- if the live parts are left out -->"
LEFT_OUT = "The live exercises and the playground were left out of this build"
NO_SCRIPTS = "<noscript><p><b>This page needs JavaScript, which is turned off.</b></p></noscript>"
PYODIDE, NUMPY = "314.0.8", "2.6.0"
RUNTIME = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
#: The package's requirements that run as plain Python. They read files, save runs and repeat them.
LIBRARIES = ("charset-normalizer", "cloudpickle", "filelock", "joblib")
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


def python_sources() -> dict[str, bytes]:
    """What the page imports, by its path: live/python, the package and its plain requirements."""
    folder = ROOT / "live" / "python"
    paths = {path.relative_to(folder): path for path in folder.rglob("*.py")}
    paths |= {path.relative_to(ROOT): path for path in (ROOT / "mcsupport").rglob("*.py")}
    for name in LIBRARIES:
        for file in distribution(name).files or []:
            if file.suffix == ".py" and "test" not in file.parts:
                paths[Path(file)] = Path(file.locate())
    sources = {name.as_posix(): path.read_bytes() for name, path in sorted(paths.items())}
    # A saved run records the package's version.
    return sources | {"mcsupport.dist-info/METADATA": f"Version: {PROJECT['version']}".encode()}


@cache
def own_files() -> tuple[str, dict[str, bytes]]:
    """Our scripts and our Python, and a folder for them that is named after what they hold.

    A browser that has cached another build can then never run a mixture of the two.
    """
    files = {path.name: path.read_bytes() for path in sorted((ROOT / "live" / "js").iterdir())}
    # Pyodide and numpy lie outside, under their versions, and so stay cached from build to build.
    files["addresses.js"] = (
        f'export const PYODIDE = "../pyodide-{PYODIDE}/";\n'
        f"export const ARCHIVES = {json.dumps([f'../numpy-{NUMPY}.zip', 'book.zip'])};\n"
    ).encode()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, source in python_sources().items():
            archive.writestr(zipfile.ZipInfo(name), source, zipfile.ZIP_DEFLATED)  # with no date
    files["book.zip"] = packed.getvalue()
    return hashlib.sha256(b"".join(files.values())).hexdigest()[:12], files


def write_runtime(pyodide: Path, numpy: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    digest, files = own_files()
    files = {f"{digest}/{name}": content for name, content in files.items()}
    files[f"numpy-{NUMPY}.zip"] = numpy.read_bytes()
    with tarfile.open(pyodide) as archive:
        for name in RUNTIME:
            member = archive.extractfile(f"package/{name}")
            assert member is not None
            files[f"pyodide-{PYODIDE}/{name.replace('.mjs', '.js')}"] = member.read()
    for name, content in files.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(content)


def fill_in(app: Sphinx, page: str, source: list[str]) -> None:
    if NOTICE_MARK in source[0]:
        is_live = downloads(Path(app.outdir).parent)
        notice = NO_SCRIPTS if is_live else f"**{LEFT_OUT}.** Build it with npm installed."
        source[0] = source[0].replace(NOTICE_MARK, notice)


def add_scripts(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    site = Path(app.outdir)
    if not any(mark in context.get("body", "") for mark in MARKS) or not downloads(site.parent):
        return
    digest, files = own_files()
    address: dict[str, Any] = {"data-main": f"../{FOLDER}/{digest}/main.js"}
    app.add_js_file(None, body=(ROOT / "live" / "start.js").read_text(), **address)
    for name in files:
        if name.endswith(".css"):
            app.add_css_file(f"../{FOLDER}/{digest}/{name}")
    chapter = Path(app.env.doc2path(page))
    if chapter.suffix == ".ipynb" and (sheet := sheet_of(chapter)):
        attributes = f'data-live="assignment" data-name="{name_of(chapter, "assignment")}.ipynb"'
        data = json.dumps(sheet).replace("<", r"\u003c")  # so that nothing in it ends the script
        context["body"] += f'<script type="application/json" {attributes}>{data}</script>'


def copy_files(app: Sphinx, error: Exception | None) -> None:
    was_asked_for = downloads.cache_info().currsize > 0
    if not error and was_asked_for and (found := downloads(Path(app.outdir).parent)):
        write_runtime(found[0], found[1], Path(app.outdir) / FOLDER)


def setup(app: Sphinx) -> None:
    app.connect("source-read", fill_in)
    app.connect("html-page-context", add_scripts)
    app.connect("build-finished", copy_files)
