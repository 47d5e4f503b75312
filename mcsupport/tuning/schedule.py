"""The default schedule of ``anneal``: quench, reheat as far as there is time for, cool, quench.

Heat is measured by the *odds* that an uphill proposal is accepted, and turned into a temperature
afresh at each stage. docs/temperatures.md gives the steps in words. The constants were chosen on
the problems that benchmarks/problems.py marks for development.
"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mcsupport.arguments import Floats
from mcsupport.engine.job import Job
from mcsupport.tuning.costs import SIZES, Costs, Stretch, largest, take_stretch

STAGES = 100
OPENING, LONG_OPENING, FEW_GAINS = 10, 25, 10  # stages of quench; more, if it has had few successes
CLOSING, SMOOTH_CLOSING = 6, 20  # stages of the last quench, at least
MEMORY = 200  # proposals: a stage of this many halves the weight of the earlier ones
HOTTEST = 0.5  # odds: by then single moves can rearrange any state
MELT_ODDS, SHORTEST_MELT, WORTH_A_MELT = 4, 20, 0.003  # odds; steps; the least odds that need one
FIRST_WARMTH, WARMING = 0.002, 2.5  # odds, and their factor for each stage
# How far reheating goes, as a share of the way up to the melted energy, and by what factor the
# odds then fall. Without level moves, much of the height is mere vibration, and freezing is early.
WITH_LEVEL_MOVES, WITHOUT_LEVEL_MOVES, RARE = (0.1, 15), (0.5, 3), 1e-3
AT_LEISURE = 0.3  # the share in a run that is hundreds of times as long as its quench
PLUNGE = 2  # further e-foldings of the odds, toward the end
# Counting can cost half as much as a step. While cooling, a stage counts only this many proposals,
# or as many as hold this many accepted climbs.
FEWEST_WATCHED, WATCHED_CLIMBS = 2000, 200

# Where moves are small beside the hills, costs grow as the chain climbs. Then it needs more heat.
COST_GROWTH, MOST_LEVEL, SETTLED = 1.5, 0.05, 0.3
HEATING, CAPACITY_DROP, LAST_HEATING = 4, 4, 40  # two factors, and a stage
BOOST = 16  # of the odds: the whole run diffuses much farther than the stage that set the limit
SMOOTH_END = 10  # odds: colder than this, a quench finds the bottom of a smooth well sooner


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
    largest_capacity: float = 0
    halfway_energy: float = 0  # of the quench
    may_be_smooth: bool = False
    ceiling: float = 0  # the energy at which reheating stops
    height: float = 0
    warmth: float = 0  # the odds while reheating
    first_odds: float = 0  # of the cooling, and until then the most that there is time for
    fall: float = 1
    first_stage: int = 0
    last_stage: int = 0

    def take_over(self, job: Job, options: dict[str, Any]) -> None:
        """Begin the job's run."""
        job.tuner = self
        later = [math.nan] * (STAGES - 1) * (job.account.steps != 0)
        job.begin_final([job.form.start], [0, *later], watched=True, **options)

    def steer(self, job: Job) -> None:
        simulation = job.simulation
        if steps := simulation.step - self.step:
            stretch = take_stretch(simulation, steps)
            self.largest_fall = max(self.largest_fall, largest(stretch.downhill))
            if self.phase != "melt":  # that stage is undone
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
        relaxation = self._relaxation_time(step, weighted=level < MOST_LEVEL)
        # Any state can bear heat if its quench was over long ago, and one that was mended quickly
        # can even in a short run. Level moves count against both: they keep a quench improving.
        for_time = (step / relaxation / (5.5 + 35 * level)) ** 6 / 4
        for_speed = 0.4 * min((gains + 1) / relaxation, 1) ** 3 / (1 + 100 * level) ** 2
        self.first_odds = min(for_time + for_speed, HOTTEST)
        self.height, self.fall = WITH_LEVEL_MOVES if level > RARE else WITHOUT_LEVEL_MOVES
        if self.gain_steps.sum() <= 0.6 * gains * step / stage:  # nearly all in the first stage
            self.height = max(self.height, AT_LEISURE)
        self.last_stage = int(STAGES - max(CLOSING, 2 * stage * relaxation / step))
        has_settled = self.halfway_energy - energy < SETTLED * costs.temperature(1)
        self.may_be_smooth = bool(has_settled and level < MOST_LEVEL)
        simulation.plan = simulation.plan._replace(strict_rungs=0)  # from here the heat is ours
        worth_it = self.may_be_smooth or self.first_odds > WORTH_A_MELT
        if worth_it and step - self.step >= SHORTEST_MELT:
            self.phase, self.ceiling = "melt", float(energy)
            return costs.temperature(MELT_ODDS)
        return self._begin_cooling(job, stretch)

    def _relaxation_time(self, step: int, weighted: bool) -> float:
        """The mean step of the quench's gains.

        If ``weighted``, all but the largest tenth count by their size, so that the endless
        polishing of a continuous state does not pass for progress.
        """
        if not self.gains.any():
            return step / 50  # the start was a minimum already
        gains = self.gains.sum()
        large = SIZES[self.gains.cumsum().searchsorted(0.9 * gains) if weighted else 0]
        weights = np.minimum(SIZES, large) / large
        mean = self.gain_steps @ weights / (self.gains @ weights)
        # One more gain is imagined at half time, so that a few early ones prove nothing.
        return float((gains * mean + step / 2) / (gains + 1))

    def _melt(self, job: Job, stretch: Stretch) -> float:
        """One very hot stage has shown how high the energy goes, and whether costs grow there."""
        cold, hot = (Costs(counts, self.largest_fall) for counts in (self.uphill, stretch.uphill))
        if (
            self.may_be_smooth
            and hot
            and hot.temperature(0.25) > COST_GROWTH * cold.temperature(0.25)
        ):
            self.phase, self.first_odds = "climb", BOOST * MELT_ODDS
            return self._climb(job, stretch)
        self.ceiling += self.height * max(stretch.mean - self.ceiling, stretch.spread)
        job.return_to_best()
        self.phase, self.warmth = "warm", min(FIRST_WARMTH, self.first_odds)
        return cold.temperature(self.warmth)

    def _warm(self, job: Job, stretch: Stretch) -> float:
        """Raise the odds until the energy reaches the ceiling, or there is no time for more."""
        latest = (stretch.mean + job.simulation.chains.energies[0]) / 2
        if max(stretch.mean, latest) > self.ceiling:
            self.first_odds = self.warmth / math.sqrt(WARMING)
        if WARMING * self.warmth > self.first_odds:
            return self._begin_cooling(job, stretch)
        self.warmth *= WARMING
        return Costs(self.uphill, self.largest_fall).temperature(self.warmth)

    def _climb(self, job: Job, stretch: Stretch) -> float:
        """On smooth hills, heat for as long as the energy's fluctuations keep up."""
        capacity, costs = (
            stretch.capacity(self.temperature),
            Costs(stretch.uphill, self.largest_fall),
        )
        self.largest_capacity = max(self.largest_capacity, capacity)
        keeps_up = capacity > self.largest_capacity / CAPACITY_DROP
        if costs and keeps_up and job.simulation.stage < LAST_HEATING:
            self.first_odds = BOOST * costs.odds(self.temperature)
            return HEATING * self.temperature
        self.fall, self.last_stage = self.first_odds / SMOOTH_END, STAGES - SMOOTH_CLOSING
        return self._begin_cooling(job, stretch)

    def _begin_cooling(self, job: Job, stretch: Stretch) -> float:
        self.phase, self.first_stage = "cool", job.simulation.stage
        return self._cool(job, stretch)

    def _cool(self, job: Job, stretch: Stretch) -> float:
        simulation = job.simulation
        stage, costs = simulation.stage, Costs(self.uphill, self.largest_fall)
        if stage >= self.last_stage + CLOSING // 2:  # the chain has had time to settle where it is
            self.phase = "polish"
            job.return_to_best()
        if stage >= self.last_stage:
            return 0
        done = (stage - self.first_stage) / (self.last_stage - self.first_stage)
        odds = self.first_odds / self.fall**done * math.exp(-PLUNGE * done**2)
        watched = int(max(FEWEST_WATCHED, WATCHED_CLIMBS / max(odds, 1e-12)))
        simulation.plan = simulation.plan._replace(watch_until=simulation.step + watched)
        return costs.temperature(odds) if costs else self.temperature

    def _polish(self, job: Job, stretch: Stretch) -> float:
        return 0
