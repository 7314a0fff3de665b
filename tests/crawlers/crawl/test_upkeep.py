import gzip

import pytest
from warcio.archiveiterator import ArchiveIterator

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.warehouse.crawl.archive import ArchivedPage, PageArchive, archive_file, read_copy
from rezeptwerk.warehouse.crawl.log import read_crawls
from rezeptwerk.warehouse.crawl.state import CrawlState, Fetch, crawl_folder, state_file
from rezeptwerk.warehouse.crawl.upkeep import damage_in_crawls, forget_pages, photos_in_use, refetch_pages
from rezeptwerk.warehouse.upkeep.forget import forget
from tests.crawlers.crawling import crawl, fetches, fill
from tests.support.loopback_portal import page_path, photo_path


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

    forget(home, ["kochbar:0"])
    forget_pages(home, ["kochbar:0", "../elsewhere:1"], [portal.url + photo_path(0)])

    [archive] = crawl_folder(home, "kochbar").glob("pages/*")
    assert b"Geheimsuppe" not in gzip.decompress(archive.read_bytes())
    with archive.open("rb") as file:
        assert [record.rec_type for record in ArchiveIterator(file)].count("response") == 2
    for path in crawl_folder(home, "kochbar").glob("state.*"):
        assert page_path(0).encode() not in path.read_bytes()
    assert photo_path(0) not in fetches(home, portal)
    with CrawlState.open(home, "kochbar") as state:
        kept = read_copy(home, "kochbar", state.get("page", "2"))
    assert kept.body == portal.answers[page_path(2)].body

    refetch_pages(home, ["kochbar:1"])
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


def test_damage_is_found_and_a_torn_end_is_none(home):
    with CrawlState.open(home, "blog") as state:
        fetch = Fetch("page", "1", "https://a.example/1", "ok", sha256="aa")
        PageArchive(home, "blog", state).write(fetch, ArchivedPage(fetch.url, [], b"Seite"))
        state.save(fetch)
        state.commit()
    archive = archive_file(home, "blog", 1)
    archive.write_bytes(archive.read_bytes() + b"torn")
    assert list(damage_in_crawls(home)) == []

    archive.write_bytes(archive.read_bytes()[:-20])
    assert [path for path, _ in damage_in_crawls(home)] == [archive]

    state_file(home, "blog").write_bytes(b"x" * 2000)
    assert [path for path, _ in damage_in_crawls(home)] == [state_file(home, "blog")]


def test_a_page_that_a_killed_forget_has_erased_is_no_damage(home):
    with CrawlState.open(home, "blog") as state:
        fetch = Fetch("page", "1", "https://a.example/1", "ok", sha256="aa")
        archive = PageArchive(home, "blog", state)
        archive.write(fetch, ArchivedPage(fetch.url, [], b"Seite"))
        state.save(fetch)
        state.commit()
        archive.erase(["1"])
    assert list(damage_in_crawls(home)) == []
    with pytest.raises(RezeptwerkError, match="erased by `forget`"):
        read_copy(home, "blog", fetch)
