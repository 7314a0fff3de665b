import shlex
import shutil

import pytest

from rezeptwerk.schemas.settings.checks import CheckSettings
from rezeptwerk.schemas.settings.data import DataSettings
from rezeptwerk.warehouse.checks.batches import compare_batches
from rezeptwerk.warehouse.checks.comparison import conclude
from rezeptwerk.warehouse.checks.sampling import Samples
from tests.support import damage
from tests.support.corpus import build, column, land
from tests.support.quality import failures, findings
from tests.support.real_samples import QUICK, raw, sample

READING = ("fill_rates", "lengths", "repetition", "text_fit", "formatting")
# Other checks see the first two. The rest leave a recipe that only its predecessor gives away.
UNSEEN = (
    damage.umlauts_destroyed,
    damage.escapes_without_backslashes,
    damage.amounts_slipped_by_one_line,
    damage.sentences_sorted,
    damage.first_step_taken_for_a_heading,
)


def outcome(new, usual=None):
    samples = Samples({("test", 2): sample(new, usual and sample(usual))})
    return conclude(
        each for check in READING for each in compare_batches(check, samples, CheckSettings(), DataSettings())
    ).status


def a_fifth(kind, batch):
    return kind(batch[: len(batch) // 5]) + batch[len(batch) // 5 :]


def ending_in(notice):
    def cut(batch):
        return [{**r, "instructions": f"{r['instructions'].split('. ')[0]}. {notice}"} for r in batch]

    return cut


@pytest.mark.parametrize("kind", [kind for kind in damage.KINDS if kind not in UNSEEN])
def test_a_ruined_batch_is_blocked(real, kind):
    assert outcome(kind(real[500:700]), real[:500]) == "blocked"


@pytest.mark.parametrize(
    "kind",
    [
        damage.amounts_missing,
        damage.instructions_of_another_recipe,
        damage.portion_calculator_zeroed_amounts,
        damage.units_lost,
    ],
)
def test_damage_to_a_fifth_of_a_batch_is_blocked(real, kind):
    assert outcome(a_fifth(kind, real[500:900]), real[:500]) == "blocked"


@pytest.mark.parametrize(
    "kind",
    [
        damage.cut_by_a_paywall,
        damage.cut_to_a_database_column,
        damage.consent_dialog_scraped_as_instructions,
        damage.amounts_shown_as_dates,
        damage.text_scraped_twice,
        ending_in("Den Rest gibt es ab 4,99 € im Monat für unsere treuen Leser."),
    ],
)
def test_the_worst_is_blocked_without_a_history_and_after_a_history_of_the_same(real, kind):
    assert outcome(a_fifth(kind, real[:200])) == "blocked"
    assert outcome(a_fifth(kind, real[:200]), a_fifth(kind, real[200:400])) == "blocked"


@pytest.mark.parametrize(
    "kind", [damage.instructions_of_another_recipe, damage.stale_cache_served_same_few_pages]
)
def test_a_mixed_up_first_batch_is_blocked(real, kind):
    assert outcome(kind(real[:200])) == "blocked"


def test_slow_decay_is_blocked_before_it_reaches_a_fifth(real):
    published = real[:200]
    for week in range(1, 7):
        batch = real[200 * week : 200 * (week + 1)]
        batch = damage.amounts_missing(batch[: 6 * week]) + batch[6 * week :]
        if outcome(batch, published) == "blocked":
            return
        published += batch
    pytest.fail("18% of the last week had lost its amounts")


@pytest.mark.parametrize("size", [12, 40, 150, 700])
def test_a_good_batch_passes_with_or_without_a_history(real, size):
    assert outcome(real[-size:], real[:500]) == outcome(real[-size:]) == "passed"


def test_a_collection_without_amounts_with_terse_notes_or_with_a_greeting_only_warns(real):
    assert outcome(damage.amounts_missing(real[:200])) == "warned"
    assert outcome([{**r, "instructions": "Alles mischen und kalt stellen."} for r in real[:200]]) == "warned"
    greeted = [
        {**r, "instructions": f"{r['instructions']} Liebe Grüße aus dem schönen Norden!"} for r in real[:200]
    ]
    assert outcome(greeted) == "warned"


def test_the_command_of_a_finding_retracts_the_ruined_batch_and_no_other(real, real_home, home, cli):
    shutil.copytree(real_home.root, home.root)
    land(home, raw(real[400:600]))
    land(home, ruined := raw(a_fifth(damage.instructions_of_another_recipe, real[600:800])))
    finding = findings(home, *QUICK)["text_fit"]
    assert finding.status == "blocked"
    assert finding.rows
    assert {row["recipe_id"] for row in finding.rows} <= {each.recipe_id for each in ruined}
    assert cli(*shlex.split(finding.next_step)[1:]).code == 0
    assert failures(findings(home, *QUICK)) == {}


def test_a_new_source_is_not_held_to_the_habits_of_another(real, real_home, home):
    shutil.copytree(real_home.root, home.root)
    land(home, raw(damage.amounts_missing(real[400:600]), source="neu"))
    assert set(failures(findings(home, *QUICK)).values()) == {"warned"}


def test_a_few_paywalled_recipes_are_rejected_and_a_paywalled_source_is_blocked(real, real_home, home):
    shutil.copytree(real_home.root, home.root)
    paywalled = ending_in("Mit dem Digital-Abo siehst du alle Schritte und kannst das Rezept speichern.")
    land(home, raw(paywalled(real[400:402]) + real[402:500]))
    rejected = column(home, build(home, *QUICK), "SELECT recipe_id FROM rejects WHERE reason = 'paywalled'")
    assert sorted(rejected) == sorted(each.recipe_id for each in raw(real[400:402]))
    land(home, raw(paywalled(real[500:560]), source="neu"))
    finding = findings(home, *QUICK)["reject_rate"]
    assert (finding.status, finding.summary.partition(":")[0]) == ("blocked", "neu, batch 3")
