"""Checks of arguments. Each error names the argument that it is about."""

import secrets
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Seed = int | np.random.Generator | None

LARGEST_COUNT = 10**15


def count(name: str, value: Any, minimum: int = 0, maximum: int = LARGEST_COUNT) -> int:
    """A whole number in a range. A float such as ``1e6`` passes."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not minimum <= float(value) <= maximum or not float(value).is_integer():
        bounds = f"from {minimum} to {maximum:,}"
        raise ValueError(f"{name} must be a whole number {bounds}, not {value!r}")
    return int(float(value))


def number(name: str, value: Any, *, zero_allowed: bool = False) -> float:
    """A finite number above zero."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(numbers(name, [value], zero_allowed=zero_allowed)[0])


def share(name: str, value: Any) -> float:
    """A number between 0 and 1, and neither of those."""
    checked = number(name, value)
    if checked >= 1:
        raise ValueError(f"{name} must be below 1, not {value!r}")
    return checked


def numbers(name: str, values: Any, *, zero_allowed: bool = False) -> Floats:
    """A flat, non-empty sequence of finite numbers above zero."""
    array = float_array(name, values)
    if array.ndim != 1 or array.size == 0:
        raise ValueError(f"{name} must be a flat, non-empty list of numbers, not {values!r}")
    valid = np.isfinite(array) & ((array >= 0) if zero_allowed else (array > 0))
    if not valid.all():
        bound = "zero or more" if zero_allowed else "above zero"
        raise ValueError(f"{name} must be finite and {bound}, not {array[~valid][0]}")
    return array


def float_array(name: str, values: Any) -> Floats:
    """A copy of ``values`` as an array of floats."""
    try:
        return np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of numbers: {error}") from None


def indices(name: str, values: Any, limit: int, noun: str, length: int | None = None) -> Ints:
    """A copy of ``values`` as whole numbers below ``limit``; flat and of ``length``, if given."""
    given = np.asarray(values)
    if given.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold whole numbers, not {values!r:.80}")
    if length is not None and given.shape != (length,):
        raise ValueError(f"{name} must have {length} entries, but has the shape {given.shape}")
    valid = (given >= 0) & (given < limit) & (given == np.floor(given))
    if not valid.all():
        raise ValueError(
            f"{name} has {noun} {given[~valid][0]}, which is not a whole number from 0 to"
            f" {limit - 1:,}"
        )
    return given.astype(np.int64)


def choice(name: str, value: Any, options: Collection[str]) -> str:
    """One of a few names."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
    return value


def switch(name: str, value: Any) -> bool | None:
    """On, off, or left to us."""
    if value is not None and not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True, False or None, not {value!r}")
    return None if value is None else bool(value)


def seeded(seed: Seed) -> tuple[np.random.Generator, int | None]:
    """A run's generator, and the number that repeats it, if there is one. None draws a number."""
    seed = secrets.randbits(63) if seed is None else seed
    return generator(seed), int(seed) if isinstance(seed, Integral) else None


def generator(seed: Seed) -> np.random.Generator:
    """The source of all of a run's randomness. A generator is used as it is."""
    try:
        return np.random.default_rng(seed)
    except TypeError, ValueError:
        raise ValueError(
            f"seed must be a whole number from 0 up, a numpy Generator or None, not {seed!r}"
        ) from None
