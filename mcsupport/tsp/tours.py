"""Tours to compare with: the greedy one, a local minimum, and the proven optimum."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcsupport import arguments
from mcsupport.arguments import Ints
from mcsupport.jit import cached_on_disk, without_refcounts
from mcsupport.tsp import moves
from mcsupport.tsp.cities import Cities, require_cities, with_small_penalties
from mcsupport.tsp.metrics import Geometry, distance
from mcsupport.tsp.nearest import tour_by_tree

MOST_SCANNED = 10_000  # cities: beyond this, a k-d tree is quicker than looking at them all
MOST_TO_DESCEND, MOST_TO_PROVE = 2000, 200  # cities
TRIES_PER_CALL = 10**7
ROUNDING = 1e-13  # of the length: a smaller gain may be no gain at all


def nearest_neighbor(cities: Cities, first: int = 0) -> Ints:
    """The tour that leaves ``first`` and always goes on to the nearest unvisited city."""
    require_cities(cities)
    first = arguments.count("first", first, 0, len(cities) - 1)
    if len(cities) > MOST_SCANNED and cities.metric != "matrix":
        return tour_by_tree(cities, first)
    tour = np.roll(np.arange(len(cities)), -first)
    visit_nearest(tour, cities.geometry)
    return tour


@cached_on_disk
def visit_nearest(tour: Ints, geometry: Geometry) -> None:
    """Reorder `tour` so that each city is followed by the nearest of the rest."""
    for place in range(1, len(tour)):
        here, nearest, shortest = tour[place - 1], place, np.inf
        for other in range(place, len(tour)):
            length = distance(geometry, here, tour[other])
            if length < shortest:
                nearest, shortest = other, length
        tour[place], tour[nearest] = tour[nearest], tour[place]


def descend(cities: Cities, tour: ArrayLike, move: str = "reverse") -> Ints:
    """Make the best of all moves until none helps.

    Unlike a quench this uses no random numbers, so every tour belongs to one minimum. The result is
    in ``standard_form``: written from city 0 toward the lower of its two neighbors.

    Raises
    ------
    ValueError
        If there are more than 2,000 cities: every step tries every move.
    """
    require_cities(cities)
    arguments.count("the number of cities", len(cities), 1, MOST_TO_DESCEND)
    reverse = arguments.choice("move", move, moves.MOVES) == "reverse"
    order = standard_form(cities.as_tour(tour)).copy()
    steps = 1 + TRIES_PER_CALL // len(order) ** 2
    while len(order) > 3 and _steepest_steps(order, cities.geometry, reverse, steps):
        pass  # compiled code is deaf to Ctrl-C, so it hands back to Python now and then
    return standard_form(order)


@cached_on_disk
def _steepest_steps(tour: Ints, cities: Geometry, reverse: bool, steps: int) -> bool:
    """Make the best move, up to `steps` times. Returns whether one may still help."""
    for _ in range(steps):
        places = _steepest_move(tour, cities, reverse)
        if places[1] == 0:
            return False
        if reverse:
            moves.apply_reversal(tour, cities, places)
        else:
            moves.apply_exchange(tour, cities, places)
    return True


@without_refcounts
def _steepest_move(tour: Ints, cities: Geometry, reverse: bool) -> moves.Places:
    """The places of the move that helps most, or (0, 0) if none does."""
    length = 0.0
    for place in range(len(tour)):
        length += distance(cities, tour[place - 1], tour[place])
    steepest, places = -ROUNDING * length, (0, 0)
    for j in range(len(tour)):
        for i in range(j):
            if reverse:
                change = moves.reversal_change(tour, cities, i, j)
            else:
                change = moves.exchange_change(tour, cities, i, j)
            if change < steepest:
                steepest, places = change, (i, j)
    return places


def optimum(cities: Cities) -> Ints:
    """A tour that is proven shortest, to about one part in a billion.

    A hundred cities take from a fraction of a second to about ten seconds, depending on the set.

    Raises
    ------
    ValueError
        If there are more than 200 cities.
    """
    from mcsupport.tsp.integer_program import shortest_from  # which needs SciPy

    require_cities(cities)
    if len(cities) > MOST_TO_PROVE:
        raise ValueError(
            f"cities has {len(cities):,} cities, but optimum proves at most {MOST_TO_PROVE}:"
            " use mc.tsp.solve for a short tour without a proof"
        )
    cities = with_small_penalties(cities)
    tour, bound = nearest_neighbor(cities), math.inf
    # A proof is exact to a share of the length of the tour that it starts from. If it finds one
    # that is far shorter, as when the first took a missing road, it is made again from there.
    while len(cities) > 3 and 0 < cities.length(tour) < bound / 4:
        bound, tour = cities.length(tour), shortest_from(cities, tour)
    return standard_form(tour)


def standard_form(tour: ArrayLike) -> Ints:
    """The same closed tour, written from city 0 toward the lower of its two neighbors."""
    order = np.asarray(tour, dtype=np.int64)
    order = np.roll(order, -int(order.argmin()))
    return np.roll(order[::-1], 1) if len(order) > 2 and order[-1] < order[1] else order


def shared_edges(tour: ArrayLike, other: ArrayLike) -> int:
    """How many edges two tours of the same cities have in common."""
    first, second = np.asarray(tour), np.asarray(other)
    if not np.array_equal(np.sort(first), np.sort(second)):
        raise ValueError("tour and other must visit the same cities")
    return int(has_edges(second, first).sum())


def links_of(tour: Ints) -> Ints:
    """[city, 2] The cities before and after each one."""
    links = np.empty((len(tour), 2), np.int64)
    links[tour] = np.column_stack([np.roll(tour, 1), np.roll(tour, -1)])
    return links


def has_edges(tour: Ints, other: Ints) -> NDArray[np.bool_]:
    """For each step of ``other``, whether ``tour`` takes it too, in either direction."""
    following = np.empty_like(tour)
    following[tour] = np.roll(tour, -1)
    starts, ends = other, np.roll(other, -1)
    shared: NDArray[np.bool_] = (following[starts] == ends) | (following[ends] == starts)
    return shared
