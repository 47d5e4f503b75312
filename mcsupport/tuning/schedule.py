"""The default schedule of ``anneal``: quench, cool, and quench again. Chapter 7 prints it.

Heat is measured by the *acceptance*: the share of uphill proposals that a temperature lets through.
The constants were chosen on benchmarks/problems/development.py, and docs/performance.md says what
each part is worth.
"""

from itertools import zip_longest

from mcsupport.engine.statistics import Stage
from mcsupport.tuning.costs import temperature_for

HOTTEST = 0.3  # the most acceptance that cooling begins at
CLOSING, POLISHING = 0.9, 0.95  # shares of the run: the last quench, and its part at the best state


def next_temperature(stages: list[Stage]) -> tuple[float, bool]:
    """The temperature of the next stage, and whether that begins at the best state so far."""
    quench, done = stages[0], stages[-1].done
    if done >= CLOSING:
        return 0.0, done >= POLISHING
    if is_worth_trials(quench):
        return by_trials(stages)
    cooled = (done - quench.done) / (CLOSING - quench.done)
    return by_acceptance(stages, cooled), False


def by_acceptance(stages: list[Stage], cooled: float) -> float:
    """The acceptance falls thirtyfold, and T stays below the size of the quench's late gains."""
    quench = stages[0]
    temperature = temperature_for(first_acceptance(quench) / 30**cooled, stages[-2:])
    return min(temperature, late_gain(quench) / 5**cooled)


def first_acceptance(quench: Stage) -> float:
    """As many climbs as there is time to undo, to judge by the opening quench."""
    rate = 4 * max(quench.descents, 1) / quench.relaxation_time
    if quench.level_share:  # moves that cost nothing do much of heat's work, without its harm
        rate = min(rate, 1 / (300 * quench.level_share))
    settled = max(1 - 2 * quench.descent_time / quench.steps, 0.05)  # small if it was still falling
    return min(rate * settled, HOTTEST)


def by_trials(stages: list[Stage]) -> tuple[float, bool]:
    """Heat for a stage and quench for one, ever hotter, until the chain leaves its valley."""
    quench, done = stages[0], stages[-1].done
    trial = warm = temperature_for(HOTTEST, [quench])
    for before, heated, after in zip_longest(stages[::2], stages[1::2], stages[2::2]):
        if not after:
            return 0.0 if heated else trial, False
        rise = after.energy - before.energy
        is_trapped = abs(rise) <= warm / 2
        if is_trapped:
            trial = max(4 * trial, temperature_for(0.7, [quench]))
        if quench.adapts:  # such a move keeps its acceptance whatever T is, so the trials go on
            trial /= 2 if rise > warm / 2 else 1
            if after.done >= 0.8:
                return 0.0, True
        elif not is_trapped or after.done >= 0.5:
            break

    # Cool from the temperature that it took, unless even the first did harm that is slow to mend.
    cooled = (done - after.done) / (CLOSING - after.done)
    if trial == warm and rise > 0 and first_acceptance(quench) < HOTTEST:
        return by_acceptance(stages, cooled), cooled == 0
    return 1.5 * trial / 10**cooled, cooled == 0


def is_worth_trials(quench: Stage) -> bool:
    """A trial needs a quench that is soon over, and that ends at a point and not on a plateau."""
    is_quick = quench.steps > 4 * quench.relaxation_time
    return is_quick and (quench.level_share < 0.003 or quench.adapts)


def late_gain(quench: Stage) -> float:
    """The mean fall of the quench's moves, with each weighted by its step number."""
    if not quench.descents:
        return float("inf")
    return quench.fall / quench.descents * (quench.relaxation_time / quench.descent_time)
