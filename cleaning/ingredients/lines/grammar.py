"""Goes through a line's clauses and decides for each: it names a food, narrows one, or is a note."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from rezeptwerk.cleaning.ingredients.lexicon.ancestry import PLANT_WORDS
from rezeptwerk.cleaning.ingredients.lexicon.compounds import (
    ANIMALS,
    ASSORTMENTS,
    FLAVOURED,
    FORMS_BY_CATEGORY,
    PARTS,
    VAGUE,
)
from rezeptwerk.cleaning.ingredients.lexicon.descriptors import COLOURS, TaggedWord, classify, split_words
from rezeptwerk.cleaning.ingredients.lexicon.match import Match, MatchStep
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold, without_umlauts
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import UNITS
from rezeptwerk.cleaning.ingredients.lines.clauses import REMARKS, Clause, Link
from rezeptwerk.cleaning.ingredients.lines.lists import SEASONINGS
from rezeptwerk.cleaning.ingredients.lines.narrowing import Narrower
from rezeptwerk.cleaning.ingredients.lines.notes import lost_details
from rezeptwerk.cleaning.ingredients.lines.phrases import Phrase
from rezeptwerk.cleaning.ingredients.lines.quantity import Quantity, split_quantity
from rezeptwerk.cleaning.ingredients.lines.remarks import offers_choice, only_says_optional, says_optional

# Two foods with a comma between them are two ingredients if both are of one of these groups.
_LISTED_TOGETHER = (
    SEASONINGS,
    {"vegetables", "fruit", "nuts", "mushrooms"},
)
# These too, unless both are of one category: "Butter, Mehl", but "Joghurt, Vollmilch".
_STAPLES = {"dairy", "fats", "sweeteners", "grains", "eggs"}
_NEVER_COMPOUNDED = ({"zucker", "zimt"}, {"butter", "mehl"}, {"curry", "paprika"})
_WITH_PARTS = ("fruit", "spices", "preserves")
_PLANTS = ("fruit", "vegetables")
_OF_PLANTS = ("kraut", "frucht", "fruechte")
# These come in no flavours, so a food of another kind after the comma is a second ingredient.
_PLAIN = {"Butter", "Backpulver", "Petersilie", "Puderzucker", "Tomatenmark", "Zitronensaft", "Zwiebel"}
_SEASONED_WITH = ("vegetables", "alcohol", "drinks")
_VEGAN = classify("vegan")
_FOR_THE_TIN = re.compile(r"für d\w+ \w*(?:form(?:en)?|förmchen|bleche?)\b", re.IGNORECASE)
_SALT_AND_PEPPER = {"Salz", "Pfeffer"}
_FRACTION = re.compile(r"[1-3]/[2-5] |[½⅓⅔¼¾]")
_UNCOUNTED = ("dairy", "sweets", "grains", "meat", "fats", "drinks", "alcohol", "stocks")
_ET_CETERA = ("etc", "usw", "ä")


@dataclass(slots=True)
class Item:
    """A food of the line while it is being parsed. `first` is its match before any clause narrowed it."""

    first: Match
    food: Match
    adjectives: list[TaggedWord]
    parts: list[str] = field(default_factory=list)
    part_notes: list[str] = field(default_factory=list)
    """The clauses that name the parts. They are notes unless the parts select a product."""
    quantity: Quantity | None = None
    notes: list[str] = field(default_factory=list)
    alternatives: list["Item"] = field(default_factory=list)
    is_optional: bool = False
    written: str = ""
    """The clause that offers it as an alternative."""


class ClauseWalk:
    """Parses one line, starting at the clause that names its first food."""

    def __init__(self, narrower: Narrower, clauses: list[Clause], start: int, opening: Clause) -> None:
        self._narrower, self._clauses, self._at = narrower, clauses, start
        self._item = self._target = self._outer = self._new_item(opening)
        self._items = [self._item]
        self._enumerating = False  # after "z. B.", "mit" or "aus", commas start no new items
        self._remarking = False
        self._examples: set[str | None] = set()  # the categories in "Kräuter (Dill, Kerbel oder Minze)"
        for clause in clauses[:start]:
            if clause.link not in REMARKS:
                self._item.adjectives += clause.phrase.adjectives
                self._item.parts += clause.phrase.parts
            (self._item.part_notes if clause.phrase.parts else self._item.notes).append(clause.written)
            self._item.is_optional |= only_says_optional(clause.written)

    def items(self) -> list[Item]:
        while self._at + 1 < len(self._clauses):
            self._at += 1
            clause = self._clauses[self._at]
            if clause.in_brackets != self._clauses[self._at - 1].in_brackets:
                # What a bracket offers instead is not what the words after the bracket describe.
                self._outer = self._target = self._target if clause.in_brackets else self._outer
                self._examples = self._examples if clause.in_brackets else set()
            before, used = self._clauses[self._at - 1], self._read(clause)
            if not used and self._remarking and not clause.opener:
                self._item.notes[-1] += f" {clause.written}"
            elif (
                not used and before.link is Link.OR and not clause.opener and clause.link is not Link.PURPOSE
            ):
                self._item.notes.append(f"{before.written} {clause.written}")  # "oder Wasser mit Sirup"
            elif not used:
                self._item.notes.append(clause.written)
            self._remarking = not used
            if not used and only_says_optional(clause.written) and self._is_about_the_food():
                self._item.is_optional = True
            if clause.link in (Link.EXAMPLE, Link.WITH, Link.OF, Link.PURPOSE) and not clause.in_brackets:
                food, is_verb = clause.phrase.food, clause.written.lower().startswith("zum ")  # "zum Braten"
                self._enumerating |= food is not None and food.is_food and not is_verb
        if len(self._items) > 1 and (tin := _FOR_THE_TIN.search(" ".join(self._item.notes))):
            self._items[-2].notes = self._items[-2].notes or [tin[0]]  # "Fett und Mehl für die Form"
        return self._items

    def _read(self, clause: Clause) -> bool:
        """Apply a clause. Return True if it went into a name, and False if it is a note."""
        phrase, target = clause.phrase, self._target
        if self._is_share(clause):
            return False
        is_wording = clause.link is not Link.NONE or not (phrase.noun and phrase.food and phrase.food.listed)
        if (
            is_wording
            and not phrase.parts
            and (food := self._narrower.by_wording(target.food, clause.written))
        ):
            target.food = food
            return True
        if clause.link is Link.OR:
            is_part = clause.written.startswith("/") and self._read_parts(clause)  # "Zitrone / Saft"
            return is_part or self._read_gloss(clause) or self._read_alternative(clause)
        if _is_of_plants(clause):
            target.adjectives.append(_VEGAN)
        describes = clause.link in (Link.NONE, Link.AND, Link.EXAMPLE)
        if phrase.vetoed or clause.link in (Link.MANNER, Link.ASIDE) or not (phrase.food or phrase.others):
            for described in self._described() if describes and not phrase.others else ():
                described.adjectives += phrase.adjectives
            return False
        if describes and self._read_parts(clause):
            return True
        if self._starts_item(clause):
            self._item = self._target = self._outer = self._new_item(clause)
            self._items.append(self._item)
            return True
        if self._read_narrower(clause):
            target.adjectives += phrase.adjectives if describes else ()
            if clause.link is Link.EXAMPLE or _ends_open(clause.text):
                return False  # The note keeps that any other kind will do.
            if describes and target is self._item and not _is_in_name(target.food, phrase):
                return False  # "Schinken (Farmerschinken)" is Kochschinken, and the note keeps the kind.
            if describes and target is self._item and phrase.adjectives and not phrase.doubtful:
                target.notes.append(" ".join([word.text for word in phrase.adjectives]))
            return True
        if clause.link is Link.OF and phrase.food and not phrase.food.is_food:  # "aus der Mühle weiß"
            target.adjectives += [word for word in phrase.adjectives if word.stem in COLOURS]
        if describes and (phrase.doubtful or not phrase.food or not phrase.food.product):
            target.adjectives += phrase.adjectives
        return describes and self._offers_more(clause) and self._read_alternative(clause)

    def _described(self) -> list[Item]:
        """Return the foods that an adjective after them describes: both in "Mandeln oder Nüsse, gemahlen"."""
        offers = [self._item, *self._item.alternatives]
        if len(offers) > 1 and all(each.food.category == "nuts" and not each.adjectives for each in offers):
            return offers
        return [self._target]

    def _new_item(self, clause: Clause) -> Item:
        phrase = clause.phrase
        assert phrase.food
        food = phrase.food
        if not phrase.note:
            return Item(food, food, list(phrase.adjectives))
        food = food.after(
            MatchStep("descriptor", clause.text, food.steps[0].before, "the other words are a note")
        )
        item = Item(food, self._narrower.by_neighbours(food, phrase), list(phrase.adjectives))
        item.notes.append(phrase.note)
        if any(word.key in PLANT_WORDS for word in phrase.others):  # "Soja Salami"
            item.adjectives.append(_VEGAN)
        item.is_optional = says_optional(clause.text)
        if (quantity := split_quantity(clause.text)).amount is not None:
            item.quantity = quantity
            item.notes[0] = " ".join(word for word in phrase.note.split() if word in quantity.rest.split())
        return item

    def _read_parts(self, clause: Clause) -> bool:
        """Collect the parts of "Zitrone oder Limette, Saft und Schale", which hold for each alternative."""
        item, parts = self._item, clause.phrase.parts
        if not parts or (
            clause.phrase.food and clause.phrase.food.product and clause.phrase.noun not in PARTS
        ):
            return False
        if item.parts or (clause.link is not Link.AND and self._narrower.by_parts(item.food, parts[:1])):
            item.parts += parts
            item.part_notes.append(clause.written)
            self._target.adjectives += clause.phrase.adjectives
            return True
        is_apart = not item.first.steps[0].before.isalpha()  # "Zitrone Saft und Schale"
        if is_apart and (whole := self._narrower.to_whole(item.food, parts[0])):
            item.food = whole
        return False

    def _read_gloss(self, clause: Clause) -> bool:
        """Read the translation that follows an unknown word and a slash: "Zalm / Lachs"."""
        item, food = self._item, clause.phrase.food
        is_gloss = clause.written.startswith("/") and not item.food.listed and not clause.phrase.doubtful
        if not is_gloss or not food or not food.product:
            return False
        step = MatchStep("narrower", item.food.name, food.steps[0].before, "explains an unknown name")
        item.first = item.food = food.after(*item.food.steps, step)
        item.adjectives += clause.phrase.adjectives
        return True

    def _read_narrower(self, clause: Clause) -> bool:
        target = self._target
        if clause.link is Link.AND:
            return False
        if _has_many_kinds(target) and self._is_one_of_many(clause):
            if clause.phrase.food and (clause.in_brackets or clause.link is Link.EXAMPLE):
                self._examples.add(clause.phrase.food.category)
            return False
        if food := self._narrower.by_clause(target.food, clause, is_first=target.food is target.first):
            target.food = food
        return food is not None

    def _read_alternative(self, clause: Clause) -> bool:
        item, phrase = self._item, clause.phrase
        if phrase.food and phrase.food.category in self._examples:
            return False
        variant = Item(item.first, item.first, list(phrase.adjectives))
        follows_food = self._clauses[self._at - 1].phrase.food and item.food is item.first and not item.parts
        narrower = None
        stands_alone = (
            follows_food or _has_amount(clause) or (clause.opener == "," and item.food is item.first)
        )
        # Beside its like, "Orange" is no colour and "Fett" no adjective.
        is_alike = follows_food and phrase.food and phrase.food.category == item.first.category
        is_alike = is_alike or self._is_fat(clause)
        if (
            not stands_alone or phrase.doubtful or phrase.noun in ANIMALS
        ):  # "Marmelade (Kirsche oder Marille)"
            narrower = self._narrower.as_variant(item.first, clause)
        if narrower:
            variant.food = narrower
        elif phrase.noun.endswith(("fuellung", "geschmack")) and phrase.food and not phrase.food.listed:
            return False  # "Ravioli mit Pestofüllung oder Käsefüllung"
        elif _is_form_of(item.first, phrase):
            return False
        elif (
            phrase.food
            and (is_alike or not phrase.doubtful)
            and (phrase.food.listed or phrase.has_known_head)
        ):
            variant = self._new_item(clause)
        elif phrase.food or phrase.others or not phrase.adjectives:
            return False
        if item.first.category == variant.first.category == "nuts" and not variant.adjectives:
            # "gemahlene Mandeln oder Haselnüsse"
            variant.adjectives += [*item.adjectives, *split_words(item.first.name)[:-1]]
        item.alternatives.append(variant)
        self._target, variant.written = variant, clause.written
        # The note keeps what the name of the alternative does not say: "oder 2 EL Honig".
        is_another = variant.food.name not in (item.first.name, item.food.name)
        says_more = variant.notes or _has_amount(clause) or lost_details(clause.text, variant.food.name)
        return is_another and not says_more

    def _starts_item(self, clause: Clause) -> bool:
        phrase, item = clause.phrase, self._item
        is_joined = clause.link is Link.AND or (clause.link is Link.NONE and clause.opener == ",")
        if not is_joined or clause.in_brackets or not phrase.food or phrase.doubtful:
            return clause.link is Link.AND and not clause.in_brackets and self._is_fat(clause)
        if clause.opener == "," and phrase.food.name in _SALT_AND_PEPPER and item.alternatives:
            return True  # "Butter oder Öl, Salz"
        if item.alternatives:  # "Puderzucker oder Zimt und Zucker" offers a mixture
            return clause.link is Link.AND and self._next_link() is Link.PURPOSE and phrase.food.listed
        if self._adds_seasoning(phrase):
            return True
        if not phrase.food.listed:
            follows_food = self._clauses[self._at - 1].phrase.food and not self._remarking
            return bool(clause.link is Link.AND and follows_food and not phrase.others)
        if phrase.food.name == item.first.name and not phrase.adjectives:  # "plus Petersilie zum Garnieren"
            return False
        if clause.opener == "," and phrase.noun in _OF_PLANTS and item.first.category in _PLANTS:
            return False  # "Bundzwiebel, Kraut in Ringen" and "Datteln, 2 - 3 Früchte"
        if _has_amount(clause) and all(word.text.lower() in UNITS for word in phrase.others):
            return True
        if phrase.noun in PARTS and item.first.category in _WITH_PARTS and not self._ends_in_or():
            return False  # "Orangen, Filets und den Saft"
        if self._narrower.is_related(item.first, phrase.food):
            is_added = clause.link is Link.AND and item.food is item.first
            return (is_added or self._continues_list()) and not self._enumerating
        if clause.link is Link.AND and self._next_link() is Link.PURPOSE:
            return True
        if self._enumerating or (
            item.food is not item.first and self._narrower.as_variant(item.first, clause)
        ):
            return False
        return clause.link is Link.AND or (not phrase.others and self._is_list(clause))

    def _is_fat(self, clause: Clause) -> bool:
        """Return True in "Mehl und Fett für die Form" and "Butter oder Fett", where it is no adjective."""
        is_noun = self._next_link() is Link.PURPOSE or self._item.first.name == "Butter"
        return clause.phrase.noun == "fett" and clause.phrase.doubtful and is_noun

    def _adds_seasoning(self, phrase: Phrase) -> bool:
        """Return whether a phrase continues a list after salt or pepper: "Salz, Curry" is two foods."""
        food = phrase.food
        has_begun = any(_is_salt_or_pepper(item.first) for item in self._items)
        if not has_begun or not food or not food.is_food or phrase.noun in PARTS or self._enumerating:
            return False
        if food.listed and self._narrower.is_related(self._item.first, food):
            return self._continues_list()
        if len(self._items) > 1 or _is_salt_or_pepper(food):
            return food.listed or phrase.has_known_head
        return food.listed and not phrase.others and not self._ends_in_or()

    def _continues_list(self) -> bool:
        """Return True for the end of "Salz, Pfeffer, Cayenne". In "Salz und Pfeffer, Cayenne" it is a
        kind."""
        earlier = self._clauses[self._at - 1]
        return (
            len(self._items) > 1
            and earlier.opener == ","
            and earlier.link is Link.NONE
            and _is_plain(earlier)
        )

    def _is_list(self, clause: Clause) -> bool:
        """Return whether a comma separates two foods, rather than a food from its description."""
        first, food = self._item.first, clause.phrase.food
        assert food
        if clause.phrase.noun in PARTS or self._ends_in_or():
            return False
        if {first.key, food.key} in _NEVER_COMPOUNDED:
            return True
        if first.category == food.category == "stocks":
            return False
        if first.key in ("paprika", "chili") and food.category == "spices":
            return not food.key.startswith(first.key)
        if first.key in ("essig", "oel") and food.key in ("essig", "oel"):
            return True
        if "salz" in (first.key, food.key) and not self._narrower.as_variant(first, clause):
            return first.name != "Gewürz"  # salt describes no other food, and none describes it
        if first.key in VAGUE:
            return False
        if food.name == "Pfeffer" and first.category in _SEASONED_WITH:
            return True
        foods = [other for other in self._clauses if other.link in (Link.NONE, Link.AND) and _is_plain(other)]
        if len(foods) > 2 and (first.key not in FLAVOURED or food.category != "fruit"):
            return True
        if self._narrower.as_variant(first, clause):
            return False
        is_other_kind = food.product and first.category != food.category and not _is_vague(food)
        if is_other_kind and (first.name in _PLAIN or clause.text.startswith("etwas ")):
            return True
        if first.category != food.category and {first.category, food.category} <= _STAPLES:
            return True
        return any(first.category in group and food.category in group for group in _LISTED_TOGETHER)

    def _offers_more(self, clause: Clause) -> bool:
        """Return whether a food is an alternative with no "oder" before it: "Käse (Gouda, Edamer)"."""
        item, food = self._item, clause.phrase.food
        if not food or not food.product or clause.phrase.doubtful:
            return False
        if item.food is not item.first and self._narrower.as_variant(item.first, clause):
            return True
        if clause.opener != "," or self._enumerating or clause.phrase.others:
            return False
        if clause.in_brackets:  # "Himbeeren (oder Erdbeeren, Brombeeren)"
            return self._target is not self._outer and food.category == self._target.food.category
        return bool(item.alternatives) or self._ends_in_or()

    def _ends_in_or(self) -> bool:
        """Return whether the commas list alternatives. A list with both salt and pepper never does."""
        if {clause.phrase.food.name for clause in self._clauses if clause.phrase.food} >= _SALT_AND_PEPPER:
            return False
        for clause in self._clauses[self._at :]:
            if clause.link is Link.AND:
                return False
            offers_food = clause.link is Link.OR and (clause.phrase.food or not clause.phrase.adjectives)
            if not clause.in_brackets and (offers_food or _ends_open(clause.text)):
                return True
        return False

    def _is_one_of_many(self, clause: Clause) -> bool:
        """Return whether the clause is part of an enumeration such as "(Petersilie, Dill und Kerbel)"."""
        names = {
            other.phrase.food.name
            for other in self._clauses[max(1, self._at - 1) : self._at + 2]
            if other.in_brackets == clause.in_brackets and other.link not in (*REMARKS, Link.OR)
            if other.phrase.food and other.phrase.food.product
        }
        return len(names - {self._item.first.name}) > 1

    def _is_share(self, clause: Clause) -> bool:
        """Return whether a clause is about a share of the food: "Zucker (8 g davon Vanillezucker)"."""
        if _is_animal(clause) and self._item.first.key not in ANIMALS:
            around = self._clauses[self._at - 1 : self._at + 2]
            return any(_is_animal(a) and _is_animal(b) and b.link is not Link.OR for a, b in pairwise(around))
        food = clause.phrase.food
        if _FRACTION.match(clause.text) and clause.link is not Link.OR and not clause.phrase.parts:
            is_counted = food is not None and food.category not in _UNCOUNTED
            return not is_counted and not split_quantity(clause.text).unit  # "Schokolade, 2/3 Vollmilch"
        return _has_amount(clause) and "davon" in clause.text.lower() and not clause.phrase.parts

    def _is_about_the_food(self) -> bool:
        """Return whether "evtl." refers to the food, not to "mehr", "mit Schale" or an alternative."""
        around = self._clauses[max(1, self._at - 1) : self._at + 2]
        following = self._clauses[self._at + 1 : self._at + 2]
        runs_on = any(not clause.opener and clause.link is not Link.PURPOSE for clause in following)
        is_offer = self._clauses[self._at].link is Link.OR
        return not (runs_on or is_offer or any(offers_choice(clause.written) for clause in around))

    def _next_link(self) -> Link | None:
        return self._clauses[self._at + 1].link if self._at + 1 < len(self._clauses) else None


def _is_in_name(food: Match, phrase: Phrase) -> bool:
    """Return whether the food's name has the start of each noun of the phrase."""
    name = without_umlauts(fold(food.name))
    return all(without_umlauts(key)[:4] in name for key in (phrase.noun, *(w.key for w in phrase.others)))


def _is_plain(clause: Clause) -> bool:
    phrase = clause.phrase
    is_product = phrase.food is not None and phrase.food.product is not None
    return is_product and not (clause.in_brackets or phrase.doubtful or phrase.parts or _has_amount(clause))


def _is_of_plants(clause: Clause) -> bool:
    """Return whether a clause makes the food an imitation: "aus Seitan", "(Tofu)", "auf Sojabasis"."""
    if clause.link is Link.MANNER:
        return any(word.stem == _VEGAN.stem for word in clause.phrase.adjectives)
    explains = clause.link is Link.OF or (clause.link is Link.NONE and clause.opener == "(")
    return explains and fold(clause.text) in PLANT_WORDS


def _is_form_of(food: Match, phrase: Phrase) -> bool:
    """Return True for "Thymian oder frisches Kraut", and False for "Thymian oder andere Kräuter"."""
    is_wide = phrase.food and _is_wide(phrase.food) and (phrase.noun not in PARTS or _is_wide(food))
    return phrase.noun in FORMS_BY_CATEGORY.get(food.category or "", ()) and not (phrase.others or is_wide)


def _is_wide(food: Match) -> bool:
    return fold(food.name) in VAGUE or food.name == "Nuss"


def _is_salt_or_pepper(food: Match) -> bool:
    return food.name in _SALT_AND_PEPPER or food.name in ("Meersalz", "weißer Pfeffer", "bunter Pfeffer")


def _has_many_kinds(item: Item) -> bool:
    """Return whether the kinds that follow a food are only examples, or all of them are meant."""
    is_mixed = item.food is item.first and any(word.stem == "gemischt" for word in item.adjectives)
    return is_mixed or item.food.name in ASSORTMENTS or _is_vague(item.food)


def _is_vague(food: Match) -> bool:
    return food.is_food and (food.key in VAGUE or fold(food.name) in VAGUE)


def _has_amount(clause: Clause) -> bool:
    return clause.text[:1].isnumeric() and "%" not in clause.text


def _is_animal(clause: Clause) -> bool:
    food = clause.phrase.food
    return food is not None and food.name.endswith("fleisch") and food.key in ANIMALS


def _ends_open(text: str) -> bool:
    return text.lower().rstrip(".").rpartition(" ")[2] in _ET_CETERA
