"""Read-only SQL over the raw store, the crawl state and a version."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any

import pyarrow as pa

from rezeptwerk.common.errors import InputError
from rezeptwerk.schemas.fetches import COVERAGE, FETCHES
from rezeptwerk.schemas.tables import RAW_RECIPES, VERSION_TABLES
from rezeptwerk.warehouse.crawl.coverage import coverage_table
from rezeptwerk.warehouse.crawl.state import read_fetches
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import Part, RawStore, latest_among
from rezeptwerk.warehouse.storage.database import Database, read_files
from rezeptwerk.warehouse.storage.read_only import ReadOnlyDatabase, connect_read_only
from rezeptwerk.warehouse.versions.intact import require_intact
from rezeptwerk.warehouse.versions.own_tables import own_tables
from rezeptwerk.warehouse.versions.store import Version, VersionStore

MISSING_TABLE = re.compile(r'Table with name "?(\w+)"? does not exist')

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class QueryResult:
    columns: list[str]
    rows: Iterator[tuple[Any, ...]]


@contextmanager
def query(
    home: Home, text: str, version: Version | None, parts: Sequence[Part] | None = None
) -> Iterator[QueryResult]:
    """Run one SELECT. Without a version, only the raw tables are there."""
    if version is None:
        home.require_data()
    try:
        with connect_read_only() as database:
            parts = RawStore(home).parts() if parts is None else parts
            revisions = database.read(RAW_RECIPES, [part.path for part in parts])
            latest_among(revisions).create_view(RAW_RECIPES.name)
            # A full crawl has millions of status rows, so they are read only for a query that names them.
            for table, read in ((FETCHES, read_fetches), (COVERAGE, coverage_table)):
                is_wanted = table.name in text.lower()
                database.register(table.name, read(home) if is_wanted else table.schema.empty_table())
            if version:
                require_intact(version, (name for name in version.manifest["counts"] if name in text.lower()))
                _offer_tables(database, version, text)
            cursor = database.query(text)
            batches = iter(lambda: cursor.fetchmany(2048), [])
            yield QueryResult([column[0] for column in cursor.description], chain.from_iterable(batches))
    except InputError as error:
        missing = MISSING_TABLE.search(str(error))
        if missing and missing[1].lower() in (table.name for table in VERSION_TABLES):
            is_withdrawn = any(past[-1].is_withdrawn for past in VersionStore(home).histories().values())
            lack = (
                "`forget` has withdrawn the latest" if is_withdrawn else f"{home.root} has no published one"
            )
            raise InputError(
                f"The table {missing[1]} belongs to a version, and {lack}. "
                "Run `build`, or choose one with --version."
            ) from error
        raise


def query_version(version: Version, text: str) -> pa.Table:
    """Run one SELECT on the version's tables alone."""
    with connect_read_only() as database:
        _offer_tables(database, version, text)
        return database.query_table(text)


def view_version(database: Database, version: Version) -> None:
    """Define a view for each table of the version, for our own queries. A later table is empty."""
    for table in VERSION_TABLES:
        read_files(database, table, version.table_files(table)).create_view(table.name)


def _offer_tables(database: ReadOnlyDatabase, version: Version, text: str) -> None:
    for table in (*VERSION_TABLES, *own_tables(version)):
        database.read(table, version.table_files(table)).create_view(table.name)
    _warn_of_later_additions(text, version)


def _warn_of_later_additions(text: str, version: Version) -> None:
    """Warn of a table or column that the version lacks, so that an empty answer misleads nobody."""
    words = set(re.findall(r"\w+", text.lower()))
    for table in (table for table in VERSION_TABLES if table.name in words):
        if not version.has(table):
            log.warning(
                "Version %s is older than the table %s, which reads as empty.", version.id, table.name
            )
            continue
        for name in words & {*table.schema.names} - {*version.as_stored(table).schema.names}:
            log.warning("Version %s is older than %s.%s, which reads as null.", version.id, table.name, name)
