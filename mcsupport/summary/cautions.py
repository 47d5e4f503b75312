"""Says in plain words why a run may not be trustworthy, and what to change."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from mcsupport.diagnostics import burn_in

if TYPE_CHECKING:
    from mcsupport.kernel.run import Run

INTERRUPTED, OUT_OF_TIME, ON_TARGET = "Ctrl-C", "the time limit", "the target"
KILLED = "the end of its process"
DRIFTED = (
    "The sum of the energy changes has drifted from a recount, so the records are off, and the"
    " best state may not be the best one visited. Run mc.check(problem, 100_000). If that finds"
    " nothing, some energies are so huge that rounding hides the rest: use infinity in their place."
)
TRAPPED = "They are stuck in different valleys, which more rungs won't mend. Make the top hotter."
STUCK = 0.01  # the share of moves accepted
TIMID = 0.95
BOTTLENECK = 0.1  # the share of swaps accepted
UNEXPLAINED = 4  # times the gap in energy that two rungs would have in equilibrium
NORMAL_QUARTILES = 1.35  # the standard deviations between them
FEW_ROUND_TRIPS = 5
STILL_WARM = 0.05  # the share of the fall in energy that an annealed chain may end short of


def cautions(run: Run) -> Iterator[str]:
    """The gravest first."""
    if run.stopped not in (None, ON_TARGET):
        when = " before it had chosen its temperatures" * bool(np.isnan(run.temperatures).all())
        when = " before it had cooled" if run.sampler == "anneal" else when
        yield f"The run was stopped by {run.stopped}{when}. mc.resume(run) continues it."
    if run.drifted:
        yield DRIFTED
    if run.undefined:
        yield (
            f"The energy was NaN, or could not be computed, for {run.undefined:,} of the proposals"
            " at temperatures that the package chose. Those states were treated as forbidden."
            + (f" The last error was {run.undefined_by}" if run.undefined_by else "")
        )
    if run.advice and run.stopped != ON_TARGET:
        yield run.advice
    if run.steps == 0 or run.stopped == ON_TARGET or run.sampler in ("bisect", "solve"):
        return  # the rest is advice on temperatures and moves, which the caller must have chosen
    if run.acceptance.min() > TIMID and np.ptp(run.energies) == 0:
        yield "The energy never changed. If the start lies within a flat penalty, begin elsewhere."
    if run.sampler == "temper":
        yield from _about_the_ladder(run)
    if run.sampler == "anneal":
        yield from _about_the_cooling(run)
    elif not run.optimization_only and run.temperatures.all():
        yield from _about_the_samples(run)


def _about_the_ladder(run: Run) -> Iterator[str]:
    rates, temperatures = run.swap_rates, run.temperatures
    if np.isnan(rates).all():
        return
    pair = int(np.nanargmin(rates))
    if rates[pair] < BOTTLENECK:
        yield (
            f"The bottleneck is between rungs {pair} and {pair + 1} (T = {temperatures[pair]:.3g}"
            f" and {temperatures[pair + 1]:.3g}), where {rates[pair]:.1%} of swaps are accepted."
            f" {TRAPPED if _is_in_two_valleys(run, pair) else 'Add rungs there.'}"
        )
    elif run.round_trips < FEW_ROUND_TRIPS and not run.optimization_only:
        yield (
            f"Replicas made {run.round_trips or 'no'} round trip{'s' * (run.round_trips != 1)}, so"
            " the cold rungs may still depend on where they began. Run longer."
        )


def _is_in_two_valleys(run: Run, pair: int) -> bool:
    """In equilibrium, the energy rises with T by about its variance times the fall in 1/T."""
    energies, T = run.energies[pair:, run.energies.shape[1] // 2 :], run.temperatures[pair:]
    # Quartiles, so that a rare fall into a deeper valley does not pass for thermal motion.
    low, middle, high = np.percentile(energies, [25, 50, 75], axis=1)
    capacity = np.median(((high - low) / NORMAL_QUARTILES / T) ** 2)
    expected = capacity * T[1] * (T[1] / T[0] - 1)
    return bool(energies.shape[1] > 100 and middle[1] - middle[0] > UNEXPLAINED * expected)


def _about_the_cooling(run: Run) -> Iterator[str]:
    energies = run.energies[0]
    if run.stopped or len(energies) < 100:
        return
    last = energies[-len(energies) // 50 :]
    steered = run.temperatures[0] == 0 and len(run.temperatures) > 1  # the default schedule
    if run.acceptance[0] == 0:
        cure = "Make" if steered else "Start hotter, or make"
        yield f"No move was accepted. {cure} the moves smaller."
    elif steered and not run.temperatures.any():
        return  # a short run on `continuous`, which says for itself if it has not finished
    elif (np.diff(energies) <= 0).all() and np.ptp(energies) > 0:
        cure = "Heat pays only in a longer run" if steered else "Start hotter"
        yield f"The energy was never seen to rise, so this was a quench. {cure}."
    elif steered:
        return
    elif min(last.mean() - energies.min(), np.ptp(last)) > STILL_WARM * np.ptp(energies):
        yield "The chain had not frozen by the last stage. End colder."
    elif run.best_energy == energies[0] < energies[-1]:
        yield "Nothing better than the start was found. Run longer, or start colder."


def _about_the_samples(run: Run) -> Iterator[str]:
    accepted = run.acceptance[-1]  # cold rungs are renewed by swaps, but the hottest must move
    if accepted < STUCK:
        chain = "The hottest chain" if len(run.acceptance) > 1 else "The chain"
        yield f"{chain} accepted {accepted:.2%} of its moves. Go hotter, or make them smaller."
        return
    frozen = np.ptp(run.energies[:, burn_in(run.energies.shape[1]) :], axis=1) == 0
    unknown = np.isnan(run.effective_samples) & ~frozen
    if unknown.any():
        where = f" at T = {run.temperatures[unknown][0]:.3g}" if len(unknown) > 1 else ""
        timid = ", or make the moves larger" if run.acceptance[0] > TIMID else ""
        yield f"The run is too short to trust averages{where}. Run longer{timid}."
