"""In (a), the weights underflow unless the lowest energy is subtracted first. Pairs with equal
energies swap with certainty, so twice the chance that the hot chain is lower is not quite right.

In (c), give one point for a measured rate of 0.37 to 0.43, with a standard error of about 0.01.
Give one for the limit: even at an infinite temperature the hot chain holds one of the best tours
now and then, since there are only 60.
"""

from typing import Any

import numpy as np

SOLUTION = "swap_rate"


def swap_rate(energies: Any, cold: float, hot: float) -> Any:
    # A swap goes through with the smaller of the chances of the pair and of the swapped pair.
    above_lowest = energies - energies.min()
    pairs = np.outer(np.exp(-above_lowest / cold), np.exp(-above_lowest / hot))
    return np.minimum(pairs, pairs.T).sum() / pairs.sum()


def reference(own_lengths: Any) -> Any:
    low, high = 0.05, 100.0
    while high - low > 1e-9:
        middle = (low + high) / 2
        if swap_rate(own_lengths, 0.05, middle) > 0.4:
            low = middle
        else:
            high = middle
    return low


def cases() -> dict[str, list[Any]]:
    many = 5000 + np.random.default_rng(3).normal(size=50)
    return {
        "a few states, not in order of energy": [(np.array([14.0, 18, 16]), 2.0, 8.0)],
        "states of equal energy": [(np.array([1.0, 1, 2]), 1.0, 3.0)],
        "energies thousands of times the temperature": [(many, 0.4, 1.0)],
    }
