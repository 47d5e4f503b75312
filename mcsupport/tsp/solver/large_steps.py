"""A large step: kick the tour, then descend to a local minimum (Martin, Otto and Felten, 1991)."""

from typing import Any

import numpy as np
from numpy.random import Generator

from mcsupport.jit import compiled_move, inlined, without_refcounts
from mcsupport.tsp.metrics import distance
from mcsupport.tsp.solver.lin_kernighan import CandidateGraph, cost, descend, enqueue
from mcsupport.tsp.solver.reversals import Workspace, redo, two_opt_move, undo

BRIDGES = 2  # in one kick: the descent nearly always undoes a single one
RANDOM_WALK = 8  # steps along candidate edges, from one bridge to the next
LONGEST_SEGMENT = 100  # cities
# The edges between clusters are few, long, and far apart along the tour. Wide kicks aim at them.
WIDE_SHARE, LONGEST_WIDE_SEGMENT = 0.1, 2000
# A greedy tour's worst edges are of that kind, so they get more turns at first.
EARLY_KICKS, EARLY_WIDE_SHARE = 2000, 0.5


@compiled_move
def propose_large_step(state: Any, graph: CandidateGraph, rng: Generator) -> tuple[float, int]:
    """Kick and descend, to learn the price. Then go back, and keep the way in the log."""
    work = Workspace(*state)
    change = kick(work, graph, rng)
    change = descend(work, graph, change)
    reversals = work.log_length[0]
    undo(work, 0)
    return change, reversals


@compiled_move
def apply_large_step(state: Any, graph: CandidateGraph, reversals: int) -> None:
    """Go the logged way again."""
    redo(Workspace(*state), reversals)


@without_refcounts
def kick(work: Workspace, graph: CandidateGraph, rng: Generator) -> float:
    """Make a few double bridges near one random city. Returns the change in length."""
    tour = work.tour
    city, change = tour[int(rng.random() * len(tour))], 0.0
    work.kicks[0] += 1
    wide = rng.random() < (WIDE_SHARE if work.kicks[0] > EARLY_KICKS else EARLY_WIDE_SHARE)
    reach = min(LONGEST_SEGMENT, (len(tour) - 1) // 3)
    if wide:
        reach = max(1, int(min(len(tour) // 4, LONGEST_WIDE_SEGMENT) * 0.1 ** rng.random()))
    for _ in range(1 if wide else BRIDGES):
        before: Any = np.int64(work.position[city]) - 1
        place = next_cut(tour, graph, before, reach if wide else 1, wide, rng)
        i = next_cut(tour, graph, place, reach, wide, rng)
        j = next_cut(tour, graph, i, reach, wide, rng)
        k = next_cut(tour, graph, j, reach, wide, rng)
        change += double_bridge(work, graph, place, i, j, k)
        for _ in range(RANDOM_WALK):
            city = graph.candidates[city, int(rng.random() * graph.candidates.shape[1])]
    return change


@without_refcounts
def next_cut(
    tour: Any, graph: CandidateGraph, after: int, reach: int, wide: bool, rng: Generator
) -> int:
    """A random place within reach; for a wide kick, that of the longest edge on the way there."""
    found, longest = after + 1 + int(rng.random() * reach), -1.0
    for place in range(after + 1, found + 1 if wide else 0):
        a, b = edge_after(tour, place)
        if distance(graph.cities, a, b) > longest:
            found, longest = place, distance(graph.cities, a, b)
    return found


@without_refcounts
def double_bridge(
    work: Workspace, graph: CandidateGraph, place: int, i: int, j: int, k: int
) -> Any:
    """Cut after each of four places, and put the three segments back in the opposite order."""
    tour = work.tour
    (a, a2), (b, b2), (c, c2), (d, d2) = (
        edge_after(tour, place),
        edge_after(tour, i),
        edge_after(tour, j),
        edge_after(tour, k),
    )
    # a [a2 .. b] [b2 .. c] [c2 .. d] d2   becomes   a [c2 .. d] [b2 .. c] [a2 .. b] d2
    for before, first, last in ((a, a2, d), (a, d, c2), (d, c, b2), (c, b, a2)):
        two_opt_move(work, before, first, last)
    change = 0.0
    for city, old, new in ((a, a2, c2), (b, b2, d2), (c, c2, a2), (d, d2, b2)):
        enqueue(work, city)
        enqueue(work, old)
        change += cost(graph, city, new) - cost(graph, city, old)
    return change


@inlined
def edge_after(tour: Any, place: int) -> tuple[Any, Any]:
    """The two ends of the edge that follows `place`."""
    return tour[place % len(tour)], tour[(place + 1) % len(tour)]
