"""Circuits that are small enough to enumerate, for `partition` and `bisect`.

`partition` is a problem, and not a solver: what it promises is that every state can be reached.
"""

import numpy as np

import mcsupport as mc

STEPS, ALLOWED = 100_000, 1.05


def faults(seed):
    rng = np.random.default_rng(seed)
    cells, imbalance = rng.integers(2, 13), rng.choice([0, 0.02, 0.1, 0.3])
    nets = [
        rng.choice(cells, rng.choice([1, 2, 2, 3, 9])) for _ in range(rng.integers(1, 2 * cells))
    ]

    def weights(count):  # alike, or over up to nine decades; and now and then zero
        return np.round(10 ** (rng.choice([0, 1, 9]) * rng.random(count))) * (
            rng.random(count) < 0.9
        )

    netlist = mc.chips.Netlist(
        nets, cells, net_weights=weights(len(nets)), cell_weights=weights(cells)
    )
    states = np.arange(2**cells)[:, None] >> np.arange(cells) & 1
    cuts = np.array([np.ptp(states[:, net], axis=1) for net in nets]).T @ netlist.net_weights
    skews = abs((2 * states - 1) @ netlist.cell_weights)
    least = cuts[skews <= (2 * imbalance + 1e-12) * netlist.cell_weights.sum()].min(initial=np.inf)

    found = []
    for name, solve in {
        "partition": lambda: mc.metropolis(
            mc.chips.partition(netlist, imbalance), 1e12, STEPS, seed=seed
        ),
        "bisect": lambda: mc.chips.bisect(netlist, imbalance, seed=seed),
    }.items():
        try:
            cut = mc.chips.partition(netlist, imbalance).energy(solve().best_state)
        except ValueError:
            cut = np.inf  # which is right, if no state is balanced
        if not least <= cut <= ALLOWED * least:
            found.append(f"{name} cuts {cut:g}, and the least is {least:g}")
    return found
