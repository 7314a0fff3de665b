import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.cleaning.text.steps import list_steps

KNEAD = "Mehl, Butter und Zucker in einer großen Schüssel zu einem glatten Teig verkneten."
BAKE = "Den Teig im Ofen goldbraun backen."


def test_a_long_paragraph_is_split_where_a_new_action_starts():
    first = f"{KNEAD} Dabei ca. 2 EL Wasser zugeben, z. B. Eiswasser."
    second = f"In der Zwischenzeit die Äpfel schälen, entkernen und in dünne Spalten schneiden. {KNEAD}"
    third = f"Anschließend die Äpfel auf dem Teig verteilen und mit Zimt bestreuen. {BAKE}"
    assert list_steps(f"{first} {second} {third}") == [first, second, third]


@pytest.mark.parametrize(
    "rest",
    [
        "\nTipp: Mit Sahne servieren.",
        " Mein Tipp: Mit Sahne servieren. Reste einfrieren.",
        "\nAnmerkungen:\nReste einfrieren.\nKalt essen.",
        "\nVariante: Birnen nehmen.",
        " Dazu passt Eis.",
        "\nErgibt 12 Stück.\n100 g haben 250 kcal.",
        "\nWer mag, kann auch Birnen nehmen.\nDas Rezept ist von meiner Oma.",
        "\nAuch bei Kindern sehr beliebt!",
        "\nZubereitungszeit: 30 Minuten",
        "\n-----\n3.",
    ],
)
def test_tips_notes_and_lines_without_a_word_are_no_steps(rest):
    assert list_steps(f"{KNEAD}\n{BAKE}{rest}") == [KNEAD, BAKE]


def test_the_steps_go_on_after_an_early_tip():
    assert list_steps(f"{BAKE}\nTipp:\nKalt arbeiten.\n{KNEAD}\n{BAKE}") == [BAKE, KNEAD, BAKE]


@pytest.mark.parametrize(
    "text",
    [
        f"{KNEAD}\nDer Kuchen ist fertig, wenn er braun ist.",
        f"{KNEAD}\nIch backe ihn 20 Minuten.",
        "Ich knete den Teig.\nIch rolle ihn aus.\nIch backe ihn.",
        f"Variante 1: {KNEAD}\n{BAKE}",
        f"{KNEAD}\nAm Ende mit Salz (der Speck ist salzig) abschmecken. Ich mag Maggi dazu.",
        "Zuerst würze ich das Fleisch, um es zu braten.\nIst es gar, nehme ich es heraus.",
        f"{KNEAD}\nDie Nudeln abgießen sobald sie weich sind und mit der Soße mischen.",
        f"{KNEAD}\nIst der Guss fest, kann der Ring weg. Die Mandeln werden an den Rand gedrückt.",
        "Tipp: Alles mischen.",
    ],
)
def test_what_tells_the_cook_what_to_do_stays_a_step(text):
    assert list_steps(text) == text.split("\n")


@given(
    st.lists(st.sampled_from([KNEAD, BAKE, "Nun rühren.", "Dabei 5 Min. warten."]), min_size=1, max_size=40)
)
def test_splitting_loses_nothing_and_leaves_no_long_step(sentences):
    steps = list_steps(" ".join(sentences))
    assert " ".join(steps) == " ".join(sentences)
    assert max(map(len, steps)) <= 500
