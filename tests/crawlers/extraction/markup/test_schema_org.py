import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.crawlers.extraction.markup.schema_org import recipes_in
from tests.crawlers.extraction.pages import LINES, PHOTO, SOUP, STEPS, TITLE, URL, core, soup

FIRST, SECOND = STEPS


def read(document):
    (recipe,) = recipes_in(document, URL)
    return recipe


def step(text, **more):
    return {"@type": "HowToStep", "text": text, **more}


@pytest.mark.parametrize(
    "document",
    [
        [[soup()]],
        {"@graph": [{"@type": "WebSite", "name": "Küche"}, soup()]},
        {"@type": "WebPage", "mainEntity": soup()},
        {"@type": "ItemList", "itemListElement": [{"@type": "ListItem", "item": soup()}]},
        [{"@type": "WebPage", "mainEntity": {"@type": "Recipe", "@id": "#r"}}, soup(**{"@id": "#r"})],
        [soup(**{"@id": "#r", "image": None}), {"@type": "Recipe", "@id": "#r", "image": PHOTO}],
        soup(**{"@type": ["NewsArticle", "Recipe"]}),
        soup(**{"@type": "http://schema.org/Recipe"}),
        soup(**{"@type": "recipe"}),
        soup(**{"@type": None}),
        {
            key if "@" in key else f"schema:{key}": value
            for key, value in soup(**{"@type": "schema:Recipe"}).items()
        },
        {key if "@" in key else f"http://schema.org/{key}": value for key, value in soup().items()},
        soup(name=[{"@language": "en", "@value": "Soup"}, {"@language": "de", "@value": TITLE}]),
        soup(name={"fr": "Soupe", "de": TITLE}),
        soup(name=None, headline=TITLE),
        soup(recipeIngredient=None, recipe_ingredient=list(LINES)),
        {"@type": "Recipe", "name": TITLE, "author": soup(**{"@type": "Person", "name": "koch7"})},
        soup(recipeIngredient=[], ingredients=list(LINES)),
        soup(isBasedOn={"@type": "Recipe", "name": "Brühe"}),
    ],
)
def test_where_the_recipe_may_stand(document):
    assert core(read(document)) == SOUP


@pytest.mark.parametrize(
    "name",
    [
        "K&uuml;rbissuppe",
        "K&amp;uuml;rbissuppe",
        "K&#xFC;rbissuppe",
        "K\\u00fcrbissuppe",
        "KÃ¼rbissuppe",
        "Ku\u0308rbis\xadsuppe",
        "<b>Kürbis</b>suppe",
        "&lt;p&gt;Kürbissuppe&lt;/p&gt;",
    ],
)
def test_text_is_decoded(name):
    assert read(soup(name=name)).title == TITLE


@pytest.mark.parametrize("read_as", ["latin-1", "cp1252"])
@pytest.mark.parametrize("name", ["⅓ Hahn", "Œufs", "Öl – süß", "Pâté à la crème"])
def test_mojibake_is_repaired(name, read_as):
    assert read(soup(name=name.encode().decode(read_as))).title == name


@pytest.mark.parametrize("name", ["Brot <5 Min.", "Salz&not", "Brei <süß> & gut", "Pâté à la crème"])
def test_plain_text_stays(name):
    assert read(soup(name=name)).title == name


@pytest.mark.parametrize(
    "value",
    [
        "\r\n".join(LINES),
        "<br />".join(LINES),
        "<ul><li>800 g <a href='/k'>Kürbis</a></li><li>0,5 l Brühe</li><li>Salz</li></ul>",
        ", ".join(LINES),
        [[LINES[0]], [list(LINES[1:])]],
        [None, "", *LINES, " ", False],
        ["800,00 g  Kürbis ", "• 0,50 l Brühe", "0  Salz"],
        ["800 g\n    Kürbis", *LINES[1:]],
        [LINES[0], "0,5 l Brühe\n", "Salz"],
        ["\n".join(LINES[:2]), "Salz"],
        json.dumps(LINES),
        json.dumps(LINES, indent=1),
        repr(list(LINES)),
        " | ".join(LINES),
        [*LINES, "[object Object]", "undefined"],
        [[800, "g", "Kürbis"], ["0,5 l", "Brühe"], [None, "", "Salz"]],
        [{"menge": 800, "einheit": "g", "zutat": "Kürbis"}, *LINES[1:]],
        {"@list": list(LINES)},
        {"0": LINES[0], "2": LINES[1], "3": LINES[2]},
        {"@type": "ItemList", "itemListElement": [{"@type": "ListItem", "name": line} for line in LINES]},
        [
            {"@type": "PropertyValue", "value": 800, "unitCode": "GRM", "name": "Kürbis"},
            {"@type": "HowToSupply", "name": "Brühe", "requiredQuantity": {"value": "0,5", "unitText": "l"}},
            {"amount": 0, "unit": None, "name": "Salz"},
        ],
        [{"Kürbis": "800 g", "Brühe": "0,5 l"}, "Salz"],
    ],
)
def test_shapes_of_ingredients(value):
    recipe = read(soup(recipeIngredient=value))
    assert (recipe.ingredients, recipe.ingredient_groups) == (LINES, ())


@pytest.mark.parametrize(
    "line", ["1 Zwiebel, gehackt", "Salz, Pfeffer", "1.000 g Mehl", "1 Dose Mais (400 g, 285 g netto)"]
)
def test_one_line_stays_one(line):
    assert read(soup(recipeIngredient=line)).ingredients == (line,)


@pytest.mark.parametrize("line", ["Honig ODER:", "½ TL Harissa:", "Für die Form etwas Butter"])
def test_a_food_that_looks_like_a_heading_stays(line):
    assert read(soup(recipeIngredient=[line, "Salz"])).ingredients == (line, "Salz")


def test_a_line_break_inside_an_entry_starts_no_line():
    assert read(soup(recipeIngredient=["1 kg Mehl\nType 405", "Salz"])).ingredients[0] == "1 kg Mehl Type 405"


@pytest.mark.parametrize(
    "value",
    [
        ["Suppe:", *LINES[:2], "--- Würze ---", "Salz"],
        {"Suppe": "800 g Kürbis, 0,5 l Brühe", "Würze": "Salz"},
        [{"Suppe:": "800 g Kürbis, 0,5 l Brühe"}, {"Würze": ["Salz"]}],
        [{"name": "Suppe", "itemListElement": list(LINES[:2])}, {"name": "Würze", "ingredients": ["Salz"]}],
    ],
)
def test_headings_become_groups(value):
    recipe = read(soup(recipeIngredient=value))
    assert (recipe.ingredients, recipe.ingredient_groups) == (LINES, ("Suppe", "Suppe", "Würze"))


@pytest.mark.parametrize(
    "value",
    [
        list(STEPS),
        [[FIRST], [[SECOND]]],
        f"{FIRST}\r\n\r\nIn der Brühe\r\ngaren und pürieren.",
        f"{FIRST}\nIn der Brühe\ngaren und pürieren.",
        f"{FIRST}\\n{SECOND}",
        f"{FIRST}<br>{SECOND}",
        f"{FIRST},{SECOND}",
        [*STEPS, "null"],
        f"<h3>Suppe</h3><ol><li>{FIRST}</li><li><p>{SECOND}</p></li></ol>",
        f"1. {FIRST} 2. {SECOND}",
        [f"Schritt 1: {FIRST}", f"Schritt 2: {SECOND}"],
        ["Für die Suppe:", "Schritt 1", FIRST, "", "2.", SECOND],
        step(f"{FIRST}\n\n{SECOND}"),
        [step(FIRST, name="Schneiden"), step("In der Brühe\ngaren und pürieren.", name=2)],
        [step("", name=FIRST), {"@type": "HowToStep", "name": "Schritt 2", "description": SECOND}],
        [step(SECOND, position="10"), step(FIRST, position=9)],
        [step(FIRST), {"@type": "HowToTip", "text": "Mit Brot."}, step(SECOND)],
        [step(FIRST), {"@type": "HowToSection", "name": "Garen", "itemListElement": step(SECOND)}],
        [{"@type": "HowToSection", "name": "Leer", "itemListElement": []}, *STEPS],
        {
            "@type": "ItemList",
            "itemListElement": [{"@type": "ListItem", "item": step(text)} for text in STEPS],
        },
        [
            {"@type": "HowToStep", "itemListElement": [{"@type": "HowToDirection", "text": text}]}
            for text in STEPS
        ],
        {"1": step(FIRST), "2": step(SECOND)},
    ],
)
def test_shapes_of_steps(value):
    assert read(soup(recipeInstructions=value)).instructions == STEPS


def test_a_number_inside_a_sentence_starts_no_step():
    text = "Auf der 2. Schiene backen. 1. Blech wenden."
    assert read(soup(recipeInstructions=text)).instructions == (text,)


def test_references_resolve_and_cycles_end():
    graph = [
        soup(
            image={"@id": "#photo"}, recipeInstructions={"@id": "#all"}, recipeIngredient=[{"@id": "#list"}]
        ),
        {"@id": URL + "#photo", "@type": "ImageObject", "contentUrl": "/fotos/suppe.jpg", "url": "/galerie"},
        {"@id": "#all", "itemListElement": [{"@id": "#all"}, "#one", {"@id": "#gone"}, step(SECOND)]},
        {"@id": "#list", "itemListElement": [*LINES, {"@id": "#list"}]},
        {"@id": "#one", **step(FIRST)},
    ]
    assert core(read({"@graph": graph})) == SOUP


def test_references_that_double_at_each_level_are_read_once():
    chain = [{"@id": f"#{n}", "itemListElement": [{"@id": f"#{n + 1}"}] * 2} for n in range(2000)]
    assert read([soup(recipeInstructions=[{"@id": "#0"}, *STEPS]), *chain]).instructions == STEPS


@pytest.mark.parametrize(
    "value",
    [
        "../fotos/suppe.jpg",
        "//kueche.example/fotos/suppe.jpg",
        {"@type": "ImageObject", "url": [PHOTO, PHOTO + "?w=700"]},
        {"@id": PHOTO},
        {"url": {"@id": PHOTO}},
        {"1": PHOTO},
        f'<img alt="" src="{PHOTO}">',
        "https://kueche.example" + PHOTO,
        PHOTO.replace("/", "\\/"),
        PHOTO.replace("/", "&#x2F;"),
        ["/fotos/suppe-150x150.jpg", PHOTO, "/fotos/suppe-scaled.jpg", "/fotos/16x9/suppe.webp"],
        [{"url": "/klein/suppe.jpg", "width": "200"}, {"url": PHOTO, "width": 1200}],
        ["", "data:image/gif;base64,R0lG", "file:///suppe.jpg", "http://[", {"@id": URL + "#photo"}, PHOTO],
        ["/static/recipe-nopicture.jpg", "/static/logo.png", PHOTO],
    ],
)
def test_one_useful_url_for_a_photo(value):
    assert read(soup(image=value)).images == (PHOTO,)


@pytest.mark.parametrize(
    "paths",
    [
        ("suppe-1.jpg", "suppe-2.jpg"),
        ("17/suppe.jpg", "18/suppe.jpg"),
        ("bild?id=1", "bild?id=2"),
        ("a/image.jpg", "b/image.jpg"),
        ("cappuccino-photo.jpg",),
    ],
)
def test_different_photos_are_all_kept(paths):
    urls = tuple(f"https://kueche.example/{path}" for path in paths)
    assert read(soup(image=list(urls))).images == urls


@pytest.mark.parametrize(
    ("name", "author", "title"),
    [
        ("Suppe von der Rübe von koch.7", "koch.7", "Suppe von der Rübe"),
        ("Suppe - von Koch 7 | Küche", [{"@type": "Person", "name": "koch 7"}], "Suppe"),
        ("Suppe (von koch7)", "koch7", "Suppe"),
        ("Suppe - von koch7", None, "Suppe"),
        ("Suppe - von gestern", "koch7", "Suppe - von gestern"),
        ("Suppe von gestern", None, "Suppe von gestern"),
        ("Brei mit Zimt", "Zimt", "Brei mit Zimt"),
    ],
)
def test_bylines_are_dropped(name, author, title):
    assert read(soup(name=name, author=author)).title == title


def test_signatures_and_categories_name_no_author():
    steps = [FIRST, f"{SECOND} LG, eure koch7!"]
    recipe = read(soup(author="koch7", recipeInstructions=steps, recipeCategory="Suppen, koch7"))
    assert (recipe.instructions, recipe.categories) == (STEPS, ("Suppen",))


def test_details_reach_the_raw_recipe():
    details = soup(
        recipeYield={"@type": "QuantitativeValue", "value": 4},
        prepTime="PT15M",
        cookTime={"@type": "Duration", "minValue": "PT30M"},
        totalTime="1 Std.",
        recipeCategory=["Suppen", "Herbst", "Suppen"],
        aggregateRating={"ratingValue": "4,5", "reviewCount": "1.200"},
        inLanguage="de-CH",
    )
    raw = read(details).to_raw("kueche", "7", ())
    assert (raw.recipe_id, raw.url, raw.instructions) == ("kueche:7", URL, f"{FIRST}\n{SECOND}")
    assert (raw.servings, raw.prep_minutes, raw.cook_minutes, raw.total_minutes) == (4, 15, 30, 60)
    assert (raw.categories, raw.rating, raw.rating_count, raw.language) == (
        ("Suppen", "Herbst"),
        4.5,
        1200,
        "de",
    )


KEYS = st.sampled_from(
    [
        *soup(),
        "@id",
        "@value",
        "author",
        "url",
        "text",
        "item",
        "itemListElement",
        "value",
        "position",
        "aggregateRating",
        "recipeYield",
        "totalTime",
    ]
)
LEAVES = st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=12) | st.just("#a")
NODES = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4)
)


@given(st.dictionaries(KEYS, NODES, max_size=6))
def test_any_json_gives_clean_lines(changes):
    for recipe in recipes_in(soup(**changes), URL):
        assert all(
            line and line == " ".join(line.split()) for line in recipe.ingredients + recipe.instructions
        )
        assert len(recipe.ingredient_groups) in (0, len(recipe.ingredients))
        assert all(url.startswith(("http://", "https://")) for url in recipe.images)
