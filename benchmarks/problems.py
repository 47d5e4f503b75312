"""Unlike kinds of problem, written as users would write them, for judging the default schedule.

Each function returns a Problem. The schedule's constants were chosen on DEVELOPMENT alone.
"""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numba import njit

import mcsupport as mc
from benchmarks.samplers import spin_glass
from tests import problems


@njit
def exchange(state, rng):
    a, b = int(rng.random() * len(state)), int(rng.random() * len(state))
    state[a], state[b] = state[b], state[a]
    return state


def relabel(labels):
    """A move that gives one item a random label, or makes two items exchange theirs."""

    @njit
    def move(state, rng):
        if rng.random() < 0.5:
            return exchange(state, rng)
        state[int(rng.random() * len(state))] = int(rng.random() * labels)
        return state

    return move


def nudge(step, together=1):
    """A move that shifts one group of `together` coordinates by up to `step` each."""

    @njit
    def move(x, rng):
        first = together * int(rng.random() * (len(x) // together))
        for k in range(first, first + together):
            x[k] += step * (2 * rng.random() - 1)
        return x

    return move


@njit
def flip(bits, rng):
    bits[int(rng.random() * len(bits))] ^= 1
    return bits


def timetable(seed=0):
    """With the seed 0, that of Chapter 12."""
    rng, takes = np.random.default_rng(seed), np.zeros((300, 40), int)
    for student in takes:
        appeal = np.where(np.arange(40) // 8 == rng.integers(5), 30.0, 1.0)
        student[rng.choice(40, 4, replace=False, p=appeal / appeal.sum())] = 1
    first, second = np.nonzero(np.triu(takes.T @ takes, 1))
    shared, sitting = (takes.T @ takes)[first, second], np.arange(12)
    grief = np.where(sitting[:, None] == sitting, 20, sitting[:, None] // 3 == sitting // 3)

    @njit
    def energy(when):
        if np.bincount(when).max() > 4:
            return math.inf
        total = 0.0
        for k in range(len(first)):
            total += shared[k] * grief[when[first[k]], when[second[k]]]
        return total

    return mc.Problem(start=np.arange(40) % 12, energy=energy, move=relabel(12))


def roster(penalty, nurses, days, seed):
    """Three shifts and a day off. Cover and rest are rules with a penalty; wishes cost 0 to 4."""
    wishes = np.random.default_rng(seed).integers(0, 5, (nurses * days, 4))
    needed = nurses // 4

    @njit
    def energy(shifts):
        broken = cost = 0
        for day in range(days):
            early = late = night = 0
            for k in range(day, nurses * days, days):
                early += shifts[k] == 1
                late += shifts[k] == 2
                night += shifts[k] == 3
                cost += wishes[k, shifts[k]]
                broken += day > 0 and 0 < shifts[k] < shifts[k - 1]
            broken += abs(early - needed) + abs(late - needed) + abs(night - needed)
        return float(penalty * broken + cost)

    return mc.Problem(start=np.zeros(nurses * days, int), energy=energy, move=relabel(4))


def coloring(nodes, edges, colors, seed):
    ends = np.random.default_rng(seed).choice(nodes, (edges, 2))

    @njit
    def energy(color):
        clashes = 0
        for k in range(edges):
            clashes += color[ends[k, 0]] == color[ends[k, 1]]
        return float(clashes)

    @njit
    def recolor(color, rng):
        color[int(rng.random() * nodes)] = int(rng.random() * colors)
        return color

    return mc.Problem(start=np.zeros(nodes, int), energy=energy, move=recolor)


def knapsack(items, penalty, seed):
    """Each unit of excess weight costs `penalty`, which may be infinite."""
    rng = np.random.default_rng(seed)
    weights = rng.integers(10, 100, items)
    values, room = weights + rng.integers(-9, 40, items), weights.sum() // 3

    @njit
    def energy(packed):
        weight = value = 0
        for k in range(items):
            weight += packed[k] * weights[k]
            value += packed[k] * values[k]
        return (penalty * (weight - room) if weight > room else 0.0) - value

    return mc.Problem(start=np.zeros(items, int), energy=energy, move=flip)


def flow_shop(jobs, machines, seed):
    times = np.random.default_rng(seed).integers(1, 100, (jobs, machines))

    @njit
    def makespan(order):
        free = np.zeros(machines, np.int64)
        for job in order:
            done = 0
            for machine in range(machines):
                done = free[machine] = max(done, free[machine]) + times[job, machine]
        return float(free[-1])

    return mc.Problem(start=np.arange(jobs), energy=makespan, move=exchange)


def tardiness(jobs, seed):
    """The order of jobs on one machine, with a price for each hour that a job is late."""
    rng = np.random.default_rng(seed)
    hours, price = rng.integers(1, 100, jobs), rng.integers(1, 10, jobs)
    due = rng.uniform(0.2, 0.6, jobs) * hours.sum()

    @njit
    def energy(order):
        clock = total = 0.0
        for job in order:
            clock += hours[job]
            total += price[job] * max(clock - due[job], 0)
        return total

    return mc.Problem(start=np.arange(jobs), energy=energy, move=exchange)


def seating(tables, seed):
    """Tables of six, at which a few pairs of guests must not meet."""
    rng, guests = np.random.default_rng(seed), 6 * tables
    dislike = rng.normal(size=(guests, guests)) + 50 * (rng.random((guests, guests)) < 0.03)
    dislike += dislike.T

    @njit
    def energy(seats):
        total = 0.0
        for a in range(guests):
            for b in range(a - a % 6, a):
                total += dislike[seats[a], seats[b]]
        return total

    return mc.Problem(start=np.arange(guests), energy=energy, move=exchange)


def satisfiability(variables, clauses, seed):
    rng = np.random.default_rng(seed)
    which, wanted = rng.choice(variables, (clauses, 3)), rng.integers(0, 2, (clauses, 3))

    @njit
    def energy(bits):
        false = 0
        for k in range(clauses):
            false += (
                (bits[which[k, 0]] ^ wanted[k, 0])
                & (bits[which[k, 1]] ^ wanted[k, 1])
                & (bits[which[k, 2]] ^ wanted[k, 2])
            )
        return float(false)

    return mc.Problem(start=np.zeros(variables, int), energy=energy, move=flip)


def balance(items, heaps, seed):
    """Split numbers into heaps of equal weight."""
    weights = np.random.default_rng(seed).integers(1, 10_000, items)

    @njit
    def energy(heap):
        loads = np.zeros(heaps)
        for k in range(items):
            loads[heap[k]] += weights[k]
        return loads.max() - loads.min()

    return mc.Problem(start=np.zeros(items, int), energy=energy, move=relabel(heaps))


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


def rastrigin(x, k):
    return 10 + x[k] ** 2 - 10 * math.cos(2 * math.pi * x[k])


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


def queens(size):
    @njit
    def energy(column):
        attacks = 0
        for a in range(size):
            for b in range(a):
                attacks += abs(column[a] - column[b]) == a - b
        return float(attacks)

    return mc.Problem(start=np.arange(size), energy=energy, move=exchange)


def set_cover(sets, items, seed):
    """Buy sets at their prices. An item that none of them holds costs 200."""
    rng = np.random.default_rng(seed)
    holders, prices = rng.choice(sets, (items, 4)), rng.integers(10, 100, sets)

    @njit
    def energy(bought):
        total = 0
        for k in range(sets):
            total += bought[k] * prices[k]
        for k in range(items):
            held = bought[holders[k, 0]] | bought[holders[k, 1]] | bought[holders[k, 2]]
            total += 200 * (1 - (held | bought[holders[k, 3]]))
        return float(total)

    return mc.Problem(start=np.ones(sets, int), energy=energy, move=flip)


def wiring(seed):
    circuit = mc.chips.datapath(seed)
    return mc.chips.wiring(mc.chips.Wires(circuit.chips, circuit.grid, np.arange(98)), bends=2)


def shuffled_tour(count, seed):
    start = np.random.default_rng(seed).permutation(count)
    return replace(problems.tours(count, seed), start=start)


def placement(congestion, seed):
    circuit = mc.chips.datapath(seed)
    return mc.chips.placement(circuit.chips, circuit.grid, congestion=congestion)


def partition(seed):
    return mc.chips.partition(mc.chips.datapath(seed).gates)


class Kind(NamedTuple):
    problem: partial
    steps: int  # the smallest of three budgets, a factor of ten apart
    hottest: float  # where the sweep's starting temperatures begin
    decades: float = 3  # how far they reach down from there


def kind(steps, hottest, make, *arguments, decades=3):
    return Kind(partial(make, *arguments), steps, hottest, decades)


DEVELOPMENT = {
    "timetable": kind(1000, 300, timetable),
    "roster, penalty 1,000": kind(3000, 1000, roster, 1000, 8, 14, 1, decades=3.5),
    "coloring, 100 nodes": kind(2000, 10, coloring, 100, 480, 4, 1, decades=2),
    "knapsack with a penalty": kind(2000, 1000, knapsack, 60, 3.0, 1),
    "flow shop": kind(2000, 300, flow_shop, 25, 8, 1),
    "spin glass on a lattice": kind(10_000, 10, lambda: spin_glass(10)[0], decades=2),
    "50 cities, good start": kind(10_000, 1, problems.tours, 50, 12),
    "100 cities, good start": kind(30_000, 1, problems.tours, 100, 1),
    "500 cities, good start": kind(30_000, 0.3, problems.tours, 500, 12),
    "60 cities, random start": kind(5000, 3, shuffled_tour, 60, 2),
    "13 atoms": kind(3000, 10, atoms, 13, 3.6, 0.1, 1),
    "Rastrigin, small steps": kind(5000, 100, smooth, rastrigin, [4, -3, 3, 2, -4], 0.1),
    "double well, tiny steps": kind(20_000, 100, problems.double_well, 0.02),
    "bowl with a fence of 1e6": kind(1000, 0.1, smooth, bowl, [0.4] * 5, 0.1, 0.5, 1e6, decades=6),
    "two equal heaps": kind(1000, 30_000, balance, 40, 2, 1),
    "placement with congestion": kind(3000, 30_000, placement, 1, 5),
    "roster, penalty 10": kind(3000, 100, roster, 10, 12, 10, 2),
    "roster, penalty 1e6": kind(2000, 1e6, roster, 10**6, 4, 28, 3, decades=6.5),
    "coloring, 60 nodes": kind(1000, 10, coloring, 60, 500, 6, 2, decades=2),
    "knapsack with a wall": kind(2000, 1000, knapsack, 40, math.inf, 2),
    "late jobs": kind(2000, 10_000, tardiness, 60, 1, decades=4),
    "seating plan": kind(2000, 100, seating, 10, 1),
    "satisfiability": kind(1000, 10, satisfiability, 80, 400, 1, decades=2),
    "five equal heaps": kind(2000, 30_000, balance, 50, 5, 2),
    "spin glass, all pairs": kind(2000, 100, problems.spin_glass, 120, 3, decades=2),
    "80 cities, exchanges": kind(10_000, 1, problems.tours, 80, 35, 1, "exchange"),
    "200 cities, random start": kind(30_000, 1, shuffled_tour, 200, 3),
    "partitioning 5,000 gates": kind(30_000, 30, partition, 2, decades=2.5),
    "19 atoms": kind(3000, 10, atoms, 19, 4.0, 0.15, 2),
    "Styblinski-Tang, small steps": kind(5000, 300, smooth, styblinski_tang, [3] * 8, 0.3),
    "Schwefel with a fence of 1e9": kind(3000, 3000, smooth, schwefel, [0] * 6, 60, 500, 1e9),
    "Rosenbrock": kind(3000, 30, smooth, rosenbrock, [-1] * 6, 0.1, decades=5),
}
HELD_OUT = {
    "another timetable": kind(2000, 300, timetable, 7),
    "roster, penalty 100": kind(2000, 300, roster, 100, 8, 7, 11),
    "roster, penalty 3": kind(2000, 30, roster, 3, 16, 7, 12, decades=2.5),
    "coloring, 150 nodes": kind(2000, 10, coloring, 150, 400, 3, 13, decades=2),
    "knapsack, penalty 20": kind(1000, 1000, knapsack, 80, 20.0, 14),
    "flow shop, 40 jobs": kind(1000, 300, flow_shop, 40, 5, 15),
    "seating, 6 tables": kind(1000, 100, seating, 6, 16),
    "30 queens": kind(500, 10, queens, 30, decades=2),
    "set cover": kind(1000, 1000, set_cover, 100, 120, 17),
    "spin glass, 60 spins": kind(1000, 100, problems.spin_glass, 60, 18, decades=2),
    "150 cities, good start": kind(20_000, 1, problems.tours, 150, 19),
    "35 cities, random start": kind(2000, 3, shuffled_tour, 35, 20),
    "placement by length": kind(5000, 1000, placement, 0, 21),
    "wiring": kind(3000, 3000, wiring, 22),
    "10 atoms": kind(2000, 10, atoms, 10, 3.2, 0.12, 23),
    "Ackley, small steps": kind(3000, 30, smooth, ackley, [5, -4, 3, 6], 0.15),
    "Alpine with a fence of 1e30": kind(3000, 30, smooth, alpine, [6, -9, 9, 3], 0.5, 10, 1e30),
}
