import hashlib

import pytest

from rezeptwerk.importing.fields.photos import MAX_BYTES
from tests.importing.support import SOUP, json_lines, preview, write

CHECKSUM = hashlib.sha256(b"photo").hexdigest()


@pytest.mark.parametrize(
    "images",
    [
        ["bilder/grün, 1.jpg"],
        "bilder\\grün, 1.jpg",
        "./bilder/gr%C3%BCn,%201.jpg",
        "bilder/gru\u0308n, 1.jpg",
        [{"path": "bilder/grün, 1.jpg", "credit": "Erna"}],
        "data:image/jpeg;base64,cGhvdG8=",
    ],
)
def test_a_photo_is_found(row, tmp_path, images):
    write(tmp_path / "bilder/grün, 1.jpg", b"photo")
    assert [photo["sha256"] for photo in row(images=images)["photos"]] == [CHECKSUM]


@pytest.mark.parametrize(
    "cell", ["a.jpg, b.jpeg", "a.jpg;b.jpeg", "a.jpg|b.jpeg", "a.jpg\nb.jpeg", "['a.jpg', 'b.jpeg']"]
)
def test_several_photos_in_a_cell(row, cell):
    assert [photo["origin"] for photo in row(images=cell)["photos"]] == ["a.jpg", "b.jpeg"]


def test_a_photo_that_cannot_be_had_says_why_and_its_recipe_lands(tmp_path):
    outside = write(tmp_path / "outside.jpg", b"photo")
    folder = tmp_path / "dump"
    with write(folder / "huge.jpg", b"").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    (folder / "link.jpg").symlink_to(outside)
    causes = {
        "gone.jpg": "no such file",
        "nul\0.jpg": "no such file",
        "huge.jpg": "larger than 64 MiB",
        "https://example.org/a.jpg": "a URL, which import does not download",
        **dict.fromkeys(["../outside.jpg", "link.jpg", str(outside)], "outside the imported folder"),
    }
    (row,) = preview(write(folder / "r.jsonl", json_lines({**SOUP, "images": list(causes)}))).rows
    assert {photo["origin"]: photo["error"] for photo in row["photos"]} == causes


def test_photos_may_lie_anywhere_in_an_imported_folder(tmp_path):
    write(tmp_path / "photos/a.jpg", b"photo")
    file = write(tmp_path / "data/r.jsonl", json_lines({**SOUP, "image": "../photos/a.jpg"}))
    for paths in ([tmp_path], [file, tmp_path], [tmp_path, file]):
        assert preview(*paths).rows[0]["photos"][0]["sha256"] == CHECKSUM


def test_photos_elsewhere_need_their_folder_named(cli, tmp_path):
    stored = write(tmp_path / "disk/a.jpg", b"photo")
    images = [str(stored), "../disk/a.jpg", "linked/a.jpg", "a.jpg"]
    file = write(tmp_path / "dump/r.jsonl", json_lines({**SOUP, "images": images}))
    (tmp_path / "dump/linked").symlink_to(stored.parent)

    assert (
        "3 photos outside the imported folder. Name their folder with --photo-folder"
        in cli("import", file).err
    )

    outcome = cli("import", file, "--photo-folder", stored.parent)
    assert "Photos: 4 read." in outcome.out
    assert "--photo-folder" not in outcome.err


@pytest.mark.parametrize(
    ("column", "value", "count"),
    [
        ("Abbildung", "a.jpg", 1),
        ("media", [{"src": "a.jpg"}], 1),
        ("Image_Name", "a", 1),
        ("avatar", "a.jpg", 0),
    ],
)
def test_a_column_of_photos_is_told_by_its_values(row, tmp_path, column, value, count):
    write(tmp_path / "a.jpg", b"photo")
    assert [photo["sha256"] for photo in row(**{column: value})["photos"]] == [CHECKSUM] * count
