"""Reads the symmetric instances and the tours of TSPLIB (Reinelt, 1991)."""

import re
from array import array
from dataclasses import dataclass, field

import numpy as np

from mcsupport.arguments import Floats, Ints
from mcsupport.tsp.cities import Cities
from mcsupport.tsp.inputs import LARGEST_MATRIX, MOST_CITIES, BadCity
from mcsupport.tsp.metrics import TSPLIB_METRICS, decimal_degrees

HEAD_LINES = 200  # within which a file must show its format
SIGNATURE = re.compile(
    r"\s*(DIMENSION\s*:\s*\d+\s*$|EDGE_WEIGHT_TYPE\b|[A-Z_]+_SECTION\s*:?\s*$)", re.IGNORECASE
)
KEYWORD = re.compile(r"([A-Z_]+)\b\s*:?\s*(.*)", re.IGNORECASE)
POINT_SECTIONS = ("NODE_COORD_SECTION", "DISPLAY_DATA_SECTION")
SECTIONS = (*POINT_SECTIONS, "EDGE_WEIGHT_SECTION", "TOUR_SECTION")
#: Whether a row of each layout runs up to the diagonal or on from it, and whether it includes it.
#: In a symmetric matrix, the columns of one triangle are the rows of the other.
TRIANGLES = {
    "LOWER_ROW": (True, 0), "UPPER_COL": (True, 0),
    "LOWER_DIAG_ROW": (True, 1), "UPPER_DIAG_COL": (True, 1),
    "UPPER_ROW": (False, 0), "LOWER_COL": (False, 0),
    "UPPER_DIAG_ROW": (False, 1), "LOWER_DIAG_COL": (False, 1),
}  # fmt: skip


@dataclass
class Section:
    """The numbers under one heading, and the line of each row."""

    values: array[float] = field(default_factory=lambda: array("d"))
    lines: list[int] = field(default_factory=list)


def is_tsplib(lines: list[str]) -> bool:
    """Whether one of the format's keywords stands near the top."""
    return any(map(SIGNATURE.match, lines[:HEAD_LINES]))


def read_instance(lines: list[str], metric: str | None) -> Cities:
    """The cities of an instance. ``metric`` replaces the file's own."""
    parsed = _Parsed(lines, "TSP")
    size, kind = parsed.dimension(), metric or parsed.word("EDGE_WEIGHT_TYPE")
    found = [parsed.points(name, size) for name in POINT_SECTIONS if name in parsed.sections]
    if kind in ("EXPLICIT", "matrix"):
        table = parsed.matrix(size)
        try:
            return Cities.from_matrix(table, points=found[0][0] if found else None)
        except ValueError as error:
            raise parsed.error("EDGE_WEIGHT_SECTION", str(error)) from None
    if not found:
        raise ValueError(f"line {len(lines)}: the file ends with no NODE_COORD_SECTION")
    points, rows = found[0]
    if kind == "great-circle" and "EDGE_WEIGHT_TYPE" in parsed.keys:
        points = decimal_degrees(points) if parsed.word("EDGE_WEIGHT_TYPE") == "GEO" else points
    try:
        return Cities(points, kind)
    except BadCity as error:
        raise ValueError(f"line {rows[error.city]}: {error.cause}") from None


def read_tour(lines: list[str]) -> Floats:
    """The cities of the first tour in a tour file, numbered as they are there."""
    parsed = _Parsed(lines, "TOUR")
    listed = np.append(parsed.section("TOUR_SECTION").values, -1)
    tour: Floats = listed[: np.argmax(listed == -1)]
    if "DIMENSION" in parsed.keys and len(tour) != parsed.dimension():
        raise parsed.error(
            "TOUR_SECTION",
            f"{len(tour):,} cities are listed, but DIMENSION is {parsed.dimension():,}",
        )
    return tour


class _Parsed:
    """A file's keywords and sections. What we can't do is refused as soon as it is named."""

    def __init__(self, lines: list[str], kind: str) -> None:
        self.keys: dict[str, tuple[int, str]] = {}
        self.sections: dict[str, Section] = {}
        self.kind, self.last_line, name = kind, len(lines), ""
        for line, text in enumerate(map(str.strip, lines), 1):
            keyword = KEYWORD.match(text) if text[:1].isalpha() else None
            key = keyword[1].upper() if keyword else ""
            if key == "EOF":
                break
            if keyword and (not name or "_" in key or ":" in text):
                if key in self.keys and key != "COMMENT":
                    raise ValueError(f"line {line}: {key} appears for a second time")
                self.keys[key], name = (line, keyword[2]), key if key in SECTIONS else ""
                self._refuse_unless_supported(key)
                if name:
                    self.sections[name] = Section()
            elif text and name:
                self._add_row(name, line, text)
            elif text[:1].isdigit() and self.keys:
                raise ValueError(f"line {line}: there are numbers, but no section has begun")

    def error(self, key: str, cause: str) -> ValueError:
        return ValueError(f"line {self.keys[key][0]}: {cause}")

    def word(self, key: str) -> str:
        if key not in self.keys:
            raise ValueError(f"line {self.last_line}: the file ends with no {key}")
        return (self.keys[key][1].upper().split() or [""])[0]

    def section(self, name: str) -> Section:
        self.word(name)
        return self.sections[name]

    def dimension(self) -> int:
        word = self.word("DIMENSION")
        explicit = "EDGE_WEIGHT_TYPE" in self.keys and self.word("EDGE_WEIGHT_TYPE") == "EXPLICIT"
        most = LARGEST_MATRIX if explicit else MOST_CITIES
        if not (word.isdecimal() and 1 <= float(word) <= most):
            raise self.error(
                "DIMENSION", f"DIMENSION must be from 1 to the limit of {most:,}, not {word[:30]}"
            )
        return int(word)

    def points(self, name: str, size: int) -> tuple[Floats, Ints]:
        """The coordinates in the order of the cities' numbers, and the line of each."""
        section = self.sections[name]
        rows, lines = np.reshape(section.values, (-1, 3)), np.array(section.lines)
        self._require_length(name, len(rows), size, "cities")
        order = np.argsort(rows[:, 0], kind="stable")
        expected = np.arange(size) + (rows[order[0], 0] != 0)
        if (wrong := np.flatnonzero(rows[order, 0] != expected)).size:
            raise ValueError(
                f"line {lines[order[wrong[0]]]}: the cities must be numbered 1 to {size:,}, once"
                f" each, but here is {rows[order[wrong[0]], 0]:g} where {expected[wrong[0]]} is due"
            )
        return rows[order, 1:], lines[order]

    def matrix(self, size: int) -> Floats:
        layout, values = self.word("EDGE_WEIGHT_FORMAT"), self.section("EDGE_WEIGHT_SECTION").values
        if layout == "FULL_MATRIX":
            self._require_length("EDGE_WEIGHT_SECTION", len(values), size**2, "distances")
            return np.reshape(values, (size, size))
        if layout not in TRIANGLES:
            raise self.error("EDGE_WEIGHT_FORMAT", f"the layout {layout} is not one of a matrix")
        lower, diagonal = TRIANGLES[layout]
        needed = size * (size - 1) // 2 + diagonal * size
        self._require_length("EDGE_WEIGHT_SECTION", len(values), needed, "distances")
        filled = np.tri(size, k=diagonal - 1, dtype=bool)
        table = np.zeros((size, size))
        table[filled if lower else filled.T] = table.T[filled if lower else filled.T] = values
        return table

    def _require_length(self, name: str, found: int, needed: int, things: str) -> None:
        if found != needed:
            line = (self.sections[name].lines or [self.keys[name][0]])[-1]
            problem = "is cut short" if found < needed else "is too long"
            raise ValueError(
                f"line {line}: {name} {problem}: it has {found:,} {things}, and DIMENSION calls for"
                f" {needed:,}"
            )

    def _add_row(self, name: str, line: int, text: str) -> None:
        words, section = text.split(), self.sections[name]
        if name in POINT_SECTIONS and len(words) != 3:
            cause = "a coordinate is missing" if len(words) < 3 else "there are too many numbers"
            raise ValueError(f"line {line}: {cause}: expected a number, x and y, not {text[:60]!r}")
        try:
            section.values.extend(map(float, words))
        except ValueError:
            raise ValueError(f"line {line}: something is not a number in {text[:60]!r}") from None
        section.lines.append(line)

    def _refuse_unless_supported(self, key: str) -> None:
        word = self.word(key)
        if key == "TYPE" and word != self.kind:
            about = {"ATSP": " (asymmetric)", "TOUR": " (use read_tour)"}.get(word, "")
            raise self.error(key, f"the TYPE must be {self.kind}, not {word}{about}")
        if key == "EDGE_WEIGHT_TYPE" and word not in (*TSPLIB_METRICS, "EXPLICIT"):
            known = ", ".join(TSPLIB_METRICS)
            raise self.error(
                key, f"EDGE_WEIGHT_TYPE {word} is not supported, only {known} and EXPLICIT"
            )
        if key.endswith("_SECTION") and key not in SECTIONS:
            meaning = key.removesuffix("_SECTION").replace("_", " ").lower()
            raise self.error(key, f"{key} is not supported: tours here know nothing of {meaning}")
        if key in ("DIMENSION", "EDGE_WEIGHT_TYPE") and "DIMENSION" in self.keys:
            self.dimension()
