"""Runs an export: checks the version, has the format write its files, and adds the data card."""

import logging
from pathlib import Path
from pkgutil import resolve_name

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import timestamp
from rezeptwerk.schemas.settings.sharing import ExportSettings
from rezeptwerk.warehouse.export.card import write_card
from rezeptwerk.warehouse.export.croissant import write_croissant
from rezeptwerk.warehouse.export.destination import Destination
from rezeptwerk.warehouse.export.formats import WRITERS
from rezeptwerk.warehouse.export.records import ExportRecord, record_export
from rezeptwerk.warehouse.export.selection import select_recipes, view_selection
from rezeptwerk.warehouse.export.tables import EXPORTED
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.storage.database import connect
from rezeptwerk.warehouse.versions.intact import require_intact
from rezeptwerk.warehouse.versions.store import Version
from rezeptwerk.warehouse.versions.verdicts import VerdictStore

log = logging.getLogger(__name__)


def export(
    home: Home,
    version: Version,
    kind: str,
    folder: Path,
    *,
    where: str | None = None,
    settings: ExportSettings | None = None,
) -> None:
    """Export a version into a folder that is new or empty, or that holds this very export already."""
    settings = settings or ExportSettings()
    require_outside(home, folder)
    require_intact(
        version, [*(table.name for table in EXPORTED if version.has(table)), *version.settings.rules.tables]
    )
    chosen = None if where is None else select_recipes(version, where)
    if VerdictStore(home).state(version.id) == "blocked":
        log.warning("The checks block version %s. The data card says so.", version.id)
    with Destination.claim(folder, version.id, kind, where) as destination:
        is_there = destination.is_done()
        record_export(home, ExportRecord(version.id, kind, str(folder), timestamp()))
        if is_there:
            return
        with destination.staging() as staging, connect() as database:
            view_selection(database, version, chosen)
            subsets = resolve_name(WRITERS[kind])(database, version, staging)
            write_card(database, home, version, kind, where, settings, subsets, staging)
            if kind == "parquet":
                write_croissant(version, where, settings, subsets, staging)


def require_outside(home: Home, folder: Path) -> None:
    """Refuse a folder among the home's own files, where `gc` would delete the export."""
    owned = [each for each in home.folders if each != home.exports]
    if folder == home.exports.resolve() or any(folder.is_relative_to(path.resolve()) for path in owned):
        raise InputError(f"{folder} lies among the home's own files. Choose another folder.")
