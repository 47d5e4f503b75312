"""The local minimum below a tour."""

from numpy.typing import ArrayLike

from mcsupport import arguments
from mcsupport.arguments import Ints
from mcsupport.jit import cached_on_disk
from mcsupport.tsp.cities import Cities, require_cities
from mcsupport.tsp.metrics import Geometry
from mcsupport.tsp.moves import (
    MOVES,
    apply_exchange,
    apply_reversal,
    exchange_change,
    reversal_change,
)
from mcsupport.tsp.tours import standard_form

MOST_CITIES = 2000


def descend(cities: Cities, tour: ArrayLike, move: str = "reverse") -> Ints:
    """Make the best of all moves until none helps. The result is in ``standard_form``.

    Unlike a quench this uses no random numbers, so every tour belongs to one minimum.

    Raises
    ------
    ValueError
        If there are more than 2,000 cities: every step tries every move.
    """
    require_cities(cities)
    arguments.count("the number of cities", len(cities), 1, MOST_CITIES)
    reverse = arguments.choice("move", move, MOVES) == "reverse"
    order = standard_form(cities.as_tour(tour)).copy()
    if len(order) > 3:
        _descend(order, cities.geometry, reverse, 1e-13 * cities.length(order))
    return standard_form(order)


@cached_on_disk
def _descend(tour: Ints, cities: Geometry, reverse: bool, rounding: float) -> None:
    while True:
        steepest, places = -rounding, (0, 0)
        for j in range(len(tour)):
            for i in range(j):
                if reverse:
                    change = reversal_change(tour, cities, i, j)
                else:
                    change = exchange_change(tour, cities, i, j)
                if change < steepest:
                    steepest, places = change, (i, j)
        if places[1] == 0:
            return
        if reverse:
            apply_reversal(tour, cities, places)
        else:
            apply_exchange(tour, cities, places)
