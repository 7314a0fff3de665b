"""The tables of the filters and split stages. Those that shards are made from are in `shards.tables`."""

from dataclasses import replace

from rezeptwerk.schemas.table import Table
from rezeptwerk.schemas.tables import GROUP_ID, INGREDIENTS, RECIPE_ID, REVISION, SPLIT

KEPT = Table("kept", "The recipes that pass the filters.", (REVISION, INGREDIENTS), key=("revision",))

PLACED = Table(
    "placed", "The split of each kept recipe.", (RECIPE_ID, REVISION, SPLIT, GROUP_ID), key=("recipe_id",)
)

SPLITS = replace(PLACED, name="splits", doc="The split of each recipe that reaches the filters stage.")
