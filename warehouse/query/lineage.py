"""Traces a recipe from its page or file to a shard, or to the stage that dropped it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import duckdb

from rezeptwerk.schemas.tables import DETAILS
from rezeptwerk.shards.folder import ShardFolder
from rezeptwerk.warehouse.crawl.state import read_states
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.lookup import Row, revisions_of
from rezeptwerk.warehouse.query.sql import view_version
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.raw.tombstones import Tombstones
from rezeptwerk.warehouse.storage.database import Database, chunks, connect, read_files
from rezeptwerk.warehouse.upkeep.shard_contents import holds
from rezeptwerk.warehouse.versions.intact import require_intact
from rezeptwerk.warehouse.versions.own_tables import own_tables
from rezeptwerk.warehouse.versions.store import Version


def trace(home: Home, recipe_id: str, version: Version | None) -> Row:
    """Return all that is known of a recipe, as a JSON value. `status` says which other keys it has."""
    if stone := next((stone for stone in Tombstones(home).all() if stone.recipe_id == recipe_id), None):
        return {"recipe_id": recipe_id, "status": "forgotten", "forgotten": stone.forgotten}
    revisions, page = revisions_of(home, [recipe_id]), _page(home, recipe_id)
    if not revisions:
        return {"recipe_id": recipe_id, "status": "not_landed", "page": page}
    parts = {part["part"] for part in version.manifest["inputs"]["parts"]} if version else set()
    used = next((row for row in reversed(revisions) if row["part"] in parts), None)
    shown, batches = used or revisions[-1], RawStore(home).batches
    history = [
        {
            **vars(batches.get(row["batch"])),
            "title": row["title"],
            "retired": row["retired"],
            "used": row is used,
        }
        for row in revisions
    ]
    story = {
        "recipe_id": recipe_id,
        "status": "retracted" if all(entry["retracted"] for entry in history) else "not_built",
        "version": version.id if version else None,
        **{key: shown[key] for key in ("title", "source", "source_id", "url")},
        "details": {column.name: shown[column.name] for column in DETAILS},
        "instructions": shown["instructions"],
        "page": page,
        "revisions": [{"batch": entry.pop("number"), **entry} for entry in history],
        "lines": [{"line": line} for line in shown["ingredients"]],
        "photos": shown["photos"],
    }
    return story | _in_version(version, used) if version and used else story


def _page(home: Home, recipe_id: str) -> Row | None:
    source, _, key = recipe_id.partition(":")
    for portal, state in read_states(home):
        if portal == source and (fetch := state.get("page", key)):
            archive = f"crawl/{source}/pages/{fetch.warc_file:06}.warc.gz" if fetch.warc_file else None
            place = {"archive": archive, "offset": fetch.warc_offset}
            return {"url": fetch.url, "status": fetch.status, "detail": fetch.detail, **place}
    return None


def _in_version(version: Version, revision: Row) -> Row:
    recipe_id = revision["recipe_id"]
    require_intact(version, version.manifest["counts"])
    with connect() as database:
        view_version(database, version)

        def rows(query: str) -> list[Row]:
            return _rows(database, query, {"id": recipe_id})

        images = rows("SELECT status, width, height FROM images WHERE recipe_id = $id ORDER BY position")
        story: Row = {
            "photos": [photo | image for photo, image in zip(revision["photos"], images, strict=False)],
            "similar": rows("""
                SELECT if(recipe_id = $id, other_id, recipe_id) AS recipe_id,
                    text_similarity, food_similarity, shares_photo, is_copy
                FROM similar_pairs WHERE $id IN (recipe_id, other_id) ORDER BY text_similarity DESC, 1
            """),
            "own_tables": _own_rows(database, version, recipe_id),
        }
        if rejects := rows("SELECT stage, reason, detail FROM rejects WHERE recipe_id = $id"):
            return {"status": "dropped", **rejects[0], **story}
        [kept] = rows("""
            SELECT title, instructions, steps, course, split, group_id, diet, allergens, flags
            FROM recipes WHERE recipe_id = $id
        """)
        nutrition = rows("SELECT * EXCLUDE (recipe_id) FROM nutrition WHERE recipe_id = $id")
        [details] = rows(f"SELECT {', '.join(c.name for c in DETAILS)} FROM recipes WHERE recipe_id = $id")
        group = rows("""
            SELECT recipe_id FROM recipes WHERE recipe_id != $id
                AND group_id = (SELECT group_id FROM recipes WHERE recipe_id = $id) ORDER BY recipe_id
        """)
        lines = rows("""
            SELECT line, heading, amount, amount_max, unit, note, optional, name, vocabulary_name, diet,
                allergens, grams, grams_from, round(grams * kcal / 100, 1) AS kcal, steps
            FROM ingredient_lines LEFT JOIN foods USING (name) WHERE recipe_id = $id ORDER BY position, slot
        """)
        edits = rows("SELECT field, rule, before, after FROM edits WHERE recipe_id = $id ORDER BY position")
        merges = _merges_into(database, {line[key] for line in lines for key in ("name", "vocabulary_name")})
    has_photo = any(image["status"] == "ok" for image in images)
    return {
        "status": "kept",
        **kept,
        "details": details,
        "nutrition": nutrition[0] if nutrition else None,
        "group": [row["recipe_id"] for row in group],
        "shard": _shard(version, revision, kept["split"]) if has_photo else None,
        "lines": [{**line, "merges": _merges_of(line, merges)} for line in lines],
        "edits": edits,
        **story,
    }


def _rows(database: Database, query: str, parameters: Mapping[str, object]) -> list[Row]:
    return [row for chunk in chunks(database.sql(query, params=parameters)) for row in chunk.to_pylist()]


def _own_rows(database: Database, version: Version, recipe_id: str) -> dict[str, list[Row]]:
    """Return the recipe's rows in each of the user's tables that has a `recipe_id`."""
    is_recipe = duckdb.ColumnExpression("recipe_id") == duckdb.ConstantExpression(recipe_id)
    return {
        table.name: read_files(database, table, version.table_files(table))
        .filter(is_recipe)
        .to_arrow_table()
        .to_pylist()
        for table in own_tables(version)
        if "recipe_id" in table.schema.names
    }


def _merges_into(database: Database, names: set[str | None]) -> dict[str, list[Row]]:
    """Return the merges that lead to these names, directly or not, by their target."""
    query = """
        WITH RECURSIVE reached (name) AS (
            SELECT unnest($names::TEXT[]) UNION SELECT from_name FROM merges JOIN reached ON to_name = name
        )
        SELECT stage, from_name, to_name, evidence FROM merges WHERE to_name IN (FROM reached) ORDER BY ALL
    """
    merges = defaultdict(list)
    for row in _rows(database, query, {"names": list(names)}):
        merges[row["to_name"]].append(row)
    return merges


def _merges_of(line: Row, merges: Mapping[str, Sequence[Row]]) -> list[Row]:
    """Find the chain of merges that starts from most of the line. A version stores them by name only."""
    if line["name"] is None:
        return []
    chains: dict[str, list[Row]] = {line["name"]: []}
    waiting = [line["name"]]
    for name in waiting:
        for merge in merges.get(name, ()):
            if merge["stage"] != "filters" and merge["from_name"] not in chains:
                chains[merge["from_name"]] = [merge, *chains[name]]
                waiting.append(merge["from_name"])
    text = line["line"].casefold()
    written = (n for n in chains if re.search(rf"(?<![^\W\d]){re.escape(n.casefold())}(?!\w)", text))
    to_label = merges.get(line["vocabulary_name"], ())
    return [
        *chains[max(written, key=len, default=line["name"])],
        *(merge for merge in to_label if (merge["stage"], merge["from_name"]) == ("filters", line["name"])),
    ]


def _shard(version: Version, revision: Row, split: str) -> str | None:
    # A shard's name tells the raw part that it draws on, so the first guess is usually right.
    files = [shard.file for shard in ShardFolder.open(version.shards).of_split(split)]
    files.sort(key=lambda file: f"-{revision['part']:06}-" not in file)
    return next((file for file in files if holds(version.shards / file, [revision["recipe_id"]])), None)
