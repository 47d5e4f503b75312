"""From a class list, a table of every student's reference answers."""

from importlib import import_module
from pathlib import Path

import nbformat

import mcsupport as mc
from mcsupport.tsp.io.spreadsheets import as_text, write_table
from tools.handouts import versions


def write_answers(ids: list[str], chapters: list[Path], target: Path) -> None:
    notebooks = {path: nbformat.read(path, as_version=4) for path in chapters}
    set_ups = {
        path: versions.set_up_of(notebook)
        for path, notebook in notebooks.items()
        if versions.tagged(notebook, "graded-answer")
    }

    def row(student: str) -> list[str]:
        reference = import_module("instructor.marking").reference
        answers = (reference(int(path.name[:2]), code, student) for path, code in set_ups.items())
        return [as_text(student), *(f"{x:.6g}" for x in answers)]

    rows = [["id", *(path.stem for path in set_ups)], *mc.repeat(row, ids)]
    target.parent.mkdir(parents=True, exist_ok=True)
    write_table(target, rows)
