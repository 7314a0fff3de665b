"""Keeps a portal's crawl state in SQLite: a status row for every URL, and the uncommitted recipes.

A page's status and its recipe are written in one transaction, so a crawl may be killed at any moment.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.schemas.fetches import FETCHES
from rezeptwerk.schemas.table import ROWS_PER_GROUP
from rezeptwerk.warehouse.home import Home

STATE_FILE = "state.sqlite"
# States before format 4 have no reason codes, only the messages that earlier releases wrote.
REASON_FROM_DETAIL = """CASE
    WHEN detail = 'its teaser says that it is for paying members' THEN 'paid_teaser'
    WHEN status = 'skipped' AND detail LIKE '%for paying members%' THEN 'paid'
    WHEN detail = 'it is a listing' THEN 'listing' END"""
# Each script leads to the next format. A state is upgraded when it is opened for writing.
MIGRATIONS = (
    """
    CREATE TABLE fetches (
        kind TEXT NOT NULL, key TEXT NOT NULL, url TEXT NOT NULL,
        status TEXT NOT NULL DEFAULT 'pending', http_status INTEGER, detail TEXT,
        etag TEXT, last_modified TEXT, sha256 TEXT,
        warc_file INTEGER, warc_offset INTEGER, warc_end INTEGER,
        recipe_hash TEXT, lacks_photos INTEGER NOT NULL DEFAULT 0,
        checked_at REAL NOT NULL DEFAULT 0, checked_round INTEGER NOT NULL DEFAULT 0,
        due INTEGER NOT NULL DEFAULT 0, depth INTEGER NOT NULL DEFAULT 0,
        lastmod TEXT, listed_round INTEGER NOT NULL DEFAULT 0,
        UNIQUE (kind, key)
    );
    CREATE INDEX queue ON fetches (kind, due) WHERE due > 0;
    CREATE TABLE outbox (source_id TEXT PRIMARY KEY, recipe TEXT NOT NULL);
    CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    """,
    """
    ALTER TABLE fetches ADD found_round INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE fetches ADD mapped_round INTEGER NOT NULL DEFAULT 0;
    UPDATE fetches SET mapped_round = listed_round
    WHERE kind = 'page' AND EXISTS (SELECT 1 FROM fetches WHERE kind = 'sitemap' AND sha256 NOTNULL);
    CREATE TABLE leads (
        kind TEXT NOT NULL, term TEXT NOT NULL, weight INTEGER NOT NULL, used_round INTEGER NOT NULL,
        PRIMARY KEY (kind, term)
    ) WITHOUT ROWID;
    CREATE TABLE walks (path TEXT PRIMARY KEY, walk TEXT NOT NULL);
    """,
    """
    CREATE TABLE reservations (kind TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;
    INSERT INTO reservations SELECT kind, key FROM fetches WHERE status = 'skipped' AND (
        detail LIKE 'the page says %' OR detail LIKE 'the photo says %' OR detail LIKE '% reserves %');
    """,
    f"""
    ALTER TABLE fetches ADD reason TEXT;
    UPDATE fetches SET reason = {REASON_FROM_DETAIL} WHERE detail NOTNULL;
    UPDATE notes SET value = replace(replace(replace(value,
        '"tallies":', '"all_stats":'), '"news":', '"new_urls":'), '"leads":', '"seeds":')
    WHERE name = 'discovery round';
    UPDATE walks
    SET walk = replace(replace(walk, '"tactic":', '"strategy":'), '"dry":', '"pages_without_new":');
    """,
)
STATE_FORMAT = len(MIGRATIONS)

Kind = Literal["sitemap", "listing", "page", "gallery", "photo"]
Status = Literal["pending", "ok", "no_recipe", "gone", "failed", "skipped"]
Reason = Literal["paid", "paid_teaser", "listing", "too_large", "cut_off", "no_answer"]


@dataclass(slots=True)
class Fetch:
    """A status row. The columns that `fetches` shows are documented there."""

    kind: Kind
    key: str
    """For a page or gallery the recipe's id, so that a renamed page stays one row; else the URL."""
    url: str
    status: Status = "pending"
    http_status: int | None = None
    detail: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    sha256: str | None = None
    warc_file: int | None = None
    warc_offset: int | None = None
    warc_end: int | None = None
    recipe_hash: str | None = None
    """Tells a changed recipe from a page that differs at every visit."""
    lacks_photos: bool = False
    checked_at: float = 0
    checked_round: int = 0
    due: int = 0
    """Its rank in the queue, or 0."""
    depth: int = 0
    """For a sitemap: 0 if its address is a guess, 1 if it is announced, and one more for each index above."""
    reason: Reason | None = None
    """The cause of the status, where the crawler acts on it. `detail` is for people alone."""
    is_reserved: bool = False
    """It was just found reserved against training. Saving it notes that in the table `reservations`."""


COLUMNS = [field.name for field in fields(Fetch) if field.name != "is_reserved"]
SELECT = f"SELECT {', '.join(COLUMNS)} FROM fetches"
SAVE = f"""
    INSERT INTO fetches ({", ".join(COLUMNS)}) VALUES ({", ".join("?" * len(COLUMNS))})
    ON CONFLICT (kind, key) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in COLUMNS[3:])}
"""


def crawl_folder(home: Home, source: str) -> Path:
    return home.root / "crawl" / source


def state_file(home: Home, source: str) -> Path:
    return crawl_folder(home, source) / STATE_FILE


def crawled_sources(home: Home) -> list[str]:
    return sorted(path.parent.name for path in home.root.glob(f"crawl/*/{STATE_FILE}"))


class CrawlState:
    """Reads and writes one portal's crawl state. Nothing is durable before `commit`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    @classmethod
    @contextmanager
    def open(cls, home: Home, source: str) -> Iterator["CrawlState"]:
        """Open the state for writing, under the portal's lock."""
        home.create()
        path = state_file(home, source)
        path.parent.mkdir(parents=True, exist_ok=True)
        with home.lock(f"crawl-{source}"), _connect(path) as database:
            # A commit then costs one write and no sync, which is cheap enough for every page.
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            if scripts := "".join(MIGRATIONS[_format(database, path) :]):
                database.executescript(f"BEGIN; {scripts} PRAGMA user_version = {STATE_FORMAT}; COMMIT")
            yield cls(database)

    @classmethod
    @contextmanager
    def read(cls, home: Home, source: str) -> Iterator["CrawlState | None"]:
        """Open a source's state for reading, even while a crawl runs.

        Yields None if it is only just being created.
        """
        path = state_file(home, source)
        with _connect(path) as database:
            found = _format(database, path)
            if 0 < found < 4:
                database.execute(
                    f"CREATE TEMP VIEW fetches AS SELECT *, {REASON_FROM_DETAIL} AS reason FROM main.fetches"
                )
            yield cls(database) if found else None

    def commit(self) -> None:
        self.database.commit()

    def get(self, kind: Kind, key: str) -> Fetch | None:
        return next(iter(self.select("kind = ? AND key = ?", kind, key)), None)

    def select(self, clause: str, *parameters: object) -> list[Fetch]:
        return list(self.stream(clause, *parameters))

    def stream(self, clause: str, *parameters: object) -> Iterator[Fetch]:
        return (Fetch(*row) for row in self.database.execute(f"{SELECT} WHERE {clause}", parameters))

    def count(self, clause: str, *parameters: object) -> int:
        rows = self.database.execute(
            f"SELECT count(*) FROM (SELECT 1 FROM fetches WHERE {clause})", parameters
        )
        return int(rows.fetchone()[0])

    def save(self, fetch: Fetch) -> None:
        self.database.execute(SAVE, [getattr(fetch, name) for name in COLUMNS])
        if fetch.is_reserved:
            self.database.execute("REPLACE INTO reservations VALUES (?, ?)", (fetch.kind, fetch.key))
        elif fetch.status == "ok":
            self.database.execute(
                "DELETE FROM reservations WHERE (kind, key) = (?, ?)", (fetch.kind, fetch.key)
            )

    def reserved(self, kind: Kind) -> list[str]:
        """Return the keys of what was reserved against training when it was last seen."""
        return [
            key for (key,) in self.database.execute("SELECT key FROM reservations WHERE kind = ?", (kind,))
        ]

    def note(self, name: str, default: Any = None) -> Any:
        row = self.database.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def notes(self, prefix: str) -> dict[str, Any]:
        """Return the notes whose names start with the prefix, sorted by name."""
        rows = self.database.execute("SELECT * FROM notes WHERE instr(name, ?) = 1 ORDER BY name", (prefix,))
        return {name: json.loads(value) for name, value in rows}

    def set_note(self, name: str, value: object) -> None:
        self.database.execute("REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))

    def put_recipe(self, source_id: str, recipe: dict[str, Any]) -> None:
        self.database.execute("REPLACE INTO outbox VALUES (?, ?)", (source_id, json.dumps(recipe)))

    def waiting_recipes(self) -> Iterator[dict[str, Any]]:
        return (json.loads(recipe) for (recipe,) in self.database.execute("SELECT recipe FROM outbox"))

    def clear_recipes(self) -> None:
        self.database.execute("DELETE FROM outbox")


def read_states(home: Home) -> Iterator[tuple[str, CrawlState]]:
    for source in crawled_sources(home):
        with CrawlState.read(home, source) as state:
            if state:
                yield source, state


def read_fetches(home: Home) -> pa.Table:
    """Return the status rows of all portals, as the table `fetches`."""
    chunks = [FETCHES.schema.empty_table()]
    for source, state in read_states(home):
        with _explained(state_file(home, source)):
            rows = state.database.execute(
                """
                SELECT ?, kind, url, iif(kind IN ('page', 'gallery'), key, NULL), status, http_status, detail,
                    nullif(CAST(checked_at * 1000 AS INTEGER), 0), lastmod, etag, last_modified, sha256
                FROM fetches
                """,
                (source,),
            )
            while chunk := rows.fetchmany(ROWS_PER_GROUP):
                columns = [list(column) for column in zip(*chunk, strict=True)]
                chunks.append(FETCHES.conform(pa.table(columns, schema=FETCHES.schema)))
    return pa.concat_tables(chunks)


@contextmanager
def _connect(path: Path) -> Iterator[sqlite3.Connection]:
    with _explained(path), closing(sqlite3.connect(path, timeout=60)) as database:
        yield database


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise RezeptwerkError(f"{path}: {error}.") from error
    except sqlite3.DatabaseError as error:
        raise RezeptwerkError(
            f"{path} is damaged ({error}). Restore it, or delete it to crawl the portal afresh."
        ) from error


def _format(database: sqlite3.Connection, path: Path) -> int:
    """Return the file's format, which is 0 if the file is new."""
    found: int = database.execute("PRAGMA user_version").fetchone()[0]
    if found > STATE_FORMAT:
        raise InputError(
            f"{path} has format {found}, and this Rezeptwerk reads up to format {STATE_FORMAT}. "
            "Upgrade Rezeptwerk."
        )
    return found
