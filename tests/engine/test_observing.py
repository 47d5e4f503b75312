"""observe= records functions of the state, and changes nothing else."""

import dataclasses
import pickle

import numba
import numpy as np
import pytest

import mcsupport as mc
from tests import ising
from tests.exact import assert_same_run

WALK = mc.Problem(
    start={"x": 0.0},
    energy=lambda s: s["x"] ** 2,
    move=lambda s, rng: {"x": s["x"] + rng.normal()},
)
OF_WALK = {
    "x": lambda s: s["x"],
    "table": lambda s: [[s["x"], 1, 2], [3, 4, -s["x"]]],
    "right": lambda s: s["x"] > 0,
}
SAMPLERS = {
    "metropolis": lambda problem, steps, **more: mc.metropolis(problem, 2.5, steps, **more),
    "anneal": mc.anneal,
    "temper": mc.temper,
}


@pytest.mark.parametrize("sampler", SAMPLERS.values(), ids=SAMPLERS)
def test_the_values_are_those_of_the_records_and_the_run_is_the_same(sampler):
    options = {"seed": 1, "keep_states": True}
    run = sampler(WALK, 3000, observe=OF_WALK, **options)
    xs = np.vectorize(OF_WALK["x"])(run.states)
    tables = [[OF_WALK["table"](state) for state in chain] for chain in run.states]
    np.testing.assert_equal(run.observed, {"x": xs, "table": tables, "right": xs > 0})
    assert_same_run(dataclasses.replace(run, observed={}), sampler(WALK, 3000, **options))


@pytest.mark.slow
def test_compiled_and_plain_observers_agree_through_thinning_and_a_small_buffer():
    observe = {"m": ising.magnetization, "E": ising.energy, "spoils": lambda s: s.fill(0) or 0}
    run = mc.temper(ising.problem(40), 600_000, temperatures=[2, 3], seed=1, observe=observe)
    assert run.states is None
    np.testing.assert_equal(run.observed["E"], run.energies)
    assert run.observed["m"][:, -1].tolist() == [spins.mean() for spins in run.final_states]


@pytest.mark.slow
@pytest.mark.parametrize("compiled", [numba.njit, lambda function: function], ids=["jit", "plain"])
def test_an_array_is_recorded_whole_and_may_not_change_its_shape(compiled):
    options = {"temperatures": [2, 9], "seed": 1, "keep_states": True}
    observe = {"rows": compiled(lambda spins: spins[:2] * 0.5), "m": ising.magnetization}
    run = mc.temper(ising.problem(), 300_000, observe=observe, **options)
    np.testing.assert_equal(run.observed["rows"], run.states[:, :, :2] / 2)
    np.testing.assert_equal(run.observed["m"], run.states.mean(axis=(2, 3)))
    counts = compiled(lambda spins: np.bincount((spins[0] > 0).astype(np.int64)))
    with pytest.raises(ValueError, match=r"gave \(2,\) for the start, and \(1,\) for the state"):
        mc.temper(ising.problem(), 30_000, observe={"counts": counts}, **options)


def test_a_built_in_problem_with_one_number_for_its_state():
    run = mc.metropolis(mc.landscapes.hyman(), 2, 500, seed=1, observe={"square": lambda x: x * x})
    np.testing.assert_equal(run.observed["square"], run.states**2)


def test_a_slow_observable_sets_the_effective_samples():
    # The product of the two spins turns over rarely, though each of them flips all the time.
    problem = mc.Problem(
        start=np.ones(2),
        energy=lambda s: 0.0,
        move=lambda s, rng: s * rng.choice([-1, 1]) * [1, -1 if rng.random() < 0.02 else 1],
    )
    plain = mc.metropolis(problem, 1, 10_000, seed=1)
    run = mc.metropolis(problem, 1, 10_000, seed=1, observe={"product": np.prod})
    assert 100 < run.effective_samples[0] < 400 < 4000 < plain.effective_samples[0]
    assert "the slowest is 'product'" in run.measures()["measured on"]
    both = mc.metropolis(problem, 1, 10_000, seed=1, observe={"both": lambda s: [*s, s.prod()]})
    assert both.effective_samples == run.effective_samples


@pytest.mark.parametrize("sampler", SAMPLERS.values(), ids=SAMPLERS)
def test_saved_loaded_and_resumed(sampler, tmp_path):
    path, options = tmp_path / "run.npz", {"seed": 2, "observe": OF_WALK}
    whole = sampler(WALK, 2000, **options)
    stopped = sampler(WALK, 2000, seconds=1e-6, save=path, **options)
    assert stopped.stopped
    loaded = mc.load(path, WALK)
    np.testing.assert_equal(loaded.observed, stopped.observed)
    with pytest.raises(ValueError, match="pass the same functions as observe="):
        mc.resume(loaded)
    with pytest.raises(ValueError, match=r"observe\['x'\] is not the function"):
        mc.resume(loaded, observe=OF_WALK | {"x": lambda s: s["x"] + 1})
    with pytest.raises(ValueError, match=r"observe\['table'\] is not the function"):
        mc.resume(loaded, observe=OF_WALK | {"table": lambda s: [s["x"], 1]})
    assert_same_run(mc.resume(loaded, observe=dict(reversed(OF_WALK.items()))), whole)
    assert_same_run(mc.resume(pickle.loads(pickle.dumps(stopped))), whole)


def test_steps_can_be_added():
    short, long = (mc.metropolis(WALK, 1, n, seed=3, observe=OF_WALK) for n in (300, 900))
    assert_same_run(mc.resume(short, steps=600), long)


@pytest.mark.parametrize(
    ("observe", "error", "message"),
    [
        (len, TypeError, "observe must name functions"),
        ({"x": 3}, TypeError, "observe must name functions"),
        ({"energy": len}, ValueError, "always recorded"),
        ({"x": lambda s: [1, [2]]}, TypeError, r"observe\['x'\] must return one real number"),
        ({"x": lambda s: np.ones(2, complex)}, TypeError, "or an array of them"),
        ({"x": lambda s: []}, TypeError, "or an array of them"),
        ({"x": lambda s: None}, TypeError, "one real number"),
        ({"x": lambda s: s["y"]}, KeyError, r"raised by observe\['x'\], for the state"),
    ],
)
def test_a_faulty_observer_is_named(observe, error, message):
    with pytest.raises(error, match=message):
        mc.temper(WALK, 10**9, observe=observe)


@pytest.mark.parametrize("seed", range(6))
def test_resume_knows_an_observer_from_one_that_agrees_at_the_start_and_the_best(seed):
    def flip_one(spins, rng):
        spins[rng.integers(12)] *= -1
        return spins

    ring = mc.Problem(start=np.ones(12), energy=lambda s: -s @ np.roll(s, 1), move=flip_one)
    run = mc.metropolis(ring, 1, 400, observe={"m": np.mean}, seed=seed)
    with pytest.raises(ValueError, match="not the function"):
        mc.resume(run, steps=1, observe={"m": lambda spins: spins.mean() ** 2})
    noise = np.random.default_rng(seed)
    noisy = mc.metropolis(ring, 1, 400, observe={"m": lambda _: noise.integers(2)}, seed=seed)
    assert mc.resume(noisy, steps=1).steps == 401
