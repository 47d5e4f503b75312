"""The page's small plt, beside matplotlib."""

import re
import sys
from xml.etree import ElementTree

import matplotlib.pyplot
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.notebooks import ROOT

sys.path.append(str(ROOT / "live" / "python"))
import plot_drawing
import plotting

SCRIPTS = [
    "plt.plot(y)",
    "plt.plot(x, y, 'o-', x, 2 * y, 'k--', label='<a>', lw=2); plt.legend(); plt.grid(True)",
    "plt.semilogy(x, np.c_[y, y**2]); plt.title('a & b'); plt.ylim(0.01, None); plt.show()",
    "fig, ax = plt.subplots(figsize=(3, 2)); ax.loglog(range(1, 6), y); ax.set_xlabel('n')",
    "fig, (a, b) = plt.subplots(1, 2); a.plot(x, y); b.plot(y, x); b.set(xscale='log')",
]


@pytest.mark.parametrize("script", SCRIPTS)
def test_it_draws_the_lines_that_matplotlib_draws(script):
    x = np.arange(1.0, 6)
    matplotlib.pyplot.close("all")
    for plt in plotting, matplotlib.pyplot:
        exec(script.replace("plt.show()", ""), {"plt": plt, "np": np, "x": x, "y": 1 / x})
    ours, theirs = plotting.take_all(), matplotlib.pyplot.gcf().axes
    for our, their in zip(ours, theirs, strict=True):
        for series, line in zip(our.series, their.lines, strict=True):
            assert np.array_equal(np.c_[series.x, series.y], line.get_xydata())
            assert series.has_dots == (line.get_marker() != "None")
        assert our.settings.get("yscale", "linear") == their.get_yscale()
        words = "".join(ElementTree.fromstring(our.picture()["svg"]).itertext())
        assert their.get_title() in words
    matplotlib.pyplot.close("all")


@given(
    st.lists(st.floats(-1e30, 1e30) | st.sampled_from([np.nan, np.inf]), min_size=1), st.booleans()
)
def test_every_point_that_can_be_shown_lies_in_the_frame(values, is_log):
    plotting.errorbar(values, values, 0.0, fmt="o")
    plotting.axhline(1)
    plotting.yscale("log" if is_log else "linear")
    (axes,) = plotting.take_all()
    svg = axes.picture()["svg"]
    dots = np.array(re.findall(r"M(\S+) (\S+?)h0", svg.replace("M", " M")), float).reshape(-1, 2)
    assert len(dots) == sum(np.isfinite(value) and (value > 0 or not is_log) for value in values)
    assert (dots >= [plot_drawing.LEFT, plot_drawing.TOP]).all()
    assert (dots <= [plot_drawing.RIGHT, plot_drawing.BOTTOM]).all()
    assert "nan" not in svg


def test_what_it_lacks_is_named_with_what_it_has():
    with pytest.raises(AttributeError, match=r"has no imshow\. It draws with plot,"):
        plotting.imshow([[1]])
