"""Reads photo URLs: it makes them absolute, drops placeholders, and keeps one for all sizes of a photo."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from rezeptwerk.crawlers.extraction.fields.values import parse_number
from rezeptwerk.crawlers.extraction.markup.graph import Graph, Object

USEFUL_WIDTH = 600

_PLACEHOLDER = re.compile(
    r"placeholder|platzhalter|fallback|/(?:default|blank)\.\w+$|\.svg$"
    r"|(?<![a-z])(?:no[-_]?(?:picture|image|photo)|kein[-_]?(?:bild|foto)|logo|dummy|spacer)(?![a-z])",
    re.I,
)
_EXTENSION = re.compile(r"(?:\.(?:jpe?g|png|webp|avif|gif))+$")
_SIZE_SUFFIX = re.compile(
    r"(?:(?:^|[-_.@])(?:\d+x\d+|[wh]\d{3,4}|\d{3,4}(?:w|px)|[23]x"
    r"|(?:16[-_]9|4[-_]3|3[-_]2|1[-_]1)(?:_\d{3,4}-\d{3,4})?"
    r"|scaled|thumb(?:nail)?|small|medium|large|klein|gross|square|v-\w+)){1,3}$"
)
_CROP_SUFFIX = re.compile(
    r"[-_]\d{2,4}x\d{2,4}(?:[-_](?:cc?|crop(?:ped)?|center|top|default|[a-z]\d+(?:_\d+)?))*$"
)
_WIDTH = re.compile(r"(?<![a-z\d])(?:(\d{2,4})x\d{2,4}|(?:w|width)[-_=]?(\d{2,4}))|_(\d{3,4})-\d{3,4}\.")


class PagePhoto(NamedTuple):
    url: str
    width: float | None = None


def absolute(reference: str, base_url: str) -> str | None:
    """Return the web address that a reference means. Without a base, a relative one stays as it is."""
    reference = re.sub(r"&(?:amp|#0*38);", "&", reference.strip())
    if not reference or not reference.isprintable():
        return None
    try:
        url = urljoin(base_url or ("https:" if reference.startswith("//") else ""), reference)
        parts = urlsplit(url)
    except ValueError:
        return None
    is_web = parts.scheme in ("http", "https") and parts.netloc
    return url.partition("#")[0] if is_web or not (base_url or parts.scheme) else None


def read_photos(graph: Graph, value: object) -> Iterator[PagePhoto]:
    for item in graph.items(value):
        if isinstance(item, str):
            # Some templates join a list with commas, or write a srcset.
            for part in re.split(r",\s*(?=https?://)", item):
                yield PagePhoto(_repaired(re.sub(r"\s\d+[wx]$", "", part)))
        elif isinstance(item, Object):
            urls = graph.first(item, "contenturl", "url", "src", "thumbnailurl") or item.get("id")
            width = parse_number(graph.text(item.get("width")))
            for url in urls if isinstance(urls, list) else [urls]:
                if isinstance(url, Object):
                    url = graph.first(url, "url", "id")
                # An id with a fragment names a node of the page, not a file.
                if isinstance(url, str) and not (url is item.get("id") and re.search("#|^_:", url)):
                    yield PagePhoto(_repaired(url), width)


def _repaired(reference: str) -> str:
    """Recover a URL that is inside an `img` tag, behind a doubled host, or has escaped slashes."""
    if tag := re.search(r"""<img\s[^<>]{0,500}?(?<![\w-])src=["']([^"']+)""", reference):
        reference = tag[1]
    reference = re.sub(r"\\/|&#(?:x2[fF]|47);", "/", reference)
    return re.sub(r"^\s*https?://[^/]{1,200}?(?=https?://)", "", reference)


def distinct_photos(photos: Iterable[PagePhoto], base_url: str) -> tuple[str, ...]:
    """Return each photo once, in the size that is named first unless that is a thumbnail."""
    sizes: dict[tuple[str, ...], list[PagePhoto]] = {}
    for photo in photos:
        url = absolute(photo.url, base_url)
        if url and url != base_url and not _PLACEHOLDER.search(urlsplit(url).path):
            sizes.setdefault(_identity(url), []).append(PagePhoto(url, photo.width or width_in(url)))
    return tuple(_useful(variants).url for variants in _with_crops(sizes))


def _with_crops(sizes: dict[tuple[str, ...], list[PagePhoto]]) -> Iterable[list[PagePhoto]]:
    """Merge crops with their original by file name, since plugins keep crops in a folder of their own."""
    originals: dict[str, list[tuple[str, ...]]] = {}
    for key, variants in sizes.items():
        if not all(_CROP_SUFFIX.search(_stem(urlsplit(photo.url.lower()).path)) for photo in variants):
            originals.setdefault(key[-1], []).append(key)
    merged: dict[tuple[str, ...], list[PagePhoto]] = {}
    for key, variants in sizes.items():
        namesakes = originals.get(key[-1], [])
        merged.setdefault(namesakes[0] if len(namesakes) == 1 else key, []).extend(variants)
    return merged.values()


def _stem(file: str) -> str:
    return _EXTENSION.sub("", file[-200:])


def width_in(url: str) -> int | None:
    match = _WIDTH.search(url)
    return int(next(filter(None, match.groups()))) if match else None


def _useful(variants: list[PagePhoto]) -> PagePhoto:
    large = (photo for photo in variants if photo.width is None or photo.width >= USEFUL_WIDTH)
    return next(large, None) or max(variants, key=lambda photo: photo.width or 0)


def _identity(url: str) -> tuple[str, ...]:
    """Return what a photo's URLs share: the file's name without its size, and the ids in the path."""
    parts = urlsplit(url.lower())
    *folders, file = parts.path.split("/")
    name = _SIZE_SUFFIX.sub("", _CROP_SUFFIX.sub("", _stem(file).partition(",")[0]))
    if not _EXTENSION.search(file[-200:]):
        return (*folders, name, re.sub(r"&?\b(?:w|h|width|height)=\d*", "", parts.query))
    if name in ("", "image", "photo", "bild", "foto", "original"):
        return (*(folder for folder in folders if not _SIZE_SUFFIX.search(folder[-200:])), name)
    return (
        *(folder for folder in folders if re.fullmatch(r"\d[\d_]*", folder) and not _is_width(folder)),
        name,
    )


def _is_width(folder: str) -> bool:
    return folder in ("320", "480", "640", "768", "800", "960", "1024", "1200", "1280", "1600", "1920")
