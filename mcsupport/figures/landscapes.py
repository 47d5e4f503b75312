"""Pictures of f(x) and of samples from it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike

from mcsupport import landscapes
from mcsupport.figures.style import COLD, EXACT

GRID = np.linspace(-2, 2, 801)


def landscape(ax: Axes, *, sideways: bool = False) -> None:
    """Draw f(x). ``sideways`` puts x on the vertical axis, to stand beside a trace of x."""
    heights = landscapes.f(GRID)
    if sideways:
        ax.plot(heights, GRID, color=EXACT)
        ax.set(xlabel="f(x)", ylim=(-2, 2), xlim=(0, 9.5), xticks=[1, 5, 9])
    else:
        ax.plot(GRID, heights, color=EXACT)
        ax.set(xlabel="x", ylabel="f(x)", xlim=(-2, 2), ylim=(0, 9.5))


def histogram_against_exact(
    ax: Axes, samples: ArrayLike, edges: ArrayLike, temperature: float, color: ColorType = COLD
) -> None:
    """A histogram of samples of x, under the exact Boltzmann density."""
    heights, bounds = np.histogram(np.asarray(samples), np.asarray(edges), density=True)
    ax.stairs(heights, bounds, fill=True, color=color, alpha=0.65, label="samples")
    ax.plot(GRID, landscapes.density(GRID, temperature), color=EXACT, lw=1.1, label="exact")
    ax.set(xlabel="x", ylabel="density", xlim=(-2, 2))
