"""Chooses the next listings to read, by the strategy that has lately found the most recipes per request."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from rezeptwerk.crawlers.discovery.words import has_umlaut, search_path
from rezeptwerk.crawlers.portals.portal import Portal
from rezeptwerk.schemas.settings.crawl import DiscoveryMethod
from rezeptwerk.warehouse.crawl.seeds import Seed, SeedKind, Seeds

# A strategy is given up below this many new recipes per request. The lower value applies while many of the
# portal's recipes are still missing.
MIN_YIELD, MIN_YIELD_IF_SHORT = 0.04, 0.008
# Discovery settles for nearly all recipes once the listings could have shown each recipe this many times,
# or have cost this many requests per recipe.
AFFORDABLE_VIEWS, AFFORDABLE_REQUESTS = 10, 0.24
NEARLY_ALL, NEW_SHARE_IF_NEARLY_ALL = 0.985, 0.006
TRIAL_SEEDS = 3
# A portal with fewer recipes is read whole in every round, and its last recipes are worth this many
# requests. Both take minutes.
SMALL_PORTAL, SMALL_PORTAL_REQUESTS = 300, 500
# A word is rare if the recipes known to have it would fill this share of the longest result.
RARE = 0.8
PAIRED_WORDS = 120


@dataclass(frozen=True)
class Strategy:
    name: str
    seeds: SeedKind
    band: Literal["all", "common", "rare"] = "all"
    newest_first: bool = False
    patience: int = 3
    """Stop paging after this many pages in a row without a new recipe."""
    for_recent: bool = False
    """It looks for this week's recipes, and so starts anew with the heaviest seeds in every round."""

    @property
    def method(self) -> DiscoveryMethod:
        return "categories" if self.seeds == "listing" else "search"


# In a listing that is sorted by popularity, the recipes that nothing else links to come last.
TO_THE_END = 30
SWEEP = (
    Strategy("categories", "listing", patience=TO_THE_END),
    Strategy("rare words", "word", "rare", patience=TO_THE_END),
    Strategy("title words", "title word", patience=6),
    Strategy("common words", "word", "common"),
    Strategy("lexicon", "lexicon"),
)
PAST_THE_CAP = (
    Strategy("common words, newest first", "word", "common", newest_first=True, for_recent=True),
    Strategy("word pairs", "pair", "rare", patience=TO_THE_END),
)
RECENT = (
    Strategy("recent by word, newest first", "word", newest_first=True, patience=1, for_recent=True),
    Strategy("recent by word", "word", patience=1, for_recent=True),
    Strategy("recent by category", "listing", patience=1, for_recent=True),
)
# A few words with umlauts are asked for in both spellings, and the one that shows more is kept.
AS_WRITTEN, TRANSLITERATED = Strategy("umlauts", "word"), Strategy("transliterated", "word")
STRATEGIES = {each.name: each for each in (*SWEEP, *PAST_THE_CAP, *RECENT, AS_WRITTEN, TRANSLITERATED)}


@dataclass
class Stats:
    """Counts what a discovery method or a strategy has found in this round."""

    requests: int = 0
    shown: int = 0
    new_urls: int = 0
    idle: int = 0
    """Requests that found no new recipe."""
    problem: str | None = None
    """Why the first request that named no recipe did not."""
    seeds: int = 0
    capped: int = 0
    """Listings that ended on a full page."""
    batches: list[list[int]] = field(default_factory=list)
    """The requests, new URLs, recipes shown and failures of each of the latest batches."""

    def count(self, shown: int, new_urls: int, *, failed: bool = False, problem: str | None = None) -> None:
        self.requests += 1
        self.shown += shown
        self.new_urls += new_urls
        self.idle += not new_urls
        self.problem = self.problem or (None if shown else problem)
        if self.batches:
            self.batches[-1] = [
                a + b for a, b in zip(self.batches[-1], (1, new_urls, shown, failed), strict=True)
            ]

    def latest(self, window: int) -> tuple[int, int, int]:
        """Sum the requests, new URLs and recipes shown over about the last `window` requests."""
        requests = new_urls = shown = 0
        for batch in reversed(self.batches):
            if requests >= window:
                break
            requests, new_urls, shown = requests + batch[0], new_urls + batch[1], shown + batch[2]
        return requests, new_urls, shown

    @property
    def is_failing(self) -> bool:
        requests, *_, failures = self.batches[-1] if self.batches else (0, 0)
        return failures == requests >= TRIAL_SEEDS


@dataclass(frozen=True)
class Situation:
    known: int
    share_found: float | None
    """Of the total that the site states."""
    longest: int
    """The most recipes that one search has shown."""
    page_size: int


class Planner:
    def __init__(self, portal: Portal, seeds: Seeds, all_stats: dict[str, Stats]) -> None:
        self._portal = portal
        self._seeds = seeds
        self._all_stats = all_stats

    def ranked(self, strategies: list[Strategy], situation: Situation, *, endless: bool) -> list[Strategy]:
        """Return the strategies that are still worth a request, best first.

        With `endless`, a low yield ends none.
        """
        failing = {STRATEGIES[name].method for name in STRATEGIES if self._stats(name).is_failing}
        if not any(self._stats(name).shown for name in STRATEGIES if STRATEGIES[name].method == "search"):
            strategies = [each for each in strategies if each.method != "search" or "search" not in failing]
        usable = [
            strategy
            for strategy in strategies
            if (strategy.seeds == "listing" or self._template(strategy))
            and not self._stats(strategy.name).is_failing
            and ((endless and not strategy.for_recent) or not self._is_spent(strategy, situation))
        ]

        def promise(strategy: Strategy) -> float:
            requests, new_urls, _ = self._stats(strategy.name).latest(self._batch_size(situation))
            return (new_urls + 0.5) / requests if requests else float("inf")

        return sorted(usable, key=promise, reverse=True)

    def batch(self, strategy: Strategy, situation: Situation) -> Iterator[tuple[str, str]]:
        """Yield the search terms and paths of the strategy's next listings."""
        stats = self._stats(strategy.name)
        # A strategy starts small, as the site may refuse it.
        size = min(self._batch_size(situation), max(TRIAL_SEEDS, 2 * stats.requests))
        rare = int(RARE * situation.longest)
        least, most = {"all": (1, None), "common": (rare, None), "rare": (1, rare)}[strategy.band]
        if strategy.seeds == "pair":
            self._pair_common_words(situation)
        if strategy.for_recent:
            seeds = self._seeds.heaviest(strategy.seeds, size, least=least, skip=stats.seeds)
        else:
            seeds = self._seeds.unused(strategy.seeds, size, least=least, below=most)
        pages = 0.0
        for taken, seed in enumerate(seeds):
            if pages >= size and (taken >= TRIAL_SEEDS or stats.shown):
                break
            pages += self._expected_pages(strategy, seed, situation)
            stats.seeds += 1
            if not strategy.for_recent:
                self._seeds.use(seed)
            yield seed.term, self._path(strategy, seed.term)

    def spelling_trial(self) -> list[tuple[Strategy, str, str]]:
        """Return the searches that test how the site spells umlauts, once the search is known to work."""
        works = any(self._stats(name).shown for name in STRATEGIES if STRATEGIES[name].method == "search")
        if not self._portal.search or not works or self._stats(AS_WRITTEN.name).seeds:
            return []
        # A page is read once in a round, so a word that has been used would show nothing.
        common = self._seeds.heaviest("word", 500)
        words = [seed.term for seed in common if has_umlaut(seed.term) and not self._seeds.is_used(seed)]
        self._stats(AS_WRITTEN.name).seeds = len(words[:TRIAL_SEEDS])
        return [
            (strategy, word, search_path(self._portal.search, word, transliterate=strategy is TRANSLITERATED))
            for strategy in (AS_WRITTEN, TRANSLITERATED)
            for word in words[:TRIAL_SEEDS]
        ]

    def _pair_common_words(self, situation: Situation) -> None:
        """Add pairs of common words as seeds.

        One common word has more results than a listing shows, but a pair does not.
        """
        longest = situation.longest
        common = self._seeds.heaviest("word", PAIRED_WORDS, least=int(RARE * longest))
        sizes = (
            (" ".join(sorted((one.term, other.term))), one.weight * other.weight // max(situation.known, 1))
            for one, other in combinations(common, 2)
        )
        self._seeds.replace("pair", {pair: size for pair, size in sizes if longest / 8 < size < longest / 2})

    def _is_spent(self, strategy: Strategy, situation: Situation) -> bool:
        stats, share = self._stats(strategy.name), situation.share_found
        requests = sum(self._stats(name).requests for name in STRATEGIES)
        if situation.known < SMALL_PORTAL and share and share < 1 and stats.shown:
            return requests >= SMALL_PORTAL_REQUESTS
        affordable = min(AFFORDABLE_VIEWS / situation.page_size, AFFORDABLE_REQUESTS)
        is_costly = requests > affordable * situation.known
        # A total may count recipes that no listing shows, so the requests spent on them are limited.
        is_short = share is not None and (share < 0.9 or (share < NEARLY_ALL and not is_costly))
        min_yield = MIN_YIELD_IF_SHORT if is_short and stats.shown else MIN_YIELD
        window = max(self._batch_size(situation), int(min(1.5 / min_yield, situation.known / 40)))
        if share is not None and share >= 1:
            # The total may be that of a capped listing, so each strategy still gets a try.
            window = TRIAL_SEEDS
        elif strategy.seeds == "listing" and not strategy.for_recent:
            # Pages that only lead to further listings come first.
            window = max(window, TO_THE_END)
        requests, new_urls, shown = stats.latest(window)
        # Without a total, the share of new recipes among those shown estimates the share that is missing.
        is_nearly_all = (
            share >= NEARLY_ALL if share is not None else new_urls < NEW_SHARE_IF_NEARLY_ALL * shown
        )
        return requests >= window and (new_urls < min_yield * requests or (is_costly and is_nearly_all))

    def _batch_size(self, situation: Situation) -> int:
        return min(max(situation.known // 300, 8), 200)

    def _expected_pages(self, strategy: Strategy, seed: Seed, situation: Situation) -> float:
        stats = self._stats(strategy.name)
        if strategy.band == "rare":
            return 1 + seed.weight // max(situation.page_size, 1)
        return max(1, stats.requests / max(stats.seeds, 1))

    def _template(self, strategy: Strategy) -> str | None:
        return self._portal.newest_search if strategy.newest_first else self._portal.search

    def _path(self, strategy: Strategy, term: str) -> str:
        if strategy.seeds == "listing":
            return term
        transliterate = self._stats(TRANSLITERATED.name).shown > self._stats(AS_WRITTEN.name).shown
        return search_path(self._template(strategy) or "", term, transliterate=transliterate)

    def _stats(self, name: str) -> Stats:
        return self._all_stats.setdefault(name, Stats())
