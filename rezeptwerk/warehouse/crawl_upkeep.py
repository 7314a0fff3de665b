"""What `forget`, `retract` and `gc` need of the crawl states and page archives.

A function that writes waits for a running crawl of the portal. A crawl takes the raw store's lock while
it holds its own, so call these without that lock.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from rezeptwerk.warehouse.crawl_log import crawls_in
from rezeptwerk.warehouse.crawl_queue import CHANGED
from rezeptwerk.warehouse.crawl_state import CrawlState, crawl_folder, read_states
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.pages import PageArchive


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
        rows = [*(("page", key) for key in keys), *(("photo", url) for url in urls)]
        state.database.executemany("DELETE FROM fetches WHERE kind = ? AND key = ?", rows)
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
    """The checksums of the photos that unfinished crawls have fetched, which no raw row may name yet."""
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


def _states_of(home: Home, recipe_ids: Iterable[str]) -> Iterator[tuple[str, set[str], CrawlState]]:
    """Each crawled source among the recipes', with their ids there and its state."""
    keys = defaultdict(set)
    for recipe_id in recipe_ids:
        source, _, key = recipe_id.partition(":")
        keys[source].add(key)
    # An imported recipe's source is any text, so it must not become a path.
    crawled = {folder.name for folder in crawl_folder(home, "*").parent.glob("*/")}
    for source in sorted(crawled & keys.keys()):
        with CrawlState.open(home, source) as state:
            yield source, keys[source], state
