import gzip
import io

import pytest
from PIL import Image

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.crawlers.crawl.launch import crawl_portal
from rezeptwerk.crawlers.politeness.site import Site, is_private
from rezeptwerk.schemas.settings.crawl import CrawlSettings
from tests.crawlers.crawling import crawl, fetches, fill, recipes
from tests.support.loopback_portal import Answer, page_path, photo, photo_path, redirect, serve_portal


def test_what_exceeds_a_limit_or_leads_outside_fails_alone(home, portal, tmp_path):
    fill(portal, 11)
    (tmp_path / "photo.jpg").write_bytes(photo(0))
    portal.put(page_path(1), b" " * 200_000)
    portal.answers[page_path(2)] = Answer(gzip.compress(b" " * 200_000), headers={"Content-Encoding": "gzip"})
    portal.answers[page_path(3)] = redirect(page_path(3))
    portal.answers[page_path(4)] = redirect("http://[broken")
    huge = io.BytesIO()
    Image.new("1", (1001, 1000)).save(huge, "PNG")
    portal.put(photo_path(5), huge.getvalue())
    portal.answers[photo_path(6)] = redirect((tmp_path / "photo.jpg").as_uri())
    portal.answers[photo_path(7)].mishap = "cut without length"
    portal.put("/big.xml.gz", gzip.compress(b"<urlset>" + b" " * 300_000))
    with serve_portal() as neighbour:
        portal.answers[page_path(8)] = redirect(f"{neighbour.url}/admin")
        portal.answers[photo_path(9)] = redirect(f"http://localhost:{neighbour.server_address[1]}/admin")
        portal.put("/robots.txt", f"Sitemap: {neighbour.url}/sitemap.xml\nSitemap: /big.xml.gz")

        crawl(home, portal, max_megabytes=0.1, max_megapixels=1, max_redirects=3)

    assert neighbour.log == []
    expected = {
        page_path(1): "larger than crawl.max_megabytes",
        page_path(2): "larger than crawl.max_megabytes",
        page_path(3): "max redirections reached",
        page_path(4): "Invalid IPv6 URL",
        photo_path(5): "larger than crawl.max_megapixels",
        photo_path(6): "which is not followed",
        photo_path(7): "cut off",
        page_path(8): "127.0.0.1 is a private address",
        photo_path(9): "localhost is a private address",
        "/big.xml.gz": "when unpacked",
        f"{neighbour.url}/sitemap.xml": "127.0.0.1 is a private address",
    }
    rows = fetches(home, portal)
    for path, cause in expected.items():
        assert cause in rows[path]["detail"]
    has_photo = {key: bool(recipe["photos"][0]["sha256"]) for key, recipe in recipes(home).items()}
    assert has_photo == {"0": True, "5": False, "6": False, "7": False, "9": False, "10": True}


def test_a_name_that_turns_private_after_the_check_gets_no_connection(home, portal, lookups):
    site = {"url": f"http://fickle.example:{portal.server_address[1]}"}

    with pytest.raises(RezeptwerkError, match=r"robots\.txt cannot be read"):
        crawl_portal(home, "blog", CrawlSettings(sites={"blog": site}, contact="a@b.example", retries=0))

    assert lookups() == ["fickle.example"] * 2
    assert portal.log == []


@pytest.mark.parametrize(
    "host",
    [
        *("127.8.0.1", "10.0.0.1", "192.168.0.1", "169.254.0.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::1", "fd00::1", "fe80::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "a.localhost."),
    ],
)
def test_private_hosts(host):
    assert is_private(host)


@pytest.mark.parametrize("host", ["11.0.0.1", "2a00::1", "rezepte.example", "notlocalhost"])
def test_public_hosts(host):
    assert not is_private(host)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("file:///photo.jpg", "only http and https"),
        ("ftp://bilder.example/1.jpg", "only http and https"),
        ("https://blog.example@bilder.example/", "without a user name"),
        ("http://[::1]:8000/", "private address"),
        ("https://blog.example/" + "a" * 2000, "longer than"),
    ],
)
def test_urls_that_are_never_requested(url, cause):
    with pytest.raises(ValueError, match=cause):
        Site("blog", "https://blog.example").route(url)


def test_a_base_url_stands_in_for_every_spelling_of_the_site():
    site = Site("blog", "https://www.blog.example", "http://127.0.0.1:8000/copy")

    assert site.route("http://blog.example/a?b=1") == "http://127.0.0.1:8000/copy/a?b=1"
    for url in ("https://img.blog.example/1.jpg", "https://blog.example.org/", "https://blog.example:8/"):
        with pytest.raises(ValueError, match="outside the base URL"):
            site.route(url)
