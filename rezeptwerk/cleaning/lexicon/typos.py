"""Mends a misspelt name, and leaves alone what could be another food."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import combinations, pairwise
from os.path import commonprefix

from rapidfuzz import process
from rapidfuzz.distance import OSA

from rezeptwerk.cleaning.lexicon.index import Entry, Index

# Short words lie too close together (Bier and Eier, Mett and Fett): a slip is mended in longer ones only.
_MIN_LENGTH = 5
_MIN_LENGTH_FOR_MISSING_LETTER = 6
_MIN_LENGTH_FOR_SIMILAR_LETTER = 7
_MIN_LENGTH_FOR_WRONG_LETTER = 8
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
_SOUNDS |= {"ch": "ch", "c": "k", "y": "i", "j": "i", "w": "v"}
_SOUND = re.compile("|".join(_SOUNDS))
_DOUBLE = re.compile(r"(.)\1+")


def _sound(key: str) -> str:
    return _DOUBLE.sub(r"\1", _SOUND.sub(lambda letters: _SOUNDS[letters[0]], key))


class Typos:
    def __init__(self, index: Index) -> None:
        self._index = index

    def mend(self, key: str) -> tuple[Entry, str] | None:
        """The one product that a key is a slip away from, and the kind of slip."""
        if len(key) < _MIN_LENGTH:
            return None
        candidates = self._keys_by_initial.get(_sound(key[:2])[0], {})
        near = process.extract(key, candidates.keys(), scorer=OSA.distance, score_cutoff=2, limit=8)
        found = {
            candidates[other].name: (candidates[other], slip)
            for other, distance, _ in near
            if distance == near[0][1] and (slip := self._slip(key, other, distance))
        }
        return found.popitem()[1] if len(found) == 1 else None

    def _slip(self, key: str, other: str, distance: float) -> str | None:
        if _sound(key) == _sound(other):
            return "sounds the same"
        if distance > 1:
            return None
        if sorted(key) == sorted(other):
            return "two letters swapped"
        if len(key) != len(other):
            is_long = len(other.removesuffix("n")) >= _MIN_LENGTH_FOR_MISSING_LETTER
            return "one letter missing or added" if is_long else None
        letters = next(frozenset(pair) for pair in zip(key, other, strict=True) if pair[0] != pair[1])
        length = self._length_of_differing_part(key, other)
        if letters in _SIMILAR and len(key) >= _MIN_LENGTH_FOR_SIMILAR_LETTER and length >= _MIN_LENGTH:
            return "a similar letter"
        return "one wrong letter" if length >= _MIN_LENGTH_FOR_WRONG_LETTER else None

    def _length_of_differing_part(self, key: str, other: str) -> int:
        """Birkensaft and Birnensaft are long, but the words in which they differ are not."""
        shared_start = len(commonprefix([key, other]))
        shared_end = len(commonprefix([key[::-1], other[::-1]]))
        end = next((n for n in range(shared_end, 2, -1) if self._index.get(other[-n:])), 0)
        start = next((n for n in range(shared_start, 2, -1) if self._index.get(other[:n])), 0)
        return len(other) - max(start, end)

    @cached_property
    def _keys_by_initial(self) -> dict[str, dict[str, Entry]]:
        keys: dict[str, dict[str, Entry]] = defaultdict(dict)
        for key, entry in self._index.entries.items():
            if entry.product and key.isalpha():
                bucket = keys[_sound(key[:2])[0]]
                bucket[key] = entry
                if key.endswith(("e", "el")):
                    bucket.setdefault(f"{key}n", entry)
        return keys
