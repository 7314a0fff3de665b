"""Discovers one portal's recipes: it fills the crawl's queue from what the fetched pages link to.

A *round* is one pass over a portal, and may span several crawls. A full round uses every discovery method
until none brings enough new recipes. Once that has covered the portal, later rounds read the lists until they
meet known recipes, and spend a small budget on the rest.
"""

import logging
import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rezeptwerk.crawlers.discovery import estimate, memory
from rezeptwerk.crawlers.discovery.addresses import Addresses
from rezeptwerk.crawlers.discovery.links import Links
from rezeptwerk.crawlers.discovery.listings import LISTS, SEARCH, START_PAGES, Listings
from rezeptwerk.crawlers.discovery.pager import Pagination
from rezeptwerk.crawlers.discovery.sitemaps import Sitemap
from rezeptwerk.crawlers.discovery.strategies import (
    PAST_THE_CAP,
    RECENT,
    SMALL_PORTAL,
    SWEEP,
    TO_THE_END,
    Planner,
    Situation,
    Strategy,
)
from rezeptwerk.crawlers.discovery.words import words_in
from rezeptwerk.crawlers.politeness.site import Site
from rezeptwerk.crawlers.portals.configured import OtherSite, portal_named
from rezeptwerk.schemas.settings.crawl import CrawlSettings, DiscoveryMethod, SiteSettings
from rezeptwerk.warehouse.crawl.coverage import Expectation, coverage_in, load_expectation, save_expectation
from rezeptwerk.warehouse.crawl.queue import CrawlQueue
from rezeptwerk.warehouse.crawl.seeds import Seed, Seeds
from rezeptwerk.warehouse.crawl.state import CrawlState, Fetch

# A round becomes a full one if coverage has sunk by this much since the last.
MAX_DECLINE = 0.03
METHODS_THAT_REACH_ALL = ("sitemaps", "listings", "search")
MAX_SITEMAP_DEPTH = 6
LINKS_REMEMBERED = 10_000
PAGES_PER_FLUSH = 200
DAY = 86400

log = logging.getLogger(__name__)


class Discovery:
    def __init__(
        self, state: CrawlState, queue: CrawlQueue, site: Site, settings: CrawlSettings, words: Sequence[str]
    ) -> None:
        """`words` are names of foods to search for, the most promising first."""
        self.portal = portal_named(site.name, settings)
        self.addresses = Addresses(site, self.portal)
        self._state = state
        self._queue = queue
        self._site = site
        self._settings = settings
        self._own = settings.sites.get(site.name, SiteSettings())
        self._words = words
        self._memory = memory.load_memory(state)
        self._seeds = Seeds(state, queue.round)
        self._round = self._resumed_round() or self._new_round()
        self._planner = Planner(self.portal, self._seeds, self._round.all_stats)
        self._listings = Listings(
            state, queue, self.portal, self.addresses, self._seeds, self._memory, self._round
        )
        self._entry_pages = {
            self.addresses.url(path)
            for path in self.addresses.declared([*self.portal.listings, *self.portal.start_pages])
        }
        self._pages_read = 0
        # The keys that recipe pages link to, and those that have turned out to be categories.
        self._linked, self._categories = set[str](), set[str]()
        self._is_under_way = False

    def begin(self, announced_sitemaps: Iterable[str]) -> None:
        """Queue the sitemaps, lists and start pages. `announced_sitemaps` are those that robots.txt names."""
        if self._own.urls_file:
            self._add_urls_file()
        if self._uses("sitemaps"):
            urls = self.addresses.sitemaps([*announced_sitemaps, *self.portal.sitemaps])
            self._queue.add_sources("sitemap", urls, depth=1, every_crawl=True)
            self._queue.add_sources("sitemap", self.addresses.sitemaps(["/sitemap.xml"]), every_crawl=True)
        for path in self.addresses.declared(self.portal.listings) if self._uses("listings") else ():
            self._queue_list(path)
        if not isinstance(self.portal, OtherSite):
            self._queue_start_pages()
        lexicon = dict.fromkeys(word.lower() for word in self._words if self.portal.search)
        self._seeds.replace("lexicon", {word: len(lexicon) - rank for rank, word in enumerate(lexicon)})
        self._is_under_way = True
        self.checkpoint()

    def add_sitemap(self, fetch: Fetch, sitemap: Sitemap) -> None:
        pages, others = {}, []
        for url, lastmod in sitemap.pages.items():
            recipes, rest = self.addresses.split(self.addresses.paths([url]))
            pages.update({key: (key, page, lastmod) for key, page in recipes.items()})
            others += rest
        if sitemap.is_feed:
            new_urls = self._queue.add_listed(
                {key: url for key, url, _ in pages.values()}, recheck=False
            ).unlisted
        else:
            new_urls = self._queue.add_mapped(pages.values())
        self._listings.note_listings(others)
        if fetch.depth < MAX_SITEMAP_DEPTH:
            further = self.addresses.sitemaps(sitemap.further)
            self._queue.add_sources("sitemap", further, depth=max(fetch.depth, 1) + 1, every_crawl=True)
        problem = None if sitemap.further else f"{fetch.url} ({fetch.detail or 'names no recipe'})"
        self._round.stats_for("sitemaps").count(len(pages), new_urls, problem=problem)
        self._save()

    def add_listing(self, fetch: Fetch, arrived_at: str, links: Links) -> None:
        if links.feeds and self._uses("sitemaps") and self.is_entry_page(fetch.url):
            self._queue.add_sources("sitemap", self.addresses.sitemaps(links.feeds), every_crawl=False)
        self._listings.add_page(fetch, arrived_at, links)
        if not self._round.is_full and self._is_budget_spent():
            self._listings.reads_lists_only = True
        self._save()

    def add_recipe_page(self, fetch: Fetch, links: Links, new_texts: Sequence[str]) -> None:
        """Note a recipe page's links and words.

        `new_texts` are its title and ingredients, at the first visit only.
        """
        recipes, _ = self._listings.add_links(links)
        recipes.pop(fetch.key, None)
        if isinstance(self.portal, OtherSite):
            recipes = self._plausible(recipes, fetch.url)
        if self._uses("links"):
            self._round.stats_for("links").count(len(recipes), self._queue.add_linked(recipes))
            if len(self._linked) < LINKS_REMEMBERED:
                self._linked.update(recipes)
        if self.portal.search:
            self._seeds.count("word", words_in(new_texts))
            self._seeds.count("title word", words_in(new_texts[:1]))
        self._pages_read += 1
        if self._pages_read == 1:
            self.checkpoint()
        if self._pages_read % PAGES_PER_FLUSH == 0:
            self._seeds.flush()
            self._save()

    def add_category(self, fetch: Fetch, arrived_at: str, links: Links) -> None:
        """Handle a listing whose address looked like a recipe's."""
        [path] = self.addresses.paths([fetch.url])
        self._categories.add(fetch.key)
        self._seeds.add("listing", {path: 1})
        self._seeds.use(Seed("listing", path, 1))
        self._listings.add_page(fetch, arrived_at, links, Pagination("categories", path, TO_THE_END))

    def advance(self) -> bool:
        """Queue the next batch once the queue is empty. Returns False at the end of the round."""
        self._seeds.flush()
        has_queued = (
            (
                isinstance(self.portal, OtherSite)
                and not self._queue.has_listed_pages
                and self._queue_start_pages()
            )
            or self._queue_batch()
            or self._queue_revisits()
        )
        self._save()
        self._state.commit()
        return has_queued

    def is_entry_page(self, url: str) -> bool:
        """Return whether this is a start page, or the first page of a list of all recipes."""
        return url in self._entry_pages

    def probe(self) -> None:
        """Queue a few listings of each strategy, for `crawl --check`."""
        self._seeds.flush()
        for strategy in SWEEP:
            if self._planner.ranked(self._allowed([strategy]), self._situation(), endless=False):
                self._queue_strategy(strategy)

    def limit_listings(self, pages: int) -> None:
        self._listings.max_pages = pages

    def checkpoint(self) -> None:
        """Save what a crawl that stops here has learnt."""
        if not self._is_under_way:
            return
        self._seeds.flush()
        self._save()
        expected = self._expectation()
        if not self._queue.has_listed_pages or self._queue.due("sitemap", 1):
            # Until the sitemaps are read, the last round's figure is the better one.
            earlier = load_expectation(self._state)
            expected = replace(earlier, finished=False) if earlier.expected else expected
        save_expectation(self._state, expected)
        self._state.commit()

    def end_round(self) -> None:
        expected = self._expectation()
        coverage = coverage_in(self._state, self._site.name, expected)
        result = estimate.after_round(
            expected, coverage, self._settings.min_coverage, self._doubt(), self._causes()
        )
        share, known = coverage.share or 0, self._memory
        if self._round.is_full:
            known.covered_at, known.covered_share = time.time(), share
        is_broken = any(stats.is_failing for stats in self._round.all_stats.values()) and not coverage.share
        if result.warning or is_broken or self._has_declined(coverage.share):
            known.covered_at = 0
        known.missing = (expected.expected or 0) - self._queue.known_pages()
        known.round_ended_at = time.time()
        save_expectation(self._state, result)
        self._save()
        self._queue.end_round()
        self._is_under_way = False

    def _resumed_round(self) -> memory.Round | None:
        stored = memory.load_round(self._state)
        return stored if stored and stored.number == self._queue.round else None

    def _new_round(self) -> memory.Round:
        is_small = self._queue.known_pages() < SMALL_PORTAL
        is_covered = time.time() - self._memory.covered_at < self._settings.revisit_days * DAY
        fresh = memory.Round(self._queue.round, is_full=is_small or not is_covered, is_small=is_small)
        if fresh.is_full:
            self._seeds.forget_use()
        return fresh

    def _add_urls_file(self) -> None:
        assert self._own.urls_file
        recipes, bad_lines = self.addresses.read_file(self._own.urls_file)
        if bad_lines:
            log.warning(
                "%s: %d lines name no recipe page of %s, the first on line %d.",
                *(self._own.urls_file, len(bad_lines), self._site.name, bad_lines[0]),
            )
        new_urls = self._queue.add_listed(recipes, recheck=self._round.is_small).unlisted
        self._round.stats_for("file").count(
            len(recipes), new_urls, problem=f"{self._own.urls_file} names no recipe"
        )

    def _queue_list(self, path: str) -> None:
        last_page = self._memory.last_pages.get(path)
        if self._round.is_full or not last_page:
            self._listings.queue_page(path, Pagination(LISTS, path, TO_THE_END), every_crawl=True)
            return
        self._listings.queue_page(path, Pagination(LISTS, path, patience=2), every_crawl=True)
        # The list may have its newest recipes at the end.
        self._listings.queue_page(last_page, Pagination(LISTS, last_page, patience=2))

    def _queue_start_pages(self) -> bool:
        paths = self.addresses.declared(self.portal.start_pages) if self._uses("categories") else []
        patience = TO_THE_END if self._round.is_full else 1
        return self._queue_all((path, Pagination(START_PAGES, path, patience)) for path in paths)

    def _queue_batch(self) -> bool:
        if not self._round.is_full and self._is_budget_spent():
            if not self._has_declined(self._situation().share_found):
                return False
            self._round.is_full, self._listings.reads_lists_only = True, False
        is_full = self._round.is_full
        trial = self._planner.spelling_trial()
        if self._queue_all((path, Pagination(strategy.name, word, 1)) for strategy, word, path in trial):
            return True
        strategies = self._allowed([*SWEEP, *PAST_THE_CAP] if is_full else [*RECENT, *SWEEP])
        return any(
            map(
                self._queue_strategy, self._planner.ranked(strategies, self._situation(), endless=not is_full)
            )
        )

    def _queue_strategy(self, strategy: Strategy) -> bool:
        situation = self._situation()
        while batch := list(self._planner.batch(strategy, situation)):
            paginations = ((path, Pagination(strategy.name, term, strategy.patience)) for term, path in batch)
            if self._queue_all(paginations):
                stats = self._round.stats_for(strategy.name)
                stats.batches = [*stats.batches[-40:], [0, 0, 0, 0]]
                return True
        return False

    def _queue_all(self, paginations: Iterable[tuple[str, Pagination]]) -> bool:
        return sum(self._listings.queue_page(path, pagination) for path, pagination in paginations) > 0

    def _queue_revisits(self) -> bool:
        """Queue the known pages to ask for again. Those that are merely old are spread over the weeks."""
        if self._round.has_queued_revisits or not self._queue.has_listed_pages:
            return False
        self._round.has_queued_revisits = True
        period, now = self._settings.revisit_days * DAY, self._queue.started
        elapsed = max(now - self._memory.round_ended_at, 7 * DAY)
        share = 1 if self._round.is_small or elapsed >= period else elapsed / period
        self._queue.add_stale(now - period, at_most=math.ceil(share * self._queue.pages()))
        self._queue.add_unlisted(only_mapped=not self._round.is_small)
        return bool(self._queue.pages_due(at_most=1))

    def _has_declined(self, share: float | None) -> bool:
        return share is not None and share < min(self._memory.covered_share, 1) - MAX_DECLINE

    def _is_budget_spent(self) -> bool:
        """Return whether a later round has used up `crawl.sweep_share`.

        Only requests without a new recipe count, and every two new recipes allow one more.
        """
        methods = [self._round.method_stats(method) for method in ("listings", "search", "categories")]
        return (
            sum(method.idle - method.new_urls / 2 for method in methods)
            >= self._settings.sweep_share * self._queue.known_so_far()
        )

    def _situation(self) -> Situation:
        known = self._queue.known_so_far()
        share = estimate.share_found(self._memory, known)
        size = self._listings.pager.page_size(SEARCH) or 20
        return Situation(known, share, max(self._memory.longest_search, 3 * size), size)

    def _expectation(self) -> Expectation:
        known_size = None if self._site.stand_in else self.portal.known_size
        return estimate.expectation(
            self._memory, self._queue.known_pages(), self._queue.mapped_pages(), known_size
        )

    def _doubt(self) -> str | None:
        """Return why a portal of unknown size may be far from covered, or None."""
        if not self._round.is_full:
            return None
        if failed := self._queue.failed_sitemaps():
            return f"{failed[0].url} could not be read"
        search, links = self._round.method_stats("search"), self._round.method_stats("links")
        categories = self._round.stats_for("categories")
        # Coverage is credible if the pages link to many recipes, all of them known. A few could be a menu.
        # Or categories that were read to their ends hold nearly all that the other methods found.
        if (len(self._linked - self._categories) >= 20 and not links.new_urls) or (
            categories.shown - categories.new_urls >= 0.9 * (self._queue.known_so_far() - categories.new_urls)
            and categories.capped * 10 <= categories.seeds
        ):
            return None
        requests, new_urls, shown = self._round.stats_for("title words").latest(30)
        if requests >= 30 and new_urls > max(0.04 * shown, 0.1 * requests):
            return "the search ran out of words while it still brought new recipes"
        if self._round.capped and not search.shown:
            return f"{self._round.capped} recipes, and no search leads past that"
        if self.portal.listings and not any(
            self._round.method_stats(method).shown for method in METHODS_THAT_REACH_ALL
        ):
            return "no sitemap, list or search has named a recipe"
        return None

    def _causes(self) -> Iterator[str]:
        methods: tuple[DiscoveryMethod, ...] = ("sitemaps", "listings", "search", "categories")
        for method in methods:
            if not self._uses(method):
                yield f"The discovery method `{method}` is switched off."
            elif not (stats := self._round.method_stats(method)).shown and stats.problem:
                yield f"The discovery method `{method}` gave nothing: {stats.problem}."
        if unread := self._queue.unread_pages():
            yield f"{unread:,} known pages gave no recipe; the table `fetches` says why."

    def _plausible(self, recipes: dict[str, str], page_url: str) -> dict[str, str]:
        """Keep the links that are likely to be recipes.

        On a site from `crawl.sites`, even a print view may match the pattern.
        """
        assert isinstance(self.portal, OtherSite)
        if not self.portal.recipe_pattern or self._round.stats_for("sitemaps").shown:
            return {}
        below = page_url.rstrip("/") + "/"
        return {key: url for key, url in recipes.items() if "?" not in url and not url.startswith(below)}

    def _allowed(self, strategies: Iterable[Strategy]) -> list[Strategy]:
        return [strategy for strategy in strategies if self._uses(strategy.method)]

    def _uses(self, method: DiscoveryMethod) -> bool:
        return method not in self._own.skip

    def _save(self) -> None:
        memory.save(self._state, self._memory, self._round)
