"""Evaluates the functions of ``observe=`` on recorded states.

The loop copies each record's states into a small buffer, and they are measured between chunks. So
a compiled problem stays compiled whatever its observers are, and no observer can alter a run.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from mcsupport.arguments import Floats
from mcsupport.jit import is_jitted, njit
from mcsupport.states import copy_state, shown

Observers = Mapping[str, Callable[[Any], float]]
EXAMPLES = 5  # states, for each observer


def checked(observe: Observers | None) -> Observers:
    """A copy of the argument ``observe``."""
    observe = {} if observe is None else observe
    if not isinstance(observe, Mapping) or not all(
        isinstance(name, str) and callable(function) for name, function in observe.items()
    ):
        raise TypeError(f'observe must name functions, as in {{"m": f}}, not {shown(observe)}')
    if "energy" in observe:
        raise ValueError('observe cannot use the name "energy": the energy is always recorded')
    return dict(observe)


def measure(observers: Observers, states: Any) -> Floats:
    """[state, observer] Each observer's value for each of the states."""
    values = np.empty((len(observers), len(states)))
    for row, (name, function) in zip(values, observers.items(), strict=True):
        if is_jitted(function) and isinstance(states, np.ndarray) and states.dtype != object:
            with suppress(Exception):  # it recurs below, where it can be given its state
                _measure_compiled(function, states.copy(), row)
                continue
        row[:] = [_measure_one(name, function, state) for state in states]
    return values.T


def varied_examples(
    old: Sequence[tuple[Any, Floats]], states: Any, values: Floats
) -> list[tuple[Any, Floats]]:
    """A few states that span each observer's values. ``resume`` recognizes the observer by them."""
    values, picks = np.vstack([values, *(row for _, row in old)]), set()
    for column in values.T:
        _, distinct = np.unique(column, return_index=True)
        picks.update(distinct[np.linspace(0, len(distinct) - 1, EXAMPLES).astype(int)].tolist())
    new = len(states)
    return [(copy_state(states[k]), values[k].copy()) if k < new else old[k - new] for k in picks]


@njit
def _measure_compiled(function: Any, states: Any, values: Floats) -> None:
    for index in range(len(states)):
        values[index] = function(states[index])


def _measure_one(name: str, function: Callable[[Any], Any], state: Any) -> float:
    try:
        value = function(copy_state(state))
    except Exception as error:
        error.add_note(f"It was raised by observe[{name!r}], for the state {shown(state)}")
        raise
    if not isinstance(value, float | Real | np.bool_):
        value = value.item() if isinstance(value, np.ndarray) and value.size == 1 else value
        if not isinstance(value, Real):
            raise TypeError(f"observe[{name!r}] must return one real number, not {shown(value)}")
    return float(value)
