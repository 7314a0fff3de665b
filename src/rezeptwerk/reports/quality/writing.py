"""Stores a version's report, and copies it to where a user wants it."""

import logging
import os
import shutil
import time
from pathlib import Path

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import atomic_file, write_document
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.versions.store import Version
from rezeptwerk.warehouse.versions.verdicts import STATUS_WORDS, Verdict, VerdictStore

REPORT_FORMAT = 1
# Near the start of both files, so that an earlier report can be told from a user's own file.
GENERATOR = "Rezeptwerk quality report"
# Raise it when a figure is corrected, so that stored reports are written anew.
REVISION = 5

log = logging.getLogger(__name__)


def ensure_report(home: Home, version: Version, verdict: Verdict) -> Path:
    """Return the path of the HTML report, and write it first unless it is there and up to date."""
    page = VerdictStore(home).report_file(version.id)
    if page.with_suffix(".json").exists() and _is_current(page):
        log.info("%-10s %8s  %s", "report", "cached", page)
        return page
    from rezeptwerk.reports.html.rendering import environment_of
    from rezeptwerk.reports.quality.content import gather

    started = time.monotonic()
    content = {"generator": GENERATOR, "revision": REVISION, **gather(home, version, verdict)}
    write_document(page.with_suffix(".json"), content, format_version=REPORT_FORMAT)
    html = environment_of(__package__).get_template("report.html").render(content, status_words=STATUS_WORDS)
    with atomic_file(page) as scratch:
        scratch.write_text(html, encoding="utf-8", errors="replace")
    log.info("%-10s %8s  %s", "report", f"{time.monotonic() - started:.1f} s", page)
    return page


def copy_report(page: Path, output: str) -> Path:
    """Copy the page and its JSON to a file's name or into a folder, replacing only an earlier report."""
    # `Path` drops the slash that asks for a folder.
    is_folder = output.endswith(os.sep) or Path(output).is_dir()
    if is_folder and Path(output).is_file():
        raise InputError(f"--output {output} names a folder, but that is a file. Choose another.")
    target = Path(output, page.name) if is_folder else Path(output)
    if target.suffix == ".json":
        raise InputError(f"--output {output} names the HTML file. Its JSON is written beside it.")
    copies = {page.with_suffix(".json"): target.with_suffix(".json"), page: target}
    for copy in copies.values():
        if copy.exists() and not _is_marked(copy, GENERATOR):
            raise InputError(f"{copy} exists and is no report. Choose another --output.")
    for original, copy in copies.items():
        with atomic_file(copy) as scratch:
            shutil.copyfile(original, scratch)
    return target


def _is_current(page: Path) -> bool:
    """Tell whether the page is of today's revision. In a read-only home, an older one will do."""
    is_fixed = not os.access(page.parent, os.W_OK)
    return _is_marked(page, GENERATOR if is_fixed else f'{GENERATOR}, revision {REVISION}"')


def _is_marked(path: Path, mark: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return mark.encode() in file.read(400)
