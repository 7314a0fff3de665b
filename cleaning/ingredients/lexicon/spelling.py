"""Makes keys that ignore how a name is typed, and compares the endings of German nouns."""

import re
import unicodedata
from functools import lru_cache

_LETTERS = (("ä", "ae"), ("ö", "oe"), ("ü", "ue"), ("æ", "ae"), ("œ", "oe"), ("ø", "oe"), ("ı", "i"))
_NOT_A_LETTER = re.compile(r"[\W_]+")
_LAST_BACK_VOWEL = re.compile(r"(au|[aou])(?=[^aou]*$)")
_UMLAUTED = {"a": "ae", "o": "oe", "u": "ue", "au": "aeu"}
_SHARP_S = re.compile(r"(wei|sü|gro|grie|klo|klö|spie|\bfu|nsfu|efu|sfu|fü(?=sse))ss")


@lru_cache(maxsize=1 << 16)
def fold(text: str) -> str:
    """Return a text's key: without case, accents, spaces and punctuation, with ä as ae and ß as ss."""
    key = text.casefold().replace(" ", "")
    if not key.isascii():
        key = unicodedata.normalize("NFC", key)
        for letter, plain in _LETTERS:
            key = key.replace(letter, plain)
        key = unicodedata.normalize("NFKD", key).casefold()
    if not key.isalnum():
        key = _NOT_A_LETTER.sub("", key)
    return key.replace("sosse", "sauce")


def capitalise(word: str) -> str:
    """Return one spelling of a noun, whatever its case. An ß is restored where it is certain."""
    return _SHARP_S.sub(r"\1ß", word.upper().casefold()).capitalize()


@lru_cache(maxsize=1 << 17)
def skeleton(key: str) -> str:
    """Return the stem that all inflections of a key share. Unrelated words may share it too."""
    return without_umlauts(key).rstrip("enrs")


def without_umlauts(key: str) -> str:
    return key.replace("ae", "a").replace("oe", "o").replace("ue", "u")


def _with_umlaut(key: str) -> str:
    return _LAST_BACK_VOWEL.sub(lambda vowel: _UMLAUTED[vowel[0]], key)


def likely_plurals(key: str) -> tuple[str, ...]:
    if key.endswith(("e", "el")):
        return (f"{key}n",)
    if key.endswith(("a", "o", "on", "et", "ak", "lett")):
        return (f"{key}s",)
    if key.endswith(("nuss", "brust", "wurst", "frucht")):
        return (f"{_with_umlaut(key)}e",)
    if key.endswith(("blatt", "korn")):
        return (f"{_with_umlaut(key)}er",)
    return (f"{key}e",) if key.endswith(("kern", "ich", "ing", "pilz")) else ()


def is_plural(plural: str, singular: str) -> bool:
    """Return whether one key is a regular plural, or a dative plural, of the other."""
    if plural.startswith(singular):
        ending = plural[len(singular) :]
        if ending == "s":
            return len(singular) > 3 and not singular.endswith("ei")  # Eis is no plural of Ei
        if singular.endswith("e"):
            return ending == "n"
        if ending == "n":
            return singular.endswith(("el", "er"))
        return ending in ("e", "en", "er", "ern") or (ending in ("se", "sen") and singular.endswith("s"))
    umlauted = _with_umlaut(singular)
    if not plural.startswith(umlauted):
        return False
    ending = plural[len(umlauted) :]
    return (
        ending in ("", "n") if singular.endswith(("el", "er", "en")) else ending in ("e", "en", "er", "ern")
    )


@lru_cache(maxsize=1 << 14)
def same_noun(a: str, b: str) -> bool:
    """Return whether two keys are equal, or differ only in number."""
    return a == b or is_plural(a, b) or is_plural(b, a)


def same_modifier(a: str, b: str) -> bool:
    """Return whether two keys are the same first part of a compound: Rind, Rinds and Rinder."""
    if same_noun(a, b):
        return True
    stem = skeleton(a)
    return len(stem) > 3 and stem == skeleton(b) and abs(len(a) - len(b)) <= 2
