from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st

import mcsupport as mc
from mcsupport.figures.tours import segments
from mcsupport.tsp.moves import two_places
from tests.exact import RECT, all_lengths
from tests.notebooks import ROOT

METRICS = ["euclidean", "torus", "manhattan"]
# Eighths make ties and coincident cities common.
coordinates = st.one_of(st.floats(0, 1), st.integers(0, 8).map(lambda k: k / 8))


def sets_of_cities(most):
    points = st.lists(st.tuples(coordinates, coordinates), min_size=1, max_size=most)
    return st.builds(mc.tsp.Cities, points, st.sampled_from(METRICS))


def reference_distances(cities):
    if cities.metric == "torus":
        shifts = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)])
        copies = [scipy.spatial.distance.cdist(cities.points, cities.points + s) for s in shifts]
        return np.min(copies, axis=0)
    name = {"euclidean": "euclidean", "manhattan": "cityblock"}[cities.metric]
    return scipy.spatial.distance.cdist(cities.points, cities.points, name)


def test_the_three_tours_of_rect():
    assert all_lengths(mc.tsp.Cities(RECT)).tolist() == [14, 16, 18]


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("count", [40, 600], ids=["from a table", "computed"])
def test_distances_agree_with_scipy(metric, count):
    cities = mc.tsp.random_cities(count, seed=1, metric=metric)
    ours = cities.distances(*np.indices((count, count)))
    np.testing.assert_allclose(ours, reference_distances(cities), atol=1e-12)


@given(sets_of_cities(12), st.sampled_from(["reverse", "exchange"]), st.integers(0, 2**32))
def test_every_change_equals_a_recount(cities, move, seed):
    problem, rng = mc.tsp.problem(cities, move), np.random.default_rng(seed)
    tour = rng.permutation(len(cities))
    for _ in range(60):
        before = cities.length(tour)
        change, places = problem.propose(tour, problem.data, rng)
        problem.apply(tour, problem.data, places)
        assert cities.length(tour) - before == pytest.approx(change, abs=1e-12)


def test_every_pair_of_places_is_equally_likely():
    rng = np.random.default_rng(1)
    counts = Counter(two_places(6, rng) for _ in range(30_000))
    assert set(counts) == {(i, j) for j in range(6) for i in range(j)}
    assert scipy.stats.chisquare(list(counts.values())).pvalue > 1e-4


@given(sets_of_cities(15), st.integers(0, 14))
def test_nearest_neighbor_always_takes_a_shortest_step(cities, first):
    tour = mc.tsp.nearest_neighbor(cities, first % len(cities))
    distances = reference_distances(cities)
    assert tour[0] == first % len(cities)
    assert sorted(tour) == list(range(len(cities)))
    for place in range(1, len(tour)):
        options = distances[tour[place - 1], tour[place:]]
        assert options[0] <= options.min() + 1e-12


@given(sets_of_cities(8))
def test_optimum_equals_enumeration(cities):
    shortest = all_lengths(cities)[0] if len(cities) > 1 else 0
    assert cities.length(mc.tsp.optimum(cities)) == pytest.approx(shortest, rel=1e-8, abs=1e-12)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_optimum_of_a_lattice(scale):
    cities = mc.tsp.Cities(np.indices((6, 7)).reshape(2, -1).T * scale)
    assert cities.length(mc.tsp.optimum(cities)) == pytest.approx(42 * scale)


def test_the_stand_in_equals_its_reference_copy():
    path = ROOT / "data" / "report_cities.csv"
    cities = mc.tsp.report_cities()
    assert np.array_equal(cities.points, np.loadtxt(path, delimiter=",", skiprows=1))
    assert cities.length(mc.tsp.nearest_neighbor(cities)) == pytest.approx(8.2086, abs=5e-5)


@given(st.permutations(range(9)), st.integers(0, 8), st.booleans())
def test_a_tour_is_its_edges(tour, shift, backward):
    same = np.roll(tour, shift)[:: -1 if backward else 1]
    assert np.array_equal(mc.tsp.standard_form(same), mc.tsp.standard_form(tour))
    assert mc.tsp.shared_edges(tour, same) == 9
    assert mc.tsp.shared_edges(tour, tour[:2] + tour[2:6][::-1] + tour[6:]) == 7


def test_the_drawn_edges_of_a_torus_add_up_to_the_length():
    cities = mc.tsp.random_cities(30, seed=2, metric="torus")
    lines = segments(cities, np.column_stack([np.arange(30), np.roll(np.arange(30), -1)]))
    along = (np.arange(4000)[:, None, None] + 0.5) / 4000
    points = lines[:, 0] + along * (lines[:, 1] - lines[:, 0])
    visible = ((points >= 0) & (points <= 1)).all(axis=2).mean(axis=0)
    drawn = visible @ np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1)
    assert drawn == pytest.approx(cities.length(np.arange(30)), rel=1e-3)


@given(sets_of_cities(12), st.sampled_from(["reverse", "exchange"]), st.integers(0, 2**32))
def test_descent_ends_where_no_move_helps(cities, move, seed):
    start = np.random.default_rng(seed).permutation(len(cities))
    bottom = mc.tsp.descend(cities, start, move)
    assert cities.length(bottom) <= cities.length(start)
    assert np.array_equal(mc.tsp.descend(cities, np.roll(start, 1)[::-1], move), bottom)
    for i, j in combinations(range(len(cities)), 2):
        other = bottom.copy()
        if move == "reverse":
            other[i:j] = bottom[i:j][::-1]
        else:
            other[[i, j]] = bottom[[j, i]]
        assert cities.length(other) > cities.length(bottom) - 1e-9


@given(sets_of_cities(14), st.integers(0, 2**32))
def test_near_reversals_keep_their_books(cities, seed):
    problem = mc.tsp.problem(cities, "reverse-near")
    run = mc.anneal(problem, 200, schedule=[1], seed=seed, keep_states=True)
    assert run.energies[0] == pytest.approx([cities.length(tour) for tour in run.states[0]])


@pytest.mark.parametrize("metric", METRICS)
def test_a_near_reversal_joins_near_neighbors(metric):
    cities, rng = mc.tsp.random_cities(60, seed=1, metric=metric), np.random.default_rng(1)
    problem, tour = mc.tsp.problem(cities, "reverse-near"), rng.permutation(60)
    rank = reference_distances(cities).argsort(axis=1).argsort(axis=1)
    state = (tour, *problem.prepare(tour))
    for _ in range(300):
        _, (i, j) = problem.propose(state, problem.data, rng)
        joined = [(tour[i - 1], tour[j - 1]), (tour[i], tour[j])]
        assert min(min(rank[a, b], rank[b, a]) for a, b in joined) <= 8
        problem.apply(state, problem.data, (i, j))


def test_no_distribution_is_reported_from_an_asymmetric_move():
    problem = mc.tsp.problem(mc.tsp.random_cities(20, seed=1), "reverse-near")
    with pytest.raises(ValueError, match="optimization only"):
        mc.metropolis(problem, 1, 10)
    run = mc.temper(problem, 100, temperatures=[1, 2], seed=1)
    assert run.states is None
    assert "not Boltzmann samples" in repr(run)


def test_clustered_cities_lie_in_nine_squares():
    points = mc.tsp.clustered_cities(900, seed=1, width=0.5).points
    assert len(np.unique(points // 10, axis=0)) == 9
    assert 2.4 < np.abs(points % 10 - 5).max() <= 2.5


def test_a_long_descent_hands_back_to_python_and_ends_at_the_same_minimum(monkeypatch):
    cities = mc.tsp.random_cities(60, seed=1)
    at_once, steps, calls = mc.tsp.descend(cities, range(60)), mc.tsp.tours._steepest_steps, []
    monkeypatch.setattr(mc.tsp.tours, "TRIES_PER_CALL", 0)
    monkeypatch.setattr(mc.tsp.tours, "_steepest_steps", lambda *a: calls.append(a) or steps(*a))
    assert np.array_equal(mc.tsp.descend(cities, range(60)), at_once)
    assert len(calls) > 30
