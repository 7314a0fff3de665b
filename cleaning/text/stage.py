"""The text stage: cleans titles and instructions, and rejects recipes whose text is of no use."""

import hashlib
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.text.contacts import mask_contacts, without_contacts
from rezeptwerk.cleaning.text.editing import Edit, EditedText, edit_instructions, edit_titles
from rezeptwerk.cleaning.text.language import foreign_language
from rezeptwerk.cleaning.text.repeats import is_copy, repeated_start
from rezeptwerk.cleaning.text.ruin import find_ruined
from rezeptwerk.cleaning.text.sentences import COOKING_VERB
from rezeptwerk.cleaning.text.stated import with_stated_facts
from rezeptwerk.cleaning.text.steps import list_steps
from rezeptwerk.cleaning.text.symbols import clean_text
from rezeptwerk.cleaning.text.tables import CLEANED, LATEST, REVISION_EDITS
from rezeptwerk.common.messages import counted
from rezeptwerk.schemas.settings.data import TextSettings
from rezeptwerk.schemas.stage import REVISIONS, Aspect, Facts, Stage, StepResult, map_step, reduce_step
from rezeptwerk.schemas.tables import REJECTS, ROW_BITS

# `Alles gut mixen.` is a whole recipe for a drink, while `Die Zubereitung folgt in Kürze.` is none.
MIN_CHARS, MIN_CHARS_WITH_VERB = 100, 15

Row = dict[str, Any]


@map_step(REVISIONS, outputs=[CLEANED, REVISION_EDITS])
def clean_revisions(revisions: pa.Table, settings: TextSettings) -> StepResult:
    """Clean each revision's title, list and instructions, and note a reason to reject it."""
    revisions = without_contacts(revisions) if settings.contacts else revisions
    revisions = with_stated_facts(revisions) if settings.nutrition else revisions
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
        reason, detail = (
            _reason_to_reject(text.text, row["retired"], settings) or ruined[number] or (None, None)
        )
        if reserved[number]:
            reason, detail = "reserved", "its page is reserved against training"
        rows.append(
            {
                "revision": revision,
                "title": title.text,
                **listed,
                "instructions": text.text,
                "unedited_key": _unedited_key(row["instructions"], text, settings),
                "steps": list_steps(text.text, listed["lines"]),
                "flags": flags,
                "photos": [photo["sha256"] for photo in row["photos"]],
                "reason": reason,
                "detail": detail and mask_contacts(detail),
            }
        )
        edits += _edit_rows(
            revision, row["part"], title=title.edits, ingredients=list_edits, instructions=text.edits
        )
    # The other columns are copied from the raw revisions.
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
    """Drop the lines that a list repeats at its start. Return its columns, edits and flags."""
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
    if dropped:
        edits = [Edit("repeated_lines", "\n".join(lines[: 2 * repeated]), "\n".join(lines[:repeated]))]
    return columns, edits, ["repeated_lines"] if repeated else []


def _unedited_key(raw: str, edited: EditedText, settings: TextSettings) -> str:
    """Return the checksum of the unedited text, under which the split registry may know it."""
    is_untouched = settings.symbols and not edited.edits
    text = edited.text if is_untouched else clean_text(raw)
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:16]


def _edit_rows(revision: int, part: int, **by_field: list[Edit]) -> Iterator[Row]:
    edits = ((field, edit) for field, own in by_field.items() for edit in own)
    for position, (field, edit) in enumerate(edits):
        yield {"revision": revision, "part": part, "position": position, "field": field, **edit._asdict()}


def _reason_to_reject(instructions: str, is_retired: bool, settings: TextSettings) -> tuple[str, str] | None:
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


@reduce_step(inputs=[CLEANED], outputs=[LATEST, REJECTS])
def select_latest(database: Database, cleaned: Relation) -> StepResult:
    """Choose the latest revision of each recipe, and reject the recipe if that revision is of no use."""
    newest = database.materialize(
        """
        SELECT recipe_id, revision, source, reason, detail FROM cleaned
        WHERE revision IN (SELECT max(revision) FROM cleaned GROUP BY recipe_id)
        ORDER BY recipe_id
        """,
        cleaned=cleaned,
    )
    rejects = newest.filter("reason IS NOT NULL").select("recipe_id, 'text' AS stage, reason, detail")
    return StepResult(
        {LATEST: newest.select("recipe_id, revision, source"), REJECTS: rejects},
        {"raw": len(newest), "recipes": len(newest) - len(rejects)},
    )


def _describe(facts: Facts) -> str:
    return f"cleaned {counted(facts['raw'], 'raw recipe')}, and rejected {facts['raw'] - facts['recipes']:,}"


STAGE = Stage(
    "text",
    steps=(clean_revisions, select_latest),
    affects=Aspect.TEXT | Aspect.PHRASES,
    describe=_describe,
    libraries=("rapidfuzz",),
)
