"""Reads photos, and crops them to the square that the backbone takes."""

import base64
import io
import random
import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.photos import FORMATS, upright_on_white

# A JPEG is decoded at a fraction of its size as long as it keeps this side, which is far quicker.
DRAFT_SIDE = 512
# Counted after that reduction, so it bounds the memory and lets any camera's JPEG in.
MAX_PIXELS = 50_000_000

# iPhones save HEIC.
register_heif_opener()


class TooManyPixelsError(InputError):
    pass


def read_photo(source: Path | BinaryIO, name: str) -> Image.Image:
    """Decode a photo, upright and in RGB. `name` says in an error which one it is."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(source, formats=(*FORMATS, "HEIF")) as image,
        ):
            image.draft("RGB", (DRAFT_SIDE, DRAFT_SIDE))
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            return upright_on_white(image).convert("RGB")
    except Image.DecompressionBombError as error:
        raise TooManyPixelsError(f"{name} has too many pixels. Scale it down.") from error
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{name}: {error.strerror}. Give the path of a photo.") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(
            f"{name} is not an image, or a damaged one. Give a JPEG, PNG, WebP or HEIC."
        ) from error


def centre_square(photo: Image.Image, size: int) -> NDArray[np.uint8]:
    return np.array(ImageOps.fit(photo, (size, size), Image.Resampling.BICUBIC))


def square_data_url(photo: Image.Image, size: int) -> str:
    """Encode the central square as a data URL, to be shown in a page."""
    file = io.BytesIO()
    Image.fromarray(centre_square(photo, size)).save(file, "JPEG")
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def random_square(photo: Image.Image, size: int, rng: random.Random) -> NDArray[np.uint8]:
    """Augment as the thesis does: scale the shorter side to `size`, then crop and flip at random."""
    square = ImageOps.fit(
        photo, (size, size), Image.Resampling.BICUBIC, centering=(rng.random(), rng.random())
    )
    return np.array(ImageOps.mirror(square) if rng.random() < 0.5 else square)
