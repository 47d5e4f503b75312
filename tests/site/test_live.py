"""The package in the page: the exercises and the playground, in Chromium."""

import io
import subprocess
import sys
from contextlib import redirect_stdout

import nbformat
import numba
import pytest
from playwright.sync_api import expect

import mcsupport as mc
from tests.notebooks import CHAPTERS, ROOT
from tests.site.test_site import PHONE, TOO_WIDE
from tools import live
from tools.handouts.versions import tagged

LOADING = {"timeout": 90_000}


@pytest.fixture
def page_of(site, visit):
    if not (site / live.FOLDER).exists():
        pytest.skip("the site was built without npm")
    return visit


def answer_to(box, source):
    box.locator("textarea").fill(source)
    box.get_by_role("button", name="Run").click()
    expect(box.get_by_role("log")).not_to_be_empty(**LOADING)
    return box.get_by_role("log").text_content()


def printed_at_home(source):
    with redirect_stdout(io.StringIO()) as printed:
        exec(source, {})
    return printed.getvalue().strip()


def test_an_exercise_from_first_try_to_pass(page_of):
    page = page_of(CHAPTERS[4].stem)
    assert not any("pyodide" in url or url.endswith(".zip") for url in page.loaded)
    box = page.locator(".live")
    stub = box.get_by_label("Your code").input_value()
    box.get_by_role("button", name="Run").click()
    expect(box.locator("progress")).to_be_visible()
    expect(box.get_by_role("log")).to_contain_text("Not done yet", **LOADING)

    def writing(body):
        return answer_to(box, stub.replace("raise NotImplementedError", body))

    assert "closing edge is missing" in writing("return table[tour[:-1], tour[1:]].sum()")
    assert "line 3: return tour[99]" in writing("return tour[99]")
    assert writing("return (").startswith("Line 3: return (\nSyntaxError")
    assert answer_to(box, "x = 1\n1 / 0").startswith("Line 2: 1 / 0\nZeroDivisionError")
    assert answer_to(box, "print('<img src=x onerror=alert(1)>')").startswith("<img")
    assert box.locator("img").count() == 0

    box.locator("textarea").fill("while True: print('again')")
    box.get_by_role("button", name="Run").click()
    box.get_by_role("button", name="Stop").click()
    expect(box.get_by_role("log")).to_have_text("Stopped.")
    assert writing("return table[tour, np.roll(tour, 1)].sum()").startswith("Passed")
    page.reload()
    expect(box.locator("textarea")).to_have_value(
        stub.replace("raise NotImplementedError", "return table[tour, np.roll(tour, 1)].sum()")
    )


def test_every_chapters_solution_passes_its_check_in_the_browser(page_of):
    box = page_of(CHAPTERS[0].stem).locator(".live")
    for path in CHAPTERS:
        stub, solved = (
            tagged(nbformat.read(path, 4), tag).source for tag in ("exercise", "solution")
        )
        source = f"{solved}\n{stub.splitlines()[-1].replace('my_', 'solved_')}"
        assert answer_to(box, source).startswith("Passed"), path.name


def test_every_shipped_file_is_valid_on_the_pages_older_python(page_of):
    source = """import pathlib, sys, mcsupport, scenes
files = [*pathlib.Path(mcsupport.__file__).parent.rglob("*.py"), pathlib.Path(scenes.__file__)]
print(sys.version_info[:2], len([compile(file.read_bytes(), file, "exec") for file in files]))
"""
    box, files = page_of(CHAPTERS[0].stem).locator(".live"), [*ROOT.glob("mcsupport/**/*.py")]
    assert answer_to(box, source).strip() == f"(3, 14) {len(files) + 1}"
    assert "SyntaxError" in answer_to(box, "lazy import json")  # which is new in 3.15


def test_the_browsers_copy_gives_the_compiled_results(page_of):
    source = """import mcsupport as mc
netlist = mc.chips.Netlist([[k, (3 * k + 1) % 12, (k + 1) % 12] for k in range(12)])
problems = mc.landscapes.hyman(), mc.tsp.problem(mc.tsp.report_cities())
for problem in (*problems, mc.chips.placement(netlist, (4, 4)), mc.chips.partition(netlist, 0.1)):
    for run in mc.anneal(problem, 5000, seed=1), mc.temper(problem, 1500, seed=1):
        print(f"{run.best_energy:.10g} {run.energies.mean():.10g}", run.temperatures.round(7)[-3:])
"""
    assert numba.extending.is_jitted(mc.landscapes.hyman().propose)
    in_browser = answer_to(page_of(CHAPTERS[0].stem).locator(".live"), source)
    assert in_browser.strip() == printed_at_home(source)


def played(box, *changes):
    """Runs a scene through some changes of its controls, and checks its recipe at home."""
    result = box.locator(".live-result")
    if not box.get_by_role("button", name="Pause").count():
        box.get_by_role("button", name="Run").click()
    expect(result).not_to_be_empty(**LOADING)
    for change in changes:
        change()
        box.page.wait_for_timeout(500)
    box.get_by_role("button", name="Pause").click()
    expect(box.get_by_role("button", name="Run")).to_be_visible()
    box.page.wait_for_timeout(100)
    recipe = box.locator(".live-recipe pre").text_content()
    assert printed_at_home(recipe) == result.text_content()
    assert len(set(box.locator("canvas").first.screenshot())) > 200
    return recipe


def test_each_scene_runs_on_a_phone_and_repeats_at_home(page_of, tmp_path, monkeypatch):
    page = page_of("playground", color_scheme="dark", **PHONE)
    wells, tour, ising, own = (
        page.locator(f"[data-live={name}]") for name in ("wells", "tour", "ising", "own-problem")
    )

    def cooler(box):
        return lambda: box.get_by_label("temperature").press("PageDown")

    formula = wells.get_by_label("energy of x")
    formula.fill("log(x)")
    formula.press("Enter")
    expect(wells.get_by_role("status")).to_contain_text("must be a number at x = -2", **LOADING)
    formula.fill("8 * (x^2 - 1)^2 + x")
    formula.press("Enter")
    assert "(x ** 2 - 1)" in played(
        wells, cooler(wells), lambda: wells.get_by_label("step").press("End")
    )
    ising.get_by_label("seed").fill("7")
    assert "default_rng(7)" in played(ising, cooler(ising))
    tour.get_by_label("anneal").check()
    assert "report_cities" in played(tour, cooler(tour))

    for x, y in [(20, 20), (200, 30), (100, 250)]:
        tour.locator("canvas").tap(position={"x": x, "y": y})
    for key in ("ArrowUp", "Enter"):
        tour.locator("canvas").press(key)
    tour.get_by_label("move").select_option("exchange")
    assert "[0.5, 0.55]" in " ".join(played(tour, cooler(tour)).split())

    monkeypatch.chdir(tmp_path)
    (tmp_path / "trip's.csv").write_bytes(
        "name;lat;lon\nKöln;50,9;7\nB;52,5;13\nC;48;11\n".encode("cp1252")
    )
    tour.get_by_label("cities from a file").set_input_files("trip's.csv")
    assert "trip's.csv" in played(tour, cooler(tour))
    with page.expect_download() as download:
        tour.get_by_role("button", name="Download").click()
    assert sorted(mc.tsp.read(download.value.path()).names) == ["B", "C", "Köln"]

    summary = answer_to(own, own.locator("textarea").input_value())
    expect(own.locator("canvas")).to_be_visible()
    assert "best energy" in summary
    assert summary.startswith(printed_at_home(own.locator(".live-recipe pre").text_content()))
    assert page.evaluate(TOO_WIDE) == []


def test_from_a_disk_the_page_says_how_to_serve_it(page_of, site):
    for name in ("playground", CHAPTERS[0].stem):
        page = page_of(name, root=site.as_uri())
        expect(page.get_by_text("open the book with: make serve").first).to_be_visible()
        assert page.get_by_role("button", name="Run", exact=True).count() == 0


def test_without_npm_the_build_says_so_in_a_line_unless_it_is_ci(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(live, "DOWNLOADS", {"a.tgz": ("", ["no-such-program"])})
    monkeypatch.delenv("CI", raising=False)
    assert live.downloads.__wrapped__(tmp_path) == []
    assert capsys.readouterr().out.count("\n") == 1
    monkeypatch.setenv("CI", "true")
    with pytest.raises(FileNotFoundError):
        live.downloads.__wrapped__(tmp_path)


def test_a_download_that_is_not_the_pinned_one_is_refused(tmp_path):
    (tmp_path / "downloads").mkdir()
    (tmp_path / "downloads" / next(iter(live.DOWNLOADS))).write_bytes(b"something else")
    with pytest.raises(ValueError, match="not the file that was pinned"):
        live.downloads.__wrapped__(tmp_path)


@pytest.mark.slow
def test_sampling_needs_only_numpy():
    script = """
import sys
sys.modules.update(dict.fromkeys("numba scipy joblib cloudpickle pandas matplotlib tqdm".split()))
import mcsupport as mc
print(mc.temper(mc.landscapes.hyman(), 3000, seed=1, progress=True))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert printed.strip() == repr(mc.temper(mc.landscapes.hyman(), 3000, seed=1))
