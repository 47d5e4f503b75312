"""One chain, an anneal and a ladder of four, at equal cost, on an energy of one variable."""

import math
from typing import Any

import numpy as np

from mcsupport.arguments import Ints
from scenes.formula import PREAMBLE, Landscape
from scenes.scene import Refusal, Scene

STAGES = 50
POINTS_PER_STAGE = 20  # of the anneal's path, as it is drawn
EDGES = np.linspace(-2, 2, 81)
SET_UP = """{preamble}


def energy(x):
    return float({formula}) if -2 <= x <= 2 else inf


def move(x, rng):
    return x + {step} * (2 * rng.random() - 1)


T, start = {temperature}, {start}
steps = {steps} // {stages}  # in each stage, for each method
schedule = mc.schedules.geometric(8 * T, T / 8, {stages})
problem = mc.Problem(start=start, energy=energy, move=move)
rng, cooling_rng, ladder_rng = np.random.default_rng({seed}).spawn(3)
one, cooled, four = start, start, [start] * 4
best = [start] * 3"""


class Wells(Scene):
    STAGE = """\
runs = [
    mc.metropolis(problem, T, steps, start=one, seed=rng),
    mc.metropolis(problem, falling_T, steps, start=cooled, seed=cooling_rng),
    mc.temper(
        problem, steps // 4, temperatures=[T, 2 * T, 4 * T, 8 * T], starts=four,
        swaps="sweep", swap_every=5, seed=ladder_rng,
    ),
]
[one], [cooled], four = (run.final_states for run in runs)
best = [min(x, run.best_state, key=energy) for x, run in zip(best, runs)]
"""
    STATE = ("one", "cooled", "four", "best")
    GENERATORS = ("rng", "cooling_rng", "ladder_rng")
    RESULT = """
    f"Now x = {one:.6f} for one chain, {cooled:.6f} for annealing"
    f" and {four[0]:.6f} for tempering"
"""

    def __init__(
        self, seed: int, formula: str, temperature: float, step: float, start: float, steps: int
    ) -> None:
        self.landscape = landscape = Landscape(formula)
        if landscape.along(np.array([start])) == math.inf:
            raise Refusal(f"The energy is infinite at the start, x = {start}. Move the start.")
        set_up = SET_UP.format(
            preamble=PREAMBLE, formula=landscape.formula, temperature=temperature, step=step,
            start=float(start), steps=steps, stages=STAGES, seed=seed,
        )  # fmt: skip
        super().__init__(set_up, {"stage": 0, "proposals": 0, "counts": 0, "path": []})
        weights = np.exp(-(landscape.energies - landscape.energies.min()) / temperature)
        # The trapezoid rule, bin by bin.
        self.exact = (weights[:-1] + weights[1:]).reshape(len(EDGES) - 1, -1).sum(axis=1)
        self.exact /= self.exact.sum()

    def advance(self, steps: int, temperature: None) -> dict[str, Any]:
        """Take the next stage, whose steps and temperatures were fixed at the start."""
        scope, notes, landscape = self.scope, self.notes, self.landscape
        try:
            self.run_stage(falling_T=scope["schedule"][notes["stage"]])
        except ArithmeticError, TypeError, ValueError:
            raise Refusal("The energy has no value at an x that a chain tried.") from None
        runs = scope["runs"]
        visits = [run.states[0, 1:] for run in runs]
        counts = np.add(notes["counts"], [np.histogram(each, EDGES)[0] for each in visits])
        notes["stage"] += 1
        notes["counts"] = counts.tolist()
        notes["proposals"] = np.add(notes["proposals"], [run.proposals for run in runs]).tolist()
        notes["path"] += visits[1][:: len(visits[1]) // POINTS_PER_STAGE].round(3).tolist()
        one, cooled, tempered = (
            {
                "chains": run.final_states,
                "temperatures": run.temperatures.tolist(),
                "steps": proposals,
                "best": [best, scope["energy"](best)],
            }
            for run, proposals, best in zip(runs, notes["proposals"], scope["best"], strict=True)
        )
        return self.view(f"for falling_T in schedule[:{notes['stage']}]:") | {
            "share": notes["stage"] / STAGES,
            "formula": landscape.formula,
            "energies": landscape.energies[::10].tolist(),
            "lowest": [landscape.lowest_x, landscape.lowest],
            "exact": self.exact.tolist(),
            "methods": [
                one | self._histogram(counts[0]),
                cooled | {"path": notes["path"]},
                tempered | self._histogram(counts[2]),
            ],
        }

    def _histogram(self, counts: Ints) -> dict[str, Any]:
        """Its error is the share of the samples that would have to change bins."""
        shares = counts / counts.sum()
        return {"histogram": shares.tolist(), "error": np.abs(shares - self.exact).sum() / 2}
