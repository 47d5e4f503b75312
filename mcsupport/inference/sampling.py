"""``infer``: builds a ladder from the prior down to the posterior, and runs it."""

import bisect
import math
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

import numpy as np
from numpy.random import Generator

from mcsupport import arguments, ladders
from mcsupport.arguments import Floats, Seed
from mcsupport.diagnostics import effective_sizes
from mcsupport.engine.job import Job, Limits
from mcsupport.inference.model import IMPOSSIBLE, LogDensity, Model
from mcsupport.inference.peaks import peaks
from mcsupport.inference.posterior import Posterior
from mcsupport.kernel.run import Run
from mcsupport.real_variables import checked_box

PRIOR = 1e-200  # the 1/T of the hottest rung: zero, for every energy up to IMPOSSIBLE
ARCHIVED, CHAINS = 1000, 25  # samples for each rung; chains that draw them on the way down
SCOUTS = 8  # of those chains each stay on one peak, so that a rare mode is not lost
NEGLIGIBLE = 0.01  # of the mean weight: a peak below this gets no scout
SWAP_RATE = 0.45
OVERLAP = 0.35  # the effective share of samples, reweighted to the next rung, for about that rate
GAPS = np.geomspace(1e-10 / IMPOSSIBLE, 1, 3000)  # in 1/T, to choose from
WARM_UPS = 1 / 16, 1 / 8, 1 / 4  # the length of each, as a share of the run
RENEWED = 0.6  # the share of the archive that each of them replaces
STICKY = 0.1  # effective samples for each record, below which the run is made once more
MOST_PARAMETERS, MOST_RUNGS, FEWEST_STEPS = 100, 500, 100


def infer(
    log_likelihood: LogDensity,
    bounds: Mapping[str, tuple[float, float]],
    *,
    log_prior: LogDensity | None = None,
    steps: int | None = None,
    seed: Seed = None,
    progress: bool | None = None,
) -> Posterior:
    """Sample a posterior, with all of its modes, and measure the evidence.

    Parameters
    ----------
    log_likelihood
        ``log_likelihood(x)``, for an array of the parameters in the order of ``bounds``. It may be
        minus infinity. If it carries ``numba.njit``, as does any prior, the run is compiled.
    bounds
        Each parameter's name, with its ``(low, high)``. The prior is zero outside them.
    log_prior
        ``log_prior(x)``. By default the prior is uniform. It need not be normalized: the evidence
        is that of the prior which has this shape, and integrates to 1 within the bounds.
    steps
        How many moves to propose on each rung, after the tuning. By default 5,000 for each
        parameter, and at least 10,000. A run that mixes slowly counts as more tuning, and is made
        once more.
    seed, progress
        As for ``metropolis``.

    Raises
    ------
    TypeError, ValueError
        If the bounds are not finite, increasing pairs; if a function returns NaN; or if no point is
        found at which the prior and the likelihood are above zero.
    """
    if not callable(log_likelihood) or not (log_prior is None or callable(log_prior)):
        raise TypeError("log_likelihood and log_prior must be functions of an array of parameters")
    if not isinstance(bounds, Mapping) or not all(isinstance(name, str) for name in bounds):
        raise TypeError(f'bounds must name each parameter, as in {{"rate": (0, 1)}}: {bounds!r}')
    box = checked_box(list(bounds.values()), list(bounds))
    arguments.count("the number of parameters", len(bounds), 1, MOST_PARAMETERS)
    steps = max(5000 * len(bounds), 10_000) if steps is None else steps
    steps = arguments.count("steps", steps, FEWEST_STEPS)
    seed = secrets.randbits(63) if seed is None else seed
    sampler = _Sampler(
        Model(log_likelihood, log_prior, box),
        arguments.generator(seed),
        int(seed) if isinstance(seed, Integral) else None,
        Limits(progress=arguments.switch("progress", progress)),
    )
    try:
        sampler.draw_from_prior(is_uniform=log_prior is None)
        sampler.descend()
        for share in WARM_UPS:
            length = max(int(share * steps), FEWEST_STEPS)
            sampler.learn_from(sampler.run(sampler.starts, sampler.betas, length))
        run = sampler.run(sampler.starts, sampler.betas, steps)
        if _was_sticky(run):  # it has found something that the archive lacks
            sampler.learn_from(run)
            run = sampler.run(sampler.starts, sampler.betas, steps)
    except Exception as error:
        error.add_note(f"The functions are given one array, of {', '.join(map(repr, bounds))}.")
        raise
    values = {field.name: getattr(run, field.name) for field in fields(run)}
    return Posterior(**values, bounds=dict(zip(bounds, map(tuple, box.T.tolist()), strict=True)))


@dataclass
class _Sampler:
    """The ladder and the archive so far. Both list the coldest first."""

    model: Model
    rng: Generator
    seed: int | None
    limits: Limits
    betas: Any = None  # [rung] 1/T
    starts: Any = None  # [rung, parameter]
    archive: Any = None  # [rung, sample, parameter]; on the way down, for the coldest only
    energies: Any = None  # [sample] on the way down, those of the archive
    proposals: int = 0

    def run(
        self, starts: Floats, betas: Floats, steps: int, scouts: int = 0, **options: Any
    ) -> Run:
        """One chain from each start, with the present archive."""
        problem = self.model.problem(self.archive, scouts)
        job = Job.new("temper", problem, starts[0], self.rng, steps, seed=self.seed)
        job.account.proposals = self.proposals
        options = {"swap_every": 1, "keep_states": True} | options
        job.begin_final(list(starts), 1 / betas, **options)
        run = job.carry_out(self.limits)
        self.proposals = run.proposals
        return run

    def draw_from_prior(self, is_uniform: bool) -> None:
        """The hottest rung's archive."""
        low, high = self.model.box
        points = self.rng.uniform(low, high, (ARCHIVED, len(low)))
        counted = np.empty((ARCHIVED, 2))
        for row, x in zip(counted, points, strict=True):
            try:
                row[:] = self.model.evaluate(x)
            except Exception as error:
                error.add_note(f"It was raised for the parameters {x.tolist()}")
                raise
        energies, log_priors = counted.T
        self.archive, self.energies, self.proposals = points[None], energies, ARCHIVED
        if log_priors.max() == -math.inf:
            raise ValueError(f"log_prior is -inf at {ARCHIVED:,} random points: narrow the bounds")
        if is_uniform:
            return
        # A prior may be far narrower than the bounds: go on for as long as the samples climb it.
        weights, before = np.isfinite(log_priors) * 1.0, -math.inf
        for _ in range(MOST_RUNGS):
            self._renew(PRIOR, weights)
            now = np.median([self.model.evaluate(x)[1] for x in self.archive[0, ::CHAINS]])
            if now <= before:
                break
            weights, before = np.ones(ARCHIVED), now

    def descend(self) -> None:
        """Add each colder rung as far down as the last one's samples reach."""
        beta, rungs = PRIOR, [(PRIOR, self.archive[0])]
        while beta < 1:
            excess = self.energies - self.energies.min()
            gap = min(_widest_gap(excess), 1 - beta)
            beta = 1.0 if gap == 1 - beta else beta + gap
            self._renew(beta, np.exp(-gap * excess))
            rungs.insert(0, (beta, self.archive[0]))
            if len(rungs) > MOST_RUNGS:
                raise ValueError(
                    f"{MOST_RUNGS} rungs don't reach from the prior to the posterior. Narrow the"
                    " bounds, and check that the likelihood does not grow without limit"
                )
        self.betas, self.archive = map(np.array, zip(*rungs, strict=True))
        self.starts = self.archive[:, -1]
        if self.energies.max() >= IMPOSSIBLE:
            raise ValueError("log_likelihood is -inf at every point tried: narrow the bounds")

    def learn_from(self, run: Run) -> None:
        """Put a run's samples in the archive, and add rungs where its swaps were rare."""
        assert run.states is not None
        # Part of the old archive stays, so that a mode is not forgotten for lack of a visit.
        fresh = run.states[:, len(run.record_steps) // 5 :]
        count = min(fresh.shape[1], int(RENEWED * ARCHIVED))
        self.archive = self.archive[:, self.rng.permutation(ARCHIVED)]
        self.archive[:, :count] = fresh[:, np.linspace(0, fresh.shape[1] - 1, count).astype(int)]
        pieces = ladders.separations(run.swap_rates) / ladders.separations([SWAP_RATE])
        ends = np.cumsum([0, *pieces.round().clip(1).astype(int)])
        rungs = np.arange(ends[-1] + 1)
        self.betas = np.interp(rungs, ends, self.betas)
        # A rung between two old ones takes the colder state, which is sure to be possible.
        colder = ends.searchsorted(rungs, "right") - 1
        self.starts, self.archive = run.states[colder, -1], self.archive[colder]

    def _renew(self, beta: float, weights: Floats) -> None:
        """Resample the archive by these weights, and let chains at ``beta`` spread it out."""
        chosen = self.rng.choice(len(weights), len(weights), p=weights / weights.sum())
        points, scouts = self.archive[0], []
        if beta > PRIOR:  # the likelihood's peaks mean nothing to the prior
            likely = np.flatnonzero(weights > NEGLIGIBLE * weights.mean())
            scouts = likely[peaks(points[likely], self.energies[likely])[:SCOUTS]].tolist()
        self.archive, starts = points[None, chosen], points[[*scouts, *chosen][:CHAINS]]
        records, every = ARCHIVED // CHAINS, self.archive.shape[2]
        run = self.run(
            starts, np.full(CHAINS, beta), records * every, len(scouts),
            record_every=every, swap_every=records * every + 1,
        )  # fmt: skip
        assert run.states is not None
        self.archive = run.states[:, 1:].reshape(1, ARCHIVED, -1)
        self.energies = run.energies[:, 1:].ravel()


def _was_sticky(run: Run) -> bool:
    """Whether some parameter of the posterior was slow to change."""
    assert run.states is not None
    return bool(effective_sizes(run.states[0].T).min() < STICKY * len(run.record_steps))


def _widest_gap(excess: Floats) -> float:
    """How much 1/T can rise before too few of the samples with these energies carry the weight."""

    def is_too_wide(gap: float) -> bool:
        weights = np.exp(-gap * excess)
        return bool(weights.sum() ** 2 < OVERLAP * len(weights) * (weights @ weights))

    return float(GAPS[max(bisect.bisect(GAPS, False, key=is_too_wide) - 1, 0)])
