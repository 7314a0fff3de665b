"""Formats the comparison of two versions for the terminal and as flat rows."""

import re
from collections.abc import Iterator
from typing import Any

from rezeptwerk.common.cells import to_json
from rezeptwerk.reports.terminal import format_table
from rezeptwerk.warehouse.query.diff.changes import KINDS, SUBJECTS

COLUMNS = ("subject", "change", "key", "title", "fields", "cause", "detail")
INPUTS = ("settings", "overrides", "code")
CHECKSUM = re.compile("[0-9a-f]{64}")
TITLE_WIDTH = 40

Summary = dict[str, Any]


def diff_rows(summary: Summary) -> Iterator[tuple[Any, ...]]:
    for subject in INPUTS:
        for row in summary[subject]:
            detail = f"{to_json(row['old'])} → {to_json(row['new'])}"
            yield subject, "changed", row["key"], None, [], subject, detail
    for subject in SUBJECTS:
        for kind in KINDS:
            for row in summary[subject][kind]:
                yield subject, kind, *(row[column] for column in COLUMNS[2:])
    for table in summary["own_tables"]:
        detail = f"rows added: {table['rows_added']}; removed: {table['rows_removed']}"
        yield "own_tables", table["change"], table["name"], None, [], None, detail


def describe_diff(summary: Summary) -> str:
    if summary["old"] == summary["new"]:
        return f"Both are version {summary['old']}. Nothing changed."
    counts = [[subject, *summary["counts"][subject].values()] for subject in SUBJECTS]
    blocks = [f"From {summary['old']} to {summary['new']}", format_table(["", *KINDS], counts)]
    if inputs := list(_inputs(summary)):
        blocks.append(format_table(["input", "key", "old", "new"], inputs))
    if own := summary["own_tables"]:
        header = ["your table", "change", "rows added", "rows removed"]
        blocks.append(format_table(header, [list(table.values()) for table in own]))
    if causes := summary["causes"]:
        blocks.append(format_table(list(causes[0]), [list(cause.values()) for cause in causes]))
    blocks += [
        _examples(summary, subject, kind) for subject in SUBJECTS for kind in KINDS if summary[subject][kind]
    ]
    return "\n\n".join(blocks)


def _inputs(summary: Summary) -> Iterator[list[str]]:
    removed, added = (", ".join(map(str, summary["batches"][kind])) for kind in ("removed", "added"))
    if removed or added:
        yield ["source data", "batches that the other lacks", removed, added]
    for subject in INPUTS:
        for row in summary[subject]:
            yield [subject, row["key"], _value(row["old"]), _value(row["new"])]


def _value(value: object) -> str:
    if isinstance(value, str):
        return value[:12] if CHECKSUM.fullmatch(value) else " ".join(value.split())
    return "unset" if value is None else to_json(value)


def _examples(summary: Summary, subject: str, kind: str) -> str:
    rows, total = summary[subject][kind], summary["counts"][subject][kind]
    shown = f"{len(rows):,} of {total:,}; --format csv lists all" if len(rows) < total else f"{total:,}"
    columns = [column for column in COLUMNS[2:] if any(row[column] for row in rows)]
    cells = [{**row, "title": _short(row["title"] or ""), "fields": ", ".join(row["fields"])} for row in rows]
    table = format_table(columns, [[row[column] for column in columns] for row in cells])
    return f"{subject.capitalize()} {kind} ({shown})\n{table}"


def _short(title: str) -> str:
    return title if len(title) <= TITLE_WIDTH else f"{title[: TITLE_WIDTH - 1]}…"
