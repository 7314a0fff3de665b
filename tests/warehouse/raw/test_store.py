import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.schemas.records import RawRecipe
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw import staging
from rezeptwerk.warehouse.raw.store import RawStore
from tests.support.corpus import land, recipe, rows


def titles(home):
    return dict(rows(home, None, "SELECT source_id, title FROM raw_recipes"))


def test_landing_the_same_again_adds_nothing(home):
    land(home, [recipe("1", servings=4)])
    before = sorted((home.root / "raw").rglob("*"))
    again = land(home, [recipe("1", servings=4.0)])
    assert (again.number, again.stored) == (None, 0)
    assert sorted((home.root / "raw").rglob("*")) == before


@settings(max_examples=12)
@given(st.lists(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("xy")), min_size=1), max_size=4))
def test_a_row_is_stored_unless_it_equals_the_latest(batches):
    with tempfile.TemporaryDirectory() as folder:
        home, expected = Home(Path(folder)), {}
        for batch in batches:
            changes = dict(batch).items() - expected.items()
            assert land(home, [recipe(key, title=title) for key, title in batch]).stored == len(changes)
            expected |= dict(batch)
            assert titles(home) == expected


def test_the_last_row_counts_also_across_staged_files(home, monkeypatch):
    monkeypatch.setattr(staging, "ROWS_PER_PART", 2)
    recipes = [recipe("1", title="old"), recipe("2"), recipe("3"), recipe("1", title="new")]
    assert land(home, recipes).stored == 3
    assert land(home, recipes).stored == 0
    assert titles(home)["1"] == "new"


def test_writers_at_once_get_numbers_of_their_own(home):
    with ThreadPoolExecutor() as threads:
        batches = list(threads.map(lambda number: land(home, [recipe(str(number))]), range(4)))
    assert sorted(batch.number for batch in batches) == [1, 2, 3, 4]
    assert len(titles(home)) == 4


def test_a_recipe_id_falls_back_to_the_url_and_then_the_text():
    assert RawRecipe(source="a", source_id="1", url="u").recipe_id == "a:1"
    assert RawRecipe(source="a", url="u", title="x").recipe_id == RawRecipe(source="a", url="u").recipe_id
    assert RawRecipe(source="a", title="x").recipe_id != RawRecipe(source="a", title="y").recipe_id
    assert (
        RawRecipe(source="a:b", source_id="c").recipe_id != RawRecipe(source="a", source_id="b:c").recipe_id
    )


def test_half_a_surrogate_pair_does_not_stop_a_batch(home):
    land(home, [recipe("1", title="Suppe \ud83d")])
    assert titles(home) == {"1": "Suppe \ufffd"}


def test_a_home_may_have_any_name(tmp_path):
    home = Home(tmp_path / "part=7 [a]*? 'ü'")
    land(home, [recipe("1", title="Suppe")])
    assert rows(home, None, "SELECT title, part FROM raw_recipes") == [("Suppe", 1)]


def test_damage_is_noticed(home):
    land(home, [recipe()])
    [part] = RawStore(home).parts()
    part.path.write_bytes(part.path.read_bytes()[:-1])
    with pytest.raises(RezeptwerkError, match=part.path.name):
        part.verify()


def test_a_photo_is_stored_once_and_mended_by_storing_it_again(home):
    sha256 = home.photos.put(b"photo")
    home.photos.path(sha256).write_bytes(b"torn")
    with pytest.raises(RezeptwerkError, match="missing or damaged"):
        home.photos.read(sha256)
    assert home.photos.read(home.photos.put(b"photo")) == b"photo"
