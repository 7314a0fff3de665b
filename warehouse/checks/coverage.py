"""Checks that the crawls have found the whole of each portal that the version draws on."""

from rezeptwerk.warehouse.checks.base import NOTHING_CRAWLED, CheckInput
from rezeptwerk.warehouse.storage.database import Database
from rezeptwerk.warehouse.versions.verdicts import Finding


def check_coverage(database: Database, checked: CheckInput) -> Finding:
    built = {part.batch for part in checked.parts}
    sources = {crawl.source for crawl in checked.crawls if built.intersection(crawl.batches)}
    portals = [portal for portal in checked.coverage if portal.source in sources]
    if not portals:
        return NOTHING_CRAWLED
    rows = [
        {name: getattr(portal, name) for name in ("source", "found", "expected", "expected_from", "pending")}
        for portal in portals
    ]
    if warnings := {portal.source: portal.warning for portal in portals if portal.warning}:
        command = f"rezeptwerk crawl {' '.join(warnings)} --check"
        return Finding(" ".join(warnings.values()), "blocked", rows=rows, next_step=command)
    summary = " ".join(f"{portal.source}: {portal.summary}." for portal in portals)
    is_known = all(portal.finished and portal.expected for portal in portals)
    return Finding(summary, "passed" if is_known else "not_measured", rows=rows)
