"""The tables that a build makes the shard folder from."""

import pyarrow as pa

from rezeptwerk.schemas.table import Column, Table
from rezeptwerk.schemas.tables import (
    COUNT,
    INSTRUCTIONS,
    PHRASE,
    RECIPE_ID,
    SOURCE,
    SPLIT,
    STEPS,
    TEXT,
    TEXTS,
)

LABELS = Table(
    "labels",
    "The final names of each phrase, each once, and what they count as.",
    (
        PHRASE,
        Column("rank", COUNT, "The name's place in the phrase, from 0."),
        Column("name", TEXT, "The exact food."),
        Column("label", TEXT, "Its name in the vocabulary.", nullable=True),
    ),
    key=("phrase", "rank"),
)

LINES = pa.list_(pa.struct({"amount": pa.float64(), "unit": TEXT, "name": TEXT}))
SAMPLES = Table(
    "samples",
    "The kept recipes that have a photo, by shard.",
    (
        Column("file", TEXT, "The shard's file name."),
        SPLIT,
        RECIPE_ID,
        SOURCE,
        Column("title", TEXT, "The recipe's name."),
        Column("foods", TEXTS, "Its phrases, in order."),
        INSTRUCTIONS,
        Column("lines", LINES, "Its foods with their amounts."),
        STEPS,
        Column("photos", TEXTS, "Checksums of its usable photos."),
        Column("prepared", TEXTS, "The checksums that these have in the shard."),
    ),
    key=("recipe_id",),
    partition_by="file",
)

SHARDS = Table(
    "shards",
    "The packed shards.",
    (
        Column("file", TEXT, "The shard's file name."),
        SPLIT,
        Column("recipes", COUNT, "Recipes in it."),
        Column("photos", COUNT, "Photos in it."),
        Column("sha256", TEXT, "Its name in the shard store."),
    ),
    key=("file",),
    traced_by="sha256",
)
