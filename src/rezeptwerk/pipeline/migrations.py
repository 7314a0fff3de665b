"""Migrates a home (the data folder) that an earlier release wrote to today's format.

A command that changes recipes or versions calls `migrate` first. Commands that only read never do, so they
work on a read-only home and leave a backup as it is. What they need to read an old document is in
`warehouse/old_formats.py`.

To add a migration, append a function to `MIGRATIONS` and raise `HOME_FORMAT`. It must be safe to repeat: the
home's format is raised after it has finished, so an interrupted migration runs again.
"""

import logging
import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

from rezeptwerk.common.messages import counted
from rezeptwerk.common.progress import show_progress
from rezeptwerk.schemas.settings.data import TextSettings
from rezeptwerk.schemas.split_tables import SPLIT_REGISTRY
from rezeptwerk.schemas.tables import RAW_RECIPES
from rezeptwerk.warehouse.crawl.state import CrawlState, crawled_sources
from rezeptwerk.warehouse.history.store import HistoryStore
from rezeptwerk.warehouse.home import HOME_FORMAT, Home
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import connect
from rezeptwerk.warehouse.upkeep.latest_links import update_latest_links
from rezeptwerk.warehouse.versions.split_registry import RegistryDraft, has_intact_tables
from rezeptwerk.warehouse.versions.store import Version, VersionStore

log = logging.getLogger(__name__)


def migrate(home: Home) -> None:
    """Run the migrations that the home lacks. A second process waits, and then finds them done."""
    if home.format == HOME_FORMAT:
        return
    with home.lock("migrate"):
        if home.format < HOME_FORMAT:
            log.info("Upgrading %s, which an earlier release wrote. This is needed only once.", home.root)
        for number, migration in MIGRATIONS.items():
            if home.format < number:
                migration(home)
                home.set_format(number)


def rename_scratch_folders(home: Home) -> None:
    """Rename the scratch folders of killed imports of release 0.1.0, so that `gc` and `forget` find them."""
    for folder in home.scratch.glob("tmp" + "[a-z0-9_]" * 8 + "/"):
        names = [path.name for path in folder.iterdir()]
        if names and all(re.fullmatch(r"\d+\.parquet", name) for name in names):
            folder.rename(home.scratch / f"rezeptwerk-{uuid.uuid4().hex}")


def store_history(home: Home) -> None:
    """Write a history entry for each version of release 0.1.0, which kept no history."""
    HistoryStore(home).store_missing()


def store_events_and_links(home: Home) -> None:
    """Add earlier builds to the event log while their files still show them, and link `latest/PROFILE`."""
    HistoryStore(home).store_missing()
    update_latest_links(home)


def requeue_false_photos(home: Home) -> None:
    """Queue the photos again for which release 0.1.0 stored something else, such as an error page."""
    for source in crawled_sources(home):
        with CrawlState.open(home, source) as state:
            # Release 0.2.0 did this in its first crawl, and left a note.
            if state.note("stored photos checked") or not (false := _find_false_photos(home, source, state)):
                continue
            log.warning("%s: the next crawl fetches %s again.", source, counted(len(false), "broken photo"))
            state.database.executemany(
                "UPDATE fetches SET lacks_photos = 1 WHERE kind = 'page' AND key = ?",
                _find_pages_with(home, source, list(false.values())),
            )
            state.database.executemany(
                """UPDATE fetches SET status = 'failed', detail = 'not a photo', sha256 = NULL, etag = NULL,
                    last_modified = NULL WHERE kind = 'photo' AND key = ?""",
                [(key,) for key in false],
            )
            state.commit()


def _find_false_photos(home: Home, source: str, state: CrawlState) -> dict[str, str]:
    """Return the checksums of the stored photos that are no images, by their key in the crawl state."""
    from rezeptwerk.crawlers.crawl.photo_content import declared_pixels

    stored = state.database.execute("SELECT key, sha256 FROM fetches WHERE kind = 'photo' AND sha256 NOTNULL")
    return {
        key: sha256
        for key, sha256 in show_progress(f"{source}: checking stored photos", stored, unit="photos")
        if (path := home.photos.path(sha256)).is_file() and declared_pixels(path) is None
    }


def _find_pages_with(home: Home, source: str, photos: list[str]) -> list[tuple[str]]:
    raw = RawStore(home)
    with connect(home.scratch) as database:
        raw.latest(database, raw.counting_parts()).create_view("latest")
        query = """
            SELECT DISTINCT source_id
            FROM (SELECT source_id, unnest(photos) AS photo FROM latest WHERE source = ?)
            WHERE photo.sha256 IN (SELECT unnest(?::TEXT[]))
        """
        return database.execute(query, [source, photos]).fetchall()


def upgrade_split_registries(home: Home) -> None:
    """Add the texts and photos that release 0.1.0 did not register, and today's MinHash signatures.

    The signatures of release 0.2.0 rested on DuckDB's `hash`, which may change with DuckDB.
    """
    store = VersionStore(home)
    with home.lock("publish"):
        for profile, published in store.histories().items():
            if (path := store.intact_registry(profile)) and SPLIT_REGISTRY.format_of(
                path
            ) < SPLIT_REGISTRY.format:
                store.replace_registry(profile, partial(_upgrade_registry, home, published))


def _upgrade_registry(home: Home, published: Sequence[Version], old: Path | None, target: Path) -> None:
    """Write the upgraded registry. Its texts come from the published versions, or else from the raw data."""
    from rezeptwerk.cleaning.duplicates.minhash import compute_signatures

    lacks_texts = old and SPLIT_REGISTRY.format_of(old) == 1
    versions = _since_last_fresh_build(published) if lacks_texts else published[::-1]
    with connect(home.scratch) as database:
        draft = RegistryDraft(database, old, compute_signatures)
        for version in filter(has_intact_tables, versions):
            draft.select(version)
            if lacks_texts:
                draft.add_texts_and_photos()
            draft.add_signatures()
        for texts in _raw_texts(home) if draft.lacks_signatures else ():
            draft.add_signatures_of(texts)
        draft.write(target)


def _since_last_fresh_build(published: Sequence[Version]) -> Sequence[Version]:
    """Drop the versions whose splits a later build without a registry has replaced."""
    fresh = [n for n, v in enumerate(published) if v.manifest_file.exists() and not v.registry_file.exists()]
    return published[max(fresh, default=0) :]


def _raw_texts(home: Home) -> Iterator[pa.Array]:
    """Yield every raw text in the forms in which releases 0.1.0 and 0.2.0 published it by default."""
    from rezeptwerk.cleaning.text.editing import edit_instructions
    from rezeptwerk.cleaning.text.symbols import clean_text

    for part in (part for part in RawStore(home).all_parts() if part.is_intact):
        texts = RAW_RECIPES.read(part.path)["instructions"].to_pylist()
        edited = (each.text for each in edit_instructions(texts, TextSettings(contacts=False)))
        yield pa.array([*edited, *map(clean_text, texts)], pa.string())


# The key is the format that the migration leads to. Releases 0.1.0 and 0.2.0 wrote format 1.
MIGRATIONS: dict[int, Callable[[Home], None]] = {
    2: rename_scratch_folders,
    3: store_history,
    4: upgrade_split_registries,
    5: requeue_false_photos,
    6: store_events_and_links,
}
