"""In (a), look for the rejected moves on the diagonal, for the distribution multiplying the matrix
from the left, and for T = 0, where level moves are accepted.

In (c), give one point for the two curves: the quench's levels off within a few dozen stages, since
every run is then in the local minimum below its start. Give one for the other: a longer anneal
freezes colder, and so leaves deeper traps, but only as the logarithm of its length (equation 2.2).
"""

from typing import Any

import numpy as np

import mcsupport as mc
from mcsupport import course

SOLUTION = "evolve"


def evolve(chances: Any, energies: Any, proposals: Any, schedule: Any) -> Any:
    rises = np.maximum(energies[None, :] - energies[:, None], 0)
    for temperature in schedule:
        moves = proposals * (np.exp(-rises / temperature) if temperature else rises == 0)
        chances = chances @ moves + chances * (1 - moves.sum(axis=1))
    return chances


def reference(own_energies: Any, own_proposals: Any) -> Any:
    even = np.full(len(own_energies), 1 / len(own_energies))
    schedule = mc.schedules.geometric(0.5, 0.02, stages=500)
    return evolve(even, own_energies, own_proposals, schedule) @ own_energies


def cases() -> dict[str, list[Any]]:
    tours, lengths = course.all_tours(course.cities_for("marking", 5))
    last, others = np.array([0.0, 0, 1]), (1 - np.eye(3)) / 2
    even, reversals = np.full(12, 1 / 12), course.reversal_proposals(tours)
    return {
        "three states, at two temperatures in turn": [
            (last, np.array([16.0, 14, 18]), others, np.array([4.0, 1.0]))
        ],
        "a level move at T = 0": [(last, np.array([16.0, 18, 16]), others, np.zeros(1))],
        "a schedule that ends at zero, and states that propose only some of the others": [
            (even, lengths, reversals, np.array([1, 0.1, 0]))
        ],
    }
