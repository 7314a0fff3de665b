"""Copies, groups and the carry, through whole builds."""

import io
import random

import pytest
from PIL import Image

from rezeptwerk.warehouse.home import Home
from tests.support.corpus import build, column, land, recipe, rows, stored_photo

WORDS = (
    "die den das mit und in auf dann kurz langsam kräftig Topf Pfanne Schüssel Ofen Teig Sauce Masse "
    "rühren kochen braten backen schneiden würzen mischen kneten ziehen lassen geben servieren"
).split()
FOODS = ("Mehl", "Butter", "Zucker", "Milch", "Reis", "Lauch", "Quark", "Honig", "Zimt", "Speck", "Feta")


def text(seed, words=60):
    return " ".join(random.Random(seed).choices(WORDS, k=words)) + "."


def dish(name, instructions=None, foods=None, **fields):
    foods = foods or random.Random(name).sample(FOODS, 4)
    return recipe(
        name, [f"100 g {food}" for food in foods], instructions=instructions or text(name), **fields
    )


def photo(home, seed, size=(480, 360), quality=90):
    blotches = Image.frombytes("RGB", (12, 9), random.Random(seed).randbytes(12 * 9 * 3))
    file = io.BytesIO()
    blotches.resize(size, Image.Resampling.BICUBIC).save(file, "JPEG", quality=quality)
    return stored_photo(home, file.getvalue())


def splits(home, version):
    return dict(rows(home, version, "SELECT source_id, split FROM recipes"))


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("mixed"))
    cake, steps = FOODS[:4], text("cake")
    land(
        home,
        [
            dish("original", f"{steps} 200 g Mehl.", cake, photos=(photo(home, "cake"),)),
            dish("exact", f"{steps} 200 g Mehl.", cake, source="other"),
            recipe("edited", [f"2 EL {food}" for food in cake], instructions=f"{text(1, 9)} {steps[60:]}"),
            dish("template", steps, FOODS[5:9]),
            dish("large", photos=(photo(home, "soup"), photo(home, "soup", (400, 300)))),
            dish("small", photos=(photo(home, "soup", (260, 195), quality=40),)),
            dish("album", photos=tuple(photo(home, seed) for seed in range(12))),
            *(dish(f"plain{n}", photos=(photo(home, "logo", (300 + 4 * n, 225 + 3 * n)),)) for n in range(6)),
        ],
    )
    return home, build(home)


def test_the_best_copy_stays_and_the_others_name_it(mixed):
    assert rows(*mixed, "SELECT recipe_id, kept_id FROM duplicates") == [
        ("other:exact", "test:original"),
        ("test:edited", "test:original"),
    ]
    assert column(*mixed, "SELECT DISTINCT stage FROM rejects") == ["duplicates"]


def test_a_shared_template_or_photo_joins_a_group_and_drops_nothing(mixed):
    groups = "SELECT list_sort(list(source_id)) FROM recipes GROUP BY group_id HAVING count(*) > 1"
    assert sorted(column(*mixed, groups)) == [["large", "small"], ["original", "template"]]
    assert not rows(*mixed, "SELECT group_id FROM recipes GROUP BY ALL HAVING count(DISTINCT split) > 1")


def test_placeholders_repeats_and_photos_over_the_cap_are_left_out(mixed):
    assert rows(*mixed, "SELECT recipe_id, position, status FROM images WHERE status != 'ok'") == [
        ("test:album", 10, "over_cap"),
        ("test:album", 11, "over_cap"),
        ("test:large", 1, "repeat"),
        *((f"test:plain{n}", 0, "placeholder") for n in range(6)),
    ]


def test_the_thesis_profile_keeps_copies_and_still_lists_them(mixed):
    home = mixed[0]
    version = build(home, "profile=thesis")
    assert not rows(home, version, "FROM rejects")
    assert ("other:exact", "test:original") in rows(
        home, version, "SELECT recipe_id, other_id FROM similar_pairs WHERE is_copy"
    )


def test_a_crowd_of_copies_leaves_one_and_a_crowded_template_one_group(home):
    copies = [dish(f"c{n}", text("crowd"), FOODS[:4], rating_count=n % 97) for n in range(400)]
    land(
        home, [*copies, *(dish(f"c{n}x", text("crowd"), ["Dill", FOODS[n // 40]]) for n in range(0, 400, 40))]
    )
    version = build(home)
    assert column(home, version, "SELECT DISTINCT kept_id FROM duplicates") == ["test:c193"]
    assert rows(home, version, "SELECT count(*), count(DISTINCT group_id) FROM recipes") == [(11, 1)]


def test_newcomers_yield_to_what_is_published(home):
    land(home, [dish(f"d{n}", photos=(photo(home, n),)) for n in range(20)])
    first = build(home)
    before = splits(home, first)
    trained, tested = (next(name for name in before if before[name] == s) for s in ("train", "test"))
    foods = random.Random(tested).sample(FOODS, 4)
    land(
        home,
        [
            dish("a-better-copy", text(tested), foods, photos=(photo(home, "x"), photo(home, "y"))),
            dish("a-bridge", text(tested), ["Senf", "Essig"], photos=(photo(home, int(trained[1:])),)),
            *(dish(f"a-like{n}", text(tested), ["Dill", food]) for n, food in enumerate(FOODS[:4])),
        ],
    )
    second = build(home, "split.seed=9", publish=False)
    assert splits(home, second) == before | {f"a-like{n}": "test" for n in range(4)}
    assert column(home, second, "SELECT reason FROM rejects") == ["duplicate", "bridges_splits"]
    ids = "SELECT name, id FROM vocabulary"
    assert set(rows(home, first, ids)) <= set(rows(home, second, ids))
    fresh = splits(home, build(home, "split.seed=9", fresh=True, publish=False))
    assert "a-better-copy" in fresh
    assert any(fresh.get(name, split) != split for name, split in before.items())


def test_a_recipe_that_comes_back_or_is_copied_after_it_left_keeps_its_split(home):
    dishes = [dish(f"d{n}") for n in range(12)]
    land(home, dishes)
    before = splits(home, build(home))
    back, copied = [name for name in before if before[name] == "train"][:2]
    land(home, [dish(name, retired=True) for name in (back, copied)])
    assert back not in splits(home, build(home))
    land(home, [dish(back), dish("copy", text(copied), random.Random(copied).sample(FOODS, 4))])
    after = splits(home, build(home, "split.test=0.99", "split.validation=0", publish=False))
    assert (after[back], after["copy"]) == ("train", "train")


def test_rebuild_repeats_a_version_that_was_built_with_a_carry(home, cli):
    land(home, [dish(f"d{n}") for n in range(8)])
    build(home)
    land(home, [dish("e")])
    second = build(home, "split.seed=5")
    land(home, [dish("f")])
    build(home)
    assert cli("rebuild", second.id).out == f"{second.id}\n"
