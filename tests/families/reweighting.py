"""Densities in one variable, whose averages a fine grid gives exactly."""

import dataclasses

import numpy as np

import mcsupport as mc

POINTS, SIGMAS = 20_000, 5
#: An energy, and the range of its variable.
WELLS = {
    "Lennard-Jones": (lambda r: 4 * (r**-12 - r**-6), 0.3, 3),
    "exponential wall": (lambda r: np.exp(-8 * r) + r, -2, 6),
    "harmonic": (lambda r: r**2, -30, 30),
    "long tails": (lambda r: 3 * np.log1p(r**2), -300, 300),
    "double well": (lambda r: 3 * (r**2 - 1) ** 2 + r, -4, 4),
    "steps": (lambda r: np.floor(np.abs(r)) ** 3, -12, 12),
    "deep and narrow": (lambda r: np.abs(r) - 30 * np.exp(-((20 * r - 9) ** 2)), -9, 9),
    "penalty": (lambda r: np.abs(r) + 1e7 * (r > 2), -8, 4),
}


def ladder(rng):
    """From tight to loose, and half of the time with a rung that is as good as infinite."""
    rungs = rng.uniform(0.1, 0.6) * rng.choice([1.1, 1.5, 2.5, 6]) ** np.arange(rng.integers(2, 9))
    return np.append(rungs, 1e9) if rng.random() < 0.5 else rungs


def scores(seed):
    """For each question, how many errors the answer is from the exact one; NaN if refused."""
    rng = np.random.default_rng(seed)
    name = rng.choice(list(WELLS))
    energy, low, high = WELLS[name]
    x = np.linspace(low, high * rng.choice([1, 1, 30]), POINTS)
    states = np.abs(x) ** rng.choice([0, 0, 2, 30])  # as for a radius in 1, 3 or 31 dimensions
    energies, temperatures = energy(x), ladder(rng)
    scale, offset = 10 ** rng.uniform(-6, 6), rng.choice([0, 1e3, -1e6])

    def chances(T):
        weights = states * np.exp(-(energies - energies.min()) / T)
        return weights / weights.sum(), np.log(weights.sum()) - (energies.min() + offset) / T

    # Exact samples, each of which lasts for a few records, as those of a chain do.
    records = rng.choice([2000, 10_000])
    held = np.cumsum(rng.random(records) < rng.choice([1, 0.2])).clip(max=records - 1)
    drawn = np.array([rng.choice(POINTS, records, p=chances(T)[0])[held] for T in temperatures])
    idle = mc.Problem(start=0, energy=float, move=lambda x, rng: x)
    run = dataclasses.replace(
        mc.temper(idle, 0, temperatures=scale * temperatures),
        energies=scale * (energies[drawn] + offset),
        observed={"x": x[drawn]},
    )
    between, found = mc.reweight(run), {}
    for T in np.exp(rng.uniform(*np.log([temperatures[0], min(temperatures[-1], 1e4)]), 3)):
        p, log_z = chances(T)
        mean = p @ energies
        for question, ask, exact in [
            ("energy", lambda T: between.mean("energy", T), scale * (mean + offset)),
            ("x", lambda T: between.mean("x", T), p @ x),
            ("heat capacity", between.heat_capacity, p @ (energies - mean) ** 2 / T**2),
            ("log Z", between.log_z, log_z - chances(temperatures[-1])[1]),
        ]:
            try:
                value, error = ask(scale * T)
            except ValueError:
                value, error = np.nan, 1
            found[f"{name}: {question} at T = {T:.3g}"] = (value - exact) / (error or 1e-300)
    return found


def faults(seed):
    return [f"{key} is {z:.1f} errors off" for key, z in scores(seed).items() if abs(z) > SIGMAS]
