"""The playground's simulations. Each runs the very lines that it offers the reader to take home."""

import ast
import textwrap
from pathlib import Path
from typing import Any

import numpy as np

import mcsupport as mc

IMPORTS = "import numpy as np\n\nimport mcsupport as mc\n\n"
MOST_CITIES = 1000


class Scene:
    """A run in stages, between which the reader may change its settings."""

    STAGE: str  # code that takes `steps` and the settings, and goes on from where it was
    RESULT: str  # an expression to print, by which the run at home can be compared

    def __init__(self, set_up: str) -> None:
        self.set_up, self.scope = set_up, dict[str, Any]()
        self.stages: list[tuple[dict[str, float], int]] = []
        self.code = compile(self.STAGE, "<stage>", "exec")
        exec(set_up, self.scope)

    def advance(self, settings: dict[str, float], steps: int) -> dict[str, Any]:
        """Take more steps, and return what to draw."""
        self.scope.update(settings, steps=steps)
        exec(self.code, self.scope)
        is_new = not self.stages or self.stages[-1][0] != settings
        # Two runs that share their generator are the same as one of both their lengths.
        self.stages.append((settings, steps + (0 if is_new else self.stages.pop()[1])))
        result = eval(self.RESULT, self.scope)
        return self.view(is_new) | {"recipe": self.recipe(), "result": result}

    def view(self, has_new_settings: bool) -> dict[str, Any]:
        raise NotImplementedError

    def recipe(self) -> str:
        names = ", ".join([*self.stages[0][0], "steps"])
        rows = [(*settings.values(), steps) for settings, steps in self.stages]
        listing = textwrap.fill(f"stages = {rows}", 80, subsequent_indent="    ")
        loop = f"for {names} in stages:\n{textwrap.indent(self.STAGE, '    ')}"
        return f"{self.set_up}\n{listing}\n{loop}print({self.RESULT})\n"


class Wells(Scene):
    """One chain and a ladder of four, at equal cost, on an energy of one variable."""

    GRID, EDGES = np.linspace(-2, 2, 401), np.linspace(-2, 2, 81)
    SET_UP = """from math import *

{imports}f = mc.landscapes.height  # the report's function
rng, other_rng = np.random.default_rng({seed}).spawn(2)


def energy(x):
    return ({formula}) if -2 <= x <= 2 else inf


def move(x, rng):
    return x + step * (2 * rng.random() - 1)


problem = mc.Problem(start=-1.75, energy=energy, move=move)
one, four = -1.75, [-1.75] * 4"""
    STAGE = """alone = mc.metropolis(problem, T, 4 * steps, start=one, seed=rng, record_every=4)
ladder = mc.temper(
    problem, steps, temperatures=[T, 2 * T, 4 * T, 8 * T], starts=four,
    seed=other_rng, record_every=1,
)
one, four = alone.final_states[0], ladder.final_states
"""
    RESULT = 'f"x = {one:.6f} alone, and {four[0]:.6f} with swaps"'

    def __init__(self, seed: int, formula: str) -> None:
        formula = ast.unparse(ast.parse(formula.replace("^", "**").strip(), "formula", "eval"))
        super().__init__(self.SET_UP.format(imports=IMPORTS, seed=seed, formula=formula))
        self.energies = np.array([self._energy(x) for x in self.GRID.tolist()])
        self.counts = np.zeros((2, len(self.EDGES) - 1))

    def _energy(self, x: float) -> float:
        try:
            energy = float(self.scope["energy"](x))
        except (ArithmeticError, ValueError, TypeError) as error:
            raise ValueError(f"The energy must be a number at x = {x:.3g} too: {error}") from None
        if not energy > -np.inf:
            raise ValueError(f"The energy is {energy} at x = {x:.3g}")
        return energy

    def view(self, has_new_settings: bool) -> dict[str, Any]:
        self.counts *= not has_new_settings
        runs = self.scope["alone"], self.scope["ladder"]
        self.counts += [np.histogram(run.states[0, 1:], self.EDGES)[0] for run in runs]
        weights = np.exp(-(self.energies - self.energies.min()) / self.scope["T"])
        areas = self.counts.sum(axis=1, keepdims=True) * np.diff(self.EDGES)
        return {
            "energies": self.energies.tolist(),
            "exact": (weights / np.trapezoid(weights, self.GRID)).tolist(),
            "histograms": (self.counts / areas).tolist(),
            "chains": [[self.scope["one"]], self.scope["four"]],
        }


class Tour(Scene):
    """A tour at a temperature that is given in units of the edge of a good tour."""

    SET_UP = """{imports}rng = np.random.default_rng({seed})
cities = {cities}
problem, tour = mc.tsp.problem(cities, {move!r}), rng.permutation(len(cities))
edge = cities.length(problem.start) / len(cities)"""
    STAGE = """\
run = mc.metropolis(problem, T * edge, steps, start=tour, seed=rng, record_every=steps)
tour = run.final_states[0]
"""
    RESULT = 'f"length {cities.length(tour):.6g}"'

    def __init__(self, seed: int, move: str, points: Any = None, file: str | None = None) -> None:
        cities = "mc.tsp.report_cities()"
        if file:
            cities = f"mc.tsp.read({file!r})"
            if len(found := mc.tsp.read(file)) > MOST_CITIES or not found.has_points:
                raise ValueError(f"The page needs places for 1 to {MOST_CITIES:,} cities")
        elif points:
            cities = textwrap.fill(f"mc.tsp.Cities({points})", 72, subsequent_indent="    ")
        super().__init__(self.SET_UP.format(imports=IMPORTS, seed=seed, cities=cities, move=move))

    def view(self, has_new_settings: bool) -> dict[str, Any]:
        cities = self.scope["cities"]
        points = cities.points[self.scope["tour"]]
        if cities.metric in ("great-circle", "GEO"):  # east and north, as on a map
            points = points[:, ::-1] * [np.cos(np.radians(points[:, 0].mean())), 1]
        if points.min() < 0 or points.max() > 1:
            middle = (points.min(axis=0) + points.max(axis=0)) / 2
            points = 0.5 + 0.96 * (points - middle) / (np.ptp(points, axis=0).max() or 1)
        return {"points": points.tolist(), "wraps": cities.metric == "torus"}

    def saved(self) -> str:
        """The tour, as the text of a CSV file."""
        mc.tsp.write_tour("/tmp/tour.csv", self.scope["cities"], self.scope["tour"])
        return Path("/tmp/tour.csv").read_text("utf-8")


class Ising(Scene):
    """The ferromagnet on a square lattice whose sides are joined."""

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
    STAGE = """run = mc.metropolis(problem, T, steps, start=spins, seed=rng, record_every=steps)
spins = run.final_states[0]
"""
    RESULT = 'f"magnetization {spins.mean():.4f}, energy per spin {energy(spins) / SIDE**2:.4f}"'

    def __init__(self, seed: int) -> None:
        super().__init__(self.SET_UP.format(imports=IMPORTS, seed=seed))

    def view(self, has_new_settings: bool) -> dict[str, Any]:
        return {"spins": (self.scope["spins"] > 0).tolist()}


running: dict[str, Any] = {}


def begin(scene: str, **options: Any) -> None:
    running[scene] = globals()[scene](**options)


def advance(scene: str, settings: dict[str, float], steps: int) -> Any:
    return running[scene].advance(settings, steps)


def save(scene: str) -> Any:
    return running[scene].saved()


def store(name: str, data: list[int]) -> None:
    """Put a reader's file in the worker's own folder, which exists only in memory."""
    Path(Path(name).name).write_bytes(bytes(data))
