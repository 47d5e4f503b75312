"""Writes a run to a path, without losing an unfinished run that is already there."""

import hashlib
import os
import tempfile
import warnings
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from mcsupport import archive
from mcsupport.files import FilePath, drafts_of
from mcsupport.kernel.cautions import ON_TARGET


def write_run(path: FilePath, run: dict[str, Any]) -> None:
    """Store a run's fields. They include its ``identity``, which stays the same as it goes on."""
    from filelock import FileLock

    target = Path(path).resolve()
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
