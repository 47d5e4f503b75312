"""Valleys with one minimum at a planted point: rotated, bent, and on unlike scales."""

import numpy as np
import scipy

import mcsupport as mc

VARIABLES = 1, 2, 3, 5, 10, 30, 100, 300, 1000
FAR, NEAR = 1e-2, 1e-6  # from the minimum in the worst variable, as shares of its range


def valley(rng, count):
    """The energy, the bounds and the minimum."""
    widths = 10 ** rng.uniform(-1, 1, count) ** rng.choice([1, 1, 3]) * 10 ** rng.uniform(-5, 5)
    lows = widths * rng.uniform(-2, 2, count)
    bottom = lows + widths * rng.uniform(0.1, 0.9, count)
    stiffness = rng.choice([1, 3, 30, 300]) ** rng.random(count)
    order, is_rotated, bend = rng.permutation(count), rng.random() < 0.6, rng.choice([0, 0, 3])
    power, unit, offset = rng.choice([1, 1, 0.5]), 10 ** rng.uniform(-9, 9), rng.choice([0, 10])

    def energy(x):
        y = ((x - bottom) / widths)[order]
        y = scipy.fft.dct(y, norm="ortho") if is_rotated else y  # a rotation that is cheap
        y[1:] += bend * y[:-1] ** 2
        return unit * (np.sum((stiffness * y) ** 2) ** power + offset)

    return energy, np.column_stack([lows, lows + widths]), bottom


def outcome(seed):
    """How far the best state is from the minimum, and the run."""
    rng = np.random.default_rng(seed)
    energy, bounds, bottom = valley(rng, VARIABLES[seed % len(VARIABLES)])
    run = mc.anneal(mc.continuous(energy, bounds), rng.choice([3000, 20_000]), seed=seed)
    return (abs(run.best_state - bottom) / np.ptp(bounds, axis=1)).max(), run


def faults(seed):
    distance, run = outcome(seed)
    if distance > FAR and not any("still falling" in caution for caution in run.cautions):
        return [f"it ends {distance:.1g} of a range from the minimum, and does not say so"]
    return run.cautions if distance < NEAR else []
