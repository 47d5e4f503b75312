"""In (a), a state with an equal neighbor is still a minimum, and mirror images count once: fix the
side of cell 0, but remember that a move may carry cell 0 across.

In (c), give one point for the measured share of descents. Give one for the explanation: descent
usually does better than a pick among the minima, because deep minima drain wide basins.
"""

from itertools import combinations
from typing import Any

import numpy as np

SOLUTION = "minima_cuts"


def minima_cuts(nets: Any, cells: int) -> Any:
    everyone, members = frozenset(range(cells)), [frozenset(net) for net in nets]
    halves = map(frozenset, combinations(everyone, cells // 2))
    cut = {half: sum(0 < len(net & half) < len(net) for net in members) for half in halves}
    return sorted(
        cut[half]
        for half in cut
        if 0 in half and all(cut[half ^ {a, b}] >= cut[half] for a in half for b in everyone - half)
    )


def reference(own_nets: Any) -> Any:
    return np.mean(minima_cuts(own_nets, 12))


def cases() -> dict[str, list[Any]]:
    rng = np.random.default_rng(10)
    ring = [[cell, (cell + 1) % 6] for cell in range(6)]
    mixed = [rng.permutation(10)[: 2 + k % 2].tolist() for k in range(16)]
    return {
        "a ring of cells, in which neighboring states have equal cuts": [(ring, 6)],
        "random nets of two and of three cells": [(mixed, 10)],
    }
