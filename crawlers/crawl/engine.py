"""Runs a spider in Scrapy. Twisted's reactor starts once only, so this needs a process of its own."""

import asyncio
import logging
import os
import platform
import signal
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, NoReturn, cast
from urllib.parse import urlsplit
from urllib.request import getproxies

import certifi
from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess
from twisted.python.failure import Failure

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.crawlers.crawl.pipelines import PhotoPipeline, RecipePipeline
from rezeptwerk.crawlers.crawl.session import Session
from rezeptwerk.crawlers.politeness.downloader import GuardMiddleware, PacedHandler, PublicResolver
from rezeptwerk.crawlers.politeness.reservations import AGENT
from rezeptwerk.crawlers.politeness.site import Site
from rezeptwerk.crawlers.spiders.base import RecipeSpider
from rezeptwerk.schemas.settings.crawl import CrawlSettings

UNUSED_MIDDLEWARES = (
    "offsite.OffsiteMiddleware",
    "httpauth.HttpAuthMiddleware",
    "redirect.MetaRefreshMiddleware",
    "stats.DownloaderStats",
)

log = logging.getLogger(__name__)


class Interrupted(RezeptwerkError):
    pass


def run_spider(session: Session, end: Callable[[BaseException | None], NoReturn]) -> NoReturn:
    """Crawl, and call `end` with the reason for stopping early, or with None.

    `end` does not return. The state is safe at any moment, whereas an orderly shutdown would first work
    off the requests under way, at the site's pace.
    """
    if platform.system() == "Darwin":
        # pyOpenSSL does not read the keychain, and without Homebrew's OpenSSL it trusts no one.
        os.environ.setdefault("SSL_CERT_FILE", certifi.where())
    process = AsyncCrawlerProcess(scrapy_settings(session.site, session.job.settings))
    # What Scrapy would log is in the status rows, or reaches `end`.
    for name in ("scrapy", "twisted", "protego"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    crawler = process.create_crawler(RecipeSpider)

    def stop(reason: BaseException | None) -> NoReturn:
        cast(RecipeSpider, crawler.spider).frontier.progress.close()
        end(reason)

    def on_open() -> None:
        interrupted = Interrupted("interrupted. Crawl again to go on from here.")
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop, interrupted)
        if hours := session.job.max_hours:
            left = session.queue.started + hours * 3600 - time.time()
            asyncio.get_running_loop().call_later(left, lambda: stop(_out_of_time(session)))

    def on_error(failure: Failure) -> None:
        stop(failure.value)

    def on_close(reason: str) -> None:
        stop(None if reason == "finished" else RezeptwerkError(f"Scrapy stopped: {reason}."))

    crawler.signals.connect(on_open, signals.spider_opened)
    crawler.signals.connect(on_error, signals.spider_error)
    crawler.signals.connect(on_error, signals.item_error)
    crawler.signals.connect(on_close, signals.spider_closed)
    task = process.crawl(crawler, session)
    process.start(install_signal_handlers=False)
    end(task.exception() or RezeptwerkError("Scrapy did not start."))


def _out_of_time(session: Session) -> RezeptwerkError | None:
    """Return an error if the time budget ran out before anything was read, and otherwise only warn."""
    budget = f"the time budget of {session.job.max_hours:g} hours is used up"
    if not session.state.count("checked_at >= ? AND status != 'failed' LIMIT 1", session.queue.started):
        return RezeptwerkError(f"{budget}, and nothing could be read in it.")
    log.warning("%s: %s. The next crawl goes on from here.", session.site.name, budget)
    return None


def scrapy_settings(site: Site, settings: CrawlSettings) -> dict[str, Any]:
    proxies = [
        urlsplit(url if "//" in url else f"//{url}") for key, url in getproxies().items() if key != "no"
    ]
    contact = f" (+{settings.contact})" if settings.contact else ""
    return {
        "USER_AGENT": f"{AGENT}/{version('rezeptwerk')}{contact}",
        "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html,application/xml,*/*;q=0.8", "Accept-Language": "de"},
        # `Pace` spaces the requests, and `Frontier` retries them.
        "DOWNLOAD_DELAY": 0,
        "RETRY_ENABLED": False,
        "CONCURRENT_REQUESTS": 0,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8 if site.is_loopback else 2,
        "CONCURRENT_ITEMS": 1,
        "DOWNLOAD_TIMEOUT": settings.timeout,
        "DOWNLOAD_MAXSIZE": max(1, int(settings.max_megabytes * 1e6)),
        "DOWNLOAD_VERIFY_CERTIFICATES": True,
        "REDIRECT_MAX_TIMES": settings.max_redirects,
        "COOKIES_ENABLED": False,
        "HTTPPROXY_ENABLED": not site.is_loopback,
        # Scrapy's own robots.txt middleware ignores Crawl-delay and allows all when the file cannot be read.
        "DOWNLOADER_MIDDLEWARES": {
            GuardMiddleware: 100,
            **{f"scrapy.downloadermiddlewares.{name}": None for name in UNUSED_MIDDLEWARES},
        },
        "DOWNLOAD_HANDLERS_BASE": {"http": PacedHandler, "https": PacedHandler},
        "TWISTED_DNS_RESOLVER": PublicResolver,
        "TRUSTED_HOSTS": [*([site.host] if site.is_confined else []), *(proxy.hostname for proxy in proxies)],
        # Scrapy's cache never expires, and a crawl takes days.
        "DNSCACHE_ENABLED": False,
        "ITEM_PIPELINES": {PhotoPipeline: 100, RecipePipeline: 200},
        # The status rows do the work of the spider middlewares and of the duplicate filter.
        "SPIDER_MIDDLEWARES_BASE": {},
        "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
        "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
        # The default extensions include two that run code sent to a local port.
        "EXTENSIONS_BASE": {},
        "LOG_INSTALL_ROOT_HANDLER": False,
        "WARN_ON_GENERATOR_RETURN_VALUE": False,
    }
