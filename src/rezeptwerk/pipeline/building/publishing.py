"""Makes a version `latest`, and keeps the carry that hands its splits and label ids on."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

import pyarrow as pa

from rezeptwerk.cleaning.duplicates.minhash import sign
from rezeptwerk.cleaning.text.editing import edit_instructions
from rezeptwerk.cleaning.text.symbols import clean_text
from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.schemas.settings.data import PROFILES, TextSettings
from rezeptwerk.schemas.tables import CARRY, RAW_RECIPES
from rezeptwerk.warehouse.history.store import HistoryStore
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.versions.carry import (
    extend_carry,
    labels_agree,
    pin_carry,
    unregistered_versions,
    upgrade_carry,
)
from rezeptwerk.warehouse.versions.store import Version, VersionStore

log = logging.getLogger(__name__)


def publish(home: Home, version: Version, *, fresh: bool = False, signatures: Sequence[Path] = ()) -> None:
    """The build's `signatures` spare it signing the texts again."""
    update_carry(home, version.settings.profile, but=version)
    role: Literal["fresh", "latest"] = "fresh" if fresh or not version.settings.split.carry else "latest"
    write_carry = partial(extend_carry, home, version, sign=sign, signatures=signatures, role=role)
    VersionStore(home).publish(version, write_carry, fresh=fresh)
    HistoryStore(home).record_publication(version)


def current_carry(home: Home, profile: str) -> Path | None:
    """Up to date, as a copy that no later publication changes."""
    update_carry(home, profile)
    return pin_carry(home, profile)


def update_carries(home: Home) -> None:
    """Before versions are deleted. A full disk must not stop that, so a failure only warns."""
    try:
        for profile in PROFILES if home.exists else ():
            update_carry(home, profile)
    except (RezeptwerkError, OSError) as error:
        log.warning("The carry was not updated, so it may lack the texts of deleted versions: %s", error)


def update_carry(home: Home, profile: str, *, also: Iterable[str] = (), but: Version | None = None) -> None:
    """Bring the carry to today's format, and add the versions that were put to use without a publication."""
    store = VersionStore(home)
    with home.lock("publish"):
        carry = store.sound_carry(profile)
        if carry and CARRY.format_of(carry) < CARRY.format:
            _migrate_carry(home, profile)
        for version in unregistered_versions(home, profile, also):
            if version != but:
                log.info("Adding the splits and labels of version %s to the carry", version.id)
                write_carry = partial(extend_carry, home, version, sign=sign, role="used")
                agrees = labels_agree(version, store.sound_carry(profile))
                store.replace_carry(profile, write_carry, version, agrees=agrees)


def _migrate_carry(home: Home, profile: str) -> None:
    log.info("Upgrading the carry of the profile %s from its published versions", profile)
    store, raw = VersionStore(home), RawStore(home)

    def raw_texts() -> Iterator[pa.ChunkedArray]:
        """Every raw text, as releases 0.1.0 and 0.2.0 published it by default."""
        for part in (part for part in raw.all_parts() if part.is_intact):
            texts = RAW_RECIPES.read(part.path)["instructions"].to_pylist()
            edited = (each.text for each in edit_instructions(texts, TextSettings(contacts=False)))
            yield pa.chunked_array([[*edited, *map(clean_text, texts)]], pa.string())

    history = store.histories()[profile]
    store.replace_carry(profile, partial(upgrade_carry, home, history, sign=sign, raw_texts=raw_texts()))
