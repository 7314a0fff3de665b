"""Invented exports, with the keys and the folders that each app's own code writes or reads."""

import base64
import gzip
from textwrap import dedent

import pytest

from rezeptwerk.common.errors import InputError
from rezeptwerk.importing import apps
from tests.importing.support import dumps, json_lines, preview, write, zipped

LINES = ["250 g Quark", "2 Eier", "Salz"]
PARTS = [(250, "g", "Quark"), (2, None, "Eier"), (0, None, "Salz")]
STEPS = ["Alles verrühren.", "Taler braten."]
JPEG = b"\xff\xd8\xff\xe0" + bytes(60)
SCHEMA = {
    "@type": "Recipe",
    "name": "Taler",
    "recipeIngredient": ["## Teig", *LINES],
    "recipeInstructions": STEPS,
}


def named(name):
    return name and {"id": "7", "name": name}


def mealie(ingredients):
    return dumps(
        {
            "id": "a1",
            "user_id": "u",
            "name": "Taler",
            "slug": "taler",
            "image": "Xy3k",
            "recipe_servings": 4.0,
        }
        | {
            "recipe_yield": "",
            "perform_time": "20 Minuten",
            "nutrition": {"calories": "310", "fat_content": None},
        }
        | {"recipe_ingredient": ingredients, "recipe_instructions": [{"title": "", "text": s} for s in STEPS]}
    )


UNPARSED = [
    {"title": "Teig" if line == LINES[0] else None, "note": line, "unit": None, "food": None, "quantity": 1.0}
    for line in (*LINES, "")
]
PARSED = [
    {
        "title": "Teig" * (food == "Quark"),
        "note": "",
        "unit": named(unit),
        "food": named(food),
        "quantity": amount,
    }
    for amount, unit, food in PARTS
]
TANDOOR = {
    "name": "Taler",
    "steps": [
        {"name": "Vorbereiten", "instruction": "", "ingredients": []},
        {
            "name": "",
            "instruction": STEPS[0],
            "ingredients": [
                {"food": None, "unit": None, "amount": 0, "note": "Teig", "is_header": True},
                *(
                    {
                        "food": named(food),
                        "unit": named(unit),
                        "amount": f"{amount or 1:.16f}",
                        "no_amount": not amount,
                    }
                    for amount, unit, food in PARTS
                ),
            ],
        },
        {"name": "Braten", "instruction": STEPS[1], "ingredients": []},
    ],
    "waiting_time": 20,
    "servings": 4,
    "nutrition": {"calories": "310.0000000000000000"},
}
PAPRIKA = {
    "uid": "A-1",
    "name": "Taler",
    "ingredients": "\n".join(["Teig:", *LINES]),
    "directions": "\n\n".join(STEPS),
    "photo": "A.jpg",
    "photo_data": base64.b64encode(JPEG).decode(),
    "photos": [],
    "image_url": "https://kueche.example/taler.jpg",
}
COPY_ME_THAT = f"""<html><div class="recipe"><div id="name">Taler</div>
<img class="recipeImage" src="images/t.jpg">
<ul id="recipeIngredients"><div class="recipeIngredient_subheader">Teig</div>
<li class="recipeIngredient">{'</li><li class="recipeIngredient">'.join(LINES)}</li></ul>
<ol id="recipeInstructions"><div class="instruction_subheader">Los</div>
<li>{"</li><li>".join(STEPS)}</li></ol></div>"""
RECIPE_KEEPER = f"""<html><div class="recipe-details"><img src="images/t.jpg"><h2 itemprop="name">Taler</h2>
<div itemprop="recipeIngredients"><p><b>Teig</b></p><p>{"</p><p></p><p>".join(LINES)}</p></div>
<div itemprop="recipeDirections"><p>{"</p><p>".join(STEPS)}</p></div></div>"""
LAYER1 = {
    "id": "00aa",
    "title": "Taler",
    "partition": "val",
    "ingredients": [{"text": t} for t in ["[Teig]", *LINES]],
}
LAYERS = {
    "layer1.json": dumps([LAYER1 | {"instructions": [{"text": step} for step in STEPS]}]),
    "layer2.json": dumps(
        [{"id": "00aa", "images": [{"id": "3e2f01.jpg", "url": "http://kueche.example/t.jpg"}]}]
    ),
}
ROW = {"title": "Taler", "ingredients": {"Teig": LINES}, "steps": STEPS}
EXPORTS = {
    "Mealie": {"recipes/taler/taler.json": mealie(UNPARSED), "recipes/taler/images/original.webp": JPEG},
    "Mealie, one parsed recipe": {"taler.json": mealie(PARSED), "original.webp": JPEG},
    "Mealie, early": {"recipes/taler.json": mealie(UNPARSED), "images/taler.png": JPEG},
    "Nextcloud": {
        "Taler/recipe.json": dumps(SCHEMA | {"image": "https://kueche.example/t.jpg"}),
        "Taler/full.jpg": JPEG,
        "Taler/thumb.jpg": b"small",
    },
    "Tandoor": {"12.zip": zipped({"recipe.json": dumps(TANDOOR), "image.png": JPEG})},
    "Paprika": {"a.paprikarecipes": zipped({"Taler.paprikarecipe": gzip.compress(dumps(PAPRIKA).encode())})},
    "Copy Me That": {"recipes.html": COPY_ME_THAT, "images/t.jpg": JPEG},
    "Recipe Keeper": {"recipes.html": RECIPE_KEEPER, "images/t.jpg": JPEG},
    "Recipe1M": LAYERS | {"val/3/e/2/f/3e2f01.jpg": JPEG},
    "Recipe1M, in images": LAYERS | {"images/val/3/e/2/f/3e2f01.jpg": JPEG},
    "Hugging Face": {
        "train/metadata.jsonl": json_lines(
            ROW | {"file_name": "t.jpg", "image_url": "https://kueche.example/t"}
        ),
        "train/t.jpg": JPEG,
        "README.md": "# Rezepte",
    },
}


@pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)
def test_an_export_gives_its_recipe_with_its_photo(read, export):
    result = read("export.zip", zipped(export))
    (row,) = result.rows
    assert (row["title"], row["ingredients"], row["instructions"].splitlines()) == ("Taler", LINES, STEPS)
    assert row["ingredient_groups"] == ["Teig"] * 3
    summary = result.summary
    assert (summary.photos, summary.set_aside, summary.refusals) == (
        {None: 1},
        0,
        [],
    )


@pytest.mark.parametrize("content", [mealie(PARSED), dumps(TANDOOR)], ids=["Mealie", "Tandoor"])
def test_an_app_s_numbers(read, content):
    (row,) = read("r.json", content).rows
    assert (row["servings"], row["cook_minutes"], row["kcal_per_serving"]) == (4, 20, 310)


def test_paprika_s_further_photos(read):
    further = [{"filename": "B.jpg", "data": base64.b64encode(JPEG + b"2").decode()}]
    assert read("t.paprikarecipe", dumps(PAPRIKA | {"photos": further})).summary.photos[None] == 2


def test_a_photo_beside_several_recipes_is_nobody_s(tmp_path):
    write(tmp_path / "full.jpg", JPEG)
    for name in "ab":
        write(tmp_path / f"{name}.json", dumps(SCHEMA | {"name": name}))
    assert preview(tmp_path).summary.photos[None] == 0


def test_a_listed_photo_that_is_missing_is_counted(read):
    assert read("export.zip", zipped(LAYERS)).summary.photos == {"no such file": 1}


def test_chefkoch_s_api(read):
    lines = [
        {"name": food, "unit": unit or "", "amount": amount, "usageInfo": ""} for amount, unit, food in PARTS
    ]
    lines[0]["usageInfo"] = ", mager"
    record = {
        "id": "123",
        "title": "Taler",
        "ingredientsText": "",
        "instructions": "Braten.",
        "kCalories": 310,
    }
    record |= {
        "ingredientGroups": [{"header": "Teig:", "ingredients": lines}],
        "createdAt": "2021-03-04T23:00:00+01:00",
    }
    record |= {"siteUrl": "https://www.chefkoch.de/rezepte/123/Taler.html"}
    (row,) = read("r.json", dumps({"results": [{"recipe": record, "score": 1}]})).rows
    assert (row["recipe_id"], row["ingredients"]) == ("chefkoch:123", ["250 g Quark, mager", *LINES[1:]])
    assert (row["published"], row["kcal_per_serving"]) == ("2021-03-04", 310)


@pytest.mark.parametrize("month", ["May", 5])
def test_kaggle_s_day_in_three_columns(row, month):
    assert row(Day=3, Month=month, Year=2015)["published"] == "2015-05-03"


def test_mealie_s_backup_is_refused(read):
    with pytest.raises(InputError, match="backup of Mealie's database"):
        read(
            "database.json", dumps({"recipes": [{"name": "Taler"}], "recipes_ingredients": [{"note": "Ei"}]})
        )


def test_a_further_app_is_one_entry(read, tmp_path, monkeypatch):
    entry = eval(dedent(apps.__doc__.partition("::")[2]), vars(apps))
    monkeypatch.setattr(apps, "APPS", (*apps.APPS, entry))
    write(tmp_path / "7.jpg", JPEG)
    result = read("r.json", dumps({"gid": 7, "speise": {"name": "Taler"}, "teile": LINES}))
    assert (result.rows[0]["title"], result.rows[0]["ingredients"], result.summary.photos[None]) == (
        "Taler",
        LINES,
        1,
    )


def test_a_file_name_is_a_photo_only_if_it_looks_like_one(row):
    assert [photo["origin"] for photo in row(file_name="seite.html", image="a.jpg")["photos"]] == ["a.jpg"]


@pytest.mark.parametrize(
    ("more", "line"),
    [
        ({"original_text": "250 g guter Quark", "display": "250 g Quark"}, "250 g guter Quark"),
        ({"original_text": "500 g Quark", "display": "250 g Quark"}, "250 g Quark"),
        ({"original_text": "250 g Skyr"}, "250 g Quark"),
        ({"food": None, "referenced_recipe": {"name": "Sauerteig"}, "display": "250 g"}, "250 g Sauerteig"),
    ],
)
def test_a_line_is_what_mealie_shows_now(read, more, line):
    assert read("r.json", mealie([PARSED[0] | more])).rows[0]["ingredients"] == [line]


def test_tandoor_s_templates_are_filled_in_and_never_run(read):
    def with_step(text):
        return TANDOOR | {"steps": [TANDOOR["steps"][1] | {"instruction": text}]}

    known = (
        "{{ ingredients[1] }}, {{ingredients[2].food}} und {{ ingredients[3] }}{# oder #} {{ scale(2) }} Min."
    )
    result = read("r.jsonl", json_lines(with_step(known), with_step("{{ 7 * 7 }} Min.")))
    assert [row["instructions"] for row in result.rows] == ["250 g Quark, Eier und Salz 2 Min."]
    assert "unknown template {{ 7 * 7 }}" in result.problem


def test_kitchenowl_s_household_is_no_recipe(read):
    items = [{"name": food, "description": f"{amount or ''} {unit or ''}"} for amount, unit, food in PARTS]
    recipe = {"name": "Taler", "description": "\n".join(STEPS), "yields": 4, "items": items}
    (row,) = read("r.json", dumps({"name": "Küche", "items": [{"name": "Seife"}], "recipes": [recipe]})).rows
    assert (row["title"], row["ingredients"], row["instructions"].splitlines()) == ("Taler", LINES, STEPS)
