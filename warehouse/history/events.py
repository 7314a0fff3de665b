"""Logs what no other record keeps: each build, publication and override, and retractions that were undone."""

import logging
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from rezeptwerk.common.files import is_intact, json_sha256, timestamp, write_document
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.batches import BatchLog
from rezeptwerk.warehouse.storage.documents import read_record
from rezeptwerk.warehouse.versions.store import Version
from rezeptwerk.warehouse.versions.verdicts import State, Verdict, VerdictStore

EVENT_FORMAT = 1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Event:
    kind: Literal["build", "override", "publish", "retract", "reinstate"]
    time: str
    version: str | None = None
    profile: str | None = None
    verdict: State = "unchecked"
    blocked_by: list[str] = field(default_factory=list)
    warned_by: list[str] = field(default_factory=list)
    recipes: int | None = None
    reason: str | None = None
    batch: int | None = None
    inputs: str | None = None
    """For a build, a checksum of the batches and their retractions."""


class EventLog:
    """Keeps a file for each event, named by its content. So writing needs no lock, and may be repeated."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._folder = home.history / "events"

    def files(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9a-f]" * 16 + ".json"))

    def all(self) -> list[Event]:
        """List the events, oldest first."""
        events = []
        for path in self.files():
            if is_intact(path):
                events.append(read_record(path, Event, format_version=EVENT_FORMAT))
            else:
                log.warning("%s is damaged, so the history lacks an event. Restore it from a backup.", path)
        return sorted(events, key=lambda event: event.time)

    def add(self, event: Event) -> None:
        path = self._folder / f"{json_sha256(asdict(event))[:16]}.json"
        if not path.exists():
            write_document(path, asdict(event), format_version=EVENT_FORMAT)

    def add_build(self, version: Version, verdict: Verdict) -> None:
        """Log a build, unless nothing has happened since the last one and it has the same result."""
        batches = [(batch.number, batch.retracted) for batch in BatchLog(self._home).all()]
        event = Event(
            "build",
            timestamp(),
            version.id,
            version.settings.profile,
            VerdictStore(self._home).state(version.id),
            blocked_by=[finding.check for finding in verdict.having("blocked")],
            warned_by=[finding.check for finding in verdict.having("warned")],
            recipes=version.manifest["counts"]["recipes"],
            inputs=json_sha256([batches, verdict.parts])[:16],
        )
        builds = [each for each in self.all() if (each.kind, each.profile) == ("build", event.profile)]
        if not builds or asdict(builds[-1]) | {"time": event.time} != asdict(event):
            self.add(event)
