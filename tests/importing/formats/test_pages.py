import gzip
import hashlib
import io

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from rezeptwerk.common.errors import InputError
from tests.importing.support import dumps, write

URL = "https://www.kochbar.de/rezept/77/Tee.html"
CHECKSUM = hashlib.sha256(b"photo").hexdigest()


def page(head="", images=()):
    recipe = {
        "@type": "Recipe",
        "name": "Grüntee",
        "image": list(images),
        "recipeIngredient": ["1 l Wasser"],
        "recipeInstructions": "Kochen.",
    }
    return f'<!DOCTYPE html>{head}<script type="application/ld+json">{dumps(recipe)}</script><h1>Grüntee</h1>'


def archive(*responses, packed=False):
    file = io.BytesIO()
    writer = WARCWriter(file, gzip=packed)
    for url, status, headers, body in responses:
        http = StatusAndHeaders(status, list(headers.items()), protocol="HTTP/1.1")
        writer.write_record(
            writer.create_warc_record(url, "response", io.BytesIO(body), len(body), http_headers=http)
        )
    return file.getvalue()


def html(url, text):
    return (
        url,
        "200 OK",
        {"Content-Type": "text/html", "Content-Encoding": "gzip"},
        gzip.compress(text.encode()),
    )


def photo(url, **headers):
    return url, "200 OK", {"Content-Type": "image/jpeg", **headers}, b"photo"


@pytest.mark.parametrize(
    "head", [f'<link rel="canonical" href="{URL}">', f"<!-- saved from url=(0041){URL} -->"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_saved_page_gets_the_id_of_a_crawl(read, head, encoding):
    (row,) = read("Tee.htm", page(head).encode(encoding)).rows
    assert (row["recipe_id"], row["title"]) == ("kochbar:77", "Grüntee")


@pytest.mark.parametrize(
    ("image", "copy"),
    [("https://cdn.example.org/7/tee.jpg?w=900", "Tee_files/tee.jpg"), ("img/tee.jpg", "img/tee.jpg")],
)
@pytest.mark.parametrize("head", ["", '<link rel="canonical" href="https://example.org/r/tee.html">'])
def test_a_photo_saved_with_its_page_is_attached(read, tmp_path, head, image, copy):
    write(tmp_path / copy, b"photo")
    assert read("Tee.html", page(head, [image])).rows[0]["photos"][0]["sha256"] == CHECKSUM


def test_a_page_without_a_recipe_is_refused(read):
    with pytest.raises(InputError, match=r"Tee\.html: it has no schema\.org Recipe"):
        read("Tee.html", "<html><p>Über Tee lässt sich viel sagen.</p>")


@pytest.mark.parametrize("packing", ["none", "by record", "whole"])
def test_an_archive_gives_its_recipes_with_their_photos(read, packing):
    urls = [f"https://cdn.example.org/{name}.jpg" for name in ("before", "moved", "reserved", "absent")]
    content = archive(
        photo(urls[0]),
        html("https://www.kochbar.de/", "<p>Willkommen</p>"),
        html(URL, page(images=urls)),
        (urls[1], "301 Moved", {"Location": "/new.jpg"}, b""),
        photo("https://cdn.example.org/new.jpg"),
        photo(urls[2], **{"X-Robots-Tag": "noimageai"}),
        packed=packing == "by record",
    )
    result = read("r.warc", gzip.compress(content) if packing == "whole" else content)
    (row,) = result.rows
    assert (row["recipe_id"], result.summary.set_aside) == ("kochbar:77", 0)
    assert [photo["sha256"] or photo["error"] for photo in row["photos"]] == [
        CHECKSUM,
        CHECKSUM,
        "its X-Robots-Tag forbids use for AI",
        "not in the archive",
    ]


def test_a_portals_recipe_page_without_a_recipe_is_set_aside(read):
    result = read("r.warc", archive(html(URL, page()), html(URL.replace("77", "78"), "<p>Wartung</p>")))
    assert "line 2: it has no schema.org Recipe" in result.problem


@pytest.mark.parametrize("packed", [False, True])
def test_an_archive_cut_anywhere_lands_what_is_whole_and_says_so(read, packed):
    first, second = (archive(html(url, page()), packed=packed) for url in (URL, URL.replace("77", "78")))
    for end in range(3, len(second) - 30, 23):
        result = read("r.warc", first + second[:end])
        assert result.ids == ["77"]
        assert "line 2: " in result.problem


MICRODATA = """<div itemscope itemtype="http://schema.org/Recipe"><h2 itemprop="name">Tee {0}</h2>
<img itemprop="image" src="{0}.jpg"><p itemprop="recipeIngredient">{0} l Wasser</p>
<p itemprop="recipeInstructions">Gut kochen.</p></div>"""
JSON_LD = """<script type="application/ld+json">{{"@type": "Recipe", "name": "Tee {0}", "image": "{0}.jpg",
"recipeIngredient": ["{0} l Wasser"], "recipeInstructions": "Gut kochen."}}</script>"""
SHOWN = """<h2>Tee {0}</h2><img src="{0}.jpg"><h3>Zutaten</h3><ul><li>{0} l Wasser</li></ul>
<h3>Zubereitung</h3><p>Gut kochen.</p>"""


@pytest.mark.parametrize("part", [MICRODATA, JSON_LD, SHOWN, f"<article>{SHOWN}</article>"], ids=range(4))
def test_each_recipe_of_a_collection_lands(read, cli, tmp_path, part):
    numbers = range(1, 23)
    write(tmp_path / "22.jpg", b"photo")
    result = read("r.html", "<html><h1>Mein Teebuch</h1>" + "".join(map(part.format, numbers)))
    assert [(row["title"], row["ingredients"], row["instructions"]) for row in result.rows] == [
        (f"Tee {number}", [f"{number} l Wasser"], "Gut kochen.") for number in numbers
    ]
    assert result.rows[-1]["photos"][0]["sha256"]
    assert "has 22 recipes" in cli("extract", tmp_path / "r.html").err


def test_a_part_that_is_no_whole_recipe_is_named(read):
    result = read("r.html", f"<html>{SHOWN.format(1)}{SHOWN.format(2)}<h2>Grog</h2><h3>Zutaten</h3>")
    assert (len(result.rows), "'Grog' is no whole recipe" in result.problem) == (2, True)


def test_one_recipe_under_two_names_lands_once(read):
    assert (
        len(read("r.html", "<html>" + JSON_LD.format(1) + JSON_LD.format(1).replace("Tee", "Aufguss")).rows)
        == 1
    )
