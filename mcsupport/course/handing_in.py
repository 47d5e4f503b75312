"""What a student should know before handing an assignment in."""

import math
import os
from collections.abc import Callable
from typing import Any

import numpy as np

PLACEHOLDER_ID = "your id"


def before_handing_in(
    student_id: object = None, answer: object = 0, function: Callable[..., Any] | None = None
) -> None:
    """Says what is still to be done. Under nbgrader's Validate, that is also an error.

    It can't tell whether the work is right, and it never costs marks.
    """
    names = getattr(getattr(function, "__code__", None), "co_names", ())
    number = _as_number(answer)
    missing = {
        "your function is not written yet": names == ("NotImplementedError",),
        f'STUDENT_ID is still "{PLACEHOLDER_ID}", so you are working on the wrong cities': (
            str(student_id).strip().casefold() == PLACEHOLDER_ID
        ),
        "answer is still None": answer is None,
        "answer must be one finite number": answer is not None and not math.isfinite(number),
    }
    if problems := "; ".join(problem for problem, is_so in missing.items() if is_so):
        assert os.environ.get("NBGRADER_EXECUTION") != "validate", problems
        print(f"Not ready to hand in: {problems}.")
    elif student_id is not None:
        print(f'Your answer for the id "{student_id}" is {number:.6g}')


def _as_number(answer: object) -> float:
    try:
        return float(np.asarray(answer, float).item())
    except TypeError, ValueError:
        return math.nan
