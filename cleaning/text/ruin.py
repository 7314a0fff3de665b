"""Finds the recipes that a scraper, a paywall or a wrong encoding has evidently ruined.

A good recipe must not be lost, so each rule asks for what no author writes. Weaker signs, such as a text that
hardly names its list, mean something only when many recipes show them, and are left to the checks.
"""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from rezeptwerk.common.damage import MOJIBAKE, RuinReason
from rezeptwerk.common.named_lines import share_named

# Foreign letters in a name or two often arrive as question marks.
MIN_GARBLED_WORDS = 5
MIN_ZEROS = 3
# German has a space after about six letters.
MIN_GLUED_CHARS = 30
# A text that names this share of its list is whole, however it ends.
WHOLE = 0.75
ENDING_CHARS = 250

_PAYWALL = re.compile(
    r"weiter(?: ?zu)?lesen|(?:mehr|weiter) (?:lesen|anzeigen)\W*$|freischalt|freizuschalt|paywall"
    r"|\b(?:für|als|nur) (?:\S+ )?(?:\S*abonnent|(?:\S+-)?mitglieder\b|registrierte|angemeldete)"
    r"|abo abschl|\b(?:plus|premium|digital|probe)-?(?:abo|zugang|inhalt|mitglied)"
    r"|(?:ganze|vollständige|komplette)n? (?:rezept|zubereitung|anleitung)[^.!?]*(?:\babo|meld|logg|registr)"
    r"|(?:\babo|meld|logg|registr)[^.!?]*(?:ganze|vollständige|komplette)n? (?:rezept|zubereitung|anleitung)"
)
_SITE_WORDS = (
    "(?i)einwillig|datenschutz|javascript|captcha|adblock|werbeblocker|akzeptieren|personalisiert|browser"
    "|seite (?:wurde )?(?:leider )?nicht gefunden|fehler 40|zugriff verweigert|wartungsarbeiten|startseite"
)
_OPEN_END = re.compile(
    r"\s(?:und|der|die|das|dem|den|eine[mnr]?|mit|in|im|bei|für|von|zum|zur) ?(?:\[?(?:\.\.\.|…)\]?)?$"
)
_AMOUNT = re.compile(r"[\d¼-¾⅐-⅞][\d.,/]*")

Objection = tuple[RuinReason, str]


def find_ruined(revisions: pa.Table) -> list[Objection | None]:
    """Return for each raw recipe why it is ruined, as a reason and a detail, or None if it is not."""
    lists, texts = revisions["ingredients"], revisions["instructions"]
    whole = pc.binary_join_element_wise(revisions["title"], pc.binary_join(lists, "\n"), texts, "\n")
    columns = (
        lists,
        pc.utf8_trim_whitespace(texts),
        pc.count_substring_regex(whole, MOJIBAKE),
        pc.count_substring_regex(texts, _SITE_WORDS),
        # Arrow searches many times faster than `re`, which then only reads the few texts that it finds.
        pc.match_substring_regex(texts, _PAYWALL.pattern, ignore_case=True),
    )
    return list(map(_objection, *(column.to_pylist() for column in columns)))


def _objection(
    lines: Sequence[str], text: str, garbled_words: int, site_words: int, has_notice: bool
) -> Objection | None:
    if garbled_words >= MIN_GARBLED_WORDS:
        return RuinReason.GARBLED, f"{garbled_words} words are in a wrong encoding"
    if len(text) > MIN_GLUED_CHARS * (text.count(" ") + text.count("\n") + 1):
        return RuinReason.GLUED_WORDS, "the instructions have hardly a space"
    if _has_only_zeros(lines):
        return RuinReason.ZERO_AMOUNTS, "every amount is 0"
    ending = text[-ENDING_CHARS:].lower()
    if has_notice and (notice := _PAYWALL.search(ending)):
        objection = RuinReason.PAYWALLED, f"the instructions end in a notice: {notice[0]}"
    elif site_words >= 2:
        objection = RuinReason.SITE_NOTICE, "the instructions speak of the site"
    elif "." in text and (last_word := _OPEN_END.search(ending[-20:])):
        objection = RuinReason.CUT_OFF, f"the instructions break off after: {last_word[0].strip()}"
    else:
        return None
    return objection if (share_named(lines, text.lower()) or 0) < WHOLE else None


def _has_only_zeros(lines: Sequence[str]) -> bool:
    """Return whether all amounts are 0. Some portals write `0 Salz`, so a few zeros are no damage."""
    if sum(line.startswith("0") for line in lines) < MIN_ZEROS:
        return False
    return not any(amount[0].strip("0.,") for amount in map(_AMOUNT.match, lines) if amount)
