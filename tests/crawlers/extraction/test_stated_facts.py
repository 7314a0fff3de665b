from datetime import date

from tests.crawlers.crawling import fill, recipes
from tests.crawlers.extraction.pages import page, soup
from tests.support.loopback_portal import page_path


def test_day_and_calories_land_from_a_crawl_and_a_replay(cli, home, portal):
    fill(portal, 1)
    portal.put(
        page_path(0), page(soup(image=None, datePublished="4.3.2021", nutrition={"calories": "1.250 kcal"}))
    )
    cli("crawl", "kochbar", "--base-url", portal.url)
    assert "0 new or changed" in cli("crawl", "--replay").out
    row = recipes(home)["0"]
    assert (row["published"], row["kcal_per_serving"]) == (date(2021, 3, 4), 1250)
