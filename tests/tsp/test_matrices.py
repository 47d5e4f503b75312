"""Matrices with missing roads, ties, and entries of any size, against brute force."""

import sys
from itertools import permutations

import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st

import mcsupport as mc
from mcsupport.tsp.kd_tree import NeighborSearch
from mcsupport.tsp.solver import greedy

NO_ROAD = [1e3, 1e6, 1e12, 1e15, 2**63, 1e300, sys.float_info.max, np.inf]


def symmetric(values):
    upper = np.triu(values, 1)
    return upper + upper.T


def every_tour(size):
    return np.array([(0, *rest) for rest in permutations(range(1, size))])


def lengths(table, tours):
    return table[tours, np.roll(tours, 1, axis=-1)].sum(axis=-1)


KINDS = {
    "twenty orders": lambda rng, shape: 10 ** rng.uniform(-10, 10, shape),
    "ties": lambda rng, shape: rng.integers(0, 3, shape).astype(float),
    "two kinds of no road": lambda rng, shape: (
        rng.random(shape) + rng.choice([0, 0, 1e9, 1e18], shape)
    ),
}


@given(kind=st.sampled_from(list(KINDS)), size=st.integers(4, 8), seed=st.integers(0, 9999))
def test_both_solvers_equal_brute_force(kind, size, seed):
    table = symmetric(KINDS[kind](np.random.default_rng(seed), (size, size)))
    cities, shortest = mc.tsp.Cities.from_matrix(table), lengths(table, every_tour(size)).min()
    assert cities.length(mc.tsp.optimum(cities)) == pytest.approx(shortest, rel=1e-9, abs=0)
    found = mc.tsp.solve(cities, steps=300, seed=seed).best_energy
    assert found == pytest.approx(shortest, rel=1e-6, abs=0)


def test_twin_cities_are_visited_apart_if_each_is_a_short_cut():
    table = [[0, 1, 5, 1], [1, 0, 0, 0], [5, 0, 0, 0], [1, 0, 0, 0]]  # 1 and 3 are twins
    assert mc.tsp.solve(mc.tsp.Cities.from_matrix(table), steps=300, seed=1).best_energy == 2


@given(no_road=st.sampled_from(NO_ROAD), seed=st.integers(0, 9999))
def test_if_roads_must_be_missed_the_fewest_are_and_the_rest_is_still_shortest(no_road, seed):
    roads = symmetric(np.random.default_rng(seed).random((7, 7)))
    cities = mc.tsp.Cities.from_matrix(np.where(roads > 0.4, no_road, roads))
    modest = np.where(roads > 0.4, 100, roads)
    best = lengths(modest, every_tour(7)).min()
    assert lengths(modest, mc.tsp.optimum(cities)) == pytest.approx(best)


@pytest.mark.parametrize("no_road", NO_ROAD)
def test_the_proof_does_not_depend_on_the_number_for_no_road(no_road):
    roads = symmetric(np.random.default_rng(0).random((12, 12)))
    cities = mc.tsp.Cities.from_matrix(np.where(roads > 0.6, no_road, roads))
    assert cities.length(mc.tsp.optimum(cities)) == pytest.approx(1.649, abs=5e-4)


def sparse_roads(no_road, seed):
    """Roads to each city's four nearest, and along one random tour."""
    cities = mc.tsp.random_cities(120, seed=seed)
    table, tour = cities.geometry.table, np.random.default_rng(seed).permutation(120)
    is_road = table <= np.sort(table)[:, 4:5]
    is_road[tour, np.roll(tour, 1)] = True
    return mc.tsp.Cities.from_matrix(np.where(is_road | is_road.T, table, no_road))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_solve_on_sparse_roads_is_close_to_the_optimum_whatever_the_number(seed):
    sets = [sparse_roads(no_road, seed) for no_road in (1e6, 1e15, 2**63, np.inf)]
    found = {mc.tsp.solve(cities, seed=1).best_energy for cities in sets}
    assert len(found) == 1
    assert found.pop() < 1.01 * sets[0].length(mc.tsp.optimum(sets[0]))


def counted(monkeypatch, owner, name):
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: calls.append(a) or function(*a, **k))
    return calls


@pytest.mark.parametrize("z", [np.arange(900) % 3, np.arange(900)], ids=["ties", "favorites"])
def test_the_greedy_tour_takes_few_rounds_when_all_want_the_same_partners(z, monkeypatch):
    cities, rounds = (
        mc.tsp.Cities.from_matrix(1 + np.add.outer(z, z)),
        counted(monkeypatch, greedy, "near_edges"),
    )
    tour = greedy.greedy_tour(cities, np.empty((0, 2), int))
    assert cities.length(tour) == 900 + 2 * z.sum()
    assert len(rounds) < 30


def test_cities_at_one_place_have_different_neighbors():
    points = np.random.default_rng(1).random((2000, 2))
    points[:1000] = 0.5
    assert np.bincount(NeighborSearch(mc.tsp.Cities(points)).neighbors(8).ravel()).max() < 60


@pytest.mark.parametrize(("shape", "length"), [((3, 10), 30), ((6, 8), 48), ((5, 5), 24 + 2**0.5)])
def test_a_lattice_is_proved_in_a_few_integer_programs(shape, length, monkeypatch):
    programs = counted(monkeypatch, scipy.optimize, "milp")
    cities = mc.tsp.Cities(np.indices(shape).reshape(2, -1).T)
    assert cities.length(mc.tsp.optimum(cities)) == pytest.approx(length)
    assert len(programs) < 10
