"""The site on hosts that are less obliging than Python's own server, and from build to build."""

import http.server
import re
import threading
from functools import partial

import pytest
from playwright.sync_api import expect

from tests.notebooks import CHAPTERS
from tests.site.test_live import answer_to, box_of
from tools import licenses, live

KNOWN_TYPES = {"html": "text/html", "js": "application/javascript", "css": "text/css"}


@pytest.fixture
def on_a_bare_host(page_of, site, browser):
    """Opens a chapter on a server that knows three types of file, and has lost the given one."""

    class Bare(http.server.SimpleHTTPRequestHandler):
        def guess_type(self, path):
            return KNOWN_TYPES.get(path.rpartition(".")[2], "application/octet-stream")

        def do_GET(self):
            return self.send_error(404) if self.path.endswith(server.lost) else super().do_GET()

        def log_message(self, *_):
            pass

    def open_page(*lost):
        server.lost = lost
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{server.server_port}/chapters/{CHAPTERS[0].stem}.html")
        return page

    handler, context = partial(Bare, directory=site), browser.new_context()
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield open_page
        context.close()
        server.shutdown()


def test_python_runs_on_a_host_with_no_type_for_mjs_or_wasm(on_a_bare_host):
    assert answer_to(box_of(on_a_bare_host()), "np.arange(4).sum().item()") == "6\n"


@pytest.mark.parametrize("lost", ["pyodide.asm.wasm", "python_stdlib.zip", "book.zip", "worker.js"])
def test_a_file_that_does_not_arrive_ends_in_a_message(on_a_bare_host, lost):
    said = answer_to(box_of(on_a_bare_host(lost)), "1")
    assert said.startswith("Python can't run")
    assert ("its scripts" if lost == "worker.js" else lost) in said


def test_a_cached_page_whose_build_is_gone_says_to_reload(on_a_bare_host):
    page = on_a_bare_host("main.js")
    expect(page.get_by_text("the site has changed: reload the page").first).to_be_visible()


def test_what_a_page_loads_has_a_new_address_when_it_changes(page_of, site, monkeypatch):
    digest, _ = live.own_files()
    page = page_of(CHAPTERS[0].stem)
    answer_to(box_of(page), "1")
    page.locator(".explorer input").first.press("End")
    expect(page.locator("img.explorer-picture")).to_have_attribute("src", re.compile("webp"))
    assert re.search(r"_frames/\w{12}/", page.locator("img.explorer-picture").get_attribute("src"))
    folders = {url.partition(f"{live.FOLDER}/")[2].partition("/")[0] for url in page.loaded}
    assert folders == {"", digest, f"pyodide-{live.PYODIDE}", f"numpy-{live.NUMPY}.zip"}
    sources = live.python_sources()
    assert live.own_files.__wrapped__()[0] == digest
    monkeypatch.setattr(live, "python_sources", lambda: sources | {"mcsupport/jit.py": b""})
    assert live.own_files.__wrapped__()[0] != digest


def test_each_work_of_others_comes_with_its_license(page_of, site):
    page = page_of("index")
    page.get_by_role("link", name="All licenses").click()
    for name, words in {
        "Pyodide": "Mozilla Public License",
        "Python and": "PYTHON SOFTWARE FOUNDATION",
        "numpy": "NumPy Developers",
        "MathJax": "Apache License",
        **dict.fromkeys([*live.LIBRARIES, *licenses.FOR_PAGES], "opyright"),
    }.items():
        work = page.locator("details", has=page.locator("summary", has_text=re.compile(f"^{name}")))
        expect(work.first).to_contain_text(words)
