"""Ways to change a tour, each priced from the few edges that it touches."""

import math
from typing import Any, NamedTuple

from numpy.random import Generator

from mcsupport.arguments import Ints
from mcsupport.jit import compiled_move, inlined, jitable
from mcsupport.tsp.metrics import Geometry, distance

Places = tuple[int, int]


@inlined
def two_places(count: int, rng: Generator) -> Places:
    """Two different places in a tour, in order, with every pair equally likely."""
    # The whole part of one random number picks the first, and its fraction the second.
    draw = rng.random() * count
    i = int(draw)
    j = int((draw - i) * (count - 1))
    j += j >= i
    return min(i, j), max(i, j)


@compiled_move
def propose_exchange(tour: Ints, cities: Geometry, rng: Generator) -> tuple[float, Places]:
    """Pick two places, and price the exchange of their cities."""
    if len(tour) <= 3:
        return 0.0, (0, 0)  # there is only one tour
    i, j = two_places(len(tour), rng)
    return exchange_change(tour, cities, i, j), (i, j)


@inlined
def exchange_change(tour: Ints, cities: Geometry, i: int, j: int) -> float:
    """The change in length if the cities at the places i < j trade places."""
    a, b, after_j = tour[i], tour[j], tour[j + 1 - len(tour)]
    at_i = rejoin(cities, tour[i - 1], a, b) + rejoin(cities, tour[i + 1], a, b)
    at_j = rejoin(cities, tour[j - 1], b, a) + rejoin(cities, after_j, b, a)
    change: float = at_i + at_j
    return change


@jitable
def rejoin(cities: Geometry, neighbor: int, old: int, new: int) -> float:
    """The cost of joining `neighbor` to the city `new` in place of `old`."""
    if neighbor == new:
        return 0.0  # the two were next to each other, and their edge survives
    cost: float = distance(cities, neighbor, new) - distance(cities, neighbor, old)
    return cost


@compiled_move
def apply_exchange(tour: Ints, cities: Geometry, places: Places) -> None:
    """Exchange them."""
    i, j = places
    tour[i], tour[j] = tour[j], tour[i]


@compiled_move
def propose_reversal(tour: Ints, cities: Geometry, rng: Generator) -> tuple[float, Places]:
    """Pick two places, and price the reversal of the stretch between them."""
    if len(tour) <= 3:
        return 0.0, (0, 0)  # there is only one tour
    i, j = two_places(len(tour), rng)
    return reversal_change(tour, cities, i, j), (i, j)


@inlined
def reversal_change(tour: Ints, cities: Geometry, i: int, j: int) -> float:
    """The change in length if tour[i:j] is reversed: a-b and c-d become a-c and b-d."""
    a, b, c, d = tour[i - 1], tour[i], tour[j - 1], tour[j]
    added: float = distance(cities, a, c) + distance(cities, b, d)
    removed: float = distance(cities, a, b) + distance(cities, c, d)
    return added - removed


@compiled_move
def apply_reversal(tour: Ints, cities: Geometry, places: Places) -> None:
    """Reverse the stretch."""
    i, j = shorter_side(places, len(tour))
    for k in range((j - i) // 2):
        tour[i + k], tour[j - 1 - k] = tour[j - 1 - k], tour[i + k]


@inlined
def shorter_side(places: Places, count: int) -> Places:
    """The stretch, or the rest if that is shorter: reversing either gives the same loop."""
    i, j = places
    return (j - count, i) if 2 * (j - i) > count else (i, j)  # negative places count from the end


class Neighborhood(NamedTuple):
    """Cities and their neighbor lists, for reversals that join a city to one of its nearest.

    Among thousands of cities nearly every random reversal is hopeless. These are not, but they are
    not symmetric either: a long edge can be removed, and is seldom offered back.
    """

    cities: Geometry
    nearest: Ints  # [city, rank]


@compiled_move
def propose_near_reversal(state: Any, near: Neighborhood, rng: Generator) -> tuple[float, Places]:
    """Pick a city and one of its neighbors, and price a reversal that would join them."""
    tour, place_of = state
    if len(tour) <= 3:
        return 0.0, (0, 0)  # there is only one tour
    city = int(rng.random() * len(tour))
    rank, side = divmod(int(rng.random() * 2 * near.nearest.shape[1]), 2)
    # Cutting the tour just before both cities joins them, and so does cutting just after both.
    one = (place_of[city] + side) % len(tour)
    other = (place_of[near.nearest[city, rank]] + side) % len(tour)
    i, j = min(one, other), max(one, other)
    if j - i <= 1 or j - i == len(tour) - 1:
        return math.inf, (i, j)  # they are joined already, so there is no move to make
    return reversal_change(tour, near.cities, i, j), (i, j)


@compiled_move
def apply_near_reversal(state: Any, near: Neighborhood, places: Places) -> None:
    """Reverse the stretch, and note where its cities now are."""
    tour, place_of = state
    apply_reversal(tour, near.cities, places)
    i, j = shorter_side(places, len(tour))
    for place in range(i, j):
        place_of[tour[place]] = place if place >= 0 else place + len(tour)


MOVES = {
    "reverse": (propose_reversal, apply_reversal),
    "exchange": (propose_exchange, apply_exchange),
}
