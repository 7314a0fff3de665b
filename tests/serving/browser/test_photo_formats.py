import io

import pytest
from PIL import Image

from rezeptwerk.serving.browser.photos import read_jpeg
from tests.support.corpus import build, land, picture, recipe, stored_photo


@pytest.mark.parametrize("image_format", ["WEBP", "AVIF"])
def test_a_photo_that_needs_no_scaling_is_served_as_a_jpeg(home, image_format):
    home.create()
    land(home, [recipe("dish", photos=(stored_photo(home, picture(image_format=image_format)),))])
    version = build(home, "filters.min_count=1", "split.validation=0", "split.test=0")
    photo = Image.open(io.BytesIO(read_jpeg(home, version, "test:dish", 0, 480)))
    assert (photo.format, photo.size) == ("JPEG", (300, 200))
