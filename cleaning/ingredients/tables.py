"""The tables of the parse stage. A *phrase* is what the parser takes for the name of one food."""

from dataclasses import replace

from rezeptwerk.schemas.table import Column, Table
from rezeptwerk.schemas.tables import (
    COUNT,
    FLAG,
    HEADING,
    KNOWN,
    OPTIONAL,
    PART,
    PHRASE,
    QUANTITY,
    REVISION,
    TEXT,
    TEXTS,
)

MENTIONS = Table(
    "mentions",
    "The foods in each line of each revision that passes the text stage. A line without food has one row.",
    (
        REVISION,
        PART,
        Column("position", COUNT, "The line's place in the recipe."),
        Column("line", TEXT, "The line as written."),
        HEADING,
        Column("slot", COUNT, "The food's place in the line."),
        Column("slots", COUNT, "How many foods the line has."),
        replace(PHRASE, nullable=True),
        KNOWN,
        *QUANTITY,
        OPTIONAL,
        Column("is_implausible", FLAG, "No household means this amount."),
        Column("claim", TEXT, "What the line says of the food's diet.", nullable=True),
        Column("free_of", COUNT, "The allergens that it rules out, as bits."),
        Column("changes", TEXT, "How the lexicon changed the name: JSON triples of from, to and why."),
    ),
    key=("revision", "position", "slot"),
    traced_by="part",
)

SHIPPED_MENTIONS = replace(
    MENTIONS,
    name="shipped_mentions",
    doc="The mentions as the shipped lexicon reads them, without overrides.",
)

OVERRIDDEN = Table(
    "overridden", "The revisions in which the overrides change a mention.", (REVISION,), key=("revision",)
)

MISFITS = Table(
    "misfits", "The revisions whose list does not fit their text.", (REVISION,), key=("revision",)
)

RECIPE_PHRASES = Table(
    "recipe_phrases",
    "The phrases of each revision that has any, as one list.",
    (
        REVISION,
        Column("phrases", TEXTS, "In the recipe's order."),
        Column("all_known", FLAG, "The lexicon or the overrides have them all."),
    ),
    key=("revision",),
)
