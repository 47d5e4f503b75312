"""In (a), the usual slips are to miss stretches that straddle the end of the list, and to try only
one way around. A tour passes wherever it starts, and whichever way it runs.

In (c), give one point for the mean gain, with an interval over the sets. It is typically 0.2 to
1.2 %. About half of the sets gain nothing, so the interval may reach zero. Give one for testing the
result with reversals: in a few of the twenty sets, a carry opens a new chance for them.
"""

from typing import Any

import numpy as np

from mcsupport import course, tsp

SOLUTION = "best_carry"
FORM = tsp.standard_form


def best_carry(tour: Any, table: Any) -> Any:
    best, lowest = np.array(tour), -1e-12
    for shift in range(len(tour)):
        turned = np.roll(tour, -shift)
        rest = turned[3:]
        saved = table[rest[-1], turned[0]] + table[turned[2], rest[0]] - table[rest[-1], rest[0]]
        for stretch in (turned[:3], turned[2::-1]):
            left, right = rest[:-1], rest[1:]
            changes = (
                table[left, stretch[0]] + table[stretch[2], right] - table[left, right] - saved
            )
            if changes.min() < lowest:
                best, lowest = np.insert(rest, changes.argmin() + 1, stretch), changes.min()
    return best


def reference(own_tour: Any, own_table: Any) -> Any:
    while not np.array_equal(better := best_carry(own_tour, own_table), own_tour):
        own_tour = better
    return own_table[own_tour, np.roll(own_tour, 1)].sum()


def cases() -> dict[str, list[Any]]:
    rng, table = np.random.default_rng(6), course.distance_table(course.cities_for("marking", 12))
    angles = np.sort(rng.uniform(0, 2 * np.pi, 12))
    ring = course.distance_table(tsp.Cities(np.column_stack([np.cos(angles), np.sin(angles)])))
    forward = np.array([0, 1, 2, 6, 7, 8, 9, 3, 4, 5, 10, 11])
    backward = np.array([0, 1, 2, 6, 7, 8, 9, 5, 4, 3, 10, 11])
    return {
        "a tour that no move shortens": [(np.arange(12), ring)],
        "a stretch that is best put back the same way around": [(forward, ring)],
        "a stretch that is best turned around": [(backward, ring)],
        "a stretch that would be best turned around where it is, which is no move": [
            (np.array([0, 1, 2, 5, 4, 3, 6, 7, 8, 9, 10, 11]), ring)
        ],
        "a stretch that straddles the end of the list": [
            (np.roll(forward, shift), ring) for shift in (3, 4)
        ],
        "random tours, which many moves shorten": [(rng.permutation(12), table) for _ in range(30)],
    }
