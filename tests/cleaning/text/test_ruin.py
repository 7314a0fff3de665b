import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.cleaning.text.ruin import find_ruined
from rezeptwerk.common.damage import MOJIBAKE
from tests.support.corpus import land, recipe, rows
from tests.support.growing import real_recipes
from tests.support.history import publish

LINES = ("500 g Kürbis", "2 Möhren", "1 l Brühe", "200 ml Sahne", "1 Stück Ingwer")
START = "Den Kürbis waschen, halbieren und mit einem Löffel entkernen. Ihn dann in große Würfel schneiden"
WHOLE = f"{START}. Mit Möhren und Ingwer in der Brühe weich kochen, pürieren und die Sahne unterrühren."
SCHEMA = pa.schema({"title": pa.string(), "ingredients": pa.list_(pa.string()), "instructions": pa.string()})


def reason(text, lines=LINES, title="Suppe"):
    [found] = find_ruined(pa.table([[title], [lines], [text]], schema=SCHEMA))
    return found and found[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{START} … Weiterlesen", "paywalled"),
        (f"{START}. Dieser Inhalt ist nur für Abonnenten sichtbar.", "paywalled"),
        (f"{START}. Bitte melde dich an, um das vollständige Rezept zu sehen.", "paywalled"),
        ("Wir nutzen Cookies für personalisierte Werbung. Mehr dazu im Datenschutz.", "site_notice"),
        (f"{START} und mit der", "cut_off"),
        (f"{START} und […]", "cut_off"),
        (WHOLE.replace(" ", ""), "glued_words"),
        (WHOLE.encode().decode("latin-1"), "garbled"),
        (WHOLE.replace("ü", "u00fc"), "garbled"),
    ],
)
def test_a_ruined_text_has_its_reason(text, expected):
    assert reason(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        WHOLE,
        f"{WHOLE} Weiterlesen",
        f"{WHOLE} Dazu passt Brot mit ...",
        "Alles mixen. Das mögen alle Familienmitglieder, am liebsten mit Premium-Öl",
        "Alles mixen. Dazu passt Brot oder Salat oder ...",
        WHOLE.replace("Kürbis", "Kürbis (auf Polnisch: dy?ia)"),
    ],
)
def test_what_an_author_may_write_stays(text):
    assert reason(text) is None


def test_zeros_ruin_a_list_only_if_it_has_no_other_amount():
    zeros = ["0 g Kürbis", "0 Möhren", "0,0 l Brühe", "Salz"]
    assert (reason(WHOLE, zeros), reason(WHOLE, [*zeros, "0,2 l Sahne"])) == ("zero_amounts", None)


@given(st.text(), st.lists(st.text()), st.text())
def test_any_recipe_gets_an_answer(text, lines, title):
    assert reason(text, lines, title) in (None, "garbled", "glued_words", "zero_amounts")


@pytest.mark.parametrize(
    ("written", "read"),
    [
        *(("utf-8", read) for read in ("latin-1", "cp1252", "cp1250", "mac_roman", "cp850", "ascii")),
        *(("cp1252", read) for read in ("utf-8", "mac_roman", "cp850")),
        ("mac_roman", "cp1252"),
        ("ascii", "ascii"),
    ],
)
def test_each_wrong_encoding_is_recognised(written, read):
    text = "Crème fraîche, ½ Käse (à 200 g) bei 180 °C „schön“ rühren. Fertig? Ja! a.de/r.php?id=1"
    texts = [text.encode(written, "replace").decode(read, "replace"), text]
    assert pc.match_substring_regex(texts, MOJIBAKE).to_pylist() == [True, False]


def test_no_recipe_of_the_real_corpus_is_taken_for_ruined(shared):
    assert not any(find_ruined(pa.Table.from_pylist(real_recipes(shared), SCHEMA)))


def test_only_the_default_profile_rejects_them(home):
    land(
        home, [recipe("whole", LINES, instructions=WHOLE), recipe("cut", LINES, instructions=f"{START} und")]
    )
    query = "SELECT recipe_id, reason FROM rejects WHERE stage = 'text'"
    assert rows(home, publish(home), query) == [("test:cut", "cut_off")]
    assert rows(home, publish(home, "profile=thesis"), query) == []
