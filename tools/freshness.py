"""Says whether the site or the handouts were built from the sources as they are now."""

import hashlib
import site
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

#: All other files count as sources, so that a new folder can't be forgotten.
NOT_SOURCES = {"__pycache__", "_build", "benchmarks", "build", "dist", "tests"}


def versions_behind(*names: str) -> list[str]:
    """The versions of these packages, and of all that they require. Others can't matter."""
    # Not all of sys.path, which differs between the site's build and the handouts'.
    found = distributions(path=[*site.getsitepackages(), site.getusersitepackages()])
    installed = {canonicalize_name(package.name): package for package in found}
    versions, waiting = set(), list(names)
    while waiting:
        if package := installed.pop(canonicalize_name(waiting.pop()), None):
            versions.add(f"{package.name} {package.version}")
            required = map(Requirement, package.requires or [])
            waiting += [each.name for each in required if not each.marker or each.marker.evaluate()]
    return sorted(versions)


def sources_digest(root: Path) -> str:
    """A fingerprint that changes when a source is edited, added, renamed or deleted."""
    versions = versions_behind("mcsupport", "jupyter-book", "pypandoc-binary", "typst")
    digest = hashlib.sha256(" ".join(versions).encode())
    for folder, folders, files in root.walk():
        folders[:] = sorted(filter(_is_source, folders))
        for path in (folder / name for name in sorted(filter(_is_source, files))):
            digest.update(bytes(path.relative_to(root)) + path.read_bytes())
    return digest.hexdigest()


def stamp(product: Path) -> Path:
    """The file, beside a built folder, that holds the digest of its sources if the build passed."""
    return product.with_suffix(".sources")


def is_current(product: Path, root: Path) -> bool:
    """Whether building ``product`` again would change nothing."""
    built = product.exists() and stamp(product).exists()
    return built and stamp(product).read_text() == sources_digest(root)


def _is_source(name: str) -> bool:
    return not (name in NOT_SOURCES or name.startswith(".") or name.endswith(".egg-info"))
