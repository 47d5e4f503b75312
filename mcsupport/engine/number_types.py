"""What the types of a problem's numbers imply: how they round, and whether they cut fractions."""

import copy
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from mcsupport.states import numbers_in, numeric_shape, parts_of, shown

TRIAL_MOVES = 20


class Precision(NamedTuple):
    """What rounding may amount to, as shares of the energy."""

    change: float  # a smaller change is really none
    recount: float  # between one priced move and a recount
    drift: float  # between a long sum of changes and a recount


DOUBLE, SINGLE = Precision(1e-13, 1e-9, 1e-6), Precision(5e-7, 1e-5, 1e-3)


def precision_of(energy: Any, *inputs: Any) -> Precision:
    """Single, if an energy or the inputs are of that type."""
    parts = [energy, *(part for value in inputs for _, part in parts_of(value))]
    return SINGLE if any(getattr(part, "dtype", float) == np.float32 for part in parts) else DOUBLE


def refuse_cut_fractions(move: Any, start: Any) -> None:
    """An array of whole numbers silently cuts off any fraction that a move stores in it.

    To see that, the move is tried on a twin of the start that holds floats.
    """
    whole = [part for _, part in parts_of(start) if numeric_shape(part) and _is_whole(part)]
    if not whole:
        return
    floats = {id(part): _as_floats(part) for part in whole}
    twin = copy.deepcopy(start, floats)  # it takes each of these parts as already copied
    uncompiled, rng, cut = getattr(move, "py_func", move), np.random.default_rng(0), False
    with suppress(Exception):  # a move that fails on floats, as indices do, means whole numbers
        for _ in range(TRIAL_MOVES):
            before = rng.bit_generator.state
            exact = numbers_in(uncompiled(copy.deepcopy(twin), rng))
            if (exact % 1).any() and not cut:
                rng.bit_generator.state = before
                moved = numbers_in(move(copy.deepcopy(start), rng))
                cut = bool(((exact % 1 > 0) & (moved % 1 == 0)).any())
    if cut:
        raise TypeError(
            "start holds whole numbers (integers), which cut off the fractions that move stores:"
            f" {shown(start)}. Write it with floats, as in np.array([12.0, 1.0]). If whole numbers"
            " are meant, round with int() in the move"
        )


def _is_whole(numbers: Any) -> bool:
    return np.asarray(numbers).dtype.kind in "iu"


def _as_floats(numbers: Any) -> Any:
    floats = np.asarray(numbers, dtype=float)
    return floats if isinstance(numbers, np.ndarray) else type(numbers)(floats.tolist())
