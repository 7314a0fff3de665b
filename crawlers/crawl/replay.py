"""Extracts the archived pages again, without a request."""

import logging
from collections.abc import Iterator
from itertools import islice

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.common.progress import show_progress
from rezeptwerk.crawlers.crawl.job import CrawlReport
from rezeptwerk.crawlers.crawl.session import PageItem, Session
from rezeptwerk.crawlers.politeness.outcomes import set_status
from rezeptwerk.warehouse.crawl.state import CrawlState, Fetch

# A failed page's copy is its last good one, but its status must stay until it is fetched.
ARCHIVED = "kind = 'page' AND warc_file IS NOT NULL AND status IN ('ok', 'no_recipe')"

log = logging.getLogger(__name__)


def replay(session: Session) -> CrawlReport:
    """Extract and land every archived page again.

    Photos that were never fetched are left to the next crawl.
    """
    report = CrawlReport(portal=session.job.portal)
    total = session.state.count(f"{ARCHIVED} LIMIT ?", session.job.limit or -1)
    if not total:
        raise InputError("no page is archived in this home. Crawl it first.")
    fetches = islice(_archived(session.state), total)
    for fetch in show_progress(report.portal, fetches, total=total, unit="pages"):
        item = PageItem(fetch, fetch.status, is_from_archive=True, was_read=True)
        try:
            page = session.read_copy(fetch)
        except RezeptwerkError as error:
            log.warning("%s The next crawl fetches it again.", error)
            set_status(fetch, "failed", str(error))
            fetch.sha256 = None
        else:
            item.recipe, item.photo_ban = session.landing.read(fetch, page)
        item.gallery = session.gallery_of(item)
        item.photos = list(session.photos_of(item))
        session.record(item)
        report.pages += fetch.status == "ok"
        report.no_recipe += fetch.status == "no_recipe"
        report.skipped += fetch.status == "skipped"
        report.failed += fetch.status == "failed"
    session.landing.commit()
    session.landing.honour_reservations()
    session.mark_ended()
    report.stored = session.landing.stored
    return report


def _archived(state: CrawlState) -> Iterator[Fetch]:
    last = ""
    while fetches := state.select(f"{ARCHIVED} AND key > ? ORDER BY key LIMIT 1000", last):
        yield from fetches
        last = fetches[-1].key
