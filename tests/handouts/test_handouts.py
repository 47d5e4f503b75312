"""The students' and the instructor's files, and marking."""

import csv
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from functools import cache

import nbformat
import numpy as np
import pytest
from pypdf import PdfReader

import mcsupport as mc
from mcsupport import course
from tests.notebooks import CHAPTERS, ROOT
from tools.handouts import answers, pdf, versions

needs_solutions = pytest.mark.skipif(
    not (ROOT / "instructor/marking.py").exists(), reason="the folder instructor is kept elsewhere"
)
ASSIGNED = [path for path in CHAPTERS if "graded-code" in path.read_text()]
IDS = [f"s{k:04}" for k in range(60)]


@cache
def text_of(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_a_student_gets_the_sites_numbers_and_no_solution(handouts, chapter):
    source = chapter.read_text()
    printed = text_of(handouts / "student" / f"{chapter.stem}.pdf")
    for figure in re.findall(r"\*\*(Figure [\d.]+)", source):
        assert figure in printed
    for equation in re.findall(r"tag\{(.*?)\}", source):
        assert f"({equation})" in printed
    notebook = nbformat.read(handouts / "student" / chapter.name, as_version=4)
    nbformat.validate(notebook)
    assert "Solution" not in printed + json.dumps(notebook)
    assert "Passed." not in json.dumps(notebook)


def test_no_notebook_needs_a_cell_that_was_left_out(handouts):
    command = [
        sys.executable,
        "-m",
        "ruff",
        "check",
        "--isolated",
        "--select",
        "F821",
        "--no-cache",
    ]
    subprocess.run(
        [*command, *handouts.glob("*/*.ipynb"), *handouts.glob("student/*/*.ipynb")], check=True
    )


def test_the_book_holds_every_chapter_and_the_ledger(handouts):
    printed = text_of(handouts / "book.pdf")
    assert all(f"Explorer {number}." in printed for number in range(1, len(CHAPTERS) + 1))
    assert "the source says" in printed


@pytest.mark.parametrize(
    ("markdown", "message"),
    [
        (r"A rate \alpha is raw.", "raw TeX"),
        (r"$\nonsense{x}$", "nonsense"),
        ("```{note}\nHello\n```", "raw directive"),
        ("See {cite}`hyman`.", "raw directive"),
        ("```python\nx = '" + "a" * 100 + "'\n```", "too long"),
        ("$$" + "a + " * 90 + "b$$", "wider than the page"),
    ],
)
def test_what_would_print_badly_fails_the_build(tmp_path, markdown, message):
    with pytest.raises(ValueError, match=message):
        pdf.typeset(markdown, tmp_path, tmp_path / "out.pdf", "")


@needs_solutions
@pytest.mark.parametrize("chapter", ASSIGNED, ids=lambda path: path.stem)
def test_the_instructors_solution_runs_and_earns_the_marks(handouts, chapter):
    from instructor import marking

    number, names = int(chapter.name[:2]), {}
    notebook = nbformat.read(handouts / "instructor" / chapter.name, as_version=4)
    cells = [versions.tagged(notebook, tag).source for tag in ("graded-code", "graded-answer")]
    exec("import numpy as np, mcsupport as mc; from mcsupport import course", names)
    exec("\n".join(cells), names)
    module = marking.assignment(number)
    solution, set_up = names[module.SOLUTION], versions.set_up_of(nbformat.read(chapter, 4))
    marking.mark_function(number, solution)
    marking.mark_answer(number, set_up, names["answer"], names["STUDENT_ID"])
    with pytest.raises(AssertionError):
        marking.mark_answer(number, set_up, 1.005 * names["answer"], names["STUDENT_ID"])
    with pytest.raises(AssertionError):
        marking.mark_function(number, lambda *case: case[0] if number == 6 else 0)
    marking.mark_answer(number, set_up, float(f"{names['answer']:.4g}"), names["STUDENT_ID"])
    printed = text_of(handouts / "instructor" / f"{chapter.stem}.pdf")
    assert "Marking guide" in printed
    assert "Do not hand it out" in printed[:200]


@pytest.mark.parametrize("chapter", ASSIGNED, ids=lambda path: path.stem)
def test_an_assignment_is_a_sheet_that_runs_alone_and_says_what_is_missing(
    handouts, chapter, capsys
):
    sheet = handouts / "student/assignments" / chapter.name
    cells = nbformat.read(sheet, as_version=4).cells
    exec("\n".join(cell.source for cell in cells if cell.cell_type == "code"), {})
    warnings = capsys.readouterr().out
    assert all(part in warnings for part in ["not written", "your id", "still None"])
    assert all(cell.metadata.deletable is False for cell in cells if "nbgrader" in cell.metadata)
    assert "Student id" in text_of(sheet.with_suffix(".pdf"))
    assert len(PdfReader(sheet.with_suffix(".pdf")).pages) <= 2


@needs_solutions
@pytest.mark.sweep
@pytest.mark.parametrize("chapter", ASSIGNED, ids=lambda path: path.stem)
def test_no_number_is_right_for_more_than_a_tenth_of_a_class(chapter):
    from instructor import marking

    number, set_up = int(chapter.name[:2]), versions.set_up_of(nbformat.read(chapter, 4))
    right = np.array([marking.reference(number, set_up, student) for student in IDS])
    allowed = marking.answer_tolerance(number) * np.abs(right)
    assert (np.abs(right[:, None] - right) <= allowed).sum(axis=1).max() <= len(IDS) / 10


@needs_solutions
@pytest.mark.slow
@pytest.mark.parametrize("student", IDS[:30])
def test_the_lessons_of_the_first_assignments_hold_for_each_id(student):
    from instructor.chapter_01 import transitions
    from instructor.chapter_02 import evolve

    def set_up(chapter):
        scope = {"np": np, "course": course, "STUDENT_ID": student}
        exec(versions.set_up_of(nbformat.read(CHAPTERS[chapter - 1], 4)), scope)
        return scope

    energies, proposals = map(set_up(2).get, ["own_energies", "own_proposals"])
    schedules = [
        mc.schedules.geometric(0.5, 0.02, n) * heat for n in (300, 3000) for heat in (0, 1)
    ]
    ends = [evolve(np.full(30, 1 / 30), energies, proposals, each) @ energies for each in schedules]
    short_quench, short_anneal, long_quench, long_anneal = ends
    assert long_anneal < short_anneal < long_quench == pytest.approx(short_quench)

    lengths, proposals = map(set_up(1).get, ["own_lengths", "own_proposals"])
    rules = transitions(lengths, proposals, 0.3), evolve(np.eye(60), lengths, proposals, [0.3])
    barker, metropolis = (np.sort(np.abs(np.linalg.eigvals(rule)))[-2] for rule in rules)
    assert metropolis < barker


@needs_solutions
def test_refusing_level_moves_in_a_quench_loses_the_marks():
    from instructor import marking

    def strict(chances, energies, proposals, schedule):
        apart = energies + 1e-9 * (np.arange(len(energies)) < len(energies) - 1)
        return marking.assignment(2).evolve(chances, apart, proposals, schedule)

    with pytest.raises(AssertionError, match="case 2"):
        marking.mark_function(2, strict)


@needs_solutions
def test_no_graded_solution_is_published(site, handouts):
    from instructor import marking

    files = [*site.rglob("*.*"), *handouts.glob("student/**/*.*"), *ROOT.glob("mcsupport/**/*.py")]
    readable = (".html", ".js", ".ipynb", ".md", ".py", ".txt")
    texts = [file.read_text() for file in files if file.suffix in readable]
    published = " ".join(" ".join([*texts, text_of(handouts / "book.pdf")]).split())
    for chapter in ASSIGNED:
        module = marking.assignment(int(chapter.name[:2]))
        code = inspect.getsource(getattr(module, module.SOLUTION)).splitlines()[1:]
        assert max(code, key=len).strip() not in published
        assert module.__doc__.splitlines()[0] not in published
    assert "marking.mark_" not in published


@needs_solutions
def test_nbgrader_marks_right_borrowed_and_empty_submissions(handouts, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)  # for alembic
    name, folder = CHAPTERS[2].stem, tmp_path / "course"
    shutil.copytree(handouts / "instructor/course", folder)
    solved = nbformat.read(handouts / f"instructor/{name}.ipynb", as_version=4)
    sheet = handouts / f"student/assignments/{name}.ipynb"
    for student in ("right", "careless", "borrowed", "empty"):
        notebook = nbformat.read(sheet, as_version=4)
        for tag in ("graded-code", "graded-answer") if student != "empty" else ():
            source = versions.tagged(solved, tag).source
            typed = "right" if student == "borrowed" else student
            versions.tagged(notebook, tag).source = source.replace("your id", typed)
        if student == "careless":  # numpy warns in the function, and a test has been deleted
            cell = versions.tagged(notebook, "graded-code")
            cell.source = cell.source.replace(
                "    return", "    np.exp(np.array([1e9]))\n    return"
            )
            notebook.cells = [cell for cell in notebook.cells if cell.id != "graded-answer-test"]
        (folder / "submitted" / student / name).mkdir(parents=True)
        nbformat.write(notebook, folder / "submitted" / student / name / f"{name}.ipynb")
    for command in (["generate_assignment", name], ["autograde", name], ["export"]):
        subprocess.run([sys.executable, "-m", "nbgrader", *command], cwd=folder, check=True)
    rows = csv.DictReader((folder / "grades.csv").read_text().splitlines())
    assert {row["student_id"]: float(row["score"]) for row in rows} == {
        "right": 8,
        "careless": 8,
        "borrowed": 5,
        "empty": 0,
    }
    for student, is_ready in [("right", True), ("empty", False)]:
        command = ["-m", "nbgrader", "validate", f"submitted/{student}/{name}/{name}.ipynb"]
        assert (
            b"Success" in subprocess.check_output([sys.executable, *command], cwd=folder)
        ) == is_ready


@needs_solutions
@pytest.mark.slow
def test_each_student_has_answers_of_their_own(tmp_path):
    answers.write_answers(["007", "=b"], CHAPTERS, tmp_path / "answers.csv")
    header, first, second = csv.reader(
        (tmp_path / "answers.csv").read_text("utf-8-sig").splitlines()
    )
    assert header[1:] == [path.stem for path in ASSIGNED]
    assert (first[0], second[0]) == ("007", "'=b")
    assert all(a != b for a, b in zip(first, second, strict=True))
