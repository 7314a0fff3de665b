"""Compares a recipe's title, list and steps with each other, and says what keeps it from being cooked."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rezeptwerk.cleaning.cookable.groups import GROUPS, is_in, title_has
from rezeptwerk.cleaning.cookable.method import follow_food, missing_actions, not_heated
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.step_links import Fit, Noun, step_linker
from rezeptwerk.cleaning.nutrition import forms
from rezeptwerk.cleaning.nutrition.foods import FoodTable
from rezeptwerk.cleaning.nutrition.grams import weigh
from rezeptwerk.cleaning.text.sentences import split_sentences

Line = tuple[float | None, str | None, str]
"""Amount, unit and name."""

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
MIN_MOISTURE, MIN_MOISTURE_WITH_YEAST = 0.3, 0.45
# Less of a food may be forgotten without harm.
MIN_MAIN_GRAMS = 40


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
        dish = _END_OF_DISH.split(title)[0]
        sentences = [sentence for step in steps for sentence in split_sentences(step)]
        problems = [
            *self._missing_from_list(title, dish, names, sentences),
            *(
                f"No step uses {food.name}."
                for food, used in zip(foods, links, strict=True)
                if not used and not is_in(food, "unsaid")
            ),
            *not_heated(title, foods, links, steps),
            *self._method_problems(dish, lines, sentences),
            *missing_actions(dish, steps),
            *self._amount_problems(title, lines, foods),
            *_repeats(title, lines, steps),
        ]
        return list(dict.fromkeys(problems))

    def lacking(self, foods: Sequence[str], lines: Sequence[Line]) -> list[str]:
        """Give those of the foods for which the list has nothing like them."""
        names = [name for *_, name in lines]
        wanted = (food for food in foods if not is_in(self.linker.noun(food), "replaceable"))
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

    def _missing_from_list(
        self, title: str, dish: str, names: Sequence[str], sentences: Sequence[str]
    ) -> Iterator[str]:
        linker = self.linker
        bases = [base for base in ("flour", "water") if any(is_in(linker.noun(name), base) for name in names)]
        made = ["result", *(f"made of {base}" for base in bases)]

        def is_made(noun: Noun) -> bool:
            return (
                not noun.product
                or noun.name in GROUPS["result by name"]
                or any(is_in(noun, group) for group in made)
            )

        def is_lacking(word: str) -> bool:
            return not is_made(linker.noun(word)) and not linker.named_by(word, names)

        in_title = {word: linker.noun(word) for word in linker.words(dish)}
        for word, noun in in_title.items():
            is_listed = any(linker.fit(word, name) == Fit.SAME for name in names)
            for food in [] if is_listed else [word, *sorted(noun.starts)]:
                if is_lacking(food) or (food != word and self._is_other_animal(food, names)):
                    yield f"The title names {food}, which the list lacks."
        needed = (
            each for each in sentences if not _SUGGESTION.search(each) and not _SERVED_WITH.search(each)
        )
        for word in dict.fromkeys(word for sentence in needed for word in linker.words(sentence)):
            if (
                word.lower() not in title.lower()
                and not is_in(linker.noun(word), "at hand")
                and is_lacking(word)
            ):
                yield f"The steps need {word}, which the list lacks."

    def _is_other_animal(self, word: str, names: Sequence[str]) -> bool:
        """Tell whether a word names meat or fish, and the list has only something like it: `Fischsauce`."""
        linker = self.linker
        return (
            is_in(linker.noun(word), "animal")
            and not is_in(linker.noun(word), "result")
            and not any(is_in(linker.noun(n), "animal") and linker.fit(word, n) > Fit.AKIN for n in names)
        )

    def _method_problems(self, dish: str, lines: Sequence[Line], sentences: Sequence[str]) -> Iterator[str]:
        linker = self.linker
        in_title = [linker.noun(word) for word in linker.words(dish)]
        for name, count in Counter(name for *_, name in lines).items():
            food, grams = linker.noun(name), sum(self.grams(line) or 0 for line in lines if line[2] == name)
            named = sum(food.name in {noun.name, *noun.starts} for noun in in_title)
            if named > 1:
                yield f"The title names {name} twice."
            if (named and not is_in(food, "unsaid")) or (grams >= MIN_MAIN_GRAMS and is_in(food, "main")):
                yield from follow_food(linker, name, count, sentences, is_in_title=named > 0)

    def _amount_problems(self, title: str, lines: Sequence[Line], foods: Sequence[Noun]) -> Iterator[str]:
        if sum(amount is not None for amount, *_ in lines) < MIN_SHARE_WITH_AMOUNT * len(lines):
            yield "Most lines have no amount."
            return
        weights = [self.grams(line) or 0 for line in lines]
        total = sum(weights)
        # A share says nothing if the bulk may be in a line without a weight, or the dish is a seasoning.
        has_shares = not title_has(title, "seasoning dish") and all(
            grams or not is_in(food, "bulk") for food, grams in zip(foods, weights, strict=True)
        )
        for food, grams in zip(foods, weights, strict=True):
            is_too_much = has_shares and any(
                is_in(food, group) and grams > max(share * total, least)
                for group, (share, least) in MAX_SHARES.items()
            )
            if is_too_much or grams > MAX_LINE_GRAMS:
                yield f"There is too much {food.name}."
        flour, dry = (
            sum(grams for food, grams in zip(foods, weights, strict=True) if is_in(food, group))
            for group in ("baking flour", "dry")
        )
        least = MIN_MOISTURE_WITH_YEAST if any("Hefe" in food.kinds for food in foods) else MIN_MOISTURE
        if has_shares and total - dry < least * flour:
            yield "There is too little liquid or fat for the flour."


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
