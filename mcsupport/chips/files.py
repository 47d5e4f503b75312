"""Readers of netlists: hMETIS, .bench, and the grid instances of QAPLIB."""

import re
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np

from mcsupport import files
from mcsupport.arguments import LARGEST_COUNT, Floats
from mcsupport.chips.grids import Grid, ShortGrid
from mcsupport.chips.netlist import MOST_CELLS, Netlist, Packed
from mcsupport.files import FilePath

MOST_LINES = 30_000_000
MOST_QAPLIB_SITES = 3000
NAME = r"[^\s(),=]+"
PORT = re.compile(rf"(INPUT|OUTPUT)\s*\(\s*(?P<name>{NAME})\s*\)", re.IGNORECASE)
TRUTH_TABLE = r"(?:\s+0[xX][0-9a-fA-F]+)?"  # of a look-up table, as in c = LUT 0x8 (a, b)
DEFINED = rf"(?P<name>{NAME})\s*=\s*"
GATE = re.compile(rf"{DEFINED}\w+{TRUTH_TABLE}\s*\((?P<inputs>\s*{NAME}(?:\s*,\s*{NAME})*)?\s*\)")
CONSTANTS = ("gnd", "vdd", "GND", "VDD")
CONSTANT = re.compile(rf"{DEFINED}({'|'.join(CONSTANTS)})(?P<inputs>)")


class _Lines:
    """The lines of a file that hold something, and errors that say where they are."""

    def __init__(self, path: FilePath) -> None:
        self.path, self.number = Path(path), 0
        self.lines = files.read_lines(path, MOST_LINES)

    def texts(self, comment: str) -> Iterator[str]:
        for number, line in enumerate(self.lines, 1):
            if text := line.partition(comment)[0].strip():
                self.number = number
                yield text

    def numbers(self, kind: type[int] | type[float], text: str) -> list[float]:
        try:
            return [kind(word) for word in text.split()]
        except ValueError:
            wanted = "whole numbers" if kind is int else "numbers"
            raise self.error(f"expected {wanted} with spaces between, not {text[:60]!r}") from None

    def error(self, cause: str, number: int | None = None) -> ValueError:
        return ValueError(f"{self.path.name}, line {number or max(self.number, 1)}: {cause}")


def read(path: FilePath) -> Netlist:
    """Read a netlist: hMETIS if the name ends in ``.hgr``, gates if it ends in ``.bench``.

    hMETIS files may have weights on nets, on cells or on both. In a .bench file each gate is a
    cell, in the order of the file, and each signal is a net; inputs and outputs are external.
    Either may be packed by gzip, with a further ``.gz``.

    Raises
    ------
    ValueError
        If the file is malformed. The message gives the line and the cause.
    """
    suffix = files.suffix(path)
    if suffix not in (".hgr", ".bench"):
        raise ValueError(
            f"path must end in .hgr or .bench, not {Path(path).name!r}; for QAPLIB, use read_qaplib"
        )
    return (_read_hmetis if suffix == ".hgr" else _read_bench)(_Lines(path))


def _read_hmetis(lines: _Lines) -> Netlist:
    texts = list(lines.texts("%"))
    sizes = np.array([*map(len, map(str.split, texts))], np.int64)
    starts = np.append(0, sizes.cumsum())
    try:
        values = np.array(" ".join(texts).split(), np.int64)
    except ValueError, OverflowError:  # go through the lines, to say which it was
        rows = (lines.numbers(int, text) for text in lines.texts("%"))
        values = np.array([max(-1, min(x, LARGEST_COUNT + 1)) for row in rows for x in row])

    def require(is_sound: Any, row_of: Callable[[int], Any], cause: Callable[[int], str]) -> None:
        if not np.all(is_sound):
            wrong = int(np.argmin(is_sound))
            next(islice(lines.texts("%"), row_of(wrong), None))
            raise lines.error(cause(wrong))

    def row_of(place: int) -> Any:
        return starts.searchsorted(place, "right") - 1

    if not texts:
        raise lines.error("the file ends before its header")
    require(values >= 0, row_of, lambda k: f"{values[k]} is negative")
    limit = f"a number is too large: the limit is {LARGEST_COUNT:.0e}"
    require(values <= LARGEST_COUNT, row_of, lambda _: limit)
    header = values[: sizes[0]].tolist()
    is_header = len(header) in (2, 3) and header[2:] in ([], [0], [1], [10], [11])
    wanted = "the header must be: nets, cells, and 1, 10 or 11 if there are weights"
    require(is_header, row_of, lambda _: wanted)
    nets, cells, weighted = [*header, 0][:3]
    claim = f"the header claims {cells:,} cells; there can be 1 to {MOST_CELLS:,}"
    require(1 <= cells <= MOST_CELLS, row_of, lambda _: claim)

    found, promised = len(texts) - 1, nets + cells * (weighted >= 10)
    if found < nets:
        raise lines.error(f"the file ends before net {found + 1:,} of {nets:,}")
    is_pin, net_sizes = np.zeros(len(values), bool), sizes[1 : nets + 1] - weighted % 10
    is_pin[starts[1] : starts[nets + 1]] = True
    is_pin[starts[1 : nets + 1]] = not weighted % 10
    require(net_sizes > 0, lambda k: k + 1, lambda _: "the net has a weight and no cells")
    exists = ~is_pin | (values >= 1) & (values <= cells)
    require(exists, row_of, lambda k: f"there is no cell {values[k]}: the cells are 1 to {cells}")
    counts = sizes[nets + 1 : promised + 1]
    require(
        counts == 1,
        lambda k: nets + 1 + k,
        lambda k: f"expected the weight of cell {k + 1:,}, but found {counts[k]} numbers",
    )
    if found < promised:
        raise lines.error(
            f"the file ends before the weight of cell {found - nets + 1:,} of {cells:,}"
        )
    excess = "there are more lines than the header promises"
    require(found == promised, lambda _: promised + 1, lambda _: excess)
    return Netlist(
        Packed(net_sizes, values[is_pin] - 1),
        cells,
        net_weights=values[starts[1 : nets + 1]] if weighted % 10 else None,
        cell_weights=values[starts[nets + 1] :] if weighted >= 10 else None,
    )


def _read_bench(lines: _Lines) -> Netlist:
    gates: dict[str, str] = {}
    inputs, outputs = set[str](), dict[str, int]()
    for text in lines.texts("#"):
        gate = GATE.fullmatch(text) or CONSTANT.fullmatch(text)
        if not (match := gate or PORT.fullmatch(text)):
            raise lines.error(f"expected INPUT(a), OUTPUT(a) or c = AND(a, b), not {text[:60]!r}")
        name = match["name"]
        if not gate and match[1].upper() == "OUTPUT":
            outputs[name] = lines.number
        elif name in gates or name in inputs:
            raise lines.error(f"the signal {name!r} is defined twice")
        elif gate:
            gates[name] = (gate["inputs"] or "").replace(",", " ")
        else:
            inputs.add(name)
    for name, number in outputs.items():
        if name not in gates and name not in inputs:
            raise lines.error(f"nothing drives the output {name!r}: is the file cut short?", number)
    if not gates:
        raise lines.error("the file has no gates")
    return netlist_of_gates(gates, inputs.union(outputs))


def netlist_of_gates(gates: dict[str, str], ports: set[str]) -> Netlist:
    """A cell for each gate, and a net for each signal that joins two or is one of the ports.

    ``gates[output]`` holds the names of its inputs, with spaces between.
    """
    texts = [f"{output} {inputs}" for output, inputs in gates.items()]
    cells = np.repeat(np.arange(len(gates)), [*map(len, map(str.split, texts))])
    first_pins: dict[str, int] = {}  # a signal goes by the number of its first pin
    signals = np.array([*map(first_pins.setdefault, " ".join(texts).split(), count())])
    keys = np.sort(signals << 32 | cells)
    signals, cells = np.divmod(keys[np.diff(keys, prepend=-1) > 0], 2**32)
    sizes = np.bincount(signals)
    external = np.zeros(len(sizes), bool)
    external[[first_pins[name] for name in ports if name in first_pins]] = True
    kept = (sizes > 1) | external
    for name in CONSTANTS:  # the power supply reaches every cell, and is no wire to shorten
        if name in first_pins and name not in gates and name not in ports:
            kept[first_pins[name]] = False
    nets = Packed(sizes[kept], cells[kept[signals]])
    return Netlist(nets, len(gates), external=external[kept], names=list(gates))


def read_qaplib(path: FilePath) -> tuple[Netlist, Grid]:
    """Read a QAPLIB instance in which one matrix holds the Manhattan distances of a grid.

    Returns the other matrix as a netlist of weighted two-cell nets, and ``(rows, columns)``.
    If the last row is short, that grid keeps the cells off the missing sites.
    QAPLIB counts each wire in both directions, so its cost is twice the wire length.

    Raises
    ------
    ValueError
        If the file is malformed, or neither matrix is such a grid.
    """
    lines, values, size = _Lines(path), list[float](), 0.0
    for text in lines.texts("#"):
        row = lines.numbers(float, text)
        if not all(0 <= value < np.inf for value in row):
            raise lines.error("the entries must be finite, and zero or more")
        values += row
        size = values[0]
        if not (size.is_integer() and 1 <= size <= MOST_QAPLIB_SITES):
            raise lines.error(f"the size must be a whole number from 1 to {MOST_QAPLIB_SITES:,}")
        if len(values) > 1 + 2 * size**2:
            raise lines.error(f"there are more numbers than two matrices of size {size:.0f} hold")
    if not values:
        raise lines.error("the file is empty")
    if len(values) < 1 + 2 * size**2:
        raise lines.error(f"the file ends before its two matrices of size {size:.0f} are complete")
    first, second = np.reshape(values[1:], (2, int(size), int(size)))
    for distances, flows in ((first, second), (second, first)):
        if grid := _grid_of(distances):
            weights = np.triu(flows + flows.T, 1) / 2
            return Netlist(np.argwhere(weights), int(size), net_weights=weights[weights > 0]), grid
    raise ValueError(
        f"{lines.path.name} is not a placement: neither of its matrices holds the Manhattan"
        " distances of a grid whose sites are numbered row by row"
    )


def _grid_of(distances: Floats) -> Grid | None:
    size = len(distances)
    for columns in range(size, 0, -1):
        row, column = np.divmod(np.arange(size), columns)
        if np.array_equal(distances[0], row + column) and np.array_equal(
            distances, np.abs(row - row[:, None]) + np.abs(column - column[:, None])
        ):
            if size % columns == 0:
                return size // columns, columns
            grid = ShortGrid((size // columns + 1, columns))
            grid.sites = size
            return grid
    return None
