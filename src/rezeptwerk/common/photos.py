"""The accepted photo formats, and how a photo is turned upright and saved without its metadata."""

import io

from PIL import Image, ImageOps

# Pillow knows many more formats, and hands some of them to other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP", "TIFF")


def upright_on_white(picture: Image.Image) -> Image.Image:
    """Return the first frame as a viewer shows it, in RGB, or in YCbCr if it was decoded as that."""
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode.startswith("I"):
        # Converting 16-bit grey would clip it to white.
        picture = picture.convert("I").point(lambda level: level / 256)
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture if picture.mode in ("RGB", "YCbCr") else picture.convert("RGB")


def encode_jpeg(picture: Image.Image, quality: int) -> bytes:
    """Return the picture as a JPEG without metadata."""
    # An opened file keeps its decoder's state among the metadata, so that is cleared on a copy.
    bare, jpeg = picture.copy(), io.BytesIO()
    bare.info.clear()
    bare.save(jpeg, "JPEG", quality=quality)
    return jpeg.getvalue()
