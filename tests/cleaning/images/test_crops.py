import io

import pytest
from PIL import Image

from tests.support.crops import cropped, pictures_of

MARGINS = [(5, 5, 5, 5), (10, 10, 10, 10), (0, 0, 0, 8), (12.5, 0, 12.5, 0), (2, 4, 3, 1)]


@pytest.fixture(scope="module")
def photos(shared):
    return {
        path.name: path.read_bytes() for path in sorted((shared / "data/photos/afdia").rglob("*.jpg"))[:30]
    }


def test_a_crop_is_the_same_picture_and_another_photo_is_not(photos):
    names = list(photos)
    crops = {f"{name} cropped": cropped(photos[name], MARGINS[n % 5]) for n, name in enumerate(names)}
    pictures = pictures_of(photos | crops)
    assert [pictures[f"{name} cropped"] for name in names] == [pictures[name] for name in names] == names


def test_the_same_shapes_in_other_colours_are_another_picture(photos):
    content, file = next(iter(photos.values())), io.BytesIO()
    brightness, blue, red = Image.open(io.BytesIO(content)).convert("YCbCr").split()
    Image.merge("YCbCr", [brightness, red, blue]).save(file, "JPEG")
    assert pictures_of({"a": content, "b": file.getvalue()}) == {"a": "a", "b": "b"}
