"""Checks by its first and last bytes whether a download is a whole photo.

Decoding it is left to the images stage.
"""

import io
import warnings
from pathlib import Path

from PIL import Image

from rezeptwerk.common.photos import FORMATS

END_MARKERS = {b"\xff\xd8\xff": b"\xff\xd9", b"\x89PN": b"IEND"}


def lacks_its_end(content: bytes) -> bool:
    return END_MARKERS.get(content[:3], b"") not in content[-4096:]


def declared_pixels(content: bytes | Path) -> float | None:
    """Return the number of pixels that the photo's header states, or None if the content is no photo."""
    source = io.BytesIO(content) if isinstance(content, bytes) else content
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(source, formats=FORMATS) as image:
            return image.width * image.height
    except Image.DecompressionBombError:
        return float("inf")
    except Exception:  # Pillow raises nearly any type on a damaged header.
        return None
