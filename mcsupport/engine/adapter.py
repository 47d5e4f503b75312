"""Puts a Problem, however it was written, into the form that the loop runs.

A problem gives whole states (``move``) or changes (``propose`` and ``apply``), and is plain Python
or compiled. The loop sees only *working states*: a state together with what is kept beside it.
"""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Number
from typing import Any

import numpy as np
from numpy.random import Generator

from mcsupport.engine import rules
from mcsupport.engine.compiler import compiled_loop
from mcsupport.engine.number_types import Precision, precision_of, refuse_cut_fractions
from mcsupport.engine.observers import Observers, shapes_of
from mcsupport.jit import is_built_in, is_jitted
from mcsupport.kernel.loop import advance, state_of
from mcsupport.kernel.problem import Problem
from mcsupport.states import copy_state, moving_from, numbers_in, numeric_shape, same_state, shown


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TrialProblem(Problem):
    """For the package's own moves that count whole states, but need ``data`` or a memory.

    ``chain`` is the named tuple of its working state, which begins as ``rules.CompiledChain`` does.
    If the move learns from the run, ``learn_for(chain, steps)`` makes it stop after that many
    steps. That is called for every run that keeps or measures samples. Where it is not, the move
    may be lopsided. ``advise(stages)`` may give a caution after a default anneal.
    """

    chain: Any = rules.CompiledChain
    learn_for: Callable[[Any, int], None] | None = None
    advise: Callable[[Any], str | None] | None = None


class AdaptedProblem:
    """One problem's loop, with the ways in and out of its working states."""

    def __init__(
        self, problem: Problem, start: Any, energy: float, observers: Observers | None = None
    ) -> None:
        self.observers = observers or {}
        self.observed_shapes = shapes_of(self.observers, start)
        self.problem, self.start, self.start_energy = problem, start, energy
        self.scalar, self.whole = isinstance(start, Number), problem.move is not None
        self.numeric = numeric_shape(start) is not None
        self.size = int(np.size(start if self.numeric else numbers_in(start)))
        pair = (problem.energy, problem.move) if self.whole else (problem.propose, problem.apply)
        given = pair[0], pair[1], problem.log_hastings
        is_array = self.numeric and (self.scalar or isinstance(start, np.ndarray))
        self.compiled = is_array and all(is_jitted(function) for function in given if function)
        self.errors = rules.Undefined()
        if self.whole:
            refuse_cut_fractions(problem.move, start)
        self.template = self._template(start) if self.compiled else None
        self.loop: Callable[..., int]
        if self.compiled:
            self.rules = (
                rules.compiled_whole_states(*given, self.scalar)
                if self.whole
                else rules.compiled_changes(*given)
            )
        else:
            self.rules = (
                rules.plain_whole_states(*given, self.errors)
                if self.whole
                else rules.plain_changes(*given, self._state_in, self.errors)
            )
        if isinstance(problem, TrialProblem):
            self.rules = self.rules._replace(energy_after=rules.counted_energy)
        if self.compiled:
            moves_are_numbers, self.can_replay = self._try_out()
            self.loop = compiled_loop(self.rules, moves_are_numbers)
        else:
            self.loop, self.can_replay = partial(advance, self.rules), False

    @cached_property
    def precision(self) -> Precision:
        """How far the problem's energies may be off by rounding."""
        return precision_of(self.problem.energy(self.start), self.start, self.problem.data)

    def numbers(self, values: Any) -> Any:
        """An array for the compiled loop, or a list, which plain Python indexes far faster."""
        array = np.array(values, order="C")
        return array if self.compiled else array.tolist()

    def load(self, states: list[Any], energies: Any, prepared: Any = None) -> Any:
        """Working states for the loop, which share no memory with ``states`` or each other.

        Compiled code holds them as the rows of an array, or of each array in a tuple.
        """
        prepared = prepared or [None] * len(states)
        working = list(map(self._working_state, states, energies, prepared, strict=True))
        if not self.compiled:
            return working
        if isinstance(working[0], tuple):
            return tuple.__new__(type(working[0]), map(np.stack, zip(*working, strict=True)))
        return np.stack(working)

    def limit_learning(self, working_states: Any, replicas: int, steps: int) -> None:
        """A move that adapts is to stay as it is after ``steps``, so that samples are exact."""
        if isinstance(self.problem, TrialProblem) and self.problem.learn_for:
            for replica in range(replicas):
                self.problem.learn_for(state_of(working_states, replica), steps)

    def prepared(self, working_states: Any, replica: int) -> Any:
        """What ``prepare`` made for a replica, as ``apply`` has kept it since."""
        return self.problem.prepare and tuple(state_of(working_states, replica))[1:]

    def copied(self, working_states: Any) -> Any:
        """Working states that the loop's further steps will not change."""
        if self.whole and not self.compiled:
            return list(map(copy, working_states))
        if self.compiled:
            return copy_state(working_states)
        return list(map(copy_state, working_states))

    def slots(self, count: int) -> Any:
        """Room for the loop to store ``count`` states."""
        if self.template is None:
            return np.empty(count, object)
        return np.empty((count, self.template.size), self.template.dtype)

    def stored(self, slots: Any, slot: int) -> Any:
        """A copy of a stored state, in the form in which the user gave the start."""
        state = copy_state(slots[slot])
        if self.template is None:
            return state
        return state.item() if self.scalar else state.reshape(self.template.shape)

    def all_stored(self, slots: Any) -> Any:
        """Every stored state: an array of numbers if they fit one, else an array of objects."""
        if self.template is not None:
            return slots.reshape(len(slots), *self.template.shape)
        if self.numeric:
            with suppress(ValueError):  # the states differ in length
                numbers = np.array(slots.tolist())
                if numbers.dtype.kind in "biufc":
                    return numbers
        return slots

    def as_slots(self, states: Any) -> Any:
        """The reverse of ``all_stored``."""
        if self.template is None:
            return np.fromiter(states, object)
        return np.reshape(states, (len(states), -1))

    def current(self, working_states: Any, replica: int) -> Any:
        """A copy of one replica's state."""
        slots = self.slots(1)
        self.rules.store(slots, 0, state_of(working_states, replica))
        return self.stored(slots, 0)

    def proposal(self, working_states: Any, rng: Generator) -> tuple[float, Any]:
        """One call of ``propose`` for the first replica, from outside the loop."""
        propose: Any = self.problem.propose
        proposal = propose(state_of(working_states, 0), self.problem.data, rng)
        if not isinstance(proposal, tuple) or len(proposal) != 2:
            raise TypeError(f"propose must return (change, move), not {shown(proposal)}")
        return proposal

    def whereabouts(self, working_states: Any, replica: int) -> str:
        """Says where a replica was when its move failed."""
        place = f"in a move from the state {shown(self.current(working_states, replica))}"
        has_trial = self.whole or isinstance(self.problem, TrialProblem)
        trial = state_of(working_states, replica).trial if has_trial else None
        if trial is None:
            return place
        return f"{place}; the last trial was {shown(trial.item() if self._boxed else trial)}"

    @property
    def _boxed(self) -> bool:
        """Whether the state is one number, held in an array so that it can change in place."""
        return self.scalar and (self.compiled or not self.whole)

    def _template(self, start: Any) -> Any:
        if self.problem.move is None:
            return np.asarray(start)
        # A start typed as 0 must not round every later state to a whole number.
        with moving_from(start):
            moved = rules.returned(self.problem.move(copy_state(start), np.random.default_rng(0)))
        return np.asarray(start).astype(np.result_type(start, moved))

    def _try_out(self) -> tuple[bool, bool]:
        """Whether moves are plain numbers, and whether a chunk of a run can be replayed."""
        if self.whole or is_built_in(self.rules.propose):
            return True, not self.whole
        with moving_from(self.start):
            (_, move), (_, again) = (
                self.proposal(self.load([self.start], [0.0]), np.random.default_rng(0))
                for _ in range(2)
            )
        is_numbers = isinstance(move, Number | tuple) and numeric_shape(move) is not None
        return is_numbers or move is None, same_state(move, again)

    def _working_state(self, state: Any, energy: float, prepared: Any) -> Any:
        if self.template is not None:
            own = np.array(state, self.template.dtype, order="C", ndmin=1)
        else:
            own = np.array([state]) if self._boxed else copy_state(state)
        if self.whole and self.compiled:
            return rules.CompiledChain(own, np.array([energy]), own.copy())
        if self.whole:
            return rules.PlainChain(own, energy)
        if self.problem.prepare is None:
            return own
        parts = own, *(copy_state(prepared) or self.problem.prepare(copy_state(state)))
        return self.problem.chain(*parts) if isinstance(self.problem, TrialProblem) else parts

    def _state_in(self, working_state: Any) -> Any:
        state = working_state if self.problem.prepare is None else working_state[0]
        return state.item() if self._boxed else state
