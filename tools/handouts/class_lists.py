"""Reads the students' ids from a typed list, or from the export of a course system."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from mcsupport.files import read_lines
from mcsupport.tsp.columns import matching
from mcsupport.tsp.io.rows import Row, split

MOST_LINES = 100_000
#: What the column of ids may be called, the best first. Canvas's own "ID" is known to no student,
#: and an export of Moodle may have nothing but the email address.
ID_TITLES = (
    "student(id|number|no)|sisuserid|orgdefinedid|idnumber",
    "s?id",
    "user(id|name)|(sis)?login(id)?|netid",
    "email(address)?",
)
NAME_TITLES = "(first|last|full|given|family|sur|student)?(name)?"
#: Canvas's and Blackboard's accounts for trying out a course.
TRIAL_ACCOUNT = re.compile(r"Student, Test|Test Student|\S+_previewuser")
#: What keeps a spreadsheet from reading an id as a number: ="007", and Brightspace's #007.
PROTECTED = re.compile(r'="(.*)"|#(.*)')
SPREADSHEET_NUMBER = re.compile(r"\d+[.,]\d+(E\+?\d+)?|\d+E\+\d+", re.IGNORECASE)
SUMMARY = re.compile(r"totals?|sum|count|mean|average", re.IGNORECASE)


class ClassList(NamedTuple):
    ids: list[str]
    column: str | None  # its title; None for a bare list


def read_class_list(path: Path, column: str | None = None) -> ClassList:
    """The ids in a table, or in a bare list with one on each line. ``column`` names their title.

    Raises
    ------
    ValueError
        If the list is faulty, or could be read in two ways.
    """
    lines = read_lines(path, MOST_LINES)
    try:
        return _class_list(_rows(lines), column)
    except ValueError as fault:
        raise ValueError(f"{path.name}: {fault}") from None


def _rows(lines: list[str]) -> list[Row]:
    """Split by the separator that gives the most fields."""
    tables = (list(split(lines, mark)) for mark in ",;\t")
    rows = max(tables, key=lambda rows: sum(len(row.fields) for row in rows))
    return [row._replace(fields=[field.strip() for field in row.fields]) for row in rows]


def _class_list(rows: list[Row], column: str | None) -> ClassList:
    index = next((k for k, row in enumerate(rows) if _id_columns(row, column)), None)
    if column and index is None:
        raise ValueError(f"no column is called {column!r}")
    # A student may be called Sid, so in a list that word is no title unless it comes first.
    if index is None or (_is_only_sid(rows[index]) and any(map(_is_one_word, rows[:index]))):
        return ClassList(_bare_list(rows), None)
    header, students = rows[index], _students(rows[index + 1 :])
    if not column:
        _require_clear_header(header, rows[:index])
    places = _id_columns(header, column)
    # An export has the columns that its school doesn't use, too, and leaves them empty.
    place = next((k for k in places if any(_id_at(row, k) for row in students)), places[0])
    return ClassList(_checked(students, place), header.fields[place])


def _id_columns(row: Row, column: str | None) -> list[int]:
    if column:
        return [k for k, title in enumerate(row.fields) if title.casefold() == column.casefold()]
    return [place for title in ID_TITLES for place in matching(row.fields, title)]


def _is_only_sid(row: Row) -> bool:
    """Whether nothing but that word, which is also a name, makes the row look like a header."""
    known = matching(list(filter(None, row.fields)), "|".join([NAME_TITLES, *ID_TITLES]))
    return len(known) == 1 and bool(matching(row.fields, "sid"))


def _is_one_word(row: Row) -> bool:
    return len(row.fields) == 1 and " " not in row.fields[0]


def _require_clear_header(header: Row, above: list[Row]) -> None:
    """Rows above the header are dropped, so none of them may look like a student's."""
    for row in above:
        if _is_one_word(row) if len(header.fields) == 1 else len(row.fields) >= len(header.fields):
            raise ValueError(
                f"row {header.line} looks like the header, but row {row.line} above it could be a"
                " student. Put a header first, with a column called id"
            )
    if _is_only_sid(header):
        raise ValueError(
            f"row {header.line}: sid could be a title or a student. If it is a title, change it to"
            " id. If not, put a header above it, with a column called id"
        )


def _students(rows: list[Row]) -> list[Row]:
    """Without Canvas's rows about the assignments, which end in "Points Possible"."""
    about = [k for k, row in enumerate(rows[:3]) if matching(row.fields[:1], "pointspossible")]
    rows = rows[about[0] + 1 :] if about else rows
    return [row for row in rows if not any(map(TRIAL_ACCOUNT.fullmatch, row.fields))]


def _bare_list(rows: list[Row]) -> list[str]:
    for row in rows:
        if not _is_one_word(row):
            raise ValueError(
                f"row {row.line} is not one id: {', '.join(row.fields)}. A table needs a column"
                " called id, or --column to name another"
            )
    ids = _checked(rows, 0)
    has_digit = [any(map(str.isdigit, each)) for each in ids]
    if len(ids) > 1 and not has_digit[0] and all(has_digit[1:]):
        raise ValueError(
            f"row {rows[0].line}: {ids[0]!r} is unlike the other ids. If it is a title, change it"
            " to id. If it is a student, put a line with the word id above it"
        )
    return ids


def _id_at(row: Row, place: int) -> str:
    text = row.fields[place] if place < len(row.fields) else ""
    return found[1] or found[2] or "" if (found := PROTECTED.fullmatch(text)) else text


def _checked(rows: list[Row], place: int) -> list[str]:
    ids = [_id_at(row, place) for row in rows]
    for row, text in zip(rows, ids, strict=True):
        if SUMMARY.fullmatch(text or row.fields[0]):
            fault = f"{text or row.fields[0]!r} seems to sum up the table: delete the row"
        elif not text:
            fault = "the id is missing: fill it in, or name another column with --column"
        elif SPREADSHEET_NUMBER.fullmatch(text):
            fault = (
                f"a spreadsheet has made the number {text} of an id, and may have lost digits."
                " Export the list again, with the ids as text"
            )
        elif re.search(r"[\s,;`]", text):
            fault = f"{text!r} is not one id"
        else:
            continue
        raise ValueError(f"row {row.line}: {fault}")
    if repeated := [key for key, count in Counter(map(str.casefold, ids)).items() if count > 1]:
        raise ValueError(f"it lists {', '.join(repeated)} more than once")
    if not ids:
        raise ValueError("it lists no students")
    return ids
