"""A crawl state as release 0.2.0 wrote it, in the middle of a round."""

import json
import sqlite3
from contextlib import closing

from rezeptwerk.crawlers.discovery.memory import load_round
from rezeptwerk.crawlers.discovery.pager import Pagination
from rezeptwerk.warehouse.crawl.coverage import read_coverage
from rezeptwerk.warehouse.crawl.seeds import pop_pagination
from rezeptwerk.warehouse.crawl.state import MIGRATIONS, CrawlState, read_fetches, state_file

DETAILS = {
    "its teaser says that it is for paying members": "paid_teaser",
    "it is for paying members, and the page does not show it": "paid",
    "robots.txt forbids it": None,
}
ROUND = {"number": 1, "is_full": True, "is_small": False, "tallies": {"links": {"news": 7, "leads": 2}}}
WALK = {"tactic": "rare words", "term": "news", "patience": 3, "dry": 2}


def test_it_is_read_as_it_is_and_upgraded_for_writing(home):
    home.create()
    path = state_file(home, "chefkoch")
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("".join(MIGRATIONS[:3]) + "PRAGMA user_version = 3")
        database.executemany(
            "INSERT INTO fetches (kind, key, url, status, detail) VALUES ('page', ?, ?, 'skipped', ?)",
            [(number, f"/{number}", detail) for number, detail in enumerate(DETAILS)],
        )
        database.execute("INSERT INTO notes VALUES ('discovery round', ?)", [json.dumps(ROUND)])
        database.execute("INSERT INTO walks VALUES ('/suche', ?)", [json.dumps(WALK)])
    before = read_coverage(home), read_fetches(home)

    with CrawlState.open(home, "chefkoch") as state:
        assert {fetch.detail: fetch.reason for fetch in state.stream("true")} == DETAILS
        stats = load_round(state).stats_for("links")
        assert (stats.new_urls, stats.seeds) == (7, 2)
        pagination = Pagination(**pop_pagination(state, "/suche"))
        assert pagination == Pagination("rare words", "news", 3, pages_without_new=2)

    assert (read_coverage(home), read_fetches(home)) == before
    assert before[0][0].paid == 2
