"""Reversals that join a city to one of its nearest neighbors.

Among thousands of cities nearly every random reversal is hopeless. These are not, but they are
not symmetric either: a long edge can be removed, and is seldom offered back.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from mcsupport.arguments import Ints
from mcsupport.jit import compiled_move
from mcsupport.tsp.cities import Cities
from mcsupport.tsp.metrics import Geometry
from mcsupport.tsp.moves import Places, apply_reversal, reversal_change, shorter_side
from mcsupport.tsp.nearness import Nearness

NEIGHBORS = 8


class Neighborhood(NamedTuple):
    """Cities, and who is near whom."""

    cities: Geometry
    nearest: Ints  # [city, rank]


def neighborhood(cities: Cities) -> Neighborhood:
    """Each city's nearest few, closest first."""
    nearest = Nearness(cities).neighbors(NEIGHBORS) if len(cities) > 1 else np.zeros((1, 1), int)
    return Neighborhood(cities.geometry, nearest)


@compiled_move
def propose_near_reversal(state: Any, near: Neighborhood, rng: Generator) -> tuple[float, Places]:
    """Pick a city and one of its neighbors, and price a reversal that would join them."""
    tour, place_of = state
    city = int(rng.random() * len(tour))
    rank, side = divmod(int(rng.random() * 2 * near.nearest.shape[1]), 2)
    # Cutting the tour just before both cities joins them, and so does cutting just after both.
    one = (place_of[city] + side) % len(tour)
    other = (place_of[near.nearest[city, rank]] + side) % len(tour)
    if one == other:
        return 0.0, (0, 0)  # a lone city is listed as its own neighbor
    i, j = min(one, other), max(one, other)
    return reversal_change(tour, near.cities, i, j), (i, j)


@compiled_move
def apply_near_reversal(state: Any, near: Neighborhood, places: Places) -> None:
    """Reverse the stretch, and note where its cities now are."""
    tour, place_of = state
    apply_reversal(tour, near.cities, places)
    i, j = shorter_side(places, len(tour))
    for place in range(i, j):
        place_of[tour[place]] = place if place >= 0 else place + len(tour)
