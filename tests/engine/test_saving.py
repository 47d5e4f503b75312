"""Runs that outlive their process."""

import dataclasses
import json
import os
import pickle
import re
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcsupport as mc
from mcsupport import archive
from tests.exact import assert_same_run
from tests.notebooks import ROOT
from tests.problems import tours

SAVED = ROOT / "tests/saved"
F = mc.landscapes.hyman()


def shuffled(state, rng):
    state["x"] += rng.normal()
    state["names"] = tuple(rng.permutation(state["names"]).tolist())
    state["seen"] ^= {int(rng.integers(3))}
    state["grid"][rng.integers(2)] = rng.random()
    return state


START = {"x": 1.0, "names": ("a", "b"), "seen": {1}, "grid": np.zeros(2, np.float32), 5: None}
PROBLEMS = {
    "one number": F,
    "with prepared arrays": mc.chips.placement(mc.chips.datapath(1).chips, (10, 10)),
    "a dict": mc.Problem(start=START, energy=lambda s: abs(s["x"]) + len(s["seen"]), move=shuffled),
}


@pytest.mark.parametrize("kind", PROBLEMS)
@pytest.mark.slow
def test_a_run_that_is_saved_and_loaded_at_every_turn_equals_an_unbroken_one(
    sample, kind, tmp_path
):
    problem, path, seconds = PROBLEMS[kind], tmp_path / "run", 1e-6
    steps = 500 if kind == "a dict" else 25_000
    run = sample(problem, steps, seed=1, seconds=seconds)
    while run.stopped:
        run.save(path)
        assert_same_run(loaded := mc.load(path, problem), run)
        run = mc.resume(loaded, seconds=(seconds := 2 * seconds))
    assert_same_run(run, sample(problem, steps, seed=1))
    assert os.listdir(tmp_path) == ["run"]


@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM"])
@pytest.mark.skipif(os.name != "posix", reason="Windows has no such signals")
@pytest.mark.slow
def test_a_killed_run_resumes_to_the_unbroken_one(name, tmp_path):
    path, ending = tmp_path / "run.npz", getattr(signal, name)
    script = f"""
import time, mcsupport as mc
mc.saving.SAVE_EVERY_SECONDS = {0 if ending == signal.SIGKILL else 1000}
mc.saving.SAVING_SHARE = 1
move = lambda x, rng: time.sleep(0.001) or x + rng.normal()
mc.anneal(mc.Problem(start=9.0, energy=abs, move=move), 20_000, seed=1, save={str(path)!r})
"""
    process = subprocess.Popen([sys.executable, "-c", script])
    while not path.exists() or (ending == signal.SIGKILL and mc.load(path).steps < 100):
        assert process.poll() is None
        time.sleep(0.02)
    time.sleep(0.1)
    process.send_signal(ending)
    assert process.wait() == -ending
    problem = mc.Problem(start=9.0, energy=abs, move=lambda x, rng: x + rng.normal())
    part = mc.load(path, problem)
    assert part.steps > 0
    assert "the end of its process" in part.cautions[0]
    assert_same_run(mc.resume(part), whole := mc.anneal(problem, 20_000, seed=1))
    assert_same_run(mc.load(path), whole)  # resuming went on saving


def test_steps_added_to_a_finished_run_make_the_longer_run(tmp_path):
    options = {"temperatures": [0.5, 2], "seed": 1, "record_every": 7}
    short, long = (mc.temper(F, steps, **options) for steps in (1000, 40_000))
    short.save(tmp_path / "run.npz")
    assert_same_run(mc.resume(short, steps=39_000), long)
    assert_same_run(mc.resume(mc.load(tmp_path / "run.npz", F), steps=39_000), long)
    pickled = pickle.loads(pickle.dumps(short))
    assert_same_run(mc.resume(pickled, steps=39_000, problem=F), long)
    with pytest.raises(ValueError, match="problem="):
        mc.resume(pickled, steps=1)
    with pytest.raises(ValueError, match="temperatures are fixed"):
        mc.resume(mc.anneal(F, 100), steps=1)
    longer = mc.resume(mc.metropolis(F, 1, 9000, seed=1), steps=10**6)
    assert longer.final_states == mc.metropolis(F, 1, 1_009_000, seed=1).final_states
    assert 5000 < len(longer.record_steps) <= 10_001


def test_the_file_is_plain_arrays_with_its_version_and_seed(tmp_path):
    run = mc.anneal(F, 100, save=tmp_path / "run.npz")
    with np.load(tmp_path / "run.npz") as file:
        arrays = dict(file)
    assert arrays["format_version"] == 2
    json.loads(arrays["contents"].tobytes(), parse_constant=pytest.fail)  # no NaN or Infinity
    assert str(arrays["package_version"]).count(".") == 2
    assert np.array_equal(arrays["energies"], run.energies)
    assert_same_run(mc.anneal(F, 100, seed=mc.load(tmp_path / "run.npz").seed), run)


@dataclasses.dataclass
class Point:
    x: float


def test_states_of_a_class_open_only_if_the_caller_allows_it(tmp_path):
    problem = mc.Problem(
        start=Point(1.0), energy=lambda p: p.x**2, move=lambda p, rng: Point(p.x + rng.normal())
    )
    run = mc.metropolis(problem, 1, 50, seed=1, save=tmp_path / "run.npz")
    with pytest.raises(ValueError, match="allow_pickle=True"):
        mc.load(tmp_path / "run.npz", problem)
    assert_same_run(mc.load(tmp_path / "run.npz", problem, allow_pickle=True), run)


@pytest.mark.parametrize(
    "other", [tours(20, 2), tours(21, 1), tours(20, 1, move="exchange"), F], ids=range(4)
)
def test_another_problem_is_refused(other, tmp_path):
    mc.anneal(tours(20, 1), 1000, seed=1, save=tmp_path / "run.npz")
    with pytest.raises(ValueError, match="not the problem of that anneal run"):
        mc.load(tmp_path / "run.npz", other)


def test_a_hastings_ratio_that_was_added_since_is_refused(tmp_path):
    problem = mc.Problem(start=0.0, energy=abs, move=lambda x, rng: x + rng.normal())
    mc.metropolis(problem, 1, 100, seed=1, save=tmp_path / "run.npz")
    with pytest.raises(ValueError, match="not the problem"):
        mc.load(tmp_path / "run.npz", dataclasses.replace(problem, log_hastings=lambda x, y: y - x))


def test_a_damaged_file_is_refused_or_was_damaged_where_it_does_not_matter(tmp_path):
    path, rng = tmp_path / "run.npz", np.random.default_rng(0)
    run = mc.metropolis(F, 1, 200, seed=1, save=path)
    sound, refused = path.read_bytes(), 0
    for place in rng.integers(len(sound), size=150):
        flipped = sound[:place] + bytes([sound[place] ^ 255]) + sound[place + 1 :]
        for damaged in sound[:place], flipped:
            path.write_bytes(damaged)
            try:
                assert_same_run(mc.load(path, F), run)
            except ValueError as error:
                refused += "run.npz is damaged" in str(error) or -1000
    assert refused > 250
    np.savez(path, energies=[1, 2])
    with pytest.raises(ValueError, match="not a saved run"):
        mc.load(path)
    np.savez(path, format_version=3, package_version="9.9")
    with pytest.raises(ValueError, match=r"needs mcsupport 9\.9"):
        mc.load(path)


def test_a_failed_save_loses_neither_the_old_file_nor_the_run(tmp_path, monkeypatch):
    path, real, calls = tmp_path / "run.npz", os.fsync, []

    def full_after_the_first(descriptor):
        calls.append(real(descriptor))
        if len(calls) > 1:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_after_the_first)
    with pytest.warns(UserWarning, match="No space left"):
        run = mc.metropolis(F, 1, 500, seed=1, save=path)
    assert (run.steps, mc.load(path).steps, os.listdir(tmp_path)) == (500, 0, ["run.npz"])
    with pytest.raises(FileNotFoundError, match="nowhere"):
        mc.metropolis(F, 1, 10**14, save=tmp_path / "nowhere/run.npz")


def test_starting_again_does_not_write_over_an_unfinished_run(tmp_path):
    part = mc.metropolis(F, 1, 10**9, seed=1, seconds=0.01, save=tmp_path / "run.npz")
    with pytest.warns(UserWarning, match="unfinished run"):
        mc.metropolis(F, 1, 10, save=tmp_path / "run.npz")
    assert_same_run(mc.load(tmp_path / "run.unfinished-1.npz"), part)


def test_an_older_run_does_not_write_over_an_unfinished_one(tmp_path):
    path = tmp_path / "run.npz"
    old = mc.metropolis(F, 1, 10, seed=1, save=path)
    for k, write in enumerate([lambda: mc.resume(old, steps=10), lambda: old.save(path)], 1):
        part = mc.metropolis(F, 1, 10**9, seed=1, seconds=0.01, save=path)
        with pytest.warns(UserWarning, match="unfinished run"):
            write()
        assert_same_run(mc.load(tmp_path / f"run.unfinished-{k}.npz"), part)


@pytest.mark.slow
def test_processes_that_share_a_path_lose_nothing_and_leave_a_file_each(tmp_path):
    def stop_and_go(seed):
        run = mc.metropolis(F, 1, 10**12, seed=seed, seconds=1e-6, save=tmp_path / "run.npz")
        for _ in range(40):
            run = mc.resume(run, seconds=1e-6)
        return run.steps

    reached = mc.repeat(stop_and_go, range(2), workers=2)
    stored = [mc.load(path) for path in tmp_path.iterdir()]
    assert set(enumerate(reached)) <= {(run.seed, run.steps) for run in stored}
    assert len(stored) <= 3


def test_reaching_a_target_or_being_killed_while_writing_leaves_no_litter(tmp_path, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(os, "replace", lambda *_: None)
        killed.setattr(os, "unlink", lambda *_: None)
        mc.anneal(F, 10).save(tmp_path / "run.npz")
    assert len(os.listdir(tmp_path)) == 1
    for seed in range(5):
        assert mc.anneal(F, 10**6, target=1, seed=seed, save=tmp_path / "run.npz").stopped
    assert os.listdir(tmp_path) == ["run.npz"]


def test_a_list_that_contains_itself_is_refused_by_name(tmp_path):
    (loop := []).append(loop)
    with pytest.raises(ValueError, match="contains itself"):
        archive.write(tmp_path / "run.npz", {"state": loop})


def test_a_run_of_solve_can_be_saved_to_read(tmp_path):
    run = mc.tsp.solve(mc.tsp.random_cities(50, seed=1), steps=100, seed=1)
    run.save(tmp_path / "run.npz")
    assert_same_run(mc.load(tmp_path / "run.npz"), run)


ATOMS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
ATOMS |= st.complex_numbers(allow_nan=False) | st.binary() | st.integers(2**990, 2**1010)


@given(
    st.recursive(
        ATOMS | st.frozensets(ATOMS),
        lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(ATOMS, inner),
        max_leaves=10,
    )
)
def test_plain_values_come_back_as_they_were(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "value.npz"
    archive.write(path, {"value": value})
    back = archive.read(path, allow_pickle=False)["value"]
    assert (back, type(back)) == (value, type(value))


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.npz")), ids=lambda path: path.name)
def test_files_of_every_version_open_and_resume(path, tmp_path):
    """Each holds a stopped run of 3,000 steps on f(x), recorded every 100. Never rewrite them."""
    part = mc.load(copy := path.copy_into(tmp_path), F)
    run = mc.resume(part, save=copy)
    assert list(tmp_path.iterdir()) == [copy]
    assert part.stopped
    assert (run.steps, run.seed, run.stopped) == (3000, 1, None)
    assert run.best_energy <= part.best_energy
    assert run.energies == pytest.approx(mc.landscapes.f(run.states))
    kept = part.steps // 100
    assert np.array_equal(run.energies[0, :kept], part.energies[0, :kept])


WALK = mc.Problem(start=9.0, energy=abs, move=lambda x, rng: x + rng.normal())


@pytest.mark.parametrize(
    ("name", "problem", "observe"),
    [
        ("observed", F, {"square": lambda x: x * x}),
        ("tour", mc.tsp.problem(mc.tsp.random_cities(40, seed=1)), None),
        ("timed-anneal", WALK, None),
        ("timed-temper", WALK, None),
    ],
)
def test_other_unfinished_runs_of_format_1_resume_to_their_ends(name, problem, observe, tmp_path):
    part = mc.load(SAVED / f"others/format-1-{name}.npz", problem)
    part.save(tmp_path / "run.npz")  # now in today's format, before it has taken a step
    run = mc.resume(mc.load(tmp_path / "run.npz", problem), observe=observe)
    assert (bool(part.stopped), run.stopped) == (True, None)
    assert run.proposals > part.proposals
    assert run.best_energy <= part.best_energy
    assert np.isfinite(run.temperatures).all()
    assert run.temperatures.any()
    if observe:
        assert run.observed["square"].shape == run.energies.shape


def test_a_file_of_format_1_still_refuses_another_move():
    with pytest.raises(ValueError, match="its moves, or their energies, differ"):
        mc.load(SAVED / "format-1-anneal-cooling.npz", mc.landscapes.hyman(0.3))


def test_a_posterior_of_format_1_opens_in_a_process_that_has_not_loaded_inference():
    path = SAVED / "others/format-1-posterior.npz"
    script = f"import mcsupport as mc; print(mc.load({str(path)!r}).log_evidence.value)"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert float(printed) == pytest.approx(-1.384, abs=0.001)  # as its own release printed it


def test_the_pickle_of_a_finished_run_of_the_second_release_takes_more_steps():
    old = pickle.loads((SAVED / "run-0.2.0.pickle").read_bytes())
    longer = mc.resume(old, steps=100, problem=F)
    assert longer.steps == 300
    assert np.array_equal(longer.states[:, : len(old.record_steps)], old.states)


@pytest.mark.parametrize("sampler", [mc.anneal, mc.temper])
def test_a_file_names_no_class_and_only_what_the_manual_lists(sampler, tmp_path):
    sampler(F, 10**9, seed=1, target=1.01, save=tmp_path / "run.npz")
    with np.load(tmp_path / "run.npz") as file:
        text = file["contents"].tobytes().decode()
    assert not re.search(r'"_\w|"[A-Z][a-z]+([A-Z][a-z]+)*"', text)
    manual = (ROOT / "docs/package.md").read_text("utf-8")
    checkpoint = archive.read(tmp_path / "run.npz", False)["checkpoint"]
    assert all(f"`{name}`" in manual for name in checkpoint)


def test_one_stopped_run_of_solve_does_not_write_over_another(tmp_path):
    cities = mc.tsp.random_cities(200, seed=1)
    first, second = (mc.tsp.solve(cities, steps=10**9, seconds=s, seed=1) for s in (0.02, 0.1))
    first.save(tmp_path / "run.npz")
    with pytest.warns(UserWarning, match="unfinished run"):
        second.save(tmp_path / "run.npz")
    assert mc.load(tmp_path / "run.unfinished-1.npz").proposals == first.proposals


def test_the_pickle_of_a_finished_run_of_the_first_release_opens(tmp_path):
    old = pickle.loads((SAVED / "run-0.1.0.pickle").read_bytes())
    new = mc.temper(F, 200, temperatures=[0.5, 2], seed=1, record_every=10)
    assert old.states == pytest.approx(new.states)
    assert repr(old) == repr(new)
    old.save(tmp_path / "run.npz")
    assert_same_run(mc.load(tmp_path / "run.npz"), old)
