"""Where a ladder should end, from one chain's visits to temperatures a factor of two apart."""

import math
from typing import Any, TypedDict

import numpy as np

from mcsupport.arguments import Floats
from mcsupport.states import numbers_in
from mcsupport.tuning.costs import Costs, Stretch

CAPACITY_DROP = 4  # from its peak, when the state has melted or the chain can climb no farther
SWINGS = 6  # of the energy across its range, that the top rung must make in one visit
FROZEN = 0.1  # a heat capacity
SMALL_MOVE = 0.25  # of the temperature: there are finer costs to resolve
DEEPEST = 128  # a smooth well never freezes, so cooling ends this far below its finest moves
FORGOTTEN = 0.75  # of the distance that a melted state moves
CROSSINGS = 5  # of the ladder, that a replica should have time for


class Visit(TypedDict):
    """What the chain did at one temperature. Energies are in units of that temperature."""

    temperature: float
    state: Any  # the last
    capacity: float  # the heat capacity, which is the variance of the energy
    steps: int  # that were measured
    diffusion: float  # half the sum of the squares of the changes in energy
    rises: float  # how many uphill moves were made
    distance: float  # between the first state and the last
    small_moves: bool


def measured(
    temperature: float, first: Any, last: Any, stretch: Stretch, costs: Costs, steps: int
) -> Visit:
    """The visit whose last ``steps`` saw ``stretch``."""
    rises = costs.accepted(temperature) * stretch.uphill.sum()
    sizes = costs.in_units_of(temperature)
    before, after = (np.nan_to_num(numbers_in(state)) for state in (first, last))
    return Visit(
        temperature=temperature,
        state=last,
        capacity=stretch.capacity(temperature),
        steps=steps,
        diffusion=float(rises @ sizes**2),
        rises=float(rises.sum()),
        distance=float(sum(map(abs, before[: len(after)] - after[: len(before)]))),
        small_moves=bool(rises @ sizes < SMALL_MOVE * rises.sum()),
    )


def is_hot_enough(visits: list[Visit]) -> bool:
    """Whether moves have become free, and more heat has twice been of no use."""
    return bool(visits[-1]["small_moves"]) and _hottest_of_use(visits) < len(visits) - 2


def is_cold_enough(visits: list[Visit]) -> bool:
    """Whether the chain has frozen, or is deep in a smooth well."""
    coldest, melting = visits[0], visits[_hottest_of_use(visits)]
    finest = next(visit for visit in visits if visit["small_moves"] or visit is melting)
    deep = coldest["temperature"] * DEEPEST <= finest["temperature"]
    return not coldest["small_moves"] and (coldest["capacity"] < FROZEN or deep)


def share_of_heat_below(visits: list[Visit], cold: float, hot: float) -> float:
    """The fall in energy that lies below ``cold``, as a share of that from ``hot`` to ``cold``."""
    temperatures = _column(visits, "temperature") / hot
    heats = np.cumsum(_column(visits, "capacity") * temperatures)
    below, in_all = np.interp([cold / hot, 1], temperatures, heats - heats[0])
    return float(below / (in_all - below + FROZEN))


def span(visits: list[Visit], steps: int) -> tuple[float, float]:
    """The coldest and hottest temperatures between which replicas can travel in ``steps``.

    The hot end gives way first, but only as far as the chain still forgets its state.
    """
    logs = np.log2(_column(visits, "temperature") / visits[0]["temperature"])
    # A replica's energy diffuses, so the root of the time that it needs adds up along the ladder.
    speeds = _column(visits, "diffusion") / np.maximum(_column(visits, "steps"), 1) + 1 / steps
    delays = _column(visits, "capacity") / np.sqrt(speeds)
    delays[_column(visits, "small_moves") > 0] = 0  # such barriers must be crossed at any price
    roots = np.cumsum([0, *(math.log(2) * np.diff(logs) * (delays[1:] + delays[:-1]) / 2)])
    allowed = math.sqrt(steps / CROSSINGS)

    distances = _column(visits, "distance")
    forgets = distances >= FORGOTTEN * distances[-2:].mean()
    # The peak capacity counts the degrees of freedom, and each must have had a chance to change.
    forgets &= _column(visits, "rises") >= _peak_capacity(visits)
    melts = _hottest_of_use(visits)
    top = max(int(np.argmax(forgets)) if forgets.any() else melts, _last(roots <= allowed))
    top = min(max(min(top, melts), 1), len(visits) - 1)
    bottom = min(np.interp(roots[top] - allowed, roots, logs), logs[top] - 1)
    bottom = 0 if roots[top] <= allowed else max(bottom, 0)
    return visits[0]["temperature"] * 2 ** float(bottom), visits[top]["temperature"]


def thermodynamic_lengths(visits: list[Visit], temperatures: Floats) -> Floats:
    """The separation of each pair of neighboring ``temperatures``: see Chapter 7."""
    logs = np.log(temperatures / temperatures[0])
    visited = np.log(_column(visits, "temperature") / temperatures[0])
    capacities = np.interp((logs[1:] + logs[:-1]) / 2, visited, _column(visits, "capacity"))
    lengths: Floats = np.diff(logs) * np.sqrt(capacities + FROZEN)
    return lengths


def _hottest_of_use(visits: list[Visit]) -> int:
    """Above this visit the state has melted, or the chain is too slow to cover its range."""
    peak = _peak_capacity(visits)
    too_slow = (_column(visits, "small_moves") > 0) & (_column(visits, "diffusion") < SWINGS * peak)
    return _last((_column(visits, "capacity") > peak / CAPACITY_DROP) & ~too_slow)


def _peak_capacity(visits: list[Visit]) -> float:
    # One visit alone proves nothing: a chain that falls into a deeper well seems to fluctuate.
    capacities = _column(visits, "capacity")
    return float(np.minimum(capacities[1:], capacities[:-1]).max(initial=0))


def _last(flags: Any) -> int:
    return int(np.flatnonzero(flags).max(initial=0))


def _column(visits: list[Any], name: str) -> Floats:
    return np.array([visit[name] for visit in visits], dtype=float)
