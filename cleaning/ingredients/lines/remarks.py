"""Reads the remarks beside a food: that it may be left out, its size, and how full the spoon is."""

import re
from functools import lru_cache

_IF_WANTED = r"""
    (?:evtl?\.?|eventuell|ggf\.?)\ (?:auch\ )?weglassen | ev(?:tl?|lt|ent|entl|tll|entuell)?\b\.?
  | ggfs?\b\.? | gegebenenfalls | opt\. | optional | fakultativ
  | (?:bei|auf)\ (?:belieben|wunsch|bedarf) | vielleicht
  | (?:für\ (?:den|die|alle),?\ (?:der|die)|(?:nur\ )?wer|wenn|falls|sofern)\s
    (?:(?:man|es|ihr|du|sie|das|gerne?|wirklich|scharf|süß)\ ){0,3}
    (?:mag|mögt|mögen|magst|möchte|möchtet|will|wollt|hat|gewünscht|erwünscht|vorhanden|nötig|zur\ hand)
  | wer\ ?['’´`]?s\ mag | muss\ (?:aber\ )?nicht(?:\ sein)? | kein\ muss
  | kann\ (?:man\ )?(?:aber\ )?(?:auch\ )?(?:weggelassen\ werden|weglassen|entfallen)
"""
# `n. B.` stands for both "nach Belieben" and "nach Bedarf", so all three are read alike.
_AS_WANTED = r"(?:je\ )?nach\ (?:belieben|wunsch|bedarf) | n\.\ ?b(?:el|ed)?\b\.?"
_LEFT_OUT = re.compile(rf"\b(?:{_IF_WANTED})(?!\w)", re.IGNORECASE | re.VERBOSE)
_OPTIONAL = re.compile(rf"\b(?:{_IF_WANTED}|{_AS_WANTED})(?!\w)", re.IGNORECASE | re.VERBOSE)
# With these, it is the amount or the kind that is left to the cook.
_CHOICE = re.compile(
    r"\b(?:mehr|weniger|menge|anzahl|sorte|farbe|ander\w*|auch(?! weg| entf)|bis)\b", re.IGNORECASE
)
_WHO_LIKES = r"\b([Ww]er (?:mag|möchte|will|hat)),? "
_OFFER = re.compile(
    rf"{_WHO_LIKES}(?:nimmt|kann(?=.* (?:nehmen|verwenden)))(?: auch)? (?=(?:\w+e[nrs]? )?[A-ZÄÖÜ])"
)
_OFFER_OF_MORE = re.compile(rf"{_WHO_LIKES}(?=kann .*\b(?:mehr|weniger)\b)")
_QUALIFIER = re.compile(
    r"""(?<![^\W\d])(?:
        (?:leicht\ |gut\ )?(?:gehäuft\w*|geh\b) | gestrichen\w* | gestr\b | knapp\w* | n\.\ ?b\b
      | nach\ (?:geschmack|belieben|bedarf)
      | kl(?=\.) | gr(?=\.?\ ?[^\W\d]) | (?:klein|mittler|dick|dünn)(?:e[nrsm]?)?\b
      | (?:m\.-|mittel|daumen|\w+nuss|faust)?gro(?:ß|ss)\w*
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_ABBREVIATIONS = {"geh": "gehäuft", "gestr": "gestrichen", "kl": "klein", "gr": "groß", "n.b": "n. B."}


def with_plain_offers(text: str) -> str:
    """Rewrite "wer mag, nimmt Dill" as an alternative, and keep "wer mag, kann mehr nehmen" one clause."""
    return _OFFER_OF_MORE.sub(r"\1 ", _OFFER.sub("oder ", text)) if "er " in text else text


@lru_cache(maxsize=1 << 14)
def says_optional(text: str) -> bool:
    """Return whether the words around a food leave it to the cook: "evtl. Muskat"."""
    return _OPTIONAL.search(text) is not None and not offers_choice(text)


def may_be_left_out(text: str) -> bool:
    """Return True for "evtl.", and False for "nach Belieben", which may be about the amount alone."""
    return _LEFT_OUT.search(text) is not None


@lru_cache(maxsize=1 << 14)
def only_says_optional(text: str) -> bool:
    """Return True for "evtl.", and False for "evtl. geschält"."""
    return _OPTIONAL.fullmatch(text.rstrip(". ")) is not None or _OPTIONAL.fullmatch(text) is not None


def offers_choice(text: str) -> bool:
    return _CHOICE.search(text) is not None


@lru_cache(maxsize=1 << 14)
def qualifiers(quantity_text: str, unit: str | None) -> tuple[str, ...]:
    """Return the words of "2 geh. EL" and "1 kl. Dose" that amount and unit leave out, written in full."""
    found = (word for word in _QUALIFIER.findall(quantity_text) if word.lower() != "gr" or unit != "g")
    return tuple(
        _ABBREVIATIONS.get(word.lower().replace(" ", ""), word.replace("m.-", "mittel")) for word in found
    )
