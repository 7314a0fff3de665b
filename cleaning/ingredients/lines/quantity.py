"""Splits the leading amount and unit off an ingredient line. It knows no foods."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from rezeptwerk.cleaning.ingredients.lexicon.wordlists import UNITS

# Only this much of a line is read, which bounds the work that any input can cause.
MAX_LINE_LENGTH = 500

# These also name a food or a part of one ("Schale einer Zitrone"), so they need an amount before them.
_UNITS_AFTER_AMOUNT_ONLY = {"Schale", "Korn", "Wurzel", "Kästchen", "Riegel", "Topf", "Ring", "Netz"}
_MEASURES = {"mg", "g", "dag", "kg", "ml", "cl", "dl", "l", "cm", "EL", "TL", "Msp.", "Prise"}

_COUNTING = "eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf"
_NUMBER_WORDS = {
    **{word: float(value) for value, word in enumerate(_COUNTING.split(), start=1)},
    **dict.fromkeys(("ein", "eine", "einen", "einem", "einer", "eines"), 1.0),
    **dict.fromkeys(("anderthalb", "eineinhalb"), 1.5),
}
_FACTORS = {
    "halb": 0.5,
    "drittel": 1 / 3,
    "viertel": 0.25,
    "dreiviertel": 0.75,
    "achtel": 0.125,
    "dutzend": 12.0,
}

_GLYPHS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_NUMBER = (
    rf"(?:[0-9]{{1,3}} ?)?[{_GLYPHS}]"
    r"|(?:[0-9]{1,3} )?[0-9]{1,2} ?/ ?[1-9][0-9]?(?![0-9])"
    r"|[1-9][0-9]{0,2}(?:[.'’][0-9]{3}){1,2}(?:,[0-9]{1,3})?(?![0-9])"
    r"|[0-9]{1,7}(?:[.,][0-9]{1,9})?(?![0-9])|[.,][0-9]{1,3}"
    rf"|(?:{'|'.join(_NUMBER_WORDS)})\b"
)
# "5-Gewürze-Pulver", "405er Mehl" and "70% Schokolade" start with a number that is no amount.
_AMOUNT = re.compile(
    rf"(?>({_NUMBER})(?: ?(?:-|bis|oder) ?({_NUMBER}))?)(?!-[^\W\d]|er\b| ?%)"
    r"\.? ?(?:(?:x|×|mal)(?![^\W\d]) ?)?",
    re.IGNORECASE,
)
_FACTOR = re.compile(rf"({'|'.join(_FACTORS)})(?:(?<=halb)e[nrsm]?|(?<!halb)) ", re.IGNORECASE)
_HEDGES = re.compile(
    r"""(?:(?:
        ca | [cz]ir[ck]a | etwa?s? | ungefähr | mind(?:estens)? | max(?:imal)? | bis\ zu | knapp(?:e[nrs]?)?
      | ev(?:tl?|entuell)? | ggfs? | gegebenenfalls | optional | n\.\ ?b | nach\ (?:belieben|bedarf|geschmack)
      | je | einige[rs]? | mehrere | (?:ein\ )?(?:wenige?|bisschen) | ein\ paar | viele? | reichlich | sehr
      | gut(?:e[nrs]?)?(?=\ (?:[0-9]|geh|prise|hand|schuss|[et]l\b)) | leicht(?=\ gehäuft)
      | gestr | geh(?=\.?\ (?:[et]l\b|essl|teel)) | kl(?=\.)
      | (?:gestrichen|gehäuft|klein|mittler|(?:m\.-|mittel|daumen|\w+nuss|faust)gro(?:ß|ss))(?:e[nrsm]?)?
      | (?:gro(?:ß|ss)|dick|dünn)e[nrsm]?(?!\ (?:bohne|milch\b|rippe))
    )(?:[.:,]\ ?|\ ) | [~≈]\ ?)++""",
    re.IGNORECASE | re.VERBOSE,
)
_UNIT = re.compile(r"(h[aä]nde? voll|[^\W\d_]+)\.?(?:, ?| |$|(?<=\.)|(?=[(/]))", re.IGNORECASE)
_UNIT_REMARK = re.compile(r"(?:gestr|geh|gehäuft|gestrichen)(?:\. ?| )", re.IGNORECASE)
_PLURAL_MARK = re.compile(r"\((?<=[^\W\d].)-?(e?[nrs]?|se|nen)\)|/(?<=[^\W\d].)(e?n|e|s|er)\b", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[^\w(\[.,~≈#=]|[.,](?![0-9])|_)+")
_DASH = re.compile("[‐‑‒–—−]")
_INVISIBLE = re.compile("[\u00ad\u200b\ufeff®™©]")


class Quantity(NamedTuple):
    """How much a line asks for. Only a range has an `amount_max`; `rest` keeps the line's spelling."""

    amount: float | None
    amount_max: float | None
    unit: str | None
    rest: str


@lru_cache(maxsize=2)  # The reader tidies a line, and `split_quantity` then asks for the same again.
def tidy(line: str) -> str:
    """Return the line with single spaces, composed letters, plain dashes and plural marks written out."""
    text = " ".join(line.split())
    if not text.isascii():
        # A letter decomposes into at most four code points, so this cut never moves the next one.
        text = unicodedata.normalize("NFC", text[: 4 * MAX_LINE_LENGTH]).replace("⁄", "/")
        text = " ".join(_INVISIBLE.sub("", _DASH.sub("-", text)).split())
    text = text[:MAX_LINE_LENGTH]
    return _PLURAL_MARK.sub(_ending, text) if "(" in text or "/" in text else text


def _ending(mark: re.Match[str]) -> str:
    return mark[1] or mark[2] or ""


def split_quantity(line: str) -> Quantity:
    """Splits `2-3 EL, gestr. Zucker` into 2, 3, `EL` and `Zucker`."""
    text = tidy(line)
    if not text[:1].isdigit():
        text = _skip(_HEDGES, _skip(_BULLET, text))
    amount, amount_max, text = _take_amount(text)
    unit, text = _take_unit(_skip(_HEDGES, text), has_amount=amount is not None)
    if unit:
        text = _skip(_HEDGES, text)
    return Quantity(amount, amount_max, unit, text.strip())


def _skip(pattern: re.Pattern[str], text: str) -> str:
    match = pattern.match(text)
    return text[match.end() :] if match else text


def _take_amount(text: str) -> tuple[float | None, float | None, str]:
    low = high = None
    if match := _AMOUNT.match(text):
        low, high = _number(match[1]), _number(match[2]) if match[2] else None
        text = text[match.end() :]
        if match[0].rstrip().endswith(("x", "×")) and (each := _AMOUNT.match(text)):
            low, high, text = low * _number(each[1]), None, text[each.end() :]
    if match := _FACTOR.match(text):
        factor = _FACTORS.get(match[1].lower(), 1.0)
        low, high, text = (low or 1) * factor, high and high * factor, text[match.end() :]
    if low is not None and high is not None and high <= low:
        # "1-1/2" is a mixed number; any other falling range is read by its first end.
        low, high = (low + high if high < 1 <= low else low), None
    return low, high, text


@lru_cache(maxsize=1 << 10)
def _number(text: str) -> float:
    if text[-1] in _GLYPHS:
        return float(text[:-1].strip() or 0) + unicodedata.numeric(text[-1])
    if text[0].isalpha():
        return _NUMBER_WORDS.get(text.lower(), 1.0)
    if "/" in text:
        *whole, numerator, denominator = text.replace("/", " ").split()
        return sum(map(float, whole)) + int(numerator) / int(denominator)
    if text[0] in "123456789":
        text = re.sub(r"[.'’](?=[0-9]{3}(?![0-9]))", "", text)
    return float(text.replace(",", "."))


def _take_unit(text: str, *, has_amount: bool) -> tuple[str | None, str]:
    match = _UNIT.match(text)
    unit = UNITS.get(match[1].lower()) if match else None
    if not match or not unit:
        return None, text
    rest = text[match.end() :]
    if match[1].lower() == "gr" and (container := _take_unit(rest, has_amount=False))[0]:
        return container  # "1 gr. Dose" is a large tin
    if unit in _MEASURES and has_amount:
        return unit, _skip(_UNIT_REMARK, rest) if "," in match[0] else rest
    names_the_food = not rest or ("," in match[0] and not rest[0].isdigit() and not _HEDGES.match(rest))
    if names_the_food or (not has_amount and (unit in _UNITS_AFTER_AMOUNT_ONLY or len(match[1]) < 3)):
        return None, text
    return unit, rest
