"""Metropolis sampling, simulated annealing and parallel tempering, on one compiled step."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mcsupport import diagnostics, ladders, schedules, tuning
from mcsupport.engine.checks import check
from mcsupport.engine.interrupts import interrupted
from mcsupport.kernel.problem import Problem
from mcsupport.kernel.run import Run
from mcsupport.loading import load
from mcsupport.samplers import anneal, metropolis, resume, temper

if TYPE_CHECKING:  # at run time these are loaded on first use, by `__getattr__`
    from mcsupport import chips, landscapes, tsp
    from mcsupport.inference import Posterior, infer
    from mcsupport.parallel import repeat
    from mcsupport.real_variables import continuous
    from mcsupport.reweighting import Measurement, Reweighting, reweight

_LATER_MODULES = "book", "chips", "course", "explorers", "figures", "landscapes", "tsp"
_LATER_NAMES = {
    "Measurement": "reweighting",
    "Posterior": "inference",
    "Reweighting": "reweighting",
    "continuous": "real_variables",
    "infer": "inference",
    "repeat": "parallel",
    "reweight": "reweighting",
}

__all__ = [
    "Measurement",
    "Posterior",
    "Problem",
    "Reweighting",
    "Run",
    "anneal",
    "check",
    "chips",
    "continuous",
    "diagnostics",
    "infer",
    "interrupted",
    "ladders",
    "landscapes",
    "load",
    "metropolis",
    "repeat",
    "resume",
    "reweight",
    "schedules",
    "temper",
    "tsp",
    "tuning",
]


def __getattr__(name: str) -> Any:
    if name in _LATER_MODULES:
        return import_module(f"mcsupport.{name}")
    if name in _LATER_NAMES:
        return getattr(import_module(f"mcsupport.{_LATER_NAMES[name]}"), name)
    raise AttributeError(f"module 'mcsupport' has no attribute {name!r}")


def __dir__() -> list[str]:
    """So that a notebook can complete the names that are not yet loaded."""
    return [*globals(), *_LATER_MODULES, *_LATER_NAMES]
