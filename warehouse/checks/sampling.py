"""Draws the raw recipes that the metrics read. A hash chooses them, so a verdict can be repeated."""

from collections import defaultdict
from dataclasses import dataclass, field

from rezeptwerk.common.damage import MOJIBAKE
from rezeptwerk.common.named_lines import STEM_LETTERS
from rezeptwerk.common.progress import show_progress
from rezeptwerk.schemas.tables import IMAGES, INGREDIENT_LINES, RECIPES
from rezeptwerk.warehouse.checks.base import CheckInput
from rezeptwerk.warehouse.checks.features import Recipe, Sample
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import Database, chunks, read_files

SAMPLE_SIZE = 1000
COMMON_FOODS = 300
# Fewer published recipes do not show what is usual.
MIN_USUAL = 30

SourceBatch = tuple[str, int]


@dataclass(frozen=True)
class Revisions:
    """A sample of the recipes of a source that one batch has revised."""

    before: Sample
    after: Sample
    """The same recipes in the same order."""
    share_revised: float
    """Their share of the known recipes that the batch delivered. A dump delivers most of them unchanged."""


@dataclass(frozen=True)
class Samples:
    new: dict[SourceBatch, Sample]
    """For each source and batch, recipes that the last published version did not have."""
    revised: dict[SourceBatch, Revisions] = field(default_factory=dict)
    present: dict[str, Sample] = field(default_factory=dict)
    """For each source, recipes of all its batches."""


def draw_samples(database: Database, checked: CheckInput) -> Samples:
    _define_drawn(database, checked)
    recipes = _read_drawn(database)
    groups: dict[str, dict[SourceBatch, list[Recipe]]] = defaultdict(lambda: defaultdict(list))
    for role, source, batch, recipe_id, part in database.sql("FROM drawn ORDER BY ALL").fetchall():
        groups[role][source, batch].append(recipes[recipe_id, part])
    revised = dict(database.sql("SELECT batch, count(*) FROM revised GROUP BY batch").fetchall())
    batches = RawStore(checked.home).batches
    shares = {batch: count / (count + batches.count_repeats(batch)) for batch, count in revised.items()}
    usual = {source: Sample(own) for (source, _), own in groups["usual"].items() if len(own) >= MIN_USUAL}
    return Samples(
        new={key: Sample(own, usual.get(key[0])) for key, own in groups["new"].items()},
        revised={
            key: Revisions(Sample(groups["before"][key]), Sample(own), shares[key[1]])
            for key, own in groups["after"].items()
        },
        present={source: Sample(own) for (source, _), own in groups["present"].items()},
    )


def _define_drawn(database: Database, checked: CheckInput) -> None:
    """Define `drawn`, the revisions in each sample, and `revisions`, which has their content.

    A revision is compared with the published one, or with the recipe's first if none was published. A pulled
    version comes without raw data, so its own rows stand in, as part 0.
    """
    RawStore(checked.home).revisions(database, checked.parts).create_view("own")
    baseline = [checked.baseline.version] if checked.baseline else []
    pulled = [version for version in baseline if version.is_pulled and not version.is_withdrawn]
    for table in (RECIPES, INGREDIENT_LINES, IMAGES):
        read_files(database, table, [each.table_file(table) for each in pulled]).create_view(
            f"pulled_{table.name}"
        )
    new = [part.number for part in checked.new_parts]
    database.execute(f"""
        CREATE VIEW known AS
        SELECT recipe_id, source, part, retired, part NOT IN {new}::BIGINT[] AS is_published FROM own
        UNION ALL SELECT recipe_id, source, 0, false, true FROM pulled_recipes;

        CREATE TABLE revised AS
        SELECT recipe_id, now.source, batch, now.part,
            arg_max(known.part, if(is_published, known.part, -known.part)) AS earlier_part,
            bool_or(is_published) AS was_published
        FROM raw_recipes now JOIN known USING (recipe_id)
        WHERE is_new AND known.part < now.part AND NOT now.retired AND NOT known.retired GROUP BY ALL;

        CREATE TABLE drawn AS
        SELECT role, source, batch,
            unnest(min_by({{'recipe_id': recipe_id, 'part': part}}, md5(recipe_id), {SAMPLE_SIZE}),
                recursive := true)
        FROM (
            SELECT 'new' AS role, source, batch, recipe_id, part FROM raw_recipes WHERE is_new AND NOT retired
            UNION ALL SELECT 'present', source, 0, recipe_id, part FROM raw_recipes WHERE NOT retired
            UNION ALL SELECT 'after', source, batch, recipe_id, part FROM revised
            UNION ALL SELECT 'before', source, batch, recipe_id, earlier_part FROM revised
            UNION ALL SELECT 'usual', source, 0, recipe_id, max(part) FROM known
            WHERE is_published AND source IN (SELECT source FROM raw_recipes WHERE is_new)
            GROUP BY ALL HAVING NOT arg_max(retired, part)
        ) GROUP BY role, source, batch;

        CREATE VIEW revisions AS
        FROM own SEMI JOIN drawn USING (recipe_id, part)
        UNION ALL BY NAME
        SELECT * EXCLUDE (ingredients, lines, flags), lines AS ingredients, 0 AS part
        FROM pulled_recipes JOIN (
            SELECT recipe_id, list(line ORDER BY position) AS lines FROM pulled_ingredient_lines
            SEMI JOIN drawn USING (recipe_id) WHERE slot = 0 GROUP BY ALL
        ) USING (recipe_id) LEFT JOIN (
            SELECT recipe_id, list({{'sha256': sha256}}) AS photos FROM pulled_images
            SEMI JOIN drawn USING (recipe_id) GROUP BY ALL
        ) USING (recipe_id);
    """)


def _read_drawn(database: Database) -> dict[tuple[str, int], Recipe]:
    # Water is in many texts and few lists.
    common = database.sql(f"""
        SELECT lower(name)[:{STEM_LETTERS}] FROM names WHERE name NOT LIKE '% %' AND name != 'Wasser'
        ORDER BY lines DESC, name LIMIT {COMMON_FOODS}
    """)
    stems = frozenset(stem for (stem,) in common.fetchall())
    rows = database.sql(
        """
        WITH foods AS (
            SELECT recipe_id, count(*) FILTER (known IS NOT TRUE) / count(*) AS unknown_foods,
                list(DISTINCT vocabulary_name) FILTER (vocabulary_name NOT NULL) AS labels
            FROM (FROM ingredient_lines SEMI JOIN drawn USING (recipe_id)) LEFT JOIN names USING (name)
            GROUP BY recipe_id
        ), outcomes AS (
            SELECT recipe_id, part, true AS is_built, stage, flags, unknown_foods, was_published,
                -- A user's rule may have any name, and is no sign of damage.
                if(stage = 'rules', NULL, reason) AS reason
            FROM (FROM raw_recipes SEMI JOIN drawn USING (recipe_id))
            LEFT JOIN rejects USING (recipe_id) LEFT JOIN foods USING (recipe_id)
            LEFT JOIN (SELECT recipe_id, flags FROM recipes SEMI JOIN drawn USING (recipe_id))
                USING (recipe_id)
            LEFT JOIN (SELECT recipe_id, was_published FROM revised) USING (recipe_id)
        )
        SELECT *, regexp_matches(concat_ws(' ', title, array_to_string(ingredients, ' '), instructions), ?)
            AS has_mojibake
        FROM revisions LEFT JOIN outcomes USING (recipe_id, part)
        LEFT JOIN (SELECT recipe_id, labels FROM foods) USING (recipe_id)
        """,
        params=[MOJIBAKE],
    )
    read = show_progress(
        "Checking", (row for chunk in chunks(rows) for row in chunk.to_pylist()), unit="recipes"
    )
    return {(row["recipe_id"], row["part"]): Recipe(row, stems) for row in read}
