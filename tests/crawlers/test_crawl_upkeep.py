import gzip

import pytest
from warcio.archiveiterator import ArchiveIterator

from benchmarks.loopback_portal import page_path, photo_path
from rezeptwerk.schemas.errors import RezeptwerkError
from rezeptwerk.warehouse.crawl_log import read_crawls
from rezeptwerk.warehouse.crawl_state import CrawlState, crawl_folder
from rezeptwerk.warehouse.crawl_upkeep import forget_pages, photos_in_use, refetch_pages
from rezeptwerk.warehouse.pages import PageArchive
from tests.crawlers.crawling import crawl, fetches, fill


def test_each_crawl_records_its_yield_its_batch_and_its_permission(home, portal):
    fill(portal, 4)
    crawl(home, portal, permissions={"kochbar": "letter of 1 May"})
    for number in range(3):
        portal.put(page_path(number), "<p>Neues Layout</p>")
    with pytest.raises(RezeptwerkError, match="3 of 4 pages yield no recipe"):
        crawl(home, portal, revisit_days=0)

    first, second = read_crawls(home)

    assert (first.pages, first.recipes, first.batches, first.permission) == (4, 4, [1], "letter of 1 May")
    assert (second.pages, second.recipes, second.batches, second.permission) == (3, 0, [], None)
    assert first.snapshot == second.snapshot == 1
    assert first.ended <= second.started <= second.ended


def test_no_copy_of_a_forgotten_page_is_left_and_a_retracted_one_is_fetched_anew(home, portal):
    portal.add_recipe(0, "Geheimsuppe")
    portal.add_recipe(1)
    portal.add_recipe(2)
    portal.publish()
    crawl(home, portal)
    portal.add_recipe(0, "Geheimsuppe, verbessert", lastmod="2026-02-01")
    portal.publish()
    crawl(home, portal)

    forget_pages(home, ["kochbar:0", "../elsewhere:1"], [portal.url + photo_path(0)])

    [archive] = crawl_folder(home, "kochbar").glob("pages/*")
    assert b"Geheimsuppe" not in gzip.decompress(archive.read_bytes())
    with archive.open("rb") as file:
        assert [record.rec_type for record in ArchiveIterator(file)].count("response") == 2
    for path in crawl_folder(home, "kochbar").glob("state.*"):
        assert page_path(0).encode() not in path.read_bytes()
    assert photo_path(0) not in fetches(home, portal)
    with CrawlState.open(home, "kochbar") as state:
        kept = PageArchive(home, "kochbar", state).read(state.get("page", "2"))
    assert kept.body == portal.answers[page_path(2)].body

    refetch_pages(home, ["kochbar:1"])
    del portal.listed[page_path(0)]
    portal.publish()
    crawl(home, portal)

    assert portal.asked("/rezept/", 200) == [page_path(1)]


def test_the_photos_of_recipes_that_wait_for_their_commit_are_in_use(home):
    with CrawlState.open(home, "blog") as state:
        photos = [{"origin": "a.jpg", "sha256": "aa"}, {"origin": "b.jpg", "sha256": None}]
        state.put_recipe("1", {"source_id": "1", "photos": photos})
        state.commit()

    assert photos_in_use(home) == {"aa"}
    assert forget_pages(home, ["blog:1"]) == {"aa"}
    assert photos_in_use(home) == set()
