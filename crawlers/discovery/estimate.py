"""How many recipes a portal has, and what to tell a user whose crawl found far fewer."""

from collections.abc import Iterable
from dataclasses import replace

from rezeptwerk.crawlers.discovery.links import StatedTotal
from rezeptwerk.crawlers.discovery.memory import SiteMemory
from rezeptwerk.warehouse.crawl.coverage import Coverage, Expectation

# A figure that the recipes at hand exceed by this factor was not the whole portal's.
OUTGROWN = 1.1


def stated_total(memory: SiteMemory, known: int) -> StatedTotal | None:
    """An exact figure beats a rounded one, and one on a list of all recipes beats one on a start page."""
    credible = [total for total in memory.totals.values() if total[-1] * OUTGROWN >= known and total[-1]]
    best = max(credible, default=None)
    return StatedTotal(bool(best[0]), best[-1]) if best else None


def share_found(memory: SiteMemory, known: int) -> float | None:
    """Of the stated total. A rounded one tells that much is missing, but not that nothing is."""
    total = stated_total(memory, known)
    if total and (total.is_exact or known * OUTGROWN < total.recipes):
        return known / total.recipes
    return None


def expectation(
    memory: SiteMemory, known: int, in_sitemaps: int | None, known_size: int | None
) -> Expectation:
    """`in_sitemaps` is None while a sitemap is unread or out of order."""
    stated = stated_total(memory, known)
    # The "1.008 Ergebnisse" of a capped listing must not pass for the portal.
    if stated and stated.recipes * 10 >= (known_size or 0):
        return Expectation(expected=stated.recipes, expected_from="stated total")
    # Nor must a sitemap of the latest recipes alone.
    if in_sitemaps and in_sitemaps * OUTGROWN >= known and in_sitemaps * 2 >= (known_size or 0):
        return Expectation(expected=in_sitemaps, expected_from="sitemaps")
    if known_size:
        return Expectation(expected=known_size, expected_from="known size")
    return Expectation()


def judged(
    expected: Expectation, coverage: Coverage, min_share: float, doubt: str | None, causes: Iterable[str]
) -> Expectation:
    """The expectation after a finished round. `doubt` says why an unknown total may be far from met."""
    source, finished = coverage.source, replace(expected, finished=True)
    if coverage.share is not None and coverage.share < min_share:
        finding = f"the crawl {replace(coverage, finished=True).summary}"
    elif coverage.share is None and doubt and min_share:
        finding = f"the crawl found {coverage.found:,} recipes, and there may be far more: {doubt}"
    else:
        return finished
    advice = (
        f"`rezeptwerk crawl {source} --check` tries each way in. "
        f"Give it further ones as crawl.sites.{source}.sitemaps, .listings, .search or .urls_file."
    )
    return replace(finished, warning=" ".join([f"{source}: {finding}.", *causes, advice]))
