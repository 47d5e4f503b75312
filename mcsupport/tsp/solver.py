"""Short tours of many cities, by annealing with large steps."""

import math
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from typing import Any

import numpy as np
from numba.core import event
from numpy.random import Generator
from numpy.typing import ArrayLike

from mcsupport import arguments
from mcsupport.arguments import Ints, Seed
from mcsupport.engine.checkpoints import run_so_far
from mcsupport.engine.interrupts import Signals, interruptible
from mcsupport.engine.job import Job, Limits
from mcsupport.engine.progress import is_wanted
from mcsupport.kernel.problem import Problem
from mcsupport.kernel.run import Run
from mcsupport.samplers import anneal
from mcsupport.tsp.cities import Cities, random_cities, require_cities
from mcsupport.tsp.crossover import recombine
from mcsupport.tsp.flips import City
from mcsupport.tsp.setting import Setting

HOT, STAGES = 0.5, 20  # the first temperature, in mean edges, falls evenly to zero
REPLICA_STEPS, GROWTH = 0.2, 1.1  # per city in the first short anneal; each is longer than the last
FEWEST_REPLICAS = 4  # fewer would be worse than one long anneal
REPLICAS_SHARE = 0.6  # of the budget
HUGE = 10  # times the length of a tour
PROBE = 100  # steps that show how long a step takes
RESERVE, MOST_RESERVE, RESERVE_PER_CITY = 0.02, 0.15, 5e-7  # of the time; seconds; seconds
COMPILING = "Compiling the tour solver. This happens once on a machine, and takes half a minute."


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
        How many threads search at once. Their tours are recombined at the end.
    start
        A tour to improve, in place of a greedy one.
    seed, progress
        As for ``mcsupport.metropolis``.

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
    rngs = arguments.generator(seed).spawn(arguments.count("workers", workers, 1, 256))
    given = None if start is None else cities.as_tour(start)
    with _announced(arguments.switch("progress", progress)):
        _load()
    return _solve(cities, given, steps, allowed, rngs, progress)


def _solve(
    cities: Cities,
    start: Ints | None,
    steps: int | None,
    seconds: float,
    rngs: list[Generator],
    progress: bool | None,
) -> Run:
    reserve = RESERVE_PER_CITY * len(cities) * len(rngs) + min(RESERVE * seconds, MOST_RESERVE)
    deadline = time.perf_counter() + seconds - reserve
    set_up_by = deadline if steps is None else math.inf  # a run of given steps must repeat exactly
    setting = Setting(cities, start, set_up_by)
    known = setting.cities.length(setting.start)
    if cities.metric == "matrix" and cities.geometry.table.max() > HUGE * known > 0:
        # A huge number for "no road" would swamp the sums. No edge longer than a known tour is of
        # any use, so capping them changes nothing else.
        capped = Cities(np.minimum(cities.geometry.table, 2 * known), "matrix")
        setting = Setting(capped, setting.outside(setting.start), set_up_by)
    if setting.problem is None:
        tour = setting.outside(setting.start)
        idle = Problem(start=tour, energy=cities.length, move=lambda tour, rng: tour)
        return replace(
            anneal(idle, 0, schedule=[0], keep_states=False), sampler="solve", checkpoint=None
        )
    left = max(deadline - time.perf_counter(), 0)
    budget, limit = (left, math.inf) if steps is None else (math.inf, left)
    jobs = [Job.new("solve", setting.problem, setting.start, rng, steps, budget) for rng in rngs]
    for job in jobs:
        job.tuner = _Restarts(job.form.start, setting=setting)
        job.begin([job.form.start], 0, PROBE if steps is None and budget > 0 else 0)
    return _in_threads(setting, jobs, Limits(limit, progress=progress))


@dataclass
class _Restarts:
    """One worker's search: short anneals, each recombined with the best, and then a last one."""

    tour: Ints
    setting: Setting
    spent: int = 0  # steps
    length: int = 0  # of the short anneal that has just ended

    def steer(self, job: Job) -> None:
        setting, account = self.setting, job.account
        if self.length:
            found = job.simulation.best_state()
            self.tour = recombine(setting.cities, self.tour, found).astype(City)
        self.spent += self.length
        self.length = int(GROWTH * self.length) or int(REPLICA_STEPS * len(setting.cities)) + 100
        schedule = np.linspace(HOT * setting.mean_edge, 0, STAGES)
        if self._has_room(job):
            start = setting.fresh_start(job.rng) if self.spent else self.tour
            job.begin([start], schedule, self.length, record_every=self.length)
        else:
            account.steps = None if account.steps is None else account.steps - self.spent
            job.begin_final([self.tour], schedule)
            job.tuner = None

    def _has_room(self, job: Job) -> bool:
        account, length = job.account, self.length
        if account.steps is not None:
            wanted = max(self.spent + length, FEWEST_REPLICAS * length)
            return wanted < REPLICAS_SHARE * account.steps
        needed = (1 if self.spent else FEWEST_REPLICAS) * length * job.pace
        return account.elapsed + needed < REPLICAS_SHARE * account.seconds


@dataclass(frozen=True)
class _Paused:
    """The workers' runs, for ``mcsupport.resume``."""

    setting: Setting
    runs: list[Run]

    def resumed(self, limits: Limits) -> Run:
        tuners = {_Restarts.__name__: _Restarts}
        return _in_threads(self.setting, [run.checkpoint.job(tuners) for run in self.runs], limits)

    def stored(self) -> None:
        """A file holds the tour and the records, but not the solver's tables."""


def _in_threads(setting: Setting, jobs: list[Job], limits: Limits) -> Run:
    """Run the first job here and the others beside it, and make one Run of their results."""

    def work(signals: Signals) -> Run:
        with ThreadPoolExecutor(len(jobs)) as pool:
            quiet = limits._replace(progress=False)
            others = [pool.submit(job.work, quiet, signals) for job in jobs[1:]]
            reasons = [jobs[0].work(limits, signals), *(other.result() for other in others)]
        stopped = next(filter(None, reasons), None)
        runs = [run_so_far(job, stopped) for job in jobs]
        tours = (run.best_state for run in runs)
        best = setting.outside(reduce(partial(recombine, setting.cities), tours))
        return replace(
            runs[0],
            best_state=best,
            best_energy=setting.given.length(best),
            final_states=[setting.outside(runs[0].final_states[0])],
            proposals=sum(run.proposals for run in runs),
            checkpoint=_Paused(setting, runs) if stopped else None,
        )

    return interruptible(work)


@cache
def _load() -> None:
    """Have everything compiled or read from the disk, before any clock starts."""
    cities, rng = random_cities(20, seed=0), np.random.default_rng(0)
    tour = _solve(cities, None, 1, math.inf, [rng], False).best_state
    recombine(cities, tour, rng.permutation(tour))


@contextmanager
def _announced(progress: bool | None) -> Iterator[None]:
    """Says so if the compiler starts."""

    class Announcer(event.Listener):  # type: ignore[misc]
        silent = not is_wanted(progress)

        def on_start(self, _: Any) -> None:
            if not self.silent:
                print(COMPILING, file=sys.stderr, flush=True)
            self.silent = True

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield
