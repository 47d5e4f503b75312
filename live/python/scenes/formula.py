"""Reads an energy as a student types it, and says in plain words what is wrong with it."""

import ast
import keyword
import math
import re
import warnings
from itertools import pairwise
from typing import Any

import numpy as np

from mcsupport.arguments import Floats
from scenes.scene import IMPORTS, Refusal

#: Gives a formula its names.
PREAMBLE = f"""import math
from math import *

{IMPORTS}f, ln = mc.landscapes.height, log  # f is the report's function"""
SIGNS = str.maketrans(
    {"^": "**", "²": "**2", "³": "**3", "−": "-", "×": "*", "·": "*", "π": " pi "}
)
TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[^\W\d][\w.]*|[*/<>=!]+|\S")
EXAMPLE = "such as 8(x^2 - 1)^2 + abs(x)"
LARGEST = 1e100
GRID = np.linspace(-2, 2, 4001).round(3)  # with 0 and 0.5 themselves, where poles tend to be


def as_python(typed: str) -> str:
    """``2x^2`` as ``2 * x ** 2``."""
    tokens = TOKEN.findall(typed.translate(SIGNS))
    if not tokens:
        raise Refusal(f"Type an energy first, {EXAMPLE}.")
    text = tokens[0]
    for before, token in pairwise(tokens):
        ends_factor = before in ("x", "pi", "e", ")") or re.match(r"\.?\d", before)
        begins_factor = re.match(r"\(|[^\W\d]", token) and not keyword.iskeyword(token)
        text += f" * {token}" if ends_factor and begins_factor else f" {token}"
    try:
        compile(text, "formula", "eval")  # which refuses more than parsing does
        formula = ast.parse(text, mode="eval")
    except SyntaxError, RecursionError, MemoryError:
        if tokens.count("(") != tokens.count(")"):
            raise Refusal("The parentheses don't pair up.") from None
        raise Refusal(f"That can't be read. Type just a formula in x, {EXAMPLE}.") from None
    if isinstance(formula.body, ast.Tuple):
        raise Refusal("A comma parts two formulas. Write decimals with a point, as in 0.5.")
    return ast.unparse(formula)


class Landscape:
    """A typed energy on −2 ≤ x ≤ 2, which has been checked to have a Boltzmann distribution."""

    def __init__(self, typed: str) -> None:
        self.formula, names = as_python(typed), dict[str, Any]()
        exec(PREAMBLE, names)
        self.function = eval(f"lambda x: ({self.formula})", names)
        self.energies = self.along(GRID)
        finite = self.energies[np.isfinite(self.energies)]
        if len(finite) == 0:
            raise Refusal("The energy is infinite everywhere, so a chain has nowhere to be.")
        # A pole may lie between the points. Under a microscope a minimum settles, and a pole sinks.
        x, lows = GRID[self.energies.argmin()], []
        for width in 1e-3, 1e-5, 1e-7, 1e-9:
            near = (x + width * np.arange(-100, 101) / 100).clip(-2, 2)
            energies = self.along(near)
            x = near[energies.argmin()]
            lows.append(float(energies.min()))
        if lows[0] - lows[-1] > 0.05 * np.ptp(finite) + 1e-6:
            raise self._bottomless(x)
        self.lowest_x, self.lowest = float(x), lows[-1]

    def along(self, places: Floats) -> Floats:
        with warnings.catch_warnings(action="ignore"):  # numpy's, about what `at` will refuse
            return np.array([self.at(x) for x in places.tolist()])

    def at(self, x: float) -> float:
        try:
            energy = self.function(x)
            energy = math.nan if isinstance(energy, complex) else float(energy + 0)
        except NameError as error:
            raise Refusal(
                f"The name “{error.name}” is not known here. The variable is x, and there are"
                " pi, e and functions such as sin, exp, log, sqrt and abs."
            ) from None
        except AttributeError as error:
            raise Refusal(f"There is no function called “{error.name}”.") from None
        except OverflowError:
            energy = LARGEST
        except ArithmeticError, ValueError:
            energy = math.nan
        except Exception, SystemExit:
            raise Refusal(
                "The formula doesn't give a number. Check what each function is given, as in sin(x)"
                " or max(x, 0)."
            ) from None
        if math.isnan(energy):
            raise Refusal(
                f"The energy has no value at x = {x:.4g}, and needs one from -2 to 2. To keep the"
                " chains out of a place, give it inf, as in: 1/x if x > 0 else inf"
            )
        if energy == -math.inf:
            raise self._bottomless(x)
        if LARGEST <= abs(energy) < math.inf:
            raise Refusal(f"The energy is too large to work with at x = {x:.4g}.")
        return float(energy)

    @staticmethod
    def _bottomless(x: float) -> Refusal:
        return Refusal(
            f"The energy falls without limit near x = {x:.4g}, so it has no lowest point."
        )
