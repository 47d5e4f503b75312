"""Large steps, and the solver built on them."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcsupport as mc
from mcsupport.tsp.metrics import METRICS
from mcsupport.tsp.solver import alpha_nearness, crossover, greedy
from mcsupport.tsp.solver.preprocessing import preprocess
from tests.exact import RECT


def cities_under(metric, count, seed):
    rng = np.random.default_rng(seed)
    if metric == "matrix":  # with no geometry at all: not even the triangle inequality holds
        upper = np.triu(rng.integers(1, 1000, (count, count)), 1)
        return mc.tsp.Cities.from_matrix(upper + upper.T)
    scale = {"torus": 1, "great-circle": 80, "GEO": 80}.get(metric, 1000)
    return mc.tsp.Cities(scale * rng.random((count, 2)), metric)


@pytest.mark.parametrize("metric", METRICS)
def test_the_proven_optimum_is_found_under_every_metric(metric):
    cities = cities_under(metric, 45, seed=1)
    run = mc.tsp.solve(cities, steps=3000, seed=1)
    assert run.best_energy == cities.length(run.best_state)
    assert run.best_energy == pytest.approx(cities.length(mc.tsp.optimum(cities)))
    assert run.proposals == 3000
    assert run.optimization_only


@given(
    count=st.integers(4, 60),
    metric=st.sampled_from(["MAN_2D", "torus", "matrix"]),
    seed=st.integers(0, 99),
)
def test_a_large_step_is_priced_exactly_and_leaves_the_tour_as_it_was(count, metric, seed):
    problem = preprocess(cities_under(metric, count, seed), None, math.inf).problem
    run = mc.anneal(problem, 100, schedule=[1e9], seed=seed, keep_states=True)
    assert run.energies[0] == pytest.approx([problem.energy(tour) for tour in run.states[0]])


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), min_size=1, max_size=14))
def test_tiny_coincident_and_collinear_cities(points):
    cities = mc.tsp.Cities(points)
    shortest = cities.length(mc.tsp.optimum(cities))
    assert mc.tsp.solve(cities, steps=300, seed=1).best_energy == pytest.approx(shortest)
    table = mc.tsp.Cities.from_matrix(cities.geometry.table)
    assert mc.tsp.solve(table, steps=300, seed=1).best_energy == pytest.approx(shortest)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("no_road", [0, 1e9, 1e15])
def test_matrices_with_zeros_or_a_huge_number_for_no_road(no_road, seed):
    upper = np.triu(np.random.default_rng(seed).random((30, 30)), 1)
    table = upper + upper.T
    cities = mc.tsp.Cities.from_matrix(np.where(table > 0.5, no_road, table))
    capped = mc.tsp.Cities.from_matrix(np.minimum(cities.geometry.table, 30))
    shortest = capped.length(mc.tsp.optimum(capped))
    assert mc.tsp.solve(cities, steps=2000, seed=1).best_energy == pytest.approx(shortest, abs=1e-6)


def test_many_copies_of_few_places_and_a_straight_line():
    assert mc.tsp.solve(mc.tsp.Cities(np.tile(RECT, (5000, 1))), steps=100).best_energy == 14
    line = mc.tsp.Cities(np.outer(np.random.default_rng(1).permutation(3000), [3, 4]))
    assert mc.tsp.solve(line, steps=100, seed=1).best_energy == pytest.approx(2 * 5 * 2999)


@pytest.mark.slow
def test_a_lattice_with_all_its_ties_comes_close_to_its_known_optimum():
    lattice = mc.tsp.Cities(np.indices((30, 30)).reshape(2, -1).T)
    assert 900 <= mc.tsp.solve(lattice, seed=1).best_energy < 1.01 * 900


@pytest.mark.parametrize("workers", [1, 2])
def test_a_seed_repeats_and_a_stopped_run_resumes(workers):
    cities, options = mc.tsp.random_cities(600, seed=2), {"steps": 3000, "workers": workers}
    whole = mc.tsp.solve(cities, seed=3, **options)
    part = mc.tsp.solve(cities, seed=3, seconds=0.001, **options)
    assert part.stopped == "the time limit"
    assert part.best_energy == cities.length(part.best_state) > whole.best_energy
    resumed = mc.resume(pickle.loads(pickle.dumps(part)))
    assert np.array_equal(resumed.best_state, whole.best_state)
    assert resumed.proposals == whole.proposals == 3000 * workers


@pytest.mark.parametrize("seconds", [1e-6, 0.05, 0.3])
@pytest.mark.parametrize("workers", [1, 2])
def test_any_time_limit_gives_a_tour(seconds, workers):
    cities = mc.tsp.random_cities(3000, seed=1)
    run = mc.tsp.solve(cities, seconds=seconds, workers=workers, seed=1)
    assert run.best_energy == cities.length(run.best_state) < 0.9 * math.sqrt(3000)
    assert "solve" in repr(run)


def test_a_given_start_is_improved_and_left_alone():
    cities = mc.tsp.random_cities(300, seed=1)
    start = mc.tsp.solve(cities, steps=2000, seed=1).best_state
    kept = start.copy()
    assert mc.tsp.solve(cities, steps=0, start=start).best_energy <= cities.length(kept) + 1e-9
    assert np.array_equal(start, kept)


def test_recombining_beats_both_parents():
    cities = mc.tsp.random_cities(2000, seed=4)
    parents = [mc.tsp.solve(cities, steps=200, seed=seed).best_state for seed in (1, 2)]
    assert cities.length(crossover.recombine(cities, *parents)) < min(map(cities.length, parents))


@given(first=st.permutations(range(9)), second=st.permutations(range(9)))
def test_any_two_tours_recombine_to_a_tour(first, second):
    cities = mc.tsp.random_cities(9, seed=1)
    child = crossover.recombine(cities, np.array(first), np.array(second))
    assert cities.length(child) <= min(cities.length(first), cities.length(second)) + 1e-12


def test_alpha_is_what_an_edge_adds_to_the_shortest_tree():
    from scipy.sparse.csgraph import minimum_spanning_tree

    cities = mc.tsp.random_cities(12, seed=5)
    edges, _, alpha, penalties = alpha_nearness.ascend(
        cities, greedy.near_edges(cities, np.arange(12), 11), 0.3, math.inf
    )
    costs = np.triu(cities.geometry.table + penalties[:, None] + penalties + 10, 1)
    for (a, b), claimed in zip(edges, alpha, strict=True):
        forced = costs.copy()
        forced[a, b] -= 5
        added = minimum_spanning_tree(forced).sum() + 5 - minimum_spanning_tree(costs).sum()
        assert claimed == pytest.approx(added, abs=1e-5)
