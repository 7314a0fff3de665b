import json
import re
from dataclasses import replace

import pytest

from rezeptwerk.pipeline.building import gate
from rezeptwerk.warehouse.versions.store import VersionStore
from rezeptwerk.warehouse.versions.verdicts import VerdictStore
from tests.support.corpus import land
from tests.support.quality import (
    failures,
    findings,
    garble,
    published,
    published_original,
    published_recipes,
    week,
)

__all__ = ["published", "published_original"]


def latest(home):
    return VersionStore(home).latest()["default"].id


@pytest.fixture
def blocked(home, published, cli):
    land(home, map(garble, week(5)))
    outcome = cli("build", "--workers", 1)
    assert outcome.code == 3
    assert "garbled_text: " in outcome.err.splitlines()[-1]
    return outcome.out.strip()


def test_a_blocked_version_is_kept_and_stays_blocked_until_the_checks_change(
    home, published, blocked, cli, monkeypatch
):
    count = cli("sql", "--version", blocked, "--format", "json", "SELECT count(*) AS n FROM recipes")
    assert json.loads(count.out)[0]["n"] > 290
    with monkeypatch.context() as patch:
        patch.setattr(gate, "CheckInput", lambda *arguments: pytest.fail("it was checked again"))
        again = cli("build")
    assert (again.code, again.out.strip(), latest(home)) == (3, blocked, published)
    lenient = cli("build", "--set", "checks.garbled_text=warn")
    assert (lenient.code, latest(home), VerdictStore(home).state(blocked)) == (0, blocked, "warned")
    assert "Warning from garbled_text" in lenient.err


def test_a_reason_publishes_a_blocked_version_and_is_recorded(home, published, blocked, cli):
    assert [cli("publish", blocked, *reason).code for reason in ((), ("--reason", " "))] == [3, 2]
    assert latest(home) == published
    assert cli("publish", blocked[:6], "--reason", "Only five, and readable.").out.strip() == blocked
    store = VerdictStore(home)
    assert (latest(home), store.state(blocked)) == (blocked, "overridden")
    assert store.override_of(store.read(blocked)).reason == "Only five, and readable."
    assert cli("build").code == 0


def test_a_good_week_does_not_carry_a_bad_one_through(home, published, blocked, cli):
    land(home, week(100)[5:])
    assert (cli("build", "--workers", 1).code, latest(home)) == (3, published)


def test_a_version_that_passed_needs_no_reason(home, published, cli):
    land(home, week(5))
    stored = cli("build", "--no-publish", "--workers", 1).out.strip()
    assert latest(home) == published != stored
    assert (cli("publish", stored).code, latest(home)) == (0, stored)
    assert (cli("publish", published).code, latest(home)) == (0, published)


def test_no_reason_publishes_an_empty_version(home, published, cli):
    empty = cli("build", "--set", "text.min_chars=3400", "--workers", 1)
    assert (empty.code, cli("publish", empty.out.strip(), "--reason", "Please.").code) == (3, 3)
    assert latest(home) == published


def test_a_check_that_is_added_is_run_on_the_latest_version(home, published, cli):
    own = "--set=checks.custom.salt.sql=SELECT recipe_id FROM recipes WHERE 'Salz' IN ingredients"
    failed = cli("build", own)
    assert (failed.code, failed.out.strip(), cli(own, "publish", "latest").code) == (3, published, 3)
    assert "stays the latest, but the checks now block it. custom.salt: " in failed.err
    assert (cli("build").code, VerdictStore(home).state(published)) == (0, "passed")
    assert re.search(r"checks +cached", cli("build").err)


def test_a_skipped_check_is_named_with_its_reason(home, published, cli):
    assert "skipped coverage, page_yield: No recipe comes from a crawl." in cli("build").err


@pytest.fixture
def pulled(published_original, home, cli):
    folder = VersionStore(published_original[0]).folder / published_original[1]
    assert cli("pull", folder).code == 0
    return published_original[1]


def test_a_pulled_version_that_the_home_builds_too_becomes_its_own(home, pulled, cli):
    land(home, published_recipes()[:100])
    land(home, published_recipes()[100:])
    assert cli("build", "--workers", 1).out.strip() == pulled
    assert [cli(*command).code for command in (["rebuild", "latest"], ["verify"], ["report"])] == [0, 0, 0]
    land(home, [replace(each, ingredients=without_amounts(each)) for each in week(80)])
    assert findings(home)["fill_rates"].status == "blocked"


def test_a_pulled_version_is_the_baseline_of_the_first_build(home, pulled):
    land(home, published_recipes())
    land(home, week(20))
    assert failures(findings(home, publish=False)) == {}
    land(home, [replace(each, ingredients=without_amounts(each)) for each in week(100)[20:]])
    assert findings(home)["fill_rates"].status == "blocked"


def test_revisions_are_compared_with_a_pulled_version(home, pulled):
    land(home, [replace(each, title=each.title[:5]) for each in published_recipes()])
    assert findings(home)["revisions"].status == "blocked"


def without_amounts(recipe):
    return tuple(re.sub(r"[\d¼-¾]", "", line) for line in recipe.ingredients)
