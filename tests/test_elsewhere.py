"""The package outside its checkout: newly installed, and on a cluster."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from functools import partial

import joblib
import pytest
from bs4 import BeautifulSoup

import mcsupport as mc
from tests.notebooks import CHAPTERS, ROOT

pytestmark = pytest.mark.slow


RUN_NOTEBOOK = (
    "import sys, nbformat, nbclient;"
    " nbclient.NotebookClient(nbformat.read(sys.argv[1], 4), timeout=600).execute()"
)


def run(*command, cwd):
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    environment["PATH"] = os.pathsep.join([os.path.dirname(command[0]), environment["PATH"]])
    return subprocess.check_output(list(map(str, command)), cwd=cwd, env=environment, text=True)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the files that make the package."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("mcsupport", "tools"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    git = [shutil.which("git"), "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
        run(*git, *command, cwd=folder)
    return folder


def test_the_sites_wheel_runs_the_readme_and_the_downloads_in_a_new_environment(
    source, site, tmp_path
):
    example = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), flags=re.S)[0]
    front_page = BeautifulSoup((site / "chapters/index.html").read_text(), "html.parser")
    link = front_page.select_one("a[href$='.whl']")
    names = zipfile.ZipFile(shutil.copy(site / "chapters" / link["href"], tmp_path)).namelist()
    assert "mcsupport/py.typed" in names
    assert all(name.startswith("mcsupport") for name in names)
    run(sys.executable, "-m", "venv", "new", cwd=tmp_path)
    python = tmp_path / ("new/Scripts/python.exe" if os.name == "nt" else "new/bin/python")
    pip = partial(run, python, "-m", "pip", cwd=tmp_path)
    pip(*link.find_next("code").text.split()[1:], "-q", "--no-compile")  # the page's own line
    assert "sphinx" not in pip("list").lower()
    assert run(python, "-c", example, cwd=tmp_path).strip()
    first, third = CHAPTERS[0].stem, CHAPTERS[2].stem
    for name in first, f"{third}-student", f"assignments/{third}-assignment":
        notebook = shutil.copy(site / f"_handouts/{name}.ipynb", tmp_path)
        run(python, "-c", RUN_NOTEBOOK, notebook, cwd=tmp_path)
    pip("uninstall", "-q", "-y", "mcsupport")
    pip("install", "-q", "--no-compile", f"git+{source.as_uri()}")
    assert run(python, "-c", example, cwd=tmp_path).strip()


def test_a_dask_cluster_gives_the_serial_results():
    from distributed import Client

    problem = mc.tsp.problem(mc.tsp.random_cities(30, seed=1))

    def experiment(seed):
        return os.getpid(), mc.anneal(problem, 5000, seed=seed).energies.tolist()

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(**options), joblib.parallel_config(backend="dask"):
        processes, results = zip(*mc.repeat(experiment, range(6)), strict=True)
    assert os.getpid() not in processes
    assert list(results) == [experiment(seed)[1] for seed in range(6)]
