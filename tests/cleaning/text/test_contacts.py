import json
import re

import pyarrow as pa
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from rezeptwerk.cleaning.text.contacts import MASK, mask_texts, without_contacts
from rezeptwerk.cleaning.text.editing import Edit, edit_instructions
from rezeptwerk.schemas.settings.data import TextSettings
from rezeptwerk.warehouse.home import Home
from tests.support.corpus import column, land
from tests.support.history import dish, files_naming, photo, publish

CONTACTS = """
erika.muster@example.org | ERIKA_M+koch@mail.example.co.uk | mailto:jörg@bäckerei-müller.example | erika@gmx
erika @ example . org | erika(at)example.org | erika [at] example [dot] org
erika.muster {ät} example(punkt)de
erika at example dot org | erika punkt muster ät example punkt de | erika AT example.org | erika(a)example.org
erika-at-example.org | erika&#64;example.org
erika＠example.org | erika%40example.org | erika@\u200bexample.org
erika Klammeraffe example.de | 01712345678@sms.example.org
0171 2345678 | 01712345678 | 0171/234 56 78 | 0171-2345678 | 0171 – 234 56 78 | 0171.2345678 | (030) 123456-78
0 30 / 12 34 56 78 | 01 71 / 2 34 56 78 | 07531/1234 | 044 123 45 67 | 01/234 56 78 | 0171\xa0234\xa05678
+49 171 2345678 | +491712345678 | +49 (0) 30 1234567 | + 49 30 1234567 | 0049-171-2345678 | (+41) 79 123 45 67
+43 1 234 56 78 | 01.23.45.67.89 | (555) 123-4567 | 555-123-4567 | Tel. 23 45 67 | Telefon: 2345678
Tel.-Nr. 234567 | WhatsApp 171 2345678 | tel:+49301234567 | wa.me/491712345678 | Tel.0171/2345678
null eins sieben eins zwo drei vier fünf sechs
"""
HARMLESS = """
180-200 °C | 160/180/200 Grad | +180 °C | 1.000 - 1.500 g | 0,5 l | 0.125 0.250 0.375 l | 100 200 300 400 ml
01.02.2021 | 01.02.2021 - 05.02.2021 | 01/02/2021 12:30 | 2021-03-04 | 04.03.21 08.30
08.00 - 12.00 - 18.00 Uhr
Nr. 001/2016 | Type 00 500 g | Type 0405 1000 g | 1 Tel. 100 - 150 g | 0 - 100 - 200 - 300 | 30 x 40 x 5 cm
2 Dosen @ 400 g | 20 Min @ 180. Dann | bake at 180. It is done | Salat.de | eine Diät mit.de
Variante (a) oder (b)
https://example.org/rezepte/0123456789012/Brot-a-la-Didi.html
ISBN 978-3-16-148410-0 | 100+200+300+400 | 3-2-1-Methode
"""


def listed(text):
    return [each for line in text.strip().splitlines() for each in line.split(" | ")]


@pytest.mark.parametrize("contact", listed(CONTACTS))
def test_every_spelling_is_masked_and_the_amount_after_it_stays(contact):
    assert mask_texts([f"Fragen an {contact} 200 g Mehl"]) == [f"Fragen an {MASK} 200 g Mehl"]


def test_amounts_temperatures_and_dates_stay():
    texts = [f"Dann {each} nehmen." for each in listed(HARMLESS)]
    assert mask_texts(texts) == texts


@given(st.lists(st.tuples(st.integers(1, 9999), st.sampled_from([" g ", "-", " / ", " °C ", ", ", " + "]))))
def test_no_list_of_figures_is_a_number(figures):
    text = "".join(f"{figure}{after}" for figure, after in figures) + "1 g"
    assume(not re.search(r"\b\d{3}-\d{3}-\d{4}", text))  # That is how North America writes a number.
    assert mask_texts([text]) == [text]


def test_a_sentence_goes_unless_it_instructs():
    raw = "Den Teig 20 Minuten backen (Tel. 0171 2345678). Fragen an erika@example.org!"
    [edited] = edit_instructions([raw], TextSettings())
    before = f"Den Teig 20 Minuten backen ({MASK}). Fragen an {MASK}!"
    assert edited == ("Den Teig 20 Minuten backen.", [Edit("contacts", before, edited.text)])


@pytest.mark.parametrize("profile", ["default", "thesis"])
def test_none_reaches_a_table_or_a_shard_from_any_field(home, profile):
    contact = "quixote@example.org 0171 9876543"
    fields = {
        "title": f"Brot {contact}",
        "instructions": f"{dish('a').instructions}.Guten Appetit :-) wünscht {contact}",
        "ingredient_groups": (None, None, f"Von {contact}"),
        "categories": (contact,),
        "url": "https://example.org/brot?von=quixote%40example.org",
        "photos": (photo(home, 1),),
    }
    land(home, [dish("a", f"200 g Mehl ({contact})", **fields), *(dish(n, "1 kg Mehl") for n in "bcde")])
    version = publish(home, f"profile={profile}", "filters.min_count=1", "filters.unlabelled=keep")
    assert column(home, version, "SELECT amount FROM ingredient_lines WHERE recipe_id = 'test:a'")[-1] == 200
    assert files_naming(Home(version.path), "quixote") == files_naming(Home(version.path), "9876543") == []


def test_nor_does_the_reason_for_a_reject_quote_one(home):
    notice = "Den Topf kurz auf den Herd stellen. Das ganze Rezept gibt es unter 0171 9876543 im Abo."
    land(home, [dish("a", "1 Lachs", "1 Ei", instructions=notice), dish("b")])
    [detail] = column(home, publish(home), "SELECT detail FROM rejects WHERE stage = 'text'")
    assert MASK in detail


def test_a_users_own_columns_are_cleared():
    extra = {"by": ["Erika, erika@example.org"], "stars": 5}
    lists = {name: [["Salz"]] * 2 for name in ("ingredients", "ingredient_groups", "categories")}
    rows = pa.table({**lists, "url": ["", ""], "extra": [json.dumps(extra), None]})
    cleared, empty = without_contacts(rows)["extra"].to_pylist()
    assert ("@" in cleared, "Erika" in cleared, json.loads(cleared)["stars"], empty) == (False, True, 5, None)
