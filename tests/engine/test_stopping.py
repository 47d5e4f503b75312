"""Time limits, targets, Ctrl-C and resuming."""

import dataclasses
import os
import pickle
import signal
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest

import mcsupport as mc
from mcsupport.engine import simulation
from tests.exact import assert_same_run
from tests.problems import spin_glass, tours


def interrupted_at(calls):
    """A plain problem during whose move Ctrl-C is pressed, at each of these calls."""
    made = [0]

    def move(x, rng):
        made[0] += 1
        x[rng.integers(3)] += rng.normal()
        if made[0] in calls:
            signal.raise_signal(signal.SIGINT)
        return x

    return mc.Problem(start=[3.0, 3.0, 3.0], energy=lambda x: np.abs(x).sum(), move=move)


@pytest.mark.parametrize("share", [0.001, 0.2, 0.6, 0.99])
def test_ctrl_c_loses_nothing_at_any_moment(sample, share):
    whole = sample(interrupted_at([]), 600, seed=1)
    with pytest.raises(KeyboardInterrupt, match=r"mc.resume\(mc.interrupted\(\)\)"):
        sample(interrupted_at([int(share * whole.proposals) + 1]), 600, seed=1)
    part = mc.interrupted()
    assert part.stopped == "Ctrl-C"
    assert "stopped by Ctrl-C" in repr(part)
    assert part.proposals < whole.proposals
    assert part.best_energy == np.abs(part.best_state).sum() >= whole.best_energy
    assert_same_run(mc.resume(part), whole)
    assert_same_run(mc.resume(part), whole)  # resuming leaves the stopped run as it was
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("large", [False, True])
def test_a_compiled_run_in_many_sittings_equals_one(sample, large, monkeypatch):
    if large:
        monkeypatch.setattr(simulation, "LARGE_STATE", 0)
        monkeypatch.setattr(simulation, "COPY_SECONDS", 1)
    problem, seconds = tours(25, 1), 1e-6
    run = sample(problem, 200_000, seed=2, seconds=seconds)
    assert run.stopped == "the time limit"
    while run.stopped:
        assert run.best_energy == problem.energy(run.best_state)
        run = mc.resume(run, seconds=(seconds := 1.3 * seconds))
    assert_same_run(run, sample(problem, 200_000, seed=2))
    assert mc.resume(run) is run


@pytest.mark.slow
def test_a_target_stops_the_run_and_a_pickle_of_it_resumes(sample):
    problem = dataclasses.replace(spin_glass(20, 1), validate=lambda spins: spins)
    whole = sample(problem, 20_000, seed=3)
    part = sample(problem, 20_000, seed=3, target=whole.best_energy)
    assert part.stopped == "the target"
    assert part.best_energy == pytest.approx(whole.best_energy)
    assert part.proposals < whole.proposals
    assert_same_run(mc.resume(pickle.loads(pickle.dumps(part))), whole)


def test_a_target_stops_at_the_very_step():
    falling = mc.Problem(start=100, energy=float, move=lambda x, rng: x - 1)
    assert mc.metropolis(falling, 1, 1000, target=63).steps == 37
    assert mc.metropolis(falling, 1, 1000, target=100).steps == 0


def test_a_run_by_the_clock_finishes_its_schedule_with_bounded_records():
    problem = tours(30, 2)
    run = mc.anneal(problem, seconds=0.3, schedule=mc.schedules.geometric(1, 0.001, 5), seed=1)
    assert run.stopped is None
    assert run.record_temperatures[0, 0] == 1
    assert run.record_temperatures[0, -1] < 0.01
    assert 1000 < len(run.record_steps) <= 10_001
    recounted = [problem.energy(tour) for tour in run.states[0, ::50]]
    assert run.energies[0, ::50] == pytest.approx(recounted)


def test_a_run_by_the_clock_is_a_run_of_that_many_steps():
    timed = mc.temper(tours(10, 2), seconds=0.1, temperatures=[0.1, 1], seed=1)
    options = {"temperatures": [0.1, 1], "record_every": timed.record_steps[1]}
    assert_same_run(timed, mc.temper(tours(10, 2), timed.steps, seed=1, **options))


@pytest.mark.parametrize("sampler", [mc.anneal, mc.temper])
def test_temperatures_are_chosen_by_the_clock_too(sampler):
    problem = tours(12, 3)
    best = problem.energy(mc.tsp.optimum(problem.energy.__self__))
    assert sampler(problem, seconds=0.5, seed=1).best_energy == pytest.approx(best)


@pytest.mark.parametrize("solver", [False, True])
def test_ctrl_c_ends_a_compiled_run_that_would_take_days(solver):
    cities = mc.tsp.random_cities(30, seed=1)

    def run(steps):
        if solver:
            return mc.tsp.solve(cities, steps=steps, seed=1, workers=2)
        return mc.metropolis(mc.tsp.problem(cities), 0.1, steps, seed=1)

    run(1)
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        run(10**14)
    part = mc.interrupted()
    assert 0 < part.proposals < mc.resume(part, seconds=0.01).proposals < 10**9
    assert part.best_energy == cities.length(part.best_state)


@pytest.mark.parametrize("loop", [map, lambda *batch: mc.repeat(*batch, workers=1)])
def test_one_press_ends_a_loop_of_runs(loop):
    problem, finished = interrupted_at([231]), []
    with pytest.raises(KeyboardInterrupt):
        list(loop(lambda seed: finished.append(mc.metropolis(problem, 1, 200)), range(3)))
    assert [run.steps for run in finished] == [200]
    assert mc.resume(mc.interrupted()).steps == 200


def test_a_script_that_ctrl_c_ends_saves_its_run(tmp_path):
    script = """
import signal, mcsupport as mc
move = lambda x, rng: x - 1 if x > 40 else signal.raise_signal(signal.SIGINT)
mc.metropolis(mc.Problem(start=100, energy=float, move=move), 1, 100, seed=1)
"""
    options = {"capture_output": True, "text": True, "env": os.environ | {"TMPDIR": str(tmp_path)}}
    ended = subprocess.run([sys.executable, "-c", script], **options)
    assert ended.returncode == (0xC000013A if sys.platform == "win32" else -signal.SIGINT)
    problem = mc.Problem(start=100, energy=float, move=lambda x, rng: x - 1)
    advice = ended.stderr.rpartition("To continue: ")[2]
    assert eval(advice, {"mc": mc, "problem": problem}).final_states == [0]


def test_a_run_that_stops_early_has_thousands_of_records(sample):
    for problem in tours(10, 1), interrupted_at([]):
        options = {"temperatures": [0.1, 1]} if sample is mc.temper else {}
        run = sample(problem, 10**9, seed=1, seconds=0.01, **options)
        while run.steps < 12_000:
            run = mc.resume(run, seconds=0.01)
        assert 2000 <= len(run.record_steps) <= 10_001
        assert np.ptp(np.diff(run.record_steps)) == 0
        assert run.energies[0, -1] == pytest.approx(problem.energy(run.states[0, -1]))


def test_a_target_of_zero_is_reached_by_changes_that_round():
    def propose(tenths, data, rng):
        shift = int(rng.choice([-3, -1, 2]))
        return (0.1 * shift if tenths[0] + shift >= 0 else np.inf), shift

    def apply(tenths, data, shift):
        tenths[0] += shift

    problem = mc.Problem(start=47, energy=lambda k: 0.1 * k, propose=propose, apply=apply)
    for seed in range(20):
        run = mc.metropolis(problem, 0.1, 5000, seed=seed, target=0, record_every=1)
        assert (run.stopped, run.final_states) == ("the target", [0])
        assert run.states[0, :-1].min() > 0


def test_a_bar_in_a_notebook_is_text_that_wipes_itself_out(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    mc.temper(mc.landscapes.hyman(), 10**4, seed=1, progress=True)
    printed, warned = capsys.readouterr()
    assert "temper" in printed
    assert printed.rstrip("\r").rpartition("\r")[2].strip() == warned == ""


@pytest.mark.parametrize("sampler", [mc.anneal, mc.temper])
@pytest.mark.slow
def test_a_billion_steps_need_no_more_memory_than_a_few_million(sampler):
    def peak(steps, **limit):
        tracemalloc.start()
        sampler(mc.landscapes.hyman(), steps, seed=1, **limit)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(10**9, seconds=2) < 1.2 * peak(4 * 10**6)


@pytest.mark.slow
def test_progress_is_shown_on_request_and_not_in_a_pipe():
    script = "import mcsupport as mc\n"
    script += "mc.anneal(mc.landscapes.hyman(), start=1.25, seconds={}, progress={})"
    asked, unasked = (
        subprocess.run([sys.executable, "-c", script.format(*case)], capture_output=True, text=True)
        for case in [(0.5, True), (2.2, None)]
    )
    assert "anneal:" in asked.stderr
    assert "best energy 1" in asked.stderr
    assert unasked.stderr == ""


@pytest.mark.slow
def test_a_notebook_can_stop_a_run_in_a_cell_that_awaits():
    from jupyter_client.manager import start_new_kernel

    cell = (
        "import asyncio, mcsupport as mc\nawait asyncio.sleep(0)\n"
        "problem = mc.Problem(start=0.0, energy=abs, move=lambda x, rng: x + rng.normal())\n"
        "mc.metropolis(problem, 1, seconds=60, progress=True)"
    )
    kernel, client = start_new_kernel()
    pressed = []

    def stop_at_the_bar(message):
        if "best energy" in message["content"].get("text", "") and not pressed:
            pressed.append(kernel.interrupt_kernel())

    try:
        reply = client.execute_interactive(cell, output_hook=stop_at_the_bar, timeout=120)
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
    assert "is not lost" in reply["content"].get("evalue", "")
