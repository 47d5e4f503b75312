"""Describes, once, the parameters that several public functions share."""

import inspect
import re
import textwrap

SHARED = {
    "problem": "The start, the energy and the move, as a ``Problem``.",
    "steps": "How many moves to propose.",
    "seed": "The same seed gives the same run. None gives a new one each time.",
    "start": "A state to begin in, in place of ``problem.start``. It is not changed.",
    "record_every": """
        Steps between records. By default, the fewest that keep to 10,000 records. Recording never
        changes the course of a run.""",
    "keep_states": """
        Whether records hold states as well as energies. By default they do if a state is at most
        32 numbers.""",
    "observe": """
        Functions that turn a state into a number or an array, by name: ``{"m": magnetization}``.
        Each record gets their values, as ``run.observed["m"]``, so that large states need not be
        kept. Those that carry ``numba.njit`` run compiled.""",
    "seconds": """
        Without ``steps``, how long the run is to take, tuning included and compiling not. It then
        depends on the clock, and does not repeat exactly. With ``steps``, a time limit.""",
    "target": "Stop as soon as an energy this low is reached.",
    "progress": """
        Whether to show a bar. By default one appears after two seconds, in a terminal or
        notebook.""",
    "save": """
        A file to keep the run in, for ``load``. It is written at the start, every so often, on
        SIGTERM and at the end. An unfinished run that is already there is renamed, and not
        lost.""",
    "metric": """
        ``"euclidean"``, the straight line. ``"manhattan"``, the sum of the distances in x and in y.
        ``"torus"``, Euclidean distance in the unit square with opposite sides joined.
        ``"great-circle"``, in kilometers. Or one of TSPLIB's, such as ``"EUC_2D"``.""",
}


def with_shared_parameters[T](public: T) -> T:
    """Turn each line ``{name}`` of a docstring into that parameter's entry.

    Indented lines after it go on with the description.
    """

    def entry(line: re.Match[str]) -> str:
        return f"{line[1]}\n{textwrap.indent(inspect.cleandoc(SHARED[line[1]]), '    ')}"

    if public.__doc__:  # `python -OO` drops docstrings
        public.__doc__ = re.sub(r"^\{(\w+)\}$", entry, public.__doc__, flags=re.MULTILINE)
    return public
