"""A chapter as a student holds it, of which only the cells that are needed get run."""

import ast
import re
from functools import cache

import nbformat

from tests import dataflow
from tests.notebooks import CHAPTERS
from tools.handouts import versions


@cache
def cells_of(number):
    return versions.for_students(nbformat.read(CHAPTERS[number - 1], as_version=4)).cells


def exercises_of(number):
    """The text of each exercise, under its number."""
    text = next(cell.source for cell in cells_of(number) if "## Exercises" in cell.source)
    found = re.findall(r"^\*\*(\d+)\. (.*)", text.partition("## Exercises")[2], re.MULTILINE)
    return {int(exercise): words for exercise, words in found}


class Notebook:
    """Each name that the chapter sets is an attribute."""

    def __init__(self, number):
        self._number, self._scope, self._done = number, {"__name__": "__main__"}, set()
        self._sources = [cell.source for cell in cells_of(number) if cell.cell_type == "code"]

    def __getattr__(self, name):
        return self._scope[name] if name in self._scope else self.new_cell(name)

    def new_cell(self, source):
        """Runs the code, and returns the value of its last line, if that has one."""
        names = dataflow.names_of(source).takes - self._scope.keys()
        for place, statement in dataflow.needed_for(names, self._sources):
            if place not in self._done:
                exec(statement, self._scope)
                self._done.add(place)
        body = ast.parse(source).body
        last = ast.unparse(body.pop()) if isinstance(body[-1], ast.Expr) else "None"
        exec(ast.unparse(body), self._scope)
        return eval(last, self._scope)

    def quoted(self, exercise, start):
        """The value of the code in that exercise's text that begins so."""
        quotes = re.findall("`(.*?)`", exercises_of(self._number)[exercise])
        return self.new_cell(next(code for code in quotes if code.startswith(start)))

    def copy_of(self, words, *edits):
        """Runs a copy of the one cell that has those words, with each (old, new) edit made."""
        [(number, source)] = [cell for cell in enumerate(self._sources) if words in cell[1]]
        # The copy stands in for the original, which must not undo it when it is next needed.
        self._done.update((number, k) for k in range(len(ast.parse(source).body)))
        for old, new in edits:
            assert old in source
            source = source.replace(old, new)
        return self.new_cell(source)
