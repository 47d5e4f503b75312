"""What the page has in place of ``matplotlib.pyplot``: its commonest calls, for lines and points.

Code that is written for it runs unchanged under matplotlib. Colors and the like are ignored.
"""

from typing import Any

import numpy as np
from plot_drawing import Series, svg

SETTINGS = "title", "xlabel", "ylabel", "xscale", "yscale", "xlim", "ylim"
LOOKS = "legend", "grid", "tight_layout", "suptitle", "savefig"  # accepted, and of no effect here
OFFERED = "plot, semilogx, semilogy, loglog, scatter, errorbar, hist, axhline and axvline"


class Axes:
    """One plot, which also stands for its figure."""

    def __init__(self) -> None:
        self.series: list[Series] = []
        self.settings: dict[str, Any] = {}

    def plot(self, *given: Any, label: Any = "", marker: str = "", **looks: Any) -> None:
        """Takes ``[x,] y [, format]``, once or several times over."""
        rest = list(given)
        while rest:
            has_x = len(rest) > 1 and not isinstance(rest[1], str)
            x, y = rest.pop(0) if has_x else None, np.atleast_1d(np.asarray(rest.pop(0), float))
            style = rest.pop(0) if rest and isinstance(rest[0], str) else ""
            x = np.arange(len(y)) if x is None else np.atleast_1d(np.asarray(x, float))
            if x.shape != y.shape[:1]:
                raise ValueError(f"x has the shape {x.shape}, and y has {y.shape}")
            has_dots = bool(set(style) & set("o.sx+*^v")) and "-." not in style
            has_line = not has_dots or bool(set(style) & set("-:"))
            for column in y.reshape(len(y), -1).T if len(y) else ():
                self.series.append(
                    Series(x, column, str(label), has_line, has_dots or bool(marker))
                )

    def semilogx(self, *given: Any, **options: Any) -> None:
        self.set(xscale="log")
        self.plot(*given, **options)

    def semilogy(self, *given: Any, **options: Any) -> None:
        self.set(yscale="log")
        self.plot(*given, **options)

    def loglog(self, *given: Any, **options: Any) -> None:
        self.set(xscale="log", yscale="log")
        self.plot(*given, **options)

    def scatter(self, x: Any, y: Any, *sizes: Any, label: Any = "", **looks: Any) -> None:
        self.plot(x, y, "o", label=label)

    def errorbar(self, x: Any, y: Any, yerr: Any = 0, fmt: str = "-", **options: Any) -> None:
        self.plot(x, y, fmt, **options)
        last = self.series[-1]
        last.bars = last.y + [[-1], [1]] * np.broadcast_to(yerr, (2, len(last.y)))

    def hist(self, x: Any, bins: Any = 10, *, label: Any = "", **options: Any) -> Any:
        known = {name: options[name] for name in options.keys() & {"range", "density", "weights"}}
        heights, edges = np.histogram(x, bins, **known)
        self.plot(np.repeat(edges, 2), np.r_[0, np.repeat(heights, 2), 0], label=label)
        return heights, edges, None

    def axhline(self, y: float = 0, label: Any = "", **looks: Any) -> None:
        self.plot([-np.inf, np.inf], [y, y], label=label)
        self.series[-1].spans = "x"

    def axvline(self, x: float = 0, label: Any = "", **looks: Any) -> None:
        self.plot([x, x], [-np.inf, np.inf], label=label)
        self.series[-1].spans = "y"

    def set(self, **settings: Any) -> None:
        if {settings.get(f"{axis}scale", "log") for axis in "xy"} - {"log", "linear"}:
            raise ValueError('In the page a scale is "linear" or "log"')
        self.settings |= settings

    def picture(self) -> dict[str, str]:
        x, y = (self.settings.get(f"{axis}label", axis) for axis in "xy")
        return {"svg": svg(self.series, self.settings), "description": f"A plot of {y} against {x}"}

    def __getattr__(self, name: str) -> Any:
        if (setting := name.removeprefix("set_")) in SETTINGS:
            return lambda *given, **_: self.set(**{setting: given[0] if len(given) == 1 else given})
        if name in LOOKS:
            return lambda *_, **__: None
        raise AttributeError(f"The page's small plt has no {name}. It draws with {OFFERED}.")


_plots = [Axes()]


def figure(*_: Any, **__: Any) -> Axes:
    """Begins a new plot."""
    _plots.append(Axes())
    return _plots[-1]


def show() -> None:
    figure()


subplot = figure


def subplots(nrows: int = 1, ncols: int = 1, **_: Any) -> tuple[Axes, Any]:
    """The panels are shown one below the other."""
    panels = np.empty((nrows, ncols), object)
    for place in np.ndindex(nrows, ncols):
        panels[place] = figure()
    return _plots[-1], panels.squeeze()[()]


def take_all() -> list[Axes]:
    """The plots that have been drawn on since the last call."""
    drawn, _plots[:] = [axes for axes in _plots if axes.series], [Axes()]
    return drawn


def __getattr__(name: str) -> Any:
    return getattr(_plots[-1], name)
