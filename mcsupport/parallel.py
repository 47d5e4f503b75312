"""Runs an experiment over many seeds."""

import warnings
from collections.abc import Callable, Iterable

from mcsupport import arguments
from mcsupport.engine.progress import in_batch


def repeat[Item, Result](
    experiment: Callable[[Item], Result], seeds: Iterable[Item], *, workers: int | None = None
) -> list[Result]:
    """``[experiment(seed) for seed in seeds]``, on all cores.

    Parameters
    ----------
    experiment
        Any function, lambdas included. If it takes all its randomness from its seed, the results
        do not depend on the number of workers.
    seeds
        One call is made for each.
    workers
        How many processes to use. By default, one per core; or, within
        ``joblib.parallel_config(backend="dask")``, all that the cluster has.

    Raises
    ------
    TypeError, ValueError
        If an argument is of the wrong kind. Whatever ``experiment`` raises is passed on.
    """
    import joblib

    if not callable(experiment):
        raise TypeError(f"experiment must be a function of a seed, not {experiment!r}")
    if not isinstance(seeds, Iterable):
        raise TypeError(f"seeds must be a sequence such as range(200), not {seeds!r}")
    jobs = -1 if workers is None else arguments.count("workers", workers, 1, 4096)
    # joblib would hand large arrays over read-only, and numba compiles anew for those.
    parallel = joblib.Parallel(n_jobs=jobs, max_nbytes=None)
    with warnings.catch_warnings():
        # joblib takes the memory that compiling needs for a leak, and harmlessly renews the worker.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        return list(parallel(joblib.delayed(_in_batch)(experiment, seed) for seed in seeds))


def _in_batch[Item, Result](experiment: Callable[[Item], Result], seed: Item) -> Result:
    token = in_batch.set(True)
    try:
        return experiment(seed)
    finally:
        in_batch.reset(token)
