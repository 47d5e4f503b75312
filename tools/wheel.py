"""The package's wheel, which the site offers, and the line that says how to install it."""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import yaml

from tools.execution import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
WHEEL = f"{PROJECT['name']}-{PROJECT['version']}-py3-none-any.whl"
PYTHON = f"Python {PROJECT['requires-python'].removeprefix('>=')}"
INSTALL = "pip install jupyterlab ipywidgets"
MARK = "<!-- how to install -->"


def build_wheel(folder: Path) -> None:
    # From a copy, since setuptools would also pack what an earlier build left in `build`.
    with tempfile.TemporaryDirectory() as source:
        shutil.copytree(ROOT / "mcsupport", Path(source) / "mcsupport")
        for name in ("pyproject.toml", PROJECT["readme"], *PROJECT["license-files"]):
            shutil.copy(ROOT / name, source)
        options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "-w", str(folder)]
        subprocess.run([sys.executable, "-m", "pip", "wheel", *options, source], check=True)


def how_to_install(address: str | None = None) -> str:
    """One line of Markdown: for a page that has the wheel at ``address``, or for a download."""
    site = yaml.safe_load((ROOT / "_config.yml").read_text()).get("html", {}).get("baseurl")
    if site:
        return f"To install the package, run with {PYTHON}: `{INSTALL} {site.rstrip('/')}/{WHEEL}`"
    wheel = "its wheel from the front page of the book's website"
    if address:
        wheel = f'<a download href="{address}">its wheel</a>'
    command = f"run in that folder, with {PYTHON}: `{INSTALL} {WHEEL}`"
    return f"To install the package, download {wheel}, and {command}"
