"""Moves recipes from fetched pages into the raw store (*lands* them), and retires those that are gone.

They wait in the outbox, a table of the crawl state, until they are committed.
"""

import time
from dataclasses import replace

import pyarrow as pa

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import json_sha256
from rezeptwerk.crawlers.extraction.page import NoRecipeError, PaidRecipeError, extract_recipe
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe
from rezeptwerk.crawlers.politeness.outcomes import note_reservation, set_status
from rezeptwerk.crawlers.politeness.reservations import objections
from rezeptwerk.crawlers.portals.registry import PORTALS
from rezeptwerk.schemas.records import RawPhoto, RawRecipe
from rezeptwerk.warehouse.crawl.archive import ArchivedPage
from rezeptwerk.warehouse.crawl.log import CrawlRecord, save_crawl
from rezeptwerk.warehouse.crawl.state import CrawlState, Fetch
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.staging import ROWS_PER_PART
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.raw.writer import FORGOTTEN_PHOTO, BatchWriter
from rezeptwerk.warehouse.storage.database import chunks, connect

# The outbox is durable, so this only bounds how far the raw store lags behind a slow crawl.
SECONDS_PER_COMMIT = 3600
# If fewer recipes than this are gone at once, they are retired, whatever their share of the portal.
MIN_MASS_RETIREMENT = 10
RESERVED = "it is reserved against training"


def read_page(fetch: Fetch, page: ArchivedPage, source: str) -> tuple[ExtractedRecipe | None, str | None]:
    """Set the page's status. Returns its recipe, and why its photos may not be fetched if that is so."""
    objected = objections(page.headers, page.body)
    if reserved := objected - {"noimageai"}:
        note_reservation(fetch, f"the page says {min(reserved)}")
        return None, None
    try:
        portal = source if source in PORTALS else None
        # Its size was limited when it was downloaded.
        recipe = extract_recipe(
            page.body, page.url, content_type=page.content_type, portal=portal, max_bytes=None
        )
    except PaidRecipeError as error:
        set_status(fetch, "skipped", error.cause, "paid")
        return None, None
    except Exception as error:
        # Even a bug in the extractor loses only this page, which a replay can extract again later.
        set_status(fetch, "no_recipe", str(error) if isinstance(error, NoRecipeError) else repr(error))
        return None, None
    set_status(fetch, "ok")
    fetch.recipe_hash = json_sha256([recipe.title, recipe.ingredients, recipe.instructions])[:16]
    return recipe, "the page says noimageai" if objected else None


def photo_of(fetch: Fetch) -> RawPhoto:
    """Return the raw photo for a status row.

    An earlier download is kept after a fault, but not after the photo was reserved or removed.
    """
    if fetch.sha256 and fetch.status in ("ok", "failed"):
        return RawPhoto(fetch.url, fetch.sha256)
    return RawPhoto(fetch.url, error=fetch.detail or "not fetched yet")


class Landing:
    """Collects recipes in the state's outbox, and commits them when there are enough for a raw part."""

    def __init__(self, home: Home, crawl: CrawlRecord, state: CrawlState, batch: BatchWriter) -> None:
        self.retired = 0
        self._home = home
        self._crawl = crawl
        self._source = crawl.source
        self._state = state
        self._batch = batch
        self._waiting = 0
        self._committed_at = time.monotonic()

    @property
    def stored(self) -> int:
        return self._batch.stored - self.retired

    def read(self, fetch: Fetch, page: ArchivedPage) -> tuple[ExtractedRecipe | None, str | None]:
        """Read the page like `read_page`, but skip one that shows a forgotten recipe."""
        recipe, photo_ban = read_page(fetch, page, self._source)
        if recipe:
            is_forgotten = self._batch.is_forgotten(recipe.to_raw(self._source, fetch.key, ()))
        else:
            is_forgotten = self._batch.known_forgotten.is_copied_in(page.body.decode(errors="ignore"))
        if is_forgotten:
            set_status(fetch, "skipped", "the page shows a forgotten recipe")
            return None, None
        return recipe, photo_ban

    def store_photo(self, fetch: Fetch, content: bytes) -> None:
        if self._batch.store_photo(content) in self._batch.known_forgotten.photos:
            set_status(fetch, "skipped", FORGOTTEN_PHOTO)

    def add(self, fetch: Fetch, recipe: ExtractedRecipe, photos: list[Fetch]) -> None:
        """Put the recipe into the outbox. The caller saves the status row in the same transaction."""
        raw = recipe.to_raw(self._source, fetch.key, tuple(map(photo_of, photos)))
        self._state.put_recipe(fetch.key, {**vars(raw), "photos": [*map(vars, raw.photos)]})
        self._waiting += 1

    def commit_if_due(self) -> None:
        if self._waiting >= ROWS_PER_PART or time.monotonic() - self._committed_at > SECONDS_PER_COMMIT:
            self.commit()

    def commit(self) -> None:
        """Empty the outbox. After a kill halfway it is offered again, and the store drops the repeats."""
        for row in self._state.waiting_recipes():
            self._batch.add(RawRecipe.from_row(row))
        self._commit_batch()
        self._state.clear_recipes()
        self._state.commit()
        self._waiting, self._committed_at = 0, time.monotonic()

    def honour_reservations(self) -> None:
        """Retire the recipes whose pages are reserved against training, and drop the reserved photos."""
        keys, urls = self._state.reserved("page"), set(self._state.reserved("photo"))
        if not (keys or urls):
            return
        with connect(self._home.scratch) as database:
            RawStore(self._home).latest(database).create_view("latest")
            for name, values in (("pages", keys), ("urls", urls)):
                database.register(name, pa.table({"key": pa.array(values, pa.string())}))
            rows = database.sql(
                """
                WITH live AS NOT MATERIALIZED (FROM latest WHERE source = ? AND reserved IS NULL)
                SELECT *, source_id IN (FROM pages) AS is_reserved FROM live
                WHERE is_reserved OR recipe_id IN (
                    SELECT recipe_id FROM (SELECT recipe_id, unnest(photos, recursive := true) FROM live)
                    WHERE sha256 IS NOT NULL AND origin IN (FROM urls)
                )
                """,
                params=[self._source],
            )
            for row in (row for chunk in chunks(rows) for row in chunk.to_pylist()):
                recipe = RawRecipe.from_row(row)
                photos = (
                    RawPhoto(p.origin, error=RESERVED) if p.origin in urls else p for p in recipe.photos
                )
                recipe = replace(recipe, photos=tuple(photos))
                self._batch.add(
                    replace(recipe, retired=True, reserved=True) if row["is_reserved"] else recipe
                )
                self.retired += row["is_reserved"]
        self._commit_batch()

    def retire(self, max_share: float) -> None:
        """Retire the recipes whose pages are gone, unless they are so many that the site must be at fault."""
        self.commit()
        gone = {fetch.key: fetch for fetch in self._state.select("kind = 'page' AND status = 'gone'")}
        if not gone:
            return
        with connect(self._home.scratch) as database:
            RawStore(self._home).latest(database).create_view("latest")
            database.register("gone", pa.table({"source_id": list(gone)}))
            live = "FROM latest WHERE source = ? AND NOT retired"
            [(total,)] = database.execute(f"SELECT count(*) {live}", [self._source]).fetchall()
            rows = database.sql(f"{live} AND source_id IN (FROM gone)", params=[self._source])
            recipes = [RawRecipe.from_row(row) for chunk in chunks(rows) for row in chunk.to_pylist()]
        if len(recipes) >= MIN_MASS_RETIREMENT and len(recipes) > max_share * total:
            self._report_outage([gone[recipe.source_id or ""] for recipe in recipes], total)
        before = self._batch.stored
        for recipe in recipes:
            self._batch.add(replace(recipe, retired=True))
        self._commit_batch()
        self.retired += self._batch.stored - before

    def _commit_batch(self) -> None:
        self._batch.commit()
        if self._batch.number and self._batch.number not in self._crawl.batches:
            self._crawl.batches.append(self._batch.number)
        self._crawl.snapshot = RawStore(self._home).snapshot()
        save_crawl(self._state, self._crawl)
        self._state.commit()

    def _report_outage(self, fetches: list[Fetch], total: int) -> None:
        for fetch in fetches:
            set_status(fetch, "failed", f"{fetch.detail}, like too many other pages")
            self._state.save(fetch)
        self._state.commit()
        raise RezeptwerkError(
            f"{len(fetches):,} of {total:,} recipes are gone at once, such as "
            f"{', '.join(fetch.url for fetch in fetches[:3])}. That looks like an outage, so none is "
            "retired. If they are really gone, crawl again with --set crawl.max_retired_share=1."
        )
