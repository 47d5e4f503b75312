import functools
import http.server
import os
import re
import shutil
import signal
import subprocess
import sys
import threading

import matplotlib
import pytest
from filelock import FileLock
from hypothesis import settings

import mcsupport as mc
from tests.notebooks import JUPYTER_BOOK, ROOT
from tools.freshness import is_current

matplotlib.use("agg")
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


SAMPLERS = {
    "metropolis": lambda problem, *steps, **more: mc.metropolis(problem, 0.1, *steps, **more),
    "anneal": mc.anneal,
    "temper": mc.temper,
}


@pytest.fixture(params=SAMPLERS)
def sample(request):
    """Each sampler, with its default temperatures."""
    return SAMPLERS[request.param]


@pytest.fixture(autouse=True)
def hears_ctrl_c():
    """A shell tells a job in the background to ignore Ctrl-C, and a test of it would never end."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


def built(name, *command):
    """A folder of _build, built first unless it was made from the sources as they are now."""
    product = ROOT / "_build" / name
    product.parent.mkdir(exist_ok=True)
    with FileLock(product.parent / "tests.lock"):  # or each worker would build it
        if not is_current(product, ROOT):
            all_cores = os.environ | {"LOKY_MAX_CPU_COUNT": str(os.process_cpu_count())}
            subprocess.run([sys.executable, *command], cwd=ROOT, env=all_cores, check=True)
    return product


@pytest.fixture(scope="session")
def site():
    return built("html", "-c", JUPYTER_BOOK, "build", ".")


@pytest.fixture(scope="session")
def handouts():
    return built("handouts", "-m", "tools.handouts")


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no {names[0]} on PATH")


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "chromium-browser")
    from playwright.sync_api import sync_playwright

    # Playwright keeps an event loop running, so the hook below puts its tests last in their file.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    """Playwright can't drive a stock Firefox, but Mozilla's own client can."""
    options = {"bin": program("firefox-esr", "firefox"), "headless": True}
    from marionette_driver.marionette import Marionette

    client = Marionette(**options, gecko_log=str(tmp_path_factory.mktemp("firefox") / "log"))
    client.start_session()
    yield client
    client.quit(in_app=False, clean=True)
    client.cleanup()


@pytest.fixture(scope="session")
def address(site):
    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    handler = functools.partial(Quiet, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}"
        server.shutdown()


@pytest.fixture
def visit(browser, address):
    """Opens a page. A request to another host or one that fails, or an error, fails the test.

    A test that causes a fault on purpose takes it out of ``page.faults``.
    """
    faults, contexts = [], []

    def note_failure(request):
        # No fault: the page moved on or began a download, or the test has turned scripts off.
        if request.failure not in ("net::ERR_ABORTED", "csp"):
            faults.append(f"{request.url}: {request.failure}")

    def open_page(name, root=address, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.loaded, page.faults = [], faults
        outside = re.compile(r"^https?://(?!127\.0\.0\.1)")
        page.route(outside, lambda route: (faults.append(route.request.url), route.abort()))
        page.on("response", lambda reply: (page.loaded if reply.ok else faults).append(reply.url))
        page.on("requestfailed", note_failure)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.goto(f"{root}/chapters/{name}.html")
        if options.get("java_script_enabled", True):
            page.wait_for_selector("html[data-ready]")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.hookimpl(tryfirst=True)  # before `-m` reads the marks
def pytest_collection_modifyitems(items):
    for item in items:
        if {"site", "handouts", "browser"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.slow)
    items.sort(key=lambda item: (item.path, "browser" in getattr(item, "fixturenames", ())))
