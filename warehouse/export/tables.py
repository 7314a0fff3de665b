"""Writes a version's tables as Parquet, JSON Lines or CSV, a chunk at a time."""

import codecs
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from rezeptwerk.common.cells import FORMULA_PLACES
from rezeptwerk.common.progress import ProgressBar, show_progress
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.schemas.table import Table
from rezeptwerk.schemas.tables import (
    DETAILS,
    EDITS,
    FOODS,
    IMAGES,
    INGREDIENT_LINES,
    MERGES,
    NUTRITION,
    RECIPES,
    REJECTS,
    VOCABULARY,
)
from rezeptwerk.warehouse.storage.database import Database, chunks
from rezeptwerk.warehouse.versions.own_tables import own_tables
from rezeptwerk.warehouse.versions.store import Version

EXPORTED = (RECIPES, INGREDIENT_LINES, NUTRITION, VOCABULARY, MERGES, REJECTS, IMAGES, FOODS, EDITS)
# Hugging Face's name for the one split of a table that has none.
WHOLE = "train"
# The split of the rows that belong to no kept recipe.
REJECTED = "rejected"

Rows = duckdb.DuckDBPyRelation


@dataclass(frozen=True)
class Subset:
    """Rows of one kind, which `datasets` calls a configuration."""

    name: str
    doc: str
    files: dict[str, str]
    """For each split, the path or pattern of its files."""
    rows: int
    table: Table | None = None
    members: pa.Schema | None = None
    """For tar files, the members of a sample. A binary one is a photo."""


def exported_tables(version: Version) -> list[Table]:
    """Return the tables as the version has them, so that an upgrade adds no empty table or column."""
    return [*(version.as_stored(table) for table in EXPORTED if version.has(table)), *own_tables(version)]


def write_tables(kind: str, database: Database, version: Version, folder: Path) -> list[Subset]:
    tables = exported_tables(version)
    counts = {table.name: len(database.table(table.name)) for table in tables}
    subsets = []
    with progress(sum(counts.values()), "rows") as bar:

        def counted(rows: Rows) -> Iterable[pa.Table]:
            for chunk in chunks(rows):
                yield chunk
                bar.update(chunk.num_rows)

        for table in tables:
            files = {}
            for split, (name, rows) in _pieces(database, table).items():
                files[split] = f"{name}.{kind}"
                (folder / files[split]).parent.mkdir(exist_ok=True)
                FILE_WRITERS[kind](table, rows, counted, folder / files[split])
            subsets.append(Subset(table.name, table.doc, files, counts[table.name], table))
    return subsets


def write_side_tables(database: Database, version: Version, folder: Path) -> list[Subset]:
    """Write as Parquet what a format for photos has no place for: details, nutrition and own tables."""
    names = {"recipe_id", "split", "course", "diet", "allergens", *(column.name for column in DETAILS)}
    details = replace(
        version.as_stored(RECIPES).with_columns(names),
        name="details",
        doc="Each recipe's servings, times, stated nutrients, diet and own columns.",
    )
    # The profile `thesis` estimates no nutrients.
    others = [*([NUTRITION] if version.manifest["counts"].get(NUTRITION.name) else []), *own_tables(version)]
    subsets = []
    for table, view in [(details, RECIPES.name), *((other, other.name) for other in others)]:
        rows, file = database.table(view).select(*table.schema.names), f"{table.name}.parquet"
        _write_parquet(table, rows, chunks, folder / file)
        subsets.append(Subset(file, table.doc, {}, len(rows), table))
    return subsets


def progress(total: int, unit: str) -> ProgressBar:
    return show_progress("Exporting", total=total, unit=unit)


def is_divided(table: Table) -> bool:
    """Tell whether the table is written as a folder, with a file for each split."""
    return "recipe_id" in table.schema.names and table.name != REJECTS.name


def _pieces(database: Database, table: Table) -> dict[str, tuple[str, Rows]]:
    """Divide a table's rows by the split of their recipe, and name the file of each piece."""
    rows = database.table(table.name).select(*table.schema.names)
    if not is_divided(table):
        return {REJECTED if table.name == REJECTS.name else WHOLE: (table.name, rows)}
    if table.name == RECIPES.name:
        pieces = {split: rows.filter(f"split = '{split}'") for split in SPLITS}
    else:
        recipes = database.table(RECIPES.name)
        pieces = {s: rows.join(recipes.filter(f"split = '{s}'"), "recipe_id", "semi") for s in SPLITS}
        pieces[REJECTED] = rows.join(recipes, "recipe_id", "anti")
    # `datasets` refuses an empty file beside others, but an empty table still needs one for its columns.
    present = [split for split, piece in pieces.items() if len(piece)] or [WHOLE]
    if table.name != RECIPES.name:
        pieces = {split: piece.order(", ".join(table.key) or "ALL") for split, piece in pieces.items()}
    return {split: (f"{table.name}/{split}", pieces[split]) for split in present}


Reader = Callable[[Rows], Iterable[pa.Table]]


def _write_parquet(table: Table, rows: Rows, read: Reader, path: Path) -> None:
    with pq.ParquetWriter(path, table.schema, compression="zstd") as writer:
        for chunk in read(rows):
            writer.write_table(table.conform(chunk))


def _write_jsonl(table: Table, rows: Rows, read: Reader, path: Path) -> None:
    lines = rows.select(f"to_json(struct_pack({', '.join(table.schema.names)}))::TEXT")
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for chunk in read(lines):
            file.writelines(f"{_one_line(line)}\n" for line in chunk.column(0).to_pylist())


def _one_line(json_text: str) -> str:
    """Escape the characters that JSON allows in a string, but at which many readers end a line."""
    return json_text.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")


def _write_csv(table: Table, rows: Rows, read: Reader, path: Path) -> None:
    def cell(field: pa.Field) -> str:
        if pa.types.is_list(field.type):
            text = f"to_json({field.name})::TEXT"
        elif pa.types.is_string(field.type):
            text = field.name
        else:
            return str(field.name)
        for place in FORMULA_PLACES:
            text = rf"regexp_replace({text}, '{place}', '\1''\2', 'g')"
        return f"{text} AS {field.name}"

    with path.open("wb") as file:
        # Without the byte order mark, Excel garbles the umlauts.
        file.write(codecs.BOM_UTF8 + f"{','.join(table.schema.names)}\n".encode())
        for chunk in read(rows.select(", ".join(map(cell, table.schema)))):
            pyarrow.csv.write_csv(chunk, file, pyarrow.csv.WriteOptions(include_header=False))


FILE_WRITERS = {"parquet": _write_parquet, "jsonl": _write_jsonl, "csv": _write_csv}

write_parquet, write_jsonl, write_csv = (partial(write_tables, kind) for kind in FILE_WRITERS)
