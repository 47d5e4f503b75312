"""The default schedule of ``anneal`` for ``continuous``: quench, then reheat and cool in cycles.

The usual schedule steers by the share of moves accepted, which says nothing about a move that
adapts to keep that share constant. This one steers by the minima at which its cycles end.
"""

import math
from dataclasses import dataclass, field
from typing import Any

from mcsupport.arguments import Floats
from mcsupport.engine.job import Job
from mcsupport.tuning.costs import Costs, largest, take_stretch

OPENING, CYCLING = 8, 77  # stages of the 100; the rest polish the best state
MOST_CYCLES, SHORTEST_CYCLE = 8, 300  # the second in steps for each variable
COOLING, FALL = 0.7, 10  # the share of a cycle before its quench, and the factor that it cools by
FIRST_HEAT = 0.7  # the quantile of the quench's uphill costs at which the first cycle begins
SAME_MINIMUM, REHEATING = 1e-3, 4  # a gap in energy over the temperature; a factor
FEWEST_STEPS = 100  # for each variable: a shorter run has no time to recover from heat
LOOKS = 87, 93, 99  # the stages at which the polish is looked at
CREEPING, SLOWING = 1e-5, 10  # a share of a variable's range; a factor in the energy's fall
STILL_FALLING = (
    "The energy was still falling at the end, so this is not yet the bottom of its valley. Run ten"
    " times as long, or go on down with mc.metropolis(problem, 0, steps, start=run.best_state)."
)


@dataclass
class CycleTuner:
    """Gives each stage its temperature when the run reaches it."""

    hot: float = 0  # at the beginning of this cycle
    lowest: float = math.inf  # of the energies at which cycles ended
    length: int = 0  # of a cycle, in stages
    next_stage: int = 1
    looks: list[tuple[Any, float]] = field(default_factory=list)  # states, and their energies

    def steer(self, job: Job) -> None:
        stage, self.next_stage = self.next_stage, self.next_stage + 1
        temperature = self._temperature(job, stage - OPENING) if stage >= OPENING else 0
        job.simulation.plan.temperatures[stage][0] = temperature
        if stage in LOOKS:
            self.looks.append((job.simulation.states()[0], job.simulation.chains.energies[0]))
            if len(self.looks) == len(LOOKS) and self._is_still_falling(job.form.problem.data):
                job.account.advice = STILL_FALLING

    def _is_still_falling(self, box: Floats) -> bool:
        """Near the bottom the point comes to rest, or else the energy's fall dies away fast."""
        (_, first), (earlier, second), (later, third) = self.looks
        is_moving = (abs(later - earlier) > CREEPING * (box[1] - box[0])).any()
        # In a short run, the time between looks is too brief to give every variable its turn.
        died_away = (first - second) / SLOWING if self.length else 0
        return bool(is_moving and second - third > max(died_away, 1e-9 * abs(third)))

    def _temperature(self, job: Job, stage: int) -> float:
        simulation = job.simulation
        if stage == 0:
            steps = simulation.step / OPENING * CYCLING / job.form.size
            cycles = min(max(int(steps / SHORTEST_CYCLE), 1), MOST_CYCLES)
            self.length = CYCLING // cycles if steps >= FEWEST_STEPS else 0
        if not self.length:
            return 0
        cycle, within = divmod(stage, self.length)
        if cycle >= CYCLING // self.length:
            is_over = (cycle, within) == (CYCLING // self.length, 0)
            if is_over and simulation.chains.energies[0] > simulation.tally.best_energy[0]:
                job.return_to_best()
            return 0
        if within == 0:
            self._reheat(job)
        warm = round(COOLING * self.length)
        return float(self.hot / FALL ** (within / (warm - 1))) if within < warm else 0

    def _reheat(self, job: Job) -> None:
        """Heat to half the gap between two minima, to choose between them; or more, if stuck."""
        energy = float(job.simulation.chains.energies[0])
        gap, self.lowest = abs(energy - self.lowest), min(energy, self.lowest)
        if self.hot:
            hotter = REHEATING * self.hot
            self.hot = hotter if gap < SAME_MINIMUM * self.hot else min(gap / 2, hotter)
        else:
            stretch = take_stretch(job.simulation, job.simulation.step)
            if costs := Costs(stretch.uphill, largest(stretch.downhill)):
                self.hot = float(costs.sizes[costs.weights.cumsum().searchsorted(FIRST_HEAT)])
