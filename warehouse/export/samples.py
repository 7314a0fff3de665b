"""Reads what the formats with photos need: each recipe together with its lines, and where its photos lie."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rezeptwerk.shards.folder import ShardFolder
from rezeptwerk.warehouse.export.tables import Rows, progress
from rezeptwerk.warehouse.storage.database import Database, chunks


@dataclass(frozen=True, slots=True)
class StoredPhoto:
    """The place of a JPEG in one of the version's shards."""

    shard: Path
    offset: int
    size: int

    def read(self) -> bytes:
        with self.shard.open("rb") as file:
            file.seek(self.offset)
            return file.read(self.size)


def locate_photos(database: Database, shards: ShardFolder, split: str) -> dict[str, list[StoredPhoto]]:
    """Find the photos of the split's exported recipes, by recipe id. This checks each shard's checksum."""
    rows = database.execute("SELECT recipe_id FROM recipes WHERE split = ?", [split]).fetchall()
    wanted = {recipe_id for (recipe_id,) in rows}
    chosen, found = shards.of_split(split) if wanted else [], {}
    with progress(len(chosen), f"{split} shards") as bar:
        for shard in chosen:
            path = shards.path / shard.file
            for sample, offsets in shards.locate(shard):
                if sample.recipe_id in wanted:
                    places = zip(offsets, map(len, sample.photos), strict=True)
                    found[sample.recipe_id] = [StoredPhoto(path, *place) for place in places]
            bar.update()
    return found


def count_photos(database: Database) -> tuple[int, int]:
    """Count the exported recipes that have a photo, and their photos."""
    [(recipes, photos)] = database.sql("""
        SELECT count(DISTINCT recipe_id), count(*) FROM images SEMI JOIN recipes USING (recipe_id)
        WHERE status = 'ok'
    """).fetchall()
    return recipes, photos


def with_lines(database: Database, recipes: Rows, columns: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Yield each recipe with `lines`: these columns of its rows in `ingredient_lines`.

    The recipes must be sorted by id. They are joined a chunk at a time, to save memory.
    """
    joining = database.cursor()
    query = f"""
        SELECT chunk.*, [item[3] FOR item IN items] AS lines FROM chunk JOIN (
            SELECT recipe_id, list_sort(list((position, slot, struct_pack({", ".join(columns)})))) AS items
            FROM all_ingredient_lines SEMI JOIN chunk USING (recipe_id)
            WHERE recipe_id BETWEEN ? AND ? GROUP BY recipe_id
        ) USING (recipe_id) ORDER BY recipe_id
    """
    with progress(len(recipes), "recipes") as bar:
        for chunk in chunks(recipes):
            joining.register("chunk", chunk)
            ids = chunk["recipe_id"].to_pylist()
            for batch in joining.sql(query, params=[min(ids), max(ids)]).to_arrow_reader(1000):
                yield from batch.to_pylist()
            bar.update(chunk.num_rows)
