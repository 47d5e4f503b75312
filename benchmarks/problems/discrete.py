"""Problems of orders, labels and bits, written as users would write them."""

import math
from dataclasses import replace

import numpy as np
from numba import njit

import mcsupport as mc
from tests import problems


@njit
def exchange(state, rng):
    a, b = int(rng.random() * len(state)), int(rng.random() * len(state))
    state[a], state[b] = state[b], state[a]
    return state


def replace_one(choices):
    """A move that gives one item a random value below ``choices``."""

    @njit
    def move(state, rng):
        state[int(rng.random() * len(state))] = int(rng.random() * choices)
        return state

    return move


def relabel(labels):
    """A move that gives one item a random label, or makes two items exchange theirs."""
    replace = replace_one(labels)

    @njit
    def move(state, rng):
        if rng.random() < 0.5:
            return exchange(state, rng)
        return replace(state, rng)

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


def committee(seats, people, seed):
    """The state names the members. Some pairs work well together, and nobody can sit twice."""
    friction = np.random.default_rng(seed).normal(size=(people, people))
    friction += friction.T + 30 * np.eye(people)

    @njit
    def energy(members):
        total = 0.0
        for a in range(seats):
            for b in range(a):
                total += friction[members[a], members[b]]
        return total

    return mc.Problem(start=np.arange(seats), energy=energy, move=replace_one(people))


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
