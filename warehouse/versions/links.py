"""Gives a stored file a second name, such as a shard in a version's folder."""

import os
import shutil
from pathlib import Path


def link_or_copy(stored: Path, target: Path) -> None:
    """Make a hard link, which takes no room on the disk, or copy where there are no such links."""
    try:
        os.link(stored, target)
    except OSError:
        shutil.copyfile(stored, target)
