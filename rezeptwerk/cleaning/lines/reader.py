"""Reads an ingredient line into the foods that it names, with a reason for every decision."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from rezeptwerk.cleaning.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.lexicon.descriptors import PREPARATIONS
from rezeptwerk.cleaning.lexicon.match import Match, Step, match_by, match_of
from rezeptwerk.cleaning.lexicon.spelling import fold, skeleton
from rezeptwerk.cleaning.lexicon.wordlists import read_groups
from rezeptwerk.cleaning.lines.clauses import Segment, split_segments
from rezeptwerk.cleaning.lines.ellipsis import complete
from rezeptwerk.cleaning.lines.grammar import Item, Walk
from rezeptwerk.cleaning.lines.narrowing import Narrower
from rezeptwerk.cleaning.lines.phrases import PhraseReader
from rezeptwerk.cleaning.lines.quantity import Quantity, split_quantity, tidy

__all__ = ["LineReader", "Mention", "Step"]

_HEADING = re.compile(r"[#=*_~-]{2}|#|[^0-9]*:$")
_LATE_AMOUNT = re.compile(r"(?<![^ ])(?<!à )(?<!je )(?<!für )[0-9½¼¾⅓⅔⅛]", re.IGNORECASE)
_UNIT_HINTS = {
    (skeleton(fold(hint.partition(" = ")[0])), unit): fold(hint.partition(" = ")[2])
    for hint, units in read_groups("unit_hints").items()
    for unit in units
}
_HINTED = {word for word, _ in _UNIT_HINTS}
_NO_QUANTITY = Quantity(None, None, None, "")


@dataclass(frozen=True, slots=True)
class Mention:
    """A food of a line. `known` says whether `name` is a product of the lexicon or of the overrides."""

    name: str
    known: bool
    amount: float | None
    amount_max: float | None
    unit: str | None
    note: str | None
    alternatives: tuple[str, ...]
    steps: tuple[Step, ...]


class _Food(NamedTuple):
    """What the text after the quantity says of one food. `hint` is set if the unit may change its name."""

    match: Match
    quantity: Quantity = _NO_QUANTITY
    note: str | None = None
    alternatives: tuple[str, ...] = ()
    hint: str | None = None


class LineReader:
    def __init__(self, lexicon: Lexicon) -> None:
        self._matcher = lexicon.matcher
        self._phrases = PhraseReader(lexicon.matcher)
        self._narrower = Narrower(lexicon)
        self._foods = lru_cache(maxsize=1 << 15)(self._read_foods)

    def read(self, line: str) -> list[Mention]:
        """The foods of a line, in its order. A heading, a tool or an advert has none."""
        quantity = split_quantity(line)
        if quantity.rest != line and (quantity.amount is None or quantity.unit is None):
            text = tidy(line)
            if fold(text) in self._matcher.index.entries:  # "Vier Gewürze" and "Blatt Spinat" are names
                quantity = Quantity(None, None, None, text)
        if quantity.amount is None and _HEADING.match(line.strip()[:1000]):
            return []
        foods = self._foods(quantity.rest)
        first_steps: tuple[Step, ...] = ()
        if quantity.rest != line:
            first_steps = (Step("quantity", line, quantity.rest, _describe(quantity)),)
        mentions = []
        for food in foods:
            leads = not mentions and (quantity.amount is not None or quantity.unit is not None)
            mentions.append(self._mention(food, quantity if leads else food.quantity, first_steps, foods))
        return mentions

    def _mention(
        self, food: _Food, quantity: Quantity, first_steps: tuple[Step, ...], foods: tuple[_Food, ...]
    ) -> Mention:
        match = self._by_unit(food, quantity.unit, foods) if food.hint else food.match
        return Mention(
            match.name,
            match.product is not None,
            quantity.amount,
            quantity.amount_max,
            quantity.unit,
            food.note,
            food.alternatives,
            first_steps + match.steps,
        )

    def _by_unit(self, food: _Food, unit: str | None, foods: tuple[_Food, ...]) -> Match:
        """A teaspoon of "Paprika" is the powder, and so is one that is listed with salt."""
        evidence = f"measured in {unit}"
        if unit is None and any(other.match.name == "Salz" for other in foods):
            unit, evidence = "Prise", "listed with salt"
        key = _UNIT_HINTS.get((food.hint or "", unit or ""))
        entry = self._matcher.index.get(key) if key else None
        if not entry or not entry.product or any(step.rule == "override" for step in food.match.steps):
            return food.match
        return match_by("unit", food.match.name, entry, evidence).after(*food.match.steps)

    def _read_foods(self, text: str) -> tuple[_Food, ...]:
        key = fold(text)
        entry = self._matcher.index.entries.get(key)
        if entry and ("," not in text or "," in entry.spelling):
            hint = skeleton(key) if skeleton(key) in _HINTED else None
            return (_Food(match_of(text, entry), hint=hint),) if entry.is_food else ()
        completed = complete(text, self._matcher)
        segments = self._without_label(split_segments(completed))
        foods: dict[str, _Food] = {}
        for item in Walk(self._phrases, self._narrower, segments).items():
            food = self._finish(item)
            if completed != text:
                step = Step("ellipsis", text, " ".join(completed.split()), "a half word is completed")
                food = food._replace(match=food.match.after(step))
            if food.match.is_food:
                foods.setdefault(food.match.name, food)
        return tuple(foods.values())

    def _without_label(self, segments: list[Segment]) -> list[Segment]:
        """Drops the label of "Füllung: 100 g Mohn", but not the food of "Fischfilet: Dorsch oder Wels"."""
        for at, segment in enumerate(segments[:3]):
            if at and segment.opener == ":" and not segment.depth and not segments[0].clauses[1:]:
                label = (
                    self._phrases.read(segments[0].text).food if not segments[0].clauses[0].marker else None
                )
                first = self._phrases.read(segment.clauses[0].text).food
                is_food = label and label.product and not self._narrower.is_vague(label)
                if first and first.product and (not is_food or segment.text[0].isdigit()):
                    return segments[at:]
        return segments

    def _finish(self, item: Item) -> _Food:
        match, used = self._narrow_by_adjectives(item)
        notes = [note for note in item.notes if note and note not in used]
        others = (self._narrow_by_adjectives(other)[0] for other in item.alternatives)
        alternatives = dict.fromkeys(
            other.name for other in others if other.is_food and other.name != match.name
        )
        hint = skeleton(item.noun) if match is item.food else None
        if hint not in _HINTED or any(word.stem in PREPARATIONS for word in item.adjectives):
            hint = None
        note = ", ".join(notes) or None
        return _Food(match, item.quantity or _late_quantity(notes), note, tuple(alternatives), hint)

    def _narrow_by_adjectives(self, item: Item) -> tuple[Match, list[str]]:
        if not item.adjectives or not item.food.is_food:
            return item.food, []
        match, used = self._narrower.by_adjectives(item.food, item.noun, item.adjectives)
        return match, [word.text for word in used]


def _late_quantity(notes: list[str]) -> Quantity:
    """The amount of "Mehl 200 g" or "Eier (3)"."""
    for note in notes:
        if match := _LATE_AMOUNT.search(note):
            quantity = split_quantity(note[match.start() :])
            if quantity.amount is not None and not quantity.rest and (quantity.unit or not match.start()):
                return quantity
    return _NO_QUANTITY


def _describe(quantity: Quantity) -> str:
    if quantity.amount is None and quantity.unit is None:
        return "no amount"
    numbers = "-".join(
        [f"{number:g}" for number in (quantity.amount, quantity.amount_max) if number is not None]
    )
    return f"{numbers} {quantity.unit or ''}".strip()
