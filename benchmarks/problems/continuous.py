"""Problems of coordinates, with moves of a fixed size, written as users would write them."""

import math
from dataclasses import replace

import numpy as np
from numba import njit

import mcsupport as mc


def nudge(step, together=1):
    """A move that shifts one group of `together` coordinates by up to `step` each."""

    @njit
    def move(x, rng):
        first = together * int(rng.random() * (len(x) // together))
        for k in range(first, first + together):
            x[k] += step * (2 * rng.random() - 1)
        return x

    return move


def shake(step):
    """A move that shifts every coordinate at once."""

    @njit
    def move(x, rng):
        for k in range(len(x)):
            x[k] += step * rng.standard_normal()
        return x

    return move


@njit
def count_up_or_down(counts, rng):
    counts[int(rng.random() * len(counts))] += 1 if rng.random() < 0.5 else -1
    return counts


def atoms(count, side, step, seed):
    """Lennard-Jones atoms from random places in a box, whose walls keep them from evaporating."""

    @njit
    def energy(x):
        total = 0.0
        for a in range(0, 3 * count, 3):
            if min(x[a], x[a + 1], x[a + 2]) < 0 or max(x[a], x[a + 1], x[a + 2]) > side:
                return math.inf
            for b in range(0, a, 3):
                square = (x[a] - x[b]) ** 2 + (x[a + 1] - x[b + 1]) ** 2
                pull = 1 / (square + (x[a + 2] - x[b + 2]) ** 2) ** 3
                total += 4 * pull * (pull - 1)
        return total

    start = side * np.random.default_rng(seed).random(3 * count)
    return mc.Problem(start=start, energy=energy, move=nudge(step, 3))


def smooth(term, start, step, bound=math.inf, fence=math.inf):
    """The sum of `term(x, k)` over the coordinates, or `fence` if one is beyond `bound`."""
    term = njit(term)

    @njit
    def energy(x):
        total = 0.0
        for k in range(len(x)):
            if abs(x[k]) > bound:
                return fence
            total += term(x, k)
        return total

    return mc.Problem(start=np.array(start, float), energy=energy, move=nudge(step))


def shaken(term, start, step, bound=math.inf):
    return replace(smooth(term, start, step, bound), move=shake(step))


def redrawn(term, size, bound):
    """Each move draws one coordinate afresh, from its whole range."""

    @njit
    def move(x, rng):
        x[int(rng.random() * size)] = bound * (2 * rng.random() - 1)
        return x

    return replace(smooth(term, [bound / 2] * size, 0), move=move)


def masts(count, step, seed):
    """Place masts in a square, so that each of 60 houses is close to one."""
    houses = np.random.default_rng(seed).random((60, 2))

    @njit
    def energy(x):
        total = 0.0
        for east, north in houses:
            nearest = math.inf
            for k in range(0, len(x), 2):
                nearest = min(nearest, (x[k] - east) ** 2 + (x[k + 1] - north) ** 2)
            total += math.sqrt(nearest)
        return total if x.min() > 0 and x.max() < 1 else math.inf

    return mc.Problem(start=houses[:count].flatten(), energy=energy, move=nudge(step, 2))


def whole_number_hills():
    problem = smooth(lambda x, k: (x[k] / 20) ** 2 - 3 * math.cos(x[k] / 3), [], 1)
    return replace(problem, start=np.array([60, -40, 75, -55]), move=count_up_or_down)


def rastrigin(x, k):
    return 10 + x[k] ** 2 - 10 * math.cos(2 * math.pi * x[k])


def ripples(x, k):
    return math.cosh(x[k]) - 4 * math.cos(9 * x[k])


def bowl(x, k):
    return (x[k] - 0.1 * k) ** 2


def styblinski_tang(x, k):
    return (x[k] ** 4 - 16 * x[k] ** 2 + 5 * x[k]) / 2


def schwefel(x, k):
    return 418.9829 - x[k] * math.sin(math.sqrt(abs(x[k])))


def rosenbrock(x, k):
    return 100 * (x[k] - x[k - 1] ** 2) ** 2 + (1 - x[k - 1]) ** 2 if k else 0.0


def ackley(x, k):
    ripple = math.exp(math.cos(2 * math.pi * x[k]))
    return 20 + math.e - 20 * math.exp(-0.2 * abs(x[k])) - ripple


def alpine(x, k):
    return abs(x[k] * math.sin(x[k]) + 0.1 * x[k]) + 0.02 * x[k] ** 2
