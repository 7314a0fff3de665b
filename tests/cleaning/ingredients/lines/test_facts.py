"""What a line says beside its food is kept, and nothing is invented."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.cleaning.ingredients.diets.claims import read_claim
from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.lines.sizes import Size
from rezeptwerk.cleaning.ingredients.readers import RecipeReader

LEXICON = load_lexicon()
READER = RecipeReader(LEXICON)


def first(*lines):
    return READER.read(lines)[0].mentions[0]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("3 große Knoblauchzehen, gehackt", ("Knoblauch", 3, "Zehe", "groß, gehackt")),
        ("2 Stück Knoblauchzehen", ("Knoblauch", 2, "Zehe", None)),
        ("2 Knoblauch Zehen", ("Knoblauch", 2, "Zehe", None)),
        ("1 Knoblauchknolle", ("Knoblauch", 1, "Knolle", None)),
        ("2 Selleriestangen", ("Staudensellerie", 2, "Stange", None)),
        ("6 Salbeiblätter", ("Salbei", 6, "Blatt", None)),
        ("4 Toastscheiben", ("Toastbrot", 4, "Scheibe", None)),
        ("1 Gemüsebrühwürfel", ("Gemüsebrühe", 1, "Würfel", None)),
        ("4 Pfirsichhälften", ("Pfirsich", 4, "Hälfte", None)),
        ("2 Thymian (Zweige)", ("Thymian", 2, "Zweig", None)),
        ("Muskat, gerieben Prise", ("Muskatnuss", None, "Prise", "gerieben")),
        ("100 g Speckwürfel", ("Speck", 100, "g", "Würfel")),
        ("2 Lachsfilets", ("Lachs", 2, None, "Filet")),
        ("2 Lorbeerblätter", ("Lorbeerblatt", 2, None, None)),
        ("2 Matjesheringe", ("Matjes", 2, None, None)),
        ("1 Lachsrücken", ("Lachs", 1, None, None)),
        ("1 Zwiebel, Würfel", ("Zwiebel", 1, None, "Würfel")),
        ("Sellerie, in Stangen", ("Knollensellerie", None, None, "in Stangen")),
    ],
)
def test_a_unit_in_or_after_the_name_is_kept(line, expected):
    food = first(line)
    assert (food.name, food.amount, food.unit, food.note) == expected


@pytest.mark.parametrize(
    ("line", "name", "note"),
    [
        ("200 g Zucker, am besten brauner", "brauner Zucker", "am besten brauner"),
        ("1 Dose Mais, ohne Salz- und Fettzugabe", "Mais", "ohne Salz- und Fettzugabe"),
        ("2 Hähnchen, in Ober- und Unterkeulen zerlegt", "Hähnchen", "in Ober- und Unterkeulen zerlegt"),
    ],
)
def test_a_remark_keeps_its_wording(line, name, note):
    assert (first(line).name, first(line).note) == (name, note)


def test_the_reported_lines_are_read(shared):
    with (shared / "data/failing/lines.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    found = [first(row["line"]) for row in rows]
    expected = [(row["name"], float(row["amount"] or 0), row["unit"]) for row in rows]
    assert [(food.name, food.amount or 0, food.unit or "") for food in found] == expected


@pytest.mark.parametrize(
    ("line", "size"),
    [
        ("2 Hummer à 500 g", Size(500, "g", each=True)),
        ("4 Steaks, je ca. 180 - 200 g", Size(190, "g", each=True)),
        ("2 Forellen, 350 g pro Stück", Size(350, "g", each=True)),
        ("3 Äpfel (insgesamt ½ kg)", Size(500, "g", each=False)),
        ("1 Kürbis (ca. 1,2 kg)", Size(1200, "g")),
        ("1 Flasche Sekt, 0,7 l", Size(700, "ml")),
        ("1 400-g-Dose Tomaten", Size(400, "g")),
        ("1 Dose Mais (425 ml, Abtropfgewicht 285 g)", Size(285, "g", net=True)),
        ("1 Päckchen Hefe für 500 g Mehl", None),
        ("2 EL Stärke, in 100 ml Wasser", None),
        ("2 Tomaten oder 1 Dose Tomaten à 400 g", None),
        ("1 Becher Milch (3,5 g Fett)", None),
        ("400 g Seelachs (à 100 g)", None),
    ],
)
def test_a_stated_weight_or_volume_is_read(line, size):
    assert first(line).size == size


def test_a_cube_says_how_much_it_makes():
    food = first("1 Brühwürfel für ½ l Wasser")
    assert (food.size, food.makes_ml) == (None, 500)


@given(st.integers(1, 2000), st.sampled_from(["à {} g", "(ca. {}g)", ", {} Gramm", "zu je {} gr."]))
def test_any_weight_is_read_in_any_spelling(grams, spelling):
    assert first(f"2 Zucchini {spelling.format(grams)}").size[:2] == (grams, "g")


@pytest.mark.parametrize(
    ("lines", "name", "alternatives", "note"),
    [
        (["500 g Weizenmehl Type 550"], "Mehl", (), "Type 550"),
        (["1 Bio-Zitrone"], "Zitrone", (), "Bio"),
        (["2 TL Gemüsebrühepulver"], "Gemüsebrühe", (), "Pulver"),
        (["1 TL Nelkenpulver"], "gemahlene Nelke", (), None),
        (["2 cl Likör (Kahlua)"], "Kaffeelikör", (), "Kahlua"),
        (["200 g Käse (Gouda)"], "Gouda", (), None),
        (["1 EL Mehl (Self Raising Flour)"], "Mehl", (), "Self Raising Flour"),
        (["1 l Apfelsaft oder Wasser mit Sirup"], "Apfelsaft", ("Wasser",), "oder Wasser mit Sirup"),
        (["2 EL Butter oder Öl zum Braten"], "Butter", ("Öl",), "zum Braten"),
        (["500 g Weizenmehl Type 1050"], "Weizenmehl Type 1050", (), None),
        (["100 g Butter oder 80 ml Öl"], "Butter", ("Öl",), "oder 80 ml Öl"),
        (["3 EL Rum oder", "1,5 TL Honig, flüssig"], "Rum", ("Honig",), "oder 1,5 TL Honig (flüssig)"),
        (["500 g Tomaten oder 1 Dose Mais"], "Tomate", ("Mais",), "oder 1 Dose Mais"),
        (["1 Zitrone, Saft und Schale"], "Zitrone", (), "Saft und Schale"),
        (["Fett und Mehl für die Form"], "Fett", (), "für die Form"),
        (["Thymian, getrocknet oder frisches Kraut"], "Thymian", (), "getrocknet oder frisches Kraut"),
        (["Bohnen, dicke, frisch oder TK"], "dicke Bohne", (), "frisch oder TK"),
        (["Mandeln, blanchiert und gehobelt"], "Mandelblättchen", (), "blanchiert"),
        (["Wein, weiß und trocken"], "Weißwein", (), "trocken"),
        (["Milch, Sojamilch geht auch"], "Milch", ("Sojamilch",), None),
        (["1 EL Milch, ca."], "Milch", (), None),
        (["2 EL Reiswein oder trockener Sherry"], "Reiswein", ("Sherry",), "oder trockener Sherry"),
        (["2 Schalotten oder rote Zwiebeln"], "Schalotte", ("rote Zwiebel",), None),
        (["150 g Käse (z. B. Gouda), gerieben"], "Gouda", (), "z. B. Gouda, gerieben"),
        (["200 g Doppelrahmfrischkäse"], "Frischkäse", (), "Doppelrahm"),
        (["Salz oder Instantbrühe"], "Salz", ("Brühe",), "oder Instantbrühe"),
        (["200 g Mehl, mit etwas Grieß mischen"], "Mehl", (), "mit etwas Grieß mischen"),
        (["1 l Maracujanektar"], "Maracujasaft", (), "Nektar"),
        (["1 l Mineralwasser mit Kohlensäure"], "Mineralwasser", (), "mit Kohlensäure"),
        (["1 Orange, abgeriebene Schale davon"], "Orangenschale", (), "abgeriebene"),
        (["12 Schweinemedaillons"], "Schweinefilet", (), "Medaillon"),
        (["400 ml Krustentierfond"], "Krustentierfond", (), None),
        (["200 ml Cremefine zum Schlagen"], "Sahne", (), None),
    ],
)
def test_the_note_has_what_is_left_and_no_stump(lines, name, alternatives, note):
    food = first(*lines)
    assert (food.name, food.alternatives, food.note) == (name, alternatives, note)


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("100 g Kuvertüre, 1/3 zartbitter, 2/3 Vollmilch", ["Kuvertüre"]),
        ("1 Orange, ½ Zitrone", ["Orange", "Zitrone"]),
        ("Zitronen-Pfeffer/Salz/Dill", ["Zitronenpfeffer", "Salz", "Dill"]),
        ("Salz -Pfeffer -Majoran", ["Salz", "Pfeffer", "Majoran"]),
        ("Margarine zum Braten, Salz, Pfeffer", ["Margarine", "Salz", "Pfeffer"]),
        ("Butter oder Öl, Salz", ["Butter", "Salz"]),
        ("Muskat, Pfeffer, Salz, Dill oder Kerbel", ["Muskatnuss", "Pfeffer", "Salz", "Dill"]),
        ("Salz, Pfeffer, Cayenne", ["Salz", "Pfeffer", "Cayennepfeffer"]),
        ("Salz, Pfeffer Chilipulver", ["Salz", "Pfeffer", "Chilipulver"]),
        ("Gemüse oder Fleischbrühe", ["Gemüsebrühe"]),
        ("Eis", ["Eiswürfel"]),
        ("2 Kugeln Eis", ["Eiscreme"]),
        ("Maggi Tomatensoße", ["Tomatensauce"]),
        ("Schweine oder Rinderhack", ["Schweinehackfleisch"]),
        ("Band- oder andere Nudeln", ["Bandnudeln"]),
        ("Forellenfilets-geräuchert", ["Räucherforelle"]),
        ("Rote Beete gekocht", ["Rote Bete"]),
        ("1 Prise Sakz", ["Salz"]),
        ("Weizenmehl (backstark)", ["Mehl"]),
    ],
)
def test_no_food_is_invented_or_lost(line, names):
    assert [mention.name for mention in READER.parse(line, "de").mentions] == names


@pytest.mark.parametrize("wording", ["n. B. {}", "{}, n.B.", "{} nach Belieben", "{}, nach Bedarf"])
@pytest.mark.parametrize(
    ("food", "optional"), [("Rosinen", True), ("Wasser", False), ("Salz", False), ("Olivenöl", False)]
)
def test_all_ways_to_say_as_you_like_agree(wording, food, optional):
    assert first(wording.format(food)).optional == optional


def test_a_free_choice_of_kind_is_not_optional():
    assert not first("500 g Gemüse nach Belieben").optional
    assert first("evtl. Wasser").optional


@pytest.mark.parametrize(
    ("line", "diet"),
    [
        ("1 Dose Thunfisch z.B. Saupiquet Thunfisch-Filets", None),
        ("Lachs oder Forelle", None),
        ("Kabeljau, vom Rücken", None),
        ("Garnelen, vom Darm befreit", None),
        ("Lachs oder Hähnchenbrust", "unknown"),
        ("Tofu oder Garnelen", "maybe fish"),
    ],
)
def test_only_a_wider_diet_than_the_foods_own_makes_a_line_unknown(line, diet):
    assert read_claim(first(line), LEXICON).diet == diet
