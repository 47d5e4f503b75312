"""Prepares a set of cities for large steps: a first tour, the candidate edges, and the Problem."""

import math
import time
from typing import Any

import numpy as np
from numpy.random import Generator

from mcsupport.arguments import Ints
from mcsupport.kernel.problem import Problem
from mcsupport.tsp.cities import Cities, with_small_penalties
from mcsupport.tsp.metrics import GREAT_CIRCLE
from mcsupport.tsp.solver.alpha_nearness import TIE_BREAK, ascend, candidate_graph, spanning_edges
from mcsupport.tsp.solver.greedy import by_length, greedy_tour, near_edges
from mcsupport.tsp.solver.large_steps import apply_large_step, propose_large_step
from mcsupport.tsp.solver.lin_kernighan import descend_from
from mcsupport.tsp.solver.reversals import City, workspace

GREEDY_EXCESS = 1.15  # about how much longer a greedy tour is than the shortest
OUTLIER = 50  # times the median edge of a tour: in a matrix, such an edge is taken for a penalty
HUGE = 10  # times the length of a tour
ASCENT_SHARE = 0.15  # of the time that is left, at most
NOISE = 0.3  # in the order of the edges for a fresh start, as a share of each one's length
BLOCK = 2000  # cities to descend from between looks at the clock
SHORT_CUT_NEIGHBORS = 8  # to try every pair of cities would take cubic time
LARGEST_GLOBE_TABLE = 1000  # cities: on a sphere, computing a distance is slow


class Preprocessed:
    """The given cities without repeats, renumbered so that near cities are near in memory.

    With no time for more, or no choice of tour, ``problem`` is None and ``start`` is the answer.
    """

    def __init__(self, given: Cities, start: Ints | None, deadline: float) -> None:
        began = time.perf_counter()
        self.given = given
        self.problem: Problem | None = None
        distinct, self.city_of = _without_repeats(given)
        self.cities = with_small_penalties(distinct)
        tour = np.arange(len(self.cities))
        if len(tour) > 3:
            edges = near_edges(self.cities, tour)
            tour = greedy_tour(self.cities, by_length(self.cities, edges))
            if given.metric != "matrix":
                number = np.argsort(tour)
                self.cities, self.city_of = _in_order(self.cities, tour), number[self.city_of]
                edges, tour = number[edges], number[tour]
        self.mean_edge = _mean_edge(self.cities, tour)
        self.start: Any = tour.astype(City) if start is None else self._renumbered(start)
        now = time.perf_counter()
        # The time taken so far shows whether there is time for the ascent, and for the rest.
        if len(tour) > 3 and self.mean_edge > 0 and now + 4 * (now - began) < deadline:
            found = edges, np.column_stack([tour, np.roll(tour, 1)]), spanning_edges(self.cities)
            now = time.perf_counter()
            until = now + ASCENT_SHARE * (deadline - now)
            self.alphas = ascend(self.cities, np.concatenate(found), self.mean_edge, until)
            self.graph = candidate_graph(self.cities, self.alphas, self.mean_edge)
            self.start = self.descended(self.greedy() if start is None else self.start, deadline)
            self.problem = Problem(
                start=self.start,
                energy=self.cities.length,
                propose=propose_large_step,
                apply=apply_large_step,
                data=self.graph,
                prepare=_all_but_the_tour,
                optimization_only=True,
            )

    def greedy(self, rng: Generator | None = None) -> Ints:
        """The greedy tour by alpha, with the order of the edges shuffled a little by ``rng``."""
        edges, lengths, alpha, penalties = self.alphas
        ranking_key = alpha + TIE_BREAK * (lengths + penalties[edges].sum(axis=1))
        if rng is not None:
            ranking_key += NOISE * lengths * rng.random(len(lengths))
        return greedy_tour(self.cities, edges[np.argsort(ranking_key, kind="stable")])

    def descended(self, tour: Ints, deadline: float = math.inf) -> Ints:
        """The local minimum below a tour, or as far as the search gets by the deadline."""
        work = workspace(tour.astype(City))
        work.old_neighbors[:] = np.arange(len(tour))[:, None]  # no edge has been tried yet
        for cities in np.split(work.tour.copy(), range(BLOCK, len(tour), BLOCK)):
            if time.perf_counter() < deadline:
                descend_from(cities, work, self.graph)
        found: Ints = work.tour
        return found

    def as_given(self, tour: Ints) -> Ints:
        """The same tour, of the given cities under their own numbers."""
        return np.argsort(np.argsort(tour)[self.city_of], kind="stable")

    def _renumbered(self, tour: Ints) -> Ints:
        visits = self.city_of[tour]
        return visits[np.sort(np.unique(visits, return_index=True)[1])].astype(City)


def preprocess(given: Cities, start: Ints | None, deadline: float) -> Preprocessed:
    """Again, with a cap on a matrix's entries, for as long as some dwarf the tour that is found.

    No edge longer than a known tour is of any use, and its rounding would swamp the other edges.
    """
    prepared = Preprocessed(given, start, deadline)
    while given.metric == "matrix":
        known = prepared.cities.length(prepared.start)
        if not prepared.cities.geometry.table.max() > HUGE * known > 0:
            break
        table = prepared.cities.geometry.table[np.ix_(prepared.city_of, prepared.city_of)]
        capped = Cities(np.minimum(table, 2 * known), "matrix")
        prepared = Preprocessed(capped, prepared.as_given(prepared.start), deadline)
    prepared.given = given
    return prepared


def _all_but_the_tour(tour: Ints) -> tuple[Any, ...]:
    return workspace(tour)[1:]


def _mean_edge(cities: Cities, greedy: Ints) -> float:
    """That of a shortest tour, roughly. It sets the scale of temperatures and penalties."""
    lengths = cities.edge_lengths(greedy)
    if cities.metric == "matrix" and lengths.any():
        lengths = lengths[lengths <= OUTLIER * np.median(lengths[lengths > 0])]
    return math.fsum(lengths.tolist()) / (len(lengths) * GREEDY_EXCESS)


def _without_repeats(cities: Cities) -> tuple[Cities, Ints]:
    """The distinct places, and each city's. Cities that coincide are visited together."""
    if cities.metric == "matrix":
        table = cities.geometry.table
        first = np.array([row.argmin() for row in table])  # the diagonal is zero
        same = np.arange(len(table))
        for city in np.flatnonzero(first < same):
            same[city] = first[city] if np.array_equal(table[city], table[first[city]]) else city
        for city in np.flatnonzero(np.bincount(same) > 1):
            if _is_short_cut(table, int(city), np.flatnonzero(same != city)):
                same[same == city] = np.flatnonzero(same == city)  # each visit may be of use
        kept, city_of = np.unique(same, return_inverse=True)
        distinct = (
            cities if len(kept) == len(table) else Cities(table[np.ix_(kept, kept)], "matrix")
        )
        return distinct, city_of
    x, y = cities.points.T
    _, kept, city_of = np.unique(x + 1j * y, return_index=True, return_inverse=True)
    return Cities(cities.points[kept], cities.metric), city_of


def _is_short_cut(table: Any, city: int, others: Ints) -> bool:
    """Whether a matrix makes it shorter to go by way of ``city``, from one of its nearest."""
    row = table[city]
    near = others[np.argsort(row[others], kind="stable")[:SHORT_CUT_NEIGHBORS]]
    return bool((table[near] > (1 + 1e-6) * (row[near, None] + row)).any())


def _in_order(cities: Cities, order: Ints) -> Cities:
    ordered = Cities(cities.points[order], cities.metric)
    if cities.geometry.metric >= GREAT_CIRCLE and len(order) <= LARGEST_GLOBE_TABLE:
        ordered.tabulate()
    return ordered
