"""A tour that is changed by reversals, and can be changed back.

Cities and places are unsigned here, which spares numba a test for negative indices at each look-up.
"""

from typing import Any

import numpy as np

from mcsupport.arguments import Ints
from mcsupport.jit import inlined, without_refcounts
from mcsupport.tsp.tours import links_of

#: The tour, and what `workspace` keeps beside it.
Work = tuple[Any, ...]

City = np.uint32
LOG_SIZE = 10_000  # reversals


def workspace(tour: Ints) -> Work:
    """Each city's place; a log of reversals; a queue of cities; each city's settled neighbors."""
    size = len(tour)
    place_of, settled = np.empty(size, City), links_of(tour).astype(City)
    place_of[tour] = np.arange(size)
    log, counts = np.zeros((LOG_SIZE, 2), np.int64), np.zeros(3, np.int64)
    return place_of, log, counts, np.zeros(size, City), np.zeros(size, bool), settled


LOGGED, FIRST_WAITING, WAITING = range(3)  # the counts


@inlined
def beside(work: Work, city: Any, forward: bool) -> Any:
    """The next city along the tour, in one direction or the other."""
    tour, place = work[0], np.int64(work[1][city]) + (1 if forward else -1)
    return tour[np.uint64(len(tour) - 1 if place < 0 else 0 if place == len(tour) else place)]


@inlined
def steps_between(work: Work, start: Any, end: Any, forward: bool) -> Any:
    """How far it is along the tour from one city to another."""
    steps = (np.int64(work[1][end]) - np.int64(work[1][start])) * (1 if forward else -1)
    return steps + len(work[0]) * (steps < 0)


@inlined
def flip(work: Work, before: Any, first: Any, last: Any) -> None:
    """Reverse the stretch from `first` to `last`, so that `before` is joined to `last`."""
    tour, place_of, log, counts = work[:4]
    if beside(work, before, True) != first:
        first, last = last, first
    start, count = np.int64(place_of[first]), steps_between(work, first, last, True) + 1
    if 2 * count > len(tour):  # reversing the rest gives the same loop
        start, count = (start + count) % len(tour), len(tour) - count
    log[counts[LOGGED], 0], log[counts[LOGGED], 1] = start, count
    counts[LOGGED] += 1
    reverse(tour, place_of, start, count)


@inlined
def undo(work: Work, keep: int) -> None:
    """Take back all but the first `keep` reversals. They stay in the log until overwritten."""
    tour, place_of, log, counts = work[:4]
    for entry in range(counts[LOGGED] - 1, keep - 1, -1):
        reverse(tour, place_of, log[entry, 0], log[entry, 1])
    counts[LOGGED] = keep


@inlined
def redo(work: Work, reversals: int) -> None:
    """Make the first reversals of the log again, and settle the edges that they join."""
    tour, place_of, log, _, _, _, settled = work
    for entry in range(reversals):
        start, count = log[entry, 0], log[entry, 1]
        reverse(tour, place_of, start, count)
        for place in (start - 1, start, start + count - 1, start + count):
            city = tour[place - len(tour) * (place >= len(tour))]
            settled[city, 0], settled[city, 1] = beside(work, city, True), beside(work, city, False)


@without_refcounts
def reverse(tour: Ints, place_of: Ints, start: Any, count: int) -> None:
    """Reverse `count` places from `start` on, around the end of the array if need be."""
    size, swaps = len(tour), count // 2
    i, j = start, start + count - 1
    while swaps:
        i, j = i - size * (i >= size), j - size * (j >= size) + size * (j < 0)
        unbroken = min(swaps, size - i, j + 1)
        for k in range(unbroken):
            left, right = np.uint64(i + k), np.uint64(j - k)
            a, b = tour[left], tour[right]
            tour[left], tour[right] = b, a
            place_of[a], place_of[b] = right, left
        i, j, swaps = i + unbroken, j - unbroken, swaps - unbroken
