"""Finds a table's separator, its header and its first city. What is ambiguous is refused."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, pairwise
from statistics import mode
from typing import Any, NamedTuple

from mcsupport.tsp import columns
from mcsupport.tsp.io.rows import Row, numbers_in, split
from mcsupport.tsp.metrics import coordinate_names

Wanted = Sequence[Any]  # the caller's `columns`: all titles, all places, or empty

SEPARATORS = "\t;| ,"  # a comma comes last, since it may be a decimal comma
FOR_DISTANCES = "If it is a table of distances, read it with pandas for Cities.from_matrix"


class Layout(NamedTuple):
    """How to read the rows."""

    separator: str
    columns: columns.Columns
    width: int
    first_line: int  # of the cities
    has_header: bool
    claimed: int | None = None  # the number of cities, if a line above them gives it


def layout_of(lines: list[str], metric: str | None, wanted: Wanted) -> Layout:
    """Errors begin with the row that they are about."""
    samples: dict[str, list[Row]] = {mark: [] for mark in SEPARATORS}
    for mark, rows in samples.items():
        with suppress(ValueError):  # the quotes may make sense with another separator
            rows.extend(islice(split(lines, mark), columns.SAMPLE))
    # The right separator finds two numbers in the most rows; or in nearly as many, and a header.
    scores = {mark: len(_cities(rows)) for mark, rows in samples.items()}
    ranked = sorted(SEPARATORS, key=lambda mark: -scores[mark])
    likely = (mark for mark in ranked if 2 * scores[mark] >= scores[ranked[0]])
    headers = ((mark, _header(samples[mark], mark, wanted)) for mark in likely)
    mark, header = next((found for found in headers if found[1]), (ranked[0], None))
    if header is None and scores[mark] == 0:
        raise ValueError("row 1: no cities were found, since no row holds two numbers")
    first, claimed = (header, None) if header else _first_city(lines, samples[mark], mark, wanted)
    line = first.line + (header is not None)
    rows = [row for row in samples[mark] if row.line >= line and not row.is_comment]
    table = [row.fields for row in rows if header is None or len(row.fields) <= len(header.fields)]
    try:
        titles = header.fields if header else _titles_for(_cities(rows), metric, wanted)
        picked = _places(titles, wanted) if header or len(wanted) <= 3 else []
        found = columns.choose(titles, table, metric, picked)
    except ValueError as error:
        raise ValueError(f"row {first.line}: {error}") from None
    return Layout(mark, found, len(titles), line, header is not None, claimed)


def _cities(rows: list[Row]) -> list[list[str]]:
    return [row.fields for row in rows if numbers_in(row.fields) > 1 and not row.is_comment]


def _usual_width(rows: list[list[str]]) -> int:
    return mode(map(len, rows)) if rows else 0


def _places(titles: list[str], wanted: Wanted) -> list[int]:
    """Where the wanted columns are, or nothing if one is missing."""
    known = [title.strip().casefold() for title in titles]
    with suppress(ValueError):
        return [k if isinstance(k, int) else known.index(k.strip().casefold()) for k in wanted]
    return []


def _header(rows: list[Row], mark: str, wanted: Wanted) -> Row | None:
    """The last row above the cities that names the coordinates. A title may name them too."""
    found, width = None, _usual_width(_cities(rows))
    for row in rows:
        titles = row.fields
        if mark == " ":  # as in "# x (km) y (km)"
            titles = [title for title in titles if not re.fullmatch(r"\(.*\)|\[.*\]", title)]
            titles = titles[titles[:1] == ["#"] and len(titles) != width :]
        if wanted and isinstance(wanted[0], int):  # then any row of words may be the header
            fits = numbers_in(titles) == 0 and len(titles) > max(wanted)
            if fits and (found is None or len(found.fields) != width):
                found = row._replace(fields=titles)
        elif _places(titles, wanted) if wanted else columns.names_coordinates(titles):
            if found is None or found.is_comment or not row.is_comment:
                found = row._replace(fields=titles)
            continue
        if numbers_in(titles) > 1 and len(titles) == width and not row.is_comment:
            break
    return found


def _first_city(
    lines: list[str], rows: list[Row], mark: str, wanted: Wanted
) -> tuple[Row, int | None]:
    """In a table with no header: its row, and the number of cities if one stands above it."""
    cities, claimed = _cities(rows), None
    width = _usual_width(cities)
    has_names = any(numbers_in(fields) < len(fields) for fields in cities)
    lines_of_cities = {row.line for row in rows if _cities([row])}
    for row in (row for row in rows if not row.is_comment and row.fields != ["sep="]):
        fields, numbers = row.fields, numbers_in(row.fields)
        if len(fields) == 1 and fields[0].strip().isdecimal():
            claimed = int(fields[0])
        elif numbers > (mark == " " and len(fields) > width):
            break  # not a title, but a city, if perhaps a faulty one
        elif len(fields) == width:
            asked = list(wanted) or "x and y, or latitude and longitude"
            raise ValueError(
                f"row {row.line}: the header {fields} does not name {asked}: change its titles."
                f" {columns.IN_PYTHON} Name the two columns with columns=, and add"
                f" metric='great-circle' if they are latitude and longitude. {FOR_DISTANCES}"
            )
        elif has_names and row.line + 1 in lines_of_cities and lines[row.line - 1].endswith(mark):
            raise ValueError(
                f"row {row.line}: {fields[0]!r:.40} may be a title, or a city with no coordinates."
                " Fill them in, or add a header"
            )
    numbered = [field.strip() for field in fields[not fields[0].strip() :]]
    if not wanted and len(cities) > 1 and numbered == list(map(str, range(max(len(numbered), 2)))):
        raise ValueError(
            f"row {row.line}: {numbered} may be a city, or the header of a data frame that has no"
            " titles. Give the table a header that names x and y"
        )
    return row, claimed


def _titles_for(cities: list[list[str]], metric: str | None, wanted: Wanted) -> list[str]:
    """The header that a table lacks. ``wanted`` gives places, all titles, or the coordinates'."""
    width = _usual_width(cities)
    table = list(zip(*(row for row in cities if len(row) == width), strict=True))
    numeric = [k for k, cells in enumerate(table) if columns.mostly_numbers(set(cells) - {""})]
    titles = [""] * width
    if wanted and isinstance(wanted[0], int):
        if max(wanted) >= width:
            raise ValueError(f"columns counts from 0, and the table has only {width}")
        return titles
    if wanted and not (len(wanted) in (2, width) and columns.names_coordinates(wanted)):
        raise ValueError(
            f"there is no header, so columns must give places, or name all {width} columns with x"
            " and y or latitude and longitude among them"
        )
    if len(wanted) == width:
        return list(wanted)
    ids = [columns.number(text) or 0 for text in table[numeric[0]]] if len(numeric) == 3 else []
    if ids and ids[0] % 1 == 0 and all(after == before + 1 for before, after in pairwise(ids)):
        titles[numeric.pop(0)] = "id"
    if len(numeric) != 2:
        raise ValueError(
            f"there are {len(numeric)} columns of numbers and no header: add one that names x and"
            f" y, or latitude and longitude. {columns.IN_PYTHON} Give the places of the two"
            f" coordinates, counting from 0, with columns=. {FOR_DISTANCES}"
        )
    titles[numeric[0]], titles[numeric[1]] = wanted or coordinate_names(metric)
    return titles
