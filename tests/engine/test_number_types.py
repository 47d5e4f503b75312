"""Whole numbers, single precision, huge entries and other ordinary values."""

import dataclasses

import networkx as nx
import numba
import numpy as np
import pandas as pd
import pytest

import mcsupport as mc
from tests.problems import apply_flip, propose_flip, tours


def add_in_place(x, rng):
    x[int(rng.random() * 2)] += rng.normal()
    return x


def apply_addition(x, data, shift):
    x[0] += shift


def square(x):
    return float(x[0] ** 2 + x[1] ** 2)


CUT = {
    "an array": {"start": np.array([12, 1]), "energy": square, "move": add_in_place},
    "compiled": {
        "start": np.array([12, 1]),
        "energy": numba.njit(square),
        "move": numba.njit(add_in_place),
    },
    "a list made an array": {
        "start": [5, 5],
        "energy": square,
        "move": lambda x, rng: add_in_place(np.array(x), rng),
    },
    "in a dict": {
        "start": {"x": np.array([12, 1]), "y": 0.5},
        "energy": lambda state: square(state["x"]),
        "move": lambda state, rng: state | {"x": add_in_place(state["x"], rng)},
    },
    "priced": {
        "start": 12,
        "energy": float,
        "propose": lambda x, data, rng: (shift := rng.normal(), shift),
        "apply": apply_addition,
    },
}


@pytest.mark.parametrize("kind", CUT)
@pytest.mark.parametrize("use", [mc.check, mc.anneal])
def test_a_fraction_stored_among_whole_numbers_is_an_error(kind, use):
    with pytest.raises(TypeError, match=r"whole numbers.*floats"):
        use(mc.Problem(**CUT[kind]), 2000)


def test_a_list_of_whole_numbers_takes_fractions():
    run = mc.anneal(mc.Problem(start=[5, 5], energy=square, move=add_in_place), 3000, seed=1)
    assert 0 < run.best_energy < 0.01


@pytest.mark.parametrize("returned", [float, np.float32])
@pytest.mark.parametrize("wrap", [lambda function: function, lambda function: function.py_func])
@pytest.mark.slow
def test_a_single_precision_model_passes_and_its_mistakes_do_not(returned, wrap):
    upper = np.triu(np.random.default_rng(1).normal(size=(40, 40)), 1).astype(np.float32)
    problem = mc.Problem(
        start=np.ones(40, np.float32),
        energy=lambda spins: returned(-spins @ upper @ spins),
        propose=wrap(propose_flip),
        apply=wrap(apply_flip),
        data=upper + upper.T,
    )
    assert mc.check(problem).moves == 1000
    assert not mc.anneal(problem, 10_000, seed=1).drifted
    assert not mc.metropolis(problem, 50, 10_000, seed=1).drifted
    with pytest.raises(ValueError, match="disagrees with a recount"):
        mc.check(dataclasses.replace(problem, data=1.001 * problem.data))


@pytest.mark.parametrize("offset", [100_000, 100_000.75, 100_000.1])
def test_the_look_of_an_energy_does_not_widen_the_tolerance(offset):
    problem = mc.Problem(
        start=0.0,
        energy=lambda x: offset + x,
        propose=lambda x, data, rng: (-(shift := rng.uniform(-0.1, 0.1)), shift),
        apply=apply_addition,
    )
    with pytest.raises(ValueError, match="sign is wrong"):
        mc.check(problem)


def test_a_graph_is_a_state():
    def rewire(graph, rng):
        edge = rng.choice(6, 2, replace=False).tolist()
        (graph.remove_edge if graph.has_edge(*edge) else graph.add_edge)(*edge)
        return graph

    problem = mc.Problem(
        start=nx.path_graph(6), energy=lambda g: sum(d**2 for _, d in g.degree), move=rewire
    )
    assert mc.check(problem, 100).idle == 0
    assert "effective samples" in repr(mc.metropolis(problem, 3, 300, seed=1))
    with pytest.raises(ValueError, match="never moves"):
        mc.check(dataclasses.replace(problem, move=lambda graph, rng: graph), 10)


def test_a_built_in_problem_with_the_wrong_apply_is_caught():
    mixed = dataclasses.replace(tours(30, 1), apply=tours(30, 1, move="exchange").apply)
    with pytest.raises(ValueError, match="disagrees with a recount"):
        mc.metropolis(mixed, 0.1, 10_000, seed=1)


def test_rounding_under_huge_distances_is_caught():
    upper = np.triu(np.random.default_rng(0).random((30, 30)), 1)
    table = np.where(upper + upper.T > 0.7, 1e15, upper + upper.T)
    problem = mc.tsp.problem(mc.tsp.Cities.from_matrix(table))
    with pytest.warns(UserWarning, match="drifted.*infinity"):
        run = mc.anneal(problem, 100_000, schedule=mc.schedules.geometric(1e16, 0.01), seed=1)
    assert run.best_energy == problem.energy(run.best_state)


@pytest.mark.parametrize("wrap", [numba.njit, lambda function: function], ids=["jit", "plain"])
@pytest.mark.slow
def test_an_energy_may_be_an_array_of_one_number(wrap):
    move = wrap(lambda x, rng: x + rng.normal())
    problem = mc.Problem(start=np.ones(1), energy=wrap(lambda x: x * x), move=move)
    assert mc.check(problem).moves == 1000
    assert mc.anneal(problem, 2000, seed=1).best_energy < 1e-3
    with pytest.raises(TypeError, match="one number"):
        mc.anneal(dataclasses.replace(problem, start=np.ones(2)), 10)


def test_a_data_frame_with_an_empty_cell_is_a_state():
    def move(frame, rng):
        frame.loc[0, "hours"] += rng.normal()
        return frame

    start = pd.DataFrame({"hours": [3.0, np.nan], "who": ["a", None]})
    problem = mc.Problem(start=start, energy=lambda frame: frame["hours"].abs().sum(), move=move)
    assert mc.check(problem, 30).idle == 0
    assert "4 numbers" in mc.metropolis(problem, 1, 200, seed=1).measures()["measured on"]
