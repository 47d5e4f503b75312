"""Brings what earlier releases stored into today's form."""

from typing import Any

import numpy as np

from mcsupport.engine.forms import TrialProblem
from mcsupport.kernel.problem import Problem


def migrated(checkpoint: dict[str, Any], problem: Problem) -> dict[str, Any]:
    """In release 0.2 the move of ``continuous`` kept five arrays, with its steps as columns."""
    simulation = checkpoint["simulation"]
    is_continuous = isinstance(problem, TrialProblem) and problem.learn_for
    if not is_continuous or len(simulation["prepared"][0] or ()) != 5:
        return checkpoint
    prepared = [
        (energy, trial, shape.T.copy(), direction, learning, np.zeros(8))
        for energy, trial, shape, direction, learning in simulation["prepared"]
    ]
    # The fingerprint was that of the old move. The energies are still compared.
    kept = {key: value for key, value in checkpoint.items() if key != "fingerprint"}
    return kept | {"simulation": simulation | {"prepared": prepared}}
