"""The tables of the nutrition stage."""

from dataclasses import replace

from rezeptwerk.cleaning.ingredients.tables import MENTIONS
from rezeptwerk.cleaning.text.tables import CLEANED
from rezeptwerk.schemas.table import Column, Table
from rezeptwerk.schemas.tables import COURSE, LINE_ESTIMATE, PART, REVISION, TEXT, TOTALS

# It repeats the mentions, so that writing a version needs no join of two tables with a row for each line.
LINE_ESTIMATES = replace(
    MENTIONS,
    name="line_estimates",
    doc="The mentions, each with its weight and its steps.",
    columns=(*(c for c in MENTIONS.columns if c.name not in ("known", "changes")), *LINE_ESTIMATE),
)

ESTIMATES = Table(
    "estimates",
    "The course and the nutrients of each revision that passes the text stage.",
    (REVISION, PART, COURSE, *TOTALS),
    key=("revision",),
    traced_by="part",
)

CHANGED_RECIPES = replace(
    CLEANED.with_columns({"revision", "part", "title", "categories", "instructions", "steps"}),
    name="changed_recipes",
    doc="The recipes whose first estimate does not hold.",
    key=("revision",),
    partition_by="part",
    traced_by="part",
)

CHANGED_MENTIONS = replace(
    MENTIONS,
    name="changed_mentions",
    doc="Their mentions.",
    columns=(*MENTIONS.columns, Column("name", TEXT, "The phrase's final name.", nullable=True)),
    partition_by="part",
)

REVISED_LINE_ESTIMATES = replace(LINE_ESTIMATES, name="revised_line_estimates", doc="Their lines, anew.")
REVISED_ESTIMATES = replace(ESTIMATES, name="revised_estimates", doc="Their totals, anew.")
