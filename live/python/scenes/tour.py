"""A tour, at a temperature that is given in units of one edge of the nearest-neighbor tour."""

from typing import Any

import mcsupport as mc
from scenes import cities
from scenes.scene import IMPORTS, OneChain

SET_UP = """{imports}rng = np.random.default_rng({seed})
cities = {cities}
problem = mc.tsp.problem(cities, {move!r})
nearest_neighbor = cities.length(problem.start)
edge = nearest_neighbor / len(cities)
tour = best = rng.permutation(len(cities))"""

#: Both moves get the same schedule, the same number of steps and the same first tour.
SCHEDULE = [float(f"{T:.3g}") for T in mc.schedules.geometric(1, 0.06, 40)]


def steps_to_anneal(count: int) -> int:
    """There are count² / 2 moves, and each must come up often. A few cities can afford more."""
    return max(8 * count**2, 3000 * count)


class Tour(OneChain):
    STAGE = """\
run = mc.metropolis(problem, T * edge, steps, start=tour, seed=rng, record_every=steps)
tour, best = run.final_states[0], min(best, run.best_state, key=cities.length)
"""
    RESULT = """
    f"length {cities.length(tour):.6g}, shortest so far {cities.length(best):.6g},"
    f" nearest neighbor {nearest_neighbor:.6g}"
"""
    STATE = ("tour", "best")

    def __init__(self, seed: int, source: cities.Source, move: str) -> None:
        made = cities.expression(source)
        with cities.beside_their_file(source):
            set_up = SET_UP.format(imports=IMPORTS, seed=seed, cities=made, move=move)
            super().__init__(set_up, cooling=[])
        self.options = {"seed": seed, "move": move}

    def advance(self, steps: int, temperature: float | None) -> dict[str, Any]:
        """With no temperature, follow the schedule."""
        count, share = len(self.scope["cities"]), None
        steps = max(steps, 5 * count)  # or a frame would go mostly on measuring the whole tour
        cooling = "annealed" if temperature is None else "by hand"
        if cooling not in self.notes["cooling"]:
            self.notes["cooling"].append(cooling)
        if temperature is None:
            per_stage = steps_to_anneal(count) // len(SCHEDULE)
            stage, taken = divmod(self.steps_taken, per_stage)
            temperature, steps = SCHEDULE[stage], min(steps, per_stage - taken)
            share = (self.steps_taken + steps) / (per_stage * len(SCHEDULE))
        return super().advance(steps, temperature) | {
            **self.options,
            "cooling": ", then ".join(self.notes["cooling"]),
            "share": share,
            "tour": self.scope["tour"].tolist(),
            "best": self.scope["best"].tolist(),
            "shortest": f"{self.scope['cities'].length(self.scope['best']):.6g}",
        }
