from dataclasses import replace

from rezeptwerk.sample.pictures import draw
from rezeptwerk.sample.recipes import sample_recipes
from rezeptwerk.warehouse.versions.store import VersionStore
from tests.support.corpus import land, rows, stored_photo
from tests.support.history import dish
from tests.support.quality import failures, findings, published_recipes, week

# So that the stage neither groups the copies nor lists them as similar.
BLIND = ("duplicates.enabled=false", "duplicates.min_text_similarity=1", "duplicates.min_food_similarity=1")


def edited_copies():
    return [
        replace(
            each,
            source_id=f"copy-{each.source_id}",
            ingredients=(*each.ingredients, "1 Prise Safran"),
            instructions=f"Los geht es.\n{each.instructions}",
        )
        for each in published_recipes()[:30]
    ]


def test_a_leak_that_the_duplicates_stage_misses_blocks(home, published):
    land(home, edited_copies())
    finding = findings(home, *BLIND)["leakage"]
    assert finding.status == "blocked"
    planted = [row for row in finding.rows if "copy-" in row["recipe_id"] + row["training_recipe"]]
    assert len(planted) >= 8
    assert {row["evidence"] for row in planted} == {"nearly the same text"}
    assert findings(home)["leakage"].status == "passed"


def test_a_shared_photo_is_a_leak(home):
    photo = stored_photo(home, draw(next(photo for each in sample_recipes() for photo in each.photos)))
    land(home, week(12, title="Suppe", photos=(photo,)))
    finding = findings(home, *BLIND)["leakage"]
    assert finding.status == "blocked"
    assert {row["evidence"] for row in finding.rows} == {"the same photo"}


def test_the_thesis_profile_leaks_with_a_warning(home):
    land(home, [*published_recipes()[:30], *edited_copies()])
    assert failures(findings(home, "profile=thesis")) == {"leakage": "warned"}


def test_testing_on_what_was_trained_on_blocks_unless_the_user_starts_afresh(home, published):
    found = findings(home, "split.seed=2", "split.carry=false")
    assert failures(found) == {"moved_splits": "blocked"}
    assert {row["was"] for row in found["moved_splits"].rows} == {"train"}
    assert failures(findings(home, "split.seed=2", fresh=True))["moved_splits"] == "warned"


def test_a_week_is_compared_with_the_older_recipes_although_those_are_not_compared_again(home):
    distinct = [dish(f"dish-{number}") for number in range(24)]
    distinct = [replace(each, instructions=f"{each.instructions}. Dazu passt Brot.") for each in distinct]
    land(home, distinct)
    assert findings(home, *BLIND)["leakage"].status == "passed"
    copies = [
        replace(each, source_id=f"copy-{each.source_id}", instructions=f"{each.instructions} Heiß servieren.")
        for each in distinct
    ]
    land(home, copies)
    finding = findings(home, *BLIND)["leakage"]
    version = VersionStore(home).all()[-1]
    trains = dict(rows(home, version, "SELECT source_id, split = 'train' FROM recipes"))
    apart = {
        each.source_id for each in distinct if trains[each.source_id] != trains[f"copy-{each.source_id}"]
    }
    assert {row["recipe_id"].removeprefix("test:").removeprefix("copy-") for row in finding.rows} == apart
    assert {"copy" in row["recipe_id"] for row in finding.rows} == {True, False}
