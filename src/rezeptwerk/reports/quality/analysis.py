"""Computes the figures of the report's section Analysis, which repeats the thesis's analysis of its data."""

from importlib.resources import files
from itertools import accumulate
from typing import Any

from rezeptwerk.cleaning.ingredients.lexicon.wordlists import UNITS
from rezeptwerk.reports.quality.estimates import describe_estimates
from rezeptwerk.warehouse.query.annotations import count_annotations
from rezeptwerk.warehouse.storage.database import Database, records
from rezeptwerk.warehouse.versions.store import Version

TOP = 10
CLOUD_WORDS = 70
TEXTS_SAMPLED = 2000
LISTS_SAMPLED = 20_000
# A frequent itemset is made of frequent items, so the search stays among these many.
ITEMSET_NAMES = 25
LENGTH_BIN, LENGTH_CAP = 200, 10_000
INGREDIENTS_CAP, PHOTOS_CAP = 39, 29
THRESHOLDS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000)

Points = list[list[float]]


def define_arrived(database: Database, version: Version) -> None:
    """Create the table `arrived`: each raw recipe's title and length, and whether it is in a sample."""
    raw = sum(version.manifest["counts"][table] for table in ("recipes", "rejects"))
    database.execute(f"""
        CREATE TABLE arrived AS
        SELECT recipe_id, source, title, length(instructions) AS characters,
            {_sampled(TEXTS_SAMPLED, raw)} AS is_sampled
        FROM raw_recipes
    """)


def analyse(database: Database, version: Version) -> dict[str, Any]:
    settings, filters = version.settings, version.manifest["stages"]["filters"]
    # A version of release 0.1.0 has not counted its rejects.
    rejected_sizes, rejected_rarest = (
        filters.get("rejects_by_list_size", []),
        filters.get("rejects_by_rarest_name", []),
    )
    database.execute("""
        CREATE TABLE photo_counts AS
        SELECT recipe_id, source, title, split, coalesce(photos, 0) AS photos FROM recipes LEFT JOIN (
            SELECT recipe_id, count(*) AS photos FROM images WHERE status IN ('ok', 'over_cap') GROUP BY ALL
        ) USING (recipe_id)
    """)
    return {
        "sources": _sources(database),
        "instructions": {**_instructions(database), "max_chars": settings.text.max_chars},
        "min_count": {**_min_count(database, rejected_rarest), "setting": filters["min_count"]},
        "ingredients_per_recipe": {
            **_list_sizes(database, rejected_sizes),
            "setting": settings.filters.max_ingredients,
        },
        "titles": _titles(database),
        "names_before": _frequencies(database, NAMES_AS_WRITTEN),
        "names_after": _frequencies(database, "SELECT name, recipes AS uses FROM vocabulary"),
        "itemsets": _itemsets(database),
        "photos": _photos(database),
        **count_annotations(database),
        **describe_estimates(database),
    }


def _sources(database: Database) -> list[dict[str, Any]]:
    return records(
        database,
        """
        SELECT arrived.source, count(*) AS raw, count(split) AS kept,
            count(*) FILTER (split = 'train') AS train,
            count(*) FILTER (split = 'validation') AS validation, count(*) FILTER (split = 'test') AS test,
            count(*) FILTER (photos > 0) AS with_photo, coalesce(sum(photos), 0) AS photos
        FROM arrived LEFT JOIN photo_counts USING (recipe_id) GROUP BY ALL ORDER BY raw DESC, arrived.source
        """,
    )


def _instructions(database: Database) -> dict[str, Any]:
    histogram = _points(
        database,
        f"""SELECT least(characters, {LENGTH_CAP}) // {LENGTH_BIN} * {LENGTH_BIN}, count(*) FROM arrived
        GROUP BY ALL ORDER BY ALL""",
    )
    dropped = _points(
        database,
        f"""SELECT maximum, sum(recipes * (characters > maximum)::INT)
        FROM range(0, {LENGTH_CAP + 1}, {LENGTH_BIN}) limits (maximum),
            (SELECT characters, count(*) AS recipes FROM arrived GROUP BY ALL)
        GROUP BY ALL HAVING maximum <= max(characters) ORDER BY ALL""",
    )
    database.execute(r"""
        CREATE TABLE texts AS
        SELECT regexp_extract_all(instructions, '\pL+') AS words,
            len(regexp_extract_all(instructions, '[.!?]\s+\p{Lu}|\n')) + 1 AS sentences
        FROM recipes SEMI JOIN (FROM arrived WHERE is_sampled) USING (recipe_id)
    """)
    [means] = records(
        database,
        """SELECT count(*) AS sampled, round(avg(len(words)), 1) AS mean_words,
            round(avg(sentences), 1) AS mean_sentences FROM texts""",
    )
    words = records(
        database,
        f"""
        SELECT arg_max(word, (uses, word)) AS name, sum(uses) AS uses
        FROM (SELECT word, count(*) AS uses FROM (SELECT unnest(words) AS word FROM texts) GROUP BY word)
        WHERE length(word) > 1 AND lower(word) NOT IN (SELECT unnest(string_split(?, ' ')))
        GROUP BY lower(word) ORDER BY uses DESC, name LIMIT {CLOUD_WORDS}
        """,
        " ".join(files(__package__).joinpath("stop_words.txt").read_text(encoding="utf-8").split()),
    )
    return {
        "characters": _statistics(database, "SELECT characters FROM arrived"),
        "bin": LENGTH_BIN,
        "histogram": histogram,
        "dropped_by_maximum": dropped,
        **means,
        "words": words,
    }


def _min_count(database: Database, rejected: Points) -> dict[str, Points]:
    """Count the recipes and names that the thesis's rule on rare names would keep at each threshold."""
    rarest = rejected + _points(
        database,
        """
        SELECT rarest, count(*) FROM (
            SELECT min(lines) AS rarest FROM ingredient_lines JOIN names USING (name) GROUP BY recipe_id
        ) GROUP BY ALL
        """,
    )
    names = _points(database, "SELECT lines, count(*) FROM names GROUP BY ALL")
    most = max((lines for lines, _ in names), default=0)
    return {
        curve: [
            [least, sum(n for lines, n in counts if lines >= least)] for least in THRESHOLDS if least <= most
        ]
        for curve, counts in (("recipes", rarest), ("names", names))
    }


def _list_sizes(database: Database, rejected: Points) -> dict[str, Any]:
    """Describe the number of ingredients in a recipe, including the recipes that were rejected for it."""
    database.execute(
        "CREATE TABLE rejected_sizes AS SELECT unnest(?::BIGINT[]) AS size",
        [[size for size, recipes in rejected for _ in range(int(recipes))]],
    )
    sizes = "SELECT len(ingredients) AS size FROM recipes UNION ALL FROM rejected_sizes"
    found = _statistics(database, sizes)
    reach = 1.5 * (found["q3"] - found["q1"]) if found else 0
    return {
        "statistics": found,
        "rejected": len(database.table("rejected_sizes")),
        "histogram": _points(
            database,
            f"SELECT least(size, {INGREDIENTS_CAP}), count(*) FROM ({sizes}) GROUP BY ALL ORDER BY ALL",
        ),
        "thesis_fence": found and found["q1"] + reach,
        "usual_fence": found and found["q3"] + reach,
    }


def _titles(database: Database) -> dict[str, Any]:
    counted = "SELECT title AS name, count(*) AS uses FROM photo_counts GROUP BY title"
    return {
        "distinct": len(database.sql(counted)),
        "characters": _statistics(database, "SELECT length(title) FROM photo_counts"),
        "words": _statistics(database, "SELECT len(string_split(title, ' ')) FROM photo_counts"),
        "top": records(database, f"{counted} ORDER BY uses DESC, name LIMIT {TOP}"),
    }


# Asking the parser again would cost several seconds a build. It has noted whether there is an amount or unit.
AMOUNT = r"^(?:\pL+\. )?\pN[\pN.,/ –-]*"
UNIT = rf"(?:gr\. )?(?:\pL+\.? )??(?:{'|'.join(filter(str.isalpha, UNITS))})(?:\(\pL+\)|/\pL+)?[.,]* +"
NAMES_AS_WRITTEN = f"""
    SELECT CASE
        WHEN has_unit THEN regexp_replace(line, '^(?:{AMOUNT})?{UNIT}', '', 'i')
        WHEN has_amount THEN regexp_replace(line, '{AMOUNT} ', '')
        ELSE line
    END AS name, sum(lines) AS uses
    FROM (
        SELECT line, unit NOT NULL AS has_unit, amount NOT NULL AS has_amount, count(*) AS lines
        FROM ingredient_lines WHERE slot = 0 AND name NOT NULL GROUP BY ALL
    ) GROUP BY ALL
"""


def _frequencies(database: Database, uses: str) -> dict[str, Any]:
    ranked = database.sql(
        f"SELECT name, uses::BIGINT AS uses FROM ({uses}) ORDER BY uses DESC, name"
    ).to_arrow_table()
    counts = ranked["uses"].to_numpy().tolist()
    shares = _cumulative_shares(counts)
    ranks = sorted({min(round(1.15**step), len(shares)) for step in range(110)}) if shares else []
    return {
        "distinct": len(ranked),
        "uses": sum(counts),
        "top": ranked[:CLOUD_WORDS].to_pylist(),
        "cumulative_share": [[rank, round(shares[rank - 1], 4)] for rank in ranks],
        "names_for_90_percent": next((rank for rank, share in enumerate(shares, 1) if share >= 0.9), 0),
    }


def _itemsets(database: Database) -> dict[str, Any]:
    database.execute(f"""
        CREATE TABLE lists AS
        SELECT row_number() OVER () AS list, ingredients FROM recipes
        WHERE {_sampled(LISTS_SAMPLED, len(database.table("photo_counts")))};

        CREATE TABLE items AS
        FROM (SELECT list, unnest(ingredients) AS name FROM lists)
        SEMI JOIN (FROM vocabulary ORDER BY recipes DESC, name LIMIT {ITEMSET_NAMES}) USING (name)
    """)
    pairs = "items a JOIN items b ON a.list = b.list AND a.name < b.name"
    sets = {
        "pairs": ("[a.name, b.name]", pairs),
        "triples": (
            "[a.name, b.name, c.name]",
            f"{pairs} JOIN items c ON c.list = a.list AND b.name < c.name",
        ),
    }
    sampled = len(database.table("lists"))
    found = {
        size: records(
            database,
            f"""SELECT {names} AS names, round(count(*) / {sampled}, 4) AS support FROM {joined}
            GROUP BY {names[1:-1]} ORDER BY support DESC, names LIMIT {TOP}""",
        )
        for size, (names, joined) in sets.items()
    }
    return {"sampled": sampled, **found}


def _photos(database: Database) -> dict[str, Any]:
    counts = _points(database, "SELECT photos, count(*) FROM photo_counts GROUP BY ALL ORDER BY photos DESC")
    has_photos = any(photos for photos, _ in counts)
    shares = zip(
        _cumulative_shares([recipes for _, recipes in counts]),
        _cumulative_shares([photos * recipes for photos, recipes in counts]) if has_photos else [],
        strict=False,
    )
    return {
        "statuses": records(
            database,
            "SELECT status AS name, count(*) AS uses FROM images GROUP BY ALL ORDER BY uses DESC, name",
        ),
        "per_recipe": _statistics(database, "SELECT photos FROM photo_counts"),
        "histogram": _points(
            database,
            f"SELECT least(photos, {PHOTOS_CAP}), count(*) FROM photo_counts GROUP BY ALL ORDER BY ALL",
        ),
        "cumulative_share": [[0, 0], *([round(x, 4), round(y, 4)] for x, y in shares)] if has_photos else [],
        "most": records(
            database,
            f"""SELECT recipe_id, title AS name, photos AS uses FROM photo_counts WHERE photos > 0
            ORDER BY photos DESC, recipe_id LIMIT {TOP}""",
        ),
    }


def _sampled(size: int, among: int) -> str:
    """Return an SQL condition that holds for about `size` of `among` recipes."""
    return f"hash(recipe_id) % {max(among, 1)} < {size}"


def _statistics(database: Database, values: str) -> dict[str, Any] | None:
    [found] = records(
        database,
        f"""
        SELECT min(x) AS min, quantile_cont(x, 0.25) AS q1, median(x) AS median, quantile_cont(x, 0.75) AS q3,
            max(x) AS max, round(avg(x), 2) AS mean, round(stddev_pop(x), 2) AS deviation
        FROM ({values}) sizes (x)
        """,
    )
    return None if found["min"] is None else found


def _points(database: Database, query: str) -> Points:
    return [list(row) for row in database.execute(query).fetchall()]


def _cumulative_shares(counts: list[float]) -> list[float]:
    total = sum(counts)
    return [so_far / total for so_far in accumulate(counts)]
