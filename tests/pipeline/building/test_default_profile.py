"""The default profile's rules for names and recipes, each on a corpus made to show it."""

from tests.support.corpus import STEPS, build, column, land, recipe, rows

QUICK = ("duplicates.enabled=false", "checks.leakage=warn", "synonyms.enabled=false", "nouns.enabled=false")
FRENCH = (
    "Faire revenir les oignons dans le beurre, puis ajouter le bouillon et laisser mijoter pendant une heure "
    "avec les herbes."
)


def land_rare_foods(home):
    land(home, [recipe(None, ["Mehl", "Salz"]) for _ in range(3)])
    land(home, [recipe("kind", ["Emmermehl", "Salz"]), recipe("orphan", ["Quarzolini", "Mehl", "Salz"])])


def rejects(home, version):
    return dict(rows(home, version, "SELECT recipe_id, reason FROM rejects"))


def test_a_rare_name_counts_as_its_parent_and_its_line_keeps_the_exact_one(home):
    land_rare_foods(home)
    version = build(home, *QUICK, "filters.min_count=3")
    assert rows(home, version, "SELECT DISTINCT name, vocabulary_name FROM ingredient_lines ORDER BY 1") == [
        ("Emmermehl", "Mehl"),
        ("Mehl", "Mehl"),
        ("Quarzolini", None),
        ("Salz", "Salz"),
    ]
    assert dict(rows(home, version, "SELECT name, recipes FROM vocabulary")) == {"Mehl": 5, "Salz": 5}
    assert rows(home, version, "SELECT stage, from_name, to_name FROM merges") == [
        ("filters", "Emmermehl", "Mehl")
    ]
    assert rejects(home, version) == {}


def test_a_setting_rejects_recipes_with_a_food_that_has_no_label(home):
    land_rare_foods(home)
    strict = (*QUICK, "filters.min_count=3", "filters.unlabelled=reject")
    assert rejects(home, build(home, *strict)) == {"test:orphan": "rare_ingredient"}
    without_parents = build(home, *strict, "filters.use_parents=false", fresh=True)
    assert set(rejects(home, without_parents)) == {"test:orphan", "test:kind"}


def test_a_long_recipe_is_kept_and_a_french_one_is_not(home):
    foods = (
        "Mehl Salz Zucker Butter Milch Eier Hefe Zimt Honig Rum Mohn Quark Sahne Äpfel Birnen Rosinen "
        "Mandeln Walnüsse Marzipan Orangeat Zitronat"
    ).split()
    swiss = f"Rüebli rüsten, in Bouillon weich köcheln, Rahm beigeben. {STEPS}"
    land(home, [recipe("long", foods), recipe("ch", instructions=swiss), recipe("fr", instructions=FRENCH)])
    version = build(home, *QUICK)
    assert rejects(home, version) == {"test:fr": "not_german"}
    assert column(home, version, "SELECT max(len(ingredients)) FROM recipes") == [21]
    assert rejects(home, build(home, *QUICK, "text.language=any")) == {}


def test_no_corpus_stage_merges_two_products_even_unguarded(home):
    land(home, [recipe(None, ["Eier", "Rindfleisch"]) for _ in range(30)])
    land(home, [recipe(None, ["Bier", "Wildfleisch"])])
    version = build(home, *QUICK, "typos.guarded=false", "stems.guarded=false", "filters.count_on=all")
    assert set(column(home, version, "SELECT name FROM vocabulary")) == {
        "Ei",
        "Bier",
        "Rindfleisch",
        "Wildfleisch",
    }
