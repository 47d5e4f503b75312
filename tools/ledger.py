"""A Sphinx extension: collects the chapters' claims into the ledger, once they have been executed.

`chapters/claims.toml` lists what the sources claim. The verdicts come only from the chapters.
"""

import html
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.errors import ExtensionError

from mcsupport.book.claims import CLAIM_MIME, VERDICTS
from tools.execution import executed
from tools.strict_build import notebooks, results

Record = dict[str, str]
Ledger = dict[str, list[Record]]  # by source

TABLE_MARK, SUMMARY_MARK = "<!-- the ledger -->", "<!-- the ledger's summary -->"


def records(notebook: Path, cache: Path) -> Iterator[Record]:
    """The claims of a chapter as this build executed it, and never its stored outputs."""
    for cell in executed(notebook, cache).cells:
        for output in cell.get("outputs", []):
            if CLAIM_MIME in output.get("data", {}):
                yield output.data[CLAIM_MIME] | {"chapter": notebook.stem}


def collect(listing: Path, found: list[Record]) -> Ledger:
    """Every listed claim with its record. The list and the records must match one to one."""
    listed: dict[str, list[str]] = tomllib.loads(listing.read_text())
    wanted = Counter(key for keys in listed.values() for key in keys)
    present = Counter(record["key"] for record in found)
    if missing := wanted - present:
        raise ExtensionError(f"no chapter has a record for the claims {', '.join(missing)}")
    if extra := present - wanted:
        raise ExtensionError(f"not in {listing.name}, or recorded twice: {', '.join(extra)}")
    by_key = {record["key"]: record for record in found}
    return {source: [by_key[key] for key in keys] for source, keys in listed.items()}


def table(ledger: Ledger) -> str:
    rows = []
    for source, claims in ledger.items():
        rows.append(f'<tr><th colspan="3" scope="colgroup">{html.escape(source)}</th></tr>')
        for claim in claims:
            text = {name: html.escape(value) for name, value in claim.items()}
            link = f"{text['chapter']}.html#claim-{text['key']}"
            control = text["control"] and f"<small>Control: {text['control']}</small>"
            rows.append(
                f"<tr><td>{text['says']} <small>({text['where']})</small></td>"
                f"<td>{text['measured']} <small>Test: {text['test']}</small>{control}</td>"
                f'<td class="verdict-{VERDICTS.index(claim["verdict"])}">{text["verdict"]}'
                f'<small><a href="{link}">Chapter {int(text["chapter"][:2])}</a></small></td></tr>'
            )
    widths = "".join(f'<col style="width: {share}%">' for share in (36, 48, 16))
    head = "<tr><th>the source says</th><th>we measure</th><th>verdict</th></tr>"
    parts = f"<colgroup>{widths}</colgroup><thead>{head}</thead><tbody>{''.join(rows)}</tbody>"
    return f'<table class="table ledger">{parts}</table>'


def summary(ledger: Ledger) -> str:
    counts = [Counter(claim["verdict"] for claim in claims) for claims in ledger.values()]
    lines = [["verdict", *ledger], ["---", *["---:"] * len(ledger)]]
    lines += [[verdict, *(str(count[verdict]) for count in counts)] for verdict in VERDICTS]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def filled_in(text: str, page: Path, chapters: list[Path], cache: Path) -> str:
    """The text of a page, with the ledger and its summary in place of their marks."""
    if TABLE_MARK not in text and SUMMARY_MARK not in text:
        return text
    found = [row for path in chapters for row in records(path, cache)]
    ledger = collect(page.parent / "claims.toml", found)
    return text.replace(TABLE_MARK, table(ledger)).replace(SUMMARY_MARK, summary(ledger))


def fill_in(app: Sphinx, page: str, source: list[str]) -> None:
    source[0] = filled_in(source[0], Path(app.env.doc2path(page)), notebooks(app), results(app))


def setup(app: Sphinx) -> None:
    app.connect("source-read", fill_in)
