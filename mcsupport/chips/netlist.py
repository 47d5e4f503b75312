"""Circuits, as cells that are joined by nets."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mcsupport import arguments
from mcsupport.arguments import Floats, Ints
from mcsupport.chips.links import Level, Links, merged

MOST_CELLS = 10**7


class Packed(NamedTuple):
    """Nets, laid end to end. A million lists would take longer to make than all the rest."""

    sizes: Ints  # [net]
    cells: ArrayLike  # [pin]


class Netlist:
    """Cells, numbered from 0, and the nets that join them.

    Parameters
    ----------
    nets
        The cells of each net. A cell that is listed twice counts once.
    cells
        How many cells there are. By default, one more than the highest number in ``nets``.
    net_weights, cell_weights
        How many wires a net stands for, and how much room a cell takes. By default, 1.
    external
        For each net, whether it also leaves the circuit.
    names
        For each cell, its name.

    Raises
    ------
    ValueError
        If a net is empty or names a cell that does not exist, or a weight is negative.
    """

    def __init__(
        self,
        nets: Iterable[Iterable[int]] | Packed,
        cells: int | None = None,
        *,
        net_weights: ArrayLike | None = None,
        cell_weights: ArrayLike | None = None,
        external: ArrayLike | None = None,
        names: Sequence[str] | None = None,
    ) -> None:
        sizes, listed = nets if isinstance(nets, Packed) else _packed(nets)
        if (sizes == 0).any():
            raise ValueError(f"nets must not be empty, but net {sizes.argmin()} is")
        limit = MOST_CELLS if cells is None else arguments.count("cells", cells, 1, MOST_CELLS)
        pins = arguments.indices("nets", listed, limit, "cell")
        self.cells = int(pins.max(initial=0)) + 1 if cells is None else limit
        owners = np.repeat(np.arange(len(sizes)), sizes)
        # Each pin once, in the order of the nets; and then in the order of the cells.
        keys = np.sort(owners * np.int64(self.cells) + pins)
        owners, pins = np.divmod(keys[np.diff(keys, prepend=-1) > 0], self.cells)
        net_starts = np.searchsorted(owners, np.arange(len(sizes) + 1))
        cell_starts = np.append(0, np.bincount(pins, minlength=self.cells).cumsum())
        by_cell = np.sort(pins << 32 | owners) & 2**32 - 1
        arrays = net_starts, pins, cell_starts, by_cell
        self.links = Links(*(array.astype(np.uint32) for array in arrays))
        self.net_weights = _weights("net_weights", net_weights, len(sizes), 1)
        self.cell_weights = _weights("cell_weights", cell_weights, self.cells, 1)
        self.external = _weights("external", external, len(sizes), 0) > 0
        if names is not None and len(names) != self.cells:
            raise ValueError(f"names must have {self.cells} entries, one for each cell")
        self.names = names

    @property
    def nets(self) -> list[Ints]:
        """The cells of each net."""
        return np.split(self.links.cells.astype(np.int64), self.links.net_starts[1:])[:-1]

    @property
    def level(self) -> Level:
        """The form that compiled code takes."""
        return Level(self.links, self.net_weights, self.cell_weights)

    def over_nets(self, operation: np.ufunc, values: Any) -> Any:
        """Reduce a value per cell to a value per net, with an operation such as ``np.add``."""
        starts = self.links.net_starts[:-1].astype(np.intp)  # which has 32 bits in a browser
        return operation.reduceat(values[self.links.cells], starts)

    def merged(self, groups: ArrayLike) -> Netlist:
        """The circuit whose cells are groups of these: ``groups[cell]`` numbers them from 0.

        Nets within one group vanish, and nets that join the same groups become one heavier net.
        """
        group_of = arguments.indices("groups", groups, self.cells, "group", length=self.cells)
        # The outside world is one more cell, on the external nets, so that they never vanish.
        outside, nets = int(group_of.max()) + 1, zip(self.nets, self.external, strict=True)
        opened = Netlist(
            [[*net, self.cells] if external else net for net, external in nets],
            self.cells + 1,
            net_weights=self.net_weights,
            cell_weights=[*self.cell_weights, 0],
        )
        links, net_weights, cell_weights = merged(
            opened.level, np.append(group_of, outside), outside + 1
        )
        joined = np.split(links.cells, links.net_starts[1:])[:-1]
        return Netlist(
            [net[net < outside] for net in joined],
            outside,
            net_weights=net_weights,
            cell_weights=cell_weights[:-1],
            external=[outside in net for net in joined],
        )

    def __repr__(self) -> str:
        return f"<{self.cells:,} cells, {len(self.net_weights):,} nets>"


def _packed(nets: Iterable[Iterable[int]]) -> Packed:
    try:
        members = [list(net) for net in nets]
    except TypeError:
        raise TypeError("nets must be a list of lists of cells, such as [[0, 1]]") from None
    return Packed(np.array([*map(len, members)], np.int64), [*chain.from_iterable(members)])


def _weights(name: str, values: ArrayLike | None, length: int, default: float) -> Floats:
    if values is None or (length == 0 and np.size(values) == 0):
        return np.full(length, float(default))
    weights = arguments.numbers(name, values, zero_allowed=True)
    if len(weights) != length:
        raise ValueError(f"{name} must have {length} entries, not {len(weights)}")
    return weights


def require_netlist(netlist: Any) -> None:
    """Refuse bare lists with a message that says what to do."""
    if not isinstance(netlist, Netlist):
        kind = type(netlist).__name__
        raise TypeError(f"netlist must be a Netlist, such as mc.chips.Netlist(nets), not a {kind}")
