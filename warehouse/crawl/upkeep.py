"""Lets `forget`, `retract`, `gc` and `verify` work on the crawl states and page archives.

A function that writes waits for a running crawl of the portal.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import product
from pathlib import Path

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.warehouse.crawl.archive import ErasedPageError, PageArchive, archive_file, read_copy
from rezeptwerk.warehouse.crawl.log import crawls_in
from rezeptwerk.warehouse.crawl.queue import CHANGED
from rezeptwerk.warehouse.crawl.state import CrawlState, crawled_sources, read_states, state_file
from rezeptwerk.warehouse.home import Home


def forget_pages(home: Home, recipe_ids: Iterable[str], photo_urls: Iterable[str] = ()) -> set[str]:
    """Erase every archived copy of the recipes' pages, and their status rows and those of the photos.

    Returns the checksums of photos that only a revision waiting for its commit named. It can be repeated.
    """
    urls, waiting_photos = set(photo_urls), set()
    for source, keys, state in _states_of(home, recipe_ids):
        # First, as opening the archive needs the rows that say where it ends.
        PageArchive(home, source, state).erase(keys)
        for recipe in state.waiting_recipes():
            if recipe["source_id"] in keys:
                urls |= {photo["origin"] for photo in recipe["photos"]}
                waiting_photos |= {photo["sha256"] for photo in recipe["photos"] if photo["sha256"]}
        rows = [*product(["page", "gallery"], keys), *product(["photo"], urls)]
        for table in ("fetches", "reservations"):
            state.database.executemany(f"DELETE FROM {table} WHERE kind = ? AND key = ?", rows)
        state.database.executemany("DELETE FROM outbox WHERE source_id = ?", [(key,) for key in keys])
        state.commit()
        # Deleted rows linger in free pages and in the journal.
        state.database.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    return waiting_photos


def refetch_pages(home: Home, recipe_ids: Iterable[str]) -> None:
    """Have the next crawl download the recipes' pages, whether or not the site says that they changed."""
    for _, keys, state in _states_of(home, recipe_ids):
        state.database.executemany(
            f"""
            UPDATE fetches SET due = {CHANGED}, etag = NULL, last_modified = NULL, recipe_hash = NULL,
                status = iif(status = 'gone', 'pending', status)
            WHERE kind = 'page' AND key = ?
            """,
            [(key,) for key in keys],
        )
        state.commit()


def photos_in_use(home: Home) -> set[str]:
    """Return the checksums of the photos of unfinished crawls, which no raw row may name yet."""
    needed = set()
    for _, state in read_states(home):
        for recipe in state.waiting_recipes():
            needed |= {photo["sha256"] for photo in recipe["photos"] if photo["sha256"]}
        for crawl in crawls_in(state):
            if not crawl.ended:
                rows = state.database.execute(
                    "SELECT sha256 FROM fetches WHERE kind = 'photo' AND sha256 NOTNULL AND checked_at >= ?",
                    (datetime.fromisoformat(crawl.started).timestamp(),),
                )
                needed |= {sha256 for (sha256,) in rows}
    return needed


def damage_in_crawls(home: Home) -> Iterator[tuple[Path, str]]:
    """Yield each state or WARC file that is damaged or missing, with what is wrong.

    A crawl may be running.
    """
    for source in crawled_sources(home):
        try:
            with CrawlState.read(home, source) as state:
                yield from _damage_in(home, source, state) if state else ()
        except RezeptwerkError as error:
            yield state_file(home, source), str(error)


def _damage_in(home: Home, source: str, state: CrawlState) -> Iterator[tuple[Path, str]]:
    if (result := state.database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(" ".join(result.split()))
    lost = Counter[int]()
    for fetch in state.stream("warc_file NOTNULL AND sha256 NOTNULL ORDER BY warc_file, warc_offset"):
        try:
            # The tombstones tell of a `forget` that is unfinished.
            with suppress(ErasedPageError):
                read_copy(home, source, fetch)
        except RezeptwerkError:
            lost[fetch.warc_file or 0] += 1
    for number, count in lost.items():
        advice = f"Restore it, or run `crawl {source} --replay`, after which a crawl fetches them again."
        yield archive_file(home, source, number), f"{count:,} of its pages are missing or damaged. {advice}"


def _states_of(home: Home, recipe_ids: Iterable[str]) -> Iterator[tuple[str, set[str], CrawlState]]:
    """Yield each crawled source among the recipes', with their ids there and its state."""
    keys = defaultdict(set)
    for recipe_id in recipe_ids:
        source, _, key = recipe_id.partition(":")
        keys[source].add(key)
    for source in filter(keys.__contains__, crawled_sources(home)):
        with CrawlState.open(home, source) as state:
            yield source, keys[source], state
