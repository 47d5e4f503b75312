"""The result of a sampler."""

import textwrap
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mcsupport.arguments import Floats, Ints
from mcsupport.files import FilePath
from mcsupport.kernel.cautions import ON_TARGET, cautions
from mcsupport.kernel.mixing import Slowest, slowest_quantities
from mcsupport.kernel.saving import write_run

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
        For each name in ``observe=``: [chain, record] That function's value at each record.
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
    undefined
        How many proposals were refused because their energy was NaN, at temperatures that the
        package chose.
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
    undefined_by: str | None = None  # the last error that counted as NaN
    cooling_from: int = 0  # the stage: before it, the default schedule only tries temperatures
    drifted: bool = False
    advice: str | None = None  # a caution from the choice of temperatures
    monitored: Floats | None = None  # [chain, look, column] in place of states that were not kept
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
        if type(self) is not Run:
            values["kind"] = type(self).__name__
        stored = self.checkpoint and self.checkpoint.stored()
        identity = stored and stored["account"].get("identity")
        write_run(path, values | {"checkpoint": stored, "identity": identity})

    def measures(self) -> dict[str, str]:
        """The rows of the summary."""
        reached = " (the target is reached)" if self.stopped == ON_TARGET else ""
        rows = {"best energy": f"{self.best_energy:.6g}{reached}"}
        chosen = self.temperatures[~np.isnan(self.temperatures)]
        if chosen.size == 0:
            return rows
        first, last = chosen[0], chosen[-1]
        if first == 0 and (cooling := chosen[self.cooling_from :]).any():
            first, last = cooling.max(), cooling[cooling > 0].min()  # without its quenches
        rows["temperature"] = f"{first:.3g}" if first == last else f"{first:.3g} to {last:.3g}"
        rows["moves accepted"] = _span(self.acceptance)
        if len(self.acceptance) > 1:
            rows["swaps accepted"] = _span(self.swap_rates)
            rows["round trips"] = f"{self.round_trips:,}"
        if not self.optimization_only and first > 0:
            known = self.effective_samples[~np.isnan(self.effective_samples)]
            sizes = dict.fromkeys(f"{size:,.0f}" for size in np.sort(known)[[0, -1][: known.size]])
            partly = " where known" if 0 < known.size < len(self.acceptance) else ""
            rows["effective samples"] = (" to ".join(sizes) or "unknown") + partly
            rows["measured on"] = self._slowest.description
        elif len(self.acceptance) > 1:
            rows["records"] = "not Boltzmann samples: for optimization only"
        return rows

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update({"observed": {}} | attributes)  # older pickles lack it

    def __repr__(self) -> str:
        title = f"{self.sampler}: {self.steps:,} steps"
        if len(self.acceptance) > 1:
            title += f" on each of {len(self.acceptance)} rungs"
        if self.proposals != self.steps:
            title += f", {self.proposals:,} proposals in all"
        rows = [
            textwrap.fill(value, 80, initial_indent=f"  {name:<18} ", subsequent_indent=21 * " ")
            for name, value in self.measures().items()
        ]
        notes = [
            textwrap.fill(caution, 80, initial_indent="  ! ", subsequent_indent="    ")
            for caution in self.cautions
        ]
        return "\n".join([title, *rows, *notes])


def _span(shares: Floats) -> str:
    known = shares[~np.isnan(shares)]
    if known.size == 0:
        return "none tried"
    low, high = f"{known.min():.1%}", f"{known.max():.1%}"
    return low if low == high else f"{low} to {high}"
