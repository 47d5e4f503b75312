"""Reads cities from a file, in whichever format it is."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from mcsupport import arguments
from mcsupport.docstrings import with_shared_parameters
from mcsupport.files import FilePath, read_lines
from mcsupport.tsp.cities import Cities
from mcsupport.tsp.io import tsplib
from mcsupport.tsp.io.tables import read_table
from mcsupport.tsp.metrics import METRICS

MOST_LINES = 12_000_000  # room for the most cities, each followed by an empty row


@with_shared_parameters
def read(
    path: FilePath, *, metric: str | None = None, columns: Sequence[str | int] | None = None
) -> Cities:
    """Read cities from a table or a TSPLIB file, which may be packed by gzip.

    A table has x and y, or latitude and longitude, with or without names or ids. Its separator,
    decimal mark, title and header are recognized. With no header it holds x, y.

    Parameters
    ----------
    {metric}
        By default, what the file implies.
    columns
        The two coordinates, x or latitude first, and before them the names if you like: as titles
        in the header, or as places counted from 0. For a table with no header, titles to give its
        columns, such as ``("name", "lon", "lat")``.

    Raises
    ------
    ValueError
        If the file is malformed or ambiguous, asks for what we can't do, or is over 500 MB. The
        message gives the row and the cause.
    """
    if metric is not None:
        arguments.choice("metric", metric, METRICS)
    wanted = [] if columns is None else _checked_columns(columns)
    with lines_of(path) as lines:
        if not tsplib.is_tsplib(lines):
            if metric == "matrix":
                raise ValueError(
                    "which is not in TSPLIB's format: for a table of distances, use"
                    " Cities.from_matrix(pandas.read_csv(path, index_col=0))"
                )
            return read_table(lines, metric, wanted)
        if wanted:
            raise ValueError("which is in TSPLIB's format, has no columns to choose from")
        return tsplib.read_instance(lines, metric)


def _checked_columns(columns: Sequence[str | int]) -> list[str] | list[int]:
    listed = [] if isinstance(columns, str | int) else list(columns)
    if len(listed) > 1 and len(set(listed)) == len(listed):
        if all(isinstance(title, str) for title in listed):
            return list(map(str, listed))
        if len(listed) <= 3 and not any(isinstance(title, str) for title in listed):
            return [arguments.count("a place in columns", place) for place in listed]
    raise ValueError(f"columns must be two or three different titles or places, not {columns!r}")


@contextmanager
def lines_of(path: FilePath) -> Iterator[list[str]]:
    """The lines of a file. A ValueError raised within gets the file's name."""
    lines = read_lines(path, MOST_LINES)
    try:
        yield lines
    except ValueError as error:
        raise ValueError(f"{Path(path).name}, {error}") from None
