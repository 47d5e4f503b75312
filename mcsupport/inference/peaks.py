"""Finds the modes among samples, by nearest-better clustering."""

import numpy as np

from mcsupport.arguments import Floats, Ints
from mcsupport.jit import cached_on_disk


def peaks(points: Floats, energies: Floats) -> Ints:
    """The points in order of their distance from any of lower energy, the farthest first.

    The best sample of each mode comes early, however few samples that mode has.
    """
    order = energies.argsort(kind="stable")
    squares = _to_nearest_earlier(points[order] / (points.std(axis=0) + 1e-100))
    ranked: Ints = order[(-squares).argsort(kind="stable")]
    return ranked


@cached_on_disk
def _to_nearest_earlier(points: Floats) -> Floats:
    squares = np.full(len(points), np.inf)
    for one in range(len(points)):
        for other in range(one):
            square = 0.0
            for axis in range(points.shape[1]):
                square += (points[one, axis] - points[other, axis]) ** 2
            squares[one] = min(squares[one], square)
    return squares
