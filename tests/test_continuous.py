"""Problems in real variables: their samples, their minima, and bad input."""

import math
import sys

import numba
import numpy as np
import pytest

import mcsupport as mc
from tests.exact import SIGMAS, assert_same_run, errors_off
from tests.notebooks import ROOT

SCALES = np.array([1e-4, 1e3])
BOUNDS = [(-0.01, 0.02), (-1e5, 2e5)]


def ridge(x):
    """A Gaussian with a correlation of 0.9998, in variables whose scales differ by 1e7."""
    a, b = x / SCALES
    return ((a - b) / 0.02) ** 2 / 2 + ((a + b) / 2) ** 2 / 2


def rastrigin(x):
    return np.sum((x - 1) ** 2 + 10 - 10 * np.cos(2 * np.pi * (x - 1)))


def slope_is_boltzmann():
    """Much of this distribution lies against a bound, where moves wrap around."""
    problem = mc.continuous(lambda x: x[0] + 3 * x[1], [(0, 4), (0, 1)])
    run = mc.temper(problem, 40_000, temperatures=[1, 3], seed=1)
    means = 1 - 4 / np.expm1(4), 1 / 3 - 1 / np.expm1(3)
    return all(errors_off(run.states[0, 1000:, k], means[k]) < SIGMAS for k in range(2))


def test_samples_are_boltzmann():
    assert slope_is_boltzmann()


def test_that_test_catches_a_move_that_stops_at_the_bounds(monkeypatch):
    module = sys.modules["mcsupport.real_variables"]
    monkeypatch.setattr(module, "_displace", module._displace.py_func)
    monkeypatch.setattr(module, "wrap", lambda trial, box: trial.clip(*box, out=trial))
    assert not slope_is_boltzmann()


def test_a_narrow_ridge_is_sampled_well():
    run = mc.metropolis(mc.continuous(ridge, BOUNDS), 1, 50_000, seed=1)
    assert run.effective_samples[0] > 300
    assert errors_off(run.energies[0, 1000:], 1) < SIGMAS
    assert errors_off((run.states[0, 1000:, 1] / SCALES[1]) ** 2, 1) < SIGMAS


def test_the_move_stops_adapting_with_the_burn_in():
    def shape(run):
        return run.checkpoint.data["simulation"]["prepared"][0][2]

    problem = mc.continuous(ridge, BOUNDS)
    short, long = (mc.metropolis(problem, 1, steps, seed=1) for steps in (1000, 2000))
    assert not np.array_equal(shape(short), shape(long))
    np.testing.assert_equal(shape(mc.resume(short, steps=1000)), shape(short))


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_annealing_reaches_the_bottom_in_any_units(scale):
    problem = mc.continuous(lambda x: scale * rastrigin(x), [(-5, 5)] * 4)
    assert mc.anneal(problem, 10_000, seed=1).best_energy < 1e-9 * scale
    problem = mc.continuous(lambda x: scale * ridge(x), BOUNDS)
    assert mc.anneal(problem, 10_000, seed=1).best_energy < 1e-9 * scale


def test_a_thousand_variables():
    problem = mc.continuous(lambda x: x @ x, [(-5, 5)] * 1000)
    assert mc.anneal(problem, 10_000, seed=1).best_energy < 1e-3 * problem.energy(problem.start)


def test_a_step_that_uses_only_some_rows_of_the_shape_keeps_samples_boltzmann():
    problem = mc.continuous(lambda x: x @ x / 2, [(-9, 9)] * 80, start=np.ones(80))
    assert errors_off(mc.metropolis(problem, 1, 200_000, seed=1).energies[0, 1000:], 40) < SIGMAS


@pytest.mark.parametrize("seed", range(3))
def test_in_a_long_curved_valley_the_run_says_that_it_is_not_done_and_its_advice_works(seed):
    """A thermistor's resistance, as in Meyer's problem, but with no noise."""
    times = 50.0 + 5 * np.arange(16)

    def misfit(b):
        return np.sum(
            (b[0] * np.exp(b[1] / (times + b[2])) - 0.006 * np.exp(6000 / (times + 350))) ** 2
        )

    problem = mc.continuous(misfit, [(0, 1), (1000, 10_000), (100, 1000)])
    short = mc.anneal(problem, 10_000, seed=seed)
    assert short.best_energy > 1
    assert "still falling" in short.cautions[0]
    assert mc.metropolis(problem, 0, 50_000, start=short.best_state, seed=seed).best_energy < 1e-6


def test_a_line_search_never_lands_on_a_bound():
    problem = mc.continuous(lambda x: (x[0] + 1) ** 2 - 1e-6 * math.log(x[0]), [(0, 1)])
    assert mc.anneal(problem, 3000, seed=1).best_state == pytest.approx([5e-7], rel=0.01)


def test_the_start_is_never_where_the_energy_is_nan():
    problem = mc.continuous(lambda x: x[0] if x[0] < 0.1 else np.nan, [(0, 1)])
    assert problem.start[0] < 0.1


def test_runs_that_the_earlier_move_made_go_on():
    problem, folder = mc.continuous(ridge, BOUNDS), ROOT / "tests/saved/continuous"
    annealed = mc.resume(mc.load(folder / "format-1-anneal.npz", problem))
    assert (annealed.steps, annealed.stopped) == (3000, None)
    assert annealed.best_energy < 1e-5
    sampled = mc.load(folder / "format-1-metropolis.npz", problem)
    longer = mc.resume(sampled, steps=20_000, observe={"a": lambda x: x[0]})
    assert longer.acceptance == pytest.approx(sampled.acceptance, rel=0.1)  # it kept its steps


def test_the_default_ladder_spans_the_barrier():
    problem = mc.continuous(lambda x: 5 * (x[0] ** 2 - 1) ** 2 + x[0], [(-3, 3)])
    cold, *_, hot = mc.temper(problem, 5000, seed=1).temperatures
    assert cold < 0.2 < 2 < hot


def test_the_energy_sees_only_the_box_and_every_call_is_counted():
    seen = []

    def energy(x):
        seen.append(x.copy())
        x[:] = 9  # which must do no harm
        return np.inf if seen[-1][1] > 0.5 else -seen[-1][0]

    run = mc.anneal(mc.continuous(energy, [(2, 3), (0, 1)]), 3000, seed=1)
    assert ((np.array(seen) >= [2, 0]) & (np.array(seen) <= [3, 1])).all()
    assert run.proposals <= len(seen) < run.proposals + 30
    assert run.best_energy == pytest.approx(-3, abs=1e-6)


@pytest.mark.parametrize("steps", [0, 1, 7, 99, 101])
def test_a_tiny_run_or_a_flat_energy(steps):
    for energy in rastrigin, lambda x: 0:
        assert mc.anneal(mc.continuous(energy, [(0, 1)]), steps, seed=1).steps == steps


def test_saved_and_resumed(tmp_path):
    problem, path = mc.continuous(rastrigin, [(-5, 5)] * 3), tmp_path / "run.npz"
    assert mc.anneal(problem, 5000, seed=1, target=1e-6, save=path).stopped
    assert_same_run(mc.resume(mc.load(path, problem)), mc.anneal(problem, 5000, seed=1))


@pytest.mark.slow
def test_compiled_and_plain_runs_are_the_same():
    def energy(x):
        return (x[0] * x[0] - 2) * (x[0] * x[0] - 2) + abs(x[1] - x[0])

    plain, compiled = (mc.continuous(f, [(-3, 3)] * 2) for f in (energy, numba.njit(energy)))
    assert mc.check(compiled).compiled
    assert_same_run(mc.anneal(plain, 3000, seed=1), mc.anneal(compiled, 3000, seed=1))


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ([(0, 1), (2, 1)], r"bounds\[1\] must be finite, with low below high, not \(2, 1\)"),
        ([(0, np.inf)], "must be finite"),
        ([(0, None)], "must be finite"),
        ([(1, 1)], "low below high"),
        ((0, 1), "a pair"),
        ([(0, 1), (0, 1, 2)], "a pair"),
        ([], "a pair"),
    ],
)
def test_bad_bounds(bounds, message):
    with pytest.raises(ValueError, match=message):
        mc.continuous(rastrigin, bounds)


def test_bad_energies_and_starts():
    with pytest.raises(ValueError, match="within the bounds"):
        mc.anneal(mc.continuous(rastrigin, [(0, 1)]), 10, start=[2])
    with pytest.raises(ValueError, match="give start="):
        mc.continuous(lambda x: np.inf, [(0, 1)])
    partly = mc.continuous(lambda x: np.nan if x[0] > 0.9 else -x[0], [(0, 1)], start=[0.5])
    with pytest.raises(ValueError, match=r"NaN .* the last trial was array\(\[0\.9"):
        mc.anneal(partly, 1000, seed=1)
