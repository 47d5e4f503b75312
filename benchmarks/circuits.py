"""Default annealing on published circuits, beside SciPy and Mt-KaHyPar."""

import time
from functools import partial

import numpy as np
import scipy

import mcsupport as mc
from benchmarks.timing import header, medians, published, row, timed
from tests.families import circuits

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


def context_of(peer, imbalance):
    import mtkahypar

    context = peer.context_from_preset(mtkahypar.PresetType.DEFAULT)
    context.set_partitioning_parameters(2, 2 * imbalance, mtkahypar.Objective.CUT)
    context.logging = False
    return context


def planted_against_mtkahypar():
    """Both at their defaults, on the family of tests/families, with weights that the peer takes."""
    import mtkahypar

    peer, results = mtkahypar.initialize(1, False), []
    mc.chips.bisect(mc.chips.Netlist([[0, 1]]))
    for seed in range(20_000, 20_200):
        netlist, imbalance, _ = circuits.circuit(seed, whole_weights=True)
        context, nets = context_of(peer, imbalance), [net.tolist() for net in netlist.nets]
        weights = (
            each.astype(int).tolist() for each in (netlist.cell_weights, netlist.net_weights)
        )
        graph = peer.create_hypergraph(context, netlist.cells, len(nets), nets, *weights)
        mtkahypar.set_seed(seed)
        found, their_time = timed(graph.partition, context)
        run, our_time = timed(mc.chips.bisect, netlist, imbalance, seed=seed)
        theirs, ours = mc.chips.nets_cut(netlist, found.get_partition()), run.best_energy
        behind, ahead = ours > 1.05 * theirs, theirs > 1.05 * ours
        results.append(
            [circuits.CASES[seed % len(circuits.CASES)][1], behind, ahead, their_time, our_time]
        )
    header("circuits", "number", "we are 5 % behind", "5 % ahead", "its seconds in all", "ours")
    for kind in circuits.KINDS:
        own = [result[1:] for result in results if result[0] == kind]
        row(kind.replace("_", " "), len(own), *(f"{total:.3g}" for total in np.sum(own, axis=0)))


def growth():
    """Two steps, on shuffled circuits."""
    sizes, _ = (3000, 30_000, 300_000), mc.chips.bisect(mc.chips.Netlist([[0, 1]]))
    header("circuit", *(f"{size:,} cells" for size in sizes))
    for kind in "mesh", "narrow_nets":
        seed = circuits.CASES.index(("cell weights", kind))
        made = (circuits.circuit(seed, size)[0] for size in sizes)
        times = (timed(mc.chips.bisect, netlist, steps=2, seed=1)[1] for netlist in made)
        row(kind.replace("_", " "), *(f"{seconds:.2f} s" for seconds in times))


def against_mtkahypar():
    import mtkahypar

    peer = mtkahypar.initialize(1, False)
    context = context_of(peer, 0.02)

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
