"""The default temperatures on the kinds of problem where defaults go wrong."""

import math
import re
import warnings

import numba
import numpy as np
import pytest

import mcsupport as mc
from benchmarks import ladders, schedules
from benchmarks.problems.continuous import nudge

SEEDS = range(20)


def energies(name, steps, schedule):
    return schedules.energies(name, steps, schedule, SEEDS)


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("timetable", 10_000),
        ("roster, penalty 1,000", 3000),
        ("roster, penalty 10", 30_000),
        ("coloring, 100 nodes", 2000),
        ("coloring, 100 nodes", 20_000),
        ("flow shop", 2000),
        ("seating plan", 2000),
        ("500 cities, good start", 30_000),
        ("300 cities, good start", 10_000),
        ("200 cities, random start", 30_000),
    ],
)
@pytest.mark.sweep
def test_a_short_anneal_loses_under_half_of_what_a_warm_one_does_to_a_quench(name, steps):
    quench, hot = energies(name, steps, [0]), 3 * schedules.KINDS[name].hottest
    too_warm = energies(name, steps, mc.schedules.geometric(hot, hot / 20))
    its_loss, error = schedules.lead(quench, too_warm)
    assert its_loss > schedules.NOISE * error
    assert schedules.lead(quench, energies(name, steps, None))[0] < its_loss / 2


@pytest.mark.parametrize(
    ("name", "steps", "ends"),
    [
        ("timetable", 100_000, (9.5, 0.95)),
        ("knapsack with a penalty", 20_000, (32, 10)),
        ("knapsack, penalty 20", 10_000, (32, 10)),  # a steep penalty is no hill
        ("Rastrigin, small steps", 50_000, (10, 3.3)),
        ("Rastrigin, 20 variables", 50_000, (10, 3.3)),
        ("Rastrigin, all at once", 20_000, (10, 3.3)),
        ("Alpine with a fence of 1e30", 30_000, (3, 1)),
        ("hills of whole numbers", 20_000, (3.2, 1.1)),
    ],
)
@pytest.mark.sweep
def test_a_longer_anneal_makes_half_the_gain_of_the_best_of_a_sweep(name, steps, ends):
    tried = [0], mc.schedules.geometric(*ends), None
    share, _ = schedules.judge(*(energies(name, steps, schedule) for schedule in tried))
    assert share > 0.5


def test_numbers_at_the_edge_of_a_float_work_or_are_refused():
    def move(x, rng):
        return [x[0] + 0.1 * rng.normal(), math.inf]

    problem = mc.Problem(start=[1.0, math.inf], energy=lambda x: 1e305 * abs(x[0]), move=move)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for sampler in mc.anneal, mc.temper:
            assert abs(sampler(problem, 3000, seed=1).best_state[0]) < 0.01
    with pytest.raises(ValueError, match="coldest must be at most"):
        mc.temper(problem, 1000, coldest=1e308)


@pytest.mark.sweep
def test_atoms_from_random_places_find_the_icosahedron():
    problem = schedules.problem_of("13 atoms")
    starts = 3.6 * np.random.default_rng(0).random((12, 39))
    runs = [mc.anneal(problem, 300_000, start=start, seed=k) for k, start in enumerate(starts)]
    # The next best minimum is at -41.47.
    assert sum(run.best_energy < -44 for run in runs) >= 7
    quenches = [mc.anneal(problem, 300_000, schedule=[0], start=start, seed=1) for start in starts]
    assert sum(run.best_energy < -44 for run in quenches) <= 2


def fenced(fence):
    def energy(x):
        return fence if max(map(abs, x)) > 1 else sum((value - 1.1) ** 2 for value in x)

    return mc.Problem(start=[0.0] * 5, energy=energy, move=nudge(0.3).py_func)


@pytest.mark.parametrize("sampler", [mc.anneal, mc.temper])
@pytest.mark.parametrize("fence", [1e6, 1e30, 1e300, 10**30])
@pytest.mark.slow
def test_a_big_number_for_forbidden_gives_the_run_that_infinity_does(sampler, fence):
    walled, run = (sampler(fenced(value), 3000, seed=1) for value in (math.inf, fence))
    assert np.array_equal(run.energies, walled.energies)
    assert run.best_energy < 0.07


RNG = np.random.default_rng(0)
INPUTS, SAMPLE = RNG.normal(size=40), RNG.normal(3, 2, 40)
OUTCOMES = RNG.random(40) < 1 / (1 + np.exp(-INPUTS))


def logistic_by_numpy(weight):
    p = 1 / (1 + np.exp(-weight * INPUTS))
    return -(OUTCOMES * np.log(p) + (1 - OUTCOMES) * np.log(1 - p)).sum()


def logistic_by_math(weight):
    chances = (1 / (1 + math.exp(-weight * x)) for x in INPUTS.tolist())
    return -sum(
        y * math.log(p) + (1 - y) * math.log(1 - p)
        for y, p in zip(OUTCOMES.tolist(), chances, strict=True)
    )


def step(x, rng):
    return x + rng.normal()


@pytest.mark.parametrize(
    "energy", [logistic_by_numpy, logistic_by_math, numba.njit(logistic_by_numpy)]
)
@pytest.mark.slow
def test_nan_is_forbidden_on_our_rungs_and_an_error_on_the_callers(energy):
    problem = mc.Problem(
        start=0.0, energy=energy, move=numba.njit(step) if hasattr(energy, "py_func") else step
    )
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        run = mc.temper(problem, 10_000, coldest=1, seed=1)
    assert f"{run.undefined:,} of the proposals" in run.cautions[0]
    grid = np.linspace(-2, 5, 700)
    weights = np.exp(-np.array([logistic_by_numpy(weight) for weight in grid]))
    error = mc.diagnostics.standard_error(run.states[0])
    assert run.states[0].mean() == pytest.approx(grid @ weights / weights.sum(), abs=4 * error)
    for given in {"coldest": 1000}, {"temperatures": [1, 1000]}:
        with (
            np.errstate(all="ignore"),
            pytest.raises(ValueError, match=r"NaN|expected a positive input"),
        ):
            mc.temper(problem, 10_000, seed=1, **given)


def beyond_three(fault):
    return mc.Problem(start=0.0, energy=lambda x: fault() if x > 3 else 9 * x * x, move=step)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        *(("log", [0]), ("sqrt", [-1]), ("acos", [2]), ("acosh", [0]), ("atanh", [1])),
        *(("log1p", [-2]), ("pow", [-1, 0.5]), ("gamma", [0]), ("sin", [math.inf]), ("exp", [1e9])),
    ],
)
def test_arithmetic_that_fails_is_forbidden_on_our_rungs_and_is_named(function, arguments):
    problem = beyond_three(lambda: getattr(math, function)(*arguments))
    run = mc.temper(problem, 600, seed=0)
    assert re.search("The last error was (Value|Overflow)Error: .", run.cautions[0])


def test_any_other_error_is_the_users_mistake_and_is_raised():
    with pytest.raises(ValueError, match="typo"):
        mc.temper(beyond_three(lambda: int("typo")), 600, seed=0)


@pytest.mark.slow
def test_the_ladder_of_an_unbounded_posterior_does_not_run_away():
    @numba.njit
    def energy(theta):
        return len(SAMPLE) * theta[1] + ((SAMPLE - theta[0]) ** 2).sum() / 2 * np.exp(-2 * theta[1])

    problem = mc.Problem(start=np.zeros(2), energy=energy, move=nudge(0.3, 2))
    runs = [mc.temper(problem, 30_000, coldest=1, seed=seed) for seed in range(8)]
    # Above T = 40, the size of the sample, the width can grow for ever.
    assert max(run.temperatures[-1] for run in runs) < 100 * len(SAMPLE)
    means = [run.states[0, :, 0].mean() for run in runs]
    assert np.mean(means) == pytest.approx(SAMPLE.mean(), abs=4 * np.std(means) / 8**0.5)


def test_a_ladder_too_long_for_its_run_keeps_its_cold_end_and_says_so():
    problem = mc.tsp.problem(mc.tsp.random_cities(100, seed=9))
    for seed in range(5):
        run = mc.temper(problem, 50_000, seed=seed)
        assert run.temperatures[0] < 0.01 < run.temperatures[-1] < 0.2  # it melts at about 0.3
        assert any("Run longer" in caution for caution in run.cautions)
    assert mc.temper(problem, 20_000, coldest=0.005, seed=1).temperatures[0] == 0.005


@pytest.mark.sweep
def test_on_the_reports_problem_the_ladder_is_within_half_a_point_of_a_hand_made_one():
    ours, hand_made = ladders.gaps_beside_hand_made(100_000, range(4)).T[:2]
    assert ours.mean() < hand_made.mean() + 0.5


def test_recording_does_not_steer_the_defaults(sample):
    problem = mc.tsp.problem(mc.tsp.random_cities(20, seed=1))
    dense, sparse = (sample(problem, 5000, seed=1, record_every=every) for every in (1, 50))
    assert np.array_equal(dense.energies[:, ::50], sparse.energies)
