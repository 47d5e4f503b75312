"""Effective samples are those of the slowest quantity, and records are kept or refused."""

import dataclasses
import subprocess
import sys

import numba
import numpy as np
import pytest

import mcsupport as mc

STEPS = 200_000


def one_slow_among(size, width):
    """Independent normal coordinates. The last is `width` times as wide as a move."""
    widths = np.append(np.ones(size - 1), width)
    return mc.Problem(
        start=np.zeros(size),
        energy=lambda x: ((x / widths) ** 2).sum() / 2,
        propose=propose_shift,
        apply=apply_shift,
        data=widths,
    )


@numba.njit
def propose_shift(x, widths, rng):
    k = int(rng.random() * len(x))
    new = x[k] + 2 * rng.normal()
    return (new**2 - x[k] ** 2) / (2 * widths[k] ** 2), (k, new)


@numba.njit
def apply_shift(x, widths, move):
    x[move[0]] = move[1]


@pytest.mark.parametrize(("size", "keep_states"), [(33, None), (33, True), (3, False), (300, None)])
@pytest.mark.slow
def test_one_slow_coordinate_sets_the_effective_samples(size, keep_states):
    sweeps, width = 20_000, 10
    run = mc.metropolis(
        one_slow_among(size, width), 1, size * sweeps, seed=1, keep_states=keep_states
    )
    # A walk with steps of variance 4 in a well of this width forgets in width**2 sweeps.
    assert run.effective_samples[0] == pytest.approx(0.9 * sweeps / width**2, rel=0.5)
    assert f"the slowest is state[{size - 1}]" in run.measures()["measured on"]
    assert "too short" in mc.metropolis(one_slow_among(size, 300), 1, STEPS, seed=1).cautions[0]


@dataclasses.dataclass
class Fit:
    fast: float
    slow: list


@pytest.mark.parametrize("kind", [dict, Fit])
def test_a_state_with_named_parts_is_kept_and_measured(kind):
    def parts(state):
        return state.values() if kind is dict else vars(state).values()

    def energy(state):
        fast, (slow, _) = parts(state)
        return (fast**2 + (slow / 100) ** 2) / 2

    def move(state, rng):
        fast, (slow, label) = parts(state)
        return kind(fast=fast + rng.normal(), slow=[slow + rng.normal(), label])

    problem = mc.Problem(start=kind(fast=0.0, slow=[0.0, "a label"]), energy=energy, move=move)
    run = mc.metropolis(problem, 1, 5000, seed=1)
    assert run.energies[0].tolist() == list(map(energy, run.states[0]))
    assert "too short" in run.cautions[0]
    name = "state['slow'][0]" if kind is dict else "state.slow[0]"
    assert run.measures()["measured on"].endswith(name)


@numba.njit
def propose_flip(spins, side, rng):
    i, j = divmod(int(rng.random() * side**2), side)
    around = spins[i - 1, j] + spins[i, j - 1] + spins[i + 1 - side, j] + spins[i, j + 1 - side]
    return 2.0 * spins[i, j] * around, (i, j)


@numba.njit
def apply_flip(spins, side, site):
    spins[site] *= -1


@pytest.mark.parametrize("side", [32, 70])
@pytest.mark.slow
def test_a_magnet_that_seldom_reverses_is_not_trusted(side):
    ising = mc.Problem(
        start=np.ones((side, side), np.int8),
        energy=lambda s: -float((s * (np.roll(s, 1, 0) + np.roll(s, 1, 1))).sum()),
        propose=propose_flip,
        apply=apply_flip,
        data=side,
    )
    critical, hot = (mc.metropolis(ising, T, 3000 * side**2, seed=1) for T in (2.269, 5))
    assert "too short" in critical.cautions[0]
    assert hot.cautions == []
    assert f"{side**2:,} numbers" in hot.measures()["measured on"]


@pytest.mark.parametrize("sampler", [mc.anneal, mc.temper])
@pytest.mark.parametrize("large", [False, True])
def test_too_many_records_are_refused_before_any_step(sampler, large):
    start = {"table": dict.fromkeys(range(20_000), 0.5)} if large else 0.5
    problem = mc.Problem(start=start, energy=lambda _: 0, move=lambda *_: pytest.fail("it moved"))
    with pytest.raises(ValueError, match="GiB with records"):
        sampler(problem, 10**4 if large else 10**9, record_every=1, keep_states=True)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the process's size from /proc")
@pytest.mark.slow
def test_a_log_that_only_just_fits_in_memory_is_finished():
    script = """
import resource, mcsupport as mc
problem = mc.landscapes.hyman()
mc.metropolis(problem, 1, 1)
limit = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + 150 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
run = mc.metropolis(problem, 1, 3 * 10**6, record_every=1, seed=1)  # a log of 115 MiB
assert run.states.shape == (1, 3 * 10**6 + 1)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_run_that_never_leaves_a_flat_penalty_says_so(sample):
    problem = mc.Problem(
        start=50.0,
        energy=lambda x: x * x if abs(x) < 1 else 1e6,
        move=lambda x, rng: x + rng.normal(),
    )
    assert "never changed" in sample(problem, 100, seed=1).cautions[0]


def test_a_state_may_be_a_number_too_large_for_a_float():
    def flip(bits, rng):
        return bits ^ (1 << int(rng.integers(1100)))

    run = mc.temper(mc.Problem(start=2**1099, energy=int.bit_count, move=flip), 500, seed=1)
    assert run.best_energy == run.best_state.bit_count()
    assert "temper" in repr(run)


def test_the_summary_of_cycles_gives_their_range_without_the_quenches():
    run = mc.anneal(mc.continuous(lambda x: np.sin(5 * x[0]) + x @ x, [(-3, 3)]), 5000, seed=1)
    warm = run.temperatures[run.temperatures > 0]
    assert run.measures()["temperature"] == f"{warm.max():.3g} to {warm.min():.3g}"


def test_a_ladder_that_is_too_cold_is_told_to_go_hotter_and_that_cures_it():
    problem = mc.tsp.problem(mc.tsp.random_cities(25, seed=1, metric="torus"))
    cautions = [
        " ".join(mc.temper(problem, 50_000, temperatures=ladder, seed=seed).cautions)
        for ladder in (mc.ladders.geometric(0.002, 0.005, 4), mc.ladders.geometric(0.002, 0.2, 20))
        for seed in range(10)
    ]
    assert sum("top hotter" in text for text in cautions[:10]) >= 5
    assert not any("Add rungs" in text for text in cautions[:10])
    assert not any("top hotter" in text for text in cautions[10:])
