"""Rewrites the rarer ways to state an amount into those that `quantity` reads.

The `thesis` profile uses `quantity` alone, and must give the same rows for good. So new ways belong here.
"""

import re

from rezeptwerk.cleaning.ingredients.lexicon.wordlists import UNITS, read_groups
from rezeptwerk.cleaning.ingredients.lines.quantity import Quantity, split_quantity

_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", "0123456789" * 2)
_RAISED_FRACTION = re.compile(r" ?([⁰¹²³⁴-⁹]+)/([₀-₉0-9]+)")
_NUMBER = r"[0-9]+(?:[.,/][0-9]+)?|[½⅓⅔¼¾⅛]"
_WEIGHT = r"(?:k?g|gr|gramm|[mcd]?l|liter)\b\.?"
_CONTAINERS = ("Dose", "Glas", "Becher", "Päckchen", "Beutel", "Flasche", "Tafel", "Schale", "Stück", "Tube")
_CONTAINER = "|".join(spelling for spelling, unit in UNITS.items() if unit in _CONTAINERS)
_START = r"^((?:[^\w(]|ca\b|etwa\b|evtl\b)*)"
_REWRITES = [
    (re.compile(_START + pattern, re.IGNORECASE), rf"\g<1>{standard}")
    for pattern, standard in (
        # 120g-150g, 2 EL bis 3 EL
        (rf"({_NUMBER}) ?([^\W\d]+)\.? ?(?:-|bis) ?({_NUMBER}) ?\3\b", r"\2-\4 \3"),
        # 1geh.TL
        (rf"({_NUMBER}) ?geh\.(?=\w)", r"\2 geh. "),
        # 1 kl Dose, which is no Kaffeelöffel
        (rf"({_NUMBER}) ?kl (?=(?:{_CONTAINER}|bund)\b)", r"\2 kl. "),
        # 1 Packung zu 800 g Spinat
        (rf"({_NUMBER}) ({_CONTAINER})\.? zu (?:je )?({_NUMBER}) ?({_WEIGHT}) (.+)", r"\2 \3 \6, à \4 \5"),
        # 1 TL (gestrichen)
        (rf"({_NUMBER}) ?(\w+\.?) \((gestrichen|gehäuft)\)", r"\2 \4 \3"),
        (rf"({_NUMBER}) (?:joghurt|sahne)becher (?=\w)", r"\2 Becher "),
        # 1 und 1/2
        (r"([0-9]+) ?(?:und|u\.|\+|&) ?([1-3]/[2-8]|[½⅓⅔¼¾])(?![0-9])", r"\2 \3"),
        # 1 400-g-Dose, 2 400g Dosen
        (rf"([0-9]+) ([0-9]+)[- ]?({_WEIGHT})[- ]?({_CONTAINER})\b\.? (.+)", r"\2 \5 \6, \3 \4"),
        (rf"([0-9]+)-?({_WEIGHT})-({_CONTAINER})\b\.? (.+)", r"1 \4 \5, \2 \3"),
        # 1 000 g. In "2 250 g Steaks" the first number counts.
        (r"([0-9]{1,2}(?= 000)|1(?= [0-9][05]0)) ([0-9]{3})(?= ?(?:g|gr|gramm|ml)\b)", r"\2\3"),
        # Nobody asks for 1.250 kg and means more than a tonne.
        (r"([0-9])\.([0-9]{3})(?= ?(?:kg|kilo|kilogramm|l|liter|ltr)\b)", r"\2,\3"),
        (r"(zwei|drei|vier|fünf)(?:und)?einhalb\b", r"\2-1/2"),
    )
]
# "1Möhre" and "Quark40%", but not "405er" or "3fach".
_NUMBER_BEFORE_WORD = re.compile(r"[0-9](?!fach|prozent|ig)(?=[^\W\d]{4}|bio-)", re.IGNORECASE)
_NUMBER_AFTER_WORD = re.compile(r"[0-9](?<=[^\W\d]{4}.)")
# Every rewrite needs a second number or one of these words, and few lines have them.
_MAY_BE_REWRITTEN = re.compile(
    r"[0-9½⅓⅔¼¾⅛](?:[^0-9½⅓⅔¼¾⅛]{1,20}[0-9½⅓⅔¼¾⅛]|-?[a-z]+\.?-)|geh\.|\(ge|becher|einhalb|kl ", re.IGNORECASE
)
# A digit beside a letter, which most lines lack.
_GLUED_NUMBER = re.compile(r"[0-9](?:[^\W\d]|(?<=[^\W\d].))")
_RARE_UNITS = {
    spelling.lower(): unit
    for unit, spellings in read_groups("unit_spellings").items()
    for spelling in spellings
}
_FIRST_WORD = re.compile(r"([0-9½⅓⅔¼¾⅛][0-9½¼¾.,/ -]{0,9})([^\W\d]{2,12})(?:\. ?| )(?=[^\W\d])")
_LONG_DECIMAL = re.compile(r"[0-9]{1,7}[.,][0-9]{10,}")


def standard_notation(text: str) -> str:
    """Rewrite the amount of a tidied line in the usual way."""
    if "/" in text and not text.isascii():
        text = _RAISED_FRACTION.sub(lambda match: f" {match[1]}/{match[2]}".translate(_RAISED), text).strip()
    if _GLUED_NUMBER.search(text):
        text = _NUMBER_BEFORE_WORD.sub(lambda digit: f"{digit[0]} ", text)
        text = _NUMBER_AFTER_WORD.sub(lambda digit: f" {digit[0]}", text)
    if (first := _FIRST_WORD.match(text)) and (unit := _RARE_UNITS.get(first[2].lower())):
        text = f"{first[1]}{unit} {text[first.end() :]}"
    if not _MAY_BE_REWRITTEN.search(text):
        return text
    for pattern, standard in _REWRITES:
        # Much faster than `sub` where nothing matches, which is nearly always.
        if match := pattern.match(text):
            text = match.expand(standard) + text[match.end() :]
    return text


def read_quantity(text: str) -> Quantity:
    """Split off the quantity, also one with many digits, such as a program's 0.33333334326744."""
    if match := _LONG_DECIMAL.match(text):
        return split_quantity(f"1{text[match.end() :]}")._replace(amount=float(match[0].replace(",", ".")))
    return split_quantity(text)


def trailing_quantity(text: str) -> Quantity | None:
    """Read a text that is a quantity and nothing else, such as "3 Stk."."""
    # Without a food after it, a unit would be taken for one: "3 Wurzeln".
    quantity = read_quantity(standard_notation(f"{text.removesuffix(' voll')} _"))
    return quantity._replace(rest="") if quantity.amount is not None and quantity.rest == "_" else None
