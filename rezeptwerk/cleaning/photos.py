"""Decodes photos: to judge them, and to prepare them for the shards."""

import io
import warnings
from dataclasses import dataclass, field

import imagehash
import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageStat

from rezeptwerk.schemas.settings.data import ImageSettings, ShardSettings

# Pillow knows many more formats, and hands some of them to other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP", "TIFF")
SIDEWAYS_ORIENTATIONS = frozenset({5, 6, 7, 8})
HASHED_SIDE = 128


@dataclass(frozen=True)
class Verdict:
    status: str
    width: int | None = None
    height: int | None = None
    pattern: bytes | None = field(default=None, compare=False)
    tint: list[int] | None = field(default=None, compare=False)


def judge(content: bytes, settings: ImageSettings) -> Verdict:
    """A photo is `ok` only if it decodes to its end."""
    try:
        with warnings.catch_warnings(action="ignore"), _open(content) as photo:
            if photo.width * photo.height > settings.max_pixels:
                return Verdict("too_large", *photo.size)
            stored_size = photo.size
            is_sideways = photo.getexif().get(ExifTags.Base.Orientation) in SIDEWAYS_ORIENTATIONS
            picture = _decode(photo, HASHED_SIDE)
    except Image.DecompressionBombError:
        return Verdict("too_large")
    except Exception:  # Pillow's decoders raise nearly any type on a damaged file.
        return Verdict("broken")
    width, height = reversed(stored_size) if is_sideways else stored_size
    if min(width, height) < settings.min_side:
        return Verdict("too_small", width, height)
    pattern = np.packbits(imagehash.phash(picture, hash_size=16).hash).tobytes()
    return Verdict("ok", width, height, pattern, [round(level) for level in ImageStat.Stat(picture).mean])


def prepare(content: bytes, settings: ShardSettings) -> bytes:
    """An upright RGB JPEG without metadata, scaled down but never up."""
    with warnings.catch_warnings(action="ignore"), _open(content) as photo:
        picture = _decode(photo, settings.photo_side)
    scale = settings.photo_side / min(picture.size)
    if scale < 1:
        size = round(picture.width * scale), round(picture.height * scale)
        picture = picture.resize(size, Image.Resampling.LANCZOS)
    picture.info.clear()
    jpeg = io.BytesIO()
    picture.save(jpeg, "JPEG", quality=settings.jpeg_quality)
    return jpeg.getvalue()


def _open(content: bytes) -> Image.Image:
    return Image.open(io.BytesIO(content), formats=FORMATS)


def _decode(photo: Image.Image, least_side: int) -> Image.Image:
    """The first frame, upright, on white. A JPEG decodes much faster at a fraction of its size."""
    photo.draft("RGB", (least_side, least_side))
    picture = ImageOps.exif_transpose(photo)
    if picture.mode.startswith("I"):
        # Converting 16-bit grey would clip it to white.
        picture = picture.convert("I").point(lambda level: level / 256)
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture.convert("RGB")
