"""Carries a fit out: the limits, the progress bar, and what is saved."""

import copy
import math
import os
import secrets
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from mcsupport import arguments
from mcsupport.arguments import Floats
from mcsupport.engine.interrupts import Signals
from mcsupport.engine.job import Limits, carry_out, restored_generator
from mcsupport.engine.progress import Progress, share_done
from mcsupport.files import FilePath
from mcsupport.inference.chains import POINT, REPLICA, Chains
from mcsupport.inference.evidence import dissenting, most_precise
from mcsupport.inference.model import ENERGY, LOG_PRIOR, SCORES, Model
from mcsupport.inference.posterior import FEW_SAMPLES, Posterior
from mcsupport.inference.rungs import prior_rung
from mcsupport.inference.sampler import ROUNDS, Sampler
from mcsupport.summary.cautions import INTERRUPTED, KILLED, OUT_OF_TIME

ERROR = 0.03  # of the log evidence, that a run aims at
MOST_TRIES = {"log_prior": 300_000, "log_likelihood": 30_000}  # in search of a possible point
FEWEST_RECORDS = 20  # to say anything about the posterior


@dataclass
class Account:
    """What the caller chose, and what has been found out besides the samples."""

    seed: int | None
    steps: int | None
    start: Floats  # [point, score] one point, or none
    workers: int
    best_state: Floats
    best_energy: float = math.inf
    log_norm: tuple[float, float] | None = None  # of log_prior, once it is measured, and its error
    advice: str | None = None
    identity: str = field(default_factory=secrets.token_hex)


@dataclass
class Job:
    """A ``log_prior`` is fitted first, as if it were the likelihood. That measures its integral."""

    model: Model
    rng: Generator
    account: Account
    sampler: Sampler = field(init=False)
    path: str | None = None

    def begin(self, of_prior: Sampler | None = None) -> None:
        """Make the sampler: the first one, or the one that follows the fit of ``log_prior``."""
        start, count = self.account.start, len(self.model.priors.free)
        given = self.model.points(start)  # the likelihood too, so that a bad start fails at once
        if given[:, LOG_PRIOR].min(initial=0) == -math.inf:
            raise ValueError("start is impossible: the prior or the likelihood is zero there")
        if self.is_normalizing:
            given = self.sampled.points(start)
        top = of_prior.rungs[0] if of_prior else prior_rung(count, self.rng)
        summits = of_prior.summits if of_prior else np.empty((0, count))
        goals = (ERROR / 2, None) if self.is_normalizing else (ERROR, self.account.steps)
        self.sampler = Sampler.new(top, given, summits, *goals)

    @property
    def is_normalizing(self) -> bool:
        return self.account.log_norm is None

    @property
    def sampled(self) -> Model:
        """The model that the sampler is at."""
        if self.is_normalizing and self.model.log_prior:
            return Model(self.model.priors, self.model.log_prior, name="log_prior")
        return self.model

    def set_steps(self, steps: int) -> None:
        """Choose the length of the last round."""
        self.account.steps = steps
        if not self.is_normalizing:
            self.sampler.set_steps(steps)

    def carry_out(
        self, limits: Limits, path: FilePath | None, fills_time: bool = False
    ) -> Posterior:
        """With ``fills_time``, a run that is good enough goes on until the time limit."""
        self.path = None if path is None else os.path.abspath(path)
        with self.model.shared_among(self.account.workers):
            return carry_out(partial(self._work, limits, fills_time), self.result, self.path)

    def _work(
        self, limits: Limits, fills_time: bool, signals: Signals, between: Callable[[], None]
    ) -> str | None:
        progress, began, made = Progress(limits.progress), time.perf_counter(), 0
        sampling_began, seconds = began, 0.0
        try:
            while not self.sampler.is_done or (fills_time and seconds < limits.seconds):
                if signals.received:
                    return INTERRUPTED if signals.received == signal.SIGINT else KILLED
                if seconds >= limits.seconds:
                    return OUT_OF_TIME
                between()
                made += self._step(signals)
                now = time.perf_counter()
                seconds = now - began
                left = limits.seconds - seconds
                if self.is_normalizing:  # that says nothing of the likelihood's speed
                    sampling_began, made = now, 0
                elif made and not fills_time:
                    left = min(left, (now - sampling_began) / made * self.sampler.proposals_left())
                note = "normalizing log_prior" if self.is_normalizing else self.sampler.phase
                progress.show(seconds, "infer", share_done(seconds, left), note, left)
            return None
        finally:
            progress.close()

    def _step(self, signals: Signals) -> int:
        """One step of every chain, unless a signal breaks in. Says how many chains that was."""
        sampler, model, account = self.sampler, self.sampled, self.account
        before, points = self.rng.bit_generator.state, None
        trials = sampler.propose(self.rng)
        with signals.breaking_in(True):
            points = model.points(trials.scores, trials.log_hastings > -math.inf)
        if points is None:
            self.rng.bit_generator.state = before
            return 0
        energies = np.where(points[:, LOG_PRIOR] > -math.inf, points[:, ENERGY], math.inf)
        if energies.min() < account.best_energy and not self.is_normalizing:
            account.best_energy = float(energies.min())
            account.best_state = model.priors.values(points[[energies.argmin()], SCORES])[0]
        sampler.advance(trials, points, self.rng)
        if sampler.is_lost and sampler.proposals >= MOST_TRIES[model.name]:
            raise ValueError(
                f"{model.name} is -inf at every point tried, {sampler.proposals:,} in all. Narrow"
                " the priors, or give a point at which it is not, as start="
            )
        if sampler.is_done and self.is_normalizing:
            self._note_the_prior()
            self.begin(sampler)
        return len(points)

    def _note_the_prior(self) -> None:
        found, worth = self.sampler.measured()
        priors, account = self.model.priors, self.account
        account.log_norm = most_precise(found)[:]
        if name := priors.beyond_floats(self.sampler.samples()[..., SCORES], or_at_a_bound=True):
            account.advice = (
                f"log_prior piles up at a bound of {name!r}, closer than floats can follow. If it"
                " is improper, the evidence means nothing. If not, give it as a SciPy distribution."
            )
        elif worth < FEW_SAMPLES or dissenting(found):
            account.advice = (
                "log_prior was hard to sample, so its integral, and the evidence, may be off by"
                " more than the error. Use parameters that have SciPy distributions, if you can."
            )

    def result(self, stopped: str | None) -> Posterior:
        """The present round, or the one before it if that is longer."""
        account, priors, shown = self.account, self.model.priors, self.sampler
        if shown.earlier and shown.earlier.chains.step > shown.chains.step:
            shown = shown.earlier
        stopped = None if shown.is_done else stopped  # it was only using up its seconds
        chains, found, advice = shown.chains, {}, account.advice
        if shown.phase != ROUNDS or self.is_normalizing or len(chains.records) < FEWEST_RECORDS:
            chains = Chains.new([math.nan], chains.current[:1], 0)
        else:
            log_norm, error = account.log_norm or (0, 0)
            found = {
                route: (each.value - log_norm, math.hypot(each.error, error))
                for route, each in shown.measured()[0].items()
            }
            if name := priors.beyond_floats(shown.samples()[..., SCORES]):
                advice = advice or (
                    f"The posterior of {name!r} is too far into its prior's tail, or too narrow,"
                    " for floats to follow. So the results are wrong: change that prior."
                )
            if len(shown.surprises()):
                advice = advice or (
                    "A chain has lately found a higher peak, which has not been weighed. Make a new"
                    " fit, with start=fit.best_state."
                )
        records = np.stack(chains.records, axis=1)
        points = records[..., POINT]
        states = priors.values(points[..., SCORES].reshape(-1, shown.count))
        made, tried = (np.array(chains.tally[name]) for name in ("swaps_made", "swaps_tried"))
        return Posterior(
            sampler="infer",
            best_state=account.best_state,
            best_energy=account.best_energy,
            steps=chains.step,
            proposals=0 if self.is_normalizing else self.sampler.proposals,
            record_steps=chains.record_every * np.arange(records.shape[1]),
            energies=points[..., ENERGY].copy(),
            states=states.reshape(*records.shape[:2], -1),
            replicas=records[..., REPLICA].astype(int),
            record_temperatures=np.repeat(np.c_[chains.temperatures], records.shape[1], axis=1),
            final_states=list(priors.values(chains.current[:, SCORES])),
            temperatures=np.array(chains.temperatures),
            acceptance=chains.accepted / max(chains.step, 1),
            swap_rates=np.r_[np.full(len(records) - 1 - len(made), math.nan), made / tried],
            round_trips=sum(chains.tally["round_trips"]),
            optimization_only=False,
            stopped=stopped,
            seed=account.seed,
            advice=advice,
            identity=account.identity,
            bounds=priors.bounds,
            routes=found,
            checkpoint=Checkpoint(self._plain_data(stopped), self.model),
        )

    def _plain_data(self, stopped: str | None) -> dict[str, Any]:
        return {
            "stopped": stopped,
            "path": self.path,
            "account": vars(self.account),
            "generator": self.rng.bit_generator.state,
            "sampler": self.sampler.plain_data(),
            "fingerprint": self.model.fingerprint,
        }


@dataclass
class Checkpoint:
    """``data`` is all of a fit but its functions, which a file or a finished fit's pickle lacks."""

    data: dict[str, Any]
    model: Model | None = None
    how_to_resume = "mc.infer(..., save={!r}, resume=True), with the same model"

    def stored(self) -> dict[str, Any]:
        """What goes into a file."""
        return self.data

    def job(self) -> Job:
        """One that shares nothing that it will change."""
        if self.model is None:
            raise ValueError(
                "this fit has come without its log_likelihood. To go on, call mc.infer with the"
                " same model, a file that holds the fit as save=, and resume=True"
            )
        data = copy.deepcopy(self.data)
        job = Job(self.model, restored_generator(data["generator"]), Account(**data["account"]))
        job.sampler = Sampler.restored(data["sampler"])
        return job

    def resumed(self, limits: Limits, steps: int | None, save: FilePath | None) -> Posterior:
        """For ``mcsupport.resume``."""
        job = self.job()
        if steps is not None:
            sampler = job.sampler
            planned = sampler.chains.step if sampler.is_done else job.account.steps
            if planned is None:
                raise ValueError("this fit has not chosen its length yet: resume it without steps")
            job.set_steps(planned + arguments.count("steps", steps))
        return job.carry_out(limits, self.data["path"] if save is None else save)

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        # A finished fit's pickle holds no code, so that it opens in every later version.
        return _unpickled, (self.data, cloudpickle.dumps(self.data["stopped"] and self.model))


def _unpickled(data: dict[str, Any], model: bytes) -> Checkpoint:
    """Readers' pickles call this function by its name, so it must not move."""
    import cloudpickle

    return Checkpoint(data, cloudpickle.loads(model))
