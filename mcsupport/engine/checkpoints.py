"""A job as plain data, from which it goes on in this process or in another."""

import copy
import os
import time
import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from mcsupport import archive
from mcsupport.engine.forms import Form
from mcsupport.engine.interrupts import Signals, interruptible
from mcsupport.engine.job import Account, Job, Limits
from mcsupport.engine.migrations import migrated
from mcsupport.engine.observers import Observers, measure
from mcsupport.engine.simulation import Simulation
from mcsupport.files import FilePath
from mcsupport.kernel.cautions import KILLED
from mcsupport.kernel.problem import Problem
from mcsupport.kernel.run import Run
from mcsupport.states import shown

SAVE_EVERY_SECONDS = 2  # at the most
SAVING_SHARE = 0.01  # of the time
FINGERPRINT_STEPS = 8
TRIES = 20  # of an observer, to see whether it is random


@dataclass
class Checkpoint:
    """``data`` is all of a job but its code, which a file or a finished run's pickle lacks."""

    data: dict[str, Any]
    problem: Problem | None = None
    observers: Observers = field(default_factory=dict)

    def stored(self) -> dict[str, Any]:
        """What goes into a file."""
        if self.problem is not None and "fingerprint" not in self.data:
            self.data["fingerprint"] = _fingerprint(self._form)
        return self.data

    def matched(self, problem: Problem) -> Checkpoint:
        """The same with ``problem``, if that behaves as the run's own did."""
        data = migrated(self.data, problem)
        given = Checkpoint(data, problem, self.observers)
        account, fault = data["account"], ""
        try:
            energies = [problem.count(state) for state in (data["start"], data["best_state"])]
            wanted = data["start_energy"], data["best_energy"]
            if not np.allclose(energies, wanted, given._form.precision.recount, 0):
                fault = f"the energies of its start and best state are {energies}, not {wanted}"
            elif "fingerprint" in data and not _moves_match(given._form, data["fingerprint"]):
                fault = (
                    "its moves, or their energies, differ. (A move must not rely on a set's order.)"
                )
        except Exception as error:
            fault = f"it fails on the run's state {shown(data['start'])}, with {error!r}"
        if fault:
            raise ValueError(f"this is not the problem of that {account['sampler']} run: {fault}")
        return given

    def observing(self, observers: Observers) -> Checkpoint:
        """The same with ``observers``, if they give what the run's own did."""
        own = self.data.get("observers", {})  # each one's values for a few of the run's states
        if own.keys() != observers.keys():
            raise ValueError(
                f"the run observed {list(own) or 'nothing'}, and must go on doing so: "
                + ("pass the same functions as observe=" if own else "leave out observe=")
            )
        for name, values in own.items():
            # One that draws random numbers of its own gives other values each time, and must pass.
            tries = (_observed_in(self.data, {name: observers[name]})[name] for _ in range(TRIES))
            first = next(tries)
            if not _agree(first, values) and all(_agree(first, again) for again in tries):
                raise ValueError(f"observe[{name!r}] is not the function that the run observed")
        return Checkpoint(self.data, self.problem, {name: observers[name] for name in own})

    def job(self, tuners: dict[str, Any]) -> Job:
        """The job, sharing nothing that it will change."""
        data, form = self.data, self._form
        kinds = {kind.__name__: kind for kind in np.random.BitGenerator.__subclasses__()}
        rng = np.random.Generator(kinds[data["generator"]["bit_generator"]]())
        rng.bit_generator.state = data["generator"]
        name, memory = data["tuner"] or ("", {})
        tuner = tuners[name](**copy.deepcopy(memory)) if name else None
        job = Job(form, rng, Account(**data["account"]), tuner)
        job.simulation = Simulation.restored(form, rng, data["simulation"])
        return job

    @cached_property
    def _form(self) -> Form:
        if self.problem is None:
            raise ValueError("the run has come without its problem: pass that as problem=")
        return Form(self.problem, self.data["start"], self.data["start_energy"], self.observers)

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        # A finished run's pickle holds no code, so that it opens in every later version. A stopped
        # one must pickle even if its problem is made of lambdas.
        code = cloudpickle.dumps(self.problem) if self.data["stopped"] else None
        return _unpickled, (self.data, code, code and cloudpickle.dumps(self.observers))


def _unpickled(data: dict[str, Any], *code: bytes | None) -> Checkpoint:
    import cloudpickle

    return Checkpoint(data, *(cloudpickle.loads(part) for part in code if part))


def _observed_in(data: dict[str, Any], observers: Observers) -> dict[str, list[float]]:
    states = [data["start"], data["best_state"], *data["simulation"].get("examples", [])]
    values = measure(observers, states)
    return dict(zip(observers, values.T.tolist(), strict=True))


def _agree(values: list[float], others: list[float]) -> bool:
    return bool(np.allclose(values, others, 1e-6, 0, equal_nan=True))


def run_so_far(job: Job, stopped: str | None, path: str | None = None) -> Run:
    """The job's Run, with its checkpoint. It is a view, valid until the job goes on."""
    data: dict[str, Any] = {}
    report = job.simulation.report()
    run = job.result(stopped, report, Checkpoint(data, job.form.problem, job.form.observers))
    data |= {
        "stopped": stopped,
        "path": path,
        "start": job.form.start,
        "start_energy": job.form.start_energy,
        "best_state": run.best_state,
        "best_energy": run.best_energy,
        "account": vars(job.account),
        "generator": job.rng.bit_generator.state,
        "tuner": job.tuner and (type(job.tuner).__name__, vars(job.tuner)),
        "simulation": job.simulation.plain_data(report),
    }
    data["observers"] = _observed_in(data, job.form.observers)
    return run


def carry_out(job: Job, limits: Limits, path: FilePath | None = None) -> Run:
    """Run a job until it ends or is stopped, keeping the file at ``path`` up to date."""
    saver = None if path is None else _Saver(job, os.path.abspath(path))

    def work(signals: Signals) -> Run:
        if saver is None:
            return run_so_far(job, job.work(limits, signals))
        return saver.save(job.work(limits, signals, saver.save_if_due))

    return interruptible(work, saving=saver is not None)


class _Saver:
    def __init__(self, job: Job, path: str) -> None:
        self.job, self.path, self.due = job, path, 0.0
        self.fingerprint = _fingerprint(job.form)

    def save_if_due(self) -> None:
        if time.perf_counter() >= self.due:
            self.save(KILLED)  # as it will have been, if this is the file that is read

    def save(self, stopped: str | None) -> Run:
        began, run = time.perf_counter(), run_so_far(self.job, stopped, self.path)
        run.checkpoint.data["fingerprint"] = self.fingerprint
        try:
            run.save(self.path)
        except OSError as error:
            if not self.due:
                raise
            warnings.warn(f"The run goes on, but could not be saved: {error}", stacklevel=2)
        now = time.perf_counter()
        self.due = now + max(SAVE_EVERY_SECONDS, (now - began) / SAVING_SHARE)
        return run


def read_run(path: FilePath, problem: Problem | None, allow_pickle: bool) -> Run:
    """A saved run, checked against ``problem`` if there is one."""
    values = archive.read(path, allow_pickle)
    with archive.naming_damage(path):
        identity = values.pop("identity")
        kinds = {kind.__name__: kind for kind in Run.__subclasses__()}
        run = (kinds[values.pop("kind")] if "kind" in values else Run)(**values)
        if run.checkpoint is None:
            return run
        run.checkpoint["account"]["identity"] = identity
        saved_to = run.checkpoint["path"] and os.path.abspath(path)  # the file may have moved
    checkpoint = Checkpoint(run.checkpoint | {"path": saved_to})
    return replace(run, checkpoint=checkpoint if problem is None else checkpoint.matched(problem))


def _fingerprint(form: Form) -> list[float]:
    """What a few seeded steps of a quench see. It tells one problem's move from another's."""
    rng, table = np.random.default_rng(0), np.zeros((1, 1))
    options: Any = {"strict_rungs": 0, "watched": True}
    trial = Simulation.new(form, rng, [form.start], table, FINGERPRINT_STEPS, **options)
    trial.advance(trial.end, -np.inf, Signals())
    seen = *trial.log.energies.flat, *np.flatnonzero(trial.tally.changes), rng.random()
    return [*map(float, seen), float(form.problem.log_hastings is None)]


def _moves_match(form: Form, saved: list[float]) -> bool:
    first = _fingerprint(form)
    if len(first) == len(saved) and np.allclose(first, saved, form.precision.recount, 0):
        return True
    return first != _fingerprint(form)  # a move with its own random numbers can't be compared
