"""Writes the handouts to _build/handouts; or, given a class list, the reference answers."""

import argparse
import shutil
import sys
from pathlib import Path

from tools.execution import CHAPTERS, ROOT, execute_missing, results_folder
from tools.freshness import sources_digest, stamp
from tools.handouts import answers, building
from tools.handouts.class_lists import read_class_list
from tools.wheel import build_wheel

HANDOUTS = ROOT / "_build" / "handouts"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("class_list", nargs="?", type=Path, help="a table with a column of ids")
    parser.add_argument("--column", help="the title of that column, if it is not the usual one")
    options = parser.parse_args()
    has_solutions = (ROOT / "instructor" / "marking.py").exists()
    if options.class_list:
        if not has_solutions:
            sys.exit("The reference answers need the folder instructor, which is missing.")
        try:
            ids, column = read_class_list(options.class_list, options.column)
        except (OSError, ValueError) as error:
            sys.exit(str(error))
        if column:
            print(f"The ids are those in the column {column!r}. --column chooses another.")
        answers.write_answers(ids, CHAPTERS, HANDOUTS / "instructor" / "answers.csv")
        print(f"The answers for {len(ids)} students are in _build/handouts/instructor/answers.csv")
        return
    sources, results = sources_digest(ROOT), results_folder(ROOT / "_build")
    stamp(HANDOUTS).unlink(missing_ok=True)
    execute_missing(CHAPTERS, results)
    # Only what we write is replaced: a teacher may have put submissions or marks beside it.
    for ours in ("source", "instructor"):
        shutil.rmtree(HANDOUTS / "instructor" / "course" / ours, ignore_errors=True)
    building.build_student_files(CHAPTERS, results, HANDOUTS / "student")
    build_wheel(HANDOUTS / "student")
    if has_solutions:
        building.build_instructor_files(CHAPTERS, results, HANDOUTS / "instructor")
    building.build_book(ROOT, results, HANDOUTS)
    stamp(HANDOUTS).write_text(sources)
    missing = (
        "" if has_solutions else ", but for the instructor's: the folder instructor is missing"
    )
    print(f"The handouts are in _build/handouts{missing}.")


if __name__ == "__main__":
    main()
