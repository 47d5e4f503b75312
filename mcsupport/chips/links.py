"""A circuit as compiled code sees it, and the merging of its cells."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcsupport.arguments import Floats, Ints
from mcsupport.jit import cached_on_disk, jitable


class Links(NamedTuple):
    """Net n joins `cells[net_starts[n]:net_starts[n + 1]]`.

    Unsigned numbers spare numba a check for a negative index at every look-up.
    """

    net_starts: NDArray[np.uint32]
    cells: NDArray[np.uint32]
    cell_starts: NDArray[np.uint32]
    nets: NDArray[np.uint32]


class Level(NamedTuple):
    """A circuit with its weights: one level of a multilevel method."""

    links: Links
    net_weights: Floats
    cell_weights: Floats


@cached_on_disk
def renumbered(level: Level) -> tuple[Level, Ints]:
    """The same circuit with neighbors near each other in memory, and each cell's new number.

    Cells and nets are numbered in the order of a breadth-first search.
    """
    old, count = level.links, len(level.cell_weights)
    numbers, queue, found = np.full(count, -1), np.zeros(count, np.int64), 0
    starts, cells = np.zeros(len(old.net_starts), np.uint32), np.zeros(len(old.cells), np.uint32)
    net_weights, cell_weights = np.zeros(len(level.net_weights)), np.zeros(count)
    is_taken, nets, root = np.zeros(len(net_weights), np.uint8), 0, 0
    for turn in range(count):
        while turn == found:  # the search has run out, and begins again in another component
            if numbers[root] < 0:
                numbers[root], queue[found], found = found, root, found + 1
            root += 1
        cell_weights[turn] = level.cell_weights[queue[turn]]
        for net in old.nets[old.cell_starts[queue[turn]] : old.cell_starts[queue[turn] + 1]]:
            if is_taken[net]:
                continue
            is_taken[net], net_weights[nets], end = (
                1,
                level.net_weights[net],
                np.int64(starts[nets]),
            )
            for cell in old.cells[old.net_starts[net] : old.net_starts[net + 1]]:
                if numbers[cell] < 0:
                    numbers[cell], queue[found], found = found, cell, found + 1
                cells[end], end = numbers[cell], end + 1
            nets += 1
            starts[nets] = end
    return Level(_linked(starts, cells, count), net_weights, cell_weights), numbers


@cached_on_disk
def merged(level: Level, groups: Ints, count: int) -> Level:
    """The circuit whose ``count`` cells are these groups.

    Nets within one group vanish, and nets that join the same groups become one heavier net.
    """
    old = level.links
    starts, cells = np.zeros(len(old.net_starts), np.uint32), np.zeros(len(old.cells), np.uint32)
    weights, last_seen = np.zeros(len(level.net_weights)), np.zeros(count, np.int64)
    table, nets = np.zeros(2 * len(weights) + 1, np.uint32), 0  # a hash table of nets, plus one
    for net in range(len(weights)):
        end, key = np.int64(starts[nets]), 0
        for pin in range(old.net_starts[net], old.net_starts[net + 1]):
            group = groups[old.cells[pin]]
            if last_seen[group] != net + 1:
                last_seen[group], cells[end] = net + 1, group
                end, key = end + 1, key + (group * 40_503 + 7) * (group + 11) % 2**31
        size, slot = end - starts[nets], key % len(table)
        if size < 2:
            continue
        while table[slot]:
            first, last = starts[table[slot] - 1], starts[table[slot]]
            same = last - first == size
            for pin in range(first, last if same else first):
                same &= last_seen[cells[pin]] == net + 1
            if same:
                break
            slot = (slot + 1) % len(table)
        if not table[slot]:
            nets += 1
            table[slot], starts[nets] = nets, end
        weights[table[slot] - 1] += level.net_weights[net]
    cell_weights = np.zeros(count)
    for cell in range(len(groups)):
        cell_weights[groups[cell]] += level.cell_weights[cell]
    return Level(_linked(starts[: nets + 1], cells, count), weights[:nets], cell_weights)


@jitable
def _linked(net_starts: Any, cells: Any, count: int) -> Links:
    """Add each cell's nets to each net's cells, by a counting sort."""
    pins = net_starts[-1]
    starts, nets = np.zeros(count + 2, np.uint32), np.zeros(pins, np.uint32)
    for pin in range(pins):
        starts[cells[pin] + 2] += 1
    for cell in range(count):
        starts[cell + 2] += starts[cell + 1]
    for net in range(len(net_starts) - 1):
        for pin in range(net_starts[net], net_starts[net + 1]):
            nets[starts[cells[pin] + 1]] = net
            starts[cells[pin] + 1] += 1
    return Links(net_starts, cells[:pins], starts[:-1], nets)
