"""A fit that is stopped, saved, lengthened or shared out is the fit that it would have been."""

import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import nullcontext
from itertools import count
from types import SimpleNamespace

import joblib
import numpy as np
import pytest
from scipy import stats

import mcsupport as mc
from mcsupport.engine.progress import Progress
from tests.inference.test_inference import two_modes
from tests.notebooks import ROOT

OLD_FILE = "tests/saved/others/format-1-posterior.npz"
PRIORS = {"x": stats.norm(0, 3), "y": (-5, 5)}
MODEL = {"priors": PRIORS, "log_prior": lambda x: -abs(x[1]), "seed": 1}


@pytest.fixture(scope="module")
def unbroken():
    return mc.infer(two_modes, **MODEL)


def assert_same(fit, other):
    assert repr(fit) == repr(other)
    np.testing.assert_equal([fit.states, fit.best_state], [other.states, other.best_state])


def test_a_fit_that_is_saved_at_every_turn(unbroken, tmp_path):
    phases = set()
    for _ in range(1000):
        fit = mc.infer(two_modes, **MODEL, save=tmp_path / "fit.npz", resume=True, seconds=0.05)
        phases.add(fit.checkpoint.data["sampler"]["phase"])
        assert repr(mc.load(tmp_path / "fit.npz")) == repr(fit)
        if fit.checkpoint.data["sampler"]["is_done"]:
            break
    assert phases >= {"descent", "rounds"}
    # A run that is given seconds goes on while they last.
    np.testing.assert_equal(fit.states[:, : unbroken.steps + 1], unbroken.states)


@pytest.mark.parametrize("call", [1, 3000, 9000, 12_000, 20_000])
def test_ctrl_c_at_any_point(call, unbroken):
    calls = count(1)

    def interrupting(x):
        if next(calls) == call:
            signal.raise_signal(signal.SIGINT)
        return two_modes(x)

    with pytest.raises(KeyboardInterrupt):
        mc.infer(interrupting, **MODEL)
    stopped = mc.interrupted()
    assert isinstance(stopped, mc.Posterior)
    assert "stopped by Ctrl-C" in stopped.cautions[0]
    assert_same(mc.resume(stopped), unbroken)


def test_a_fit_that_has_no_samples_yet_can_be_shown_and_pickled(unbroken):
    early = mc.infer(two_modes, **MODEL, seconds=1e-3)
    assert "before it had samples" in repr(early)
    assert np.isnan(early.log_evidence.value)
    assert len(early.samples["x"]) == 0
    early.plot().canvas.draw()
    assert_same(mc.resume(pickle.loads(pickle.dumps(early))), unbroken)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL", "SIGINT"])
def test_a_killed_fit(name, unbroken, tmp_path):
    path = tmp_path / "fit.npz"
    script = f"""
import itertools, os, signal, time
from tests.inference.test_stopping import *
import mcsupport.saving
mcsupport.saving.SAVING_SHARE = 1  # so that it saves after two seconds, also on a busy machine
signal.signal(signal.SIGINT, signal.default_int_handler)
calls = itertools.count()
def dying(x):
    call = next(calls)
    time.sleep(2.5 * (call == 5000))
    if call == 6000:
        os.kill(os.getpid(), signal.{name})
    return two_modes(x)
mc.infer(dying, **MODEL, save={str(path)!r})
"""
    ended = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert ended.returncode
    assert ("resume=True" in ended.stderr) == (name == "SIGINT")
    assert mc.load(path).proposals > 0
    assert_same(mc.infer(two_modes, **MODEL, save=path, resume=True), unbroken)


def test_a_finished_file_is_returned_or_lengthened(tmp_path):
    options = {"seed": 1, "save": tmp_path / "fit.npz", "resume": True}
    first = mc.infer(two_modes, PRIORS, steps=200, **options)
    assert_same(mc.infer(two_modes, PRIORS, seconds=100, **options), first)
    longer = mc.infer(two_modes, PRIORS, steps=500, **options)
    assert_same(mc.resume(first, steps=300), longer)
    assert len(longer.samples["x"]) == 16 * 451
    assert longer.proposals == first.proposals + 300 * len(first.temperatures)
    np.testing.assert_equal(longer.states[:, :201], first.states)


@pytest.mark.parametrize(
    ("changes", "difference"),
    [
        ({"log_likelihood": lambda x: two_modes(x) + 1}, "log_likelihood"),
        ({"priors": PRIORS | {"x": stats.norm(0, 4)}}, "prior"),
        ({"priors": PRIORS | {"z": 1}}, "prior"),
        ({"log_prior": None}, "prior"),
        ({"log_prior": lambda x: -abs(x[1]) if x[1] < 3 else -np.inf}, "prior"),
        ({"start": [2, 0]}, "start"),
        ({"seed": 2}, "seed, 1"),
    ],
)
def test_a_file_of_another_model_is_refused_and_kept(changes, difference, unbroken, tmp_path):
    unbroken.save(tmp_path / "fit.npz")
    with pytest.raises(ValueError, match=f"holds a fit with another {difference}"):
        mc.infer(
            **{"log_likelihood": two_modes} | MODEL | changes,
            save=tmp_path / "fit.npz",
            resume=True,
        )
    assert_same(mc.load(tmp_path / "fit.npz"), unbroken)


def test_a_noisy_likelihood_can_be_resumed(tmp_path):
    noise, options = np.random.default_rng(1), {"save": tmp_path / "fit.npz", "resume": True}
    for steps in 100, 150:
        fit = mc.infer(lambda x: noise.normal(-x @ x, 0.01), PRIORS, steps=steps, **options)
    assert fit.steps == 150


def test_messages_speak_of_what_the_caller_gave(unbroken, tmp_path):
    for copy in pickle.loads(pickle.dumps(unbroken)), mc.load(ROOT / OLD_FILE):
        with pytest.raises(ValueError, match=r"without its log_likelihood.*resume=True"):
            mc.resume(copy, steps=100)
    mc.anneal(mc.landscapes.hyman(), 100, save=tmp_path / "run.npz")
    with pytest.raises(ValueError, match="holds no fit that infer can go on with"):
        mc.infer(two_modes, PRIORS, save=tmp_path / "run.npz", resume=True)


def test_a_stopped_fit_of_format_2_goes_on(tmp_path):
    path = shutil.copy(ROOT / "tests/saved/others/format-2-stopped-fit.npz", tmp_path)
    fit = mc.infer(lambda x: -x @ x / 2, {"x": (-5, 5)}, save=path, resume=True)
    assert fit.stopped is None
    assert abs(fit.log_evidence.value - np.log(np.sqrt(2 * np.pi) / 10)) < 0.03


def test_the_pickle_of_a_fit_of_the_second_release():
    old = pickle.loads((ROOT / "tests/saved/posterior-0.2.0.pickle").read_bytes())
    assert "1.11 (95 % within -0.807 to 3.04)" in repr(old)  # as its own release printed it
    assert f"{old.log_evidence:.3f}" == "-1.310 ± 0.064"


def test_a_seed_that_was_drawn_repeats_the_fit():
    first = mc.infer(two_modes, PRIORS, steps=100)
    assert_same(mc.infer(two_modes, PRIORS, steps=100, seed=first.seed), first)


def test_records_are_thinned_in_a_long_run():
    fit = mc.infer(lambda x: 0.0, {"x": (0, 1)}, steps=4200, seed=1)
    assert fit.record_steps.tolist() == list(range(0, 4201, 2))


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["loky", "dask"])
def test_workers_do_the_calls_and_change_nothing(backend, tmp_path):
    from dask.distributed import Client

    def noting(x):
        if x[0] > 2.9:
            (tmp_path / f"{os.getpid()}-{threading.get_ident()}").touch()
        return -x @ x

    alone = mc.infer(lambda x: -x @ x, {"x": (-3, 3)}, steps=100, seed=1)
    cluster = (
        Client(processes=False, dashboard_address=None) if backend == "dask" else nullcontext()
    )
    with cluster, joblib.parallel_config(backend=backend):
        assert_same(mc.infer(noting, {"x": (-3, 3)}, steps=100, seed=1, workers=2), alone)
    callers = {path.name for path in tmp_path.iterdir()}
    assert callers - {f"{os.getpid()}-{threading.get_ident()}"}


def test_there_is_one_bar_and_its_estimate_is_fair(monkeypatch):
    calls, shown = count(), []
    clock = SimpleNamespace(now=0, perf_counter=lambda: clock.now)

    def slow(x):
        clock.now = next(calls)
        return -x @ x

    monkeypatch.setattr("mcsupport.inference.job.time", clock)
    monkeypatch.setattr(Progress, "show", lambda self, *arguments: shown.append(arguments))
    mc.infer(slow, dict.fromkeys("abcde", (-10, 10)), seed=1)
    elapsed, tasks, _, _, left = map(np.array, zip(*shown, strict=True))
    assert set(tasks) == {"infer"}
    assert abs(np.log((elapsed + left) / clock.now)).max() < np.log(1.5)


def test_the_bar_shows_that_estimate(capsys):
    mc.infer(two_modes, PRIORS, seconds=0.5, progress=True, seed=1)
    assert re.search(
        r"infer: +\d+%.*\| 00:00 left, (descent|search|rounds)", capsys.readouterr().out
    )
