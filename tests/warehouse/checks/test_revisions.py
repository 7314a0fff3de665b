import random
import re
import shutil

import pytest

from rezeptwerk.schemas.settings.checks import CheckSettings
from rezeptwerk.warehouse.checks.comparison import conclude
from rezeptwerk.warehouse.checks.revisions import compare_revisions
from rezeptwerk.warehouse.checks.sampling import Revisions, Samples
from tests.support import damage
from tests.support.corpus import build, column, land
from tests.support.quality import failures, findings
from tests.support.real_samples import PUBLISHED, QUICK, raw, sample


def texts_halved(batch):
    return [
        {**r, "instructions": r["instructions"][: len(r["instructions"]) // 2].rpartition(".")[0]}
        for r in batch
    ]


def digits_masked(batch):
    return [{**r, "instructions": re.sub(r"\d", "#", r["instructions"])} for r in batch]


def zeros_dropped(batch):
    return [{**r, "ingredients": [re.sub(r"0+\b", "", line) for line in r["ingredients"]]} for r in batch]


def outcome(before, after, share_revised=1):
    samples = Samples({}, revised={("test", 2): Revisions(sample(before), sample(after), share_revised)})
    return conclude(compare_revisions(samples, CheckSettings())).status


@pytest.mark.parametrize("kind", [*damage.KINDS, texts_halved, digits_masked, zeros_dropped])
def test_any_damage_to_a_fifth_of_a_dump_is_blocked(real, kind):
    assert outcome(real[:60], kind(real[:60]), share_revised=0.2) == "blocked"


@pytest.mark.parametrize("edit", damage.AUTHORS_EDITS)
def test_an_edit_passes_in_a_twentieth_of_a_dump(real, edit):
    assert outcome(real[:60], [*map(edit, real[:60])], share_revised=0.05) == "passed"


def test_a_crawl_of_what_authors_edited_passes_unless_a_fifth_of_it_is_cut(real):
    chance = random.Random(1)
    edited = [chance.choice(damage.AUTHORS_EDITS)(each) for each in real[:200]]
    assert outcome(real[:200], edited) == "passed"
    assert outcome(real[:200], texts_halved(real[:40]) + edited[40:]) == "blocked"


def test_harm_to_a_few_recipes_of_a_large_dump_is_blocked(real):
    assert outcome(real[:12], texts_halved(real[:12]), share_revised=0.01) == "blocked"


@pytest.mark.parametrize(
    "kind",
    [damage.instructions_of_another_recipe, damage.cut_by_a_paywall, damage.umlauts_destroyed, texts_halved],
)
def test_a_repair_is_not_blocked(real, kind):
    assert outcome(kind(real[:100]), real[:100]) != "blocked"


def test_a_dump_that_authors_edited_alike_is_published(real, real_home, home):
    shutil.copytree(real_home.root, home.root)
    edited = [damage.a_tip_added(damage.the_title_changed(each)) for each in real[: PUBLISHED // 20]]
    land(home, raw(edited + real[len(edited) : PUBLISHED]))
    assert failures(findings(home, *QUICK)) == {}


def test_a_revision_is_compared_with_the_published_one_however_many_lie_between(real, real_home, home):
    shutil.copytree(real_home.root, home.root)
    ruined = damage.sentences_sorted(real[:80])
    land(home, raw(ruined))
    land(home, raw(ruined, rating=4.5))
    finding = findings(home, *QUICK)["revisions"]
    assert (finding.status, finding.rows[0]["batch"]) == ("blocked", 3)
    land(home, raw(real[:80]))
    assert failures(findings(home, *QUICK)) == {}


def test_revisions_are_compared_before_anything_is_published(real, home):
    land(home, raw(real[:60]))
    land(home, raw(zeros_dropped(real[:60])))
    assert failures(findings(home, *QUICK)) == {"revisions": "blocked"}


def test_one_ruined_revision_is_rejected_and_the_recipe_returns_to_its_split(real, real_home, home):
    shutil.copytree(real_home.root, home.root)
    [good] = raw(real[:1])
    split = f"SELECT split FROM recipes WHERE recipe_id = '{good.recipe_id}'"
    before = column(home, build(home, *QUICK), split)
    land(home, raw(damage.cut_by_a_paywall(real[:1])))
    reason = f"SELECT reason FROM rejects WHERE recipe_id = '{good.recipe_id}'"
    assert column(home, build(home, *QUICK), reason) == ["paywalled"]
    land(home, [good])
    assert column(home, build(home, *QUICK, "split.seed=7"), split) == before != []
