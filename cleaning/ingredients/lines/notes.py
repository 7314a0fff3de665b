"""Puts together a food's note from the words that its name and its amount leave over."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

_CONJUNCTIONS = ("und", "u.", "&", "oder", "bzw.")
# Without the name or the amount that they led up to, these words say nothing.
_LEFTOVER = re.compile(
    r"\W+|(?:(?:g|ml|auch|wie|ca|circa|etwas?|z\. ?b|und|oder|davon|nur|d(?:er|ie|as|en)|vo[nm]|aus|"
    r"mit)\b\.? ?)*",
    re.IGNORECASE,
)
_GRADE = re.compile(
    r"\b(?:(?:type?|tipo)\.? ?[0-9]{1,4}\b|[0-9]{3,4}er\b|[123] ?: ?1\b)|[0-9][0-9.,]{0,4} ?%(?: fett)?",
    re.IGNORECASE,
)
_COUNTED_ALTERNATIVE = re.compile(
    r"\b(?:oder|od|o|bzw|alternativ|ersatzweise|notfalls)\b[.:]? (?:\w+\.? )?[0-9½¼¾⅓⅔⅛]", re.IGNORECASE
)
# "oder trockener Sherry"
_DESCRIBED_ALTERNATIVE = re.compile(
    r"\b(?:oder|od|o|bzw|alternativ|ersatzweise|notfalls)\b[.:]? (?!aus |in |im )(?:[a-zäöüß]+ )+[A-ZÄÖÜ]\w+"
)
# Words and parts of words that make no other product, and yet matter to whoever buys it.
_DETAILS = re.compile(
    r"\b(?:bio|instant|baby|pulver|chips|doppelrahm|süßrahm|sauerrahm(?=butter)|vollkorn|bourbon|madras)|"
    r"(?:pulver|chips|rohmasse|schrot|tabletten|nektar|konzentrat|granulat)\b|"
    r"\b(?:vollmilch(?=\b|joghurt)|halbrahm|jodsalz|pellkartoffel|(?:strauch|rispen)tomate|nordseekrabbe|"
    r"krebsfleisch|sahneschmelzkäse)",
    re.IGNORECASE,
)
_QUALITIES = re.compile(
    r"\b(?:(?:mit|ohne) [Kk]ohlensäure|extra vergine|(?:[Nn]ativ|(?:fein )?abgerieben|eingelegt|fettarm)\w*)"
)
# "am besten brauner" stays whole, since it says that another kind will do.
_PREFERENCE = re.compile(r"am (?:besten|liebsten)|vorzugsweise|bevorzugt|möglichst|gerne?\b", re.IGNORECASE)
_DIGITS = re.compile(r"[0-9]+")


def without_words(note: str, used: Collection[str]) -> str:
    """Remove the words that went into the name, each with the "und" that tied it to the rest."""
    if _PREFERENCE.match(note):
        return note
    words = note.split()
    gone = {at for at, word in enumerate(words) if word in used}
    for at in sorted(gone):
        if at and words[at - 1] in _CONJUNCTIONS and at - 1 not in gone:
            gone.add(at - 1)
        elif words[at + 1 : at + 2] == ["und"]:
            gone.add(at + 1)
    return " ".join([word for at, word in enumerate(words) if at not in gone])


@lru_cache(maxsize=1 << 14)
def _is_leftover(note: str) -> bool:
    return _LEFTOVER.fullmatch(note) is not None


def join_notes(notes: Iterable[str | None]) -> str | None:
    joined = ", ".join([note for note in dict.fromkeys(notes) if note and not _is_leftover(note)])
    return joined.replace(", und ", " und ").replace(", + ", " + ") or None


def own_part(note: str) -> str:
    """Leave out what a note says of an alternative, such as `oder 1 Dose Tomaten à 400 g`."""
    return _DESCRIBED_ALTERNATIVE.sub("", _COUNTED_ALTERNATIVE.split(note, maxsplit=1)[0])


def lost_details(text: str, *kept: str) -> tuple[str, ...]:
    """Return what the name swallowed: the type in `Weizenmehl Type 550`, the `Bio` of `Biozitrone`."""
    said = " ".join(kept).lower().replace("gemahlen", "pulver")
    grades = _GRADE.findall(text) if _DIGITS.search(text) else []
    numbers = set(_DIGITS.findall(said)) if grades else set()
    return (
        *(grade for grade in grades if not numbers.issuperset(_DIGITS.findall(grade))),
        *(word.capitalize() for word in _DETAILS.findall(text) if word.lower() not in said),
        *(words for words in _QUALITIES.findall(text) if words.lower() not in said),
    )
