"""Holds Scrapy's item pipelines: one fetches a recipe's photos, and the next stores page and recipe."""

import asyncio
from collections.abc import Callable
from typing import Self, cast

from scrapy.crawler import Crawler
from scrapy.http import Response

from rezeptwerk.crawlers.crawl.photo_content import declared_pixels, lacks_its_end
from rezeptwerk.crawlers.crawl.session import PageItem
from rezeptwerk.crawlers.politeness import outcomes
from rezeptwerk.crawlers.politeness.refusals import NotAllowed
from rezeptwerk.crawlers.politeness.reservations import objections
from rezeptwerk.crawlers.spiders.base import RecipeSpider
from rezeptwerk.warehouse.crawl.archive import ArchivedPage
from rezeptwerk.warehouse.crawl.state import Fetch

ACCEPT_PHOTOS = "image/jpeg,image/png,image/webp,image/*;q=0.8"


class Pipeline:
    def __init__(self, spider: RecipeSpider) -> None:
        self.spider = spider
        self.session = spider.session

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(RecipeSpider, crawler.spider))


class PhotoPipeline(Pipeline):
    """Gives each photo a status row, and fetches those that are not stored yet."""

    def __init__(self, spider: RecipeSpider) -> None:
        super().__init__(spider)
        self._under_way: dict[str, asyncio.Task[Fetch]] = {}

    async def process_item(self, item: PageItem) -> PageItem:
        item.gallery = self.session.gallery_of(item)
        if item.gallery and (item.was_read or item.gallery.status in ("pending", "failed")):
            await self._fetch(item.gallery, self._keep_gallery)
            self.session.state.commit()
        # One after the other, so that a large gallery does not hold up the other recipes.
        for fetch in self.session.photos_of(item):
            item.photos.append(await self._fetch_once(fetch) if self._is_due(fetch, item) else fetch)
        return item

    def _is_due(self, fetch: Fetch, item: PageItem) -> bool:
        if item.photo_ban:
            return False
        if fetch.status == "ok" and not self.session.home.photos.path(fetch.sha256 or "").is_file():
            fetch.status = "pending"
        if fetch.status in ("pending", "failed"):
            return True
        # With the recipe, its photos may have changed.
        fresh_since = self.session.queue.started if item.has_changed else self.session.stale_before
        if fetch.checked_at >= fresh_since:
            return False
        return fetch.status != "ok" or bool(fetch.etag or fetch.last_modified)

    async def _fetch_once(self, fetch: Fetch) -> Fetch:
        """Fetch a photo, sharing the download with other recipes that want it at the same time."""
        if fetch.key not in self._under_way:
            task = self._under_way[fetch.key] = asyncio.create_task(self._fetch(fetch, self._keep_photo))
            task.add_done_callback(lambda _: self._under_way.pop(fetch.key))
        return await self._under_way[fetch.key]

    async def _fetch(self, fetch: Fetch, keep: Callable[[Fetch, Response], None]) -> Fetch:
        was_cut_off = fetch.reason == "cut_off"
        try:
            response = await self._download(fetch)
        except Exception as error:
            outcomes.note_error(fetch, error)
        else:
            # A cache may serve half a photo with a matching Content-Length. If the end is missing on the
            # second try too, the file really ends there, and is kept.
            may_be_cut_off = "partial" in response.flags or not was_cut_off
            if outcomes.note_response(fetch, response):
                if may_be_cut_off and lacks_its_end(response.body):
                    outcomes.set_status(fetch, "failed", "cut off", "cut_off")
                else:
                    keep(fetch, response)
        self.session.queue.save_outcome(fetch)
        return fetch

    async def _download(self, fetch: Fetch) -> Response:
        try:
            self.session.site.route(fetch.url)
            request = outcomes.request_for(fetch)
        except ValueError as error:
            raise NotAllowed(str(error)) from error
        if fetch.kind == "photo":
            request.headers["Accept"] = ACCEPT_PHOTOS
        return await self.spider.download(request)

    def _keep_gallery(self, fetch: Fetch, response: Response) -> None:
        page = ArchivedPage(response.url, outcomes.header_lines(response), response.body)
        if objected := objections(page.headers, page.body):
            outcomes.set_status(fetch, "skipped", f"the page says {min(objected)}")
        else:
            outcomes.note_body(fetch, response)
            self.session.archive.write(fetch, page)

    def _keep_photo(self, fetch: Fetch, response: Response) -> None:
        if objected := objections(outcomes.header_lines(response)):
            outcomes.note_reservation(fetch, f"the photo says {min(objected)}")
        elif (pixels := declared_pixels(response.body)) is None:
            content_type = outcomes.header(response, "Content-Type") or "no Content-Type"
            outcomes.set_status(fetch, "failed", f"not a photo ({content_type})")
        elif pixels > self.session.job.settings.max_megapixels * 1e6:
            outcomes.set_status(fetch, "failed", "larger than crawl.max_megapixels", "too_large")
        else:
            outcomes.note_body(fetch, response)
            self.session.landing.store_photo(fetch, response.body)


class RecipePipeline(Pipeline):
    """Archives the page, and lands its recipe with its status."""

    def process_item(self, item: PageItem) -> PageItem:
        self.session.record(item)
        if not item.is_from_archive:
            self.session.health.add_outcome(item.fetch, item.earlier)
        self.spider.frontier.done(item.fetch, item.attachments)
        return item
