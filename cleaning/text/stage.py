"""The text stage: cleans titles and instructions, and rejects recipes whose text is of no use."""

import hashlib
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from rezeptwerk.cleaning.step import Database, StepResult
from rezeptwerk.cleaning.text.contacts import mask_contacts, without_contacts
from rezeptwerk.cleaning.text.editing import Edit, EditedText, edit_instructions, edit_titles
from rezeptwerk.cleaning.text.language import foreign_language
from rezeptwerk.cleaning.text.layout import list_steps
from rezeptwerk.cleaning.text.repeats import is_copy, repeated_start
from rezeptwerk.cleaning.text.ruin import find_ruined
from rezeptwerk.cleaning.text.sentences import COOKING_VERB
from rezeptwerk.cleaning.text.symbols import clean_text
from rezeptwerk.schemas.intermediate import CLEANED, LATEST, REVISION_EDITS, ROW_BITS
from rezeptwerk.schemas.settings.data import TextSettings
from rezeptwerk.schemas.tables import REJECTS

# `Alles gut mixen.` is a whole recipe for a drink, while `Die Zubereitung folgt in Kürze.` is none.
MIN_CHARS, MIN_CHARS_WITH_VERB = 100, 15

Row = dict[str, Any]


def clean_revisions(revisions: pa.Table, settings: TextSettings) -> StepResult:
    revisions = without_contacts(revisions) if settings.contacts else revisions
    read = ["title", "instructions", "ingredients", "ingredient_groups", "retired", "part", "photos"]
    raw = revisions.select(read).to_pylist()
    reserved = revisions["reserved"].to_pylist()
    titles = edit_titles([row["title"] for row in raw], settings)
    texts = edit_instructions([row["instructions"] for row in raw], settings)
    ruined = find_ruined(revisions) if settings.reject_ruined else [None] * len(raw)
    rows: list[Row] = []
    edits: list[Row] = []
    for number, (row, title, text) in enumerate(zip(raw, titles, texts, strict=True)):
        revision = (row["part"] << ROW_BITS) + number
        listed, list_edits, flags = _clean_list(row, settings)
        reason, detail = _objection(text.text, row["retired"], settings) or ruined[number] or (None, None)
        if reserved[number]:
            reason, detail = "reserved", "its page is reserved against training"
        rows.append(
            {
                "revision": revision,
                "title": title.text,
                **listed,
                "instructions": text.text,
                "unedited_key": _unedited_key(row["instructions"], text, settings),
                "steps": list_steps(text.text) if settings.steps else None,
                "flags": flags if settings.flags else None,
                "photos": [photo["sha256"] for photo in row["photos"]],
                "reason": reason,
                "detail": detail and mask_contacts(detail),
            }
        )
        edits += _edit_rows(revision, title=title.edits, ingredients=list_edits, instructions=text.edits)
    # What a row lacks passes through.
    made = rows[0] if rows else CLEANED.schema.names
    columns = [
        pa.array([row[field.name] for row in rows], field.type)
        if field.name in made
        else revisions[field.name]
        for field in CLEANED.schema
    ]
    return StepResult(
        {CLEANED: pa.table(columns, schema=CLEANED.schema), REVISION_EDITS: REVISION_EDITS.from_rows(edits)}
    )


def _clean_list(row: Row, settings: TextSettings) -> tuple[Row, list[Edit], list[str]]:
    """The list's columns, its edits and its flags."""
    lines, headings = row["ingredients"], row["ingredient_groups"]
    repeated = repeated_start(lines, headings)
    dropped = (
        range(repeated, 2 * repeated) if settings.repeated_lines and is_copy(repeated, len(lines)) else ()
    )
    positions = [position for position in range(len(lines)) if position not in dropped]
    columns = {
        "lines": [lines[position] for position in positions],
        "positions": positions,
        "headings": [headings[position] if position < len(headings) else None for position in positions],
    }
    edits = []
    if dropped and settings.list_edits:
        edits = [Edit("repeated_lines", "\n".join(lines[: 2 * repeated]), "\n".join(lines[:repeated]))]
    return columns, edits, ["repeated_lines"] if repeated else []


def _unedited_key(raw: str, edited: EditedText, settings: TextSettings) -> str:
    """Release 0.1.0 published the text under this key, and so do builds without the rules."""
    is_untouched = settings.list_edits and settings.symbols and not edited.edits
    text = edited.text if is_untouched else clean_text(raw)
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:16]


def _edit_rows(revision: int, **by_field: list[Edit]) -> Iterator[Row]:
    edits = ((field, edit) for field, own in by_field.items() for edit in own)
    for position, (field, edit) in enumerate(edits):
        yield {"revision": revision, "position": position, "field": field, **edit._asdict()}


def _objection(instructions: str, is_retired: bool, settings: TextSettings) -> tuple[str, str] | None:
    if is_retired:
        return "retired", "the source no longer offers it"
    least = settings.min_chars
    if least is None:
        least = (
            MIN_CHARS_WITH_VERB
            if len(instructions) < MIN_CHARS and COOKING_VERB.search(instructions)
            else MIN_CHARS
        )
    if len(instructions) < least:
        return "instructions_too_short", f"{len(instructions)} characters, under {least}"
    if len(instructions) > settings.max_chars:
        return "instructions_too_long", f"{len(instructions)} characters, over {settings.max_chars}"
    if settings.language == "de" and (language := foreign_language(instructions)):
        return "not_german", f"the instructions seem to be in {language}"
    return None


def select_latest(database: Database) -> StepResult:
    database.execute("""
        CREATE TABLE newest AS
        SELECT recipe_id, revision, source, reason, detail FROM cleaned
        WHERE revision IN (SELECT max(revision) FROM cleaned GROUP BY recipe_id)
        ORDER BY recipe_id
    """)
    newest = database.table("newest")
    latest = newest.select("recipe_id, revision, source, reason IS NULL AS accepted")
    rejects = newest.filter("reason IS NOT NULL").select("recipe_id, 'text' AS stage, reason, detail")
    return StepResult(
        {LATEST: latest, REJECTS: rejects}, {"raw": len(newest), "recipes": len(newest) - len(rejects)}
    )
