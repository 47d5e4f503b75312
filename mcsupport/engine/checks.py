"""Finds the usual mistakes in a hand-made problem."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from mcsupport import arguments
from mcsupport.arguments import Seed
from mcsupport.docstrings import with_shared_parameters
from mcsupport.engine.adapter import AdaptedProblem
from mcsupport.engine.number_types import refuse_cut_fractions
from mcsupport.engine.rules import returned
from mcsupport.kernel.loop import state_of
from mcsupport.kernel.problem import Problem, require_problem
from mcsupport.states import copy_state, moving_from, same_state, shown

SINGLE_PRECISION = 1e-5  # of a change, which may be less precise than the energy


@dataclass(frozen=True, repr=False)
class Findings:
    """What ``check`` saw of a problem in which it found no mistake."""

    moves: int
    idle: int  # moves that changed nothing
    forbidden: int
    compiled: bool
    follows_seed: bool

    def __repr__(self) -> str:
        lines = [
            f"No mistake found in {self.moves:,} moves. {self.forbidden / self.moves:.0%} were"
            f" forbidden, and {self.idle / self.moves:.0%} changed nothing.",
            f"The problem runs {'compiled' if self.compiled else 'as plain Python'}.",
        ]
        if not self.follows_seed:
            lines.append("Its move draws random numbers that are not from rng: no run will repeat.")
        return "\n".join(lines)


@with_shared_parameters
def check(problem: Problem, moves: int = 1000, *, start: Any = None, seed: Seed = 0) -> Findings:
    """Try a problem's moves, and recount the energy after each.

    The first half of the moves only go downhill, and the second half go anywhere that is allowed,
    so both good and typical states are tried. Whether a move is symmetric is not checked.

    Parameters
    ----------
    moves
        How many to try. A mistake that is rarer than that can slip through.
    {start}
    {seed}

    Raises
    ------
    ValueError
        If a change in energy disagrees with a recount, the energy is NaN or is not repeatable,
        ``energy`` or ``propose`` changes the state, or the move never moves. The message names the
        cause and shows the state.
    """
    require_problem(problem)
    moves, rng = arguments.count("moves", moves, 1), arguments.generator(seed)
    state = problem.starting_state(copy_state(problem.start if start is None else start))
    energy = _repeatable_energy(problem, state)
    adapted = AdaptedProblem(problem, state, energy)
    working = adapted.load([state], [energy])
    idle = forbidden = 0
    follows_seed, largest_change = True, 0.0
    for number in range(moves):
        generator_state = rng.bit_generator.state
        after, trial, change = _try_move(adapted, working, state, rng)
        if number < moves // 10:
            rng.bit_generator.state = generator_state
            follows_seed &= same_state(trial, _try_move(adapted, working, state, rng)[1])
        counted = math.inf if change == math.inf else _repeatable_energy(problem, trial)
        if change is not None and change != math.inf:
            # An energy near zero may be the sum of large terms, whose size the changes reveal.
            largest_change = max(largest_change, abs(change) if math.isfinite(change) else 0)
            allowed = adapted.precision.recount * (abs(energy) + largest_change)
            allowed += SINGLE_PRECISION * abs(change)
            if not abs(change - (counted - energy)) <= allowed < math.inf:
                refuse_cut_fractions(
                    partial(_whole_move, problem),
                    state if not adapted.scalar else np.array([state]),
                )
                raise _disagreement(change, energy, counted, state, trial)
        if counted == math.inf:
            forbidden += 1
            continue
        idle += same_state(state, trial)
        if counted <= energy or 2 * number >= moves:
            working, state, energy = after, trial, counted
    if idle + forbidden == moves:
        raise ValueError(
            f"the move never moves: of {moves:,} tries from the state {shown(state)}, {idle:,}"
            f" changed nothing and {forbidden:,} led to a forbidden state"
        )
    return Findings(moves, idle, forbidden, adapted.compiled, follows_seed)


def _try_move(
    adapted: AdaptedProblem, working: Any, state: Any, rng: Generator
) -> tuple[Any, Any, Any]:
    """The working state and the state after one move, and the change claimed for it, if any."""
    problem = adapted.problem
    with moving_from(state):
        if problem.move is not None:
            return working, returned(problem.move(copy_state(state), rng)), None
        after = adapted.copied(working)
        change, move = adapted.proposal(after, rng)
        if not same_state(state, adapted.current(after, 0)):
            raise ValueError("propose changed the state: it must only price the move")
        if change != math.inf:
            adapted.rules.apply(state_of(after, 0), problem.data, move)
        return after, adapted.current(after, 0), float(change)


def _repeatable_energy(problem: Problem, state: Any) -> float:
    given = copy_state(state)
    first, second = problem.count(given), problem.count(given)
    if math.isnan(first) or first == -math.inf:
        raise ValueError(f"the energy is {str(first).replace('nan', 'NaN')} at {shown(state)}")
    if not same_state(state, given):
        raise ValueError(f"energy changed its argument, from {shown(state)} to {shown(given)}")
    if not math.isclose(first, second, rel_tol=1e-12):
        raise ValueError(
            f"the energy is not repeatable: it was {first!r} and then {second!r} for the same"
            f" state, {shown(state)}"
        )
    return first


def _whole_move(problem: Any, state: Any, rng: Generator) -> Any:
    working = (state, *problem.prepare(state)) if problem.prepare else state
    problem.apply(working, problem.data, problem.propose(working, problem.data, rng)[1])
    return state


def _disagreement(change: float, before: float, after: float, state: Any, trial: Any) -> ValueError:
    counted, hint = after - before, ""
    if same_state(state, trial):
        hint = " The move never moved: apply must change the state in place."
    elif math.isclose(change, -counted, rel_tol=1e-6):
        hint = " The sign is wrong: the change is the new energy minus the old."
    elif math.isclose(change, after, rel_tol=1e-6):
        hint = " That is the new energy, and not the change."
    elif counted and any(math.isclose(change / counted, k, rel_tol=1e-6) for k in (0.5, 2)):
        hint = " It is off by a factor of two."
    return ValueError(
        f"the energy change disagrees with a recount: propose gave {change:.9g}, but the energy"
        f" went from {before:.9g} to {after:.9g}, a change of {counted:.9g}.{hint}\n"
        f"before: {shown(state)}\n after: {shown(trial)}"
    )
