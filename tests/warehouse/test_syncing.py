import os
from pathlib import Path

from tests.support.corpus import land
from tests.support.history import dish, photo, publish


def test_all_that_a_version_needs_is_on_disk_before_it_is_published(home, monkeypatch):
    synced, at_publication = set(), set()
    fsync, replace = os.fsync, Path.replace

    def note(descriptor):
        synced.add(os.fstat(descriptor).st_ino)
        fsync(descriptor)

    def watch(path, target):
        if target == home.root / "latest/default.json":
            at_publication.update(synced)
        return replace(path, target)

    monkeypatch.setattr(os, "fsync", note)
    monkeypatch.setattr(Path, "replace", watch)
    land(home, [dish(name, photos=(photo(home, name),)) for name in "abc"])
    version = publish(home)
    needed = [*home.photos.files(), *home.shards.files(), *version.path.rglob("*"), version.path.parent]
    assert [path for path in needed if path.stat().st_ino not in at_publication] == []
