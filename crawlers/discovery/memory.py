"""What discovery keeps in the crawl state's notes, so that it goes on after a kill and learns over weeks."""

from dataclasses import dataclass, field

from rezeptwerk.crawlers.discovery.pager import Numbering
from rezeptwerk.crawlers.discovery.tactics import TACTICS, WayTally
from rezeptwerk.warehouse.crawl.state import CrawlState

MEMORY, ROUND = "discovery", "discovery round"


@dataclass
class SiteMemory:
    """What holds for a site from round to round."""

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
    tallies: dict[str, WayTally] = field(default_factory=dict)
    """By tactic, or by way for those without tactics."""
    capped: str | None = None
    """A list that ended on a full page."""
    has_queued_revisits: bool = False

    def tally(self, name: str) -> WayTally:
        return self.tallies.setdefault(name, WayTally())

    def of_way(self, way: str) -> WayTally:
        parts = [
            t for name, t in self.tallies.items() if (TACTICS[name].way if name in TACTICS else name) == way
        ]
        return WayTally(
            requests=sum(part.requests for part in parts),
            shown=sum(part.shown for part in parts),
            news=sum(part.news for part in parts),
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
        **{**stored, "tallies": {name: WayTally(**each) for name, each in stored["tallies"].items()}}
    )


def save(state: CrawlState, memory: SiteMemory, current: Round) -> None:
    state.set_note(MEMORY, {**vars(memory), "numbering": vars(memory.numbering)})
    tallies = {name: vars(tally) for name, tally in current.tallies.items() if tally.requests or tally.leads}
    state.set_note(ROUND, {**vars(current), "tallies": tallies})


def forget_site(state: CrawlState) -> None:
    """What was learnt at one address says nothing of another."""
    state.set_note(MEMORY, None)
