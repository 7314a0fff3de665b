"""Chooses the listings to read next: by the tactic that has lately brought the most recipes a request."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from rezeptwerk.crawlers.discovery.words import has_umlaut, search_path
from rezeptwerk.crawlers.portals.portal import Portal
from rezeptwerk.schemas.settings.crawl import Way
from rezeptwerk.warehouse.crawl.leads import Lead, LeadKind, Leads

# New recipes a request, below which a tactic is given up; and the same while a stated total is not met.
MIN_YIELD, MIN_YIELD_IF_SHORT = 0.04, 0.008
# Nearly all recipes are enough once the listings could have shown each this many times, or have taken
# this many requests for each.
AFFORDABLE_VIEWS, AFFORDABLE_REQUESTS = 10, 0.24
NEARLY_ALL, NEWS_IF_NEARLY_ALL = 0.985, 0.006
TRIAL_LEADS = 3
# A portal with fewer recipes is read whole in every round, and its last recipes are worth this many
# requests. Both take minutes.
SMALL_PORTAL, SMALL_PORTAL_REQUESTS = 300, 500
# A word is rare if the recipes known to have it would fill this share of the longest result.
RARE = 0.8
PAIRED_WORDS = 120


@dataclass(frozen=True)
class Tactic:
    name: str
    leads: LeadKind
    band: Literal["all", "common", "rare"] = "all"
    newest_first: bool = False
    patience: int = 3
    """Pages in a row without news that end a listing."""
    for_recent: bool = False
    """It looks for this week's recipes, and so starts anew with the heaviest leads in every round."""

    @property
    def way(self) -> Way:
        return "categories" if self.leads == "listing" else "search"


# In a listing that is sorted by popularity, the recipes that no other way has led to come last.
TO_THE_END = 30
SWEEP = (
    Tactic("categories", "listing", patience=TO_THE_END),
    Tactic("rare words", "word", "rare", patience=TO_THE_END),
    Tactic("title words", "title word", patience=6),
    Tactic("common words", "word", "common"),
    Tactic("lexicon", "lexicon"),
)
PAST_THE_CAP = (
    Tactic("common words, newest first", "word", "common", newest_first=True, for_recent=True),
    Tactic("word pairs", "pair", "rare", patience=TO_THE_END),
)
RECENT = (
    Tactic("recent by word, newest first", "word", newest_first=True, patience=1, for_recent=True),
    Tactic("recent by word", "word", patience=1, for_recent=True),
    Tactic("recent by category", "listing", patience=1, for_recent=True),
)
# A few words with umlauts are asked for in both spellings, and the one that shows more is kept.
AS_WRITTEN, TRANSLITERATED = Tactic("umlauts", "word"), Tactic("transliterated", "word")
TACTICS = {each.name: each for each in (*SWEEP, *PAST_THE_CAP, *RECENT, AS_WRITTEN, TRANSLITERATED)}


@dataclass
class WayTally:
    """What a way in, or a tactic, has brought in this round."""

    requests: int = 0
    shown: int = 0
    news: int = 0
    idle: int = 0
    """Requests that brought no news."""
    problem: str | None = None
    """Why the first request that named no recipe did not."""
    leads: int = 0
    capped: int = 0
    """Listings that ended on a full page."""
    batches: list[list[int]] = field(default_factory=list)
    """The requests, news, recipes shown and failures of each of the latest batches."""

    def count(self, shown: int, news: int, *, failed: bool = False, problem: str | None = None) -> None:
        self.requests += 1
        self.shown += shown
        self.news += news
        self.idle += not news
        self.problem = self.problem or (None if shown else problem)
        if self.batches:
            self.batches[-1] = [
                a + b for a, b in zip(self.batches[-1], (1, news, shown, failed), strict=True)
            ]

    def latest(self, window: int) -> tuple[int, int, int]:
        """The requests, news and recipes shown of as many of the latest batches as fill the window."""
        requests = news = shown = 0
        for batch in reversed(self.batches):
            if requests >= window:
                break
            requests, news, shown = requests + batch[0], news + batch[1], shown + batch[2]
        return requests, news, shown

    @property
    def is_failing(self) -> bool:
        requests, *_, failures = self.batches[-1] if self.batches else (0, 0)
        return failures == requests >= TRIAL_LEADS


@dataclass(frozen=True)
class Situation:
    known: int
    share_found: float | None
    """Of the total that the site states."""
    longest: int
    """The most recipes that one search has shown."""
    page_size: int


class Planner:
    def __init__(self, portal: Portal, leads: Leads, tallies: dict[str, WayTally]) -> None:
        self._portal = portal
        self._leads = leads
        self._tallies = tallies

    def ranked(self, tactics: list[Tactic], situation: Situation, *, endless: bool) -> list[Tactic]:
        """The tactics that are still worth a request, the best first. A weekly sweep is `endless`."""
        failing = {TACTICS[name].way for name in TACTICS if self._tally(name).is_failing}
        if not any(self._tally(name).shown for name in TACTICS if TACTICS[name].way == "search"):
            tactics = [each for each in tactics if each.way != "search" or "search" not in failing]
        usable = [
            tactic
            for tactic in tactics
            if (tactic.leads == "listing" or self._template(tactic))
            and not self._tally(tactic.name).is_failing
            and ((endless and not tactic.for_recent) or not self._is_spent(tactic, situation))
        ]

        def promise(tactic: Tactic) -> float:
            requests, news, _ = self._tally(tactic.name).latest(self._batch_size(situation))
            return (news + 0.5) / requests if requests else float("inf")

        return sorted(usable, key=promise, reverse=True)

    def batch(self, tactic: Tactic, situation: Situation) -> Iterator[tuple[str, str]]:
        """The terms and paths of the tactic's next listings."""
        tally = self._tally(tactic.name)
        # A tactic starts small, as the site may refuse it.
        size = min(self._batch_size(situation), max(TRIAL_LEADS, 2 * tally.requests))
        rare = int(RARE * situation.longest)
        least, most = {"all": (1, None), "common": (rare, None), "rare": (1, rare)}[tactic.band]
        if tactic.leads == "pair":
            self._pair_common_words(situation)
        if tactic.for_recent:
            leads = self._leads.heaviest(tactic.leads, size, least=least, skip=tally.leads)
        else:
            leads = self._leads.unused(tactic.leads, size, least=least, below=most)
        pages = 0.0
        for taken, lead in enumerate(leads):
            if pages >= size and (taken >= TRIAL_LEADS or tally.shown):
                break
            pages += self._expected_pages(tactic, lead, situation)
            tally.leads += 1
            if not tactic.for_recent:
                self._leads.use(lead)
            yield lead.term, self._path(tactic, lead.term)

    def spelling_trial(self) -> list[tuple[Tactic, str, str]]:
        """The searches that tell how the site wants umlauts, once the search has shown anything."""
        works = any(self._tally(name).shown for name in TACTICS if TACTICS[name].way == "search")
        if not self._portal.search or not works or self._tally(AS_WRITTEN.name).leads:
            return []
        # A page is read once in a round, so a word that has been used would show nothing.
        common = self._leads.heaviest("word", 500)
        words = [lead.term for lead in common if has_umlaut(lead.term) and not self._leads.is_used(lead)]
        self._tally(AS_WRITTEN.name).leads = len(words[:TRIAL_LEADS])
        return [
            (tactic, word, search_path(self._portal.search, word, transliterate=tactic is TRANSLITERATED))
            for tactic in (AS_WRITTEN, TRANSLITERATED)
            for word in words[:TRIAL_LEADS]
        ]

    def _pair_common_words(self, situation: Situation) -> None:
        """A capped word cannot be read to its end, but the recipes that also have a second one can."""
        longest = situation.longest
        common = self._leads.heaviest("word", PAIRED_WORDS, least=int(RARE * longest))
        sizes = (
            (" ".join(sorted((one.term, other.term))), one.weight * other.weight // max(situation.known, 1))
            for one, other in combinations(common, 2)
        )
        self._leads.replace("pair", {pair: size for pair, size in sizes if longest / 8 < size < longest / 2})

    def _is_spent(self, tactic: Tactic, situation: Situation) -> bool:
        tally, share = self._tally(tactic.name), situation.share_found
        requests = sum(self._tally(name).requests for name in TACTICS)
        if situation.known < SMALL_PORTAL and share and share < 1 and tally.shown:
            return requests >= SMALL_PORTAL_REQUESTS
        affordable = min(AFFORDABLE_VIEWS / situation.page_size, AFFORDABLE_REQUESTS)
        is_costly = requests > affordable * situation.known
        # A total may count recipes that no listing shows, so the search for them has a price limit.
        is_short = share is not None and (share < 0.9 or (share < NEARLY_ALL and not is_costly))
        floor = MIN_YIELD_IF_SHORT if is_short and tally.shown else MIN_YIELD
        window = max(self._batch_size(situation), int(min(1.5 / floor, situation.known / 40)))
        if share is not None and share >= 1:
            # The total may be that of a capped listing, so each tactic still gets a try.
            window = TRIAL_LEADS
        elif tactic.leads == "listing" and not tactic.for_recent:
            # Pages that only lead to further listings come first.
            window = max(window, TO_THE_END)
        requests, news, shown = tally.latest(window)
        # Without a total, the share of news among the recipes shown stands in for the share that is missing.
        is_nearly_all = share >= NEARLY_ALL if share is not None else news < NEWS_IF_NEARLY_ALL * shown
        return requests >= window and (news < floor * requests or (is_costly and is_nearly_all))

    def _batch_size(self, situation: Situation) -> int:
        return min(max(situation.known // 300, 8), 200)

    def _expected_pages(self, tactic: Tactic, lead: Lead, situation: Situation) -> float:
        tally = self._tally(tactic.name)
        if tactic.band == "rare":
            return 1 + lead.weight // max(situation.page_size, 1)
        return max(1, tally.requests / max(tally.leads, 1))

    def _template(self, tactic: Tactic) -> str | None:
        return self._portal.newest_search if tactic.newest_first else self._portal.search

    def _path(self, tactic: Tactic, term: str) -> str:
        if tactic.leads == "listing":
            return term
        transliterate = self._tally(TRANSLITERATED.name).shown > self._tally(AS_WRITTEN.name).shown
        return search_path(self._template(tactic) or "", term, transliterate=transliterate)

    def _tally(self, name: str) -> WayTally:
        return self._tallies.setdefault(name, WayTally())
