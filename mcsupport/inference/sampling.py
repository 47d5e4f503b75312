"""``infer``: checks what the caller gave, and begins a fit or goes on with a saved one."""

import math
import os
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from mcsupport import archive, arguments
from mcsupport.arguments import Floats, Seed
from mcsupport.docstrings import with_shared_parameters
from mcsupport.engine.job import Limits
from mcsupport.files import FilePath
from mcsupport.inference.job import Account, Checkpoint, Job
from mcsupport.inference.model import LOG_PRIOR, SCORES, LogDensity, Model
from mcsupport.inference.posterior import Posterior
from mcsupport.inference.priors import Priors
from mcsupport.inference.sampler import FIRST_ROUND


@with_shared_parameters
def infer(
    log_likelihood: LogDensity,
    priors: Mapping[str, Any] | None = None,
    *,
    bounds: Mapping[str, tuple[float, float]] | None = None,
    log_prior: LogDensity | None = None,
    start: Any = None,
    steps: int | None = None,
    seconds: float | None = None,
    workers: int = 1,
    seed: Seed = None,
    progress: bool | None = None,
    save: FilePath | None = None,
    resume: bool = False,
) -> Posterior:
    """Sample a posterior, with all of its modes, and measure the evidence.

    Parameters
    ----------
    log_likelihood
        ``log_likelihood(x)``, for an array of all the parameters in the order of ``priors``. It may
        be minus infinity.
    priors
        Each parameter's name, with a SciPy distribution, a range ``(low, high)`` in which it is
        uniform, or a fixed value.
    bounds
        In place of ``priors``, if all are ranges: as they often are, beside a ``log_prior``.
    log_prior
        ``log_prior(x)``, for a prior that ties parameters together. It multiplies the others, and
        the product is normalized for you.
    start
        A good point, as an array or by name. Its mode is then sure to be considered.
    steps
        How many moves to propose to each chain, after the tuning. By default, enough for 2,000
        effective samples and an error of 0.03 in the log evidence, but at most 25,600.
    seconds
        Without ``steps``, how long to run. With ``steps``, a time limit.
    workers
        How many of joblib's workers call the likelihood. The result is the same for any number.
    {seed}
    {progress}
    {save}
    resume
        Whether to go on from the file ``save``, if there is one. A finished fit comes back as is.

    Raises
    ------
    TypeError, ValueError
        If an argument is invalid; if a function returns NaN; if no point is found at which the
        prior and the likelihood are above zero; or if the file to resume is of another model.
    KeyboardInterrupt
        On Ctrl-C. ``interrupted`` then returns the fit so far.
    """
    if not callable(log_likelihood) or not (log_prior is None or callable(log_prior)):
        raise TypeError("log_likelihood and log_prior must be functions of an array of parameters")
    if (priors is None) == (bounds is None):
        raise TypeError('give either priors or bounds, as in {"rate": (0, 1)}')
    if arguments.switch("resume", resume) and save is None:
        raise TypeError("resume=True needs save=, to say which file to go on from")
    model = Model(Priors(bounds if priors is None else priors), log_likelihood, log_prior)
    steps = None if steps is None else arguments.count("steps", steps, FIRST_ROUND)
    workers = arguments.count("workers", workers, 1, 4096)
    limits = Limits(
        math.inf if seconds is None else arguments.number("seconds", seconds),
        progress=arguments.switch("progress", progress),
    )
    fills_time = steps is None and seconds is not None
    scores = np.empty(0) if start is None else model.priors.scores(start)
    scores = scores.reshape(-1, len(model.priors.free))
    if resume and save is not None and os.path.exists(save):
        job = _saved_job(save, model, seed, scores)
        job.account.workers = workers
        if steps is not None:
            job.set_steps(steps)
        fills_time &= not job.sampler.is_done
    else:
        rng, number = arguments.seeded(seed)
        account = Account(
            seed=number,
            steps=steps,
            start=scores,
            workers=workers,
            best_state=np.full(len(model.priors.bounds), math.nan),
            log_norm=None if log_prior else (0, 0),
        )
        job = Job(model, rng, account)
        job.begin()
    return job.carry_out(limits, save, fills_time)


def _saved_job(path: FilePath, model: Model, seed: Seed, start: Floats) -> Job:
    saved = archive.read(path, allow_pickle=False)
    advice = "Give save= another file, or leave out resume=True to begin again"
    if "routes" not in saved or not saved["checkpoint"]:
        raise ValueError(f"{path} holds no fit that infer can go on with. {advice}")
    with archive.naming_damage(path):
        job = Checkpoint(saved["checkpoint"], model).job()
    if difference := _difference(job, saved, seed, start):
        raise ValueError(f"{path} holds a fit with another {difference}. {advice}")
    return job


def _difference(job: Job, saved: dict[str, Any], seed: Seed, start: Floats) -> str | None:
    """In what the caller's model differs from the saved one, as far as some points show."""
    if isinstance(seed, Integral) and seed != saved["seed"]:
        return f"seed, {saved['seed']}"
    if list(job.model.priors.bounds) != list(saved["bounds"]) or not np.allclose(
        job.model.fingerprint, saved["checkpoint"]["fingerprint"], 1e-9, 0
    ):
        return "prior"
    if start.size and not (job.account.start.size and np.allclose(start, job.account.start)):
        return "start"
    known = job.sampler.chains.current[[0, 1, -2, -1]]  # from both ends of the ladder
    known = known[known[:, LOG_PRIOR] > -math.inf]
    now = job.sampled.points(known[:, SCORES])
    if np.allclose(now, known, 1e-9, 1e-6):
        return None
    # A function that draws random numbers of its own can't be compared.
    return job.sampled.name if np.array_equal(now, job.sampled.points(known[:, SCORES])) else None
