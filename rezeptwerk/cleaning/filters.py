"""The filters stage: fixes the vocabulary, labels each recipe, and rejects those that do not fit."""

import pyarrow as pa

from rezeptwerk.cleaning.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.merging import NAME_COUNTS
from rezeptwerk.cleaning.step import Database, Result, view_accepted
from rezeptwerk.cleaning.vocabulary import assign_labels, choose_min_count
from rezeptwerk.schemas.intermediate import KEPT
from rezeptwerk.schemas.settings.data import FilterSettings
from rezeptwerk.schemas.tables import INGREDIENT_LINES, MERGES, NAMES, REJECTS, VOCABULARY


def filter_recipes(database: Database, settings: FilterSettings, lexicon: Lexicon | None) -> Result:
    view_accepted(database)
    _name_lines(database)
    min_count = _label_names(database, settings, lexicon)
    _judge_recipes(database, settings, min_count)
    queries = {
        KEPT: "SELECT recipe_id, part, ingredients FROM judged WHERE reason IS NULL",
        REJECTS: "SELECT recipe_id, 'filters' AS stage, reason, detail FROM judged WHERE reason IS NOT NULL",
        NAMES: NAME_COUNTS,
        VOCABULARY: """
            SELECT name, recipes, coalesce(
                id,
                (SELECT coalesce(max(id), -1) FROM carry)
                    + row_number() OVER (PARTITION BY id IS NULL ORDER BY recipes DESC, name)
            ) AS id
            FROM (
                SELECT name, count(*) AS recipes
                FROM (SELECT unnest(ingredients) AS name FROM judged WHERE reason IS NULL) GROUP BY name
            ) LEFT JOIN (SELECT key AS name, id FROM carry WHERE kind = 'name') USING (name)
        """,
        INGREDIENT_LINES: """
            SELECT recipe_id, position, coalesce(slot, 0) AS slot, line, name, label AS vocabulary_name,
                amount, amount_max, unit, note, coalesce(alternatives, []) AS alternatives
            FROM listed SEMI JOIN (FROM judged WHERE reason IS NULL) USING (recipe_id)
            LEFT JOIN line_names USING (line) LEFT JOIN labels USING (name)
        """,
        MERGES: f"""
            SELECT 'filters' AS stage, name AS from_name, label AS to_name,
                'in fewer than {min_count:d} recipes, so it counts as its ancestor' AS evidence, lines
            FROM labels JOIN ({NAME_COUNTS}) USING (name) WHERE name != label
        """,
    }
    tables = {table: database.sql(query).order(", ".join(table.key)) for table, query in queries.items()}
    facts = {"min_count": min_count, "recipes": len(tables[KEPT]), "names": len(tables[VOCABULARY])}
    return Result({**tables}, facts)


def _name_lines(database: Database) -> None:
    """Define `listed`, the lines of each recipe, and `line_names`, the foods of each distinct line."""
    database.execute("""
        CREATE VIEW listed AS
        SELECT recipe_id, generate_subscripts(lines, 1) - 1 AS position, unnest(lines) AS line FROM accepted;

        CREATE TABLE line_names AS
        SELECT line, row_number() OVER (PARTITION BY line ORDER BY mention, position) - 1 AS slot,
            name, amount, amount_max, unit, note, alternatives
        FROM (
            SELECT *, slot AS mention FROM mentions JOIN naming USING (phrase)
            QUALIFY row_number() OVER (PARTITION BY line, name ORDER BY slot, position) = 1
        );

        CREATE TABLE foods AS
        SELECT recipe_id, name, min({'position': position, 'slot': slot}) AS place
        FROM listed JOIN line_names USING (line) GROUP BY ALL;
    """)


def _label_names(database: Database, settings: FilterSettings, lexicon: Lexicon | None) -> int:
    """Define `labels`, and return the count below which a name is rare."""
    counts = dict(database.sql("SELECT name, count(*) FROM foods GROUP BY name ORDER BY name").fetchall())
    ancestors = {name: lexicon.ancestors(name) for name in counts} if lexicon and settings.use_parents else {}
    min_count = choose_min_count(counts, ancestors, len(database.table("latest")), settings)
    labels = assign_labels(counts, ancestors, min_count)
    schema = pa.schema({"name": pa.string(), "label": pa.string()})
    database.register("labels", pa.table([list(labels), list(labels.values())], schema=schema))
    return min_count


def _judge_recipes(database: Database, settings: FilterSettings, min_count: int) -> None:
    """Define `judged`: each recipe's labels, and the first rule that it breaks."""
    database.execute(
        """
        CREATE TABLE judged AS
        WITH labelled AS (
            SELECT recipe_id, list_sort(list({'place': place, 'label': label})) AS items
            FROM (
                SELECT recipe_id, label, min(place) AS place FROM foods JOIN labels USING (name) GROUP BY ALL
            )
            GROUP BY recipe_id
        ), unlabelled AS (
            SELECT recipe_id, list_sort(list(name)) AS rare
            FROM foods ANTI JOIN labels USING (name) GROUP BY ALL
        ), recipes AS (
            SELECT recipe_id, part, rare, coalesce([item.label FOR item IN items], []) AS ingredients
            FROM latest LEFT JOIN labelled USING (recipe_id) LEFT JOIN unlabelled USING (recipe_id)
            WHERE accepted
        )
        SELECT recipe_id, part, ingredients, verdict[1] AS reason, verdict[2] AS detail FROM (
            SELECT *, CASE
                WHEN $reject_rare AND rare IS NOT NULL THEN
                    ['rare_ingredient', format('{}: in under {} recipes', array_to_string(rare, ', '), $n)]
                WHEN len(ingredients) < $least THEN
                    ['too_few_ingredients', format('{}, under {}', len(ingredients), $least)]
                WHEN len(ingredients) > $most::BIGINT THEN
                    ['too_many_ingredients', format('{}, over {}', len(ingredients), $most::BIGINT)]
            END AS verdict FROM recipes
        )
        """,
        {
            "reject_rare": settings.unlabelled == "reject",
            "n": min_count,
            "least": settings.min_ingredients,
            "most": settings.max_ingredients,
        },
    )
