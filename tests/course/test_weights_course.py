"""The exact solution and the self-checks of Chapters 14 and 15."""

import numpy as np
import pytest
import scipy

from mcsupport import course
from tests import ising


@pytest.mark.parametrize("temperature", [1, 2, 2 / np.log(1 + np.sqrt(2)), 3, 10])
def test_kaufmans_formula_against_all_the_states(temperature):
    energy, _, capacity, log_z = ising.exact(temperature)
    assert course.exact_ising(4, temperature) == pytest.approx((log_z, energy, capacity), 1e-5)


def test_a_large_lattice_has_onsagers_critical_energy():
    energy = course.exact_ising(500, 2 / np.log(1 + np.sqrt(2))).energy
    assert energy / 500**2 == pytest.approx(-np.sqrt(2), abs=0.002)


def reweighted(gap=lambda old, new: 1 / old - 1 / new, weights=scipy.special.softmax):
    return lambda values, energies, old, new: weights(gap(old, new) * energies) @ values


def log_mean(exponents):
    return scipy.special.logsumexp(exponents, b=1 / len(exponents))


def stones(step=log_mean, hotter=1):
    return lambda energies, betas: sum(
        step((betas[k + 1] - betas[k]) * energies[k + hotter]) for k in range(len(betas) - 1)
    )


@pytest.mark.parametrize(
    ("name", "function", "message"),
    [
        ("reweighting", reweighted(), "Passed"),
        ("reweighting", reweighted(lambda old, new: 1 / new - 1 / old), "sign is flipped"),
        ("reweighting", reweighted(lambda old, new: -1 / new), "Divide it out"),
        ("reweighting", reweighted(lambda old, new: new - old), "gap in 1/T"),
        ("reweighting", reweighted(weights=lambda x: np.exp(x) / len(x)), "sum of the weights"),
        ("reweighting", reweighted(weights=lambda x: np.exp(x) / np.exp(x).sum()), "overflows"),
        ("stepping_stones", stones(), "Passed"),
        ("stepping_stones", stones(hotter=0), "hotter rung"),
        ("stepping_stones", stones(lambda x: log_mean(-x)), "sign of the exponent"),
        ("stepping_stones", stones(np.mean), "Average the weights first"),
        ("stepping_stones", stones(scipy.special.logsumexp), "not their sum"),
        ("stepping_stones", stones(lambda x: np.log(np.exp(x).mean())), "overflows"),
    ],
)
def test_each_answer_gets_its_verdict(name, function, message):
    verdict = getattr(course.check, name)(function)
    assert message in verdict.message
    assert verdict.passed == (message == "Passed")
