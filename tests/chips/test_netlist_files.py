import gzip
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcsupport as mc
from mcsupport import chips

HGR = "3 4 11\n2 1 2\n1 2 3 3 4\n7 4 1\n5\n0\n1\n1\n"
BENCH = "INPUT(a)\nINPUT(b)\nOUTPUT(y)\nc = NAND(a, b)\ny = and(c, c, q)\nq = DFF(y)\n"
GRID, FLOWS = "0 1 2\n1 0 1\n2 1 0\n", "0 3 0\n3 0 4\n0 0 0\n"
QAP = "3\n" + GRID + FLOWS
AS_SAVED = {
    "as it is": lambda text, comment: text,
    "Windows": lambda text, comment: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac": lambda text, comment: text.replace("\n", "\r"),
    "loose": lambda text, comment: "\n" + text.replace(" ", " \t").replace("\n", "  \n\n"),
    "comments": lambda text, comment: f"{comment} Zürich\n" + text.replace("\n", f" {comment} 1\n"),
    "no last newline": lambda text, comment: text.strip(),
}


def load(folder, name, text):
    path = folder / name
    path.write_bytes(text.encode())
    return chips.read_qaplib(path) if name.endswith(".dat") else chips.read(path)


def nets(netlist):
    return [net.tolist() for net in netlist.nets]


@pytest.mark.parametrize("saved", AS_SAVED.values(), ids=AS_SAVED)
def test_each_format_however_it_was_saved(saved, tmp_path):
    weighted = load(tmp_path, "a.HGR", saved(HGR, "%"))
    assert nets(weighted) == [[0, 1], [1, 2, 3], [0, 3]]
    assert weighted.net_weights.tolist() == [2, 1, 7]
    assert weighted.cell_weights.tolist() == [5, 0, 1, 1]

    gates = load(tmp_path, "a.bench", saved(BENCH, "#"))
    assert gates.names == ["c", "y", "q"]
    assert nets(gates) == [[0, 1], [0], [0], [1, 2], [1, 2]]
    assert gates.external.tolist() == [False, True, True, True, False]

    for text in (QAP, "3\n" + FLOWS + GRID):
        flows, grid = load(tmp_path, "a.dat", saved(text, "#"))
        assert (grid, nets(flows), flows.net_weights.tolist()) == ((1, 3), [[0, 1], [1, 2]], [3, 2])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.hgr", "", "line 1: the file ends before its header"),
        ("a.hgr", "2 3\n1 2\n", "line 2: the file ends before net 2 of 2"),
        ("a.hgr", "1 3\n\n0 1\n", "line 3: there is no cell 0"),
        ("a.hgr", "1 3\n1 4\n", "line 2: there is no cell 4"),
        ("a.hgr", "1 3\n1 two\n", "line 2: expected whole numbers"),
        ("a.hgr", "1 3\n1 2\n2 3\n", "line 3: there are more lines"),
        ("a.hgr", "1 3 7\n1 2\n", "line 1: the header must be"),
        ("a.hgr", "1 3 1\n5\n", "line 2: the net has a weight and no cells"),
        ("a.hgr", "1 2 10\n1 2\n1\n-1\n", "line 4: -1 is negative"),
        ("a.hgr", "1 2 10\n1 2\n1 1\n", "line 3: expected the weight of cell 1"),
        ("a.hgr", "1 999999999999\n1 2\n", "line 1: the header claims"),
        ("a.hgr", "999999999999 2\n1 2\n", "ends before net 2"),
        ("a.hgr", "1 2 1\n" + "9" * 400 + " 1 2\n", "line 2: .* too large"),
        ("a.hgr", "1\0 2\0", "not plain text"),
        ("a.bench", "INPUT(a)\nOUTPUT(z)\nc = NOT(a)\n", "line 2: nothing drives the output 'z'"),
        (
            "a.bench",
            "INPUT(a)\nb = NOT(a)\nb = BUF(a)\n",
            "line 3: the signal 'b' is defined twice",
        ),
        ("a.bench", "INPUT(a)\nb = NOT(a\n", "line 2: expected INPUT"),
        ("a.bench", "# nothing\n", "no gates"),
        ("a.dat", "3\n" + GRID, "line 4: the file ends before"),
        ("a.dat", QAP + "1\n", "line 8: there are more numbers"),
        ("a.dat", QAP.replace("4", "nan"), "line 6: the entries must be finite"),
        ("a.dat", "1000000\n", "line 1: the size must be"),
        ("chr3.dat", "3\n" + FLOWS + FLOWS, "chr3.dat is not a placement"),
        ("a.txt", HGR, "must end in .hgr or .bench"),
    ],
)
def test_a_malformed_file_gets_its_line_and_cause(name, text, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        load(tmp_path, name, text)


@given(st.lists(st.sets(st.integers(0, 19), min_size=1), min_size=1))
def test_a_written_hypergraph_reads_back(tmp_path_factory, written):
    rows = [" ".join(str(cell + 1) for cell in net) for net in written]
    netlist = load(tmp_path_factory.mktemp("h"), "a.hgr", "\n".join([f"{len(rows)} 20", *rows]))
    assert nets(netlist) == [sorted(net) for net in written]


def test_undriven_signals_look_up_tables_and_constants(tmp_path):
    text = "INPUT(a)\nOUTPUT(z)\nb = NOT(clock)\nc = LUT 0x8 (a, b, clock)\nz = gnd\n"
    netlist = load(tmp_path, "a.bench", text + "d = DFFRSE( c, gnd, gnd )\ne = AND(z, gnd)\n")
    assert netlist.names == ["b", "c", "z", "d", "e"]
    assert nets(netlist) == [[0, 1], [0, 1], [1, 3], [1], [2, 4]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_netlist_may_be_packed_and_in_any_encoding_of_windows(encoding, tmp_path):
    (tmp_path / "A.BENCH.GZ").write_bytes(gzip.compress(BENCH.replace("q", "ü").encode(encoding)))
    assert chips.read(tmp_path / "A.BENCH.GZ").names == ["c", "y", "ü"]


def test_no_cell_stands_where_a_short_row_has_no_site(tmp_path):
    """Four cells in a ring would fit the 2 x 2 square that includes the missing site."""
    row, column = np.divmod(np.arange(4), 3)
    distances = np.abs(row - row[:, None]) + np.abs(column - column[:, None])
    ring = np.roll(np.eye(4, dtype=int), 1, axis=1)
    text = " ".join(map(str, [4, *distances.flat, *(ring + ring.T).flat]))
    netlist, grid = pickle.loads(pickle.dumps(load(tmp_path, "a.dat", text)))
    assert grid == (2, 3)
    assert mc.anneal(chips.placement(netlist, grid), 2000, seed=1).best_energy == 6
    assert mc.anneal(chips.placement(netlist, (2, 3)), 2000, seed=1).best_energy == 4
