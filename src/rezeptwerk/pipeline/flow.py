"""The whole flow: crawl, build, train and evaluate."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.crawlers.crawl.launch import PermissionNeeded, crawl_portal
from rezeptwerk.crawlers.portals.registry import configured_portals
from rezeptwerk.pipeline.building.build import build_version
from rezeptwerk.pipeline.models.training import evaluate_run, train_version
from rezeptwerk.pipeline.search_words import search_words
from rezeptwerk.reports.score_tables import scores_table
from rezeptwerk.reports.terminal import format_table
from rezeptwerk.schemas.settings.root import Settings
from rezeptwerk.schemas.tables import REJECTS
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.versions.store import Version

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    version: Version
    run: str
    scores: dict[str, Any]

    @property
    def summary(self) -> str:
        return (
            f"Version {self.version.id}\n\n{funnel_table(self.version)}\n\n"
            f"Run {self.run}, on the validation split\n\n{scores_table(self.scores)}"
        )


def crawl_portals(home: Home, settings: Settings, limit: int | None = None) -> dict[str, RezeptwerkError]:
    """Crawl the configured portals side by side, and return the failures. One does not stop the others."""

    def crawl(portal: str) -> RezeptwerkError | None:
        try:
            report = crawl_portal(home, portal, settings.crawl, limit=limit, words=search_words())
            if report.warning:
                log.warning("Warning: %s", report.warning)
            log.info("%s", report.summary)
        except PermissionNeeded as error:
            log.warning("Skipped: %s", error)
        except RezeptwerkError as error:
            return error
        return None

    portals = configured_portals(settings.crawl)
    with ThreadPoolExecutor() as threads:
        errors = dict(zip(portals, threads.map(crawl, portals), strict=True))
    return {portal: error for portal, error in errors.items() if error}


def build_and_train(home: Home, settings: Settings) -> Outcome:
    version = build_version(home, settings)
    run = train_version(home, version, settings)
    return Outcome(version, run, evaluate_run(home, run, device=settings.train.device, report_sample=20))


def funnel_table(version: Version) -> str:
    """Format the numbers of recipes from the raw ones to the shards, with what each rule dropped."""
    stages = version.manifest["stages"]
    left = stages["text"]["raw"]
    rows: list[tuple[str, str, str]] = [("raw recipes", "", f"{left:,}")]
    drops = version.read(REJECTS).group_by(["stage", "reason"]).aggregate([([], "count_all")]).to_pylist()
    for drop in sorted(drops, key=lambda drop: (list(stages).index(drop["stage"]), drop["reason"])):
        left -= drop["count_all"]
        rows.append((f"  {drop['stage']}: {drop['reason']}", f"-{drop['count_all']:,}", f"{left:,}"))
    rows.append((f"kept, with {stages['filters']['names']:,} ingredient names", "", f"{left:,}"))
    rows.append(("in the shards, with a photo", "", f"{stages['shards']['recipes']:,}"))
    return format_table(("", "dropped", "recipes"), rows)
