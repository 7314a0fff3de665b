import json

import pytest

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.crawlers.crawl.launch import crawl_portal
from rezeptwerk.schemas.settings.crawl import CrawlSettings
from tests.crawlers.crawling import crawl, fetches, fill, links, recipes
from tests.support.loopback_portal import page_path, recipe_page

ALL = "/rezepte/alle-rezepte.html"


def test_listings_are_paged_past_known_recipes_to_their_end(home, portal):
    fill(portal, 5)
    for number in range(5, 8):
        portal.add_recipe(number)
    for page in range(1, 30):
        # The pager has no links, and repeats its last page.
        shown = f"{page_path(min(page - 1, 5))}?utm_source=liste#oben"
        portal.put(
            ALL if page == 1 else f"{ALL}?page={page}", links(shown, "/rezepte/suppen.html", "mailto:x")
        )
    item_list = json.dumps({"@type": "ItemList", "itemListElement": [{"url": page_path(6)}]})
    portal.put(
        "/rezepte/suppen.html",
        f'<link rel="next" href="/weiter"><script type="application/ld+json">{item_list}</script>',
    )
    portal.put("/weiter", links(f"https://kochbar.de{page_path(7)}", "/rezept/7/Alter-Name.html"))

    crawl(home, portal)

    assert sorted(portal.asked("/rezept/")) == [page_path(number) for number in range(8)]
    assert portal.asked(ALL)[-1] == f"{ALL}?page=7"


def test_a_limit_stops_the_paging_and_the_next_crawl_goes_on(home, portal):
    for page in range(6):
        portal.put(f"/rezepte/{page}/Suppe.html", recipe_page(f"Suppe {page}", []))
        pager = f"/rs/s{30 * min(page + 1, 5)}o6/Rezepte.html"
        portal.put(f"/rs/s{30 * page}o6/Rezepte.html", links(f"/rezepte/{page}/Suppe.html", pager))

    assert crawl(home, portal, "chefkoch", limit=3).stored == 3
    assert portal.asked("/rs/", 200) == [f"/rs/s{offset}o6/Rezepte.html" for offset in (0, 30, 60)]

    assert crawl(home, portal, "chefkoch").stored == 3
    assert portal.asked("/rs/", 200) == [f"/rs/s{offset}o6/Rezepte.html" for offset in (0, 90, 120, 150)]


def urlset(*urls):
    return f"<urlset>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</urlset>"


def test_each_portal_is_found_by_another_method_and_without_robots_txt(cli, home, portal):
    """One server plays four portals, and is called localhost while it calls itself 127.0.0.1."""
    betty, fooby = "/de/rezepte/rezept/suppe-11/", "/de/rezepte/22/suppe"
    portal.put("/sitemap-recipe-de.xml", urlset(f"https://www.bettybossi.ch{betty}"))
    portal.put("/sitemap.xml", urlset(portal.url + fooby, "https://fooby.ch/en/recipes/23/soup"))
    portal.put("/rs/s0/Rezepte.html", links("/rezepte/33/Suppe.html"))
    portal.put("/rs/s1/Rezepte.html", links("/rezepte/34/Brei.html"))
    portal.put("/rezepte", links("/rezepte/vorspeisen"))
    portal.put("/rezepte/vorspeisen", links("/rezepte/suppe"))
    portal.put("/rezepte/vorspeisen?page=1", links("/rezepte/brei_44.html"))
    others = ("/rezepte/33/Suppe.html", "/rezepte/34/Brei.html", "/rezepte/suppe", "/rezepte/brei_44.html")
    for path in (betty, fooby, *others):
        portal.put(path, recipe_page("Suppe", []))
    names = ("bettybossi", "fooby", "chefkoch", "daskochrezept")

    outcome = cli("crawl", *names, "--base-url", portal.url.replace("127.0.0.1", "localhost"))

    assert outcome.code == 0, outcome.err
    assert recipes(home).keys() == {"11", "22", "33", "34", "suppe", "44"}


def test_another_site_needs_settings_only(home, portal):
    portal.put("/robots.txt", "\ufeffSitemap: /karte.txt\n", "text/plain")
    portal.put("/karte.txt", f"{portal.url}/kochen/suppe/\n{portal.url}/impressum\n", "text/plain")
    portal.put("/sitemap.xml", links("/"))
    portal.put("/archiv", links("/kochen/?id=2&utm_medium=mail", "/kochen/suppe", "/kochen/foto.jpg"))
    portal.put("/kochen/suppe/", recipe_page("Suppe", []))
    portal.put("/kochen/?id=2&utm_medium=mail", recipe_page("Brei", []))
    site = {"url": portal.url, "listings": "/archiv", "recipe_pattern": "^/kochen/"}

    report = crawl_portal(home, "blog", CrawlSettings(sites={"blog": site}))

    titles = {recipe["recipe_id"]: recipe["title"] for recipe in recipes(home).values()}
    assert titles == {"blog:kochen/suppe": "Suppe", "blog:kochen?id=2": "Brei"}
    assert (report.pages, report.failed, report.gone) == (2, 0, 0)


def test_a_redesign_stops_the_crawl_and_a_fixed_site_is_read_again(home, portal):
    fill(portal, 200)
    working = dict(portal.answers)
    for number in range(200):
        portal.put(page_path(number), "<html><body><div id=app></div></body></html>")

    with pytest.raises(
        RezeptwerkError, match=f"100 of 100 pages yield no recipe, such as {portal.url}/rezept/"
    ):
        crawl(home, portal)
    assert fetches(home, portal)[page_path(199)]["status"] == "pending"

    portal.answers = working
    assert crawl(home, portal, max_photos=0).stored == 200


def test_saved_real_pages_lead_to_no_real_host(home, portal, shared, lookups):
    path = "/rezepte/1/Hackbraten.html"
    portal.put("/robots.txt", (shared / "data/pages/chefkoch.de/other/robots.txt").read_bytes())
    portal.put("/rs/s0o6/Rezepte.html", links(f"https://www.chefkoch.de{path}?portionen=2"))
    portal.put(path, (shared / "data/pages/chefkoch.de/hackbraten-2025.html").read_bytes())

    crawl(home, portal, "chefkoch")

    recipe = recipes(home)["1"]
    assert recipe["ingredients"]
    assert {photo["error"] for photo in recipe["photos"]} == {"img.chefkoch-cdn.de is outside the base URL"}
    assert lookups() == []
