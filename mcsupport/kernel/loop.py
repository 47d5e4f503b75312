"""The loop behind all three samplers: explore, swap, record.

Metropolis sampling is one rung and one stage, annealing is one rung and many stages, and
tempering is many rungs. Chains take their steps in turn, so a run depends neither on how often it
is recorded nor on where it is paused.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from numpy.random import Generator

from mcsupport.arguments import Floats, Ints
from mcsupport.jit import inlined, jitable
from mcsupport.kernel.step import (
    Apply,
    Hastings,
    Propose,
    metropolis_step,
    pairs_to_try,
    swap_step,
)

Store = Callable[[Any, int, Any], None]

# Where a replica is in its round trip. The clock starts at its first visit to the coldest rung.
NOT_STARTED, GOING_UP, GOING_DOWN = 0, 1, 2
FAULT = -1
# The histogram of costs has four bins for each factor of two that a float can hold.
BINS_PER_OCTAVE, OCTAVES, OCTAVES_BELOW_ONE = 4, 2100, 1074
# How many downhill moves were made and their mean step; how far they fell, and their mean step
# when each is weighted by its fall.
COUNT, MEAN_STEP, FALL, MEAN_STEP_BY_FALL = range(4)
ENOUGH_CLIMBS = 50  # once a stage has made so many, its histogram is good enough


class Rules(NamedTuple):
    """A problem, as the functions that the loop calls."""

    propose: Propose
    apply: Apply
    log_hastings: Hastings
    energy_after: Callable[[Any, float, float], float]  # of a state, its old energy and the change
    store: Store  # puts a state in a slot of an array
    monitor: Store  # the same, for a few sums of its numbers


class Plan(NamedTuple):
    """What to do when."""

    temperatures: Floats  # [stage, rung]
    stage_ends: Ints  # [stage] the step count at which each stage is over
    swap_every: int
    swap_scheme: int
    record_every: int
    monitor_every: int
    strict_rungs: int  # on this many of the coldest a NaN is an error; above, it is forbidden


class Chunk(NamedTuple):
    """What one call of the loop is to do."""

    step: int  # the last one taken
    stage: int
    stop: int
    target: float  # an energy at which to stop early
    copy_below: float  # a new best state is stored only if its energy is this low


class Chains(NamedTuple):
    """Where the replicas are now. A swap moves two labels, never a state."""

    states: Any  # [replica]
    energies: Floats  # [replica]
    headings: Ints  # [replica]
    replica_at: Ints  # [rung]
    moving: Ints  # [1] the replica whose turn it is, so that an error can show its state


class Tally(NamedTuple):
    """Running counts."""

    accepted: Ints  # [rung]
    swaps_tried: Ints  # [pair]
    swaps_made: Ints  # [pair]
    round_trips: Ints  # [replica]
    undefined: Ints  # [1] proposals whose energy was NaN
    best_energy: Floats  # [1]
    # Temperatures are chosen from the rest. They are empty if the temperatures are given.
    costs: Ints  # [bin] a histogram of the coldest chain's uphill proposals
    descents: Floats  # of its downhill moves: see COUNT
    climbs: Ints  # [rung] uphill moves made
    climb_squares: Floats  # [rung] the sum of the squares of their costs, in units of T
    resolution: Floats  # [1] a smaller change in energy is only rounding


class Log(NamedTuple):
    """What is kept of the past."""

    steps: Ints  # [record]
    temperatures: Floats  # [record, rung]
    energies: Floats  # [record, rung]
    replicas: Ints  # [record, rung]
    states: Any  # [record * rung], or empty
    monitored: Floats  # [look * rung, column] a few numbers of states that are too large to keep
    observed: Floats  # [record, rung, observed number]
    unobserved: Any  # [record * rung] the latest states, until they are observed; or empty
    best_state: Any  # [1]


@inlined
def advance(
    rules: Rules,
    data: Any,
    plan: Plan,
    chains: Chains,
    tally: Tally,
    log: Log,
    rng: Generator,
    chunk: Chunk,
) -> int:
    """Take every chain through a chunk of steps.

    Returns the step reached, which is short of the chunk's end if a chain got down to the target;
    or FAULT, if a change in energy was NaN on a strict rung.
    """
    propose, apply, log_hastings = rules.propose, rules.apply, rules.log_hastings
    states, energies, _, replica_at, moving = chains
    step, stage, stop, target, copy_below = chunk
    energy_after, stage_ends = rules.energy_after, plan.stage_ends
    rungs, accepted_on, best_energy = range(len(replica_at)), tally.accepted, tally.best_energy
    climbs, is_tuning, is_ladder = tally.climbs, len(tally.climbs) > 0, len(replica_at) > 1
    next_swap = (step // plan.swap_every + 1) * plan.swap_every
    next_record = (step // plan.record_every + 1) * plan.record_every
    next_look = (step // plan.monitor_every + 1) * plan.monitor_every
    while step < stop:
        while stage_ends[stage] <= step:
            stage += 1
        temperatures = plan.temperatures[stage]
        pause = min(stop, next_swap, next_record, next_look, stage_ends[stage])

        while step < pause:
            step += 1
            for rung in rungs:
                replica = moving[0] = replica_at[rung]
                state = state_of(states, replica)
                accepted, change = metropolis_step(
                    state, temperatures[rung], propose, apply, log_hastings, data, rng
                )
                if is_tuning and (is_ladder or climbs[0] < ENOUGH_CLIMBS):
                    watch(tally, step, rung, temperatures[rung], accepted, change)
                if accepted:
                    accepted_on[rung] += 1
                    energy = energies[replica] = energy_after(state, energies[replica], change)
                    if energy < best_energy[0]:
                        best_energy[0] = energy
                        if energy <= copy_below:
                            rules.store(log.best_state, 0, state)
                        if energy <= target:
                            stop = pause = step
                elif change != change:  # only NaN differs from itself
                    if rung < plan.strict_rungs:
                        return FAULT
                    tally.undefined[0] += 1

        if step == next_swap:
            round_number = step // plan.swap_every - 1
            swap_round(plan.swap_scheme, round_number, temperatures, chains, tally, rng)
            next_swap += plan.swap_every
        if step == next_record:
            record(step // plan.record_every, step, temperatures, rules.store, chains, log)
            next_record += plan.record_every
        if step == next_look:
            store_all(log.monitored, step // plan.monitor_every, rules.monitor, chains)
            next_look += plan.monitor_every
    return step


@jitable
def swap_round(
    scheme: int,
    round_number: int,
    temperatures: Floats,
    chains: Chains,
    tally: Tally,
    rng: Generator,
) -> None:
    """Try this round's swaps, then see who has reached an end of the ladder."""
    for cold in pairs_to_try(scheme, round_number, len(temperatures) - 1, rng):
        tally.swaps_tried[cold] += 1
        tally.swaps_made[cold] += swap_step(
            cold, chains.replica_at, chains.energies, temperatures, rng
        )
    coldest, hottest = chains.replica_at[0], chains.replica_at[-1]
    if chains.headings[coldest] == GOING_DOWN:
        tally.round_trips[coldest] += 1
    chains.headings[coldest] = GOING_UP
    if chains.headings[hottest] == GOING_UP:
        chains.headings[hottest] = GOING_DOWN


@inlined
def watch(
    tally: Tally, step: int, rung: int, temperature: float, accepted: bool, change: float
) -> None:
    """Count one proposal, for whatever is choosing the temperatures."""
    if tally.resolution[0] < change < math.inf:
        if rung == 0:
            tally.costs[bin_of(change)] += 1
        if accepted:
            tally.climbs[rung] += 1
            tally.climb_squares[rung] += (change / temperature) ** 2
    elif accepted and change < -tally.resolution[0]:
        descents = tally.descents
        descents[COUNT] += 1
        descents[FALL] -= change
        descents[MEAN_STEP] += (step - descents[MEAN_STEP]) / descents[COUNT]
        descents[MEAN_STEP_BY_FALL] -= (step - descents[MEAN_STEP_BY_FALL]) * (
            change / descents[FALL]
        )


@inlined
def record(
    row: int, step: int, temperatures: Floats, store: Store, chains: Chains, log: Log
) -> None:
    """Write down what each rung holds."""
    log.steps[row], rungs = step, len(chains.replica_at)
    for rung in range(rungs):
        replica = log.replicas[row, rung] = chains.replica_at[rung]
        log.temperatures[row, rung] = temperatures[rung]
        log.energies[row, rung] = chains.energies[replica]
        if len(log.states):
            store(log.states, row * rungs + rung, state_of(chains.states, replica))
    if len(log.unobserved):  # a ring buffer
        store_all(log.unobserved, row % (len(log.unobserved) // rungs), store, chains)


@inlined
def store_all(slots: Any, row: int, store: Store, chains: Chains) -> None:
    """Store each rung's state, coldest first."""
    rungs = len(chains.replica_at)
    for rung in range(rungs):
        store(slots, row * rungs + rung, state_of(chains.states, chains.replica_at[rung]))


def state_of(states: Any, replica: int) -> Any:
    """One replica's state, not a copy: an item of a list, or a row of an array or of several."""
    if type(states) is list or not isinstance(states, tuple):  # the first test is the quicker
        return states[replica]
    return tuple.__new__(type(states), (part[replica] for part in states))


def bin_of(size: float) -> int:
    """The bin of the histogram that a change of this size belongs in."""
    fraction, exponent = math.frexp(size)  # the fraction is from 1/2 to 1
    octave = exponent + OCTAVES_BELOW_ONE - 1
    return BINS_PER_OCTAVE * octave + int(2 * BINS_PER_OCTAVE * fraction)
