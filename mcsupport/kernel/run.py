"""The result of a sampler."""

import secrets
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mcsupport.arguments import Floats, Ints
from mcsupport.files import FilePath
from mcsupport.saving import write_run
from mcsupport.summary import text
from mcsupport.summary.cautions import cautions
from mcsupport.summary.mixing import Slowest, slowest_quantities

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Run:
    """What a sampler found and what it saw on the way.

    Arrays have one row per chain. For ``temper`` a chain is a rung of the ladder, coldest first.
    The first record is the start.

    Attributes
    ----------
    best_state, best_energy
        The lowest state that any chain visited at any step, and its energy, recounted.
    steps
        Moves proposed to each chain, after any tuning of a ladder.
    proposals
        Moves proposed in all, tuning included. Runs of equal cost have equal ``proposals``.
    record_steps
        [record] The step at which each record was taken.
    energies
        [chain, record] The energy at each record.
    states
        [chain, record, ...] The state at each record, or None if states were not kept.
    observed
        For each name in ``observe=``: [chain, record, ...] That function's value at each record.
    replicas
        [chain, record] Which replica held each rung. A replica is named after its first rung.
    record_temperatures
        [chain, record] The temperature of the step that led to each record.
    final_states
        [chain] The state after the last step.
    temperatures
        The temperature of each chain; for ``anneal``, of each stage.
    acceptance
        [chain] The share of proposed moves that were accepted.
    swap_rates
        [pair] The share of swaps accepted between each rung and the next; NaN if none was tried.
    round_trips
        How often, in all, a replica went from the coldest rung to the hottest and back.
    optimization_only
        Whether the move was asymmetric or the temperatures fell, so that records are not samples.
    stopped
        None if the run is complete. Else ``"Ctrl-C"``, ``"the time limit"``, ``"the target"`` or
        ``"the end of its process"``, and ``mcsupport.resume`` can continue it. Temperatures not
        yet chosen are NaN.
    seed
        The seed that repeats the run, also if none was given. None if a Generator was given.
    undefined, undefined_by
        How many proposals were refused because their energy was NaN, at temperatures that the
        package chose; and the last error that counted as NaN.
    drifted, advice
        For ``cautions``: whether the sum of the changes in energy parted from a recount, and
        anything that the solver has to add.
    monitored
        [chain, time, sum] Sums of the numbers in states that were not kept, for
        ``effective_samples``; or None.
    identity
        Random text that a run keeps when it is resumed. It tells its file from another run's.
    """

    sampler: str
    best_state: Any
    best_energy: float
    steps: int
    proposals: int
    record_steps: Ints
    energies: Floats
    states: NDArray[Any] | None
    replicas: Ints
    record_temperatures: Floats
    final_states: list[Any]
    temperatures: Floats
    acceptance: Floats
    swap_rates: Floats
    round_trips: int
    optimization_only: bool
    observed: dict[str, Floats] = field(default_factory=dict)
    stopped: str | None = None
    seed: int | None = None
    undefined: int = 0
    undefined_by: str | None = None
    drifted: bool = False
    advice: str | None = None
    monitored: Floats | None = None
    identity: str = field(default_factory=secrets.token_hex)
    checkpoint: Any = None  # what `resume` continues

    @cached_property
    def effective_samples(self) -> Floats:
        """[chain] How many independent samples the records after the first tenth are worth.

        It is the figure for the slowest of the energy, each number in the state, their mean, and
        whatever was observed. It is NaN where the run is too short to tell, or its records are not
        samples.
        """
        return self._slowest.samples

    @cached_property
    def _slowest(self) -> Slowest:
        return slowest_quantities(self)

    @property
    def cautions(self) -> list[str]:
        """Reasons not to trust this run, and what to change. None can prove that it is right."""
        return list(cautions(self))

    @property
    def replica_paths(self) -> Ints:
        """[replica, record] The rung that each replica was on."""
        return np.argsort(self.replicas, axis=0, kind="stable")

    def plot(self) -> "Figure":  # noqa: UP037 (matplotlib loads late, and inspect must not fail)
        """Draw the energy of every chain, how well the run mixed, and its cautions."""
        from mcsupport.figures import run_overview

        return run_overview(self)

    def save(self, path: FilePath) -> None:
        """Write the run to a file for ``mcsupport.load``.

        If that fails, an old file survives. One that holds an unfinished run is renamed, and not
        lost, unless this is the same run at a later step.
        """
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        write_run(path, values | {"checkpoint": self.checkpoint and self.checkpoint.stored()})

    def measures(self) -> dict[str, str]:
        """The rows of the summary."""
        return text.measures(self)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        added_since = {"observed": {}, "identity": secrets.token_hex()}  # older pickles lack them
        vars(self).update(added_since | attributes)

    def __repr__(self) -> str:
        return text.summary(self)
