import json
from unittest.mock import ANY

import pytest

from rezeptwerk.cleaning.dataset import outputs
from rezeptwerk.warehouse.home import Home
from tests.support.corpus import STEPS, build, column, land, recipe, rows

QUICK = ["synonyms.enabled=false", "filters.min_count=1", "split.validation=0", "split.test=0"]
BASE = ["2 Zwiebeln", "1 TL Salz"]
DIETS = {
    "100 ml Mango-Apfel-Saft; 1 Banane": ("vegan", ANY),
    "1 l Gemüsebrühe": ("vegan", ["celery"]),
    "1 l Brühe": (None, ["celery"]),
    "1 l Brühe; 100 g Speck": ("meat", ["celery"]),
    "1 l Gemüsebrühe oder Hühnerbrühe": (None, ["celery"]),
    "1 l Gemüsebrühe oder; 1 l Rinderbrühe": (None, ["celery"]),
    "50 g Butter oder vegane Margarine": ("vegetarian", ["milk"]),
    "50 g vegane Butter": ("vegan", []),
    "50 g Schokolade, vegane": ("vegan", ["soy"]),
    "50 g Schokolade (für Veganer vegane)": ("vegetarian", ["milk", "soy"]),
    "200 g Spaghetti, glutenfrei": ("vegan", []),
    "1 Glas Tomatensauce mit Speck": (None, []),
    "2 EL Fischsauce; 50 g Marzipan": ("pescetarian", ["fish", "nuts"]),
    "2 EL Wumpelquark": (None, None),
    "2 EL Wumpelquark; 100 g Speck; 1 Ei": ("meat", ["eggs"]),
}
FLAGS = {
    "500 Liter Brühe": ["implausible_amount"],
    "250 Butter": ["implausible_amount"],
    "1 g Kartoffeln": ["implausible_amount"],
    "60 Mandeln; 5 Liter Wasser; 1 g Hefe": [],
    "1 l Brühe; 2 Zwiebeln; 1 TL Salz; 1 l Brühe; 1 Ei": ["repeated_lines"],
}
CAKE = (
    "Butter mit Zucker schaumig rühren, Mehl und Kakao zugeben. Den Teig mit Kirschen belegen und gut backen."
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("outputs") / "home")
    land(
        home,
        [
            *(recipe(lines, [*BASE, *lines.split("; ")]) for lines in (*DIETS, *FLAGS)),
            recipe("misfit", [*BASE, "1 Lachs", "200 g Reis"], instructions=CAKE),
            recipe("drink", ["4 cl Gin", "1 Tonic Water", "1 Limette"], instructions="Alles gut mixen."),
            recipe("promise", instructions="Die Zubereitung folgt in Kürze."),
            recipe("advert", instructions="Die Zubereitung seht ihr im Video auf meinem Kanal. " * 3),
            recipe("edited", title="Zwiebel - Topf", instructions=f"Suppe:\n{STEPS} Guten Appetit!"),
            recipe(
                "swiss",
                ["1 Peperoni", "Für den Guss:", "evtl. 1 Ei"],
                ingredient_groups=("Belag", None, None),
                source="fooby",
                instructions="Die Peperoni mit dem Ei backen.",
            ),
        ],
    )
    return home, build(home, *QUICK, "duplicates.enabled=false", publish=False)


def by_id(built, columns):
    return {key: tuple(rest) for key, *rest in rows(*built, f"SELECT source_id, {columns} FROM recipes")}


def test_diet_and_allergens_are_never_the_pleasant_guess(built):
    found = by_id(built, "diet, allergens")
    assert {lines: found[lines] for lines in DIETS} == DIETS


def test_any_cheese_is_one_join(built):
    query = "SELECT category, list_contains(ancestors, 'Käse'), diet FROM foods WHERE name = 'Parmesan'"
    assert rows(*built, query) == [("cheese", True, "vegetarian")]


def test_doubtful_recipes_are_flagged_and_kept(built):
    flagged = {key: flags for key, (flags,) in by_id(built, "flags").items() if flags or key in FLAGS}
    assert flagged == {**FLAGS, "misfit": ["list_misfits_text"]}


def test_repeated_lines_count_once_and_the_rest_keep_their_places(built):
    query = "SELECT lines.position FROM ingredient_lines lines JOIN edits USING (recipe_id)"
    assert column(*built, f"{query} WHERE rule = 'repeated_lines' ORDER BY 1") == [0, 1, 2, 6]


def test_a_short_text_is_kept_if_it_says_what_to_do(built):
    assert column(*built, "SELECT recipe_id FROM rejects ORDER BY 1") == ["test:advert", "test:promise"]


def test_lines_have_their_region_heading_and_option(built):
    query = "SELECT name, heading, optional FROM ingredient_lines WHERE recipe_id = 'fooby:swiss'"
    first, _, last = rows(*built, query)
    assert (first, last) == (("Paprikaschote", "Belag", False), ("Ei", "Für den Guss", True))


def test_edits_and_steps(built):
    assert by_id(built, "title, steps")["edited"] == ("Zwiebel-Topf", [STEPS])
    assert rows(*built, "SELECT field, rule, before, after FROM edits WHERE recipe_id = 'test:edited'") == [
        ("title", "title_hyphens", "Zwiebel - Topf", "Zwiebel-Topf"),
        ("instructions", "wishes", "Guten Appetit!", ""),
    ]


def test_thesis_has_steps_but_nothing_that_needs_the_lexicon(home):
    land(home, [recipe(ingredient_groups=("Teig", "Teig"), instructions=f"{STEPS} Guten Appetit!")])
    version = build(home, "profile=thesis", *QUICK)
    assert rows(home, version, "SELECT len(steps), diet, allergens, flags FROM recipes") == [
        (1, None, None, [])
    ]
    assert rows(home, version, "SELECT DISTINCT heading, optional FROM ingredient_lines") == [(None, None)]
    assert [version.manifest["counts"][table] for table in ("foods", "edits")] == [0, 0]


def test_why_diff_and_the_report_show_it(home, cli):
    land(home, [recipe("a", [*BASE, "500 l Brühe"], instructions=f"{STEPS} Guten Appetit!")])
    old = build(home, *QUICK)
    story = cli("why", "test:a").out
    assert "Diet: unknown, since that of Brühe is. Allergens: celery.\nFlagged: implausible_amount." in story
    assert "Guten Appetit!" in story
    analysis = json.loads((home.reports / old.id / "report.json").read_text())["analysis"]
    counted = {name: analysis[name][0]["name"] for name in ("diets", "flags", "edits")}
    assert counted == {"diets": "unknown", "flags": "implausible_amount", "edits": "wishes"}

    home.overrides_file.write_text('[diet]\n"Brühe" = "vegan"', encoding="utf-8")
    build(home, *QUICK, "text.wishes=false")
    diff = json.loads(cli("diff", old.id, "--format=json").out)
    [changed] = diff["recipes"]["changed"]
    assert changed["fields"] == ["instructions", "steps", "diet"]
    assert changed["detail"] == "edited otherwise by wishes; diet none → vegan"
    assert ("Brühe", "overrides") in [(food["key"], food["cause"]) for food in diff["foods"]["changed"]]


def test_tables_that_are_sorted_in_slices_give_the_same_version(tmp_path, monkeypatch):
    recipes = [
        recipe(f"r{number}", [*BASE, *lines.split("; ")], instructions=f"{STEPS} Guten Appetit!")
        for number, lines in enumerate(DIETS)
    ]
    versions = []
    for size in (outputs.RECIPES_PER_SORT, 4):
        monkeypatch.setattr(outputs, "RECIPES_PER_SORT", size)
        land(home := Home(tmp_path / str(size)), recipes)
        versions.append(build(home, *QUICK, "duplicates.enabled=false"))
    assert versions[0].id == versions[1].id
    assert min(versions[1].manifest["counts"][name] for name in ("recipes", "edits")) > 2 * size
