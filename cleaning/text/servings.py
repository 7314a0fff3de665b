"""Reads how many portions or pieces a text says that its recipe makes."""

import re
from typing import NamedTuple

from rezeptwerk.cleaning.text.sentences import split_sentences

CUE = r"portionen|person|ergibt|ergeben|\b(?:aus)?reich(?:t|en) [^.]*(?:\d|für|ca\.)|für .{0,12}\d+ stü"
MAX_PORTIONS, MAX_PIECES = 100, 500

_WORDS = "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf".split()
_NUMBER = rf"(?:\d{{1,3}}|{'|'.join(_WORDS)}|eine(?= pers| port))"
_ABOUT = r"(?:(?:ca|circa|zirka|etwa|ungefähr|rund|gut|knapp|genau|insgesamt|so|dann|bei mir|locker)\b\.? ?)*"
_COUNT = (
    rf"(?<![\d.,/])\b(?P<count>{_NUMBER})(?: ?(?:-|–|bis|oder|,? ?max\w*\.?) ?{_NUMBER})? "
    rf"(?:(?-i:[a-zäöüß]+e) ){{0,2}}"
)
_PORTIONS = re.compile(rf"{_COUNT}(?:portion(?:en)?|person(?:en)?|pers\.|esser|erwachsene)(?!\w)", re.I)
_YIELD = r"(?:ergibt|ergeben|(?:aus)?reich(?:t|en|end)|gedacht|berechnet|ausgelegt|erhält man)"
_PIECES = re.compile(
    rf"(?:\b{_YIELD}(?: (?:es|das|dies|sich|(?:die|der|das) \w+))?(?: {_ABOUT}für)?|"
    rf"^\W*(?:\w+ )?für):? {_ABOUT}"
    rf"{_COUNT}(?P<noun>(?-i:[A-ZÄÖÜ])[\w-]+)",
    re.IGNORECASE,
)
_BASIS = re.compile(
    rf"\b(?:bei|in|für|von|ergibt) {_ABOUT}{_COUNT}(?P<noun>(?-i:[A-ZÄÖÜ])[\w-]+)", re.IGNORECASE
)
# "Den Teig in 4 Portionen teilen" and "für 4 Personen nimmt man das Doppelte" state no servings.
_STATES_PORTIONS = re.compile(
    rf"\b{_YIELD}\b|\b(?:rezept|menge|mengen|\w*angaben?|zutaten)\b.{{0,40}}\b(?:für|auf)\b|"
    rf"^\W*(?:für )?{_ABOUT}\d[\d –-]*(?:bis \d+ )?p\w+\W*$",
    re.IGNORECASE,
)
_OTHER_AMOUNT = re.compile(
    r"doppel|halbier|hälfte|\b(?:pro|je) (?:person|portion)\b(?!.*(?:kcal|kalorien))|\bnicht\b|mehr als|"
    r"\bwenn\b|\bwer\b|\bin \S+ portionen|\b(?:mit|neben) (?:\w+ )?(?:ander|weiter)",
    re.IGNORECASE,
)
_NO_PIECE = re.compile(
    r"(?:liter|gramm|kilo|^[a-z]{1,2}|blech|form|formen|gläser|glas|gläschen|flasche|tasse|minute|"
    r"min|stunde|std|"
    r"tage|woche|monate|jahre|grad|mal|löffel|lage|schicht|böden|teil|punkt|kcal|kalorien|anwendung|ladung|"
    r"mahlzeit|esser|leute|gäste|kinder|gericht|rezept|dose|umdrehung|sekunde)(?:e|en|n)?$",
    re.IGNORECASE,
)
_CUE = re.compile(CUE, re.IGNORECASE)


class Servings(NamedTuple):
    number: float
    """The lower end of a range."""
    are_pieces: bool


def read_servings(text: str, *, is_basis: bool = False) -> Servings | None:
    """Return the stated portions, else the pieces. `is_basis` is for a sentence that gives calories."""
    lines = [line for line in text.split("\n") if is_basis or _CUE.search(line)]
    sentences = [sentence for line in lines for sentence in split_sentences(line)]
    sentences = [sentence for sentence in sentences if is_basis or not _OTHER_AMOUNT.search(sentence)]
    for sentence in sentences:
        counts = [_number(found["count"]) for found in _PORTIONS.finditer(sentence)]
        # Beside calories, "eine Portion hat" counts nothing.
        counts = [count for count in counts if is_basis < count <= MAX_PORTIONS]
        if counts and (is_basis or _STATES_PORTIONS.search(sentence)):
            # Of "4 as a starter, 2 as a main course", the main course counts.
            return Servings(min(counts), are_pieces=False)
    for sentence in sentences:
        found = (_BASIS if is_basis else _PIECES).search(sentence)
        if found and not _NO_PIECE.search(found["noun"]) and 1 < _number(found["count"]) <= MAX_PIECES:
            is_aside = sentence.count("(", 0, found.start()) and not re.match("Stück", found["noun"])
            is_step = found[0].lower().lstrip().startswith("für") and len(sentence) > found.end() + 25
            if is_basis or not (is_aside or is_step):
                return Servings(_number(found["count"]), are_pieces=True)
    return None


def _number(text: str) -> float:
    word = text.casefold()
    return float(text) if text.isdigit() else _WORDS.index(word) + 2.0 if word in _WORDS else 1.0
