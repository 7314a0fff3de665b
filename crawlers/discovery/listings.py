"""Handles a page of a listing, and queues the next page while that is worth a request."""

from collections.abc import Sequence
from dataclasses import replace

from rezeptwerk.crawlers.discovery.addresses import Addresses
from rezeptwerk.crawlers.discovery.estimate import stated_total
from rezeptwerk.crawlers.discovery.links import Links
from rezeptwerk.crawlers.discovery.memory import Round, SiteMemory
from rezeptwerk.crawlers.discovery.pager import MAX_MISSES, MAX_SHORT, Pager, Pagination
from rezeptwerk.crawlers.discovery.strategies import STRATEGIES, TO_THE_END
from rezeptwerk.crawlers.portals.portal import Portal
from rezeptwerk.warehouse.crawl.queue import CrawlQueue
from rezeptwerk.warehouse.crawl.seeds import Seeds, pop_pagination, save_pagination
from rezeptwerk.warehouse.crawl.state import CrawlState, Fetch

# The listings that no strategy has started: the portal's lists of all recipes, and its start pages.
LISTS, START_PAGES = "listings", "start pages"
SEARCH = "search"
# A page without a recipe that links to this many is a listing.
MIN_TEASERS = 5


class Listings:
    def __init__(
        self,
        state: CrawlState,
        queue: CrawlQueue,
        portal: Portal,
        addresses: Addresses,
        seeds: Seeds,
        memory: SiteMemory,
        current: Round,
    ) -> None:
        self.pager = Pager(portal.paging, memory.numbering)
        self.max_pages: int | None = None
        """If set, no listing is read further."""
        self.reads_lists_only = False
        self._state = state
        self._queue = queue
        self._portal = portal
        self._addresses = addresses
        self._seeds = seeds
        self._memory = memory
        self._round = current
        self._first_pages: set[int] = set()

    def queue_page(self, path: str, pagination: Pagination, *, every_crawl: bool = False) -> bool:
        """Queue a page of a listing. Returns False if it has already been read in this round."""
        added = self._queue.add_sources("listing", [self._addresses.url(path)], every_crawl=every_crawl)
        if added:
            save_pagination(self._state, path, vars(pagination))
        return bool(added)

    def add_page(
        self, fetch: Fetch, arrived_at: str, links: Links, pagination: Pagination | None = None
    ) -> None:
        """Queue the recipes on a listing's page, and its next page.

        `arrived_at` is the URL after redirects. A page that could not be read has no links.
        """
        [asked] = self._addresses.paths([fetch.url]) or [fetch.url]
        stored = pop_pagination(self._state, asked)
        pagination = Pagination(**stored) if stored else pagination or Pagination(LISTS, asked, TO_THE_END)
        [path] = self._addresses.paths([arrived_at]) or [asked]
        # A search with one result may redirect to it.
        recipes, others = self.add_links(links, also=[path] if path != asked else [])
        listed = self._queue.add_listed(recipes, recheck=self._round.is_small)
        new_urls = listed.unlisted if self._round.is_full else listed.unknown
        is_fallback = self._is_fallback(pagination, path, list(recipes)) and not new_urls
        problem = "shows what another listing does" if is_fallback else fetch.detail or "names no recipe"
        self._round.stats_for(pagination.strategy).count(
            0 if is_fallback else len(recipes),
            new_urls,
            failed=fetch.status == "failed",
            problem=f"{fetch.url} ({problem})",
        )
        if is_fallback:
            return
        if total := links.total:
            self._memory.totals[asked] = [total.is_exact, pagination.strategy == LISTS, total.recipes]
        if fetch.status == "failed":
            save_pagination(self._state, asked, vars(pagination))
        # This week's recipes may have been found elsewhere, and more of them may follow.
        has_new_urls = bool(new_urls) or (not self._round.is_full and listed.recent * 2 > len(recipes))
        marked = next(iter(self._addresses.paths(links.following)), None)
        linked = marked or self.pager.linked_page(pagination, path, others)
        if self.pager.is_further_page(pagination, path, list(recipes), has_new_urls):
            pagination = self.pager.after_page(
                pagination, self._kind(pagination, path), path, list(recipes), has_new_urls
            )
            step = self._after_page(pagination, path, linked)
        else:
            step = self._after_miss(pagination, asked, fetch, bool(recipes), linked)
        if not step:
            self._note_cap(pagination)
        if self.reads_lists_only and pagination.strategy != LISTS:
            return
        if step and step[1].pages < (self.max_pages or float("inf")):
            self.queue_page(*step)

    def add_links(self, links: Links, also: Sequence[str] = ()) -> tuple[dict[str, str], list[str]]:
        """Note a page's paid teasers and the listings that it links to.

        Returns its recipes and its other paths.
        """
        for card in links.paid_cards:
            if len(paid := self._addresses.recipes(card)) == 1:
                self._queue.add_paid(paid)
        recipes, others = self._addresses.split([*self._addresses.paths(links.urls), *also])
        self.note_listings(others)
        return recipes, others

    def note_listings(self, paths: Sequence[str]) -> None:
        first_pages = {self.pager.first_page(path) for path in paths if self._portal.is_listing(path)}
        self._seeds.add("listing", {path: 1 for path in first_pages if not self._portal.id_at(path)})

    def _is_fallback(self, pagination: Pagination, path: str, keys: list[str]) -> bool:
        """Return whether a search shows the same recipes as an earlier listing.

        Sites do so when a search has no result or is broken.
        """
        if pagination.pages or len(keys) < MIN_TEASERS:
            return False
        is_known = (content := hash(tuple(keys))) in self._first_pages
        self._first_pages.add(content)
        return is_known and self._kind(pagination, path) == SEARCH

    def _after_page(
        self, pagination: Pagination, path: str, linked: str | None
    ) -> tuple[str, Pagination] | None:
        is_list, kind = pagination.strategy == LISTS, self._kind(pagination, path)
        if kind == SEARCH:
            self._memory.longest_search = max(self._memory.longest_search, pagination.shown)
        if is_list and pagination.patience >= TO_THE_END:
            self._memory.last_pages[pagination.term], self._memory.list_sizes[pagination.term] = (
                path,
                pagination.shown,
            )
            if pagination.pages_without_new == pagination.patience == TO_THE_END:
                # Its recipes may all be known from elsewhere, so only an endless pager is left early.
                pagination.patience += self._queue.known_so_far() // len(pagination.previous)
        if pagination.short >= MAX_SHORT or (
            pagination.pages_without_new >= pagination.patience
            and not self._holds_missing_recipes(pagination)
        ):
            return None
        if linked:
            return linked, pagination
        # The last page of a search is mostly short, and asking for the next would double the requests.
        return (
            self.pager.guessed_page(pagination, path, may_learn=is_list)
            if is_list or pagination.is_full
            else None
        )

    def _holds_missing_recipes(self, pagination: Pagination) -> bool:
        """Return whether this list shows all recipes, and the total has grown by more than was found."""
        size = self._memory.list_sizes.get(pagination.term, 0)
        if pagination.strategy != LISTS or self._round.is_full or pagination.shown > 2 * size:
            return False
        known = self._queue.known_so_far()
        total = stated_total(self._memory, known)
        return bool(total and size >= 0.8 * known and total.recipes - known > self._memory.missing)

    def _after_miss(
        self, pagination: Pagination, path: str, fetch: Fetch, is_repeat: bool, linked: str | None
    ) -> tuple[str, Pagination] | None:
        if is_repeat and (guess := self.pager.other_guess(pagination, path)):
            return guess
        if not is_repeat and pagination.misses < MAX_MISSES:
            missed = replace(pagination, misses=pagination.misses + 1, guesses=[])
            if linked:
                return linked, missed
            # One broken page must not hide the rest of a list.
            if fetch.status == "failed" and pagination.pages and pagination.strategy == LISTS:
                return self.pager.guessed_page(missed, path, may_learn=False)
        return None

    def _note_cap(self, pagination: Pagination) -> None:
        # After the last full page there may have been some with teasers alone.
        ends_full = len(pagination.previous) >= len(pagination.first) or pagination.short >= MAX_SHORT
        if pagination.pages > 1 and ends_full and pagination.pages_without_new < pagination.patience:
            self._round.stats_for(pagination.strategy).capped += 1
            if pagination.strategy == LISTS:
                url = self._addresses.url(pagination.term)
                self._round.capped = f"{url} ends on a full page after {pagination.shown:,}"

    def _kind(self, pagination: Pagination, path: str) -> str:
        """Return the listing's kind. Listings of one kind are assumed to have pages of one size."""
        if pagination.strategy in STRATEGIES and STRATEGIES[pagination.strategy].method == "search":
            return SEARCH
        folder = path.partition("?")[0].rpartition("/")[0]
        return f"{pagination.strategy} {''.join(folder.split('/')[1:2])}"
