"""The input of a check, and helpers that several checks use."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rezeptwerk.schemas.settings.checks import CheckSettings
from rezeptwerk.warehouse.checks.comparison import ROWS_SHOWN
from rezeptwerk.warehouse.crawl.coverage import Coverage
from rezeptwerk.warehouse.crawl.log import CrawlRecord
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import Part
from rezeptwerk.warehouse.storage.database import Database, records
from rezeptwerk.warehouse.versions.store import Version
from rezeptwerk.warehouse.versions.verdicts import Finding, Verdict

NOTHING_PUBLISHED = Finding("There is no earlier version to compare with.", "not_measured")
NOTHING_CRAWLED = Finding("No recipe comes from a crawl.", "not_measured")


@dataclass(frozen=True)
class Baseline:
    """The last published version, with which a new one is compared."""

    version: Version
    verdict: Verdict | None

    @property
    def parts(self) -> dict[int, int]:
        """The batch of each raw part that it was built from. Those of a pulled one are not in this home."""
        if self.version.is_pulled:
            return {}
        if self.verdict:
            return {int(part): batch for part, batch in self.verdict.parts.items()}
        return {part["part"]: part["batch"] for part in self.version.manifest["inputs"]["parts"]}


@dataclass(frozen=True)
class CheckInput:
    """A version, and what it is compared with.

    A check also gets a database with the version's tables, and `raw_recipes` without its texts.
    """

    home: Home
    version: Version
    parts: list[Part]
    crawls: list[CrawlRecord]
    baseline: Baseline | None
    registry: Path | None
    """The split registry: the splits of all that the profile has published, even if the build ignored it."""
    fresh: bool
    settings: CheckSettings
    coverage: list[Coverage] = field(default_factory=list)

    @property
    def new_parts(self) -> list[Part]:
        published = self.baseline.parts if self.baseline else {}
        return [part for part in self.parts if part.number not in published]

    @property
    def deliberate_change(self) -> str | None:
        """What the user has changed since the baseline that may move the totals, in words for a finding."""
        if self.baseline is None:
            return None
        if self.baseline.version.settings != self.version.settings:
            return "the settings have changed"
        if self.baseline.version.manifest["overrides"] != self.version.manifest["overrides"]:
            return "the overrides have changed"
        if set(self.baseline.parts.values()) - {part.batch for part in self.parts}:
            return "a published batch is left out"
        return None

    @property
    def continues_baseline(self) -> bool:
        """Whether only new parts have come, so that what the checks found in older recipes still holds."""
        baseline = self.baseline
        if not baseline or not baseline.parts or baseline.version.is_withdrawn or self.deliberate_change:
            return False
        is_same_code = baseline.version.manifest["software"] == self.version.manifest["software"]
        return is_same_code and baseline.parts.keys() <= {part.number for part in self.parts}


def failing_rows(database: Database, query: str) -> tuple[int, list[dict[str, Any]]]:
    """Return how many rows the query finds, and the first of them."""
    rows = records(
        database, f"SELECT *, count(*) OVER () AS total FROM ({query}) ORDER BY ALL LIMIT {ROWS_SHOWN}"
    )
    return max((row.pop("total") for row in rows), default=0), rows
