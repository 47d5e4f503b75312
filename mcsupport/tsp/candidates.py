"""Picks the edges that a short tour is likely to use (Held and Karp, 1970; Helsgaun, 2000).

A tour, less one edge, is a spanning tree in which no city has more than two edges. A toll at a city
adds the same to every tour, but changes which tree is shortest. So tolls are raised at the tree's
forks and lowered at its leaves, until it looks like a tour. An edge is then promising if the tree
would be little longer for including it.
"""

import time
from typing import NamedTuple

import numpy as np
import scipy

from mcsupport.arguments import Floats, Ints
from mcsupport.jit import cached_on_disk
from mcsupport.tsp.chains import Terrain
from mcsupport.tsp.cities import Cities
from mcsupport.tsp.flips import City
from mcsupport.tsp.greedy import NEIGHBORS, near_edges

CANDIDATES, EXTRA = 6, 2
ROUNDS = 60
FIRST_STEP, LAST_STEP = 0.15, 0.002  # of a toll, in mean edges
MOMENTUM = 0.7


class Ranking(NamedTuple):
    """Edges, and how much each would lengthen the shortest tree."""

    edges: Ints  # [edge, 2]
    lengths: Floats
    excess: Floats
    tolls: Floats  # [city]


def bridges(cities: Cities) -> Ints:
    """[edge, 2] Edges that, unlike those to near neighbors, also cross gaps between clusters."""
    if cities.metric == "matrix":  # near neighbors among fewer and fewer of the cities
        everyone = np.random.default_rng(0).permutation(len(cities))
        sizes = np.geomspace(len(cities), 4, 8).astype(int)
        return np.concatenate([near_edges(cities, everyone[:size], 12) for size in sizes])
    points = cities.geometry.points
    points = (points - points.min(axis=0)) / np.ptp(points)
    corners = scipy.spatial.Delaunay(points, qhull_options="QJ Qbb").simplices
    return np.concatenate([corners[:, :2], corners[:, 1:], corners[:, ::2]]).astype(np.int64)


def rank(cities: Cities, edges: Ints, mean_edge: float, deadline: float) -> Ranking:
    """``edges`` must connect all the cities. The tolls stop being adjusted at the deadline."""
    size = len(cities)
    keys = np.sort(edges.min(axis=1) * size + edges.max(axis=1))
    a, b = np.divmod(keys[np.diff(keys, prepend=-1) > 0], size)
    lengths = cities.distances(a, b)
    # With no ties left, the fastest sort gives the same order on every processor.
    untied = lengths + 1e-6 * mean_edge * np.random.default_rng(0).random(len(a))
    tolls, drift = np.zeros(size), np.zeros(size)
    for step in [*np.geomspace(FIRST_STEP, LAST_STEP, ROUNDS).round(6), 0]:
        costs = untied + tolls[a] + tolls[b]
        degrees, excess = _shortest_tree(size, a, b, costs, np.argsort(costs))
        if time.perf_counter() > deadline:
            break
        drift = degrees - 2 + MOMENTUM * drift
        tolls += step * mean_edge * (degrees - 2 + drift / 2)
    return Ranking(np.column_stack([a, b]), lengths, excess, tolls)


def terrain_of(cities: Cities, ranking: Ranking, mean_edge: float) -> Terrain:
    """Each city's most promising edges, and a few more that are promising for their length.

    Those lead out of a cluster, and cost nothing until a long edge is removed.
    """
    edges, lengths, excess, tolls = ranking
    starts, ends = edges.ravel(), edges[:, ::-1].ravel()
    lengths, excess = np.repeat(lengths, 2), np.repeat(excess, 2)
    everyone, most = np.arange(len(cities))[:, None], min(NEIGHBORS, len(cities) - 1)
    firsts = np.searchsorted(np.sort(starts), everyone)
    best = np.lexsort((excess + 1e-3 * lengths, starts))[firsts + np.arange(min(CANDIDATES, most))]
    size = lengths + 1e-3 * mean_edge
    doubt = (excess + mean_edge) / (size * np.sqrt(np.sqrt(size)))
    doubt[best] = -1
    chosen = np.lexsort((doubt, starts))[firsts + np.arange(min(CANDIDATES + EXTRA, most))]
    near = ends[chosen]
    costs = lengths[chosen] + tolls[:, None] + tolls[near]
    cheapest = everyone, np.argsort(costs, axis=1, kind="stable")
    rounding = 1e-9 * mean_edge
    return Terrain(cities.geometry, tolls, near[cheapest].astype(City), costs[cheapest], rounding)


@cached_on_disk
def _shortest_tree(
    size: int, a: Ints, b: Ints, costs: Floats, order: Ints
) -> tuple[Floats, Floats]:
    """Kruskal's algorithm. Returns each city's number of edges, and each edge's excess."""
    parent, members, joined_at = np.arange(size), np.ones(size), np.full(size, np.inf)
    degrees, excess = np.zeros(size), np.zeros(len(costs))
    for edge in order:
        # Climb from both ends, by the earlier link first. The last is the dearest between them.
        x, y, dearest = a[edge], b[edge], 0.0
        while x != y and min(joined_at[x], joined_at[y]) < np.inf:
            if joined_at[y] < joined_at[x]:
                x, y = y, x
            x, dearest = parent[x], joined_at[x]
        if x == y:
            excess[edge] = costs[edge] - dearest
            continue
        if members[x] > members[y]:
            x, y = y, x
        parent[x], joined_at[x] = y, costs[edge]
        members[y] += members[x]
        degrees[a[edge]] += 1
        degrees[b[edge]] += 1
    return degrees, excess
