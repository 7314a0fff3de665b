"""`images.content` through a build, with the small backbone and captions that stand for colours."""

import io
import json

import pytest
import torch
from torch.nn import functional

from rezeptwerk.model.data.photos import read_photo
from rezeptwerk.model.data.recipes import read_split
from rezeptwerk.model.inference.photo_content import SUBJECTS, PhotoReader
from rezeptwerk.model.networks.backbone import Backbone
from rezeptwerk.pipeline.building import resources
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.shards.folder import ShardFolder
from rezeptwerk.warehouse.versions.verdicts import VerdictStore
from tests.model.support import CPU, QUICK, photo, real_weights
from tests.support.corpus import build, land, recipe, rows, stored_photo

SETTINGS = (
    "images.min_side=50",
    "images.min_cosine=0.9",
    "duplicates.enabled=false",
    "checks.leakage=warn",
    "filters.min_count=1",
)
PHOTOS = {"ok": "red", "other_dish": "green", "no_food": "blue", "unfinished": "white"}


@pytest.fixture
def backbone(home, monkeypatch):
    backbone = Backbone(QUICK.backbone, real_weights(QUICK), CPU)
    colours = {
        f"a photo of {each}": PHOTOS.get(kind, "red") for kind, all_ in SUBJECTS.items() for each in all_
    }
    colours["a photo of a salad"] = "green"

    def embed(caption):
        picture = read_photo(io.BytesIO(photo(colours.get(caption, "red"), 0)), caption)
        return functional.normalize(backbone.encode([picture])[0, 0].float(), dim=0)

    monkeypatch.setattr(
        resources,
        "_load_photo_reader",
        lambda *_: PhotoReader(backbone, lambda texts: torch.stack([*map(embed, texts)]), home.features),
    )
    monkeypatch.setattr(resources.Resources, "fetch", lambda *_: None)
    home.create()
    land(
        home,
        [
            recipe(status, title=f"<b>{status}", photos=(stored_photo(home, photo(colour, 0)),))
            for status, colour in PHOTOS.items()
        ],
    )
    return backbone


def statuses(home, version):
    return dict(rows(home, version, "SELECT source_id, status FROM images JOIN recipes USING (recipe_id)"))


def test_without_the_setting_no_photo_is_encoded(home, backbone):
    assert set(statuses(home, build(home, *SETTINGS)).values()) == {"ok"}
    assert not home.features.exists()


def test_marked_photos_leave_the_shards_and_stand_in_the_report(home, backbone):
    version = build(home, *SETTINGS, "images.content=true")
    assert statuses(home, version) == {status: status for status in PHOTOS}
    shards = ShardFolder.open(version.shards)
    assert sum(len(read_split(shards, split)) for split in SPLITS) == 1
    assert sum(len(list(shards.read_texts(split))) for split in SPLITS) == 3

    page = VerdictStore(home).report_file(version.id)
    marks = json.loads(page.with_suffix(".json").read_text())["marked_photos"]
    assert [(mark["status"], mark["photos"]) for mark in marks] == [
        (s, 1) for s in sorted(PHOTOS) if s != "ok"
    ]
    assert page.read_text().count('<figure><img src="data:image/jpeg') == 3
    assert "<figcaption>&lt;b&gt;no_food" in page.read_text()
