"""A whole assignment in the page, from the blank sheet to the grade."""

import json
import shutil

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.coursework import ASSIGNED, marks, model_answers, nbgrader, needs_solutions
from tests.site.test_live import LOADING, answer_to, box_of
from tests.site.test_site import PHONE, TOO_WIDE
from tools.handouts import versions

CHAPTER = ASSIGNED[2]
WORDS = "Part (c): your explanation"
PLOT = "plt.semilogy([1, 2, 3], [1, 0.1, 0.01], 'o-', label='<b>')\nplt.xlabel('steps');"


def solve(page, chapter, student):
    """Does parts (a) and (b), and returns what each printed."""
    page.get_by_label("Your student id").fill(student)
    a, b = model_answers(chapter)
    without_id = b.partition("\n")[2]
    return answer_to(box_of(page, "Part (a)"), a), answer_to(box_of(page, "Part (b)"), without_id)


def downloaded(page, target):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download your notebook").click()
    download.value.save_as(target)
    return download.value.suggested_filename


@needs_solutions
@pytest.mark.parametrize("chapter", ASSIGNED, ids=lambda path: path.stem)
def test_the_model_answer_runs_in_the_page_and_gives_the_marked_number(page_of, chapter):
    from instructor import marking

    checked, answer = solve(page_of(chapter.stem), chapter, "s0042")
    assert checked.startswith("Passed")
    set_up = versions.set_up_of(nbformat.read(chapter, 4))
    marking.mark_answer(int(chapter.name[:2]), set_up, float(answer.split()[-1]), "s0042")


@needs_solutions
def test_from_the_page_to_the_grade(page_of, handouts, tmp_path):
    page, course = (
        page_of(CHAPTER.stem),
        shutil.copytree(handouts / "instructor/course", tmp_path / "c"),
    )

    def hand_in(student, name):
        return downloaded(page, course / "submitted" / student / CHAPTER.stem / name)

    name = hand_in("blank", "blank.ipynb")
    expect(page.get_by_text("It still lacks your id, part (a), part (b), the expl")).to_be_visible()
    hand_in("Zoë's", name)  # a first download, which makes the browser rename the second
    solve(page, CHAPTER, " Zoë's ")
    hand_in("wordless", name)
    answer_to(box_of(page, "Part (c): code"), f"{PLOT}\nprint(answer)")
    assert page.get_by_alt_text("against steps").evaluate("img => img.decode().then(() => 1)")
    page.get_by_label(WORDS).fill('2*N*T & "it" </pre>\n\n# if T<E and $N>1$')
    page.get_by_label("Part (a)").press("#")
    downloaded(page, tmp_path / "untried.ipynb")
    expect(page.get_by_text("press Run in (a), (b), (c)")).to_be_visible()
    page.get_by_label("Part (a)").press("Backspace")
    hand_in("Zoë's", renamed := name.replace(".ipynb", " (1).ipynb"))
    expect(page.get_by_text("Hand that file in")).to_be_visible()

    def validated(student, file):
        return nbgrader(course, "validate", f"submitted/{student}/{CHAPTER.stem}/{file}")

    assert "Success" in validated("Zoë's", renamed)
    assert "Double-click here" in validated("wordless", name)
    # The second typed another's id, and so has the wrong answer to (b).
    assert marks(course, CHAPTER.stem)[0] == {"Zoë's": 8, "wordless": 5, "blank": 0}
    marked = nbformat.read(course / "autograded/Zoë's" / CHAPTER.stem / name, 4)
    nbgrader(course, "generate_feedback", CHAPTER.stem, "--student", "Zoë's")
    feedback = next(course.glob("feedback/Zoë's/*/*.html")).read_text()
    assert page.get_by_label(WORDS).input_value() in BeautifulSoup(feedback, "html.parser").text
    assert "image/png" in json.dumps(marked.cells[-2].outputs)


def test_work_survives_a_stop_a_second_tab_a_reload_and_another_machine(page_of, site, tmp_path):
    page = page_of(CHAPTER.stem, **PHONE)
    a, b = box_of(page, "Part (a)"), box_of(page, "Part (b)")
    assert downloaded(page, tmp_path / "blank") == f"{CHAPTER.stem}-assignment.ipynb"
    (offered,) = site.rglob(f"{CHAPTER.stem}-assignment.ipynb")
    assert nbformat.read(tmp_path / "blank", 4) == nbformat.read(offered, 4)
    assert answer_to(b, "answer = 1") == "Enter your student id above."

    tab = page.context.new_page()
    tab.goto(page.url)
    tab.get_by_label(WORDS).fill("from <the> second tab")
    page.get_by_label("Your student id").fill("007")
    assert "answer must be one finite number" in answer_to(b, "answer = 1, 2")
    a.locator("textarea").fill("x = 1\nx / 0")
    assert answer_to(b, "answer = 2").startswith("In part (a), line 2: x / 0\nZeroDivisionError")
    a.locator("textarea").fill("print('not shown')")
    expect(b.get_by_text("From before your change")).to_be_visible()
    b.locator("textarea").fill(endless := "print(STUDENT_ID)\nwhile True: pass")
    b.get_by_role("button", name="Run").click()
    expect(b.get_by_role("log")).to_have_text("007", **LOADING)
    b.get_by_role("button", name="Stop").click()
    expect(b.get_by_role("log")).to_have_text("007 Stopped.")
    assert page.evaluate(TOO_WIDE) == []

    page.reload()
    downloaded(tab, tmp_path / "work.ipynb")
    elsewhere = page_of(CHAPTER.stem)
    elsewhere.get_by_label("Open a notebook").set_input_files(CHAPTER)
    expect(elsewhere.get_by_text("is not a notebook of this assignment")).to_be_visible()
    elsewhere.get_by_label("Open a notebook").set_input_files(tmp_path / "work.ipynb")
    for each in (page, tab, elsewhere):
        expect(each.get_by_label("Your student id")).to_have_value("007")
        expect(each.get_by_label("Part (b)")).to_have_value(endless)
        expect(each.get_by_label(WORDS)).to_have_value("from <the> second tab")
