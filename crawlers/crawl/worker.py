"""Runs a crawl in its own process, reading the job from stdin and writing the result to stdout."""

import logging
import os
import signal
import sqlite3
import sys
import threading
from contextlib import ExitStack
from typing import TYPE_CHECKING, NoReturn

from rezeptwerk.common.errors import RezeptwerkError

if TYPE_CHECKING:
    from rezeptwerk.crawlers.crawl.job import CrawlReport
    from rezeptwerk.crawlers.crawl.session import Session

log = logging.getLogger("rezeptwerk.crawlers")


def main() -> NoReturn:
    # Before the slow imports, so that an early Ctrl-C prints no traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    line = sys.stdin.readline()
    threading.Thread(target=_stop_with_caller, daemon=True).start()
    logging.getLogger("rezeptwerk").addHandler(logging.StreamHandler())
    logging.getLogger("rezeptwerk").setLevel(logging.INFO)

    from rezeptwerk.crawlers.crawl.engine import run_spider
    from rezeptwerk.crawlers.crawl.job import CrawlJob
    from rezeptwerk.crawlers.crawl.replay import replay
    from rezeptwerk.crawlers.crawl.session import Session

    stores = ExitStack()

    def end(reason: BaseException | None) -> NoReturn:
        try:
            with stores:
                report = _conclude(session, reason)
        except BaseException as error:
            _exit(error)
        _exit(report)

    try:
        with stores:
            job = CrawlJob.model_validate_json(line)
            session = stores.enter_context(Session.open(job))
            report = replay(session) if job.mode == "replay" else run_spider(session, end)
    except Exception as error:
        _exit(error)
    _exit(report)


def _conclude(session: "Session", reason: BaseException | None) -> "CrawlReport":
    from rezeptwerk.crawlers.crawl.engine import Interrupted

    if reason and not isinstance(reason, RezeptwerkError):
        # An unexpected error may have interrupted a transaction, so the outbox is left to the next crawl.
        raise reason
    session.discovery.checkpoint()
    session.landing.commit()
    session.landing.honour_reservations()
    if not isinstance(reason, Interrupted):
        session.mark_ended()
    if reason:
        raise reason
    session.landing.retire(session.job.settings.max_retired_share)
    session.health.check_at_end(session.landing.retired)
    return session.report()


def _stop_with_caller() -> None:
    """Stop this process when stdin ends, which happens when the caller closes it or dies."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _exit(outcome: "CrawlReport | BaseException") -> NoReturn:
    from rezeptwerk.crawlers.crawl.job import CrawlResult

    try:
        if isinstance(outcome, RezeptwerkError):
            result = CrawlResult(error=str(outcome), exit_code=outcome.exit_code)
        elif isinstance(outcome, OSError | sqlite3.OperationalError):
            result = CrawlResult(error=f"{outcome}. Fix that, and crawl again to go on from here.")
        elif isinstance(outcome, BaseException):
            log.error("The crawler has a bug:", exc_info=outcome)
            result = CrawlResult(error=f"the crawler failed with {outcome!r}.")
        else:
            result = CrawlResult(report=outcome)
        sys.stdout.write(result.model_dump_json() + "\n")
        sys.stdout.flush()
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
