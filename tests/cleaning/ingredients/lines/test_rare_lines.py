import pytest

from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.lines.reader import LineReader

READER = LineReader(load_lexicon())


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("Salz. Pfeffer", "Salz; Pfeffer"),
        ("Salz weißer Pfeffer aus der Mühle", "Salz; weißer Pfeffer"),
        ("Salz, Pfeffer etwas Zucker", "Salz; Pfeffer; Zucker"),
        ("Salz Pfeffer getrockneter Oregano", "Salz; Pfeffer; Oregano"),
        ("Fett (Butter oder Margarine)", "Butter"),
        ("2 Tassen Kaffee, mit Milch", "Kaffee"),
        ("Butter, Parmesan", "Butter; Parmesan"),
        ("Erdnüsse, etwas Pfeffer", "Erdnuss; Pfeffer"),
        ("Zitronensaft, durch ein Sieb gefiltert", "Zitronensaft"),
        ("Datteln, 2 - 3 Früchte", "Dattel"),
        ("1 Wiener Blätterteig", "Blätterteig"),
        ("500 g Dinkelbrot Backmischung", "Backmischung"),
        ("300 g Tortellini Ricotta", "Tortellini"),
        ("1 Beutel Gulasch Fix von Knorr", "Würzfix"),
        ("mit Mandeln gefüllte Oliven", "Olive"),
        ("500 g Fleisch vom Kürbis", "Kürbis"),
        ("Süßigkeiten (Zuckereier)", "Zuckerdekor"),
        ("Mokka-Eier", "Mokkaei"),
        ("Pinienkernöl", "Pinienkernöl"),
        ("Yakitori", "Yakitori"),
        ("Eier, Zucker", "Ei; Zucker"),
        ("Paprika, Cayennepfeffer", "Paprikapulver; Cayennepfeffer"),
        ("8 g Gemüsebrühepulver, Kraftbouillon", "Gemüsebrühe"),
        ("Innereien (Herz, Leber, Milz)", "Innereien"),
        ("450 g Pilze, gemischt (Champignons, Pfifferlinge)", "Pilz"),
        ("Creme (Nutella)", "Nuss-Nougat-Creme"),
        ("1 Becher Frischkäse Paprika-Chili", "Frischkäse"),
        ("Gewürzlake (Lake der Pfefferkörner)", "Gewürzlake"),
        ("100 g Schokolade, mind. 70 % Kakao", "Zartbitterschokolade"),
        ("Hackfleisch, halb Rind halb Schwein", "gemischtes Hackfleisch"),
        ("schwarze und grüne Oliven", "Olive"),
        ("2 Zitronen Saft und Schale", "Zitrone"),
        ("Abrieb und Saft 1 Zitrone", "Zitrone"),
        ("1 Limette (den Saft und -abrieb)", "Limette"),
        ("1 Zitrone / Saft", "Zitronensaft"),
        ("4 Medaillons vom Kalb", "Kalbsfilet"),
        ("1 Lende", "Lende"),
        ("evtl. Maggi bei Bedarf", "Maggi-Würze"),
        ("6 Tomaten, ersatzweise aus der Dose", "Tomate"),
        ("1 Glas Paprika", "geröstete Paprika"),
        ("1 Msp. Ingwer", "Ingwerpulver"),
        ("2 Sardellen (Vegetarier ersetzen sie durch vegetarische Würze)", "Sardelle"),
        ("Zutaten Leber", ""),
        ("1 Becher Creme Joghurt", "Joghurt"),
        ("600 g Tomate gewürfelt Dose", "Dosentomaten"),
        ("600 g Tomaten, frisch, nicht aus der Dose", "Tomate"),
        ("Salz -- Pfeffer grob", "Salz; Pfeffer"),
        ("Mehl und Fett für die Form", "Mehl; Fett"),
        ("Pfeffer, Salz Muskat", "Pfeffer; Salz; Muskatnuss"),
        ("Vollmilch Blockschokolade", "Blockschokolade"),
        ("2 Appenzeller Siedwürste", "Siedwurst"),
        ("200 g Appenzeller, gerieben", "Appenzeller"),
        ("2 Truthahn - Flügel", "Putenflügel"),
        ("2 Maishähnchenbrüste", "Hähnchenbrust"),
    ],
)
def test_the_foods_of_a_carelessly_written_line(line, names):
    assert "; ".join(food.name for food in READER.read(line)) == names


def test_the_note_does_not_repeat_an_alternative():
    [wine] = READER.read("1 l Wein, rot oder weiß, trocken")
    assert (wine.name, wine.alternatives, wine.note) == ("Rotwein", ("Weißwein",), "trocken")


def test_a_range_after_the_name_makes_no_food_optional():
    assert not READER.read("n. B. Gelatine, ca. 9 - 10 Blätter")[0].optional
    assert READER.read("evtl. Gelatine, ca. 2 Blätter")[0].optional


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("1 Zitrone oder Orange", "Zitrone|Orange"),
        ("Öl oder Fett", "Öl|Fett"),
        ("Butter oder Fett", "Butter|Fett"),
        ("Fisch oder Fleisch", "Fisch|Fleisch"),
        ("Lammfleisch mit Knochen oder Rindfleisch", "Lammfleisch|Rindfleisch"),
        ("Erdbeeren, in Scheiben geschnitten oder Himbeeren", "Erdbeere|Himbeere"),
        ("Thunfisch in Öl oder Wasser", "Thunfisch"),
        ("Wodka oder Korn", "Wodka|Korn"),
        ("Salbei oder andere Kräuter", "Salbei|Kräuter"),
        ("Mandeln oder Haselnüsse, gemahlen", "gemahlene Mandeln|gemahlene Haselnüsse"),
        ("gemahlene Mandeln oder Nüsse", "gemahlene Mandeln|gemahlene Nüsse"),
        ("Mandeln oder gemahlene Haselnüsse", "Mandel|gemahlene Haselnüsse"),
        ("Hackfleisch, gemischt oder vom Rind", "gemischtes Hackfleisch|Rinderhackfleisch"),
        ("Geflügel / Gemüsebrühe", "Hühnerbrühe|Gemüsebrühe"),
        ("Hühnerbrühe / Geflügelfond / Gemüsebrühe", "Hühnerbrühe|Geflügelfond|Gemüsebrühe"),
        ("Himbeeren (oder Erdbeeren, Brombeeren)", "Himbeere|Erdbeere|Brombeere"),
        ("Kräuter (Petersilie, Thymian oder Majoran)", "Kräuter"),
        ("Früchte (Kiwi, Mango) oder Kompott", "Obst|Kompott"),
        ("Butter / schaumig rühren", "Butter"),
    ],
)
def test_the_alternatives_are_the_foods_on_offer(line, names):
    [food] = READER.read(line)
    assert "|".join((food.name, *food.alternatives)) == names


@pytest.mark.parametrize(
    ("line", "is_optional"),
    [
        ("1 EL Rum (kann auch weggelassen werden)", True),
        ("1 Zehe Knoblauch (evtl. auch weglassen)", True),
        ("1 Peperoni, nur wer es scharf mag", True),
        ("1 Paprika, Farbe nach Belieben", False),
        ("n. B. Butter zum Braten", False),
        ("Kräuterbutter nach Wunsch", True),
    ],
)
def test_what_may_be_left_out(line, is_optional):
    assert READER.read(line)[0].optional is is_optional


@pytest.mark.parametrize(
    ("line", "quantities"),
    [
        ("je 1/2 Bund Petersilie und Dill", [(0.5, "Bund"), (0.5, "Bund")]),
        ("1 Bund Petersilie und Dill", [(1, "Bund"), (None, None)]),
        ("1 Do. Ananas", [(1, "Dose")]),
        ("15 dg Rosinen", [(15, "dag")]),
        ("1 Mödeli Butter", [(1, "Päckchen")]),
        ("1 kl Dose Champignons", [(1, "Dose")]),
        ("1 kl Zwiebel", [(1, None)]),
        ("1 KL Ingwer", [(1, "TL")]),
        ("8 Tortillas, ca. eine Packung", [(8, None)]),
        ("Milch, laut Packung", [(None, None)]),
        ("Ingwer, 3 cm", [(3, "cm")]),
        ("Oblaten (7 cm)", [(None, None)]),
        ("Zucker, etwa 3 EL", [(3, "EL")]),
        ("1 Pak Choi", [(1, None)]),
        ("Linsen, 1 Suppenkelle voll", [(1, "Kelle")]),
    ],
)
def test_each_food_gets_its_quantity(line, quantities):
    assert [(food.amount, food.unit) for food in READER.read(line)] == quantities


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("Käse (mittelalter Gouda)", "mittelalter"),
        ("Maiskörner", None),
        ("2 Stück zu 600g Lammracks", "à 600 g"),
        ("Himbeersirup 6:1", "6:1"),
    ],
)
def test_the_note_keeps_what_the_name_leaves_out(line, note):
    assert READER.read(line)[0].note == note
