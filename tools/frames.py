"""Draws every setting of the explorers, for the site's sliders to step through."""

import json
import re
from itertools import product
from pathlib import Path

import nbformat

import mcsupport as mc
from mcsupport import explorers

LISTING = "frames.json"


def names_in(notebook: Path) -> list[str]:
    """The explorers that a chapter shows, in order."""
    sources = (cell.source for cell in nbformat.read(notebook, as_version=4).cells)
    return [found[1] for source in sources if (found := re.fullmatch(r"explorers\.(\w+)", source))]


def folder(name: str, results: Path) -> Path:
    return results / "frames" / name


def render_missing(names: list[str], results: Path) -> None:
    missing = [name for name in names if not (folder(name, results) / LISTING).exists()]
    # The last is the slowest to compile, so it goes first.
    mc.repeat(lambda name: render(name, folder(name, results)), missing[::-1])


def render(name: str, target: Path) -> None:
    """One file for each setting, named after the sliders' positions, and a listing of them."""
    explorer, readings = getattr(explorers, name), {}
    target.mkdir(parents=True, exist_ok=True)
    for positions in product(*(range(len(control.options)) for control in explorer.controls)):
        frame, key = explorer.frame(positions), "-".join(map(str, positions))
        (target / f"{key}.webp").write_bytes(frame.image("webp", quality=85, method=2))
        readings[key] = frame.reading
    controls = [vars(control) | {"options": list(control.options)} for control in explorer.controls]
    (target / LISTING).write_text(json.dumps({"controls": controls, "readings": readings}))
