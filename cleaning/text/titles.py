"""Closes up the spaced hyphens of a compound in a title, and leaves the dash before a subtitle."""

import re
from functools import lru_cache

from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.lexicon.compounds import HARMLESS_MODIFIERS
from rezeptwerk.cleaning.ingredients.lexicon.entries import Product
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold

_DASH = re.compile(r"(?<=\w)(?: [-–] |- | -)(?=\w)")
# What starts a subtitle: an article, or an adjective before its noun.
_SUBTITLE = re.compile(
    r"(?:Der|Die|Das|Ein|Eine|Mein|Meine|Omas?|Mamas|Original|Einfach|The|"
    r"(?:\w+(?:isch|ig|lich|iert|haft|frei)|(?:Ge|Überge|Einge|Überb)\w+(?:t|en)|Schnell|Lecker|Einfach|"
    r"Süß|Scharf|Klein|Fein|Kalt|Warm|Vegan|Grün|Rot|Weiß|Bunt|Pikant|Leicht)e[rs]?) (?!Be+te|Bohnen -)\w|"
    r"(?:Rezept|Variante|Grundrezept)\b"
)
_DISHES = (
    "salat|suppe|süppchen|kuchen|küchlein|torte|törtchen|tarte|auflauf|pfanne|topf|brot|brötchen|sauce|soße|"
    "gratin|quiche|pizza|lasagne|risotto|ragout|gulasch|curry|braten|schnitzel|spießen?|rouladen?|röllchen|"
    "rollen?|bällchen|kugeln?|taler|schnitten?|schnecken?|taschen?|plätzchen|kekse|kipferl|muffins?|cookies|"
    "waffeln?|strudel|creme|mousse|dessert|parfait|sorbet|eis|pudding|konfekt|pralinen|marmelade|konfitüre|"
    "gelee|chutney|pesto|dip|dressing|aufstrich|likör|bowle|punsch|cocktail|drink|shake|smoothie|sirup|teig|"
    "burger|toast|omelett|frittata|knödel|püree|füllung|kruste|stangen|hörnchen|happen|snack|sandwich|wraps?|"
    "boden|guss|haube|brei|crumble|brownies|medaillons|filets?|ecken|mix|traum|soufflé|tiramisu|cheesecake|"
    "kranz|schaum|mantel|türmchen|torteletts|tajine|schnaps|grog|küsschen|schnittchen|snacks|sushi"
)
_DISH = re.compile(_DISHES, re.IGNORECASE)
_ENDS_IN_DISH = re.compile(rf"(?<!r)(?:{_DISHES})$|(?<=r)(?!eis)(?:{_DISHES})$", re.IGNORECASE)
# First parts of compounds that are no foods.
_FIRST_PART = re.compile(
    r"\w+(?:achts|ings|ungs|vents|tags|ücks)|oster|sommer|winter|herbst|party|blitz|kinder|vollwert|vollkorn|"
    r"schoko|asia|bauern|wok|ofen|pfannen|fitness|power|express|halloween|silvester|carb|curry|"
    r"creme|eis|reis|luxus|schlemmer|pizza|bechamel|bbq|monster|energie|zitrus|neujahrs|advent",
    re.IGNORECASE,
)
# A food of these categories is a dish itself, which a subtitle may explain: "Tapenade - Olivenpaste".
_READY_MADE = ("prepared", "condiments", "bread", "pasta")
_FOREIGN_NAME = re.compile(r"(?!\w+e[rs]? |\w+s )[A-ZÄÖÜ][\w'’´]+(?: [A-ZÄÖÜ][\w'’´]+)+")
_FOREIGN_LINK = re.compile(r"\b(?:all?a|al|con|de|di|del|aux?|au|à la|e|y|en) \w+$")
_GERMAN_LINK = re.compile(r"\b(?:mit|und|in|im|an|auf|aus|zu|vom) (?:\w+e[mnr]? )?\w+$")
_TASTE = re.compile(r"(?:süß|süss|sau?e?r|scharf|\w+ig|pikant|bitter|herb)(?:e[nrms]?)?", re.IGNORECASE)
_REMARK = re.compile(r"(?:etwas|ganz|mal|sehr|einfach|schnell|lecker|ohne|\w+frei|vegan)\b")
_WORD = re.compile(r"\w+")


def close_up_hyphens(title: str) -> str:
    """Close up `Tomaten - Bärlauch - Pesto`, but not `Scones - britische Brötchen`. In doubt, a dash
    stays."""

    def close_up(dash: re.Match[str]) -> str:
        before, after = title[: dash.start()], title[dash.end() :]
        is_half_closed = dash[0] == "- " and after[0].isupper() and not _SUBTITLE.match(after)
        if is_half_closed or _is_hyphen(before, after):
            return "-"
        return " - " if dash[0] == "- " and _REMARK.match(after) else dash[0]

    return _DASH.sub(close_up, title)


def _is_hyphen(before: str, after: str) -> bool:
    left, right = _WORD.findall(before)[-1], _WORD.findall(after)[0]
    rest = after[len(right) :]
    is_chained = rest.startswith(" - ")
    if not right[0].isupper():
        is_short = is_chained and (right.isdigit() or " " not in before.rpartition(" - ")[2])
        return is_short or bool(_TASTE.fullmatch(left) and _TASTE.fullmatch(right))
    if not left[0].isupper():
        return before.endswith(f" - {left}") or before == left or (is_chained and " - " in before)
    is_dish = bool(_DISH.fullmatch(right)) and right.lower() not in before.lower()
    if is_dish and not rest:
        return True  # A subtitle says more than `Torte`.
    # Who writes "Yogurette-Torte" with a hyphen means a dash by the spaced one.
    if _SUBTITLE.match(after) or _FOREIGN_LINK.search(before) or before.endswith(f"-{left}"):
        return False
    is_last = not rest or is_chained
    # A subtitle may translate the word before it.
    if _product(left) and _product(left) is _product(right):
        return False
    if is_dish and rest.startswith(" mit ") and _is_one_name(before):
        return True
    if _is_first_part(left):
        opens_title = " " not in before.rpartition(" - ")[2] and (is_last or rest.startswith(" mit "))
        return is_chained or opens_title or is_food(right) or _is_first_part(right)
    if _ENDS_IN_DISH.search(left) or _FOREIGN_NAME.fullmatch(before):
        return False
    if is_chained or right in ("Art", "Style") or (not rest and before.endswith(f" - {left}")):
        return True
    # An unknown word may be the dish's foreign name, unless what follows is too short to explain it.
    is_simple = bool(_DISH.fullmatch(right)) or (_category(right) is not None and len(right) <= 9)
    return is_simple and (is_last or bool(_GERMAN_LINK.search(before)) or " - " in before)


def _is_one_name(words: str) -> bool:
    """Return whether words are one noun with its adjective, as opposed to a foreign name."""
    return " " not in words or (words.count(" ") == 1 and not _FOREIGN_NAME.fullmatch(words))


@lru_cache(maxsize=1 << 14)
def _product(word: str) -> Product | None:
    entry = load_lexicon().matcher.compounds.modifier(fold(word))
    return entry.product if entry else None


def _category(word: str) -> str | None:
    return product.category if (product := _product(word)) else None


def _is_first_part(word: str) -> bool:
    if _FIRST_PART.fullmatch(word) or fold(word) in HARMLESS_MODIFIERS:
        return True
    is_staple = fold(word) in ("nudel", "senf", "blaetterteig", "essig", "spaghetti", "brot")
    return is_staple or _category(word) not in (None, *_READY_MADE)


def is_food(word: str) -> bool:
    """Return whether a word is a food or a dish, or ends in one."""
    return bool(_ENDS_IN_DISH.search(word) or _product(word) or load_lexicon().matcher.head(fold(word)))
