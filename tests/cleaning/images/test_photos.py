import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageChops, ImageStat

from rezeptwerk.cleaning.images.decoding import PhotoCheck, check_photo, prepare
from rezeptwerk.schemas.settings.data import ImageSettings, ShardSettings
from tests.support.corpus import picture


def prepared(content):
    return Image.open(io.BytesIO(prepare(content, ShardSettings())))


def sideways():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Artist] = "someone"
    return picture((600, 400), exif=exif, comment=b"private")


@pytest.mark.parametrize(
    ("content", "verdict"),
    [
        (picture((190, 190)), PhotoCheck("ok", 190, 190)),
        (picture((900, 189)), PhotoCheck("too_small", 900, 189)),
        (picture((2000, 2000)), PhotoCheck("too_large", 2000, 2000)),
        (sideways(), PhotoCheck("ok", 400, 600)),
        (picture()[:-200], PhotoCheck("broken")),
        (b"<html>Not found</html>", PhotoCheck("broken")),
        (b"", PhotoCheck("broken")),
    ],
    ids=["least", "banner", "huge", "sideways", "cut off", "page", "empty"],
)
def test_verdicts(content, verdict):
    assert check_photo(content, ImageSettings(max_pixels=1_000_000), ShardSettings()) == verdict


def test_a_prepared_photo_is_upright_small_and_without_metadata():
    photo = prepared(sideways())
    assert photo.size == (256, 384)
    assert not photo.getexif()
    assert "comment" not in photo.info


def test_a_jpeg_and_a_png_of_one_picture_come_out_alike():
    bands = [Image.linear_gradient("L"), Image.radial_gradient("L"), Image.linear_gradient("L").rotate(90)]
    original, verdicts = Image.merge("RGB", bands).resize((700, 500)), []
    for image_format in ("JPEG", "PNG"):
        original.save(file := io.BytesIO(), image_format)
        verdicts.append(check_photo(file.getvalue(), ImageSettings(), ShardSettings()))
    assert verdicts[0].tint == pytest.approx(verdicts[1].tint, abs=2)
    difference = ImageChops.difference(*(Image.open(io.BytesIO(verdict.prepared)) for verdict in verdicts))
    assert max(ImageStat.Stat(difference).mean) < 2


def test_photos_are_never_scaled_up():
    assert prepared(picture((274, 169))).size == (274, 169)


@pytest.mark.parametrize(
    ("options", "color"),
    [
        ({"mode": "CMYK", "color": (0, 255, 255, 0)}, (255, 0, 0)),
        ({"mode": "RGBA", "color": (0, 0, 0, 0), "image_format": "PNG"}, (255, 255, 255)),
        ({"mode": "I;16", "color": 32768, "image_format": "PNG"}, (128, 128, 128)),
        ({"keep_rgb": True}, (255, 0, 0)),
        ({"mode": "L", "color": 90}, (90, 90, 90)),
        ({"image_format": "WEBP"}, (255, 0, 0)),
        (
            {"image_format": "GIF", "save_all": True, "append_images": [Image.new("RGB", (300, 200))]},
            (255, 0, 0),
        ),
    ],
    ids=["cmyk", "alpha", "16 bit", "jpeg in rgb", "grey", "webp", "animation"],
)
def test_every_kind_of_photo_becomes_rgb(options, color):
    assert prepared(picture(**options)).getpixel((9, 9)) == pytest.approx(color, abs=4)


@given(st.sampled_from(["JPEG", "PNG", "WEBP", "GIF"]), st.integers(0, 700), st.integers(0, 255))
def test_a_damaged_photo_is_either_refused_or_usable(image_format, place, byte):
    content = bytearray(picture((200, 200), image_format))
    content[place % len(content)] = byte
    if check_photo(bytes(content), ImageSettings(), ShardSettings()).status == "ok":
        assert prepared(bytes(content)).mode == "RGB"
