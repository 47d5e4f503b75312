"""The book's colors. Blue to orange always means cold to hot, and black means exact."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.rcsetup import cycler
from matplotlib.ticker import NullFormatter
from numpy.typing import ArrayLike

from mcsupport.arguments import Floats

COLD, HOT = "#1f5fbf", "#f08c1a"
TEMPERATURE_SCALE = LinearSegmentedColormap.from_list(
    "temperature", [COLD, "#8a4fb5", "#d8435f", HOT]
)
EXACT = "#111111"
REPORTED = "#c2185b"  # a number taken from a source
MUTED = "#9aa0a6"
#: For things that differ in something other than temperature. The third is nearly gray in the
#: site's dark theme, so MUTED can't serve as one more.
SERIES = ["#00897b", "#8d6e3f", "#455a75", "#8aa61f", "#b5679b", "#6a3fd0"]

STYLE: dict[Any, Any] = {
    "figure.figsize": (7.2, 3.2),
    "figure.dpi": 130,
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=SERIES),
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "legend.handlelength": 1.3,
    "legend.columnspacing": 1.2,
    "lines.linewidth": 1.4,
}


def temperature_colors(temperatures: ArrayLike) -> Floats:
    """One RGBA color per temperature, from blue for the coldest to orange for the hottest."""
    values = np.asarray(temperatures, dtype=float)
    lowest = values[values > 0].min(initial=np.finfo(float).max)
    logs = np.log(np.maximum(values, lowest))
    colors: Floats = np.asarray(TEMPERATURE_SCALE((logs - logs.min()) / (np.ptp(logs) or 1)))
    return colors


def plain_ticks(axis: Axis, values: Sequence[float]) -> None:
    """Label a logarithmic axis at these values, as 0.05 and not as a power of ten."""
    axis.set_ticks(values, [f"{value:,.10g}" for value in values])
    axis.set_minor_formatter(NullFormatter())
