"""Keeps `latest/PROFILE`, a link to the folder of the profile's latest version, for other programs."""

import logging
import tempfile
from pathlib import Path

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import scratch_path
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.storage.leftovers import delete, finished_files
from rezeptwerk.warehouse.versions.store import Version, VersionStore

log = logging.getLogger(__name__)


def update_latest_links(home: Home) -> None:
    """Point each link at the latest version, or remove it if that is withdrawn.

    Nothing in Rezeptwerk reads the links, so a failure only warns, as on a file system that has none.
    """
    store = VersionStore(home)
    with home.lock("publish"):
        for profile, past in store.histories().items():
            link = store.latest_link(profile)
            try:
                if link.is_dir() and not link.is_symlink():
                    _remove_copy(store, Version(link))
                _point(link, None if past[-1].is_withdrawn else Path("..", store.folder.name, past[-1].id))
            except (RezeptwerkError, OSError) as error:
                log.warning("Warning: %s cannot be made a link to the latest version (%s).", link, error)


def _point(link: Path, target: Path | None) -> None:
    if target is None:
        link.unlink(missing_ok=True)
    elif not link.is_symlink() or link.readlink() != target:
        # A reader finds the old link or the new one, and never none.
        (scratch := scratch_path(link)).symlink_to(target, target_is_directory=True)
        scratch.replace(link)


def _remove_copy(store: VersionStore, copy: Version) -> None:
    """Remove the folder that stands in the link's place after a home was copied by following links.

    Backups that were laid over each other leave files of several versions in it. A user's files are kept.
    """
    names = {name for version in store.unsorted() for name in version.manifest["checksums"]}
    own = {copy.manifest_file, copy.pull_file, *copy.shards.glob("*.tar"), *(copy.path / n for n in names)}
    for path in own:
        path.unlink(missing_ok=True)
    if any(finished_files(copy.path)):
        kept = copy.path.rename(tempfile.mkdtemp(prefix=f"{copy.id}-", dir=copy.path.parent))
        log.warning("Warning: your own files in %s are now in %s.", copy.path, kept)
    else:
        delete(copy.path)
