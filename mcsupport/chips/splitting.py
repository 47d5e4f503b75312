"""Partitioning: which cells go on which of two chips. ``state[cell]`` is 0 or 1."""

import math
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.random import Generator
from numpy.typing import ArrayLike

from mcsupport import arguments
from mcsupport.arguments import Floats, Ints
from mcsupport.chips.netlist import Links, Netlist, require_netlist
from mcsupport.jit import compiled_move, inlined
from mcsupport.kernel.problem import Problem

NOBODY = -1
Move = tuple[int, int]  # the one or two cells that change sides
MOST_SEARCH_NODES = 2000


class Split(NamedTuple):
    """What a partition's moves need to know. The skew is side 1's weight less side 0's."""

    links: Links
    cut_costs: Floats  # [net]
    cell_weights: Floats
    penalty: float  # per unit of squared skew
    largest_skew: float
    share_of_pairs: float  # of the moves


def nets_cut(netlist: Netlist, sides: ArrayLike) -> float:
    """The total weight of the nets that have cells on both sides."""
    return float(netlist.net_weights @ _touched(netlist, sides).all(axis=0))


def pins(netlist: Netlist, sides: ArrayLike) -> Floats:
    """The pins of each chip: one for each of its nets that is cut or leaves the circuit."""
    touched = _touched(netlist, sides)
    counts: Floats = (touched & (touched.all(axis=0) | netlist.external)) @ netlist.net_weights
    return counts


def partition(netlist: Netlist, imbalance: float = 0.02) -> Problem:
    """The balanced partitions of a netlist as a problem. The energy is ``nets_cut``.

    Each side holds a half of the cells' weight, give or take ``imbalance``: 0.02 means 48 to 52 %.
    Any other state is forbidden, so every state of a run is within the balance.

    Raises
    ------
    ValueError
        If no partition within the balance is found.
    """
    require_netlist(netlist)
    imbalance = arguments.number("imbalance", imbalance, zero_allowed=True)
    if imbalance >= 0.5:
        raise ValueError(f"imbalance must be below 0.5 (0.02 means 48 to 52 %), not {imbalance}")
    weights = netlist.cell_weights
    largest = (2 * imbalance + 1e-12) * weights.sum()  # a side of exactly 48 % must pass
    # A cell that is too heavy to cross alone needs another to cross the other way.
    pairs = 0.5 if 2 * weights.max() > largest else 0.0
    split = Split(netlist.links, netlist.net_weights, weights, 0.0, largest, pairs)

    def energy(sides: ArrayLike) -> float:
        balanced = abs(_skew(netlist, sides)) <= largest
        return nets_cut(netlist, sides) if balanced else math.inf

    def validate(sides: ArrayLike) -> Ints:
        if energy(sides) == math.inf:
            share = 0.5 + _skew(netlist, sides) / weights.sum() / 2
            raise ValueError(f"side 1 holds {share:.1%}, which is outside imbalance={imbalance}")
        return _as_sides(netlist, sides)

    return _problem(netlist, split, energy, validate, _balanced(weights, largest, imbalance))


def pin_partition(netlist: Netlist, penalty: float = 0.01) -> Problem:
    """Partitioning as Kirkpatrick, Gelatt and Vecchi pose it.

    The energy is the ``pins`` of both chips, plus ``penalty`` times the square of the difference
    between their weights. Balance is encouraged, and not guaranteed as it is by ``partition``.
    """
    require_netlist(netlist)
    penalty = arguments.number("penalty", penalty, zero_allowed=True)
    costs = netlist.net_weights * (2 - netlist.external)  # an external net has one pin already
    split = Split(netlist.links, costs, netlist.cell_weights, penalty, math.inf, 0.0)
    return _problem(
        netlist,
        split,
        lambda sides: pins(netlist, sides).sum() + penalty * _skew(netlist, sides) ** 2,
        lambda sides: _as_sides(netlist, sides),
        _greedy(netlist.cell_weights),
    )


def _problem(netlist: Netlist, split: Split, energy: Any, validate: Any, start: Ints) -> Problem:
    return Problem(
        start=start,
        energy=energy,
        propose=propose_flip,
        apply=apply_flip,
        data=split,
        prepare=lambda sides: (netlist.over_nets(np.add, sides), np.array([_skew(netlist, sides)])),
        validate=validate,
    )


@compiled_move
def propose_flip(state: Any, split: Split, rng: Generator) -> tuple[float, Move]:
    """Pick a cell, or sometimes two, and price sending it to the other side."""
    sides, skew = state[0], state[2]
    cell, partner = int(rng.random() * len(sides)), NOBODY
    if split.share_of_pairs and rng.random() < split.share_of_pairs:
        partner = int(rng.random() * len(sides))
        flip(state, split, cell)  # the partner is priced with the first cell already across
        change = flip_change(state, split, partner) - flip_change(state, split, cell)
        new_skew = skew[0] + skew_change(sides, split, partner)
        flip(state, split, cell)
    else:
        change = flip_change(state, split, cell)
        new_skew = skew[0] + skew_change(sides, split, cell)
    if abs(new_skew) > split.largest_skew:
        return math.inf, (cell, partner)
    return change + split.penalty * (new_skew**2 - skew[0] ** 2), (cell, partner)


@compiled_move
def apply_flip(state: Any, split: Split, move: Move) -> None:
    """Send them across."""
    for cell in move:
        if cell != NOBODY:
            flip(state, split, cell)


@inlined
def flip_change(state: Any, split: Split, cell: int) -> float:
    """The cost of the nets that a flip would cut, less that of those it would mend."""
    sides, ones, _ = state  # ones[net] is how many of its cells are on side 1
    links, change = split.links, 0.0
    for link in range(links.cell_starts[cell], links.cell_starts[cell + 1]):
        net = links.nets[link]
        size = links.net_starts[net + 1] - links.net_starts[net]
        here = ones[net] if sides[cell] else size - ones[net]
        change += split.cut_costs[net] * (int(here == size) - int(here == 1))
    return change


@inlined
def skew_change(sides: Ints, split: Split, cell: int) -> Any:
    """What a flip would add to the skew."""
    return (2 - 4 * sides[cell]) * split.cell_weights[cell]


@inlined
def flip(state: Any, split: Split, cell: int) -> None:
    """Send one cell across, and keep the counts."""
    sides, ones, skew = state
    skew[0] += skew_change(sides, split, cell)
    for link in range(split.links.cell_starts[cell], split.links.cell_starts[cell + 1]):
        ones[split.links.nets[link]] += 1 - 2 * sides[cell]
    sides[cell] = 1 - sides[cell]


def _as_sides(netlist: Netlist, sides: ArrayLike) -> Ints:
    require_netlist(netlist)
    return arguments.indices("sides", sides, 2, "side", length=netlist.cells)


def _touched(netlist: Netlist, sides: ArrayLike) -> Any:
    """[side, net] Whether the net has a cell on that side."""
    checked = _as_sides(netlist, sides)
    return np.array([netlist.over_nets(np.logical_or, checked == side) for side in (0, 1)])


def _skew(netlist: Netlist, sides: ArrayLike) -> float:
    return float(netlist.cell_weights @ (2 * _as_sides(netlist, sides) - 1))


def _greedy(weights: Floats) -> Ints:
    """The heaviest cell first, each to the lighter side."""
    sides, skew = np.zeros(len(weights), np.int64), 0.0
    for cell in np.argsort(-weights, kind="stable").tolist():
        sides[cell] = skew < 0
        skew += weights[cell] if skew < 0 else -weights[cell]
    return sides


def _balanced(weights: Floats, largest_skew: float, imbalance: float) -> Ints:
    """Some partition within the balance. If greed fails, an integer program looks for one."""
    sides = _greedy(weights)
    if abs(weights @ (2 * sides - 1)) > largest_skew:
        sizes, group, counts = np.unique(weights, return_inverse=True, return_counts=True)
        low, high = (weights.sum() + np.array([-1, 1]) * largest_skew) / 2
        found = scipy.optimize.milp(
            np.zeros(len(sizes)),
            integrality=1,
            bounds=(0, counts),
            constraints=(sizes[None], low, high),
            options={"node_limit": MOST_SEARCH_NODES},
        )
        if found.x is not None:
            order = np.argsort(group, kind="stable")
            rank = np.arange(len(weights)) - np.repeat(np.cumsum(counts) - counts, counts)
            sides[order] = rank < found.x.round()[group[order]]
    if abs(weights @ (2 * sides - 1)) > largest_skew:
        raise ValueError(
            f"found no partition within imbalance={imbalance}, which seems infeasible: the"
            f" {len(weights):,} cells weigh {weights.sum():g} in all, and the heaviest"
            f" {weights.max():g}"
        )
    return sides
