"""Finds the clause that names a line's first food, past labels, adjectives and parts."""

from rezeptwerk.cleaning.ingredients.lexicon.compounds import FLAVOURED, PARTS, VAGUE
from rezeptwerk.cleaning.ingredients.lexicon.descriptors import Kind, split_words
from rezeptwerk.cleaning.ingredients.lines.clauses import REMARKS, Clause, Link
from rezeptwerk.cleaning.ingredients.lines.phrases import PhraseReader

_WHOLES = ("fruit", "vegetables", "fish", "seafood")


def find_opening(clauses: list[Clause], phrases: PhraseReader) -> tuple[int, Clause] | None:
    """Return the position and the clause of the first food, or None if the line names no food."""
    found: tuple[int, Clause] | None = None
    for at, clause in enumerate(clauses):
        if clause.link is Link.MANNER or (clause.link is Link.WITH and not at and "gefüllt" in clause.text):
            text = _after_manner(clause.written)
            clause = clause._replace(text=text, phrase=phrases.read(text))
        elif clause.link in REMARKS:
            continue
        if not clause.phrase.food:
            continue
        if found and not _yields(found[1], clause, clauses[found[0] + 1 : at + 1]):
            if clause.link is Link.AND and found[1].phrase.noun in PARTS:
                continue
            break
        found = at, clause
    return found or _after_measure(clauses) or _last_resort(clauses, phrases)


def _last_resort(clauses: list[Clause], phrases: PhraseReader) -> tuple[int, Clause] | None:
    phrase = phrases.as_last_resort(clauses[0].phrase) if clauses and clauses[0].link is Link.NONE else None
    return (0, clauses[0]._replace(phrase=phrase)) if phrase and phrase.food else None


def _after_measure(clauses: list[Clause]) -> tuple[int, Clause] | None:
    """Find the food in "2 EL mit Tomatenmark" and "mehr als 1 Liter Wasser"."""
    for at, clause in enumerate(clauses[:2]):
        is_introduced = clause.link is Link.WITH or (at and clause.written.lower().startswith("als "))
        if is_introduced and not clause.in_brackets and clause.phrase.food and clause.phrase.food.product:
            return at, clause
    return None


def _yields(first: Clause, later: Clause, between: list[Clause]) -> bool:
    """Return whether a clause only looked like the food, and a later one names it."""
    phrase = first.phrase
    if not phrase.food or not later.phrase.food or not later.phrase.food.product or later.in_brackets:
        return False
    if first.in_brackets:  # "(gelbes) Currypulver"
        return True
    if later.opener == ":":  # "Füllung: 100 g Mohn", but not "Fischfilet: Dorsch oder Wels"
        return not phrase.food.product or phrase.noun in VAGUE or later.text[0].isdigit()
    if later.link is Link.OF and later.phrase.food.product.category in _WHOLES and phrase.noun in PARTS:
        return True  # "Saft und Schale einer Zitrone"
    if phrase.doubtful:  # "orange oder gelbe Paprika", "Rippen vom Schwein"
        return bool(
            phrase.others if later.link is Link.OF else later.link is Link.OR and later.phrase.adjectives
        )
    is_stray_word = not phrase.food.listed and not phrase.has_known_head and phrase.noun not in FLAVOURED
    return is_stray_word and (later.link in (Link.OF, Link.MANNER) or between[-1].opener == ")")


def _after_manner(text: str) -> str:
    """Return the words that name the food in "in Öl eingelegte Tomaten" and "à 400 g Mais"."""
    words = split_words(text)
    for at in range(1, len(words)):
        if words[at].text[0].isdigit() or (at > 1 and words[at].kind is not Kind.NOUN):
            return " ".join(word.text for word in words[at:])
    return " ".join(word.text for word in words[2:])
