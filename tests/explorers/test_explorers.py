"""The live form of the explorers."""

import pytest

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
