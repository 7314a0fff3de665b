"""What a published version binds the later ones to, whatever commands come between."""

import io
import json
import random
import shutil
from dataclasses import replace

import pyarrow as pa
import pytest
from PIL import Image

from rezeptwerk.cleaning.duplicates.minhash import compute_signatures
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import RunStore
from rezeptwerk.warehouse.versions.store import VersionStore
from tests.support.corpus import build, land, rows, stored_photo
from tests.support.crops import cropped
from tests.support.history import QUICK, copy_home, dish, fake_run, files_naming, publish
from tests.support.quality import failures, findings

NAMES = [f"d{number}" for number in range(18)]
# With this seed and these shares, whatever the registry does not hold is held out.
REDRAWN = [*QUICK, "split.seed=5", "split.test=0.97", "split.validation=0.02"]
TRAINED = [*QUICK, "split.test=0", "split.validation=0"]


def splits(home, version):
    return dict(rows(home, version, "SELECT title, split FROM recipes"))


def labels(home, version):
    return dict(rows(home, version, "SELECT name, id FROM vocabulary"))


def photo(home, seed):
    """With detail enough for a perceptual hash."""
    file = io.BytesIO()
    Image.frombytes("RGB", (20, 20), random.Random(seed).randbytes(1200)).resize((400, 400)).save(
        file, "JPEG"
    )
    return stored_photo(home, file.getvalue())


def dishes(home):
    return [dish(name, photos=(photo(home, name),)) for name in NAMES]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("original"))
    land(home, dishes(home))
    return home, splits(home, build(home, *QUICK))


@pytest.fixture
def published(original, home):
    """The split of each title."""
    copy_home(original[0], home)
    assert set(original[1].values()) == {"train", "validation", "test"}
    return original[1]


def recompressed(home, stored):
    file = io.BytesIO()
    Image.open(home.photos.path(stored.sha256)).resize((260, 260)).save(file, "JPEG", quality=60)
    return stored_photo(home, file.getvalue())


def other_text(each):
    return dish(f"other {each.source_id}").instructions


RETURNS = {
    "the text": lambda home, each: replace(each, photos=()),
    "the text, edited": lambda home, each: replace(
        each, photos=(), instructions=f"{each.instructions.capitalize()}. Guten Appetit!"
    ),
    "the photo": lambda home, each: replace(each, instructions=other_text(each)),
    "the photo, recompressed": lambda home, each: replace(
        each, instructions=other_text(each), photos=(recompressed(home, each.photos[0]),)
    ),
    "the photo, cropped": lambda home, each: replace(
        each,
        instructions=other_text(each),
        photos=(stored_photo(home, cropped(home.photos.read(each.photos[0].sha256), [5, 5, 5, 5])),),
    ),
}


@pytest.mark.parametrize("what", RETURNS)
def test_retracted_content_keeps_its_split_under_another_source(home, published, cli, what):
    assert cli("retract", 1).code == 0
    land(home, [replace(RETURNS[what](home, each), source="renamed") for each in dishes(home)])
    assert splits(home, build(home, *REDRAWN)) == published


def test_renumbered_rows_take_their_splits_along(home, published):
    land(home, [replace(each, source_id=NAMES[number - 1]) for number, each in enumerate(dishes(home))])
    assert splits(home, build(home, *REDRAWN, "checks.revisions=off")) == published


def test_what_a_revision_replaced_keeps_its_split_when_it_is_posted_again(home, published):
    land(
        home, [replace(each, title="Neu", instructions=other_text(each), photos=()) for each in dishes(home)]
    )
    build(home, *QUICK, "checks.revisions=off")
    land(home, [replace(each, source="other", photos=()) for each in dishes(home)])
    assert splits(home, build(home, *REDRAWN)).items() >= published.items()


def test_a_text_of_one_split_with_a_photo_of_another_is_rejected(home, published, cli):
    trained, tested = (next(d for d in dishes(home) if published[d.title] == s) for s in ("train", "test"))
    assert cli("retract", 1).code == 0
    land(home, [replace(tested, source="renamed", photos=trained.photos), dish("a"), dish("b")])
    assert rows(home, build(home, *QUICK), "SELECT reason, detail FROM rejects") == [
        ("bridges_splits", "it would tie together a published text in test and a published photo in train")
    ]


@pytest.mark.parametrize("what", ["the text", "the photo"])
def test_the_gate_knows_content_when_the_carry_is_off(home, published, cli, what):
    assert cli("retract", 1).code == 0
    land(home, [replace(RETURNS[what](home, each), source="renamed") for each in dishes(home)])
    finding = findings(home, *REDRAWN, "split.carry=false")["moved_splits"]
    assert finding.status == "blocked"
    assert {f"the {row['known_by']}" for row in finding.rows} == {what}


def test_the_carry_holds_no_word_of_a_forgotten_recipe(home, published, cli):
    land(home, [dish("secret", instructions=f"Quixote {dish('secret').instructions}")])
    build(home, *QUICK)
    assert cli("forget", "test:secret", "--yes").code == 0
    assert files_naming(home, "quixote") == []


def test_signatures_are_those_that_stored_carries_hold():
    """If this fails, stored registries no longer find copies, and need a new format and a migration."""
    [row, _] = compute_signatures(
        pa.chunked_array([["Den Lauch in 2 Pfannen kurz dünsten.", ""]])
    ).to_pylist()
    assert (row["text_key"], row["minhash"][::12]) == ("6aa1a5d8b91c7f94", [286507972, 1551094965])


def test_a_much_edited_copy_of_a_retracted_text_trains(home, cli):
    def edited(each):
        words = each.instructions.split()
        return replace(
            each, source="renamed", instructions=" ".join([*words[:28], *other_text(each).split()[:12]])
        )

    originals = [dish(f"d{number}") for number in range(120)]
    land(home, originals)
    trained = {title for title, split in splits(home, publish(home)).items() if split == "train"}
    assert cli("retract", 1).code == 0
    land(home, map(edited, originals))
    after = splits(home, publish(home, *REDRAWN))
    assert {after[title] for title in trained} == {"train"}


@pytest.mark.parametrize("use", ["run", "unfinished run", "export", "push"])
def test_an_unpublished_version_binds_once_it_is_used(home, cli, tmp_path, use):
    land(home, [*dishes(home), dish("secret")])
    version = build(home, *QUICK, publish=False)
    before = splits(home, version), labels(home, version)
    if use == "run":
        fake_run(home, version)
    elif use == "unfinished run":
        RunStore(home).unfinished(version.id, "key").mkdir(parents=True)
    else:
        assert cli(use, tmp_path / "out", "--version", version.id).code == 0
    assert cli("forget", "test:secret", "--yes").code == cli("retract", 1).code == cli("verify").code == 0
    land(
        home,
        [replace(each, source="renamed", ingredients=("1 Ei", *each.ingredients)) for each in dishes(home)],
    )
    after = build(home, *REDRAWN)
    assert splits(home, after).items() < before[0].items()
    assert labels(home, after).items() > before[1].items()


def test_a_trial_binds_nothing(home, published):
    land(home, [dish(f"new{number}") for number in range(9)])
    build(home, *QUICK, publish=False)
    fake_run(home, build(home, *QUICK, "split.seed=2", fresh=True, publish=False))
    after = splits(home, build(home, *REDRAWN))
    assert after.items() > published.items()
    assert "train" not in {split for title, split in after.items() if title not in published}


def test_held_out_recipes_decide_no_label(home, published):
    trained, tested = ([d for d in dishes(home) if published[d.title] == s] for s in ("train", "test"))
    land(home, [dish(f"more{number}") for number in range(9)])
    before = labels(home, build(home, *TRAINED))
    rare = ("1 Prise Safran", "100 g Zwirbelknorz")
    land(home, [replace(each, ingredients=(*each.ingredients, *rare)) for each in (trained[0], *tested)])
    assert labels(home, publish(home)) == before
    assert labels(home, publish(home, "filters.count_on=all")).keys() > {"Safran", "Zwirbelknorz"}


def test_a_late_publication_never_changes_a_published_label(home, published, cli):
    land(home, [dish(name, "1 Drachenfrucht") for name in ("e1", "e2")])
    side = build(home, *TRAINED, publish=False)
    land(home, [dish(name, "3 Kumquats") for name in ("f1", "f2", "f3")])
    before = labels(home, build(home, *TRAINED))
    assert labels(home, side)["Drachenfrucht"] != before["Drachenfrucht"]
    report = (home.reports / side.id / "report.html").read_bytes()
    refused = cli("publish", side.id)
    assert (refused.code, "moved_labels: " in refused.err) == (3, True)
    assert (home.reports / side.id / "report.html").read_bytes() == report
    assert labels(home, build(home, *QUICK, snapshot=2)).items() <= before.items()
    assert cli("publish", side.id, "--reason", "For one paper.").code == 0
    assert labels(home, build(home, *QUICK)) == before


def test_a_version_is_judged_on_its_own_batches_after_they_are_retracted(home, published, cli):
    land(home, [dish("e")])
    good = build(home, *QUICK).id
    land(home, [dish(f"f{n}", title="KÃ¤sespÃ¤tzle") for n in range(12)])
    assert failures(findings(home, *QUICK)) == {"garbled_text": "blocked", "repetition": "warned"}
    garbled = VersionStore(home).all()[-1].id
    assert [cli("retract", batch).code for batch in (2, 3)] == [0, 0]
    land(home, [dish("g")])
    build(home, *QUICK)
    refused = cli("publish", garbled)
    assert (refused.code, "garbled_text: " in refused.err, "account" in refused.err) == (3, True, False)
    assert json.loads((home.reports / garbled / "report.json").read_text())["state"] == "blocked"
    back = cli("publish", good)
    assert (back.code, "holds batch 2, which has been retracted" in back.err) == (0, True)


def test_the_order_of_the_overrides_enters_the_cache_key(home, published, cli):
    lines = ['"Zwiebel" = "Bölle"\n', '"Speisezwiebel" = "Zipolle"\n']
    ids = []
    for ordered in (lines, lines[::-1]):
        home.overrides_file.write_text("[rename]\n" + "".join(ordered), encoding="utf-8")
        ids.append(build(home, *QUICK).id)
    shutil.rmtree(home.root / "cache")
    assert build(home, *QUICK).id == ids[1] != ids[0]
    assert json.loads(cli("diff", *ids, "--format=json").out)["overrides"][0]["key"] == "order of rename"


def from_one_template(count):
    """Alike in their text, and no copies, since their foods differ."""
    foods = "Mehl Reis Lauch Quark Honig Zimt Speck Feta Dill Senf Essig Kohl Mais Lachs Mohn Tofu".split()
    pairs = [(a, b) for a in foods for b in foods if a < b][:count]
    text = dish("template").instructions
    return [replace(dish(f"t{n}", instructions=text), ingredients=pair) for n, pair in enumerate(pairs)]


def test_a_group_that_would_swamp_a_held_out_split_trains(home):
    land(home, [*from_one_template(100), *map(dish, NAMES)])
    version = build(home, *REDRAWN[:-2], "split.test=0.49", "split.validation=0.49")
    assert rows(home, version, "SELECT DISTINCT split FROM recipes WHERE source_id LIKE 't%'") == [("train",)]
    found = findings(home, *REDRAWN[:-2], "split.test=0.49", "split.validation=0.49")
    assert failures(found) == {"split_shares": "warned", "repetition": "warned"}


def test_a_held_out_group_that_grows_until_training_starves_blocks(home):
    land(home, from_one_template(3))
    build(home, *REDRAWN, "filters.min_count=1")
    land(home, [*from_one_template(100), *map(dish, NAMES)])
    finding = findings(home, *QUICK)["split_shares"]
    assert (finding.status, finding.rows[0]["recipes_in_its_group"]) == ("blocked", 100)
