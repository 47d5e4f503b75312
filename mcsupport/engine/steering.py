"""Stands between a job and a rule that chooses its temperatures.

The rules, in ``mcsupport.tuning``, are functions of what the chains have seen. These classes gather
that, call the rule, and do as it says.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mcsupport.arguments import Floats
from mcsupport.engine.adapter import TrialProblem
from mcsupport.engine.job import Job
from mcsupport.engine.records import room_for_chains
from mcsupport.engine.simulation import Simulation
from mcsupport.engine.statistics import NextStage, Round, Stage, histogram

STAGES, OPENING = 40, 4  # the first few are a quench, which counts as one Stage
FIRST_ROUND = 16  # steps
ROUND_RECORDS, ROUND_SWAPS = 200, 100  # at least so many, if a round has the steps
FEWEST_RUNGS, MOST_RUNGS = 3, 200


@dataclass
class ScheduleSteering:
    """After each stage, asks ``rule`` for the next."""

    rule: Callable[[list[Stage]], NextStage]
    stages: list[Stage] = field(default_factory=list)

    def begin(self, job: Job, **options: Any) -> None:
        temperatures = [0] * OPENING + [math.nan] * (STAGES - OPENING)
        job.begin_final([job.adapted.start], temperatures, tuning=True, **options)

    def is_due(self, simulation: Simulation) -> bool:
        is_over = simulation.step >= simulation.end
        return is_over or math.isnan(simulation.plan.temperatures[simulation.stage][0])

    def steer(self, job: Job) -> None:
        simulation, problem = job.simulation, job.adapted.problem
        self.stages.append(_stage_of(simulation))
        temperature, from_best, counts_costs = self.rule(self.stages)
        simulation.count_afresh(counts_costs)
        for row in reversed(simulation.plan.temperatures[: simulation.stage + 1]):
            if not math.isnan(row[0]):
                break
            row[0] = temperature  # a very short run passes several stages at once
        if len(self.stages) == 1:  # from here on, a NaN is the doing of our own heat
            simulation.plan = simulation.plan._replace(strict_rungs=0)

        if simulation.step >= simulation.end:
            job.steering = None
            if isinstance(problem, TrialProblem) and problem.advise:
                job.account.advice = problem.advise(self.stages)
        elif from_best and simulation.chains.energies[0] > simulation.tally.best_energy[0]:
            job.return_to_best()

    def saved(self) -> dict[str, Any]:
        return {"stages": [vars(stage) for stage in self.stages]}


@dataclass
class LadderSteering:
    """Runs rounds that double in length, and asks for a better ladder after each.

    Together they cost as much as the run that follows, or take half of the time.
    """

    next_ladder: Callable[[Round, float | None, range], Floats]
    final_ladder: Callable[[Round, range], tuple[Floats, str | None]]
    coldest: float | None
    swap_every: int
    cooling: Floats  # [stage] the factors by which the final ladder is multiplied
    options: dict[str, Any]  # of the final simulation

    def begin(self, job: Job) -> None:
        self._rungs_allowed(job, 0)  # records that could never fit are refused before any work
        steps = (
            FIRST_ROUND if job.account.steps is None else min(FIRST_ROUND, job.account.steps // 2)
        )
        self._begin_round(job, job.account.best_state, np.array([self.coldest or 0.0]), steps)

    def is_due(self, simulation: Simulation) -> bool:
        return simulation.step >= simulation.end

    def steer(self, job: Job) -> None:
        seen, rungs = _round_of(job.simulation), self._rungs_allowed(job, job.proposals)
        if self._steps_left(job, len(seen.temperatures)) > seen.steps / 2:
            ladder = self.next_ladder(seen, self.coldest, rungs)
            left = self._steps_left(job, len(ladder))
            if left > seen.steps / 2:
                # Heating is quick and cooling is slow, so each round begins at the best state.
                steps = max(2 * seen.steps, 1) if left > 5 * seen.steps else left
                return self._begin_round(job, job.best()[0], ladder, steps)

        ladder, caution = self.final_ladder(seen, rungs)
        job.begin_final(
            _nearest(job.simulation.states(), seen.temperatures, ladder),
            np.outer(self.cooling, ladder),
            strict_rungs=bool(self.coldest) and len(self.cooling) == 1,
            **self.options,
        )
        job.steering, job.account.advice = None, caution if self.options["samples"] else None
        return None

    def saved(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not callable(value)}

    def _begin_round(self, job: Job, start: Any, ladder: Floats, steps: int) -> None:
        job.begin(
            [start] * len(ladder),
            ladder,
            steps,
            swap_every=max(min(self.swap_every, steps // ROUND_SWAPS), 1),
            record_every=max(steps // ROUND_RECORDS, 1),
            strict_rungs=ladder[0] == (self.coldest or 0),
            tuning=True,
        )

    def _rungs_allowed(self, job: Job, proposals: int) -> range:
        """Enough for the run to cost what its tuning has, and few enough for its records to fit."""
        steps, recording = job.account.steps, map(self.options.get, ["record_every", "keep_states"])
        _, room = room_for_chains(job.adapted, steps, FEWEST_RUNGS, *recording)
        most = min(room, MOST_RUNGS)
        return range(min(max(math.ceil(proposals / (steps or math.inf)), 2), most), most + 1)

    def _steps_left(self, job: Job, rungs: int) -> int:
        account = job.account
        if account.steps is None:
            return int((account.seconds / 2 - account.elapsed) / job.pace / rungs)
        return account.steps - math.ceil(job.proposals / rungs)


def _stage_of(simulation: Simulation) -> Stage:
    tally, steps = simulation.tally, max(simulation.step, 1)
    descents, descent_time, fall, relaxation_time = map(float, tally.descents)
    adapts = isinstance(simulation.adapted.problem, TrialProblem)
    return Stage(
        simulation.stage / len(simulation.plan.stage_ends),
        steps,
        float(simulation.chains.energies[0]),
        simulation.states()[0] if adapts else None,
        *histogram(tally.costs),
        int(descents),
        fall,
        descent_time,
        max(relaxation_time, 1),
        (int(tally.accepted[0]) - descents) / steps,
        adapts,
    )


def _round_of(simulation: Simulation) -> Round:
    plan, tally = simulation.plan, simulation.tally
    return Round(
        np.array(plan.temperatures[0]),
        simulation.step,
        simulation.swap_rates(),
        simulation.log.energies[: simulation.step // plan.record_every + 1].T,
        int(sum(tally.round_trips)),
        np.array(tally.climbs),
        np.array(tally.climb_squares),
        *histogram(tally.costs),
    )


def _nearest(states: list[Any], old: Floats, new: Floats) -> list[Any]:
    """For each new temperature, the state of the nearest old one."""
    if len(states) == 1:
        return states * len(new)
    # The nudge keeps rounding from deciding for a temperature that is exactly between two.
    return [states[k] for k in np.abs(np.log(1.001 * new[:, None] / old)).argmin(axis=1)]
