"""The three samplers beside simanneal, reddemcee and dwave-samplers."""

import math
import random
from functools import partial

import numba
import numpy as np

import mcsupport as mc
from benchmarks.timing import header, medians, row, timed
from mcsupport.course import distance_table

HOT, COLD = 0.1, 0.002


def simanneal_rate(start, energy, move, steps, copy_strategy="deepcopy"):
    from simanneal import Annealer

    class Peer(Annealer):
        Tmax, Tmin, updates = HOT, COLD, 0

        def energy(self):
            return energy(self.state)

        def move(self):
            return move(self)

    Peer.steps, Peer.copy_strategy = steps, copy_strategy
    return steps / medians(lambda seed: energy(Peer(start).anneal()[0]))[1]


def our_rate(problem, steps, by_default=False):
    schedule = None if by_default else mc.schedules.geometric(HOT, COLD)
    _, compiling = timed(mc.anneal, problem, 1, schedule=schedule)
    _, seconds = medians(
        lambda seed: mc.anneal(problem, steps, schedule=schedule, seed=seed).best_energy
    )
    return steps / seconds, compiling


def against_simanneal():
    header("work", "simanneal", "ours", "ratio", "our compiling")

    def report(name, theirs, ours, compiling):
        row(name, f"{theirs:,.0f}", f"{ours:,.0f}", f"{ours / theirs:.1f}", f"{compiling:.1f} s")

    for count in (100, 1000):
        cities = mc.tsp.random_cities(count, seed=11)
        d, problem = distance_table(cities).tolist(), mc.tsp.problem(cities)

        def reverse(peer, d=d, count=count):
            tour, i, j = peer.state, int(random.random() * count), int(random.random() * count)
            i, j = min(i, j), max(i, j)
            if i == j:
                return 0.0
            a, b, c, e = tour[i - 1], tour[i], tour[j - 1], tour[j]
            tour[i:j] = tour[i:j][::-1]
            return d[a][c] + d[b][e] - d[a][b] - d[c][e]

        theirs = simanneal_rate(problem.start.tolist(), cities.length, reverse, 10**5, "slice")
        report(f"2-opt with changes, {count:,} cities", theirs, *our_rate(problem, 10**7))

    def rastrigin(x):
        total = 0.0
        for value in x:
            total += value * value - math.cos(6 * value)
        return total

    def nudge(x, rng):
        x[int(rng.random() * len(x))] += rng.random() - 0.5
        return x

    def peer_move(peer, rng=np.random.default_rng(0)):  # noqa: B008
        peer.state = nudge(peer.state, rng)

    for name, start in [
        ("a list of 2", [2.0] * 2),
        ("a list of 50", [2.0] * 50),
        ("an array of 50", np.full(50, 2.0)),
    ]:
        theirs = simanneal_rate(start, rastrigin, peer_move, 50_000)
        plain = mc.Problem(start=start, energy=rastrigin, move=nudge)
        report(f"plain functions, {name}", theirs, *our_rate(plain, 50_000))
        report("the same, with our default schedule", theirs, *our_rate(plain, 50_000, True))
    compiled = mc.Problem(start=start, energy=numba.njit(rastrigin), move=numba.njit(nudge))
    report("the same with `numba.njit`", theirs, *our_rate(compiled, 10**6))


def against_reddemcee():
    import reddemcee

    coldest, edges = 0.5, mc.landscapes.WELL_EDGES
    exact = mc.landscapes.shares(edges, coldest)

    def theirs(seed):
        np.random.seed(seed)  # noqa: NPY002
        sampler = reddemcee.PTSampler(
            8, 1,
            lambda x: -mc.landscapes.height(x[0]) / coldest,
            lambda x: 0.0 if -2 <= x[0] <= 2 else -np.inf,
            ntemps=4,
        )  # fmt: skip
        sampler.run_mcmc(np.random.default_rng(seed).uniform(-2, 2, (4, 8, 1)), 3000, 1)
        return sampler.get_chain(discard=300)[0, :, :, 0].T

    def ours(step, seed):
        options = {"coldest": coldest, "record_every": 10, "seed": seed}
        return mc.temper(mc.landscapes.hyman(step), 10**6, **options).states[:1]

    ours(1, 0)
    header("sampler", "effective samples of x a second", "error in the wells' shares")
    # The peer's moves adapt to the spread of its walkers, and span the wells.
    samplers = {"reddemcee": theirs} | {f"ours, moves of {x}": partial(ours, x) for x in (0.1, 1.2)}
    for name, sample in samplers.items():
        results = []
        for seed in range(3):
            chains, seconds = timed(sample, seed)
            sums = 2 * np.mean([mc.diagnostics.autocorrelation(x) for x in chains], 0).cumsum() - 1
            time = sums[np.argmax(np.arange(len(sums)) >= 5 * sums)]
            error = mc.landscapes.histogram_error(chains, edges, exact)
            results.append((chains.size / time / seconds, error))
        row(name, *map(str.format, ["{:,.0f}", "{:.3f}"], np.median(results, axis=0), strict=True))


@numba.njit
def propose_flip(state, lattice, rng):
    spins, fields, turn = state
    i = turn[0]
    turn[0] = i + 1 if i + 1 < len(spins) else 0  # in order, as the peer takes them
    return 2 * spins[i] * fields[i], i


@numba.njit
def apply_flip(state, lattice, i):
    (spins, fields, _), (neighbors, couplings) = state, lattice
    spins[i] = -spins[i]
    for k in range(neighbors.shape[1]):
        fields[neighbors[i, k]] += 2 * spins[i] * couplings[i, k]


def spin_glass(side):
    """Gaussian couplings on a cubic lattice, as a user would write it, and as the peer takes it."""
    site = np.arange(side**3).reshape([side] * 3)
    ahead, behind = (
        np.stack([np.roll(site, k, axis).ravel() for axis in range(3)], 1) for k in (-1, 1)
    )
    forward = np.random.default_rng(side).normal(size=ahead.shape)
    neighbors, couplings = (
        np.hstack([ahead, behind]),
        np.hstack([forward, forward[behind, range(3)]]),
    )
    problem = mc.Problem(
        start=np.ones(side**3),
        energy=lambda spins: -(spins[:, None] * forward * spins[ahead]).sum(),
        propose=propose_flip,
        apply=apply_flip,
        data=(neighbors, couplings),
        prepare=lambda spins: ((couplings * spins[neighbors]).sum(axis=1), np.zeros(1, int)),
    )
    return problem, {(i, int(ahead[i, k])): -value for (i, k), value in np.ndenumerate(forward)}


def time_to_reach(goal, problem, schedule, steps, seeds):
    """The time of the shortest of a series of runs whose median energy is as low as the goal."""

    def energy(length, seed):
        return mc.anneal(problem, length, schedule=schedule, seed=seed).best_energy

    energy(1, 0)
    for length in (steps * np.geomspace(1 / 16, 8, 22)).astype(int):
        reached, seconds = medians(partial(energy, length), seeds)
        if reached <= goal:
            return seconds
    return np.inf


def against_dwave():
    import dimod
    from dwave.samplers import SimulatedAnnealingSampler

    def theirs(model, sweeps, problem, seed):
        found = SimulatedAnnealingSampler().sample(model, num_sweeps=sweeps, seed=seed).first.sample
        return problem.energy(np.array([found[i] for i in range(len(found))]))

    header("spins", "its sweeps", "its time", "ours, by default", "ours, from T = 2 to 0.1")
    for side, sweeps in [(10, 1000), (10, 10_000), (20, 1000), (20, 10_000)]:
        problem, bonds = spin_glass(side)
        model, seeds = dimod.BinaryQuadraticModel.from_ising({}, bonds), range(220 // side - 6)
        goal, allowed = medians(partial(theirs, model, sweeps, problem), seeds)
        times = [
            time_to_reach(goal, problem, schedule, side**3 * sweeps, seeds)
            for schedule in (None, mc.schedules.geometric(2, 0.1))
        ]
        row(f"{side**3:,}", f"{sweeps:,}", *(f"{seconds:.3f} s" for seconds in (allowed, *times)))
