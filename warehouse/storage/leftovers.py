"""Finds the files that killed processes leave behind, and deletes folders whole or not at all."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from rezeptwerk.common.files import scratch_path
from rezeptwerk.warehouse.home import Home

UNFINISHED = re.compile(r"\.[0-9a-f]{32}\.tmp")
# In `scratch`: where DuckDB spills, and where a batch stages its rows.
WORK_FOLDER = re.compile("rezeptwerk-[0-9a-f]{32}")


def leftovers(home: Home) -> list[Path]:
    """List scratch files and unfinished writes. They may be deleted only while nothing uses the home.

    Each is recognised by a name that only this program gives, since any folder may also hold a user's files.
    """
    unfinished = [
        *home.root.glob(".*.tmp"),
        *home.scratch.glob(".*.tmp"),
        *home.prepared_photos.root.glob("??/.*.tmp"),
        *(path for folder in home.folders if folder != home.scratch for path in folder.rglob(".*.tmp")),
    ]
    found = {path for path in unfinished if UNFINISHED.fullmatch(path.name)}
    outermost = (path for path in found if found.isdisjoint(path.parents))
    work = (folder for folder in home.scratch.glob("*/") if WORK_FOLDER.fullmatch(folder.name))
    return sorted([*work, *home.prepared_photos.files(), *outermost])


def finished_files(folder: Path) -> Iterator[Path]:
    """Yield all files below a folder, except unfinished writes."""
    for path in sorted(folder.glob("*")):
        if not UNFINISHED.fullmatch(path.name):
            yield from finished_files(path) if path.is_dir() and not path.is_symlink() else [path]


def delete(path: Path) -> None:
    """Delete a file or folder. A folder is renamed first, so that a kill does not leave half of it."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path.rename(scratch_path(path)))
    else:
        path.unlink(missing_ok=True)
