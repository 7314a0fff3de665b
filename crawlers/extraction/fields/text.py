"""Makes plain text from strings that hold entities, tags, escapes or garbled umlauts."""

import html
import re
import unicodedata
from functools import cache

MARKED_HEADING = re.compile(r"\[[^\[\]]{2,60}\]:?|#{1,6} ?[^\W\d][^.!]{1,60}")
"""How recipe apps write a heading among the lines or the steps: `[Teig]`, `## Teig`."""

_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_ESCAPE = re.compile(r"\\u([0-9A-Fa-f]{4})|\\([nrt/\"'])")
_ESCAPED = {"n": "\n", "r": "\r", "t": " "}
# Only real tag names, so that `<5 Min.` and `<nach Belieben>` stay.
_TAG = r"</?(?:{})(?:\s[^<>]{{0,2000}})?/?>"
_UNSEEN = re.compile(r"<!--.{0,2000}?-->|<(script|style)\b[^<>]{0,500}>.{0,2000}?</\1>", re.I | re.S)
_BREAK = re.compile(_TAG.format("br") + r"[ \t]*(?:\r?\n)?", re.I)
_BLOCK = re.compile(
    _TAG.format("p|div|li|ul|ol|d[ldt]|tr|table|tbody|section|blockquote|figure|hr|h[1-6]"), re.I
)
_CELL = re.compile(_TAG.format("td|th"), re.I)
_INLINE = re.compile(
    _TAG.format(r"a|abbr|b|em|font|i|img|mark|nobr|small|span|strong|su[bp]|u|wbr|o:p"), re.I
)
_CONTINUATION = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MOJIBAKE = re.compile(f"[ÂÃÅ]{_CONTINUATION}|â{_CONTINUATION}{{2}}")
# Controls, soft hyphens, zero-width marks, lone surrogates, icon fonts and check boxes.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u2060\ufeff\ud800-\uf8ff▢☐]")
# Cookidoo sets the Thermomix's modes in a font of its own. Outside a setting the same signs are any icon.
_MODES = {"\ue001": "Teigstufe", "\ue002": "Sanftrührstufe", "\ue003": "Linkslauf"}
_MODE = re.compile(
    "(?:(?<=/)|(?<=/ ))(?:Stufe )?[\ue001-\ue003]|(?:Stufe|Teig) [\ue001\ue002]|[\ue001-\ue003](?= ?/)"
)
_STRAY_SPACE = re.compile(r" (?=[,)])|(?<=\() |(?<=\b[dl]['’]) ")


def plain(text: str) -> str:
    """Return the text without markup. A line break stays one, and a paragraph ends in a blank line."""
    if "\\" in text:
        text = _ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else _ESCAPED.get(m[2], m[2]), text)
    for _ in range(3):
        if "&" in text:
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "<" in text:
        text = _BLOCK.sub("\n\n", _BREAK.sub("\n", text))
        text = _INLINE.sub("", _CELL.sub(" ", _UNSEEN.sub("", text)))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def tidy(text: str) -> str:
    """Return the text as one line with single spaces, without mojibake and invisible characters."""
    if not text.isascii():
        text = _MOJIBAKE.sub(lambda found: _repaired(found[0]), text)
        if any(map(text.__contains__, _MODES)):
            text = _MODE.sub(lambda found: _MODES[found[0][-1]], text)
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return _STRAY_SPACE.sub("", " ".join(text.split()))


def count_mojibake(text: str) -> int:
    """Count how many letters were written as UTF-8 and read as Windows-1252."""
    return len(_MOJIBAKE.findall(text)) if any(sign in text for sign in "ÂÃÅâ") else 0


def one_line(text: str) -> str:
    return tidy(plain(text))


def words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_¼½¾⅓⅔⅛]+", text.lower())


def squashed(text: str) -> str:
    """Return only the letters and digits, to compare two spellings of one text."""
    return re.sub(r"[\W_]+", "", text.lower())


@cache
def _repaired(mojibake: str) -> str:
    """Repair one garbled character. Given a whole line, ftfy leaves `⅓ TL` and `Œufs` garbled."""
    import ftfy

    plan = [("apply", "fix_c1_controls"), ("encode", "sloppy-windows-1252"), ("decode", "utf-8")]
    return ftfy.apply_plan(mojibake, plan)
