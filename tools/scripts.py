"""A Sphinx extension: corrects the scripts that the theme puts on the pages."""

import hashlib
import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

UNVERSIONED = re.compile(r'(?<=<script src=")[^"?]+(?=")')


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Jupyter Book always loads Thebe, which we don't use. Its second copy is a syntax error."""
    scripts = context["script_files"]
    scripts[:] = [each for each in scripts if "thebe" not in f"{each.filename} {each.attributes}"]


def version_search(app: Sphinx, error: Exception | None) -> None:
    """Put a digest in the addresses of the search's index and code, so no cached copy is used."""
    if error:
        return
    page = Path(app.outdir) / "search.html"

    def versioned(address: re.Match[str]) -> str:
        digest = hashlib.sha256((page.parent / address[0]).read_bytes()).hexdigest()
        return f"{address[0]}?v={digest[:8]}"

    page.write_text(UNVERSIONED.sub(versioned, page.read_text("utf-8")), "utf-8")


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", drop_thebe)
    app.connect("build-finished", version_search)
