"""What the page has in place of ``matplotlib.pyplot``: its commonest calls.

It has no name that matplotlib lacks, so that what runs here also runs when it is marked. Colors
and the like are ignored.
"""

from functools import partial
from typing import Any, NoReturn

import numpy as np
from plot_drawing import Series, svg

#: Methods of the axes that are also functions of the module.
DRAWING = (
    *("plot", "semilogx", "semilogy", "loglog", "scatter", "errorbar", "bar", "hist"),
    *("fill_between", "axhline", "axvline", "legend", "grid"),
)
#: ``plt.title`` is ``axes.set_title``, and so on.
SETTINGS = "title", "xlabel", "ylabel", "xscale", "yscale", "xlim", "ylim", "xticks", "yticks"


def _ignore(*_: Any, **__: Any) -> None:
    """For what changes only the look."""


def _refuse(name: str) -> NoReturn:
    if name in SETTINGS:
        raise AttributeError(f"Axes have no {name}. Write ax.set_{name}, or plt.{name}.")
    if (setting := name.removeprefix("set_")) in SETTINGS:
        raise AttributeError(f"plt has no {name}. Write plt.{setting}, or ax.{name}.")
    raise AttributeError(f"The page's small plt has no {name}. It has {', '.join(DRAWING)}.")


class Axes:
    """One plot."""

    def __init__(self) -> None:
        self.series: list[Series] = []
        self.settings: dict[str, Any] = {}
        self.categories: list[str] = []

    def plot(self, *given: Any, label: Any = "", marker: str = "", **looks: Any) -> None:
        """Takes ``[x,] y [, format]``, once or several times over."""
        rest = list(given)
        while rest:
            has_x = len(rest) > 1 and not isinstance(rest[1], str)
            x, y = rest.pop(0) if has_x else None, np.atleast_1d(np.asarray(rest.pop(0), float))
            style = rest.pop(0) if rest and isinstance(rest[0], str) else ""
            x = np.arange(len(y)) if x is None else self._places(x)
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
        self.plot(np.atleast_1d(x), y, "o", label=label)

    def errorbar(self, x: Any, y: Any, yerr: Any = 0, *, fmt: str = "-", **options: Any) -> None:
        self.plot(np.atleast_1d(x), y, fmt, **options)
        self.series[-1].bars = _error_bars(self.series[-1].x, self.series[-1].y, yerr)

    def bar(self, x: Any, height: Any, width: Any = 0.8, *, yerr: Any = 0, **options: Any) -> None:
        """Each bar is drawn as an outline."""
        x, height, width = np.broadcast_arrays(self._places(x), height, width)
        across = x[:, None] + width[:, None] * [-0.5, -0.5, 0.5, 0.5, -0.5, np.nan]
        self.plot(across.ravel(), np.outer(height, [0, 1, 1, 0, 0, 0]).ravel(), **options)
        self.series[-1].bars = _error_bars(x, height, yerr)

    def hist(self, x: Any, bins: Any = 10, *, label: Any = "", **options: Any) -> Any:
        known = {name: options[name] for name in options.keys() & {"range", "density", "weights"}}
        heights, edges = np.histogram(x, bins, **known)
        self.plot(np.repeat(edges, 2), np.r_[0, np.repeat(heights, 2), 0], label=label)
        return heights, edges, None

    def fill_between(self, x: Any, y1: Any, y2: Any = 0, **options: Any) -> None:
        """The band is drawn as an outline."""
        x, y1, y2 = np.broadcast_arrays(self._places(x), y1, y2)
        self.plot(np.r_[x, x[::-1], x[0]], np.r_[y1, y2[::-1], y1[0]], **options)

    def axhline(self, y: float = 0, label: Any = "", **looks: Any) -> None:
        self.plot([-np.inf, np.inf], [y, y], label=label)
        self.series[-1].spans = "x"

    def axvline(self, x: float = 0, label: Any = "", **looks: Any) -> None:
        self.plot([x, x], [-np.inf, np.inf], label=label)
        self.series[-1].spans = "y"

    def legend(self, labels: Any = (), **looks: Any) -> None:
        for series, label in zip(self.series, labels, strict=False):
            series.label = str(label)

    grid = _ignore

    def set(self, **settings: Any) -> None:
        for name, value in settings.items():
            getattr(self, f"set_{name}")(value)

    def picture(self) -> dict[str, str]:
        x, y = (self.settings.get(f"{axis}label", axis) for axis in "xy")
        return {"svg": svg(self.series, self.settings), "description": f"A plot of {y} against {x}"}

    def __getattr__(self, name: str) -> Any:
        if name not in [f"set_{setting}" for setting in SETTINGS]:
            _refuse(name)
        return partial(self._set, name.removeprefix("set_"))

    def _set(self, name: str, first: Any = None, second: Any = None, **named: Any) -> None:
        value = first
        if name.endswith("scale") and first not in ("linear", "log"):
            raise ValueError('In the page a scale is "linear" or "log"')
        if name.endswith("lim"):
            low, high = first if np.ndim(first) else (first, second)
            value = (
                named.get("bottom", named.get("left", low)),
                named.get("top", named.get("right", high)),
            )
        if name.endswith("ticks"):
            if first is None:  # only their look is being set
                return
            labels = named.get(
                "labels", [f"{tick:g}" for tick in first] if second is None else second
            )
            value = dict(zip(first, labels, strict=True))
        self.settings[name] = value

    def _places(self, x: Any) -> Any:
        """Words stand at 0, 1, 2 and so on, in the order in which they first come."""
        x = np.atleast_1d(x)
        if x.dtype.kind != "U":
            return x.astype(float)
        self.categories = list(dict.fromkeys([*self.categories, *x]))
        self.settings["xticks"] = dict(enumerate(self.categories))
        return np.array([self.categories.index(word) for word in x], float)


class Figure:
    """Its panels are shown one below the other."""

    show = suptitle = tight_layout = savefig = _ignore

    def add_subplot(self, *_: Any, **__: Any) -> Axes:
        return subplot()

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"In the page a figure has no {name}")


def _error_bars(x: Any, y: Any, errors: Any) -> Any:
    return np.vstack([x, y + [[-1], [1]] * np.broadcast_to(errors, (2, len(y)))])


_plots = [Axes()]
suptitle = tight_layout = savefig = _ignore


def gca() -> Axes:
    return _plots[-1]


def subplot(*_: Any, **__: Any) -> Axes:
    _plots.append(Axes())
    return gca()


def figure(*_: Any, **__: Any) -> Figure:
    subplot()
    return Figure()


def show(*_: Any) -> None:
    """Ends a plot, so that the next call begins another."""
    subplot()


close = show


def subplots(nrows: int = 1, ncols: int = 1, **_: Any) -> tuple[Figure, Any]:
    panels = np.empty((nrows, ncols), object)
    for place in np.ndindex(nrows, ncols):
        panels[place] = subplot()
    return Figure(), panels.squeeze()[()]


def take_all() -> list[Axes]:
    """The plots that have been drawn on since the last call."""
    drawn, _plots[:] = [axes for axes in _plots if axes.series], [Axes()]
    return drawn


def __getattr__(name: str) -> Any:
    if name not in DRAWING + SETTINGS:
        _refuse(name)
    return getattr(gca(), f"set_{name}" if name in SETTINGS else name)
