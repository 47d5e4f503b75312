"""Writes a run to a path, once or as it goes on, and loses no unfinished run that is there."""

import hashlib
import os
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Protocol

from mcsupport import archive
from mcsupport.files import FilePath, drafts_of
from mcsupport.summary.cautions import ON_TARGET

SAVE_EVERY_SECONDS = 2  # at the most
SAVING_SHARE = 0.01  # of the time


class Savable(Protocol):
    def save(self, path: FilePath) -> None: ...


class Autosave:
    """Saves a running job so seldom that it takes little of the time."""

    def __init__(self, path: str) -> None:
        self.path, self.due = path, 0.0

    @property
    def is_due(self) -> bool:
        return time.perf_counter() >= self.due

    def save[Run: Savable](self, run_so_far: Callable[[], Run]) -> Run:
        """Only a failure of the first save is an error. After that, there is work to lose."""
        began, run = time.perf_counter(), run_so_far()
        try:
            run.save(self.path)
        except OSError as error:
            if not self.due:
                raise
            warnings.warn(f"The run goes on, but could not be saved: {error}", stacklevel=2)
        now = time.perf_counter()
        self.due = now + max(SAVE_EVERY_SECONDS, (now - began) / SAVING_SHARE)
        return run


def write_run(path: FilePath, run: dict[str, Any]) -> None:
    """Store a run's fields. They include its ``identity``, which stays the same as it goes on."""
    from filelock import FileLock

    target = Path(path).resolve()
    if target == Path(os.devnull):  # a zip file can't be written where nothing has a position
        return
    # No other process may write between our look and our write. A lock's file can't be deleted
    # safely, so it is kept out of the user's folder, under a name that no other user shares.
    lock = hashlib.sha256(os.fsencode(os.path.expanduser("~")) + bytes(target)).hexdigest()[:16]
    with FileLock(Path(tempfile.gettempdir(), f"mcsupport-{lock}.lock")):
        for draft in drafts_of(target):  # of a process that was killed while it wrote
            draft.unlink()
        old = _progress_in(target)
        if old and old["stopped"] not in (None, ON_TARGET) and not _continues(run, old):
            names = (target.with_stem(f"{target.stem}.unfinished-{k}") for k in count(1))
            free = (
                name for name in names if not name.exists() or _continues(old, _progress_in(name))
            )
            kept = target.replace(next(free))
            warnings.warn(f"{path} held an unfinished run, which is now in {kept}", stacklevel=3)
        archive.write(path, run)


def _progress_in(path: Path) -> dict[str, Any]:
    """Which run a file holds, and how far it has got. Empty if it holds none."""
    with suppress(OSError, ValueError):
        if path.is_file():
            return archive.read(path, False, only=["identity", "proposals", "stopped"])
    return {}


def _continues(new: dict[str, Any], old: dict[str, Any]) -> bool:
    return bool(new["identity"] == old.get("identity") and new["proposals"] >= old["proposals"])
