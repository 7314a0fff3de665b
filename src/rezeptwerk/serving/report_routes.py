"""The history and the reports, read-only. Their paths mirror the home, so the pages' links work in both."""

import logging
import re
from contextlib import suppress
from pathlib import Path

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.model.record import RunRecord
from rezeptwerk.reports.history.page import render_history
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.serving.site import HEADERS, Links, PageError, Site
from rezeptwerk.warehouse.runs import RunStore
from rezeptwerk.warehouse.versions.store import VERSION_GLOB, VersionStore
from rezeptwerk.warehouse.versions.verdicts import VerdictStore

# How a stored report marks a recipe or a food. It has no address, since a copy of it would have dead links.
MARKED = re.compile(r'<a data-page="([^"]*)">')

log = logging.getLogger(__name__)


def report_routes(site: Site) -> APIRouter:
    router, home = APIRouter(include_in_schema=False), site.home

    @router.get("/reports")
    @router.get("/history")
    def to_history() -> Response:
        return RedirectResponse("reports/")

    @router.get("/reports/")
    def history(request: Request) -> Response:
        try:
            return _with_navigation(site, request, render_history(home), "History")
        except RezeptwerkError as error:
            log.error("%s", error)
            raise PageError(503, "The history cannot be read", "The server's log says why.") from error

    @router.get("/reports/{reference}/report.html")
    def quality(request: Request, reference: str) -> Response:
        version_id = _version_id(site, reference)
        page = _read(VerdictStore(home).report_file(version_id))
        return _with_navigation(site, request, page, "Report", version_id)

    @router.get("/reports/{reference}/report.json")
    def quality_json(reference: str) -> Response:
        path = VerdictStore(home).report_file(_version_id(site, reference)).with_suffix(".json")
        return Response(_read(path), media_type="application/json", headers=HEADERS)

    @router.get("/runs/{run}/report-{split}.html")
    def evaluation(request: Request, run: str, split: str) -> Response:
        runs = {each.id: each for each in RunStore(home).all()}
        if run == "latest" and runs:
            run = list(runs)[-1]
        page = _read(runs[run].report(split) if run in runs and split in SPLITS else None)
        version_id = None
        with suppress(RezeptwerkError):
            version_id = RunRecord.read(runs[run].path).version
        return _with_navigation(site, request, page, "History", version_id)

    return router


def _version_id(site: Site, reference: str) -> str:
    if re.fullmatch(VERSION_GLOB, reference):
        return reference
    try:
        return VersionStore(site.home).find(reference, site.profile).id
    except RezeptwerkError as error:
        raise _no_report() from error


def _read(path: Path | None) -> str:
    if path is None or not path.is_file():
        raise _no_report()
    return path.read_text(encoding="utf-8", errors="replace")


def _no_report() -> PageError:
    return PageError(404, "There is no such report", "If it was deleted, the history says why.")


def _with_navigation(
    site: Site, request: Request, page: str, current: str, version_id: str | None = None
) -> Response:
    if site.has_browser:
        root, query = Links.of(request).root, f"?version={version_id}" if version_id else ""
        page = MARKED.sub(lambda mark: f'<a href="{root}{mark[1]}{query}">', page)
    # From the latest version's report, the navigation goes on following the latest.
    with suppress(PageError):
        version_id = None if version_id == _version_id(site, "latest") else version_id
    navigation = site.render(request, "navigation.html", current=current, pinned=version_id)
    page = page.replace("<body>", f"<body>{navigation}", 1)
    return HTMLResponse(page.encode(errors="replace"), headers=HEADERS)
