"""Turns recipes into the token sequences that the writer learns, and its sequences back into recipes.

    <hint> Mehl Apfel <title> Apfelkuchen <list> 200 g Butter ⏎ 4 Ei <steps> Die Butter … ⏎ … <end>

The part before `<title>` is the prompt. After `<hint>` the names are guesses, and after `<exact>` they are
the recipe's own.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from rezeptwerk.common.files import read_document, write_document
from rezeptwerk.model.data.dishes import essential_foods, title_nouns
from rezeptwerk.model.data.recipes import Line, Recipe
from rezeptwerk.model.data.vocabulary import END, END_OF_TITLE, SPECIAL_TOKENS, TextVocabulary

WORDS_FORMAT = 1
LIST = END_OF_TITLE
WRITER_TOKENS = [*SPECIAL_TOKENS, "<hint>", "<exact>", "<title>", "<steps>"]
HINT, EXACT, TITLE, STEPS = range(len(SPECIAL_TOKENS), len(WRITER_TOKENS))
# With the blank, a word has the same tokens at the start of a line as within one.
LINE_BREAK = "\n "
MAX_FITTED_RECIPES = 100_000
# A word of one recipe alone is often a typo or a name, which a run must not keep.
MIN_RECIPES_OF_WORD = 2
MIN_PART_LETTERS = 5
_WORD = re.compile(r"[^\W\d_]+")
_AMOUNT = re.compile(r"\d+(,\d+)?")


class RecipeTokenizer:
    """The BPE, with the units, words and dishes of the training recipes, by which drafts are checked."""

    def __init__(
        self, text: TextVocabulary, units: Iterable[str], words: Iterable[str], dishes: dict[str, list[str]]
    ) -> None:
        self.text, self.units, self.words, self.dishes = text, frozenset(units), frozenset(words), dishes

    @classmethod
    def fit(cls, recipes: Sequence[Recipe], size: int) -> "RecipeTokenizer":
        """Learn a BPE of at most `size` tokens, the units and the words from training recipes."""
        sample = recipes[:: 1 + len(recipes) // MAX_FITTED_RECIPES]
        text = TextVocabulary.fit((part for each in sample for part in _parts(each)), size, WRITER_TOKENS)
        counts = Counter(word for recipe in sample for word in _words(recipe))
        units = {line.unit for recipe in recipes for line in recipe.lines if line.unit}
        words = (word for word, count in counts.items() if count >= MIN_RECIPES_OF_WORD)
        return cls(text, units, words, essential_foods(sample))

    @classmethod
    def load(cls, text: TextVocabulary, path: Path) -> "RecipeTokenizer":
        document = read_document(path, format_version=WORDS_FORMAT)
        return cls(text, document["units"], document["words"], document["dishes"])

    def save_words(self, path: Path) -> None:
        document = {"units": sorted(self.units), "words": sorted(self.words), "dishes": self.dishes}
        write_document(path, document, format_version=WORDS_FORMAT)

    def made_up_words(self, recipe: Recipe) -> list[str]:
        """List the words that no training recipe has, apart from compounds of two that they do have."""
        return sorted(word for word in _words(recipe) - self.words if not self._is_compound(word))

    def knows_dish(self, title: str) -> bool:
        """Tell whether enough training recipes have the first noun of a title."""
        return any(noun in self.dishes for noun in title_nouns(title)[:1])

    def essential_foods(self, title: str) -> list[str]:
        """List the foods that most training recipes of the title's dishes have."""
        return list(dict.fromkeys(food for noun in title_nouns(title) for food in self.dishes.get(noun, ())))

    def _is_compound(self, word: str) -> bool:
        cuts = range(MIN_PART_LETTERS, len(word) - MIN_PART_LETTERS + 1)
        return any(word[:cut] != word[cut:] and self.words >= {word[:cut], word[cut:]} for cut in cuts)

    def prompt(self, names: Iterable[str], *, is_exact: bool) -> list[int]:
        return [EXACT if is_exact else HINT, *(token for name in names for token in self.text.encode(name))]

    def encode(self, recipes: Sequence[Recipe]) -> list[list[int]]:
        """Give each recipe's tokens from `<title>` to `<end>`."""
        parts = iter(self.text.encode_all([part for recipe in recipes for part in _parts(recipe)]))
        return [[TITLE, *next(parts), LIST, *next(parts), STEPS, *next(parts), END] for _ in recipes]

    def decode(self, ids: Sequence[int]) -> Recipe:
        """Read the tokens after `<title>`. A part that they do not reach is empty."""
        list_start, steps_start = (ids.index(mark) if mark in ids else len(ids) for mark in (LIST, STEPS))
        title, lines, steps = (
            [line.strip() for line in self.text.decode(part).splitlines() if line.strip()]
            for part in (ids[:list_start], ids[list_start:steps_start], ids[steps_start:])
        )
        foods = [self._read_line(line) for line in lines]
        names = list(dict.fromkeys(food.name for food in foods))
        return Recipe(" ".join(title), names, "\n".join(steps), foods, steps)

    def _read_line(self, line: str) -> Line:
        words = line.split()
        amount = float(words.pop(0).replace(",", ".")) if words[1:] and _AMOUNT.fullmatch(words[0]) else None
        unit = words.pop(0) if words[1:] and words[0] in self.units else None
        return Line(amount, unit, " ".join(words))


def _words(recipe: Recipe) -> set[str]:
    return set(_WORD.findall(" ".join(_parts(recipe)).lower()))


def _parts(recipe: Recipe) -> tuple[str, str, str]:
    return recipe.title, LINE_BREAK.join(map(str, recipe.lines)), LINE_BREAK.join(recipe.steps)
