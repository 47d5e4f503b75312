"""No verdict is kinder than its test, and every test of a random experiment can fail."""

import re

import nbformat
import numpy as np
import pytest

from mcsupport import book
from mcsupport.book.claims import CLAIM_MIME, CONSISTENT, CORRECTED, FAILS, HOLDS, UNTESTABLE
from tests.notebooks import CHAPTERS, ROOT

BY_ARITHMETIC = {
    "figure-3", "mean-distance", "ladder-rule", "ladder-feedback", "number-of-tours", "wiring-57",
}  # fmt: skip
CLAIMS = {
    output.data[CLAIM_MIME]["key"]: output.data[CLAIM_MIME]
    for path in CHAPTERS
    for cell in nbformat.read(path, as_version=4).cells
    for output in cell.get("outputs", [])
    if CLAIM_MIME in output.get("data", {})
}


@pytest.mark.parametrize(
    ("outcomes", "verdict"),
    [
        ({"holds": True, "control": ("Idle", False)}, HOLDS),
        ({"holds": True, "control": ("Idle", True)}, CONSISTENT),
        ({"holds": True, "direction_only": True}, CONSISTENT),
        ({"holds": False, "holds_once_corrected": True}, CORRECTED),
        ({"holds": False, "holds_once_corrected": True, "control": ("Idle", True)}, CONSISTENT),
        ({"holds": False, "control": ("Idle", True)}, FAILS),
        ({"holds": None}, UNTESTABLE),
    ],
)
def test_the_verdict_follows_from_the_test_and_its_control(outcomes, verdict, monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: shown.append(bundle))
    book.claim("k", where="w", says="s", test="t", measured="m", correction="c", **outcomes)
    assert shown[0][CLAIM_MIME]["verdict"] == verdict
    assert ("Corrected" in shown[0]["text/markdown"]) == (not outcomes["holds"])


def test_every_tested_claim_has_a_control_unless_arithmetic_settles_it():
    tested = [claim for claim in CLAIMS.values() if claim["verdict"] != UNTESTABLE]
    assert {claim["key"] for claim in tested if not claim["control"]} == BY_ARITHMETIC


def test_the_two_kinds_of_interval_look_different():
    assert f"{book.mean([1, 2, 3]):.1f}" == "2.0 ± 2.5"
    assert f"{book.spread(range(41)):.0f}" == "20 (1 to 39)"


def test_shuffling_keeps_each_runs_results_and_removes_the_difference():
    results = np.random.default_rng(1).normal(size=(2, 500)) + np.array([[1], [0]])
    shuffled = book.shuffled(results)
    assert np.array_equal(np.sort(shuffled, axis=0), np.sort(results, axis=0))
    assert book.difference(*results).low > 0.5 > abs(book.difference(*shuffled).value)


def test_the_page_of_figures_gives_the_reports_fourteen_in_order():
    page = (ROOT / "chapters/figures.md").read_text()
    numbers = re.findall(r"\d+", " ".join(re.findall(r"^### Figures? (.*?):", page, re.M)))
    assert list(map(int, numbers)) == list(range(1, 15))
    assert {key for key in CLAIMS if key.startswith("figure")} <= set(
        re.findall(r"verdict (\S+)", page)
    )
