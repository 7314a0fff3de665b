"""Computes a version's id: a hash of its rows and of the user's choices. File bytes play no part."""

from collections.abc import Mapping
from typing import Any

from rezeptwerk.common.files import json_sha256
from rezeptwerk.schemas.tables import SUGGESTIONS

ID_LENGTH = 12


def version_id(digests: Mapping[str, str], settings: Mapping[str, Any], overrides: Mapping[str, Any]) -> str:
    """Return the id, given the checksum of each table's rows by the table's name."""
    # Suggestions change no recipe, and their cosines differ between CPUs.
    rows = {table: digest for table, digest in digests.items() if table != SUGGESTIONS.name}
    return json_sha256({"rows": rows, "settings": settings, "overrides": overrides})[:ID_LENGTH]
