"""Makes a version `latest`, and keeps the split registry up to date.

The registry, which files and settings call `carry`, hands splits and label ids on to the next version.
"""

import logging
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from rezeptwerk.cleaning.duplicates.minhash import compute_signatures
from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.pipeline.migrations import migrate
from rezeptwerk.schemas.settings.data import PROFILES
from rezeptwerk.warehouse.history.store import HistoryStore
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.upkeep.latest_links import update_latest_links
from rezeptwerk.warehouse.versions.split_registry import (
    Role,
    extend_registry,
    labels_agree,
    pin_registry,
    unregistered_versions,
)
from rezeptwerk.warehouse.versions.store import Version, VersionStore

log = logging.getLogger(__name__)


def publish(home: Home, version: Version, *, fresh: bool = False, signatures: Sequence[Path] = ()) -> None:
    """Make the version its profile's latest. The build's MinHash `signatures` save computing them again."""
    update_registry(home, version.settings.profile, but=version)
    role: Role = "fresh" if fresh or not version.settings.split.carry else "latest"
    write = partial(extend_registry, home, version, sign=compute_signatures, signatures=signatures, role=role)
    VersionStore(home).publish(version, write, fresh=fresh)
    update_latest_links(home)
    HistoryStore(home).record_publication(version)


def current_registry(home: Home, profile: str) -> Path | None:
    """Update the registry, and return a copy of it that no later publication changes."""
    update_registry(home, profile)
    return pin_registry(home, profile)


def update_registry(
    home: Home, profile: str, *, also: Iterable[str] = (), but: Version | None = None
) -> None:
    """Register the versions that were put to use without being published, and those named in `also`."""
    migrate(home)
    store = VersionStore(home)
    with home.lock("publish"):
        for version in unregistered_versions(home, profile, also):
            if version != but:
                log.info("Registering the splits and labels of version %s for later builds", version.id)
                write = partial(extend_registry, home, version, sign=compute_signatures, role="used")
                agrees = labels_agree(version, store.intact_registry(profile))
                store.replace_registry(profile, write, version, agrees=agrees)


def save_before_deleting(home: Home) -> None:
    """Save the splits and the figures of the versions, before `gc` or a takedown deletes any.

    A full disk must not stop those commands, so a failure only warns.
    """
    if not home.exists:
        return
    try:
        for profile in PROFILES:
            update_registry(home, profile)
    except (RezeptwerkError, OSError) as error:
        log.warning("The split registry was not updated, and may lack deleted versions: %s", error)
    try:
        # A kill may have left a link on a version that is about to go.
        update_latest_links(home)
        HistoryStore(home).store_missing()
    except (RezeptwerkError, OSError) as error:
        log.warning("The history may lose the figures of deleted versions: %s", error)
