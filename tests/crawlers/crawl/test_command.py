import pytest

from rezeptwerk.warehouse.crawl.state import CrawlState, crawl_folder
from tests.crawlers.crawling import fetches, fill, recipes
from tests.support.loopback_portal import page_path, photo_path


def test_a_replay_lands_what_an_older_extractor_missed_without_a_request(cli, home, portal):
    fill(portal, 3)
    first = cli("crawl", "kochbar", "--base-url", portal.url, "--set", "crawl.max_photos=0")
    assert first.out == (
        "kochbar: 3 new or changed recipes (3 pages and 0 photos read); "
        "found 3 of the 3 in its sitemaps (100%)\n"
    )
    with CrawlState.open(home, "kochbar") as state:
        state.database.execute("UPDATE fetches SET status = 'no_recipe' WHERE key = '0'")
        state.commit()
        damaged = state.get("page", "2")
    with next(crawl_folder(home, "kochbar").glob("pages/*")).open("r+b") as archive:
        archive.seek(damaged.warc_offset + 50)
        archive.write(b"damage")
    portal.log.clear()

    replay = cli("crawl", "--replay")

    assert replay.out == "kochbar: 2 new or changed recipes (2 pages and 0 photos read), 1 failed\n"
    assert portal.log == []
    assert recipes(home)["0"]["photos"][0]["error"] == "not fetched yet"

    assert cli("crawl", "kochbar", "--base-url", portal.url).code == 0
    assert portal.asked("/rezept/") == [page_path(2)]
    assert sorted(portal.asked("/bilder/")) == [photo_path(number) for number in range(3)]
    assert {row["status"] for row in fetches(home, portal).values() if row["kind"] == "page"} == {"ok"}


def test_check_reports_field_by_field_and_one_portal_does_not_stop_another(cli, home, portal):
    fill(portal, 20)

    outcome = cli("crawl", "fooby", "kochbar", "--check", "--base-url", portal.url)

    assert outcome.code == 1
    assert "error: fooby: discovery found no recipe" in outcome.err
    lines = [" ".join(line.split()) for line in outcome.out.splitlines()]
    assert {"fooby: FAILED", "kochbar: ok", "servings 5 of 5 4", "rating 0 of 5"} <= set(lines)
    assert "sitemaps works: 20 links to recipes, 20 of them new" in lines
    assert f"listings no recipe: {portal.url}/rezepte/alle-rezepte.html (HTTP 404)" in lines
    assert "size 20 recipes in its sitemaps" in lines
    assert len(portal.asked("/rezept/")) == 5
    assert not home.root.exists()


@pytest.mark.usefixtures("lookups")
@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["chefkoh"], "Did you mean chefkoch?"),
        (["chefkoch"], "crawl.permissions.chefkoch"),
        (["fooby"], "Set crawl.contact"),
        (["fooby", "--set", "crawl.contact=me"], "an e-mail address or a URL"),
        (["fooby", "--base-url", "localhost:8000"], "starts with http://"),
        (["fooby", "--base-url", ""], "starts with http://"),
        (["--base-url", "http://localhost:8000"], "Name the portal"),
        (["fooby", "--check", "--replay"], "Choose one"),
        (["fooby", "--replay"], "Crawl it first"),
        (["fooby", "--limit", "0"], "--limit"),
        (
            ["a", "--set", "crawl.sites.a={url='http://a.example', recipe_pattern='('}"],
            "no regular expression",
        ),
        (["../a", "--set", "crawl.sites={'../a'={url='http://a.example'}}"], "should match pattern"),
    ],
)
def test_bad_usage_gets_one_line_and_creates_no_home(cli, home, arguments, advice):
    outcome = cli("crawl", *arguments)

    assert (outcome.code, outcome.err.count("\n")) == (2, 1)
    assert advice in outcome.err
    assert not home.root.exists()


def test_a_portal_without_permission_is_skipped_visibly_unless_it_is_named(cli, portal):
    fill(portal, 1)

    outcome = cli(
        "crawl", "--set=crawl.portals=chefkoch,kochbar", f"--set=crawl.base_urls.kochbar={portal.url}"
    )

    assert outcome.code == 0
    assert "Skipped: chefkoch's terms" in outcome.err
    assert outcome.out.startswith("kochbar: 1 new")
