"""What a Run promises: budgets, seeds, records and the best state."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcsupport as mc
from mcsupport.engine import simulation
from tests.exact import RECT, rect_problem

TOURS = mc.tsp.problem(mc.tsp.random_cities(30, seed=1))
SAMPLERS = {
    "metropolis": lambda problem, steps, **more: mc.metropolis(problem, 0.1, steps, **more),
    "anneal": lambda problem, steps, **more: mc.anneal(problem, steps, schedule=[1, 0.1], **more),
    "temper": lambda problem, steps, **more: mc.temper(
        problem, steps, temperatures=[0.05, 0.1, 0.2], **more
    ),
}


@pytest.fixture(params=SAMPLERS)
def sample(request):
    return SAMPLERS[request.param]


def test_no_steps_returns_the_start(sample):
    run = sample(TOURS, 0, seed=1)
    assert run.proposals == 0
    assert np.array_equal(run.best_state, TOURS.start)
    assert run.record_steps.tolist() == [0]
    assert "none tried" in repr(run)


@pytest.mark.parametrize("steps", [1, 7, 1000])
def test_proposals_are_counted_exactly(sample, steps):
    calls = []
    counted = mc.Problem(start=0, energy=abs, move=lambda x, rng: calls.append(x) or x + 1)
    run = sample(counted, steps, seed=1)
    assert len(calls) == run.proposals == steps * len(run.energies)


def test_the_best_state_survives_a_hot_run():
    start = mc.tsp.optimum(mc.tsp.random_cities(30, seed=1))
    untouched = start.copy()
    run = mc.metropolis(TOURS, 100, 10_000, start=start, seed=1)
    assert np.array_equal(run.best_state, untouched)
    assert np.array_equal(start, untouched)
    assert run.energies[0, -1] > 2 * run.best_energy


@given(
    sampler=st.sampled_from(sorted(SAMPLERS)),
    steps=st.integers(0, 3000),
    every=st.integers(1, 500),
    seed=st.integers(0, 2**32),
)
def test_recording_changes_nothing(sampler, steps, every, seed):
    full = SAMPLERS[sampler](TOURS, steps, seed=seed, record_every=1)
    sparse = SAMPLERS[sampler](TOURS, steps, seed=seed, record_every=every)
    assert np.array_equal(sparse.energies, full.energies[:, ::every])
    assert np.array_equal(sparse.states, full.states[:, ::every])
    assert sparse.best_energy == pytest.approx(full.energies.min())
    assert sparse.best_energy == TOURS.energy(sparse.best_state)
    assert np.array_equal(sparse.final_states, full.states[:, -1])


def test_recorded_energies_are_those_of_the_recorded_states(sample):
    run = sample(TOURS, 200_000, seed=2, record_every=1000)
    recounted = np.apply_along_axis(TOURS.energy, 2, run.states)
    assert run.energies == pytest.approx(recounted, rel=1e-10)


def test_a_large_best_state_is_found_by_replay(sample, monkeypatch):
    copied = sample(TOURS, 50_000, seed=3)
    monkeypatch.setattr(simulation, "LARGE_STATE", 0)
    monkeypatch.setattr(simulation, "COPY_SECONDS", 1)
    assert np.array_equal(sample(TOURS, 50_000, seed=3).best_state, copied.best_state)


def test_records_are_bounded_by_default():
    assert mc.metropolis(TOURS, 0.1, 3_000_001, seed=1).energies.shape[1] <= 10_001


def test_zero_temperature_only_descends():
    run = mc.metropolis(rect_problem(), 0, 200, start=[0, 2, 1, 3], seed=1)
    assert run.best_energy == 14
    assert (np.diff(run.energies) <= 0).all()


def test_annealing_follows_its_schedule():
    run = mc.anneal(TOURS, 6, schedule=[3, 2, 0], seed=1)
    assert run.record_temperatures.tolist() == [[3, 3, 3, 2, 2, 0, 0]]


@pytest.mark.parametrize("move", ["reverse", "exchange"])
@pytest.mark.parametrize(
    ("points", "length"),
    [
        ([[1, 1]], 0),
        ([[0, 0], [3, 4]], 10),
        ([[0, 0], [3, 0], [3, 4]], 12),
        ([[2, 2]] * 5, 0),
        (RECT * 0.01, 0.14),
    ],
)
def test_tiny_sets_of_cities(sample, move, points, length):
    run = sample(mc.tsp.problem(mc.tsp.Cities(points), move), 100, seed=1)
    assert run.best_energy == pytest.approx(length)


def test_chains_at_one_temperature_differ_and_share_no_memory():
    run = mc.temper(TOURS, 1000, temperatures=[0.1] * 4, swaps="none", seed=1)
    assert len({row.tobytes() for row in run.energies}) == 4
    swapped = mc.temper(TOURS, 1000, temperatures=[0.1] * 4, seed=1)
    assert swapped.swap_rates.tolist() == [1, 1, 1]
    assert len({state.tobytes() for state in swapped.final_states}) == 4


@pytest.mark.parametrize(
    ("swaps", "changed"), [("one-pair", [2] * 4), ("even-odd", [6, 4, 6, 4]), ("none", [0] * 4)]
)
def test_schemes_try_the_pairs_they_promise(swaps, changed):
    options = {"swap_every": 5, "record_every": 5, "swaps": swaps}
    run = mc.temper(TOURS, 20, temperatures=[1] * 6, seed=1, **options)
    assert (np.diff(run.replicas) != 0).sum(axis=0).tolist() == changed
    assert (np.arange(6) == np.take_along_axis(run.replicas, run.replica_paths, 0).T).all()


SCRIPT = """
import mcsupport as mc
cities = mc.tsp.random_cities(20, seed=1, metric="torus")
for problem in mc.tsp.problem(cities), mc.tsp.problem(cities, "exchange"), mc.landscapes.hyman():
    run = mc.temper(problem, 2000, temperatures=[0.1, 0.5, 2], seed=9)
    print(run.energies.round(9).tolist(), run.round_trips)
"""


@pytest.mark.slow
def test_one_seed_gives_one_run_in_any_process_compiled_or_not():
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", SCRIPT], env=os.environ | {"NUMBA_DISABLE_JIT": flag}
        )
        for flag in "01"
    }
    assert len(outputs) == 1


@pytest.mark.slow
def test_repeat_equals_a_serial_loop():
    def experiment(seed):
        return mc.metropolis(TOURS, 0.1, 1000, seed=seed).energies.tolist()

    serial = [experiment(seed) for seed in range(6)]
    assert mc.repeat(experiment, range(6), workers=2) == serial
    assert serial[0] != serial[1]


def bowl(x):
    return (x[0] - 1) ** 2 + x[1] ** 2


def nudge_in_place(x, rng):
    x[int(rng.random() * 2)] += rng.random() - 0.5
    return x


@pytest.mark.slow
def test_plain_and_compiled_functions_give_the_same_run(sample):
    start = np.zeros(2)
    plain = mc.Problem(start=start, energy=bowl, move=nudge_in_place)
    compiled = mc.Problem(start=start, energy=numba.njit(bowl), move=numba.njit(nudge_in_place))
    first, second = sample(plain, 500, seed=1), sample(compiled, 500, seed=1)
    assert first.states == pytest.approx(second.states)
    assert first.best_energy == bowl(first.best_state) < 0.1
    assert start.tolist() == [0, 0]


def test_a_state_can_be_any_object():
    def rename(state, rng):
        state["letters"][rng.integers(3)] = "abc"[rng.integers(3)]
        return state

    start = {"letters": ["c", "c", "c"]}
    problem = mc.Problem(start=start, energy=lambda s: -s["letters"].count("a"), move=rename)
    assert mc.metropolis(problem, 0.1, 200, seed=1).best_state == {"letters": ["a", "a", "a"]}
    assert start == {"letters": ["c", "c", "c"]}


@pytest.mark.slow
def test_a_compiled_start_typed_as_an_integer_is_not_rounded():
    energy = numba.njit(lambda x: (x - 0.4) ** 2)
    move = numba.njit(lambda x, rng: x + rng.random() - 0.5)
    run = mc.metropolis(mc.Problem(start=0, energy=energy, move=move), 0.01, 2000, seed=1)
    assert run.best_state == pytest.approx(0.4, abs=0.01)
