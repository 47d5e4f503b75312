"""In (a), being a neighbor is not mutual, so take the smaller of the two ranks.

In (c), give one point for a share that falls quickly for uniform cities, and stalls for clustered
ones, whose few long edges need lists as long as a cluster. Give one for a remedy, such as the
nearest city in each direction, or the edges of a spanning tree.
"""

from typing import Any

import numpy as np

from mcsupport import course

SOLUTION = "ranks_needed"


def ranks_needed(tour: Any, table: Any) -> Any:
    ranks, following = table.argsort(axis=1).argsort(axis=1), np.roll(tour, -1)
    return np.minimum(ranks[tour, following], ranks[following, tour])


def reference(own_tour: Any, own_table: Any) -> Any:
    lengths = own_table[own_tour, np.roll(own_tour, -1)]
    return np.average(ranks_needed(own_tour, own_table), weights=lengths)


def cases() -> dict[str, list[Any]]:
    rng = np.random.default_rng(8)
    few, many = (
        (rng.permutation(size), course.distance_table(course.cities_for("marking", size)))
        for size in (4, 25)
    )
    return {
        "a tour that takes the cities in the order of their numbers": [(np.arange(25), many[1])],
        "tours that take the cities in a random order": [few, many],
    }
