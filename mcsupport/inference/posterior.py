"""The result of ``infer``."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mcsupport.arguments import Floats
from mcsupport.diagnostics import SHORTEST_SERIES, burn_in, effective_sizes
from mcsupport.kernel.run import Run
from mcsupport.reweighting import Measurement, reweight
from mcsupport.summary.cautions import BOTTLENECK

FEW_ROUND_TRIPS, FEW_SAMPLES = 20, 200
AT_A_BOUND = 0.04  # of the samples, within 0.1 standard deviations: a flat posterior has 0.029
VALLEY = 5  # a gap between percentiles that is this much wider than those on both sides


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Posterior(Run):
    """A tempering run whose coldest rung is a posterior, and whose hottest is the prior.

    The energy is minus the log-likelihood, so ``best_state`` has the highest likelihood seen.

    Attributes
    ----------
    bounds
        Each parameter's name and its ``(low, high)``, in the order of a state.
    """

    bounds: dict[str, tuple[float, float]]

    @property
    def samples(self) -> dict[str, Floats]:
        """Each parameter's samples from the posterior, in order, without the first tenth."""
        assert self.states is not None
        kept = self.states[0, burn_in(len(self.record_steps)) :]
        return dict(zip(self.bounds, kept.T.copy(), strict=True))

    def to_arviz(self) -> Any:
        """The samples as one chain of a posterior, in the form that ArviZ and corner take.

        Raises
        ------
        ModuleNotFoundError
            If ArviZ is not installed.
        """
        import arviz

        chains = {name: draws[np.newaxis] for name, draws in self.samples.items()}
        return arviz.from_dict({"posterior": chains})

    @property
    def log_evidence(self) -> Measurement:
        """The logarithm of the likelihood's mean over the prior. NaN if the run is too short."""
        return self._evidence[0]

    @cached_property
    def _evidence(self) -> tuple[Measurement, str]:
        if self._worth < SHORTEST_SERIES:
            return Measurement(np.nan, np.nan), "the run is too short"
        try:
            return reweight(self).log_z(1), ""
        except ValueError as refusal:
            return Measurement(np.nan, np.nan), str(refusal).partition(". ")[0]

    @cached_property
    def _worth(self) -> float:
        """The effective samples of the slowest parameter."""
        sizes = effective_sizes(np.array(list(self.samples.values())))
        return float(np.where(np.isinf(sizes), 1, sizes).min())  # one that never moved is worth 1

    @property
    def cautions(self) -> list[str]:
        """Reasons not to trust the summary. None can show that no mode was missed."""
        return [*self._about_the_run(), *self._about_the_parameters()]

    def measures(self) -> dict[str, str]:
        """The rows of the summary."""
        rows = {repr(name): _interval(x) for name, x in self.samples.items()}
        evidence = self.log_evidence
        return rows | {
            "log evidence": "unknown" if np.isnan(evidence.value) else f"{evidence:.3f}",
            "effective samples": f"{self._worth:,.0f} for the slowest parameter",
            "round trips": f"{self.round_trips:,}",
        }

    def _about_the_run(self) -> Iterator[str]:
        longer = f"Run longer: this was steps={self.steps:_}."
        if self._evidence[1]:
            yield f"The evidence is unknown, since {self._evidence[1]}. {longer}"
        if self._worth < FEW_SAMPLES:
            yield f"The samples are worth too few independent ones to trust the intervals. {longer}"
        if self.round_trips < FEW_ROUND_TRIPS or self.swap_rates.min() < BOTTLENECK:
            yield (
                "Replicas seldom got from the prior to the posterior, so the weights of any modes,"
                f" and the evidence, may be off by more than their errors. {longer}"
            )

    def _about_the_parameters(self) -> Iterator[str]:
        for name, x in self.samples.items():
            gaps = np.diff(np.percentile(x, np.arange(1, 100)))
            if (gaps[2:-2] > VALLEY * np.maximum(gaps[:-4], gaps[4:])).any():
                yield f"{name!r} has several modes, which a median and an interval hide. Plot it."
                continue
            for bound in self.bounds[name]:
                if np.mean(abs(x - bound) < 0.1 * x.std()) > AT_A_BOUND:
                    yield f"{name!r} presses against {bound:g}. If that is no true limit, widen it."


def _interval(samples: Floats) -> str:
    """The median and the middle 95 %, with as many digits as tell them apart."""
    low, median, high = np.percentile(samples, [2.5, 50, 97.5])
    width = max(high - low, 1e-13 * abs(median), 1e-300)
    digits = 3 + int(np.log10(max(abs(median), width) / width))
    return f"{median:.{digits}g} (95 % within {low:.{digits}g} to {high:.{digits}g})"
