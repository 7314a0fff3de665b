"""A reservation also holds for what has landed before it."""

import json
import sqlite3
from contextlib import closing, suppress
from dataclasses import replace

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.warehouse.crawl.state import state_file
from tests.crawlers.crawling import crawl, fill, recipes
from tests.importing.support import json_lines, write
from tests.support.corpus import build, land, rows
from tests.support.history import QUICK, dish
from tests.support.loopback_portal import Answer, page_path, photo_path

NOAI = '<meta name="robots" content="noai">'


def retired(home):
    return sorted(int(key) for key, row in recipes(home).items() if row["retired"])


def test_every_kind_retires_the_recipe_until_it_is_lifted(cli, home, portal, tmp_path):
    fill(portal, 7)
    dated = portal.answers[page_path(0)].body.replace(b'"name"', b'"datePublished": "2021-03-04", "name"')
    portal.put(page_path(0), dated)
    crawl(home, portal)
    portal.put(page_path(0), dated + b" ", **{"TDM-Reservation": "1"})
    portal.add_recipe(1, head=NOAI)
    portal.faults[page_path(2)] = [Answer(status=304, headers={"X-Robots-Tag": "noai"})]
    portal.listed |= {page_path(number): "2026-02-01" for number in range(3)}
    # The sitemap gives no reason to ask for these again.
    reserved = [{"location": path, "tdm-reservation": 1} for path in ("/rezept/3/", photo_path(5))]
    portal.put("/.well-known/tdmrep.json", json.dumps(reserved))
    portal.put("/robots.txt", "User-agent: *\nContent-Usage: /rezept/4/ train-ai=n\n")
    portal.publish()

    assert crawl(home, portal).retired == 5
    assert retired(home) == [0, 1, 2, 3, 4]
    assert [bool(recipes(home)[key]["photos"][0]["sha256"]) for key in "56"] == [False, True]
    dump = json_lines({**recipes(home)["1"], "photos": None, "retired": None, "title": "Möhrensuppe"})
    assert "reserved against training" in cli("import", write(tmp_path / "dump.jsonl", dump)).out
    assert retired(home) == [0, 1, 2, 3, 4]

    for path in ("/.well-known/tdmrep.json", "/robots.txt"):
        del portal.answers[path]
    fill(portal, 7)
    crawl(home, portal)
    assert retired(home) == []


def test_a_whole_site_that_is_reserved_is_no_outage(home, portal):
    fill(portal, 12)
    crawl(home, portal)
    portal.put("/robots.txt", "User-agent: *\nContent-Signal: ai-train=no\n")
    with suppress(RezeptwerkError):
        crawl(home, portal)
    assert retired(home) == list(range(12))


def test_what_an_earlier_release_has_seen_reserved_goes_at_the_next_crawl(home, portal):
    fill(portal, 2)
    crawl(home, portal)
    with closing(sqlite3.connect(state_file(home, "kochbar"))) as database:
        database.executescript("""
            UPDATE fetches SET status = 'skipped', detail = 'the page says noai' WHERE key = '1';
            DROP TABLE reservations; ALTER TABLE fetches DROP reason; PRAGMA user_version = 2
        """)
    crawl(home, portal)
    assert retired(home) == [1]


def test_the_gate_lets_any_number_of_reserved_recipes_go(home):
    recipes = [dish(f"d{number}") for number in range(80)]
    land(home, recipes)
    build(home, *QUICK)
    land(home, [replace(each, retired=True, reserved=True) for each in recipes[:50]])
    assert rows(home, build(home, *QUICK), "SELECT reason, count(*) FROM rejects GROUP BY ALL") == [
        ("reserved", 50)
    ]
