"""Lists the keys under which an object holds ingredients and their parts, however they are spelled."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache


def by_field(**names: str) -> dict[str, tuple[str, ...]]:
    return {field: tuple(spellings.split()) for field, spellings in names.items()}


# In the form that `plain_name` gives. Of several, the first counts.
INGREDIENT_LISTS = by_field(
    ingredients="ingredients zutaten recipeingredient recipeingredients ingredientlines ingredientlist "
    "ingredientslist zutatenliste rezeptzutaten ingredientsraw rawingredients ingredientstext "
    "extendedingredients recipeingredientparts ingredientgroups zutatengruppen "
    "ingredientnames zutatennamen ingredient zutat ingredientname zutatname lebensmittel",
)["ingredients"]
PART_NAMES = by_field(
    line="originaltext original display raw line zeile",
    amount="amount quantity qty menge anzahl measure amounts quantities mengen mengenangabe "
    "recipeingredientquantities ingredientamounts ingredientquantities zutatenmengen strmeasure value",
    unit="unit einheit units einheiten unitname unittext masseinheit mengeneinheit uom unitofmeasure "
    "measurement measurementunit ingredientunits zutateneinheiten",
    name="name ingredient zutat ingredientname food item lebensmittel bezeichnung product produkt "
    "text label title titel description stringredient ingredients zutaten",
    note="note notes comment usageinfo hinweis anmerkung bemerkung kommentar notiz zusatz preparation",
    group="group gruppe section abschnitt heading header purpose groupname",
)

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_REMARK = re.compile(
    r"(?<=\w)\s*(?:[(\[](?!\d+[)\]])[^()\[\]]*[)\]]|\bin (?:min|std|stunden|hours|h)\w*|\bfuer \d+ \w+)\W*$"
)
_PREPARATION_TIME = re.compile(r"(?:zubereitung|vorbereitung|preparation)\W+(?:in )?(?:min|std|h\b)")


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """Normalise a key, so that `Koch-/Backzeit (Min.)` becomes `kochbackzeit`."""
    folded = unicodedata.normalize("NFKC", name).casefold().translate(_UMLAUTS)
    if _PREPARATION_TIME.match(folded):
        return "preptime"
    return re.sub(r"[\W_]", "", _REMARK.sub("", folded) if len(folded) < 100 else folded)


def pick(values: Mapping[object, object], names: Iterable[str]) -> Iterator[object]:
    """Yield the values that are set under any of these names, in the order of the names."""
    by_name = {plain_name(str(key)): value for key, value in values.items()}
    return (by_name[name] for name in names if by_name.get(name) not in (None, ""))
