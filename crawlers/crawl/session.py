"""Holds the stores of one crawl open, and records each page's outcome in them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import urlsplit

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import timestamp
from rezeptwerk.crawlers.crawl.health import CrawlHealth
from rezeptwerk.crawlers.crawl.job import CrawlJob, CrawlReport
from rezeptwerk.crawlers.crawl.landing import Landing
from rezeptwerk.crawlers.discovery.discovery import Discovery
from rezeptwerk.crawlers.discovery.links import absolute_urls
from rezeptwerk.crawlers.discovery.memory import forget_site
from rezeptwerk.crawlers.extraction.page import with_gallery
from rezeptwerk.crawlers.extraction.recipe import ExtractedRecipe
from rezeptwerk.crawlers.politeness.site import Site
from rezeptwerk.warehouse.crawl.archive import ArchivedPage, PageArchive, read_copy
from rezeptwerk.warehouse.crawl.coverage import coverage_in
from rezeptwerk.warehouse.crawl.log import CrawlRecord, begin_crawl, save_crawl
from rezeptwerk.warehouse.crawl.queue import CrawlQueue
from rezeptwerk.warehouse.crawl.state import CrawlState, Fetch, Status
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.writer import BatchWriter, open_batch


@dataclass
class PageItem:
    """A page's outcome, on its way through the item pipelines."""

    fetch: Fetch
    earlier: Status
    is_from_archive: bool = False
    was_read: bool = False
    """Whether it was downloaded or replayed, and not just opened again for its photos."""
    has_changed: bool = False
    to_archive: ArchivedPage | None = None
    recipe: ExtractedRecipe | None = None
    photo_ban: str | None = None
    gallery: Fetch | None = None
    photos: list[Fetch] = field(default_factory=list)

    @property
    def attachments(self) -> list[Fetch]:
        return [*filter(None, [self.gallery]), *self.photos]


class Session:
    def __init__(self, job: CrawlJob, home: Home, state: CrawlState, batch: BatchWriter) -> None:
        self.job = job
        self.home = home
        self.state = state
        self.site = Site.named(job.portal, job.settings)
        forgotten = (recipe_id.partition(":") for recipe_id in batch.known_forgotten.recipe_ids)
        keys = {key for source, _, key in forgotten if source == job.portal}
        self.queue = CrawlQueue(state, self.site.base_url, keys)
        self.archive = PageArchive(home, job.portal, state)
        permission = job.settings.permissions.get(job.portal)
        self._crawl = begin_crawl(
            state,
            CrawlRecord(source=job.portal, kind=job.kind, base_url=self.site.base_url, permission=permission),
        )
        self.landing = Landing(home, self._crawl, state, batch)
        self.health = CrawlHealth(state, job.settings.max_no_recipe_share)

    @classmethod
    @contextmanager
    def open(cls, job: CrawlJob) -> Iterator["Session"]:
        home = Home.open(job.home)
        origins = [Site.named(job.portal, job.settings).base_url]
        with CrawlState.open(home, job.portal) as state, open_batch(home, job.kind, origins) as batch:
            session = cls(job, home, state, batch)
            # What a killed crawl left in the outbox.
            session.landing.commit()
            yield session

    def adopt_base_url(self) -> None:
        """Record the address that is crawled, and start a new round if it has changed.

        A local server on another port counts as the same site.
        """
        earlier = self.state.note("base_url", self.site.base_url)
        self.state.set_note("base_url", self.site.base_url)
        if earlier == self.site.base_url:
            return
        if self.site.is_loopback and urlsplit(earlier).hostname == self.site.host:
            self.queue.move_from(earlier)
        else:
            forget_site(self.state)
            self.queue.end_round()

    @cached_property
    def discovery(self) -> Discovery:
        """The discovery of the current round.

        Call `adopt_base_url` first, since that may start a new round.
        """
        return Discovery(self.state, self.queue, self.site, self.job.settings, self.job.words)

    @property
    def stale_before(self) -> float:
        """The time before which a page's last visit is so old that it is fetched again."""
        return self.queue.started - self.job.settings.revisit_days * 86400

    def read_copy(self, fetch: Fetch) -> ArchivedPage:
        return read_copy(self.home, self.job.portal, fetch)

    def gallery_of(self, item: PageItem) -> Fetch | None:
        """Return the status row of the page with the recipe's further photos, if those are wanted."""
        recipe, key = item.recipe, item.fetch.key
        if not recipe or item.photo_ban or len(recipe.images) >= self.job.settings.max_photos:
            return None
        urls = map(self.site.page_url, absolute_urls(item.fetch.url, [recipe.gallery or ""]))
        if not (url := next(urls, None)):
            # A replay need not know the address that was crawled.
            return self.state.get("gallery", key) if recipe.gallery else None
        return replace(self.state.get("gallery", key) or Fetch("gallery", key, url), url=url)

    def photos_of(self, item: PageItem) -> Iterator[Fetch]:
        """Yield the status rows of the recipe's photos, without fetching any."""
        recipe, gallery = item.recipe, item.gallery
        if recipe and gallery and gallery.sha256 and gallery.status in ("ok", "failed"):
            try:
                page = self.read_copy(gallery)
                recipe = with_gallery(recipe, page.body, page.url, self.job.portal)
            except RezeptwerkError:
                gallery.status, gallery.sha256 = "pending", None
                self.state.save(gallery)
        images = recipe.images[: self.job.settings.max_photos] if recipe else ()
        for url in dict.fromkeys(absolute_urls(item.fetch.url, images)):
            if item.photo_ban:
                yield Fetch("photo", url, url, "skipped", detail=item.photo_ban)
            else:
                yield self.state.get("photo", url) or Fetch("photo", url, url)

    def record(self, item: PageItem) -> None:
        """Keep the page, its status and its recipe, all or none."""
        fetch = item.fetch
        if item.to_archive:
            self.archive.write(fetch, item.to_archive)
        if item.recipe:
            fetch.lacks_photos = any(other.status in ("failed", "pending") for other in item.attachments)
            self.landing.add(fetch, item.recipe, item.photos)
        if item.is_from_archive:
            self.state.save(fetch)
        else:
            self.queue.save_outcome(fetch)
        if item.was_read and (item.recipe or fetch.status == "no_recipe" != item.earlier):
            self._crawl.pages += 1
            self._crawl.recipes += bool(item.recipe)
            save_crawl(self.state, self._crawl)
        self.state.commit()
        self.landing.commit_if_due()

    def mark_ended(self) -> None:
        """Mark the crawl as ended, so that the next one is logged as a new crawl."""
        self._crawl.ended = timestamp()
        save_crawl(self.state, self._crawl)
        self.state.commit()

    def report(self) -> CrawlReport:
        def count(clause: str) -> int:
            return self.state.count(f"checked_at >= ? AND {clause}", self.queue.started)

        coverage = coverage_in(self.state, self.job.portal)
        undiscovered = coverage.expected and max(0, coverage.expected - self.queue.known_pages())
        return CrawlReport(
            portal=self.job.portal,
            pages=count("kind = 'page' AND status = 'ok' AND http_status = 200"),
            stored=self.landing.stored,
            retired=self.landing.retired,
            not_modified=count("kind = 'page' AND http_status = 304"),
            no_recipe=count("kind = 'page' AND status = 'no_recipe' AND http_status = 200"),
            gone=count("kind IN ('page', 'photo') AND status = 'gone'"),
            skipped=count("kind IN ('page', 'photo') AND status = 'skipped'"),
            failed=count("status = 'failed'"),
            photos=count("kind = 'photo' AND status = 'ok' AND http_status = 200"),
            pending=self.queue.pages_due(),
            undiscovered=0 if coverage.finished else undiscovered,
            coverage=coverage.summary,
            warning=coverage.warning,
        )
