"""Renders the history page. Its links are relative, so they work both from disk and when served."""

import logging
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import atomic_file, timestamp
from rezeptwerk.reports.history.figures import COVERAGE_FIGURES, MAIN_FIGURES, MEASURED_FIGURES, figures_of
from rezeptwerk.reports.history.runs import describe_runs
from rezeptwerk.reports.history.timeline import Entry, timeline
from rezeptwerk.reports.history.weeks import WeekAxis, WeeklyChart, chart, places
from rezeptwerk.reports.html.rendering import environment_of
from rezeptwerk.reports.score_tables import BASELINE_NAMES, SCORE_NAMES
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.warehouse.crawl.coverage import Coverage, read_coverage
from rezeptwerk.warehouse.history.entries import HistoryEntry
from rezeptwerk.warehouse.history.store import HistoryStore
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import Run
from rezeptwerk.warehouse.versions.store import Version, VersionStore
from rezeptwerk.warehouse.versions.verdicts import VerdictStore

# One for each colour. Further sources get plots of their own.
SOURCES_IN_A_PLOT = 6
SOURCES_PLOTTED = 30

log = logging.getLogger(__name__)


def write_history(home: Home) -> Path:
    page = home.reports / "history.html"
    html = render_history(home)
    with atomic_file(page) as scratch:
        scratch.write_text(html, encoding="utf-8", errors="replace")
    return page


def render_history(home: Home) -> str:
    published, runs, events = HistoryStore(home).published(), describe_runs(home), timeline(home)
    profiles = sorted({entry.profile for entry in published if entry.profile and entry.time})
    current = {version.id for version in VersionStore(home).latest().values()}
    return (
        environment_of(__package__)
        .get_template("history.html")
        .render(
            now=timestamp(),
            is_sample=home.is_sample,
            current=[
                (entry, VerdictStore(home).state(entry.version))
                for entry in published
                if entry.version in current
            ],
            events=events[::-1],
            # The links of a version or a run stand beside its newest event.
            newest={event.version or event.run: event for event in events if event.version or event.run},
            reports={each: _report(home, each) for each in {*current, *(e.version for e in events)} if each},
            evaluations={
                run["run"]: [split for split in SPLITS if Run(home.runs / run["run"]).report(split).is_file()]
                for run in runs
            },
            portals=_coverage(home),
            profiles={name: _profile(name, published, events, runs) for name in profiles},
            main_figures=MAIN_FIGURES,
            coverage_figures=COVERAGE_FIGURES,
            measured_figures=MEASURED_FIGURES,
        )
    )


def _coverage(home: Home) -> list[Coverage]:
    try:
        return read_coverage(home)
    except (RezeptwerkError, sqlite3.Error) as error:
        log.warning("The history lacks the portals' coverage: %s", error)
        return []


def _profile(
    name: str, published: list[HistoryEntry], events: list[Entry], runs: list[dict[str, Any]]
) -> dict[str, Any]:
    entries = [entry for entry in published if entry.profile == name and entry.time]
    weeks = places([entry.time or "" for entry in entries])
    # A rollback or a late publication is marked with its version's verdict.
    verdicts = {entry.version: entry.verdict for entry in entries}
    marks = [event for event in events if event.profile == name and event.time]
    placed = [
        (
            week,
            event,
            verdicts.get(event.version or "") if event.event in ("rollback", "published") else event.event,
        )
        for week, event in zip(places([event.time for event in marks]), marks, strict=True)
    ]
    axis = WeekAxis.spanning([*weeks, *(week for week, _, _ in placed)])
    figures = [{source: figures_of(values) for source, values in entry.sources.items()} for entry in entries]
    sizes = {source: values["recipes"] or 0 for version in figures for source, values in version.items()}
    sources = sorted(sizes, key=lambda source: (-sizes[source], source))
    starts = range(0, min(len(sources), SOURCES_PLOTTED), SOURCES_IN_A_PLOT)
    return {
        "latest": entries[-1],
        "sources": {source: figures[-1][source] for source in sources if source in figures[-1]},
        "verdicts": placed,
        "axis": axis,
        "groups": [_plots(axis, weeks, figures, sources[n : n + SOURCES_IN_A_PLOT]) for n in starts],
        "unplotted": len(sources[SOURCES_PLOTTED:]),
        "scores": {SCORE_NAMES[key]: _scores(axis, weeks, entries, runs, key) for key in ("f1", "rouge2")},
    }


def _plots(
    axis: WeekAxis, weeks: list[float], figures: list[dict[str, Any]], sources: list[str]
) -> dict[str, Any]:
    charts = {
        figure.name: chart(
            axis,
            weeks,
            {source: [version.get(source, {}).get(figure.name) for version in figures] for source in sources},
            is_share=figure.is_share,
        )
        for figure in (*MAIN_FIGURES, *MEASURED_FIGURES)
    }
    return {"sources": sources, "charts": charts}


def _scores(
    axis: WeekAxis, weeks: list[float], entries: Sequence[HistoryEntry], runs: list[dict[str, Any]], key: str
) -> WeeklyChart | None:
    """Plot one score of each version's newest evaluated run, and of its baselines."""
    newest = {run["version"]: run for run in runs if run["model"]}
    scored = {
        week: newest[each.version]
        for week, each in zip(weeks, entries, strict=True)
        if each.version in newest
    }
    values = {"model": [run["model"][key] for run in scored.values()]}
    for name, label in BASELINE_NAMES.items():
        values[label] = [run["baselines"].get(name, {}).get(key) for run in scored.values()]
    return chart(axis, list(scored), values, is_share=False)


def _report(home: Home, version_id: str) -> str:
    """Return `stored` if the version has a report, or else why not: `withdrawn`, `unwritten` or `deleted`."""
    version = Version(VersionStore(home).folder / version_id)
    if VerdictStore(home).report_file(version_id).is_file():
        return "stored"
    return "withdrawn" if version.is_withdrawn else "unwritten" if version.path.is_dir() else "deleted"
