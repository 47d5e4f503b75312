"""In (a), the usual slips are to count only the steps that move, to let the index −1 wrap around to
the far end of the row, and to drop the grain before the step and not after it.

In (c), give one point for the four means with their errors. The plain chain's is near 1, and that
of the grain 0.02 is near 0.05. The other two are typically 0.2 to 0.6, and vary widely from run to
run. Give one for the reasons: sand lifts the chain over barriers that it would seldom climb; small
grains have not filled the wells when the run ends; and large ones leave heaps that are higher than
T, which the exponential magnifies.
"""

from typing import Any

import numpy as np

SOLUTION = "visits"


def visits(energies: Any, site: int, temperature: float, grain: float, draws: Any) -> Any:
    counts = np.zeros(len(energies), dtype=int)
    for direction, chance in draws:
        trial = site - 1 if direction < 0.5 else site + 1
        if 0 <= trial < len(energies):
            rise = energies[trial] - energies[site] + grain * (counts[trial] - counts[site])
            if rise <= 0 or chance < np.exp(-rise / temperature):
                site = trial
        counts[site] += 1
    return counts


def reference(own_energies: Any, own_draws: Any) -> Any:
    sand = 0.02 * visits(own_energies, 2, 0.5, 0.02, own_draws)
    estimate, exact = np.exp((sand - sand.max()) / 0.5), np.exp(-own_energies / 0.5)
    return np.abs(estimate / estimate.sum() - exact / exact.sum()).sum() / 2


def cases() -> dict[str, list[Any]]:
    draws = np.random.default_rng(4).random((300, 2))
    valley, level = np.abs(np.arange(41.0) - 20), np.zeros(4)
    return {
        "a chain with no sand, far from the walls": [(valley, 18, 0.8, 0.0, draws)],
        "a chain with no sand that runs into both walls": [(level, 0, 1.0, 0.0, draws)],
        "a well that fills with sand, far from the walls": [(valley, 21, 0.6, 0.1, draws)],
        "sand that piles up against the walls": [(np.array([0.0, 3, 1, 4, 0]), 4, 2.0, 0.3, draws)],
    }
