"""A likelihood and a prior, as a problem for the one Metropolis step.

The energy is minus the log-likelihood. The prior enters as part of the Hastings ratio, which is not
divided by T. So the rung at T = 1 samples the posterior, and the hottest samples the prior.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from mcsupport.arguments import Floats
from mcsupport.engine.adapter import TrialProblem
from mcsupport.inference.moves import archived, displace
from mcsupport.jit import is_jitted, njit
from mcsupport.kernel.problem import one_number
from mcsupport.real_variables import apply_trial

LogDensity = Callable[[Floats], float]

#: The energy where the likelihood is zero. It is finite, so that the prior's rung can go there.
IMPOSSIBLE = 1e100


class Trial(NamedTuple):
    """What a move has found. A chain keeps the first two."""

    energy: float
    log_prior: float
    log_hastings: float


class Model:
    """The user's two functions, and the box that they are defined in."""

    def __init__(self, log_likelihood: LogDensity, log_prior: LogDensity | None, box: Floats):
        self.box = box
        functions = log_likelihood, log_prior
        compiled = all(is_jitted(function) for function in functions if function)
        rules = _rules if compiled else _rules.__wrapped__
        self.evaluate, self._propose, self._apply, self._log_hastings = rules(*functions, compiled)

    def problem(self, samples: Floats, scouts: int) -> TrialProblem:
        """The problem whose moves draw on ``samples[rung, sample, parameter]``."""
        return TrialProblem(
            start=samples[0, 0].copy(),
            energy=lambda x: self.evaluate(x)[0],
            propose=self._propose,
            apply=self._apply,
            log_hastings=self._log_hastings,
            data=(scouts, self.box, *archived(samples, self.box)),
            on_rung=True,
            prepare=lambda x: (np.array(self.evaluate(x)), x.copy()),
        )


@lru_cache(maxsize=64)  # so that a likelihood is compiled into a loop only once
def _rules(log_likelihood: Any, log_prior: Any, compiled: bool) -> tuple[Any, ...]:
    def finished(function: Any) -> Any:
        return njit(function) if compiled else function

    prior = log_prior or finished(lambda x: 0.0)

    @finished
    def evaluate(x: Floats) -> tuple[float, float]:
        """The energy and the log-prior."""
        log_p = prior(x.copy())
        log_p = float(log_p if isinstance(log_p, float) else one_number(log_p))
        if not log_p < math.inf:
            raise ValueError("log_prior returned NaN or +inf. Where the prior is zero, return -inf")
        if log_p == -math.inf:
            return math.inf, log_p
        log_l = log_likelihood(x.copy())
        log_l = float(log_l if isinstance(log_l, float) else one_number(log_l))
        if not log_l < math.inf:
            raise ValueError(
                "log_likelihood returned NaN or +inf. Narrow the bounds to where it is defined, or"
                " return -inf where the parameters are impossible"
            )
        return min(-log_l, IMPOSSIBLE), log_p

    @finished
    def propose(chain: Any, data: Any, rng: Generator) -> tuple[float, Trial]:
        archive, (_, rung) = data
        uniform = rng.random(4 + 2 * len(chain.state))
        bias = displace(chain.state, chain.trial, rung, uniform, *archive)
        if bias == -math.inf:  # it will be refused, and may lie outside the bounds
            return math.inf, Trial(math.inf, bias, bias)
        (old_energy, old_log_p), (energy, log_p) = chain.energy, evaluate(chain.trial)
        return energy - old_energy, Trial(energy, log_p, bias + log_p - old_log_p)

    apply = finished(lambda chain, data, trial: apply_trial(chain, None, trial))
    return evaluate, propose, apply, finished(lambda chain, data, trial: trial.log_hastings)
