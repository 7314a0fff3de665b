"""Which batch delivered which revision of a recipe, and in what order.

A batch stores only the rows that are new, and notes the others as repeats. Should the batch that stored such
a row be retracted, the row is copied into a part of the batch that repeated it. So readers need only know
which parts count, and that a recipe's highest part wins.
"""

import logging
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import duckdb

from rezeptwerk.common.files import file_sha256
from rezeptwerk.schemas.table import Column, Table
from rezeptwerk.schemas.tables import COUNT, RECIPE_ID
from rezeptwerk.warehouse.raw.batches import BatchRecord
from rezeptwerk.warehouse.storage.database import Database, read_files

if TYPE_CHECKING:
    from rezeptwerk.warehouse.raw.store import Part, RawStore

REPEATS = Table(
    "repeats",
    "The rows that a batch delivered and did not store, as they equalled their recipe's latest revision.",
    (
        RECIPE_ID,
        Column("part", COUNT, "The raw file that holds that revision."),
        Column("snapshot", COUNT, "The highest part number when the row came."),
    ),
    key=("recipe_id",),
)

log = logging.getLogger(__name__)


def define_deliveries(
    database: Database, raw: "RawStore", batches: Sequence[BatchRecord], parts: Sequence["Part"]
) -> None:
    """Define `revisions`, the rows of the parts, and `deliveries`, in which `moment` gives the order."""
    raw.revisions(database, parts).create_view("revisions")
    repeats = read_files(database, REPEATS, []).select("*, 0::BIGINT AS batch")
    noted = {
        raw.batches.repeats_file(b.number, sha256): sha256 for b in batches for sha256 in b.repeats or ()
    }
    sound = [path for path, sha256 in noted.items() if path.is_file() and file_sha256(path) == sha256]
    for path in noted.keys() - sound:
        log.warning("%s is missing or damaged, so what its batch repeated is not known. Restore it.", path)
    if sound:
        repeats = read_files(database, REPEATS, sound).select(
            "*, parse_filename(filename)[:6]::BIGINT AS batch"
        )
    repeats.create_view("repeats")
    copies = [int(number) for batch in batches for number in batch.copies]
    database.execute(f"""
        CREATE OR REPLACE VIEW deliveries AS
        SELECT recipe_id, part, content_hash, batch, (2 * part << 31) AS moment
        FROM revisions WHERE part NOT IN {copies}::BIGINT[]
        UNION ALL
        SELECT recipe_id, part, content_hash, repeats.batch, (2 * snapshot + 1 << 31) + repeats.batch
        FROM repeats JOIN revisions USING (recipe_id, part)
    """)


def rows_to_copy(
    database: Database, retracted: Collection[int], counting: Sequence["Part"]
) -> duckdb.DuckDBPyRelation:
    """Each last delivery that the counting parts do not give, with the batch that made it."""
    return database.sql(f"""
        WITH last AS (
            SELECT recipe_id, arg_max(part, moment) AS part, arg_max(batch, moment) AS deliverer,
                arg_max(content_hash, moment) AS content_hash
            FROM deliveries WHERE batch NOT IN {sorted(retracted)}::BIGINT[] GROUP BY recipe_id
        ), given AS (
            SELECT recipe_id, arg_max(content_hash, part) AS content_hash FROM revisions
            WHERE part IN {[part.number for part in counting]}::BIGINT[] GROUP BY recipe_id
        )
        SELECT recipe_id, part, deliverer FROM last ANTI JOIN given USING (recipe_id, content_hash)
    """)


def is_delivered_already(database: Database, retracted: Collection[int], count: int) -> bool:
    """Whether a batch delivered just the `count` rows in `offered`, and none has differed from it since."""
    batches = database.sql(f"""
        SELECT count(*), count(*) FILTER (deliveries.content_hash = offered.content_hash), max(moment),
            max(moment) FILTER (deliveries.content_hash != offered.content_hash)
        FROM deliveries LEFT JOIN offered USING (recipe_id)
        WHERE deliveries.batch NOT IN {sorted(retracted)}::BIGINT[] GROUP BY deliveries.batch
    """).fetchall()
    differed = max((moment or 0 for *_, moment in batches), default=0)
    return any(rows == equal == count and moment > differed for rows, equal, moment, _ in batches)
