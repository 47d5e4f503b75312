"""A job as plain data, from which it goes on in this process or in another.

Code is not data, so a run that comes from a file is given its problem and its observers again.
This module checks that they are the right ones.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from mcsupport.engine import migrations
from mcsupport.engine.adapter import AdaptedProblem
from mcsupport.engine.interrupts import Signals
from mcsupport.engine.observers import Observers, value_of
from mcsupport.engine.simulation import Simulation
from mcsupport.kernel.problem import Problem
from mcsupport.states import shown

FINGERPRINT_STEPS = 8
TRIES = 20  # of an observer, to see whether it is random


@dataclass
class Checkpoint:
    """``data`` is all of a job but its code, which a file or a finished run's pickle lacks."""

    data: dict[str, Any]
    problem: Problem | None = None
    observers: Observers = field(default_factory=dict)

    @cached_property
    def adapted(self) -> AdaptedProblem:
        if self.problem is None:
            raise ValueError("the run has come without its problem: pass that as problem=")
        start, energy = self.data["start"], self.data["start_energy"]
        return AdaptedProblem(self.problem, start, energy, self.observers)

    def stored(self) -> dict[str, Any]:
        """What goes into a file."""
        if self.problem is not None and not self.data["fingerprint"]:
            self.data["fingerprint"] = fingerprint(self.adapted)
        return self.data

    def matched(self, problem: Problem) -> Checkpoint:
        """The same with ``problem``, if that behaves as the run's own did."""
        data = migrations.with_todays_walkers(self.data, problem)
        given, fault = Checkpoint(data, problem, self.observers), ""
        try:
            energies = [problem.count(state) for state in (data["start"], data["best_state"])]
            wanted = data["start_energy"], data["best_energy"]
            if not np.allclose(energies, wanted, given.adapted.precision.recount, 0):
                fault = f"the energies of its start and best state are {energies}, not {wanted}"
            elif data["fingerprint"] and not _moves_match(given.adapted, data["fingerprint"]):
                fault = (
                    "its moves, or their energies, differ. (A move must not rely on a set's order.)"
                )
        except Exception as error:
            fault = f"it fails on the run's state {shown(data['start'])}, with {error!r}"
        if fault:
            sampler = data["account"]["sampler"]
            raise ValueError(f"this is not the problem of that {sampler} run: {fault}")
        return given

    def observing(self, observers: Observers) -> Checkpoint:
        """The same with ``observers``, if they give what the run's own did."""
        own = self.data["observers"]  # each one's values for a few of the run's states
        if own.keys() != observers.keys():
            raise ValueError(
                f"the run observed {list(own) or 'nothing'}, and must go on doing so: "
                + ("pass the same functions as observe=" if own else "leave out observe=")
            )
        for name, values in own.items():
            # One that draws random numbers of its own gives other values each time, and must pass.
            tries = (observed_in(self.data, {name: observers[name]})[name] for _ in range(TRIES))
            first = next(tries)
            if not _agree(first, values) and all(_agree(first, again) for again in tries):
                raise ValueError(f"observe[{name!r}] is not the function that the run observed")
        return Checkpoint(self.data, self.problem, {name: observers[name] for name in own})

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        # A finished run's pickle holds no code, so that it opens in every later version. A stopped
        # one must pickle even if its problem is made of lambdas.
        code = cloudpickle.dumps(self.problem) if self.data["stopped"] else None
        return _unpickled, (self.data, code, code and cloudpickle.dumps(self.observers))


def _unpickled(data: dict[str, Any], *code: bytes | None) -> Checkpoint:
    """Readers' pickles call this function by its name, so it must not move."""
    import cloudpickle

    parts = (cloudpickle.loads(part) for part in code if part)
    return Checkpoint(migrations.in_todays_format(data), *parts)


def observed_in(data: dict[str, Any], observers: Observers) -> dict[str, list[float]]:
    """Each observer's numbers for the few states by which a checkpoint recognizes it."""
    states = [data["start"], data["best_state"], *data["simulation"]["examples"]]
    return {
        name: np.concatenate([np.ravel(value_of(name, function, s)) for s in states]).tolist()
        for name, function in observers.items()
    }


def _agree(values: list[float], others: list[float]) -> bool:
    return len(values) == len(others) and np.allclose(values, others, 1e-6, 0, equal_nan=True)


def fingerprint(adapted: AdaptedProblem) -> list[float]:
    """What a few seeded steps of a quench see. It tells one problem's move from another's."""
    rng, table = np.random.default_rng(0), np.zeros((1, 1))
    trial = Simulation.new(
        adapted, rng, [adapted.start], table, FINGERPRINT_STEPS, strict_rungs=0, tuning=True
    )
    trial.tally.resolution[0] = 0.0
    trial.advance(trial.end, -np.inf, Signals())
    seen = *trial.log.energies.flat, *np.flatnonzero(trial.tally.costs), rng.random()
    return [*map(float, seen), float(adapted.problem.log_hastings is None)]


def _moves_match(adapted: AdaptedProblem, saved: list[float]) -> bool:
    first = fingerprint(adapted)
    if len(first) == len(saved) and np.allclose(first, saved, adapted.precision.recount, 0):
        return True
    return first != fingerprint(adapted)  # a move with its own random numbers can't be compared
