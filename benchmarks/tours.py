"""mc.tsp.solve beside fast-tsp and LKH. Neither peer's time includes building its matrix."""

import numpy as np

import mcsupport as mc
from benchmarks.timing import SEEDS, header, medians, published, row, timed
from mcsupport.course import distance_table

OPTIMA = {
    "pcb442": 50778, "att532": 27686, "ali535": 202339, "gr666": 294358, "rat783": 8806,
    "dsj1000": 18660188, "pr1002": 259045, "fl1577": 22249, "pr2392": 378032, "fnl4461": 182566,
    "rl11849": 923288, "usa13509": 19982859, "d18512": 645238, "pla85900": 142382641,
}  # fmt: skip
TUNED_ON = {"pcb442", "att532", "gr666", "dsj1000", "pr1002", "fl1577", "pr2392", "fnl4461"}
GENERATED = [("uniform", 700), ("uniform", 2000), ("clustered", 800), ("clustered", 2400)]
GENERATED += [("clustered", 5000), ("islands", 1200), ("drilled", 1300), ("drilled", 3000)]
LARGEST_ENTRY = 2**16 - 1  # of a matrix for fast-tsp


def generated(kind, count):
    rng = np.random.default_rng([2027, count])
    if kind == "uniform":
        points = rng.random((count, 2))
    elif kind == "drilled":  # rows of holes on a grid, as on a circuit board
        blocks = [np.indices(rng.permutation([rng.integers(1, 4), 22])) for _ in range(count // 44)]
        points = (
            np.concatenate([b.reshape(2, -1).T + rng.integers(0, 300, 2) for b in blocks]) / 300
        )
    else:
        size, width = (100, count**-0.5) if kind == "clustered" else (40, 0.003)
        centers = rng.random((count // size, 2))
        points = rng.choice(centers, count) + rng.normal(0, width, (count, 2))
    return mc.tsp.Cities(np.round(20_000 * points), "EUC_2D")


def instances(fewest, most, most_generated=np.inf):
    """Names, cities and optima. For generated cities, the shortest tour seen stands in."""
    for name, optimum in OPTIMA.items():
        size = int(name.lstrip("abcdefghijklmnopqrstuvwxyz"))
        if fewest <= size <= most and (path := published("tsplib", f"{name}.tsp")):
            yield name + "†" * (name in TUNED_ON), mc.tsp.read(path), optimum
    for kind, count in GENERATED:
        if fewest <= count <= min(most, most_generated):
            yield f"{kind}, {count:,}", generated(kind, count), None


def recount(cities, tour):
    """Checks the tour, and adds up its edges without the solver's running total."""
    assert sorted(tour) == list(range(len(cities)))
    return cities.distances(tour, np.roll(tour, 1)).sum()


def ours(cities, seconds, seeds=SEEDS, **options):
    def length(seed):
        return recount(
            cities, mc.tsp.solve(cities, seconds=seconds, seed=seed, **options).best_state
        )

    return medians(length, seeds)


def matrix(cities, largest):
    table = distance_table(cities)
    return np.rint(table * min(1, largest / table.max())).astype(int).tolist()


def load():
    _, seconds = timed(mc.tsp.solve, generated("uniform", 50), steps=1)
    print(f"Loading or compiling the solver took {seconds:.1f} s.\n")


def against_fast_tsp():
    import fast_tsp

    load()
    header("instance", "fast-tsp, 1 s", "ours, 0.5 s", "ours, 0.125 s")
    for name, cities, optimum in instances(400, 5000):
        table = matrix(cities, LARGEST_ENTRY)
        theirs = np.median([recount(cities, fast_tsp.find_tour(table, 1.0)) for _ in SEEDS])
        lengths = [ours(cities, seconds)[0] for seconds in (0.5, 0.125)]
        optimum = optimum or min(*lengths, theirs, ours(cities, 3, [9])[0])
        peer, *gaps = 100 * (np.array([theirs, *lengths]) / optimum - 1)
        marks = ["**" * bool(gap > peer + 0.05) for gap in gaps]  # in bold where we lose
        row(name, f"{peer:.2f} %", *map("{0}{1:.2f} %{0}".format, marks, gaps, strict=True))


def against_lkh():
    import elkai

    load()
    header("instance", "LKH", "its time", "ours, in a tenth of that", "in half")
    # On larger clustered sets, one run of LKH can take over ten minutes.
    for name, cities, optimum in instances(400, 2500, most_generated=800):
        # LKH multiplies distances by 100, in 32 bits. It always uses the same seed.
        tour, seconds = timed(elkai.DistanceMatrix(matrix(cities, 10**7)).solve_tsp, runs=1)
        theirs = recount(cities, tour[:-1])
        lengths = [ours(cities, seconds / 10, range(3))[0]]
        if lengths[0] > min(optimum or theirs, theirs):  # else more time could show nothing new
            lengths.append(ours(cities, seconds / 2, range(3))[0])
        gaps = 100 * (
            np.array([theirs, lengths[0], lengths[-1]]) / (optimum or min(theirs, *lengths)) - 1
        )
        row(name, f"{gaps[0]:.2f} %", f"{seconds:.1f} s", *(f"{gap:.2f} %" for gap in gaps[1:]))


def large_instances():
    load()
    header("instance", "seconds", "workers", "above the optimum", "time taken")
    for name, cities, optimum in instances(10_000, 100_000):
        seconds, seeds = (60, [0]) if len(cities) > 20_000 else (10, range(3))
        for workers, allowed in [(1, seconds), (2, 0.6 * seconds)][: 1 + (len(seeds) > 1)]:
            length, taken = ours(cities, allowed, seeds, workers=workers)
            row(
                name,
                f"{allowed:g}",
                workers,
                f"{100 * (length / optimum - 1):.2f} %",
                f"{taken:.1f} s",
            )
