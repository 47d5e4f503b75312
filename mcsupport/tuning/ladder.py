"""The default ladder of ``temper``: one chain finds the two ends, and swap rates space the rungs.

docs/temperatures.md gives the steps in words.
"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mcsupport import ladders
from mcsupport.arguments import Floats
from mcsupport.engine.job import Job
from mcsupport.engine.records import room_for_chains
from mcsupport.tuning import ends
from mcsupport.tuning.costs import Costs, largest, take_stretch

MOST_RUNGS, USUAL_RUNGS = 200, 8
SURVEY, CLIMB = 3, 2  # what all the visits may cost, and those on the way up, in units of `steps`
VISIT, SHORTEST = 1 / 12, 40  # the length of a visit, in those units, and in steps
ROUNDS = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2)  # the length of each, in those units
FIRST_ODDS = 0.25  # of an uphill move, at the first visit
SWAP_RATE, CLOSE_ENOUGH = 0.45, 0.04
THAWED = 0.6  # the spread of the coldest rung's energy, over its temperature
MUCH_HEAT = 0.03  # left below the ladder, as a share of that within it
SHORT_LADDER = (
    "The ladder stops above the temperature at which the problem freezes, since replicas would have"
    " had no time to go colder and return. For colder samples, run longer or give coldest=. For one"
    " low state, use anneal."
)


@dataclass
class LadderTuner:
    """Settles, climbs, descends, spaces the rungs, and then begins the real run."""

    coldest: float | None
    swap_every: int
    cooling: Floats  # [stage] the factors by which the final ladder is multiplied
    options: dict[str, Any]  # of the final simulation
    most_rungs: int = MOST_RUNGS
    phase: str = "settle"
    visits: list[ends.Visit] = field(default_factory=list)  # coldest first
    first_state: Any = None  # of the present visit
    largest_fall: float = 0
    looked_frozen: bool = False  # at the cold end, which is then ours to lower
    rounds: int = 0

    def take_over(self, job: Job) -> None:
        """Begin the job's tuning. Records that could never fit are refused first."""
        steps, recording = job.account.steps, map(self.options.get, ["record_every", "keep_states"])
        _, room = room_for_chains(job.form, steps, SURVEY, *recording)
        job.tuner, self.most_rungs = self, min(room, MOST_RUNGS)
        self._visit(job, job.form.start, self.coldest or 0, 2 if steps is None else None)

    def steer(self, job: Job) -> None:
        simulation = job.simulation
        if self.phase == "space":
            return self._respace(job)
        temperature, steps = (
            float(simulation.plan.temperatures[0][0]),
            math.ceil(simulation.end / 2),
        )
        stretch = take_stretch(simulation, steps)
        self.largest_fall = max(self.largest_fall, largest(stretch.downhill))
        if simulation.step < simulation.end:  # a visit's first half is not measured
            simulation.plan.temperatures[1][0] = temperature
            return None
        state, costs = simulation.states()[0], Costs(stretch.uphill, self.largest_fall)
        if self.phase == "settle":  # a chain that is still falling has only its falls to show
            costs = costs or Costs(stretch.downhill, self.largest_fall)
            return self._settled(job, state, temperature, costs)

        visit = ends.measured(temperature, self.first_state, state, stretch, costs, steps)
        self.visits.insert(len(self.visits) if self.phase == "climb" else 0, visit)
        if self.phase == "climb":
            if self._has_room(job, CLIMB) and not ends.is_hot_enough(self.visits):
                return self._visit(job, state, 2 * temperature)
            self.phase = "descend"
        lowest = self.visits[0]
        lower = lowest["temperature"] / 2
        done = 2 * lower <= self.coldest if self.coldest else ends.is_cold_enough(self.visits)
        if done or not self._has_room(job, SURVEY):
            return self._first_ladder(job)
        if visit is lowest and visit["small_moves"]:  # skip any gap down to the finer costs
            lower = min(lower, costs.temperature(costs.odds(temperature) / 2))
        return self._visit(job, lowest["state"], max(lower, self.coldest or 0))

    def _settled(self, job: Job, state: Any, temperature: float, costs: Costs) -> None:
        if job.account.steps is None and 4 * job.simulation.end < self._visit_length(job):
            self._visit(job, state, temperature, 4 * job.simulation.end)  # the pace is not yet sure
        elif costs:
            self.phase = "climb"
            self._visit(job, state, max(costs.temperature(FIRST_ODDS), temperature))
        elif self._has_room(job, 1):
            self._visit(job, state, temperature)
        else:  # as far as we can see, every temperature is the same
            self._begin_final(job, np.array([self.coldest or 1.0]), [state])

    def _first_ladder(self, job: Job) -> None:
        visits = self.visits
        visited = np.array([visit["temperature"] for visit in visits])
        cold, hot = ends.span(visits, max(self._steps(job), 1))
        if self.coldest or not self.options["samples"]:
            cold = self.coldest or visited[0]
        elif ends.share_of_heat_below(visits, cold, hot) > MUCH_HEAT:
            job.account.advice = SHORT_LADDER
        is_ours = not self.coldest and cold == visited[0]
        self.looked_frozen = bool(is_ours and visits[0]["capacity"] < ends.FROZEN)
        grid = cold * np.geomspace(1, max(hot / cold, 2), 50)
        lengths = ends.thermodynamic_lengths(visits, grid)
        rungs = round(lengths.sum() / ladders.separations([SWAP_RATE])[0]) + 1
        ladder, self.phase = ladders.respaced(grid, lengths, self._allowed(job, rungs)), "space"
        self._round(job, ladder, _nearest([visit["state"] for visit in visits], visited, ladder))

    def _respace(self, job: Job) -> None:
        simulation = job.simulation
        ladder, rates = np.array(simulation.plan.temperatures[0]), simulation.swap_rates()
        rungs = ladders.rungs_needed(rates, SWAP_RATE)
        if abs(rates.mean() - SWAP_RATE) < CLOSE_ENOUGH:
            rungs = len(ladder)  # a new rung begins as a copy, and needs time to part from it
        respaced = ladders.equal_rejection(ladder, rates, self._allowed(job, rungs))
        # A chain that was merely trapped looked frozen, until swaps handed it other states.
        energies = simulation.log.energies[: simulation.step // simulation.plan.record_every, 0]
        spread = math.hypot(*(energies - energies.mean())) / math.sqrt(len(energies))  # no overflow
        if self.looked_frozen and self.rounds < len(ROUNDS) and spread > THAWED * ladder[0]:
            respaced = np.append(ladder[0] / 2, respaced[: self.most_rungs - 1])
        self._round(job, respaced, _nearest(simulation.states(), ladder, respaced))

    def _round(self, job: Job, ladder: Floats, states: list[Any]) -> None:
        steps = self._steps(job, len(ladder))
        left = steps - math.ceil(self._spent(job) / len(ladder))
        if self.rounds == len(ROUNDS) or left < SHORTEST:
            return self._begin_final(job, ladder, states)
        length = min(max(int(ROUNDS[self.rounds] * steps), SHORTEST), left)
        self.rounds += 1
        interval, strict = max(min(self.swap_every, length // 100), 1), int(bool(self.coldest))
        return job.begin(
            states,
            ladder,
            length,
            swap_every=interval,
            record_every=length // SHORTEST,
            strict_rungs=strict,
        )

    def _begin_final(self, job: Job, ladder: Floats, states: list[Any]) -> None:
        strict = int(bool(self.coldest) and len(self.cooling) == 1)
        job.begin_final(states, np.outer(self.cooling, ladder), strict_rungs=strict, **self.options)
        job.tuner = None

    def _visit(self, job: Job, state: Any, temperature: float, steps: int | None = None) -> None:
        self.first_state, steps = state, steps or self._visit_length(job)
        options = {
            "record_every": steps or 1,
            "strict_rungs": int(temperature == (self.coldest or 0)),
            "adapts": temperature > 0,  # in a quench, a move would shrink and hide all real costs
        }
        job.begin([state], [temperature, math.nan], steps, watched=True, **options)

    def _visit_length(self, job: Job) -> int:
        steps = self._steps(job)
        return max(int(VISIT * steps), min(SHORTEST, steps // 3))

    def _has_room(self, job: Job, budget: int) -> bool:
        length = self._visit_length(job)
        return length > 0 and self._spent(job) + length <= budget * self._steps(job)

    def _allowed(self, job: Job, rungs: int) -> int:
        """The run must have enough rungs to cost as much as its tuning has."""
        fewest = math.ceil(job.proposals / job.account.steps) if job.account.steps else 2
        return min(max(rungs, fewest, 2), self.most_rungs)

    def _steps(self, job: Job, rungs: int = USUAL_RUNGS) -> int:
        """The steps of the final run. Under a clock, it is to have half of the time."""
        steps = job.account.steps
        return int(job.account.seconds / 2 / job.pace / rungs) if steps is None else steps

    def _spent(self, job: Job) -> float:
        """Proposals so far. Under a clock, as many as the time would buy at the present pace."""
        return job.account.elapsed / job.pace if job.account.steps is None else job.proposals


def _nearest(states: list[Any], old: Floats, new: Floats) -> list[Any]:
    """For each new temperature, the state of the nearest old one."""
    # The nudge keeps rounding from deciding for a temperature that is exactly between two.
    return [states[k] for k in np.abs(np.log(1.001 * new[:, None] / old)).argmin(axis=1)]
