"""The function f(x) of Hyman's report, and its exact Boltzmann distribution."""

import math
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from mcsupport import arguments
from mcsupport.arguments import Floats
from mcsupport.jit import compiled_move, jitable
from mcsupport.kernel.problem import Problem

#: The ends of the domain and the tops of the four barriers, which bound the five wells.
WELL_EDGES = np.array([-2.0, -1.25, -0.25, 0.75, 1.75, 2.0])
#: The lowest point of each well. The last is on the boundary.
MINIMA = np.array([-1.75, -0.75, 0.25, 1.25, 2.0])


@jitable
def height(x: float) -> float:
    """The report's f at one point."""
    if not -2 <= x <= 2:
        return math.inf  # a wall: moves that leave the interval are refused
    well = math.floor(x + 2.25) + 1  # 1 to 5, from the left
    return 9 - well * (1 + math.sin(2 * math.pi * x))


def f(x: ArrayLike) -> Floats:
    """The report's f at every point of an array."""
    heights: Floats = np.vectorize(height, otypes=[float])(x)
    return heights


def hyman(step: float = 0.1) -> Problem:
    """f(x) as a problem. A move shifts x uniformly by up to ``step`` either way.

    The state is x. Runs start at x = -1.75, in the shallowest well and the farthest from the
    deepest.
    """
    return Problem(
        start=float(MINIMA[0]),
        energy=height,
        propose=propose_shift,
        apply=apply_shift,
        data=arguments.number("step", step),
        prepare=_remember_height,
        validate=_point,
    )


@compiled_move
def propose_shift(state: tuple[Floats, Floats], step: float, rng: Generator) -> tuple[float, Any]:
    """Pick a point within `step` of x."""
    x, current_height = state
    new_x = x[0] + step * (2 * rng.random() - 1)
    new_height = height(new_x)
    return new_height - current_height[0], (new_x, new_height)


@compiled_move
def apply_shift(state: tuple[Floats, Floats], step: float, move: tuple[float, float]) -> None:
    """Go there."""
    x, current_height = state
    x[0], current_height[0] = move


def _remember_height(x: float) -> tuple[Floats]:
    return (np.array([height(x)]),)


def _point(x: Any) -> float:
    if not isinstance(x, Real) or not -2 <= float(x) <= 2:
        raise ValueError(f"x must be a number from -2 to 2, not {x!r}")
    return float(x)


def density(x: ArrayLike, temperature: float) -> Floats:
    """The exact Boltzmann density at each x."""
    temperature = arguments.number("temperature", temperature)
    values: Floats = np.exp(-(f(x) - 1) / temperature) / _weight(-2, 2, temperature)
    return values


def shares(edges: ArrayLike, temperature: float) -> Floats:
    """The exact probability of each interval between ``edges``, such as ``WELL_EDGES``."""
    temperature = arguments.number("temperature", temperature)
    bounds = arguments.float_array("edges", edges)
    if bounds.ndim != 1 or bounds.size < 2 or not (np.diff(bounds) > 0).all():
        raise ValueError(f"edges must be two or more increasing numbers, not {edges!r}")
    weights = [_weight(low, high, temperature) for low, high in pairwise(bounds.clip(-2, 2))]
    probabilities: Floats = np.array(weights) / _weight(-2, 2, temperature)
    return probabilities


def histogram_error(samples: ArrayLike, edges: ArrayLike, exact_shares: Floats) -> float:
    """The share of the samples that would have to change bins to make the histogram exact.

    This is the total variation distance: 0 is perfect, and 1 is entirely wrong.
    """
    counts, _ = np.histogram(np.asarray(samples), np.asarray(edges))
    return float(np.abs(counts / np.size(samples) - exact_shares).sum() / 2)


def _weight(low: float, high: float, temperature: float) -> float:
    """The integral of exp(-(f - 1) / T). Subtracting the minimum, 1, prevents underflow."""
    import scipy

    # A cold well is a spike that quadrature would step over unless told where it is.
    width = math.sqrt(temperature)
    breaks = np.concatenate([WELL_EDGES, MINIMA, MINIMA - width, MINIMA + width])
    integral, _ = scipy.integrate.quad(
        lambda x: math.exp(-(height(x) - 1) / temperature),
        low,
        high,
        points=breaks[(low < breaks) & (breaks < high)],
        limit=200,
    )
    return float(integral)
