"""Reweighting against exact answers, and its refusals."""

import dataclasses

import numpy as np
import pytest
import scipy

import mcsupport as mc
from tests import ising
from tests.exact import SIGMAS, boltzmann

LADDER = [1.5, 2.1, 2.9, 4.5]


def harmonic(dimensions, ladder, memory=0.0, seed=0, offset=0.0, scale=1.0, records=4000):
    """A run of exact samples from a harmonic well, with a chosen autocorrelation."""
    rng, ladder = np.random.default_rng(seed), np.array(ladder, dtype=float)
    x = rng.normal(size=(records, len(ladder), dimensions))
    for time in range(1, records):
        x[time] = memory * x[time - 1] + np.sqrt(1 - memory**2) * x[time]
    energies = scale * (ladder * (x**2).sum(axis=2) / 2).T + offset
    problem = mc.Problem(start=0, energy=float, move=lambda x, rng: x)
    run = mc.temper(problem, 0, temperatures=ladder * scale)
    return dataclasses.replace(run, energies=energies, observed={"x": x[:, :, 0].T})


def errors_off(run, temperature):
    between = mc.reweight(run)
    values, errors = np.transpose(
        [
            between.mean("energy", temperature),
            between.mean("|m|", temperature),
            between.heat_capacity(temperature),
            between.log_z(temperature),
        ]
    )
    return (values - ising.exact(temperature) + [0, 0, 0, ising.exact(LADDER[-1])[3]]) / errors


def ising_run(seed, steps=100_000):
    observe = {"|m|": ising.order}
    return mc.temper(ising.problem(), steps, temperatures=LADDER, seed=seed, observe=observe)


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e9, 1), (0, 1e-9), (-3e12, 1e7)])
def test_a_harmonic_well_in_any_units(offset, scale):
    between = mc.reweight(harmonic(12, [1, 1.5, 2.2, 3.3], offset=offset, scale=scale))
    T = np.array([1, 1.2, 2.7]) * scale
    log_z = 6 * np.log(T / (3.3 * scale)) - offset * (1 / T - 1 / (3.3 * scale))
    for (value, error), exact in [
        (between.mean("energy", T), 6 * T + offset),
        (between.heat_capacity(T), 6),
        (between.log_z(T), log_z),
    ]:
        assert (abs(value - exact) < SIGMAS * error).all()
    assert (between.heat_capacity(T).error < 0.25).all()
    assert between.log_z(3.3 * scale) == (0, 0)


@pytest.mark.sweep
def test_error_bars_cover_on_the_ising_model():
    scores = np.array([errors_off(ising_run(seed), 2.45) for seed in range(100)])
    # For 100 normal scores, the root mean square is 1 ± 0.07.
    assert np.sqrt(np.mean(scores**2, axis=0)) == pytest.approx(1, abs=0.25)


@pytest.mark.slow
def test_the_comparison_catches_samples_from_temperatures_that_are_three_percent_off():
    run = ising_run(1, 2_000_000)
    assert abs(errors_off(run, 2.45)).max() < SIGMAS
    wrong = dataclasses.replace(run, temperatures=run.temperatures * 1.03)
    assert abs(errors_off(wrong, 2.45)).min() > SIGMAS


def test_errors_allow_for_autocorrelation():
    # The energy's autocorrelation time is (1 + memory^2) / (1 - memory^2), which is 9.5.
    quick, slow = (mc.reweight(harmonic(4, [1], memory, records=20_000)) for memory in (0, 0.9))
    assert quick.mean("energy", 1).error == pytest.approx(np.sqrt(2 / 18_000), rel=0.4)
    assert slow.mean("energy", 1).error == pytest.approx(np.sqrt(9.5 * 2 / 18_000), rel=0.4)


def test_a_gap_is_refused_and_the_rest_is_not():
    between = mc.reweight(harmonic(200, [1, 1.1, 4, 4.4]))
    for T in 1.05, 1.1, 4.2:
        value, error = between.mean("energy", T)
        assert abs(value - 100 * T) < SIGMAS * error
    assert between.log_z(4).value == pytest.approx(-100 * np.log(1.1), abs=0.1)
    for ask in lambda: between.mean("energy", 2), lambda: between.log_z(1):
        with pytest.raises(ValueError, match=r"don't cover the gap from T = 1\.1 to 4"):
            ask()


def test_refusals():
    run = harmonic(3, [1, 2])
    between = mc.reweight(run)
    broken = dataclasses.replace(run, observed={"x": run.energies * np.nan})
    wells = mc.landscapes.hyman()
    for message, ask in {
        "outside the ladder": lambda: between.heat_capacity([1.5, 2.01]),
        "don't cover T = 0.99": lambda: between.log_z(0.99),
        "temperature must be finite": lambda: between.log_z(np.nan),
        "one of 'energy', 'x'": lambda: between.mean("m", 1),
        "NaN or infinite": lambda: mc.reweight(broken).mean("x", 1),
        "fewer than 50 independent": lambda: mc.reweight(harmonic(3, [1], 0.999)).mean("x", 1),
        "64 records": lambda: mc.reweight(mc.metropolis(wells, 1, 10)),
        "not Boltzmann samples": lambda: mc.reweight(mc.anneal(wells, 1000)),
        "above zero": lambda: mc.reweight(mc.metropolis(wells, 0, 1000)),
    }.items():
        with pytest.raises(ValueError, match=message):
            ask()


def test_a_measurement_prints_with_its_error():
    measured = mc.Measurement(1.23456789, 0.0123)
    assert (str(measured), f"{measured:.2f}") == ("1.23457 ± 0.012", "1.23 ± 0.01")


def test_a_very_hot_rung_does_not_hide_the_cold_end():
    """One Lennard-Jones distance. Its energy reaches 7e6, but at T = 20 stays below 200."""

    def energy(r):
        return 4 * (r**-12 - r**-6)

    problem = mc.continuous(lambda x: energy(x[0]), [(0.3, 3)])
    run = mc.temper(problem, 20_000, temperatures=[0.2, 0.5, 1, 2, 1e9], seed=1)
    energies = energy(np.linspace(0.3, 3, 100_000))
    value, error = mc.reweight(run).mean("energy", 20)
    assert abs(value - boltzmann(energies, 20) @ energies) < SIGMAS * error < 0.3


def test_the_mean_of_a_histogram_is_the_exact_distribution_between_the_rungs():
    run, edges, T = harmonic(3, [1, 1.6, 2.6], memory=0.5), np.array([-1, 0, 0.5, 2]), [1.2, 2.2]
    x = run.observed["x"] * np.sqrt(run.temperatures)[:, None]
    below = np.stack([x[..., None] < edges, x[..., None] > edges], axis=2).astype(float)
    between = mc.reweight(
        dataclasses.replace(run, observed={"table": below, "one": below[..., 1, 3]})
    )
    value, error = between.mean("table", T)
    exact = scipy.stats.norm.cdf(edges / np.sqrt(T)[:, None])
    assert value.shape == error.shape == (2, 2, 4)
    assert (abs(value - np.stack([exact, 1 - exact], axis=1)) < SIGMAS * error).all()
    assert (abs(value[::-1, 0] - exact) > SIGMAS * error[:, 0]).any()  # the other temperature's
    np.testing.assert_equal(between.mean("table", 2.2), (value[1], error[1]))
    assert between.mean("one", 2.2) == (value[1, 1, 3], error[1, 1, 3])
