"""Carries a run out in short chunks, between which it can be steered, stopped or saved.

A sampler makes a Job and calls ``carry_out``. That calls ``work``, which takes the job's Simulation
through the kernel's loop a chunk at a time, and then ``result``, which makes the Run.
"""

import copy
import math
import os
import secrets
import signal
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from mcsupport.engine.adapter import AdaptedProblem
from mcsupport.engine.checkpoints import Checkpoint, fingerprint, observed_in
from mcsupport.engine.checks import check
from mcsupport.engine.interrupts import Signals, interruptible, repeating_lost_interrupts
from mcsupport.engine.observers import Observers
from mcsupport.engine.progress import Progress, share_done
from mcsupport.engine.records import NEVER
from mcsupport.engine.simulation import Simulation
from mcsupport.files import FilePath
from mcsupport.kernel.problem import Problem
from mcsupport.kernel.run import Run
from mcsupport.saving import Autosave
from mcsupport.states import copy_state
from mcsupport.summary.cautions import DRIFTED, INTERRUPTED, KILLED, ON_TARGET, OUT_OF_TIME

CHUNK_SECONDS = 0.1
FIRST_CHUNK_SECONDS = 0.002  # after a change of temperature, which may make steps far slower
FEWEST_CHUNKS = 40  # in a run that is planned or limited by the clock
EARLY_PROPOSALS = 1000  # a wrong energy change is an error if it shows by now, while little is lost


class Limits(NamedTuple):
    """What may end one call early, and whether to show its progress."""

    seconds: float = math.inf
    target: float = -math.inf
    progress: bool | None = False


class Steering(Protocol):
    """Decides what a job does next, as it goes along."""

    def is_due(self, simulation: Simulation) -> bool:
        """Whether the simulation has come to the end of what was decided."""

    def steer(self, job: Job) -> None:
        """Give the next stage its temperature, or begin the next simulation."""

    def saved(self) -> dict[str, Any]:
        """All that it remembers."""


@dataclass
class Account:
    """A job's budget, and what it has cost and found before its present simulation.

    The final simulation takes ``steps``; or, if that is None, what is left of ``seconds``.
    """

    sampler: str
    seed: int | None
    steps: int | None
    seconds: float
    best_state: Any
    best_energy: float
    proposals: int = 0
    undefined: int = 0
    undefined_by: str | None = None
    elapsed: float = 0  # seconds, compiling excluded
    final_began: float | None = None  # None while tuning
    drifted: bool = False
    advice: str | None = None
    identity: str = field(default_factory=secrets.token_hex)


def carry_out[Result: Run](
    work: Callable[[Signals, Callable[[], None]], str | None],
    result: Callable[[str | None], Result],
    path: str | None,
) -> Result:
    """``result(work(signals, between))``, which Ctrl-C can stop, and which is kept at any ``path``.

    ``work`` is to call ``between`` whenever it could stop, and to return what did stop it.
    """
    if path is None:
        return interruptible(lambda signals: result(work(signals, lambda: None)))
    autosave = Autosave(path)

    def save_if_due() -> None:  # if this is the file that is read, the process was killed
        if autosave.is_due:
            autosave.save(partial(result, KILLED))

    return interruptible(
        lambda signals: autosave.save(partial(result, work(signals, save_if_due))), saving=True
    )


def restored_generator(state: dict[str, Any]) -> Generator:
    """The generator whose ``bit_generator.state`` this was."""
    kinds = {kind.__name__: kind for kind in np.random.BitGenerator.__subclasses__()}
    rng = np.random.Generator(kinds[state["bit_generator"]]())
    rng.bit_generator.state = state
    return rng


@dataclass
class Job:
    """Any simulations that tuning needs, and then the final one, whose records are kept."""

    adapted: AdaptedProblem
    rng: Generator
    account: Account
    steering: Steering | None = None
    simulation: Simulation = field(init=False)
    pace: float = math.inf  # seconds per proposal, lately
    path: str | None = None  # of the file that it is kept in
    fingerprint: list[float] = field(default_factory=list)  # of the problem, for that file

    @classmethod
    def new(
        cls, sampler: str, problem: Problem, start: Any, rng: Generator,
        steps: int | None, seconds: float = math.inf, seed: int | None = None,
        observers: Observers | None = None,
    ) -> Job:  # fmt: skip
        """A job at ``start``, with nothing to do yet."""
        adapted = AdaptedProblem(problem, copy_state(start), problem.count(start), observers)
        account = Account(sampler, seed, steps, seconds, adapted.start, adapted.start_energy)
        return cls(adapted, rng, account)

    @classmethod
    def restored(cls, checkpoint: Checkpoint, steering: Callable[..., Steering]) -> Job:
        """A job that shares nothing that it will change. ``steering(**saved)`` remakes its own."""
        data = checkpoint.data
        rng = restored_generator(data["generator"])
        job = cls(checkpoint.adapted, rng, Account(**data["account"]))
        job.steering = data["tuning"] and steering(**copy.deepcopy(data["tuning"]))
        if data["simulation"]["report"]:
            job.simulation = Simulation.restored(job.adapted, rng, data["simulation"])
        return job

    def carry_out(self, limits: Limits, path: FilePath | None = None) -> Run:
        """Run until the job ends or is stopped, keeping any file at ``path`` up to date."""
        if path is not None:
            self.path, self.fingerprint = os.path.abspath(path), fingerprint(self.adapted)
        return carry_out(partial(self.work, limits), self.result, self.path)

    def begin(
        self, starts: list[Any], temperatures: ArrayLike, steps: int | None, **options: Any
    ) -> None:
        """One chain from each start. ``temperatures`` has one for each, or such a row per stage."""
        if hasattr(self, "simulation"):
            account = self.account
            account.best_state, account.best_energy = self.best()
            account.undefined += int(self.simulation.tally.undefined[0])
            account.proposals = self.proposals
        table = np.reshape(np.asarray(temperatures, dtype=float), (-1, len(starts)))
        self.simulation = Simulation.new(self.adapted, self.rng, starts, table, steps, **options)

    def begin_final(self, starts: list[Any], temperatures: ArrayLike, **options: Any) -> None:
        """The same, for the simulation that takes the job's own steps or seconds."""
        self.begin(starts, temperatures, self.account.steps, observes=True, **options)
        self.account.final_began = self.account.elapsed

    def lengthen(self, steps: int) -> None:
        """Add steps to the final simulation."""
        simulation, account = self.simulation, self.account
        if not self.is_final or len(simulation.plan.stage_ends) > 1:
            raise ValueError(
                "steps can be added only to a run whose temperatures are fixed. Resume one that was"
                " still tuning without them. For one that cools, make a longer run"
            )
        account.steps = steps + (simulation.step if account.steps is None else simulation.end)
        simulation.plan.stage_ends[0], account.seconds = account.steps, math.inf

    @property
    def is_final(self) -> bool:
        return self.account.final_began is not None

    @property
    def proposals(self) -> int:
        """All so far."""
        return self.account.proposals + self.simulation.step * self.simulation.rungs

    def best(self) -> tuple[Any, float]:
        """The best state so far, and its energy."""
        state, energy = self.simulation.best_state(), float(self.simulation.tally.best_energy[0])
        if not self.adapted.whole:
            energy = self.adapted.problem.count(state)
        if self.account.best_energy < energy:
            return copy_state(self.account.best_state), self.account.best_energy
        return state, energy

    def return_to_best(self) -> None:
        """Put the only chain at the best state so far."""
        self._audit()  # the recount that follows would hide any drift
        (state, energy), chains = self.best(), self.simulation.chains
        self.simulation.chains = chains._replace(states=self.adapted.load([state], [energy]))
        chains.energies[0] = energy

    def work(
        self, limits: Limits, signals: Signals, between: Callable[[], None] = lambda: None
    ) -> str | None:
        """Run to the end, calling ``between`` before each chunk; or else say what stopped it."""
        account, progress, chunk = self.account, Progress(limits.progress), 1.0
        longest = min(CHUNK_SECONDS, min(account.seconds, limits.seconds) / FEWEST_CHUNKS)
        with repeating_lost_interrupts():
            self.simulation.advance(self.simulation.step, -math.inf, signals)  # this compiles
        earlier, began, proposals = account.elapsed, time.perf_counter(), self.proposals
        try:
            while True:
                seconds = time.perf_counter() - began
                account.elapsed = earlier + seconds
                if account.steps is None and self.is_final:
                    self._plan_by_clock()
                while self.steering and self.steering.is_due(self.simulation):
                    self.steering.steer(self)
                    chunk = min(chunk, FIRST_CHUNK_SECONDS / self.pace + 1)
                if self.simulation.step >= self.simulation.end:
                    self._audit()
                    return None
                if signals.received:
                    return INTERRUPTED if signals.received == signal.SIGINT else KILLED
                if self._is_on(limits.target):
                    return ON_TARGET
                if seconds >= limits.seconds and self.proposals > proposals:
                    return OUT_OF_TIME  # but however short a call is, it makes some headway
                between()
                self._show(progress, seconds, limits)
                self._run_chunk(chunk, limits.target, signals)
                chunk = min(30 * chunk, longest / self.pace) + 1
        finally:
            progress.close()

    def result(self, stopped: str | None) -> Run:
        """The run so far, without the records of tuning. It is a view, until the job goes on."""
        account, simulation, report = self.account, self.simulation, self.simulation.report()
        best_state, best_energy = self.best()
        account.undefined_by = self.adapted.errors.latest or account.undefined_by
        data = {
            "stopped": stopped,
            "path": self.path,
            "start": self.adapted.start,
            "start_energy": self.adapted.start_energy,
            "best_state": best_state,
            "best_energy": best_energy,
            "account": vars(account),
            "generator": self.rng.bit_generator.state,
            "tuning": self.steering and self.steering.saved(),
            "simulation": simulation.plain_data(report),
            "fingerprint": self.fingerprint,
        }
        data["observers"] = observed_in(data, self.adapted.observers)
        table = np.array(simulation.plan.temperatures)
        if not self.is_final:
            table = np.full((1, 1), math.nan)
            unbegun = Simulation.new(
                self.adapted, self.rng, [self.adapted.start], table, 0, observes=True
            )
            report = unbegun.report()
        return Run(
            **report | {"best_state": best_state},
            sampler=account.sampler,
            best_energy=best_energy,
            proposals=self.proposals,
            temperatures=table[-1] if account.sampler == "temper" else table[:, 0],
            optimization_only=self.adapted.problem.optimization_only or len(table) > 1,
            stopped=stopped,
            seed=account.seed,
            undefined=account.undefined + int(simulation.tally.undefined[0]),
            undefined_by=account.undefined_by,
            drifted=account.drifted,
            advice=account.advice,
            identity=account.identity,
            checkpoint=Checkpoint(data, self.adapted.problem, self.adapted.observers),
        )

    def _run_chunk(self, proposals: float, target: float, signals: Signals) -> None:
        simulation, before, began = self.simulation, self.proposals, time.perf_counter()
        first, steps = simulation.step, int(proposals / simulation.rungs) or 1
        stop = min(
            first + steps, simulation.plan.stage_ends[simulation.stage if self.steering else -1]
        )
        if before < EARLY_PROPOSALS and not self.adapted.whole:
            stop = min(stop, first + math.ceil((EARLY_PROPOSALS - before) / simulation.rungs))
        simulation.advance(int(stop), self._within_rounding(target), signals, min(self.pace, 1))
        if made := self.proposals - before:
            pace = (time.perf_counter() - began + 1e-7) / made
            # A chunk that was cut short may be so brief that the call itself sets its pace.
            self.pace = pace if simulation.step == first + steps else min(pace, self.pace)
        if before < EARLY_PROPOSALS <= self.proposals:
            self._audit()

    def _within_rounding(self, target: float) -> float:
        """A running sum of changes may just miss a target that a recount would show is reached."""
        if self.adapted.whole or target == -math.inf:
            return target
        return target + self.adapted.precision.drift * max(
            abs(target), abs(self.adapted.start_energy)
        )

    def _is_on(self, target: float) -> bool:
        lowest = min(self.account.best_energy, self.simulation.tally.best_energy[0])
        if lowest > self._within_rounding(target):
            return False
        return self.best()[1] <= target + self.adapted.precision.recount * abs(target)

    def _audit(self) -> None:
        if self.account.drifted or not self.simulation.has_drifted():
            return
        # The check tells a mistake from mere rounding, as under a huge penalty.
        if self.proposals < EARLY_PROPOSALS + self.simulation.rungs:
            check(self.adapted.problem, start=self.adapted.start)
        self.account.drifted = True
        warnings.warn(DRIFTED, stacklevel=2)

    def _plan_by_clock(self) -> None:
        """Move the ends of the stages to come, so that they share the time equally."""
        account, simulation = self.account, self.simulation
        if self.pace < math.inf:
            ends, stage = simulation.plan.stage_ends, simulation.stage
            times = np.linspace(account.final_began or 0, account.seconds, len(ends) + 1)
            steps = (times[stage + 1 :] - account.elapsed).clip(0) / (self.pace * simulation.rungs)
            ends[stage:] = (simulation.step + steps.clip(0, NEVER).astype(np.int64)).tolist()

    def _show(self, progress: Progress, seconds: float, limits: Limits) -> None:
        """The run ends with its steps or with its seconds, whichever are used up first."""
        simulation, account = self.simulation, self.account
        task = account.sampler if self.is_final else f"{account.sampler}: tuning"
        note = f"best energy {min(account.best_energy, *simulation.tally.best_energy):.6g}"
        counted = self.is_final and account.steps is not None  # or the clock keeps moving the end
        done = simulation.step / simulation.end if counted else None
        left = min(account.seconds - account.elapsed, limits.seconds - seconds)
        if left < math.inf:
            done = max(done or 0, share_done(seconds, left))
            if counted:
                left = min(left, (simulation.end - simulation.step) * simulation.rungs * self.pace)
        progress.show(seconds, task, done, note, left)
