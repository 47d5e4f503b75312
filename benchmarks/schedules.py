"""The default schedule beside a quench and the best of a sweep, all at equal cost."""

from functools import cache

import numpy as np
import scipy

import mcsupport as mc
from benchmarks.ablations import SCHEDULES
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
    """[budget, rule, 2] What ``judge`` says of the default, and of each rule that lacks a part."""
    verdicts = []
    for steps in KINDS[name].steps * np.array([1, 10, 100]):
        quench, sweep = (energies(name, steps, s, SEEDS) for s in ([0], best_of_sweep(name, steps)))
        verdicts.append([])
        for altered in SCHEDULES.values():
            with altered():
                verdicts[-1].append(judge(quench, sweep, energies(name, steps, None, SEEDS)))
    return np.array(verdicts)


def report(kinds):
    results = np.array(mc.repeat(three_budgets, kinds))
    header("problem", "steps", "that budget", "× 10", "× 100")
    for name, cases in zip(kinds, results[:, :, 0], strict=True):
        cells = [
            "**loses**" if loses else "level" if np.isnan(share) else f"{100 * share:.0f} %"
            for share, loses in cases
        ]
        row(name, f"{kinds[name].steps:,}", *cells)

    print()
    header("rule", "median share", "mean share", f"losses to a quench, of {3 * len(kinds)}")
    by_rule = results.reshape(-1, len(SCHEDULES), 2).transpose(1, 2, 0)
    for rule, (shares, losses) in zip(SCHEDULES, by_rule, strict=True):
        median, mean = 100 * np.nanmedian(shares), 100 * np.nanmean(shares)
        row(rule, f"{median:.0f} %", f"{mean:.0f} %", f"{losses.sum():.0f}")


def held_out():
    report(HELD_OUT)


def development():
    report(DEVELOPMENT)
