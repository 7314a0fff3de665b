import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.cleaning.text.editing import INSTRUCTION_RULES, TITLE_RULES, edit_instructions, edit_titles
from rezeptwerk.cleaning.text.sentences import split_sentences
from rezeptwerk.cleaning.text.steps import list_steps
from rezeptwerk.cleaning.text.symbols import clean_line, clean_text
from rezeptwerk.schemas.settings.data import DataSettings, TextSettings

THESIS = DataSettings.from_stored({"profile": "thesis"}).text
LINK = "https://example.org/rezepte/1.html"
STEP = "Den Teig backen."

EDITED = [
    ("wishes", f"{STEP} Guten Appetit!", STEP),
    ("wishes", f"{STEP}\n5. Ich wünsche euch viel Spaß beim Backen und gutes Gelingen.", STEP),
    ("wishes", "Den Teig backen und dann guten Appetit!", STEP),
    ("wishes", "Den Teig backen, dann heißt es: En Guete!", STEP),
    ("wishes", f"{STEP} Lasst es euch schmecken!\nDazu passt Eis.", f"{STEP}\nDazu passt Eis."),
    ("pointers", f"{STEP}\nTipp:\nDas Rezept für den Guss findet ihr hier:\n{LINK}", STEP),
    ("pointers", f"{STEP} Mehr Ideen findet ihr hier:", STEP),
    ("pointers", f"{STEP} Schaut auf meinem YouTube-Kanal vorbei!", STEP),
    ("pointers", "Den Teig (Rezept in der Datenbank) backen.", STEP),
    ("pointers", "Den Teig wie im Video gezeigt backen.", STEP),
    ("pointers", f"Den Teig backen, z. B. nach diesem Rezept: {LINK}", STEP),
    ("pointers", f"Den Teig so wie hier backen:\n{LINK}", STEP),
    ("authors", "Dazu passt Reis (etwa der von User koch_12).", "Dazu passt Reis."),
    (
        "pointers",
        f"Den Sirup bereite ich nach diesem Rezept zu: {LINK}\nAllerdings mit weniger Zucker.",
        "Den Sirup bereite ich zu.\nAllerdings mit weniger Zucker.",
    ),
    ("pointers", "Dazu passt der Dip aus der CK-Datenbank.", "Dazu passt der Dip."),
    ("pointers", "Eine Form (24 cm; z. B. über www.example.org) fetten.", "Eine Form (24 cm) fetten."),
    ("pointers", "Hinweis von Chefkoch.de: Bohnen nie roh essen.", "Hinweis: Bohnen nie roh essen."),
    ("nutrition", f"{STEP}\nPro Portion 5 g E, 14 g F, 16 g KH = 240 kcal (1008 kJ)", STEP),
    ("wishes", f"{STEP} Bon appétit!", STEP),
    ("wishes", f"{STEP} Anrichten und es sich schmecken lassen.", f"{STEP} Anrichten."),
    ("wishes", f"{STEP} Ich wünsche ein gutes Gelingen.", STEP),
    (
        "nutrition",
        f"{STEP}\nNährwerte pro Portion:\n24 g Eiweiß\nKcal: 455\nFett: 4 g\nAbkühlen.",
        f"{STEP}\nAbkühlen.",
    ),
    ("nutrition", f"{STEP} Eine Portion hat ca. 900 Kalorien.", STEP),
    ("nutrition", "Ergibt 12 Stück à 90 kcal.", "Ergibt 12 Stück."),
    ("line_breaks", "Mit Salz und\nPfeffer würzen.", "Mit Salz und Pfeffer würzen."),
    (
        "line_breaks",
        "Den Sirup mit einem großen Löffel\numrühren.",
        "Den Sirup mit einem großen Löffel umrühren.",
    ),
    ("glued_sentences", f"{STEP}Dann teilen.", f"{STEP} Dann teilen."),
    ("authors", f"{STEP}\nLG Trude", STEP),
    ("authors", f"{STEP} Das Rezept stammt von kochfee77.", STEP),
    ("authors", 'Dazu passt das Pesto von der Userin "Waldfee".', "Dazu passt das Pesto."),
    ("symbols", "Bei 75±5 °C ~20 Minuten garen :-) ♥", "Bei 75±5 °C ~20 Minuten garen"),
    (
        "symbols",
        "Ins Gefrierfach (***) stellen * und [*] warten",
        "Ins Gefrierfach (***) stellen und (*) warten",
    ),
]
TITLES = [
    ("title_hyphens", "Tomaten - Bärlauch - Pesto", "Tomaten-Bärlauch-Pesto"),
    ("title_hyphens", "Ruck - zuck - Kuchen mit Erdbeer- Guss", "Ruck-zuck-Kuchen mit Erdbeer-Guss"),
    ("title_hyphens", "Huhn süß - sauer", "Huhn süß-sauer"),
    ("title_hyphens", "Mohn - Mousse - Torte", "Mohn-Mousse-Torte"),
    ("title_hyphens", "Lady Grey - Kuchen", "Lady Grey-Kuchen"),
    ("title_hyphens", "Leichte Windbeutel - Torte mit Beeren", "Leichte Windbeutel-Torte mit Beeren"),
    ("title_hyphens", "Mohnkuchen- ganz einfach", "Mohnkuchen - ganz einfach"),
    ("authors", "Waldkauzs bunter Salat", "Bunter Salat"),
    ("authors", "Gulasch à la Trude mit Reis", "Gulasch mit Reis"),
    ("authors", "Trudes schneller Kuchen", "Schneller Kuchen"),
    ("authors", "Kuchen nach Oma Wanda", "Kuchen"),
    ("authors", "Brot von kochfee77", "Brot"),
]


@pytest.mark.parametrize(
    ("edit", "rule", "text", "edited"),
    [(edit_instructions, *case) for case in EDITED] + [(edit_titles, *case) for case in TITLES],
)
def test_a_rule_edits_says_so_and_has_a_switch(edit, rule, text, edited):
    [result] = edit([text], TextSettings())
    assert result.text == edited
    assert {each.rule for each in result.edits} == {rule}
    [spared] = edit([text], TextSettings(**{rule: False, "symbols": False}))
    assert spared == (text, [])


@pytest.mark.parametrize(
    "text",
    [
        "Je nach Appetit 200 g Nudeln kochen.",
        "Das Formen macht Kindern viel Spaß.",
        "Der Weizen sorgt für gutes Gelingen.",
        "Mit Fladenbrot ist es eine ganze Mahlzeit!",
        "Ca. 35 Minuten backen (nicht 25 Minuten wie im Video gesagt).",
        "Links und rechts einschlagen.",
        "Rezepte für Vanilleessenz finden sich in der Datenbank. Ersatzweise Vanille nehmen.",
        f"{STEP} 100 g haben 250 kcal.",
        "Wer Kalorien sparen will, nimmt Joghurt statt Sahne.",
        "Für den Guss:\n30 g Eiweiß\n100 g Zucker",
        "den teig ganz lange kneten\ndann in die form legen",
        "Den Teig ausrollen\nDie Äpfel schälen",
        "Z.B. 1.5 l Wasser aufkochen.",
        "Guten Morgen beginnt hier: Den Brei von Hand rühren.",
    ],
)
def test_what_a_cook_needs_is_left_alone(text):
    assert edit_instructions([text], TextSettings()) == [(text, [])]


@pytest.mark.parametrize(
    "title",
    [
        "Scones - britische Brötchen",
        "Pörkölt - Ungarisches Gulasch",
        "Orangen- oder Zitronenkekse",
        "Huhn à la Provence",
        "Birne à la Helene",
        "Omas Kuchen",
        "Omas schneller Kuchen",
        "Das beste Brot",
        "Kross gebackene Gans",
        "Lachs schwedische Art",
        "Chili Prawns - Garnelen in Öl",
        "Schnelles Brot",
        "Jakobs Muscheln",
        "Kürbis Suppe",
        "Likör von Himbeeren",
        "Krönungshühnchen - Coronation Chicken",
        "Tapenade - Tomatenpaste",
        "Tamiyya - Bohnenbällchen",
        "Widbywni - Schnitzel im Eimantel",
        "Yogurette-Torte - Erdbeertorte",
        "Hähnchen mit Reis - Arroz con pollo",
    ],
)
def test_a_dash_and_a_style_stay(title):
    assert edit_titles([title], TextSettings()) == [(title, [])]


def test_no_edit_shows_a_name_that_was_taken_out():
    texts = [f"{STEP} Guten Appetit wünscht euch Trude!", f"{STEP}\nViel Spaß beim Backen,\nEure Trude"]
    results = [
        *edit_instructions(texts, TextSettings()),
        *edit_titles(["Trudes Mohn - Brot"], TextSettings()),
    ]
    assert [result.text for result in results] == [STEP, STEP, "Mohn-Brot"]
    assert "Trude" not in repr(results)


def test_an_edit_holds_the_sentences_that_changed():
    [result] = edit_instructions([f"Mehl sieben. Mit Salz und\nZimt mischen. {STEP} Prost!"], TextSettings())
    assert result.edits == [
        ("line_breaks", "Mit Salz und\nZimt mischen.", "Mit Salz und Zimt mischen."),
        ("wishes", "Prost!", ""),
    ]


def test_steps_have_no_headings_and_no_numbers():
    text = (
        "Zubereitung\nFür den Teig:\n1. Mehl sieben.\n2) 3 Eier zugeben.\nGuss\n2. Tag: Zucker lösen.\nFertig"
    )
    assert list_steps(text) == ["Mehl sieben.", "3 Eier zugeben.", "2. Tag: Zucker lösen."]


PIECES = sorted({piece for _, text, _ in EDITED + TITLES for piece in re.findall(r"\w+|\W", text)})
TEXTS = st.lists(st.sampled_from([*PIECES, *" " * 80, "\r\n", "  ", "3*4", "×"]) | st.text(max_size=2)).map(
    "".join
)


@given(TEXTS)
def test_any_text_is_edited_and_every_change_is_listed(text):
    [result] = edit_instructions([text], TextSettings())
    no_rules = dict.fromkeys([*(rule.name for rule in TITLE_RULES + INSTRUCTION_RULES), "symbols"], False)
    [untouched] = edit_instructions([text], TextSettings(**no_rules))
    assert result.edits or result.text == untouched.text
    assert all(" ".join(split_sentences(line)) == line for line in result.text.split("\n"))
    assert all(list_steps(result.text))
    edit_titles([text], TextSettings())


@given(TEXTS)
def test_thesis_removes_symbols_and_nothing_else(text):
    [instructions], [title] = edit_instructions([text], THESIS), edit_titles([text], THESIS)
    assert (instructions.text, title.text) == (clean_text(text), clean_line(text))
    assert {edit.rule for edit in instructions.edits + title.edits} <= {"symbols"}
