"""mc.infer beside reddemcee and dynesty, and whether error bars cover.

The four modes showed a fault, and the moves of mc.infer were then revised until they passed. No
other problem here had a part in choosing the package's methods or constants.
"""

import warnings

import numba
import numpy as np

import mcsupport as mc
from benchmarks.timing import header, row, timed
from mcsupport.course.ising import exact_ising
from tests import ising

CENTERS = np.array([[-5.0, -4, 2], [-2, 5, -3], [2, -5, -5], [6, 3, 4]])
WIDTHS, WEIGHTS = np.array([0.15, 0.6, 0.3, 0.9]), np.array([0.1, 0.2, 0.3, 0.4])


def four_modes(x):
    squares = ((x - CENTERS) ** 2).sum(axis=1)
    logs = np.log(WEIGHTS / WIDTHS**3) - squares / (2 * WIDTHS**2)
    return logs.max() + np.log(np.exp(logs - logs.max()).sum()) - 1.5 * np.log(2 * np.pi)


def two_bananas(x):
    """Two Gaussians in four variables, each bent by a shear that keeps its volume."""
    left = ((x[0] + 4) / 0.7) ** 2 + ((x[1] + 5 - (x[0] + 4) ** 2) / 0.1) ** 2
    right = ((x[0] - 4) / 0.7) ** 2 + ((x[1] - 5 + (x[0] - 4) ** 2) / 0.1) ** 2
    rest = ((x[2] - x[3]) / 0.2) ** 2 + (x[3] / 1.5) ** 2
    mixed = np.logaddexp(np.log(0.3) - left / 2, np.log(0.7) - right / 2)
    return mixed - rest / 2 - np.log((2 * np.pi) ** 2 * 0.7 * 0.1 * 0.2 * 1.5)


def two_shells(x):
    """Thin spherical shells in three variables, with radii of 2 and 4."""
    small = np.sqrt(((x + 5) ** 2).sum()) - 2
    large = np.sqrt(((x - 4) ** 2).sum()) - 4
    mixed = np.logaddexp(
        np.log(0.4 / (2**2 + 0.1**2)) - (small / 0.1) ** 2 / 2,
        np.log(0.6 / (4**2 + 0.1**2)) - (large / 0.1) ** 2 / 2,
    )
    return mixed - np.log(4 * np.pi * np.sqrt(2 * np.pi) * 0.1)


def nearest_center(points):
    return (((points[:, None] - CENTERS) / WIDTHS[:, None]) ** 2).sum(axis=2).argmin(axis=1)


#: The likelihood, which integrates to 1; its parameters, each from -10 to 10; its modes' weights.
POSTERIORS = {
    "four modes": (four_modes, 3, WEIGHTS, nearest_center),
    "two shells": (two_shells, 3, [0.4, 0.6], lambda points: (points.sum(axis=1) > -5) * 1),
    "two bananas": (two_bananas, 4, [0.3, 0.7], lambda points: (points[:, 0] > 0) * 1),
}
COMPILED = {name: numba.njit(case[0]) for name, case in POSTERIORS.items()}


def with_infer(log_likelihood, count, seed, steps=None):
    bounds = {f"x{k}": (-10, 10) for k in range(count)}
    run = mc.infer(log_likelihood, bounds, steps=steps, seed=seed)
    return np.transpose([*run.samples.values()]), None, *run.log_evidence


def with_dynesty(log_likelihood, count, seed):
    import dynesty

    rng = np.random.default_rng(seed)
    # On the bananas, a run with its default way of sampling had not ended after eight minutes.
    sample = "rwalk" if log_likelihood.__name__ == "two_bananas" else "auto"
    sampler = dynesty.NestedSampler(
        log_likelihood, lambda u: 20 * u - 10, count, sample=sample, rstate=rng
    )
    sampler.run_nested(print_progress=False)
    results = sampler.results
    return results.samples, results.importance_weights(), results.logz[-1], results.logzerr[-1]


def with_reddemcee(log_likelihood, count, seed):
    import reddemcee

    np.random.seed(seed)  # noqa: NPY002
    # Its ladder must be told to reach the prior, for the evidence.
    betas = np.append(np.geomspace(1, 1e-4, 9), 0)
    sampler = reddemcee.PTSampler(
        16, count, log_likelihood, lambda x: 0.0 if abs(x).max() < 10 else -np.inf, betas=betas
    )
    sampler.run_mcmc(np.random.default_rng(seed).uniform(-10, 10, (10, 16, count)), 1500, 1)
    points = sampler.get_chain(discard=500)[0].reshape(-1, count)
    return points, None, *sampler.get_evidence_ss(discard=500)


def against_peers():
    warnings.simplefilter("ignore")
    header(
        "posterior", "sampler", "runs", "error in the weights", "error in the log evidence",
        "seconds, plain", "seconds, compiled",
    )  # fmt: skip
    samplers = {
        "`mc.infer`": (with_infer, 20),
        "dynesty": (with_dynesty, 4),
        "reddemcee": (with_reddemcee, 4),
    }
    for name, (plain, count, exact, mode_of) in POSTERIORS.items():
        _, compiling = timed(with_infer, numba.njit(plain), count, 0, 100)
        for title, (sample, runs) in samplers.items():
            results = []
            for seed in range(runs):
                (points, weights, log_z, _), seconds = timed(sample, COMPILED[name], count, seed)
                shares = np.bincount(mode_of(points), weights, len(exact))
                misplaced = abs(shares / shares.sum() - exact).sum() / 2
                results.append((misplaced, log_z + count * np.log(20), seconds))
            *errors, seconds = np.transpose(results)
            _, plain_seconds = timed(sample, plain, count, 0)
            errors = (f"{np.sqrt(np.mean(each**2)):.3f}" for each in errors)
            row(name, title, runs, *errors, f"{plain_seconds:.2f}", f"{np.median(seconds):.3f}")
        row(name, "`mc.infer`: compiling, once", "", "", "", "", f"{compiling:.1f}")


def coverage():
    header("problem", "quantity", "within 1.96 errors, of 100", "median error")

    def report(problem, quantity, measured, exact):
        values, errors = np.transpose(measured)
        row(
            problem,
            quantity,
            sum(abs(values - exact) < 1.96 * errors),
            f"{np.nanmedian(errors):.2g}",
        )

    ladder, T = mc.ladders.geometric(1.8, 3.4, 7), 2.3
    lattice, exact, top = ising.problem(10), exact_ising(10, T), exact_ising(10, ladder[-1])
    runs = (mc.temper(lattice, 500_000, temperatures=ladder, seed=seed) for seed in range(100))
    results = [
        (each.mean("energy", T), each.heat_capacity(T), each.log_z(T))
        for each in map(mc.reweight, runs)
    ]
    wanted = {"energy": exact.energy, "heat capacity": exact.heat_capacity}
    for k, (quantity, value) in enumerate((wanted | {"log Z": exact.log_z - top.log_z}).items()):
        report("Ising, 10 × 10, T = 2.3", quantity, [each[k] for each in results], value)

    options = {"temperatures": [0.4, 0.9, 2, 5], "observe": {"x": numba.njit(lambda x: x)}}
    runs = (mc.temper(mc.landscapes.hyman(0.3), 10**5, seed=seed, **options) for seed in range(100))
    x = np.linspace(-2, 2, 40_001)
    exact = np.trapezoid(x * mc.landscapes.density(x, 1.3), x)
    report("f(x), T = 1.3", "x", [mc.reweight(run).mean("x", 1.3) for run in runs], exact)

    for name, (_, count, _, _) in POSTERIORS.items():
        measured = [with_infer(COMPILED[name], count, seed)[2:] for seed in range(100)]
        report(name, "log evidence", measured, -count * np.log(20))
