"""Metropolis sampling, simulated annealing and parallel tempering."""

import math
from collections.abc import Sequence, Sized
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcsupport import arguments, ladders, schedules
from mcsupport.arguments import Floats, Seed
from mcsupport.docstrings import with_shared_parameters
from mcsupport.engine import observers
from mcsupport.engine.checkpoints import Checkpoint
from mcsupport.engine.interrupts import repeating_lost_interrupts
from mcsupport.engine.job import Job, Limits, Steering
from mcsupport.engine.observers import Observers
from mcsupport.engine.records import NEVER
from mcsupport.engine.statistics import Stage
from mcsupport.engine.steering import LadderSteering, ScheduleSteering
from mcsupport.files import FilePath
from mcsupport.kernel import step
from mcsupport.kernel.problem import Problem, require_problem
from mcsupport.kernel.run import Run
from mcsupport.tuning.ladder import final_ladder, next_ladder
from mcsupport.tuning.schedule import next_temperature

LARGEST_COLDEST = 1e300  # hotter rungs would overflow
SWAP_SCHEMES = {
    "even-odd": step.EVEN_ODD,
    "one-pair": step.ONE_PAIR,
    "random-even-odd": step.RANDOM_EVEN_ODD,
    "sweep": step.SWEEP,
    "none": step.EVEN_ODD,  # with a round that never comes
}


@with_shared_parameters
def metropolis(
    problem: Problem,
    temperature: float,
    steps: int | None = None,
    *,
    seed: Seed = None,
    start: Any = None,
    record_every: int | None = None,
    keep_states: bool | None = None,
    observe: Observers | None = None,
    seconds: float | None = None,
    target: float | None = None,
    progress: bool | None = None,
    save: FilePath | None = None,
) -> Run:
    """Sample the Boltzmann distribution at one temperature.

    Parameters
    ----------
    {problem}
    temperature
        In the units of the energy. At zero, only moves that cost nothing are made.
    {steps}
    {seed}
    {start}
    {record_every}
    {keep_states}
    {observe}
    {seconds}
    {target}
    {progress}
    {save}

    Returns
    -------
    Run
        Also after the time limit or the target. ``resume`` then continues it.

    Raises
    ------
    TypeError, ValueError
        If an argument is invalid, or an energy is NaN at a temperature that you gave.
    KeyboardInterrupt
        On Ctrl-C. ``interrupted`` then returns the run.
    """
    options = _recording(problem, record_every, keep_states)
    temperature = arguments.number("temperature", temperature, zero_allowed=True)
    if problem.optimization_only and temperature:
        raise ValueError(
            "problem is for optimization only: its move is not symmetric, so it would not sample"
            " the Boltzmann distribution. Use anneal or temper, or a symmetric move"
        )
    job, limits = _job(
        "metropolis", problem, start, seed, steps, seconds, target, progress, observe
    )
    job.begin_final([job.adapted.start], temperature, samples=temperature > 0, **options)
    return job.carry_out(limits, save)


@with_shared_parameters
def anneal(
    problem: Problem,
    steps: int | None = None,
    *,
    schedule: ArrayLike | None = None,
    seed: Seed = None,
    start: Any = None,
    record_every: int | None = None,
    keep_states: bool | None = None,
    observe: Observers | None = None,
    seconds: float | None = None,
    target: float | None = None,
    progress: bool | None = None,
    save: FilePath | None = None,
) -> Run:
    """Look for a state of low energy by lowering the temperature as the chain runs.

    Parameters
    ----------
    {problem}
    {steps}
    schedule
        The temperature of each stage, in order; see ``mcsupport.schedules``. The stages share the
        steps equally. By default the run quenches, reheats as far as its length allows, cools, and
        quenches again, steering by the moves that it sees. That takes no steps beyond ``steps``.
    {seed}
    {start}
    {record_every}
    {keep_states}
    {observe}
    {seconds}
    {target}
    {progress}
    {save}

    Raises
    ------
    TypeError, ValueError
        If an argument is invalid, or an energy is NaN at a temperature that you gave.
    KeyboardInterrupt
        On Ctrl-C. ``interrupted`` then returns the run.
    """
    options = _recording(problem, record_every, keep_states)
    given = None if schedule is None else arguments.numbers("schedule", schedule, zero_allowed=True)
    job, limits = _job("anneal", problem, start, seed, steps, seconds, target, progress, observe)
    if given is None:
        job.steering = steering = ScheduleSteering(next_temperature)
        steering.begin(job, **options)
    else:
        job.begin_final([job.adapted.start], given, **options)
    return job.carry_out(limits, save)


@with_shared_parameters
def temper(
    problem: Problem,
    steps: int | None = None,
    *,
    temperatures: ArrayLike | None = None,
    coldest: float | None = None,
    cool_from: float = 1,
    swap_every: int = 10,
    swaps: str = "even-odd",
    seed: Seed = None,
    start: Any = None,
    starts: Sequence[Any] | None = None,
    record_every: int | None = None,
    keep_states: bool | None = None,
    observe: Observers | None = None,
    seconds: float | None = None,
    target: float | None = None,
    progress: bool | None = None,
    save: FilePath | None = None,
) -> Run:
    """Sample at several temperatures at once, and let neighboring chains swap their states.

    Parameters
    ----------
    {problem}
    steps
        How many moves to propose to each chain, after any tuning.
    temperatures
        The ladder, in any order; see ``mcsupport.ladders``. The Run lists it coldest first. By
        default its ends, its rungs and their spacing are tuned first, which serves as the burn-in
        and at most doubles ``proposals``. The ladder is fixed before the first record.
    coldest
        The lowest rung of the automatic ladder, if you want samples at that temperature.
    cool_from
        Anneal the whole ladder: it begins this many times hotter, and cools geometrically to its
        own temperatures by the end. That is for optimizing: the records are not Boltzmann samples.
    swap_every
        Steps between rounds of swaps.
    swaps
        Which neighboring pairs a round tries. ``"even-odd"``: the even pairs and the odd pairs in
        turn. ``"one-pair"``: one pair at random, as in Hyman's report. ``"random-even-odd"``: the
        even or the odd pairs, by a coin toss. ``"sweep"``: all, from the cold end up. ``"none"``:
        the chains run independently.
    {seed}
    {start}
    starts
        One state for each of ``temperatures``, such as the ``final_states`` of an earlier run.
    {record_every}
    {keep_states}
    {observe}
    {seconds}
    {target}
    {progress}
    {save}

    Raises
    ------
    TypeError, ValueError
        If an argument is invalid, or an energy is NaN at a temperature that you gave.
    KeyboardInterrupt
        On Ctrl-C. ``interrupted`` then returns the run.
    """
    options = _recording(problem, record_every, keep_states)
    swap_every = arguments.count("swap_every", swap_every, 1)
    scheme = SWAP_SCHEMES[arguments.choice("swaps", swaps, SWAP_SCHEMES)]
    if arguments.number("cool_from", cool_from) < 1:
        raise ValueError(f"cool_from is a factor, and must be 1 or more, not {cool_from!r}")
    if starts is not None and (temperatures is None or start is not None):
        raise TypeError("starts needs temperatures, one for each state, and replaces start")
    if coldest is not None and temperatures is not None:
        raise TypeError("coldest is for the automatic ladder: give it or temperatures, not both")
    coldest = None if coldest is None else arguments.number("coldest", coldest)
    if coldest and coldest > LARGEST_COLDEST:
        raise ValueError(f"coldest must be at most {LARGEST_COLDEST:g}, to leave room for a ladder")
    given, states = None, None
    if temperatures is not None:
        given, states = _given_ladder(problem, temperatures, starts)
    factors = np.ones(1) if cool_from == 1 else schedules.geometric(cool_from, 1)
    options |= {
        "swap_every": NEVER if swaps == "none" else swap_every,
        "swap_scheme": scheme,
        "samples": cool_from == 1 and not problem.optimization_only,
    }
    start = states[0] if states else start
    job, limits = _job("temper", problem, start, seed, steps, seconds, target, progress, observe)
    if given is None:
        job.steering = steering = LadderSteering(
            next_ladder, final_ladder, coldest, swap_every, factors, options
        )
        steering.begin(job)
    else:
        starts = states or [job.adapted.start] * len(given)
        job.begin_final(starts, np.outer(factors, given), **options)
    return job.carry_out(limits, save)


@with_shared_parameters
def resume(
    run: Run,
    *,
    steps: int | None = None,
    problem: Problem | None = None,
    observe: Observers | None = None,
    seconds: float | None = None,
    target: float | None = None,
    progress: bool | None = None,
    save: FilePath | None = None,
) -> Run:
    """Continue a run. The result is the run as it would have been without the break.

    Parameters
    ----------
    run
        It is not changed. One that is complete is returned as it is, unless ``steps`` are added.
    steps
        How many steps to add to each chain of a run whose temperatures are fixed.
    problem
        The run's problem, if the run has come without it: from ``repeat``, a pickle or ``load``.
    observe
        The functions that the run observed, by name, if the run has come without them.
    seconds
        A time limit for this stretch. An earlier one no longer applies.
    {target}
        An earlier target no longer applies.
    {progress}
    {save}
        By default, a run that was being saved goes on being saved.

    Raises
    ------
    TypeError, ValueError
        If an argument is invalid, steps are added to an anneal, or the problem or what
        it observed is missing.
    KeyboardInterrupt
        On Ctrl-C. ``interrupted`` then returns the run.
    """
    if not isinstance(run, Run):
        raise TypeError(f"run must be what a sampler returned, not {run!r}")
    limits, checkpoint = _limits(seconds, target, progress), run.checkpoint
    if steps is None and run.stopped is None:
        if save is not None:
            run.save(save)
        return run
    if checkpoint is None:
        raise ValueError("this run can't be continued: begin another, from its best or final state")
    if not isinstance(checkpoint, Checkpoint):  # mc.infer and mc.tsp.solve have their own kinds
        if problem is not None or observe is not None:
            raise TypeError(f"a run of {run.sampler} takes no problem or observe")
        continued: Run = checkpoint.resumed(limits, steps, save)
        return continued
    if problem is not None:
        require_problem(problem)
        checkpoint = checkpoint.matched(problem)
    given = checkpoint.observers if observe is None else observers.checked(observe)
    job = Job.restored(checkpoint.observing(given), _steering)
    if isinstance(job.steering, LadderSteering) and not hasattr(job, "simulation"):
        job.steering.begin(job)  # it was tuning, under an older rule
    if steps is not None:
        job.lengthen(arguments.count("steps", steps))
    return job.carry_out(limits, checkpoint.data["path"] if save is None else save)


def _steering(**saved: Any) -> Steering:
    if "stages" in saved:
        return ScheduleSteering(next_temperature, [Stage(**stage) for stage in saved["stages"]])
    return LadderSteering(next_ladder, final_ladder, **saved)


def _given_ladder(
    problem: Problem, temperatures: ArrayLike, starts: Sequence[Any] | None
) -> tuple[Floats, list[Any] | None]:
    """The caller's ladder, coldest first, and the state given for each rung."""
    given = arguments.numbers("temperatures", temperatures)
    arguments.count("the number of temperatures", len(given), 1, ladders.MOST_RUNGS)
    order = np.argsort(given, kind="stable")
    if starts is None:
        return given[order], None
    if not isinstance(starts, Sized) or len(starts) != len(given):
        raise ValueError(f"starts must hold {len(given)} states, one for each temperature")
    return given[order], [problem.starting_state(starts[rung]) for rung in order]


def _recording(problem: Problem, record_every: int | None, keep_states: bool | None) -> Any:
    require_problem(problem)
    if record_every is not None:
        record_every = arguments.count("record_every", record_every, 1)
    return {
        "record_every": record_every,
        "keep_states": arguments.switch("keep_states", keep_states),
    }


def _limits(seconds: float | None, target: float | None, progress: bool | None) -> Limits:
    if target is not None and not (isinstance(target, Real) and math.isfinite(target)):
        raise ValueError(f"target must be a finite energy, not {target!r}")
    return Limits(
        math.inf if seconds is None else arguments.number("seconds", seconds),
        -math.inf if target is None else float(target),
        arguments.switch("progress", progress),
    )


@repeating_lost_interrupts()  # counting the start may compile a user's functions
def _job(
    sampler: str, problem: Problem, start: Any, seed: Seed,
    steps: int | None, seconds: float | None, target: float | None, progress: bool | None,
    observe: Observers | None,
) -> tuple[Job, Limits]:  # fmt: skip
    limits, budget = _limits(seconds, target, progress), math.inf
    if steps is not None:
        steps = arguments.count("steps", steps)
    elif seconds is None:
        raise TypeError("give steps or seconds, to say how long the run is")
    else:
        limits, budget = limits._replace(seconds=math.inf), limits.seconds
    rng, number = arguments.seeded(seed)
    state = problem.starting_state(start)
    job = Job.new(sampler, problem, state, rng, steps, budget, number, observers.checked(observe))
    return job, limits
