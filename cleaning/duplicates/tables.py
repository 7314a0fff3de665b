"""The tables of the duplicates stage. Its `signatures` are in `schemas`, since publishing reads them."""

from dataclasses import replace

import pyarrow as pa

from rezeptwerk.cleaning.images.tables import PHOTO, PICTURE_HASH
from rezeptwerk.schemas.table import Column, Table
from rezeptwerk.schemas.tables import FLAG, GROUP_ID, RECIPE_ID, REVISION, SPLIT, TEXT

RETRACTED_PHOTOS = Table(
    "retracted_photos",
    "The published photos that no raw file of this build holds.",
    (PHOTO, Column("prefix", TEXT, "The first digit of its name.")),
    key=("sha256",),
    partition_by="prefix",
)

RETRACTED_HASHES = Table(
    "retracted_hashes",
    "The perceptual hashes of the retracted photos that are still stored.",
    (PHOTO, *PICTURE_HASH),
    key=("sha256",),
)

NODES = Table(
    "nodes",
    "The recipes to compare: the accepted ones, and published ones that have been rejected since.",
    (
        Column("id", pa.int32(), "Its number in this build, which is cheaper to pair than its id."),
        RECIPE_ID,
        replace(REVISION, doc="Its last revision that passes the text stage."),
        Column("text_key", TEXT, "The checksum of its instructions."),
        Column("accepted", FLAG, "No earlier stage has rejected it."),
        Column("own_split", TEXT, "The split in which this id was published.", nullable=True),
    ),
    key=("id",),
)

INHERITED = Table(
    "inherited",
    "The recipes that have a split already, by their id or by their content.",
    (RECIPE_ID, SPLIT),
    key=("recipe_id",),
)

SPLIT_CONFLICTS = Table(
    "split_conflicts",
    "The accepted recipes that match published content of several splits, with a row for each split.",
    (RECIPE_ID, SPLIT, Column("content", TEXT, "What matches.", allowed=("text", "photo"))),
    key=("recipe_id", "split"),
)

GROUPS = Table(
    "groups",
    "The recipes that stay although they are like another.",
    (RECIPE_ID, GROUP_ID, Column("split", TEXT, "Set if one of the group was published.", nullable=True)),
    key=("recipe_id",),
)
