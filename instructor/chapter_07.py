"""In (a), the integral is over β and not over T, it is of σ and not of its square, and it
is positive.

In (c), give one point for the count: the distance divided by 0.7416, rounded up, plus one, since
erfc(0.7416 / 2) is 0.6. That makes four to six rungs. Give one for either reason for the
difference: rounding up puts the rungs closer than asked, and a few discrete levels are far from a
normal distribution.
"""

from typing import Any

import numpy as np

SOLUTION = "ladder_length"
TOLERANCE = 5e-4
ANSWER_TOLERANCE = 1.5e-3  # that of the integral, and the rounding


def ladder_length(energies: Any, cold: float, hot: float) -> Any:
    betas = np.geomspace(1 / hot, 1 / cold, 1000)
    shares = np.exp(-np.outer(betas, energies - energies.min()))
    shares /= shares.sum(axis=1, keepdims=True)
    squares = (energies - (shares @ energies)[:, None]) ** 2
    return np.trapezoid(np.sqrt((shares * squares).sum(axis=1)), betas)


def reference(own_lengths: Any) -> Any:
    return ladder_length(own_lengths, 0.05, 1)


def cases() -> dict[str, list[Any]]:
    return {
        "three states, over a narrow range of temperatures": [(np.array([14.0, 16, 18]), 2.0, 8.0)],
        "hundreds of states, over a wide range of temperatures": [
            (np.random.default_rng(7).normal(size=300), 0.2, 5.0)
        ],
    }
