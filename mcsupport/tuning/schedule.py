"""The default schedule of ``anneal``: quench, reheat as far as there is time for, cool, quench.

Heat is measured by the *odds* that an uphill proposal is accepted, and turned into a temperature
afresh at each stage. docs/temperatures.md gives the steps in words. The constants were chosen on
the problems of benchmarks/problems/development.py.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from mcsupport.arguments import Floats
from mcsupport.engine.job import Job
from mcsupport.states import numbers_in, varies_continuously
from mcsupport.tuning.costs import SIZES, Costs, Stretch, largest, take_stretch
from mcsupport.tuning.relaxation import bearable_odds, relaxation_time

STAGES = 100
OPENING, LONG_OPENING, FEW_GAINS = 10, 25, 10  # stages of quench; more, if it has had few successes
CLOSING, LEVEL_CLOSING = 6, 12  # stages of the last quench; more of them, if level moves abound
MEMORY = 200  # proposals: a stage of this many halves the weight of the earlier ones
HOTTEST = 0.5  # odds: by then single moves can rearrange any state
MELT_ODDS, SHORTEST_MELT, WORTH_A_MELT = 4, 20, 0.003  # odds; steps; the least odds that need one
FIRST_WARMTH, WARMING = 0.002, 2.5  # odds, and their factor for each stage
# How far reheating goes, as a share of the way up to the melted energy, and by what factor the
# odds then fall. Without level moves, much of the height is mere vibration, and freezing is early.
WITH_LEVEL_MOVES, WITHOUT_LEVEL_MOVES = (0.1, 15), (0.5, 3)
RARE, FEW, ABUNDANT = 1e-3, 0.05, 0.3  # level moves, as a share of all
AT_LEISURE = 0.3  # the share in a run that is hundreds of times as long as its quench
PLUNGE = 2  # further e-foldings of the odds, toward the end
# Counting can cost half as much as a step. While cooling, a stage counts only this many proposals,
# or as many as hold this many accepted climbs.
FEWEST_WATCHED, WATCHED_CLIMBS = 2000, 200

# A continuous state can be trapped while half of its moves are accepted, since a hill may be many
# moves wide. If its quench has settled, the run first explores, to measure the hills.
SETTLED = 0.3  # the fall in the second half of the quench, in typical costs
EXPLORING, EXPLORING_HEAT = 6, 15  # stages; their temperature, in heights of a hill
HILL_HEAT, HILL_FALL = 3, 4  # the same for the first stage of cooling, and the factor that it falls
FEW_COORDINATES = 3  # more heat for those: even a hot walk passes through their best minimum
HILL_CLOSING = 18  # stages
MOST_GROWTH = 1e4  # of the costs: between ever steeper walls there is no other limit


def _no_counts() -> Floats:
    return np.zeros(len(SIZES))


@dataclass
class ScheduleTuner:
    """Gives each stage its temperature when the run reaches it. Each phase is a method."""

    phase: str = "quench"
    step: int = 0  # at which the last stage began
    temperature: float = 0
    uphill: Floats = field(default_factory=_no_counts)  # [bin] recent proposals
    gains: Floats = field(default_factory=_no_counts)  # [bin] the quench's successes
    gain_steps: Floats = field(default_factory=_no_counts)  # [bin] the sum of their step numbers
    largest_fall: float = 0
    halfway_energy: float = 0  # of the quench
    has_settled: bool = False
    hot_uphill: Floats = field(default_factory=_no_counts)  # [bin] recent proposals, if exploring
    typical_cost: float = 0  # of an uphill move from the quenched state
    growth: float = 0  # of that, while exploring
    ceiling: float = 0  # the energy at which reheating stops
    height: float = 0
    warmth: float = 0  # the odds while reheating
    first_odds: float = 0  # of the cooling, and until then the most that there is time for
    fall: float = 1
    first_stage: int = 0
    last_stage: int = 0

    def steer(self, job: Job) -> None:
        simulation = job.simulation
        if steps := simulation.step - self.step:
            stretch = take_stretch(simulation, steps)
            self.largest_fall = max(self.largest_fall, largest(stretch.downhill))
            if self.phase not in ("melt", "explore"):  # those say nothing about the cold state
                watched = min(steps, max(simulation.plan.watch_until - self.step, 1))
                self.uphill *= 0.5 ** min(steps / MEMORY, 1)
                self.uphill += stretch.uphill * (steps / watched)
            self.temperature = getattr(self, f"_{self.phase}")(job, stretch)
            self.step = simulation.step
        for row in simulation.plan.temperatures[: simulation.stage + 1][::-1]:
            if not math.isnan(row[0]):
                break
            row[0] = self.temperature  # a very short run passes several stages at once

    def _quench(self, job: Job, stretch: Stretch) -> float:
        """Go downhill, and judge from how soon that ends how much heat there is time for."""
        simulation, costs = job.simulation, Costs(self.uphill, self.largest_fall)
        step, stage, energy = simulation.step, simulation.stage, simulation.chains.energies[0]
        self.gains = self.gains + stretch.downhill
        self.gain_steps = self.gain_steps + stretch.downhill * (self.step + step) / 2
        gains = float(self.gains.sum())
        if stage <= OPENING // 2:
            self.halfway_energy = float(energy)
        if not costs or stage < (OPENING if gains >= FEW_GAINS else LONG_OPENING):
            return 0

        level = max(int(simulation.tally.accepted[0]) - gains, 0) / step  # moves that cost nothing
        continuous = varies_continuously(job.form.start, simulation.states()[0])
        by_size = 0 if level > FEW else 1 if continuous else 0.5
        relaxation = relaxation_time(self.gains, self.gain_steps, step, by_size)
        self.first_odds = min(bearable_odds(step, relaxation, gains, level, continuous), HOTTEST)
        self.height, self.fall = WITH_LEVEL_MOVES if level > RARE else WITHOUT_LEVEL_MOVES
        if self.gain_steps.sum() <= 0.6 * gains * step / stage:  # nearly all in the first stage
            self.height = max(self.height, AT_LEISURE)
        closing = CLOSING + LEVEL_CLOSING * min(level / ABUNDANT, 1)
        relaxations = 6 if continuous else 2  # that the last quench is to last: digits come slowly
        self.last_stage = int(STAGES - max(closing, relaxations * stage * relaxation / step))
        self.typical_cost = costs.temperature(1)
        late_fall = self.halfway_energy - energy
        self.has_settled = bool(late_fall < SETTLED * self.typical_cost and level < FEW)
        simulation.plan = simulation.plan._replace(strict_rungs=0)  # from here the heat is ours
        worth_it = self.has_settled or self.first_odds > WORTH_A_MELT
        if worth_it and step - self.step >= SHORTEST_MELT:
            self.phase, self.ceiling = "melt", float(energy)
            return costs.temperature(MELT_ODDS)
        return self._begin_cooling(job, stretch)

    def _melt(self, job: Job, stretch: Stretch) -> float:
        """One very hot stage has shown how high the energy goes."""
        if self.has_settled and varies_continuously(job.form.start, job.simulation.states()[0]):
            self.phase, self.first_stage = "explore", job.simulation.stage
            return self._explore(job, stretch)
        return self._begin_warming(job, stretch)

    def _explore(self, job: Job, stretch: Stretch) -> float:
        """Roam, far hotter than the hills seen so far, and see by how much the costs grow."""
        simulation = job.simulation
        kept = max(1 - (simulation.step - self.step) / MEMORY, 0)
        self.hot_uphill = kept * self.hot_uphill + stretch.uphill
        hot = Costs(self.hot_uphill, self.largest_fall)
        self.growth = min(hot.temperature(1) / self.typical_cost, MOST_GROWTH) if hot else 0
        if simulation.stage < self.first_stage + EXPLORING:
            return EXPLORING_HEAT * self._hill_height()
        if self.growth >= 1:
            self.phase, self.first_stage = "descend", simulation.stage
            job.account.cooling_from = simulation.stage
            self.last_stage = STAGES - HILL_CLOSING
            simulation.plan = simulation.plan._replace(watch_until=0)
            return self._descend(job, stretch)
        fractions, _ = np.modf(numbers_in(simulation.states()[0]))
        if not fractions.any():  # whole numbers with no hills among them are mere names
            return self._begin_warming(job, stretch)
        self.first_odds = max(MELT_ODDS * self.growth**2, HOTTEST)  # any hills are one move high
        self.fall /= 2  # and once they can't be crossed, colder stages are of no use
        job.return_to_best()
        return self._begin_cooling(job, stretch)

    def _hill_height(self) -> float:
        """On the side of a bowl the slope, and so a move's cost, goes as the root of the height."""
        return self.typical_cost * max(self.growth, 1) ** 2

    def _descend(self, job: Job, stretch: Stretch) -> float:
        """Cool slowly past the height of the hills, and late in the day past any smaller ones."""
        if job.simulation.stage >= self.last_stage:
            return self._begin_cooling(job, stretch)
        done = self._share_done(job)
        fall = HILL_FALL**done * self.growth ** (2 * done**6)
        heat = HILL_HEAT * (1 + FEW_COORDINATES / job.form.size**2)
        return float(heat * self._hill_height() / fall)

    def _begin_warming(self, job: Job, stretch: Stretch) -> float:
        self.ceiling += self.height * max(stretch.mean - self.ceiling, stretch.spread)
        job.return_to_best()
        self.phase, self.warmth = "warm", min(FIRST_WARMTH, self.first_odds)
        return Costs(self.uphill, self.largest_fall).temperature(self.warmth)

    def _warm(self, job: Job, stretch: Stretch) -> float:
        """Raise the odds until the energy reaches the ceiling, or there is no time for more."""
        latest = (stretch.mean + job.simulation.chains.energies[0]) / 2
        if max(stretch.mean, latest) > self.ceiling:
            self.first_odds = self.warmth / math.sqrt(WARMING)
        if WARMING * self.warmth > self.first_odds:
            return self._begin_cooling(job, stretch)
        self.warmth *= WARMING
        return Costs(self.uphill, self.largest_fall).temperature(self.warmth)

    def _begin_cooling(self, job: Job, stretch: Stretch) -> float:
        self.phase, self.first_stage = "cool", job.simulation.stage
        job.account.cooling_from = job.account.cooling_from or self.first_stage
        return self._cool(job, stretch)

    def _cool(self, job: Job, stretch: Stretch) -> float:
        simulation = job.simulation
        stage, costs = simulation.stage, Costs(self.uphill, self.largest_fall)
        if stage >= self.last_stage + CLOSING // 2:  # the chain has had time to settle where it is
            self.phase = "polish"
            job.return_to_best()
        if stage >= self.last_stage:
            return 0
        done = self._share_done(job)
        odds = self.first_odds / self.fall**done * math.exp(-PLUNGE * done**2)
        watched = int(max(FEWEST_WATCHED, WATCHED_CLIMBS / max(odds, 1e-12)))
        simulation.plan = simulation.plan._replace(watch_until=simulation.step + watched)
        return costs.temperature(odds) if costs else self.temperature

    def _polish(self, job: Job, stretch: Stretch) -> float:
        return 0

    def _share_done(self, job: Job) -> float:
        return (job.simulation.stage - self.first_stage) / (self.last_stage - self.first_stage)
