import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.lexicon.overrides import Overrides
from rezeptwerk.cleaning.ingredients.lexicon.product_overrides import ProductOverride
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import UNITS
from rezeptwerk.cleaning.ingredients.readers import RecipeReader
from rezeptwerk.cleaning.nutrition.forms import Line
from rezeptwerk.cleaning.nutrition.recipes import Estimator
from rezeptwerk.cleaning.nutrition.tables import Nutrients
from rezeptwerk.common.errors import InputError

READER = RecipeReader(load_lexicon())
ESTIMATOR = Estimator(load_lexicon())


def estimate(*texts, steps=""):
    lines = [
        Line(food.name, food.amount, food.amount_max, food.unit, food.note, food.optional, text)
        for text, line in zip(texts, READER.read(texts), strict=True)
        for food in line.mentions
    ]
    return ESTIMATOR.estimate(lines, steps)


@pytest.mark.parametrize(
    ("line", "grams", "grams_from"),
    [
        ("250 g Mehl", 250, "stated"),
        ("700 g Ananas, vorbereitet gewogen", 700, "stated"),
        ("1 Stück Ingwer, ca. 2 cm", 12, "piece"),
        ("1 Stück Ingwer, haselnussgroß", 5, "piece"),
        ("20 Pumpernickeltaler", 200, "piece"),
        ("2 Lorbeerblätter", 0.6, "piece"),
        ("200 - 300 g Mehl", 250, "stated"),
        ("1 Pfund Hackfleisch", 500, "stated"),
        ("4 Rinderfilets à 180 - 200 g", 760, "stated"),
        ("4 Hähnchenbrustfilets (ca. 150 g)", 600, "stated"),
        ("4 Hähnchenbrustfilets (ca. 600 g)", 600, "stated"),
        ("½ Becher Sahne, ca. 100 g", 100, "stated"),
        ("2 Dosen Mais (Abtropfgewicht 285 g)", 570, "stated"),
        ("1 Dose Kidneybohnen, 400 g", 250, "stated"),
        ("1 Dose Tomaten, 400 g", 400, "stated"),
        ("1 kg Miesmuscheln", 250, "stated"),
        ("1 Hähnchen, ca. 1,2 kg", 864, "stated"),
        ("500 g Hähnchen", 500, "stated"),
        ("600 g Forellenfilet", 600, "stated"),
        ("100 ml Öl", 92, "volume"),
        ("2 EL Honig", 42, "volume"),
        ("1 EL Mehl", 10, "volume"),
        ("1 EL, gehäuft Mehl", 16, "volume"),
        ("1 Prise Salz", 0.4, "volume"),
        ("1 Becher Zucker", 170, "volume"),
        ("1 Becher Sahne", 200, "piece"),
        ("2 Knoblauchzehen", 7, "piece"),
        ("1 Knolle Knoblauch", 40, "piece"),
        ("1 Zwiebel, klein geschnitten", 80, "piece"),
        ("1 kleine Zwiebel", 52, "piece"),
        ("1 große Zwiebel, gewürfelt", 116, "piece"),
        ("2 mittelgroße Zwiebeln", 160, "piece"),
        ("2 große Eier", 126, "piece"),
        ("1 gr. Dose Tomaten", 800, "piece"),
        ("1 Pck. Vanillezucker", 8, "piece"),
        ("1 Würfel Hefe", 42, "piece"),
        ("2 Paar Wiener Würstchen", 240, "piece"),
        ("2 Karpfenfilets", 320, "piece"),
        ("1 Stück Knollensellerie", 125, "piece"),
        ("1 Zitrone, Saft davon", 40, "piece"),
        ("Salz", 3, "usual"),
        ("Butter für die Form", 10, "usual"),
        ("2 l Salzwasser", 0, "discarded"),
        ("500 g Hülsenfrüchte zum Blindbacken", 0, "discarded"),
        ("Spaghetti", None, None),
        ("2 Teile Wodka", None, None),
        ("500 Liter Brühe", None, None),
        ("250 Butter", None, None),
        ("175 Kuvertüre", None, None),
        ("8 Brokkoliröschen", 200, "piece"),
        ("1 Broccoli, in Röschen", 420, "piece"),
        ("2 Eier, Gr. M", 110, "piece"),
        ("2 Eier, Größe S", 96, "piece"),
        ("1 EL Butter", 12, "volume"),
        ("wenig Butter", 10, "usual"),
        ("2 EL Gemüsebouillon", 30, "volume"),
        ("1 Pck. Blätterteig", 275, "piece"),
        ("1 Pck. Blätterteig, TK", 450, "piece"),
        ("1 ausgewallter Blätterteig (ca. 25 x 42 cm)", 320, "piece"),
        ("1 rechteckig ausgewallter Pizzateig", 550, "piece"),
        ("10 Blätterteig - Quadrate (ca. 450 g)", 450, "stated"),
        ("4 Kalbshaxen", 800, "piece"),
        ("8 Serranoschinken", 112, "piece"),
        ("8 Schweinsplätzli", 520, "piece"),
        ("4 Forellenfilets", 360, "piece"),
        ("1 Rindsbraten, z.B. Schulterfilet", 1200, "piece"),
        ("6 Babybananen", 230, "piece"),
        ("4 Pfirsiche, halbe", 240, "piece"),
        ("2 kg Lammfleisch mit Knochen", 1600, "stated"),
        ("600 g Pouletschenkel ohne Haut und Knochen", 600, "stated"),
        ("1 Ente, TK (ca. 2800 g)", 1904, "stated"),
        ("1 Dose Pfirsiche, 425 ml", 246, "volume"),
        ("8 Schweinefilets", 520, "piece"),
        ("1 Dose Mais (340 g)", 280, "stated"),
        ("1 Dose Kichererbsen (ca. 400 g) abgetropft", 250, "stated"),
    ],
)
def test_a_line_is_weighed(line, grams, grams_from):
    (weight,) = estimate(line).weights
    assert weight == (grams and pytest.approx(grams, rel=0.02), grams_from)


@pytest.mark.parametrize(
    ("line", "least", "most"),
    [
        ("100 g Nudeln", 340, 370),
        ("100 g Nudeln, gekocht", 130, 160),
        ("100 g Reis, vom Vortag", 110, 140),
        ("100 g Kichererbsen, getrocknet", 300, 350),
        ("100 g Kichererbsen aus der Dose", 110, 140),
        ("100 g weiße Bohnen, am Vortag eingeweicht", 290, 330),
        ("1 Dose Linsen", 220, 320),
        ("100 g Erbsen, TK", 70, 95),
        ("100 g Frischkäse, light", 110, 160),
        ("100 g Joghurt, 1,5 % Fett", 45, 58),
        ("100 g Thunfisch in Öl", 170, 210),
        ("1 l Gemüsebrühe, instant", 20, 80),
    ],
)
def test_the_form_of_a_food_decides_its_energy(line, least, most):
    assert least <= estimate(line).nutrients.kcal <= most


@pytest.mark.parametrize("line", ["2 TL Gemüsebrühe", "1 Brühwürfel", "10 g Brühpulver", "500 ml Brühe"])
def test_stock_brings_the_same_salt_as_powder_and_as_liquid(line):
    assert 4 <= estimate(line).nutrients.salt <= 6


def test_pulses_that_are_soaked_are_dry():
    soaked = estimate("100 g weiße Bohnen", steps="Die Bohnen über Nacht einweichen.")
    assert soaked.nutrients.kcal > 2 * estimate("100 g weiße Bohnen").nutrients.kcal


@pytest.mark.parametrize(
    ("fat", "steps"),
    [
        ("1 l Öl zum Frittieren", ""),
        ("Frittierfett", ""),
        ("1 l Öl", "Goldgelb frittieren."),
        ("1 l Öl", "Im heißen Fett bräunen."),
    ],
)
def test_only_the_frying_fat_that_the_food_takes_up_counts(fat, steps):
    assert estimate("1 kg Kartoffeln", fat, steps=steps).weights[1] == (70, "absorbed")


def test_oil_that_is_eaten_counts_in_full():
    assert estimate("2 Eigelb", "250 ml Öl", steps="Zu Mayonnaise rühren.").weights[1] == (230, "volume")
    assert estimate("1 kg Kartoffeln", "2 EL Öl zum Ausbacken").weights[1] == (22, "volume")


def test_a_salt_crust_is_not_eaten():
    assert estimate("800 g Lachs", "2 kg Meersalz", steps="Die Salzkruste aufklopfen.").nutrients.salt < 10


def test_totals_add_up_the_lines_that_are_not_optional():
    result = estimate("200 g Zucker", "100 g Olivenöl", "evtl. 50 g Walnüsse")
    assert [weight.grams for weight in result.weights] == [200, 100, 50]
    assert result[1:4] == (300, Nutrients(1700, 0, 100, 200, 200, 0, 0), True)


@pytest.mark.parametrize(
    ("lines", "complete"),
    [
        (["500 g Nudeln", "Salz", "etwas Öl"], True),
        (["500 g Nudeln", "1 Prise Xyzzykrümel"], True),
        (["Nudeln", "200 g Sahne"], False),
        (["500 g Nudeln", "200 g Xyzzykrümel"], False),
        (["Mehl", "Butter", "Zucker", "1 Ei"], False),
        (["Salz"], False),
        ([], False),
    ],
)
def test_a_recipe_is_complete_unless_a_line_that_matters_is_missing(lines, complete):
    assert estimate(*lines).complete is complete


def test_unknown_totals_are_not_zero():
    assert estimate("200 g Xyzzykrümel")[1:4] == (200, Nutrients(), False)


def test_a_users_products_come_before_bls_and_bls_before_the_shipped_values():
    products = (
        ProductOverride("Haggis", "Wurst", grams={"Stück": 450}, nutrients={"kcal": 310}),
        ProductOverride("Olivenöl", density=0.8),
        ProductOverride("Quitte", bls_code="G480100"),
    )
    lexicon = load_lexicon(Overrides(products=products, rename=(("Zwiebel", "Bolle"),)))
    estimator = Estimator(lexicon, {"W234000": Nutrients(1, 2), "G480100": Nutrients(50)})
    haggis = estimator.estimate([Line("Haggis", 2)])
    assert (haggis.grams, *haggis.nutrients[:3]) == (900, 2790, 18, 234)
    assert estimator.estimate([Line("Olivenöl", 1, unit="EL")]).grams == 12
    assert estimator.estimate([Line("Bolle", 1)]).nutrients.kcal == 40
    assert [estimator.foods.get(name).nutrients.kcal for name in ("rote Zwiebel", "Quitte")] == [50, 50]


def test_a_users_code_that_bls_lacks_is_an_error():
    lexicon = load_lexicon(Overrides(products=(ProductOverride("Quitte", bls_code="Z999999"),)))
    with pytest.raises(InputError, match=r"Quitte.*has no Z999999"):
        Estimator(lexicon, {"G480100": Nutrients(50)})


AMOUNTS = st.none() | st.floats(0, 1e6)
LINES = st.builds(
    Line,
    st.sampled_from([product.name for product in load_lexicon().products]) | st.text(max_size=12),
    AMOUNTS,
    AMOUNTS,
    st.none() | st.sampled_from(sorted(set(UNITS.values()))),
    st.none()
    | st.text(max_size=20)
    | st.sampled_from(["à 200 g", "0 ml", "groß, ca. 1 kg", "zum Frittieren"]),
    st.booleans(),
)


@given(st.lists(LINES, max_size=4))
def test_any_lines_give_weights_with_their_origin_and_possible_totals(lines):
    result = ESTIMATOR.estimate(lines)
    assert len(result.weights) == len(lines)
    for grams, grams_from in result.weights:
        assert (grams is None) == (grams_from is None)
        assert grams is None or 0 <= grams <= 50_000
    assert 0 <= (result.nutrients.kcal or 0) <= 9 * (result.grams or 0) + 1


@pytest.mark.parametrize(
    ("line", "kcal"),
    [
        ("1 dl Halbrahm", 252),
        ("1 dl Vollrahm", 335),
        ("100 ml Sahne", 300),
        ("100 g saurer Halbrahm", 165),
        ("100 g Halbfettquark", 102),
        ("100 g Halbfettmargarine", 355),
        ("100 g Spätzli", 175),
    ],
)
def test_swiss_products_have_their_own_fat_and_form(line, kcal):
    assert estimate(line).nutrients.kcal == kcal


@pytest.mark.parametrize(
    ("line", "offer"),
    [("2 Tomaten", "kleine Zwiebeln"), ("200 g Reis", "gekochte Nudeln"), ("200 g Sahne", "fettarme Milch")],
)
def test_what_is_said_of_an_alternative_does_not_change_the_food(line, offer):
    assert estimate(f"{line} oder {offer}").nutrients == estimate(line).nutrients
