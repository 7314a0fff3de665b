import json
import re
from dataclasses import replace

import pytest

from rezeptwerk.warehouse.versions.verdicts import VerdictStore
from tests.support.corpus import land
from tests.support.quality import failures, findings, garble, published_recipes, week

BASIC = {"garbled_text", "empty_ingredients", "reject_rate", "unknown_names"}
ENGLISH = (
    "Stir the onions into the butter and cook until soft, then add the stock and simmer for about an hour. "
    "Season to taste, and serve with bread."
)


def import_file(cli, tmp_path, recipes):
    keys = ("source", "title", "ingredients", "instructions")
    rows = ({"id": each.source_id, **{key: getattr(each, key) for key in keys}} for each in recipes)
    path = tmp_path / "week.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    assert cli("import", path).code == 0


def test_a_first_build_is_held_to_the_limits_and_passes_without_photos(home, published):
    verdict = VerdictStore(home).read(published)
    assert verdict.state == "passed"
    assert {each.check for each in verdict.having("passed")} >= BASIC


@pytest.mark.parametrize(("written", "read"), [("cp1252", "utf-8"), ("ascii", "ascii"), ("utf-8", "latin-1")])
def test_a_first_import_without_its_umlauts_is_blocked(home, written, read):
    land(home, [garble(each, written, read) for each in week(60)])
    finding = findings(home)["garbled_text"]
    assert finding.status == "blocked"
    assert finding.next_step.startswith("rezeptwerk retract 1 ")


def test_what_a_users_own_rule_rejects_is_no_damage(home):
    land(home, week(60))
    most = "SELECT recipe_id FROM recipes ORDER BY recipe_id OFFSET 10"
    found = findings(home, f"rules.reject.paywalled.sql={most}")
    assert "= 10 kept" in found["accounting"].summary
    assert found["reject_rate"].status == "passed"


def test_mojibake_that_was_published_against_the_checks_is_no_excuse_for_more(home, cli):
    land(home, map(garble, week(60)))
    assert cli("publish", cli("build").out.strip(), "--reason", "for now").code == 0
    land(home, map(garble, week(100)[60:]))
    assert findings(home)["garbled_text"].status == "blocked"


def test_an_ordinary_week_with_a_new_portal_passes(home, published):
    ordinary = week(100)
    land(home, ordinary[:60])
    land(home, [replace(each, source="neu") for each in ordinary[60:]])
    found = findings(home)
    assert failures(found) == {}
    assert {found[check].status for check in BASIC} == {"passed"}


def test_two_bad_recipes_are_too_few_to_tell(home, published):
    land(home, map(garble, week(2, ingredients=())))
    found = findings(home)
    assert failures(found) == {}
    assert {row["outcome"] for row in found["garbled_text"].comparisons if row["batches"]} == {"not_measured"}


def test_a_batch_of_one_percent_in_mojibake_blocks_between_two_good_ones(home, published):
    ordinary = week(83)
    for batch in (ordinary[:40], map(garble, ordinary[40:43]), ordinary[43:]):
        land(home, batch)
    finding = findings(home)["garbled_text"]
    assert finding.status == "blocked"
    assert "batch 3: 3 of 3" in finding.summary
    assert {row["recipe_id"] for row in finding.rows} == {each.recipe_id for each in ordinary[40:43]}


def test_mojibake_blocks_although_the_importer_repairs_it(home, published, cli, tmp_path):
    import_file(cli, tmp_path, map(garble, week(4)))
    assert failures(findings(home)) == {"garbled_text": "blocked"}


def test_mojibake_blocks_in_a_new_source_and_under_changed_settings(home, published):
    land(home, map(garble, week(5, source="neu", instructions="Zu kurz, und kaputt: Käse.")))
    assert findings(home, "filters.min_ingredients=3")["garbled_text"].status == "blocked"


def test_imported_ingredients_gone_empty_block(home, published, cli, tmp_path):
    import_file(cli, tmp_path, week(4, ingredients=()))
    assert failures(findings(home)) == {"empty_ingredients": "blocked"}


def test_lines_that_lost_their_food_block_until_a_good_revision_arrives(home, published):
    old = [each for each in published_recipes() if each.source == "kochbar"]
    land(home, [replace(each, ingredients=("200 g", "2 EL")) for each in old])
    assert {"empty_ingredients", "lost_recipes", "reject_rate"} <= set(failures(findings(home)))
    land(home, [*old, *week(5)])
    assert failures(findings(home)) == {}


@pytest.mark.parametrize(("source", "status"), [("kochbar", "blocked"), ("neu", "warned")])
def test_many_rejects_block_a_known_source_and_warn_of_a_new_one(home, published, source, status):
    land(home, week(20, source=source, instructions=ENGLISH))
    found = findings(home)
    assert (found["reject_rate"].status, set(failures(found).values())) == (status, {status})
    assert {row["rejected_as"] for row in found["reject_rate"].rows} == {"not_german"}


def test_unknown_names_block_and_a_new_favourite_warns(home, published):
    land(home, week(30, source="kochbar", ingredients=("1 Xanthopyx", "2 Quorbelwutz", "1 TL Safran")))
    found = findings(home)
    assert (found["unknown_names"].status, found["ingredient_mix"].status) == ("blocked", "warned")
    assert re.search("Xanthopyx|Quorbelwutz|Safran", found["ingredient_mix"].summary)


def test_a_batch_of_copies_is_no_drift(home, published):
    land(home, [replace(each, source_id=f"again-{each.source_id}") for each in published_recipes()[:100]])
    assert failures(findings(home)) == {}


def test_stricter_settings_only_warn(home, published):
    found = failures(findings(home, "text.min_chars=450"))
    assert found["lost_recipes"] == "warned"
    assert "blocked" not in found.values()


def test_damage_that_is_spread_over_many_small_sources_blocks(home, published):
    land(home, [replace(garble(each), source=f"blog{n}") for n, each in enumerate(week(6))])
    assert findings(home)["garbled_text"].summary.startswith("all sources, batch 2: 6 of 6 ")
