import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.common.errors import InputError
from rezeptwerk.model.data.dishes import essential_foods
from rezeptwerk.model.data.recipes import Recipe
from rezeptwerk.model.data.vocabulary import END, END_OF_TITLE, START, IngredientVocabulary, TextVocabulary
from tests.model.support import DISHES

TEXT = TextVocabulary.fit([dish.instructions for dish in DISHES.values()], 400)
NAMES = IngredientVocabulary(["Salz", "Ei", "Sahne"], {"Sahne": ["Süßrahm"], "Safran": ["Safranfäden"]})


@given(st.text() | st.just("Bei 180 °C ½ Stunde <end> backen.\n<end-of-title> 🍰"))
def test_any_text_survives_the_tokenizer(text):
    ids = TEXT.encode(text)
    assert all(token > END_OF_TITLE for token in ids)
    assert TEXT.decode(ids).strip() == text.strip()


def test_a_dish_needs_enough_recipes_and_a_food_most_of_them():
    raita = [Recipe("Raita", ["Joghurt", "Minze" if n < 5 else "Dill"], "") for n in range(9)]
    salads = [Recipe("Bunter Salat", [f"Blatt {n}"], "") for n in range(3)]
    found = essential_foods([*raita, *salads, Recipe("Gyudon", ["Reis"], "")])
    assert found == {"Raita": ["Joghurt"], "Bunter": [], "Salat": []}


def test_a_stored_tokenizer_encodes_alike(tmp_path):
    TEXT.save(tmp_path / "tokenizer.json")
    assert TextVocabulary.load(tmp_path / "tokenizer.json").encode("Eier <end>") == TEXT.encode("Eier <end>")


def test_unknown_and_repeated_names_are_left_out():
    assert NAMES.decode([START, *NAMES.encode(["Ei", "Safran", "Salz", "Ei"]), END]) == ["Ei", "Salz"]


def test_a_user_may_name_an_ingredient_in_any_case_or_by_an_alias():
    assert [NAMES.find(text) for text in (" ei ", "SÜSSRAHM", "Salzz")] == ["Ei", "Sahne", None]
    with pytest.raises(InputError, match=r"no ingredient 'Salzz'\. Did you mean Salz\?"):
        NAMES.refuse("Salzz")
