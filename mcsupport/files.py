"""Opens text files, and writes any file so that a failure leaves the old one as it was."""

import errno
import glob
import gzip
import os
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

FilePath = str | os.PathLike[str]

LARGEST_FILE = 500 * 10**6  # bytes, packed or unpacked
BLOCK = 2**24  # bytes that are read between looks at the limits
GZIP_SIGNATURE = b"\x1f\x8b"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # those that Excel saves in


def suffix(path: FilePath) -> str:
    """The ending that gives a file's format, in lower case: ``.csv`` for ``A.CSV.GZ``."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def read_lines(path: FilePath, most_lines: int) -> list[str]:
    """The lines of a text file, which may be packed by gzip, without their endings.

    Raises
    ------
    ValueError
        If it is over a limit, is damaged, or is not text.
    """
    from charset_normalizer import from_bytes

    # Looking at one character only, it takes the first encoding in which the whole file is valid.
    # Its statistics of languages would go wrong on a few names among many numbers.
    found = from_bytes(
        _unpacked(Path(path), most_lines), steps=1, chunk_size=1, threshold=1e9,
        cp_isolation=ENCODINGS, preemptive_behaviour=False,
    ).best()  # fmt: skip
    if found is None or "\0" in (text := str(found)):
        raise ValueError(
            f"{Path(path).name} is not plain text: save it as UTF-8, and a spreadsheet as CSV UTF-8"
        )
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")


def _unpacked(path: Path, most_lines: int) -> bytes:
    blocks, size, lines = [], 0, 0
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek()[:2] == GZIP_SIGNATURE else file
        try:
            while block := stream.read(BLOCK):
                blocks.append(block)
                size, lines = size + len(block), lines + max(map(block.count, b"\n\r"))
                if max(size, os.fstat(file.fileno()).st_size) > LARGEST_FILE:
                    raise ValueError(f"{path.name} is over the limit of {LARGEST_FILE // 10**6} MB")
                if lines > most_lines:
                    raise ValueError(f"{path.name} is over the limit of {most_lines:,} lines")
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"{path.name} is damaged, and cannot be unpacked: {error}") from None
    return b"".join(blocks)


def write_text(path: FilePath, text: str) -> None:
    """Save as UTF-8, packed by gzip if the name ends in ``.gz``."""
    data = text.encode("utf-8")
    with replacing(path) as file:
        file.write(gzip.compress(data, mtime=0) if Path(path).suffix.lower() == ".gz" else data)


def drafts_of(target: Path) -> list[Path]:
    """The files that ``replacing`` has begun for this path, and has not finished."""
    return list(target.parent.glob(glob.escape(_draft_prefix(target)) + 8 * "?"))


def _draft_prefix(target: Path) -> str:
    return f".{target.name[:40]}.{zlib.crc32(os.fsencode(target.name)):08x}"  # names have a limit


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A new file, which takes the place of ``path`` only once it is whole and on the disk."""
    if Path(path).exists() and not Path(path).is_file():  # a pipe or a terminal can't be replaced
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    draft = target.with_name(_draft_prefix(target) + secrets.token_hex(4))
    try:
        with draft.open("xb") as file:
            if target.exists():
                if not os.access(target, os.W_OK):
                    raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)
