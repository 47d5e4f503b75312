"""Checks the arrays, data frames and matrices that cities are made from."""

from typing import Any

import numpy as np

from mcsupport import arguments
from mcsupport.arguments import Floats
from mcsupport.tsp import columns
from mcsupport.tsp.metrics import coordinate_names

MOST_CITIES = 5_000_000
LARGEST_MATRIX = 10_000  # cities
LARGEST_COORDINATE = 1e150  # its square still fits a float
ASYMMETRY = 5e-7  # relative: as much as rounding to single precision can explain


class BadCity(ValueError):
    """An error that a file reader can trace to its line."""

    def __init__(self, message: str, city: int = 0, cause: str = "") -> None:
        super().__init__(message)
        self.city, self.cause = city, cause


def from_frame(frame: Any, metric: str | None) -> tuple[Any, str, Any]:
    """The points, the metric and the names (or None) of a data frame."""
    header = list(map(str, frame.columns))
    index = np.asarray(getattr(frame, "index", header if metric == "matrix" else []))
    if metric == "matrix":
        if list(map(str, index)) != header:
            raise ValueError("points must have the same labels on its rows as on its columns")
        return frame, metric, header if isinstance(frame.columns[0], str) else None
    if len(set(header)) < len(header):
        raise ValueError(f"points has two columns with the same title: {header!r:.200}")
    values = [np.asarray(frame[title]) for title in frame.columns]
    if list(frame.columns) == [0, 1]:  # made from an array, and never given titles
        header = list(coordinate_names(metric))
    if not columns.names_coordinates(header):
        raise ValueError(
            f"points needs the columns x and y, or latitude and longitude, but has {header!r:.200}:"
            " rename two of them, or pass them as an array"
        )
    if len(index) and isinstance(index[0], str):
        header, values = ["", *header], [index, *values]
    sample = zip(*(map(str, column[: columns.SAMPLE]) for column in values), strict=True)
    first, second, name, metric = columns.choose(header, list(map(list, sample)), metric)
    points = np.column_stack([values[first], values[second]])
    return points, metric, None if name is None else values[name]


def coordinates(points: Any, metric: str) -> Floats:
    """A copy of ``points``, checked to be places that ``metric`` can measure between."""
    xy = _numbers(points, MOST_CITIES)
    if xy.ndim != 2 or xy.shape[1] != 2 or len(xy) == 0:
        square = xy.ndim == 2 and xy.shape[0] == xy.shape[1] > 0
        raise ValueError(
            f"points must have one row of x, y per city, not the shape {xy.shape}"
            + (". For a table of distances, pass metric='matrix'" if square else "")
        )
    names = coordinate_names(metric)
    _require(~np.isnan(xy), xy, names, "is missing or not a number")
    _require(np.abs(xy) < LARGEST_COORDINATE, xy, names, "must be finite, and below 1e150")
    if metric == "torus":
        _require((xy >= 0) & (xy <= 1), xy, names, "must lie in the unit square on a torus")
    if metric == "great-circle":
        _require(np.abs(xy) <= [90, np.inf], xy, names, "must lie between -90 and 90")
        _require((xy >= -180) & (xy <= 360), xy, names, "must lie between -180 and 360")
    return xy


def matrix(distances: Any) -> Floats:
    """A copy of a symmetric table of distances. Its diagonal, which no tour uses, becomes zero."""
    table = _numbers(distances, LARGEST_MATRIX)
    if table.ndim != 2 or table.shape[0] != table.shape[1] or table.size == 0:
        raise ValueError(f"points must be a square matrix, not of the shape {table.shape}")
    np.fill_diagonal(table, 0)
    np.minimum(table, LARGEST_COORDINATE, out=table)  # sums of "no road" must stay finite
    for a, row in enumerate(table):  # a row at a time, since the table may fill a gigabyte
        valid, column = row >= 0, table[:, a]
        if not valid.all():
            b = int(valid.argmin())
            raise ValueError(
                f"row {a}, column {b} of the matrix is {row[b]}: a distance must be zero or more."
                " For a missing road, give infinity"
            )
        unequal = np.abs(row[:a] - column[:a]) > ASYMMETRY * row[:a]
        if unequal.any():
            b = int(unequal.argmax())
            raise ValueError(
                f"the matrix is asymmetric: row {a}, column {b} is {row[b]:.12g}, but row {b},"
                f" column {a} is {column[b]:.12g} (counting from 0)"
            )
        row[:a] = column[:a]
    return table


def _numbers(rows: Any, most: int) -> Floats:
    if hasattr(rows, "__len__") and len(rows) > most:
        raise ValueError(f"points has {len(rows):,} cities, and the limit is {most:,}")
    if np.ma.isMaskedArray(rows):
        rows = np.ma.filled(rows.astype(float), np.nan)
    try:
        return arguments.float_array("points", rows)
    except ValueError:
        listed = np.asarray(rows, dtype=object)
        for city, row in enumerate(listed if listed.ndim else []):
            if np.shape(row) != np.shape(listed[0]):
                raise ValueError(f"points: row {city} differs in length from row 0") from None
            try:
                np.array(row, dtype=float)
            except TypeError, ValueError:
                cause = f"a value is missing or not a number: {list(np.ravel(row))!r:.80}"
                raise ValueError(f"points: in row {city}, {cause}") from None
        raise


def _require(valid: Any, xy: Floats, names: tuple[str, str], rule: str) -> None:
    if not valid.all():
        city, axis = divmod(int(valid.argmin()), 2)
        cause = f"{names[axis]} {rule} (it is {xy[city, axis]:.12g})"
        raise BadCity(f"points: in row {city}, {cause}", city, cause)
