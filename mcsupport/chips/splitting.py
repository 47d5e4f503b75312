"""Partitioning: which cells go on which of two chips. ``state[cell]`` is 0 or 1."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcsupport import arguments
from mcsupport.arguments import Floats, Ints
from mcsupport.chips import flips
from mcsupport.chips.netlist import Netlist, require_netlist
from mcsupport.kernel.problem import Problem

MOST_SEARCH_NODES = 2000


def nets_cut(netlist: Netlist, sides: ArrayLike) -> float:
    """The total weight of the nets that have cells on both sides."""
    return float(netlist.net_weights @ _touched(netlist, sides).all(axis=0))


def pins(netlist: Netlist, sides: ArrayLike) -> Floats:
    """The pins of each chip: one for each of its nets that is cut or leaves the circuit."""
    touched = _touched(netlist, sides)
    counts: Floats = (touched & (touched.all(axis=0) | netlist.external)) @ netlist.net_weights
    return counts


def partition(netlist: Netlist, imbalance: float = 0.02) -> Problem:
    """The balanced partitions of a netlist as a problem. The energy is the weight of nets cut.

    Each side holds a half of the cells' weight, give or take ``imbalance``: 0.02 means 48 to 52 %.
    Any other state is forbidden, so every state of a run is within the balance. A move sends
    one cell across; if it is too heavy to go alone, others come the other way.

    Raises
    ------
    ValueError
        If no partition within the balance is found.
    """
    largest, weights = largest_skew_of(netlist, imbalance), netlist.cell_weights

    def energy(sides: ArrayLike) -> float:
        balanced = abs(_skew(netlist, sides)) <= largest
        return nets_cut(netlist, sides) if balanced else math.inf

    def validate(sides: ArrayLike) -> Ints:
        if energy(sides) == math.inf:
            share = 0.5 + _skew(netlist, sides) / weights.sum() / 2
            raise ValueError(f"side 1 holds {share:.1%}, which is outside imbalance={imbalance}")
        return _as_sides(netlist, sides)

    start, costs = _balanced(weights, largest, imbalance), netlist.net_weights
    return _problem(netlist, costs, 0.0, largest, start=start, energy=energy, validate=validate)


def largest_skew_of(netlist: Netlist, imbalance: float) -> float:
    """The most by which one side may outweigh the other."""
    require_netlist(netlist)
    imbalance = arguments.number("imbalance", imbalance, zero_allowed=True)
    if imbalance >= 0.5:
        raise ValueError(f"imbalance must be below 0.5 (0.02 means 48 to 52 %), not {imbalance}")
    # A side of exactly 48 % must pass, whatever the rounding.
    return float((2 * imbalance + 1e-12) * netlist.cell_weights.sum())


def pin_partition(netlist: Netlist, penalty: float = 0.01) -> Problem:
    """Partitioning as Kirkpatrick, Gelatt and Vecchi pose it.

    The energy is the ``pins`` of both chips, plus ``penalty`` times the square of the difference
    between their weights. A chip has a pin for each of its nets that is cut or leaves the circuit.
    Balance is encouraged, and not guaranteed as it is by ``partition``.
    """
    require_netlist(netlist)
    penalty = arguments.number("penalty", penalty, zero_allowed=True)
    costs = netlist.net_weights * (2 - netlist.external)  # an external net has one pin already
    return _problem(
        netlist,
        costs,
        penalty,
        math.inf,
        energy=lambda sides: pins(netlist, sides).sum() + penalty * _skew(netlist, sides) ** 2,
        validate=lambda sides: _as_sides(netlist, sides),
        start=_greedy(netlist.cell_weights),
    )


def _problem(
    netlist: Netlist, cut_costs: Floats, penalty: float, largest_skew: float, **parts: Any
) -> Problem:
    weights = netlist.cell_weights
    heavy = np.flatnonzero(2 * weights > largest_skew)
    usual = float(np.median(weights[weights > 0])) if heavy.size else 1.0
    split = flips.Split(netlist.links, cut_costs, weights, penalty, largest_skew, heavy, usual)

    def counts(sides: Ints) -> tuple[Any, ...]:
        return netlist.over_nets(np.add, sides), np.array([_skew(netlist, sides)])

    if not heavy.size:
        return Problem(
            propose=flips.propose_flip, apply=flips.apply_flip, data=split, prepare=counts, **parts
        )
    return Problem(
        propose=flips.propose_group,
        apply=flips.apply_group,
        log_hastings=flips.group_log_hastings,
        data=split,
        prepare=lambda sides: (
            *counts(sides),
            np.zeros(len(sides) + 1, int),
            sides.sum(keepdims=True),
        ),
        **parts,
    )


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
        import scipy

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
