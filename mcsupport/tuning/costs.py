"""The temperature at which a wanted share of uphill proposals would be accepted."""

import bisect
import math
from functools import lru_cache

import numpy as np

from mcsupport.arguments import Floats, Ints
from mcsupport.engine.statistics import Round, Stage

WALL = 300  # costs beyond a gap of this factor stand for "forbidden"
CHEAPEST = 0.02  # of the proposals: a gap among so few is chance
NOTCHES = 16  # temperatures to choose from, in each factor of two


@lru_cache(maxsize=4)  # a rule may ask the same at every stage
def temperature_for(acceptance: float, *seen: Stage | Round) -> float:
    """Solves ``mean(exp(-cost / T)) = acceptance`` for the proposals seen. Zero, if there are none.

    It works with the ratios of the costs, so scaling them by a power of two scales T exactly.
    """
    if not any(each.costs.size for each in seen):
        return 0.0
    costs = np.concatenate([each.costs for each in seen])
    counts = np.concatenate([each.counts for each in seen])
    order = costs.argsort()
    costs, counts = without_walls(costs[order], counts[order])
    weights, octaves = counts / counts.sum(), np.log2(costs / costs[0])

    def accepted_at(notch: int) -> float:
        return float(weights @ np.exp(-np.exp2(np.minimum(octaves - notch / NOTCHES, 9))))

    notches = range(-6 * NOTCHES, math.ceil((octaves[-1] + 2) * NOTCHES))
    notch = notches[0] + bisect.bisect(notches, acceptance, key=accepted_at)
    return float(costs[0] * 2 ** (notch / NOTCHES))


def without_walls(costs: Floats, counts: Ints) -> tuple[Floats, Ints]:
    """A huge penalty is to act as infinity does, which is not counted. The costs are in order."""
    for gap in np.flatnonzero(costs[1:] / WALL > costs[:-1]):
        if counts[: gap + 1].sum() > CHEAPEST * counts.sum():
            return costs[: gap + 1], counts[: gap + 1]
    return costs, counts
