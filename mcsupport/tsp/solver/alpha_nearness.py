"""Picks the candidate edges by alpha-nearness (Helsgaun, 2000).

An edge's *alpha* is how much longer the minimum spanning tree gets if it must include that edge.
Short tours mostly use edges of small alpha, the more so if the tree looks like a tour. Held and
Karp (1970) make it so. A *penalty* on a city's edges adds the same to every tour, but changes which
tree is shortest. So subgradient ascent raises it where the tree forks, and lowers it at the leaves.
"""

import time
from itertools import count
from typing import NamedTuple

import numpy as np

from mcsupport.arguments import Floats, Ints
from mcsupport.jit import cached_on_disk
from mcsupport.tsp.cities import Cities
from mcsupport.tsp.solver.greedy import NEIGHBORS, near_edges
from mcsupport.tsp.solver.lin_kernighan import CandidateGraph
from mcsupport.tsp.solver.reversals import City

CANDIDATES, LONG_CANDIDATES = 6, 2  # for each city
ROUNDS = 60  # of the ascent
FIRST_STEP, LAST_STEP = 0.15, 0.002  # of a penalty, in mean edges
MOMENTUM = 0.7
TIE_BREAK = 1e-3  # the weight of an edge's length beside its alpha, which is 0 all along the tree


class AlphaValues(NamedTuple):
    """Edges with their alpha, and the penalties under which it was measured."""

    edges: Ints  # [edge, 2]
    lengths: Floats
    alpha: Floats
    penalties: Floats  # [city]


def spanning_edges(cities: Cities) -> Ints:
    """[edge, 2] Edges that, unlike those to near neighbors, also cross gaps between clusters."""
    import scipy

    if cities.metric == "matrix":  # near neighbors among fewer and fewer of the cities
        everyone = np.random.default_rng(0).permutation(len(cities))
        sizes = np.geomspace(len(cities), 4, 8).astype(int)
        return np.concatenate([near_edges(cities, everyone[:size], 12) for size in sizes])
    points = cities.geometry.points
    points = (points - points.min(axis=0)) / np.ptp(points)
    # The edges of a Delaunay triangulation. Points on a line or a grid slow it down, unless they
    # are jiggled first. With "QJ" it jiggles them further, where that is not enough.
    points += 1e-7 * np.random.default_rng(0).random(points.shape)
    corners = scipy.spatial.Delaunay(points, qhull_options="QJ Qbb").simplices
    return np.concatenate([corners[:, :2], corners[:, 1:], corners[:, ::2]]).astype(np.int64)


def ascend(cities: Cities, edges: Ints, mean_edge: float, deadline: float) -> AlphaValues:
    """``edges`` must connect all the cities. The ascent is fitted to the deadline."""
    size = len(cities)
    keys = np.sort(edges.min(axis=1) * size + edges.max(axis=1))
    a, b = np.divmod(keys[np.diff(keys, prepend=-1) > 0], size)
    lengths = cities.distances(a, b)
    # With no ties left, the fastest sort gives the same order on every processor.
    untied = lengths + 1e-6 * mean_edge * np.random.default_rng(0).random(len(a))
    penalties, velocity = np.zeros(size), np.zeros(size)
    steps, began = np.geomspace(FIRST_STEP, LAST_STEP, ROUNDS).round(6), time.perf_counter()
    for turn in count():
        costs = untied + penalties[a] + penalties[b]
        degrees, alpha = _minimum_spanning_tree(size, a, b, costs, np.argsort(costs))
        # Short of time, it skips ahead to the small steps. To stop among the large ones does harm.
        turn = max(turn, int(ROUNDS * (time.perf_counter() - began) / max(deadline - began, 1e-9)))
        if turn >= ROUNDS:
            break
        velocity = degrees - 2 + MOMENTUM * velocity
        penalties += steps[turn] * mean_edge * (degrees - 2 + velocity / 2)
    return AlphaValues(np.column_stack([a, b]), lengths, alpha, penalties)


def candidate_graph(cities: Cities, values: AlphaValues, mean_edge: float) -> CandidateGraph:
    """Each city's edges of least alpha, and a few whose alpha is small for so long an edge.

    Those lead out of a cluster. The gain criterion skips them unless a long edge has been removed.
    """
    edges, lengths, alpha, penalties = values
    starts, ends = edges.ravel(), edges[:, ::-1].ravel()
    lengths, alpha = np.repeat(lengths, 2), np.repeat(alpha, 2)
    everyone, most = np.arange(len(cities))[:, None], min(NEIGHBORS, len(cities) - 1)
    firsts = np.searchsorted(np.sort(starts), everyone)
    best = np.lexsort((alpha + TIE_BREAK * lengths, starts))[
        firsts + np.arange(min(CANDIDATES, most))
    ]
    size = lengths + 1e-3 * mean_edge
    ranking_key = (alpha + mean_edge) / (size * np.sqrt(np.sqrt(size)))
    ranking_key[best] = -1  # those of least alpha come first
    chosen = np.lexsort((ranking_key, starts))[
        firsts + np.arange(min(CANDIDATES + LONG_CANDIDATES, most))
    ]
    near = ends[chosen]
    costs = lengths[chosen] + penalties[:, None] + penalties[near]
    cheapest = everyone, np.argsort(costs, axis=1, kind="stable")
    tolerance = max(1e-9 * mean_edge, 1e-14 * cities.geometry.table.max(initial=0))
    candidates = near[cheapest].astype(City)
    return CandidateGraph(cities.geometry, penalties, candidates, costs[cheapest], tolerance)


@cached_on_disk
def _minimum_spanning_tree(
    size: int, a: Ints, b: Ints, costs: Floats, order: Ints
) -> tuple[Floats, Floats]:
    """Kruskal's algorithm. Returns each city's degree, and each edge's alpha."""
    parent, members, joined_at = np.arange(size), np.ones(size), np.full(size, np.inf)
    degrees, alpha = np.zeros(size), np.zeros(len(costs))
    for edge in order:
        # `parent` is a union-find forest whose links remember the cost at which they were made.
        # Climb from both ends, always by the older link. If they meet, the last link climbed is
        # the costliest edge on the tree's path between them: the one that this edge would replace.
        x, y, costliest = a[edge], b[edge], 0.0
        while x != y and min(joined_at[x], joined_at[y]) < np.inf:
            if joined_at[y] < joined_at[x]:
                x, y = y, x
            x, costliest = parent[x], joined_at[x]
        if x == y:
            alpha[edge] = costs[edge] - costliest
            continue
        if members[x] > members[y]:
            x, y = y, x
        parent[x], joined_at[x] = y, costs[edge]
        members[y] += members[x]
        degrees[a[edge]] += 1
        degrees[b[edge]] += 1
    return degrees, alpha
