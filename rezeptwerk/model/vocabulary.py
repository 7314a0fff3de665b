"""Ingredient names and text as ids. Both vocabularies are fitted on the training split alone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from rezeptwerk.model.recipes import Recipe
from rezeptwerk.schemas.files import read_document, write_document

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
    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self._ids = {name: number for number, name in enumerate(names, FIRST_NAME)}

    @classmethod
    def load(cls, path: Path) -> "IngredientVocabulary":
        return cls(read_document(path, format_version=VOCABULARY_FORMAT)["names"])

    def save(self, path: Path) -> None:
        write_document(path, {"names": self.names}, format_version=VOCABULARY_FORMAT)

    def __len__(self) -> int:
        return FIRST_NAME + len(self.names)

    def encode(self, names: Iterable[str]) -> list[int]:
        """The ids of the known names, each once."""
        return [self._ids[name] for name in dict.fromkeys(names) if name in self._ids]

    def decode(self, ids: Iterable[int]) -> list[str]:
        return [self.names[number - FIRST_NAME] for number in ids if number >= FIRST_NAME]


class TextVocabulary:
    """Byte-level BPE, so that any text can be written, whatever the training split held."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        # A recipe that says "<end>" means the five characters.
        tokenizer.encode_special_tokens = True

    @classmethod
    def fit(cls, recipes: Iterable[Recipe], size: int) -> "TextVocabulary":
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
        tokenizer.decoder = decoders.ByteLevel()
        trainer = trainers.BpeTrainer(
            vocab_size=size,
            min_frequency=2,
            special_tokens=SPECIAL_TOKENS,
            initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
            show_progress=False,
        )
        texts = (text for recipe in recipes for text in (recipe.title, recipe.instructions))
        tokenizer.train_from_iterator(texts, trainer)
        return cls(tokenizer)

    @classmethod
    def load(cls, path: Path) -> "TextVocabulary":
        return cls(Tokenizer.from_buffer(path.read_bytes()))

    def save(self, path: Path) -> None:
        path.write_text(self._tokenizer.to_str(), encoding="utf-8")

    def __len__(self) -> int:
        return int(self._tokenizer.get_vocab_size())

    def encode(self, title: str, instructions: str) -> list[int]:
        title_ids = self._tokenizer.encode(title).ids[:MAX_TITLE_TOKENS]
        return [START, *title_ids, END_OF_TITLE, *self._tokenizer.encode(instructions).ids, END]

    def decode(self, ids: Sequence[int]) -> tuple[str, str]:
        """The title and the instructions."""
        cut = ids.index(END_OF_TITLE)
        return self._tokenizer.decode(ids[:cut]).strip(), self._tokenizer.decode(ids[cut:]).strip()
