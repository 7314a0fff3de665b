"""Tags each word as a noun, an adjective or a filler. It needs no lexicon."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import read_groups, read_keys


class Kind(Enum):
    NOUN = auto()
    ADJECTIVE = auto()
    FILLER = auto()


class TaggedWord(NamedTuple):
    """A word with its tag. `stem` is its key without an adjective's ending; synonyms share one."""

    text: str
    key: str
    stem: str
    kind: Kind


_LISTS = read_keys("descriptors")
PREPARATIONS = _LISTS["preparation"]
COLOURS = _LISTS["colour"]
VETOES = _LISTS["veto"]
BRANDS = _LISTS["brand"]
_FILLERS = _LISTS["filler"] | VETOES | BRANDS
_STEMS = {stem: stem for stem in _LISTS["adjective"] | COLOURS | PREPARATIONS} | {
    fold(other): fold(stem) for stem, others in read_groups("adjective_spellings").items() for other in others
}
_ENDING = re.compile(r"(?<=...)e[nrsm]?$")
# "3,5 % Fett" is one word, so that it names no fat. So are "0,5", "1/4" and "frisch gemahlen".
_WORD = re.compile(
    r"[0-9][0-9.,]{0,6} ?%(?:-?ig\w*| ?(?:fett|kakao|alk|vol|frucht)\w*)?"
    r"|frisch gemahlen\w*|(?:[0-9]+[.,/:](?=[0-9]))?[^\W_]+(?:['’´`&-][^\W_]+)*",
    re.IGNORECASE,
)
_NUMBERED_NAME = re.compile(r"[0-9]+-[^\W\d]{4}")
# "halbieren" and "marinieren", but no "Kalbsnieren".
_VERB = re.compile(r"[a-z]{2,}(?:[a-mo-z]|[aio]n|[^e]rn)ieren")
_PARTICLES = (
    "un|ab|an|auf|aus|ein|vor|durch|nach|zu|weg|fein|grob|klein|frisch|hart|weich|selbst|tief|kalt|luft|halb"
    "|hand|haus|steif|gar|voll|natur|sonnen|ueber|unter|be|hoch"
)
_REGULAR_ADJECTIVE = re.compile(
    rf"(?:(?:{_PARTICLES})*(?:ge|ver|zer|ent)(?:[a-z]{{3,}}(?:[^aeiou]t|et|[^aeiou]en)|[a-z]+aut)"
    r"|un[a-z]{4,}t|[a-z]{3,}(?:iert|[^l]iv|[^e]ig|[^efmu]isch|lich|frei|arm|[^aeiou]end|bar|haft|los"
    r"|gross|dick|fest|[^u]echt|reif|farben))(?:st)?(?:e[nrsm]?){0,2}"
)


@lru_cache(maxsize=1 << 16)
def classify(text: str) -> TaggedWord:
    """Tag a word. It is a noun unless a word list has it. Case is ignored, since many people type none."""
    key = fold(text)
    bare = _ENDING.sub("", key)
    if stem := _STEMS.get(key) or _STEMS.get(bare) or _STEMS.get(_ENDING.sub("", bare)):
        return TaggedWord(text, key, stem, Kind.ADJECTIVE)
    is_number = not text[0].isalpha() and not _NUMBERED_NAME.match(text)
    is_filler = is_number or len(text) < 2 or len(key) < 2 or key in _FILLERS or _VERB.fullmatch(key)
    return TaggedWord(text, key, bare, Kind.FILLER if is_filler else Kind.NOUN)


def split_words(text: str) -> tuple[TaggedWord, ...]:
    return tuple(map(classify, _WORD.findall(text)))


def looks_like_adjective(word: TaggedWord) -> bool:
    """Return whether an unlisted word is shaped like a participle or an adjective, as some nouns are."""
    return _REGULAR_ADJECTIVE.fullmatch(word.key) is not None


def phrase_key(words: Sequence[TaggedWord]) -> str:
    """Return one key for "saure Sahne" and "Sahne, sauer": the adjectives' stems, then the other words."""
    adjectives = [word.stem for word in words if word.kind is Kind.ADJECTIVE]
    others = [word for word in words if word.kind is not Kind.ADJECTIVE]
    if not adjectives:
        return " ".join([*(word.stem for word in others[:-1]), others[-1].key])
    return " ".join([*adjectives, "".join(word.key for word in others)])
