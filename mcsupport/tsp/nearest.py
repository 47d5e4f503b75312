"""The nearest-neighbor tour of very many cities, by a k-d tree with deletions (Bentley, 1990).

Node k has the children 2k and 2k + 1, and knows the box around its cities and how many of them are
still unvisited. A leaf holds one city, or none.
"""

import numpy as np

from mcsupport.arguments import Floats, Ints
from mcsupport.jit import cached_on_disk, inlined
from mcsupport.tsp.cities import Cities
from mcsupport.tsp.kd_tree import NeighborSearch


def tour_by_tree(cities: Cities, first: int) -> Ints:
    """For cities that have coordinates."""
    search = NeighborSearch(cities)
    order = search.tree.indices
    # SciPy's tree halves the cities at each level. Halve on, until no leaf has more than one.
    edges = np.array([0, len(cities)])
    while len(edges) <= len(cities):
        edges = np.insert(edges, np.arange(1, len(edges)), (edges[:-1] + edges[1:]) // 2)
    leaves, used = len(edges) - 1, np.flatnonzero(np.diff(edges))

    boxes = np.empty((2 * leaves, 2, search.points.shape[1]))  # [node, low or high, axis]
    boxes[:, 0], boxes[:, 1] = np.inf, -np.inf
    boxes[leaves + used] = search.points[order, None]
    unvisited = np.bincount(leaves + used, minlength=2 * leaves)
    for width in leaves >> np.arange(1, leaves.bit_length()):
        left, right = slice(2 * width, 4 * width, 2), slice(2 * width + 1, 4 * width, 2)
        boxes[width : 2 * width, 0] = np.minimum(boxes[left, 0], boxes[right, 0])
        boxes[width : 2 * width, 1] = np.maximum(boxes[left, 1], boxes[right, 1])
        unvisited[width : 2 * width] = unvisited[left] + unvisited[right]

    start = leaves + used[np.flatnonzero(order == first)[0]]
    visits = _visit_all(boxes, unvisited, start, float(search.norm), cities.metric == "torus")
    tour: Ints = order[edges[visits - leaves]].astype(np.int64)
    return tour


@cached_on_disk
def _visit_all(boxes: Floats, unvisited: Ints, here: int, norm: float, wraps: bool) -> Ints:
    """The leaves, each followed by the nearest of the rest."""
    visits, stack = np.empty(unvisited[1], np.int64), np.empty(64, np.int64)
    for place in range(len(visits)):
        visits[place], node, nearest, shortest = here, here, here, np.inf
        while node > 1:  # climb to the root, and search the other branch at each fork
            unvisited[node] -= 1
            stack[0], depth, node = node ^ 1, 1, node // 2
            while depth:
                depth -= 1
                branch = stack[depth]
                gap = _gap(boxes, here, branch, norm, wraps) if unvisited[branch] else np.inf
                if gap >= shortest:
                    continue
                if 2 * branch >= len(boxes):
                    nearest, shortest = branch, gap
                else:
                    left = _gap(boxes, here, 2 * branch, norm, wraps)
                    nearer = 2 * branch + (_gap(boxes, here, 2 * branch + 1, norm, wraps) < left)
                    stack[depth], stack[depth + 1], depth = nearer ^ 1, nearer, depth + 2
        here = nearest
    return visits


@inlined
def _gap(boxes: Floats, leaf: int, node: int, norm: float, wraps: bool) -> float:
    """How far a leaf's city is from a node's box: the square of that, if the norm is 2."""
    total = 0.0
    for axis in range(boxes.shape[2]):
        below = boxes[node, 0, axis] - boxes[leaf, 0, axis]
        above = boxes[leaf, 0, axis] - boxes[node, 1, axis]
        gap = max(below, above, 0.0)
        if wraps:
            gap = min(gap, 1 + min(below, above))
        total = total + gap * gap if norm == 2 else total + gap if norm == 1 else max(total, gap)
    return total
