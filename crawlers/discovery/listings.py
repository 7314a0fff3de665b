"""Takes in a page of a listing, and queues the next one while that is worth a request."""

from collections.abc import Sequence
from dataclasses import replace

from rezeptwerk.crawlers.discovery.addresses import Addresses
from rezeptwerk.crawlers.discovery.estimate import stated_total
from rezeptwerk.crawlers.discovery.links import Links
from rezeptwerk.crawlers.discovery.memory import Round, SiteMemory
from rezeptwerk.crawlers.discovery.pager import MAX_MISSES, MAX_SHORT, Pager, Walk
from rezeptwerk.crawlers.discovery.tactics import TACTICS, TO_THE_END
from rezeptwerk.crawlers.portals.portal import Portal
from rezeptwerk.warehouse.crawl.leads import Leads, put_walk, take_walk
from rezeptwerk.warehouse.crawl.queue import CrawlQueue
from rezeptwerk.warehouse.crawl.state import CrawlState, Fetch

# The walks that no tactic has started: the portal's lists of all recipes, and its start pages.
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
        leads: Leads,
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
        self._leads = leads
        self._memory = memory
        self._round = current
        self._first_pages: set[int] = set()

    def queue_page(self, path: str, walk: Walk, *, every_crawl: bool = False) -> bool:
        """Returns False if the page has been read in this round."""
        added = self._queue.add_sources("listing", [self._addresses.url(path)], every_crawl=every_crawl)
        if added:
            put_walk(self._state, path, vars(walk))
        return bool(added)

    def take_in(self, fetch: Fetch, arrived_at: str, links: Links, walk: Walk | None = None) -> None:
        """`arrived_at` is the URL after redirects. A page that could not be read has no links."""
        [asked] = self._addresses.paths([fetch.url]) or [fetch.url]
        stored = take_walk(self._state, asked)
        walk = Walk(**stored) if stored else walk or Walk(LISTS, asked, TO_THE_END)
        [path] = self._addresses.paths([arrived_at]) or [asked]
        # A search with one result may redirect to it.
        recipes, others = self.take_links(links, also=[path] if path != asked else [])
        listed = self._queue.add_listed(recipes, recheck=self._round.is_small)
        news = listed.unlisted if self._round.is_full else listed.unknown
        is_fallback = self._is_fallback(walk, path, list(recipes)) and not news
        problem = "shows what another listing does" if is_fallback else fetch.detail or "names no recipe"
        self._round.tally(walk.tactic).count(
            0 if is_fallback else len(recipes),
            news,
            failed=fetch.status == "failed",
            problem=f"{fetch.url} ({problem})",
        )
        if is_fallback:
            return
        if total := links.total:
            self._memory.totals[asked] = [total.is_exact, walk.tactic == LISTS, total.recipes]
        if fetch.status == "failed":
            put_walk(self._state, asked, vars(walk))
        # This week's recipes may have come by another way, and more of them may follow.
        has_news = bool(news) or (not self._round.is_full and listed.recent * 2 > len(recipes))
        marked = next(iter(self._addresses.paths(links.following)), None)
        linked = marked or self.pager.linked_page(walk, path, others)
        if self.pager.is_further_page(walk, path, list(recipes), has_news):
            walk = self.pager.after_page(walk, self._kind(walk, path), path, list(recipes), has_news)
            step = self._after_page(walk, path, linked)
        else:
            step = self._after_miss(walk, asked, fetch, bool(recipes), linked)
        if not step:
            self._note_cap(walk)
        if self.reads_lists_only and walk.tactic != LISTS:
            return
        if step and step[1].pages < (self.max_pages or float("inf")):
            self.queue_page(*step)

    def take_links(self, links: Links, also: Sequence[str] = ()) -> tuple[dict[str, str], list[str]]:
        """Note a page's paid cards and the listings that it links to. Returns `Addresses.split`."""
        for card in links.paid_cards:
            if len(paid := self._addresses.recipes(card)) == 1:
                self._queue.add_paid(paid)
        recipes, others = self._addresses.split([*self._addresses.paths(links.urls), *also])
        self.note_listings(others)
        return recipes, others

    def note_listings(self, paths: Sequence[str]) -> None:
        first_pages = {self.pager.first_page(path) for path in paths if self._portal.is_listing(path)}
        self._leads.add("listing", {path: 1 for path in first_pages if not self._portal.id_at(path)})

    def _is_fallback(self, walk: Walk, path: str, keys: list[str]) -> bool:
        """A search without a result may show suggestions or all recipes, and a broken one always does."""
        if walk.pages or len(keys) < MIN_TEASERS:
            return False
        is_known = (content := hash(tuple(keys))) in self._first_pages
        self._first_pages.add(content)
        return is_known and self._kind(walk, path) == SEARCH

    def _after_page(self, walk: Walk, path: str, linked: str | None) -> tuple[str, Walk] | None:
        is_list, kind = walk.tactic == LISTS, self._kind(walk, path)
        if kind == SEARCH:
            self._memory.longest_search = max(self._memory.longest_search, walk.shown)
        if is_list and walk.patience >= TO_THE_END:
            self._memory.last_pages[walk.term], self._memory.list_sizes[walk.term] = path, walk.shown
            if walk.dry == walk.patience == TO_THE_END:
                # Other ways may have led to any number of its pages, so only an endless pager is left early.
                walk.patience += self._queue.known_so_far() // len(walk.previous)
        if walk.short >= MAX_SHORT or (walk.dry >= walk.patience and not self._holds_missing_recipes(walk)):
            return None
        if linked:
            return linked, walk
        # The last page of a search is mostly short, and asking for the next would double the requests.
        return self.pager.guessed_page(walk, path, may_learn=is_list) if is_list or walk.is_full else None

    def _holds_missing_recipes(self, walk: Walk) -> bool:
        """The stated total has grown by more than was found, and this list is known to show all recipes."""
        size = self._memory.list_sizes.get(walk.term, 0)
        if walk.tactic != LISTS or self._round.is_full or walk.shown > 2 * size:
            return False
        known = self._queue.known_so_far()
        total = stated_total(self._memory, known)
        return bool(total and size >= 0.8 * known and total.recipes - known > self._memory.missing)

    def _after_miss(
        self, walk: Walk, path: str, fetch: Fetch, is_repeat: bool, linked: str | None
    ) -> tuple[str, Walk] | None:
        if is_repeat and (guess := self.pager.other_guess(walk, path)):
            return guess
        if not is_repeat and walk.misses < MAX_MISSES:
            missed = replace(walk, misses=walk.misses + 1, guesses=[])
            if linked:
                return linked, missed
            # One broken page must not hide the rest of a list.
            if fetch.status == "failed" and walk.pages and walk.tactic == LISTS:
                return self.pager.guessed_page(missed, path, may_learn=False)
        return None

    def _note_cap(self, walk: Walk) -> None:
        # After the last full page there may have been some with teasers alone.
        ends_full = len(walk.previous) >= len(walk.first) or walk.short >= MAX_SHORT
        if walk.pages > 1 and ends_full and walk.dry < walk.patience:
            self._round.tally(walk.tactic).capped += 1
            if walk.tactic == LISTS:
                url = self._addresses.url(walk.term)
                self._round.capped = f"{url} ends on a full page after {walk.shown:,}"

    def _kind(self, walk: Walk, path: str) -> str:
        """Listings of one kind are taken to have pages of one size."""
        if walk.tactic in TACTICS and TACTICS[walk.tactic].way == "search":
            return SEARCH
        folder = path.partition("?")[0].rpartition("/")[0]
        return f"{walk.tactic} {''.join(folder.split('/')[1:2])}"
