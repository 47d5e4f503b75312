"""How good the automatic ladder is, on problems that it was not developed on."""

import itertools
from functools import cache

import numpy as np
import pandas as pd

import mcsupport as mc
from benchmarks.ablations import LADDERS as RULES
from benchmarks.problems.continuous import smooth
from benchmarks.timing import header, row
from tests.problems import double_well, spin_glass, tours

LADDERS = {
    "f(x), moves of 0.05": (mc.landscapes.hyman(0.05), 10**6),
    "double well, moves of 0.005, × 1e-6": (double_well(0.005, 1e-6), 3 * 10**6),
    "40 spins, × 1e6": (spin_glass(40, 21, 1e6), 10**5),
    "40 cities, × 1e-6": (tours(40, 22, 1e-6), 10**6),
    "70 cities, × 1e6": (tours(70, 23, 1e6), 10**6),
    "100 cities": (tours(100, 24), 10**5),
    "100 cities, a long run": (tours(100, 24), 4 * 10**6),
}


def judge_ladder(problem, steps):
    def experiment(seed):
        run = mc.temper(problem, steps, seed=seed, keep_states=False)
        rates, (cold, hot) = run.swap_rates, run.energies[[0, -1]].mean(axis=1) - run.best_energy
        tuning = run.proposals / (steps * (len(rates) + 1)) - 1
        return len(rates) + 1, rates.min(), rates.max(), run.round_trips, cold / hot, tuning

    columns = ["rungs", "lowest rate", "highest", "round trips", "heat left", "tuning"]
    return pd.DataFrame(mc.repeat(experiment, range(8)), columns=columns).median()


@cache
def reports_problem(seed):
    cities = mc.tsp.random_cities(100, seed=seed, metric="torus")
    return mc.tsp.problem(cities), cities.length(mc.tsp.optimum(cities))


def gaps_beside_hand_made(steps, seeds):
    """[run, 3] The gaps of the default and of Chapter 11's ladder, and the cost of each."""
    hand_made, found = mc.ladders.geometric(0.008, 0.04, 8), []
    for (problem, optimum), seed in itertools.product(map(reports_problem, range(1, 7)), seeds):
        options = {"seed": seed, "record_every": steps}
        ours = mc.temper(problem, steps, **options)
        theirs = mc.temper(problem, ours.proposals // 8, temperatures=hand_made, **options)
        gaps = [100 * (run.best_energy / optimum - 1) for run in (ours, theirs)]
        found.append([*gaps, ours.proposals])
    return np.array(found)


def by_rule(steps):
    gaps = []
    for altered in RULES.values():
        with altered():
            gaps.append(gaps_beside_hand_made(steps, range(10, 16)).mean(axis=0))
    return np.array(gaps)


def top_of_a_bowl():
    """The median of the hottest rung, for a problem that never melts. The move's cost is near 1."""
    bowl = smooth(lambda x, k: x[k] ** 2, [0.0] * 3, 1.0)
    runs = (mc.temper(bowl, 100_000, coldest=1, seed=seed) for seed in range(8))
    return np.median([run.temperatures[-1] for run in runs])


def main():
    table = pd.DataFrame({name: judge_ladder(*case) for name, case in LADDERS.items()}).T
    print(table.to_string(float_format="{:.3g}".format), end="\n\n")

    budgets = 10_000, 30_000, 100_000, 300_000
    results = np.array(mc.repeat(by_rule, budgets))  # [budget, rule, 3]
    header("ladder", *(f"{steps:,} steps" for steps in budgets), "top, in a bowl")
    for rule, cases in zip(RULES, results.swapaxes(0, 1), strict=True):
        cells = (f"{ours:.1f} %, {theirs:.1f} % ({cost / 1e6:.1f})" for ours, theirs, cost in cases)
        with RULES[rule]():
            row(rule, *cells, f"{top_of_a_bowl():.2g}")
