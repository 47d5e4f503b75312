"""Hand-made problems: lopsided moves, mistakes, and what a run says about itself."""

import dataclasses
import math
import os
import random
import subprocess
import sys

import numba
import numpy as np
import pytest

import mcsupport as mc
from tests.exact import RECT_LENGTHS, is_boltzmann
from tests.problems import propose_flip, spin_glass, tours


def lopsided(form, wrap, corrected=True):
    """Three states in a ring, with a move that goes forward nine times in ten."""
    energy = wrap(lambda k: RECT_LENGTHS[k])
    if form == "whole":
        move = wrap(lambda k, rng: (k + (1 if rng.random() < 0.9 else 2)) % 3)
        ratio = wrap(lambda k, trial: math.log(1 / 9 if (trial - k) % 3 == 1 else 9))
        return mc.Problem(
            start=0, energy=energy, move=move, log_hastings=ratio if corrected else None
        )

    def propose(k, data, rng):
        shift = 1 if rng.random() < 0.9 else 2
        return RECT_LENGTHS[(k[0] + shift) % 3] - RECT_LENGTHS[k[0]], shift

    def apply(k, data, shift):
        k[0] = (k[0] + shift) % 3

    ratio = wrap(lambda k, data, shift: math.log(1 / 9 if shift == 1 else 9))
    functions = {"propose": wrap(propose), "apply": wrap(apply), "log_hastings": ratio}
    return mc.Problem(start=0, energy=energy, **functions)


@pytest.mark.parametrize("wrap", [numba.njit, lambda function: function], ids=["jit", "plain"])
@pytest.mark.parametrize("form", ["whole", "changes"])
@pytest.mark.slow
def test_a_hastings_ratio_restores_the_boltzmann_distribution(form, wrap):
    run = mc.temper(lopsided(form, wrap), 50_000, temperatures=[2, 8], seed=1)
    assert is_boltzmann(run.energies[0], RECT_LENGTHS, 2)
    assert is_boltzmann(run.energies[1], RECT_LENGTHS, 8)


def test_without_the_ratio_the_distribution_is_wrong():
    run = mc.metropolis(lopsided("whole", lambda f: f, corrected=False), 2, 50_000, seed=1)
    assert not is_boltzmann(run.energies[0], RECT_LENGTHS, 2)


def test_a_nan_ratio_is_an_error():
    problem = dataclasses.replace(lopsided("whole", lambda f: f), log_hastings=lambda *_: math.nan)
    with pytest.raises(ValueError, match="log_hastings returned NaN"):
        mc.metropolis(problem, 1, 10)


@pytest.mark.parametrize("wrap", [numba.njit, lambda function: function], ids=["jit", "plain"])
@pytest.mark.slow
def test_an_exception_keeps_its_type_and_shows_the_state(wrap):
    energy = wrap(lambda x: -x + 0 / (17 - x))
    problem = mc.Problem(start=0, energy=energy, move=wrap(lambda x, rng: x + 1))
    with pytest.raises(ZeroDivisionError, match="from the state 16; the last trial was 17"):
        mc.temper(problem, 100, temperatures=[1, 2])


@pytest.mark.parametrize("sampler", [mc.anneal, mc.temper])
def test_forbidden_states_are_never_entered(sampler):
    problem = mc.Problem(
        start=5.0, energy=lambda x: x if x > 1 else math.inf, move=lambda x, rng: x + rng.normal()
    )
    run = sampler(problem, 2000, seed=1)
    assert 1 < run.best_state <= run.states.min() < 1.05


GLASS = spin_glass(12, 1)


def priced(wrongly):
    def propose(spins, couplings, rng):
        change, i = propose_flip.py_func(spins, couplings, rng)
        return wrongly(change, spins, i), i

    return dataclasses.replace(GLASS, propose=propose)


def flip_while_pricing(change, spins, i):
    spins[i] *= -1
    return change


def whole(energy=sum, move=lambda x, rng: [rng.random(), x[0]]):
    return mc.Problem(start=[2.0, 1.0], energy=energy, move=move)


MISTAKES = {
    "disagrees with a recount.*sign is wrong": priced(lambda change, *_: -change),
    "disagrees with a recount.*factor of two": priced(lambda change, *_: change / 2),
    "disagrees with a recount": priced(lambda change, spins, i: change + 0.01 * (i == 11)),
    "propose changed the state": priced(flip_while_pricing),
    "apply must change the state in place": dataclasses.replace(GLASS, apply=lambda *_: None),
    "not repeatable": whole(energy=lambda x: sum(x) + random.random()),
    "energy changed its argument": whole(energy=lambda x: x.sort() or x[0]),
    "never moves": whole(move=lambda x, rng: x),
    "never moves.*1,000 led to a forbidden": whole(energy=lambda x: 0 if x[0] == 2 else math.inf),
    "NaN": whole(energy=lambda x: 0 if x[0] == 2 else math.nan),
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_check_names_the_mistake(cause):
    with pytest.raises(ValueError, match=cause):
        mc.check(MISTAKES[cause])


class Seating:
    def __init__(self):
        self.seats = np.arange(4)


def reseat(seating, rng):
    rng.shuffle(seating.seats)
    return seating


@pytest.mark.parametrize(
    "start", [Seating(), dataclasses.make_dataclass("Seats", ["seats"])(np.arange(4))]
)
def test_check_sees_inside_objects_that_cannot_compare_themselves(start):
    problem = mc.Problem(start=start, energy=lambda s: s.seats[0], move=reseat)
    assert 0 < mc.check(problem).idle < 100
    with pytest.raises(ValueError, match="never moves"):
        mc.check(dataclasses.replace(problem, move=lambda seating, rng: seating))


@pytest.mark.slow
def test_check_passes_the_built_in_problems():
    circuit = mc.chips.datapath(1)
    wires = mc.chips.Wires(circuit.chips, circuit.grid, np.arange(98))
    problems = [
        *(tours(9, 1, scale, move) for scale in (1e-9, 1e9) for move in ("reverse", "exchange")),
        tours(30, 1, move="reverse-near"),
        mc.landscapes.hyman(),
        mc.chips.placement(circuit.chips, circuit.grid, congestion=1),
        mc.chips.partition(circuit.chips),
        mc.chips.wiring(wires, 2),
        GLASS,
    ]
    for problem in problems:
        findings = mc.check(problem, 300)
        assert findings.compiled
        assert findings.follows_seed


def test_check_notes_randomness_from_elsewhere():
    assert "no run will repeat" in repr(mc.check(whole(move=lambda x, rng: [random.random()])))


@pytest.mark.parametrize("schedule", [None, [1.0]])
@pytest.mark.parametrize("steps", [100, 10**9])
def test_a_run_stops_at_once_on_a_wrong_change(schedule, steps):
    with pytest.raises(ValueError, match="factor of two"):
        mc.anneal(priced(lambda change, *_: change / 2), steps, schedule=schedule, seed=1)


def test_a_late_mistake_costs_no_work_and_the_best_energy_is_still_true():
    calls = iter(range(10**6))
    problem = priced(lambda change, *_: change - 100 * (next(calls) == 5000))
    with pytest.warns(UserWarning, match="drifted"):
        run = mc.metropolis(problem, 2, 6000, seed=1)
    assert run.best_energy == problem.energy(run.best_state)
    assert "mc.check" in run.cautions[0]


BOWL = mc.Problem(start=0.0, energy=lambda x: x * x / 2, move=lambda x, rng: x + 2 * rng.normal())
CAUTIONS = {
    "between rungs 1 and 2": lambda: mc.temper(
        tours(40, 1), 20_000, temperatures=[0.02, 0.021, 1, 1.1], seed=1
    ),
    "no round trips": lambda: mc.temper(BOWL, 30, temperatures=[1] * 8, swap_every=5, seed=1),
    "too short": lambda: mc.metropolis(mc.landscapes.hyman(0.001), 5, 5000, seed=1),
    "Go hotter": lambda: mc.metropolis(BOWL, 1e-9, 1000, seed=1),
    "was a quench": lambda: mc.anneal(tours(40, 1), 9000, schedule=[1e-6, 1e-7], seed=1),
    "End colder": lambda: mc.anneal(tours(40, 1), 9000, schedule=[25_000, 2.5], seed=1),
}


@pytest.mark.parametrize("words", CAUTIONS)
def test_a_poor_run_says_why(words):
    run = CAUTIONS[words]()
    assert words in " ".join(run.cautions)
    assert words in " ".join(repr(run).split())
    drawn = " ".join(
        text.get_text() for text in run.plot().findobj(lambda a: hasattr(a, "get_text"))
    )
    assert words in " ".join(drawn.split())


def test_good_runs_have_no_cautions():
    assert mc.metropolis(BOWL, 1, 20_000, seed=1).cautions == []
    assert mc.temper(mc.landscapes.hyman(), 10**6, seed=1).cautions == []
    assert mc.anneal(tours(60, 1), 10**6, seed=1).cautions == []


@pytest.mark.slow
def test_effective_samples_predict_the_scatter_of_the_mean():
    runs = [mc.metropolis(BOWL, 1, 3000, seed=seed) for seed in range(100)]
    scatter = np.mean([run.states[0, 300:].mean() ** 2 for run in runs])
    predicted = np.mean([1 / run.effective_samples[0] for run in runs])
    assert scatter / predicted == pytest.approx(1, abs=3 * math.sqrt(2 / 100))


@pytest.mark.parametrize("as_array", [False, True])
@pytest.mark.slow
def test_compiled_functions_may_allocate_and_nothing_leaks(as_array):
    script = f"""
import gc, numba, numpy as np, mcsupport as mc
from numba.core.runtime import rtsys

@numba.njit
def propose(x, weights, rng):
    trial = x.copy()
    trial[0] += rng.normal()
    return weights["w"] * ((trial**2).sum() - (x**2).sum()), trial{"" if as_array else "[0]"}

@numba.njit
def apply(x, weights, move):
    x[:] = move + np.zeros(1)

weights = numba.typed.Dict()
weights["w"] = 0.5
energy = lambda x: (x**2).sum() / 2
problem = mc.Problem(start=np.ones(1), energy=energy, propose=propose, apply=apply, data=weights)
for _ in range(100):
    mc.metropolis(problem, 1, 10)
    mc.metropolis(mc.landscapes.hyman(), 1, 10)
run = mc.metropolis(problem, 1, 100_000, seed=1)
gc.collect()
assert abs(run.energies.mean() - 0.5) < 0.05
counts = rtsys.get_allocation_stats()
assert counts.alloc > 100_000 > 100 > counts.alloc - counts.free, counts
"""
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"NUMBA_NRT_STATS": "1"}, check=True
    )
