"""Copying, comparing, measuring and showing states, which may be any Python objects."""

import copy
import textwrap
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property, partial
from numbers import Number
from typing import Any

import numpy as np

from mcsupport.arguments import Floats

ATOMS = frozenset({int, float, bool, complex, str, bytes, np.int64, np.float64, type(None)})
LONGEST_SHOWN = 600  # characters
# Cached, because asking an abstract class is slow.
_is_number: Callable[[type], bool] = cache(lambda kind: issubclass(kind, Number))


def copy_state(state: Any) -> Any:
    """A deep copy, made quickly for the usual kinds of state."""
    kind = type(state)
    if kind in ATOMS:
        return state
    if (kind is list or kind is tuple) and ATOMS.issuperset(map(type, state)):
        return state[:]
    if kind is np.ndarray and not state.dtype.hasobject:
        return state.copy()
    if kind is dict and ATOMS.issuperset(map(type, state.values())):
        return state.copy()
    return copy.deepcopy(state)


def parts_of(state: Any, name: str = "state", within: tuple[int, ...] = ()) -> Iterator[Any]:
    """Each array of numbers and each single value in a state, under the name that picks it out."""
    if numeric_shape(state) is not None or type(state) in ATOMS:
        yield name, state
    elif id(state) not in within:  # an object may refer back to its owner
        inner: Any
        if isinstance(state, Mapping):
            inner = ((f"{name}[{key!r}]", value) for key, value in state.items())
        elif hasattr(state, "to_numpy") or isinstance(state, np.ndarray):
            array = np.asarray(state)
            inner = [(name, array if numeric_shape(array) else array.tolist())]
        elif isinstance(state, set | frozenset):
            inner = [(name, " ".join(sorted(map(repr, state))))]
        elif isinstance(state, Sequence):
            inner = ((f"{name}[{k}]", value) for k, value in enumerate(state))
        else:
            inner = [(f"{name}.{key}", value) for key, value in _fields_of(state).items()]
        for inner_name, value in inner:
            yield from parts_of(value, inner_name, (*within, id(state)))


def _fields_of(state: Any) -> dict[str, Any]:
    """An object's attributes, but for those that it only caches, as a graph does its views."""
    names = getattr(state, "__slots__", None) or getattr(state, "__dict__", ())
    cached = {key for key in names if isinstance(getattr(type(state), key, 0), cached_property)}
    return {key: getattr(state, key, None) for key in names if key not in cached}


def numbers_in(state: Any) -> Floats:
    """A state as a flat array. Each text gets a numeric code, so that a change in it shows."""
    return np.concatenate([[], *(_flat_numbers(part) for _, part in parts_of(state))])


def _flat_numbers(part: Any) -> Any:
    if numeric_shape(part) is None:
        return [zlib.crc32(repr(part).encode())]
    numbers = np.ravel(part)
    return list(map(hash, numbers)) if numbers.dtype == object else numbers.real  # as for 2**2000


def name_of_number(state: Any, index: int) -> str:
    """What to call ``numbers_in(state)[index]``."""
    for name, part in parts_of(state):
        if index < np.size(part):
            place = [int(k) for k in np.unravel_index(index, np.shape(part))]
            return f"{name}{place or ''}"
        index -= np.size(part)
    return "the state"


def block_sums(numbers: Floats, blocks: int) -> Floats:
    """The sums of equal blocks of consecutive numbers: the numbers themselves, if they are few."""
    padded = np.concatenate(
        [numbers, np.zeros(-len(numbers) % blocks or blocks * (not numbers.size))]
    )
    sums: Floats = padded.reshape(blocks, -1).sum(axis=1)
    return sums


def same_state(one: Any, other: Any, within: tuple[int, ...] = ()) -> bool:
    """Whether two states hold the same values, even if their class does not define equality."""
    if one is other or id(one) in within:  # an object may refer back to its owner
        return True
    same = partial(same_state, within=(*within, id(one)))
    if isinstance(one, np.ndarray) and one.dtype != object:
        return np.array_equal(one, other, equal_nan=one.dtype.kind in "fc")
    if isinstance(one, list | tuple | np.ndarray):
        return len(one) == len(other) and all(map(same, one, other, strict=True))
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if hasattr(one, "equals"):  # a data frame, whose empty cells are unequal under ==
        return bool(one.equals(other))
    if type(one).__eq__.__qualname__ != "object.__eq__":
        with suppress(ValueError):  # a dataclass can't compare the arrays that it holds
            return bool(np.all(one == other) or (one != one and other != other))
    return same(*(_fields_of(each) or each.__getstate__() for each in (one, other)))


def numeric_shape(state: Any) -> tuple[int, ...] | None:
    """The shape of a number, a numeric array or a flat sequence of numbers; else None."""
    if type(state) in (list, tuple):
        return (len(state),) if all(map(_is_number, map(type, state))) else None
    if isinstance(state, np.ndarray):
        return state.shape if state.dtype.kind in "biufc" else None
    return () if _is_number(type(state)) or isinstance(state, np.bool_) else None


@contextmanager
def moving_from(state: Any) -> Iterator[None]:
    """An error raised within says which state it is about."""
    try:
        yield
    except Exception as error:
        error.add_note(f"It was raised in a move from the state {shown(state)}")
        raise


def shown(state: Any) -> str:
    """A state as an error message shows it."""
    try:
        return textwrap.shorten(repr(state), LONGEST_SHOWN, placeholder=" ...")
    except ValueError:  # Python refuses to write out a number of thousands of digits
        return f"<a huge {type(state).__name__}>"
