"""Multilevel annealing, against brute force, planted cuts and recounts."""

import itertools
import pickle

import numpy as np
import pytest

import mcsupport as mc
from mcsupport.chips import Netlist, bisect, multilevel, nets_cut
from mcsupport.chips.links import merged
from mcsupport.chips.refinement import refine


def random_netlist(rng, cells, spread=1):
    nets = [rng.choice(cells, rng.integers(1, 5)) for _ in range(2 * cells)]
    return Netlist(
        nets,
        cells,
        net_weights=rng.integers(0, 5, len(nets)),
        cell_weights=rng.integers(1, 4, cells) ** spread,
    )


def grid(rows, columns, scale=1):
    """The best cut goes straight across, through `rows` nets. The cells are shuffled."""
    cells = np.random.default_rng(0).permutation(rows * columns).reshape(rows, columns)
    nets = [
        *zip(cells[1:].flat, cells[:-1].flat, strict=True),
        *zip(cells[:, 1:].flat, cells[:, :-1].flat, strict=True),
    ]
    return Netlist(nets, net_weights=np.full(len(nets), scale))


def share(netlist, sides):
    return netlist.cell_weights @ sides / netlist.cell_weights.sum()


@pytest.mark.parametrize("seed", range(12))
def test_small_circuits_reach_the_optimum(seed):
    netlist = random_netlist(np.random.default_rng(seed), 11, spread=1 + seed % 3)
    states = np.array(list(itertools.product([0, 1], repeat=11)))
    balanced = [sides for sides in states if abs(share(netlist, sides) - 0.5) <= 0.05]
    run = bisect(netlist, 0.05, seed=seed)
    assert run.best_energy == min(nets_cut(netlist, sides) for sides in balanced)
    assert abs(share(netlist, run.best_state) - 0.5) <= 0.05 + 1e-12


@pytest.mark.parametrize("seed", range(10))
def test_merging_and_refining_agree_with_a_recount(seed):
    rng = np.random.default_rng(seed)
    netlist, groups = random_netlist(rng, 300), rng.permutation(300) % 9
    coarse = merged(netlist.level, groups, 9)
    assert len(coarse.net_weights) < len(netlist.net_weights) / 2
    for level, owners in (netlist.level, np.arange(300)), (coarse, groups):
        sides = rng.integers(2, size=len(level.cell_weights))
        excess, cut = refine(level, sides, 20.0, np.array([1, 0.1]), 5.0, rng)
        assert cut == nets_cut(netlist, sides[owners])
        assert excess == max(abs(netlist.cell_weights @ (2 * sides[owners] - 1)) - 20, 0)


@pytest.mark.parametrize(("imbalance", "scale"), [(0.02, 1), (0, 1), (0.02, 2**-40), (0.3, 2**40)])
def test_it_finds_the_straight_cut_of_a_grid(imbalance, scale):
    netlist = grid(30, 80, scale)
    run = bisect(netlist, imbalance, seed=1)
    assert run.best_energy == 30 * scale
    assert abs(share(netlist, run.best_state) - 0.5) <= imbalance + 1e-12


def test_that_test_needs_the_levels(monkeypatch):
    monkeypatch.setattr(multilevel, "coarsen", lambda *_: ())
    monkeypatch.setattr(multilevel, "_grown", lambda *_: (np.inf, np.inf))
    assert bisect(grid(30, 80), steps=2, seed=1).best_energy > 60


@pytest.mark.parametrize(
    ("netlist", "cut"),
    [
        (Netlist([], 500), 0),
        (Netlist([[0, 1]]), 1),
        (Netlist([range(5000)]), 1),
        (Netlist([[k, k + 1] for k in range(0, 4000, 2)]), 0),
        (Netlist([[0, k] for k in range(1, 1000)]), 480),
        (Netlist([[k, k + 1] for k in range(999)], cell_weights=np.zeros(1000)), 0),
        (Netlist([[k, k + 1] for k in range(999)], cell_weights=[999] + [1] * 999), 1),
    ],
    ids=["no nets", "two cells", "one net", "pairs", "star", "weightless", "one heavy cell"],
)
def test_odd_circuits(netlist, cut):
    run = bisect(netlist, seed=1)
    assert run.best_energy == cut == mc.chips.partition(netlist).energy(run.best_state)


@pytest.mark.parametrize("weight", [55, 1e6])
def test_heavy_nets_along_the_rows_of_a_mesh(weight):
    netlist = Netlist(grid(24, 24).nets, net_weights=np.repeat([1, weight], 24 * 23))
    run = bisect(netlist, seed=1)
    assert (run.best_energy, run.cautions) == (24, [])


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: Netlist(rng.integers(1000, size=(2000, 16)) * 2 + np.arange(2000)[:, None] % 2),
        lambda rng: Netlist(rng.permutation(400).reshape(10, 40)),
        lambda rng: Netlist(grid(30, 30).nets, 1800),
        lambda rng: Netlist((gates := mc.chips.datapath(seed=1).gates).nets, 2 * gates.cells),
    ],
    ids=["wide nets", "separate nets", "a mesh and loose cells", "gates and loose cells"],
)
def test_halves_that_share_no_net_are_found(make):
    assert bisect(make(np.random.default_rng(0)), seed=1).best_energy == 0


def test_few_wide_nets_are_kept_whole():
    """Any 30 of these nets cover under half of the cells."""
    netlist = Netlist(np.random.default_rng(0).integers(5000, size=(60, 100)), 5000)
    assert bisect(netlist, steps=1, seed=1).best_energy <= 30


def test_it_repeats_and_can_be_stored(tmp_path):
    netlist = random_netlist(np.random.default_rng(0), 400)
    run = bisect(netlist, steps=3, seed=5)
    assert run.seed == 5
    run.save(tmp_path / "run.npz")
    copies = mc.load(tmp_path / "run.npz"), pickle.loads(pickle.dumps(run))
    for other in bisect(netlist, steps=3, seed=5), *copies:
        assert np.array_equal(other.best_state, run.best_state)
    assert (np.diff(run.energies) <= 0).all()


def test_with_no_time_it_is_still_balanced_and_says_so():
    netlist = grid(30, 80)
    run = bisect(netlist, 0, seconds=1e-6, seed=1)
    assert share(netlist, run.best_state) == 0.5
    assert multilevel.CUT_SHORT in run.cautions


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"netlist": [[0, 1]]}, TypeError, "must be a Netlist"),
        ({"imbalance": 2}, ValueError, "below 0.5"),
        ({"seconds": -1}, ValueError, "seconds"),
        ({"steps": -1}, ValueError, "steps"),
        ({"netlist": Netlist([[0, 1]], cell_weights=[1, 9])}, ValueError, "no partition within"),
    ],
)
def test_bad_input(changes, error, message):
    with pytest.raises(error, match=message):
        bisect(**{"netlist": Netlist([[0, 1]])} | changes)
