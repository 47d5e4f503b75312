"""The default rules are functions of statistics, and are tested here on made-up ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcsupport.engine.statistics import Round, Stage
from mcsupport.tuning.costs import NOTCHES, temperature_for
from mcsupport.tuning.ladder import next_ladder
from mcsupport.tuning.schedule import next_temperature


def stage(done=0.1, costs=(1.0,), **changes):
    """By default, the quench of a problem that is too large for trials."""
    seen = {
        "steps": 10_000, "energy": 0.0, "state": None, "descents": 100, "fall": 1e4,
        "descent_time": 3000.0, "relaxation_time": 3000.0, "level_share": 0.0, "adapts": False,
    }  # fmt: skip
    counts = np.ones(len(costs), int)
    return Stage(done=done, costs=np.array(costs), counts=counts, **seen | changes)


@given(st.lists(st.floats(1, 200), min_size=1, max_size=30), st.floats(1e-4, 0.7))
def test_a_temperature_accepts_the_share_that_was_asked_for(costs, share):
    T = temperature_for(share, stage(costs=costs))
    accepted = [np.exp(-np.array(costs) / each).mean() for each in (T / 2 ** (1 / NOTCHES), T)]
    assert accepted[0] - 1e-12 <= share <= accepted[1] + 1e-12


def test_the_acceptance_falls_thirtyfold_and_then_the_best_state_is_quenched():
    quench = stage()
    first = next_temperature([quench]).temperature
    last = next_temperature([quench, stage(0.8999)]).temperature
    assert np.exp(1 / last - 1 / first) == pytest.approx(30, rel=0.25)
    assert next_temperature([quench, stage(0.9)])[:2] == (0, False)
    assert next_temperature([quench, stage(0.95)])[:2] == (0, True)


@pytest.mark.parametrize("sign", [{"descent_time": 5000.0}, {"level_share": 0.5}, {"fall": 1.0}])
def test_a_quench_that_is_unfinished_or_wanders_or_gains_little_gets_less_heat(sign):
    assert next_temperature([stage(**sign)]) < next_temperature([stage()])


def test_a_long_run_cools_further_and_has_no_cap():
    def ends(**changes):  # level moves rule out trials
        quench = stage(steps=240_000, level_share=0.01, **changes)
        return [next_temperature([quench, *later]).temperature for later in ([], [stage(0.8999)])]

    first, last = ends()
    assert np.exp(1 / last - 1 / first) == pytest.approx(60, rel=0.25)
    assert ends(fall=1.0) == [first, last]


def test_trials_grow_hotter_while_the_chain_is_trapped_and_end_when_one_does_harm():
    stages, trials = [stage(relaxation_time=10.0)], []
    for energy in 0, 0, -5, -1:
        trials.append(next_temperature(stages).temperature)
        stages.append(stage(stages[-1].done + 0.025, energy=1.0))
        assert next_temperature(stages).temperature == 0
        stages.append(stage(stages[-1].done + 0.025, energy=energy))
    assert np.divide(trials[1:], trials[:-1]) == pytest.approx([4, 4, 1])
    assert next_temperature(stages)[:2] == (1.5 * trials[-1], True)


def test_a_ladder_without_round_trips_loses_its_top_and_keeps_its_bottom():
    def ladder(round_trips):
        T, rng = np.geomspace(1, 1000, 20), np.random.default_rng(1)
        climbs, energies = np.full(20, 1000), T[:, None] * rng.normal(size=(20, 200))
        costs = np.ones(1), np.ones(1, int)
        seen = Round(T, 1000, np.full(19, 0.45), energies, round_trips, climbs, climbs, *costs)
        return next_ladder(seen, 1.0, range(2, 200))

    whole, cut = ladder(100), ladder(0)
    assert whole[-1] > 1000 > cut[-1]
    assert cut == pytest.approx(whole[: len(cut)])
