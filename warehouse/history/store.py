"""Stores an entry for each published version, and for each blocked one before it is deleted."""

import logging
import sqlite3
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import is_intact, timestamp, write_document
from rezeptwerk.warehouse.crawl.coverage import read_coverage
from rezeptwerk.warehouse.history.entries import HistoryEntry, describe_version
from rezeptwerk.warehouse.history.events import Event, EventLog
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.old_formats import convert_source_figures
from rezeptwerk.warehouse.storage.documents import read_record
from rezeptwerk.warehouse.versions.store import VERSION_GLOB, Version, VersionStore
from rezeptwerk.warehouse.versions.verdicts import VerdictStore

HISTORY_FORMAT = 2

log = logging.getLogger(__name__)


class HistoryStore:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._versions = VersionStore(home)

    def files(self) -> list[Path]:
        return sorted(self._home.history.glob(f"{VERSION_GLOB}.json"))

    def published(self) -> list[HistoryEntry]:
        """List the entries of the published versions, oldest first.

        A missing one is worked out, not stored.
        """
        timed = []
        for profile, past in self._versions.histories().items():
            time = ""
            for version in past:
                entry = self._stored(version.id) or self._describe_published(version, profile)
                # The order of publication holds even where a time is unknown, or the clock was set back.
                time = max(time, entry.time or "")
                timed.append((time, entry))
        return [entry for _, entry in sorted(timed, key=lambda pair: pair[0])]

    def unpublished(self) -> list[HistoryEntry]:
        """List the entries of the unpublished versions, including blocked ones that were deleted."""
        published = {version.id for past in self._versions.histories().values() for version in past}
        present = {path.parent.name for path in self._versions.folder.glob(f"{VERSION_GLOB}/manifest.json")}
        entries = []
        for version_id in sorted(present.union(path.stem for path in self.files()) - published):
            version = Version(self._versions.folder / version_id)
            # Its verdict can still change.
            is_open = version_id in present and not version.is_withdrawn
            entries.append((None if is_open else self._stored(version_id)) or self._describe(version))
        return entries

    def record_publication(self, version: Version) -> None:
        """Store the entry of a version that has just become the latest. Repeating it changes nothing."""
        stored = self._stored(version.id)
        published = self._publication_time(version, version.settings.profile)
        EventLog(self._home).add(
            Event("publish", published or timestamp(), version.id, version.settings.profile)
        )
        if stored is None or stored.published != published:
            self._write(replace(describe_version(self._home, version, self._coverage()), published=published))

    def record_override(self, version_id: str, profile: str) -> None:
        for event in self._override_events(version_id, profile):
            EventLog(self._home).add(event)

    def unlogged_events(self) -> list[Event]:
        """Work out the events that the log lacks: those of earlier releases, and of other homes."""
        logged = {(event.kind, event.version) for event in EventLog(self._home).all()}
        published, events = self.published(), []
        for entry in [*published, *self.unpublished()]:
            if entry.checked and entry.verdict != "unchecked":
                verdict = "blocked" if entry.verdict == "overridden" else entry.verdict
                results = (verdict, entry.blocked_by, entry.warned_by, entry.recipes)
                events.append(Event("build", entry.checked, entry.version, entry.profile, *results))
                events += self._override_events(entry.version, entry.profile)
        # The order of publication holds even where a time is unknown.
        times: dict[str | None, str] = {}
        for entry in published:
            times[entry.profile] = max(times.get(entry.profile, ""), entry.time or "")
            events.append(Event("publish", times[entry.profile], entry.version, entry.profile))
        return [event for event in events if (event.kind, event.version) not in logged]

    def _override_events(self, version_id: str, profile: str | None) -> list[Event]:
        verdicts = VerdictStore(self._home)
        verdict = verdicts.read(version_id)
        if not verdict or not (given := verdicts.override_of(verdict)):
            return []
        return [
            Event(
                "override", given.time, version_id, profile, "overridden", given.checks, reason=given.reason
            )
        ]

    def store_missing(self) -> None:
        """Write the entries and events that versions lack, so that they may be deleted."""
        with self._home.shared_lock("versions"):
            unstored = [entry for entry in self.published() if not self._path(entry.version).exists()]
            for entry in [*unstored, *(each for each in self.unpublished() if each.verdict == "blocked")]:
                if entry.time and entry != self._stored(entry.version):
                    self._write(entry)
            for event in self.unlogged_events():
                EventLog(self._home).add(event)

    def _describe_published(self, version: Version, profile: str) -> HistoryEntry:
        published = self._publication_time(version, profile)
        return replace(self._describe(version), profile=profile, published=published)

    def _describe(self, version: Version) -> HistoryEntry:
        try:
            return describe_version(self._home, version)
        except (RezeptwerkError, OSError, ValueError) as error:
            log.warning("Version %s cannot be read (%s). Run `rezeptwerk verify`.", version.id, error)
            return HistoryEntry(version=version.id)

    def _publication_time(self, version: Version, profile: str) -> str | None:
        pointer = self._versions.pointer(profile)
        return pointer["published"] if pointer["version"] == version.id else None

    def _coverage(self) -> dict[str, dict[str, Any]]:
        """Read the portals' coverage. It changes with each crawl, so only a publication can record it."""
        try:
            return {row.source: vars(row) for row in read_coverage(self._home)}
        except (RezeptwerkError, sqlite3.Error) as error:
            log.warning("The history will not know this version's coverage: %s", error)
            return {}

    def _stored(self, version_id: str) -> HistoryEntry | None:
        path = self._path(version_id)
        if not path.exists():
            return None
        if not is_intact(path):
            log.warning("%s is damaged, so its figures may be unknown. Restore it from a backup.", path)
            return None
        entry = read_record(path, HistoryEntry, format_version=HISTORY_FORMAT)
        for source in entry.sources.values():
            convert_source_figures(source)
        return entry

    def _write(self, entry: HistoryEntry) -> None:
        write_document(self._path(entry.version), asdict(entry), format_version=HISTORY_FORMAT)

    def _path(self, version_id: str) -> Path:
        return self._home.history / f"{version_id}.json"
