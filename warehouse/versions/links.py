"""Shares a stored file, such as a shard, between folders."""

import os
import shutil
from pathlib import Path


def link_or_copy(stored: Path, target: Path) -> None:
    """Make a hard link, which takes no room, or copy where the file system has no such links."""
    try:
        os.link(stored, target)
    except OSError:
        shutil.copyfile(stored, target)
