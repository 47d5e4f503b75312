"""The cities that the page sends: a file's name and bytes, a list of points, or else neither."""

import base64
import textwrap
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import mcsupport as mc
from mcsupport.tsp.columns import IN_PYTHON
from mcsupport.tsp.metrics import GLOBE, coordinate_names
from scenes.scene import Refusal

MOST_CITIES = 1000
Source = dict[str, Any]


def expression(source: Source) -> str:
    """The Python that makes them."""
    if "file" in source:
        return f"mc.tsp.read({source['file']!r})"
    if "points" in source:
        return textwrap.fill(f"mc.tsp.Cities({source['points']})", 72, subsequent_indent="    ")
    return "mc.tsp.report_cities()"


@contextmanager
def beside_their_file(source: Source) -> Iterator[None]:
    """Work in a new folder that holds the reader's file, as they will at home."""
    with TemporaryDirectory() as folder, chdir(folder):
        if "file" in source:
            Path(Path(source["file"]).name).write_bytes(base64.b64decode(source["base64"]))
        yield


def read(source: Source) -> mc.tsp.Cities:
    try:
        with beside_their_file(source):
            cities: mc.tsp.Cities = eval(expression(source), {"mc": mc})
    except ValueError as error:
        raise Refusal(str(error).partition(IN_PYTHON)[0].rstrip(". ") + ".") from None
    if len(cities) > MOST_CITIES:
        raise Refusal(f"There are {len(cities):,} cities, and the page takes {MOST_CITIES:,}.")
    if not cities.has_points:
        raise Refusal("The file has only distances, and the page needs places to draw.")
    return cities


def places(source: Source) -> dict[str, Any]:
    """Where to draw each city, in the unit square; and whether its sides are joined."""
    cities = read(source)
    points, is_map = cities.points, coordinate_names(cities.metric) == GLOBE
    if is_map:  # east and north
        points = points[:, ::-1] * [np.cos(np.radians(points[:, 0].mean())), 1]
    if "file" in source:
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        points = 0.5 + 0.96 * (points - middle) / (np.ptp(points, axis=0).max() or 1)
    return {"places": points.round(3).tolist(), "wraps": cities.metric == "torus"}


def table(source: Source, tour: list[int]) -> str:
    """The tour, as the text of a CSV file."""
    with TemporaryDirectory() as folder:
        mc.tsp.write_tour(path := Path(folder, "tour.csv"), read(source), tour)
        return path.read_text("utf-8")
