"""What a line's note says of its food's diet."""

import pytest

from rezeptwerk.cleaning.ingredients.diets.claims import read_claim
from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.lines.reader import LineReader


@pytest.mark.parametrize(
    ("line", "diet"),
    [
        ("1 TL Zimt, wer mag", None),
        ("300 ml Wasser, frisch aus dem Hahn", None),
        ("180 g Fleischersatz (Like Chicken)", None),
        ("500 g Tortellini mit Fleischfüllung", "unknown"),
    ],
)
def test_only_a_note_that_names_meat_makes_the_diet_unknown(line, diet):
    lexicon = load_lexicon()
    [mention] = LineReader(lexicon).read(line)
    assert read_claim(mention, lexicon).diet == diet
