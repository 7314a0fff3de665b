"""Markup that has less than the page shows, and pages without any."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.crawlers.extraction.pages import TITLE, extract, items, page, soup

LINES = ("800 g Kürbis, geschält", "1,5 l Brühe", "2 EL Öl (Raps, Olive)", "100 g Sahne", "Salz")
STEPS = ("Den Kürbis würfeln.", "In Öl andünsten und mit Brühe ablöschen.", "Mit der Sahne pürieren.")
SHARE = "<ul><li>Drucken</li><li>2 Kommentare</li></ul>"


def each(template, texts):
    return "".join(template.format(text, number) for number, text in enumerate(texts, 1))


LISTS = {
    "list": f"<h2>Zutaten</h2><ul>{items(LINES)}</ul>",
    "dish in the heading": f"<h2>{TITLE} – Die Zutaten</h2><ul>{each('<li><div>{}</div></li>', LINES)}</ul>",
    "table": f"<p>Zutaten für 4 Personen</p><table>{each('<tr><td>{}</td></tr>', LINES)}</table>",
    "breaks": f"<p>Zutaten :</p><p>{'<br>'.join(LINES)}</p>",
    "breaks after the heading": f"<p><b>Zutaten:</b><br>{'<br>'.join(LINES)}</p>",
    "boxes": f"<h2>Zutaten</h2><div>{each('<div>{}</div>', LINES)}</div>",
    "groups": f"<h2>Zutaten</h2><ul>{items(LINES[:3])}</ul><h3>Einlage</h3><ul>{items(LINES[3:])}</ul>",
}
METHODS = {
    "list": f"<h2>Zubereitung</h2><ol>{items(STEPS)}</ol>",
    "dish in the heading": f"<h2>{TITLE}: Die Zubereitung</h2><ul>{each('<li><p>{}</p></li>', STEPS)}</ul>",
    "own numbers": f"<h3>So wird es gemacht:</h3><ul>{each('<li><span>{1}</span>{0}</li>', STEPS)}</ul>",
    "paragraphs": f"<div><p>Zubereitung :</p><p>Arbeitszeit: ca. 1 Std.</p>{each('<p>{}</p>', STEPS)}</div>",
    "labels": f"<h2>Anleitung</h2>{each('<div><h4>Schritt {1}</h4><div>{0}</div></div>', STEPS)}",
}
FOOTERS = ["<div><p>Die Küchenstunde läuft jeden Samstag.</p></div>", "<p>Hinterlasse einen Kommentar!</p>"]


def marked(lines=LINES, steps=STEPS):
    return soup(recipeIngredient=list(lines), recipeInstructions=list(steps))


@pytest.mark.parametrize("shown", [*LISTS.values(), f"<ul>{items(LINES)}</ul>"], ids=[*LISTS, "no heading"])
@pytest.mark.parametrize(
    "stated", [LINES, LINES[:1], LINES[:3], (LINES[0], *LINES[2:]), ", ".join(LINES).split(",")]
)
def test_the_shown_ingredients_win_over_cut_or_split_markup(shown, stated):
    assert extract(marked(stated), body=shown + SHARE + METHODS["list"]).ingredients == LINES


@pytest.mark.parametrize(
    "after",
    [
        "<h3>Nährwerte</h3><ul><li>12 g Fett</li><li>8 g Eiweiß</li></ul>",
        "<h3>Zubehör:</h3><ul><li>1 Topf</li></ul>",
        f"<h3>Suppe</h3><ul>{items(line.replace('0', '5') for line in LINES)}</ul>",
        "<ul><li>1 Flasche Riesling</li></ul>",
    ],
)
def test_other_lists_are_no_ingredients(after):
    assert extract(marked(), body=LISTS["list"] + after).ingredients == LINES


def test_a_left_out_group_comes_with_its_heading():
    assert extract(marked(LINES[:3]), body=LISTS["groups"]).ingredient_groups == (
        *[None] * 3,
        *["Einlage"] * 2,
    )


def test_a_torn_number_or_bracket_is_rejoined_without_the_page():
    assert extract(marked(", ".join(LINES).split(","))).ingredients == LINES


@given(st.lists(st.sampled_from([*LINES, "0,25 l Wein", "2 Eier", "Mehl Type 405"]), min_size=2))
def test_whole_lines_are_never_joined(lines):
    assert extract(marked(lines)).ingredients == tuple(lines)


@pytest.mark.parametrize("shown", METHODS.values(), ids=METHODS)
@pytest.mark.parametrize(
    "stated",
    [STEPS, (), STEPS[:1], STEPS[:2], (STEPS[0], "In Öl andünsten und m..."), [" ".join(STEPS)[:45]]],
)
@pytest.mark.parametrize("footer", FOOTERS)
def test_the_shown_steps_win_over_cut_markup_and_end_with_their_list(shown, stated, footer):
    assert extract(marked(steps=stated), body=LISTS["list"] + shown + footer).instructions == STEPS


@pytest.mark.parametrize("lines", LISTS.values(), ids=LISTS)
@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_a_page_without_markup(lines, method):
    recipe = extract(body=f"<h1>{TITLE}</h1><p>Zubereitung: 20 Minuten</p>{lines}{method}{SHARE}")
    assert (recipe.title, recipe.ingredients, recipe.instructions) == (TITLE, LINES, STEPS)


@pytest.mark.parametrize("ending", [". :-)", " ;)", "! 😋", " 🎃❤️", ". :D", "…", '."', " <3"])
def test_a_step_may_end_in_a_smiley(ending):
    last = f"Dazu passt Brot{ending}"
    body = "<h2>Zubereitung</h2>" + each("<p>{}</p>", [*STEPS, last.replace("<", "&lt;")]) + "<p>Fertig</p>"
    assert extract(marked(steps=()), body=body).instructions == (*STEPS, last)


@pytest.mark.parametrize("between", ["", f"<h2>{TITLE}</h2>", "<p>Kürbis hat jetzt Saison.</p>"])
def test_steps_without_a_heading_follow_the_ingredients(between):
    intro = f"<h1>{TITLE}</h1><p>Mit Kürbis und Sahne den Herbst begrüßen.</p><ul>{items(LINES)}</ul>"
    body = f"<article>{intro}{between}{each('<p>{}</p>', STEPS)}</article>{FOOTERS[0]}"
    assert extract(marked(steps=()), body=body).instructions == STEPS


def test_other_text_is_not_taken_for_steps_and_the_lack_is_said(cli, tmp_path):
    body = f"<h1>{TITLE}</h1><ul>{items(LINES)}</ul><p>Jetzt anmelden und weiterlesen.</p>"
    (tmp_path / "page.html").write_text(page(marked(steps=()), body=body), "utf-8")
    outcome = cli("extract", tmp_path / "page.html")
    assert '"instructions": []' in outcome.out
    assert "no steps were found" in outcome.err


@pytest.mark.parametrize("heading", ["[{}]", "## {}", "[{}]:"])
def test_an_app_s_headings_are_neither_lines_nor_steps(heading):
    recipe = extract(marked([heading.format("Teil 1"), *LINES], [heading.format("Suppe"), *STEPS]))
    assert (recipe.ingredients, recipe.ingredient_groups, recipe.instructions) == (
        LINES,
        ("Teil 1",) * 5,
        STEPS,
    )


@pytest.mark.parametrize(
    ("stated", "step"),
    [
        ("5 Min./100°C/\ue003/Stufe \ue002 garen.", "5 Min./100°C/Linkslauf/Sanftrührstufe garen."),
        ("Teig \ue001/2 Min. kneten.", "Teigstufe/2 Min. kneten."),
        ("\ue003 Gut rühren.", "Gut rühren."),
    ],
)
def test_the_thermomix_s_signs_become_words(stated, step):
    assert extract(marked(steps=[stated])).instructions == (step,)


@pytest.mark.parametrize(
    ("paths", "kept"),
    [
        (["2024/03/suppe.jpg", "crops/512/suppe-660x495-f50_50.jpg", "crops/512/suppe-660x371-c.jpg"], 1),
        (["suppe-1200x900-c-center.jpg", "suppe-1200x1200-c-center.jpg"], 1),
        (["17/suppe-800x600.jpg", "18/suppe-800x600.jpg"], 2),
        (["suppe-800x600-1.jpg", "suppe-800x600-2.jpg"], 2),
    ],
)
def test_crops_are_one_photo(paths, kept):
    urls = [f"https://kueche.example/{path}" for path in paths]
    assert extract(soup(image=urls)).images == tuple(urls[:kept])
