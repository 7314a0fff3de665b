"""Crawls a portal into a home. Scrapy runs in a process of its own and is not loaded here."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.crawlers.crawl.job import CrawlJob, CrawlReport, CrawlResult
from rezeptwerk.crawlers.politeness.site import Site
from rezeptwerk.crawlers.portals.registry import PORTALS, portal_of
from rezeptwerk.schemas.settings.crawl import CrawlSettings
from rezeptwerk.warehouse.home import Home

__all__ = ["CrawlReport", "PermissionNeeded", "crawl_portal", "require_permission", "start_crawl"]


class PermissionNeeded(InputError):
    """The portal's terms forbid automated reading, and the settings record no permission."""


def crawl_portal(
    home: Home,
    portal: str,
    settings: CrawlSettings,
    *,
    limit: int | None = None,
    retry_failed: bool = False,
    max_hours: float | None = None,
    words: tuple[str, ...] = (),
) -> CrawlReport:
    """Fetch what is new or changed, at most `limit` recipe pages. Portals may be crawled side by side."""
    job = CrawlJob(
        home=home.root,
        portal=portal,
        settings=settings,
        mode="retry_failed" if retry_failed else "crawl",
        limit=limit,
        max_hours=max_hours,
        words=words,
    )
    with start_crawl(job) as wait:
        return wait()


def require_permission(portal: str, settings: CrawlSettings) -> None:
    """Raise unless the settings hold a contact, and a permission where the portal's terms require one."""
    site = Site.named(portal, settings)
    if site.is_loopback:
        return
    for known in filter(None, (PORTALS.get(portal), portal_of(site.base_url))):
        name = known.name
        if known.forbidding_terms and name not in settings.permissions:
            raise PermissionNeeded(
                f"{name}'s terms ({known.forbidding_terms}) forbid automated reading. If you have a "
                f"permission or a legal basis, record it in the setting crawl.permissions.{name}."
            )
    if not settings.contact:
        raise InputError(
            f"A crawl tells {site.host} who is asking. Set crawl.contact to your e-mail address or URL, "
            "in rezeptwerk.toml or with --set."
        )


@contextmanager
def start_crawl(job: CrawlJob) -> Iterator[Callable[[], CrawlReport]]:
    """Start the job, and yield a function that waits for its report. Leaving the block stops it."""
    if job.mode == "replay":
        Site.named(job.portal, job.settings)
    else:
        require_permission(job.portal, job.settings)
    command = [sys.executable, "-P", "-m", "rezeptwerk.crawlers.crawl.worker"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        assert process.stdin
        try:
            with suppress(BrokenPipeError):
                process.stdin.write(job.model_dump_json().encode() + b"\n")
            yield lambda: _report(process, job.portal)
        finally:
            process.stdin.close()
            process.wait()


def _report(process: "subprocess.Popen[bytes]", portal: str) -> CrawlReport:
    assert process.stdout
    lines = process.stdout.read().splitlines()
    if process.wait() or not lines:
        raise RezeptwerkError(
            f"{portal}: the crawl's process ended with status {process.returncode}. "
            "Crawl again to go on from there."
        )
    result = CrawlResult.model_validate_json(lines[-1])
    if result.report:
        return result.report
    error = InputError if result.exit_code == InputError.exit_code else RezeptwerkError
    raise error(f"{portal}: {result.error}")
