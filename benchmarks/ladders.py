"""How good the automatic ladder is, on problems that it was not developed on."""

import pandas as pd

import mcsupport as mc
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


def main():
    table = pd.DataFrame({name: judge_ladder(*case) for name, case in LADDERS.items()}).T
    print(table.to_string(float_format="{:.3g}".format))
