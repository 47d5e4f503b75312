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
    "plt.plot(['b', 'a'], [1, 2], 's'); plt.plot(['a', 'c'], [3, 4]); plt.gca().set_title('words')",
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


def test_legends_limits_ticks_and_bars_are_shown():
    plotting.bar(["plain", "sand"], [1.0, 0.1], yerr=[0.5, 0.05])
    plotting.fill_between([0, 1], [0.2, 0.3], 0.4)
    plotting.legend(["error", "band"])
    plotting.ylim(bottom=-2)
    plotting.yticks([-1, 1], ["low", "high"])
    svg = plotting.take_all()[0].picture()["svg"]
    texts = {each.text: each.attrib for each in ElementTree.fromstring(svg).iter() if each.text}
    assert texts.keys() == {"plain", "sand", "error", "band", "low", "high"}
    # From -2 up to the end of the first error bar, with a margin.
    top, height = 1.5 * 1.05, plot_drawing.BOTTOM - plot_drawing.TOP
    between = float(texts["low"]["y"]) - float(texts["high"]["y"])
    assert between == pytest.approx(height * 2 / (top + 2), abs=0.2)


def test_it_has_no_name_that_would_fail_under_matplotlib():
    names = {*dir(matplotlib.pyplot), *dir(matplotlib.pyplot.Axes), *plotting.SETTINGS}
    real_figure = matplotlib.figure.Figure()
    for ours, theirs in [
        (plotting, matplotlib.pyplot),
        (plotting.gca(), real_figure.add_subplot()),
        (plotting.figure(), real_figure),
    ]:
        offered = [name for name in names if name[0].islower() and hasattr(ours, name)]
        assert len(offered) > 3
        called = [name for name in offered if callable(getattr(ours, name))]
        assert [name for name in called if not callable(getattr(theirs, name, None))] == []
    with pytest.raises(AttributeError, match=r"Write ax\.set_xlabel, or plt\.xlabel"):
        plotting.gca().xlabel("steps")
    with pytest.raises(AttributeError, match=r"has no imshow\. It has plot,"):
        plotting.imshow([[1]])
