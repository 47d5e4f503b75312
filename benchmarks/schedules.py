"""The default schedule beside a quench and the best of a sweep, all at equal cost."""

from functools import cache

import numpy as np
import scipy

import mcsupport as mc
from benchmarks.problems.development import DEVELOPMENT
from benchmarks.problems.held_out import HELD_OUT
from benchmarks.timing import header, row

KINDS = DEVELOPMENT | HELD_OUT
SEEDS = range(100, 140)  # not those that pick the sweep's winner, which was partly lucky
NOISE = 3  # standard errors


@cache
def problem_of(name):
    return KINDS[name].problem()


def energies(name, steps, schedule, seeds):
    options = {"schedule": schedule, "record_every": steps, "keep_states": False}
    runs = (mc.anneal(problem_of(name), steps, seed=seed, **options) for seed in seeds)
    return np.array([run.best_energy for run in runs])


def best_of_sweep(name, steps):
    """Geometric schedules that start a factor of three apart, and cool by 3, 10, 100 or 10,000."""
    kind = KINDS[name]
    starts = kind.hottest / 10 ** np.arange(0, kind.decades + 0.1, 0.5)
    sweep = [mc.schedules.geometric(hot, hot / by) for hot in starts for by in (3, 10, 100, 1e4)]
    for seeds, kept in (range(4), 8), (range(4, 20), 1):
        sweep.sort(key=lambda schedule: energies(name, steps, schedule, seeds).mean())
        sweep = sweep[:kept]
    return sweep[0]


def lead(ours, theirs):
    """How much lower our mean energy is, and the standard error of that."""
    return theirs.mean() - ours.mean(), np.hypot(*scipy.stats.sem([ours, theirs], axis=1))


def judge(quench, sweep, default):
    """The default's share of the sweep's gain, if it has any; and whether it loses to a quench."""
    (gain, error), (ours, our_error) = lead(sweep, quench), lead(default, quench)
    return ours / gain if gain > NOISE * error else np.nan, ours < -NOISE * our_error


def three_budgets(name):
    return [
        judge(*(energies(name, steps, s, SEEDS) for s in ([0], best_of_sweep(name, steps), None)))
        for steps in KINDS[name].steps * np.array([1, 10, 100])
    ]


def main():
    for title, kinds in {"held out": HELD_OUT, "developed on": DEVELOPMENT}.items():
        header(title, "steps", "that budget", "× 10", "× 100")
        results = mc.repeat(three_budgets, kinds)
        for name, cases in zip(kinds, results, strict=True):
            cells = [
                "**loses**" if loses else "level" if np.isnan(share) else f"{100 * share:.0f} %"
                for share, loses in cases
            ]
            row(name, f"{kinds[name].steps:,}", *cells)
        shares, losses = np.reshape(results, (-1, 2)).T
        print(
            f"\nOf the sweep's gain: {np.nanmedian(shares):.0%} at the median, and"
            f" {np.nanmin(shares):.0%} at worst. Loses to a quench in {losses.sum():.0f} of"
            f" {len(losses)} cases.\n"
        )
