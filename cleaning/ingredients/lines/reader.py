"""Parses an ingredient line into the foods that it names, with a reason for every decision."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lexicon.compounds import VAGUE
from rezeptwerk.cleaning.ingredients.lexicon.descriptors import PREPARATIONS, classify
from rezeptwerk.cleaning.ingredients.lexicon.match import Match, MatchStep, match_of
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold, skeleton
from rezeptwerk.cleaning.ingredients.lines.adjectives import Adjectives
from rezeptwerk.cleaning.ingredients.lines.ambiguous import (
    AMBIGUOUS,
    MAYBE_SPICES,
    SALT,
    SPICE,
    resolve,
    seasoning_of,
)
from rezeptwerk.cleaning.ingredients.lines.clauses import ClauseReader
from rezeptwerk.cleaning.ingredients.lines.context import ParsedLine, split_links
from rezeptwerk.cleaning.ingredients.lines.ellipsis import complete
from rezeptwerk.cleaning.ingredients.lines.grammar import ClauseWalk, Item
from rezeptwerk.cleaning.ingredients.lines.implied_units import CUTS, unit_in_notes, unit_in_word
from rezeptwerk.cleaning.ingredients.lines.lists import with_commas
from rezeptwerk.cleaning.ingredients.lines.mention import Mention
from rezeptwerk.cleaning.ingredients.lines.narrowing import Narrower
from rezeptwerk.cleaning.ingredients.lines.notation import read_quantity, standard_notation, trailing_quantity
from rezeptwerk.cleaning.ingredients.lines.notes import join_notes, lost_details, own_part, without_words
from rezeptwerk.cleaning.ingredients.lines.opening import find_opening
from rezeptwerk.cleaning.ingredients.lines.phrases import PhraseReader
from rezeptwerk.cleaning.ingredients.lines.quantity import Quantity, tidy
from rezeptwerk.cleaning.ingredients.lines.remarks import (
    may_be_left_out,
    qualifiers,
    says_optional,
    with_plain_offers,
)
from rezeptwerk.cleaning.ingredients.lines.sizes import METRIC_UNITS, read_size

__all__ = ["LineReader", "MatchStep", "Mention"]

_HEADING = re.compile(
    r"#|[=*_~+-]{2}.*[=*_~+-]{2}$|\{.*\}$|[^0-9,]*[=*_~-]{3}$|[^0-9]*(?<!aus)(?<!z\.b\.):$"
    r"|zutaten [\w-]+$|d(?:er|ie|en) (?:creme|marinade|sauce|so(?:ß|ss)e|teig)$",
    re.IGNORECASE,
)
# Without a colon, these are headings if they name no food.
_SECTION = re.compile(
    r"\W*(?:(?:zutaten )?(?:für|zum|zur) [^0-9]{3,40}|au(?:ß|ss)erdem|belag|beilage|boden|deko(?:ration)?"
    r"|füll(?:e|ung)|garni(?:tur|erung)|guss|masse|sonstiges|topping|verzierung)\W*",
    re.IGNORECASE,
)
# A remark that the food follows without a colon: "zum Bestreuen Zucker", but not "zum Füllen der Paprika".
_LABEL = re.compile(
    r"^(zum \w+(?:en|ln)|(?:zur|als) (?:deko\w*|garni\w+|verzierung|beilage|einlage|topping)|bei bedarf"
    r"|nach wunsch|(?:wer|falls|wenn) (?:mag|möchte|will|vorhanden|gewünscht)|au(?:ß|ss)erdem)"
    r"[ -]+(?!(?:de[rsn]|vo[nm]|und|u\.|oder|für|zu[mr]|in|mit|auf)\b)",
    re.IGNORECASE,
)
# A tin that is only offered instead, or ruled out, does not count.
_CANNED = re.compile(
    r"(?:(?!\b(?:oder|od|o|bzw|alternativ|ersatzweise|notfalls|nicht|kein\w*)\b).)*?\b(?:dose|konserve)n?\b",
    re.IGNORECASE,
)
_COUNTED = ("vegetables", "fruit", "eggs", "bread")
_CUT_TO_LENGTH = ("vegetables", "fruit", "spices", "herbs", "condiments")
_MOST_COUNTED = 6
_SIZES = {"gr.": "groß", "Gr.": "groß", "kl": "klein"}
_LATE_AMOUNT = re.compile(r"(?<![^ ])(?<!\b[aàá] )(?<!je )(?<!für )[0-9½¼¾⅓⅔⅛]", re.IGNORECASE)
_EACH = re.compile(r"\bje(?:weils)?\b(?! nach)", re.IGNORECASE)
_MUCH_COCOA = re.compile(r"\b[6-9][0-9] ?%")
_DARK = classify("zartbitter")
_FRESH = PREPARATIONS | {"frisch", "tiefgekuehlt"}
# A recipe cannot do without these foods and categories, though it may leave their amount to the cook.
_NEEDED = {"Wasser", "Salz", "Pfeffer", "Milch", "Semmelbrösel"} | {
    *("fats", "stocks", "grains", "pasta", "meat", "poultry", "fish")
}
_NO_QUANTITY = Quantity(None, None, None, "")


class _Food(NamedTuple):
    """What the text after the quantity says of one food."""

    match: Match
    quantity: Quantity = _NO_QUANTITY
    notes: Sequence[str] = ()
    alternatives: tuple[str, ...] = ()
    is_fresh: bool = False
    is_optional: bool = False
    form: str | None = None
    """The unit or cut that is part of the written name."""


class LineReader:
    def __init__(self, lexicon: Lexicon) -> None:
        self._matcher = lexicon.matcher
        self._region = lexicon.region
        self._phrases = PhraseReader(lexicon.matcher)
        self._clauses = ClauseReader(self._phrases)
        self._narrower = Narrower(lexicon)
        self._adjectives = Adjectives(lexicon)
        self._foods = lru_cache(maxsize=1 << 16)(self._read_foods)

    def read(self, line: str) -> list[Mention]:
        """Return the foods of a line, in its order. A heading, a tool or an advert has none."""
        return list(self.parse(line).mentions)

    def parse(self, line: str) -> ParsedLine:
        """Return the foods of a line, with its heading and its ties to the lines around it."""
        written = tidy(line.replace("(s)", "").replace("(S)", ""))  # "Brie(s)" is no Bries
        text, links = split_links(written)
        text = standard_notation(text)
        quantity = read_quantity(text)
        has_amount = quantity.amount is not None
        if not has_amount and _HEADING.match(text):
            return ParsedLine((), _heading(text))
        if not (has_amount and quantity.unit) and fold(text) in self._matcher.index.entries:
            quantity = Quantity(None, None, None, text)  # "7 Up" and "Blatt Spinat" hold no quantity
        before, foods = text.removesuffix(quantity.rest), self._foods(quantity.rest)
        if not foods:
            return ParsedLine((), _heading(text)) if not has_amount and _SECTION.fullmatch(text) else links
        first = foods[0].match
        is_among_spices = len(foods) > 1 and any(seasoning_of(food.match) for food in foods)
        mentions = tuple(self._mentions(line, before, quantity, foods, SPICE if is_among_spices else None))
        by_seasoning: tuple[tuple[str, Mention], ...] = ()
        if (
            skeleton(first.key) in MAYBE_SPICES
            and len(foods) == 1
            and all(map(says_optional, foods[0].notes))
        ):
            meant = ((by, next(self._mentions(line, before, quantity, foods, by))) for by in (SPICE, SALT))
            by_seasoning = tuple([(by, food) for by, food in meant if food.name != mentions[0].name])
        ties = links.starts_with_or, links.ends_with_or, links.ends_with_and
        return ParsedLine(mentions, None, *ties, seasoning_of(first), by_seasoning)

    def _mentions(
        self, line: str, before: str, quantity: Quantity, foods: tuple[_Food, ...], neighbour: str | None
    ) -> Iterator[Mention]:
        """Yield the line's foods. `before` is the text that the quantity was read from."""
        remarks = qualifiers(before, quantity.unit)
        if quantity.unit in ("l", "g", "TL") and (
            word := _size_read_as_unit(before, quantity, foods[0].match)
        ):
            quantity, remarks = quantity._replace(unit=None), (word,)
        steps = (
            ()
            if quantity.rest == line
            else (MatchStep("quantity", line, quantity.rest, _describe(*quantity[:3])),)
        )
        is_optional = says_optional(before)
        is_for_each = len(foods) > 1 and (_EACH.search(before) or any(map(_EACH.fullmatch, foods[-1].notes)))
        for at, food in enumerate(foods):
            leads = not at or (is_for_each and food.quantity.amount is None)
            leads = leads and (quantity.amount is not None or quantity.unit is not None)
            own = quantity if leads else food.quantity
            notes = [*remarks, *food.notes] if remarks and not at else food.notes
            if food.form or (notes and not own.unit):
                own, notes = _with_implied_unit(own, food.form, notes)
            is_ambiguous = skeleton(food.match.key) in AMBIGUOUS
            match = self._resolve(food, own, neighbour) if is_ambiguous else food.match
            note = join_notes(notes) if notes else None
            size, makes_ml = read_size(note) if note and own.unit not in METRIC_UNITS else (None, None)
            optional = (is_optional or food.is_optional) and not self._only_amount_is_free(line, match, own)
            if is_optional and not leads and own.amount is not None:
                optional = may_be_left_out(line)  # "n. B. Gelatine, ca. 9 - 10 Blätter" only gives a range
            yield Mention(
                name=match.name,
                known=match.product is not None,
                amount=own.amount,
                amount_max=own.amount_max,
                unit=own.unit,
                note=note,
                alternatives=food.alternatives,
                steps=steps + match.steps,
                optional=optional,
                size=size,
                makes_ml=makes_ml,
            )

    def _only_amount_is_free(self, line: str, food: Match, quantity: Quantity) -> bool:
        """Return whether "nach Belieben" leaves the amount or kind to the cook, as with a dough's water."""
        if may_be_left_out(line):
            return False
        lineage = self._matcher.lineage(food.product) if food.product else []
        is_kind_free = quantity.amount is not None and food.key in VAGUE
        return (
            is_kind_free
            or food.name == "Butter"
            or not _NEEDED.isdisjoint([food.name, food.category, *lineage])
        )

    def _resolve(self, food: _Food, quantity: Quantity, neighbour: str | None) -> Match:
        """Let the unit, or the seasoning that the food is listed with, decide an ambiguous word."""
        unit = quantity.unit or food.quantity.unit
        is_bare = unit is None and quantity.amount is None
        clues = []
        if unit in (None, "g", "kg", "ml") and _CANNED.match(", ".join(food.notes)):
            clues.append(("Dose", "canned"))
        if neighbour and (unit or is_bare):
            clues.append((f"{unit or 'nothing'} by {neighbour}", f"listed with {neighbour}"))
        if not is_bare:
            clues.append((unit, f"measured in {unit}") if unit else ("Stück", "counted"))
        elif self._region == "ch" and food.match.key == "paprika":
            clues.append(("Prise", "the spice, in Switzerland"))
        elif not food.alternatives:
            clues.append(("nothing", "no amount is given"))
        return resolve(food.match, clues, self._matcher.index, is_fresh=food.is_fresh)

    def _read_foods(self, text: str) -> tuple[_Food, ...]:
        entry = self._matcher.index.entries.get(fold(text))
        if entry and ("," not in text or "," in entry.spelling) and "-)" not in text:
            match = match_of(text, entry)
            food = _Food(match, notes=lost_details(text, match.name), form=unit_in_word(match))
            return (food,) if entry.is_food else ()
        plain = with_plain_offers(_LABEL.sub(r"\1: ", text))
        completed = complete(with_commas(plain, self._matcher), self._matcher)
        clauses = self._clauses.read(completed)
        opening = find_opening(clauses, self._phrases)
        foods: dict[str, _Food] = {}
        for item in ClauseWalk(self._narrower, clauses, *opening).items() if opening else ():
            food = self._finish(item)
            if completed != text:
                step = MatchStep("ellipsis", text, " ".join(completed.split()), "written out in full")
                food = food._replace(match=food.match.after(step))
            if food.match.is_food:
                foods.setdefault(food.match.name, food)
        if len(foods) == 1 and (food := next(iter(foods.values()))):
            details = lost_details(text, food.match.name, *food.alternatives, *food.notes)
            return (food._replace(notes=(*details, *food.notes)) if details else food,)
        return tuple(foods.values())

    def _finish(self, item: Item) -> _Food:
        notes = item.notes
        if item.food.name in ("Schokolade", "Kuvertüre") and _MUCH_COCOA.search(" ".join(notes)):
            item.adjectives.append(_DARK)
        match, used = self._final(item, item.parts)
        if item.part_notes and not self._narrower.by_parts(item.food, item.parts):
            notes = [*item.part_notes, *notes]
        notes = [note for note in notes if fold(note) != fold(match.name)]
        if used:
            kept = {other.written for other in item.alternatives}
            notes = [note if note in kept else without_words(note, used) for note in notes]
        offers = []
        for other in item.alternatives:
            offer, words = self._final(other, item.parts)
            offers.append(offer)
            # An alternative needs no note if its name says all.
            said = {f"oder {word}" for word in words}
            if other.notes and not join_notes([without_words(other.notes[0], words)]) and not other.quantity:
                said.add(other.written)
            notes = [note for note in notes if note not in said]
        # In "Bohnen, dicke, frisch oder TK", the last word offers no other food.
        others = [other for other in offers if other is not item.first]
        names = dict.fromkeys([other.name for other in others if other.is_food and other.name != match.name])
        quantity = item.quantity or _late_quantity(item.notes)
        if quantity.unit == "cm" and match.category not in _CUT_TO_LENGTH:
            quantity = _NO_QUANTITY  # "Oblaten (7 cm)" and "Fett für die Form, 26 cm" give a size
        is_fresh = not _FRESH.isdisjoint([word.stem for word in item.adjectives])
        return _Food(
            match, quantity, tuple(notes), tuple(names), is_fresh, item.is_optional, unit_in_word(match)
        )

    def _final(self, item: Item, parts: list[str]) -> tuple[Match, list[str]]:
        """Apply the item's parts and adjectives. Return the food, and the adjectives that its name took."""
        food = (parts and self._narrower.by_parts(item.food, parts)) or item.food
        if not item.adjectives or not food.is_food:
            return food, []
        match, used = self._adjectives.select(food, item.adjectives)
        return match, [word.text for word in used]


def _with_implied_unit(
    quantity: Quantity, form: str | None, notes: Sequence[str]
) -> tuple[Quantity, Sequence[str]]:
    """Take the unit from the food's name or from a note. A form that counts nothing becomes a note."""
    unit, is_counted = None, quantity.amount is not None
    if form and is_counted and quantity.unit in (None, "Stück") and form not in CUTS:
        unit = form
    elif form:
        notes = notes if form == quantity.unit else [form, *notes]
    else:
        unit, notes = unit_in_notes(notes, has_amount=is_counted)
    return quantity._replace(unit=unit) if unit else quantity, notes


def _late_quantity(notes: list[str]) -> Quantity:
    """Read an amount that follows the name: "Mehl 200 g", "Eier (3)"."""
    for note in notes:
        if (match := _LATE_AMOUNT.search(note)) and match.start() < len(own_part(note)):
            quantity = _split_late(note[match.start() :])
            if quantity and (quantity.unit or not match.start()):
                return quantity
    return _NO_QUANTITY


_split_late = lru_cache(maxsize=1 << 12)(trailing_quantity)


def _heading(text: str) -> str | None:
    return text.strip("#=*_~+-:{}[]. ") or None


def _size_read_as_unit(before: str, quantity: Quantity, food: Match) -> str | None:
    """Return the size in "3 L Eier", "1 gr. Zwiebel" and "1 kl Zwiebel", where nobody means a unit."""
    written = before.rstrip().lstrip("0123456789-½ ")
    if written.lower() == "l" and food.name == "Ei":
        return "Größe L"
    is_few = (quantity.amount or 0) <= _MOST_COUNTED
    return _SIZES.get(written) if is_few and food.category in _COUNTED else None


@lru_cache(maxsize=1 << 12)
def _describe(amount: float | None, amount_max: float | None, unit: str | None) -> str:
    text = "no amount" if amount is None else f"{amount:g}"
    if amount_max is not None:
        text += f" to {amount_max:g}"
    return f"{text}, in {unit}" if unit else text
