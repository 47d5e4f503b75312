"""Placement: which cell goes on which site of a grid."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from mcsupport import arguments
from mcsupport.arguments import Floats, Ints
from mcsupport.chips.grids import Grid, as_grid, as_sites, places_of, sites_in
from mcsupport.chips.links import Links
from mcsupport.chips.netlist import Netlist
from mcsupport.jit import compiled_move, inlined
from mcsupport.kernel.problem import Problem
from mcsupport.samplers import metropolis

EMPTY = -1
Box = tuple[int, int, int, int]  # top, bottom, left, right
Move = tuple[int, int]  # a cell, and the site that it goes to


class Pairs(NamedTuple):
    """The nets of two cells. Cell c has those from `starts[c]` up to `starts[c + 1]`."""

    starts: NDArray[np.uint32]
    partners: NDArray[np.uint32]
    weights: Floats


class Board(NamedTuple):
    """What a placement's moves need to know."""

    pairs: Pairs
    links: Links  # from each cell to its other nets
    weights: Floats  # [net]
    columns: int
    congestion: float
    threshold: float


def crossings(netlist: Netlist, grid: Grid, sites: ArrayLike) -> tuple[Floats, Floats]:
    """The two histograms: the wires that cross each line between rows, and between columns.

    A net crosses a line once if it has cells on both sides.
    """
    histograms = []
    for coordinate, size in zip(places_of(netlist, grid, sites).T, grid, strict=True):
        begin, end = (
            np.bincount(netlist.over_nets(extreme, coordinate), netlist.net_weights, int(size))
            for extreme in (np.minimum, np.maximum)
        )
        histograms.append(np.cumsum(begin - end, dtype=float)[:-1])
    return histograms[0], histograms[1]


def wire_length(netlist: Netlist, grid: Grid, sites: ArrayLike) -> float:
    """Half the perimeter of each net's bounding box, times its weight, summed over the nets."""
    return float(np.concatenate(crossings(netlist, grid, sites)).sum())


def placement(
    netlist: Netlist, grid: Grid, congestion: float = 0, threshold: float | None = None
) -> Problem:
    """The placements of a netlist as a problem. ``state[cell]`` is its site, counted row by row.

    A move sends a cell to another site, and whatever was there comes back. Runs start with the
    cells in order.

    Parameters
    ----------
    grid
        ``(rows, columns)``. It may have more sites than there are cells.
    congestion, threshold
        The energy is the wire length, plus ``congestion`` times the square of the amount by which
        the wires across each line between rows or columns (its ``crossings``) exceed ``threshold``.
        By default the threshold is their mean after a quick quench.

    Raises
    ------
    TypeError, ValueError
        If an argument is invalid, or the grid is too small.
    """
    grid = as_grid(netlist, grid)
    congestion = arguments.number("congestion", congestion, zero_allowed=True)
    if threshold is None:
        threshold = _mean_bin_of_a_quench(netlist, grid) if congestion else 0
    limit = arguments.number("threshold", threshold, zero_allowed=True)

    def energy(sites: ArrayLike) -> float:
        bins = np.concatenate(crossings(netlist, grid, sites))
        return float(bins.sum() + congestion * (np.maximum(bins - limit, 0) ** 2).sum())

    def prepare(sites: Ints) -> tuple[Any, ...]:
        occupant = np.full(sites_in(grid), EMPTY)
        occupant[sites] = np.arange(len(sites))
        places = places_of(netlist, grid, sites)
        extremes = [netlist.over_nets(f, v) for v in places.T for f in (np.minimum, np.maximum)]
        bins = np.zeros((2, max(grid)))
        bins[0, : grid[0] - 1], bins[1, : grid[1] - 1] = crossings(netlist, grid, sites)
        return occupant, places, np.column_stack(extremes), bins, np.zeros_like(bins)

    # A net of two cells needs no box, unless the penalty must know which lines it crosses.
    paired = (np.diff(netlist.links.net_starts) == 2) & (congestion == 0)
    return Problem(
        start=np.arange(netlist.cells),
        energy=energy,
        propose=propose_trade,
        apply=apply_trade,
        data=Board(*_set_apart(netlist, paired), netlist.net_weights, grid[1], congestion, limit),
        prepare=prepare,
        validate=partial(as_sites, netlist, grid),
    )


def _set_apart(netlist: Netlist, paired: NDArray[np.bool_]) -> tuple[Pairs, Links]:
    links = netlist.links
    taken = paired[links.nets]
    starts = np.append(0, taken.cumsum())[links.cell_starts].astype(np.uint32)
    owners = np.repeat(np.arange(netlist.cells, dtype=np.uint32), np.diff(starts).astype(int))
    first = links.net_starts[links.nets[taken]]
    partners = links.cells[first] + links.cells[first + 1] - owners
    return (
        Pairs(starts, partners, netlist.net_weights[links.nets[taken]]),
        links._replace(cell_starts=links.cell_starts - starts, nets=links.nets[~taken]),
    )


def _mean_bin_of_a_quench(netlist: Netlist, grid: Grid) -> float:
    steps = min(200 * netlist.cells, 10**6)
    quenched = metropolis(placement(netlist, grid), 0, steps, seed=0)
    return quenched.best_energy / max(sum(grid) - 2, 1)


@compiled_move
def propose_trade(state: Any, board: Board, rng: Generator) -> tuple[float, Move]:
    """Pick a cell and a site, and price the exchange of the cell with whatever is there."""
    sites, occupant, places = state[:3]
    cell, site = int(rng.random() * len(sites)), int(rng.random() * len(occupant))
    home, other = sites[cell], occupant[site]

    put(places, cell, site, board)  # try it on
    put(places, other, home, board)
    change = length_change(state, board, cell, home, other)
    change += length_change(state, board, other, site, cell)
    change += congestion_change(state, board)
    put(places, other, site, board)  # and take it off again
    put(places, cell, home, board)
    return change, (cell, site)


@compiled_move
def apply_trade(state: Any, board: Board, move: Move) -> None:
    """Make the exchange, and bring the boxes and the histograms up to date."""
    sites, occupant, places, boxes, bins, edits = state
    cell, site = move
    home, other = sites[cell], occupant[site]
    occupant[home], occupant[site] = other, cell
    put(places, other, home, board)
    put(places, cell, site, board)
    for mover, destination in ((other, home), (cell, site)):
        if mover != EMPTY:
            sites[mover] = destination
            box_change(mover, places, boxes, edits, board, True)
    if board.congestion:
        excess_change(bins, edits, board.threshold, True)


@inlined
def put(places: Ints, cell: int, site: int, board: Board) -> None:
    """Write down a cell's row and column."""
    if cell != EMPTY:
        places[cell, 0], places[cell, 1] = divmod(site, board.columns)


@inlined
def length_change(state: Any, board: Board, cell: int, old_site: int, other: int) -> float:
    """How much longer a cell's nets have become since it left `old_site` to `other`."""
    _, _, places, boxes, _, edits = state
    change: float = box_change(cell, places, boxes, edits, board)
    starts, partners, weights = board.pairs
    if cell == EMPTY or starts[cell] == starts[cell + 1]:
        return change
    from_row, from_column = divmod(old_site, board.columns)
    to_row, to_column = places[cell, 0], places[cell, 1]
    for link in range(starts[cell], starts[cell + 1]):  # a net of two cells needs no box
        row, column = places[partners[link], 0], places[partners[link], 1]
        longer = abs(to_row - row) + abs(to_column - column)
        longer -= abs(from_row - row) + abs(from_column - column)
        change += weights[link] * (longer * (partners[link] != other))
    return change


@inlined
def congestion_change(state: Any, board: Board) -> float:
    """The change in the penalty, from the crossings that `length_change` has noted."""
    if not board.congestion:
        return 0.0
    bins, edits = state[4:]
    return board.congestion * excess_change(bins, edits, board.threshold, False)


@inlined
def box_change(
    cell: int, places: Ints, boxes: Ints, edits: Floats, board: Board, keep: bool = False
) -> float:
    """How much longer a cell's other nets are than their stored boxes say.

    A net that holds both cells of an exchange keeps its box, so nothing is counted twice.
    """
    change = 0.0
    if cell == EMPTY:
        return change
    links = board.links
    for link in range(links.cell_starts[cell], links.cell_starts[cell + 1]):
        net = links.nets[link]
        new, weight = bounding_box(net, places, links), board.weights[net]
        old = boxes[net, 0], boxes[net, 1], boxes[net, 2], boxes[net, 3]
        change += weight * (half_perimeter(new) - half_perimeter(old))
        if board.congestion:
            note_crossings(edits, old, -weight)
            note_crossings(edits, new, weight)
        if keep:
            boxes[net, 0], boxes[net, 1], boxes[net, 2], boxes[net, 3] = new
    return change


@inlined
def half_perimeter(box: Box) -> int:
    """The least length of wire that spans a box."""
    top, bottom, left, right = box
    return bottom - top + right - left


@inlined
def note_crossings(edits: Floats, box: Box, wires: float) -> None:
    """Add wires to every bin that cuts a box. A bin changes by the sum of the edits up to it."""
    top, bottom, left, right = box
    edits[0, top] += wires
    edits[0, bottom] -= wires
    edits[1, left] += wires
    edits[1, right] -= wires


@inlined
def bounding_box(net: int, places: Ints, links: Links) -> Box:
    """The first and last row, and the first and last column, that hold a cell of the net."""
    first = links.net_starts[net]
    top = bottom = places[links.cells[first], 0]
    left = right = places[links.cells[first], 1]
    for pin in range(first + 1, links.net_starts[net + 1]):
        row, column = places[links.cells[pin], 0], places[links.cells[pin], 1]
        top, bottom = min(top, row), max(bottom, row)
        left, right = min(left, column), max(right, column)
    return top, bottom, left, right


@inlined
def excess_change(bins: Floats, edits: Floats, threshold: float, keep: bool) -> float:
    """By how much the edits change the sum of the squared excesses. It then clears them."""
    change = 0.0
    for axis in range(2):
        added = 0.0
        for line in range(bins.shape[1]):
            added += edits[axis, line]
            edits[axis, line] = 0
            excess = bins[axis, line] - threshold
            change += max(excess + added, 0.0) ** 2 - max(excess, 0.0) ** 2
            if keep:
                bins[axis, line] += added
    return change
