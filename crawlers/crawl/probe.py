"""Runs `crawl --check`: a real crawl of a few pages into a temporary home, reported field by field."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.messages import printable
from rezeptwerk.crawlers.crawl.job import CrawlJob
from rezeptwerk.crawlers.crawl.launch import start_crawl
from rezeptwerk.crawlers.crawl.probe_summary import methods_and_duration
from rezeptwerk.schemas.settings.crawl import CrawlSettings
from rezeptwerk.warehouse.crawl.state import CrawlState, read_fetches, read_states
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import chunks, connect

PAGES = 5
REQUIRED = ("title", "ingredients", "instructions")
OPTIONAL = ("photos", "ingredient_groups", "servings", "total_minutes", "categories", "rating")


@dataclass(frozen=True)
class CheckReport:
    portal: str
    lines: list[str]
    problem: str | None

    @property
    def summary(self) -> str:
        return "\n  ".join([f"{self.portal}: {'FAILED' if self.problem else 'ok'}", *self.lines])


@contextmanager
def start_check(
    home: Home, portal: str, settings: CrawlSettings, pages: int | None, words: tuple[str, ...] = ()
) -> Iterator[Callable[[], CheckReport]]:
    """Start the probe, and yield a function that waits for its report."""
    probing = settings.model_copy(update={"max_photos": min(1, settings.max_photos)})
    with tempfile.TemporaryDirectory(prefix="rezeptwerk-check-") as folder:
        job = CrawlJob(
            home=Path(folder),
            portal=portal,
            settings=probing,
            mode="check",
            limit=pages or PAGES,
            words=words,
        )
        _copy_pace(home, Home.open(job.home), portal)
        with start_crawl(job) as wait:
            yield lambda: _report(job, wait)


def _copy_pace(home: Home, temporary: Home, portal: str) -> None:
    """Let the check keep the pace that earlier crawls have learnt, and estimate with it."""
    notes = {source: state.notes("pace ") for source, state in read_states(home)}
    with CrawlState.open(temporary, portal) as state:
        for name, value in notes.get(portal, {}).items():
            state.set_note(name, value)
        state.commit()


def _report(job: CrawlJob, wait: Callable[[], object]) -> CheckReport:
    problem = None
    try:
        wait()
    except RezeptwerkError as error:
        problem = str(error)
    home = Home.open(job.home)
    fetches = read_fetches(home)
    tried = fetches.filter(fetches["checked_at"].is_valid()).to_pylist()
    with connect() as database:
        recipes = [row for chunk in chunks(RawStore(home).latest(database)) for row in chunk.to_pylist()]
    lines = [*methods_and_duration(home, job, tried), *_fetch_lines(tried)]
    for name in (*REQUIRED, *OPTIONAL) if recipes else ():
        shown = [text for recipe in recipes if (text := _show(name, recipe[name]))]
        lines.append(f"{name:<18} {len(shown)} of {len(recipes)}  {shown[0] if shown else ''}".rstrip())
        if name in REQUIRED and len(shown) * 2 <= len(recipes):
            problem = problem or f"{job.portal}: most pages give no {name}. The site may have changed."
    return CheckReport(job.portal, lines, problem)


def _fetch_lines(fetches: list[dict[str, Any]]) -> list[str]:
    pages = [fetch for fetch in fetches if fetch["kind"] == "page"]
    photos = [fetch for fetch in fetches if fetch["kind"] == "photo" and fetch["status"] != "ok"]
    return [
        f"{fetch['kind']:<8}{fetch['status']:<11}{fetch['url']}  {fetch['detail'] or ''}".rstrip()
        for fetch in (*pages, *photos)
    ]


def _show(name: str, value: Any) -> str:
    if name == "photos":
        value = [photo["origin"] for photo in value if photo["sha256"]]
    if isinstance(value, list):
        value = "; ".join(dict.fromkeys(filter(None, value)))
    text = f"{value:g}" if isinstance(value, float) else " ".join((value or "").split())
    text = printable(text)
    return text if len(text) <= 70 else f"{text[:69]}…"
