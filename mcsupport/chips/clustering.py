"""Finds groups of tightly joined cells, which a multilevel method then merges."""

import math
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from mcsupport.arguments import Ints
from mcsupport.chips.links import Level, merged
from mcsupport.jit import cached_on_disk

HEAVIEST, FEW_GROUPS = 1 / 40, 100  # a group's share of the weight, until there are that few
RESOLUTIONS = 0.03, 0.08  # for each cell: every descent draws its own, so that they differ
BLOCK = 256  # cells with neighboring numbers are visited together, while they are in the cache
RATED_PINS = 12  # of each of its nets, that a cell looks at: a wide net says little about any one
PASSES = 2  # over all the cells


def coarsen(
    level: Level, kinds: Ints, rng: Generator, deadline: float = math.inf
) -> Iterator[tuple[Level, Ints, Ints]]:
    """Ever coarser levels, each with its cells' kinds, and the groups that it was made of.

    Whenever merging slows down, groups may be heavier and looser. So whatever belongs together, be
    it half of the circuit, becomes one cell in the end.
    """
    heaviest, resolution, total = HEAVIEST, rng.uniform(*RESOLUTIONS), level.cell_weights.sum()
    while (count := len(kinds)) > 2 and heaviest < 1 and time.perf_counter() < deadline:
        order = np.add.outer(BLOCK * rng.permutation(count // BLOCK + 1), rng.permutation(BLOCK))
        order = order[order < count]
        groups = clusters(level, kinds, heaviest * total, 1 + resolution * count, order)
        fewer = int(groups.max()) + 1
        if fewer > 0.9 * count:
            heaviest, resolution = 2 * heaviest, resolution / 4
            continue
        heaviest *= 2 if fewer <= FEW_GROUPS else 1
        level, finer_kinds, kinds = merged(level, groups, fewer), kinds, np.zeros(fewer, np.int64)
        kinds[groups] = finer_kinds
        yield level, kinds, groups


@cached_on_disk
def clusters(level: Level, kinds: Ints, heaviest: float, resolution: float, order: Ints) -> Ints:
    """[cell] Its group, by the local moves of the Louvain method of finding communities.

    In this order, each cell joins the group to which its ties most exceed what chance would give,
    times ``resolution``. A group holds cells of one kind only, and weighs at most ``heaviest``.
    """
    links, count, degrees = level.links, len(order), np.zeros(len(order))
    for net in range(len(level.net_weights)):
        for pin in range(links.net_starts[net], links.net_starts[net + 1]):
            degrees[links.cells[pin]] += level.net_weights[net]
    groups, neighbors = np.zeros(count, np.uint32), np.zeros(count + 1, np.uint32)
    weights, volumes, ties, total = np.zeros(count), np.zeros(count), np.zeros(count), 0.0
    for cell in range(count):
        groups[cell], weights[cell], volumes[cell] = cell, level.cell_weights[cell], degrees[cell]
        total += degrees[cell]
    loose = np.full(4, -1)  # [kind] the group that cells with no ties are joining
    for turn in range(PASSES * count):
        cell, found = order[turn % count], 0
        for link in range(links.cell_starts[cell], links.cell_starts[cell + 1]):
            net = links.nets[link]
            first, last = links.net_starts[net], links.net_starts[net + 1]
            size: Any = np.int64(last - first)
            if size > 1 and level.net_weights[net] > 0:
                rated = min(size, RATED_PINS)
                tie = level.net_weights[net] / (rated - 1)
                begin = first + (turn % (size - rated + 1) if size > rated else 0)
                for pin in range(begin, begin + rated):
                    if links.cells[pin] != cell:
                        neighbors[found] = group = groups[links.cells[pin]]
                        found += ties[group] == 0
                        ties[group] += tie
        best, weight = groups[cell], level.cell_weights[cell]
        weights[best] -= weight
        volumes[best] -= degrees[cell]
        chance = resolution * degrees[cell] / (total or 1)
        highest = ties[best] - chance * volumes[best]
        for k in range(found):
            group = neighbors[k]
            rating, ties[group] = ties[group] - chance * volumes[group], 0
            if rating > highest and weights[group] + weight <= heaviest:
                best, highest = (group, rating) if kinds[group] == kinds[cell] else (best, highest)
        if not found:  # loose cells must merge too, or they would outnumber the rest
            kind = kinds[cell]
            if loose[kind] < 0 or weights[loose[kind]] + weight > heaviest:
                loose[kind] = best
            best = loose[kind]
        groups[cell] = best
        weights[best] += weight
        volumes[best] += degrees[cell]
    numbers, numbered, used = np.zeros(count, np.int64), np.zeros(count, np.int64), 0
    for cell in range(count):
        if not numbers[groups[cell]]:
            used += 1
            numbers[groups[cell]] = used
        numbered[cell] = numbers[groups[cell]] - 1
    return numbered
