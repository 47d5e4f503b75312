"""An explorer in a live JupyterLab."""

import os
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from mcsupport.explorers.explorer import STILLS_ONLY
from tests.notebooks import write_notebook


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.delenv(STILLS_ONLY)
    write_notebook(tmp_path / "live.ipynb", "from mcsupport import explorers\nexplorers.step_size")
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


def test_a_slider_drives_the_sampler(browser, lab):
    page = browser.new_page(viewport={"width": 1200, "height": 1000})
    page.goto(lab)
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=120_000)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    reading = page.get_by_text("moves are accepted")
    expect(reading).to_be_visible(timeout=120_000)
    picture = page.locator(".jp-RenderedImage img")
    words, source = reading.inner_text(), picture.get_attribute("src")
    page.locator(".widget-slider [role=slider]").first.press("End")
    expect(reading).not_to_have_text(words, timeout=30_000)
    expect(picture).not_to_have_attribute("src", source)

    # Saved, and opened again with another kernel, it still has the picture and shows no error.
    source = picture.get_attribute("src")
    page.evaluate("jupyterapp.commands.execute('docmanager:save').then(() => 0)")
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    page.reload()
    expect(picture).to_have_attribute("src", source, timeout=120_000)
    expect(page.locator(".jupyter-widgets", has_text="model not found")).to_be_attached(
        timeout=60_000
    )
    expect(page.get_by_text("model not found")).to_be_hidden()
    page.close()
