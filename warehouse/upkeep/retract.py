"""Lists the batches, and takes one out of the later builds."""

import logging
from collections import Counter
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq

from rezeptwerk.common.files import timestamp
from rezeptwerk.common.messages import counted
from rezeptwerk.warehouse.crawl.upkeep import refetch_pages
from rezeptwerk.warehouse.history.events import Event, EventLog
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.batches import BatchRecord, retracted_among
from rezeptwerk.warehouse.raw.deliveries import define_deliveries, rows_to_copy
from rezeptwerk.warehouse.raw.staging import ROWS_PER_PART
from rezeptwerk.warehouse.raw.store import RawStore, counting
from rezeptwerk.warehouse.storage.database import Database, connect

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Retraction:
    """The numbers of a retracted batch's recipes, by what becomes of them."""

    gone: int
    """Recipes that no other batch has."""
    reverted: int
    """Recipes whose earlier revision counts again."""
    superseded: int
    """Recipes whose later revision counts, as before."""
    repeated: int
    """Recipes that stay as they are, because another batch delivered the same."""
    unknown_repeats: list[int]
    """Later batches of release 0.1.0, which did not note the rows that they repeated."""


def list_batches(home: Home) -> list[tuple[BatchRecord, int]]:
    """List each batch with the number of rows that it stored."""
    raw, rows = RawStore(home), Counter[int]()
    for part in raw.all_parts():
        try:
            rows[part.batch] += pq.ParquetFile(part.path).metadata.num_rows
        except (ValueError, OSError):
            part.verify()
            raise
    return [(batch, rows[batch.number]) for batch in raw.batches.all()]


def retract(home: Home, number: int, reason: str | None) -> Retraction:
    """Leave a batch out of later builds. It may have a damaged file, whose rows are then not counted."""
    raw = RawStore(home)
    home.require_data()
    with home.shared_lock("landing"), connect() as database:
        with home.lock("raw"):
            retracted = _prepare(database, raw, number, is_retracted=True)
            raw.batches.retract(number, reason)
        outcomes = _follow_up(database, home, number, retracted)
    later = [b for b in raw.batches.all() if b.number > number and b.kind == "import" and not b.retracted]
    return Retraction(
        **{outcome: outcomes[outcome] for outcome in ("gone", "reverted", "superseded", "repeated")},
        unknown_repeats=[batch.number for batch in later if batch.repeats is None],
    )


def reinstate(home: Home, number: int) -> None:
    """Undo the retraction of a batch."""
    raw = RawStore(home)
    home.require_data()
    with home.shared_lock("landing"), connect() as database:
        with home.lock("raw"):
            retracted = _prepare(database, raw, number, is_retracted=False)
            before = raw.batches.get(number)
            raw.batches.reinstate(number)
        if before.retracted:
            # Reinstating has erased the retraction from the batch's record, so both events go to the log.
            EventLog(home).add(Event("retract", before.retracted, batch=number, reason=before.reason))
            EventLog(home).add(Event("reinstate", timestamp(), batch=number))
        _follow_up(database, home, number, retracted)


def _follow_up(database: Database, home: Home, number: int, retracted: set[int]) -> Counter[str]:
    """Count the batch's recipes by what becomes of them without it, and tell the crawler of the changes."""
    recipes = database.sql(f"""
        WITH last AS (
            SELECT recipe_id,
                max((arrival, content_hash)) FILTER (batch = {number}) AS own,
                max((arrival, content_hash)) FILTER (batch != {number}) AS other
            FROM deliveries WHERE batch NOT IN {sorted(retracted - {number})}::BIGINT[] GROUP BY recipe_id
        )
        SELECT recipe_id, CASE
            WHEN other IS NULL THEN 'gone' WHEN other[2] = own[2] THEN 'repeated'
            WHEN other < own THEN 'reverted' ELSE 'superseded' END
        FROM last WHERE own IS NOT NULL
    """).fetchall()
    # The crawler regards these pages as stored, and would not fetch them again until they change.
    refetch_pages(home, [recipe_id for recipe_id, outcome in recipes if outcome in ("gone", "reverted")])
    return Counter(outcome for _, outcome in recipes)


def _prepare(database: Database, raw: RawStore, number: int, *, is_retracted: bool) -> set[int]:
    """Copy the rows that other batches will need, and return the batches that will be retracted.

    No copy changes a recipe before the batch's record does, so a kill leaves the old state or the new.
    """
    raw.batches.get(number)
    raw.require_erased()
    batches = raw.batches.all()
    retracted = retracted_among(batches) - {number} | ({number} if is_retracted else set())
    parts = [part for part in raw.all_parts() if part.is_intact]
    define_deliveries(database, raw, batches, parts)
    rows_to_copy(database, retracted, counting(parts, batches, retracted)).create("needed")
    for (batch,) in database.sql("SELECT DISTINCT deliverer FROM needed ORDER BY ALL").fetchall():
        copies = database.sql(f"""
            FROM revisions SEMI JOIN (FROM needed WHERE deliverer = {batch}) USING (recipe_id, part)
            ORDER BY recipe_id
        """)
        for rows in copies.to_arrow_reader(ROWS_PER_PART):
            part = raw.snapshot() + 1
            raw.batches.announce_copy(batch, part, while_retracted=number if is_retracted else None)
            raw.append(batch, pa.Table.from_batches([rows]), part)
    [(lost,)] = database.sql(f"""
        SELECT count(DISTINCT recipe_id) FROM repeats
        WHERE part NOT IN {[part.number for part in parts]}::BIGINT[]
            AND batch NOT IN {sorted(retracted)}::BIGINT[]
    """).fetchall()
    if lost:
        log.warning(
            "Other batches repeated %s of a missing or damaged raw file. Import them again.",
            counted(lost, "recipe"),
        )
    return retracted
