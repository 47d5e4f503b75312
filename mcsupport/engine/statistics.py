"""What passes between a job and the rules of ``mcsupport.tuning``."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mcsupport.arguments import Floats, Ints
from mcsupport.kernel.loop import BINS_PER_OCTAVE, OCTAVES, OCTAVES_BELOW_ONE

_OCTAVE, _PART = np.divmod(np.arange(BINS_PER_OCTAVE * OCTAVES), BINS_PER_OCTAVE)
#: The middle of each bin of the loop's histogram. Doubling a cost moves it by exactly four bins.
BIN_MIDDLES = np.ldexp(
    0.5 + (_PART + 0.5) / (2 * BINS_PER_OCTAVE), (_OCTAVE - OCTAVES_BELOW_ONE).clip(-1000, 1000)
)


@dataclass(frozen=True, eq=False)
class Stage:
    """One stage of an anneal. The last six fields are read only of the first, the quench."""

    done: float  # the share of the run that was over at its end
    steps: int  # likewise
    energy: float  # at its end
    state: Any  # likewise, if the move adapts; else None
    costs: Floats  # [bin] a histogram of the uphill proposals, without its empty bins
    counts: Ints  # [bin]
    descents: int  # downhill moves made
    fall: float  # in energy, that they made in all
    descent_time: float  # the mean of their step numbers
    relaxation_time: float  # the same, with each weighted by its fall in energy
    level_share: float  # of the proposals, that cost nothing
    adapts: bool  # whether the move adapts its size, as that of `continuous` does


class NextStage(NamedTuple):
    """What a schedule's rule answers."""

    temperature: float
    from_best: bool = False  # whether the stage begins at the best state so far
    counts_costs: bool = False  # whether its Stage is to have a histogram, which takes time


@dataclass(frozen=True, eq=False)
class Round:
    """One round of tuning a ladder. The coldest rung comes first."""

    temperatures: Floats  # [rung]
    steps: int
    swap_rates: Floats  # [pair]
    energies: Floats  # [rung, record]
    round_trips: int
    climbs: Ints  # [rung] uphill moves made
    climb_squares: Floats  # [rung] the sum of the squares of their costs, in units of T
    costs: Floats  # as in a Stage, for the coldest rung
    counts: Ints


def histogram(counts: Ints) -> tuple[Floats, Ints]:
    """The costs and the counts of the bins that are in use."""
    (used,) = (counts > 0).nonzero()
    return BIN_MIDDLES[used], counts[used]
