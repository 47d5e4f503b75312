"""Placement, partitioning and wiring: changes against recounts, and samples against enumeration."""

from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import minimum_spanning_tree

import mcsupport as mc
from mcsupport import chips
from tests.exact import SIGMAS, boltzmann, errors_off

seeds = st.integers(0, 2**32)


@st.composite
def netlists(draw):
    """With cells on no net, nets of one cell, pins listed twice, and weights of zero."""
    cells = draw(st.integers(1, 9))
    nets = draw(st.lists(st.lists(st.integers(0, cells - 1), min_size=1, max_size=5), max_size=8))

    def each(count, values):
        return draw(st.lists(values, min_size=count, max_size=count))

    return chips.Netlist(
        nets,
        cells,
        net_weights=each(len(nets), st.integers(0, 4)),
        cell_weights=each(cells, st.integers(0, 5)),
        external=each(len(nets), st.booleans()),
    )


def assert_changes_match_recounts(problem, seed):
    state, rng = problem.start.copy(), np.random.default_rng(seed)
    working = (state, *problem.prepare(state))
    for _ in range(40):
        before = problem.energy(state)
        change, move = problem.propose(working, problem.data, rng)
        assert problem.energy(state) == before
        if rng.random() < 0.7 and np.isfinite(change):  # a rejected move must leave no trace
            problem.apply(working, problem.data, move)
            assert problem.energy(state) - before == pytest.approx(change, abs=1e-9)


@given(netlists(), st.sampled_from([(3, 3), (1, 10), (5, 2)]), st.sampled_from([0, 0.3]), seeds)
def test_placement_changes(netlist, grid, congestion, seed):
    assert_changes_match_recounts(chips.placement(netlist, grid, congestion, threshold=2), seed)


@given(netlists(), seeds)
def test_pin_partition_changes(netlist, seed):
    assert_changes_match_recounts(chips.pin_partition(netlist), seed)


@given(netlists(), st.sampled_from([0, 0.1, 0.4]), seeds)
def test_a_partition_is_balanced_or_there_is_none(netlist, imbalance, seed):
    weights = netlist.cell_weights
    skews = np.array(list(product([-1, 1], repeat=netlist.cells))) @ weights
    if np.abs(skews).min() > 2 * imbalance * weights.sum() + 1e-9:
        with pytest.raises(ValueError, match="found no partition"):
            chips.partition(netlist, imbalance)
        return
    problem = chips.partition(netlist, imbalance)
    assert_changes_match_recounts(problem, seed)
    visited = mc.metropolis(problem, 100, 300, seed=seed).states[0] @ weights
    assert np.abs(visited - weights.sum() / 2).max() <= imbalance * weights.sum() + 1e-9


@given(netlists(), st.sampled_from([1, 2]), seeds)
def test_wiring_changes_and_keeps_every_wire_shortest(netlist, bends, seed):
    sites = np.random.default_rng(seed).permutation(20)[: netlist.cells]
    wires = chips.Wires(netlist, (4, 5), sites)
    if len(wires):
        problem = chips.wiring(wires, bends)
        assert_changes_match_recounts(problem, seed)
        routes = wires.as_routes(mc.metropolis(problem, 99, 99, seed=seed).final_states[0], bends)
        totals = wires.loads(routes).sum(axis=(1, 2))
        assert totals.tolist() == [wires.width.sum(), wires.height.sum()]
        assert totals.sum() >= chips.wire_length(netlist, (4, 5), sites)


def test_histograms_pins_and_loads_by_hand():
    netlist = chips.Netlist([[0, 1, 2], [0, 1], [2]], net_weights=[1, 5, 1], external=[0, 0, 1])
    between_rows, between_columns = chips.crossings(netlist, (2, 3), [0, 1, 5])
    assert (between_rows.tolist(), between_columns.tolist()) == ([1], [6, 1])
    assert chips.placement(netlist, (2, 3), 2, threshold=3).energy([0, 1, 5]) == 8 + 2 * 3**2
    assert chips.nets_cut(netlist, [0, 0, 1]) == 1
    assert chips.pins(netlist, [0, 0, 1]).tolist() == [1, 2]
    assert chips.pin_partition(netlist).energy([0, 0, 1]) == 3.01
    wire = chips.Wires(chips.Netlist([[0, 1]]), (3, 3), [0, 8])
    used = [np.argwhere(wire.loads([route])).tolist() for route in range(4)]
    assert used[1] == [[0, 0, 0], [0, 2, 1], [1, 0, 1], [1, 1, 1]]  # across, down twice, across
    assert used[3] == [[0, 1, 0], [0, 1, 1], [1, 0, 0], [1, 1, 2]]  # down, across twice, down


SMALL = chips.Netlist([[0, 1, 2], [1, 3], [0, 3], [2, 3]], cell_weights=[1, 2, 2, 3])
CORNERS = chips.Wires(SMALL, (3, 3), [0, 8, 2, 7])
ENUMERATED = {
    "placement": (chips.placement(SMALL, (2, 3), 0.5, 1), permutations(range(6), 4)),
    "partition": (chips.partition(SMALL, 0.13), product([0, 1], repeat=4)),
    "pins": (chips.pin_partition(SMALL, 0.1), product([0, 1], repeat=4)),
    "wiring": (
        chips.wiring(CORNERS),
        product(
            *(
                range(max(w * h and w + h, 1))
                for w, h in zip(CORNERS.width, CORNERS.height, strict=True)
            )
        ),
    ),
}


@pytest.mark.parametrize("name", ENUMERATED)
def test_the_mean_energy_is_that_of_enumeration(name):
    problem, states = ENUMERATED[name]
    energies = np.array([problem.energy(state) for state in states])
    energies = energies[np.isfinite(energies)]
    run = mc.temper(problem, 300_000, temperatures=[1, 3], seed=1)
    for sampled, temperature in zip(run.energies, run.temperatures, strict=True):
        assert errors_off(sampled, energies @ boltzmann(energies, temperature)) < SIGMAS


@pytest.mark.parametrize("sampler", [mc.anneal, mc.temper])
def test_one_cell_on_one_site(sampler):
    assert sampler(chips.placement(chips.Netlist([], 1), (1, 1), 1), 100, seed=1).best_energy == 0


def test_an_exact_bisection_can_still_move():
    halves = chips.Netlist([[0, 1, 2], [3, 4, 5]])
    assert mc.anneal(chips.partition(halves, imbalance=0), 1000, seed=1).best_energy == 0


def test_greedy_routes_spread_out_parallel_wires():
    wires = chips.Wires(chips.Netlist([[0, 1]], net_weights=[10]), (2, 2), [0, 3])
    assert wires.loads(wires.greedy_routes(seed=1)).max() == 5


@pytest.mark.parametrize(
    ("message", "call"),
    [
        (
            "infeasible",
            lambda: chips.partition(chips.Netlist([[0, 1, 2]], cell_weights=[10, 1, 1])),
        ),
        ("imbalance must be below", lambda: chips.partition(SMALL, 2)),
        ("start.*holds 100", lambda: mc.anneal(chips.partition(SMALL), 9, start=[1] * 4)),
        ("grid has 3 sites", lambda: chips.placement(SMALL, (1, 3))),
        ("grid must be", lambda: chips.placement(SMALL, 9)),
        ("2 cells on site 1", lambda: chips.wire_length(SMALL, (2, 2), [0, 1, 1, 3])),
        ("congestion", lambda: chips.placement(SMALL, (2, 2), congestion=-1)),
        ("netlist must be a Netlist", lambda: chips.partition([[0, 1]])),
        ("nets has cell 5", lambda: chips.Netlist([[0, 5]], cells=3)),
        ("nets must be a list of lists", lambda: chips.Netlist([0, 1])),
        ("net 1 is", lambda: chips.Netlist([[0], []])),
        ("net_weights must have 1", lambda: chips.Netlist([[0, 1]], net_weights=[1, 2])),
        ("bends", lambda: chips.wiring(CORNERS, bends=3)),
        ("has no route 5", lambda: CORNERS.loads([5] * len(CORNERS))),
    ],
)
def test_the_error_names_the_cause(message, call):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_two_heavy_cells_come_together():
    nets = [[0, 1]] * 50 + [[k, k + 1] for k in range(2, 201)]
    netlist = chips.Netlist(nets, cell_weights=[12.1, 12.1] + [1] * 200)
    cuts = [mc.anneal(chips.partition(netlist), 10**6, seed=s).best_energy for s in range(5)]
    assert np.median(cuts) <= 3


def visits_and_weights(problem, cells, steps):
    """[batch, state] The share of the time in each state; and its exact Boltzmann weight."""
    states = (np.arange(2**cells)[:, None] >> np.arange(cells)) & 1
    exact = np.exp(-np.array([problem.energy(state) for state in states]) / 2)
    run = mc.metropolis(problem, 2, steps, seed=1, record_every=20, keep_states=True)
    batches = np.array_split(run.states[0] @ 2 ** np.arange(cells), 40)
    return np.array(
        [np.bincount(b, minlength=2**cells) / len(b) for b in batches]
    ), exact / exact.sum()


@pytest.mark.parametrize(
    ("weights", "imbalance"),
    [
        ([3, 3, 2, 2, 2], 0),
        ([4, 4, 1, 1, 1, 1, 1, 1], 0.08),
        ([9, 5, 4, 3, 1, 0, 2], 0.05),
        ([1] * 6, 0),
    ],
)
def test_heavy_cells_reach_every_balanced_state_with_its_boltzmann_weight(weights, imbalance):
    netlist = chips.Netlist([[0, 1], [1, 2, 3], [0, 4], [3, 4]], len(weights), cell_weights=weights)
    shares, exact = visits_and_weights(chips.partition(netlist, imbalance), len(weights), 2 * 10**6)
    assert np.array_equal(shares.mean(axis=0) > 0, exact > 0)
    assert (np.abs(shares.mean(axis=0) - exact) <= 5 * shares.std(axis=0) / 40**0.5).all()


@pytest.mark.slow
def test_without_their_hastings_ratio_the_groups_are_caught():
    netlist = chips.Netlist([[0, 1], [1, 2, 3]], 8, cell_weights=[4, 4, 1, 1, 1, 1, 1, 1])
    broken = replace(chips.partition(netlist, 0.08), log_hastings=None)
    shares, exact = visits_and_weights(broken, 8, 2 * 10**6)
    assert (np.abs(shares.mean(axis=0) - exact) > 5 * shares.std(axis=0) / 40**0.5).any()


@pytest.mark.parametrize("grid", [(30, 30), (1, 2000), (200, 150)])
def test_a_large_net_gets_a_minimum_spanning_tree(grid):
    sites = np.random.default_rng(1).permutation(grid[0] * grid[1])[:800]
    wires = chips.Wires(chips.Netlist([range(800)]), grid, sites)
    places = np.column_stack(np.divmod(sites, grid[1]))
    assert len(wires) == 799
    shortest = minimum_spanning_tree(np.abs(places - places[:, None]).sum(axis=2)).sum()
    assert (wires.height + wires.width).sum() == shortest
