import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.crawlers.discovery.sitemaps import read_sitemap

URLSET = (
    "<urlset><url><loc>https://a.example/1</loc></url><url><loc>https://a.example/22</loc></url></urlset>"
)


@pytest.mark.parametrize(
    ("text", "is_feed"),
    [
        (f'<br><b>Warning</b>: Cannot modify header<br>\n<?xml version="1.0"?>\n{URLSET}', False),
        (f'<?xml version="1.0"?><?xml-stylesheet href="a.xsl"?><!-- cached -->{URLSET}<!-- 0.2 s -->', False),
        (
            "<rss><channel><link>/</link><image><url>/logo.png</url></image>"
            "<item><link>/1</link></item><item><link> /22 </link></item></channel></rss>",
            True,
        ),
        (
            '<feed xmlns="http://www.w3.org/2005/Atom"><link href="/"/>'
            '<entry><link rel="enclosure" href="/1.jpg"/><link href="/1"/></entry>'
            '<entry><link rel="alternate" href="/22"/></entry></feed>',
            True,
        ),
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_feeds_and_sitemaps_after_junk(text, is_feed, pack):
    found = read_sitemap(pack(text.encode()), "https://a.example/s", 1000)

    assert list(found.pages) == ["https://a.example/1", "https://a.example/22"]
    assert (found.is_feed, found.is_cut_off) == (is_feed, False)


def test_half_a_sitemap_gives_its_whole_urls_and_says_so():
    found = read_sitemap(URLSET.partition("2</loc>")[0].encode(), "https://a.example/s", 1000)

    assert (list(found.pages), found.is_cut_off) == (["https://a.example/1"], True)


def test_a_sitemap_may_have_namespaces_a_bom_and_images():
    sitemap = """\ufeff
        <?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:i="urn:i">
        <url><loc> https://a.example/käse?a=1&amp;b=2 </loc><lastmod>2026-01-01</lastmod>
        <i:image><i:loc>https://a.example/1.jpg</i:loc></i:image></url>
        <url><loc><![CDATA[/brot]]></loc></url><url><loc>http://[broken</loc></url><url/></urlset>"""

    assert read_sitemap(sitemap.encode(), "https://a.example/s.xml", 1000).pages == {
        "https://a.example/k%C3%A4se?a=1&b=2": "2026-01-01",
        "https://a.example/brot": None,
    }


def test_a_sitemap_cannot_read_a_file_through_an_entity(tmp_path):
    (tmp_path / "note").write_text("private")
    sitemap = f"""<!DOCTYPE urlset [<!ENTITY note SYSTEM "{(tmp_path / "note").as_uri()}">]>
        <urlset><url><loc>https://a.example/&note;</loc></url></urlset>"""

    assert list(read_sitemap(sitemap.encode(), "https://a.example/", 1000).pages) == ["https://a.example/"]


@given(st.sampled_from([b"", b"\x1f\x8b\x08", b"http", b"<urlset><url><loc>"]), st.binary())
def test_any_bytes_are_a_sitemap_or_a_value_error(start, rest):
    try:
        found = read_sitemap(start + rest, "https://a.example/", 1000)
    except ValueError:
        return
    assert all(url.isascii() for url in found.pages)


@pytest.mark.parametrize("entry", ["\n https://a.example/b.xml \n", "<lastmod>2026</lastmod>/b.xml"])
def test_an_entry_may_lack_its_loc(entry):
    index = f"<sitemapindex><sitemap>{entry}</sitemap></sitemapindex>"

    assert read_sitemap(index.encode(), "https://a.example/", 1000).further == ["https://a.example/b.xml"]


@pytest.mark.parametrize(
    ("alternates", "expected"),
    [({"it": "/it", "de-CH": "/de"}, ["own", "de"]), ({"de-AT": "/at", "de": "/own"}, ["own"])],
)
def test_a_german_page_may_be_named_only_as_an_alternate(alternates, expected):
    links = "".join(f'<x:link rel="alternate" hreflang="{k}" href="{v}"/>' for k, v in alternates.items())
    sitemap = f'<urlset xmlns:x="http://www.w3.org/1999/xhtml"><url><loc>/own</loc>{links}</url></urlset>'

    pages = read_sitemap(sitemap.encode(), "https://a.example/", 1000).pages

    assert list(pages) == [f"https://a.example/{path}" for path in expected]
