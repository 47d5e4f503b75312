"""The package's one Metropolis step and one swap rule.

These functions run as they stand on plain Python problems, and numba compiles the same lines for
compiled ones. The chapters print them.
"""

from collections.abc import Callable
from typing import Any

from numpy.random import Generator

from mcsupport.arguments import Floats, Ints
from mcsupport.jit import inlined

Propose = Callable[[Any, Any, Generator], tuple[float, Any]]
Apply = Callable[[Any, Any, Any], None]
Hastings = Callable[[Any, Any, Any], float]

ONE_PAIR, EVEN_ODD, RANDOM_EVEN_ODD, SWEEP = range(4)


@inlined
def metropolis_step(
    state: Any,
    temperature: float,
    propose: Propose,
    apply: Apply,
    log_hastings: Hastings,
    data: Any,
    rng: Generator,
) -> tuple[bool, float]:
    """Propose one move, and make it if its cost is within a random allowance."""
    change, move = propose(state, data, rng)
    bias = log_hastings(state, data, move)  # zero, if the move is symmetric
    allowance = temperature * (rng.standard_exponential() + bias)
    accepted = change <= allowance
    if accepted:
        apply(state, data, move)
    return accepted, change


@inlined
def swap_step(
    cold: int,
    replica_at: Ints,
    energies: Floats,
    temperatures: Floats,
    rng: Generator,
) -> bool:
    """Offer the replicas on rungs `cold` and `cold + 1` each other's temperature."""
    hot = cold + 1
    beta_gap = 1 / temperatures[cold] - 1 / temperatures[hot]
    energy_gap = energies[replica_at[hot]] - energies[replica_at[cold]]
    accepted: bool = beta_gap * energy_gap <= rng.standard_exponential()
    if accepted:
        replica_at[cold], replica_at[hot] = replica_at[hot], replica_at[cold]
    return accepted


@inlined
def pairs_to_try(scheme: int, round_number: int, pairs: int, rng: Generator) -> range:
    """The colder rung of each pair that is offered a swap in this round."""
    if scheme == ONE_PAIR:
        cold = int(rng.random() * pairs)
        return range(cold, cold + 1)
    if scheme == EVEN_ODD:
        return range(round_number % 2, pairs, 2)
    if scheme == RANDOM_EVEN_ODD:
        return range(int(rng.random() * 2), pairs, 2)
    return range(pairs)  # SWEEP: every pair, from the cold end up
