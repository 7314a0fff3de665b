"""Decoding is most of the work on photos, so a build shares it out and does not repeat it."""

import shutil

import pytest

from rezeptwerk.cleaning.dataset import shards
from rezeptwerk.cleaning.images import stage
from tests.support.corpus import build, column, land, picture, recipe, stored_photo

SETTINGS = ("duplicates.enabled=false", "checks.leakage=warn", "filters.min_count=1")
COUNT = 12


@pytest.fixture
def photos(home):
    home.create()
    photos = [stored_photo(home, picture((400, 300), color=(20 * n, 99, 99))) for n in range(COUNT)]
    texts = (f"{'Sehr ' * n}gut verrühren, und dann kochen lassen." for n in range(COUNT))
    land(home, [recipe(f"r{n}", photos=(photos[n],), instructions=text) for n, text in enumerate(texts)])
    return photos


@pytest.fixture
def scaled_again(monkeypatch):
    calls, prepare = [], shards.prepare
    monkeypatch.setattr(shards, "prepare", lambda *given: calls.append(given) or prepare(*given))
    return calls


def shard_bytes(version):
    return {path.name: path.read_bytes() for path in version.shards.glob("*.tar")}


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_changed_shard_takes_its_photos_from_the_earlier_one(home, photos, scaled_again, is_damaged):
    first = build(home, *SETTINGS)
    for path in first.shards.glob("*.tar") if is_damaged else ():
        content = path.read_bytes()
        path.unlink()
        path.write_bytes(content[:1500])
    home.overrides_file.write_text('[merge]\n"Zwiebel" = "Schalotte"\n')

    second = build(home, *SETTINGS)
    packed = shard_bytes(second)
    assert packed
    assert all(b"Schalotte" in content for content in packed.values())
    assert len(scaled_again) == (COUNT if is_damaged else 0)

    shutil.rmtree(home.cache)
    shutil.rmtree(second.path)
    assert shard_bytes(build(home, *SETTINGS)) == packed


def test_the_photos_of_one_raw_file_make_several_jobs(home, photos, monkeypatch):
    monkeypatch.setattr(stage, "PHOTOS_PER_JOB", COUNT // 2)
    version = build(home, *SETTINGS)
    assert len(list(home.cache.glob("stages/images.check_photos/*"))) == 2
    usable = column(home, version, "SELECT sha256 FROM images WHERE status = 'ok'")
    assert sorted(usable) == sorted(photo.sha256 for photo in photos)
