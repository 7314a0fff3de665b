"""Finds a recipe's course: from the source's categories, else from its title, its foods and its steps."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold, without_umlauts

# Where categories name several courses, the earlier one counts: a soup that is served as a starter is a soup.
COURSES = (
    *("drink", "soup", "salad", "biscuit", "cake", "bread"),
    *("preserve", "sauce", "dessert", "main", "side", "starter"),
)


def _key(word: str) -> str:
    return without_umlauts(fold(word))


def _read_lists() -> dict[str, list[str]]:
    lists: dict[str, list[str]] = {}
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            group, entries = line.split(": ")
            lists.setdefault(group, []).extend(entries.split("; "))
    return lists


_LISTS = _read_lists()
_PLAIN = "side if plain"
_DISH_GROUPS = [group for group in _LISTS if group in (*COURSES, _PLAIN, "none") or "/" in group]
_DISHES = {
    "=" * entry.startswith("=") + _key(entry): group
    for group in reversed(_DISH_GROUPS)
    for entry in _LISTS[group]
}
_FEATURES = [group for group in _LISTS if group not in _DISH_GROUPS and not group.startswith("not ")]
_PLURAL_ENDINGS = ("", "n", "e", "s", "en", "er")
_WORD = re.compile(r"[^\W\d_]{2,40}")
# What follows these words in a title goes with the dish, or describes it.
_END_OF_DISH = re.compile(
    r" (?:mit|an|auf|in|im|aus|vom|von|für|zu[mr]?|nach|ohne|[àaá] ?la|all?a|al|con|with|wie|unter) |[(,:]"
)
_PRESERVED = re.compile(r"\b(?:eingelegt|eingemacht|eingekocht|fermentiert|einlegen|kandiert)")
_IN_JARS = re.compile(
    r"twist|schraubgl|einmachgl|weckgl|einweck|sterilis|heiß ausgespült|"
    r"gl[aä]s(?:er)?\b.{0,120}(?:einkoch|haltbar|verschl[io])"
)
_KNEADED = re.compile(r"knete|kugeln|ausroll|anbraten|dünsten")
_PLATED = re.compile(r"anrichten")
_BAKED = re.compile(r"backen|backofen|backzeit|umluft")
_CAKE_TIN = re.compile(r"form\b|tortenring|kuchen\b|torte|muffin")
_FROZEN = re.compile(r"eismaschine|gefrieren lassen|backofen")
_CUT_OUT = re.compile(r"ausstech|plätzchen|keks")
_SHAPED = re.compile(r"ausstech|plätzchen|häufchen|kugeln formen")
_SERVED_BESIDE = re.compile(r"beilage|pa(?:ss|ß)t (?:\w+ ){0,3}zu|passen (?:\w+ ){0,3}zu")
_STARTER = re.compile(r"vorspeise|fingerfood|häppchen|antipast|tapas")


class _Recipe(NamedTuple):
    features: Counter[str]
    """For each group of foods in `courses.txt`, how many of the recipe's foods belong to it."""
    instructions: str

    @property
    def is_sweet(self) -> bool:
        return self.features["sweet"] >= max(1, 2 * self.features["savoury"])

    def says(self, cue: re.Pattern[str]) -> bool:
        return bool(cue.search(self.instructions.lower()))


class CourseFinder:
    """Finds courses. It remembers the foods that it has seen, so keep one for many recipes."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._features = lru_cache(maxsize=1 << 16)(self._find_features)

    def find(
        self, title: str, foods: Sequence[str], categories: Iterable[str] = (), instructions: str = ""
    ) -> str | None:
        """Return one of `COURSES`, or None if nothing tells."""
        features = Counter(feature for food in set(foods) for feature in self._features(food))
        recipe = _Recipe(features, instructions)
        stated = {_resolve(group, recipe) for category in categories for group in _category_groups(category)}
        by_title = _by_title(title.lower(), recipe)
        if by_title and by_title in stated:
            return by_title
        return next((course for course in COURSES if course in stated), by_title) or _by_foods(recipe)

    def _find_features(self, food: str) -> list[str]:
        product = self._lexicon.find(food)
        kinds = {food, *self._lexicon.ancestors(food), *([product.name, product.category] if product else [])}
        return [
            feature
            for feature in _FEATURES
            if not kinds.isdisjoint(_LISTS[feature]) and kinds.isdisjoint(_LISTS.get(f"not {feature}", ()))
        ]


@lru_cache(maxsize=1 << 16)
def _dish_groups(word: str) -> list[str]:
    """Return the groups of the entries that a word ends in, from the longest: `Himbeereis` ends in `reis`."""
    key = _key(word)
    stems = [key.removesuffix(ending) for ending in _PLURAL_ENDINGS if key.endswith(ending)]
    endings = [
        *(f"={stem}" for stem in stems),
        *(stem[start:] for start in range(len(key)) for stem in stems),
    ]
    groups = [_DISHES[ending] for ending in endings if ending in _DISHES]
    return [] if groups[:1] == ["none"] else groups


def _by_word(word: str, recipe: _Recipe) -> str | None:
    return next(filter(None, (_resolve(group, recipe) for group in _dish_groups(word))), None)


@lru_cache(maxsize=1 << 12)
def _category_groups(category: str) -> list[str]:
    """Return the groups that a category names. One that names a food, such as `Kartoffeln`, says nothing."""
    words = _WORD.findall(re.sub(r"-?rezepte?\b", "", category.lower()))
    named = [word for word in words if word not in _LISTS["not a course"]]
    return [group for word in named for group in _dish_groups(word)[:1] if group != _PLAIN]


def _resolve(group: str, recipe: _Recipe) -> str | None:
    if group == _PLAIN:
        if recipe.is_sweet:
            return None
        return "main" if recipe.features["hearty"] or recipe.features["cheesy"] else "side"
    sweet, _, savoury = group.partition("/")
    course = sweet if recipe.is_sweet or not savoury else savoury
    return None if course == "?" else course


def _by_title(title: str, recipe: _Recipe) -> str | None:
    """Go by the last dish before `mit` or the like, since a German compound ends in what it is."""
    dish, *others = _END_OF_DISH.split(title)
    if recipe.features["preserving"] and not recipe.features["solid"] and not recipe.features["liquid"]:
        return "preserve"
    if _PRESERVED.search(dish) and (recipe.says(_IN_JARS) or not recipe.features["hearty"]):
        return "preserve"
    for word in reversed(_WORD.findall(dish)):
        if course := _by_word(word, recipe):
            return _checked(course, recipe)
    # `Lachs mit Dillsauce` is no sauce, but `Harira (marokkanische Suppe)` is a soup.
    for word in _WORD.findall(" ".join(others) if "(" in title or "," in title else ""):
        if (course := _by_word(word, recipe)) in ("soup", "cake", "biscuit"):
            return course
    return None


def _checked(course: str, recipe: _Recipe) -> str | None:
    """Correct a title's course where the foods or steps contradict it."""
    features = recipe.features
    if course == "main" and recipe.is_sweet and not features["hearty"]:
        return None
    if course in ("side", "biscuit") and features["hearty"] and not recipe.is_sweet:
        return "main" if course == "side" else "starter"
    if course == "sauce" and recipe.is_sweet and features["flour"] and recipe.says(_BAKED):
        return None
    if course == "drink" and (features["flour"] or features["hearty"]):
        return None
    if course in ("bread", "cake") and not features["solid"] and _is_drinkable(recipe):
        return "drink"
    if course == "bread" and not (features["flour"] or features["yeast"] or features["grain"]):
        return None
    if course == "bread" and recipe.is_sweet and not features["yeast"] and recipe.says(_CUT_OUT):
        return "biscuit"
    if course == "sauce" and recipe.says(_IN_JARS):
        return "preserve"
    if course == "sauce" and features["pasta"] and recipe.features["hearty"] > 1:
        return "main"
    return course


def _is_drinkable(recipe: _Recipe) -> bool:
    features = recipe.features
    if features["savoury"] >= features["liquid"] or features["solid"] or features["hearty"]:
        return False
    return not recipe.says(_FROZEN) and not recipe.says(_KNEADED)


def _by_foods(recipe: _Recipe) -> str | None:
    features = recipe.features
    if features["preserving"]:
        return "preserve"
    if recipe.says(_IN_JARS) and not features["alcohol"] and not features["flour"]:
        return "preserve"
    if _is_drinkable(recipe):
        return "drink"
    if recipe.is_sweet:
        if not (features["flour"] and recipe.says(_BAKED)):
            return "biscuit" if recipe.says(_SHAPED) else "dessert"
        if features["yeast"] or recipe.says(_CAKE_TIN):
            return "cake"
        return "dessert" if recipe.says(_PLATED) else "biscuit"
    if features["flour"] and features["yeast"] and not features["hearty"] and features["savoury"] < 3:
        return "bread"
    if not features["savoury"]:
        return None
    if recipe.says(_STARTER):
        return "starter"
    if features["hearty"]:
        return "main"
    return "side" if recipe.says(_SERVED_BESIDE) else "main"
