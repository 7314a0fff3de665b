"""Removes the calories and nutrients of a serving from the text, once `stated` can put them into columns."""

import re

from rezeptwerk.cleaning.text.sentences import COOKING_VERB, closed, split_sentences, without_orphans
from rezeptwerk.cleaning.text.stated import read_stated

_FIGURE = (
    r"\d[\d.,]* ?(?:kcal|kj|(?:kilo)?kalorien)\b|\b(?:kcal|kj|kalorien)\b[^\d\n]{0,16}[:=] ?(?:ca\. ?)?\d|"
    r"\bkcal\.? \d"
)
_ENERGY = re.compile(_FIGURE, re.IGNORECASE)
_NUTRIENTS = (
    r"e|ew|f|kh|be|ke|eiwei(?:ß|ss)e?|proteine?|fette?|kohlen?hydrate?n?|ballaststoffe?|cholesterin|"
    r"energie|brennwert|"
    r"broteinheiten|kcal|kj|(?:kilo)?kalorien\w*|nährwert\w*|ww|punkte?|fettsäuren"
)
_NUTRIENT = re.compile(rf"(?<![^\W\d])(?:{_NUTRIENTS})\b", re.IGNORECASE)
_TABLE_WORD = re.compile(
    rf"{_NUTRIENTS}|m?g|gr|gramm|[mc]l|pro|je|für|bei|portion(?:en)?|person(?:en)?|stücke?n?|ca|etwa|"
    rf"insgesamt|gesamt\w*|"
    r"zucker|gesättigte|und|eine?|der|die|das|hat|haben|enthält|enthalten|sind|es|nur|ungefähr|rund|circa|"
    r"mit|davon|eine[rs]|jede[rs]?",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d_]+")
_ASIDE = re.compile(r" ?\([^()]{1,120}\)")
_TAIL = re.compile(
    r"(?:,| -| und| mit| [àaá]| zu| bei)(?: (?!und\b)[^\s\d,]+){0,5}? ?(?=\d[\d.,]* ?k(?:cal|alorien))",
    re.IGNORECASE,
)
_SHARING = re.compile(r"^(?:Wenn|Teilt|Schneidet) man [^,]{1,80}, (?=(?:so |dann )?(?:hat|sind))")
_NEEDED = re.compile(
    r"\b(?:ergibt|ergeben|reich(?:t|en)|dauert|statt|anstatt|ersetz\w+|passt|haltbar|spar\w+)\b",
    re.IGNORECASE,
)
# Room for what is counted: "Ein Stück Kuchen ohne Glasur hat 250 kcal."
MAX_OTHER_WORDS = 6


def remove_nutrition(text: str) -> str:
    lines = text.split("\n")
    # Figures that no column can take, such as those for 100 g, stay in the text.
    if not _ENERGY.search(text) or read_stated(text)[1] is None:
        return text
    edited = [
        " ".join(filter(None, map(_without_energy, split_sentences(line)))) if _ENERGY.search(line) else line
        for line in lines
    ]
    # `24 g Eiweiß` may be an ingredient, so it goes only from beside the calories.
    for order in (range(1, len(lines)), range(len(lines) - 2, -1, -1)):
        for number in order:
            if not edited[number - order.step] and _is_table_row(edited[number]):
                edited[number] = ""
    return without_orphans(lines, edited)


def _without_energy(sentence: str) -> str:
    if not _ENERGY.search(sentence):
        return "" if _NUTRIENT.search(sentence) and _is_table_row(sentence) else sentence
    if _is_statement(sentence):
        return ""
    sentence = _ASIDE.sub(
        lambda aside: "" if _ENERGY.search(aside[0]) and _is_statement(aside[0]) else aside[0], sentence
    )
    for tail in reversed(list(_TAIL.finditer(sentence))):
        if _is_table_row(sentence[tail.end() :]) and _is_table_row(tail[0].replace("à", "")):
            start = sentence[: tail.start()]
            return sentence if _ENERGY.search(start) or start.startswith("Wenn") else closed(start)
    return sentence


def _is_statement(sentence: str) -> bool:
    others = _other_words(_SHARING.sub("", sentence))
    # Without the nouns, since `Braten` and `Menge` look like verbs.
    rest = " ".join(word for word in others if word.islower() or word == "Ergibt")
    return len(others) <= MAX_OTHER_WORDS and not (_NEEDED.search(rest) or COOKING_VERB.search(rest))


def _is_table_row(line: str) -> bool:
    others = _other_words(line)
    if line.lower().startswith("nährwert"):
        return len(others) <= MAX_OTHER_WORDS
    return not others and bool(_NUTRIENT.search(line) or not re.search(r"\d ?g|für \d", line, re.IGNORECASE))


def _other_words(sentence: str) -> list[str]:
    return [word for word in _WORD.findall(sentence) if not _TABLE_WORD.fullmatch(word)]
