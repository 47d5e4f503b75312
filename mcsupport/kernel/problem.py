"""What a sampler needs to know about a problem."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from mcsupport.kernel.step import Apply, Propose
from mcsupport.states import shown


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Problem:
    """A starting state, an energy, and a random way to change the state.

    Give either ``move``, or both ``propose`` and ``apply``. Moves are taken to be symmetric:
    going from one state to another is proposed as often as going back. If the functions carry
    ``numba.njit`` and the state is a number or an array, the whole run is compiled.
    ``mcsupport.check`` looks for mistakes in them.

    Parameters
    ----------
    start
        The state in which runs begin. It is never changed.
    energy
        ``energy(state)``, counted in full. Infinity marks a forbidden state.
    move
        ``move(state, rng)`` returns a nearby state. It may change its argument, which is a copy.
    propose
        ``propose(state, data, rng)`` picks a move without making it, and returns
        ``(change in energy, move)``. The move is any description that ``apply`` understands.
    apply
        ``apply(state, data, move)`` makes the move, in place. A state that is one number reaches
        ``propose`` and ``apply`` as an array of length one.
    log_hastings
        For a move that is not symmetric: the logarithm of the chance of proposing the way back,
        over the chance of the way there. With ``move`` it is ``log_hastings(state, trial)``, and
        with ``propose`` it is ``log_hastings(state, data, move)``.
    data
        Constants for ``propose`` and ``apply``, such as a table of distances.
    prepare
        ``prepare(state)`` returns a tuple of arrays that ``apply`` keeps up to date, so that
        ``propose`` need not recompute them. Both then receive ``(state, *those arrays)``.
    validate
        ``validate(state)`` returns a start in standard form, or raises an error that says why not.
    optimization_only
        Marks a lopsided move that has no ``log_hastings``. Runs can still find low energies, but
        they do not sample the Boltzmann distribution, so ``metropolis`` refuses all but a quench.

    Raises
    ------
    TypeError
        If a function is missing, is not callable, or does not go with the others.
    """

    start: Any
    energy: Callable[[Any], float]
    move: Callable[[Any, Generator], Any] | None = None
    propose: Propose | None = None
    apply: Apply | None = None
    log_hastings: Callable[..., float] | None = None
    data: Any = None
    prepare: Callable[[Any], tuple[Any, ...]] | None = None
    validate: Callable[[Any], Any] | None = None
    optimization_only: bool = False

    def __post_init__(self) -> None:
        for name in ("energy", "move", "propose", "apply", "log_hastings", "prepare", "validate"):
            function = getattr(self, name)
            if not callable(function) and (function is not None or name == "energy"):
                raise TypeError(f"{name} must be a function, not {function!r}")
        if self.move is None:
            if self.propose is None or self.apply is None:
                raise TypeError("a Problem needs either move, or both propose and apply")
        else:
            for name in ("propose", "apply", "data", "prepare"):
                if getattr(self, name) is not None:
                    raise TypeError(f"{name} cannot be combined with move: give one or the other")

    def starting_state(self, start: Any = None) -> Any:
        """``start``, or the problem's own, checked to be a state with a finite energy."""
        state = self.start if start is None else start
        if self.validate is not None:
            try:
                state = self.validate(state)
            except ValueError as error:
                raise ValueError(f"start is not a valid state: {error}") from None
        energy = self.count(state)
        if not math.isfinite(energy):
            raise ValueError(f"start must have a finite energy, but {shown(state)} has {energy}")
        return state

    def count(self, state: Any) -> float:
        """``energy(state)`` as a float. An error in it shows the state."""
        try:
            energy = self.energy(state)
        except Exception as error:
            error.add_note(f"It was raised by energy, for the state {shown(state)}")
            raise
        return one_number(energy)

    def __deepcopy__(self, memo: Any) -> Problem:
        return self  # it never changes


def one_number(energy: Any) -> float:
    """An energy as a float. An array that holds one number will do."""
    if energy is None or isinstance(energy, str) or np.size(energy) != 1:
        raise TypeError(f"energy must return one number, not {shown(energy)}")
    return float(np.ravel(energy)[0])


def require_problem(problem: Any) -> None:
    """Refuse anything else, such as bare cities, with a message that says what to do."""
    if not isinstance(problem, Problem):
        raise TypeError(
            f"problem must be a Problem, such as mc.tsp.problem(cities), not {problem!r}"
        )
