"""The default schedule and ladder, each with one part taken out, to show what it is worth."""

import math
from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from mcsupport import samplers
from mcsupport.engine import steering
from mcsupport.engine.job import Job
from mcsupport.engine.statistics import NextStage
from mcsupport.tuning import costs, ladder, schedule


def plain_rule(stages):
    """Only the idea: quench, let the acceptance fall thirtyfold, and quench the best state."""
    quench, done = stages[0], stages[-1].done
    if done >= 0.9:
        return NextStage(0.0, from_best=True)
    settled = max(1 - 2 * quench.descent_time / quench.steps, 0.05)
    first = min(max(quench.descents, 1) / max(quench.descent_time, 1) * settled, 0.2)
    acceptance = first / 30 ** ((done - 0.1) / 0.8)
    return NextStage(costs.temperature_for(acceptance, *stages[-2:]), counts_costs=True)


def first_acceptance_with(**changes):
    whole = schedule.first_acceptance
    return patch.object(schedule, "first_acceptance", lambda seen: whole(replace(seen, **changes)))


def rounds_that_keep_their_states():
    """Each rung goes on from the nearest rung of the last round."""
    begin = Job.begin

    def from_nearest(job, starts, temperatures, steps, **options):
        if options.get("tuning") and hasattr(job, "simulation"):
            old = np.array(job.simulation.plan.temperatures[0])
            starts = steering._nearest(job.simulation.states(), old, temperatures)
        begin(job, starts, temperatures, steps, **options)

    return patch.object(Job, "begin", from_nearest)


SCHEDULES = {
    "the default": nullcontext,
    "without trials": lambda: patch.object(schedule, "is_worth_trials", lambda stages: False),
    "without the cap of `late_gain`": lambda: patch.object(
        schedule, "late_gain", lambda quench: math.inf
    ),
    "without the limit for level moves": lambda: first_acceptance_with(level_share=0),
    "without asking if the quench settled": lambda: first_acceptance_with(descent_time=0),
    "without returns to the best state": lambda: patch.object(
        Job, "return_to_best", lambda job: None
    ),
    "the plain idea alone": lambda: patch.object(samplers, "next_temperature", plain_rule),
}
LADDERS = {
    "the default": nullcontext,
    "without cutting the top": lambda: patch.object(ladder, "USUAL_RUNGS", 1000),
    "without restarts from the best state": rounds_that_keep_their_states,
    "without asking if the top is too slow": lambda: patch.object(ladder, "SWINGS", 0),
}
