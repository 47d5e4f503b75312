"""In (a), each pair must be counted once, and the lowest energy subtracted before exp.

In (c), give one point for the crowding: equation 14.3 makes the ratio of neighboring temperatures
smallest where the heat capacity is largest, which is at the answer to (b). Give one for the limit:
with 8 spins Z is a finite sum of smooth, positive terms, so log Z and all of its derivatives are
smooth. Only a peak that grows without bound with the size of the system marks a phase transition.
"""

from itertools import product
from typing import Any

import numpy as np

SOLUTION = "heat_capacity"


def heat_capacity(couplings: Any, temperature: float) -> Any:
    states = np.array(list(product([-1.0, 1.0], repeat=len(couplings))))
    energies = -((states @ np.triu(couplings, 1)) * states).sum(axis=1)
    shares = np.exp((energies.min() - energies) / temperature)
    shares /= shares.sum()
    return shares @ (energies - shares @ energies) ** 2 / temperature**2


def reference(own_couplings: Any) -> Any:
    low, high = 0.1, 10.0
    while high - low > 1e-6:
        grid = np.geomspace(low, high, 30)
        peak = grid[np.argmax([heat_capacity(own_couplings, T) for T in grid])]
        low, high = peak * grid[0] / grid[1], peak * grid[1] / grid[0]
    return peak


def cases() -> dict[str, list[Any]]:
    upper = np.triu(np.random.default_rng(14).normal(size=(7, 7)), 1)
    strong = np.array([[0, 2000, 0], [2000, 0, 1], [0, 1, 0.0]])
    return {
        "two spins": [(np.array([[0, 1], [1, 0.0]]), 1.5)],
        "couplings of both signs": [(upper + upper.T, 2.0)],
        "energies thousands of times the temperature": [(strong, 0.8)],
    }
