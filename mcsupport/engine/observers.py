"""Evaluates the functions of ``observe=`` on recorded states.

The loop copies each record's states into a small buffer, and they are measured between chunks. So
a compiled problem stays compiled whatever its observers are, and no observer can alter a run.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcsupport.arguments import Floats
from mcsupport.jit import is_jitted, njit
from mcsupport.states import copy_state, shown

Observers = Mapping[str, Callable[[Any], ArrayLike]]
Shapes = dict[str, tuple[int, ...]]  # of each observer's value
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


def shapes_of(observers: Observers, start: Any) -> Shapes:
    """What each observer gives for the start, it must give for every state."""
    return {name: np.shape(value_of(name, function, start)) for name, function in observers.items()}


def width(shapes: Shapes) -> int:
    """How many numbers are observed in a state. They lie side by side, as columns."""
    return sum(map(math.prod, shapes.values()))


def by_name(columns: Floats, shapes: Shapes) -> dict[str, Floats]:
    """Views of ``columns[..., column]``: each observer's own, in the shape of its values."""
    parts = np.split(columns, np.cumsum([*map(math.prod, shapes.values())], dtype=int), axis=-1)
    return {
        name: part.reshape(*columns.shape[:-1], *shape, copy=False)
        for (name, shape), part in zip(shapes.items(), parts, strict=False)
    }


def measure(observers: Observers, shapes: Shapes, states: Any) -> Floats:
    """[state, column] What is observed in each of the states."""
    columns = np.empty((len(states), width(shapes)))
    for name, values in by_name(columns, shapes).items():
        function, shape = observers[name], shapes[name]
        if is_jitted(function) and isinstance(states, np.ndarray) and states.dtype != object:
            with suppress(Exception):  # it recurs below, where it can be given its state
                (_measure_arrays if shape else _measure_numbers)(function, states.copy(), values)
                continue
        for index, state in enumerate(states):
            values[index] = value_of(name, function, state, shape)
    return columns


def varied_examples(
    old: Sequence[tuple[Any, Floats]], states: Any, columns: Floats, shapes: Shapes
) -> list[tuple[Any, Floats]]:
    """A few states that span each observer's values. ``resume`` recognizes the observer by them."""
    columns, picks = np.vstack([columns, *(row for _, row in old)]), set()
    for values in by_name(columns, shapes).values():
        rows = values.reshape(len(values), -1)
        # Weighted, since all of an observer's histograms may have the same plain sum.
        sums = (rows * np.arange(1, rows.shape[1] + 1)).sum(axis=1)
        _, distinct = np.unique(sums, return_index=True)
        picks.update(distinct[np.linspace(0, len(distinct) - 1, EXAMPLES).astype(int)].tolist())
    new = len(states)
    return [(copy_state(states[k]), columns[k].copy()) if k < new else old[k - new] for k in picks]


def value_of(
    name: str, function: Callable[[Any], Any], state: Any, shape: tuple[int, ...] | None = None
) -> Any:
    """A float or an array of floats, which must have the ``shape`` if one is given."""
    try:
        value = function(copy_state(state))
    except Exception as error:
        error.add_note(f"It was raised by observe[{name!r}], for the state {shown(state)}")
        raise
    if not shape and isinstance(value, float | Real):
        return float(value)
    array = np.empty(0)
    with suppress(ValueError):  # lists of unequal lengths
        array = np.asarray(value)
    if array.dtype.kind not in "biuf" or not array.size:
        raise TypeError(
            f"observe[{name!r}] must return one real number or an array of them, not {shown(value)}"
        )
    array = array.astype(float).reshape(array.shape if array.size > 1 else ())
    if shape is not None and array.shape != shape:
        raise ValueError(
            f"observe[{name!r}] must always return the same shape: it gave {shape} for the start,"
            f" and {np.shape(value)} for the state {shown(state)}"
        )
    return array


@njit
def _measure_numbers(function: Any, states: Any, values: Floats) -> None:
    for index in range(len(states)):
        values[index] = function(states[index])


@njit
def _measure_arrays(function: Any, states: Any, values: Floats) -> None:
    for index in range(len(states)):
        value = function(states[index])
        if value.shape != values.shape[1:]:  # or a smaller one would be repeated to fit
            raise ValueError
        values[index] = value
