"""Defines the command `rezeptwerk crawl`."""

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import TYPE_CHECKING

import click

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.common.messages import printable
from rezeptwerk.pipeline.context import Context

if TYPE_CHECKING:
    from rezeptwerk.crawlers.crawl.job import CrawlReport, Mode
    from rezeptwerk.crawlers.crawl.probe import CheckReport
    from rezeptwerk.schemas.settings.crawl import CrawlSettings

    Started = AbstractContextManager[Callable[[], CrawlReport | CheckReport]]

log = logging.getLogger(__name__)


class CrawlCommand(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Lists the portals. They are loaded only now, so that other commands start quickly."""
        from rezeptwerk.crawlers.portals.registry import PORTALS

        with formatter.section("Portals"):
            formatter.write_dl([(name, portal.host) for name, portal in PORTALS.items()])


@click.command(cls=CrawlCommand)
@click.argument("portals", nargs=-1, metavar="[PORTAL]...")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="At most N recipe pages a portal.")
@click.option("--base-url", metavar="URL", help="Crawl this address in place of the portal's own.")
@click.option("--retry-failed", is_flag=True, help="Fetch only what failed before.")
@click.option("--check", is_flag=True, help="Try each discovery method and a few pages; store nothing.")
@click.option("--replay", is_flag=True, help="Extract the archived pages again, without a request.")
@click.pass_obj
def crawl(
    context: Context,
    portals: tuple[str, ...],
    limit: int | None,
    base_url: str | None,
    retry_failed: bool,
    check: bool,
    replay: bool,
) -> None:
    """Fetch the recipes that are new or changed.

    PORTAL is one of those below, or a name under crawl.sites. Without one, those of crawl.portals are
    crawled. Portals are crawled side by side, and a crawl that was stopped goes on where it was.
    """
    from rezeptwerk.crawlers.crawl.job import CrawlJob
    from rezeptwerk.crawlers.crawl.launch import start_crawl
    from rezeptwerk.crawlers.crawl.probe import start_check
    from rezeptwerk.crawlers.politeness.site import Site
    from rezeptwerk.pipeline.migrations import migrate
    from rezeptwerk.pipeline.search_words import search_words

    if retry_failed + check + replay > 1:
        raise click.UsageError("Choose one of --retry-failed, --check and --replay.")
    if base_url is not None and not portals:
        raise click.UsageError("Name the portal that --base-url stands in for.")
    settings = context.settings().crawl
    for portal in portals:
        Site.named(portal, settings)
    settings = context.settings({f"crawl.base_urls.{name}": base_url for name in portals}).crawl
    chosen = _choose(context, portals, settings, replay)
    words = search_words()
    if check:
        return _run([start_check(context.home, portal, settings, limit, words) for portal in chosen])
    context.home.prepare_for_real_data()
    migrate(context.home)
    mode: Mode = "replay" if replay else "retry_failed" if retry_failed else "crawl"
    jobs = [
        CrawlJob(home=context.home.root, portal=p, settings=settings, mode=mode, limit=limit, words=words)
        for p in chosen
    ]
    return _run([start_crawl(job) for job in jobs])


def _choose(context: Context, named: Sequence[str], settings: "CrawlSettings", replay: bool) -> list[str]:
    """Return the portals to crawl.

    One that cannot be crawled is skipped with a warning, unless the user named it.
    """
    from rezeptwerk.crawlers.crawl.launch import PermissionNeeded, require_permission
    from rezeptwerk.crawlers.portals.registry import configured_portals
    from rezeptwerk.warehouse.crawl.state import crawl_folder

    chosen = []
    for portal in dict.fromkeys(named or configured_portals(settings)):
        try:
            if not replay:
                require_permission(portal, settings)
            elif not crawl_folder(context.home, portal).is_dir():
                raise InputError(f"{context.home.root} holds no page of {portal}. Crawl it first.")
        except InputError as error:
            if named or not (replay or isinstance(error, PermissionNeeded)):
                raise
            log.warning("Skipped: %s", error)
        else:
            chosen.append(portal)
    if not chosen:
        raise InputError("No portal is left. Name one, or set crawl.portals.")
    return chosen


def _run(crawls: Sequence["Started"]) -> None:
    """Run the crawls side by side and print their reports. One portal's failure does not stop the others."""
    from rezeptwerk.crawlers.crawl.probe import CheckReport

    errors = []
    with ExitStack() as running:
        for wait in [running.enter_context(started) for started in crawls]:
            try:
                report = wait()
                if not isinstance(report, CheckReport) and report.warning:
                    log.warning("Warning: %s", printable(report.warning))
                click.echo(report.summary)
                if isinstance(report, CheckReport) and report.problem:
                    raise RezeptwerkError(report.problem)
            except RezeptwerkError as error:
                errors.append(error)
    for earlier in errors[:-1]:
        log.error("error: %s", earlier)
    if errors:
        raise errors[-1]
