"""The demo: the whole flow on the embedded sample, in a home of its own."""

import logging
import os
import shlex
from pathlib import Path

from rezeptwerk.common.errors import InputError
from rezeptwerk.pipeline.flow import build_and_train, crawl_portals
from rezeptwerk.sample.server import serve_sample
from rezeptwerk.schemas.settings.crawl import CrawlSettings
from rezeptwerk.schemas.settings.root import Settings
from rezeptwerk.schemas.settings.training import TrainSettings
from rezeptwerk.schemas.tables import IMAGES
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.versions.store import Version

log = logging.getLogger(__name__)


def demo_home(home: Home, *, is_chosen: bool) -> Home:
    """Choose the demo's home: the one that was named, if it holds nothing else, and otherwise a folder in
    it."""
    if not home.is_sample and (home.exists or not is_chosen):
        home = Home.open(home.root / "demo")
    if home.exists and not home.is_sample:
        raise InputError(f"{home.root} holds real data. Give the demo an empty folder with --home.")
    home.create(sample=True)
    return home


def run_demo(home: Home, own_settings: Settings) -> str:
    """Run the demo, and return what to tell the user. Of the user's settings, only the machine's apply."""
    log.info("Crawling the synthetic sample from five portals on loopback into %s", home.root)
    with serve_sample() as base_urls:
        settings = Settings(
            crawl=CrawlSettings(base_urls=base_urls),
            train=TrainSettings(preset="tiny", device=own_settings.train.device),
            build=own_settings.build,
            models=own_settings.models,
        )
        for failure in crawl_portals(home, settings).values():
            raise failure
    outcome = build_and_train(home, settings)
    return (
        f"{outcome.summary}\n\n"
        "The recipes are synthetic and their photos drawn, so the scores say nothing about real ones.\n\n"
        f"Try next:\n{_next_commands(home, outcome.version)}\n\n"
        "To browse the recipes and the reports, and to try the photo app, run this and open the address that "
        f"it prints:\n  {_program()} --home {_shown(home.root)} serve"
    )


def _program() -> str:
    return shlex.quote(os.environ.get("REZEPTWERK_COMMAND", "rezeptwerk"))


def _next_commands(home: Home, version: Version) -> str:
    program = _program()
    command = f"{program} --home {_shown(home.root)}"
    photo = next(row["sha256"] for row in version.read(IMAGES).to_pylist() if row["status"] == "ok")
    return "\n".join(
        [
            f"  {command} sql 'SELECT title, ingredients FROM recipes LIMIT 5'",
            f"  {command} sql 'FROM rejects'",
            f"  echo '2 dl Vollrahm oder Milch' | {command} normalize --explain",
            f"  {command} predict {_shown(home.photos.path(photo))}",
            f"  {command} build --profile thesis",
            f"  {program} import YOUR_RECIPES.jsonl",
        ]
    )


def _shown(path: Path) -> str:
    return shlex.quote(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))
