"""Layouts of real sites in which the markup is missing or incomplete, each in several forms."""

import pytest

from tests.crawlers.extraction.pages import LINES, STEPS, TITLE, extract, items, soup

CARDS = [
    "<div><span>1 kg Feldgold</span><form><button>Kaufen</button></form><span>2,49 €</span></div>",
    "<div><h4>Feldgold Kürbis</h4><div>1000 g</div><div><strong>CHF 3.20</strong></div></div>",
    "<div><div><p>Feldgold</p><p>500 g Beutel</p></div><p>Art.-Nr. 17</p></div>",
]
ROWS = [
    ("<div>{}</div>", "<div>{amount} {food}{card}</div>"),
    ("<div>{}</div>", "<div><div>{amount}</div><div>{food}</div>{card}</div>"),
    ("<ul>{}</ul>", "<li>{amount} {food}{card}</li>"),
]
FOODS = [("800 g", "Kürbis"), ("2", "Zwiebeln"), ("1 l", "Brühe"), ("1 EL", "Öl"), ("200 ml", "Sahne")]
LIST = f"<h3>Zutaten</h3><ul>{items(LINES)}</ul>"
NAME_ONLY = soup(recipeIngredient=None, recipeInstructions=None)


@pytest.mark.parametrize("card", CARDS)
@pytest.mark.parametrize(("frame", "row"), ROWS)
@pytest.mark.parametrize("own", [{0}, {0, 1}, {2, 4}])
def test_a_shop_s_own_products_are_taken_from_the_page_without_their_cards(card, frame, row, own):
    rows = "".join(row.format(amount=a, food=f, card=card * (n in own)) for n, (a, f) in enumerate(FOODS))
    lines = [" ".join(food) for food in FOODS]
    stated = [line for number, line in enumerate(lines) if number not in own]

    recipe = extract(soup(recipeIngredient=stated), body=f"<h2>Zutaten</h2>{frame.format(rows)}")

    assert (list(recipe.ingredients), recipe.ingredient_groups) == (lines, ())


@pytest.mark.parametrize(
    "heading",
    ["<b>Suppe<br></b>", "<br><b><br>Suppe</b><br>", "<b><strong><span>Suppe<br> <br></span></strong></b>"],
)
def test_a_bold_heading_is_no_step_wherever_its_line_breaks_lie(heading):
    body = f"{LIST}<h3>Zubereitung</h3><div>{STEPS[0]}<br>{heading}{STEPS[1]}</div>"
    marked = body.replace("<div>", '<div itemprop="recipeInstructions">')

    assert (
        extract(body=f'<main itemscope itemtype="https://schema.org/Recipe">{marked}').instructions == STEPS
    )


@pytest.mark.parametrize(
    "step",
    [
        "<div><h2>Schritt {n}</h2></div><div><h4>Los</h4><p>{text}</p></div>",
        "<h3>{n}. Schritt</h3><p>{text}</p>",
        "<section><h3>Schritt {n}: Kochen</h3><p>{text}</p></section>",
        "<p><b>Schritt {n}</b></p><p>{text}</p>",
        "<div><div>{n}</div><p>{text}</p></div>",
        "<p>{n}. {text}</p>",
    ],
)
@pytest.mark.parametrize("markup", [[], [NAME_ONLY]])
def test_steps_are_found_by_their_numbers(step, markup):
    steps = "".join(step.format(n=n, text=text) for n, text in enumerate(STEPS, 1))
    found = extract(*markup, body=f"<h1>{TITLE}</h1><p>Gut im Herbst.</p>{steps}{LIST}<p>Danke.</p>")

    assert ([text.lstrip("12. ") for text in found.instructions], found.ingredients) == (list(STEPS), LINES)


@pytest.mark.parametrize("heading", ["Zutatenübersicht", "Zutaten im Überblick", "Gesamtzutaten"])
@pytest.mark.parametrize("steps", ["<div><div>1</div><p>{}</p></div>", "<ol><li>{}</li></ol>"])
def test_a_bread_in_stages_gives_its_overview_and_all_steps(heading, steps):
    def table(foods):
        cells = (f"<tr><td>{amount}</td><td>{food}</td><td>12,5 %</td></tr>" for amount, food in foods)
        return f"<table>{''.join(cells)}</table>"

    stages = [("Vorteig", FOODS[:2], STEPS[0]), ("Hauptteig", FOODS[2:], STEPS[1])]
    body = "".join(f"<h4>{name}</h4>{table(foods)}{steps.format(text)}" for name, foods, text in stages)

    recipe = extract(body=f"<h1>Brot</h1><h4>{heading}</h4>{table(FOODS)}{body}")

    assert list(recipe.ingredients) == [" ".join(food) for food in FOODS]
    assert (recipe.ingredient_groups, recipe.instructions) == ((), STEPS)


def test_a_food_keeps_its_own_percentage():
    lines = ("200 g Sahne 30 %", "250 g Quark 40 %", "2 Eier")
    body = f"<h3>Zutaten</h3><ul>{items(lines)}</ul><h3>Zubereitung</h3><ol>{items(STEPS)}</ol>"

    assert extract(body=body).ingredients == lines


def test_a_saved_page_without_an_address_gets_its_portal_s_rules():
    crops = [f"https://www.bettybossi.ch/rdbimg/bb_a_0001a/bb_a_0001a_r01_v00{n}_x0010.jpg" for n in (5, 4)]

    assert extract(soup(image=crops), url="").images == (crops[0],)


@pytest.mark.parametrize(
    "stated",
    [
        [f"{number}\n{step}" for number, step in enumerate(STEPS, 1)],
        f"<dl><dt>1.</dt><dd>{STEPS[0]}</dd><dt>2.</dt><dd>{STEPS[1]}</dd></dl>",
    ],
)
def test_a_step_s_number_on_a_line_of_its_own_is_dropped(stated):
    assert extract(soup(recipeInstructions=stated)).instructions == STEPS
