"""Multilevel annealing: partition a coarse circuit, then anneal at each finer level."""

import math
import time
from collections.abc import Iterator
from functools import cache, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from mcsupport import arguments
from mcsupport.arguments import Ints, Seed
from mcsupport.chips.clustering import coarsen
from mcsupport.chips.links import Level, renumbered
from mcsupport.chips.netlist import Netlist
from mcsupport.chips.refinement import refine
from mcsupport.chips.splitting import largest_skew_of, nets_cut, partition
from mcsupport.docstrings import with_shared_parameters
from mcsupport.engine.job import Job, Limits
from mcsupport.kernel.problem import Problem
from mcsupport.kernel.run import Run

FEW_CELLS = 100  # a level that is this small can be annealed from a random start
# Heats, as `refine` takes them: from a random start, and from a good partition.
MELTING, MENDING = np.linspace(0.15, 0, 20), np.linspace(0.03, 0, 8)
SWEEPS = 3.0
CANDIDATES, CANDIDATE_CELLS = 6, 2000  # partitions go down side by side, up to this many cells
DEFAULT_STEPS = 20
CUT_SHORT = "The time ran out before the circuit was partitioned once. Give more seconds."


class Partition(NamedTuple):
    """The best that annealing found on one level."""

    excess: float  # of the skew, over the largest allowed
    cut: float
    sides: Ints
    groups: Ints  # [cell of the next finer level] its cell on this one


@with_shared_parameters
def bisect(
    netlist: Netlist,
    imbalance: float = 0.02,
    *,
    seconds: float | None = None,
    steps: int | None = None,
    seed: Seed = None,
    progress: bool | None = None,
) -> Run:
    """Divide a circuit in two, cutting few nets. ``best_state[cell]`` is 0 or 1.

    The start is one multilevel partition. Each step makes another, and recombines the two.
    ``best_energy`` is the weight of the nets cut, and the records are not Boltzmann samples.

    Parameters
    ----------
    imbalance
        Each side holds a half of the cells' weight, give or take this: 0.02 means 48 to 52 %.
    seconds
        How long to take. Loading the compiled code, once in a process, is extra.
    steps
        How many steps to take, for a run that repeats exactly. By default 20, without ``seconds``.
        None are taken if the start cuts no net.
    {seed}
    {progress}

    Raises
    ------
    TypeError, ValueError
        If an argument is invalid, or no partition within the balance is found.
    """
    largest_skew = largest_skew_of(netlist, imbalance)
    allowed = math.inf if seconds is None else arguments.number("seconds", seconds)
    if steps is not None or seconds is None:
        steps = arguments.count("steps", DEFAULT_STEPS if steps is None else steps)
    rng, number = arguments.seeded(seed)
    _load()
    began = time.perf_counter()
    level, numbers = renumbered(netlist.level)
    *_, first = descend(level, largest_skew, rng, deadline=began + allowed)
    first = min(first, _grown(level, largest_skew, rng), key=lambda each: each[:2])
    took = time.perf_counter() - began
    problem = Problem(
        start=partition(netlist, imbalance).start if first.excess else first.sides[numbers],
        energy=lambda sides: nets_cut(netlist, sides),
        propose=_propose,
        apply=_apply,
        data=(netlist, level, numbers, largest_skew),
        optimization_only=True,
    )
    left = allowed - (time.perf_counter() - began)
    if left < 2 * took or not problem.energy(problem.start):  # a step is two descents
        steps = 0
    budget, limit = (left, math.inf) if steps is None else (math.inf, left)
    job = Job.new("bisect", problem, problem.start, rng, steps, budget, number)
    job.account.advice = CUT_SHORT if took > allowed else None
    job.begin_final([job.adapted.start], 0)
    return job.carry_out(Limits(limit, progress=arguments.switch("progress", progress)))


def levels_of(netlist: Netlist, imbalance: float, seed: Seed) -> Iterator[tuple[float, Ints, Ints]]:
    """One descent, to be drawn: each level's cut and sides, and its cell for each of the finest."""
    largest_skew, rng = largest_skew_of(netlist, imbalance), arguments.generator(seed)
    found = list(descend(netlist.level, largest_skew, rng))
    for k, step in enumerate(found):
        yield step.cut, step.sides, reduce(np.take, [finer.groups for finer in found[k:]])


def descend(
    level: Level, largest_skew: float, rng: Generator,
    parents: tuple[Ints, Ints] | None = None, deadline: float = math.inf,
) -> Iterator[Partition]:  # fmt: skip
    """The best partition of each level, coarsest first.

    On each small level, random starts compete with the partitions that come from the level above.
    With ``parents``, no group straddles the cut of either, and the annealing starts from those two.
    So it can take each part of the cut from the parent that is better there.
    """
    count, total = len(level.cell_weights), level.cell_weights.sum()
    kinds = parents[0] + 2 * parents[1] if parents else np.zeros(count, np.int64)
    levels = [(level, kinds, np.arange(count)), *coarsen(level, kinds, rng, deadline)]
    kinds = levels[-1][1]
    candidates, small = [kinds % 2, kinds // 2] if parents else [], max(FEW_CELLS, len(kinds))
    for level, kinds, groups in reversed(levels):
        count, sweeps = len(kinds), SWEEPS * (time.perf_counter() < deadline)
        mending = MENDING * max(count / small, 1) ** 0.15  # finer cells have lighter nets
        # Heavy groups can't be balanced as finely as their cells can, later on.
        skew = largest_skew if level is levels[0][0] else max(largest_skew, 2 * total / count)
        scores = [refine(level, sides, skew, mending, sweeps, rng) for sides in candidates]
        for _ in range(_room_for(count) if count <= small and not parents else 0):
            candidates.append(rng.integers(2, size=count))
            scores.append(refine(level, candidates[-1], skew, MELTING, sweeps, rng))
        ranks = [scores.index(score) for score in sorted(set(scores))]
        yield Partition(*scores[ranks[0]], candidates[ranks[0]], groups)
        candidates = [candidates[k][groups] for k in ranks[: _room_for(len(groups))]]


def _grown(level: Level, largest_skew: float, rng: Generator) -> Partition:
    """The cells that a breadth-first search meets first, against the rest.

    That keeps whole nets together, which flips can't learn to do if the nets are wide and few.
    """
    weights = level.cell_weights.cumsum()
    sides = (2 * weights > weights[-1] + largest_skew).astype(np.int64)
    return Partition(*refine(level, sides, largest_skew, np.zeros(1), 1.0, rng), sides, sides[:0])


def _room_for(cells: int) -> int:
    """How many partitions of a level are annealed."""
    return min(CANDIDATES, 1 + CANDIDATE_CELLS // cells)


def _propose(sides: Ints, data: Any, rng: Generator) -> tuple[float, Ints]:
    netlist, level, numbers, largest_skew = data
    own = np.empty_like(sides)
    own[numbers] = sides
    *_, other = descend(level, largest_skew, rng)
    *_, child = descend(level, largest_skew, rng, (own, other.sides))
    trial = child.sides[numbers]
    return math.inf if child.excess else nets_cut(netlist, trial) - nets_cut(netlist, sides), trial


def _apply(sides: Ints, data: Any, child: Ints) -> None:
    sides[:] = child


@cache
def _load() -> None:
    """Have everything compiled or read from the disk, before any clock starts."""
    ring = Netlist([[cell, (cell + 1) % 20] for cell in range(20)])
    list(descend(renumbered(ring.level)[0], 9.0, np.random.default_rng(0)))
