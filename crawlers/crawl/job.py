"""Defines the job that a crawl's process gets, and the report that it returns."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from rezeptwerk.schemas.settings.crawl import CrawlSettings

Mode = Literal["crawl", "retry_failed", "replay", "check"]


class CrawlJob(BaseModel):
    home: Path
    portal: str
    settings: CrawlSettings
    mode: Mode = "crawl"
    limit: int | None = None
    max_hours: float | None = None
    """After this time the crawl ends, as it does at its limit."""
    words: tuple[str, ...] = ()
    """Names of foods to search the portal for, besides the words of its own recipes."""

    @property
    def kind(self) -> Literal["crawl", "replay"]:
        return "replay" if self.mode == "replay" else "crawl"


class CrawlReport(BaseModel):
    """The counts of one crawl."""

    portal: str
    pages: int = 0
    """Pages that were downloaded, or read again from the archive, and had a recipe."""
    stored: int = 0
    """Recipes that were new or changed."""
    retired: int = 0
    not_modified: int = 0
    no_recipe: int = 0
    gone: int = 0
    skipped: int = 0
    failed: int = 0
    """Pages, photos, sitemaps and listings."""
    photos: int = 0
    pending: int = 0
    """Pages that are known and left for the next crawl."""
    undiscovered: int | None = 0
    """Recipes that the next crawl has yet to find, going by the portal's total. None if that is unknown."""
    coverage: str | None = None
    """What all crawls so far have found, against what is there."""
    warning: str | None = None
    """Set if that is far too little."""

    @property
    def summary(self) -> str:
        counts = {
            "retired": self.retired,
            "not modified": self.not_modified,
            "without a recipe": self.no_recipe,
            "gone": self.gone,
            "skipped": self.skipped,
            "failed": self.failed,
        }
        rest = "".join(f", {count:,} {label}" for label, count in counts.items() if count)
        if left := self.pending + (self.undiscovered or 0):
            bound = "at least " if self.undiscovered is None else "about " if self.undiscovered else ""
            rest += f", {bound}{left:,} left for the next crawl"
        rest += f"; {self.coverage}" if self.coverage else ""
        return (
            f"{self.portal}: {self.stored:,} new or changed recipes "
            f"({self.pages:,} pages and {self.photos:,} photos read){rest}"
        )


class CrawlResult(BaseModel):
    report: CrawlReport | None = None
    error: str | None = None
    exit_code: int = 1
