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
        "\nMein Tipp fürs Aufbewahren: Den Kuchen in Folie wickeln.",
        " Mein Tipp: Mit Sahne servieren. Reste einfrieren.",
        "\nAnmerkungen:\nReste einfrieren.\nKalt essen.",
        "\nAnmerkungen und Tipps: Reste einfrieren.\nKalt essen.",
        "\nVariante: Birnen nehmen.",
        " Dazu passt Eis.",
        "\nErgibt 12 Stück.\n100 g haben 250 kcal.",
        "\nWer mag, kann auch Birnen nehmen.\nDas Rezept ist von meiner Oma.",
        "\nAuch bei Kindern sehr beliebt!",
        "\nWem Chili zu scharf ist, nimmt eine Paprika und würzt mit Pfeffer nach.",
        "\nWer es nicht so süß mag, sollte mit dem Zucker vorsichtig sein.",
        "\nAlternativ zum Quark nimmt man 50 g Joghurt, mit 1 TL Öl vermischt.",
        "\nZutatenmenge für ein großes Blech.",
        "\nZubereitungszeit: 30 Minuten",
        "\n-----\n3.",
    ],
)
def test_tips_notes_and_lines_without_a_word_are_no_steps(rest):
    assert list_steps(f"{KNEAD}\n{BAKE}{rest}") == [KNEAD, BAKE]


def test_the_steps_go_on_after_an_early_tip():
    assert list_steps(f"{KNEAD}\nOptional:\n{BAKE}") == [KNEAD, f"Optional: {BAKE}"]
    assert list_steps(f"Füllung (schon am Vortag in Ruhe vorbereiten):\n{KNEAD}") == [KNEAD]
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


@pytest.mark.parametrize(
    "remark",
    [
        "Für ca. 40 Stück.",
        "In einer Dose etwa 2 Wochen haltbar.",
        "Man kann auch 200 g gemahlene Mandeln verwenden, sollte dann aber mehr Milch zugeben.",
        "Dazu wird Reis serviert.",
        "Dazu Brot.",
        "Für Kinder den Rum weglassen.",
        "Wer keinen Zimt mag, lässt ihn weg.",
        "Kann eine Woche im Keller gelagert werden.",
        "Vorbereitung: 15 Minuten Garen: 40 Minuten",
        "Als Beilage einen Salat reichen.",
        "Birnen enthalten viel Wasser. Sie wachsen bei uns am Haus.",
        "Die Suppe lässt sich gut am Vortag kochen. Dann ist sie würziger.",
        "Ein schlichter Sonntagskuchen.",
        "Die Paste bekommt man im Asialaden.",
        "Das Rezept stammt von meiner Großmutter. Dort wurde der Kuchen früher im Holzofen gebacken.",
    ],
)
def test_an_unlabelled_remark_after_the_method_is_no_step(remark):
    assert list_steps(f"{KNEAD}\n{BAKE}\n{remark}") == [KNEAD, BAKE]


@pytest.mark.parametrize(
    "story", ["Für 12 Muffins.", "Hermann ist ein Sauerteig.", "Ich habe ihn oft zu Silvester gemacht."]
)
def test_a_story_before_the_method_is_no_step(story):
    assert list_steps(f"{story}\n{KNEAD}\n{BAKE}") == [KNEAD, BAKE]


@pytest.mark.parametrize(
    "step",
    [
        "Ich habe eine Maschine dafür benutzt. Das Salz darin auflösen.",
        "Dieses Gericht mit einem Spritzer Zitronensaft abrunden.",
        "Wenn das Fleisch gar ist, gibt man Sahne dazu, rührt gut durch und schmeckt mit Salz ab.",
        "Bei diesem Rezept muss der Teig über Nacht ruhen.",
        "Hier entsteht eine leckere Creme. Dazu wird die Schokolade mit Sahne übergossen.",
        "Dann können die Waffeln auch schon gebacken werden.",
        "Bei der Mengenangabe Tasse ist eine Kaffeetasse gemeint.",
        "Jeder bekommt ein Viertel, angerichtet auf der warmen Sauce.",
        "Öffne 2 Dosen Bohnen.",
        "Die Rolle kommt für 20 Minuten in den Ofen.",
        "Das Püree durch die Presse.",
        "Er ist perfekt, wenn er federt.",
        "Wenn sie braun sind auf ein Gitter legen",
        "DEN TEIG NICHT KNETEN!",
        "Der Rand kann auch mit Mandeln verziert werden.",
    ],
)
def test_a_step_that_sounds_like_a_remark_stays(step):
    assert list_steps(f"{step}\n{KNEAD}\n{BAKE}") == [step, KNEAD, BAKE]
    assert list_steps(f"{KNEAD}\n{BAKE}\n{step}\nFür 8 Stück.") == [KNEAD, BAKE, step]


def test_a_sentence_of_opinion_amid_the_method_is_no_step():
    assert list_steps(f"{KNEAD}\nDer Teig ist bei uns sehr beliebt.\n{BAKE}") == [KNEAD, BAKE]


@pytest.mark.parametrize("offer", ["Wer mag, kann noch Rosinen zugeben.", "Dazu die Rosinen reichen."])
@pytest.mark.parametrize("gap", ["\n", " "])
def test_an_offer_stays_if_it_is_the_first_use_of_a_listed_food(offer, gap):
    text = f"{KNEAD}\n{BAKE}{gap}{offer}"
    assert list_steps(text, ["200 g Mehl", "2 EL Rosinen, gewaschen"])[-1].endswith(offer)
    assert list_steps(f"{KNEAD}\n{BAKE}\n{offer}", ["200 g Mehl"]) == [KNEAD, BAKE]


def test_the_items_of_a_list_are_no_steps_of_their_own():
    start = "Für den Guss in einer kleinen Schüssel verrühren:"
    text = f"{KNEAD}\nSauce Vanille\n{start}\n100 g Puderzucker\n2 EL Rum\n2 EL Wasser zugeben\n{BAKE}"
    assert list_steps(text) == [KNEAD, f"{start} 100 g Puderzucker, 2 EL Rum", "2 EL Wasser zugeben", BAKE]


def test_the_method_goes_on_after_a_late_note():
    assert list_steps("\n".join([*[KNEAD] * 9, "Anm.:", "Kalt arbeiten.", *[BAKE] * 5]))[9:] == [BAKE] * 5


@pytest.mark.parametrize(
    "step", ["Der Sud ist durch ein Sieb zu gießen.", "Programm: Weißbrot, Kruste hell."]
)
def test_an_instruction_without_an_order_stays(step):
    assert list_steps(f"{KNEAD}\n{step}") == [KNEAD, step]


def test_counted_things_on_lines_of_their_own_are_one_step():
    steps = list_steps(f"In jedes Glas geben:\n2 Nelken,\n1 halbe Zwiebel\n3 Gurken waschen\n{BAKE}")
    assert steps == ["In jedes Glas geben: 2 Nelken, 1 halbe Zwiebel", "3 Gurken waschen", BAKE]


@pytest.mark.parametrize(
    ("text", "ingredients"),
    [
        (
            "Das Fleisch in die Marinade legen.\nMan kann es natürlich auch auf dem Grill braten.",
            ["4 Steaks"],
        ),
        (
            "Wir haben zwei Birnen und zwei Bananen in einen Mixer gegeben.\nIn Gläser füllen und servieren.",
            ["2 Birne(n)", "2 Banane(n)"],
        ),
    ],
)
def test_the_only_step_that_heats_the_dish_or_uses_its_foods_stays(text, ingredients):
    assert list_steps(text, ingredients) == text.split("\n")
