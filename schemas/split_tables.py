"""The tables by which a build keeps each recipe in its split. A user does not query them."""

import pyarrow as pa

from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.schemas.table import Column, Table
from rezeptwerk.schemas.tables import COUNT, RECIPE_ID, REVISION, TEXT

BANDS, SKETCH = pa.list_(pa.uint32()), pa.list_(pa.uint64())
SPLIT_REGISTRY = Table(
    "carry",
    "The split registry: the split of each published recipe, text and photo, and each published label's id.",
    (
        Column("kind", TEXT, "What the row is about.", allowed=("recipe", "text", "photo", "name")),
        Column("key", TEXT, "The recipe's id, a checksum of the text or the photo, or the label."),
        Column("split", TEXT, "Its split.", nullable=True, allowed=SPLITS),
        Column("id", COUNT, "The label's id.", nullable=True),
        Column(
            "minhash", BANDS, "A text's MinHash values, two a number, to find edited copies.", nullable=True
        ),
    ),
    key=("kind", "key"),
    # Format 1 had no texts and photos. Format 2 had signatures made with DuckDB's `hash`, in other columns.
    format=3,
)

# The duplicates stage writes this table, and publishing copies from it into the split registry.
SIGNATURES = Table(
    "signatures",
    "The MinHash signature of every revision that passes the text stage.",
    (
        RECIPE_ID,
        REVISION,
        Column("text_key", TEXT, "The checksum of its instructions, as the split registry has it."),
        Column("bands", BANDS, "One number for each LSH band."),
        Column("sketch", SKETCH, "One bit of each of its hashes."),
        Column("minhash", BANDS, "The shorter signature that the split registry stores."),
    ),
    key=("recipe_id",),
)
