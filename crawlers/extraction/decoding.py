"""Decodes the bytes of pages, imported files and standard input."""

import codecs
import re
from itertools import islice

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom

STRAYS_AS_CP1252 = "rezeptwerk-cp1252"
"""An error handler. Joined files, and pages with an advertisement, mix UTF-8 with Windows-1252."""

# Excel's "CSV", "CSV (Macintosh)" and "CSV (MS-DOS)".
CODE_PAGES = ("cp1252", "mac-roman", "cp850")
_UTF8_LATIN = re.compile(rb"\xc2[\xa0-\xbf]|[\xc3\xc5][\x80-\xbf]|\xe2\x80[\x90-\xa6]")
_SHARP_S_AND_MARK = re.compile("[\u07c0-\u07ff]")
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")


def detect_encoding(content: bytes) -> str:
    """UTF-8, -16 or -32, or one of the CODE_PAGES. The content may end within a character."""
    if content.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if marked := read_bom(content)[0]:
        return marked
    if content[:200].count(0) > len(content[:200]) / 3:
        return _likeliest(content[:4096], ("utf-16-le", "utf-16-be"))
    # chardet would take UTF-8 with one stray byte for a code page, and garble all the rest.
    if _UTF8_LATIN.search(content) or _is_utf8(content):
        return "utf-8"
    # It also looks only at the start, which may be all ASCII.
    places = (found.start() for found in islice(_NOT_ASCII.finditer(content), 100))
    return _likeliest(b" ".join(content[max(0, place - 20) : place + 20] for place in places), CODE_PAGES)


def decode(content: bytes, encoding: str) -> str:
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        text = with_sharp_s(content.decode(encoding, errors_for(encoding)))
    return text.removeprefix("\ufeff")


def with_sharp_s(text: str) -> str:
    """Restore a Windows-1252 `ß` before a sign such as `“`.

    The pair is valid UTF-8, for a letter that no recipe has.
    """
    if b"\xdf" not in text.encode(errors="replace"):  # many times faster than the pattern
        return text
    return _SHARP_S_AND_MARK.sub(lambda found: found[0].encode().decode("cp1252", "replace"), text)


def errors_for(encoding: str) -> str:
    return STRAYS_AS_CP1252 if encoding == "utf-8" else "replace"


def decode_page(body: bytes, content_type: str | None) -> str:
    """Decode a page by its byte-order mark or its declared charset, unless its bytes show that to be wrong.

    Servers often declare Latin-1 for UTF-8, and UTF-8 for Windows-1252. Both are read as UTF-8 with
    stray Windows-1252 bytes.
    """
    declared = http_content_type_encoding(content_type) or html_body_declared_encoding(body) or "utf-8"
    is_utf8 = declared.startswith("utf") or _UTF8_LATIN.search(body)
    return decode(body, read_bom(body)[0] or ("utf-8" if is_utf8 else declared))


def _likeliest(sample: bytes, encodings: tuple[str, ...]) -> str:
    """The first encoding wins a near tie, as in a text whose only special sign is `½`."""
    import chardet

    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=encodings,
        no_match_encoding=None,
        empty_input_encoding=None,
        compat_names=False,
    )
    scores = {guess["encoding"]: guess["confidence"] for guess in guesses}
    return max(encodings, key=lambda name: scores.get(name, 0) * (1.05 if name == encodings[0] else 1))


def _is_utf8(content: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(content)
    except UnicodeDecodeError:
        return False
    return True


def _decode_strays(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(STRAYS_AS_CP1252, _decode_strays)
