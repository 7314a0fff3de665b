import io
import tempfile

import pytest
from backports.zstd import tarfile

from rezeptwerk.common.errors import InputError
from rezeptwerk.importing import streams
from rezeptwerk.importing.formats import archives
from tests.importing.support import CAKE, RECIPES, SALAD, SOUP, dumps, json_lines, preview, write, zipped

FILES = {
    "Küche/r.jsonl": json_lines({**SOUP, "images": ["../bilder/grün.jpg"]}, CAKE, SALAD),
    "bilder/grün.jpg": "photo",
    "__MACOSX/Küche/._r.jsonl": "\0\5",
}


def tarred(members, packing="", links=()):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=f"w:{packing}") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
        for kind, name, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, target
            archive.addfile(member)
    return content.getvalue()


def without_utf8_flags(archive):
    return archive.replace(b"\x14\0\0\x08", b"\x14\0\0\0")


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(folder := tmp_path_factory.mktemp("scratch")))
    yield
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.zip", zipped(FILES)),
        ("mac.zip", without_utf8_flags(zipped(FILES))),
        ("windows.zip", zipped({name.replace("/", "\\"): text for name, text in FILES.items()})),
        ("nested.zip", zipped({"inner.tgz": tarred(FILES, "gz")})),
        *(
            (f"r.tar.{packing}".rstrip("."), tarred(FILES, packing))
            for packing in ("", "gz", "bz2", "xz", "zst")
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_gives_what_its_folder_gives(tmp_path, name, content):
    for member, text in FILES.items():
        write(tmp_path / "unpacked" / member, text)
    expected = preview(tmp_path / "unpacked")
    archive = write(tmp_path / "packed" / name, content)
    assert (expected.recipes, expected.summary.photos[None]) == (RECIPES, 1)
    assert preview(archive).rows == preview(archive.parent).rows == expected.rows


def test_a_bad_row_is_named_within_its_archive_and_set_aside_once(cli, tmp_path):
    archive = write(tmp_path / "r.zip", zipped({"a/r.jsonl": json_lines(SOUP) + "{kaputt\n"}))
    assert f"{archive}/a/r.jsonl, line 2: invalid JSON" in cli("import", archive).err
    assert "0 new or changed" in cli("import", archive).out
    (kept,) = next(tmp_path.rglob("set-aside.jsonl")).read_text().splitlines()
    assert "r.zip/a/r.jsonl" in kept


def test_members_of_one_name_all_land(read):
    assert sorted(read("r.zip", zipped([("r.json", dumps(recipe)) for recipe in RECIPES])).ids) == list("123")


def test_members_stay_within_the_temporary_folder(read, tmp_path):
    members = {"../../r.json": dumps(SOUP), str(tmp_path / "out.json"): dumps(CAKE)}
    assert sorted(read("r.zip", zipped(members)).ids) == ["1", "2"]
    with pytest.raises(InputError, match="outside the destination"):
        read("r.tar", tarred(members))
    assert not (tmp_path / "out.json").exists()


def test_a_second_name_is_read_and_a_link_to_elsewhere_is_not(read, tmp_path):
    mine = write(tmp_path / "mine.jpg", "private")
    members = {"a.jpg": "photo", "r.json": dumps({**SOUP, "images": ["b.jpg", "c.jpg", str(mine)]})}
    links = [(tarfile.LNKTYPE, "b.jpg", "a.jpg"), (tarfile.SYMTYPE, "c.jpg", str(mine))]
    result = read("r.tgz", tarred(members, "gz", links))
    errors = [photo["error"] for photo in result.rows[0]["photos"]]
    assert (errors, result.summary.set_aside) == ([None, "no such file", "outside the imported folder"], 0)


@pytest.mark.parametrize("length", [1024, 1100, 1540, 2048, 2100])
def test_a_cut_off_tar_lands_nothing(read, length):
    with pytest.raises(InputError, match="cut off or damaged"):
        read("r.tar", tarred({f"{recipe['id']}.json": dumps(recipe) for recipe in RECIPES})[:length])


def test_a_tar_s_later_member_replaces_one_of_its_name_and_its_links_work(read):
    members = {"r.json": dumps(CAKE), "./r.json": dumps({**SOUP, "images": ["b.jpg"]}), "a.jpg": "photo"}
    result = read("r.tar", tarred(members, links=[(tarfile.SYMTYPE, "b.jpg", "a.jpg")]))
    assert (result.recipes, result.summary.photos[None]) == ([SOUP], 1)


@pytest.mark.parametrize(
    ("content", "place"),
    [(zipped({"a.json": dumps(SOUP), "b.json": dumps(CAKE)}), 50), (tarred(FILES, "gz"), -6)],
    ids=["zip", "tar"],
)
def test_an_archive_whose_checksum_fails_lands_nothing(read, content, place):
    damaged = bytearray(content)
    damaged[place] ^= 0xFF
    with pytest.raises(InputError, match="damaged"):
        read("r.zip", bytes(damaged))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"r.json": " " * 2**21}), "more than 100 times its size"),
        (tarred({"r.json": " " * 2**21}, "gz"), "more than 100 times its size"),
        (zipped({f"{n}.zip": zipped({"r.jpg": " " * 2**19}) for n in range(3)}), "more than 100 times"),
        (zipped({f"{n}.jpg": "" for n in range(11)}), "more than 10 files"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped(FILES)})})}), "within 3 other archives"),
        (zipped(FILES)[:-30], "cut off or damaged"),
        (zipped({"r.json": "{}"}).replace(b"\x14\0\0\0", b"\x14\0\1\0"), "needs a password"),
        (zipped({"a/" * 1200 + "r.json": ""}), "levels of folders"),
        (tarred({"a" * 2**20: ""}, "gz"), "times its size|a header is longer"),
    ],
    ids=range(9),
)
def test_refusals(read, monkeypatch, content, cause):
    monkeypatch.setattr(streams, "ALWAYS_ALLOWED_BYTES", 2**20)
    monkeypatch.setattr(archives, "MAX_FILES", 10)
    with pytest.raises(InputError, match=cause):
        read("r.zip", content)
