"""Runs what a reader has typed, and reports as a notebook would."""

import ast
import linecache
import os
import sys
import traceback
from collections.abc import Iterable
from contextlib import redirect_stderr, redirect_stdout
from types import ModuleType
from typing import Any

import plotting

import mcsupport as mc
from mcsupport.course.verdicts import Verdict

Cell = tuple[str, str]  # its name, and its code
OWN = "your code"
MOST_TRACES = 8
NOT_HERE = (
    "The page has numpy, mcsupport and a small plt, and this needs {}. Do without it, or install"
    " the package as the book's front page says."
)

if sys.platform == "emscripten":  # which has no matplotlib, yet a sheet must run here as at home
    matplotlib = ModuleType("matplotlib")
    vars(matplotlib).update(pyplot=plotting)
    sys.modules.update({"matplotlib": matplotlib, "matplotlib.pyplot": plotting})


def run(source: str, before: Iterable[Cell] = (), after: Iterable[Cell] = ()) -> dict[str, Any]:
    """Runs ``source`` between other cells, of which the earlier ones show nothing."""
    scope: dict[str, Any] = {"__name__": "__main__"}
    failure, verdicts = "", []
    try:
        with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
            try:
                for cell in before:
                    run_cell(*cell, scope)
            finally:
                plotting.take_all()
        for cell in [(OWN, source), *after]:
            verdicts += run_cell(*cell, scope)
    except BaseException as error:
        failure = described(error)
    plots = [axes.picture() for axes in plotting.take_all()]
    return {"error": failure, "isClean": not failure and all(verdicts), "plots": plots}


def run_cell(name: str, source: str, scope: dict[str, Any]) -> list[Verdict]:
    """Shows the value of the last line, and each check's verdict, wherever it stands."""
    file = f"<{name}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    statements, verdicts = ast.parse(source, file).body, []
    shown = [] if source.rstrip().endswith(";") else statements[-1:]
    for statement in statements:
        if not isinstance(statement, ast.Expr):
            exec(compile(ast.Module([statement], []), file, "exec"), scope)
            continue
        value = eval(compile(ast.Expression(statement.value), file, "eval"), scope)
        if isinstance(value, Verdict) or (statement in shown and value is not None):
            print(repr(value))
            if isinstance(value, mc.Run):
                plot_energies(value)
        if isinstance(value, Verdict):
            verdicts.append(value)
    return verdicts


def plot_energies(run: mc.Run) -> None:
    axes = plotting.subplot()
    for chain, energies in enumerate(run.energies[:MOST_TRACES]):
        axes.plot(
            run.record_steps, energies, label=f"chain {chain}" if len(run.energies) > 1 else ""
        )
    axes.set(xlabel="step", ylabel="energy")


def described(error: BaseException) -> str:
    """The error, after the reader's own line that led to it."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
        message = f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, ModuleNotFoundError) and error.name:
        # Pyodide's own advice, to install it, is of no use here.
        message = NOT_HERE.format(error.name.partition(".")[0])
    else:
        message = "".join(traceback.format_exception_only(error)).strip()
    for file, number in reversed(places):
        if file.startswith("<") and number and (line := linecache.getline(file, number).strip()):
            where = "Line" if file == f"<{OWN}>" else f"In {file[1:-1]}, line"
            return f"{where} {number}: {line}\n{message}"
    return message
