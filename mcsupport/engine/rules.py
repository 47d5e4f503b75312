"""Turns each way of writing a Problem into the functions that the loop takes.

Where a problem gives whole states, the loop is given each counted energy, because a sum of changes
would lose every small digit after a start with a huge energy.
"""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from mcsupport.arguments import Floats
from mcsupport.jit import built_in, inlined, is_tuple, jitable, overload, with_refcounts
from mcsupport.kernel.loop import Rules, Store
from mcsupport.kernel.problem import one_number
from mcsupport.states import block_sums, copy_state, numbers_in

#: How the module math words the ValueError for an argument outside a function's domain.
OUTSIDE_DOMAIN = re.compile(
    "math domain error|expected (a (positive|nonnegative|finite) input|a noninteger|argument value"
    "|a number (in range from|between) -1)"
)
SCALARS, MINUS_INFINITY = (float, int, np.integer), -math.inf  # named once, for speed


@dataclass(slots=True)
class PlainChain:
    """The working state of a plain Python problem that gives whole states."""

    state: Any  # it is replaced, and never changed, so it needs no copying
    energy: float
    trial: Any = None


class CompiledChain(NamedTuple):
    """The same for a compiled one. These are arrays, so that they can change in place."""

    state: Any
    energy: Floats  # [1]
    trial: Any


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

    hastings = bias if log_hastings else _symmetric
    return Rules(guarded, apply, hastings, _add_change, store, _plain_monitor(state_in))


def plain_whole_states(energy: Any, move: Any, log_hastings: Any, errors: Undefined) -> Rules:
    """The same for whole states."""

    def propose(chain: PlainChain, data: None, rng: Generator) -> tuple[float, float]:
        chain.trial = errors.present = None
        trial = chain.trial = move(copy_state(chain.state), rng)
        try:
            counted = energy(returned(trial) if trial is None else trial)  # the test saves a call
        except (ArithmeticError, ValueError) as error:
            errors.count_as_nan(error)
            counted = math.nan
        if type(counted) is not float:
            counted = float(counted) if isinstance(counted, SCALARS) else one_number(counted)
        return counted - chain.energy if counted > MINUS_INFINITY else math.nan, counted

    def apply(chain: PlainChain, data: None, trial_energy: float) -> None:
        chain.state, chain.energy = chain.trial, trial_energy

    def bias(chain: PlainChain, data: None, trial_energy: float) -> Any:
        return _valid(log_hastings(chain.state, chain.trial)) if trial_energy < math.inf else 0.0

    def energy_after(chain: PlainChain, before: float, change: float) -> float:
        return chain.energy

    def store(slots: Any, slot: int, chain: PlainChain) -> None:
        slots[slot] = chain.state

    monitor = _plain_monitor(lambda chain: chain.state)
    return Rules(propose, apply, bias if log_hastings else _symmetric, energy_after, store, monitor)


@lru_cache(maxsize=64)
def compiled_changes(propose: Any, apply: Any, log_hastings: Any) -> Rules:
    """Rules for a compiled problem that prices its own moves."""

    def bias(working: Any, data: Any, move: Any) -> Any:
        return _valid(log_hastings(working, data, move))

    hastings = _compiled(bias) if log_hastings else _symmetric
    return Rules(propose, apply, hastings, _add_change, _store_array, _monitor_array)


@lru_cache(maxsize=64)
def compiled_whole_states(energy: Any, move: Any, log_hastings: Any, scalar: bool) -> Rules:
    """The same for whole states. A state that is one number is kept in an array of length one."""

    def propose_number(chain: CompiledChain, data: None, rng: Generator) -> tuple[float, float]:
        chain.trial[0] = move(chain.state[0], rng)
        return _priced(chain, one_number(energy(chain.trial[0])))

    def propose_array(chain: CompiledChain, data: None, rng: Generator) -> tuple[float, float]:
        trial = chain.trial
        _copy_into(trial, chain.state)
        moved = move(trial, rng)
        if moved.shape != trial.shape:
            raise ValueError("a compiled move must keep the shape of the state")
        # `moved` may be a view of the trial, such as its reverse, so it can't be copied in place.
        if moved is not trial:
            _copy_into(trial, moved.copy())
        return _priced(chain, one_number(energy(trial)))

    def bias_number(chain: CompiledChain, data: None, trial_energy: float) -> Any:
        is_allowed = trial_energy < math.inf
        return _valid(log_hastings(chain.state[0], chain.trial[0])) if is_allowed else 0.0

    def bias_array(chain: CompiledChain, data: None, trial_energy: float) -> Any:
        return _valid(log_hastings(chain.state, chain.trial)) if trial_energy < math.inf else 0.0

    propose = _compiled(propose_number if scalar else propose_array)
    bias = _compiled(bias_number if scalar else bias_array) if log_hastings else _symmetric
    return Rules(propose, _apply_trial, bias, counted_energy, _store_array, _monitor_array)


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
def _priced(chain: CompiledChain, trial_energy: float) -> tuple[float, float]:
    change = math.nan if trial_energy == -math.inf else trial_energy - chain.energy[0]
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
def _apply_trial(chain: CompiledChain, data: None, trial_energy: float) -> None:
    _copy_into(chain.state, chain.trial)
    chain.energy[0] = trial_energy


@inlined
def counted_energy(chain: CompiledChain, before: float, change: float) -> float:
    """The energy that a working state keeps beside its state."""
    return float(chain.energy[0])


@jitable
def _copy_into(target: Any, source: Any) -> None:
    # numba's slice assignment takes a second to compile, and is slower than this loop.
    for index in range(source.size):
        target.flat[index] = source.flat[index]
