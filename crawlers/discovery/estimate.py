"""Estimates how many recipes a portal has, and words the warning for a crawl that found far fewer."""

from collections.abc import Iterable
from dataclasses import replace

from rezeptwerk.crawlers.discovery.links import StatedTotal
from rezeptwerk.crawlers.discovery.memory import SiteMemory
from rezeptwerk.warehouse.crawl.coverage import Coverage, Expectation

# A total that the known recipes exceed by this factor is not that of the whole portal.
OUTGROWN = 1.1


def stated_total(memory: SiteMemory, known: int) -> StatedTotal | None:
    """Return the most credible total that the site states.

    An exact figure beats a rounded one, and one on a list of all recipes beats one on a start page.
    """
    credible = [total for total in memory.totals.values() if total[-1] * OUTGROWN >= known and total[-1]]
    best = max(credible, default=None)
    return StatedTotal(bool(best[0]), best[-1]) if best else None


def share_found(memory: SiteMemory, known: int) -> float | None:
    """Return the share of the stated total that is known.

    A rounded total is used only while much is missing.
    """
    total = stated_total(memory, known)
    if total and (total.is_exact or known * OUTGROWN < total.recipes):
        return known / total.recipes
    return None


def expectation(
    memory: SiteMemory, known: int, in_sitemaps: int | None, known_size: int | None
) -> Expectation:
    """Choose the best figure for the portal's size.

    `in_sitemaps` is None while a sitemap is unread or broken.
    """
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


def after_round(
    expected: Expectation, coverage: Coverage, min_share: float, doubt: str | None, causes: Iterable[str]
) -> Expectation:
    """Mark the expectation as finished, with a warning if too few recipes were found.

    `doubt` says why a portal of unknown size may be far from covered.
    """
    source, finished = coverage.source, replace(expected, finished=True)
    if coverage.share is not None and coverage.share < min_share:
        finding = f"the crawl {replace(coverage, finished=True).summary}"
    elif coverage.share is None and doubt and min_share:
        finding = f"the crawl found {coverage.found:,} recipes, and there may be far more: {doubt}"
    else:
        return finished
    advice = (
        f"`rezeptwerk crawl {source} --check` tries each discovery method. "
        f"You can add further ones as crawl.sites.{source}.sitemaps, .listings, .search or .urls_file."
    )
    return replace(finished, warning=" ".join([f"{source}: {finding}.", *causes, advice]))
