"""Finds the name under which a version knows a food."""

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.overrides_file import OverridesFile
from rezeptwerk.warehouse.storage.database import Database, records
from rezeptwerk.warehouse.versions.store import Version


def lexicon_of(version: Version) -> Lexicon:
    return OverridesFile.read(version.overrides_file).lexicon()


def find_name(database: Database, version: Version, text: str) -> str | None:
    """Return the version's name for a text in any case, or for another word such as `Erdäpfel`."""
    query = """
        SELECT name FROM (SELECT name FROM names UNION ALL SELECT name FROM foods)
        WHERE lower(name) = lower($1) ORDER BY name != $1, name LIMIT 1
    """
    if rows := records(database, query, text):
        return str(rows[0]["name"])
    product = lexicon_of(version).find(text)
    rows = records(database, query, product.name) if product else []
    return rows[0]["name"] if rows else None
