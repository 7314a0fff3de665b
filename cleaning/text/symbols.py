"""Removes smileys, URLs and special symbols. `180 °C`, `½`, `3-4` and umlauts survive."""

import html
import re
import unicodedata

ENTITY = re.compile(r"&(?:#\d{1,7}|#x[0-9a-fA-F]{1,6}|[a-zA-Z]{2,8}\d{0,2});")
LINE_BREAKS = "\r\x0b\x0c\x85\u2028\u2029"
LINE_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)
URL = re.compile(r"(?:https?://|www\.)[^\s<>()]*[^\s<>().,;:!?]")
SMILEY = re.compile(
    r"""
      [:;] (?: [-o']?\)++ | -?(?:\(++|[DPp]++)(?![\w(]) | -[/*|](?!\w) )
    | \^\^++
    | \*(?:gg?|lol|grins|freu|lach|zwinker|schmatz)\*
    """,
    re.VERBOSE,
)
CUE = r"""[^a-zäöüßéèêàâîôç0-9½¼¾ \n.,;:!?()/%°'"+&=<>€-]|[:;][^ \n]|www\."""
TIMES_SIGN = re.compile(r"(?<=\d) ?[*×] ?(?=\d)")
# Everything but letters, digits, white space and the punctuation that recipes need.
UNUSUAL = re.compile(r"""[^a-zA-Zäöüß0-9 \n.,;:!?()/%°'"+&=<>€-](?<![^\W_º])""")
PLAIN_FORMS = {
    **dict.fromkeys("„“”‟«»″", '"'),
    **dict.fromkeys("‚‘’‹›´`′", "'"),
    **dict.fromkeys("‐‑‒–—−", "-"),
    **dict.fromkeys("º˚", "°"),
    **dict.fromkeys(LINE_BREAKS, "\n"),
    **dict.fromkeys("\xad\u200b\u200c\u200d\ufeff", ""),
    **dict(zip("[]{}⁄×", "()()/x", strict=True)),
    "℃": "°C",
    "…": "...",
}
# These change what a figure means: `75±5 °C`, `~20 Minuten`. A footnote's `(*)` would leave empty brackets.
SIGN = re.compile(r"[±~≈≤≥÷] ?[\d½¼¾]|(?<=[(\[*])\*+[)\]]")


def decode(text: str) -> str:
    """Return the text as a browser shows it."""
    # Looking for a sign is many times faster than running the pattern that needs it.
    if "&" in text:
        text = ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = unicodedata.normalize("NFC", text)
    if "<" in text:
        text = LINE_BREAK_TAG.sub("\n", text)
    return text


def single_spaced(text: str) -> str:
    """Return the text with single spaces and without empty lines."""
    for line_break in LINE_BREAKS:
        text = text.replace(line_break, "\n")
    return "\n".join([" ".join(words) for words in map(str.split, text.split("\n")) if words])


def clean_text(text: str) -> str:
    """Clean text with single spaces, keeping the line breaks between steps."""
    return remove_symbols(decode(text))


def remove_symbols(text: str, *, keep_signs: bool = False) -> str:
    if "://" in text or "www." in text:
        text = URL.sub(" ", text)
    if ":" in text or ";" in text or "^" in text or "*" in text:
        text = SMILEY.sub(" ", text)
    if "*" in text or "×" in text:
        text = TIMES_SIGN.sub(" x ", text)

    def plain(symbol: re.Match[str]) -> str:
        is_sign = keep_signs and SIGN.match(text, symbol.start())
        return symbol[0] if is_sign else PLAIN_FORMS.get(symbol[0], " ")

    return single_spaced(UNUSUAL.sub(plain, text))


def clean_line(text: str) -> str:
    return clean_text(text).replace("\n", " ")
