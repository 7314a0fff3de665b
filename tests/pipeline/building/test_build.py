import json
import logging
import shutil

import pytest
import webdataset

from rezeptwerk.cleaning.stages import STAGE_MODULES
from rezeptwerk.common.files import file_sha256
from rezeptwerk.pipeline.building import runner
from rezeptwerk.sample.recipes import sample_recipes
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.shards.folder import ShardFolder
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.versions.store import VersionStore
from tests.support.corpus import build, column, land, picture, recipe, rows, stored_photo
from tests.support.sample import land_sample

OTHER_STEPS = (
    "Den Ofen vorheizen und ein Blech fetten. Aus den Zutaten einen glatten Teig kneten, dünn ausrollen "
    "und in zwölf Minuten goldgelb backen."
)


@pytest.fixture(scope="module", params=["default", "thesis"])
def built(request, tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("built"))
    land_sample(home)
    return home, build(home, f"profile={request.param}")


@pytest.fixture
def jobs(monkeypatch):
    """The names of the steps that really run."""
    names, execute = [], runner.execute

    def record(keyed_job):
        names.append(keyed_job[1].name)
        return execute(keyed_job)

    monkeypatch.setattr(runner, "execute", record)
    return names


def test_every_raw_recipe_is_kept_or_rejected(built):
    accounted = column(*built, "SELECT recipe_id FROM recipes UNION ALL SELECT recipe_id FROM rejects")
    assert sorted(accounted) == sorted(column(*built, "SELECT recipe_id FROM raw_recipes"))
    assert len(accounted) == len(sample_recipes())
    assert {"text", "filters"} <= set(column(*built, "SELECT stage FROM rejects")) <= {*STAGE_MODULES}


def test_lines_labels_and_vocabulary_agree(built):
    labels = "SELECT recipe_id, unnest(ingredients) AS name FROM recipes"
    from_lines = (
        "SELECT DISTINCT recipe_id, vocabulary_name FROM ingredient_lines WHERE vocabulary_name NOT NULL"
    )
    assert sorted(rows(*built, labels)) == sorted(rows(*built, from_lines))
    counted = rows(*built, f"SELECT name, count(*) FROM ({labels}) GROUP BY name")
    assert sorted(counted) == sorted(rows(*built, "SELECT name, recipes FROM vocabulary"))
    raw_lines = "SELECT recipe_id, unnest(ingredients) FROM raw_recipes SEMI JOIN recipes USING (recipe_id)"
    assert sorted(rows(*built, raw_lines)) == sorted(
        rows(*built, "SELECT recipe_id, line FROM ingredient_lines WHERE slot = 0")
    )


def test_the_shards_hold_the_kept_recipes_with_a_photo_and_open_in_webdataset(built):
    folder = ShardFolder.open(built[1].shards)
    found = {}
    for shard in folder.shards:
        for sample in webdataset.WebDataset([str(folder.path / shard.file)], shardshuffle=False).decode(
            "pil"
        ):
            assert min(sample["0.jpg"].size) >= 190
            labels = [label for food in sample["json"]["foods"] for label in folder.labels.get(food, ())]
            found[sample["json"]["recipe_id"]] = (shard.split, list(dict.fromkeys(labels)))
        assert all(found[sample.recipe_id][1] == sample.ingredients for sample in folder.read(shard))
    expected = rows(
        *built,
        """SELECT recipe_id, split, ingredients FROM recipes
        SEMI JOIN (FROM images WHERE status = 'ok') USING (recipe_id)""",
    )
    assert found == {recipe_id: (split, names) for recipe_id, split, names in expected}
    assert {split for split, _ in found.values()} == set(SPLITS)
    assert {"ok", "too_small", "broken"} <= set(column(*built, "SELECT status FROM images"))


def test_the_manifest_has_a_checksum_for_every_file(built):
    version = built[1]
    files = [path for path in version.path.rglob("*") if path.is_file() and path != version.manifest_file]
    assert version.manifest["checksums"] == {str(p.relative_to(version.path)): file_sha256(p) for p in files}
    assert version.manifest["models"]["spacy"] == "de_core_news_sm-3.8.0"


def test_a_second_build_does_no_work(built, jobs):
    home, version = built
    assert build(home, f"profile={version.settings.profile}") == version
    assert jobs == []


def test_the_id_depends_neither_on_batches_nor_on_order_nor_on_workers(built, home):
    recipes = sample_recipes()[::-1]
    for start in range(3):
        land_sample(home, recipes[start::3])
    assert build(home, f"profile={built[1].settings.profile}", "build.workers=2").id == built[1].id


@pytest.mark.parametrize("region", ["de", "ch"])
def test_normalize_gives_the_names_of_the_build(built, cli, region):
    expected = dict(
        rows(
            *built,
            f"""SELECT line, coalesce(list(name ORDER BY slot) FILTER (name NOT NULL), [])
            FROM (
                SELECT DISTINCT line, slot, name FROM ingredient_lines JOIN recipes USING (recipe_id)
                WHERE (source IN ('bettybossi', 'fooby')) = {region == "ch"}
            ) GROUP BY line""",
        )
    )
    assert len(expected) > 100
    printed = cli("normalize", "--region", region, stdin="\n".join(expected), home=built[0]).out
    answers = map(json.loads, printed.splitlines())
    assert {a["line"]: [each["name"] for each in a["ingredients"]] for a in answers} == expected


def test_a_new_batch_leaves_the_old_partitions_and_shards_alone(home, jobs):
    land_sample(home, sample_recipes()[:60])
    first = build(home)
    jobs.clear()
    land(home, [recipe(photos=(stored_photo(home, picture()),))])
    second = build(home)
    assert [jobs.count(name) for name in ("text.clean_revisions", "images.check_photos")] == [1, 1]
    assert jobs.count("shards.pack_samples") == 1
    assert all(path.samefile(second.shards / path.name) for path in first.shards.glob("*.tar"))
    samples = {path.stat().st_ino for path in home.root.glob("cache/stages/*/*/samples-*.parquet")}
    assert len(samples) == len(second.shard_checksums)


def test_a_label_that_moves_leaves_the_shards_alone(home, jobs):
    land(home, [recipe("1", ["Dinkelmehl", "Salz", "Butter"], photos=(stored_photo(home, picture()),))])
    land(home, [recipe("2", ["Mehl", "Salz", "Butter"], instructions=OTHER_STEPS)])
    versions = [build(home, f"filters.min_count={count}") for count in (1, 2)]
    folders = [ShardFolder.open(version.shards) for version in versions]
    first_labels = [sample.ingredients[0] for folder in folders for sample in folder.read(*folder.shards)]
    assert first_labels == ["Dinkelmehl", "Mehl"]
    assert jobs.count("shards.pack_samples") == 1


def test_a_photo_that_is_lost_between_two_stages_gives_the_same_shard(home, cli, tmp_path):
    shards = []
    for own, is_lost in ((home, False), (Home(tmp_path / "other"), True)):
        land(own, [recipe("1", photos=(stored_photo(own, picture((1200, 900))),))])
        assert cli("build", "--until", "images", "--workers", 1, home=own).code == 0
        [waiting] = (path for path in own.scratch.rglob("*") if path.is_file())
        if is_lost:
            waiting.write_bytes(b"torn")
        shards.append(build(own).shard_checksums)
        assert not any(own.scratch.iterdir())
    assert shards[0] == shards[1] != []


def test_a_step_that_starts_early_runs_once(home, jobs):
    land(home, [recipe()])
    build(home, "build.workers=2")
    assert jobs.count("synonyms.learn_vectors") == 1


def test_a_setting_reruns_its_stage_and_what_follows(home, jobs):
    land(home, [recipe()])
    first = build(home, publish=False)
    jobs.clear()
    assert build(home, "split.seed=7").id != first.id
    assert "filters.draw_splits" in jobs
    assert {name.partition(".")[0] for name in jobs} <= {"filters", "split", "shards"}


def test_changed_code_reruns_its_stage_and_keeps_the_id(home, jobs, monkeypatch):
    land(home, [recipe()])
    first = build(home)
    jobs.clear()
    checksum = runner.code_checksum
    monkeypatch.setattr(
        runner, "code_checksum", lambda name: "new" if name.endswith("stems") else checksum(name)
    )
    assert build(home) == first
    assert jobs == ["stems.merge_stems"]


def test_only_the_latest_revision_counts(home):
    land(home, [recipe("1", ["Mehl", "Butter"]), recipe("2"), recipe("3", instructions="Kurz.")])
    land(home, [recipe("1", ["Reis", "Milch"]), recipe("2", retired=True)])
    version = build(home)
    assert rows(home, version, "SELECT source_id, ingredients FROM recipes") == [("1", ["Reis", "Milch"])]
    assert column(home, version, "SELECT reason FROM rejects") == ["retired", "instructions_too_short"]
    assert build(home, snapshot=1).manifest["counts"]["recipes"] == 2


def test_a_damaged_cache_is_mended(home, caplog):
    land(home, [recipe()])
    version = build(home)
    for path in (home.root / "cache").rglob("*.parquet"):
        path.write_bytes(b"junk")
    logging.getLogger("rezeptwerk").addHandler(caplog.handler)
    assert build(home) == version
    assert "damaged" in caplog.text
    assert len(rows(home, version, "FROM recipes")) == 1


def test_a_damaged_shard_is_packed_again_and_a_deleted_latest_is_built_again(home, cli):
    land(home, [recipe(photos=(stored_photo(home, picture()),))])
    version = build(home)
    next(version.shards.glob("*.tar")).write_bytes(b"junk")
    assert cli("verify").code == 1
    shutil.rmtree(version.path)
    assert build(home) == version
    assert cli("verify").code == 0


def test_a_build_that_keeps_nothing_exits_3_and_moves_no_latest(home, cli):
    land(home, [recipe()])
    version = build(home)
    outcome = cli("build", "--set", "text.min_chars=3000")
    assert outcome.code == 3
    assert "instructions_too_short" in outcome.err
    assert VersionStore(home).latest() == {"default": version}


def test_no_publish_stores_the_version_only(home, cli):
    land(home, [recipe()])
    version_id = cli("build", "--no-publish").out.strip()
    assert VersionStore(home).latest() == {}
    assert cli(
        "sql", "SELECT count(*) AS n FROM recipes", "--version", version_id[:5], "--format", "json"
    ).out == ('[{"n": 1}]\n')


def test_a_cached_week_has_the_id_of_a_build_without_cache(home, tmp_path):
    land(
        home, [recipe("old", ["Reis", "Salz"]), recipe("gone", instructions=OTHER_STEPS + " Guten Appetit!")]
    )
    build(home, "text.wishes=false")
    land(home, [recipe("old", ["Milch", "Salz"]), recipe("copy", instructions=OTHER_STEPS)])
    cold = Home(shutil.copytree(home.root, tmp_path / "cold", ignore=shutil.ignore_patterns("cache")))
    assert build(home, publish=False).id == build(cold, publish=False).id
