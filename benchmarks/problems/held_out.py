"""Problems that have had no part in choosing the default schedule. They are for reporting only."""

import math

import numpy as np
from numba import njit

import mcsupport as mc
from benchmarks.problems import kind
from benchmarks.problems.continuous import nudge, smooth
from benchmarks.problems.discrete import exchange, flip, relabel
from benchmarks.samplers import spin_glass
from tests import problems


def max_cut(nodes, edges, seed):
    rng = np.random.default_rng(seed)
    ends, weights = rng.choice(nodes, (edges, 2)), rng.integers(1, 10, edges)

    @njit
    def energy(side):
        cut = 0
        for k in range(edges):
            cut += weights[k] * (side[ends[k, 0]] ^ side[ends[k, 1]])
        return -float(cut)

    return mc.Problem(start=np.zeros(nodes, int), energy=energy, move=flip)


def ranking(teams, seed):
    """Order the teams so that the fewest points were won against a higher one."""
    points = np.random.default_rng(seed).integers(0, 20, (teams, teams))

    @njit
    def energy(order):
        total = 0
        for low in range(teams):
            for high in range(low):
                total += points[order[low], order[high]]
        return float(total)

    return mc.Problem(start=np.arange(teams), energy=energy, move=exchange)


def clusters(points, groups, seed):
    """The sum of the squared distances from each group's center."""
    places = np.random.default_rng(seed).normal(size=(points, 2))

    @njit
    def energy(group):
        sums = np.zeros((groups, 3))
        for k in range(points):
            sums[group[k], 0] += places[k, 0]
            sums[group[k], 1] += places[k, 1]
            sums[group[k], 2] += 1
        total = 0.0
        for x, y, count in sums:
            total -= (x * x + y * y) / max(count, 1)
        return total

    return mc.Problem(start=np.arange(points) % groups, energy=energy, move=relabel(groups))


def rugged_genes(genes, seed):
    """Kauffman's NK model: each gene's worth depends on itself and on three others."""
    rng = np.random.default_rng(seed)
    others, worth = rng.choice(genes, (genes, 3)), rng.random((genes, 16))

    @njit
    def energy(bits):
        total = 0.0
        for k in range(genes):
            a, b, c = others[k]
            total -= worth[k, bits[k] + 2 * bits[a] + 4 * bits[b] + 8 * bits[c]]
        return total

    return mc.Problem(start=np.zeros(genes, int), energy=energy, move=flip)


def latin_square(side):
    """The repeats within rows and within columns."""

    @njit
    def energy(cells):
        counts, repeats = np.zeros((2, side, side), np.int64), 0
        for k in range(side * side):
            for way, line in enumerate(divmod(k, side)):
                repeats += counts[way, line, cells[k]]
                counts[way, line, cells[k]] += 1
        return float(repeats)

    return mc.Problem(start=np.arange(side * side) % side, energy=energy, move=exchange)


def warehouses(sites, shops, seed):
    """Each open site costs its rent, and each shop its distance from the nearest."""
    rng = np.random.default_rng(seed)
    distances = np.linalg.norm(rng.random((shops, 1, 2)) - rng.random((sites, 2)), axis=2)
    rents = rng.uniform(0.2, 0.6, sites)

    @njit
    def energy(is_open):
        nearest, total = np.full(shops, 2.0), 0.0
        for site in range(sites):
            if is_open[site]:
                total += rents[site]
                for shop in range(shops):
                    nearest[shop] = min(nearest[shop], distances[shop, site])
        return total + nearest.sum()

    return mc.Problem(start=np.ones(sites, int), energy=energy, move=flip)


def channels(masts, pairs, seed):
    """Masts that are near each other need radio channels that are far apart."""
    rng = np.random.default_rng(seed)
    ends, gaps = rng.choice(masts, (pairs, 2)), rng.integers(1, 4, pairs)

    @njit
    def energy(channel):
        total = 0
        for k in range(pairs):
            total += max(gaps[k] - abs(channel[ends[k, 0]] - channel[ends[k, 1]]), 0) ** 2
        return float(total)

    return mc.Problem(start=np.arange(masts) % 8, energy=energy, move=relabel(8))


def disks(count, radius, seed):
    """The overlaps of disks, with each other and with the walls of the unit square."""

    @njit
    def energy(x):
        total = 0.0
        for a in range(0, 2 * count, 2):
            for k in a, a + 1:
                total += max(abs(x[k] - 0.5) + radius - 0.5, 0) ** 2
            for b in range(0, a, 2):
                total += max(2 * radius - math.hypot(x[a] - x[b], x[a + 1] - x[b + 1]), 0) ** 2
        return total

    start = np.random.default_rng(seed).random(2 * count)
    return mc.Problem(start=start, energy=energy, move=nudge(0.03, 2))


def wiggles(x, k):
    return 0.2 * x[k] ** 2 + 2 * math.sin(3 * x[k] + k) + math.sin(7 * x[k])


def beads(x, k):
    """A chain of springs, on a washboard that does not match them."""
    stretch = x[k] - x[k - 1] - 1.3 if k else 0.1 * x[0]
    return 2 * stretch**2 - math.cos(2 * math.pi * x[k])


HELD_OUT = {
    "largest cut": kind(2000, 100, max_cut, 150, 600, 51, decades=2.5),
    "ranking teams": kind(2000, 1000, ranking, 35, 52),
    "clusters": kind(2000, 10, clusters, 90, 9, 53),
    "rugged genes": kind(1000, 3, rugged_genes, 80, 54, decades=2.5),
    "Latin square": kind(2000, 10, latin_square, 12, decades=2),
    "warehouses": kind(500, 3, warehouses, 50, 70, 55),
    "radio channels": kind(2000, 30, channels, 70, 400, 56, decades=2.5),
    "spin glass, 512 spins": kind(5000, 10, lambda: spin_glass(8)[0], decades=2),
    "spin glass, 4,096 spins": kind(30_000, 10, lambda: spin_glass(16)[0], decades=2),
    "120 cities, good start": kind(20_000, 1, problems.tours, 120, 57),
    "400 cities, near moves": kind(10_000, 0.3, problems.tours, 400, 58, 1, "reverse-near"),
    "2,000 cities, near moves": kind(30_000, 0.3, problems.tours, 2000, 59, 1, "reverse-near"),
    "disks in a square": kind(2000, 0.1, disks, 14, 0.14, 60, decades=4),
    "wiggles": kind(2000, 30, smooth, wiggles, [5, -4, 3, -6, 4, 2], 0.3),
    "beads on a washboard": kind(2000, 30, smooth, beads, list(range(12)), 0.3),
}
