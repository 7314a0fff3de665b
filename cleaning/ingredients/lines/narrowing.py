"""Narrows a food by another noun of its line: "Essig (Sherry)", "Zitrone, Saft davon", "Käse (Gouda)"."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lexicon.compounds import FLAVOURED, FORMS, MIXTURES, PARTS, VAGUE
from rezeptwerk.cleaning.ingredients.lexicon.descriptors import COLOURS
from rezeptwerk.cleaning.ingredients.lexicon.match import Match, MatchStep
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold, same_modifier, same_noun
from rezeptwerk.cleaning.ingredients.lines.clauses import Clause, Link
from rezeptwerk.cleaning.ingredients.lines.phrases import Phrase

_FLAVOURS = ("fruit", "vegetables", "herbs", "nuts", "spices")
_ANIMALS = ("meat", "poultry", "fish")
# A vague name may stand for a food of its own category or of one beside it.
_NEIGHBOURS = (
    {"spices", "herbs", "condiments", "stocks"},
    {"meat", "poultry", "sausages"},
    {"fish", "seafood"},
    {"sweets", "baking", "bread", "sweeteners"},
    {"sweets", "drinks"},
    {"vegetables", "legumes", "mushrooms", "preserves"},
    {"fats", "dairy"},
    {"fats", "meat"},
    {"grains", "nuts"},
)
_NAMED_PART = re.compile(r"(?:davon|nur) das (\w+)e\b|das (\w+)e davon", re.IGNORECASE)
_PART_OF = re.compile(r"\bdavon\b|^(?:nur )?d(?:as|ie|er|en) |^nur ", re.IGNORECASE)
_MIXED_IN = re.compile(r"misch(?:en|t)\b|\bver(?:meng|rühr|dünn|quirl)|\b(?:etwas|wenig)\b")
_KIND_SUFFIXES = ("geschmack", "fuellung", "aroma")


class Narrower:
    """Makes a food more specific. A name is *listed* if the lexicon has it, and *wide* if it has kinds."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._matcher = lexicon.matcher
        self._compose = lru_cache(maxsize=1 << 16)(self._matcher.compounds.compose)
        self._wide = {product.parent for product in lexicon.products}

    def by_wording(self, food: Match, clause: str) -> Match | None:
        """Return the listed name that a food makes with the next clause: "Erbsen" and "mit Möhren"."""
        part = _NAMED_PART.search(clause)
        tail = _key(part[1] or part[2] if part else clause)
        if len(tail) < 3:
            return None
        entries = self._matcher.index.entries
        for noun in (food.key, _key(food.name), _key(food.steps[0].before)):
            entry = entries.get(noun + tail)
            if not entry or self._lexicon.is_kind_of(food.product, entry.name):
                continue
            if part or " " in entry.spelling or tail not in COLOURS:  # a white egg is no Eiweiß
                return food.to(entry, "wording", f"with {clause!r} it is a listed name")
        return None

    def by_neighbours(self, food: Match, phrase: Phrase) -> Match:
        """Narrow a food by the other nouns of its own clause: "Käse Gouda", "Saft 1 Zitrone"."""
        for word in () if phrase.doubtful else phrase.others:
            other = self._matcher.noun(word.text)
            narrower = self._to_kind(food, other) or self.by_parts(food, [word.key])
            food = narrower or self._by_modifier(food, word.key) or self._by_head(food, word.key) or food
        return food

    def _by_head(self, food: Match, head: str) -> Match | None:
        """Join a name's last word with the noun after it, if that is listed: 'schwarze Johannisbeer Saft'."""
        entry = (
            self._compose(fold(food.name.split()[-1]), head)
            if " " in food.name and head in FLAVOURED
            else None
        )
        return food.to(entry, "narrower", f"the same parts: {food.name} + {head}") if entry else None

    def by_clause(self, food: Match, clause: Clause, *, is_first: bool) -> Match | None:
        """Narrow a food by a later clause. `is_first` says that nothing has narrowed it yet."""
        phrase, link = clause.phrase, clause.link
        if not food.is_food and food.key not in VAGUE:  # "Flüssigkeit (Brühe)" names a food after all
            return None
        if link is Link.PURPOSE:  # "Teig für Frühlingsrollen"
            return self._by_modifier(food, phrase.noun) if food.key in VAGUE and phrase.food else None
        if link is Link.WITH and _MIXED_IN.search(clause.text):  # "Mehl, mit etwas Grieß mischen"
            return None
        is_sure = phrase.food and (not phrase.doubtful or self._is_kind(phrase.food, food))
        other = phrase.food if is_sure else None
        if other and link is not Link.WITH and (kind := self._to_kind(food, other)):
            return kind
        if compound := self._by_nouns(food, phrase):
            return compound
        if not other or not other.product or link is Link.WITH:
            return None
        explains = clause.in_brackets or clause.opener == ":"
        found = None
        if link is Link.NONE and (explains or _PART_OF.search(clause.text)):
            found = self._to_derivative(food, other)
        if not found and not phrase.others and (explains or link is Link.OF or other.category == "fruit"):
            found = self._by_flavour(food, other)
        if not found and is_first and (explains or link is not Link.NONE or food.key in VAGUE):
            found = self._to_meant(food, other, clause)
        return found

    def as_variant(self, food: Match, clause: Clause) -> Match | None:
        """Return what a clause after 'oder' or in a list would make of the food if it directly followed
        it."""
        phrase = clause.phrase
        kind = self._to_kind(food, phrase.food) if phrase.food and not phrase.doubtful else None
        parts = [word.key for word in phrase.others[:1]] or [phrase.noun]
        return kind or self.by_parts(food, parts) or self._by_nouns(food, phrase)

    def by_parts(self, food: Match, parts: Sequence[str]) -> Match | None:
        """Return the one part that is asked for. "Saft und Schale" gives None, since one buys the fruit."""
        found = {match.name if match else None: match for match in (self._by_part(food, p) for p in parts)}
        return found.popitem()[1] if len(found) == 1 else None

    def to_whole(self, food: Match, part: str) -> Match | None:
        """Return the fruit that "Zitronensaft" comes from, if the line also asks for another part of it."""
        for modifier, head in self._matcher.compounds.splits(food.key):
            fruit = self._matcher.compounds.modifier(modifier) if head in PARTS else None
            is_fruit = fruit and fruit.product and fruit.product.category == "fruit"
            if fruit and is_fruit and (other := self._compose(modifier, part)) and other.name != food.name:
                return food.to(fruit, "narrower", "two of its parts are asked for")
        return None

    def is_related(self, food: Match, other: Match) -> bool:
        """Return whether one food is the other, a kind of it, or made from it."""
        return bool(
            food.name == other.name
            or self._is_kind(food, other)
            or self._to_kind(food, other)
            or (food.category == other.category and self._to_derivative(food, other))
        )

    def _is_kind(self, food: Match, wider: Match) -> bool:
        return self._lexicon.is_kind_of(food.product, wider.name)

    def _to_kind(self, food: Match, other: Match) -> Match | None:
        """Narrow a food to a kind of it. An unknown kind replaces only a wide name: "Käse (Alpenkäse)"."""
        if not other.is_food or other.name == food.name:
            return None
        if not other.listed and food.product and food.name not in self._wide and food.key not in FLAVOURED:
            return None
        splits = self._matcher.compounds.splits
        heads = [head for _, head in (*splits(other.key), *splits(_key(other.name)))]
        nouns = (food.key, _key(food.name))
        if self._is_kind(other, food) or any(same_noun(head, noun) for head in heads for noun in nouns):
            return _replace(food, other, f"a kind of {food.name}")
        return None

    def _to_derivative(self, food: Match, other: Match) -> Match | None:
        """Return the other food if its name starts with this one: "Ei, davon das Eigelb"."""
        key, nouns = _key(other.name), (food.key, _key(food.name))
        if other.name != food.name and any(key[:2] == noun[:2] for noun in nouns):
            starts = (key[:cut] for cut in range(2, len(key) - 2))
            if any(same_modifier(start, noun) for start in starts for noun in nouns):
                return _replace(food, other, f"made from {food.name}")
        return None

    def _to_meant(self, food: Match, other: Match, clause: Clause) -> Match | None:
        """Return the known food after an unknown or a vague name: "Gewürz (Sumach)"."""
        if other.name == food.name or self._is_kind(food, other):
            return None
        if food.key not in VAGUE:
            is_gloss = not food.listed and clause.link is Link.NONE and other.name not in self._wide
            is_gloss &= not clause.phrase.others
            return _replace(food, other, "explains an unknown name") if is_gloss else None
        pair = {food.category, other.category}
        if (
            len(pair) == 1
            or food.category in (None, "prepared")
            or any(pair <= group for group in _NEIGHBOURS)
        ):
            return _replace(food, other, f"{food.name} is vague")
        return None

    def _by_nouns(self, food: Match, phrase: Phrase) -> Match | None:
        # Among unknown words, a near miss is chance: the `Self` of `Self Raising Flour` is no Senf.
        is_chance = phrase.others and phrase.food and any(step.rule == "typo" for step in phrase.food.steps)
        nouns = [phrase.noun] if phrase.food and not is_chance else []
        for noun in nouns + [word.key for word in phrase.others[:2] if word.key not in FORMS]:
            if compound := self._by_modifier(food, noun):
                return compound
        return None

    def _by_modifier(self, food: Match, modifier: str) -> Match | None:
        """Return the listed compound with another noun in front: "Mehl, Dinkel"."""
        entry = self._compose(modifier, food.key)
        for suffix in _KIND_SUFFIXES if not entry and modifier.endswith(_KIND_SUFFIXES) else ():
            entry = entry or self._compose(modifier.removesuffix(suffix), food.key)
        if not entry or entry.name in MIXTURES:
            return None
        if food.category == "eggs" and entry.product and entry.product.category != "eggs":
            return None  # "Eier, Zucker" asks for no sweets
        return food.to(entry, "narrower", f"the same parts: {modifier} + {food.key}")

    def _by_part(self, food: Match, part: str) -> Match | None:
        """Return the listed compound with a part at its end: "Zitrone, Saft davon", "Lammfleisch, Keule"."""
        if part not in PARTS:
            return None
        entry = self._compose(food.key, part) or self._compose(food.key.removesuffix("fleisch"), part)
        return food.to(entry, "narrower", f"the same parts: {food.key} + {part}") if entry else None

    def _by_flavour(self, food: Match, other: Match) -> Match | None:
        """Return an unlisted compound of two known words: "Sirup (Yuzu)", "Leber vom Reh"."""
        is_flavour = food.key in FLAVOURED and other.category in _FLAVOURS
        is_animal = food.key in PARTS and other.category in _ANIMALS
        heads = [head for _, head in self._matcher.compounds.splits(other.key)]
        if not (is_flavour or is_animal) or any(head in PARTS or head in FLAVOURED for head in heads):
            return None
        if (
            not (food.spelling.isalpha() and other.spelling.isalpha())
            or other.key in PARTS
            or food.name == other.name
        ):
            return None
        coined = self._matcher.noun(f"{self._matcher.compounds.link(other.spelling)}-{food.spelling}")
        return _replace(food, coined, f"{food.spelling} of the kind {other.spelling}")


_key = lru_cache(maxsize=1 << 16)(fold)


def _replace(food: Match, other: Match, evidence: str) -> Match:
    return other.after(*food.steps, MatchStep("narrower", food.name, other.steps[0].before, evidence))
