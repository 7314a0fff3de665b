"""Counts how unknown names and known products occur together: the evidence for the guarded stages.

A list and its instructions are often written in different words. Where one has `Porree` and the other
`Lauch`, in both directions, and no list has both, the two are one food. The instructions are read once for
each partition, into an index of their nouns, so a weekly build reads only the new ones.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import duckdb
import pyarrow as pa

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold, same_noun, skeleton
from rezeptwerk.cleaning.ingredients.tables import RECIPE_PHRASES
from rezeptwerk.cleaning.names.tables import (
    COOCCURRENCES,
    NOUN_INDEX,
)
from rezeptwerk.cleaning.text.tables import CLEANED, LATEST
from rezeptwerk.schemas.stage import StepResult, map_step, reduce_step
from rezeptwerk.schemas.tables import (
    PHRASES,
    REJECTS,
)

# For each name, this many recipes that list it are read, and as many that only mention it.
SAMPLE = 200
# A rarer name that stands in other recipes' instructions is mostly an ordinary word.
MIN_LINES_TO_SEARCH = 3
NOUN = r"\p{Lu}\pL+(?:-\pL+)*"

# A pair in which neither word stands in for the other, and that at most one list has, is left out.
COUNTS = """
    WITH unlisted_products AS (
        -- "Öl" in the text is no surprise where Olivenöl is listed.
        FROM said ANTI JOIN (SELECT revision, wider AS product FROM listed JOIN covering USING (product))
            USING (revision, product)
    ), meetings AS (
        SELECT name, product, 'together' AS kind FROM sampled JOIN listed USING (revision) WHERE is_listed
        UNION ALL
        SELECT name, product, 'forward' FROM sampled JOIN unlisted_products USING (revision)
        WHERE NOT is_said
        UNION ALL
        SELECT name, product, 'backward'
        FROM sampled JOIN listed USING (revision) ANTI JOIN said USING (revision, product)
        WHERE NOT is_listed
    ), pairs AS (
        SELECT name, product, count(*) FILTER (kind = 'together') AS together,
            count(*) FILTER (kind = 'forward') AS forward, count(*) FILTER (kind = 'backward') AS backward
        FROM meetings GROUP BY name, product HAVING forward > 0 OR backward > 0 OR together > 1
    ), sizes AS (
        SELECT name, count(*) FILTER (is_listed) AS listed, count(*) FILTER (NOT is_said) AS unsaid,
            count(*) FILTER (NOT is_listed) AS unlisted
        FROM sampled GROUP BY name
    )
    SELECT name, product, least(1, lines / (SELECT count(*) FROM accepted)) AS chance,
        listed, together, unsaid, forward, unlisted, backward
    FROM pairs JOIN sizes USING (name) JOIN phrases ON phrase = product AND known
    ORDER BY name, product
"""


@map_step(CLEANED, outputs=[NOUN_INDEX])
def index_nouns(cleaned: pa.Table) -> StepResult:
    """List for each capitalised word the revisions whose instructions have it."""
    with duckdb.connect(config={"threads": 1}) as database:
        database.register("texts", cleaned.select(["revision", "instructions"]))
        rows = database.sql(f"""
            SELECT noun, list_sort(list_distinct(list(revision))) AS revisions
            FROM (SELECT revision, unnest(regexp_extract_all(instructions, '{NOUN}')) AS noun FROM texts)
            GROUP BY noun ORDER BY noun
        """)
        return StepResult({NOUN_INDEX: rows.to_arrow_table()})


@reduce_step(inputs=[LATEST, REJECTS, RECIPE_PHRASES, PHRASES, NOUN_INDEX], outputs=[COOCCURRENCES])
def count_cooccurrences(
    database: Database,
    latest: Relation,
    rejects: Relation,
    recipe_phrases: Relation,
    phrases: Relation,
    noun_index: Relation,
    lexicon: Lexicon | None,
) -> StepResult:
    """Count, in a sample of each unknown name's recipes, which products are listed and which mentioned."""
    unknown = [name for (name,) in phrases.filter("NOT known").select("phrase").fetchall()]
    if not lexicon or not unknown:
        return StepResult({COOCCURRENCES: COOCCURRENCES.from_rows([])})
    accepted = database.accepted(latest, rejects)
    nouns = [noun for (noun,) in noun_index.select("noun").distinct().fetchall()]
    mentioning = database.materialize(
        "SELECT DISTINCT name, unnest(revisions) AS revision FROM noun_index JOIN name_nouns USING (noun)",
        noun_index=noun_index,
        name_nouns=_pairs("noun", "name", _spelling_names(nouns, unknown)),
    )
    sampled = _sample_recipes(database, mentioning, recipe_phrases, phrases, accepted)
    listed = database.materialize(
        """
        SELECT DISTINCT revision, product FROM (
            SELECT revision, unnest(phrases) AS product FROM recipe_phrases SEMI JOIN sampled USING (revision)
        ) WHERE product IN (SELECT phrase FROM phrases WHERE known)
        """,
        recipe_phrases=recipe_phrases,
        sampled=sampled,
        phrases=phrases,
    )
    said = database.materialize(
        """
        SELECT DISTINCT revision, product
        FROM (SELECT product, unnest(revisions) AS revision FROM noun_index JOIN product_nouns USING (noun))
        SEMI JOIN sampled USING (revision)
        """,
        noun_index=noun_index,
        product_nouns=_pairs("noun", "product", _spelling_products(nouns, lexicon)),
        sampled=sampled,
    )
    products = [name for (name,) in phrases.filter("known").select("phrase").fetchall()]
    covered = ((product, wider) for product in products for wider in (product, *lexicon.ancestors(product)))
    counts = database.query(
        COUNTS,
        sampled=sampled,
        listed=listed,
        said=said,
        covering=_pairs("product", "wider", covered),
        phrases=phrases,
        accepted=accepted,
    )
    return StepResult({COOCCURRENCES: counts}, {"unknown_names": len(unknown)})


def _pairs(first: str, second: str, pairs: Iterable[tuple[str, str]]) -> pa.Table:
    rows = [{first: one, second: other} for one, other in pairs]
    return pa.Table.from_pylist(rows, pa.schema({first: pa.string(), second: pa.string()}))


def _spelling_names(nouns: Iterable[str], names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pair each noun with the unknown names that it spells, in singular or plural."""
    by_skeleton = defaultdict(list)
    for name in names:
        by_skeleton[skeleton(fold(name))].append(name)
    for noun in nouns:
        key = fold(noun)
        yield from ((noun, name) for name in by_skeleton.get(skeleton(key), ()) if same_noun(key, fold(name)))


def _spelling_products(nouns: Iterable[str], lexicon: Lexicon) -> Iterator[tuple[str, str]]:
    for noun in nouns:
        if (entry := lexicon.matcher.index.get(fold(noun))) and entry.product:
            yield noun, entry.name


def _sample_recipes(
    database: Database, mentioning: Relation, recipe_phrases: Relation, phrases: Relation, accepted: Relation
) -> Relation:
    """Choose recipes for each unknown name, and say whether it `is_listed` and `is_said` in each."""
    listing = database.materialize(
        """
        SELECT DISTINCT name, revision
        FROM (SELECT revision, unnest(phrases) AS name FROM recipe_phrases WHERE NOT all_known)
        WHERE name IN (SELECT phrase FROM phrases WHERE NOT known)
        """,
        recipe_phrases=recipe_phrases,
        phrases=phrases,
    )
    return database.materialize(
        f"""
        SELECT name, revision, listing.name IS NOT NULL AS is_listed, mentioning.name IS NOT NULL AS is_said
        FROM listing FULL JOIN mentioning USING (name, revision) JOIN accepted USING (revision)
        WHERE is_listed OR name IN (SELECT phrase FROM phrases WHERE lines >= {MIN_LINES_TO_SEARCH})
        QUALIFY row_number() OVER (PARTITION BY name, is_listed ORDER BY md5(recipe_id)) <= {SAMPLE}
        """,
        listing=listing,
        mentioning=mentioning,
        accepted=accepted,
        phrases=phrases,
    )
