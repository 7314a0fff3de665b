"""What holds for any line."""

import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.lines.quantity import MAX_LINE_LENGTH
from rezeptwerk.cleaning.ingredients.lines.reader import LineReader

LEXICON = load_lexicon()
READER = LineReader(LEXICON)

SPELLINGS = [spelling for product in LEXICON.products for spelling in (product.name, *product.aliases)]
UNKNOWN = ["Quarzolini", "Yuzulikör", "Bitterdolde", "Mango-Maracuja-Saft", "Tschubrenka"]
REMARKS = ["", ", rote", ", fein gehackt", " (Bio)", " für die Soße", " oder Öl", " und Salz", ", Saft davon"]
PIECES = [
    *"Zitrone Saft Öl Käse Gouda Rind Apfel- -keule rote gehackt EL g Dose 1 ½ 1/0 2-3 1.000 %".split(),
    *"und oder mit ohne von für à z.B. davon ersatzweise ( ) [ , : ; - / + & . ... ß İ ǅ ﬂ ²".split(),
]

foods = st.builds(
    str.__add__, st.sampled_from(SPELLINGS) | st.sampled_from(UNKNOWN), st.sampled_from(REMARKS)
)
lines = st.builds(str.__add__, st.sampled_from(["", "2 ", "200 g ", "1 TL ", "etwas ", "1 Dose "]), foods)


def names(line):
    return [mention.name for mention in READER.read(line)]


def test_a_canonical_name_is_returned_as_it_is():
    assert [product.name for product in LEXICON.products if names(product.name) != [product.name]] == []


@given(lines)
def test_a_name_that_was_given_is_returned_as_it_is(line):
    assert all(names(name) == [name] for name in names(line))


@settings(max_examples=500)
@given(lines, st.sampled_from([str.upper, str.lower, str.title, str.swapcase]))
def test_letter_case_changes_no_name(line, recase):
    assert names(recase(line)) == names(line)


@settings(max_examples=300)
@given(lines, st.sampled_from(["  ", "\t", "\u00a0", " \u2009"]))
def test_spacing_changes_no_name(line, space):
    assert names(space + line.replace(" ", space) + space) == names(line)


@settings(max_examples=300)
@given(lines, st.sampled_from(["NFD", "NFKD", "NFKC"]))
def test_unicode_form_changes_no_name(line, form):
    assert names(unicodedata.normalize(form, line)) == names(line)


@settings(max_examples=500)
@given(
    st.sampled_from(["1/2", "1 ½", "1,5", "1.000", "2-3", "ca. 250", "zwei"]) | st.integers(1, 9999).map(str),
    st.sampled_from(["g", "EL", "Pck.", "dl", "Stück"]),
    foods,
)
def test_the_amount_changes_no_name(amount, unit, food):
    assert names(f"{amount} {unit} {food}") == names(f"1 {unit} {food}")


@settings(max_examples=1000)
@given(st.text() | st.builds(str.join, st.sampled_from([" ", ""]), st.lists(st.sampled_from(PIECES))))
def test_no_input_raises_or_gives_an_empty_name(line):
    assert all(name.strip() for name in names(line))


def calls_to_read(line):
    """Work, counted in calls, which unlike time does not depend on the machine's load."""
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    reader, earlier = LineReader(LEXICON), sys.getprofile()
    sys.setprofile(count)
    try:
        reader.read(line)
    finally:
        sys.setprofile(earlier)
    return calls


@pytest.mark.parametrize(
    "piece",
    [
        "a",
        "1",
        "(",
        "ä\u0308",
        "Salz, ",
        "Apfel- oder ",
        "Öl (Oliven-) ",
        "Bio",
        "Käse-",
        "rote ",
        "ca. ",
        "1/",
    ],
)
def test_the_work_for_a_line_is_bounded_however_long_it_is(piece):
    full = piece * MAX_LINE_LENGTH
    calls = calls_to_read(full)
    assert calls < 2000 * MAX_LINE_LENGTH
    assert calls_to_read(full * 1000) <= calls + 100
