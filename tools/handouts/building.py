"""Writes the students' files, the instructor's, and the whole book."""

import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path

import nbformat
import yaml
from nbformat import NotebookNode

from mcsupport.course.handing_in import PLACEHOLDER_ID
from tools import cover, ledger, replicas, wheel
from tools.execution import ROOT, executed
from tools.handouts import pdf, versions

BOOK = "book.pdf"
TITLE = "Metropolis, Annealing, Tempering"
SHEETS = "assignments"  # a folder
SITE_ONLY = {"api", "playground"}
NBGRADER_CONFIG = """import os
import sys
from pathlib import Path

here = str(Path(__file__).parent.resolve())
sys.path.append(here)

c = get_config()  # noqa: F821
c.Autograde.pre_convert_hook = "instructor.submissions.name_the_sheet"
c.ClearSolutions.enabled = False  # the sheets hold none, and would lose their set-up
c.Execute.timeout = 600
c.OverwriteCells.add_missing_cells = True  # a deleted test is put back
os.environ["PYTHONPATH"] = here  # the hidden tests' solutions
os.environ["TQDM_DISABLE"] = "1"
"""


def name_of(chapter: Path, version: str) -> str:
    """Each version has a name of its own, or a browser would rename the second that it saves."""
    return f"{chapter.stem}-{version}"


def sheet_of(chapter: Path) -> NotebookNode | None:
    """The chapter's assignment as a student gets it, if it has one."""
    notebook = nbformat.read(chapter, as_version=4)
    if not versions.tagged(notebook, "graded-code"):
        return None
    return versions.for_download(versions.assignment_sheet(notebook, int(chapter.name[:2])))


def build_student_files(chapters: list[Path], results: Path, target: Path) -> None:
    notebooks = {
        name_of(path, "student"): versions.for_download(
            versions.for_students(executed(path, results))
        )
        for path in chapters
    }
    _write_all(notebooks, target, TITLE)
    sheets = {name_of(path, "assignment"): sheet for path in chapters if (sheet := sheet_of(path))}
    _write_all(sheets, target / SHEETS, TITLE)


def build_instructor_files(chapters: list[Path], results: Path, target: Path) -> None:
    """Each chapter with its solutions, and under ``course`` a folder that nbgrader can work in."""
    marking, notebooks = import_module("instructor.marking"), {}
    for path in chapters:
        chapter, number = executed(path, results), int(path.name[:2])
        solved, answer, within = None, 0.0, 0.0
        if versions.tagged(chapter, "graded-code"):
            solved, within = marking.assignment(number), marking.answer_tolerance(number)
            answer = marking.reference(number, versions.set_up_of(chapter), PLACEHOLDER_ID)
            source = target / "course" / "source" / path.stem
            source.mkdir(parents=True)
            sheet = versions.for_download(versions.for_marking(chapter, number))
            nbformat.write(sheet, source / f"{name_of(path, 'assignment')}.ipynb")
        solutions = versions.for_instructors(chapter, solved, answer, within)
        notebooks[name_of(path, "instructor")] = versions.for_download(solutions)
    _write_all(notebooks, target, f"{TITLE}: instructor's copy")
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "instructor", target / "course" / "instructor", ignore=ignore)
    (target / "course" / "nbgrader_config.py").write_text(NBGRADER_CONFIG)


def build_book(root: Path, results: Path, target: Path) -> None:
    """Every page of the site but the manual and the playground, with the practice solutions."""
    contents = yaml.safe_load((root / "_toc.yml").read_text())
    names = [entry["file"] for part in contents["parts"] for entry in part["chapters"]]
    pages = [next(root.glob(f"{name}.*")) for name in [contents["root"], *names]]
    chapters = [page for page in pages if page.suffix == ".ipynb"]
    with tempfile.TemporaryDirectory() as name:
        folder, texts = Path(name), []
        for page in pages:
            if page in chapters:
                texts.append(pdf.markdown_of(versions.for_reading(executed(page, results)), folder))
            elif page.stem not in SITE_ONLY and page.parent.name != "docs":
                text = ledger.filled_in(page.read_text(), page, chapters, results)
                text = text.replace(wheel.MARK, wheel.how_to_install())
                text = versions.MANUAL_LINK.sub(versions.ON_THE_SITE, text)
                place = partial(_picture, folder)
                texts.append(replicas.filled_in(text, chapters, results, place))
        picture = pdf.picture(cover.cover(results).read_bytes(), folder)
        title_page = [
            pdf.raw(f'#title-page("{TITLE}")['),
            picture,
            pdf.raw("]\n#outline(depth: 2)"),
        ]
        texts = [*title_page, texts[0].replace(f"# {TITLE}", "# Preface", 1), *texts[1:]]
        pdf.typeset("\n\n".join(texts), folder, target / BOOK, TITLE)


def _picture(folder: Path, image: bytes, number: str) -> str:
    return pdf.picture(image, folder)


def _write_all(notebooks: dict[str, NotebookNode], target: Path, footer: str) -> None:
    def write(name: str) -> None:
        nbformat.write(notebooks[name], target / f"{name}.ipynb")
        with tempfile.TemporaryDirectory() as folder:
            markdown = pdf.markdown_of(notebooks[name], Path(folder))
            pdf.typeset(markdown, Path(folder), target / f"{name}.pdf", footer)

    target.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, notebooks))
