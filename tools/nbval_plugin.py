"""Makes ``pytest --nbval`` compare figures, allow for rounding, and let no cell go unchecked."""

import os
from collections.abc import Generator
from typing import Any

import pytest

from mcsupport.explorers.explorer import STILLS_ONLY
from tools.outputs import differences

MOST_SHOWN = 5


def pytest_configure() -> None:
    os.environ["TQDM_DISABLE"] = "1"  # whether a bar appears depends on the machine's speed
    os.environ[STILLS_ONLY] = "1"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: Any) -> Generator[None]:
    """nbval runs the cell; the comparison is ours."""
    if type(item).__name__ != "IPyNbCell":
        return (yield)
    exempt = item.options["skip"] or item.options["check_exception"] or not item.options["check"]
    item.options.update(skip=False, check=False)
    yield
    found = differences(item.test_outputs, item.cell.outputs)
    if exempt:
        found.insert(0, "the cell is exempted from the check")
    if item.cell.execution_count is None and item.cell.source.strip():
        found.insert(0, "the cell was stored without being run")
    if found:
        message = "Outputs differ. If that is intended, run `make refresh`."
        item.raise_cell_error(message, "\n".join(found[:MOST_SHOWN]))
