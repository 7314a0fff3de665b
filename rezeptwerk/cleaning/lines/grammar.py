"""Walks through the clauses of a line and decides what each does: name a food, narrow one, or remark."""

from dataclasses import dataclass, field

from rezeptwerk.cleaning.lexicon.compounds import PARTS
from rezeptwerk.cleaning.lexicon.descriptors import Kind, Word, split_words
from rezeptwerk.cleaning.lexicon.match import Match, Step
from rezeptwerk.cleaning.lexicon.spelling import fold
from rezeptwerk.cleaning.lines.clauses import Clause, Link, Segment
from rezeptwerk.cleaning.lines.narrowing import Narrower
from rezeptwerk.cleaning.lines.phrases import Phrase, PhraseReader
from rezeptwerk.cleaning.lines.quantity import Quantity, split_quantity

_SEASONINGS = ("spices", "herbs", "condiments", "fats", "sweeteners", "stocks")
_ENUMERATING = (Link.EXAMPLE, Link.WITH, Link.OF, Link.ASIDE)


@dataclass(slots=True)
class Item:
    """A food of the line while it is being read. `first` is what it was before any clause narrowed it."""

    food: Match
    noun: str
    first: Phrase
    adjectives: list[Word]
    quantity: Quantity | None = None
    notes: list[str] = field(default_factory=list)
    alternatives: list["Item"] = field(default_factory=list)

    def become(self, food: Match) -> None:
        self.food, self.noun = food, fold(food.name)


class Walk:
    """The reading of one line."""

    def __init__(self, phrases: PhraseReader, narrower: Narrower, segments: list[Segment]) -> None:
        self._phrases, self._narrower, self._segments = phrases, narrower, segments
        self._items: list[Item] = []
        self._target: Item | None = None  # the item or alternative that a description now belongs to
        self._adjectives: list[Word] = []  # those that came before any food
        self._parts: list[Word] = []
        self._early_notes: list[str] = []
        self._enumerating = False  # after "z. B." or "mit", commas no longer start new items
        self._at = 0

    def items(self) -> list[Item]:
        for self._at, segment in enumerate(self._segments):
            self._read_segment(segment)
        return self._items

    def _read_segment(self, segment: Segment) -> None:
        if segment.depth and self._items and self._segments[self._at - 1].depth == 0:
            self._before_bracket = self._target
        elif not segment.depth and self._at and self._segments[self._at - 1].depth and self._items:
            self._target = getattr(self, "_before_bracket", self._target)
        closed = False  # whether the segment has turned to something other than the food
        remark: list[str] = []
        for position, clause in enumerate(segment.clauses):
            if closed and not self._reopens(segment, position):
                remark.append(clause.written)
                continue
            closed = clause.link in (Link.ASIDE, Link.WITH) or (
                clause.link is Link.MANNER and bool(self._items)
            )
            notes = self._items[-1].notes if self._items else self._early_notes
            if not self._read_clause(clause, segment, position):
                remark.append(clause.written)
            elif remark:
                notes.append(" ".join(remark))
                remark = []
            self._enumerating |= clause.link in _ENUMERATING[:2] and not segment.depth
        if remark:
            (self._items[-1].notes if self._items else self._early_notes).append(" ".join(remark))

    def _reopens(self, segment: Segment, position: int) -> bool:
        """ "Butter für die Form und Mehl zum Bestäuben" returns to naming foods; "mit Kopf und Haut" does not."""
        clause, following = segment.clauses[position], segment.clauses[position + 1 : position + 2]
        if clause.link is Link.EXAMPLE:
            return bool(self._items) and segment.clauses[position - 1].link is Link.MANNER
        if clause.link not in (Link.AND, Link.OR):
            return False
        return clause.text[:1].isdigit() or any(other.link is Link.ASIDE for other in following)

    def _read_clause(self, clause: Clause, segment: Segment, position: int) -> bool:
        """Whether the clause went into a name. If not, it is a note."""
        if not self._target:
            return self._read_before_food(clause)
        if clause.link is not Link.EXAMPLE and (
            food := self._narrower.by_wording(self._target.food, self._target.noun, clause.written)
        ):
            self._target.become(food)
            return True
        if clause.link in (Link.ASIDE, Link.MANNER) or not clause.text:
            return False
        phrase = self._phrases.read(clause.text)
        if phrase.vetoed and clause.link is not Link.OR:
            self._target.adjectives += phrase.adjectives if clause.link is Link.NONE else ()
            return False
        if clause.link is Link.OR:
            return self._read_alternative(clause, phrase, segment)
        if clause.link is Link.AND and self._read_addition(clause, phrase, segment, position):
            return True
        if clause.link in (Link.NONE, Link.AND, Link.EXAMPLE):
            self._target.adjectives += (
                phrase.adjectives if clause.link is not Link.EXAMPLE or not phrase.food else ()
            )
        if not phrase.food and not phrase.others:
            return False
        return self._read_description(clause, phrase, segment)

    def _read_before_food(self, clause: Clause) -> bool:
        if clause.link in (Link.ASIDE, Link.WITH):
            return False
        text = _after_last_adjective(clause.text) if clause.link is Link.MANNER else clause.text
        phrase = self._phrases.read(text)
        if not phrase.food or (phrase.doubtful and self._food_follows(clause)):
            self._adjectives += phrase.adjectives
            self._parts += [word for word in phrase.others if word.key in PARTS]
            return bool(phrase.others)
        item = self._start(phrase, clause.text)
        item.adjectives[:0], item.notes[:0] = self._adjectives, self._early_notes
        if len(self._parts) == 1:
            part = self._parts[0].key
            if food := self._narrower.by_part(item.food, item.noun, part):
                item.become(food)
        return True

    def _food_follows(self, clause: Clause) -> bool:
        """In "orange oder gelbe Paprika" and "Schale einer Zitrone", the first word is not the food."""
        clauses = self._segments[self._at].clauses
        following = clauses[clauses.index(clause) + 1 :][:1]
        if not following or following[0].link not in (Link.OR, Link.OF):
            return False
        phrase = self._phrases.read(following[0].text)
        if following[0].link is Link.OF:
            return bool(phrase.food and self._phrases.read(clause.text).others)
        return bool(phrase.food and phrase.adjectives)

    def _new_item(self, phrase: Phrase, text: str) -> Item:
        assert phrase.food
        item = Item(phrase.food, phrase.noun, phrase, list(phrase.adjectives))
        if phrase.note:
            item.food = item.food.after(
                Step("descriptor", text, item.food.steps[0].before, "the rest is a note")
            )
            if (quantity := split_quantity(text)).amount is not None and not phrase.doubtful:
                item.quantity = quantity
            item.notes.append(self._phrases.read(quantity.rest).note if item.quantity else phrase.note)
        for word in () if phrase.doubtful else phrase.others:
            other = self._phrases.read(word.text)
            if food := self._narrowed(item, other, Link.NONE, bracketed=False):
                item.become(food)
        return item

    def _start(self, phrase: Phrase, text: str) -> Item:
        self._target = self._new_item(phrase, text)
        self._items.append(self._target)
        return self._target

    def _read_alternative(self, clause: Clause, phrase: Phrase, segment: Segment) -> bool:
        item = self._items[-1]
        assert item.first.food
        plain = Item(item.first.food, item.first.noun, item.first, list(phrase.adjectives))
        is_variant = segment.depth or item.food.name != plain.food.name or not phrase.food or phrase.doubtful
        if is_variant and (food := self._narrowed(plain, phrase, Link.NONE, bracketed=False)):
            plain.become(food)
            alternative = plain
        elif phrase.food and not phrase.doubtful and (phrase.food.listed or not phrase.others):
            alternative = self._new_item(phrase, clause.text)
        elif phrase.adjectives and not phrase.others:
            alternative = plain
        else:
            return False
        item.alternatives.append(alternative)
        self._target = alternative
        return alternative is not plain

    def _read_addition(self, clause: Clause, phrase: Phrase, segment: Segment, position: int) -> bool:
        item = self._items[-1]
        if self._is_second_part(item, phrase):
            return False
        if segment.depth or self._enumerating or not phrase.food or phrase.doubtful:
            return False
        follows_food = position > 0 and self._phrases.read(segment.clauses[position - 1].text).food
        if not phrase.food.listed and (not follows_food or phrase.others):
            return False
        self._start(phrase, clause.text)
        return True

    def _is_second_part(self, item: Item, phrase: Phrase) -> bool:
        """For "Zitrone, Saft und Schale" and "Saft und Schale einer Zitrone" one buys the fruit."""
        assert item.first.food
        parts = [key for key in (phrase.noun, *(word.key for word in phrase.others)) if key in PARTS]
        if not parts:
            return False
        if item.food.name != item.first.food.name:
            return bool(self._narrower.by_part(item.first.food, item.first.noun, parts[0]))
        return item.noun in PARTS and any(c.link is Link.OF for c in self._segments[self._at].clauses)

    def _read_description(self, clause: Clause, phrase: Phrase, segment: Segment) -> bool:
        item = self._target
        assert item and item.first.food
        bracketed = segment.depth > 0 or segment.opener == ":"
        if self._is_second_part(item, phrase) and clause.link in (Link.AND, Link.NONE):
            if item.food.name != item.first.food.name:
                step = Step("parts", item.food.name, item.first.food.name, "several parts are asked for")
                item.become(item.first.food._replace(steps=(*item.food.steps, step)))
            else:
                self._parts.append(phrase.others[0] if phrase.others else split_words(clause.text)[0])
            return False
        if (
            clause.link is Link.OF
            and item.noun in PARTS
            and phrase.food
            and self._parts
            and phrase.food.product
        ):
            item.become(phrase.food.after(Step("parts", item.food.name, phrase.food.name, "several parts")))
            return True
        may_start = clause.link is Link.NONE and segment.opener == "," and not segment.depth
        if may_start and self._is_list() and self._read_next_in_list(clause, phrase):
            return True
        if self._is_one_of_many(segment) and self._narrower.is_vague(item.food):
            return False
        if clause.link is not Link.AND and (
            food := self._narrowed(item, phrase, clause.link, bracketed=bracketed, text=clause.text)
        ):
            item.become(food)
            return True
        return may_start and self._read_next_in_list(clause, phrase)

    def _narrowed(
        self, item: Item, phrase: Phrase, link: Link, *, bracketed: bool, text: str = ""
    ) -> Match | None:
        narrower, food, noun, other = self._narrower, item.food, item.noun, phrase.food
        if not food.is_food:
            return None
        names_it = link in (Link.NONE, Link.EXAMPLE)
        if other and names_it and not phrase.doubtful and (found := narrower.to_kind(food, other)):
            return found
        keys = [phrase.noun] if other else []
        keys += [word.key for word in phrase.others[:2]]
        for key in keys:
            if link is Link.NONE and (found := narrower.by_part(food, noun, key)):
                return found
            if found := narrower.by_modifier(food, noun, key):
                return found
        if not other or phrase.doubtful:
            return None
        if link is Link.NONE and (bracketed or "davon" in text.lower()):
            if found := narrower.to_derivative(food, noun, other):
                return found
        if link is Link.OF and (found := narrower.to_kind(food, other)):
            return found
        is_fruit = other.product is not None and other.product.category == "fruit"
        if link is not Link.WITH and not phrase.others and (bracketed or is_fruit or link is Link.OF):
            if link is not Link.EXAMPLE and (found := narrower.by_flavour(food, noun, other, phrase.noun)):
                return found
        if (
            names_it
            and (bracketed or link is Link.EXAMPLE)
            and item.first.food
            and item.first.food.name == food.name
        ):
            return narrower.to_meant(food, other)
        return None

    def _is_one_of_many(self, segment: Segment) -> bool:
        """Whether the segment is part of an enumeration such as "(Petersilie, Dill und Kerbel)"."""
        near = [
            other
            for other in self._segments[max(1, self._at - 1) : self._at + 2]
            if other is segment or other.depth == segment.depth
        ]
        foods = [
            phrase
            for other in near
            for clause in other.clauses
            if clause.link in (Link.NONE, Link.AND, Link.EXAMPLE)
            and (phrase := self._phrases.read(clause.text)).food
            and phrase.food.product
        ]
        return len(foods) > 1

    def _is_list(self) -> bool:
        """Three foods between commas are a list, whatever compounds they could make."""
        heads = (
            self._phrases.read(s.clauses[0].text)
            for s in self._segments
            if not s.depth and not s.clauses[0].marker
        )
        return (
            len(self._segments) > 2
            and sum(bool(p.food and p.food.product and not p.doubtful and p.noun not in PARTS) for p in heads)
            > 2
        )

    def _read_next_in_list(self, clause: Clause, phrase: Phrase) -> bool:
        item, food = self._items[-1], phrase.food
        if not food or not food.product or phrase.doubtful or phrase.others or not item.first.food:
            return False
        if food.name == item.food.name or self._narrower.is_kind(item.food, food):
            return False
        has_amount = clause.text[:1].isnumeric()
        if not has_amount and (
            self._enumerating or self._narrower.is_vague(item.first.food) or phrase.noun in PARTS
        ):
            return False
        if item.alternatives or self._ends_in_or():
            self._target = self._new_item(phrase, clause.text)
            item.alternatives.append(self._target)
            return True
        category = item.food.product.category if item.food.product else None
        alike = (
            category == food.product.category
            or (food.product.category in _SEASONINGS[:2]
            and category in _SEASONINGS)
        )
        if has_amount or alike or self._is_list() or len(self._items) > 1:
            self._start(phrase, clause.text)
            return True
        return False

    def _ends_in_or(self) -> bool:
        """Whether the commas from here on lead to an "oder", as in "Rapsöl, Keimöl oder Erdnussöl"."""
        last = [segment for segment in self._segments[self._at :] if not segment.depth]
        for segment in last:
            links = [clause.link for clause in segment.clauses]
            if Link.AND in links:
                return False
            if Link.OR in links or segment.text.lower().rstrip(".").endswith(("etc", "usw")):
                return True
        return False


def _after_last_adjective(text: str) -> str:
    """Of "Olivenöl eingelegte Tomaten", after "in", the food is in the words from the first adjective on."""
    words = split_words(text)
    for at, word in enumerate(words):
        if at and word.kind is not Kind.NOUN and words[at - 1].kind is Kind.NOUN:
            return " ".join(word.text for word in words[at:])
    return text if words and words[0].kind is Kind.FILLER else " ".join(word.text for word in words[1:])
