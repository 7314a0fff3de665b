"""The tables of the text stage."""

import pyarrow as pa

from rezeptwerk.schemas.table import Column, Table
from rezeptwerk.schemas.tables import (
    COUNT,
    DETAILS,
    EDIT,
    FLAGS,
    IDENTITY,
    INSTRUCTIONS,
    PART,
    RECIPE_ID,
    REVISION,
    SOURCE,
    STEPS,
    TEXT,
    TEXTS,
)

CLEANED = Table(
    "cleaned",
    "Every revision, with its clean text, and the reason if it is rejected.",
    (
        REVISION,
        *IDENTITY,
        PART,
        Column("lines", TEXTS, "The ingredient lines as written, without those that only repeat."),
        Column("positions", pa.list_(COUNT), "Their places in the raw list."),
        Column("headings", TEXTS, "The heading that the source has above each."),
        INSTRUCTIONS,
        Column("unedited_key", TEXT, "The `text_key` that it has with no rule but `symbols`."),
        STEPS,
        FLAGS,
        *DETAILS,
        Column("photos", TEXTS, "Checksums; null for a missing photo."),
        Column("reason", TEXT, "Why it is rejected.", nullable=True),
        Column("detail", TEXT, "What the rule saw.", nullable=True),
    ),
    key=("recipe_id",),
    traced_by="recipe_id",
)

REVISION_EDITS = Table(
    "revision_edits",
    "The edits of every revision.",
    (REVISION, PART, *EDIT),
    key=("revision", "position"),
    traced_by="part",
)

LATEST = Table(
    "latest",
    "The latest revision of each recipe, rejected or not.",
    (RECIPE_ID, REVISION, SOURCE),
    key=("recipe_id",),
)
