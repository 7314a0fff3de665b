"""Puts all that has happened in a home into one list of sentences, from the event log and other records."""

import logging
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import read_document
from rezeptwerk.common.messages import counted
from rezeptwerk.reports.history.runs import describe_runs
from rezeptwerk.reports.score_tables import headline
from rezeptwerk.warehouse.crawl.log import read_crawls
from rezeptwerk.warehouse.history.events import Event, EventLog
from rezeptwerk.warehouse.history.store import HistoryStore
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.batches import BatchLog, BatchRecord
from rezeptwerk.warehouse.runs import RunStore
from rezeptwerk.warehouse.upkeep.retract import list_batches
from rezeptwerk.warehouse.versions.store import VERSION_FORMAT, VersionStore

ORIGINS_SHOWN = 3

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    time: str
    event: str
    """One word: a build's verdict, or such as `import`, `retracted` and `rollback`."""
    text: str
    reason: str | None = None
    """The user's own words."""
    batch: int | None = None
    version: str | None = None
    profile: str | None = None
    run: str | None = None
    current: bool = False
    """Whether this is the last build or publication of a version that is the latest now."""


def timeline(home: Home) -> list[Entry]:
    """List what has happened, oldest first."""
    events = [*EventLog(home).all(), *HistoryStore(home).unlogged_events()]
    events += [
        Event("retract", batch.retracted, batch=batch.number, reason=batch.reason)
        for batch in BatchLog(home).all()
        if batch.retracted
    ]
    events.sort(key=lambda event: (event.time, event.kind))
    pulled = {version.id for version in VersionStore(home).unsorted() if version.is_pulled}
    entries = [*_landings(home), *_from_events(events, pulled), *_withdrawals(home), *_runs(home)]
    entries.sort(key=lambda entry: entry.time)
    last = {entry.version: at for at, entry in enumerate(entries)}
    for version in VersionStore(home).latest().values():
        if (at := last.get(version.id)) is not None:
            entries[at] = replace(entries[at], current=True)
    return entries


def short_origins(batch: BatchRecord) -> str:
    """Name a batch's first addresses, or its first files without their folders."""
    names = [origin if "://" in origin else PurePath(origin).name or origin for origin in batch.origins]
    more = f" and {len(names) - ORIGINS_SHOWN:,} more" if names[ORIGINS_SHOWN:] else ""
    return ", ".join(names[:ORIGINS_SHOWN]) + more


def _landings(home: Home) -> Iterator[Entry]:
    """Yield the imports, and the crawls, including those that found nothing new."""
    try:
        rows, crawls = {batch.number: count for batch, count in list_batches(home)}, read_crawls(home)
    except (RezeptwerkError, OSError, sqlite3.Error) as error:
        log.warning("The history lacks the sizes of the batches: %s", error)
        rows, crawls = {}, []
    for crawl in crawls:
        numbers = f"batch{'es' if crawl.batches[1:] else ''} {', '.join(map(str, crawl.batches))}"
        count = sum(rows.get(number, 0) for number in crawl.batches)
        result = f"{counted(count, 'new or changed recipe')} in {numbers}" if crawl.batches else "nothing new"
        state = "" if crawl.ended else " It has not finished."
        text = f"{crawl.source} at {crawl.base_url}: {counted(crawl.pages, 'page')} read, {result}.{state}"
        yield Entry(crawl.started, crawl.kind, text, batch=next(iter(crawl.batches), None))
    crawled = {number for crawl in crawls for number in crawl.batches}
    for batch in BatchLog(home).all():
        if batch.number not in crawled:
            size = f": {counted(rows[batch.number], 'new or changed recipe')}" if rows else ""
            origins = f" from {short_origins(batch)}" if batch.origins else ""
            yield Entry(
                batch.started, batch.kind, f"Batch {batch.number}{origins}{size}.", batch=batch.number
            )


def _from_events(events: list[Event], pulled: set[str]) -> list[Entry]:
    entries: list[Entry] = []
    published: dict[str | None, list[str | None]] = {}
    for before, event in zip([None, *events], events, strict=False):
        past = published.setdefault(event.profile, [])
        name = f"Version {event.version}"
        name += f" of the profile {event.profile}" if event.profile not in (None, "default") else ""
        entry = Entry(event.time, event.kind, "", event.reason, event.batch, event.version, event.profile)
        if event.version in pulled and event.kind != "publish":
            entry = replace(entry, text="In another home: ")
        if event.kind == "retract":
            entry = replace(
                entry, event="retracted", text=f"Batch {event.batch} is left out of later builds."
            )
        elif event.kind == "reinstate":
            entry = replace(entry, event="restored", text=f"Batch {event.batch} counts again.")
        elif event.kind == "build":
            text = _describe_build(event, name, is_latest=past[-1:] == [event.version])
            entry = replace(entry, event=event.verdict, text=entry.text + text)
        elif event.kind == "override":
            text = f"{name} was let through against {', '.join(event.blocked_by)}."
            entry = replace(entry, event="overridden", text=entry.text + text)
        elif past[-1:] == [event.version]:
            continue
        elif event.version in past:
            text = f"{name} became the latest again, in place of {past[-1]}."
            entry = replace(entry, event="rollback", text=text)
        elif event.version in pulled:
            entry = replace(entry, event="published", text=f"{name} was pulled, and became the latest.")
        elif before and (before.version, before.time[:10]) == (event.version, event.time[:10]):
            # A build or an override, and the publication that it led to, read as one.
            entry = replace(entries[-1], text=f"{entries.pop().text} It became the latest.")
        else:
            entry = replace(entry, event="published", text=f"{name} became the latest.")
        if event.kind == "publish":
            past.append(event.version)
        entries.append(entry)
    return entries


def _describe_build(event: Event, name: str, *, is_latest: bool) -> str:
    size = "" if event.recipes is None else f", with {counted(event.recipes, 'recipe')}"
    sentences = [f"{name} was built{' again' if is_latest else ''}{size}."]
    if event.verdict == "blocked":
        sentences.append(f"Blocked by {', '.join(event.blocked_by)}.")
    if event.warned_by:
        sentences.append(f"Warnings from {', '.join(event.warned_by)}.")
    return " ".join([*sentences, *(["It stays the latest."] if is_latest else [])])


def _withdrawals(home: Home) -> Iterator[Entry]:
    for version in VersionStore(home).unsorted():
        if version.is_withdrawn:
            time = read_document(version.withdrawal_file, format_version=VERSION_FORMAT)["withdrawn"]
            text = f"Version {version.id} held a forgotten recipe, so its data was deleted."
            yield Entry(time, "withdrawn", text, version=version.id)


def _runs(home: Home) -> Iterator[Entry]:
    for run in describe_runs(home):
        preset = f" ({run['preset']})" if run["preset"] else ""
        scores = headline(run) if run["model"] else "Not scored on the validation split"
        text = f"Run {run['run']}{preset} was trained on version {run['version']}. {scores}."
        yield Entry(run["created"], "trained", text, run=run["run"])
        if run["promoted"]:
            text = f"Run {run['run']} became the one that predicts."
            yield Entry(RunStore(home).promotion_time(), "promoted", text, run=run["run"])
