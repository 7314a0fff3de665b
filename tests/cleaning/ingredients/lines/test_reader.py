"""The line reader, rule by rule."""

import pytest

from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.lines.reader import LineReader

read = LineReader(load_lexicon()).read

RULES = {
    "what does not change the product is dropped": {
        "2 große Zwiebel(n), fein gewürfelt": "Zwiebel",
        "Butter für die Form": "Butter",
        "500 g frische Champignons halbieren": "Champignon",
        "300 g aufgetaute Tiefkühl-Meeresfrüchte": "Meeresfrüchte",
        "1 Pck. Dr. Oetker Vanillin-Zucker": "Vanillezucker",
        "400 ml Milch, 3,5 % Fett": "Milch",
        "🧂 1 Prise Salz": "Salz",
        "100 g Brie(s)": "Brie",
        "400 g Mehl (wer mag, kann Vollkornmehl verwenden)": "Mehl",
    },
    "an adjective selects a product": {
        "Zwiebel(n), rote": "rote Zwiebel",
        "Wein, weiß, trocken": "Weißwein",
        "Lachs, geräuchert": "Räucherlachs",
        "Mandeln, geschält, gemahlen": "gemahlene Mandeln",
        "Lammfleisch, gehackt": "Lammhackfleisch",
        "Feigen, kandiert": "kandierte Feige",
    },
    "an adjective selects none": {
        "Paprikaschoten, rot und gelb": "Paprikaschote",
        "2 Tomaten, gehackt": "Tomate",
        "1 Ei, weiß": "Ei",
        "Joghurt (Sahnejoghurt), natur": "Sahnejoghurt",
        "Räucherlachs, kalt geräuchert": "Räucherlachs",
    },
    "another noun narrows the food": {
        "Käse (Gouda), gerieben": "Gouda",
        "Mehl, Dinkel": "Dinkelmehl",
        "Keule vom Lamm": "Lammkeule",
        "Gewürz (Sumach)": "Sumach",
        "Flüssigkeit, z. B. Brühe, Wasser oder Milch": "Brühe",
        "Sirup (Estragon)": "Estragonsirup",
        "Gewürzmischung Garam Masala": "Garam Masala",
        "Crème fraîche mit Kräutern": "Kräuter-Crème-fraîche",
    },
    "one part is the food, and two are the fruit": {
        "1 Zitrone(n), Saft davon": "Zitronensaft",
        "abgeriebene Schale einer Orange": "Orangenschale",
        "Saft und Schale von 1 Limette": "Limette",
        "2 Orangen, Filets und den Saft": "Orange",
        "2 Eier, nur das Eiweiß": "Eiweiß",
        "1 Ei, davon das Gelbe": "Eigelb",
    },
    "a half word is completed": {
        "Öl (Oliven-)": "Olivenöl",
        "Salat (Kopf-)": "Kopfsalat",
        "Apfel- oder Birnensaft": "Apfelsaft",
        "Apfel- Quitten- oder Johannisbeergelee": "Apfelgelee",
        "(Soja-)Milch": "Sojamilch",
        "Kurkuma - Pulver": "Kurkuma",
        "Pilz Ravioli": "Pilzravioli",
    },
    "a remark names no food": {
        "Currypaste ohne Garnelenpaste": "Currypaste",
        "Öl (kein Olivenöl)": "Öl",
        "Thunfisch in Öl": "Thunfisch",
        "Zucker (8 g davon Vanillezucker)": "Zucker",
        "Tomaten (ersetzen durch Pelati)": "Tomate",
        "Gartenkräuter (Dill, Schnittlauch, Petersilie)": "Kräuter",
        "Hackfleisch vom Rind und Schwein": "Hackfleisch",
        "Hackfleisch, 1/2 Rind und 1/2 Schwein": "Hackfleisch",
        "Petersilie, glatte, plus Petersilie zum Garnieren": "glatte Petersilie",
    },
    "several foods": {
        "Salz und Pfeffer, weißer": "Salz; weißer Pfeffer",
        "Salz, Pfeffer, Paprika": "Salz; Pfeffer; Paprikapulver",
        "Kräuter nach Belieben, Salz & Pfeffer": "Kräuter; Salz; Pfeffer",
        "Salz, Butter": "Salz; Butter",
        "Fett für die Form und Mehl zum Bestäuben": "Fett; Mehl",
        "1 Prise Zimt, 1 Stück Orangenschale": "Zimt; Orangenschale",
    },
    "a list needs no commas": {
        "Salz / Pfeffer / Muskat": "Salz; Pfeffer; Muskatnuss",
        "Essig/Öl": "Essig; Öl",
        "salz pfeffer thymian": "Salz; Pfeffer; Thymian",
        "Salz-Pfeffer-Paprika": "Salz; Pfeffer; Paprikapulver",
        "Oregano / Majoran": "Oregano",
        "Salz/Kräutersalz": "Salz",
        "Butter/Margarine": "Butter",
        "Zitronen Pfeffer": "Zitronenpfeffer",
    },
    "a list of seasonings goes on": {
        "Salz, Curry": "Salz; Currypulver",
        "Pfeffer aus der Mühle, Salz, Muskat": "Pfeffer; Salz; Muskatnuss",
        "Salz, Pfeffer, Oregano oder Majoran": "Salz; Pfeffer; Oregano",
        "Salz, Pfeffer, Quarzogewürz": "Salz; Pfeffer; Quarzogewürz",
        "Salz, Knoblauch-": "Knoblauchsalz",
        "Zucker, Zimt": "Zucker; Zimt",
        "Butter, Mehl": "Butter; Mehl",
    },
    "words stand in a row, as in a table of nutrients": {
        "Schwein Bauchspeck roh": "Bauchspeck",
        "Rind/Schwein Hackfleisch frisch": "gemischtes Hackfleisch",
        "Rindfleisch Schulter": "Rinderschulter",
        "Rotwein Qualitätswein": "Rotwein",
        "Pfirsich Fruchtnektar": "Pfirsichsaft",
        "Zitrone Saft und Schale": "Zitrone",
        "Pfeffer aus der Mühle weiß": "weißer Pfeffer",
        "Koriander frisch gemahlen": "gemahlener Koriander",
        "Paprika rot und gelb": "Paprikaschote",
        "400 g Tomaten rot Konserve": "Dosentomaten",
        "2 Tomaten gehackt": "Tomate",
        "Zalm / Lachs": "Lachs",
        "flüssiger Honiig": "Honig",
    },
    "an imitation is never the animal's product": {
        "vegane Butter": "Margarine",
        "Sojahack": "Sojagranulat",
        "Gelatine, pflanzlich": "Agar-Agar",
        "Joghurt auf Sojabasis": "Pflanzenjoghurt",
        "Soja Salami": "vegane Salami",
        "Salami aus Seitan": "vegane Salami",
        "Garnelen (vegan)": "vegane Garnele",
        "vegane Hühnerbrühe": "vegane Hühnerbrühe",
        "Käse Ersatz": "veganer Käse",
        "Hackfleisch oder Tofu": "Hackfleisch",
    },
    "the food comes late": {
        "zum Bestreuen Zucker": "Zucker",
        "bei Bedarf Rosinen": "Rosine",
        "Füllung: 100 g Mohn": "Mohn",
        "2 Dosen à 400 g Mais": "Mais",
        "in Öl eingelegte getrocknete Tomaten": "getrocknete Tomate",
        "etwas mehr als 1 Liter Wasser": "Wasser",
    },
    "the unit tells what an ambiguous word means": {
        "1 TL Paprika": "Paprikapulver",
        "1 Paprika": "Paprikaschote",
        "2 Stangen Sellerie": "Staudensellerie",
        "1 Dose Tomaten": "Dosentomaten",
        "1 TL Koriander, frisch gehackt": "Koriandergrün",
        "500 ml Gemüsesuppe": "Gemüsebrühe",
    },
    "no food": dict.fromkeys(
        ["", "Für den Teig:", "=== Belag ===", "Sauerteig :", "4 Holzspiesse", "1 Cakeform", "fein gehackt"],
        "",
    ),
    "no food either": dict.fromkeys(
        ["zum Füllen der Paprika", "Marinade ***", "Ö", "nach Lust und Laune"], ""
    ),
}


@pytest.mark.parametrize(
    ("line", "names"),
    [pytest.param(*case, id=f"{rule}: {case[0]}") for rule, cases in RULES.items() for case in cases.items()],
)
def test_names(line, names):
    assert "; ".join(mention.name for mention in read(line)) == names


@pytest.mark.parametrize(
    ("line", "name", "alternatives"),
    [
        ("Butter oder Margarine", "Butter", ("Margarine",)),
        ("Apfel- oder Birnensaft", "Apfelsaft", ("Birnensaft",)),
        ("Hähnchenbrust oder -keule", "Hähnchenbrust", ("Hähnchenkeule",)),
        ("Zitrone oder Limette, Saft davon", "Zitronensaft", ("Limettensaft",)),
        ("Zucker, brauner (ersatzweise: Honig)", "brauner Zucker", ("Honig",)),
        ("Cognac, Rum oder Wodka", "Cognac", ("Rum", "Wodka")),
        ("Erbsen, frisch oder TK", "Erbse", ()),
    ],
)
def test_alternatives_are_one_food(line, name, alternatives):
    assert [(mention.name, mention.alternatives) for mention in read(line)] == [(name, alternatives)]


@pytest.mark.parametrize(
    ("line", "quantities"),
    [
        ("2-3 EL Öl", [(2, 3, "EL")]),
        ("Mehl 200 g", [(200, None, "g")]),
        ("Eier (3)", [(3, None, None)]),
        ("1 EL Butter und 2 TL Öl", [(1, None, "EL"), (2, None, "TL")]),
        ("7 Up", [(None, None, None)]),
    ],
)
def test_each_food_has_its_own_quantity(line, quantities):
    assert [(mention.amount, mention.amount_max, mention.unit) for mention in read(line)] == quantities


def test_the_note_keeps_what_the_name_leaves_out():
    (mention,) = read("2 Zwiebeln, rote, fein gewürfelt")
    assert (mention.name, mention.note) == ("rote Zwiebel", "fein gewürfelt")


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("1 TL, gehäuft Zimt", "gehäuft"),
        ("2 geh. EL Mehl, gesiebt", "gehäuft, gesiebt"),
        ("1 EL, gestr. Zucker", "gestrichen"),
        ("2 m.-große Ei(er)", "mittelgroße"),
        ("1 kl. Dose/n Mais", "klein"),
        ("1 gr. Dose/n Mais", "groß"),
        ("1 gr. Zwiebel", "groß"),
        ("3 L Eier", "Größe L"),
        ("n. B. Salz", "n. B."),
        ("250 gr. Mehl", None),
        ("ca. 2 EL Öl", None),
    ],
)
def test_the_note_keeps_sizes_and_how_full_a_spoon_is(line, note):
    assert [mention.note for mention in read(line)] == [note]


@pytest.mark.parametrize(
    ("line", "optional"),
    [
        ("evtl. Salz und Pfeffer", [True, True]),
        ("1 EL evtl. Rum", [True]),
        ("Optional: 2 EL Rum", [True]),
        ("1 Pck. Trockenhefe, (optional)", [True]),
        ("3 Tomaten, getrocknete, in Öl, evtl.", [True]),
        ("1 TL Glutamat (wer mag)", [True]),
        ("Chili nach Belieben", [True]),
        ("Minze, evtl. zum Garnieren", [True]),
        ("Salz, Pfeffer, evtl. Muskat", [False, False, True]),
        ("300 g Mehl, evtl. mehr", [False]),
        ("80 g Honig, wer mag, kann auch mehr nehmen", [False]),
        ("Rum, wer mag, kann ihn weglassen", [True]),
        ("1 Knoblauchzehe oder mehr, nach Belieben", [False]),
        ("100 ml Calvados, nach Belieben bis zu 150 ml", [False]),
        ("2 Äpfel, evtl. geschält", [False]),
        ("2 Äpfel, evtl. mit Schale", [False]),
        ("Salz nach Geschmack", [False]),
    ],
)
def test_a_food_is_optional_only_if_the_remark_is_about_the_food_itself(line, optional):
    assert [mention.optional for mention in read(line)] == optional


@pytest.mark.parametrize(
    ("line", "region", "name"),
    [
        ("2 Peperoni", "de", "Peperoni"),
        ("2 Peperoni", "ch", "Paprikaschote"),
        ("1 EL Peperoniwürfel", "ch", "Paprikaschote"),
        ("1 rote Peperoni, in Streifen", "ch", "rote Paprikaschote"),
        ("1 Peperoncino", "ch", "Chilischote"),
        ("Paprika", "ch", "Paprikapulver"),
        ("200 g Paprika", "ch", "Paprikaschote"),
        ("1 Becher Rahm", "at", "saure Sahne"),
    ],
)
def test_a_word_means_what_it_means_in_its_region(line, region, name):
    assert [mention.name for mention in LineReader(load_lexicon().in_region(region)).read(line)] == [name]


def test_each_decision_is_a_step_with_its_evidence():
    (mention,) = read("2 Limonen, Saft davon")
    assert [step.rule for step in mention.steps] == ["quantity", "inflection", "alias", "narrower", "alias"]
    assert mention.steps[-1].after == "Limettensaft"
    assert all(step.evidence for step in mention.steps)


def test_the_umlaut_of_a_last_part_starts_no_unit():
    assert [(mention.unit, mention.note) for mention in read("1 Dose Ananasstücke")] == [("Dose", None)]
