"""Decodes the bytes of pages and of standard input."""

import codecs
import re

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom

STRAYS_AS_CP1252 = "rezeptwerk-cp1252"
"""An error handler. Joined files, and pages with an advertisement, mix UTF-8 with Windows-1252."""

_UTF8_LATIN = re.compile(rb"\xc2[\xa0-\xbf]|[\xc3\xc5][\x80-\xbf]|\xe2\x80[\x90-\xa6]")
_SHARP_S_AND_MARK = re.compile("[\u07c0-\u07ff]")


def decode(content: bytes, encoding: str) -> str:
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        text = _with_sharp_s(content.decode(encoding, STRAYS_AS_CP1252 if encoding == "utf-8" else "replace"))
    return text.removeprefix("\ufeff")


def _with_sharp_s(text: str) -> str:
    """Restore a Windows-1252 `ß` before a sign such as `“`.

    The pair is valid UTF-8, for a letter that no recipe has.
    """
    if b"\xdf" not in text.encode(errors="replace"):  # many times faster than the pattern
        return text
    return _SHARP_S_AND_MARK.sub(lambda found: found[0].encode().decode("cp1252", "replace"), text)


def decode_page(body: bytes, content_type: str | None) -> str:
    """Decode a page by its byte-order mark or its declared charset, unless its bytes show that to be wrong.

    Servers often declare Latin-1 for UTF-8, and UTF-8 for Windows-1252. Both are read as UTF-8 with
    stray Windows-1252 bytes.
    """
    declared = http_content_type_encoding(content_type) or html_body_declared_encoding(body) or "utf-8"
    is_utf8 = declared.startswith("utf") or _UTF8_LATIN.search(body)
    return decode(body, read_bom(body)[0] or ("utf-8" if is_utf8 else declared))


def _decode_strays(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(STRAYS_AS_CP1252, _decode_strays)
