"""Compiles the loop for one problem's functions."""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from mcsupport import jit
from mcsupport.kernel.loop import OCTAVES_BELOW_ONE, Rules, advance, bin_of, state_of

MOVE = "propose", "apply", "log_hastings"

jit.compile_as_row_lookup(state_of)


@jit.overload(bin_of)
def _bin_from_bits(size: Any) -> Callable[[float], Any]:
    # The same bins, far sooner: a float's top bits are its exponent, plus 1022, and its fraction.
    return lambda size: (np.float64(size).view(np.int64) >> 50) + 4 * (OCTAVES_BELOW_ONE - 1022)


rules: Any = None  # a placeholder: each compiled copy of `_bound_loop` has its own


def _bound_loop(
    data: Any, plan: Any, chains: Any, tally: Any, log: Any, rng: Any, chunk: Any
) -> int:
    return advance(rules, data, plan, chains, tally, log, rng, chunk)


@lru_cache(maxsize=64)
def compiled_loop(rules: Rules, moves_are_numbers: bool) -> Callable[..., int]:
    """``advance`` with its rules built in.

    They go in as the members of a global module, because numba cannot inline or cache functions
    that come in a tuple or a closure. Unless moves are arrays, the loop counts no references to
    arrays, which can triple its speed. Its thin wrapper still counts, since it has to release the
    arguments that Python passed in.
    """
    is_built_in = all(map(jit.is_built_in, rules))
    names = " ".join(f"{function.__module__}.{function.__qualname__}" for function in rules)
    name = "loop_" + hashlib.sha256(names.encode()).hexdigest()[:16]
    if is_built_in:
        inner = {key: jit.with_refcounts(getattr(rules, key), False) for key in MOVE[:2]}
    else:
        inner = {key: _counting(getattr(rules, key)) for key in MOVE}
    scope = globals() | {"rules": ModuleType(name)}
    vars(scope["rules"]).update(rules._asdict() | inner)
    if moves_are_numbers:
        scope["advance"] = jit.with_refcounts(advance, False)
    loop = FunctionType(_bound_loop.__code__, scope)
    loop.__qualname__ = name
    return jit.cached_on_disk(loop, rules) if is_built_in else jit.njit(loop, nogil=True)


def _counting(function: Callable[..., Any]) -> Callable[..., Any]:
    """A user's function may make arrays, and would leak them if it didn't count references."""
    if jit.is_built_in(function):
        return function
    return jit.with_refcounts(lambda state, data, last: function(state, data, last), True)
