"""The ferromagnet on a square lattice whose sides are joined."""

from typing import Any

from scenes.scene import IMPORTS, OneChain

SET_UP = """{imports}rng, SIDE = np.random.default_rng({seed}), 32


def energy(spins):
    return -(spins * (np.roll(spins, 1, 0) + np.roll(spins, 1, 1))).sum()


def propose(spins, data, rng):
    i, j = divmod(int(rng.random() * SIDE**2), SIDE)
    field = spins[i - 1, j] + spins[i + 1 - SIDE, j] + spins[i, j - 1] + spins[i, j + 1 - SIDE]
    return 2 * spins[i, j] * field, (i, j)


def apply(spins, data, site):
    spins[site] *= -1


spins = np.where(rng.random((SIDE, SIDE)) < 0.5, -1.0, 1.0)
problem = mc.Problem(start=spins, energy=energy, propose=propose, apply=apply)"""


class Ising(OneChain):
    STAGE = """\
run = mc.metropolis(problem, T, steps, start=spins, seed=rng, record_every=steps)
spins = run.final_states[0]
"""
    RESULT = 'f"magnetization {spins.mean():.4f}, energy per spin {energy(spins) / SIDE**2:.4f}"'
    STATE = ("spins",)

    def __init__(self, seed: int) -> None:
        super().__init__(SET_UP.format(imports=IMPORTS, seed=seed))

    def advance(self, steps: int, temperature: float) -> dict[str, Any]:
        return super().advance(steps, temperature) | {"spins": (self.scope["spins"] > 0).tolist()}
