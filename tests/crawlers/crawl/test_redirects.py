import secrets

import pytest

from rezeptwerk.crawlers.crawl.launch import crawl_portal
from rezeptwerk.crawlers.portals.session_ids import without_visitor
from rezeptwerk.schemas.settings.crawl import CrawlSettings
from tests.crawlers.crawling import crawl, fetches, fill, recipes
from tests.support.loopback_portal import page_path, recipe_page, redirect


def test_a_redirect_never_puts_another_pages_recipe_under_an_id(home, portal):
    fill(portal, 8)
    portal.answers[page_path(4)].headers = {"Last-Modified": "Thu, 01 Jan 2026 00:00:00 GMT"}
    crawl(home, portal)
    portal.put("/", recipe_page("Rezept des Tages", []))
    portal.put("/de.html", recipe_page("Rezept des Tages", []), **portal.answers[page_path(4)].headers)
    for path in (f"/?von={page_path(2)}", "/kochen/Suppe-33.html"):
        portal.answers[path] = portal.answers["/"]
    portal.put("/neu/suppe-5", recipe_page("Neue Suppe", []))
    portal.put("/rezept/6/Anders.html", recipe_page("Andere Suppe", []))
    for number, answer in enumerate(
        [
            redirect("/", 301),
            redirect("/", 302),
            redirect(f"/?von={page_path(2)}", 308),
            redirect("/kochen/Suppe-33.html", 301),
            # The start page answers the page's own validator with 304.
            redirect("/de.html", 301),
            redirect("/neu/suppe-5", 301),
            redirect("/rezept/6/Anders.html", 302),
        ]
    ):
        portal.answers[page_path(number)] = answer

    crawl(home, portal, revisit_days=0)

    found = recipes(home)
    titles = {str(number): f"Möhrensuppe {number}" for number in range(8)}
    assert {key: row["title"] for key, row in found.items()} == titles | {
        "5": "Neue Suppe",
        "6": "Andere Suppe",
    }
    assert {key for key, row in found.items() if row["retired"]} == {"0", "2", "3", "4"}
    row = fetches(home, portal)[page_path(1)]
    assert (row["status"], row["detail"]) == ("failed", f"moved to {portal.url}/")


def test_a_session_id_makes_no_new_recipe_and_no_new_revision(home, portal):
    forms = {
        "/rezepte/php": "/rezepte/php?PHPSESSID={}",
        "/rezepte/eigen": "/rezepte/eigen/?besuch={}&cookie=0",
        "/rezepte/zeige?id=1": "/rezepte/zeige?s={}&id=1",
        "/rezepte/zeige?id=2": "/rezepte/zeige?id=2&s={}",
        "/rezepte/java": "/rezepte/java;jsessionid={}",
        "/rezepte/asp": "/(S({}))/rezepte/asp",
        "/rezepte/pfad": "/s/{}/rezepte/pfad",
        "/rezepte/alt": "/rezepte/neu?PHPSESSID={}",
        "/rezepte/vorher": "/rezepte/nachher?besuch={}",
    }
    settings = CrawlSettings(
        sites={"blog": {"url": portal.url, "recipe_pattern": "^/rezepte/."}}, revisit_days=0
    )
    portal.put("/rezepte/neu", recipe_page("/rezepte/alt", []))
    stored = []
    for _ in range(2):
        session = secrets.token_hex(8)
        linked = f"/rezepte/link?sid={session}"
        portal.put(linked, recipe_page("Link", []))
        for path, form in forms.items():
            portal.answers[path] = redirect(form.format(session))
            portal.put(form.format(session), recipe_page(path, []))
        portal.listed = dict.fromkeys([*forms, linked])
        portal.publish()
        stored.append(crawl_portal(home, "blog", settings).stored)

    assert stored == [10, 0]
    found = recipes(home)
    assert len(found) == 10
    assert found["rezepte/zeige?id=2"]["url"] == f"{portal.url}/rezepte/zeige?id=2"


@pytest.mark.parametrize("url", ["/r?sid=17", "/kurs?session=3", "/r?id=0123456789abcdef01234567", "/a;b"])
def test_what_may_name_a_page_stays_in_its_url(url):
    assert without_visitor(url) == url
