"""In (a), the tree must use Manhattan distances. For two pins the two bounds are equal.

In (c), give one point for a ratio that rises steadily from 1: for large nets, as a square root.
Give one for the consequence: large nets are underpriced, so weight each net by a factor that
depends on its number of pins, which leaves a move as cheap as before.
"""

from typing import Any

import numpy as np

SOLUTION = "wire_bounds"


def wire_bounds(pins: Any) -> Any:
    table = np.abs(pins[:, None] - pins[None, :]).sum(axis=2)
    tree, outside = 0.0, list(range(1, len(pins)))
    reach = table[0]  # from the tree to each pin
    while outside:
        pin = outside.pop(reach[outside].argmin())
        tree += reach[pin]
        reach = np.minimum(reach, table[pin])
    return np.ptp(pins, axis=0).sum(), tree


def reference(own_nets: Any) -> Any:
    lower, upper = np.sum([wire_bounds(pins) for pins in own_nets], axis=0)
    return upper / lower


def cases() -> dict[str, list[Any]]:
    two, three, twelve = (np.random.default_rng(size).random((size, 2)) for size in (2, 3, 12))
    return {
        "a net of two pins": [(two,)],
        "a net of three pins": [(three,)],
        "a net of many pins, whose tree branches": [(twelve,)],
    }
