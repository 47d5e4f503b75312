"""In (a), city 0 must be left out of the spanning tree. A call to a library's spanning tree passes
the hidden tests, and should cost two points.

In (c), give one point for the three numbers. The 1-tree is usually the better of the two bounds.
Give one for the promise: the annealed tour's gap to the optimum is at most its gap to the bound,
which is typically 12 to 21 %.
"""

from typing import Any

import numpy as np

from mcsupport import course
from mcsupport.tsp import Cities

SOLUTION = "one_tree"


def one_tree(table: Any) -> Any:
    total, outside = np.sort(table[0, 1:])[:2].sum(), list(range(2, len(table)))
    reach = table[1].copy()  # from the tree to each city
    while outside:
        city = outside.pop(reach[outside].argmin())
        total += reach[city]
        reach = np.minimum(reach, table[city])
    return total


def reference(own_table: Any) -> Any:
    return one_tree(own_table)


def cases() -> dict[str, list[Any]]:
    def tables(*sizes: int) -> list[Any]:
        return [(course.distance_table(course.cities_for("marking", size)),) for size in sizes]

    hub = np.array([[0.0, 0], [1, 0], [0, 1.1], [-1.2, 0], [0, -1.3]])
    return {
        "three cities, the fewest that make a tour": tables(3),
        "a city 0 that lies in the middle of the others": [(course.distance_table(Cities(hub)),)],
        "cities scattered at random": tables(7, 40),
    }
