"""The ladder algorithm of section 7 of Hyman's report."""

import math
from typing import NamedTuple

import numpy as np

from mcsupport import arguments, ladders
from mcsupport.arguments import Floats, Seed
from mcsupport.engine.job import Job, Limits
from mcsupport.kernel.problem import Problem, require_problem
from mcsupport.kernel.step import ONE_PAIR


class ReportLadder(NamedTuple):
    """A ladder, coldest first, and what was measured while it was built."""

    temperatures: Floats  # [rung]
    mean_energies: Floats  # [rung]
    swap_rates: Floats  # [pair]
    proposals: int


def report_ladder(
    problem: Problem,
    first: float,
    rungs: int,
    *,
    gap: float,
    probability: float,
    steps: int,
    downward: bool = False,
    corrections: int = 0,
    seed: Seed = None,
) -> ReportLadder:
    """Build a ladder one rung at a time, running each new rung while it swaps with the last.

    Parameters
    ----------
    first
        The coldest temperature; with ``downward``, the hottest.
    gap, probability
        The report's ΔD and P: a swap across a gap in energy of ΔD has the probability P.
    steps
        The length of each pilot run. Its first half is not measured.
    corrections
        As the report has it, the measured means do not affect the next rung. Each correction moves
        ``gap`` toward the measured gap between the pair's means, and places the rung again.

    Raises
    ------
    ValueError
        If an argument is invalid, or no positive temperature is next.
    """
    require_problem(problem)
    rungs = arguments.count("rungs", rungs, 2, ladders.MOST_RUNGS)
    steps = arguments.count("steps", steps, 2)
    corrections = arguments.count("corrections", corrections, 0, 100)
    job = Job.new(
        "temper", problem, problem.starting_state(), arguments.generator(seed), steps // 2
    )
    old, new = (1, 0) if downward else (0, 1)  # their places in a pair, which is coldest first
    temperatures, rates = [arguments.number("first", first)], []
    means: list[float] = []
    state = job.adapted.start
    for _rung in range(1, rungs):
        states = [state, state]
        for correction in range(corrections + 1):
            following = ladders.report_step(temperatures[-1], gap, probability, downward=downward)
            pair = sorted([temperatures[-1], following])
            for _half in range(2):
                job.begin_final(states, pair, swap_every=10, swap_scheme=ONE_PAIR)
                run = job.carry_out(Limits())
                states = run.final_states
            energies = run.energies.mean(axis=1)
            if correction < corrections:
                # The measured gap falls as the assumed one rises, so they meet in the middle.
                gap = math.sqrt(gap * max(energies[1] - energies[0], gap / 16))
        means += [energies[new]] if means else [energies[old], energies[new]]
        temperatures.append(following)
        rates.append(run.swap_rates[0])
        state = states[new]
    order = slice(None, None, -1 if downward else 1)
    return ReportLadder(
        np.array(temperatures[order]),
        np.array(means[order]),
        np.array(rates[order]),
        job.proposals,
    )
