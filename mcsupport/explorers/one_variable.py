"""Explorers of one variable: a bowl, and the five wells of f(x)."""

from functools import lru_cache

import numpy as np
from matplotlib.figure import Figure

import mcsupport as mc
from mcsupport import figures, landscapes
from mcsupport.explorers.explorer import Control, clock, explorer, slider

WALKERS, COOLING_FRAMES = 100, 12
RUNGS, ROUNDS, STEPS_PER_ROUND = 6, 24, 100


@explorer(
    slider("size of the step", [0.1, 0.3, 1, 4, 15, 60], 1), slider("temperature", [0.1, 1, 4], 1)
)
def step_size(figure: Figure, seed: int, step: float, temperature: float) -> str:
    """A chain in a bowl, beside the histogram of where it has been."""
    bowl = mc.Problem(
        start=0.0, energy=lambda x: x * x / 2, move=lambda x, rng: x + step * (2 * rng.random() - 1)
    )
    run = mc.metropolis(bowl, temperature, 2000, seed=seed)
    assert run.states is not None
    trace, side = figure.subplots(1, 2, width_ratios=[3, 1], sharey=True)
    trace.plot(run.states[0], lw=0.7)
    trace.set(xlabel="step number", ylabel="x", xlim=(0, run.steps), ylim=(-6, 6))
    edges = np.linspace(-6, 6, 61)
    heights = np.histogram(run.states[0], edges, density=True)[0]
    side.stairs(heights, edges, orientation="horizontal", fill=True, alpha=0.65)
    x = np.linspace(-6, 6, 301)
    exact = np.exp(-(x**2) / (2 * temperature)) / np.sqrt(2 * np.pi * temperature)
    side.plot(exact, x, color=figures.EXACT, lw=1.1)
    side.set(xlabel="density", xlim=(0, 2 * exact.max()))
    worth = run.effective_samples[0]
    verdict = "too few to count" if np.isnan(worth) else f"about {worth:.0f}"
    return f"{run.acceptance[0]:.0%} of 2,000 moves are accepted. Independent samples: {verdict}."


@lru_cache(maxsize=4)
def _cooling_crowd(steps: int, seed: int) -> mc.Run:
    return mc.temper(
        landscapes.hyman(),
        steps,
        temperatures=[0.1] * WALKERS,
        cool_from=50,
        swaps="none",
        seed=seed,
        record_every=steps // COOLING_FRAMES,
    )


@explorer(slider("steps in the run", [600, 6000, 60_000], 2), clock(COOLING_FRAMES, 4))
def crowd(figure: Figure, seed: int, steps: int, frame: int) -> str:
    """A hundred independent anneals on f(x), all at once."""
    run = _cooling_crowd(steps, seed)
    assert run.states is not None
    x, heat = run.states[:, frame], run.record_temperatures[0]
    color = figures.temperature_colors(heat)[frame]
    ax, side = figure.subplots(1, 2, width_ratios=[2.2, 1])
    figures.landscape(ax)
    ax.scatter(x, landscapes.f(x), color=color, s=36, alpha=0.6, lw=0, zorder=3, clip_on=False)
    shares = np.histogram(x, landscapes.WELL_EDGES)[0] / WALKERS
    exact = landscapes.shares(landscapes.WELL_EDGES, heat[frame])
    side.bar(range(1, 6), shares, color=color, alpha=0.75)
    side.plot(range(1, 6), exact, "_", color=figures.EXACT, ms=18, mew=2)
    side.set(xlabel="well", ylabel="share of the runs", ylim=(0, 1.03), xticks=range(1, 6))
    return (
        f"T = {heat[frame]:.2g}: {shares[3]:.0%} are in the deepest well. In equilibrium,"
        f" {exact[3]:.0%} would be."
    )


@explorer(
    Control("pairs tried", {"one at random": "one-pair", "even, then odd": "even-odd"}, 1),
    slider("round of swaps", range(ROUNDS + 1), 16, plays=True),
    height=3.6,
)
def replicas(figure: Figure, seed: int, swaps: str, rounds: int) -> str:
    """Where each replica is on f(x), beside its path through the ladder."""
    ladder = mc.ladders.geometric(0.4, 6, RUNGS)
    run = mc.temper(
        landscapes.hyman(0.25),
        rounds * STEPS_PER_ROUND,
        temperatures=ladder,
        swaps=swaps,
        swap_every=STEPS_PER_ROUND,
        record_every=STEPS_PER_ROUND,
        seed=seed,
    )
    paths, wells = figure.subplots(1, 2, width_ratios=[1.3, 1], sharey=True)
    x = np.linspace(-2, 2, 161)
    colors = figures.SERIES
    for rung, heat in enumerate(figures.temperature_colors(ladder)):
        here, replica = run.final_states[rung], run.replicas[rung, -1]
        wells.plot(x, rung + (landscapes.f(x) - 5) / 11, color=heat, lw=1)
        wells.plot(
            here, rung + (landscapes.height(here) - 5) / 11, "o", color=colors[replica], ms=9
        )
        paths.plot(run.replica_paths[replica], color=colors[replica], lw=1.8)
        paths.plot(rounds, rung, "o", color=colors[replica], ms=9, clip_on=False)
    paths.set_yticks(range(RUNGS), [f"{temperature:.2g}" for temperature in ladder])
    paths.set(xlabel="round", ylabel="temperature", xlim=(0, ROUNDS), ylim=(-0.6, RUNGS - 0.4))
    wells.set(xlabel="x", xlim=(-2.1, 2.1))
    return (
        f"After {rounds} rounds the coldest rung holds x = {run.final_states[0]:.2f}. Replicas that"
        f" have been there: {len(set(run.replicas[0]))} of {RUNGS}."
    )


@explorer(
    slider("temperature", [0.25, 0.5, 0.75, 1.5, 3], 2),
    slider("size of the step", [0.03, 0.1, 0.3, 1], 1),
)
def wells(figure: Figure, seed: int, temperature: float, step: float) -> str:
    """One chain and four that swap, at equal cost, under the exact density."""
    problem, ladder = landscapes.hyman(step), temperature * np.array([1, 2, 4, 8])
    runs = {
        "one chain": mc.metropolis(problem, temperature, 100_000, seed=seed),
        "four that swap": mc.temper(problem, 25_000, temperatures=ladder, seed=seed),
    }
    edges, errors = np.linspace(-2, 2, 41), []
    exact = landscapes.shares(edges, temperature)
    for ax, (name, run) in zip(figure.subplots(1, 2, sharey=True), runs.items(), strict=True):
        assert run.states is not None
        figures.histogram_against_exact(ax, run.states[0], edges, temperature)
        ax.set_title(name)
        ax.label_outer()
        errors.append(landscapes.histogram_error(run.states[0], edges, exact))
    return "After 100,000 proposals the error is {:.2f} alone, and {:.2f} with swaps.".format(
        *errors
    )
