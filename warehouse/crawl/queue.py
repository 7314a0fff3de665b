"""Decides which of a portal's URLs are due to be fetched.

A round is one pass over the portal: discovery, then every page that may have changed. It spans as many
crawls as limits and interruptions make it take.
"""

import json
import time
from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple

from rezeptwerk.warehouse.crawl.state import CrawlState, Fetch, Kind

# Ranks in the queue. What failed before comes late, so that it cannot use up a limit.
NEW, CHANGED, RETRY, PHOTOS_ONLY = 1, 2, 3, 4
HAS_VALIDATOR = "coalesce(etag, last_modified) IS NOT NULL"
# The page itself says that it is reserved or paid. To ask again would cost its whole body each time.
HELD_BACK = "status = 'skipped' AND http_status = 200"
SOURCES = "kind IN ('sitemap', 'listing')"
IS_PAID = "status = 'skipped' AND reason IN ('paid', 'paid_teaser')"
# A page that has never had a recipe is a category or an article.
MAY_BE_RECIPE = "kind = 'page' AND status != 'gone' AND (status != 'no_recipe' OR recipe_hash NOTNULL)"


class Listed(NamedTuple):
    unknown: int
    """The recipes that had never been met."""
    unlisted: int
    """Those that had not yet been named in this round."""
    recent: int
    """Those that were first met in this round."""


class CrawlQueue:
    def __init__(self, state: CrawlState, base_url: str, forgotten: Container[str] = ()) -> None:
        self.started = time.time()
        self.round: int = state.note("round", 1)
        self._counted = self._added = 0
        self._state = state
        self._execute = state.database.execute
        # Pages met at another address wait until it is crawled again: their absence here means nothing.
        self._prefix = f"{base_url}/"
        self._backlog_end = 0
        self._forgotten = forgotten

    def end_round(self) -> None:
        self._execute(f"UPDATE fetches SET due = 0 WHERE {SOURCES} AND due > 0")
        self.round += 1
        self._state.set_note("round", self.round)
        self._state.commit()

    def move_from(self, old_base_url: str) -> None:
        """Rewrite the stored URLs from an earlier base URL to the current one."""
        self._execute(
            """
            UPDATE OR REPLACE fetches SET url = :new || substr(url, length(:old) + 1),
                key = iif(kind IN ('page', 'gallery'), key, :new || substr(url, length(:old) + 1))
            WHERE instr(url, :old) = 1
            """,
            {"old": f"{old_base_url}/", "new": self._prefix},
        )

    def add_sources(self, kind: Kind, urls: Iterable[str], *, depth: int = 0, every_crawl: bool) -> int:
        """Queue sitemaps or listings, once in each round or in each crawl. Returns how many were added."""
        shared = {"kind": kind, "depth": depth, "round": self.round, "since": self.started * every_crawl}
        return self._state.database.executemany(
            f"""
            INSERT INTO fetches (kind, key, url, due, depth) VALUES (:kind, :url, :url, {NEW}, :depth)
            ON CONFLICT (kind, key) DO UPDATE SET due = {NEW}, depth = :depth
            WHERE due = 0 AND (checked_round < :round OR checked_at < :since)
            """,
            ({**shared, "url": url} for url in urls),
        ).rowcount

    def add_mapped(self, pages: Iterable[tuple[str, str, str | None]]) -> int:
        """Note that a sitemap names these pages (id, URL, lastmod).

        Returns how many are new or changed in this round.
        """
        self._counted = 0
        return self._state.database.executemany(
            f"""
            INSERT INTO fetches (kind, key, url, lastmod, found_round, listed_round, mapped_round, due)
            VALUES ('page', :key, :url, :lastmod, :round, :round, :round, {NEW})
            ON CONFLICT (kind, key) DO UPDATE
            SET url = :url, lastmod = :lastmod, listed_round = :round, mapped_round = :round,
                due = CASE
                    WHEN status = 'pending' THEN {NEW}
                    WHEN url != :url OR (:lastmod IS NOT NULL AND :lastmod IS NOT lastmod) THEN {CHANGED}
                    WHEN checked_round = :round OR ({HELD_BACK}) THEN due
                    WHEN status != 'ok' THEN {RETRY}
                    WHEN :lastmod IS NULL AND {HAS_VALIDATOR} THEN {CHANGED}
                    ELSE due END
            WHERE mapped_round < :round OR :lastmod > coalesce(lastmod, '')
            """,
            (
                {"key": key, "url": url, "lastmod": lastmod, "round": self.round}
                for key, url, lastmod in pages
                if key not in self._forgotten
            ),
        ).rowcount

    def add_listed(self, pages: Mapping[str, str], *, recheck: bool) -> Listed:
        """Note that a listing names these pages (URL by id). To `recheck` is to ask if known ones changed."""
        known = self._execute(
            """SELECT key, listed_round, found_round FROM fetches
            WHERE kind = 'page' AND key IN (SELECT value FROM json_each(?))""",
            (json.dumps(list(pages)),),
        ).fetchall()
        unlisted = [key for key, listed_round, _ in known if listed_round < self.round]
        self._state.database.executemany(
            f"""
            UPDATE fetches SET url = :url, listed_round = :round,
                due = CASE
                    WHEN status = 'pending' THEN {NEW}
                    WHEN url != :url THEN {CHANGED}
                    WHEN checked_round = :round OR ({HELD_BACK}) THEN due
                    WHEN status = 'no_recipe' AND NOT :recheck THEN due
                    WHEN status != 'ok' THEN {RETRY}
                    WHEN :recheck AND {HAS_VALIDATOR} THEN {CHANGED}
                    ELSE due END
            WHERE kind = 'page' AND key = :key
            """,
            ({"key": key, "url": pages[key], "round": self.round, "recheck": recheck} for key in unlisted),
        )
        met = {key for key, _, _ in known}
        unknown = self.add_linked({key: url for key, url in pages.items() if key not in met})
        recent = sum(found_round == self.round for _, _, found_round in known)
        return Listed(unknown, unknown + len(unlisted), unknown + recent)

    def add_linked(self, pages: Mapping[str, str]) -> int:
        """Queue those of the pages that are unknown, and return how many they are."""
        added = self._state.database.executemany(
            f"""INSERT OR IGNORE INTO fetches (kind, key, url, found_round, listed_round, due)
            VALUES ('page', ?, ?, {self.round}, {self.round}, {NEW})""",
            (page for page in pages.items() if page[0] not in self._forgotten),
        ).rowcount
        self._added += added
        return added

    def add_paid(self, pages: Mapping[str, str]) -> None:
        """Keep pages off the queue whose teasers are marked as paid. A recipe that has landed stays."""
        self.add_linked(pages)
        self._state.database.executemany(
            """
            UPDATE fetches SET status = 'skipped', reason = 'paid_teaser', due = 0, checked_at = :now,
                detail = 'its teaser says that it is for paying members',
                checked_round = :round, listed_round = :round
            WHERE kind = 'page' AND key = :key AND (status = 'pending' OR reason = 'paid_teaser')
            """,
            ({"key": key, "now": time.time(), "round": self.round} for key in pages),
        )

    def add_failures(self) -> None:
        """Queue what failed, and the pages that gave no recipe in this round, as the site may work again."""
        self._add_failures(since_round=self.round, no_recipe_since_round=self.round)

    def add_only_failures(self) -> None:
        """Queue every failure, and pass over the rest of an unfinished round."""
        self._add_failures(since_round=self.round - 1, no_recipe_since_round=0)
        self._execute("UPDATE fetches SET etag = NULL, last_modified = NULL WHERE status = 'no_recipe'")
        self._backlog_end = self._execute("SELECT coalesce(max(rowid), 0) FROM fetches").fetchone()[0]

    def _add_failures(self, since_round: int, no_recipe_since_round: int) -> None:
        self._execute(
            f"""
            UPDATE fetches SET due = iif(status = 'ok', {PHOTOS_ONLY}, {RETRY})
            WHERE (due = 0 OR status != 'ok') AND CASE kind
                WHEN 'photo' THEN false
                WHEN 'gallery' THEN false
                WHEN 'page' THEN status = 'failed' OR (status = 'ok' AND lacks_photos)
                    OR (status = 'no_recipe' AND checked_round >= ?)
                ELSE status = 'failed' AND checked_round >= ? END
            """,
            (no_recipe_since_round, since_round),
        )

    def add_stale(self, checked_before: float, at_most: int) -> None:
        """Queue the pages that have not been asked for in long, the oldest first."""
        self._execute(
            f"""
            UPDATE fetches SET due = {CHANGED} WHERE rowid IN (
                SELECT rowid FROM fetches
                WHERE kind = 'page' AND checked_round < ? AND checked_at < ?
                    AND (status IN ('ok', 'no_recipe') OR ({HELD_BACK}))
                ORDER BY checked_at LIMIT ?
            )
            """,
            (self.round, checked_before, at_most),
        )

    def add_unlisted(self, *, only_mapped: bool) -> None:
        """After discovery, queue the pages that it no longer names, or only those that a sitemap had."""
        # A sitemap that is out of order unlists thousands of pages that have not changed.
        if self._state.count(
            f"{SOURCES} AND status = 'failed' AND sha256 IS NOT NULL AND checked_round = ?", self.round
        ):
            return
        self._execute(
            f"""
            UPDATE fetches SET due = {CHANGED}
            WHERE kind = 'page' AND status = 'ok' AND checked_round < :round AND listed_round < :round
                AND (checked_round <= listed_round OR {HAS_VALIDATOR}) AND mapped_round >= :only_mapped
            """,
            {"round": self.round, "only_mapped": only_mapped},
        )

    def due(self, kind: Kind, count: int) -> list[Fetch]:
        return self._state.select(
            f"""
            kind = ? AND due > 0 AND (due >= {RETRY} OR rowid > ?) AND instr(url, ?) = 1
            ORDER BY due, rowid LIMIT ?
            """,
            *(kind, self._backlog_end, self._prefix if kind == "page" else "", count),
        )

    def pages_due(self, *, up_to_rank: int = PHOTOS_ONLY, at_most: int = -1) -> int:
        return self._state.count(
            "kind = 'page' AND due > 0 AND due <= ? AND instr(url, ?) = 1 LIMIT ?",
            *(up_to_rank, self._prefix, at_most),
        )

    def pages(self) -> int:
        return self._state.count("kind = 'page'")

    def known_pages(self) -> int:
        """Count the pages that have a recipe, or may have one."""
        self._counted, self._added = self._state.count(MAY_BE_RECIPE), 0
        return self._counted

    def known_so_far(self) -> int:
        """Estimate `known_pages` to within half a percent, without scanning all rows each time."""
        return self.known_pages() if self._added * 200 >= self._counted else self._counted + self._added

    def unread_pages(self) -> int:
        return self._state.count(
            f"kind = 'page' AND status IN ('failed', 'skipped', 'no_recipe') AND NOT coalesce({IS_PAID}, 0)"
        )

    def mapped_pages(self) -> int | None:
        """Count the known pages that this round's sitemaps name. Returns None while a sitemap is unread."""
        if self.due("sitemap", 1) or self.failed_sitemaps():
            return None
        return self._state.count(f"{MAY_BE_RECIPE} AND mapped_round = ?", self.round)

    def failed_sitemaps(self) -> list[Fetch]:
        """Return the unreadable sitemaps that something names, or that could be read before."""
        return self._state.select(
            """kind = 'sitemap' AND checked_round = ? AND (
                (depth > 1 AND status != 'ok') OR (status = 'failed' AND (depth > 0 OR sha256 NOTNULL)))""",
            self.round,
        )

    @property
    def has_listed_pages(self) -> bool:
        return bool(self._state.count("kind = 'page' AND listed_round = ? LIMIT 1", self.round))

    def sources_read(self) -> list[Fetch]:
        return self._state.select(f"{SOURCES} AND checked_round = ? ORDER BY rowid", self.round)

    def save_outcome(self, fetch: Fetch) -> None:
        """Save a fresh outcome, and take its URL off the queue."""
        fetch.checked_at, fetch.checked_round, fetch.due = time.time(), self.round, 0
        self._state.save(fetch)
