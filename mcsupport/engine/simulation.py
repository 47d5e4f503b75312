"""One set of chains on its way through one plan. It can be paused, stored and continued."""

import bisect
import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from mcsupport.arguments import Floats, Ints
from mcsupport.diagnostics import burn_in
from mcsupport.engine import observers, records
from mcsupport.engine.adapter import AdaptedProblem
from mcsupport.engine.interrupts import Signals
from mcsupport.engine.records import NEVER, Recording
from mcsupport.kernel import loop
from mcsupport.kernel.loop import Chains, Chunk, Log, Plan, Tally
from mcsupport.kernel.step import EVEN_ODD

LARGE_STATE = 2000  # numbers: beyond this, copying each new best may cost more than a replay
COPY_SECONDS = 3e-10  # per number
TIMED_BURN_IN = 2000  # steps, in a run whose length only the clock will decide
NOTICEABLE = 1e-3  # of the present energies: a smaller drift does no harm


@dataclass
class Simulation:
    """The arguments of the loop, and the step that it has reached."""

    adapted: AdaptedProblem
    rng: Generator
    recording: Recording
    plan: Plan
    chains: Chains
    tally: Tally
    log: Log
    step: int = 0
    chunk_with_best: tuple[Any, ...] | None = None
    examples: Sequence[tuple[Any, Floats]] = ()  # a few states, and what was observed in them

    @classmethod
    def new(
        cls, adapted: AdaptedProblem, rng: Generator, starts: list[Any], temperatures: Floats,
        steps: int | None, *,
        swap_every: int = NEVER, swap_scheme: int = EVEN_ODD, strict_rungs: int = NEVER,
        record_every: int | None = None, keep_states: bool | None = False,
        samples: bool = False, tuning: bool = False, observes: bool = False,
    ) -> Simulation:  # fmt: skip
        """One chain from each start. The rows of ``temperatures[stage, rung]`` share the steps.

        With ``steps=None`` the caller says when the stages end, as it goes. ``samples`` says that
        the records are to be averaged, and ``tuning`` that the tally is to guide the temperatures.
        """
        stages, rungs = temperatures.shape
        recording = records.plan_recording(
            adapted, steps, rungs, samples, record_every, keep_states, observes
        )
        ends = [NEVER if steps is None else steps * (k + 1) // stages for k in range(stages)]
        plan = Plan(
            temperatures=adapted.numbers(temperatures),
            stage_ends=adapted.numbers(ends),
            swap_every=swap_every if rungs > 1 else NEVER,
            swap_scheme=swap_scheme,
            record_every=record_every or recording.first_interval(),
            monitor_every=adapted.size if recording.looks else NEVER,  # a look costs about a sweep
            strict_rungs=int(strict_rungs),
        )
        known = {id(adapted.start): adapted.start_energy}  # counting may be costly
        for state in starts:
            if id(state) not in known:
                known[id(state)] = adapted.problem.count(state)
        energies = [known[id(state)] for state in starts]
        chains = Chains(
            states=adapted.load(starts, energies),
            energies=adapted.numbers(energies),
            headings=adapted.numbers([loop.NOT_STARTED] * rungs),
            replica_at=adapted.numbers(range(rungs)),
            moving=adapted.numbers([0]),
        )
        if samples:
            learning = TIMED_BURN_IN if steps is None else burn_in(steps)
            adapted.limit_learning(chains.states, rungs, learning)
        elif stages == 1 and temperatures.all():  # neither a quench nor an anneal
            adapted.limit_learning(chains.states, rungs, NEVER)  # it learns, but stays symmetric
        tally = _new_tally(adapted, energies, tuning)
        length = min((steps or 0) // plan.record_every + 1, recording.most_records)
        log = records.new_log(adapted, recording, length, rungs, adapted.slots(1))
        rules = adapted.rules
        loop.record(0, 0, temperatures[0], rules.store, chains, log)
        if recording.looks:
            loop.store_all(log.monitored, 0, rules.monitor, chains)
        rules.store(log.best_state, 0, loop.state_of(chains.states, int(np.argmin(energies))))
        simulation = cls(adapted, rng, recording, plan, chains, tally, log)
        simulation._observe(range(1))
        return simulation

    @property
    def rungs(self) -> int:
        return len(self.chains.replica_at)

    @property
    def end(self) -> int:
        return int(self.plan.stage_ends[-1])

    @property
    def stage(self) -> int:
        """The stage of the next step."""
        return bisect.bisect_right(self.plan.stage_ends, self.step)

    def states(self) -> list[Any]:
        """A copy of each rung's state."""
        return [self.adapted.current(self.chains.states, k) for k in self.chains.replica_at]

    def advance(self, stop: int, target: float, signals: Signals, pace: float = 0) -> None:
        """Run on toward the step ``stop``, or to the energy ``target``. An interrupt undoes it all.

        ``pace`` is the expected time of a proposal. It affects only the speed.
        """
        stop = self._make_room(stop)
        # A state may improve about as many times as it has numbers.
        copying, running = (
            COPY_SECONDS * self.adapted.size**2,
            pace * (stop - self.step) * self.rungs,
        )
        replays = self.adapted.can_replay and self.adapted.size > LARGE_STATE and copying > running
        best, best_slot = self.tally.best_energy[0], self.log.best_state[0]
        before = self._snapshot() if replays or not self.adapted.compiled else None
        chunk = Chunk(self.step, self.stage, stop, target, -math.inf if replays else math.inf)
        reached = None
        # Compiled code can't be broken into, but the compiler can: it runs in an empty chunk.
        with signals.breaking_in(not self.adapted.compiled or stop == self.step):
            reached = self._loop(self.plan, self.chains, self.tally, self.rng, chunk)
        if reached is None:
            if not self.adapted.compiled and before:
                self.log.best_state[0] = best_slot
                self.chains, self.tally, self.rng.bit_generator.state = before
            return
        if self.tally.best_energy[0] < best:
            taken = chunk._replace(stop=reached)
            self.chunk_with_best = (*before, taken) if replays and before else None
        every = self.plan.record_every
        self._observe(range(self.step // every + 1, reached // every + 1))
        self.step = reached

    def count_afresh(self, is_wanted: bool) -> None:
        """Clear the histogram of costs. If none is wanted, tell the loop that it has enough."""
        tally = self.tally
        tally.costs[:], tally.climbs[0] = 0, 0 if is_wanted else loop.ENOUGH_CLIMBS
        tally.resolution[0] = self.adapted.precision.change * abs(self.chains.energies[0])

    def has_drifted(self) -> bool:
        """Whether the running energies have parted from a recount of their states."""
        if self.adapted.whole:
            return False  # every energy is a recount
        counted = np.array([self.adapted.problem.count(state) for state in self.states()])
        running = np.take(self.chains.energies, self.chains.replica_at)
        past = np.abs(self.log.energies[: self.step // self.plan.record_every + 1])
        largest = max(np.abs(counted).max(), past[0].max()) or 1
        # Rounding that is slight beside a huge early energy can still swamp the later ones.
        present = max(np.abs(counted).max(), np.median(past[-100:]), min(largest, 1))
        allowed = min(self.adapted.precision.drift * max(largest, present), NOTICEABLE * present)
        return not (np.abs(counted - running) <= allowed).all()

    def best_state(self) -> Any:
        """A copy of it. A large one is found by replaying the chunk in which it was visited."""
        if self.chunk_with_best is not None:
            chains, tally, generator_state, chunk = self.chunk_with_best
            self.chunk_with_best = None
            rng, best = copy.deepcopy(self.rng), self.tally.best_energy[0]
            rng.bit_generator.state = generator_state
            unrecorded = self.plan._replace(record_every=NEVER, monitor_every=NEVER)
            self._loop(unrecorded, chains, tally, rng, chunk._replace(target=best, copy_below=best))
            if tally.best_energy[0] != best:
                raise RuntimeError("propose is not repeatable: draw all random numbers from rng")
        return self.adapted.stored(self.log.best_state, 0)

    def swap_rates(self) -> Floats:
        """[pair] The share of swaps accepted."""
        return _shares(self.tally.swaps_made, self.tally.swaps_tried)

    def report(self) -> dict[str, Any]:
        """The fields of a Run that say what these chains did. The records are views of the log."""
        plan, log, rungs = self.plan, self.log, self.rungs
        taken, looks = (self.step // every + 1 for every in (plan.record_every, plan.monitor_every))
        states = monitored = None
        shapes = self.adapted.observed_shapes if self.recording.unobserved else {}
        if self.recording.keeps_states:
            states = _by_rung(self.adapted.all_stored(log.states[: taken * rungs]), rungs)
        if self.recording.looks:
            monitored = _by_rung(log.monitored[: looks * rungs], rungs)
        return {
            "best_state": self.best_state(),
            "steps": self.step,
            "record_steps": log.steps[:taken],
            "record_temperatures": log.temperatures[:taken].T,
            "energies": log.energies[:taken].T,
            "replicas": log.replicas[:taken].T,
            "states": states,
            "monitored": monitored,
            "observed": observers.by_name(log.observed[:taken].swapaxes(0, 1), shapes),
            "final_states": self.states(),
            "acceptance": _shares(self.tally.accepted, np.full(rungs, self.step)),
            "swap_rates": self.swap_rates(),
            "round_trips": int(sum(self.tally.round_trips)),
        }

    def plain_data(self, report: dict[str, Any]) -> dict[str, Any]:
        """All that ``restored`` needs. It shares its arrays with the ``report``."""
        states, energies, headings, replica_at, _ = self.chains
        return {
            "report": report,
            "recording": vars(self.recording),
            "plan": self.plan._asdict(),
            "chains": {"energies": energies, "headings": headings, "replica_at": replica_at},
            "prepared": [self.adapted.prepared(states, replica) for replica in range(self.rungs)],
            "tally": self.tally._asdict(),
            "examples": [state for state, _ in self.examples],
        }

    @classmethod
    def restored(cls, adapted: AdaptedProblem, rng: Generator, data: dict[str, Any]) -> Simulation:
        """The simulation that gave this ``plain_data``, sharing nothing that it will change."""

        def converted(values: dict[str, Any]) -> dict[str, Any]:
            return {key: adapted.numbers(v) if np.ndim(v) else v for key, v in values.items()}

        report, recording = data["report"], Recording(**data["recording"])
        chains = Chains(states=None, **converted(data["chains"] | {"moving": [0]}))
        states = [report["final_states"][rung] for rung in np.argsort(chains.replica_at)]
        chains = chains._replace(states=adapted.load(states, chains.energies, data["prepared"]))
        counts = converted(data["tally"])
        counts["costs"] = np.array(data["tally"]["costs"], np.int64)
        tally = Tally(**counts | {"climbs": adapted.numbers(np.array(counts["climbs"], np.int64))})
        rungs, taken = report["energies"].shape
        log = records.new_log(adapted, recording, taken, rungs, adapted.slots(1))
        log.best_state[:] = adapted.as_slots([report["best_state"]])
        log.steps[:], log.temperatures[:] = report["record_steps"], report["record_temperatures"].T
        log.energies[:], log.replicas[:] = report["energies"].T, report["replicas"].T
        if recording.keeps_states:
            log.states[:] = adapted.as_slots(_by_time(report["states"]))
        if recording.looks:
            log.monitored[: report["monitored"].shape[1] * rungs] = _by_time(report["monitored"])
        shapes = adapted.observed_shapes
        for name, values in report.get("observed", {}).items():
            observers.by_name(log.observed, shapes)[name][:] = values.swapaxes(0, 1)
        plan = Plan(**converted(data["plan"]))
        known = data["examples"]
        examples = [*zip(known, observers.measure(adapted.observers, shapes, known), strict=True)]
        return cls(
            adapted, rng, recording, plan, chains, tally, log, report["steps"], None, examples
        )

    def _make_room(self, stop: int) -> int:
        """Thin or enlarge the log as needed. Returns how far toward ``stop`` it then reaches."""
        recording, old = self.recording, self.log
        if stop > self.step:
            self.plan = records.thinned(recording, self.plan, old, self.step)
        every = self.plan.record_every
        stop = min(stop, recording.most_records * every - 1)
        stop = min(stop, (recording.looks or 1) * self.plan.monitor_every - 1)
        if recording.unobserved:
            stop = min(stop, (self.step // every + recording.unobserved) * every)
        if stop // every >= len(old.steps):  # the run's length was not known, or has been added to
            length = min(min(2 * stop, self.end) // every + 1, recording.most_records)
            self.log = records.new_log(self.adapted, recording, length, self.rungs, old.best_state)
            for new_rows, old_rows in zip(self.log, old, strict=True):
                new_rows[: len(old_rows)] = old_rows
        return stop

    def _observe(self, rows: range) -> None:
        """Measure the states that these records have left in the buffer."""
        if rows and self.recording.unobserved:
            slots = np.arange(rows.start * self.rungs, rows.stop * self.rungs)
            states = self.log.unobserved.take(slots, axis=0, mode="wrap")
            if self.adapted.compiled:
                states = self.adapted.all_stored(states)
            shapes = self.adapted.observed_shapes
            values = observers.measure(self.adapted.observers, shapes, states)
            self.log.observed[rows.start : rows.stop] = values.reshape(len(rows), self.rungs, -1)
            self.examples = observers.varied_examples(self.examples, states, values, shapes)

    def _snapshot(self) -> tuple[Chains, Tally, Any]:
        states, *labels = self.chains
        chains = Chains._make([self.adapted.copied(states), *map(copy.copy, labels)])
        return chains, Tally._make(map(copy.copy, self.tally)), self.rng.bit_generator.state

    def _loop(self, plan: Plan, chains: Chains, tally: Tally, rng: Generator, chunk: Chunk) -> int:
        adapted, data = self.adapted, self.adapted.problem.data
        # numpy need not warn of an overflow to which only the package's own heat has led.
        quiet: Any = "ignore" if plan.strict_rungs < self.rungs else None
        try:
            with np.errstate(all=quiet):
                reached = adapted.loop(data, plan, chains, tally, self.log, rng, chunk)
            if reached == loop.FAULT and adapted.errors.present:
                raise adapted.errors.present
        except Exception as error:
            error.add_note(f"It was raised {adapted.whereabouts(chains.states, chains.moving[0])}")
            raise
        if reached == loop.FAULT or tally.best_energy[0] == -math.inf:
            place = adapted.whereabouts(chains.states, chains.moving[0])
            raise ValueError(f"the energy became minus infinity or NaN {place}")
        return int(reached)


def _new_tally(adapted: AdaptedProblem, energies: list[float], tuning: bool) -> Tally:
    def zeros(size: int, kind: type = np.int64) -> Any:
        return adapted.numbers(np.zeros(size, kind))

    rungs, best = len(energies), min(energies)
    return Tally(
        accepted=zeros(rungs),
        swaps_tried=zeros(rungs - 1),
        swaps_made=zeros(rungs - 1),
        round_trips=zeros(rungs),
        undefined=zeros(1),
        best_energy=adapted.numbers([best]),
        costs=np.zeros(tuning * loop.BINS_PER_OCTAVE * loop.OCTAVES, np.int64),
        descents=zeros(4 * tuning, float),
        climbs=zeros(rungs * tuning),
        climb_squares=zeros(rungs * tuning, float),
        resolution=adapted.numbers([adapted.precision.change * abs(best)] if tuning else []),
    )


def _by_rung(slots: Any, rungs: int) -> Any:
    return slots.reshape(len(slots) // rungs, rungs, *slots.shape[1:]).swapaxes(0, 1)


def _by_time(by_rung: Any) -> Any:
    return by_rung.swapaxes(0, 1).reshape(-1, *by_rung.shape[2:])


def _shares(made: Ints, tried: Ints) -> Floats:
    known = np.greater(tried, 0)
    shares: Floats = np.divide(made, tried, out=np.full(len(made), np.nan), where=known)
    return shares
