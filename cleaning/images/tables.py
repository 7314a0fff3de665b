"""The tables of the images stage."""

import pyarrow as pa

from rezeptwerk.schemas.table import Column, Table
from rezeptwerk.schemas.tables import COUNT, PHOTO_FACTS, TEXT

PHOTO = Column("sha256", TEXT, "A photo's name in the store.")

# Work on distinct values is partitioned by where each was first seen, so a new batch only adds partitions.
FIRST_PART = Column("part", COUNT, "The first raw file that holds it.")

DISTINCT_PHOTOS = Table(
    "distinct_photos",
    "Each photo once.",
    (PHOTO, Column("share", TEXT, "One of the shares of the first raw file that holds it.")),
    key=("sha256",),
    partition_by="share",
)

PICTURE_HASH = (
    Column("pattern", pa.binary(), "A perceptual hash of 256 bits.", nullable=True),
    Column("tint", pa.list_(COUNT), "Its mean red, green and blue.", nullable=True),
    Column("thumbnail", pa.binary(), "Its pixels at a tiny size, to find its crops.", nullable=True),
)

CHECKED_PHOTOS = Table(
    "checked_photos",
    "Each photo, decoded.",
    (
        PHOTO,
        *PHOTO_FACTS,
        *PICTURE_HASH,
        Column("prepared", TEXT, "The checksum that it has in a shard.", nullable=True),
    ),
    key=("sha256",),
    traced_by="sha256",
)

CAPTION = Column("caption", TEXT, "The title and first foods of a recipe with this photo.")

TITLED_PHOTOS = Table(
    "titled_photos",
    "The usable photos whose content is to be checked.",
    (CAPTION, PHOTO, FIRST_PART),
    key=("caption", "sha256"),
    partition_by="part",
)

PHOTO_CONTENT = Table(
    "photo_content",
    "Each photo's cosines with some captions.",
    (
        CAPTION,
        PHOTO,
        Column("own", pa.float64(), "With its own."),
        Column("dish", pa.float64(), "With the nearest caption of a dish."),
        Column("unfinished", pa.float64(), "With that of a step in cooking."),
        Column("no_food", pa.float64(), "With that of anything else."),
    ),
    key=("caption", "sha256"),
    traced_by="sha256",
)
