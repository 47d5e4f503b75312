"""Small sets of cities against a proven optimum, and large ones against a planted tour."""

import numpy as np

import mcsupport as mc
from mcsupport.tsp import Cities

ALLOWED = 1.005  # times the shortest tour


def uniform(rng, count):
    return rng.random((count, 2))


def clustered(rng, count):
    centers = rng.random((rng.integers(2, 9), 2))
    return rng.choice(centers, count) + rng.normal(0, 10 ** rng.uniform(-6, -1.5), (count, 2))


def drilled(rng, count):
    """Rows of holes on a grid, as on a circuit board. Some holes coincide."""
    side, rows = 4 * int(count**0.5) + 8, []
    while sum(map(len, rows)) < count:
        block = np.indices(rng.permutation([rng.integers(1, 4), rng.integers(3, side // 2)]))
        rows.append(block.reshape(2, -1).T + rng.integers(side // 2, size=2))
    return np.concatenate(rows)[:count] / side


def collinear(rng, count):
    return np.outer(rng.random(count) ** rng.choice([1, 6]), rng.choice([[1, 0], [0.6, 0.8]]))


def small(rng):
    """Each kind under each metric, and as a matrix."""
    points = rng.choice([uniform, clustered, drilled, collinear])(rng, rng.integers(4, 50))
    metric = rng.choice(["euclidean", "manhattan", "torus", "great-circle", "matrix"])
    if metric in ("torus", "great-circle"):
        cities = Cities(points % 1 * (1 if metric == "torus" else 80), metric)
    else:
        points = (points + rng.choice([0, 1000])) * 10 ** rng.uniform(-6, 6)
        cities = Cities(points, "euclidean" if metric == "matrix" else metric)
    if metric == "matrix":
        cities = Cities.from_matrix(cities.distances(*np.indices((len(points), len(points)))))
    return cities, cities.length(mc.tsp.optimum(cities))


def large(rng):
    count, kind = rng.choice([300, 2000]), rng.choice(["line", "ellipse", "grid"])
    if kind == "line":  # out and back
        points = collinear(rng, count)
        planted = 2 * np.hypot(*np.ptp(points, axis=0))
    elif kind == "ellipse":  # in bunches around it, however flat it is
        angles = np.sort(2 * np.pi * clustered(rng, count)[:, 0] % (2 * np.pi))
        points = np.column_stack([np.cos(angles), rng.choice([1, 0.01]) * np.sin(angles)])
        planted = Cities(points).length(np.arange(count))
    else:  # with an even number of rows, every edge of the tour can have length 1
        rows = 2 * rng.integers(1, 12)
        points = np.indices((rows, count // rows)).reshape(2, -1).T
        planted = len(points)
    return Cities(rng.permutation(points)), planted


def faults(seed):
    cities, shortest = (large if seed % 4 == 0 else small)(np.random.default_rng(seed))
    run = mc.tsp.solve(cities, seed=seed)
    length = cities.length(run.best_state)  # which refuses anything but a tour
    checks = {
        f"its tour is {length / shortest - 1:.2%} too long": length <= ALLOWED * shortest,
        "the optimum is not optimal": length >= (1 - 1e-6) * shortest,
        "it gives another length": np.isclose(run.best_energy, length, 1e-9, 0),
        "it forgets its seed": run.seed == seed,
    }
    return [fault for fault, is_right in checks.items() if not is_right] + run.cautions
