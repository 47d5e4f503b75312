"""Keeps a run's log within bounds, however long the run and however early it stops.

A log starts dense, and is thinned whenever it is full.
"""

import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcsupport.arguments import LARGEST_COUNT
from mcsupport.engine.adapter import AdaptedProblem
from mcsupport.engine.observers import width
from mcsupport.kernel.loop import Log, Plan
from mcsupport.states import parts_of

NEVER = 2 * LARGEST_COUNT
DEFAULT_RECORDS = 10_000
DENSE = 20  # steps between records: enough for a run that stops early
LARGEST_LOG_BYTES = 4 * 2**30
SMALL_STATE = 32  # numbers: states up to this size are recorded by default
OBJECT_BYTES = 100  # about what Python needs to hold one named value
MONITORED_COLUMNS, FEWEST_COLUMNS = 4096, 64  # shared among the rungs; for each
MONITORED_NUMBERS, FEWEST_LOOKS, MOST_LOOKS = 2**20, 1024, 8192
UNOBSERVED_BYTES, MOST_UNOBSERVED = 2**22, 4096  # for states that wait to be observed; records


@dataclass
class Recording:
    """What one simulation keeps."""

    keeps_states: bool
    most_records: int
    interval: int  # the steps between records that thinning is to arrive at
    columns: int  # how many numbers are monitored on each rung
    looks: int  # how many times, at most
    unobserved: int = 0  # how many records' states can wait to be observed; 0 without observers

    def first_interval(self) -> int:
        """The default interval without its factors of 2, 3 and 5, which thinning puts back."""
        if self.most_records != DEFAULT_RECORDS + 1 or self.interval <= DENSE:
            return self.interval
        return self.interval // math.gcd(self.interval, 30**50)


def room_for_chains(
    adapted: AdaptedProblem,
    steps: int | None,
    chains: int,
    record_every: int | None,
    keep_states: bool | None,
) -> tuple[int, int]:
    """How many records of ``chains`` fit in the limit, and how many chains' records would.

    Raises ValueError if the records that are asked for don't fit.
    """
    record_bytes = 32 + _keeps_states(adapted, keep_states) * _state_bytes(adapted)
    record_bytes += 8 * width(adapted.observed_shapes)
    wanted = (steps or 0) // record_every if record_every else min(steps or 0, DEFAULT_RECORDS)
    room = max(LARGEST_LOG_BYTES // (record_bytes * chains), 6)
    if wanted >= room:
        raise ValueError(
            f"record_every={record_every} would fill {wanted * chains * record_bytes / 2**30:,.1f}"
            f" GiB with records, and the limit is {LARGEST_LOG_BYTES // 2**30} GiB: record less"
            " often" + ", or pass keep_states=False" * _keeps_states(adapted, keep_states)
        )
    return room, LARGEST_LOG_BYTES // (record_bytes * (wanted + 1))


def plan_recording(
    adapted: AdaptedProblem, steps: int | None, rungs: int, samples: bool,
    record_every: int | None, keep_states: bool | None, observes: bool,
) -> Recording:  # fmt: skip
    """``samples`` says whether the run's states need watching, for its effective samples."""
    room, _ = room_for_chains(adapted, steps, rungs, record_every, keep_states)
    keeps = _keeps_states(adapted, keep_states)
    records_serve = keeps and adapted.numeric and adapted.size <= SMALL_STATE
    columns = min(adapted.size, max(MONITORED_COLUMNS // rungs, FEWEST_COLUMNS))
    columns = 0 if records_serve or not samples else columns
    looks = min(max(MONITORED_NUMBERS // (columns * rungs + 1), FEWEST_LOOKS), MOST_LOOKS)
    waiting_bytes = rungs * (_state_bytes(adapted) + 8 * width(adapted.observed_shapes))
    unobserved = min(UNOBSERVED_BYTES // (waiting_bytes + 1) + 1, MOST_UNOBSERVED)
    return Recording(
        keeps_states=keeps,
        most_records=room if record_every else min(room, DEFAULT_RECORDS + 1),
        interval=record_every or max(1, math.ceil((steps or 0) / DEFAULT_RECORDS)),
        columns=columns,
        looks=looks * (columns > 0),
        unobserved=unobserved if observes and adapted.observers else 0,
    )


def new_log(
    adapted: AdaptedProblem, recording: Recording, records: int, rungs: int, best_state: Any
) -> Log:
    """All of a log's memory is claimed here, so that a run can't fail for it at the end."""
    shape = records, rungs
    return Log(
        steps=np.empty(records, np.int64),
        temperatures=np.empty(shape),
        energies=np.empty(shape),
        replicas=np.empty(shape, np.int64),
        states=adapted.slots(records * rungs * recording.keeps_states),
        monitored=np.empty((recording.looks * rungs, recording.columns)),
        observed=np.empty((*shape, width(adapted.observed_shapes) if recording.unobserved else 0)),
        unobserved=adapted.slots(recording.unobserved * rungs),
        best_state=best_state,
    )


def thinned(recording: Recording, plan: Plan, log: Log, step: int) -> Plan:
    """Drop records in place, if the next would not fit. Returns the plan for those to come."""
    rungs = log.energies.shape[1]
    if step + 1 >= recording.most_records * plan.record_every:
        left = recording.interval // plan.record_every
        factor = next((factor for factor in (5, 4, 3) if left and left % factor == 0), 2)
        for rows in log.steps, log.temperatures, log.energies, log.replicas, log.observed:
            _keep_every(factor, rows)
        _keep_every(factor, log.states, rungs)
        plan = plan._replace(record_every=factor * plan.record_every)
    if step + 1 >= recording.looks * plan.monitor_every > 0:
        _keep_every(2, log.monitored, rungs)
        plan = plan._replace(monitor_every=2 * plan.monitor_every)
    return plan


def _keep_every(factor: int, slots: Any, together: int = 1) -> None:
    rows = slots.reshape(len(slots) // together, together, *slots.shape[1:])
    rows[: -(-len(rows) // factor)] = rows[::factor]


def _keeps_states(adapted: AdaptedProblem, keep_states: bool | None) -> bool:
    if keep_states is None:  # the states of a lopsided move would pass for samples
        return adapted.size <= SMALL_STATE and not adapted.problem.optimization_only
    return keep_states


def _state_bytes(adapted: AdaptedProblem) -> int:
    if adapted.template is not None:
        return int(adapted.template.nbytes)
    parts = [part for _, part in parts_of(adapted.start)]
    return sum(OBJECT_BYTES + max(sys.getsizeof(part), 8 * np.size(part)) for part in parts)
