"""Checks that a portal's pages yield as many recipes as they used to."""

from collections import defaultdict
from collections.abc import Iterator

from rezeptwerk.warehouse.checks.base import NOTHING_CRAWLED, CheckInput
from rezeptwerk.warehouse.checks.comparison import Comparison, Scope, Share, Threshold, conclude
from rezeptwerk.warehouse.crawl.log import CrawlRecord
from rezeptwerk.warehouse.crawl.state import read_fetches
from rezeptwerk.warehouse.storage.database import Database, records
from rezeptwerk.warehouse.versions.verdicts import Finding

LABEL = "pages yield no recipe"


def check_page_yield(database: Database, checked: CheckInput) -> Finding:
    """Fail if more of a portal's pages than usual gave no recipe.

    Only crawls with a batch in the version count, so a portal that brought nothing holds back no other.
    """
    built = {part.batch for part in checked.parts}
    unpublished = built.difference(checked.baseline.parts.values() if checked.baseline else ())
    usual: dict[str, Share] = defaultdict(Share)
    new: dict[str, dict[int, list[CrawlRecord]]] = defaultdict(lambda: defaultdict(list))
    for crawl in checked.crawls:
        if batches := unpublished.intersection(crawl.batches):
            new[crawl.source][min(batches)].append(crawl)
        elif built.intersection(crawl.batches):
            usual[crawl.source] += Share(crawl.pages - crawl.recipes, crawl.pages)
    if not usual and not new:
        return NOTHING_CRAWLED
    if not (sources := sorted(usual.keys() & new.keys())):
        return Finding("No portal was crawled both before and since the last version.", "not_measured")
    return conclude(
        each for source in sources for each in _compare(database, checked, source, new[source], usual[source])
    )


def _compare(
    database: Database, checked: CheckInput, source: str, new: dict[int, list[CrawlRecord]], usual: Share
) -> Iterator[Comparison]:
    # The rise is a share of the usual yield, so that halving a low yield counts too.
    rise = checked.settings.max_rise * usual.rest.value
    threshold = Threshold(rise, rise, usual=usual, significance=checked.settings.significance)
    for batches in dict.fromkeys([*((batch,) for batch in new), tuple(new)]):
        crawls, pages = [crawl for batch in batches for crawl in new[batch]], []
        seen = sum((Share(crawl.pages - crawl.recipes, crawl.pages) for crawl in crawls), Share())
        if threshold.status(seen) == "blocked":
            # A later crawl or a replay may have got the recipes since.
            database.register("fetches", read_fetches(checked.home))
            pages = records(
                database,
                """SELECT url AS page, detail AS problem FROM fetches
                WHERE source = ? AND kind = 'page' AND status = 'no_recipe'
                    AND checked_at >= ?::TIMESTAMP - INTERVAL 1 SECOND ORDER BY url""",
                source,
                min(crawl.started for crawl in crawls),
            )
            seen = Share(min(seen.affected, len(pages)), seen.total)
        yield Comparison(Scope(source, batches), LABEL, seen, threshold, pages)
