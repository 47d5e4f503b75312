"""A likelihood and a prior, as a problem for the one Metropolis step.

The energy is minus the log-likelihood. The prior enters as part of the Hastings ratio, which is not
divided by T. So the rung at T = 1 samples the posterior, and the hottest samples the prior.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator

from mcsupport.arguments import Floats
from mcsupport.continuous import apply_trial
from mcsupport.engine.forms import TrialProblem
from mcsupport.inference.moves import archived, displace
from mcsupport.jit import is_jitted, njit
from mcsupport.kernel.problem import one_number

LogDensity = Callable[[Floats], float]

#: The energy where the likelihood is zero. It is finite, so that the prior's rung can go there.
IMPOSSIBLE = 1e100


class Model:
    """The user's two functions, and the box that they are defined in."""

    def __init__(self, log_likelihood: LogDensity, log_prior: LogDensity | None, box: Floats):
        self.box = box
        functions = log_likelihood, log_prior
        compiled = all(is_jitted(function) for function in functions if function)
        rules = _rules if compiled else _rules.__wrapped__
        self.count, self._propose, self._apply, self._log_hastings = rules(*functions, compiled)

    def problem(self, samples: Floats, scouts: int) -> TrialProblem:
        """The problem whose moves draw on ``samples[rung, sample, parameter]``."""
        return TrialProblem(
            start=samples[0, 0].copy(),
            energy=lambda x: self.count(x)[0],
            propose=self._propose,
            apply=self._apply,
            log_hastings=self._log_hastings,
            data=(scouts, self.box, *archived(samples, self.box), np.zeros(2, np.int64)),
            on_rung=True,
            prepare=lambda x: (np.array(self.count(x)), x.copy()),
        )


@lru_cache(maxsize=64)  # so that a likelihood is compiled into a loop only once
def _rules(log_likelihood: Any, log_prior: Any, compiled: bool) -> tuple[Any, ...]:
    def finished(function: Any) -> Any:
        return njit(function) if compiled else function

    prior = log_prior or finished(lambda x: 0.0)

    @finished
    def count(x: Floats) -> tuple[float, float]:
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
    def propose(held: Any, data: Any, rng: Generator) -> tuple[float, tuple[float, float, float]]:
        (x, current, trial), rung = held, data[-1][1]
        bias = displace(x, trial, rung, rng.random(4 + 2 * len(x)), *data[:-1])
        if bias == -math.inf:  # it will be refused, and may lie outside the bounds
            return math.inf, (math.inf, bias, bias)
        energy, log_p = count(trial)
        return energy - current[0], (energy, log_p, bias + log_p - current[1])

    apply = finished(lambda held, data, move: apply_trial(held, None, move))
    return count, propose, apply, finished(lambda held, data, move: move[2])
