"""Finds a recipe's course: from the source's categories, else from its title, its foods and its steps."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold, without_umlauts

# Where categories name several courses, the earlier one counts: a soup that is served as a starter is a soup.
COURSES = (
    *("drink", "soup", "salad", "biscuit", "cake", "bread"),
    *("preserve", "sauce", "dessert", "main", "side", "starter"),
)


def _key(word: str) -> str:
    return without_umlauts(fold(word))


def _read_lists() -> dict[str, dict[str, list[str]]]:
    """Return the lists of each section of `courses.txt`."""
    sections: dict[str, dict[str, list[str]]] = {}
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lists = sections[line.strip("[]")] = {}
        elif line and not line.startswith("#"):
            group, entries = line.split(": ")
            lists.setdefault(group, []).extend(entries.replace("_", " ").split("; "))
    return sections


_LISTS = _read_lists()
_FOODS, _CUES = _LISTS["foods"], _LISTS["steps"]
_DISHES = {
    "=" * entry.startswith("=") + _key(entry): group
    for group, entries in _LISTS["dishes"].items()
    for entry in entries
}
_NO_FOODS = dict.fromkeys(_FOODS, 0)
_PLAIN = "side if plain"
_PLURAL_ENDINGS = ("", "n", "e", "s", "en", "er")
_WORD = re.compile(r"([^\W\d_]{2,40})(-?)")
# What follows these words in a title goes with the dish, or describes it.
_END_OF_DISH = re.compile(
    r" (?:mit|an|auf|in|im|aus|vo[mn]|für|zu[mr]?|dazu|nach|ohne|[àaá] ?la|all?a|al|con|en|with|wie|unter) "
)
_BEFORE_DISH = re.compile(r"^(?:\w*rezept für|(?:mit|i[nm]|auf|am) .{3,60}?\w(?:t|en)e[rs]?) ")
_CLAUSE_END = re.compile(r"[(,:]|(?<!-) (?:und|d[eiu]|aux?) ")
_PRESERVED = re.compile(r"ein(?:ge)?(?:leg|mach|koch|weck)|fermentier|kandiert|haltbar|gekörnt|konservier")


class _Recipe:
    """Counts a recipe's foods in each group of `courses.txt`, and looks for cues in its steps."""

    def __init__(self, groups: Iterable[str], instructions: str) -> None:
        has = self.has = _NO_FOODS.copy()
        for group in groups:
            has[group] += 1
        self.is_sweet = not has["meat"] and has["sweet"] > has["savoury"] + has["pungent"]
        self._instructions, self._text = instructions, ""

    def says(self, cue: str) -> bool:
        self._text = self._text or self._instructions.lower()
        return any(map(self._text.__contains__, _CUES[cue]))


class CourseFinder:
    """Finds courses. It remembers the foods that it has seen, so keep one for many recipes."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._features = lru_cache(maxsize=1 << 16)(self._find_features)

    def find(
        self, title: str, foods: Sequence[str], categories: Iterable[str] = (), instructions: str = ""
    ) -> str | None:
        """Return one of `COURSES`, or None if nothing tells."""
        recipe = _Recipe(chain.from_iterable(map(self._features, set(foods))), instructions)
        stated = {_resolve(group, recipe) for category in categories for group in _category_groups(category)}
        by_title = next(filter(None, _by_title(title.lower(), recipe)), None)
        if by_title and (by_title in stated or not stated):
            return by_title
        return next(filter(stated.__contains__, COURSES), by_title) or _by_foods(recipe)

    def _find_features(self, food: str) -> list[str]:
        product = self._lexicon.find(food)
        kinds = {food, *self._lexicon.ancestors(food), *([product.name, product.category] if product else [])}
        found = [group for group, members in _FOODS.items() if not kinds.isdisjoint(members)]
        return [group for group in found if f"not {group}" not in found]


@lru_cache(maxsize=1 << 16)
def _dish_groups(word: str) -> list[str]:
    """Return the group of a word's longest ending. Shorter ones follow a plain dish: `Himbeereis` is no
    rice."""
    key = _key(word)
    stems = [f"={key.removesuffix(ending)}" for ending in _PLURAL_ENDINGS if key.endswith(ending)]
    endings = [stem[start:] for stem in stems for start in (0, 1)]
    endings += [stem[start:] for start in range(2, len(key)) for stem in stems]
    groups = [_DISHES[ending] for ending in endings if ending in _DISHES]
    return groups if groups[:1] == [_PLAIN] else [group for group in groups[:1] if group != "none"]


@lru_cache(maxsize=1 << 12)
def _category_groups(category: str) -> list[str]:
    """Return the groups that a category names. One that names a food, such as `Kartoffeln`, says nothing."""
    words = [word for word, _ in _WORD.findall(re.sub(r"-?rezepte?\b", "", category.lower()))]
    named = [word for word in words if word not in _LISTS["categories"]["not a course"]]
    return [group for word in named for group in _dish_groups(word)[:1] if group != _PLAIN]


def _resolve(group: str, recipe: _Recipe) -> str | None:
    has = recipe.has
    if group == _PLAIN:
        if recipe.is_sweet and (has["sweet"] > 1 or has["liquid"] or has["flour"]):
            return None
        return "main" if has["meat"] or has["filling"] or (has["starch"] and has["savoury"] > 7) else "side"
    sweet, _, savoury = group.partition("/")
    course = sweet if recipe.is_sweet or not savoury or (sweet == "cake" and not has["savoury"]) else savoury
    return None if course == "?" else course


def _by_title(title: str, recipe: _Recipe) -> Iterator[str | None]:
    """Yield what the words before `mit` or the like say, last first: a German compound ends in what it is."""
    has, dish = recipe.has, _END_OF_DISH.split(_BEFORE_DISH.sub("", title), maxsplit=1)[0]
    if has["preserving"] and not (has["solid"] or has["liquid"]):
        yield "preserve"
    if _PRESERVED.search(dish) and not has["flour"] and (not has["meat"] or recipe.says("keeps")):
        yield "preserve"
    for clause in _CLAUSE_END.split(dish):
        for word, hyphen in reversed(_WORD.findall(clause)):
            for group in _dish_groups(word):
                course = _resolve(group, recipe)
                if course == "side" and "gefüllt" in title:
                    yield "main"
                # `Senf-Eier` are no mustard, while a `Kuchen-Traum` is a cake.
                elif course and not (hyphen and course in ("sauce", "preserve", "drink", "bread", "dessert")):
                    yield _checked(course, recipe)


def _checked(course: str, recipe: _Recipe) -> str | None:
    """Correct a title's course where the foods or steps contradict it. None leaves it to them."""
    has = recipe.has
    if course not in ("drink", "sauce", "preserve") and has["liquid"] and _is_drink(recipe, surely=True):
        return "drink"
    match course:
        case "main" | "starter" if recipe.is_sweet:
            return None
        case "side" if has["meat"]:
            return "main"
        case "drink" if has["meat"] or has["stock"] or (has["flour"] and recipe.says("cooked")):
            return None
        case "cake" | "biscuit" | "dessert" if has["meat"]:
            return None
        case "cake" | "dessert" if has["pungent"] and not has["sweet"]:
            return None
        case "bread" if not (has["flour"] or has["yeast"] or has["grain"]):
            return None
        case "bread" if recipe.is_sweet and not has["yeast"] and recipe.says("biscuits"):
            return "biscuit"
        case "sauce" | "preserve" if has["flour"] and has["sweet"] > 1 and recipe.says("baked"):
            return None
        case "sauce" if has["meat"] and has["starch"]:
            return "main"
    return course


def _is_drink(recipe: _Recipe, *, surely: bool = False) -> bool:
    has = recipe.has
    if has["meat"] or has["solid"] > 1 or has["savoury"] + has["pungent"] > has["liquid"] + has["sweet"]:
        return False
    if surely or has["solid"]:
        return not has["flour"] and recipe.says("drunk") and not recipe.says("eaten")
    is_poured = has["liquid"] > has["savoury"] or (has["sweet"] > 0 and recipe.says("blended"))
    return recipe.says("drunk") or (is_poured and not recipe.says("eaten"))


def _by_foods(recipe: _Recipe) -> str | None:
    has, says = recipe.has, recipe.says
    if has["spice"] > 2 and not has["bulk"]:
        return "preserve"
    if not has["preserving"] and _is_drink(recipe):
        return "drink"
    if not has["flour"] and (has["preserving"] or (says("jars") and says("keeps"))):
        return "preserve"
    if has["yeast"] and has["flour"] and not has["meat"] and has["sweet"] < 2 and has["savoury"] < 3:
        return "bread"
    if recipe.is_sweet:
        if not (has["flour"] and says("baked")):
            return "cake" if says("cake") else "biscuit" if says("biscuits") else "dessert"
        if has["yeast"] or says("cake"):
            return "cake"
        if says("biscuits"):
            return "biscuit"
        return "dessert" if says("dessert") else "cake" if says("tin") or has["topping"] else "biscuit"
    if not has["savoury"]:
        return ("bread" if says("baked") else "side") if has["flour"] else None
    if has["stock"] and says("soup"):
        return "soup"
    if not (has["meat"] or has["starch"] or has["flour"] or says("cooked")):
        return "salad" if has["leaves"] or says("salad") else "sauce" if says("blended") else "starter"
    if says("starter"):
        return "starter"
    return "side" if not (has["meat"] or has["filling"]) and says("side") else "main"
