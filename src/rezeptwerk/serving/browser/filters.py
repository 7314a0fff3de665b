"""Turns the query in an address into conditions on the table `recipes`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

Query = Mapping[str, Sequence[str]]

UNKNOWN = "unknown"
HAS_PHOTO = "recipe_id IN (SELECT recipe_id FROM images WHERE status = 'ok')"


class Condition(NamedTuple):
    sql: str
    """It has a `?` for each of the values, and no other."""
    values: tuple[str, ...] = ()

    def spelt_out(self) -> str:
        """Write the values into the SQL, for a user to copy. Our own queries bind them."""
        literals = ("'" + value.replace("'", "''") + "'" for value in self.values)
        return re.sub(r"\?", lambda _: next(literals), self.sql)


def all_of(conditions: Iterable[Condition]) -> Condition:
    return _joined(" AND ", list(conditions)) or Condition("true")


def _any_of(conditions: list[Condition]) -> Condition:
    either = _joined(" OR ", conditions) or Condition("false")
    return either._replace(sql=f"({either.sql})") if conditions[1:] else either


def _joined(word: str, conditions: list[Condition]) -> Condition | None:
    values = tuple(value for condition in conditions for value in condition.values)
    return Condition(word.join(condition.sql for condition in conditions), values) if conditions else None


class Facet(NamedTuple):
    """A filter whose values are offered with their counts."""

    key: str
    label: str
    column: str
    is_list: bool = False
    """Whether the column is a list. A recipe must then have all chosen values, and otherwise any of them."""
    is_negated: bool = False

    def condition(self, values: Sequence[str]) -> Condition:
        if self.is_list:
            sql = f"{'NOT ' * self.is_negated}list_contains({self.column}, ?)"
            return all_of(Condition(sql, (value,)) for value in values)
        return _any_of([self._equals(value) for value in values])

    def _equals(self, value: str) -> Condition:
        if self.key == "photo":
            return Condition(HAS_PHOTO if value == "yes" else f"NOT {HAS_PHOTO}")
        if value == UNKNOWN and self.key != "source":
            return Condition(f"{self.column} IS NULL")
        return Condition(f"{self.column} = ?", (value,))


FACETS = (
    Facet("diet", "Diet", "diet"),
    Facet("course", "Course", "course"),
    Facet("without", "Without allergen", "allergens", is_list=True, is_negated=True),
    Facet("allergen", "With allergen", "allergens", is_list=True),
    Facet("source", "Source", "source"),
    Facet("split", "Split", "split"),
    Facet("flag", "Flag", "flags", is_list=True),
    Facet("photo", "Photo", "photo"),
)
KEYS = ("q", "instructions", "ingredient", *(facet.key for facet in FACETS))


def in_title(word: str) -> Condition:
    return Condition("contains(lower(title), ?)", (word.lower(),))


def has_word(word: str, food: str | None, *, in_instructions: bool) -> Condition:
    """Look for a word in the title and the id, and for the food that it names among the labels."""
    places = [in_title(word)]
    if food:
        places.append(Condition("list_contains(ingredients, ?)", (food,)))
    if ":" in word:
        places.append(Condition("recipe_id = ?", (word,)))
    if in_instructions:
        places.append(Condition("contains(lower(instructions), ?)", (word.lower(),)))
    return _any_of(places)


def has_ingredient(food: str) -> Condition:
    """Select the recipes with a line that names the food, or any kind of it."""
    kinds = "SELECT name FROM foods WHERE list_contains(ancestors, ?) UNION SELECT ?"
    return Condition(
        f"recipe_id IN (SELECT recipe_id FROM ingredient_lines WHERE name IN ({kinds}))", (food, food)
    )
