import numpy as np
import pytest
from PIL import ExifTags, Image

from rezeptwerk.common.errors import InputError
from rezeptwerk.model.data.photos import centre_square, read_photo
from tests.model.support import photo


def test_a_phone_photo_is_turned_upright(tmp_path):
    upright = Image.new("RGB", (40, 80), "blue")
    upright.paste("red", (0, 0, 40, 40))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "phone.jpg", exif=exif)
    read = read_photo(tmp_path / "phone.jpg", "phone.jpg")
    assert read.size == (40, 80)
    assert read.getpixel((20, 10)) == pytest.approx((255, 0, 0), abs=8)


@pytest.mark.parametrize(
    ("mode", "colour", "suffix", "expected"),
    [("RGBA", (0, 0, 0, 0), "png", 255), ("I;16", 0x8000, "png", 128), ("CMYK", (0, 0, 0, 255), "tiff", 0)],
)
def test_any_colour_mode_gives_the_same_square(tmp_path, mode, colour, suffix, expected):
    Image.new(mode, (3, 50), colour).save(tmp_path / f"odd.{suffix}")
    square = centre_square(read_photo(tmp_path / f"odd.{suffix}", "odd"), 8)
    assert np.array_equal(square, np.full((8, 8, 3), expected))


@pytest.mark.parametrize("content", [b"", b"<html>", photo("red", 0)[:700]], ids=["empty", "page", "cut"])
def test_a_file_that_is_no_image_is_named(tmp_path, content):
    (tmp_path / "dish.jpg").write_bytes(content)
    with pytest.raises(InputError, match=r"dish\.jpg is not an image"):
        read_photo(tmp_path / "dish.jpg", "dish.jpg")


def test_a_huge_photo_is_refused_before_it_is_decoded(tmp_path):
    Image.new("1", (8000, 8000)).save(tmp_path / "huge.png")
    # Without its pixels, decoding it would fail in another way.
    (tmp_path / "huge.png").write_bytes((tmp_path / "huge.png").read_bytes()[:100])
    with pytest.raises(InputError, match="too many pixels"):
        read_photo(tmp_path / "huge.png", "huge.png")
