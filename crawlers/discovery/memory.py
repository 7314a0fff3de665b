"""Saves discovery's state in the crawl state, so that it resumes after a kill and learns over the weeks."""

from dataclasses import dataclass, field

from rezeptwerk.crawlers.discovery.pager import Numbering
from rezeptwerk.crawlers.discovery.strategies import STRATEGIES, Stats
from rezeptwerk.warehouse.crawl.state import CrawlState

MEMORY, ROUND = "discovery", "discovery round"


@dataclass
class SiteMemory:
    """What discovery has learnt about a site, kept from round to round."""

    numbering: Numbering = field(default_factory=Numbering)
    totals: dict[str, list[int]] = field(default_factory=dict)
    """By path, whether the stated figure is exact, whether the page is a list, and the figure."""
    last_pages: dict[str, str] = field(default_factory=dict)
    """For each list that has been read to its end, the path of its last page."""
    list_sizes: dict[str, int] = field(default_factory=dict)
    """And how many recipes it showed."""
    missing: int = 0
    """By how many recipes the last round fell short of the stated total."""
    longest_search: int = 0
    covered_at: float = 0
    """When the last full round ended, if it covered the portal."""
    covered_share: float = 0
    round_ended_at: float = 0


@dataclass
class Round:
    number: int
    is_full: bool
    is_small: bool
    all_stats: dict[str, Stats] = field(default_factory=dict)
    """By strategy, or by discovery method for those that have no strategies."""
    capped: str | None = None
    """A list that ended on a full page."""
    has_queued_revisits: bool = False

    def stats_for(self, name: str) -> Stats:
        return self.all_stats.setdefault(name, Stats())

    def method_stats(self, method: str) -> Stats:
        parts = [
            t
            for name, t in self.all_stats.items()
            if (STRATEGIES[name].method if name in STRATEGIES else name) == method
        ]
        return Stats(
            requests=sum(part.requests for part in parts),
            shown=sum(part.shown for part in parts),
            new_urls=sum(part.new_urls for part in parts),
            idle=sum(part.idle for part in parts),
            problem=next((part.problem for part in parts if part.problem), None),
        )


def load_memory(state: CrawlState) -> SiteMemory:
    stored = state.note(MEMORY) or {"numbering": {}}
    return SiteMemory(**{**stored, "numbering": Numbering(**stored["numbering"])})


def load_round(state: CrawlState) -> Round | None:
    if not (stored := state.note(ROUND)):
        return None
    return Round(
        **{**stored, "all_stats": {name: Stats(**each) for name, each in stored["all_stats"].items()}}
    )


def save(state: CrawlState, memory: SiteMemory, current: Round) -> None:
    state.set_note(MEMORY, {**vars(memory), "numbering": vars(memory.numbering)})
    all_stats = {
        name: vars(stats) for name, stats in current.all_stats.items() if stats.requests or stats.seeds
    }
    state.set_note(ROUND, {**vars(current), "all_stats": all_stats})


def forget_site(state: CrawlState) -> None:
    """Drop what discovery has learnt, because the site's address has changed."""
    state.set_note(MEMORY, None)
