"""Works out which batch delivered which revision of a recipe, so that a batch can be retracted.

A *batch* is one crawl or import, and a *part* is one of its numbered Parquet files. A build reads the parts
of the batches that are not retracted, and takes each recipe's row from the highest part.

A batch stores only its new and changed rows, and lists the others as *repeats*. If the batch that stored a
repeated row is retracted, the row is copied into a new part of the batch that repeated it.
"""

import logging
from collections.abc import Collection, Sequence

import duckdb

from rezeptwerk.common.files import file_sha256
from rezeptwerk.schemas.table import Column, Table
from rezeptwerk.schemas.tables import COUNT, RECIPE_ID
from rezeptwerk.warehouse.raw.batches import BatchRecord
from rezeptwerk.warehouse.raw.store import Part, RawStore
from rezeptwerk.warehouse.storage.database import Database, read_files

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
    database: Database, raw: RawStore, batches: Sequence[BatchRecord], parts: Sequence[Part]
) -> None:
    """Define the views `revisions` (the rows of the parts), `repeats`, and `deliveries` (both together).

    `arrival` puts deliveries in the order of time. It is a pair: the newest part at that time, and the batch
    that repeated the row, or 0 for a stored row.
    """
    raw.revisions(database, parts).create_view("revisions")
    repeats = read_files(database, REPEATS, []).select("*, 0::BIGINT AS batch")
    noted = {
        raw.batches.repeats_file(b.number, sha256): sha256 for b in batches for sha256 in b.repeats or ()
    }
    intact = [path for path, sha256 in noted.items() if path.is_file() and file_sha256(path) == sha256]
    for path in noted.keys() - intact:
        log.warning("%s is missing or damaged, so what its batch repeated is not known. Restore it.", path)
    if intact:
        repeats = read_files(database, REPEATS, intact).select(
            "*, parse_filename(filename)[:6]::BIGINT AS batch"
        )
    repeats.create_view("repeats")
    copies = [int(number) for batch in batches for number in batch.copies]
    database.execute(f"""
        CREATE OR REPLACE VIEW deliveries AS
        SELECT recipe_id, part, content_hash, batch, {{'last_part': part, 'repeated_by': 0}} AS arrival
        FROM revisions WHERE part NOT IN {copies}::BIGINT[]
        UNION ALL
        SELECT recipe_id, part, content_hash, repeats.batch,
            {{'last_part': snapshot, 'repeated_by': repeats.batch}}
        FROM repeats JOIN revisions USING (recipe_id, part)
    """)


def rows_to_copy(
    database: Database, retracted: Collection[int], counting: Sequence[Part]
) -> duckdb.DuckDBPyRelation:
    """Select each recipe's last delivery that is not retracted, unless a build would read that row already.

    `counting` are the parts that a build reads. It needs the views of `define_deliveries`.
    """
    return database.sql(f"""
        WITH last AS (
            SELECT recipe_id, arg_max(part, arrival) AS part, arg_max(batch, arrival) AS deliverer,
                arg_max(content_hash, arrival) AS content_hash
            FROM deliveries WHERE batch NOT IN {sorted(retracted)}::BIGINT[] GROUP BY recipe_id
        ), given AS (
            SELECT recipe_id, arg_max(content_hash, part) AS content_hash FROM revisions
            WHERE part IN {[part.number for part in counting]}::BIGINT[] GROUP BY recipe_id
        )
        SELECT recipe_id, part, deliverer FROM last ANTI JOIN given USING (recipe_id, content_hash)
    """)


def is_delivered_already(database: Database, retracted: Collection[int], count: int) -> bool:
    """Tell whether an earlier batch delivered exactly the new rows, and none of them has changed since.

    It needs the views of `define_deliveries`, and a view `offered` with the `recipe_id` and `content_hash` of
    the `count` new rows.
    """
    equal_batches = database.sql(f"""
        WITH batches AS (
            SELECT count(*) AS delivered, max(arrival) AS ended,
                count(*) FILTER (deliveries.content_hash = offered.content_hash) AS equal,
                max(arrival) FILTER (deliveries.content_hash != offered.content_hash) AS differed
            FROM deliveries LEFT JOIN offered USING (recipe_id)
            WHERE deliveries.batch NOT IN {sorted(retracted)}::BIGINT[] GROUP BY deliveries.batch
        )
        FROM batches WHERE delivered = {count} AND equal = {count}
            AND coalesce(ended > (SELECT max(differed) FROM batches), true)
    """)
    return bool(equal_batches.fetchall())
