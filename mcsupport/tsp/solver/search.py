"""Short tours of many cities, by annealing with large steps."""

import math
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from mcsupport import arguments
from mcsupport.arguments import Ints, Seed
from mcsupport.docstrings import with_shared_parameters
from mcsupport.engine.interrupts import Signals, interruptible
from mcsupport.engine.job import Job, Limits
from mcsupport.engine.progress import is_wanted
from mcsupport.engine.simulation import Simulation
from mcsupport.jit import announcing, in_background
from mcsupport.kernel.problem import Problem
from mcsupport.kernel.run import Run
from mcsupport.samplers import anneal
from mcsupport.tsp.cities import Cities, require_cities
from mcsupport.tsp.instances import random_cities
from mcsupport.tsp.solver.crossover import recombine
from mcsupport.tsp.solver.preprocessing import Preprocessed, preprocess
from mcsupport.tsp.solver.reversals import City

HOT, STAGES = 0.5, 20  # the first temperature, in mean edges, falls evenly to zero
RESTART_STEPS, GROWTH = 0.2, 1.1  # per city in the first short anneal; each is longer than the last
FEWEST_RESTARTS = 4  # fewer would be worse than one long anneal
RESTARTS_SHARE = 0.6  # of the budget
PROBE = 100  # steps that show how long a step takes
# Time kept back to put the result together: a share, but at most some seconds; and some per city.
RESERVE, MOST_RESERVE, RESERVE_PER_CITY = 0.02, 0.15, 5e-7
COMPILING = "Compiling the tour solver. This happens once on a machine, and takes about 15 s.\n"


@with_shared_parameters
def solve(
    cities: Cities,
    *,
    seconds: float | None = None,
    steps: int | None = None,
    seed: Seed = None,
    workers: int = 1,
    start: ArrayLike | None = None,
    progress: bool | None = None,
) -> Run:
    """Find a short tour. It is in ``best_state``, and its length in ``best_energy``.

    A step kicks the tour and descends to a local minimum, and the Metropolis rule accepts it or
    not. If the budget allows, several short anneals are recombined before the last, whose records
    the Run holds. They are not Boltzmann samples. The short ones count in ``proposals``,
    and not in ``steps``.

    Parameters
    ----------
    seconds
        How long to take, set-up included. Loading the solver, once in a process, is extra.
    steps
        How many large steps each worker takes, for a run that repeats exactly. By default, if
        there is no ``seconds``, five for each city and at least 10,000.
    workers
        How many threads search at once. Their tours are recombined at the end, and under
        ``seconds`` alone also along the way.
    start
        A tour to improve, in place of a greedy one.
    {seed}
    {progress}

    Raises
    ------
    TypeError, ValueError
        If an argument is invalid.
    """
    require_cities(cities)
    allowed = math.inf if seconds is None else arguments.number("seconds", seconds)
    if steps is not None:
        steps = arguments.count("steps", steps)
    elif seconds is None:
        steps = max(5 * len(cities), 10_000)
    rng, number = arguments.seeded(seed)
    rngs = rng.spawn(arguments.count("workers", workers, 1, 256))
    given = None if start is None else cities.as_tour(start)
    notice = COMPILING * is_wanted(arguments.switch("progress", progress))
    with announcing(lambda: print(notice, end="", file=sys.stderr, flush=True)):
        in_background(_load)
    return _solve(cities, given, steps, allowed, rngs, progress, number)


def _solve(
    cities: Cities,
    start: Ints | None,
    steps: int | None,
    seconds: float,
    rngs: list[Generator],
    progress: bool | None,
    seed: int | None = None,
) -> Run:
    reserve = RESERVE_PER_CITY * len(cities) * len(rngs) + min(RESERVE * seconds, MOST_RESERVE)
    deadline = time.perf_counter() + seconds - reserve
    set_up_by = deadline if steps is None else math.inf  # a run of given steps must repeat exactly
    prepared = preprocess(cities, start, set_up_by)
    if prepared.problem is None:
        tour = prepared.as_given(prepared.start)
        idle = Problem(start=tour, energy=cities.length, move=lambda tour, rng: tour)
        run = anneal(idle, 0, schedule=[0], keep_states=False)
        return replace(run, sampler="solve", seed=seed, checkpoint=None)
    left = max(deadline - time.perf_counter(), 0)
    budget, limit = (left, math.inf) if steps is None else (math.inf, left)
    problem = prepared.problem
    jobs = [Job.new("solve", problem, problem.start, rng, steps, budget, seed) for rng in rngs]
    shared = [prepared.start]
    for job in jobs:  # sharing makes a run depend on which worker is ahead, so it needs a clock
        job.steering = _Restarts(shared if steps is None else shared.copy(), prepared)
        job.begin([job.adapted.start], 0, PROBE if steps is None and budget > 0 else 0)
    return _in_threads(prepared, jobs, Limits(limit, progress=progress))


@dataclass
class _Restarts:
    """One worker's search: short anneals, each recombined with the best, and then a last one."""

    best: list[Ints]  # one tour, which other workers may be improving too
    prepared: Preprocessed
    spent: int = 0  # steps
    length: int = 0  # of the short anneal that has just ended

    def is_due(self, simulation: Simulation) -> bool:
        return simulation.step >= simulation.end

    def saved(self) -> dict[str, Any]:
        return vars(self)

    def steer(self, job: Job) -> None:
        prepared, account = self.prepared, job.account
        if self.length:
            found = job.simulation.best_state()
            self.best[0] = recombine(prepared.cities, self.best[0], found).astype(City)
        self.spent += self.length
        self.length = int(GROWTH * self.length) or int(RESTART_STEPS * len(prepared.cities)) + 100
        schedule = np.linspace(HOT * prepared.mean_edge, 0, STAGES)
        if self._has_room(job):
            start = (
                prepared.descended(prepared.greedy(job.rng)) if self.spent else job.adapted.start
            )
            job.begin([start], schedule, self.length, record_every=self.length)
        else:
            account.steps = None if account.steps is None else account.steps - self.spent
            job.begin_final([self.best[0]], schedule)
            job.steering = None

    def _has_room(self, job: Job) -> bool:
        account, length = job.account, self.length
        if account.steps is not None:
            wanted = max(self.spent + length, FEWEST_RESTARTS * length)
            return wanted < RESTARTS_SHARE * account.steps
        needed = (1 if self.spent else FEWEST_RESTARTS) * length * job.pace
        return account.elapsed + needed < RESTARTS_SHARE * account.seconds


@dataclass(frozen=True)
class _Paused:
    """The workers' runs, for ``mcsupport.resume``."""

    prepared: Preprocessed
    runs: list[Run]

    def resumed(self, limits: Limits, steps: int | None, save: object) -> Run:
        if steps is not None or save is not None:
            raise TypeError("a run of solve takes no steps or save")
        jobs = [Job.restored(run.checkpoint, _Restarts) for run in self.runs]
        return _in_threads(self.prepared, jobs, limits)

    def stored(self) -> None:
        """A file holds the tour and the records, but not the solver's tables."""


def _in_threads(prepared: Preprocessed, jobs: list[Job], limits: Limits) -> Run:
    """Run the first job here and the others beside it, and make one Run of their results."""

    def work(signals: Signals) -> Run:
        with ThreadPoolExecutor(len(jobs)) as pool:
            quiet = limits._replace(progress=False)
            others = [pool.submit(job.work, quiet, signals) for job in jobs[1:]]
            try:
                reasons = [jobs[0].work(limits, signals), *(other.result() for other in others)]
            except BaseException:
                signals.received = signal.SIGINT  # or the error would wait for the other workers
                raise
        stopped = next(filter(None, reasons), None)
        runs = [job.result(stopped) for job in jobs]
        tours = (run.best_state for run in runs)
        best = prepared.as_given(reduce(partial(recombine, prepared.cities), tours))
        return replace(
            runs[0],
            best_state=best,
            best_energy=prepared.given.length(best),
            final_states=[prepared.as_given(runs[0].final_states[0])],
            proposals=sum(run.proposals for run in runs),
            checkpoint=_Paused(prepared, runs) if stopped else None,
        )

    return interruptible(work)


@cache
def _load() -> None:
    """Have everything compiled or read from the disk, before any clock starts."""
    cities, rng = random_cities(20, seed=0), np.random.default_rng(0)
    tour = _solve(cities, None, 1, math.inf, [rng], False).best_state
    recombine(cities, tour, rng.permutation(tour))
    preprocess(Cities(cities.geometry.table, "matrix"), None, 0)
