"""Turns each way of writing a Problem into the functions that the loop takes.

Where a problem gives whole states, the loop is given each counted energy, because a sum of changes
would lose every small digit after a start with a huge energy.
"""

import math
import re
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from mcsupport.jit import built_in, inlined, is_tuple, jitable, overload, with_refcounts
from mcsupport.kernel.loop import EnergyAfter, Store
from mcsupport.kernel.problem import one_number
from mcsupport.kernel.step import Apply, Hastings, Propose
from mcsupport.states import block_sums, copy_state, numbers_in

#: How the module math words the ValueError for an argument outside a function's domain.
OUTSIDE_DOMAIN = re.compile(
    "math domain error|expected (a (positive|nonnegative|finite) input|a noninteger|argument value"
    "|a number (in range from|between) -1)"
)
SCALARS, MINUS_INFINITY = (float, int, np.integer), -math.inf  # named once, for speed


class Rules(NamedTuple):
    """The functions that the loop takes."""

    propose: Propose
    apply: Apply
    log_hastings: Hastings
    store: Store
    monitor: Store
    energy_after: EnergyAfter


class Undefined:
    """The errors of a plain Python energy for which compiled code would give NaN or infinity."""

    present: Exception | None = None  # that of the present proposal
    latest: str | None = None  # in words

    def count_as_nan(self, error: Exception) -> None:
        """Note one, as from math.log(0). Any other error is a mistake, and is raised again."""
        if not isinstance(error, ArithmeticError) and not OUTSIDE_DOMAIN.match(str(error)):
            raise error
        self.present, self.latest = error, f"{type(error).__name__}: {error}"


def plain_changes(
    propose: Any, apply: Any, log_hastings: Any, state_in: Any, errors: Undefined
) -> Rules:
    """Rules for a problem that prices its own moves. ``state_in`` unwraps a working state.

    An energy that can't be computed counts as NaN, and ``errors`` then says why.
    """

    def guarded(working: Any, data: Any, rng: Generator) -> Any:
        errors.present = None
        try:
            return propose(working, data, rng)
        except (ArithmeticError, ValueError) as error:
            errors.count_as_nan(error)
            return math.nan, error

    def bias(working: Any, data: Any, move: Any) -> Any:
        return 0.0 if isinstance(move, Exception) else _valid(log_hastings(working, data, move))

    def store(slots: Any, slot: int, working: Any) -> None:
        slots[slot] = copy_state(state_in(working))

    monitor = _plain_monitor(state_in)
    return Rules(guarded, apply, bias if log_hastings else _symmetric, store, monitor, _add_change)


def plain_whole_states(energy: Any, move: Any, log_hastings: Any, errors: Undefined) -> Rules:
    """The same for whole states. The working state is ``[state, its energy, the last trial]``."""

    def propose(held: list[Any], data: None, rng: Generator) -> tuple[float, float]:
        held[2] = errors.present = None
        trial = held[2] = move(copy_state(held[0]), rng)
        try:
            counted = energy(returned(trial) if trial is None else trial)  # the test saves a call
        except (ArithmeticError, ValueError) as error:
            errors.count_as_nan(error)
            counted = math.nan
        if type(counted) is not float:
            counted = float(counted) if isinstance(counted, SCALARS) else one_number(counted)
        return counted - held[1] if counted > MINUS_INFINITY else math.nan, counted

    def apply(held: list[Any], data: None, trial_energy: float) -> None:
        held[0], held[1] = held[2], trial_energy

    def store(slots: Any, slot: int, held: list[Any]) -> None:
        slots[slot] = held[0]  # it needs no copy: a state is replaced, and never changed

    def bias(held: list[Any], data: None, trial_energy: float) -> Any:
        return _valid(log_hastings(held[0], held[2])) if trial_energy < math.inf else 0.0

    monitor, hastings = _plain_monitor(lambda held: held[0]), bias if log_hastings else _symmetric
    return Rules(propose, apply, hastings, store, monitor, lambda held, _, __: held[1])


@lru_cache(maxsize=64)
def compiled_changes(propose: Any, apply: Any, log_hastings: Any) -> Rules:
    """Rules for a compiled problem that prices its own moves."""

    def bias(working: Any, data: Any, move: Any) -> Any:
        return _valid(log_hastings(working, data, move))

    hastings = _compiled(bias) if log_hastings else _symmetric
    return Rules(propose, apply, hastings, _store_array, _monitor_array, _add_change)


@lru_cache(maxsize=64)
def compiled_whole_states(energy: Any, move: Any, log_hastings: Any, scalar: bool) -> Rules:
    """The same for whole states. The working state is ``(state, [its energy], the last trial)``."""

    def propose_number(held: Any, data: None, rng: Generator) -> tuple[float, float]:
        held[2][0] = move(held[0][0], rng)
        return _priced(held, one_number(energy(held[2][0])))

    def propose_array(held: Any, data: None, rng: Generator) -> tuple[float, float]:
        _copy_into(held[2], held[0])
        moved = move(held[2], rng)
        if moved.shape != held[2].shape:
            raise ValueError("a compiled move must keep the shape of the state")
        # `moved` may be a view of the trial, such as its reverse, so it can't be copied in place.
        if moved is not held[2]:
            _copy_into(held[2], moved.copy())
        return _priced(held, one_number(energy(held[2])))

    def bias_number(held: Any, data: None, trial_energy: float) -> Any:
        return _valid(log_hastings(held[0][0], held[2][0])) if trial_energy < math.inf else 0.0

    def bias_array(held: Any, data: None, trial_energy: float) -> Any:
        return _valid(log_hastings(held[0], held[2])) if trial_energy < math.inf else 0.0

    propose = _compiled(propose_number if scalar else propose_array)
    bias = _compiled(bias_number if scalar else bias_array) if log_hastings else _symmetric
    return Rules(propose, _apply_trial, bias, _store_array, _monitor_array, counted_energy)


def returned(state: Any) -> Any:
    """What a move returned, if that can be a state."""
    if state is None:
        raise TypeError("move returned None: it must return the new state")
    return state


def _compiled(function: Any) -> Any:
    return with_refcounts(function, True)


def _plain_monitor(state_in: Any) -> Store:
    def monitor(rows: Any, slot: int, working: Any) -> None:
        rows[slot] = block_sums(numbers_in(state_in(working)), rows.shape[1])

    return monitor


@built_in
def _store_array(rows: Any, slot: int, working: Any) -> None:
    rows[slot] = (working[0] if isinstance(working, tuple) else working).ravel()


@built_in
def _monitor_array(rows: Any, slot: int, working: Any) -> None:
    state = working[0] if isinstance(working, tuple) else working
    rows[slot] = block_sums(numbers_in(state), rows.shape[1])


# The compiled forms of those two make no arrays, which the loop could not release.
@overload(_store_array)
def _compiled_store_array(rows: Any, slot: Any, working: Any) -> Any:
    if is_tuple(working):
        return lambda rows, slot, working: _store_array(rows, slot, working[0])

    def store(rows: Any, slot: Any, working: Any) -> None:
        for index in range(working.size):
            rows[slot, index] = working.flat[index]

    return store


@overload(_monitor_array)
def _compiled_monitor_array(rows: Any, slot: Any, working: Any) -> Any:
    if is_tuple(working):
        return lambda rows, slot, working: _monitor_array(rows, slot, working[0])

    def monitor(rows: Any, slot: Any, working: Any) -> None:
        block = -(-working.size // rows.shape[1])
        for column in range(rows.shape[1]):
            total = 0.0
            for index in range(column * block, min((column + 1) * block, working.size)):
                total += (1.0 * working.flat[index]).real
            rows[slot, column] = total

    return monitor


@overload(one_number)
def _compiled_one_number(energy: Any) -> Any:
    is_array = hasattr(energy, "ndim")
    return (lambda energy: energy.item()) if is_array else (lambda energy: energy)


@inlined
def _priced(held: Any, trial_energy: float) -> tuple[float, float]:
    change = math.nan if trial_energy == -math.inf else trial_energy - held[1][0]
    return change, float(trial_energy)


@built_in
@inlined
def _symmetric(state: Any, data: Any, move: Any) -> float:
    return 0.0


@inlined
def _valid(log_ratio: float) -> float:
    if not log_ratio < math.inf:  # minus infinity is a move that can't be undone, and is refused
        raise ValueError("log_hastings returned NaN or infinity")
    return log_ratio


@built_in
@inlined
def _add_change(state: Any, energy: float, change: float) -> float:
    return energy + float(change)  # numpy would add a float32 in single precision


@built_in
@inlined
def _apply_trial(held: Any, data: None, trial_energy: float) -> None:
    _copy_into(held[0], held[2])
    held[1][0] = trial_energy


@inlined
def counted_energy(held: Any, before: float, change: float) -> float:
    """The energy that a working state keeps beside its state."""
    return float(held[1][0])


@jitable
def _copy_into(target: Any, source: Any) -> None:
    # numba's slice assignment takes a second to compile, and is slower than this loop.
    for index in range(source.size):
        target.flat[index] = source.flat[index]
