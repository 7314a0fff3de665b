import signal
import subprocess
import sys
import time

import pytest

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.warehouse.crawl.log import read_crawls
from tests.crawlers.crawling import crawl, fetches, fill, recipes
from tests.support.faulty_crawl import measure
from tests.support.loopback_portal import Answer, page_path, photo, photo_path, redirect


@pytest.mark.usefixtures("lookups")
def test_faults_and_two_kills_cost_no_recipe(tmp_path):
    result = measure(100, tmp_path, timeout=1)

    assert result.clean_recipes == 100
    assert result.passed, result


def test_a_second_crawl_fetches_what_changed_and_retires_what_is_gone(home, portal):
    fill(portal, 10)
    portal.add_recipe(1, lastmod=None)
    portal.add_recipe(2, lastmod=None)
    portal.answers[page_path(2)].headers = {"Last-Modified": "Thu, 01 Jan 2026 00:00:00 GMT"}
    portal.publish()
    assert crawl(home, portal).stored == 10

    portal.add_recipe(3, "Kürbissuppe", lastmod="2026-02-01")
    portal.put(photo_path(3), photo(33), "image/jpeg")
    portal.add_recipe(10)
    outcomes = {
        4: Answer(status=404),
        5: Answer(status=410),
        6: Answer(status=500),
        7: redirect(page_path(0), 301),
    }
    for number, answer in outcomes.items():
        portal.answers[page_path(number)] = answer
        del portal.listed[page_path(number)]
    portal.publish()
    report = crawl(home, portal)

    assert set(portal.asked("/rezept/", 304)) == {page_path(1), page_path(2)}
    assert set(portal.asked("/rezept/", 200)) == {page_path(3), page_path(10), page_path(0)}
    assert not {page_path(8), page_path(9)} & set(portal.asked())
    assert (report.stored, report.retired, report.not_modified, report.failed) == (2, 3, 2, 1)
    found = recipes(home)
    assert {key for key, recipe in found.items() if recipe["retired"]} == {"4", "5", "7"}
    assert (found["3"]["title"], found["7"]["title"]) == ("Kürbissuppe", "Möhrensuppe 7")
    assert home.photos.read(found["3"]["photos"][0]["sha256"]) == photo(33)

    portal.add_recipe(4)
    portal.publish()
    crawl(home, portal, revisit_days=0)

    assert not recipes(home)["4"]["retired"]
    assert page_path(8) in portal.asked(status=304)


def test_an_outage_retires_nothing(home, portal):
    fill(portal, 12)
    crawl(home, portal)
    portal.answers.clear()

    with pytest.raises(RezeptwerkError, match=r"discovery found no recipe: .*/sitemap.xml \(HTTP 404\)"):
        crawl(home, portal)
    portal.listed = dict.fromkeys(portal.listed, "2026-02-01")
    portal.publish()
    with pytest.raises(RezeptwerkError, match="12 of 12 recipes are gone at once"):
        crawl(home, portal)
    assert not any(recipe["retired"] for recipe in recipes(home).values())

    assert crawl(home, portal, max_retired_share=1).retired == 12


def test_a_limit_leaves_the_rest_and_retry_failed_takes_only_failures(home, portal):
    fill(portal, 8)
    portal.faults = {page_path(1): [Answer(status=403)], photo_path(2): [Answer(status=403)]}

    report = crawl(home, portal, limit=4)

    assert (report.stored, report.failed, report.pending) == (3, 2, 4)
    assert recipes(home)["2"]["photos"][0]["error"] == "HTTP 403"
    assert fetches(home, portal)[page_path(7)]["status"] == "pending"

    crawl(home, portal, retry_failed=True)

    asked = set(portal.asked()) - {"/robots.txt", "/.well-known/tdmrep.json"}
    assert asked == {page_path(1), photo_path(1), photo_path(2)}
    assert home.photos.read(recipes(home)["2"]["photos"][0]["sha256"]) == photo(2)

    assert crawl(home, portal).stored == 4
    assert sorted(portal.asked("/rezept/")) == [page_path(number) for number in range(4, 8)]


@pytest.mark.parametrize(("number", "exit_code"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_the_crawl_ends_with_its_command_and_goes_on_later(home, portal, number, exit_code):
    fill(portal, 40)
    # These take up all connections, so the crawl stands still once it has come this far.
    portal.faults = {page_path(late): [Answer(mishap="hang")] for late in range(32, 40)}
    command = [sys.executable, "-P", "-m", "rezeptwerk", "--home", home.root, "crawl", "kochbar"]
    # A shell's background job ignores SIGINT, and its children would inherit that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen([*command, "--base-url", portal.url], stderr=subprocess.PIPE, text=True)
    signal.signal(signal.SIGINT, inherited)
    with process:
        while process.poll() is None and page_path(32) not in portal.asked():
            time.sleep(0.01)
        process.send_signal(number)
        # It ends when the crawl's own process has closed it too.
        assert "Traceback" not in process.stderr.read()
    landed = recipes(home)
    portal.faults.clear()

    crawl(home, portal)

    assert process.returncode == exit_code
    assert landed
    assert not {page_path(key) for key in landed} & set(portal.asked())
    assert len(recipes(home)) == 40
    assert [(record.pages, record.recipes) for record in read_crawls(home)] == [(40, 40)]


def test_paid_pages_raise_no_alarm_and_known_odd_pages_are_not_downloaded_again(home, portal):
    fill(portal, 8)
    for number in range(3, 8):
        page = portal.answers[page_path(number)].body
        portal.put(page_path(number), page.replace(b'"name"', b'"isAccessibleForFree": false, "name"'))
    portal.put(page_path(2), "<html><body>Ein Artikel</body></html>")

    report = crawl(home, portal)

    assert (report.stored, report.no_recipe, report.skipped) == (2, 1, 5)
    assert "paying members" in fetches(home, portal)[page_path(3)]["detail"]

    crawl(home, portal)

    assert portal.asked("/rezept/") == portal.asked("/rezept/", 304) == [page_path(2)]
    assert [(record.pages, record.recipes) for record in read_crawls(home)] == [(3, 2), (0, 0)]
