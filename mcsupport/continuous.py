"""Problems whose state is a point in a box. They bring their own move, which needs no step size.

Half of the moves are jumps of random size, which cross barriers. The others are steps of a size
and shape that adapt, as in Vihola's robust adaptive Metropolis algorithm, and so follow a narrow
valley in any direction. Both wrap around at the bounds, which keeps them symmetric.
"""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from mcsupport import arguments
from mcsupport.arguments import Floats
from mcsupport.engine.forms import TrialProblem
from mcsupport.jit import cached_on_disk, compiled_move, is_jitted, jitable, njit
from mcsupport.kernel.problem import Problem, one_number
from mcsupport.states import shown

MOST_VARIABLES = 1000  # the move keeps a square matrix
TRIES = 1000  # random points, in search of a start
SMALLEST_JUMP = 0.003  # of the largest
ALL_AT_ONCE = 0.1  # the share of jumps that change every variable, and not just one
ACCEPTANCE = 0.2  # that the steps adapt toward
SHAPING_RATE = 0.3


def continuous(
    energy: Callable[[Floats], float], bounds: ArrayLike, *, start: ArrayLike | None = None
) -> Problem:
    """A problem in real variables, for any of the three samplers.

    In a run that keeps samples, the move adapts during the first tenth, which you should drop.

    Parameters
    ----------
    energy
        ``energy(x)``, for an array ``x`` within the bounds. Infinity marks a forbidden point. With
        ``numba.njit``, the whole run is compiled.
    bounds
        A pair ``(low, high)`` for each variable.
    start
        By default a point that is scattered in the box, and is the same every time.

    Raises
    ------
    TypeError, ValueError
        If the bounds are not finite, increasing pairs, or no start with a finite energy is found.
    """
    if not callable(energy):
        raise TypeError(f"energy must be a function, not {energy!r}")
    box = checked_box(bounds)

    def count(x: Floats) -> float:
        return one_number(energy(np.array(x, dtype=float)))

    def prepare(x: Floats) -> tuple[Floats, ...]:
        shape, direction = np.diag(0.1 * (box[1] - box[0])), np.zeros(len(x))
        return np.array([count(x)]), x.copy(), shape, direction, np.array([math.inf])

    if start is None:
        points = np.random.default_rng(0).uniform(box[0], box[1], (TRIES, box.shape[1]))
        start = next((x.copy() for x in points if count(x) != math.inf), None)
        if start is None:
            raise ValueError(f"the energy is infinite at {TRIES:,} random points: give start=")
    return TrialProblem(
        start=_inside(box, start),
        energy=count,
        propose=_proposer(energy) if is_jitted(energy) else _proposer.__wrapped__(energy),
        apply=apply_trial,
        data=box,
        prepare=prepare,
        validate=partial(_inside, box),
        learn_for=lambda held, steps: held[-1].fill(steps),
    )


def checked_box(bounds: Any, names: list[str] | None = None) -> Floats:
    """[low or high, variable] The bounds, if they are sound."""
    try:
        pairs = np.array(bounds, dtype=float)
    except TypeError, ValueError:
        pairs = np.empty(0)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise ValueError(f"bounds must hold a pair (low, high) for each variable: {shown(bounds)}")
    arguments.count("the number of bounds", len(pairs), 1, MOST_VARIABLES)
    for name, (low, high) in zip(names or range(len(pairs)), pairs.tolist(), strict=True):
        if not 0 < high - low < math.inf:
            raise ValueError(
                f"bounds[{name!r}] must be finite, with low below high, not ({low:g}, {high:g})"
            )
    return pairs.T.copy()


def _inside(box: Floats, point: ArrayLike) -> Floats:
    x = arguments.float_array("start", point)
    if x.shape != box[0].shape or not ((box[0] <= x) & (x <= box[1])).all():
        raise ValueError(f"start must be {box.shape[1]} numbers within the bounds: {shown(point)}")
    return x


@lru_cache(maxsize=64)  # so that an energy is compiled into a loop only once
def _proposer(energy: Any) -> Any:
    def propose(held: Any, box: Floats, rng: Generator) -> tuple[float, tuple[float]]:
        x, current, trial, shape, direction, learning = held
        _displace(x, trial, shape, direction, learning, box, rng.random(len(x) + 2))
        counted = as_energy(energy(trial.copy()))
        return counted - current[0], (counted,)

    return njit(propose) if is_jitted(energy) else propose


@jitable
def as_energy(value: Any) -> float:
    """A float. Minus infinity becomes NaN, which stops a run."""
    number = float(value if isinstance(value, float) else one_number(value))
    return math.nan if number == -math.inf else number


@compiled_move
def apply_trial(held: Any, data: Any, counted: tuple[float, ...]) -> None:
    """Go to the last trial, and keep what was counted there."""
    x, current, trial = held[:3]
    for i in range(len(x)):
        x[i] = trial[i]
    for i in range(len(current)):
        current[i] = counted[i]


@jitable
def jump(trial: Floats, box: Floats, which: float, size: float) -> None:
    """Shift one variable by up to half of its range. ``which`` and ``size`` are uniform numbers."""
    i, signed = int(which * len(trial)), 2 * size - 1
    trial[i] += math.copysign(SMALLEST_JUMP ** abs(signed), signed) * (box[1, i] - box[0, i]) / 2


@jitable
def wrap(trial: Floats, box: Floats) -> None:
    """What has left the box on one side comes back in on the other."""
    for i in range(len(trial)):
        low, high = box[0, i], box[1, i]
        if not low <= trial[i] <= high:
            trial[i] = min(low + (trial[i] - low) % (high - low), high)


@jitable
def _learn(shape: Floats, direction: Floats, accepted: bool, box: Floats) -> None:
    """Lengthen the steps after a success and shorten them after a failure, most of all its way."""
    count, surprise = len(direction), accepted - ACCEPTANCE
    step, norm, size = np.zeros(count), 0.0, 0.0
    for i in range(count):
        for j in range(count):
            step[i] += shape[i, j] * direction[j]
        norm += direction[i] ** 2
        size = max(size, abs(step[i]) / (box[1, i] - box[0, i]))
    if size < 1 if accepted else size > 1e-15:  # no step need outgrow the box, or rounding
        overall = math.exp(surprise / (1 + count / 2))
        along = (math.exp(SHAPING_RATE * surprise / math.sqrt(count + 1)) - 1) / norm
        for i in range(count):
            for j in range(count):
                shape[i, j] = overall * (shape[i, j] + along * step[i] * direction[j])


@cached_on_disk
def _displace(
    x: Floats, trial: Floats, shape: Floats, direction: Floats, learning: Floats,
    box: Floats, uniform: Floats,
) -> None:  # fmt: skip
    """Learn from the last trial, and put a new one in its place. A step is shape @ direction."""
    count, kind, size = len(x), uniform[-1], uniform[-2]
    stepped, accepted = False, True
    for i in range(count):
        stepped |= direction[i] != 0
        accepted &= trial[i] == x[i]
    if stepped and learning[0] > 0:
        _learn(shape, direction, accepted, box)
    learning[0] -= 1
    for i in range(count):
        trial[i], direction[i] = x[i], uniform[i] - 0.5 if kind >= 0.5 else 0.0
    if kind >= 0.5:
        # A step that no longer adapts varies in size, since its replica will change temperature.
        factor = 1.0 if learning[0] > 0 else 100 ** ((2 * size - 1) ** 3)
        for i in range(count):
            for j in range(count):
                trial[i] += factor * shape[i, j] * direction[j]
    elif kind >= 0.5 * ALL_AT_ONCE:
        jump(trial, box, uniform[0], size)
    else:
        for i in range(count):
            trial[i] += SMALLEST_JUMP ** (size**2) * (uniform[i] - 0.5) * (box[1, i] - box[0, i])
    wrap(trial, box)
