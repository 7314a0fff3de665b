"""The text stage: cleans titles and instructions, and rejects recipes whose text is of no use."""

from typing import Any

import pyarrow as pa

from rezeptwerk.cleaning.language import foreign_language
from rezeptwerk.cleaning.step import Database, Result
from rezeptwerk.cleaning.symbols import clean_line, clean_text
from rezeptwerk.schemas.intermediate import CLEANED, LATEST
from rezeptwerk.schemas.settings.data import TextSettings
from rezeptwerk.schemas.tables import REJECTS


def clean_revisions(revisions: pa.Table, settings: TextSettings) -> Result:
    return Result({CLEANED: CLEANED.from_rows(_clean(row, settings) for row in revisions.to_pylist())})


def _clean(row: dict[str, Any], settings: TextSettings) -> dict[str, Any]:
    instructions = clean_text(row["instructions"])
    reason, detail = _objection(instructions, row["retired"], settings) or (None, None)
    return {
        **row,
        "title": clean_line(row["title"]),
        "lines": row["ingredients"],
        "instructions": instructions,
        "photos": [photo["sha256"] for photo in row["photos"]],
        "reason": reason,
        "detail": detail,
    }


def _objection(instructions: str, is_retired: bool, settings: TextSettings) -> tuple[str, str] | None:
    if is_retired:
        return "retired", "the source no longer offers it"
    if len(instructions) < settings.min_chars:
        return "instructions_too_short", f"{len(instructions)} characters, under {settings.min_chars}"
    if len(instructions) > settings.max_chars:
        return "instructions_too_long", f"{len(instructions)} characters, over {settings.max_chars}"
    if settings.language == "de" and (language := foreign_language(instructions)):
        return "not_german", f"the instructions seem to be in {language}"
    return None


def select_latest(database: Database) -> Result:
    database.execute("""
        CREATE TABLE newest AS
        SELECT recipe_id, part, source, reason, detail FROM cleaned
        QUALIFY part = max(part) OVER (PARTITION BY recipe_id)
        ORDER BY recipe_id
    """)
    newest = database.table("newest")
    latest = newest.select("recipe_id, part, source, reason IS NULL AS accepted")
    rejects = newest.filter("reason IS NOT NULL").select("recipe_id, 'text' AS stage, reason, detail")
    return Result(
        {LATEST: latest, REJECTS: rejects}, {"raw": len(newest), "recipes": len(newest) - len(rejects)}
    )
