"""Draws a plot of lines and points as SVG."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import cycle
from typing import Any

import numpy as np

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 420, 72, 405, 28, 238  # in pixels
LINE_HEIGHT = 18
COLORS = "#1f6fc4", "#d9730d", "#00897b", "#c2185b", "#6a4fb3", "#6d5a44", "#607d8b", "#9e9d24"
MOST_POINTS = 5000  # of a series; a longer one is thinned evenly


@dataclass
class Series:
    x: Any
    y: Any
    label: str
    has_line: bool
    has_dots: bool
    bars: Any = None  # [x or lower end or upper end, bar]
    spans: str = ""  # the axis along which it is a line from edge to edge


class Axis:
    """Turns values into pixels. A value that it can't show becomes NaN."""

    def __init__(self, values: Any, is_log: bool, limits: Any, pixels: tuple[int, int]) -> None:
        self.is_log, self.pixels = is_log, pixels
        shown = (scaled := self.scaled(values))[np.isfinite(scaled)]
        low, high = (shown.min(), shown.max()) if shown.size else (0, 1)
        margin = 0.05 * (high - low if high - low > 1e-12 * abs(high) else abs(high) or 1)
        wanted = self.scaled([*np.ravel(limits), None, None][:2])
        self.low, self.high = np.where(np.isnan(wanted), [low - margin, high + margin], wanted)

    def scaled(self, values: Any) -> Any:
        with np.errstate(all="ignore"):
            scaled = np.log10(np.array(values, float)) if self.is_log else np.array(values, float)
        return np.where(np.isfinite(scaled), scaled, np.nan)

    def __call__(self, values: Any) -> Any:
        share = (self.scaled(values) - self.low) / (self.high - self.low or 1)
        return self.pixels[0] + share * (self.pixels[1] - self.pixels[0])

    def ticks(self) -> Any:
        """Up to seven round values: powers of ten, if a logarithmic axis has room for two."""
        low, high = sorted([self.low, self.high])
        if self.is_log and len(powers := np.arange(np.ceil(low), np.floor(high) + 1)) > 1:
            return 10 ** powers[:: -(len(powers) // -7)]
        if self.is_log:
            low, high = 10**low, 10**high
        steps = 10 ** np.floor(np.log10((high - low or 1) / 6)) * np.array([1, 2, 5, 10])
        step = steps[np.argmax(steps >= (high - low) / 6)]
        return step * np.arange(np.ceil(low / step), np.floor(high / step) + 1) + 0  # and not -0


def svg(series: list[Series], settings: dict[str, Any]) -> str:
    values = {
        "x": np.concatenate([each.x for each in series]),
        "y": np.concatenate(
            [each.y for each in series]
            + [each.bars[1:].ravel() for each in series if each.bars is not None]
        ),
    }
    x, y = (
        Axis(values[name], settings.get(f"{name}scale") == "log", settings.get(f"{name}lim"), ends)
        for name, ends in [("x", (LEFT, RIGHT)), ("y", (BOTTOM, TOP))]
    )
    box = f'x="{LEFT}" y="{TOP}" width="{RIGHT - LEFT}" height="{BOTTOM - TOP}"'
    parts = [f'<clipPath id="box"><rect {box}/></clipPath><rect {box} fill="none" stroke="gray"/>']
    parts += _labels(x, y, settings)
    baseline = BOTTOM + 2 * LINE_HEIGHT + 4  # of the lowest line of text so far
    for each, color in zip(series, cycle(COLORS)):
        look = f'clip-path="url(#box)" fill="none" stroke="{color}" stroke-linecap="round"'
        parts += [f'<path d="{path}" stroke-width="{w}" {look}/>' for path, w in _paths(each, x, y)]
        if each.label:
            baseline += LINE_HEIGHT
            parts.append(f'<path d="M{LEFT} {baseline - 4}h20" stroke="{color}" stroke-width="4"/>')
            parts.append(_text(LEFT + 26, baseline, each.label, "start"))
    size = f'viewBox="0 0 {WIDTH} {baseline + 10}"'
    style = 'style="background: white; font: 13px sans-serif"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>{"".join(parts)}</svg>'


def _labels(x: Axis, y: Axis, settings: dict[str, Any]) -> Iterator[str]:
    for tick, words in settings.get("xticks", _numbered(x)).items():
        yield f'<path d="M{x(tick):.1f} {BOTTOM}V{TOP}" stroke="#e4e4e4"/>'
        yield _text(x(tick), BOTTOM + LINE_HEIGHT, words)
    for tick, words in settings.get("yticks", _numbered(y)).items():
        yield f'<path d="M{LEFT} {y(tick):.1f}H{RIGHT}" stroke="#e4e4e4"/>'
        yield _text(LEFT - 5, y(tick) + 4, words, "end")
    yield _text((LEFT + RIGHT) / 2, LINE_HEIGHT, settings.get("title", ""))
    yield _text((LEFT + RIGHT) / 2, BOTTOM + 2 * LINE_HEIGHT + 2, settings.get("xlabel", ""))
    upright = _text(-(TOP + BOTTOM) / 2, 15, settings.get("ylabel", ""))
    yield f'<g transform="rotate(-90)">{upright}</g>'


def _numbered(axis: Axis) -> dict[float, str]:
    return {tick: f"{tick:g}" for tick in axis.ticks()}


def _paths(series: Series, x: Axis, y: Axis) -> Iterator[tuple[str, float]]:
    """Each stroke of a series, with its width. A point that can't be shown leaves a gap."""
    kept = slice(None, None, len(series.x) // MOST_POINTS + 1)
    across = x.pixels if series.spans == "x" else x(series.x[kept])
    up = y.pixels if series.spans == "y" else y(series.y[kept])
    points = [f"{a:.1f} {b:.1f}" for a, b in zip(across, up, strict=True)]
    is_shown = np.isfinite(np.add(across, up))
    if series.has_line:
        moves = np.where(np.r_[False, is_shown[:-1]], "L", "M")
        yield "".join(np.char.add(moves, points)[is_shown]), 1.5
    if series.has_dots:
        yield "".join(f"M{point}h0" for point in np.array(points)[is_shown]), 6
    if series.bars is not None:
        places, lows, highs = series.bars[:, kept]
        bars = np.column_stack([x(places), np.nan_to_num(y(lows), nan=BOTTOM), y(highs)])
        bars = bars[np.isfinite(bars).all(axis=1) & (lows < highs)]
        yield "".join(f"M{a:.1f} {low:.1f}V{high:.1f}" for a, low, high in bars), 1.5


def _text(x: float, y: float, words: Any, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(str(words))}</text>'
