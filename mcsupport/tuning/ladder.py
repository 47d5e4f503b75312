"""The default ladder of ``temper``: after each round, move its ends and even out its swap rates.

docs/performance.md says what each part is worth.
"""

import math

import numpy as np
from numpy.typing import NDArray

from mcsupport import ladders
from mcsupport.arguments import Floats
from mcsupport.engine.statistics import Round
from mcsupport.tuning.costs import temperature_for

SWAP_RATE = 0.45
REACH = 4  # the factor by which the top rises in one round
FREE = 0.3  # moves are nearly free if the mean square of the climbs, in units of T, is below this
FEW_CLIMBS = 20  # too few for that mean to count
DEPTH = 128  # the factor by which the cold end lies below the free moves
MELTED = 0.15  # a heat capacity so low that more heat would change nothing
SWINGS = 10  # of the energy across its range, that the top rung must have time for
USUAL_RUNGS = 8  # a ladder has more only if its replicas make round trips
COOL_TOP = (
    "The ladder stops below the temperature at which the problem melts, since replicas would have"
    " had no time to go hotter and return. They may all be in one of several valleys. Run longer."
)


def next_ladder(seen: Round, coldest: float | None, rungs: range) -> Floats:
    """The temperatures for the next round. ``rungs`` is how many there may be."""
    old, cold = seen.temperatures, coldest or cold_end(seen)
    if len(old) == 1:  # the first round is one chain, which shows what the moves cost
        warm = temperature_for(0.7, seen)
        return cold * np.geomspace(1, max(warm / cold, 2), 4) if warm else old

    # Between the new ends, each gap is taken to be as steep as the nearest that was measured.
    hot = max(hot_end(seen), 2 * cold)
    points = np.r_[cold, old[(cold < old) & (old < hot)], hot]
    steepness = ladders.separations(seen.swap_rates) / np.log(old[1:] / old[:-1])
    nearest = (old.searchsorted(points[:-1], "right") - 1).clip(0, len(steepness) - 1)
    ladder = _evenly_spaced(points, steepness[nearest] * np.log(points[1:] / points[:-1]), rungs)

    # The time to cross a ladder goes as the square of its rungs. If that is too long, cut its top.
    crossable = len(old) * np.clip(math.sqrt(seen.round_trips), 0.7, 2)
    return ladder[: int(max(crossable, USUAL_RUNGS, rungs.start))]


def final_ladder(seen: Round, rungs: range) -> tuple[Floats, str | None]:
    """The last round's ladder with its swap rates evened out, and any caution about it."""
    old = seen.temperatures
    if len(old) == 1:  # no move has cost anything, or there was no time to see one that did
        return np.array([old[0] or 1.0]), None
    rungs = range(max(len(old), rungs.start), rungs.stop)
    capacities = _heat_capacities(seen)
    is_cool = not _is_free(seen)[-1] and capacities[-1] > np.median(capacities)
    ladder = _evenly_spaced(old, ladders.separations(seen.swap_rates), rungs)
    return ladder, COOL_TOP if is_cool else None


def cold_end(seen: Round) -> float:
    """Far below the coldest rung whose moves are free, or else below the cost of a typical move.

    Going too low costs little, since a range in which nothing changes needs no rungs.
    """
    free = seen.temperatures[_is_free(seen)]
    warm = free[0] if free.size else temperature_for(0.5, seen)
    return float(warm / DEPTH or seen.temperatures[0])


def hot_end(seen: Round) -> float:
    """Where moves are free, and the state has melted or is too slow to climb any higher."""
    capacities = _heat_capacities(seen)
    is_slow = seen.climb_squares < SWINGS * capacities
    is_hot = _is_free(seen) & ((capacities < MELTED) | is_slow)
    too_cool = seen.temperatures[~is_hot].max(initial=seen.temperatures[0])
    return float(seen.temperatures[seen.temperatures > too_cool].min(initial=REACH * too_cool))


def _heat_capacities(seen: Round) -> Floats:
    """[rung] The variance of E / T, after the first quarter of the round."""
    energies = seen.energies[:, seen.energies.shape[1] // 4 :]
    deviations = (energies - energies[:, -1:]) / seen.temperatures[:, None]
    capacities: Floats = deviations.clip(-1e100, 1e100).var(axis=1)  # so that it can't overflow
    return capacities


def _is_free(seen: Round) -> NDArray[np.bool_]:
    return (seen.climbs >= FEW_CLIMBS) & (seen.climb_squares < FREE * seen.climbs)


def _evenly_spaced(temperatures: Floats, separations: Floats, rungs: range) -> Floats:
    needed = round(separations.sum() / ladders.separations([SWAP_RATE])[0]) + 1
    allowed = min(max(needed, rungs.start), rungs.stop - 1)
    return ladders.respaced(temperatures, separations, allowed)
