"""How soon a quench ran out of gains, and so how much heat its run has time to recover from."""

import numpy as np

from mcsupport.arguments import Floats
from mcsupport.tuning.costs import SIZES

IMAGINED_GAINS = 2  # at half time, so that a few early ones prove nothing
CONTINUOUS_HEAT = 3  # a factor: small moves mend the harm that they do


def relaxation_time(gains: Floats, gain_steps: Floats, steps: int, by_size: float) -> float:
    """The mean step of the gains, given their number and the sum of their steps in each bin.

    All but the largest tenth count by their size, to the power ``by_size``, so that endless
    polishing does not pass for progress.
    """
    count = gains.sum()
    if not count:
        return steps / 50  # the start was a minimum already
    large = SIZES[gains.cumsum().searchsorted(0.9 * count)]
    weights = (np.minimum(SIZES, large) / large) ** by_size
    mean = gain_steps @ weights / (gains @ weights)
    return float((count * mean + IMAGINED_GAINS * steps / 2) / (count + IMAGINED_GAINS))


def bearable_odds(
    steps: int, relaxation: float, gains: float, level: float, continuous: bool
) -> float:
    """The odds of an uphill move that the run can afford. ``level`` is the share of free moves.

    The constants are fitted, not derived.
    """
    # Gains that never thin out still have their mean at half time. So a ratio of 2 means that the
    # quench has hardly begun, and only a large one counts the relaxation times that it has lasted.
    ratio = steps / relaxation
    lasted = max(ratio - 8 / ratio**2, 0.01)
    # Any state can bear heat if its quench was over long ago, and one that was mended quickly
    # can even in a short run. Level moves count against both: they keep a quench improving.
    for_time = (lasted / (5.5 + 42 * level)) ** 4 / 4
    for_speed = 0.4 * min((gains + 1) / relaxation, 1) ** 3 / (1 + 100 * level) ** 2
    return (for_time + for_speed) * (CONTINUOUS_HEAT if continuous else 1)
