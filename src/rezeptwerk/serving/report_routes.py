"""The history and the reports, read-only. Their paths mirror the home, so the pages' links work in both."""

import logging
import re
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.reports.history.page import render_history
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import RunStore
from rezeptwerk.warehouse.versions.store import VERSION_GLOB
from rezeptwerk.warehouse.versions.verdicts import VerdictStore

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    "X-Content-Type-Options": "nosniff",
    # A new verdict changes a report, and `forget` deletes it.
    "Cache-Control": "no-store",
}
HISTORY_LINK = b'<nav><a href="../../reports/">History</a>'
GONE = """<!doctype html><html lang="en">
<meta name="viewport" content="width=device-width"><title>No report</title>
<p>There is no such report. It may have been deleted:
the <a href="../../reports/">history</a> says why.</p>"""

log = logging.getLogger(__name__)


def report_routes(home: Home) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/reports")
    @router.get("/history")
    def to_history() -> Response:
        return RedirectResponse("reports/")

    @router.get("/reports/")
    def history() -> Response:
        try:
            return HTMLResponse(render_history(home).encode(errors="replace"), headers=HEADERS)
        except RezeptwerkError as error:
            log.error("%s", error)
            return PlainTextResponse("The history cannot be read. The server's log says why.", 503, HEADERS)

    @router.get("/reports/{version}/report.html")
    def quality(version: str) -> Response:
        is_id = re.fullmatch(VERSION_GLOB, version)
        return _stored(VerdictStore(home).report_file(version) if is_id else None)

    @router.get("/runs/{run}/report-{split}.html")
    def evaluation(run: str, split: str) -> Response:
        runs = {each.id: each for each in RunStore(home).all()}
        return _stored(runs[run].report(split) if run in runs and split in SPLITS else None)

    return router


def _stored(page: Path | None) -> Response:
    if page is None or not page.is_file():
        return HTMLResponse(GONE, 404, HEADERS)
    # The file has no such link, since a copy of it would have a dead one.
    return HTMLResponse(page.read_bytes().replace(b"<nav>", HISTORY_LINK, 1), headers=HEADERS)
