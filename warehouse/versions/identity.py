"""A version's id: a hash of its rows and of the user's choices. Files and their bytes play no part."""

from collections.abc import Mapping
from typing import Any

from rezeptwerk.common.files import json_sha256
from rezeptwerk.schemas.first_format import FIRST_COLUMNS, FIRST_SETTINGS
from rezeptwerk.schemas.settings.data import DataSettings
from rezeptwerk.schemas.tables import SUGGESTIONS
from rezeptwerk.warehouse.versions.row_digest import RowDigest

ID_LENGTH = 12


def version_id(
    digests: Mapping[str, RowDigest], settings: Mapping[str, Any], overrides: Mapping[str, Any]
) -> str:
    """A later table counts once it has a row, a column once it has a value, a setting off its default."""
    rows = {
        table: digest.hexdigest(digest.filled | FIRST_COLUMNS.get(table, frozenset()))
        for table, digest in digests.items()
        # Suggestions change no recipe, and their cosines differ between CPUs.
        if table in FIRST_COLUMNS or (digest.filled and table != SUGGESTIONS.name)
    }
    return json_sha256({"rows": rows, "settings": _in_use(settings), "overrides": overrides})[:ID_LENGTH]


def _in_use(settings: Mapping[str, Any]) -> dict[str, Any]:
    chosen = {"profile": settings["profile"]}
    for name, defaults in (
        DataSettings.from_stored(chosen).model_dump(mode="json", exclude={"profile"}).items()
    ):
        first = FIRST_SETTINGS.get(name, ())
        if section := {
            key: value for key, value in settings[name].items() if key in first or value != defaults[key]
        }:
            chosen[name] = section
    return chosen
