"""Ladders for ``temper``: one temperature per rung, coldest first."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from mcsupport import arguments
from mcsupport.arguments import Floats
from mcsupport.kernel.run import Run

MOST_RUNGS = 2000


def geometric(cold: float, hot: float, rungs: int) -> Floats:
    """Neighboring rungs are in a fixed ratio."""
    return np.geomspace(*_checked(cold, hot, rungs))


def linear(cold: float, hot: float, rungs: int) -> Floats:
    """Neighboring rungs are a fixed distance apart."""
    return np.linspace(*_checked(cold, hot, rungs))


def report_step(
    temperature: float, gap: float, probability: float, *, downward: bool = False
) -> float:
    """The next rung by the rule of Hyman's report: a swap across ``gap`` has ``probability``.

    Raises
    ------
    ValueError
        If an argument is invalid, or if no temperature is hot enough.
    """
    temperature, gap = arguments.number("temperature", temperature), arguments.number("gap", gap)
    beta_step = -math.log(arguments.share("probability", probability)) / gap
    beta = 1 / temperature + (beta_step if downward else -beta_step)
    if beta <= 0:
        raise ValueError(
            f"no rung can follow T = {temperature:.4g}: even from an infinite temperature, a swap"
            f" across gap={gap:.4g} has probability {math.exp(-gap / temperature):.3g}, above"
            f" {probability:g}. Use a gap above {-temperature * math.log(probability):.4g},"
            " a higher probability or fewer rungs"
        )
    return 1 / beta


def equal_rejection(
    temperatures: ArrayLike, swap_rates: ArrayLike, rungs: int | None = None
) -> Floats:
    """Move the inner rungs so that every pair should swap equally often.

    ``swap_rates`` were measured on ``temperatures``. ``rungs`` changes the number of rungs.
    """
    return respaced(temperatures, separations(swap_rates), rungs)


def separations(swap_rates: ArrayLike) -> Floats:
    """How far apart each pair is, on a scale where distances add: see Chapter 7."""
    rates = arguments.numbers("swap_rates", swap_rates, zero_allowed=True)
    # This is 2 erfcinv(rate). A rate of 0 says only "far", and a rate of 1 only "near".
    normal = NormalDist(sigma=math.sqrt(2))
    return np.array([-normal.inv_cdf(rate / 2) for rate in rates.clip(0.005, 0.995)])


def rungs_needed(swap_rates: ArrayLike, target: float) -> int:
    """How many well-spaced rungs would span the same range with swap rates of ``target``."""
    length = separations(swap_rates).sum() / separations([arguments.share("target", target)])[0]
    return max(round(float(length)), 1) + 1


def share_going_up(run: Run) -> Floats:
    """For each rung, the share of its visitors that were last at the cold end, not the hot one.

    It is exact if the run was recorded at every round of swaps.
    """
    paths = run.replica_paths
    at_an_end = (paths == 0) | (paths == len(paths) - 1)
    last_end = np.maximum.accumulate(at_an_end * np.arange(paths.shape[1]), axis=1)
    came_from = np.take_along_axis(paths, last_end, axis=1)
    up = np.bincount(paths[came_from == 0], minlength=len(paths))
    down = np.bincount(paths[came_from == len(paths) - 1], minlength=len(paths))
    shares: Floats = np.divide(up, up + down, out=np.full(len(up), 0.5), where=up + down > 0)
    return shares


def feedback_optimized(run: Run) -> Floats:
    """Move the inner rungs toward the places where the flow of replicas is held up.

    Katzgraber and others make the density of rungs ``sqrt(|dg/dT| / dT)``, where g is
    ``share_going_up``: the share of a rung's visitors that were last at the cold end. Over one gap
    that adds up to ``sqrt(|dg|)``.
    """
    # Noise can make g rise, and a gap with no weight would lose its rungs for good.
    drops = np.maximum(-np.diff(share_going_up(run)), 0.01 / len(run.temperatures))
    return respaced(run.temperatures, np.sqrt(drops), None)


def respaced(temperatures: ArrayLike, lengths: Floats, rungs: int | None) -> Floats:
    """Rungs at equal distances along a ladder whose gaps have these lengths."""
    old = arguments.numbers("temperatures", temperatures)
    if len(old) != len(lengths) + 1 or (np.diff(old) <= 0).any():
        raise ValueError(f"temperatures must be {len(lengths) + 1} increasing numbers, not {old}")
    rungs = len(old) if rungs is None else arguments.count("rungs", rungs, 2, MOST_RUNGS)
    distances = np.concatenate([[0], np.cumsum(lengths)])
    even = np.linspace(0, distances[-1], rungs)
    new: Floats = old[0] * np.exp(_rising_cubic(distances, np.log(old / old[0]), even))
    new[[0, -1]] = old[[0, -1]]
    return new


def _rising_cubic(x: Floats, y: Floats, at: Floats) -> Floats:
    """Fritsch and Butland's smooth curve through rising points, which never turns back (PCHIP)."""
    widths, chords = np.diff(x), np.diff(y) / np.diff(x)
    left, right = 2 * widths[1:] + widths[:-1], widths[1:] + 2 * widths[:-1]
    slopes = np.r_[
        chords[0], (left + right) / (left / chords[:-1] + right / chords[1:]), chords[-1]
    ]
    for end, inner in [(0, 1), (-1, -2)] if len(chords) > 1 else []:
        bend = (chords[end] - chords[inner]) * widths[end] / (widths[end] + widths[inner])
        slopes[end] = max(chords[end] + bend, 0)
    k = np.searchsorted(x[1:-1], at)
    t = (at - x[k]) / widths[k]
    bulge = (1 - t) * (slopes[k] - chords[k]) - t * (slopes[k + 1] - chords[k])
    curve: Floats = y[k] + widths[k] * t * (chords[k] + (1 - t) * bulge)
    return curve


def _checked(cold: float, hot: float, rungs: int) -> tuple[float, float, int]:
    cold, hot = arguments.number("cold", cold), arguments.number("hot", hot)
    if cold > hot:
        raise ValueError(f"cold ({cold}) is above hot ({hot}): a ladder starts cold")
    return cold, hot, arguments.count("rungs", rungs, 2, MOST_RUNGS)
