"""Metropolis sampling, simulated annealing and parallel tempering, on one compiled step."""

from mcsupport import chips, diagnostics, ladders, landscapes, schedules, tsp, tuning
from mcsupport.engine.checks import check
from mcsupport.engine.interrupts import interrupted
from mcsupport.kernel.problem import Problem
from mcsupport.kernel.run import Run
from mcsupport.parallel import repeat
from mcsupport.samplers import anneal, load, metropolis, resume, temper

__all__ = [
    "Problem",
    "Run",
    "anneal",
    "check",
    "chips",
    "diagnostics",
    "interrupted",
    "ladders",
    "landscapes",
    "load",
    "metropolis",
    "repeat",
    "resume",
    "schedules",
    "temper",
    "tsp",
    "tuning",
]
