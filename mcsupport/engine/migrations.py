"""Brings the checkpoints of release 0.2, which are of format 1, into today's format."""

from typing import Any

import numpy as np

from mcsupport.engine.adapter import TrialProblem
from mcsupport.engine.statistics import BIN_MIDDLES
from mcsupport.kernel.problem import Problem

BINS = len(BIN_MIDDLES)


def in_todays_format(data: dict[str, Any]) -> dict[str, Any]:
    """Format 1 held the memory of a tuner, and a histogram of downhill and of uphill proposals."""
    if "tuner" not in data:
        return data
    data = {"observers": {}, "fingerprint": []} | data
    tuner, memory = data.pop("tuner") or (None, dict[str, Any]())
    simulation = data["simulation"] = {"examples": []} | data["simulation"]
    plan, tally = simulation["plan"], simulation["tally"]
    plan.pop("watch_until", None)
    simulation["chains"] = {
        name: simulation["chains"][name] for name in ("energies", "headings", "replica_at")
    }
    changes, _ = tally.pop("changes"), tally.pop("moments")
    tally |= dict.fromkeys(["costs", "descents", "climbs", "climb_squares", "resolution"], ())
    if seen := data["fingerprint"]:  # nine energies, the bins in use, and two more numbers
        seen[9:-2] = [place - BINS for place in seen[9:-2] if place >= BINS]

    data["tuning"] = None
    if tuner == "LadderTuner":  # the rounds begin again, from the best state
        kept = "coldest", "swap_every", "cooling", "options"
        data["tuning"] = {name: memory[name] for name in kept}
        data["account"] |= {name: data[name] for name in ("best_state", "best_energy")}
        data["account"]["proposals"] += simulation["report"]["steps"] * len(tally["accepted"])
        simulation["report"] = None
    elif tuner and data["stopped"]:
        data["tuning"] = {"stages": []}  # all of the run so far stands in for the quench
        gains = float(np.sum(memory.get("gains", 0)))  # of the opening quench, with their mean step
        time = float(np.sum(memory.get("gain_steps", 0))) / max(gains, 1)
        tally |= {"costs": changes[1], "descents": [gains, time, 0.0, time], "resolution": [0.0]}
        tally |= {"climbs": [0], "climb_squares": [0.0]}
    return data


def with_todays_walkers(data: dict[str, Any], problem: Problem) -> dict[str, Any]:
    """The move of ``continuous`` kept five arrays: its steps as columns, and no line search."""
    simulation = data["simulation"]
    is_continuous = isinstance(problem, TrialProblem) and problem.learn_for
    if not (is_continuous and problem.prepare) or len(simulation["prepared"][0] or ()) != 5:
        return data
    *_, no_line = problem.prepare(data["start"])
    prepared = [
        (energy, trial, shape.T.copy(), direction, learning, no_line)
        for energy, trial, shape, direction, learning in simulation["prepared"]
    ]
    # The fingerprint was that of the old move. The energies are still compared.
    return data | {"fingerprint": [], "simulation": simulation | {"prepared": prepared}}
