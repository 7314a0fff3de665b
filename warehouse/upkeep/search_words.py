"""Erases the words that only forgotten recipes had from the crawl states, which keep words to search for."""

import re
from collections.abc import Collection, Sequence
from urllib.parse import urlsplit

from rezeptwerk.warehouse.crawl.state import CrawlState, crawled_sources
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.lookup import Row
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import connect

WORDS = r"regexp_extract_all(lower(array_to_string([title] || ingredients, ' ')), '\pL{3,30}')"


def forget_search_words(home: Home, revisions: Sequence[Row]) -> None:
    """Erase the words of these rows, while the raw store still has the rows. It is safe to repeat."""
    sources = crawled_sources(home)
    if not (sources and revisions and (words := _own_words(home, {row["recipe_id"] for row in revisions}))):
        return
    # In a URL an umlaut is escaped or spelt out.
    spellings = (re.sub("[^a-z]", lambda _: r"(?:\w\w?|(?:%\w\w)+)", word) for word in words)
    pattern = re.compile(rf"(?<![^\W\d_])(?:{'|'.join(spellings)})(?![^\W\d_])")
    for source in sources:
        with CrawlState.open(home, source) as state:
            _erase(state, pattern)


def _own_words(home: Home, recipe_ids: Collection[str]) -> list[str]:
    raw = RawStore(home)
    with connect() as database:
        raw.revisions(database, raw.all_parts()).create_view("revisions")
        rows = database.execute(
            f"""
            SELECT unnest({WORDS}) FROM revisions WHERE recipe_id IN $ids
            EXCEPT SELECT unnest({WORDS}) FROM revisions WHERE recipe_id NOT IN $ids
            """,
            {"ids": list(recipe_ids)},
        ).fetchall()
    return [word for (word,) in rows]


def _erase(state: CrawlState, pattern: re.Pattern[str]) -> None:
    database = state.database
    database.create_function("has_word", 1, lambda text: bool(pattern.search(text)))
    database.create_function("path_of", 1, lambda url: urlsplit(url)._replace(scheme="", netloc="").geturl())
    database.execute("DELETE FROM leads WHERE has_word(term)")
    database.execute("DELETE FROM walks WHERE has_word(path)")
    searches = database.execute(
        "DELETE FROM fetches WHERE kind = 'listing' AND has_word(path_of(url)) RETURNING path_of(url)"
    ).fetchall()
    # The notes name listings, as the cause of a problem or with the number of their results.
    longest_first = sorted(searches, key=lambda row: -len(row[0]))
    database.executemany("UPDATE notes SET value = replace(value, ?, '/')", longest_first)
    state.commit()
    # Deleted rows linger in free pages and in the journal.
    database.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
