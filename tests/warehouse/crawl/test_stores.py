import pytest
from warcio.archiveiterator import ArchiveIterator

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.schemas.fetches import FETCHES
from rezeptwerk.warehouse.crawl import archive as pages
from rezeptwerk.warehouse.crawl.archive import ArchivedPage, PageArchive, read_copy
from rezeptwerk.warehouse.crawl.queue import CrawlQueue
from rezeptwerk.warehouse.crawl.state import (
    STATE_FILE,
    STATE_FORMAT,
    CrawlState,
    Fetch,
    crawl_folder,
    read_fetches,
)

SITE = "https://a.example"


@pytest.fixture
def state(home):
    with CrawlState.open(home, "blog") as opened:
        yield opened


def keep(archive, state, key):
    fetch = Fetch("page", key, f"{SITE}/{key}", "ok")
    headers = [("Content-Type", "text/html"), ("Content-Encoding", "gzip"), ("Set-Cookie", "a=1")]
    archive.write(fetch, ArchivedPage(fetch.url, headers, f"\r\n\r\nSeite {key}".encode()))
    state.save(fetch)
    return fetch


def test_other_tools_read_the_archive_also_after_a_torn_write(home, state):
    keep(PageArchive(home, "blog", state), state, "1")
    [path] = crawl_folder(home, "blog").glob("pages/*.warc.gz")
    with path.open("ab") as file:
        file.write(b"\x1f\x8b\x08 torn")
    keep(PageArchive(home, "blog", state), state, "2")

    with path.open("rb") as file:
        records = [(record.rec_type, record.content_stream().read()) for record in ArchiveIterator(file)]

    assert records[1:] == [("response", b"\r\n\r\nSeite 1"), ("response", b"\r\n\r\nSeite 2")]
    assert b"rezeptwerk-format: 1" in records[0][1]


def test_pages_are_found_across_files_and_a_lost_state_costs_no_file(home, state, monkeypatch):
    monkeypatch.setattr(pages, "BYTES_PER_FILE", 1)
    archive = PageArchive(home, "blog", state)
    kept = [keep(archive, state, key) for key in "12"]
    state.database.execute("DELETE FROM fetches")
    archive = PageArchive(home, "blog", state)
    kept.append(keep(archive, state, "3"))

    assert [fetch.warc_file for fetch in kept] == [1, 2, 3]
    assert read_copy(home, "blog", kept[1]) == ArchivedPage(
        f"{SITE}/2", [("Content-Type", "text/html"), ("Content-Length", "11")], b"\r\n\r\nSeite 2"
    )


def test_status_rows_can_be_read_during_a_crawl(home, state):
    queue = CrawlQueue(state, SITE)
    queue.add_mapped([("1", f"{SITE}/1", "2026-01-01")])
    queue.save_outcome(Fetch("photo", f"{SITE}/1.jpg", f"{SITE}/1.jpg", "gone", 404))
    state.commit()
    queue.add_mapped([("2", f"{SITE}/2", None)])

    table = read_fetches(home)

    assert table.schema == FETCHES.schema
    assert [(row["source_id"], row["status"], bool(row["checked_at"])) for row in table.to_pylist()] == [
        ("1", "pending", False),
        (None, "gone", True),
    ]


def test_a_home_without_a_crawl_has_no_status_rows(home):
    assert read_fetches(home).num_rows == 0
    assert not home.root.exists()


def test_a_newer_or_damaged_state_is_refused(home):
    with CrawlState.open(home, "blog") as state:
        state.database.execute(f"PRAGMA user_version = {STATE_FORMAT + 1}")
    with pytest.raises(InputError, match="Upgrade Rezeptwerk"):
        read_fetches(home)

    (crawl_folder(home, "blog") / STATE_FILE).write_bytes(b"x" * 2000)
    with pytest.raises(RezeptwerkError, match=r"state\.sqlite is damaged"):
        read_fetches(home)


def test_pages_of_another_address_are_left_alone_unless_the_site_moved(state):
    CrawlQueue(state, SITE).add_mapped([("1", f"{SITE}/1", None)])
    queue = CrawlQueue(state, "http://127.0.0.1:8000")
    assert queue.due("page", 9) == []

    queue.move_from(SITE)
    assert [fetch.url for fetch in queue.due("page", 9)] == ["http://127.0.0.1:8000/1"]


@pytest.mark.parametrize(("sitemap_status", "due"), [("ok", 1), ("failed", 0)])
def test_an_unlisted_page_is_checked_unless_its_sitemap_is_out_of_order(state, sitemap_status, due):
    queue = CrawlQueue(state, SITE)
    queue.add_mapped([("1", f"{SITE}/1", "2026-01-01")])
    queue.save_outcome(Fetch("page", "1", f"{SITE}/1", "ok"))
    queue.end_round()
    queue.save_outcome(
        Fetch("sitemap", f"{SITE}/s.xml", f"{SITE}/s.xml", sitemap_status, sha256="read before")
    )

    queue.add_unlisted(only_mapped=True)

    assert queue.pages_due() == due
