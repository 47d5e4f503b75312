"""The stand-ins are circuits that work, and not random graphs."""

from functools import cache, reduce
from operator import and_, or_, xor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcsupport import chips
from mcsupport.chips.circuits import BITS

CIRCUIT = chips.datapath(seed=0)
words = st.integers(0, 2**BITS - 1)


def output_of(unit, a, b, raised):
    """Simulate a unit's gates, given the words in its two supply units and its raised controls."""

    @cache
    def value(signal):
        name, _, bit = signal.partition(".")
        if name in ("supply0", "supply1"):
            return (a if name == "supply0" else b) >> int(bit) & 1
        if signal not in CIRCUIT.logic:
            return int(bit in raised)
        operation, inputs = CIRCUIT.logic[signal]
        return reduce(
            {"AND": and_, "OR": or_, "XOR": xor, "BUF": None}[operation], map(value, inputs)
        )

    return sum(value(f"{unit}.{bit}") << bit for bit in range(BITS))


@given(words, words)
def test_the_adder_adds_and_the_logic_unit_computes(a, b):
    assert output_of("adder0", a, b, []) == (a + b) % 2**BITS
    assert output_of("adder0", a, b, ["subtract"]) == (a - b) % 2**BITS
    for line, expected in enumerate([a & b, a | b, a ^ b]):
        assert output_of("logic0", a, b, [f"select{line}"]) == expected


@pytest.mark.parametrize("seed", range(3))
def test_gates_and_chips_are_one_circuit(seed):
    circuit = chips.datapath(seed)
    assert circuit.chips.cells == 98
    assert 4800 < circuit.gates.cells == circuit.chips.cell_weights.sum() < 5300
    sides = np.random.default_rng(seed).integers(2, size=98)
    as_gates = chips.pins(circuit.gates, sides[circuit.chip_of])
    assert as_gates.tolist() == chips.pins(circuit.chips, sides).tolist()
    shuffled = np.random.default_rng(seed).permutation(100)[:98]
    for sites in circuit.layouts.values():
        lengths = [chips.wire_length(circuit.chips, circuit.grid, s) for s in (sites, shuffled)]
        assert lengths[0] < lengths[1]
