"""The notebook check fails when a result or a figure changes, and only then."""

import re
import subprocess
import sys

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcsupport.book.figure_data import figure_data, fingerprint
from tests.notebooks import ROOT, write_notebook
from tools.outputs import same_text
from tools.refresh import refresh

pytestmark = pytest.mark.slow

SETUP = """
import warnings
import matplotlib.pyplot as plt, numpy as np, pandas as pd
from IPython.display import SVG, display
import mcsupport as mc
from mcsupport import book, figures
book.setup()
cities, tour, y = mc.tsp.random_cities(20, seed=1), np.arange(20), np.sin(np.arange(500))
"""
CLAIM = 'book.claim("k", where="w", says="s", test="t", measured="m", holds={})'
# name: (the cell as it was stored, the cell as it is now)
CHANGES = {
    "a series moves by 1 %": ("plt.plot(y); plt.show()", "plt.plot(1.01 * y); plt.show()"),
    "a tour is reordered": (
        "figures.tour(plt.gca(), cities, tour)",
        "figures.tour(plt.gca(), cities, [1, 0, *tour[2:]])",
    ),
    "a histogram shifts": ("plt.hist(y); plt.show()", "plt.hist(y + 0.01); plt.show()"),
    "a series is dropped": ("plt.plot(y, 'r', -y); plt.show()", "plt.plot(y, 'r'); plt.show()"),
    "a figure is dropped": ("plt.plot(y); plt.show()", "pass"),
    "an image changes": ("plt.imshow([y]); plt.show()", "plt.imshow([y[::-1]]); plt.show()"),
    "a run's own plot changes": (
        "mc.metropolis(mc.landscapes.hyman(), 1, 99, seed=1).plot()",
        "mc.metropolis(mc.landscapes.hyman(), 1, 99, seed=2).plot()",
    ),
    "the closing edge is lost": (
        "print(cities.length(tour))",
        "print(cities.edge_lengths(tour)[:-1].sum())",
    ),
    "a table changes": ("pd.DataFrame([1.0])", "pd.DataFrame([1.01])"),
    "a verdict changes": (CLAIM.format(True), CLAIM.format(False)),
    "a figure escapes": ("pass", "display(SVG('<svg></svg>'))"),
    "a cell warns": ("pass", "warnings.warn('careful')"),
    "a cell raises": ("pass", "1 / 0"),
    "a cell opts out": ("print(1)", "# NBVAL_IGNORE_OUTPUT\nprint(1)"),
}
HARMLESS = {
    "nothing changes": ("plt.plot(y); plt.show()",) * 2,
    "the last bits differ": (
        "print(y[1]); plt.plot(y); plt.show()",
        "print(y[1] + 1e-14); plt.plot(y + 1e-14); plt.show()",
    ),
}
CASES = HARMLESS | CHANGES


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """What `pytest --nbval` says of each case, after its cell is edited and not refreshed."""
    path = tmp_path_factory.mktemp("check") / "chapter.ipynb"
    write_notebook(path, SETUP, *(stored for stored, _ in CASES.values()))
    assert refresh(path)
    assert not refresh(path), "a refresh that changes no result must not rewrite the file"
    notebook = nbformat.read(path, as_version=4)
    for cell, (_, now) in zip(notebook.cells[2:], CASES.values(), strict=True):
        cell.source = now
    nbformat.write(notebook, path)
    command = [sys.executable, "-m", "pytest", "--nbval", "-v", "-c", "pyproject.toml", path]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    return dict(zip(["setup", *CASES], re.findall(r"Cell \d+ (\w+) +\[", report), strict=True))


@pytest.mark.parametrize("case", CHANGES)
def test_the_check_fails_when(case, outcomes):
    assert outcomes[case] == "FAILED"


@pytest.mark.parametrize("case", ["setup", *HARMLESS])
def test_the_check_passes_when(case, outcomes):
    assert outcomes[case] == "PASSED"


def test_a_figure_drawn_before_setup_cannot_be_stored(tmp_path):
    path = write_notebook(tmp_path / "a.ipynb", "import matplotlib.pyplot as plt; plt.plot([1])")
    with pytest.raises(SystemExit, match="escapes the check"):
        refresh(path)


def test_an_unknown_artist_is_flagged():
    figure, ax = plt.subplots()
    ax.table([[1]])
    assert "Table unchecked" in figure_data(figure)["drawn"]
    plt.close(figure)


@given(st.integers(0, 2**32), st.integers(2, 10_000))
def test_a_fingerprint_notices_one_value_and_one_exchange(seed, size):
    rng = np.random.default_rng(seed)
    values = 1 + rng.permutation(size) / size
    nudged, exchanged = values.copy(), values.copy()
    nudged[rng.integers(size)] *= 1.01
    exchanged[[values.argmin(), values.argmax()]] = values.max(), values.min()
    assert same_text(fingerprint(values), fingerprint(values * (1 + 1e-12)))
    assert not same_text(fingerprint(values), fingerprint(nudged))
    assert not same_text(fingerprint(values), fingerprint(exchanged))
