"""The automatic ladder and schedule."""

from types import SimpleNamespace

import numpy as np
import pytest
import scipy

import mcsupport as mc
from mcsupport.engine import job
from tests.exact import RECT, SIGMAS, errors_off
from tests.problems import double_well, spin_glass, tours

KINDS = {
    "spin glass": lambda scale: spin_glass(24, 1, scale),
    "double well": lambda scale: double_well(0.1, scale),
    "tours": lambda scale: tours(30, 11, scale),
}


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_the_ladder_works_at_any_scale(kind, scale):
    run = mc.temper(KINDS[kind](scale), 300_000, seed=1)
    assert 0.2 < run.swap_rates.min() <= run.swap_rates.max() < 0.7
    assert np.ptp(run.swap_rates) < 0.15
    assert run.round_trips > 0
    cold, hot = run.energies[[0, -1]].mean(axis=1) - run.best_energy
    assert cold < 0.005 * hot


@pytest.mark.parametrize("sampler", [mc.anneal, mc.temper])
@pytest.mark.parametrize("kind", KINDS)
def test_the_unit_of_energy_changes_nothing(sampler, kind):
    """A power of two scales every number exactly, so the runs must be the same run."""
    plain = sampler(KINDS[kind](1), 20_000, seed=2)
    for scale in 2.0**20, 2.0**-101:
        scaled = sampler(KINDS[kind](scale), 20_000, seed=2)
        assert np.array_equal(scaled.temperatures, plain.temperatures * scale)
        assert np.array_equal(scaled.energies, plain.energies * scale)


@pytest.mark.parametrize("coldest", [None, 0.75])
@pytest.mark.slow
def test_the_wells_of_f_get_their_exact_weights_from_the_worst_start(coldest):
    run = mc.temper(mc.landscapes.hyman(), 2_000_000, coldest=coldest, seed=3)
    for x, temperature in zip(run.states, run.temperatures, strict=True):
        wells = np.digitize(x, mc.landscapes.WELL_EDGES[1:-1])
        for well, share in enumerate(mc.landscapes.shares(mc.landscapes.WELL_EDGES, temperature)):
            assert errors_off(wells == well, share) < SIGMAS


@pytest.mark.parametrize("coldest", [None, 0.75])
@pytest.mark.slow
def test_and_so_they_do_on_average_in_shorter_runs(coldest):
    """The errors are those between independent runs: one run visits a rare well too seldom."""
    edges, excess = mc.landscapes.WELL_EDGES, []
    for seed in range(50):
        run = mc.temper(mc.landscapes.hyman(), 100_000, coldest=coldest, seed=seed)
        assert coldest in (None, run.temperatures[0])
        assert (run.temperatures == run.record_temperatures.T).all()
        found = [np.histogram(x, edges)[0] / len(x) for x in run.states[[0, 1, -1]]]
        exact = [mc.landscapes.shares(edges, T) for T in run.temperatures[[0, 1, -1]]]
        excess.append(np.subtract(found, exact).ravel())
    errors = np.maximum(scipy.stats.sem(excess), 1e-4)  # a share of one record
    assert (np.abs(np.mean(excess, axis=0)) < SIGMAS * errors).all()


@pytest.mark.parametrize("sampler", [mc.anneal, mc.temper])
@pytest.mark.sweep
def test_tiny_steps_still_cross_a_high_barrier(sampler):
    """A free walk needs some 100,000 of these steps to get across, so the run must be long."""
    runs = [sampler(double_well(0.01), 4_000_000, seed=seed) for seed in range(10)]
    assert sum(run.best_state < 0 for run in runs) >= 9


def test_real_costs_are_resolved_under_a_huge_penalty():
    values = np.arange(1, 13)

    def flip(chosen, rng):
        chosen[rng.integers(12)] ^= 1
        return chosen

    def energy(chosen):
        return -chosen @ values + 1e9 * max(0, chosen.sum() - 4)

    run = mc.temper(mc.Problem(start=np.zeros(12, int), energy=energy, move=flip), 3000, seed=1)
    assert run.best_energy == -42
    assert run.energies[0].mean() < -41


@pytest.mark.parametrize("sampler", [mc.anneal, mc.temper])
@pytest.mark.parametrize(
    ("points", "length"), [([[2, 2]] * 5, 0), ([[0, 0], [3, 4]], 10), (RECT, 14)]
)
@pytest.mark.parametrize("steps", [0, 1, 1000])
def test_flat_and_tiny_problems_give_no_nan(sampler, points, length, steps):
    run = sampler(mc.tsp.problem(mc.tsp.Cities(points)), steps, seed=1)
    assert run.best_energy == length
    assert np.isfinite(run.temperatures).all()
    assert (run.proposals == 0) == (steps == 0)
    assert "nan" not in repr(run)


@pytest.mark.parametrize("steps", [1, 3, 10, 100, 500, 3000])
@pytest.mark.parametrize("sampler", [mc.anneal, mc.temper])
def test_tuning_is_counted_and_costs_no_more_than_the_run(sampler, steps):
    seen = []
    problem = mc.Problem(
        start=3.0, energy=lambda x: seen.append(x) or abs(x), move=lambda x, rng: x + rng.normal()
    )
    run = sampler(problem, steps, seed=1)
    if sampler is mc.anneal:
        assert run.proposals == steps < len(seen) <= steps + 3  # the start is counted too
    else:
        assert steps * len(run.energies) < run.proposals <= 2 * steps * len(run.energies)
        assert run.proposals < len(seen) < 1.1 * run.proposals + 30
    assert run.best_energy == pytest.approx(np.abs(seen).min(), abs=0.5)


@pytest.mark.parametrize("sampler", [mc.anneal, mc.temper])
def test_a_costly_energy_gets_its_steps_in_by_the_clock(sampler, monkeypatch):
    clock = [0.0]

    def energy(x):
        clock[0] += 0.02
        return abs(x)

    monkeypatch.setattr(job, "time", SimpleNamespace(perf_counter=lambda: clock[0]))
    problem = mc.Problem(start=3.0, energy=energy, move=lambda x, rng: x + rng.normal())
    run = sampler(problem, seconds=4, seed=1)
    assert run.stopped is None
    assert 170 <= run.proposals <= 205
    assert len(run.temperatures) > 1
    assert run.steps * len(run.energies) >= (run.proposals if sampler is mc.anneal else 90)


@pytest.mark.parametrize(("count", "steps", "bar"), [(50, 100_000, 1.03), (500, 300_000, 1.01)])
@pytest.mark.sweep
def test_the_schedule_is_close_to_the_best_of_a_sweep(count, steps, bar):
    problem, edge = tours(count, 12), count**-0.5

    def mean(schedule):
        runs = (mc.anneal(problem, steps, schedule=schedule, seed=seed) for seed in range(60))
        return np.mean([run.best_energy for run in runs])

    ends = [(hot * edge, cold * edge) for hot in (0.1, 0.3, 1, 3) for cold in (0.01, 0.08)]
    best = min(mean(mc.schedules.geometric(*pair)) for pair in ends)
    assert mean(None) < bar * best


def test_the_whole_ladder_can_be_annealed():
    run = mc.temper(tours(20, 1), 1000, temperatures=[0.1, 0.2], cool_from=8, seed=1)
    assert run.record_temperatures[:, 0] == pytest.approx([0.8, 1.6])
    assert run.record_temperatures[:, -1] == pytest.approx(run.temperatures)
    assert run.record_temperatures[1] == pytest.approx(2 * run.record_temperatures[0])
    assert run.energies[0, :200].mean() > run.energies[0, -200:].mean()


def test_each_rung_can_have_its_own_start():
    run = mc.temper(mc.landscapes.hyman(), 0, temperatures=[3, 1, 2], starts=[0.3, 0.1, 0.2])
    assert run.final_states == [0.1, 0.2, 0.3]


@pytest.mark.slow
def test_a_gentle_term_is_not_lost_under_a_steep_one():
    """The congestion penalty freezes at T = 10,000, and the wire length at T = 5."""
    circuit = mc.chips.datapath(seed=5)
    problem = mc.chips.placement(circuit.chips, circuit.grid, congestion=1)

    def median(schedule):
        runs = (mc.anneal(problem, 250_000, schedule=schedule, seed=seed) for seed in range(7))
        return np.median([run.best_energy for run in runs])

    assert median(None) < 1.08 * median(mc.schedules.geometric(10_000, 3))
