"""Makes ``pytest --nbval`` compare figures, allow for rounding, and let no cell go unchecked."""

import os
from collections.abc import Generator
from typing import Any

import pytest

from mcsupport.explorers.explorer import STILLS_ONLY
from tools.outputs import differences, faults

MOST_SHOWN = 5


def pytest_configure() -> None:
    os.environ["TQDM_DISABLE"] = "1"  # whether a bar appears depends on the machine's speed
    os.environ[STILLS_ONLY] = "1"
    if workers := os.environ.get("PYTEST_XDIST_WORKER_COUNT"):
        # The cores are taken. More processes for mc.repeat would only compile the same again.
        share = (os.process_cpu_count() or 1) // int(workers)
        os.environ["LOKY_MAX_CPU_COUNT"] = str(max(share, 1))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: Any) -> Generator[None]:
    """nbval runs the cell; the comparison is ours."""
    if type(item).__name__ != "IPyNbCell":
        return (yield)
    exempt = item.options["skip"] or item.options["check_exception"] or not item.options["check"]
    item.options.update(skip=False, check=False)
    yield
    if getattr(item, "is_edited", False):  # by the tests: it has no stored outputs to match
        found = list(faults(item.test_outputs))
    else:
        found = differences(item.test_outputs, item.cell.outputs)
    if exempt:
        found.insert(0, "the cell is exempted from the check")
    if item.cell.execution_count is None and item.cell.source.strip():
        found.insert(0, "the cell was stored without being run")
    if found:
        message = "Outputs differ. If that is intended, run `make refresh`."
        item.raise_cell_error(message, "\n".join(found[:MOST_SHOWN]))
