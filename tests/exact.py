"""Small problems with exact answers, and the statistical check that the tests share."""

import dataclasses
from itertools import permutations

import numpy as np

import mcsupport as mc

RECT = np.array([[0, 0], [3, 0], [3, 4], [0, 4]])
RECT_LENGTHS = np.array([14.0, 16.0, 18.0])
BATCHES = 50
SIGMAS = 4.5


def all_lengths(cities):
    """The length of every distinct tour, shortest first."""
    orders = permutations(range(1, len(cities)))
    return np.sort([cities.length([0, *rest]) for rest in orders if rest[0] <= rest[-1]])


def boltzmann(energies, temperature):
    weights = np.exp(-(np.asarray(energies) - np.min(energies)) / temperature)
    return weights / weights.sum()


def errors_off(series, expected):
    """How many standard errors the mean of a correlated series is from its exact value.

    The error comes from batch means, so it owes nothing to the package's own diagnostics.
    """
    series = np.asarray(series, dtype=float)
    means = series[len(series) % BATCHES :].reshape(BATCHES, -1).mean(axis=1)
    error = means.std(ddof=1) / np.sqrt(BATCHES)
    return abs(means.mean() - expected) / max(error, 1 / len(series))


def is_boltzmann(sampled, levels, temperature):
    """Whether each energy level is visited with its exact probability."""
    return all(
        errors_off(np.isclose(sampled, level), share) < SIGMAS
        for level, share in zip(levels, boltzmann(levels, temperature), strict=True)
    )


def assert_same_run(run, other):
    for field in dataclasses.fields(run):
        if field.name not in ("checkpoint", "identity"):  # those hold the time, and chance
            values = [getattr(each, field.name) for each in (run, other)]
            if getattr(values[0], "dtype", None) == np.dtype(object):
                values = [value.tolist() for value in values]
            np.testing.assert_equal(*values, field.name)


def rect_problem(move="reverse"):
    return mc.tsp.problem(mc.tsp.Cities(RECT), move)
