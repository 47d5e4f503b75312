"""Class lists: every student and nobody else, or a refusal that names the cause."""

import csv
import io

import numpy as np
import pytest

from tools.handouts.class_lists import read_class_list

EXPORTS = {
    "Canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (17)\n,,,,,Manual Posting\n"
        '    Points Possible,,,,,10.00\n"X, A",51,007,ax,1,\n"Y, B",52,ab1,by,1,9\n'
        '"Student, Test",53,,0f3a,1,\n'
    ),
    "Moodle": (
        '"First name","Last name","ID number",Institution,Department,"Email address"\n'
        "A,X,007,,,a@example.org\nB,Y,ab1,,,b@example.org\n"
    ),
    "Blackboard, with no student ids": (
        '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"Availability"\n'
        '"X"\t"A"\t"007"\t""\t""\t"Yes"\n"Y"\t"B"\t"ab1"\t""\t""\t"Yes"\n'
        '"Z_PreviewUser"\t"C"\t"cz_previewuser"\t""\t""\t"Yes"\n'
    ),
    "Brightspace": "OrgDefinedId,Username,End-of-Line Indicator\n#007,#ax,#\n#ab1,#by,#\n",
    "a bare list": "007\nab1\n",
    "a title and an empty row": "id\n007\n\nab1",
    "a lone NetID": "NetID\n007\nab1",
    "protected from Excel": 'id\n="007"\n"=""ab1"""',
    "SID among titles": "Name,SID\nX,007\nY,ab1",
    "semicolons": '\ufeffPhysics 2\n\nName;Student ID\n"X; Y";007\n;\nZ;ab1\n',
}


@pytest.fixture
def read(tmp_path):
    def ids_in(text, column=None, encoding="utf-8"):
        (tmp_path / "class.csv").write_text(text, encoding)
        return read_class_list(tmp_path / "class.csv", column).ids

    return ids_in


@pytest.mark.parametrize("kind", EXPORTS)
def test_lists_as_people_and_course_systems_save_them(read, kind):
    encoding = "utf-16" if "Blackboard" in kind else "utf-8"
    assert read(EXPORTS[kind], encoding=encoding) == ["007", "ab1"]


def test_another_column_can_be_named(read):
    assert read(EXPORTS["Canvas"], "sis login id") == ["ax", "by"]
    assert read("Matrikel\n1\n2", "Matrikel") == ["1", "2"]
    with pytest.raises(ValueError, match="no column is called 'Nr'"):
        read("id\n1", "Nr")


def test_a_student_called_sid_is_a_student(read):
    assert read("first,last,username\nAnn,A,aa\nSid,B,sb\nBob,C,bc") == ["aa", "sb", "bc"]
    assert read("ann\nsid\nbob") == ["ann", "sid", "bob"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,id\nX,1\nY,\n", "row 3: the id is missing"),
        ("X,1\n", "column called id"),
        ("a\nA", "more than once"),
        ("", "no students"),
        ("id\n", "no students"),
        ("id\n1.23457E+11\n", "row 2: a spreadsheet"),
        ("123.0\n124.0\n", "row 1: a spreadsheet"),
        ("1\n2\nTotal\n", "row 3: 'Total'"),
        ("name,id\nX,1\nTotal,\n", "row 3: 'Total'"),
        ("Matrikel\n1\n2\n", "'Matrikel' is unlike"),
        ("sid\nann\n", "title or a student"),
        ("Sid,B,sb\nAnn,A,aa\n", "title or a student"),
        ("Ann,A,aa\nSid,B,sb\nBob,C,bc\n", "row 2 looks like the header"),
        ("ann\nid\nbob\n", "row 1 above it could be a student"),
    ],
)
def test_a_faulty_or_ambiguous_list_is_refused(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize("seed", range(40))
def test_generated_tables_give_their_ids_whatever_the_students_are_called(read, seed):
    rng = np.random.default_rng(seed)
    ids = [f"{number:05}" for number in rng.permutation(2000)[: rng.integers(1, 9)]]
    columns = {
        rng.choice(["id", "Student ID", "USERNAME", "ID number", "NetID"]): ids,
        "first": rng.choice(["Sid", "Id", "Ann", "Login", "Köln, jr"], len(ids)),
        "mark": rng.choice(["", "1.5"], len(ids)),
    }
    table = np.array([[title, *cells] for title, cells in columns.items()])[rng.permutation(3)].T
    above = [["Physics 2"], []][: rng.integers(3)]
    text = io.StringIO()
    csv.writer(text, delimiter=str(rng.choice([*",;\t"]))).writerows([*above, *table])
    assert read(text.getvalue()) == ids
