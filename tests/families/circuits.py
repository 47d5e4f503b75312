"""Circuits with a planted bisection, whose cut the best one can be no larger than."""

from itertools import product
from typing import NamedTuple

import numpy as np

import mcsupport as mc
from mcsupport.chips import Netlist, nets_cut

ALLOWED = 1.05  # times the planted cut


class Planted(NamedTuple):
    nets: list
    net_weights: np.ndarray
    sides: np.ndarray


def halves(rng, cells, sizes, chances=None):
    """Random nets of these sizes within each half, and up to one in thirty across."""
    half = cells // 2
    nets = [rng.choice(half, size, p=chances) + half * (k % 2) for k, size in enumerate(sizes)]
    for net in nets[: int(len(nets) * rng.choice([0, 0.003, 0.03]))]:
        net[: len(net) // 2] = (net[: len(net) // 2] + half) % cells
    return Planted(nets, np.ones(len(nets)), np.arange(cells) // half)


def narrow_nets(rng, cells):
    return halves(rng, cells, rng.integers(2, 6, 2 * cells))


def wide_nets(rng, cells):
    size = rng.choice([8, 16, 40, 100])
    return halves(rng, cells, np.full(rng.choice([5, 16]) * cells // size, size))


def power_law(rng, cells):
    """A few hubs, and a few wide nets."""
    chances = np.arange(1, cells // 2 + 1) ** -rng.uniform(0.5, 1)
    return halves(rng, cells, (1 + rng.zipf(2.3, 2 * cells)).clip(max=100), chances / chances.sum())


def mesh(rng, cells):
    """The planted cut runs between two rows. The nets along the rows may be far heavier."""
    columns = int(np.sqrt(cells / rng.choice([1, 3])))
    places = np.arange(cells // columns // 2 * 2 * columns).reshape(-1, columns)
    across = np.column_stack([places[1:].ravel(), places[:-1].ravel()])
    along = np.column_stack([places[:, 1:].ravel(), places[:, :-1].ravel()])
    weights = np.repeat([1, rng.choice([1, 3, 55, 1e6])], [len(across), len(along)])
    return Planted([*across, *along], weights, places.ravel() // (places.size // 2))


def components(rng, cells):
    """Pieces of unlike sizes, with no net between them. Each has one wide net, or many narrow."""
    nets = []
    for first in 0, cells // 2:
        ends = np.sort(rng.integers(cells // 2, size=rng.choice([1, 4, 30])))
        for piece in filter(len, np.split(first + np.arange(cells // 2), ends)):
            is_wide = len(piece) <= 100 and rng.random() < 0.5
            nets += [piece] if is_wide else list(rng.choice(piece, (2 * len(piece), 3)))
    return Planted(nets, np.ones(len(nets)), np.arange(cells) // (cells // 2))


KINDS = {kind.__name__: kind for kind in (narrow_nets, wide_nets, power_law, mesh, components)}
TWISTS = "plain", "loose cells", "net weights", "cell weights"
CASES = list(product(TWISTS, KINDS))


def circuit(seed, cells=None, whole_weights=False):
    """A netlist with its cells shuffled, the imbalance to ask for, and the planted cut."""
    rng, (twist, kind) = np.random.default_rng(seed), CASES[seed % len(CASES)]
    nets, net_weights, sides = KINDS[kind](rng, cells or rng.choice([200, 1000, 4000]))
    cell_weights = np.ones(len(sides))
    decades, rounded = (5, np.round) if whole_weights else (9, np.asarray)  # a peer needs 32 bits
    if twist == "loose cells":  # as many again, so that all the others may fit on one side
        loose = int(len(sides) * rng.choice([0.2, 1])) // 2 * 2
        sides = (
            np.repeat([0, 1], loose) if loose == len(sides) else np.r_[sides, [0, 1] * (loose // 2)]
        )
        cell_weights = np.ones(len(sides))
    elif twist == "net weights":  # those on the planted cut are among the lighter
        is_cut = [np.ptp(sides[net]) for net in nets]
        spans = rng.choice([2, decades]) / (1 + np.array(is_cut))
        net_weights = rounded(10 ** (spans * rng.random(len(nets))))
    elif twist == "cell weights":
        one_side = 10 ** (rng.choice([2, decades]) * rng.random(len(sides) // 2))
        cell_weights = rounded(np.r_[one_side, rng.permutation(one_side)])
    numbers = rng.permutation(len(sides))
    old, order = np.argsort(numbers), rng.permutation(len(nets))
    netlist = Netlist(
        [numbers[nets[k]] for k in order],
        len(sides),
        net_weights=net_weights[order],
        cell_weights=cell_weights[old],
    )
    return netlist, rng.choice([0.005, 0.02, 0.02, 0.1]), nets_cut(netlist, sides[old])


def faults(seed):
    netlist, imbalance, planted = circuit(seed)
    run = mc.chips.bisect(netlist, imbalance, seed=seed)
    cut = mc.chips.partition(netlist, imbalance).energy(run.best_state)  # infinite, if unbalanced
    wrong = [f"it says {run.best_energy:g} for a cut of {cut:g}"] * (
        not np.isclose(run.best_energy, cut)
    )
    poor = [f"it cuts {cut:g}, and {planted:g} was planted"] * (cut > ALLOWED * planted)
    return wrong + poor + run.cautions
