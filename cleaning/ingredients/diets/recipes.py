"""Works out each recipe's diet and allergens from its foods."""

import pyarrow as pa

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.ingredients.diets.claims import MAYBE_FISH, allergen_bits
from rezeptwerk.schemas.diets import ALLERGENS, DIETS


def recipe_diets(database: Database, named: Relation, foods: Relation, unlisted: Relation) -> Relation:
    """Return the `diet` and `allergens` of each revision, given its mentions with their final `name`."""
    # Allergens are combined as bits, since lists would not spill to disk.
    products = (
        foods.select("name, diet, allergens").union(unlisted.select("name, diet, allergens")).to_arrow_table()
    )
    bits = [None if each is None else allergen_bits(each) for each in products["allergens"].to_pylist()]
    return database.materialize(
        """
        WITH lines AS (
            SELECT revision, products.name IS NULL AND NOT says_vegan AS is_unlisted, claim,
                bits & ~free_of AS bits, CASE
                WHEN claim = 'vegan' OR claim = 'vegetarian' AND diet IS DISTINCT FROM 'vegan' THEN claim
                WHEN products.name IS NULL AND says_vegan THEN 'vegan'
                WHEN claim = 'unknown' AND diet != 'meat' THEN NULL
                ELSE diet
            END AS diet
            FROM (SELECT *, name LIKE 'vegan%' OR coalesce(claim = 'vegan', false) AS says_vegan FROM named)
            LEFT JOIN products USING (name) WHERE name IS NOT NULL
        ), summed AS (
            SELECT revision, $diets[max(list_position($diets, diet))] AS widest, bit_or(bits) AS found,
                bool_or(is_unlisted) AS has_unlisted, count(diet) = count(*) AS has_all_diets,
                count(bits) = count(*) AS has_all_allergens, count(*) FILTER (claim = $maybe_fish) AS doubts
            FROM lines GROUP BY revision
        )
        SELECT revision,
            CASE WHEN widest = 'meat'
                OR (NOT has_unlisted AND has_all_diets AND (doubts = 0 OR widest = 'pescetarian')) THEN widest
            END AS diet,
            -- An empty list would claim that the recipe has none.
            CASE WHEN has_all_allergens OR found > 0
                THEN list_filter($allergens, lambda allergen, number: (found >> number - 1) & 1 = 1)
            END AS allergens
        FROM summed
        """,
        named=named,
        products=products.append_column("bits", pa.array(bits, pa.int64())),
        maybe_fish=MAYBE_FISH,
        diets=list(DIETS),
        allergens=list(ALLERGENS),
    )
