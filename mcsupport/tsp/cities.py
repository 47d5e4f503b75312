"""Sets of cities and the distances between them."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcsupport import arguments
from mcsupport.arguments import Floats, Ints
from mcsupport.docstrings import with_shared_parameters
from mcsupport.tsp import inputs
from mcsupport.tsp.metrics import METRICS, all_distances, distances, geometry_of

LARGEST_TABLE = 500  # cities: a larger table outgrows the processor's cache, and is then no quicker


@with_shared_parameters
class Cities:
    """Places, and a way to measure between them.

    Parameters
    ----------
    points
        [city, 2] The x and y of each city; on the globe, its latitude and longitude in degrees.
        Or a data frame with columns of those names, and perhaps one of names. They are copied.
    {metric}
        Or ``"matrix"``, if ``points`` is a table of distances. The default is ``"euclidean"``, but
        for a frame with latitudes.
    names
        One for each city, for plots and saved tours.

    Raises
    ------
    ValueError
        If a coordinate is missing or impossible, or a matrix is not symmetric. The message names
        the row, counting from 0. The limits are 5,000,000 cities, and 10,000 for a matrix.
    """

    def __init__(
        self, points: Any, metric: str | None = None, *, names: Iterable[object] | None = None
    ) -> None:
        if metric is not None:
            arguments.choice("metric", metric, METRICS)
        if hasattr(points, "columns"):
            points, metric, found = inputs.from_frame(points, metric)
            names = found if names is None else names
        self.metric = metric or "euclidean"
        self._points: Floats | None = None
        if self.metric == "matrix":
            table = inputs.matrix(points)
            self.geometry = geometry_of(np.zeros((len(table), 2)), "matrix")._replace(table=table)
        else:
            self._points = inputs.coordinates(points, self.metric)
            self.geometry = geometry_of(self._points, self.metric)
            if len(self) <= LARGEST_TABLE:
                self.tabulate()
        self.names = None if names is None else tuple(map(str, names))
        if self.names is not None and len(self.names) != len(self):
            raise ValueError(f"names has {len(self.names):,} entries for {len(self):,} cities")

    @classmethod
    def from_matrix(
        cls, matrix: Any, *, names: Iterable[object] | None = None, points: Any = None
    ) -> Cities:
        """Cities with a symmetric table of distances. ``points`` are only for drawing them.

        A huge number or infinity can stand for "no road". Entries above 1e150 are stored as that.
        """
        cities = cls(matrix, "matrix", names=names)
        if points is not None:
            cities._points = inputs.coordinates(points, "euclidean")
            if len(cities._points) != len(cities):
                raise ValueError(f"points must have {len(cities):,} rows, as the matrix has")
        return cities

    @property
    def has_points(self) -> bool:
        """Whether there are coordinates. A bare matrix has none."""
        return self._points is not None

    @property
    def points(self) -> Floats:
        """[city, 2] The coordinates, read-only."""
        if self._points is None:
            raise ValueError("these cities have only distances: give from_matrix points as well")
        view = self._points.view()
        view.flags.writeable = False
        return view

    def __len__(self) -> int:
        return len(self.geometry.points)

    def __repr__(self) -> str:
        return f"<{len(self)} cities, {self.metric} distance>"

    def distances(self, starts: ArrayLike, ends: ArrayLike) -> Floats:
        """The distance from each city of ``starts`` to the matching city of ``ends``."""
        a, b = np.broadcast_arrays(self._numbers("starts", starts), self._numbers("ends", ends))
        lengths: Floats = distances(self.geometry, a.flatten(), b.flatten())
        return lengths.reshape(a.shape)

    def tabulate(self) -> None:
        """Measure every distance now, and look it up from here on."""
        self.geometry = self.geometry._replace(table=all_distances(self.geometry))

    def edge_lengths(self, tour: ArrayLike) -> Floats:
        """The length of each step of a tour. The last is the one back to the first city."""
        order = self.as_tour(tour)
        lengths: Floats = distances(self.geometry, order, np.roll(order, -1))
        return lengths

    def length(self, tour: ArrayLike) -> float:
        """The length of a closed tour."""
        return math.fsum(self.edge_lengths(tour).tolist())

    def as_tour(self, tour: ArrayLike) -> Ints:
        """A copy of ``tour`` as an array, checked to visit every city once."""
        order = self._numbers("tour", tour)
        if order.shape != (len(self),):
            raise ValueError(f"tour must list {len(self)} cities, but has the shape {order.shape}")
        visits = np.bincount(order, minlength=len(self))
        if visits.max() > 1:
            raise ValueError(
                f"tour repeats city {visits.argmax()} and leaves out city {visits.argmin()}"
            )
        return order

    def _numbers(self, name: str, cities: ArrayLike) -> Ints:
        return arguments.indices(name, cities, len(self), "city")


def require_cities(cities: Any) -> None:
    """Refuse bare coordinates with a message that says what to do."""
    if not isinstance(cities, Cities):
        kind = type(cities).__name__
        raise TypeError(f"cities must be a Cities, such as mc.tsp.Cities(points), not a {kind}")


def with_small_penalties(cities: Cities) -> Cities:
    """The same cities, with any huge number for "no road" lowered as far as is harmless.

    Beside 1e15, rounding would swallow the real distances. A penalty that outweighs all the other
    edges of a tour together ranks the tours in just the same order.
    """
    table = cities.geometry.table
    if cities.metric != "matrix" or table.max() == 0:
        return cities
    is_penalty = table > table.max() / 2
    least = table.min(where=is_penalty, initial=np.inf)
    enough = 2 * len(table) * max(table.max(where=~is_penalty, initial=0), table.max() - least)
    if not 0 < enough < least:
        return cities
    return Cities(np.where(is_penalty, table - least + enough, table), "matrix")
