import gzip
import json
from itertools import pairwise

import pytest

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.crawlers.crawl.launch import PermissionNeeded, crawl_portal, require_permission
from rezeptwerk.schemas.settings.crawl import CrawlSettings
from rezeptwerk.warehouse.crawl.state import crawl_folder
from tests.crawlers.crawling import crawl, fetches, fill, recipes
from tests.support.loopback_portal import Answer, page_path, photo, photo_path, recipe_page, redirect


def test_robots_txt_and_reservations_are_obeyed(home, portal):
    fill(portal, 11)
    rules = "Disallow: /rezept/1/\nDisallow: /bilder/2.\nDisallow: /intern\nCrawl-delay: 0.02"
    portal.put("/robots.txt", f"User-agent: *\nDisallow: /\n\nUser-agent: rezeptwerk\n{rules}\n")
    portal.answers[page_path(3)] = redirect("/intern")
    portal.put("/.well-known/tdmrep.json", json.dumps([{"location": "/rezept/4/", "tdm-reservation": 1}]))
    portal.answers[page_path(5)].headers["TDM-Reservation"] = "1"
    portal.add_recipe(6, head='<meta content="1" name="tdm-reservation">')
    portal.add_recipe(7, head='<meta name="robots" content="index, noimageai">')
    portal.answers[photo_path(8)].headers["X-Robots-Tag"] = "noai"
    portal.answers[photo_path(9)].headers["X-Robots-Tag"] = "otherbot: noai"
    portal.faults[page_path(10)] = [Answer(mishap="reset"), Answer(status=429, headers={"Retry-After": "1"})]

    crawl(home, portal, contact="kueche@rezepte.example")

    assert not {page_path(1), photo_path(2), "/intern", page_path(4), photo_path(7)} & set(portal.asked())
    assert {key: recipe["photos"][0]["error"] for key, recipe in recipes(home).items()} == {
        "0": None,
        "2": "robots.txt forbids it",
        "7": "the page says noimageai",
        "8": "the photo says noai",
        "9": None,
        "10": None,
    }
    rows = fetches(home, portal)
    assert {rows[page_path(number)]["status"] for number in (1, 3, 4, 5, 6)} == {"skipped"}
    [archive] = crawl_folder(home, "kochbar").glob("pages/*")
    assert gzip.decompress(archive.read_bytes()).count(b"WARC-Type: response") == 6
    for earlier, later in pairwise(portal.log):
        assert later.time - earlier.time >= (1 if earlier.status == 429 else 0.02)
    [agent] = {visit.headers["User-Agent"] for visit in portal.log}
    assert agent.startswith("Rezeptwerk/")
    assert agent.endswith(" (+kueche@rezepte.example)")


def test_nothing_is_asked_while_robots_txt_cannot_be_read(home, portal):
    fill(portal, 1)
    portal.answers["/robots.txt"] = Answer(status=500)

    with pytest.raises(RezeptwerkError, match=r"robots.txt cannot be read \(HTTP 500\)"):
        crawl(home, portal)
    assert set(portal.asked()) == {"/robots.txt"}


def test_a_long_retry_after_stops_this_crawl_and_holds_for_the_next(home, portal):
    fill(portal, 1)
    portal.faults[page_path(0)] = [Answer(status=503, headers={"Retry-After": "86400"})]

    for _ in range(2):
        with pytest.raises(RezeptwerkError, match="asks to be left alone until"):
            crawl(home, portal)
    assert portal.log == []


def test_a_public_site_gets_its_delay_and_each_host_its_own_rules(home, portal, monkeypatch):
    """The loopback portal is the proxy here, and so plays all hosts."""
    monkeypatch.setenv("http_proxy", portal.url)
    site, inside = "http://rezepte.example", f"http://inside.example:{portal.server_address[1]}/1.jpg"
    photos = ["http://bilder.example/frei.jpg", "http://bilder.example/privat.jpg", inside]
    portal.put(f"{site}/sitemap.xml", f"{site}/suppe")
    portal.put(f"{site}/suppe", recipe_page("Suppe", photos))
    portal.put("http://bilder.example/robots.txt", "User-agent: *\nDisallow: /privat")
    portal.put(photos[0], photo(0), "image/jpeg")

    crawl_portal(home, "blog", CrawlSettings(sites={"blog": {"url": site}}, contact="a@b.example", delay=0.2))

    assert [photo["error"] for photo in recipes(home)["suppe"]["photos"]] == [
        None,
        "robots.txt forbids it",
        "inside.example resolves to a private address",
    ]
    assert not portal.asked("http://inside.")
    times = [visit.time for visit in portal.log if visit.path.startswith(site)]
    assert len(times) == 4
    assert times[-1] - times[0] > 0.2


def test_a_live_crawl_needs_a_contact_and_chefkoch_a_permission():
    contact = "https://rezepte.example/kontakt"
    with pytest.raises(InputError, match=r"Set crawl\.contact"):
        require_permission("fooby", CrawlSettings())
    with pytest.raises(PermissionNeeded, match=r"crawl\.permissions\.chefkoch"):
        require_permission("chefkoch", CrawlSettings(contact=contact, permissions={"fooby": "By letter"}))
    with pytest.raises(PermissionNeeded):
        require_permission(
            "fooby", CrawlSettings(contact=contact, base_urls={"fooby": "https://chefkoch.de"})
        )
    with pytest.raises(InputError, match="chefkoch has its own spider"):
        require_permission(
            "ck", CrawlSettings(contact=contact, sites={"ck": {"url": "https://m.chefkoch.de"}})
        )

    require_permission("chefkoch", CrawlSettings(contact=contact, permissions={"chefkoch": "By letter"}))
    require_permission("chefkoch", CrawlSettings(base_urls={"chefkoch": "http://localhost:8000"}))


def test_preferences_against_training_are_obeyed_in_robots_txt_and_in_headers(home, portal):
    fill(portal, 6)
    rules = (
        "Disallow: /rezept/1/\nContent-Signal: /rezept/2/ ai-train=no\nContent-Usage: /bilder/3 train-ai=n"
    )
    portal.put("/robots.txt", f"User-agent: Rezeptwerk/0.1.0\n{rules}".encode("utf-16"))
    portal.answers[page_path(4)].headers["Content-Usage"] = "train-ai=n"
    portal.answers[photo_path(5)].headers["Content-Signal"] = "search=yes, ai-train=no"

    crawl(home, portal)

    assert not {page_path(1), page_path(2), photo_path(3)} & set(portal.asked())
    assert {key: recipe["photos"][0]["error"] for key, recipe in recipes(home).items()} == {
        "0": None,
        "3": "robots.txt reserves it against the training of models",
        "5": "the photo says ai-train=no",
    }


def test_an_unreadable_tdmrep_json_stops_nothing_and_lifts_nothing(home, portal, capfd):
    fill(portal, 1)
    path = "/.well-known/tdmrep.json"
    portal.answers[path] = Answer(status=500)
    assert crawl(home, portal, retries=0).stored == 1
    assert "tdmrep.json cannot be read (HTTP 500)" in capfd.readouterr().err

    portal.put(path, json.dumps([{"location": "/rezept/1/", "tdm-reservation": 1}]))
    crawl(home, portal)
    fill(portal, 3)
    portal.answers[path] = Answer(mishap="reset")
    crawl(home, portal, retries=0)
    assert portal.asked("/rezept/") == [page_path(2)]


def test_status_203_is_read_like_200(home, portal):
    fill(portal, 2)
    portal.put("/robots.txt", "User-agent: *\nDisallow: /rezept/1/")
    for answer in portal.answers.values():
        answer.status = 203

    report = crawl(home, portal)

    assert (report.stored, report.pages, report.photos, report.skipped, report.failed) == (1, 1, 1, 1, 0)
