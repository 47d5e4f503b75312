"""Works out which columns of a table hold the coordinates and the names.

A coordinate is known by the words of its title. Whatever could change its meaning is refused.
"""

import re
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from mcsupport.tsp.metrics import GLOBE, PLANE, coordinate_names

SAMPLE = 200  # the rows that are looked at
AXES = {
    "latitude": "(decimal)?lat(itude)?(deg(rees)?|dd)?",
    "longitude": "(decimal)?(lon|lng|long|longitude)(deg(rees)?|dd)?",
    "x": "(coord|pos)?x(coord(inate)?|pos(ition)?)?|easting",
    "y": "(coord|pos)?y(coord(inate)?|pos(ition)?)?|northing",
}
#: Words that don't tell one pair of coordinates from another.
NEUTRAL = "|".join([*AXES.values(), "deg(rees?)?|decimal|dd|n|north|e|east|in|z|(pos|coord)[a-z]*"])
#: Words that, beside "lat" or "lon", mean something other than signed decimal degrees.
NOT_DEGREES = r"m|s|w|(min|sec|hem|dir)\w*|dms?|ns|ew|south|west|sign|ref|rad(ians?)?"
HEMISPHERES = ({"n", "s", "north", "south"}, {"e", "w", "o", "east", "west"})
#: What a column of names may be called, the best first.
NAMES = ("name|(city|place|town|stop)name", "city|place|town|label|location|site|stop|station|zone")
#: A message says how to mend the table, and only after these words what a program can do instead.
#: The playground, which has no options, cuts it off here.
IN_PYTHON = "In Python there is another way."
OR_CHOOSE = f"{IN_PYTHON} Choose with columns="
ADVICE = f"Give each coordinate as one signed decimal number, and delete the rest. {OR_CHOOSE}"
IDS = "id|[a-z]+id|node|index|no|nr|number"


class Columns(NamedTuple):
    """Places in a row, counted from 0."""

    first: int  # x, or the latitude
    second: int
    name: int | None
    metric: str


def names_coordinates(header: Sequence[str]) -> bool:
    """Whether the titles include x and y, or latitude and longitude."""
    axes = set(map(_axis, header))
    return axes >= set(PLANE) or axes >= set(GLOBE)


def choose(
    header: list[str], rows: list[list[str]], metric: str | None, picked: Sequence[int] = ()
) -> Columns:
    """The columns to read, given a table's first rows, and those that the caller ``picked``."""
    cells = [{row[k].strip() for row in rows if k < len(row)} - {""} for k in range(len(header))]
    axes = {_axis(header[place]): place for place in picked}
    titled = ([axes[a], axes[b]] for a, b in (GLOBE, PLANE) if a in axes and b in axes)
    pair = next(titled, list(picked[-2:])) or _only_pair(header, metric)
    named = tuple(_axis(header[place]) for place in pair)
    metric = metric or ("great-circle" if named == GLOBE else "euclidean")
    if named in (GLOBE, PLANE) and named != coordinate_names(metric):
        pair.reverse()  # x runs east, like the longitude
    for place in picked or range(len(header)) if named == GLOBE else ():
        if _axis(header[place]) in GLOBE and matching(_words(header[place]), NOT_DEGREES):
            raise ValueError(f"the column {header[place]!r} is not one of plain degrees. {ADVICE}")

    labels = [*picked, *(place for title in NAMES for place in matching(header, title))]
    ids = matching(header, IDS)
    spare = [place for place in range(len(header)) if place not in pair + labels and cells[place]]
    if not picked:
        others = [(header[place], cells[place]) for place in spare if place not in ids]
        _refuse_parts(others, cells[pair[0]] | cells[pair[1]] if named == GLOBE else set())
    # A column that says the same in every row is a remark, and no name.
    varied = [place for place in spare if len(cells[place]) > 1 or len(rows) == 1]
    labels += [place for place in varied if not mostly_numbers(cells[place])] + ids
    return Columns(pair[0], pair[1], next((k for k in labels if k not in pair), None), metric)


def matching(header: Sequence[str], pattern: str) -> list[int]:
    """The places of the titles that fit ``pattern``, case, punctuation and units aside."""
    plain = (re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", title.casefold()) for title in header)
    return [place for place, title in enumerate(plain) if re.fullmatch(pattern, title)]


def number(text: str) -> float | None:
    """The number in a field, which may have a decimal comma; else None."""
    try:
        return None if "_" in text else float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def mostly_numbers(texts: set[str]) -> bool:
    """Whether a column with these cells is one of numbers, perhaps with a faulty few."""
    return 2 * sum(number(text) is not None for text in texts) >= len(texts) > 0


def _words(title: str) -> list[str]:
    """Those of ``stop_lat``, ``StopLat`` and ``Stop Lat`` are the same."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", title).casefold()
    return re.findall(r"[^\W\d_]+|\d+", re.sub("latitude|longitude", r" \g<0> ", spaced))


def _axis(title: str) -> str | None:
    words = [title, *_words(title)]
    return next((axis for axis, pattern in AXES.items() if matching(words, pattern)), None)


def _only_pair(header: list[str], metric: str | None) -> list[int]:
    """The two coordinates. Of several pairs, x and y beat x_error and y_error."""
    axes, found = list(map(_axis, header)), {}
    # What a title says besides its axis: "pickup" in pickup_lat, and "km" in x (km).
    extras = [
        {word for word in _words(title) if not re.fullmatch(NEUTRAL, word)} for title in header
    ]
    for system in (GLOBE, PLANE):
        places = [[k for k, axis in enumerate(axes) if axis == wanted] for wanted in system]
        pairs = {
            (a, b): extras[a] | extras[b]
            for a, b in product(*places)
            if extras[a] <= extras[b] or extras[b] <= extras[a]
        }
        plainest = [p for p in pairs if all(pairs[p] < pairs[q] for q in pairs if q != p)]
        if all(places):
            found[system] = plainest
    if len(found) == 2 and metric is None:
        raise ValueError(
            f"there are both x and y, and latitude and longitude: delete one pair. {OR_CHOOSE}"
        )
    system = coordinate_names(metric) if len(found) == 2 else next(iter(found))
    if not found[system]:
        titles = [title for title, axis in zip(header, axes, strict=True) if axis in system]
        raise ValueError(
            f"the columns {titles} are not one plain pair: keep two, in the same units. {OR_CHOOSE}"
        )
    x, y = found[system][0]
    for title, extra in zip(header, extras, strict=True):
        if system == PLANE and matching(_words(title), "z") and extra <= extras[x]:
            raise ValueError(
                f"there is a column {title}, and cities are flat: delete it. {OR_CHOOSE}"
            )
    return [x, y]


def _refuse_parts(others: list[tuple[str, set[str]]], degrees: set[str]) -> None:
    """Refuse ``others``, as titles and cells, that look like hemispheres, minutes or seconds."""
    sixtieths = []
    for title, cells in others:
        letters = set(map(str.casefold, cells))
        is_titled = matching([title], "ns|ew|hemisphere")
        # A column of nothing but N is more likely to mean "no".
        if is_titled or (letters != {"n"} and any(letters <= both for both in HEMISPHERES)):
            raise ValueError(
                f"the column {title or min(cells)!r} seems to give hemispheres. {ADVICE}"
            )
        if all((value := number(text)) is not None and 0 <= value <= 60 for text in cells):
            sixtieths.append(title)
    if len(sixtieths) > 1 and degrees and all((number(text) or 0) % 1 == 0 for text in degrees):
        raise ValueError(
            f"the degrees are all whole, so {sixtieths} may be their minutes. {ADVICE}"
        )
