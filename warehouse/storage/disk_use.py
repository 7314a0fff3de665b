"""Measures how much disk space each folder of a home takes."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rezeptwerk.warehouse.home import Home

# Photos are spread evenly over 256 folders by their checksum. Of a large store, only these few are read.
SAMPLED_FOLDERS, LARGE_FOLDER = 16, 200


def disk_use(home: Home) -> dict[str, int]:
    """Return the bytes in each folder. A shard that versions share by hard links counts once."""
    seen: set[int] = set()
    sizes = {folder.name: _size(folder, seen) for folder in home.folders if folder != home.photos.root}
    return {**sizes, home.photos.root.name: _size_of_photos(home.photos.root, seen)}


def _size_of_photos(store: Path, seen: set[int]) -> int:
    folders = sorted(store.glob("??/"))
    if not folders or len([*folders[0].iterdir()]) < LARGE_FOLDER:
        return _size(store, seen)
    sample = folders[:SAMPLED_FOLDERS]
    return sum(_size(folder, seen) for folder in sample) * len(folders) // len(sample)


def _size(folder: Path, seen: set[int]) -> int:
    total = 0
    for status in _files(folder):
        if status.st_nlink == 1 or status.st_ino not in seen:
            total += status.st_size
        if status.st_nlink > 1:
            seen.add(status.st_ino)
    return total


def _files(folder: Path) -> Iterator[os.stat_result]:
    for parent, _, names in os.walk(folder):
        for name in names:
            # A running command may have renamed it.
            with suppress(FileNotFoundError):
                yield os.lstat(f"{parent}/{name}")
