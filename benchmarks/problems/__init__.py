"""Unlike kinds of problem, for judging the default schedule."""

from functools import partial
from typing import NamedTuple


class Kind(NamedTuple):
    problem: partial
    steps: int  # the smallest of three budgets, a factor of ten apart
    hottest: float  # where the sweep's starting temperatures begin
    decades: float = 3  # how far they reach down from there


def kind(steps, hottest, make, *arguments, decades=3):
    return Kind(partial(make, *arguments), steps, hottest, decades)
