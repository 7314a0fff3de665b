"""Notices that a site has changed or is down, so that a crawl fails instead of bringing nothing."""

from collections import Counter, deque
from collections.abc import Iterable

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.warehouse.crawl.state import CrawlState, Fetch, Status

WINDOW = 100
MIN_PAGES = 10
MIN_FAILURES = 3


class CrawlHealth:
    def __init__(self, state: CrawlState, max_no_recipe_share: float) -> None:
        self._state = state
        self._max_share = max_no_recipe_share
        self._recent: deque[bool] = deque(maxlen=WINDOW)
        self._outcomes: Counter[Status] = Counter()

    def add_outcome(self, fetch: Fetch, earlier: Status) -> None:
        """Count a page's outcome, and raise if too many pages are bad.

        A page that was bad before does not count again, so that known odd pages raise no alarm.
        """
        if fetch.status == earlier != "ok" or (fetch.status == "skipped" and not fetch.http_status):
            return
        if fetch.reason == "listing" or (fetch.is_reserved and fetch.recipe_hash):
            return
        self._outcomes[fetch.status] += 1
        if fetch.status in ("ok", "no_recipe") and fetch.http_status == 200:
            self._recent.append(fetch.status == "no_recipe")
            if len(self._recent) == WINDOW:
                self._require_recipes(sum(self._recent), WINDOW)
        if self._outcomes["skipped"] >= WINDOW and not self._outcomes["ok"]:
            raise self._nothing_read(["skipped"])

    def check_at_end(self, retired: int) -> None:
        """Raise if the finished crawl suggests that the site has changed or is down."""
        if len(self._recent) >= MIN_PAGES:
            self._require_recipes(sum(self._recent), len(self._recent))
        good, empty = (self._state.count("kind = 'page' AND status = ?", s) for s in ("ok", "no_recipe"))
        self._require_recipes(empty, good + empty)
        if self._outcomes["failed"] >= MIN_FAILURES and not self._outcomes["ok"] and self._latest("failed"):
            raise self._nothing_read(["failed"])
        if not good and not retired and self._state.count("kind = 'page' AND status != 'pending' LIMIT 1"):
            raise self._nothing_read(["failed", "skipped", "gone"])

    def _require_recipes(self, empty: int, total: int) -> None:
        if empty > self._max_share * total:
            raise RezeptwerkError(
                f"{empty:,} of {total:,} pages yield no recipe, such as "
                f"{', '.join(fetch.url for fetch in self._latest('no_recipe'))}. The site may have changed. "
                "`rezeptwerk extract` shows what a page gives; crawl.max_no_recipe_share sets the limit."
            )

    def _nothing_read(self, statuses: list[Status]) -> RezeptwerkError:
        samples = [fetch for status in statuses for fetch in self._latest(status)]
        return RezeptwerkError(
            f"no page could be read: {examples(samples[:3])}. The table `fetches` has every URL's status."
        )

    def _latest(self, status: Status) -> list[Fetch]:
        return self._state.select("kind = 'page' AND status = ? ORDER BY checked_at DESC LIMIT 3", status)


def nothing_discovered(sources: list[Fetch]) -> RezeptwerkError:
    return RezeptwerkError(
        f"discovery found no recipe: {examples(sources[:6])}. "
        "The site may have changed, be down, or forbid crawling. Nothing is retired."
    )


def examples(fetches: Iterable[Fetch]) -> str:
    return ", ".join(f"{fetch.url} ({fetch.detail or 'names no recipe'})" for fetch in fetches)
