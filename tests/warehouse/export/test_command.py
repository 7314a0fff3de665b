import json
import shutil
from pathlib import Path

import pytest

from rezeptwerk.schemas.settings.data import NutritionSettings
from rezeptwerk.schemas.tables import RECIPES
from rezeptwerk.warehouse.crawl.log import CrawlRecord
from rezeptwerk.warehouse.export import card
from rezeptwerk.warehouse.export.card import BLS_CREDIT
from rezeptwerk.warehouse.export.destination import STAGING, Destination
from rezeptwerk.warehouse.export.records import list_exports
from rezeptwerk.warehouse.versions.store import Version
from tests.support.corpus import land
from tests.support.history import copy_home, dish, flip_a_byte, publish


@pytest.fixture
def version(hostile, home):
    copy_home(hostile[0], home)
    shutil.rmtree(home.exports, ignore_errors=True)
    return Version(home.root / "versions" / hostile[1].id)


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_prints_the_folder_notes_it_for_forget_and_can_be_repeated(cli, home, version, exports, tmp_path):
    folder = tmp_path / "new" / "out"
    assert [cli("export", folder).out for _ in range(2)] == [f"{folder}\n"] * 2
    assert files(folder) == files(exports / "parquet")
    assert [(each.version, each.path) for each in list_exports(home)] == [(version.id, str(folder))]
    assert json.loads((folder / "export.json").read_text())["version"] == version.id


def test_it_replaces_nothing(cli, home, version, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/README.md").write_text("Mine.")
    for name in ("other", "edited"):
        assert cli("export", tmp_path / name, "--format", "csv" if name == "other" else "parquet").code == 0
    (tmp_path / "edited/README.md").write_text("Mine.")
    before = files(tmp_path)
    for target in ("mine", "mine/README.md", "other", "edited", home.scratch / "out", version.path / "out"):
        assert cli("export", tmp_path / target).code == 2
    assert files(tmp_path) == before


def test_an_export_that_was_killed_while_moving_its_files_is_made_again(
    cli, version, exports, tmp_path, monkeypatch
):
    folder, rename = tmp_path / "out", Path.rename

    def dying(path, target):
        if path.name == "recipes":
            raise KeyboardInterrupt
        return rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", dying)
        patch.setattr(Destination, "_clear_unfinished", lambda self: None)
        assert cli("export", folder, "--format", "csv").code == 130
    assert {STAGING, "merges.csv"} <= {path.name for path in folder.iterdir()}
    assert cli("export", folder).code == 0
    assert files(folder) == files(exports / "parquet")


@pytest.mark.parametrize("kind", ["parquet", "webdataset"])
def test_a_damaged_version_is_not_exported(cli, version, tmp_path, kind):
    damaged = version.table_file(RECIPES) if kind == "parquet" else max(version.shards.glob("*.tar"))
    flip_a_byte(damaged)
    outcome = cli("export", tmp_path / "out", "--format", kind)
    assert (outcome.code, str(damaged) in outcome.err, (tmp_path / "out").exists()) == (1, True, False)


def test_without_photos_only_webdataset_is_refused(cli, home, tmp_path):
    land(home, [dish("one"), dish("two")])
    publish(home)
    codes = {
        kind: cli("export", tmp_path / kind, "--format", kind).code for kind in ("webdataset", "recipe1m")
    }
    assert codes == {"webdataset": 2, "recipe1m": 0}
    assert json.loads((tmp_path / "recipe1m/layer2.json").read_text()) == []


def test_the_card_credits_bls_only_if_it_was_used(cli, version, exports, tmp_path, monkeypatch):
    used = version.settings.model_copy(update={"nutrition": NutritionSettings(bls="sha256:0123")})
    monkeypatch.setattr(Version, "settings", used)
    assert cli("export", tmp_path / "out").code == 0
    cards = [
        (folder / "README.md").read_text(encoding="utf-8")
        for folder in (tmp_path / "out", exports / "parquet")
    ]
    assert [BLS_CREDIT in text for text in cards] == [True, False]


def test_the_card_names_the_permissions_of_the_crawls_in_the_version(cli, version, tmp_path, monkeypatch):
    crawls = [
        CrawlRecord(source="test", kind="crawl", base_url="", permission=permission, batches=[batch])
        for batch, permission in ((2, "Letter of 3 May"), (3, "A later contract"))
    ]
    monkeypatch.setattr(card, "read_crawls", lambda home: crawls)
    assert cli("export", tmp_path / "out").code == 0
    assert "| Letter of 3 May |" in (tmp_path / "out/README.md").read_text(encoding="utf-8")
