"""Turns ingredient names and text into ids. Both vocabularies are fitted on the training split alone."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NoReturn

import numpy as np
from scipy import sparse
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import read_document, write_document
from rezeptwerk.model.data.recipes import Recipe

VOCABULARY_FORMAT = 1

# The first three ids mean the same in both vocabularies.
PAD, START, END = 0, 1, 2
FIRST_NAME = END_OF_TITLE = 3
SPECIAL_TOKENS = ["<pad>", "<start>", "<end>", "<end-of-title>"]
MAX_TITLE_TOKENS = 32


def names_by_frequency(recipes: Iterable[Recipe]) -> list[str]:
    counts = Counter(name for recipe in recipes for name in set(recipe.ingredients))
    return sorted(counts, key=lambda name: (-counts[name], name))


class IngredientVocabulary:
    def __init__(self, names: Sequence[str], aliases: Mapping[str, Sequence[str]]) -> None:
        self.names = list(names)
        self.aliases = {name: list(aliases[name]) for name in names if name in aliases}
        self._ids = {name: number for number, name in enumerate(names, FIRST_NAME)}

    @classmethod
    def load(cls, path: Path) -> "IngredientVocabulary":
        document = read_document(path, format_version=VOCABULARY_FORMAT)
        return cls(document["names"], document["aliases"])

    def save(self, path: Path) -> None:
        write_document(path, {"names": self.names, "aliases": self.aliases}, format_version=VOCABULARY_FORMAT)

    def __len__(self) -> int:
        return FIRST_NAME + len(self.names)

    def encode(self, names: Iterable[str]) -> list[int]:
        """Give the ids of the known names, each once."""
        return [self._ids[name] for name in dict.fromkeys(names) if name in self._ids]

    def matrix(self, lists: Iterable[Iterable[str]]) -> sparse.csr_array:
        """Give a row for each list, which is true at the ids of its known names."""
        rows = [sorted(self.encode(names)) for names in lists]
        ids = np.fromiter(chain.from_iterable(rows), np.int32)
        starts = np.cumsum([0, *map(len, rows)])
        return sparse.csr_array((np.ones(len(ids), bool), ids, starts), shape=(len(rows), len(self)))

    def decode(self, ids: Iterable[int]) -> list[str]:
        return [self.names[number - FIRST_NAME] for number in ids if number >= FIRST_NAME]

    def find(self, text: str) -> str | None:
        """Give the name that a text spells, in any case or by an alias."""
        return self._spellings.get(_folded(text))

    def refuse(self, text: str) -> NoReturn:
        close = difflib.get_close_matches(_folded(text), self._spellings)
        similar = dict.fromkeys(self._spellings[key] for key in close)
        advice = f"Did you mean {' or '.join(similar)}?" if similar else "Leave it out."
        raise InputError(f"This run knows no ingredient {text!r}. {advice}")

    @cached_property
    def _spellings(self) -> dict[str, str]:
        aliases = {_folded(alias): name for name, aliases in self.aliases.items() for alias in aliases}
        return aliases | {_folded(name): name for name in self.names}


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


class TextVocabulary:
    """Byte-level BPE, so that any text can be written, whatever the training split held."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        # A recipe that says "<end>" means the five characters.
        tokenizer.encode_special_tokens = True

    @classmethod
    def fit(
        cls, texts: Iterable[str], size: int, special: Sequence[str] = SPECIAL_TOKENS
    ) -> "TextVocabulary":
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
        tokenizer.decoder = decoders.ByteLevel()
        trainer = trainers.BpeTrainer(
            vocab_size=size,
            min_frequency=2,
            special_tokens=list(special),
            initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
            show_progress=False,
        )
        tokenizer.train_from_iterator(texts, trainer)
        return cls(tokenizer)

    @classmethod
    def load(cls, path: Path) -> "TextVocabulary":
        return cls(Tokenizer.from_buffer(path.read_bytes()))

    def save(self, path: Path) -> None:
        path.write_text(self._tokenizer.to_str(), encoding="utf-8")

    def __len__(self) -> int:
        return int(self._tokenizer.get_vocab_size())

    def encode(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text).ids
        return ids

    def encode_all(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]

    def decode(self, ids: Sequence[int]) -> str:
        """Give the text of these ids, without the special tokens."""
        return str(self._tokenizer.decode(ids))
