"""Corrects a misspelt name, and leaves alone what could be another food."""

import re
from collections import defaultdict
from functools import cached_property, lru_cache
from itertools import combinations, pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA, Postfix, Prefix

from rezeptwerk.cleaning.ingredients.lexicon.index import Index, IndexEntry
from rezeptwerk.cleaning.ingredients.lexicon.spelling import likely_plurals
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import read_keys

# Short words lie too close together (Bier and Eier, Mett and Fett): a typo is corrected in longer ones only.
_MIN_LENGTH = 5
_MIN_LENGTH_FOR_MISSING_LETTER = 6
_MIN_LENGTH_FOR_SIMILAR_LETTER = 7
_MIN_LENGTH_FOR_WRONG_LETTER = 8
SAME_SOUND = "sounds the same"
_STAPLES = sorted(read_keys("staples")["word"])
_KEYBOARD_ROWS = ("qwertzuiop", "asdfghjkl", "yxcvbnm")
_SIMILAR = {frozenset(pair) for row in _KEYBOARD_ROWS for pair in pairwise(row)}
_SIMILAR |= {frozenset(pair) for pair in (*combinations("aeiou", 2), "dt", "bp", "gk", "sz", "cz", "fv")}
_SOUNDS = {
    "ph": "f",
    "th": "t",
    "ck": "k",
    "tz": "z",
    "ie": "i",
    "ae": "e",
    "oe": "o",
    "ue": "u",
    "sh": "sch",
}
_SOUNDS |= {"ch": "ch", "ci": "zi", "c": "k", "y": "i", "j": "i", "w": "v"}
_SOUND = re.compile("|".join(_SOUNDS))
_DOUBLE = re.compile(r"(.)\1+")


@lru_cache(maxsize=1 << 12)
def _sound(key: str) -> str:
    return _DOUBLE.sub(r"\1", _SOUND.sub(lambda letters: _SOUNDS[letters[0]], key))


def _initial(key: str) -> str:
    """Return the first sound, which people get right, though they may spell it c, k or z."""
    return _sound(key[0]).replace("z", "k")


class Typos:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._candidates = lru_cache(maxsize=1 << 10)(self._find_candidates)

    def correct(self, key: str) -> tuple[IndexEntry, str] | None:
        """Return the one product that a key is a typo of, and the kind of typo."""
        if len(key) < _MIN_LENGTH:
            return None
        initial = _initial(key)
        entries, candidates = self._keys_by_initial[initial], self._candidates(initial, len(key))
        near = process.extract(key, candidates, scorer=OSA.distance, score_cutoff=2, limit=8)
        found = {
            entries[other].name: (entries[other], typo)
            for other, distance, _ in near
            if distance == near[0][1] and (typo := self._typo_kind(key, other, distance))
        }
        return found.popitem()[1] if len(found) == 1 else None

    def correct_staple(self, key: str) -> tuple[IndexEntry, str] | None:
        """Return the one very frequent word that is an edit away from a key, or two if it is long."""
        most = 2 if len(key) >= _MIN_LENGTH_FOR_WRONG_LETTER else 1
        near = process.extract(key, _STAPLES, scorer=OSA.distance, score_cutoff=most) if len(key) > 3 else []
        entries = [self._index.get(word) for word, _, _ in near if _initial(word) == _initial(key)]
        found = {entry.name: entry for entry in entries if entry}
        return (found.popitem()[1], "close to a very frequent word") if len(found) == 1 else None

    def _typo_kind(self, key: str, other: str, distance: float) -> str | None:
        written, meant = _sound(key), _sound(other)
        if written == meant:
            return SAME_SOUND
        if distance > 1:
            is_near = len(written) != len(meant) or sorted(written) == sorted(meant)
            is_long = min(len(key), len(other)) >= _MIN_LENGTH_FOR_WRONG_LETTER
            return (
                "sounds nearly the same"
                if is_near and is_long and OSA.distance(written, meant) == 1
                else None
            )
        if sorted(key) == sorted(other):
            return "two letters swapped"
        if len(key) != len(other):
            is_long = len(other.rstrip("ns")) >= _MIN_LENGTH_FOR_MISSING_LETTER
            return "one letter missing or added" if is_long else None
        letters = next(frozenset(pair) for pair in zip(key, other, strict=True) if pair[0] != pair[1])
        length = self._length_of_differing_part(key, other)
        if letters in _SIMILAR and len(key) >= _MIN_LENGTH_FOR_SIMILAR_LETTER and length >= _MIN_LENGTH:
            return "a similar letter"
        return "one wrong letter" if length >= _MIN_LENGTH_FOR_WRONG_LETTER else None

    def _length_of_differing_part(self, key: str, other: str) -> int:
        """Return the length of the part in which two compounds differ: Birken, for Birkensaft."""
        shared_start = Prefix.similarity(key, other)
        shared_end = Postfix.similarity(key, other)
        end = next((n for n in range(shared_end, 2, -1) if self._index.get(other[-n:])), 0)
        start = next((n for n in range(shared_start, 2, -1) if self._index.get(other[:n])), 0)
        return len(other) - max(start, end)

    def _find_candidates(self, initial: str, length: int) -> list[str]:
        by_length = self._keys_by_length[initial]
        return [key for near in range(length - 2, length + 3) for key in by_length[near]]

    @cached_property
    def _keys_by_length(self) -> dict[str, dict[int, list[str]]]:
        keys: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for initial, entries in self._keys_by_initial.items():
            for key in entries:
                keys[initial][len(key)].append(key)
        return keys

    @cached_property
    def _keys_by_initial(self) -> dict[str, dict[str, IndexEntry]]:
        keys: dict[str, dict[str, IndexEntry]] = defaultdict(dict)
        for key, entry in self._index.entries.items():
            if entry.product and key.isalpha():
                bucket = keys[_initial(key)]
                bucket[key] = entry
                for plural in likely_plurals(key):
                    bucket.setdefault(plural, entry)
        return keys
