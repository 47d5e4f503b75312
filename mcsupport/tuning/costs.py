"""What a chain's recent proposals would have cost, and so how often any temperature climbs."""

import math
from typing import NamedTuple

import numpy as np

from mcsupport.arguments import Floats
from mcsupport.engine.simulation import Simulation
from mcsupport.kernel.loop import BINS_PER_OCTAVE, OCTAVES, OCTAVES_BELOW_ONE

_OCTAVE, _PART = np.divmod(np.arange(BINS_PER_OCTAVE * OCTAVES), BINS_PER_OCTAVE)
#: The middle of each bin of the loop's histogram. Doubling a cost moves it by exactly four bins.
SIZES = np.ldexp(
    0.5 + (_PART + 0.5) / (2 * BINS_PER_OCTAVE), (_OCTAVE - OCTAVES_BELOW_ONE).clip(-1000, 1000)
)
WALL = 300  # costs beyond a gap of this factor stand for "forbidden"
CHEAPEST = 0.02  # of the proposals: a gap among so few is chance


class Stretch(NamedTuple):
    """What one chain saw over some steps."""

    downhill: Floats  # [bin] proposals
    uphill: Floats
    mean: float  # of the energy
    spread: float  # its standard deviation

    def capacity(self, temperature: float) -> float:
        """The heat capacity, as far as so few steps can show it."""
        return min(self.spread / temperature, 1e100) ** 2


def take_stretch(simulation: Simulation, steps: int) -> Stretch:
    """Read the loop's counts of the last ``steps`` steps, and start them afresh."""
    tally, energy = simulation.tally, float(simulation.chains.energies[0])
    counts = tally.changes.astype(float)
    counts[:, : SIZES.searchsorted(simulation.form.precision.change * abs(energy))] = 0
    reference, total, squares = map(float, tally.moments)
    tally.changes[:], tally.moments[:] = 0, [energy, 0.0, 0.0]
    shift = total / max(steps, 1)
    variance = squares / max(steps, 1) - shift * shift
    spread = math.sqrt(variance) if 0 < variance < math.inf else 0.0
    return Stretch(counts[0], counts[1], reference + shift, spread)


def largest(counts: Floats) -> float:
    """The size of the largest change that was counted."""
    return float(SIZES[counts > 0].max(initial=0))


class Costs:
    """The uphill proposals, without any that a huge penalty makes a wall of.

    A penalty that the chain has come down from, by ``largest_fall``, is a real cost and no wall.
    """

    def __init__(self, counts: Floats, largest_fall: float) -> None:
        bins = np.flatnonzero(counts > 0)
        sizes, counts = SIZES[bins], counts[bins]
        beyond_gap = sizes[1:] / WALL > np.maximum(sizes[:-1], largest_fall)
        walls = np.flatnonzero(beyond_gap & (counts.cumsum()[:-1] > CHEAPEST * counts.sum()))
        real = slice(walls[0] + 1 if walls.size else None)
        self.sizes, self.weights = sizes[real], counts[real] / counts[real].sum()

    def __bool__(self) -> bool:
        return len(self.sizes) > 0

    def in_units_of(self, temperature: float) -> Floats:
        """The sizes over the temperature, short of where exp() would overflow."""
        ratios: Floats = np.minimum(self.sizes, 700 * temperature) / temperature
        return ratios

    def accepted(self, temperature: float) -> Floats:
        """[size] The share of uphill proposals that are of that size and would be accepted."""
        shares: Floats = self.weights * np.exp(-self.in_units_of(temperature))
        return shares

    def odds(self, temperature: float) -> float:
        """How many uphill proposals this temperature would accept, for each that it refuses."""
        share = float(self.accepted(temperature).sum())
        return share / max(1 - share, 1e-6)

    def temperature(self, odds: float) -> float:
        """The reverse of ``odds``, by bisection. Scaling the costs scales it exactly."""
        low, high = float(self.sizes[0]) / 64, float(self.sizes[-1]) * (1 + odds)
        while high > 1.02 * low:
            middle = low * math.sqrt(min(high / low, 2.0**64))
            low, high = (middle, high) if self.odds(middle) < odds else (low, middle)
        return low
