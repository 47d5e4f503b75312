"""A large step: kick the tour, then descend to a local minimum (Martin, Otto and Felten, 1991)."""

from typing import Any

import numpy as np
from numpy.random import Generator

from mcsupport.jit import compiled_move, inlined, without_refcounts
from mcsupport.tsp.chains import Terrain, cost, descend, wake
from mcsupport.tsp.flips import LOGGED, Work, flip, redo, undo
from mcsupport.tsp.metrics import distance

BRIDGES = 2  # in one kick: the descent nearly always undoes a single one
WANDER = 8  # hops to a neighbor, from one bridge to the next
LONGEST_STRETCH = 100  # cities
# The edges between clusters are few, long, and far apart along the tour. Bold kicks aim at them.
BOLD_SHARE, LONGEST_BOLD_STRETCH = 0.1, 2000


@compiled_move
def propose_large_step(work: Work, terrain: Terrain, rng: Generator) -> tuple[float, int]:
    """Kick and descend, to learn the price. Then go back, and keep the way in the log."""
    change = kick(work, terrain, rng)
    change = descend(work, terrain, change)
    reversals = work[3][LOGGED]
    undo(work, 0)
    return change, reversals


@compiled_move
def apply_large_step(work: Work, terrain: Terrain, reversals: int) -> None:
    """Go the logged way again."""
    redo(work, reversals)


@without_refcounts
def kick(work: Work, terrain: Terrain, rng: Generator) -> float:
    """Make a few double bridges near one random city. Returns the change in length."""
    tour, place_of = work[:2]
    city, change = tour[int(rng.random() * len(tour))], 0.0
    bold = rng.random() < BOLD_SHARE
    reach = min(LONGEST_STRETCH, (len(tour) - 1) // 3)
    if bold:
        reach = max(1, int(min(len(tour) // 4, LONGEST_BOLD_STRETCH) * 0.1 ** rng.random()))
    for _ in range(1 if bold else BRIDGES):
        before: Any = np.int64(place_of[city]) - 1
        place = next_cut(tour, terrain, before, reach if bold else 1, bold, rng)
        i = next_cut(tour, terrain, place, reach, bold, rng)
        j = next_cut(tour, terrain, i, reach, bold, rng)
        k = next_cut(tour, terrain, j, reach, bold, rng)
        change += double_bridge(work, terrain, place, i, j, k)
        for _ in range(WANDER):
            city = terrain.candidates[city, int(rng.random() * terrain.candidates.shape[1])]
    return change


@without_refcounts
def next_cut(
    tour: Any, terrain: Terrain, after: int, reach: int, bold: bool, rng: Generator
) -> int:
    """A random place within reach; for a bold kick, that of the longest edge on the way there."""
    found, longest = after + 1 + int(rng.random() * reach), -1.0
    for place in range(after + 1, found + 1 if bold else 0):
        a, b = cut(tour, place)
        if distance(terrain.cities, a, b) > longest:
            found, longest = place, distance(terrain.cities, a, b)
    return found


@without_refcounts
def double_bridge(work: Work, terrain: Terrain, place: int, i: int, j: int, k: int) -> Any:
    """Cut after each of four places, and put the three stretches back in the opposite order."""
    tour = work[0]
    (a, a2), (b, b2), (c, c2), (d, d2) = cut(tour, place), cut(tour, i), cut(tour, j), cut(tour, k)
    # a [a2 .. b] [b2 .. c] [c2 .. d] d2   becomes   a [c2 .. d] [b2 .. c] [a2 .. b] d2
    for before, first, last in ((a, a2, d), (a, d, c2), (d, c, b2), (c, b, a2)):
        flip(work, before, first, last)
    change = 0.0
    for city, old, new in ((a, a2, c2), (b, b2, d2), (c, c2, a2), (d, d2, b2)):
        wake(work, city)
        wake(work, old)
        change += cost(terrain, city, new) - cost(terrain, city, old)
    return change


@inlined
def cut(tour: Any, place: int) -> tuple[Any, Any]:
    """The two ends of the edge that follows `place`."""
    return tour[place % len(tour)], tour[(place + 1) % len(tour)]
