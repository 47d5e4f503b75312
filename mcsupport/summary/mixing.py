"""Finds the quantity that each chain of a run is slowest to forget."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mcsupport.arguments import Floats
from mcsupport.diagnostics import SHORTEST_SERIES, burn_in, effective_sizes
from mcsupport.states import name_of_number, numbers_in

if TYPE_CHECKING:
    from mcsupport.kernel.run import Run


class Slowest(NamedTuple):
    """What the slowest quantity's records are worth, and in words, what was measured."""

    samples: Floats  # [chain]
    description: str


def slowest_quantities(run: Run) -> Slowest:
    """Measures the energy, the observed, the state's numbers and their mean, after the burn-in."""
    if run.optimization_only:
        return Slowest(np.full(len(run.energies), np.nan), "nothing")
    numbers = _numbers_of_states(run)
    columns, size = numbers.shape[2], numbers_in(run.best_state).size
    if columns > 1:
        numbers = np.concatenate([numbers, numbers.mean(axis=2, keepdims=True)], axis=2)
    names = ["the energy", *map(repr, run.observed)]
    sizes = np.array(  # [chain, quantity]
        [
            [_least(values[chain]) for values in (run.energies, *run.observed.values())]
            + _after_burn_in(series.T).tolist()
            for chain, series in enumerate(numbers)
        ]
    )
    lowest = sizes.min(axis=1)
    samples = np.where((lowest >= SHORTEST_SERIES) & (lowest < np.inf), lowest, np.nan)
    if columns == 0 and not run.observed:
        return Slowest(samples, "the energy alone")

    # One slow number makes the mean slow too, and is the better name. So is a name of the user's.
    sizes[:, len(names) + columns :] *= 1.2
    sizes[:, 1 : len(names)] /= 1.2
    column = int(np.argmin(sizes)) % sizes.shape[1] - len(names)
    block = -(-size // max(columns, 1))
    slowest = {**dict(enumerate(names, -len(names))), columns: "the state's mean"}.get(column)
    slowest = slowest or name_of_number(run.best_state, column * block) + " and on" * (block > 1)
    slowest = "the state" if slowest == "state" else slowest
    if columns:
        blocks = f" (summed in blocks of {block:,})" * (block > 1)
        names.append("the state" if size == 1 else f"the state's {size:,} numbers{blocks}")
    return Slowest(samples, f"{', '.join(names[:-1])} and {names[-1]}; the slowest is {slowest}")


def _numbers_of_states(run: Run) -> Floats:
    """[chain, time, number]"""
    numbers = run.states if run.monitored is None else run.monitored
    if numbers is None or numbers.dtype == object:
        return np.empty((*run.energies.shape, 0))
    flat: Floats = numbers.reshape(*numbers.shape[:2], -1).real.astype(float)
    return np.nan_to_num(flat)


def _least(values: Floats) -> float:
    """What ``values[record, ...]`` are worth. An array is as slow as its slowest number."""
    series = np.nan_to_num(values.reshape(len(values), -1).T, posinf=0, neginf=0)
    return float(_after_burn_in(series).min())


def _after_burn_in(series: Floats) -> Floats:
    kept = series[:, burn_in(series.shape[1]) :]
    # One look shows no change, but is no evidence that there is none.
    return effective_sizes(kept) if kept.shape[1] > 1 else np.ones(len(kept))
