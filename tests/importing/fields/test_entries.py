import unicodedata

import pytest

from tests.importing.support import SOUP, dumps, json_lines

LINES = ["0,5 l Milch", "200 g Käse, gerieben", "Salz"]


@pytest.mark.parametrize(
    "ingredients",
    [
        [" 0,5 l  Milch", "200 g Käse,\n gerieben", "", None, "Salz"],
        "0,5 l Milch\r\n200 g Käse, gerieben\n\nSalz\n",
        "- 0,5 l Milch\n• 200 g Käse, gerieben\n* Salz",
        "0,5 l Milch\\n200 g Käse, gerieben\\nSalz",
        "<ul><li>0,5 l Milch</li><li>200 g K&auml;se, gerieben</li><li>Salz</li></ul>",
        "; ".join(LINES),
        " | ".join(LINES),
        ", ".join(LINES),
        dumps(LINES),
        repr(LINES),
        "['0,5 l Milch' '200 g Käse, gerieben'\n 'Salz']",
        'c("0,5 l Milch", "200 g Käse, gerieben", "Salz")',
        '{"0,5 l Milch","200 g Käse, gerieben",Salz}',
        [{"text": line} for line in LINES],
        [{"text": LINES[0]}, {"text": LINES[1], "quantity": 200, "unit": "g"}, {"text": LINES[2]}],
        ["\n".join(LINES)],
        {"de": LINES, "en": ["milk"]},
        [["0,5", "l", "Milch"], [200, "g", "Käse, gerieben"], [None, "", "Salz"]],
        {"Milch": "0,5 l", "Käse, gerieben": "200 g", "Salz": None},
        [
            {"Menge": "0,5", "Einheit": "l", "Zutat": "Milch"},
            {"quantity": 200.0, "unit": {"name": "g"}, "food": {"name": "Käse"}, "note": "gerieben"},
            {"amount": 0, "unit": None, "name": "Salz"},
        ],
        repr(
            [
                {"amount": "0,5 l", "name": "Milch"},
                {"amount": "200 g", "name": "Käse, gerieben"},
                {"name": "Salz"},
            ]
        ),
    ],
)
def test_every_form_of_ingredients_gives_the_same_lines(row, ingredients):
    assert row(ingredients=ingredients)["ingredients"] == LINES


@pytest.mark.parametrize(
    "line",
    [
        "1 Dose Tomaten (geschält, Bio; 400 g)",
        "1 Zitrone, in Scheiben",
        "1 Chili, entkernt und in Ringen",
        "1 EL Tomatenmark, 3-fach konzentriert",
        "[optional] Salz",
    ],
)
def test_one_ingredient_stays_one(row, line):
    assert row(ingredients=line)["ingredients"] == [line]


@pytest.mark.parametrize(
    "ingredients",
    [
        {"Teig": ["Mehl", "Ei"], "Guss": ["Zucker"]},
        [{"name": "Teig", "zutaten": "Mehl\nEi"}, {"name": "Guss", "zutaten": "Zucker"}],
        [{"name": "Teig", "items": ["Mehl", "Ei"]}, {"header": "Guss", "ingredients": [{"name": "Zucker"}]}],
        [
            {"name": "Mehl", "group": "Teig"},
            {"name": "Ei", "group": "Teig"},
            {"name": "Zucker", "group": "Guss"},
        ],
    ],
)
def test_groups_are_kept(row, ingredients):
    landed = row(ingredients=ingredients)
    assert (landed["ingredients"], landed["ingredient_groups"]) == (
        ["Mehl", "Ei", "Zucker"],
        ["Teig", "Teig", "Guss"],
    )


def test_an_amount_under_a_food_may_have_several_words(row):
    assert row(ingredients={"Knoblauch": "2 kleine Zehen"})["ingredients"] == ["2 kleine Zehen Knoblauch"]


def test_amounts_in_a_list_of_their_own(row):
    assert row(ingredients=["Milch", "Salz"], amounts=[1.125, None], units=["l", ""])["ingredients"] == [
        "1,125 l Milch",
        "Salz",
    ]


@pytest.mark.parametrize(
    "instructions",
    [
        "Würfeln. \n\r\nKochen.",
        "<p>Würfeln.</p><p>Kochen.</p>",
        ["Würfeln.", "", "Kochen."],
        "['Würfeln.', 'Kochen.']",
        [{"step": 1, "text": "Würfeln."}, {"number": 2, "step": "Kochen."}],
        [{"name": "Suppe", "steps": ["Würfeln.", "Kochen."]}],
        {"1": "Würfeln.", "2": "Kochen."},
        {"Zuerst": "Würfeln.", "Dann": "Kochen."},
    ],
)
def test_instructions_have_a_step_a_line(row, instructions):
    assert row(instructions=instructions)["instructions"] == "Würfeln.\nKochen."


def test_steps_under_unknown_keys_are_not_dropped_silently(read):
    result = read("r.jsonl", json_lines(SOUP, {**SOUP, "id": "2", "instructions": [{"tun": "Gut kochen."}]}))
    assert "line 2: a step has no `text`. Try --map 'instructions=instructions[].tun'" in result.problem


@pytest.mark.parametrize("instructions", ["", None, [], "NaN"])
def test_a_recipe_without_steps_lands(row, instructions):
    assert row(instructions=instructions)["instructions"] == ""


@pytest.mark.parametrize(
    ("column", "value", "field", "expected"),
    [
        ("Portionen", "für 4 Personen", "servings", 4),
        ("prepTime", "PT1H20M", "prep_minutes", 80),
        ("Koch-/Backzeit", "1 Std. 5 Min.", "cook_minutes", 65),
        ("time", 1700000000, "total_minutes", None),
        ("Bewertung", "4,5 von 5 Sternen", "rating", 4.5),
        ("rating", "4.5e+00", "rating", 4.5),
        ("rating", "04. Mai", "rating", None),
        ("rating", 0.0, "rating", None),
        ("rating", {"rating": 4.5, "numVotes": 12}, "rating_count", 12),
        ("Bewertungen", "1.250", "rating_count", 1250),
        ("Kategorie", "Suppe, Herbst", "categories", ["Suppe", "Herbst"]),
        ("Sprache", "Deutsch", "language", "de"),
        ("id", 12.0, "source_id", "12"),
        ("id", 0, "source_id", "0"),
        ("id", "007", "source_id", "007"),
        ("id", "NULL", "source_id", None),
        ("title", "Nan", "title", "Nan"),
        ("title", unicodedata.normalize("NFD", "\x1b[1mKäse\0"), "title", "Käse"),
    ],
)
def test_fields(row, column, value, field, expected):
    assert row(**{column: value})[field] == expected


URL = "https://www.chefkoch.de/rezepte/123/Suppe.html"


@pytest.mark.parametrize(
    ("fields", "flag", "recipe_id"),
    [
        ({}, None, "herbst:1"),
        ({"source": "oma"}, None, "oma:1"),
        ({"source": "oma"}, "opa", "opa:1"),
        ({"id": None}, None, "import:text-"),
        ({"id": None, "url": "https://example.org/suppe"}, None, "import:url-"),
        ({"id": None, "url": "https://example.org/"}, None, "import:text-"),
        ({"id": None, "url": "keine"}, None, "import:text-"),
        ({"id": None, "url": URL}, None, "chefkoch:123"),
        ({"id": None, "Quelle": URL}, None, "chefkoch:123"),
        ({"id": 123, "url": URL}, None, "chefkoch:123"),
        ({"url": URL}, None, "herbst:1"),
        ({"id": None, "url": URL}, "opa", "opa:url-"),
    ],
)
def test_identity(read, fields, flag, recipe_id):
    (row,) = read("herbst.jsonl", json_lines({**SOUP, **fields}), source=flag).rows
    assert row["recipe_id"].startswith(recipe_id)


def test_a_file_for_each_recipe_makes_no_source_for_each(read):
    assert read("suppe.json", dumps(SOUP, indent=2)).rows[0]["recipe_id"] == "import:1"


PARTS = [("0,5", "l", "Milch"), (200, "g", "Käse, gerieben"), (None, "", "Salz")]
AMOUNTS, UNITS, FOODS = map(list, zip(*PARTS, strict=True))


def as_objects(items):
    return [{"text": item} for item in items]


@pytest.mark.parametrize(
    "fields",
    [
        {"ingredients": as_objects(FOODS), "quantity": as_objects(AMOUNTS), "unit": as_objects(UNITS)},
        {"ingredients": "\n".join(FOODS), "Mengen": "0,5\n200\n", "Einheiten": "l\ng\n"},
        {"ingredients": {"name": FOODS, "amount": AMOUNTS, "unit": UNITS}},
        {"ingredients": LINES, "amounts": ["½", "200", ""]},
        {"ingredients": [{"name": food, "amount": amount, "Maß": unit} for amount, unit, food in PARTS]},
        {
            "ingredients": [
                {"food": food, "quantity": amount, "measure": unit} for amount, unit, food in PARTS
            ]
        },
        {"ingredients": "", "zutaten": LINES},
        {"ingredients": ["[Teig]", *LINES[:2], "## Würze", LINES[2]]},
    ],
)
def test_amounts_and_units_are_found_wherever_they_are(row, fields):
    assert row(**fields)["ingredients"] == LINES


@pytest.mark.parametrize("key", ["payload", "items", "Liste", "posten"])
def test_portions_beside_the_list_are_the_servings(row, key):
    landed = row(ingredients={"Portionen": 4, key: LINES})
    assert (landed["ingredients"], landed["ingredient_groups"], landed["servings"]) == (LINES, [], 4)


def test_ingredients_within_the_steps(read):
    steps = [{"name": "Teig", "text": "Rühren.", "Zutaten": LINES}, {"name": "Ofen", "text": "Backen."}]
    (row,) = read("r.json", dumps({"Titel": "Fladen", "Schritte": steps})).rows
    assert (row["title"], row["ingredients"], row["instructions"]) == ("Fladen", LINES, "Rühren.\nBacken.")


@pytest.mark.parametrize(
    ("fields", "day", "kcal"),
    [
        ({"Veröffentlicht am": "4. März 2021", "Kalorien (kcal)": "1.250"}, "2021-03-04", 1250),
        ({"published": True, "created_at": 1614852000, "Energie (kJ)": 1883}, "2021-03-04", 450),
        (
            {"date": {"$date": "2021-03-04T10:00:00Z"}, "nutrition": "{'calories': '450 kcal'}"},
            "2021-03-04",
            450,
        ),
        ({"Datum": "04/03/2021", "nutrition": {"calories": 97, "servingSize": "100 g"}}, None, None),
        ({"Datum": "31.02.2021", "kcal (100 g)": 97}, None, None),
    ],
)
def test_day_and_calories(row, fields, day, kcal):
    landed = row(**fields)
    assert (landed["published"], landed["kcal_per_serving"]) == (day, kcal)
