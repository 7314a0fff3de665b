"""Logs what each crawl fetched and yielded, and on what legal basis.

It is kept in the portal's crawl state.
"""

from dataclasses import dataclass, field
from typing import Literal

from rezeptwerk.common.files import timestamp
from rezeptwerk.warehouse.crawl.state import CrawlState, read_states
from rezeptwerk.warehouse.home import Home


@dataclass(kw_only=True)
class CrawlRecord:
    """The log entry of one crawl. A crawl that resumes an interrupted one shares its entry."""

    source: str
    kind: Literal["crawl", "replay"]
    base_url: str
    permission: str | None
    """The permission or legal basis that the settings recorded."""
    number: int = 1
    """Counts the source's crawls."""
    started: str = field(default_factory=timestamp)
    ended: str | None = None
    """None while it runs, or waits to be resumed."""
    pages: int = 0
    """Pages read with a body, without those that had no recipe before either, and reserved or paid ones."""
    recipes: int = 0
    """Those of the pages that yielded a recipe."""
    batches: list[int] = field(default_factory=list)
    """The raw batches that it brought. Empty if nothing was new."""
    snapshot: int = 0
    """The raw store's snapshot after its last commit."""


def begin_crawl(state: CrawlState, fresh: CrawlRecord) -> CrawlRecord:
    """Return the record to count into: the last one if this crawl resumes it, else the fresh one."""
    last = next(reversed(crawls_in(state)), None)
    if last and not last.ended:
        if (last.kind, last.base_url, last.permission) == (fresh.kind, fresh.base_url, fresh.permission):
            return last
        last.ended = fresh.started
        save_crawl(state, last)
    fresh.number = last.number + 1 if last else 1
    save_crawl(state, fresh)
    return fresh


def save_crawl(state: CrawlState, record: CrawlRecord) -> None:
    state.set_note(f"crawl {record.number:09}", vars(record))


def crawls_in(state: CrawlState) -> list[CrawlRecord]:
    return [CrawlRecord(**record) for record in state.notes("crawl ").values()]


def read_crawls(home: Home) -> list[CrawlRecord]:
    """Return the crawls of all sources, by source and oldest first. A crawl may be running."""
    return [record for _, state in read_states(home) for record in crawls_in(state)]
