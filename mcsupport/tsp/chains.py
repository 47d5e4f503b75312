"""A descent by chains of 3-opt moves, after Lin and Kernighan (1973) and Helsgaun (2000).

A move removes the edges t1-t2, t3-t4 and t5-t6, and adds t2-t3, t4-t5 and t6-t1. That includes
every Or-opt move, which carries a stretch elsewhere. If no such move shortens the tour, the most
promising is made all the same, and its closing edge t6-t1 is the first to go in the next.
"""

from typing import Any, NamedTuple

import numpy as np

from mcsupport.arguments import Floats, Ints
from mcsupport.jit import cached_on_disk, inlined, without_refcounts
from mcsupport.tsp.flips import (
    FIRST_WAITING,
    LOG_SIZE,
    LOGGED,
    WAITING,
    Work,
    beside,
    flip,
    steps_between,
    undo,
)
from mcsupport.tsp.metrics import Geometry, distance

DEEPEST = 12  # moves in a chain
LONGEST_GAMBLE = 2000  # cities that a move may reverse if it is not yet known to pay


class Terrain(NamedTuple):
    """Cities, and the few edges from each that are worth trying."""

    cities: Geometry
    tolls: Floats  # [city] added to each of its edges; every tour pays them all twice
    candidates: Ints  # [city, rank] cheapest first
    costs: Floats  # [city, rank]
    rounding: float  # a gain that is too small to be real


@inlined
def cost(terrain: Terrain, a: Any, b: Any) -> Any:
    """The length of an edge, with the tolls at its ends."""
    return distance(terrain.cities, a, b) + terrain.tolls[a] + terrain.tolls[b]


@inlined
def wake(work: Work, city: Any) -> None:
    """Put a city at the back of the queue of those to look at."""
    counts, queue, queued = work[3:6]
    if not queued[city]:
        back = counts[FIRST_WAITING] + counts[WAITING]
        queue[back - len(queue) * (back >= len(queue))], queued[city] = city, True
        counts[WAITING] += 1


@without_refcounts
def descend(work: Work, terrain: Terrain, change: float) -> float:
    """Improve the tour around the cities in the queue. Returns `change`, less what is gained.

    It stops if the change comes back to zero: nearly always, the kick has just been undone.
    """
    counts, queue, queued, settled = work[3:]
    while counts[WAITING]:
        city = queue[counts[FIRST_WAITING]]
        counts[FIRST_WAITING] = (counts[FIRST_WAITING] + 1) % len(queue)
        counts[WAITING] -= 1
        queued[city] = False
        if abs(change) <= terrain.rounding or counts[LOGGED] > LOG_SIZE - 3 * DEEPEST:
            continue
        for side in range(2):
            other = beside(work, city, side == 0)
            # An edge of the tour before the kick has been tried already.
            if other != settled[city, 0] and other != settled[city, 1]:
                gain = chain(work, terrain, city, other)
                change -= gain
                if gain > 0:
                    break
    return change


@inlined
def chain(work: Work, terrain: Terrain, t1: Any, t2: Any) -> Any:
    """Remove the edge t1-t2, and go on until the tour is shorter; or else undo it all."""
    counts, queue, queued = work[3:6]
    logged, waiting = counts[LOGGED], counts[WAITING]
    gain, just_added = cost(terrain, t1, t2), (t1, t1)
    for depth in range(1, DEEPEST + 1):
        pays, gain, t3, t4, t5, t6 = best_move(work, terrain, t1, t2, gain, just_added)
        if not pays and (gain == 0 or depth == DEEPEST):
            break
        make_move(work, t1, t2, t3, t4, t5, t6)
        for city in (t1, t2, t3, t4, t5, t6):
            wake(work, city)
        if pays:
            return gain
        t2, just_added = t6, (t4, t5)
    undo(work, logged)
    for place in range(counts[FIRST_WAITING] + waiting, counts[FIRST_WAITING] + counts[WAITING]):
        queued[queue[place - len(queue) * (place >= len(queue))]] = False
    counts[WAITING] = waiting
    return 0.0


@inlined
def best_move(work: Work, terrain: Terrain, t1: Any, t2: Any, gain: float, kept: Any) -> Any:
    """The first move that pays, or else the one that has gained most before its closing edge.

    Returns whether it pays, its gain, and t3 to t6. Only the edge `kept` may not be removed.
    """
    candidates, costs, rounding = terrain.candidates, terrain.costs, terrain.rounding
    size, forward = len(work[0]), beside(work, t1, True) == t2
    best = False, 0.0, t1, t1, t1, t1
    for rank3 in range(candidates.shape[1]):
        t3, gain3 = candidates[t2, rank3], gain - costs[t2, rank3]
        if gain3 <= 0:
            break
        at3 = steps_between(work, t2, t3, forward)
        if at3 == 1 or t3 == t1:
            continue
        for choice4 in range(2):
            # Cutting after t3 leaves t2 to t3 as a separate loop, which t5 must then open.
            loop = choice4 == 1
            t4 = beside(work, t3, forward == loop)
            if is_edge(kept, t3, t4):
                continue
            gain4 = gain3 + cost(terrain, t3, t4)
            if not loop and gain4 > costs[t4, 0]:
                closed = gain4 - cost(terrain, t4, t1)
                if closed > rounding:
                    return True, closed, t3, t4, t4, t4
            for rank5 in range(candidates.shape[1]):
                t5, gain5 = candidates[t4, rank5], gain4 - costs[t4, rank5]
                if gain5 <= 0:
                    break
                at5 = steps_between(work, t2, t5, forward)
                if (loop and at5 > at3) or at5 == at3 or t5 == t1 or (not loop and at5 == at3 - 2):
                    continue
                for choice6 in range(1 + loop):
                    t6 = beside(work, t5, forward == (choice6 == 0 and at5 < at3))
                    gain6 = gain5 + cost(terrain, t5, t6)
                    if gain6 <= costs[t6, 0] or t6 == t1:
                        continue
                    closed = gain6 - cost(terrain, t6, t1)
                    if closed > rounding:
                        return True, closed, t3, t4, t5, t6
                    turned = min(at3, size - at3) + min(at5, size - at5)
                    if gain6 > best[1] and turned < LONGEST_GAMBLE and not is_edge(kept, t5, t6):
                        best = False, gain6, t3, t4, t5, t6
    return best


@inlined
def is_edge(edge: Any, a: Any, b: Any) -> Any:
    """Whether `edge` joins `a` and `b`."""
    return (edge[0] == a and edge[1] == b) or (edge[0] == b and edge[1] == a)


@inlined
def make_move(work: Work, t1: Any, t2: Any, t3: Any, t4: Any, t5: Any, t6: Any) -> None:
    """Make a move by one to three reversals. If t6 is t4, it is a 2-opt move."""
    forward = beside(work, t1, True) == t2
    if beside(work, t3, forward) != t4:
        flip(work, t1, t2, t4)
        if t6 != t4:
            flip(work, t1, t4, t6)
    elif beside(work, t5, forward) != t6:  # both halves of the loop turn around
        flip(work, t1, t2, t6)
        flip(work, t2, t5, t3)
    else:  # they trade places
        flip(work, t1, t2, t3)
        flip(work, t1, t3, t6)
        flip(work, t3, t5, t2)


@cached_on_disk
def descend_from(cities: Ints, work: Work, terrain: Terrain) -> None:
    """Improve the tour for good, around each of `cities` in turn."""
    for city in cities:
        wake(work, city)
        descend(work, terrain, np.inf)
        work[3][LOGGED] = 0
