"""Under a limit in seconds, the progress bar follows the clock."""

import math
import re
import time
from functools import partial

import numpy as np
import pytest

import mcsupport as mc
from mcsupport import chips
from mcsupport.engine.progress import Progress

SECONDS = 20
WELLS = mc.Problem(
    start=0.0, energy=lambda x: x * x + math.cos(9 * x), move=lambda x, rng: x + rng.normal()
)


def fit(**options):
    return mc.infer(lambda x: -x @ x, {"a": (-5, 5), "b": (-5, 5)}, **options)


def resume(**options):
    return mc.resume(mc.metropolis(WELLS, 1, 10**12, seconds=0.1), **options)


VERBS = {
    "metropolis": partial(mc.metropolis, WELLS, 1),
    "anneal": partial(mc.anneal, WELLS),
    "temper": partial(mc.temper, WELLS),
    "anneal, with too many steps": partial(mc.anneal, WELLS, 10**12),
    "resume": resume,
    "infer": fit,
    "infer, with too many steps": partial(fit, steps=10**6),
    "solve": lambda **options: mc.tsp.solve(mc.tsp.random_cities(200, seed=1), **options),
    "bisect": lambda **options: chips.bisect(chips.datapath(1).chips, **options),
}
COMPILED = {"solve", "bisect"}


@pytest.fixture
def bars(monkeypatch):
    """After each update: the seconds so far, the bar's percentage, and what it says is left."""
    drawn, show = [], Progress.show

    def watched(progress, elapsed, *arguments):
        show(progress, elapsed, *arguments)
        if progress.bar is not None:
            percent, left = re.search(r"(\d+)%.*\| (\S+) left", str(progress.bar)).groups()
            drawn.append((elapsed, int(percent), left))

    # This clock is fast, and stands still while other programs have the processor.
    monkeypatch.setattr(time, "perf_counter", lambda: 30 * time.thread_time())
    monkeypatch.setattr(Progress, "show", watched)
    return drawn


@pytest.mark.parametrize(
    "verb", [pytest.param(verb, marks=[pytest.mark.slow] * (verb in COMPILED)) for verb in VERBS]
)
def test_the_bar_counts_the_seconds_down(verb, bars):
    VERBS[verb](seconds=SECONDS, progress=True)
    times, percents, lefts = zip(*bars, strict=True)
    ends = np.add(times, [int(left.removeprefix("00:")) for left in lefts])
    assert SECONDS / 2 < ends[0] <= SECONDS  # a solver sets up before its bar begins
    assert np.allclose(ends[np.less(times, ends[0])], ends[0], atol=1)
    assert np.allclose(percents, np.minimum(100 * np.divide(times, ends[0]), 100), atol=10)
    assert list(percents) == sorted(percents)
    assert len(set(percents)) > 3


def test_steps_that_end_before_the_seconds_set_the_bar(bars):
    mc.metropolis(WELLS, 1, 2000, seconds=10**6, progress=True)
    _, percent, left = bars[-1]
    assert percent >= 50
    assert left.count(":") == 1  # minutes and seconds, and not the hundreds of hours allowed


def test_a_bar_never_goes_back_nor_below_no_time(bars):
    progress = Progress(True)
    progress.show(5, "task", 0.5, "", 5)
    progress.show(6, "task", 0.1, "", -1)
    progress.close()
    assert bars[-1][1:] == (50, "00:00")
