"""Default annealing on published circuits, beside SciPy and Mt-KaHyPar."""

import time
from functools import partial

import numpy as np
import scipy

import mcsupport as mc
from benchmarks.timing import header, medians, published, row

PLACEMENTS = {
    "nug12": 578,
    "scr12": 31410,
    "nug30": 6124,
    "tho30": 149936,
    "ste36a": 9526,
    "sko100a": 152002,
}
PARTITIONS = {"ibm01": 201, "ibm02": 325, "ibm01.weight": 215}


def restarted(first, second, seed):
    """The best of a second's worth of SciPy's FAQ method, from random starts."""
    options, best = {"P0": "randomized", "rng": np.random.default_rng(seed)}, np.inf
    deadline = time.perf_counter() + 1
    while time.perf_counter() < deadline:
        order = scipy.optimize.quadratic_assignment(first, second, options=options).col_ind
        best = min(best, (first * second[np.ix_(order, order)]).sum())
    return best


def annealed(problem, seconds, seed):
    return problem.energy(mc.anneal(problem, seconds=seconds, seed=seed).best_state)


def against_scipy():
    header("instance", "SciPy, 1 s", "ours, 0.5 s", "ours, 3 s")
    for name, best in PLACEMENTS.items():
        if path := published("qaplib", f"{name}.dat"):
            size, *values = map(int, path.read_text().split())
            problem = mc.chips.placement(*mc.chips.read_qaplib(path))
            mc.anneal(problem, 1)
            costs = [medians(partial(restarted, *np.reshape(values, (2, size, size))))[0]]
            costs += [2 * medians(partial(annealed, problem, seconds))[0] for seconds in (0.5, 3)]
            row(name, *(f"{100 * (cost / best - 1):.2f} %" for cost in costs))


def bisected(netlist, seconds, seed):
    return mc.chips.bisect(netlist, seconds=seconds, seed=seed).best_energy


def against_mtkahypar():
    import mtkahypar

    peer = mtkahypar.initialize(1, False)
    context = peer.context_from_preset(mtkahypar.PresetType.DEFAULT)
    context.set_partitioning_parameters(2, 0.04, mtkahypar.Objective.CUT)
    context.logging = False

    def theirs(graph, problem, seed):
        mtkahypar.set_seed(seed)
        return problem.energy(np.array(graph.partition(context).get_partition()))

    header(
        "circuit", "best known", "Mt-KaHyPar", "its time",
        "`bisect`, in half that", "in that", "in 10 s", "`partition`, 5 s",
    )  # fmt: skip
    for name, best in PARTITIONS.items():
        if path := published("netlists", f"{name}.hgr"):
            netlist = mc.chips.read(path)
            problem = mc.chips.partition(netlist)
            mc.anneal(problem, 1)
            mc.chips.bisect(netlist, steps=0)
            graph = peer.hypergraph_from_file(str(path), context)
            cut, took = medians(partial(theirs, graph, problem))
            ours = [medians(partial(bisected, netlist, each)) for each in (took / 2, took, 10)]
            plain, _ = medians(partial(annealed, problem, 5))
            cells = (f"{our_cut:.0f} in {our_time:.2f} s" for our_cut, our_time in ours)
            row(name, best, f"{cut:.0f}", f"{took:.2f} s", *cells, f"{plain:.0f}")
