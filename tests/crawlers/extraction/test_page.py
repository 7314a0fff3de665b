import codecs
import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.crawlers.extraction.page import NoRecipeError, extract_recipe
from rezeptwerk.schemas.settings.crawl import MAX_PAGE_BYTES
from tests.crawlers.extraction.pages import (
    LINES,
    PHOTO,
    SHOWN,
    SOUP,
    STEPS,
    TITLE,
    URL,
    core,
    extract,
    items,
    page,
    soup,
)

FIRST, SECOND = STEPS
BROTH = soup(name="Brühe", recipeIngredient=["1 Bund Suppengrün"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("declared", [None, "utf-8", "iso-8859-1", "utf-16", "nonsense"])
def test_the_bytes_decide_the_charset(encoding, declared):
    body = page(soup(), head=f'<meta charset="{declared}">' if declared else "").encode(encoding)
    assert core(extract_recipe(body, URL, content_type=declared and f"text/html; charset={declared}")) == SOUP


def test_a_declared_legacy_charset_is_used():
    body = page(soup(name="Œufs für 5 €")).encode("iso-8859-15")
    assert extract_recipe(body, URL, content_type="text/html; charset=ISO-8859-15").title == "Œufs für 5 €"


def test_a_page_may_mix_utf8_and_windows_1252():
    body = codecs.BOM_UTF8 + page(soup()).encode().replace("Brühe".encode(), "Brühe".encode("cp1252"))
    assert core(extract_recipe(body, URL)) == SOUP


@pytest.mark.parametrize(
    "template",
    [
        "<SCRIPT TYPE='Application/LD+JSON; charset=utf-8'>{}</SCRIPT>",
        '<script type="application/ld&#x2B;json">{}</script>',
        '<?xml version="1.0" encoding="utf-8"?><html><script type=application/ld+json>{}</script></html>',
        '<html><body></body></html><script type="application/ld+json">{}</script>',
        '<script type="application/ld+json">{{"a": "</script><script type="application/ld+json">{}</script>',
        '<script type="application/json">{{"props": {{"schema": {}}}}}</script>',
        "<div>" * 500 + '<script type="application/ld+json">{}</script>',
    ],
    ids=range(7),
)
def test_where_the_script_may_stand(template):
    assert core(extract_recipe(template.format(json.dumps(soup())).encode(), URL)) == SOUP


@pytest.mark.parametrize(
    ("blocks", "body"),
    [
        ((BROTH, soup()), f"<h1>{TITLE}</h1>"),
        ((BROTH, soup(url=URL)), ""),
        (({"@type": "Recipe", "name": "Teaser", "image": "/teaser.jpg"}, soup()), ""),
        ((soup(recipeInstructions=None), soup(recipeIngredient=None)), ""),
        ((BROTH, {"@type": "WebPage", "mainEntity": soup()}), ""),
        ((BROTH, soup(**{"@id": "#r"}), {"@type": "WebPage", "mainEntity": {"@id": "#r"}}), ""),
    ],
)
def test_the_page_s_own_recipe_is_picked(blocks, body):
    assert core(extract(*blocks, body=body)) == SOUP


MICRODATA = f"""
<div itemscope itemtype="http://schema.org/Recipe">
  <p itemprop="author" itemscope><span itemprop="name">koch7</span></p>
  <h2 itemprop="name">{TITLE}</h2><img itemprop="image" src="data:," data-src="/fotos/suppe.jpg">
  {{}}
  <div itemscope itemtype="http://schema.org/Comment"><p itemprop="recipeInstructions">Lecker.</p></div>
</div>"""
ROWS = "".join(f'<li itemprop="recipeIngredient">{line}</li>' for line in LINES)
METHOD = f'<div itemprop="recipeInstructions">{FIRST}<br>{SECOND}</div>'


@pytest.mark.parametrize(
    "inner",
    [
        ROWS + METHOD,
        f"</div>{ROWS}{METHOD}",
        f'<ul itemprop="ingredients">{items(LINES)}</ul>{METHOD}',
        f'<ul itemprop="recipeIngredient">{ROWS}</ul>{METHOD}',
        '<table><tr itemprop="ingredients"><td>800</td><td>g</td><td><a>Kürbis</a></td></tr></table>'
        '<p itemprop="ingredients"><span>0,5 l</span><span>Brühe</span></p>'
        f'<meta itemprop="ingredients" content="Salz">{METHOD}',
        f'{ROWS}<div itemprop="recipeInstructions"><h3>Suppe</h3><span>1</span><p>{FIRST}</p>'
        f"<span>2</span><p>{SECOND}</p><h3>Tipp</h3><p>Mit Brot.</p></div>",
        ROWS
        + "".join(
            f'<li itemprop="recipeInstructions" itemscope><b itemprop="name">Los</b>'
            f'<p itemprop="text">{text}</p></li>'
            for text in STEPS
        ),
    ],
    ids=range(7),
)
def test_microdata(inner):
    assert core(extract(body=MICRODATA.format(inner))) == SOUP


def test_rdfa():
    body = MICRODATA.format(ROWS + METHOD).replace("itemprop", "property").replace("itemtype", "typeof")
    assert core(extract(body=body)) == SOUP


@pytest.mark.parametrize(
    "blocks",
    [
        (),
        (json.dumps(soup())[:150],),
        (soup(recipeIngredient=None),),
        (soup(recipeInstructions=[], name=None),),
    ],
)
def test_the_visible_recipe_fills_what_the_markup_lacks(blocks):
    body = SHOWN + "<p>Rezept drucken</p><h2>Kommentare</h2><ul><li>2 Mal gekocht.</li></ul>"
    assert core(extract(*blocks, body=body, head=f'<meta property="og:image" content="{PHOTO}">')) == SOUP


@pytest.mark.parametrize(
    ("name", "body", "title"),
    [
        ("Die beste Kürbissuppe | Küche", f"<h1>Menü</h1><h1>{TITLE}</h1>", TITLE),
        (f"{TITLE} von koch7", f"<h1>{TITLE}</h1>", TITLE),
        (TITLE, f"<h1>Herbst! Zeit für {TITLE}</h1>", TITLE),
        (TITLE, "<h1>Mein Kochblog</h1>", TITLE),
        ("Suppe mit Kürbis", "<h1>Kürbis satt</h1><h2>Suppe mit Kürbis</h2>", "Suppe mit Kürbis"),
    ],
)
def test_title(name, body, title):
    assert extract(soup(name=name), body=body).title == title


def test_the_page_gives_amounts_order_and_groups():
    body = (
        "<h2>Zutaten für 4 Personen</h2><h3>Suppe</h3><div>800 g</div><div>Kürbis</div>"
        "<div><span>0,5 l</span><span>Brühe</span></div><p><b>Würze</b></p><p>Salz</p>"
    )
    recipe = extract(soup(recipeIngredient=["Brühe", "Kürbis", "Salz"]), body=body)
    assert (recipe.ingredients, recipe.ingredient_groups) == (LINES, ("Suppe", "Suppe", "Würze"))
    assert recipe.servings == 4


def test_a_sentence_about_portions_gives_no_servings():
    body = "<p>Die Zutaten mischen.</p><p>1 Stück Ingwer</p><p>Den Teig in 6 Portionen teilen und backen.</p>"
    assert extract(soup(), body=body).servings is None


def test_a_list_that_is_run_together_is_split_as_shown():
    assert extract(soup(recipeIngredient=" ".join(LINES)), body=SHOWN).ingredients == LINES


def test_lines_with_the_same_words_keep_their_places():
    lines = ("400 ml Milch", "200 ml Milch (H-Milch)")
    assert extract(soup(recipeIngredient=lines), body=f"<h2>Zutaten</h2>{items(lines)}").ingredients == lines


def test_a_heading_among_the_stated_lines_is_no_food():
    recipe = extract(
        soup(recipeIngredient=["Einlage", *LINES]), body=f"<h2>Zutaten</h2><h3>Einlage</h3>{items(LINES)}"
    )
    assert (recipe.ingredients, recipe.ingredient_groups) == (LINES, ("Einlage",) * 3)


@pytest.mark.parametrize(
    "rows",
    [["400 g Kürbis", "2,5 dl Brühe", "Salz"], ["Salz", "800 g Kürbis"], ["Salz", "Werbung", *LINES[:2]]],
)
def test_a_scaled_or_partial_list_changes_nothing(rows):
    assert extract(soup(), body=f"<h2>Zutaten</h2>{items(rows)}").ingredients == LINES


@pytest.mark.parametrize(
    "stated", [FIRST + SECOND, f"{FIRST} {SECOND}", [FIRST, "Garen", SECOND], [f"1. {FIRST}", f"2. {SECOND}"]]
)
def test_steps_are_split_and_numbered_as_shown(stated):
    body = f"<h3>Den Kürbis</h3><p><b>1.</b> {FIRST}</p><h3>Garen</h3><p><b>2.</b> {SECOND}</p>"
    assert extract(soup(recipeInstructions=stated), body=body).instructions == STEPS


def test_numbers_that_the_author_typed_stay():
    typed = (f"1. {FIRST}", f"2. {SECOND}")
    assert extract(soup(recipeInstructions=typed), body=items(typed)).instructions == typed


@pytest.mark.parametrize(
    ("link", "url"),
    [
        ("/suppe#oben", "https://kueche.example/suppe"),
        ("https://kueche.example/", URL),
        ("javascript:x/y", URL),
    ],
)
def test_canonical_url(link, url):
    assert extract(soup(), head=f'<link rel="canonical" href="{link}">').url == url


def test_photos_resolve_against_the_base_element():
    assert extract(soup(image="suppe.jpg"), head='<base href="/fotos/">').images == (PHOTO,)


def test_a_paid_recipe_is_taken_only_if_the_page_shows_it():
    assert core(extract(soup(isAccessibleForFree="False"), body=SHOWN)) == SOUP
    with pytest.raises(NoRecipeError, match="paying members"):
        extract(soup(isAccessibleForFree=False), body=f"<p>{FIRST}</p>")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (gzip.compress(page(soup()).encode(), mtime=0), "not HTML"),
        (b" " * (MAX_PAGE_BYTES + 1), "limit of 32 MB"),
        (page(head='<meta http-equiv="refresh" content="1">'), "reloads itself"),
        (page(body='<div id="app"></div>'), "JavaScript"),
        (page(body=f"<h2>Zutaten</h2><ul>{items(LINES)}</ul>"), "no schema.org Recipe"),
        (page(json.dumps(soup())[:150]), "breaks off"),
        (page("[" * 100 + "]" * 100), "64 levels"),
        ("<div>" * 3000 + page(soup()), "nested too deep"),
        (page(soup(recipeIngredient=[])), "no ingredients"),
        (page([{"@type": "Recipe", "name": name} for name in "abc"]), "lists 3 recipes"),
    ],
    ids=range(11),
)
def test_no_recipe_names_page_and_cause(source, cause):
    with pytest.raises(NoRecipeError, match=f"{URL}: .*{cause}"):
        extract_recipe(source if isinstance(source, bytes) else source.encode(), URL)


def test_a_page_cut_anywhere_never_gives_part_of_a_recipe():
    body = page(soup(), body=SHOWN).encode()
    found = set()
    for length in range(len(body)):
        with suppress(NoRecipeError):
            found.add(core(extract_recipe(body[:length], URL)))
    assert found == {SOUP}


@given(st.data(), st.sampled_from([None, "chefkoch", "kochbar", "bettybossi", "fooby"]))
def test_damaged_pages_never_reach_the_last_resort(data, portal):
    body = data.draw(st.sampled_from([page(soup(), body=SHOWN), MICRODATA.format(ROWS + METHOD)])).encode()
    for _ in range(4):
        at = data.draw(st.integers(0, len(body)))
        body = body[:at] + data.draw(st.binary(max_size=4)) + body[at + data.draw(st.integers(0, 20)) :]
    try:
        outcome = extract_recipe(body, URL, portal=portal)
    except NoRecipeError as error:
        outcome = error
    assert getattr(outcome, "__cause__", None) is None
