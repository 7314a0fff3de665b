"""Decodes photos: to validate them, and to prepare them for the shards."""

import io
import warnings
from dataclasses import dataclass, field

import imagehash
import numpy as np
from PIL import ExifTags, Image

from rezeptwerk.cleaning.images.crops import make_thumbnail
from rezeptwerk.common.photos import FORMATS, encode_jpeg, upright_on_white
from rezeptwerk.schemas.settings.data import ImageSettings, ShardSettings

SIDEWAYS_ORIENTATIONS = frozenset({5, 6, 7, 8})
# The most that a JPEG can hold.
MAX_SIDE = 65_500
HASH_SIDE = 16
# What the perceptual hash would scale a picture to, more slowly.
THUMBNAIL = (4 * HASH_SIDE, 4 * HASH_SIDE)


@dataclass(frozen=True)
class PhotoCheck:
    status: str
    width: int | None = None
    height: int | None = None
    pattern: bytes | None = field(default=None, compare=False)
    tint: list[int] | None = field(default=None, compare=False)
    thumbnail: bytes | None = field(default=None, compare=False)
    prepared: bytes | None = field(default=None, compare=False)
    """What `prepare` would give. Decoding is most of a photo's cost, so it is done once for both."""


def check_photo(content: bytes, settings: ImageSettings, shards: ShardSettings) -> PhotoCheck:
    """Decode a photo, and return its status and hashes. It is `ok` only if it decodes to its end."""
    try:
        with warnings.catch_warnings(action="ignore"), _open(content) as photo:
            if photo.width * photo.height > settings.max_pixels:
                return PhotoCheck("too_large", *photo.size)
            stored_size = photo.size
            is_sideways = photo.getexif().get(ExifTags.Base.Orientation) in SIDEWAYS_ORIENTATIONS
            picture = _scaled(photo, shards.photo_side)
    except Image.DecompressionBombError:
        return PhotoCheck("too_large")
    except Exception:  # Pillow's decoders raise nearly any type on a damaged file.
        return PhotoCheck("broken")
    width, height = reversed(stored_size) if is_sideways else stored_size
    if min(width, height) < settings.min_side:
        return PhotoCheck("too_small", width, height)
    thumbnail = picture.resize(THUMBNAIL, Image.Resampling.BOX).convert("RGB")
    pattern = np.packbits(imagehash.phash(thumbnail, HASH_SIDE).hash).tobytes()
    tint = list(thumbnail.reduce(THUMBNAIL).tobytes())
    prepared = encode_jpeg(picture, shards.jpeg_quality)
    return PhotoCheck("ok", width, height, pattern, tint, make_thumbnail(thumbnail), prepared)


def prepare(content: bytes, settings: ShardSettings) -> bytes:
    """Return an upright RGB JPEG without metadata, scaled down but never up."""
    with warnings.catch_warnings(action="ignore"), _open(content) as photo:
        return encode_jpeg(_scaled(photo, settings.photo_side), settings.jpeg_quality)


def _scaled(photo: Image.Image, side: int) -> Image.Image:
    picture = _decode(photo, side)
    scale = min(side / min(picture.size), MAX_SIDE / max(picture.size))
    if scale >= 1:
        return picture
    width, height = (max(1, round(length * scale)) for length in picture.size)
    if picture.mode != "YCbCr":
        return picture.resize((width, height), Image.Resampling.HAMMING)
    # A JPEG keeps colour at half the resolution, so only the brightness is worth a filter.
    _, *colours = picture.resize((width, height), Image.Resampling.NEAREST).split()
    brightness = picture.getchannel("Y").resize((width, height), Image.Resampling.HAMMING)
    return Image.merge("YCbCr", [brightness, *colours])


def _open(content: bytes) -> Image.Image:
    return Image.open(io.BytesIO(content), formats=FORMATS)


def _decode(picture: Image.Image, least_side: int) -> Image.Image:
    """Decode a photo, a JPEG at a fraction of its size, which is much faster."""
    # A JFIF file is stored as YCbCr, like the result, so its colours need not be converted there and back.
    picture.draft("YCbCr" if "jfif" in picture.info else "RGB", (least_side, least_side))
    return upright_on_white(picture)
