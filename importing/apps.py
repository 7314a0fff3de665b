"""How apps and public data sets lay out their recipes, as far as that differs from the usual names.

To add one, add an entry to `APPS`, a test to `tests/importing/test_apps.py` and a row to the table in
`docs/reference/importing.md`. An app that writes `{"gid": 7, "speise": {"name": …}, "teile": […]}` beside
`7.jpg` is::

    App("Speisekammer", signs=("gid speise",), fields={"title": "speise.name", "ingredients": "teile"},
        photos=("{gid}",))
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from rezeptwerk.importing.fields.cells import label_of
from rezeptwerk.importing.rows import UnreadableError, Values


@dataclass(frozen=True, eq=False)
class App:
    name: str
    signs: tuple[str, ...] = ()
    """A file is the app's if its first recipe has all keys of one of these."""
    element: str | None = None
    """For an export in HTML instead: the XPath of each recipe. Its `fields` are XPaths from there."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """Paths to try in turn, before the usual names. `a.b` reaches inside, and `a+b` takes both."""
    parts: Mapping[str, str] = field(default_factory=dict)
    """For an ingredient's `amount`, `unit`, `food`, `note` or `heading`, the key that holds it."""
    has_colon_headings: bool = False
    """A line such as `Teig:` is a heading. Else that is left to the build, which knows foods."""
    photos: tuple[str, ...] = ()
    """Where a photo may lie beside the file, with or without its suffix. `{key}` is the row's value."""
    photo_list: str | None = None
    """A file beside it that lists each `id`'s `images`. Each of those is `{photo}` in `photos`."""
    rewrite: Mapping[str, Callable[[Any], object]] = field(default_factory=dict)
    """Where the app stores something else than it shows: a function for each object of a list."""
    refusal: str | None = None
    """Why such a file is not imported, and what to do."""

    def as_shown(self, record: Values) -> Values:
        for key, rewrite in self.rewrite.items():
            if isinstance(value := record.get(key), list):
                record = {**record, key: [rewrite(v) if isinstance(v, dict) else v for v in value]}
        return record


def _mealie_ingredient(item: dict[str, Any]) -> object:
    """Take a linked recipe's name for the food, and drop the first text of a line that was edited since."""
    if linked := item.get("referenced_recipe") or item.get("referencedRecipe"):
        item = item | {"food": label_of(linked), "display": None}
    key = "originalText" if "originalText" in item else "original_text"
    now = " ".join(label_of(item.get(name) or "") for name in ("quantity", "unit", "food", "note"))
    words, first_words = (set(re.findall(r"\w+", text.lower())) for text in (now, label_of(item.get(key))))
    return item if words <= first_words else item | {key: None}


def _tandoor_step(step: dict[str, Any]) -> object:
    """Fill in a step's templates as text. They are never run, and an unknown one is refused."""

    def filled(template: re.Match[str]) -> str:
        try:
            if template["scaled"] or template[0].startswith("{#"):
                return template["scaled"] or ""
            item = step["ingredients"][int(template["number"])]
            amount = f"{float(item['amount']):g}" * bool(float(item["amount"]) and not item.get("no_amount"))
            shown = {part: label_of(item.get(part)) for part in ("unit", "food", "note")} | {"amount": amount}
            return shown.get(template["part"], f"{amount} {shown['unit'] * bool(amount)} {shown['food']}")
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise UnreadableError(f"a step has the unknown template {template[0][:60]}") from error

    return step | {"instruction": _TEMPLATE.sub(filled, str(step.get("instruction") or ""))}


_TEMPLATE = re.compile(
    r"\{\{ *(?:scale\( *(?P<scaled>[\d.]+) *\)|ingredients\[(?P<number>\d+)\]"
    r"(?:\.(?P<part>amount|unit|food|note))?) *\}\}|\{[{%#].{0,200}?[}%#]\}"
)
_OWN_EXPORT = (
    "it is part of a version or an export of Rezeptwerk, whose ingredients are labels without "
    "amounts, or a line for each food. Import the original files, or copy the version with `push` and `pull`"
)
_NESTED = "{partition}/{photo[0]}/{photo[1]}/{photo[2]}/{photo[3]}/{photo}"

# The first that fits counts.
APPS = (
    App(
        "Rezeptwerk",
        # An export's index, the table `recipes`, a WebDataset sample, and the first layer of Recipe1M.
        signs=(
            "format version kind checksums",
            "recipe_id split group_id",
            "recipe_id source title ingredients instructions photo",
            "id recipe_id partition",
        ),
        refusal=_OWN_EXPORT,
    ),
    App(
        "Chefkoch's API",
        signs=("ingredientGroups",),
        fields={
            "ingredients": "ingredientGroups",
            "url": "siteUrl",
            "images": "previewImageUrlTemplate",
            "kcal_per_serving": "kCalories nutrition.kCalories",
        },
    ),
    App("Kaggle's German Recipes", signs=("Day Month Year",), fields={"published": "Day+Month+Year"}),
    App(
        "Recipe1M",
        signs=("id partition",),
        photo_list="layer2.json",
        photos=(_NESTED, f"images/{_NESTED}", "{partition}/{photo}", "images/{photo}", "{photo}"),
    ),
    App(
        "Hugging Face's image folder", ("file_name", "file_names"), fields={"images": "file_name+file_names"}
    ),
    App(
        "Mealie's backup",
        signs=("recipes recipes_ingredients",),
        refusal="it is a backup of Mealie's database. Export the recipes under Data Management instead",
    ),
    App(
        "Mealie",
        signs=("recipe_ingredient", "slug recipeIngredient"),
        fields={
            "servings": "recipe_servings recipeServings recipe_yield_quantity recipeYieldQuantity",
            "cook_minutes": "perform_time performTime",
        },
        parts={"heading": "title"},
        photos=("images/original", "original", "../images/{slug}"),
        rewrite=dict.fromkeys(("recipe_ingredient", "recipeIngredient"), _mealie_ingredient),
    ),
    App("schema.org or Nextcloud Cookbook", signs=("recipeIngredient",), photos=("full",)),
    App(
        "Paprika",
        signs=("photo_data", "uid directions"),
        fields={"images": "photo_data+photos.data image_url"},
        has_colon_headings=True,
    ),
    App(
        "Tandoor",
        signs=("steps working_time", "steps waiting_time", "steps internal"),
        fields={
            "instructions": "steps.instruction",
            "prep_minutes": "working_time",
            "cook_minutes": "waiting_time",
        },
        photos=("image",),
        rewrite={"steps": _tandoor_step},
    ),
    App(
        "KitchenOwl",
        signs=("name items description yields", "name items description cook_time"),
        fields={"ingredients": "items", "instructions": "description"},
        parts={"amount": "description"},
    ),
    App(
        "Copy Me That",
        element="//div[@class='recipe'][.//*[@id='name']][.//*[@id='recipeIngredients']]",
        fields={
            "title": ".//*[@id='name']",
            "url": ".//*[@id='original_link']/@href",
            "ingredients": ".//*[@id='recipeIngredients']/*",
            "instructions": ".//*[@id='recipeInstructions']/*",
            "images": ".//img[@class='recipeImage']/@src",
            "servings": ".//*[@id='recipeYield']",
            "rating": ".//*[@id='ratingValue']",
            "categories": ".//*[@class='recipeCategory'][not(contains(., 'Tags:'))]",
            "notes": ".//*[@id='description' or @id='recipeNotes']",
        },
    ),
    App(
        "Recipe Keeper",
        element="//div[@class='recipe-details'][.//*[@itemprop='recipeDirections']]",
        fields={
            "title": ".//*[@itemprop='name']",
            "url": ".//*[@itemprop='recipeSource']",
            "ingredients": ".//*[@itemprop='recipeIngredients']",
            "instructions": ".//*[@itemprop='recipeDirections']",
            "images": ".//img/@src",
            "servings": ".//*[@itemprop='recipeYield']",
            "prep_minutes": ".//*[@itemprop='prepTime']/@content",
            "cook_minutes": ".//*[@itemprop='cookTime']/@content",
            "kcal_per_serving": ".//*[@itemprop='recipeNutCalories']/@content",
            "categories": ".//*[@itemprop='recipeCategory']/@content",
            "notes": ".//*[@itemprop='recipeNotes']",
        },
    ),
)
NO_APP = App("")


def app_with(keys: Iterable[str]) -> App:
    present = set(keys)
    return next((app for app in APPS if any(present.issuperset(sign.split()) for sign in app.signs)), NO_APP)
