"""Finds the quantity that each chain of a run is slowest to forget."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mcsupport.arguments import Floats
from mcsupport.diagnostics import SHORTEST_SERIES, effective_sizes
from mcsupport.states import name_of_number, numbers_in

if TYPE_CHECKING:
    from mcsupport.kernel.run import Run


class Slowest(NamedTuple):
    """What the slowest quantity's records are worth, and in words, what was measured."""

    samples: Floats  # [chain]
    description: str


def slowest_quantities(run: "Run") -> Slowest:
    """Measures the energy, the state's numbers and their mean, after the first tenth of the run."""
    if run.optimization_only:
        return Slowest(np.full(len(run.energies), np.nan), "nothing")
    numbers = _numbers_of_states(run)
    columns, size = numbers.shape[2], numbers_in(run.best_state).size
    if columns > 1:
        numbers = np.concatenate([numbers, numbers.mean(axis=2, keepdims=True)], axis=2)
    sizes = np.array(  # [chain, quantity]
        [
            np.concatenate([_after_burn_in(energies[None]), _after_burn_in(series.T)])
            for energies, series in zip(run.energies, numbers, strict=True)
        ]
    )
    lowest = sizes.min(axis=1)
    samples = np.where((lowest >= SHORTEST_SERIES) & (lowest < np.inf), lowest, np.nan)
    if columns == 0:
        return Slowest(samples, "the energy alone")

    sizes[:, 1 + columns :] *= (
        1.2  # one slow number makes the mean slow too, and is the better name
    )
    column = int(np.argmin(sizes)) % sizes.shape[1] - 1
    block = -(-size // columns)
    slowest = {-1: "the energy", columns: "the state's mean"}.get(column)
    slowest = slowest or name_of_number(run.best_state, column * block) + " and on" * (block > 1)
    measured = "the state" if size == 1 else f"the state's {size:,} numbers"
    slowest = "the state" if slowest == "state" else slowest
    blocks = f" (summed in blocks of {block:,})" * (block > 1)
    return Slowest(samples, f"the energy and {measured}{blocks}; the slowest is {slowest}")


def _numbers_of_states(run: "Run") -> Floats:
    """[chain, time, number]"""
    numbers = run.states if run.monitored is None else run.monitored
    if numbers is None or numbers.dtype == object:
        return np.empty((*run.energies.shape, 0))
    flat: Floats = numbers.reshape(*numbers.shape[:2], -1).real.astype(float)
    return np.nan_to_num(flat)


def _after_burn_in(series: Floats) -> Floats:
    kept = series[:, series.shape[1] // 10 :]
    # One look shows no change, but is no evidence that there is none.
    return effective_sizes(kept) if kept.shape[1] > 1 else np.ones(len(kept))
