"""Checks whether a recipe can be cooked as it stands. The model's drafts are chosen and scored by this."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import read_groups
from rezeptwerk.cleaning.ingredients.step_links import Fit, Noun, step_linker
from rezeptwerk.cleaning.nutrition import forms
from rezeptwerk.cleaning.nutrition.foods import FoodTable
from rezeptwerk.cleaning.nutrition.grams import weigh
from rezeptwerk.cleaning.text.sentences import split_sentences

Line = tuple[float | None, str | None, str]
"""Amount, unit and name."""

_GROUPS = {group: frozenset(names) for group, names in read_groups("cooking").items()}
_HEAT = re.compile(
    r"brat|koch|köchel|back(?!papier|pulver)|grill|dünst|dämpf|schmor|fritt?ier|röst(?!i)|garen|gegart|\bgar\b|ofen|"
    r"pfanne|pochier|blanchier|erhitz|sieden|anschwitz|°|\bgrad\b|räuchern|\bheiße|binden|packungs",
    re.IGNORECASE,
)
_SUGGESTION = re.compile(
    r"\b(?:dazu (?:pass|schmeck|reich|gibt|serv|ess)|pa(?:ss|ß)t|passen|schmeckt|beilage|tipp|kann|können|"
    r"wer |statt|anstatt|alternativ|evtl|eventuell|belieben|ohne|variante|geeignet|eignet|z\. ?b|oder)",
    re.IGNORECASE,
)
_SERVED_WITH = re.compile(r"\b(?:mit|zu|dazu)\b.*\b(?:servieren|reichen|genießen|essen)\b", re.IGNORECASE)
_END_OF_DISH = re.compile(r"\b(?:ohne|für|zu[mr]?|statt|à la|nach)\b")
_WORD = re.compile(r"[^\W\d_]+")
_SAID_TWICE = re.compile(
    r"\b(?!Piri|Agar)([A-ZÄÖÜ]\w+)(?:[ -]| und (?:de[nmr] |die |das )?|, (?:[\w-]+(?:,| und) ){0,4})\1\b(?!-)"
)
MAX_LINES_OF_FOOD = 3
REPEATED_WORDS = 8
MIN_SHARE_WITH_AMOUNT = 0.3
MAX_LINE_GRAMS = 6000
# A food of one of these groups is too much if it has over this share of the dish, and over these grams.
MAX_SHARES = {"salt": (0.025, 18), "strong": (0.06, 35), "seasoning": (0.2, 120)}
# Liquids, eggs and fat, for each gram of flour.
MIN_MOISTURE = 0.3


class RecipeChecks:
    def __init__(self, lexicon: Lexicon) -> None:
        self.linker = step_linker(lexicon)
        self._foods = FoodTable(lexicon)

    def problems(self, title: str, lines: Sequence[Line], steps: Sequence[str]) -> list[str]:
        """Say what keeps a recipe from being cooked, in a sentence each."""
        if not title or len(lines) < 2 or not steps:
            return ["It lacks a title, a list or steps."]
        names = [name for *_, name in lines]
        foods, links = [self.linker.noun(name) for name in names], self.linker.link(names, steps)
        return [
            *self._missing_from_list(title, names, steps),
            *(
                f"No step uses {food.name}."
                for food, used in zip(foods, links, strict=True)
                if not used and not _is(food, "unsaid")
            ),
            *_not_heated(title, foods, links, steps),
            *self._amount_problems(title, lines, foods),
            *_repeats(title, lines, steps),
        ]

    def lacking(self, foods: Sequence[str], lines: Sequence[Line]) -> list[str]:
        """Give those of the foods for which the list has nothing like them."""
        names = [name for *_, name in lines]
        wanted = (food for food in foods if not _is(self.linker.noun(food), "replaceable"))
        return [food for food in wanted if not self.linker.named_by(food, names)]

    def grams(self, line: Line) -> float | None:
        amount, unit, name = line
        weighed = forms.Line(name, amount, unit=unit)
        return weigh(weighed, forms.find_form(weighed, self._foods)).grams if amount else None

    def has(self, name: str, lines: Sequence[Line], steps: Sequence[str] = ()) -> bool:
        """Tell whether the list has this food or a kind of it, or one of the given steps names it."""
        wanted = self.linker.noun(name).name
        listed = (self.linker.noun(line[2]) for line in lines)
        said = (self.linker.noun(word).name for step in steps for word in self.linker.words(step))
        return any(wanted == food.name or wanted in food.wider for food in listed) or wanted in said

    def _missing_from_list(self, title: str, names: Sequence[str], steps: Sequence[str]) -> Iterator[str]:
        linker = self.linker
        bases = [base for base in ("flour", "water") if any(_is(linker.noun(name), base) for name in names)]
        made = ["result", *(f"made of {base}" for base in bases)]

        def is_made(noun: Noun) -> bool:
            return (
                not noun.product
                or noun.name in _GROUPS["result by name"]
                or any(_is(noun, group) for group in made)
            )

        def is_lacking(word: str) -> bool:
            return not is_made(linker.noun(word)) and not linker.named_by(word, names)

        in_title = {word: linker.noun(word) for word in linker.words(_END_OF_DISH.split(title)[0])}
        for word, noun in in_title.items():
            is_listed = any(linker.fit(word, name) == Fit.SAME for name in names)
            for food in [] if is_listed else [word, *sorted(noun.starts)]:
                if is_lacking(food):
                    yield f"The title names {food}, which the list lacks."
        sentences = (sentence for step in steps for sentence in split_sentences(step))
        needed = (
            each for each in sentences if not _SUGGESTION.search(each) and not _SERVED_WITH.search(each)
        )
        for word in dict.fromkeys(word for sentence in needed for word in linker.words(sentence)):
            if (
                word.lower() not in title.lower()
                and not _is(linker.noun(word), "at hand")
                and is_lacking(word)
            ):
                yield f"The steps need {word}, which the list lacks."

    def _amount_problems(self, title: str, lines: Sequence[Line], foods: Sequence[Noun]) -> Iterator[str]:
        if sum(amount is not None for amount, *_ in lines) < MIN_SHARE_WITH_AMOUNT * len(lines):
            yield "Most lines have no amount."
            return
        weights = [self.grams(line) or 0 for line in lines]
        total = sum(weights)
        # A share says nothing if the bulk may be in a line without a weight, or the dish is a seasoning.
        has_shares = not _title_has(title, "seasoning dish") and all(
            grams or not _is(food, "bulk") for food, grams in zip(foods, weights, strict=True)
        )
        for food, grams in zip(foods, weights, strict=True):
            is_too_much = has_shares and any(
                _is(food, group) and grams > max(share * total, least)
                for group, (share, least) in MAX_SHARES.items()
            )
            if is_too_much or grams > MAX_LINE_GRAMS:
                yield f"There is too much {food.name}."
        flour, dry = (
            sum(grams for food, grams in zip(foods, weights, strict=True) if _is(food, group))
            for group in ("baking flour", "dry")
        )
        if has_shares and total - dry < MIN_MOISTURE * flour:
            yield "There is too little liquid or fat for the flour."


def _is(food: Noun, group: str) -> bool:
    """Tell whether a group of `words/cooking.txt` has the food, a wider one or its category."""
    return not food.kinds.isdisjoint(_GROUPS[group]) and food.kinds.isdisjoint(
        _GROUPS.get(f"not {group}", ())
    )


def _title_has(title: str, group: str) -> bool:
    return any(word.lower() in title.lower() for word in _GROUPS[group])


def _not_heated(
    title: str, foods: Sequence[Noun], links: Sequence[Sequence[int]], steps: Sequence[str]
) -> Iterator[str]:
    last_heat = max((number for number, step in enumerate(steps) if _HEAT.search(step)), default=-1)
    if not _title_has(title, "raw dish"):
        for food, used in zip(foods, links, strict=True):
            if used and used[0] > last_heat and _is(food, "to heat"):
                yield f"{food.name} is never heated."


def _repeats(title: str, lines: Sequence[Line], steps: Sequence[str]) -> Iterator[str]:
    text = " ".join(steps)
    names = [name for *_, name in lines]
    for name, count in Counter(names).items():
        # A cake may well need sugar for three of its parts.
        if count > MAX_LINES_OF_FOOD or (name, name) in pairwise(names):
            yield f"The list repeats {name}."
    if twice := _SAID_TWICE.search(f"{title}. {text}"):
        yield f"It says {twice[1]} twice in a row."
    words = _WORD.findall(text.lower())
    runs = Counter(zip(*(words[shift:] for shift in range(REPEATED_WORDS)), strict=False))
    if runs and max(runs.values()) > 1:
        yield f"It repeats “{' '.join(runs.most_common(1)[0][0])}”."
