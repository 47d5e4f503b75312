"""More problems for choosing the default schedule, each of a kind of its own."""

import math

import numpy as np
from numba import njit

import mcsupport as mc
from benchmarks.problems import kind
from benchmarks.problems.continuous import atoms, nudge, smooth
from benchmarks.problems.discrete import exchange, flip, relabel, replace_one, roster
from tests import problems


def bin_packing(items, bins, seed):
    """Full bins are rewarded, and overfull ones cost."""
    sizes = np.random.default_rng(seed).integers(15, 60, items)

    @njit
    def energy(bin_of):
        loads, total = np.zeros(bins), 0.0
        for k in range(items):
            loads[bin_of[k]] += sizes[k]
        for load in loads:
            total += 300 * (load - 100) - 10_000 if load > 100 else -load * load
        return total

    return mc.Problem(start=np.arange(items) % bins, energy=energy, move=relabel(bins))


def assignment(size, seed):
    """Put departments on sites, so that the traffic between them travels least."""
    rng = np.random.default_rng(seed)
    traffic = rng.integers(1, 10, (size, size)) * (rng.random((size, size)) < 0.3)
    sites = rng.random((size, 2))
    distances = np.linalg.norm(sites[:, None] - sites, axis=2)

    @njit
    def energy(site):
        total = 0.0
        for a in range(size):
            for b in range(a):
                total += traffic[a, b] * distances[site[a], site[b]]
        return total

    return mc.Problem(start=np.arange(size), energy=energy, move=exchange)


def independent_set(nodes, edges, seed):
    ends = np.random.default_rng(seed).choice(nodes, (edges, 2))

    @njit
    def energy(chosen):
        clashes = 0
        for k in range(edges):
            clashes += chosen[ends[k, 0]] * chosen[ends[k, 1]]
        return 2.0 * clashes - chosen.sum()

    return mc.Problem(start=np.zeros(nodes, int), energy=energy, move=flip)


def depots(count, towns, seed):
    """Choose the towns that get a depot. Every town is served from its nearest."""
    places = np.random.default_rng(seed).random((towns, 2))
    distances = np.linalg.norm(places[:, None] - places, axis=2)

    @njit
    def energy(chosen):
        total = 0.0
        for town in range(towns):
            nearest = math.inf
            for depot in chosen:
                nearest = min(nearest, distances[town, depot])
            total += nearest
        return total

    return mc.Problem(start=np.arange(count), energy=energy, move=replace_one(towns))


def magic_square(side):
    wanted = side * (side * side - 1) // 2

    @njit
    def energy(numbers):
        total = 0
        for line in range(side):
            across = down = 0
            for k in range(side):
                across += numbers[line * side + k]
                down += numbers[k * side + line]
            total += abs(across - wanted) + abs(down - wanted)
        return float(total)

    return mc.Problem(start=np.arange(side * side), energy=energy, move=exchange)


def autocorrelation(length):
    """A string of bits that resembles none of its own shifts."""

    @njit
    def energy(bits):
        total = 0
        for shift in range(1, length):
            overlap = 0
            for k in range(length - shift):
                overlap += 1 - 2 * (bits[k] ^ bits[k + shift])
            total += overlap * overlap
        return float(total)

    return mc.Problem(start=np.zeros(length, int), energy=energy, move=flip)


def arrangement(nodes, edges, seed):
    """Put a graph's nodes in a row, with short edges."""
    ends = np.random.default_rng(seed).choice(nodes, (edges, 2))

    @njit
    def energy(place):
        total = 0
        for k in range(edges):
            total += abs(place[ends[k, 0]] - place[ends[k, 1]])
        return float(total)

    return mc.Problem(start=np.arange(nodes), energy=energy, move=exchange)


def deliveries(customers, vans, seed):
    """One order of visits, in which each 0 is a return to the depot. A van holds a limited load."""
    rng = np.random.default_rng(seed)
    places, loads = rng.random((customers + 1, 2)), rng.integers(1, 20, customers + 1)
    distances, room = np.linalg.norm(places[:, None] - places, axis=2), 1.15 * loads.sum() / vans

    @njit
    def energy(order):
        total, load, last = 0.0, 0, 0
        for k in range(len(order) + 1):
            stop = order[k] if k < len(order) else 0
            total += distances[last, stop]
            if stop == 0:
                total += 0.1 * max(load - room, 0)
            load, last = (load + loads[stop] if stop else 0), stop
        return total

    @njit
    def reverse(order, rng):
        a, b = int(rng.random() * len(order)), int(rng.random() * len(order))
        a, b = min(a, b), max(a, b)
        for k in range((b - a + 1) // 2):
            order[a + k], order[b - k] = order[b - k], order[a + k]
        return order

    start = np.append(np.arange(1, customers + 1), np.zeros(vans - 1, int))
    return mc.Problem(start=start, energy=energy, move=reverse)


def wave_fit(seed):
    """The height, frequency and phase of a wave in noisy data."""
    rng = np.random.default_rng(seed)
    times = 6 * rng.random(25)
    seen = 2 * np.sin(4.3 * times + 1) + rng.normal(0, 0.3, 25)

    @njit
    def energy(x):
        if not (0 < x[0] < 5 and 0 < x[1] < 8):
            return math.inf
        total = 0.0
        for k in range(len(times)):
            total += (seen[k] - x[0] * math.sin(x[1] * times[k] + x[2])) ** 2
        return total

    return mc.Problem(start=np.array([1.0, 1.0, 0.0]), energy=energy, move=nudge(0.3))


def levy(x, k):
    w = 1 + (x[k] - 1) / 4
    return (w - 1) ** 2 * (1 + 10 * math.sin(math.pi * w + 1) ** 2)


def michalewicz(x, k):
    return -math.sin(x[k]) * math.sin((k + 1) * x[k] ** 2 / math.pi) ** 20


ASSORTED = {
    "bin packing": kind(2000, 10_000, bin_packing, 45, 20, 31),
    "departments on sites": kind(1000, 30, assignment, 25, 32),
    "independent set": kind(1000, 10, independent_set, 120, 360, 33, decades=2),
    "depots": kind(500, 3, depots, 8, 60, 34),
    "magic square": kind(1000, 100, magic_square, 8, decades=2.5),
    "autocorrelation": kind(500, 1000, autocorrelation, 35, decades=2.5),
    "nodes in a row": kind(2000, 300, arrangement, 60, 150, 35),
    "deliveries": kind(3000, 3, deliveries, 35, 4, 36),
    "roster, penalty 30": kind(3000, 300, roster, 30, 12, 7, 37),
    "spin glass, 200 spins": kind(2000, 100, problems.spin_glass, 200, 38, decades=2),
    "250 cities, good start": kind(30_000, 0.3, problems.tours, 250, 39),
    "16 atoms": kind(2000, 10, atoms, 16, 3.8, 0.2, 40),
    "a wave in noise": kind(1000, 300, wave_fit, 41),
    "Levy, small steps": kind(3000, 100, smooth, levy, [8, -7, 6, -9, 5], 0.4, 10),
    "Michalewicz": kind(2000, 3, smooth, michalewicz, [1] * 6, 0.25, math.pi),
}
