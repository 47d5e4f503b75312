"""anneal on mc.continuous, beside SciPy's dual_annealing at the same number of evaluations.

The package's constants were chosen on the functions marked with a star, on a rotated ellipsoid,
on the Goldstein-Price and egg-holder functions, and on a cluster of 10 atoms.
"""

import numba
import numpy as np
import scipy
from numpy import cos, exp, pi, sin, sqrt

import mcsupport as mc
from benchmarks.timing import header, row, timed

SEEDS = range(20)
SHEKEL = np.array([[4.0, 4, 4, 4], [1, 1, 1, 1], [8, 8, 8, 8], [6, 6, 6, 6], [3, 7, 3, 7]])


def rastrigin(x):
    return np.sum(10 + x**2 - 10 * cos(2 * pi * x))


def schwefel(x):
    return np.sum(418.9828872724338 - x * sin(sqrt(np.abs(x))))


def rosenbrock(x):
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def ackley(x):
    return 20 + np.e - 20 * exp(-0.2 * sqrt(np.mean(x**2))) - exp(np.mean(cos(2 * pi * x)))


def griewank(x):
    return 1 + np.sum(x**2) / 4000 - np.prod(cos(x / sqrt(np.arange(1, len(x) + 1))))


def levy(x):
    w = (x + 3) / 4
    ends = sin(pi * w[0]) ** 2 + (w[-1] - 1) ** 2 * (1 + sin(2 * pi * w[-1]) ** 2)
    return ends + np.sum((w[:-1] - 1) ** 2 * (1 + 10 * sin(pi * w[:-1] + 1) ** 2))


def styblinski_tang(x):
    return np.sum(x**4 - 16 * x**2 + 5 * x) / 2 + 39.16616570377142 * len(x)


def michalewicz(x):
    return 4.687658179 - np.sum(sin(x) * sin(np.arange(1, 6) * x**2 / pi) ** 20)


def shekel(x):
    depths = np.array([0.1, 0.2, 0.2, 0.4, 0.4])
    return 10.153199679 - np.sum(1 / (((x - SHEKEL) ** 2).sum(axis=1) + depths))


def shubert(x):
    k = np.arange(1, 6)
    return 186.730908831 + np.sum(k * cos((k + 1) * x[0] + k)) * np.sum(k * cos((k + 1) * x[1] + k))


def drop_wave(x):
    return 1 - (1 + cos(12 * sqrt(np.sum(x**2)))) / (np.sum(x**2) / 2 + 2)


def dixon_price(x):
    return (x[0] - 1) ** 2 + np.sum(np.arange(2, len(x) + 1) * (2 * x[1:] ** 2 - x[:-1]) ** 2)


def zakharov(x):
    weighted = np.sum(np.arange(1, len(x) + 1) * x) / 2
    return np.sum(x**2) + weighted**2 + weighted**4


def lennard_jones(x):
    atoms = x.reshape(13, 3)
    squares = ((atoms.reshape(13, 1, 3) - atoms) ** 2).sum(axis=2)
    sixths = 1 / (squares + np.eye(13) + 1e-12) ** 3
    return 44.326801 + 2 * np.sum(sixths**2 - sixths)


#: Each has its minimum at 0. Then its variables, their bounds, and a level below any other minimum.
FUNCTIONS = {
    "Rastrigin*": (rastrigin, 10, (-5.12, 5.12), 0.9),
    "Schwefel*": (schwefel, 10, (-500, 500), 100),
    "Rosenbrock*": (rosenbrock, 10, (-5, 10), 3),
    "Ackley*": (ackley, 10, (-32, 32), 1),
    "Griewank*": (griewank, 5, (-600, 600), 0.007),
    "Levy": (levy, 10, (-10, 10), 0.05),
    "Styblinski-Tang": (styblinski_tang, 10, (-5, 5), 10),
    "Michalewicz": (michalewicz, 5, (0, pi), 0.03),
    "Shekel": (shekel, 4, (0, 10), 4),
    "Shubert": (shubert, 2, (-10, 10), 50),
    "drop-wave": (drop_wave, 2, (-5.12, 5.12), 0.05),
    "Dixon-Price": (dixon_price, 5, (-10, 10), 0.5),
    "Zakharov": (zakharov, 10, (-5, 10), 0.001),
    "13 atoms": (lennard_jones, 39, (-2, 2), 0.5),
}


def against_dual_annealing():
    """Each cell holds ours, then theirs. A pair of runs has one start and one budget."""
    header(
        "function", "variables", "evaluations", f"in the global basin, of {len(SEEDS)}",
        "median excess", "seconds, plain", "seconds, compiled",
    )  # fmt: skip
    for name, (plain, count, ends, level) in FUNCTIONS.items():
        compiled, bounds = numba.njit(plain), [ends] * count
        mc.anneal(mc.continuous(compiled, bounds), 100)

        def pair(energy, seed, bounds=bounds):
            start = np.random.default_rng(1000 + seed).uniform(*np.transpose(bounds))
            theirs, their_time = timed(
                scipy.optimize.dual_annealing, energy, bounds, x0=start, rng=seed
            )
            problem = mc.continuous(energy, bounds, start=start)
            ours, our_time = timed(mc.anneal, problem, theirs.nfev, seed=seed)
            return ours.best_energy, theirs.fun, our_time, their_time, theirs.nfev

        results = np.array([pair(compiled, seed) for seed in SEEDS])
        medians = np.median(results, axis=0)
        row(
            name, count, f"{medians[4]:,.0f}",
            "{}, {}".format(*(results[:, :2] < level).sum(axis=0)),
            "{:.0e}, {:.0e}".format(*abs(medians[:2])),
            "{:.2f}, {:.2f}".format(*pair(plain, 0)[2:4]),
            "{:.3f}, {:.2f}".format(*medians[2:4]),
        )  # fmt: skip


def many_variables():
    """A sphere, as a plain function, for 10,000 steps."""
    header("variables", "µs a step", "of which the energy", "from", "to")
    for count in 10, 100, 1000:
        problem = mc.continuous(lambda x: np.sum(x**2), [(-5, 5)] * count)
        mc.anneal(problem, 10)
        run, seconds = timed(mc.anneal, problem, 10_000, seed=1)
        _, alone = timed(lambda x=problem.start: [np.sum(x**2) for _ in range(10_000)])
        ends = (f"{energy:.2g}" for energy in (run.energies[0, 0], run.best_energy))
        row(f"{count:,}", f"{100 * seconds:.0f}", f"{100 * alone:.0f}", *ends)
