"""A tour that is changed by reversing segments, with a log by which it can be changed back.

Cities and positions are unsigned, which spares numba a test for negative indices at each look-up.
"""

from typing import Any, NamedTuple

import numpy as np

from mcsupport.arguments import Ints
from mcsupport.jit import inlined, without_refcounts
from mcsupport.tsp.tours import links_of

City = np.uint32
LOG_SIZE = 10_000  # reversals


class Workspace(NamedTuple):
    """A tour, and what the search keeps beside it. A counter is an array of one number."""

    tour: Any  # [position] the city there
    position: Any  # [city] the inverse of `tour`
    log: Ints  # [reversal, 2] the first position and the length of each segment reversed
    log_length: Ints
    queue: Any  # a ring of the cities still to search from: those whose don't-look bit is off
    queue_head: Ints
    queue_length: Ints
    is_queued: Any  # [city]
    old_neighbors: Any  # [city, 2] before the present large step
    kicks: Ints


def workspace(tour: Ints) -> Workspace:
    """With an empty log and an empty queue."""
    size = len(tour)
    return Workspace(
        tour=tour,
        position=np.argsort(tour).astype(City),
        log=np.zeros((LOG_SIZE, 2), np.int64),
        log_length=np.zeros(1, np.int64),
        queue=np.zeros(size, City),
        queue_head=np.zeros(1, np.int64),
        queue_length=np.zeros(1, np.int64),
        is_queued=np.zeros(size, bool),
        old_neighbors=links_of(tour).astype(City),
        kicks=np.zeros(1, np.int64),
    )


@inlined
def next_city(work: Workspace, city: Any, forward: bool) -> Any:
    """A city's successor on the tour, or else its predecessor."""
    tour, place = work.tour, np.int64(work.position[city]) + (1 if forward else -1)
    return tour[np.uint64(len(tour) - 1 if place < 0 else 0 if place == len(tour) else place)]


@inlined
def steps_between(work: Workspace, start: Any, end: Any, forward: bool) -> Any:
    """How far it is along the tour from one city to another."""
    steps = (np.int64(work.position[end]) - np.int64(work.position[start])) * (1 if forward else -1)
    return steps + len(work.tour) * (steps < 0)


@inlined
def two_opt_move(work: Workspace, before: Any, first: Any, last: Any) -> None:
    """Reverse the segment from `first` to `last`, so that `before` is joined to `last`."""
    size = len(work.tour)
    if next_city(work, before, True) != first:
        first, last = last, first
    start, length = np.int64(work.position[first]), steps_between(work, first, last, True) + 1
    if 2 * length > size:  # reversing the rest gives the same loop, and is less work
        start, length = (start + length) % size, size - length
    work.log[work.log_length[0], 0], work.log[work.log_length[0], 1] = start, length
    work.log_length[0] += 1
    reverse(work.tour, work.position, start, length)


@inlined
def undo(work: Workspace, keep: int) -> None:
    """Take back all but the first `keep` reversals. They stay in the log until overwritten."""
    for entry in range(work.log_length[0] - 1, keep - 1, -1):
        reverse(work.tour, work.position, work.log[entry, 0], work.log[entry, 1])
    work.log_length[0] = keep


@inlined
def redo(work: Workspace, reversals: int) -> None:
    """Make the first reversals of the log again, for good: the edges they make are now old."""
    tour = work.tour
    for entry in range(reversals):
        start, length = work.log[entry, 0], work.log[entry, 1]
        reverse(tour, work.position, start, length)
        for place in (start - 1, start, start + length - 1, start + length):
            city = tour[place - len(tour) * (place >= len(tour))]
            work.old_neighbors[city, 0] = next_city(work, city, True)
            work.old_neighbors[city, 1] = next_city(work, city, False)


@without_refcounts
def reverse(tour: Ints, position: Ints, start: Any, length: int) -> None:
    """Reverse `length` places from `start` on, around the end of the array if need be."""
    size, swaps = len(tour), length // 2
    i, j = start, start + length - 1
    while swaps:
        # Swap in runs during which neither end wraps around, so the inner loop has no tests.
        i, j = i - size * (i >= size), j - size * (j >= size) + size * (j < 0)
        unbroken = min(swaps, size - i, j + 1)
        for k in range(unbroken):
            left, right = np.uint64(i + k), np.uint64(j - k)
            a, b = tour[left], tour[right]
            tour[left], tour[right] = b, a
            position[a], position[b] = right, left
        i, j, swaps = i + unbroken, j - unbroken, swaps - unbroken
