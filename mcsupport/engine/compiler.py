"""Compiles the loop for one problem's functions."""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from types import FunctionType
from typing import Any

import numpy as np

from mcsupport import jit
from mcsupport.engine.rules import Rules
from mcsupport.kernel.loop import OCTAVES_BELOW_ONE, advance, bin_of, state_of

jit.compile_as_row_lookup(state_of)


@jit.overload(bin_of)
def _bin_from_bits(size: Any) -> Callable[[float], Any]:
    # The same bins, far sooner: a float's top bits are its exponent, plus 1022, and its fraction.
    return lambda size: (np.float64(size).view(np.int64) >> 50) + 4 * (OCTAVES_BELOW_ONE - 1022)


# A placeholder: each compiled copy of `_bound_loop` has its own functions under these names.
propose = apply = log_hastings = store = monitor = energy_after = print


def _bound_loop(
    data: Any, plan: Any, chains: Any, tally: Any, log: Any, rng: Any,
    step: int, stage: int, stop: int, target: float, copy_below: float,
) -> int:  # fmt: skip
    return advance(
        propose, apply, log_hastings, store, monitor, energy_after,  # type: ignore[arg-type]
        data, plan, chains, tally, log, rng, step, stage, stop, target, copy_below,
    )  # fmt: skip


@lru_cache(maxsize=64)
def compiled_loop(rules: Rules, moves_are_numbers: bool) -> Callable[..., int]:
    """``advance`` with its functions built in.

    They go in as globals because numba cannot cache them as arguments or in a closure. Unless
    moves are arrays, the loop counts no references to arrays, which can triple its speed. Its
    thin wrapper still counts, since it has to release the arguments that Python passed in.
    """
    scope = {**globals(), **rules._asdict()}
    loop = FunctionType(_bound_loop.__code__, scope)
    if moves_are_numbers:
        scope["advance"] = jit.with_refcounts(advance, False)
    if all(map(jit.is_built_in, rules)):
        names = " ".join(f"{function.__module__}.{function.__qualname__}" for function in rules)
        loop.__qualname__ = "loop_" + hashlib.sha256(names.encode()).hexdigest()[:16]
        scope |= {name: jit.with_refcounts(scope[name], False) for name in ("propose", "apply")}
        return jit.cached_on_disk(loop, rules)
    scope |= {name: _counting(scope[name]) for name in ("propose", "apply", "log_hastings")}
    compiled: Callable[..., int] = jit.njit(loop, nogil=True)
    return compiled


def _counting(function: Callable[..., Any]) -> Callable[..., Any]:
    """A user's function may make arrays, and would leak them if it didn't count references."""
    if jit.is_built_in(function):
        return function
    return jit.with_refcounts(lambda state, data, last: function(state, data, last), True)
