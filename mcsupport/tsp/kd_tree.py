"""Finds each city's nearest others: with a k-d tree, or by scanning the rows of a matrix."""

from typing import Any

import numpy as np

from mcsupport.arguments import Floats, Ints
from mcsupport.jit import cached_on_disk
from mcsupport.tsp.cities import Cities
from mcsupport.tsp.metrics import GREAT_CIRCLE

NORMS = {"manhattan": 1, "MAN_2D": 1, "MAX_2D": np.inf}
#: Each point is moved by up to this share of the set's extent. Cities at one place would otherwise
#: fill one leaf of the tree, and all have the same few neighbors.
JITTER = 1e-10


class NeighborSearch:
    """A search among some of the cities."""

    def __init__(self, cities: Cities, among: Ints | None = None) -> None:
        import scipy

        self.cities, self.norm = cities, NORMS.get(cities.metric, 2)
        self.among = np.arange(len(cities)) if among is None else among
        self.tree: Any = None
        if cities.metric != "matrix":
            self.points = _jittered(cities, self.among)
            torus = cities.metric == "torus"
            self.tree = scipy.spatial.cKDTree(self.points, boxsize=torus or None)

    def neighbors(self, count: int) -> Ints:
        """[city, rank] For each of the cities searched, the nearest others among them."""
        among, count = self.among, min(count + 1, len(self.among))
        if self.tree is None:
            found = _closest_in_table(self.cities.geometry.table, among, count)
        else:
            # In the tree's order, each search finds in the processor's cache what the last read.
            order = self.tree.indices
            _, ranked = self.tree.query(self.points[order], count, p=self.norm)
            found = among[ranked.reshape(len(among), count)[np.argsort(order)]]
        is_self = found == among[:, None]
        is_self[:, -1] |= ~is_self.any(axis=1)  # among coincident cities, it may not be listed
        return np.reshape(found[~is_self], (len(found), -1))


def _jittered(cities: Cities, which: Ints) -> Floats:
    points = _embedded(cities, which)
    # Multiples of irrational numbers spread evenly, and give a city the same shift every time.
    shifts = np.outer(which, np.sqrt([2, 3, 5][: points.shape[1]])) % 1
    points = points + JITTER * (np.ptp(points, axis=0).max() or 1) * shifts
    return points % 1 if cities.metric == "torus" else points


def _embedded(cities: Cities, which: Ints) -> Floats:
    """Coordinates in which near cities are near: on the globe, those of three dimensions."""
    points = cities.geometry.points[which]
    if cities.geometry.metric < GREAT_CIRCLE:
        return points
    north, east = points.T
    return np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )


@cached_on_disk
def _closest_in_table(table: Floats, among: Ints, count: int) -> Ints:
    """Each scan begins at its own origin, so that ties don't all go to the same few cities."""
    found, lengths = np.empty((len(among), count), np.int64), np.empty(count)
    for row, origin in enumerate(among):
        lengths[:] = np.inf
        for place in range(origin % len(among) - len(among), origin % len(among)):
            length, rank = table[origin, among[place]], count - 1
            if length < lengths[rank]:  # insert it into the sorted list
                while rank and length < lengths[rank - 1]:
                    lengths[rank], found[row, rank] = lengths[rank - 1], found[row, rank - 1]
                    rank -= 1
                lengths[rank], found[row, rank] = length, among[place]
    return found
