"""The explorers' controls and colors."""

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from scipy.spatial.distance import pdist

from mcsupport import explorers
from mcsupport.explorers.explorer import controls


@pytest.mark.parametrize("explorer", explorers.ALL, ids=lambda explorer: explorer.name)
@pytest.mark.slow
def test_every_slider_and_the_seed_redraw_the_picture(explorer):
    frames = [explorer.frame()]
    *rows, seed = controls(explorer, frames.append).children
    for row in rows:
        slider, *play = getattr(row, "children", [row])
        position = 1 if slider.index != 1 else 2 % len(slider.options)
        setattr(*((play[0], "value") if play else (slider, "index")), position)
        assert slider.index == position
    seed.value += 1
    assert len({frame.image() for frame in frames}) == len(rows) + 2
    assert frames[-1].reading.endswith(".")


def in_dark_theme(colors):
    """The filter in _static/book.css: invert(0.91), and then hue-rotate(180deg)."""
    inverted = 0.91 - 0.82 * colors
    return (2 * inverted @ [[0.213], [0.715], [0.072]] - inverted).clip(0, 1)


@pytest.mark.parametrize("theme", [np.asarray, in_dark_theme])
def test_the_replicas_differ_in_hue_and_not_only_in_lightness(theme):
    paths = explorers.replicas.frame().figure.axes[0]
    colors = theme(np.array(list({to_rgb(line.get_color()) for line in paths.lines})))
    assert len(colors) == 6
    assert pdist(colors - colors.mean(axis=1, keepdims=True)).min() > 0.16
