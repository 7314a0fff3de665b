from datetime import date

from rezeptwerk.common.files import json_sha256
from tests.support.corpus import STEPS, build, land, recipe, rows


def test_stated_facts_reach_the_version_and_their_absence_changes_no_hash(home):
    stated = recipe(
        "a", published="2021-03-04", kcal_per_serving=420, instructions="Alles gut verrühren. " * 6
    )
    land(home, [stated, recipe("b", title="Suppe")])
    version = build(home)
    for table in ("raw_recipes", "recipes"):
        query = f"SELECT published, kcal_per_serving FROM {table} ORDER BY recipe_id"
        assert rows(home, version, query) == [(date(2021, 3, 4), 420), (None, None)]
    as_released = {
        "recipe_id": "test:b",
        "source": "test",
        "source_id": "b",
        "title": "Suppe",
        "ingredients": ["2 Zwiebeln", "1 TL Salz"],
        "instructions": STEPS,
        "retired": False,
    }
    query = "SELECT content_hash FROM raw_recipes WHERE source_id = 'b'"
    assert rows(home, version, query) == [(json_sha256(as_released)[:32],)]
