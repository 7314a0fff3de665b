"""The training recipes as an evaluation needs them. Their texts stay on the disk until one is asked for."""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

from rezeptwerk.model.data.recipes import Example, Recipe
from rezeptwerk.model.evaluation.metrics import text_key
from rezeptwerk.shards.folder import ShardFolder

INDEX = pa.schema({"recipe_id": pa.string(), "title": pa.string(), "ingredients": pa.list_(pa.string())})


class TrainingRecipes:
    def __init__(self, shards: ShardFolder, with_photo: Sequence[Example]) -> None:
        self._shards, self._with_photo = shards, {each.recipe_id: each.recipe for each in with_photo}
        self.text_keys = {text_key(each.recipe.steps) for each in with_photo}
        rows = [{"recipe_id": each.recipe_id, **vars(each.recipe)} for each in with_photo]
        tables = [pa.Table.from_pylist(rows, INDEX)]
        for batch in shards.text_batches("train", [*INDEX.names, "instructions", "steps"]):
            # The shards of release 0.2.0 have no steps.
            texts = batch["steps" if "steps" in batch.column_names else "instructions"]
            self.text_keys.update(map(text_key, texts.to_pylist()))
            tables.append(pa.Table.from_batches([batch.select(INDEX.names)]).cast(INDEX))
        self.index = pa.concat_tables(tables)
        """The id, title and labels of each, those with a photo first."""

    def read(self, rows: Sequence[int]) -> list[Recipe]:
        """Read the whole recipes in these rows of the index."""
        ids = self.index["recipe_id"].take(pa.array(rows, pa.int64())).to_pylist()
        texts = {sample.recipe_id: Recipe.of(sample) for sample in self._shards.read_texts("train", ids)}
        return [self._with_photo.get(each) or texts[each] for each in ids]

    def count_labels(self) -> Counter[str]:
        """Count the recipes that have each label."""
        counts = self.index["ingredients"].combine_chunks().flatten().value_counts().to_pylist()
        return Counter({row["values"]: row["counts"] for row in counts})
