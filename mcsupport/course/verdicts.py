"""What the self-checks have in common."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import wraps
from textwrap import fill
from typing import Any

import numpy as np

from mcsupport.states import shown

Function = Callable[..., Any]

#: For each statistical test. No check makes more than 20, so it errs in under 1 of 50,000 calls.
FALSE_ALARM = 1e-6
UNFINISHED = "Not done yet. Write the function above, and run this cell again."


@dataclass(frozen=True, repr=False)
class Verdict:
    """True if the function passed. It shows itself as a sentence or two."""

    passed: bool
    message: str

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return "\n".join(fill(line, 80) for line in self.message.splitlines())


class Hint(Exception):
    """Ends a check with advice."""


def self_check(examine: Callable[[Function], str]) -> Callable[[Function], Verdict]:
    """Turns a function that raises a Hint into one that returns a Verdict, whatever happens."""

    @wraps(examine)
    def check(function: Function) -> Verdict:
        if not callable(function):
            return Verdict(False, "Give the check your function itself, with no parentheses.")
        try:
            return Verdict(True, f"Passed. {examine(function)}")
        except NotImplementedError:
            return Verdict(False, UNFINISHED)
        except Hint as hint:
            return Verdict(False, f"Not yet. {hint}")

    return check


def call(function: Function, *arguments: Any) -> Any:
    """The student's result. An error in their function becomes a hint."""
    try:
        return function(*arguments)
    except (NotImplementedError, Hint):
        raise
    except Exception as error:
        raise Hint(f"Your function raised {type(error).__name__}: {error}") from error


def numbers(result: Any) -> Any:
    """A result as an array of floats."""
    if result is None:
        raise Hint("Your function returned nothing. Is a return missing?")
    try:
        return np.array(result, dtype=float)
    except (TypeError, ValueError):
        raise Hint(f"Your function should return numbers, not {shown(result):.80}") from None


def compare(
    function: Function,
    cases: Iterable[tuple[Any, ...]],
    right: Function,
    mistakes: Mapping[str, Function],
) -> str:
    """Try every case. On a wrong result, look for the known mistake that would give it."""
    cases = list(cases)
    for case in cases:
        given = copy.deepcopy(case)
        result, expected = numbers(call(function, *given)), numbers(right(*case))
        if not all(map(_agree, map(_flat, given), map(_flat, case))):
            raise Hint("Your function changed one of its arguments. Work on a copy.")
        if not _agree(result, expected):
            causes = (hint for hint, wrong in mistakes.items() if _agree(result, wrong(*case)))
            with np.printoptions(precision=4, threshold=12):
                brief = ", ".join(_brief(argument) for argument in case)
                facts = (
                    f"For ({brief}) it gives {_brief(result)}, and should give {_brief(expected)}."
                )
            raise Hint(f"{next(causes, '')}\n{facts}".strip())
    return f"It is right in all {len(cases)} cases."


def _agree(result: Any, expected: Any) -> bool:
    same_shape = np.shape(result) == np.shape(expected)
    return same_shape and bool(np.allclose(result, expected, rtol=1e-7, atol=1e-9))


def _flat(argument: Any) -> Any:
    return (
        np.concatenate([np.ravel(part) for part in argument])
        if isinstance(argument, list)
        else argument
    )


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.size > 12:
        return f"an array of {' × '.join(map(str, value.shape))}"
    if np.ndim(value if not isinstance(value, list) else [0]) == 0 and math.isfinite(value):
        return f"{value:.6g}"
    return " ".join(str(value).split())
