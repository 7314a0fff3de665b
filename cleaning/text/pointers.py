"""Removes references to a link, a portal, a blog or a video, and keeps what a cook needs of them."""

import re
from itertools import pairwise

from rezeptwerk.cleaning.text.sentences import URL, closed, instructs, rewrite_sentences, split_sentences

# RE2's word boundary knows no umlaut, and would find `ck` in `Stück`.
CUE = (
    r"ttps?:|www\.|chefkoch|kochbar|(?:^|\PL)(?:ck|db|kb)\b|datenbank|blog|video|you-?tube|instagram|"
    r"facebook|pinterest|homepage|webse?ite|\blink\b|\b(?-i:Links)(?::| zu| für)|profil|forum|"
    r"thread|album|rezepten|hier:"
)
_PORTAL = r"(?:chefkoch|kochbar)(?:\.de)?"
_PLACE = (
    rf"(?:(?:{_PORTAL}|ck|rezepte?)[- ]?)?(?:datenbank|(?-i:DB))|(?-i:CK|KB)(?:-\w+)?|{_PORTAL}|\w*blog|"
    rf"\w*videos?(?:anleitung|rezept)?|"
    r"you-?tube(?:[- ]?(?:kanal|channel|video))?|instagram|facebook|pinterest|homepage|webs(?:e)?ite|"
    r"profil(?:seite)?|forum|fotoalbum|(?:meinen|unseren)(?: anderen| eigenen)? rezepten"
)
_POINTER = re.compile(
    rf"{URL}|\b(?:{_PLACE}|(?-i:Links?(?= (?:zu[mr]?|für)\b|:))|(?:diese[nm]|folgende[nm]|der|den) (?:link|"
    rf"thread))\b|"
    r"\b(?:finde[nt]|findest|gibt|geht)\b[^.:]{0,40}\bhier:$",
    re.IGNORECASE,
)
_URL = re.compile(URL)
_URL_ON_ITS_OWN_LINE = re.compile(rf"(?:(?<=:)|(?<=\bunter)|(?<=\bhier)|(?<=\bsiehe))\n(?=(?:- )?{URL})")
_EDITORS_LABEL = re.compile(
    rf"\b(Anmerkung|Hinweis|Tipp|Update|Info|Ergänzung)(?:en|e)?:? (?:de[rs] |vo[nm] )?(?:\w+ )?{_PORTAL}"
    r"(?:[ /-]+(?:Team|Rezept\w+|Redaktion))*(?: (?:vom )?\(?[\d.]{6,10}\)?)?",
    re.IGNORECASE,
)
_ASIDE = re.compile(r" ?\(([^()]{1,300})\)")
_ASIDE_PART = re.compile(r"(?<=[,;]) | (?=- )")
# Phrases that a sentence is whole without.
_PHRASE = re.compile(
    rf",? (?:(?:so )?wie (?:im|in meinem) \w*video(?: (?:gezeigt|beschrieben|zu sehen)(?:,(?= ))?|"
    rf",(?= [a-z]))|"
    rf"(?:hier )?aus (?:der|dem|meinem|meiner) (?:{_PLACE})\b(?: hier)?|(?:hier )?(?:von|vom) (?:{_PORTAL}|"
    rf"CK)\b(?![-.]\w)|"
    r"in (?:meinem Profil|der Datenbank)\b(?=[.,]))",
    re.IGNORECASE,
)
# Where the part of a sentence starts that only leads to a link or a place.
_LEAD = re.compile(
    r"(?:,? (?:z\. ?B\. |zum Beispiel |etwa )?(?:(?:nach|mit|aus|in|wie in) (?:diesem|folgendem|"
    r"dem folgenden|meinem) \w*rezept|"
    r"(?:wie )?(?:hier|diese[nrs]?(?: hier)?)(?=:? ?(?:h?ttp|www))|siehe|s\.(?= ))\b|[,;:] | [-–] )",
    re.IGNORECASE,
)
_FINDING = re.compile(
    r"\b(?:find\w+|gibt(?:['´`’]?s| es)|siehe|sehen|seht|ansehen|anschauen|schaut?|geht['´`’]?s|url|link|"
    r"nachlesen|"
    r"(?:ein|vor)gestellt|abonn\w+|besuch\w+|folg[te]|steht|stehen|veröffentlicht|probieren sie)\b",
    re.IGNORECASE,
)
_RELATIVE_CLAUSE = re.compile(r", (?:d(?:er|ie|as|en)|welche[rsn]?) [a-z][^,.!]{1,100}(?:,|(?=[.!]?$))")
_DEICTIC = re.compile(
    r" (?:z\. ?B\. )?(?:nach (?:diesem|folgendem|dem folgenden) \w*[rR]ezept|(?:so )?wie hier)\b"
)
_LINK = re.compile(rf"(?:,? (?:z\. ?B\.|siehe|unter|über|hier|bei|auf|von))*:? ?{URL}")
_PROMISE = re.compile(
    r"\b(?:hier|diese[nmrs]?|folgende[nmrs]?|unter|siehe|B\.)(?: \w*[rR]ezept)?$|(?:folgendem|diesem) Rezept"
)
_REFERS_BACK = re.compile(
    r"(?:Ersatzweise|Alternativ|Allerdings|Ansonsten|Sonst|Oder|Aber|Und (?:es|das)|Hiermit|Damit|"
    r"Davon|Daraus|"
    r"Dafür|Dort|Da (?:habe|dies|ist|steht|wird)|Er|Sie|Es (?:ist|schmeckt|geht)|Gibt es|Geht (?:aber|auch)|"
    r"Dies(?:e[nmrs]?)?(?! Rezept| Gericht| Menge)|D(?:as|er|ie|en) (?:ist|war|macht|passt|muss|"
    r"schmeckt|hat|kann|geht)\w*|"
    r"Man kann (?:aber|natürlich|auch)|Wem (?:das|der|dies)|Hier (?:eine?|meine?|die|das)|Ich stelle es)\b"
)
_FIGURE = re.compile(r"\d")
# "Wer den Fond selbst kochen möchte, findet ..." has a cooking verb, and yet only points.
_CONDITION = re.compile(r"^(?:\w+: )?(?:wer|wenn|falls|wie)\b[^,]{0,120},", re.IGNORECASE)
_RECIPE_NAME = re.compile(r"[\"„][^\"“]{1,80}[\"“]|\b(?:zum|beim) [A-ZÄÖÜ]\w+|\b[A-ZÄÖÜ]\w+")


def remove_pointers(text: str) -> str:
    if not _POINTER.search(text):
        return text
    text = _URL_ON_ITS_OWN_LINE.sub(" ", text)
    following = dict(pairwise(sentence for line in text.split("\n") for sentence in split_sentences(line)))

    def rewrite(sentence: str) -> str:
        shorter = _without_pointer(sentence)
        if shorter or not _is_needed_by(following.get(sentence, "")):
            return shorter
        if not _URL.search(sentence):
            return sentence
        # Without its link, "Das Rezept findet ihr hier:" would be a stump.
        return "" if _FINDING.search(_URL.sub("", sentence)) else _without_links(sentence)

    return rewrite_sentences(text, _POINTER, rewrite)


def _is_needed_by(following: str) -> bool:
    """Return whether a sentence that stays refers back to the one before it."""
    if not _REFERS_BACK.match(following):
        return False
    return not _POINTER.search(following) or bool(_without_pointer(following))


def _without_pointer(sentence: str) -> str:
    sentence = _EDITORS_LABEL.sub(lambda label: label[1].capitalize(), sentence)
    sentence = _ASIDE.sub(_aside_without_pointer, sentence).strip()
    if not _POINTER.search(sentence):
        return sentence if any(map(str.isalpha, sentence)) else ""
    shorter = _RELATIVE_CLAUSE.sub(lambda clause: "" if _is_pointing(clause[0]) else clause[0], sentence)
    if not _FINDING.search(shorter) and (instructs(shorter) or "ezept" not in shorter):
        shorter = _PHRASE.sub("", shorter)
    if not (pointer := _POINTER.search(shorter)):
        return shorter
    for lead in reversed(list(_LEAD.finditer(shorter, 0, pointer.start()))):
        start, tail = shorter[: lead.start()], shorter[lead.start() :]
        if _only_points(tail) and _stands_alone(start):
            return closed(_DEICTIC.sub("", start))
    return "" if _only_points(shorter) else _without_links(shorter)


def _is_pointing(clause: str) -> bool:
    return bool(_POINTER.search(clause)) and _only_points(clause)


def _stands_alone(start: str) -> bool:
    """Return whether the start of a sentence says something to a cook, and promises no link."""
    if _FINDING.search(start) or _PROMISE.search(start) or _CONDITION.fullmatch(f"{start},"):
        return False
    return instructs(start) or bool(re.search(r"\b(?:nehme|verwende|benutze)\b(?!.*[rR]ezept)", start))


def _aside_without_pointer(aside: re.Match[str]) -> str:
    if not _POINTER.search(aside[1]):
        return aside[0]
    if _only_points(aside[1]) and not _FIGURE.search(_URL.sub("", aside[1])):
        return ""
    parts = [part for part in _ASIDE_PART.split(aside[1]) if not _POINTER.search(part) or instructs(part)]
    return f" ({' '.join(parts).rstrip(',;')})" if parts else ""


def _only_points(sentence: str) -> bool:
    """Return whether a sentence gives no instruction. One about finding a recipe may name cooking."""
    words = _URL.sub("", sentence)
    if _FINDING.search(words):
        return not instructs(_RECIPE_NAME.sub(_unless_measure, _CONDITION.sub("", words)))
    return not instructs(words) and (words != sentence or len(words.split()) <= 12)


def _unless_measure(name: re.Match[str]) -> str:
    return name[0] if name[0] in ("Dazu", "Minuten", "Stunden", "Grad", "EL", "TL", "Beilage") else ""


def _without_links(sentence: str) -> str:
    """Remove only the addresses, and the words that lead up to them."""
    if not _URL.search(sentence):
        return _PHRASE.sub("", sentence)
    rest = _LINK.sub("", _DEICTIC.sub("", sentence)).strip()
    return closed(rest)
