"""Formats the status of a home, for people and as JSON."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from importlib.metadata import version as installed_version
from typing import Any

from rezeptwerk.cli.advice import complete_commands, with_home
from rezeptwerk.cli.output.why import some_of
from rezeptwerk.common.messages import counted, printable
from rezeptwerk.pipeline.status import Changes, Status
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.versions.store import VersionStore
from rezeptwerk.warehouse.versions.verdicts import VerdictStore

LABEL_WIDTH = 10
CHECKS = {
    "passed": "passed the checks",
    "warned": "passed with warnings",
    "overridden": "published against the checks",
    "blocked": "the checks now block it",
    "unchecked": "not checked",
}


def status_json(home: Home, status: Status) -> dict[str, Any]:
    blocked = status.blocked
    return {
        "home": str(home.root),
        "profile": status.profile,
        "latest": status.latest and status.latest.id,
        "recipes": status.latest and status.latest.manifest["counts"]["recipes"],
        "checks": status.latest and VerdictStore(home).state(status.latest.id),
        "build_needed": status.build_needed,
        "changes": asdict(status.changes),
        "blocked": blocked
        and {"version": blocked.version, "checks": [f.check for f in blocked.having("blocked")]},
        "coverage": [asdict(portal) for portal in status.coverage],
        "promoted": status.promoted and status.promoted["run"],
        "disk_bytes": sum(status.disk.values()),
        "problems": [*map(complete_commands, status.problems)],
        "next": status.next and with_home(status.next),
    }


def format_status(home: Home, status: Status, width: int) -> str:
    """Lay out a labelled paragraph for each topic. Sentences wrap, while paths and commands stay whole."""

    def wrapped(*sentences: str) -> list[str]:
        room = max(width - LABEL_WIDTH, 30)
        return [
            line
            for sentence in sentences
            for line in textwrap.wrap(
                printable(sentence), room, break_long_words=False, break_on_hyphens=False
            )
        ]

    topics = {
        "Home": [f"{home.root}{' (the synthetic sample)' if home.is_sample else ''}"],
        "Latest": [*wrapped(*_latest(home, status)), *_path(home, status)],
        "Changes": wrapped(*_changes(status)),
        "Blocked": [*wrapped(*_blocked(status)), *_remedies(status)],
        "Problem": [*map(complete_commands, status.problems)],
        "Portals": wrapped(*(f"{portal.source}: {portal.summary}" for portal in status.coverage)),
        "Model": wrapped(*_model(status)),
        "Disk": wrapped(*_disk(status)),
        "Next": _next(status),
    }
    return "\n".join(
        f"{'' if number else label:{LABEL_WIDTH}}{printable(line)}"
        for label, lines in topics.items()
        for number, line in enumerate(lines)
    )


def _latest(home: Home, status: Status) -> Iterator[str]:
    if status.withdrawn:
        yield f"None: version {status.withdrawn.id} held a forgotten recipe, and is withdrawn."
    elif not (version := status.latest):
        yield "No version has been published yet."
    else:
        manifest, checks = version.manifest, CHECKS[VerdictStore(home).state(version.id)]
        yield f"{version.id}: {counted(manifest['counts']['recipes'], 'recipe')}, {checks}"
        release = manifest["software"]["rezeptwerk"]
        yield (
            f"Profile {version.settings.profile}, built {manifest['created'][:16].replace('T', ' ')} UTC"
            f"{f' by release {release}' if release != installed_version('rezeptwerk') else ''}"
            f"{' in another home' if version.is_pulled else ''}"
        )


def _path(home: Home, status: Status) -> list[str]:
    if not status.latest:
        return []
    link = VersionStore(home).latest_link(status.latest.settings.profile)
    return [str(link if link.resolve() == status.latest.path.resolve() else status.latest.path)]


def _changes(status: Status) -> Iterator[str]:
    if status.changes:
        yield from _describe_changes(status.changes)
    elif status.latest and status.has_recipes:
        yield "None in the data, the settings or the overrides."
    elif status.has_recipes:
        yield "Recipes are waiting to be built into a version."
    if status.unpublished:
        yield f"Version {status.unpublished.id} has them, but is not published."


def _describe_changes(changes: Changes) -> Iterator[str]:
    for numbers, what in ((changes.new_batches, "new in"), (changes.retracted_batches, "retracted")):
        if numbers:
            yield f"Data: {what} batch{'es' if numbers[1:] else ''} {some_of([*map(str, numbers)])}"
    for key, values in changes.settings.items():
        was, now = (json.dumps(values[when], ensure_ascii=False) for when in ("was", "now"))
        yield f"Setting: {key} was {was}, and is {now}"
    if changes.overrides:
        yield "Overrides: overrides.toml has changed"


def _blocked(status: Status) -> Iterator[str]:
    if status.blocked:
        yield f"The checks block version {status.blocked.version}, which was built from today's data."
        yield from (f"{finding.check}: {finding.summary}" for finding in status.blocked.having("blocked"))


def _remedies(status: Status) -> Iterator[str]:
    if status.blocked:
        if step := next(
            (each.next_step for each in status.blocked.having("blocked") if each.next_step), None
        ):
            yield from ("If the data is bad, fix the cause or run:", f"  {with_home(step)}")
        yield from (
            "If it is good:",
            f"  {with_home(f'rezeptwerk publish {status.blocked.version} --reason TEXT')}",
        )


def _model(status: Status) -> Iterator[str]:
    if run := status.promoted:
        score = f", F1 {run['model']['f1']:.2f}" if run["model"] else ""
        yield f"Run {run['run']} is promoted: {run['preset']}, on version {run['version']}{score}"
    elif status.runs:
        newest = status.runs[-1]["run"]
        yield f"{counted(len(status.runs), 'run')}, none promoted. The latest, {newest}, predicts."
    elif status.latest:
        yield "None has been trained."


def _disk(status: Status) -> Iterator[str]:
    largest = sorted(status.disk.items(), key=lambda item: -item[1])[:3]
    if parts := ", ".join(f"{name} {_size(size)}" for name, size in largest if size):
        yield f"{_size(sum(status.disk.values()))} ({parts})"


def _size(size: int) -> str:
    return (
        f"{size / 1e9:,.1f} GB"
        if size >= 1e9
        else f"{size / 1e6:.1f} MB"
        if size >= 1e5
        else f"{size / 1e3:.0f} kB"
    )


def _next(status: Status) -> list[str]:
    if not status.next:
        return ["Fix the problem above." if status.problems else "Nothing to do."]
    if status.latest or status.has_recipes or status.withdrawn:
        return [with_home(status.next)]
    others = (with_home("rezeptwerk crawl PORTAL"), "rezeptwerk demo")
    return [with_home(status.next), *(f"or {command}" for command in others)]
