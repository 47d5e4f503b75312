"""An explorer in a live JupyterLab."""

import os
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from mcsupport import explorers
from mcsupport.explorers.explorer import STILLS_ONLY
from tests.notebooks import write_notebook

SLOW = {"timeout": 120_000}


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.delenv(STILLS_ONLY)
    write_notebook(tmp_path / "live.ipynb", "from mcsupport import explorers\nexplorers.replicas")
    own_folders = {
        f"JUPYTER{kind}_DIR": str(tmp_path / kind)
        for kind in ("_CONFIG", "_RUNTIME", "LAB_WORKSPACES")
    }
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--LabApp.expose_app_in_browser=True",
    ]
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | own_folders, stderr=subprocess.PIPE, text=True
    ) as server:
        found = next(
            filter(
                None,
                (re.search(r"(http://127\S+/lab)(\?token=\w+)", line) for line in server.stderr),
            )
        )
        yield f"{found[1]}/tree/live.ipynb{found[2]}"
        server.terminate()
        server.communicate()


def command(page, name):
    page.evaluate("name => jupyterapp.commands.execute(name).then(() => 0)", name)


def expect_frame(page, rounds, seed=1, views=1, sliders=True):
    """Each view has one picture, the one of this setting, and its sliders agree or are gone."""
    frame = explorers.replicas.frame([1, rounds], seed)
    source = f"data:image/png;base64,{explorers.replicas.still(frame)['image/png']}"
    shown = page.locator(".jp-OutputArea").locator
    expect(shown("p:visible")).to_have_text([frame.setting, frame.reading] * views, **SLOW)
    readouts = ["even, then odd", str(rounds)] * views * sliders
    expect(shown(".widget-readout:visible")).to_have_text(readouts, **SLOW)
    expect(shown("img:visible")).to_have_count(views)
    for live in shown(".explorer-frame:visible").all():
        expect(live).to_have_css("opacity", "1")
    assert all(image.get_attribute("src") == source for image in shown("img:visible").all())


def press(page, key):
    page.get_by_role("slider").last.press(key)


def test_the_picture_is_always_that_of_the_sliders(browser, lab):
    page = browser.new_page(viewport={"width": 1500, "height": 1100})
    page.goto(lab)
    expect(page.get_by_text("| Idle")).to_be_visible(**SLOW)
    command(page, "notebook:run-all-cells")
    expect_frame(page, 16)
    press(page, "Home")
    expect_frame(page, 0)

    # The kernel outlives the page, and then the tab.
    command(page, "docmanager:save")
    press(page, "End")
    expect_frame(page, 24)
    page.on("dialog", lambda unsaved: unsaved.accept())
    page.reload()
    expect_frame(page, 24)
    press(page, "ArrowLeft")
    expect_frame(page, 23)
    command(page, "docmanager:save")
    command(page, "application:close")
    page.evaluate(
        "jupyterapp.commands.execute('docmanager:open', {path: 'live.ipynb'}).then(() => 0)"
    )
    expect_frame(page, 23)
    press(page, "ArrowLeft")
    expect_frame(page, 22)
    page.locator(".widget-play button").first.click()
    expect_frame(page, 24)

    command(page, "notebook:run-all-cells")
    expect_frame(page, 16)
    command(page, "docmanager:clone")
    expect_frame(page, 16, views=2)
    page.get_by_role("spinbutton").last.press("ArrowUp")
    expect_frame(page, 16, seed=2, views=2)
    command(page, "application:close")

    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect_frame(page, 16, seed=2, sliders=False)
    command(page, "notebook:run-all-cells")
    expect_frame(page, 16)
    press(page, "Home")
    expect_frame(page, 0)

    # Saved, and opened again with another kernel, it still has the picture and shows no error.
    command(page, "docmanager:save")
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    press(page, "End")
    expect(page.locator(".explorer-frame")).to_have_css("opacity", "0.15", **SLOW)
    page.reload()
    expect(page.locator(".jupyter-widgets", has_text="model not found")).to_be_attached(**SLOW)
    expect(page.get_by_text("model not found")).to_be_hidden()
    expect_frame(page, 0, sliders=False)
    page.close()
