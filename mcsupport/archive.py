"""The file of a saved run: numpy's .npz, with plain arrays only.

``format_version`` and ``package_version`` say what wrote it. ``contents`` is JSON that describes a
tree of values, whose larger arrays are members of the file under their own names. A value that is
not plain data, such as a state of the user's own class, is held there as a pickle.
"""

import hashlib
import json
import math
import pickle
import zipfile
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import numpy as np

from mcsupport.files import FilePath, replacing

FORMAT_VERSION = 2
CONTAINERS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
LARGEST_INLINE = 1000  # bytes: thousands of tiny members would make the file slow to write


class _Refusal(ValueError):
    """The file may be sound, but is not to be opened."""


def write(path: FilePath, fields: dict[str, Any]) -> None:
    """Store named values, atomically."""
    arrays: dict[str, Any] = {}
    entries: dict[int, list[Any]] = {}  # of the values that can be changed, by their identity
    labels: dict[int, int] = {}  # of those that occur again

    def encode(value: Any, name: str | None = None) -> Any:
        """A value that occurs again is stored once, so that it is still one object when read."""
        key = id(value)
        if not isinstance(value, list | dict | set | np.ndarray):
            return describe(value, name)
        if key not in entries:
            entries[key] = []  # it stays empty while the value's own parts are described
            entries[key] += describe(value, name)
            return entries[key]
        if not entries[key]:
            raise ValueError("a state that contains itself can't be saved, unless it is of a class")
        if key not in labels:
            labels[key] = len(labels)
            entries[key][:] = "label", labels[key], entries[key].copy()
        return ["again", labels[key]]

    def describe(value: Any, name: str | None) -> Any:
        kind = type(value)
        if kind is float and not math.isfinite(value):  # JSON has no word for these
            return ["float", repr(value)]
        if kind is int and value.bit_length() > 1000:  # Python refuses long decimal numbers
            return ["int", hex(value)]
        if value is None or kind in (bool, int, float, str):
            return value
        if kind in CONTAINERS.values():
            return [kind.__name__, [encode(item) for item in value]]
        if kind is complex:
            return ["complex", encode(value.real), encode(value.imag)]
        if kind is bytes:
            return ["base64", b64encode(value).decode()]
        if kind is dict:
            return ["dict", [[encode(key), encode(item)] for key, item in value.items()]]
        if kind is np.ndarray and value.dtype == object:
            return ["objects", value.shape, [encode(item) for item in value.flat]]
        if isinstance(value, np.generic) and value.dtype.kind in "biufcSU":
            return ["scalar", describe(np.asarray(value), None)]
        if kind is not np.ndarray or value.dtype.hasobject:
            return ["pickle", b64encode(pickle.dumps(value)).decode()]
        if not name and 0 < value.nbytes <= LARGEST_INLINE and not value.dtype.names:
            return ["bytes", value.dtype.str, value.shape, b64encode(value.tobytes()).decode()]
        name = name or f"array_{len(arrays)}"
        arrays[name] = value
        return ["array", name]

    contents = json.dumps({name: encode(value, name) for name, value in fields.items()})
    header: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "package_version": version("mcsupport"),
        "contents": np.frombuffer(contents.encode(), np.uint8),
    }
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **header, **arrays)


def read(path: FilePath, allow_pickle: bool, only: Sequence[str] = ()) -> dict[str, Any]:
    """What ``write`` stored, or only some fields of it."""

    def decode(entry: Any) -> Any:
        match entry:
            case ["dict", pairs]:
                return {decode(key): decode(item) for key, item in pairs}
            case ["label", label, value]:
                return labeled.setdefault(label, decode(value))
            case ["again", label]:
                return labeled[label]
            case ["float", text]:
                return float(text)
            case ["int", text]:
                return int(text, 16)
            case ["complex", real, imaginary]:
                return complex(decode(real), decode(imaginary))
            case ["base64", text]:
                return b64decode(text)
            case ["objects", shape, items]:
                return np.fromiter(map(decode, items), object).reshape(shape)
            case ["scalar", array]:
                return decode(array)[()]
            case ["pickle", text] if allow_pickle:
                return pickle.loads(b64decode(text))
            case ["pickle", _]:
                raise _Refusal(
                    f"{path} holds states that are Python objects, and opening those can run any"
                    " code. If you trust the file, pass allow_pickle=True"
                )
            case ["bytes", dtype, shape, text]:
                return np.frombuffer(b64decode(text), dtype).reshape(shape).copy()
            case ["array", name]:
                return labeled[name] if name in labeled else labeled.setdefault(name, members[name])
            case [kind, items] if isinstance(entry, list):
                return CONTAINERS[kind](map(decode, items))
        return entry

    labeled: dict[int | str, Any] = {}
    with open(path, "rb") as file, naming_damage(path), np.lib.npyio.NpzFile(file) as members:
        if members["format_version"] > FORMAT_VERSION:
            raise _Refusal(f"{path} needs mcsupport {members['package_version']}: please upgrade")
        text = members["contents"].tobytes()
        # Format 1 did not say which run it held. Its contents do as well.
        contents = {"identity": hashlib.sha256(text).hexdigest()} | json.loads(text)
        return {name: decode(contents[name]) for name in only or contents}


@contextmanager
def naming_damage(path: FilePath) -> Iterator[None]:
    """Turns the many ways in which a bad file can fail into one clear error."""
    try:
        yield
    except _Refusal as refusal:
        raise ValueError(*refusal.args) from None
    except (
        zipfile.BadZipFile, EOFError, LookupError, OSError, RuntimeError, TypeError, ValueError,
    ) as error:  # fmt: skip
        raise ValueError(f"{path} is damaged, or is not a saved run: {error}") from None
