"""Puts a shard from the shard store into a version's folder."""

import os
import shutil
from pathlib import Path


def link_or_copy(stored: Path, target: Path) -> None:
    """Make a hard link, so that versions share unchanged shards, or copy where there are no such links."""
    try:
        os.link(stored, target)
    except OSError:
        shutil.copyfile(stored, target)
