"""The traveling salesman problem. A tour is a permutation of the cities 0 to N - 1."""

# Python loads these modules when one of their names is first used.
__lazy_modules__ = [
    "mcsupport.tsp.io.reading",
    "mcsupport.tsp.io.saved_tours",
    "mcsupport.tsp.solver.search",
]

from mcsupport.tsp import moves
from mcsupport.tsp.cities import Cities
from mcsupport.tsp.instances import clustered_cities, random_cities, report_cities, time_zone_cities
from mcsupport.tsp.io.reading import read
from mcsupport.tsp.io.saved_tours import read_tour, write_tour
from mcsupport.tsp.problems import problem
from mcsupport.tsp.solver.search import solve
from mcsupport.tsp.tours import descend, nearest_neighbor, optimum, shared_edges, standard_form

__all__ = [
    "Cities",
    "clustered_cities",
    "descend",
    "moves",
    "nearest_neighbor",
    "optimum",
    "problem",
    "random_cities",
    "read",
    "read_tour",
    "report_cities",
    "shared_edges",
    "solve",
    "standard_form",
    "time_zone_cities",
    "write_tour",
]
