"""Renders the history page. Its links are relative to the home's `reports`, on disk as in the server."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rezeptwerk.common.files import atomic_file, timestamp
from rezeptwerk.reports.history.figures import MAIN_FIGURES, MEASURED_FIGURES, describe_runs, figures_of
from rezeptwerk.reports.history.weeks import WeekAxis, WeeklyChart, chart, places
from rezeptwerk.reports.html.rendering import environment_of
from rezeptwerk.reports.score_tables import BASELINE_NAMES, SCORE_NAMES, headline
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.warehouse.history.entries import HistoryEntry
from rezeptwerk.warehouse.history.store import HistoryStore
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.batches import BatchLog
from rezeptwerk.warehouse.runs import Run
from rezeptwerk.warehouse.versions.store import Version, VersionStore
from rezeptwerk.warehouse.versions.verdicts import VerdictStore

# One for each colour. Further sources get plots of their own.
SOURCES_IN_A_PLOT = 6
SOURCES_PLOTTED = 30


def write_history(home: Home) -> Path:
    page = home.reports / "history.html"
    html = render_history(home)
    with atomic_file(page) as scratch:
        scratch.write_text(html, encoding="utf-8", errors="replace")
    return page


def render_history(home: Home) -> str:
    store, runs = HistoryStore(home), describe_runs(home)
    published, unpublished = store.published(), store.unpublished()
    profiles = sorted({entry.profile for entry in published if entry.profile and entry.time})
    return (
        environment_of(__package__)
        .get_template("history.html")
        .render(
            now=timestamp(),
            is_sample=home.is_sample,
            profiles={name: _profile(name, published, unpublished, runs) for name in profiles},
            events=_events(home, published, unpublished, runs),
            main_figures=MAIN_FIGURES,
            measured_figures=MEASURED_FIGURES,
        )
    )


def _profile(
    name: str, published: list[HistoryEntry], unpublished: list[HistoryEntry], runs: list[dict[str, Any]]
) -> dict[str, Any]:
    blocked = [entry for entry in unpublished if entry.verdict == "blocked"]
    own = [entry for entry in [*published, *blocked] if entry.profile == name and entry.time]
    own.sort(key=lambda entry: entry.time or "")
    placed = list(zip(places([entry.time or "" for entry in own]), own, strict=True))
    weeks = [week for week, entry in placed if entry not in blocked]
    entries = [entry for entry in own if entry not in blocked]
    axis = WeekAxis.spanning([week for week, _ in placed])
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


def _events(
    home: Home, published: list[HistoryEntry], unpublished: list[HistoryEntry], runs: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """List the versions, retractions and runs, newest first."""
    events = [
        {
            "kind": "version",
            "time": entry.time,
            "is_published": is_published,
            "report": _report(home, entry),
            **asdict(entry),
        }
        for entries, is_published in ((published, True), (unpublished, False))
        for entry in entries
    ]
    events += [
        {"kind": "retraction", "time": batch.retracted, "batch": batch.number, "reason": batch.reason}
        for batch in BatchLog(home).all()
        if batch.retracted
    ]
    for run in runs:
        splits = [split for split in SPLITS if Run(home.runs / run["run"]).report(split).is_file()]
        summary = headline(run) if run["model"] else "not scored on the validation split"
        events.append({"kind": "run", "time": run["created"], "splits": splits, "summary": summary, **run})
    return sorted(events, key=lambda event: event["time"] or "")[::-1]


def _report(home: Home, entry: HistoryEntry) -> str:
    """Return `stored` if the version has a report, or else why not: `withdrawn`, `unwritten` or `deleted`."""
    version = Version(VersionStore(home).folder / entry.version)
    if VerdictStore(home).report_file(entry.version).is_file():
        return "stored"
    return "withdrawn" if version.is_withdrawn else "unwritten" if version.path.is_dir() else "deleted"
