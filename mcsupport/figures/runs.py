"""Pictures of a Run."""

import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from mcsupport.figures.posteriors import draw_posterior
from mcsupport.figures.style import MUTED, SERIES, STYLE, temperature_colors
from mcsupport.kernel.run import Run

if TYPE_CHECKING:
    from mcsupport.inference import Posterior

MOST_LABELS = 6
LINE = 105  # characters of a caution
CROWDED_POINTS = 200  # for each of many chains; more would merge into a solid block


def energy_traces(ax: Axes, run: Run) -> None:
    """Each chain's energy against the step, colored and labeled by its last temperature."""
    temperatures = np.nan_to_num(run.record_temperatures[:, -1])
    colors = temperature_colors(temperatures)
    labeled = np.linspace(0, len(colors) - 1, MOST_LABELS).round()
    stride = 1 if len(colors) <= MOST_LABELS else max(1, len(run.record_steps) // CROWDED_POINTS)
    for rung in reversed(range(len(colors))):  # the coldest is drawn last, on top
        label = f"T = {temperatures[rung]:.3g}" if rung in labeled else None
        steps, energies = run.record_steps[::stride], run.energies[rung, ::stride]
        ax.plot(steps, energies, color=colors[rung], lw=0.8, label=label)
    ax.set_ylabel("energy")
    _step_axis(ax)


def replica_paths(ax: Axes, run: Run, highlight: Iterable[int] = (0,)) -> None:
    """The rung of every replica against the step, with the ``highlight`` replicas in color."""
    paths = run.replica_paths
    ax.plot(run.record_steps, paths.T, color=MUTED, lw=0.5, alpha=0.5)
    for order, replica in enumerate(highlight):
        ax.plot(run.record_steps, paths[replica], color=SERIES[order % len(SERIES)], lw=2)
    rungs = np.unique(np.linspace(0, len(paths) - 1, MOST_LABELS + 2).round().astype(int))
    ax.set_yticks(rungs, [f"{run.temperatures[rung]:.3g}" for rung in rungs])
    ax.set_ylabel("temperature of the rung")
    _step_axis(ax)


def run_overview(run: Run) -> Figure:
    """A new figure of a run's energies, schedule or rates, and cautions; or of a posterior."""
    with plt.rc_context(STYLE):
        figure = plt.figure(figsize=(7.2, 3.5 + 0.3 * len(run.cautions)))
        if hasattr(run, "bounds"):  # a Posterior: importing that class would load SciPy
            draw_posterior(figure, cast("Posterior", run))
        else:
            draw_overview(figure, run)
    _show_once(figure)
    return figure


def draw_overview(figure: Figure, run: Run) -> None:
    """The energies of a run, beside its schedule or its rates, above its summary and cautions."""
    panels = 1 if run.sampler == "metropolis" or run.steps == 0 else 2
    axes = figure.subplots(1, panels, width_ratios=[2, 1][:panels], squeeze=False)
    traces, side = axes[0, 0], axes[0, -1]
    energy_traces(traces, run)
    if run.sampler in ("anneal", "solve") and run.steps:
        side.plot(run.record_steps, run.record_temperatures[0])
        side.set(ylabel="temperature", yscale="log" if run.temperatures.all() else "linear")
        _step_axis(side, ticks=2)
    if run.sampler == "temper" and run.steps:
        figure.legend(loc="outside upper center", ncols=MOST_LABELS, reverse=True)
        _rates(side, run)
    measures = [f"{name}: {value}" for name, value in run.measures().items()]
    lines = ["     ".join(measures[k : k + 3]) for k in range(0, len(measures), 3)]
    lines += [line for note in run.cautions for line in textwrap.wrap(f"! {note}", LINE)]
    figure.supxlabel("\n".join(lines), x=0.01, ha="left", size=9, linespacing=1.4, parse_math=False)


def _rates(ax: Axes, run: Run) -> None:
    """A bar between each two rungs for their swaps, and a dot on each for its moves."""
    rungs = np.arange(len(run.temperatures))
    colors = temperature_colors(run.temperatures)
    ax.bar(rungs[1:] - 0.5, run.swap_rates, color=colors[:-1], label="swaps")
    ax.plot(rungs, run.acceptance, ".", color=SERIES[0], label="moves", clip_on=False)
    ax.set(xlabel="rung, from the cold end", ylabel="share accepted", ylim=(0, 1))
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    ax.legend(loc="upper left")


def _step_axis(ax: Axes, ticks: int = 4) -> None:
    ax.set_xlabel("step")
    ax.margins(x=0)
    ax.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 2.5, 5, 10], integer=True))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def _show_once(figure: Figure) -> None:
    """A notebook would show a returned figure twice: as the cell's value, and as an open figure."""

    def show() -> None:
        from IPython.display import display

        del vars(figure)["_ipython_display_"]
        plt.close(figure)
        display(figure)

    if "inline" in plt.get_backend():
        vars(figure)["_ipython_display_"] = show
