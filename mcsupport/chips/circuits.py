"""Stand-ins for the 1983 paper's circuits, which it does not give: working datapaths.

Fourteen units handle a word of 56 bits. Six registers feed four supply units, which select and
shift the operands of two adders and two logic units, whose results return to the registers. Each
unit is cut into seven slices of eight bits, and each slice of a unit is one chip.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcsupport import arguments
from mcsupport.arguments import Ints, Seed
from mcsupport.chips.files import netlist_of_gates
from mcsupport.chips.netlist import Netlist

SLICES, BITS_PER_SLICE = 7, 8
BITS = SLICES * BITS_PER_SLICE
GRID = (10, 10)
KINDS = ("adder", "supply", "logic", "register")
#: In the order of the flow of data through each half of the machine.
UNITS = [
    (kind, half * count + k)
    for half in range(2)
    for kind, count in [("register", 3), ("supply", 2), ("adder", 1), ("logic", 1)]
    for k in range(count)
]


class Gate(NamedTuple):
    """What a gate computes, and from which signals."""

    operation: str
    inputs: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Datapath:
    """One circuit, as gates and as chips.

    Attributes
    ----------
    gates, chips
        The netlist of about 5,000 gates, and that of the 98 chips.
    chip_of
        [gate] The chip that holds each gate.
    kinds, slices
        [chip] What each chip does, and which eight bits it handles.
    logic
        What each gate computes, by the name of its output.
    grid, layouts
        Two placements that a designer might make, block by block: ``"by unit"`` keeps the chips of
        each unit together, and ``"by slice"`` those of each slice.
    """

    gates: Netlist
    chips: Netlist
    chip_of: Ints
    kinds: list[str]
    slices: Ints
    logic: dict[str, Gate]
    grid: tuple[int, int]
    layouts: dict[str, Ints]

    def __repr__(self) -> str:
        return f"<a datapath of {self.gates.cells:,} gates on {self.chips.cells} chips>"


def datapath(seed: Seed) -> Datapath:
    """The stand-in for the 1983 paper's circuits: about 5,000 gates, on 98 chips.

    The seed decides which units feed which, and how far the shifters shift.
    """
    rng, builder = arguments.generator(seed), _Builder()
    for unit, (kind, number) in enumerate(UNITS):
        sources = _sources(kind, number, rng)
        for bit in range(BITS):
            builder.chip, builder.unit = unit * SLICES + bit // BITS_PER_SLICE, f"{kind}{number}"
            operands = [f"{name}.{(bit + shift) % BITS}" for name, shift in sources]
            getattr(builder, kind)(bit, operands)
    inputs = {name for gate in builder.gates.values() for name in gate.inputs} - set(builder.gates)
    wired = {name: " ".join(gate.inputs) for name, gate in builder.gates.items()}
    gates = netlist_of_gates(wired, inputs | {f"register0.{bit}" for bit in range(BITS)})
    chip_of, chip = np.array(builder.chip_of), np.arange(len(UNITS) * SLICES)
    units, slices = np.divmod(chip, SLICES)
    # A path that fills two rows at a time, and turns at the ends, keeps a run of chips compact.
    bands = np.arange(100).reshape(5, 2, 10).transpose(0, 2, 1)
    bands[1::2] = bands[1::2, ::-1].copy()
    path = bands.ravel()
    return Datapath(
        gates=gates,
        chips=gates.merged(chip_of),
        chip_of=chip_of,
        kinds=[UNITS[unit][0] for unit in units],
        slices=slices,
        logic=builder.gates,
        grid=GRID,
        layouts={"by unit": path[chip], "by slice": path[slices * len(UNITS) + units]},
    )


class _Source(NamedTuple):
    unit: str
    shift: int = 0


def _sources(kind: str, number: int, rng: np.random.Generator) -> list[_Source]:
    if kind == "supply":  # three registers as they are, and the first of them rotated
        own = 3 * (number // 2)
        others = rng.permutation([k for k in range(6) if not own <= k < own + 3])[:1]
        chosen = [*(own + np.roll(np.arange(3), number)[:2]), *others]
        names = [f"register{k}" for k in rng.permutation(chosen)]
        return [*map(_Source, names), _Source(names[0], int(rng.choice([1, 4, 8, 16, 28])))]
    if kind == "register":
        half = number // 3
        third = "input" if number % 3 == 0 else f"{rng.choice(['adder', 'logic'])}{1 - half}"
        return [_Source(f"adder{half}"), _Source(f"logic{half}"), _Source(third)]
    return [_Source(f"supply{2 * number}"), _Source(f"supply{2 * number + 1}")]


class _Builder:
    """Adds the gates for one bit of a unit. That bit's output is named ``unit.bit``."""

    def __init__(self) -> None:
        self.gates: dict[str, Gate] = {}
        self.chip_of: list[int] = []
        self.chip, self.unit = 0, ""

    def gate(self, operation: str, *inputs: str, name: str = "") -> str:
        name = name or f"gate{len(self.gates)}"
        if name not in self.gates:
            self.gates[name] = Gate(operation, inputs)
            self.chip_of.append(self.chip)
        return name

    def control(self, line: str) -> str:
        """A control line of the unit, through a buffer on this chip."""
        return self.gate("BUF", f"{self.unit}.{line}", name=f"{line}@{self.chip}")

    def select(self, choices: list[str], name: str = "") -> str:
        gated = [self.gate("AND", x, self.control(f"select{k}")) for k, x in enumerate(choices)]
        return self.gate("OR", *gated, name=name)

    def supply(self, bit: int, operands: list[str]) -> None:
        self.gate("DFF", self.select(operands), name=f"{self.unit}.{bit}")

    def register(self, bit: int, operands: list[str]) -> None:
        self.supply(bit, [*operands, f"{self.unit}.{bit}"])  # the last choice is to hold

    def adder(self, bit: int, operands: list[str]) -> None:
        subtract = self.control("subtract")
        a, b = operands[0], self.gate("XOR", operands[1], subtract)
        carry = f"{self.unit}.carry{bit}" if bit else subtract
        differ = self.gate("XOR", a, b)
        self.gate("XOR", differ, carry, name=f"{self.unit}.{bit}")
        causes = self.gate("AND", a, b), self.gate("AND", differ, carry)
        self.gate("OR", *causes, name=f"{self.unit}.carry{bit + 1}")

    def logic(self, bit: int, operands: list[str]) -> None:
        results = [self.gate(operation, *operands) for operation in ("AND", "OR", "XOR")]
        self.select(results, name=f"{self.unit}.{bit}")
