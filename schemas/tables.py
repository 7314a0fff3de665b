"""The public tables: the raw store's, and those of a version."""

import pyarrow as pa

from rezeptwerk.schemas.diets import DIETS
from rezeptwerk.schemas.splits import SPLITS
from rezeptwerk.schemas.table import Column, Table

TEXT, TEXTS, COUNT, NUMBER, FLAG = pa.string(), pa.list_(pa.string()), pa.int64(), pa.float64(), pa.bool_()
PHOTOS = pa.list_(pa.struct([("origin", TEXT), ("sha256", TEXT), ("error", TEXT)]))

RECIPE_ID = Column("recipe_id", TEXT, "The source and its own id, such as `chefkoch:1234`.")
PART = Column("part", COUNT, "The raw file that holds this revision. Later revisions have higher numbers.")
SOURCE = Column("source", TEXT, "The portal, or the name given to an import.")
IDENTITY = (
    RECIPE_ID,
    SOURCE,
    Column("source_id", TEXT, "The recipe's id at its source.", nullable=True),
    Column("url", TEXT, "The recipe's page.", nullable=True),
    Column("title", TEXT, "The recipe's name."),
)
INSTRUCTIONS = Column("instructions", TEXT, "The steps, one a line.")
DETAILS = (
    Column("servings", NUMBER, "How many portions or pieces it makes.", nullable=True),
    Column("prep_minutes", NUMBER, "Preparation time.", nullable=True),
    Column("cook_minutes", NUMBER, "Cooking time.", nullable=True),
    Column("total_minutes", NUMBER, "Total time, as the source states it.", nullable=True),
    Column("categories", TEXTS, "The source's own categories."),
    Column("rating", NUMBER, "Mean rating, on the source's scale.", nullable=True),
    Column("rating_count", COUNT, "How many people rated it.", nullable=True),
    Column("published", pa.date32(), "The day of publication, as the source states it.", nullable=True),
    Column(
        "kcal_per_serving", NUMBER, "Kilocalories in a portion, as the source states them.", nullable=True
    ),
    *(
        Column(f"{name}_per_serving", NUMBER, f"Grams of {name} in a portion, as stated.", nullable=True)
        for name in ("protein", "fat", "carbohydrate")
    ),
    Column("extra", TEXT, "The columns that `import --keep` named, as a JSON object.", nullable=True),
)

RAW_RECIPES = Table(
    "raw_recipes",
    "The latest revision of every recipe, as crawled or imported.",
    (
        *IDENTITY,
        Column("ingredients", TEXTS, "The ingredient lines."),
        Column("ingredient_groups", TEXTS, "The heading above each line; empty if the recipe has none."),
        INSTRUCTIONS,
        *DETAILS,
        Column("language", TEXT, "The language that the source declares.", nullable=True),
        Column("photos", PHOTOS, "Each photo's URL or path, with its checksum or why it is missing."),
        Column("retired", FLAG, "The source no longer offers the recipe."),
        Column("reserved", FLAG, "It is retired since its page is reserved against training.", nullable=True),
        Column("garbled", FLAG, "It came in a wrong encoding, and was fixed if possible.", nullable=True),
        Column("content_hash", TEXT, "Tells revisions apart."),
        Column("batch", COUNT, "The crawl or import that brought this revision."),
        PART,
    ),
    key=("recipe_id",),
)

INGREDIENTS = Column("ingredients", TEXTS, "Vocabulary names, each once, in the recipe's order.")
SPLIT = Column("split", TEXT, "The part of the data set it belongs to.", allowed=SPLITS)
GROUP_ID = Column(
    "group_id", TEXT, "Recipes that are alike or share a photo have one group, and so one split."
)
STEPS = Column(
    "steps",
    TEXTS,
    "The instructions as steps: long paragraphs are split, and headings, tips and notes left out.",
    nullable=True,
)
FLAGS = Column(
    "flags",
    TEXTS,
    "What is doubtful about it: `implausible_amount`, `list_misfits_text`, `repeated_lines`.",
    nullable=True,
)
COURSES = (
    *("main", "starter", "soup", "salad", "side", "sauce"),
    *("bread", "cake", "biscuit", "dessert", "drink", "preserve"),
)
COURSE = Column(
    "course",
    TEXT,
    "From the source's categories, else from title and foods; null if unknown.",
    nullable=True,
    allowed=COURSES,
)
RECIPES = Table(
    "recipes",
    "The kept recipes.",
    (
        *IDENTITY,
        INGREDIENTS,
        INSTRUCTIONS,
        *DETAILS,
        SPLIT,
        GROUP_ID,
        STEPS,
        Column(
            "diet",
            TEXT,
            "The strictest diet that allows all its foods; null if unknown.",
            nullable=True,
            allowed=DIETS,
        ),
        Column(
            "allergens",
            TEXTS,
            "Those of its known foods; null if they have none and another food is unknown.",
            nullable=True,
        ),
        FLAGS,
        COURSE,
    ),
    key=("recipe_id",),
)

QUANTITY = (
    Column("amount", NUMBER, "The amount, or the lower end of a range.", nullable=True),
    Column("amount_max", NUMBER, "The upper end of a range.", nullable=True),
    Column("unit", TEXT, "The unit, in one spelling.", nullable=True),
    Column("note", TEXT, "What else the line says, such as `fein gehackt`.", nullable=True),
    Column("alternatives", TEXTS, "Foods that the line offers instead."),
)
HEADING = Column("heading", TEXT, "The heading above the line, such as `Für den Teig`.", nullable=True)
OPTIONAL = Column("optional", FLAG, "The line leaves the food to the cook: `evtl.`.", nullable=True)
LINE_ESTIMATE = (
    Column("grams", NUMBER, "The estimated weight of what is eaten of it; null if unknown.", nullable=True),
    Column(
        "grams_from",
        TEXT,
        "How that weight was found.",
        nullable=True,
        allowed=("stated", "volume", "piece", "usual", "absorbed", "discarded"),
    ),
    Column("steps", pa.list_(COUNT), "The places in `recipes.steps` that use it, from 0.", nullable=True),
)
INGREDIENT_LINES = Table(
    "ingredient_lines",
    "The lines of the kept recipes: a row for each food in a line, and one for a line without food.",
    (
        RECIPE_ID,
        Column("position", COUNT, "The line's place in the recipe, from 0."),
        Column("slot", COUNT, "The food's place in the line, from 0."),
        Column("line", TEXT, "The line as written."),
        Column("name", TEXT, "The exact food; null if the line names none.", nullable=True),
        Column("vocabulary_name", TEXT, "The label it counts as; null if it has none.", nullable=True),
        *QUANTITY,
        HEADING,
        OPTIONAL,
        *LINE_ESTIMATE,
    ),
    key=("recipe_id", "position", "slot"),
)

NUTRIENTS = {
    "kcal": "Kilocalories",
    "protein": "Grams of protein",
    "fat": "Grams of fat",
    "carbohydrate": "Grams of carbohydrate, with sugar and without fibre,",
    "sugar": "Grams of sugar",
    "fibre": "Grams of fibre",
    "salt": "Grams of salt",
}
TOTALS = (
    Column("grams", NUMBER, "The weight of its lines, before cooking.", nullable=True),
    *(Column(name, NUMBER, f"{doc} in the whole recipe.", nullable=True) for name, doc in NUTRIENTS.items()),
    Column(
        "complete", FLAG, "No line that matters lacks its weight or nutrients. If not, these are too low."
    ),
)
NUTRITION = Table(
    "nutrition",
    "Each kept recipe's nutrients, estimated from the lines that are not optional. Empty without the "
    "lexicon.",
    (RECIPE_ID, *TOTALS),
    key=("recipe_id",),
)

FOODS = Table(
    "foods",
    "Every food of the lexicon and the overrides, used or not. What it says of them is model-written, "
    "except for "
    "values from your overrides or your copy of BLS.",
    (
        Column("name", TEXT, "As in `ingredient_lines.name`."),
        Column("food_id", TEXT, "Its id, which outlasts a change of name."),
        Column("parent", TEXT, "The next wider food.", nullable=True),
        Column("ancestors", TEXTS, "All wider foods, nearest first."),
        Column("category", TEXT, "Such as `cheese` or `spices`."),
        Column(
            "diet", TEXT, "The strictest diet that allows it; null if unknown.", nullable=True, allowed=DIETS
        ),
        Column("allergens", TEXTS, "Which of the EU's 14 it usually has; null if unknown.", nullable=True),
        Column("bls_code", TEXT, "Its code in the Bundeslebensmittelschlüssel (BLS) 4.0.", nullable=True),
        *(Column(name, NUMBER, f"{doc} in 100 g.", nullable=True) for name, doc in NUTRIENTS.items()),
    ),
    key=("name",),
)

EDIT = (
    Column("position", COUNT, "The edit's place among the recipe's, from 0."),
    Column("field", TEXT, "What it changed.", allowed=("title", "instructions", "ingredients")),
    Column("rule", TEXT, "The rule, which has a switch of this name in the section `text`."),
    Column("before", TEXT, "The sentences or lines as they were, with names and contact details masked."),
    Column("after", TEXT, "What stands in their place; empty if nothing does."),
)
EDITS = Table(
    "edits",
    "Every change that the text stage made to a kept recipe.",
    (RECIPE_ID, *EDIT),
    key=("recipe_id", "position"),
)

VOCABULARY = Table(
    "vocabulary",
    "The labels that a model learns.",
    (
        Column("name", TEXT, "The label."),
        Column("recipes", COUNT, "Kept recipes that have it."),
        Column("id", COUNT, "Its number, which it keeps from version to version."),
    ),
    key=("name",),
)

MERGES = Table(
    "merges",
    "Every change of a name.",
    (
        Column("stage", TEXT, "The stage that made it."),
        Column("from_name", TEXT, "The name before."),
        Column("to_name", TEXT, "The name after."),
        Column("evidence", TEXT, "Why. For the parse stage it starts with the rule's code and a colon."),
        Column("lines", COUNT, "How many ingredient lines it changed."),
    ),
    key=("stage", "from_name", "to_name"),
)

SUGGESTIONS = Table(
    "suggestions",
    "Merges that a stage finds likely but did not make. `review` lists them. They are no part of the id.",
    MERGES.columns,
    key=MERGES.key,
)

REJECTS = Table(
    "rejects",
    "Every raw recipe that is not in `recipes`.",
    (
        RECIPE_ID,
        Column("stage", TEXT, "The stage that dropped it."),
        Column("reason", TEXT, "The rule, as a word to group by."),
        Column("detail", TEXT, "What the rule saw in this recipe."),
    ),
    key=("recipe_id",),
)

DUPLICATES = Table(
    "duplicates",
    "The recipes that were dropped as copies.",
    (RECIPE_ID, Column("kept_id", TEXT, "The copy that stayed."), GROUP_ID),
    key=("recipe_id",),
)

SIMILAR_PAIRS = Table(
    "similar_pairs",
    "Pairs of recipes that pass the text stage and are alike or share a photo, kept or not.",
    (
        RECIPE_ID,
        Column("other_id", TEXT, "The other recipe; its id sorts later."),
        Column("text_similarity", NUMBER, "Jaccard similarity of the instructions' word 3-grams."),
        Column("food_similarity", NUMBER, "Jaccard similarity of their foods."),
        Column("shares_photo", FLAG, "They show the same picture."),
        Column("is_copy", FLAG, "Text and foods are so alike that one would do."),
    ),
    key=("recipe_id", "other_id"),
)

# Steps join by this number, which is several times faster than by the recipe's id. No version holds it.
REVISION = Column("revision", COUNT, "The raw file's number, shifted left by `ROW_BITS`, plus the row in it.")
ROW_BITS = 24

CONTENT_MARKS = ("no_food", "unfinished", "other_dish")
PHOTO_FACTS = (
    Column("width", COUNT, "In pixels, turned upright.", nullable=True),
    Column("height", COUNT, "In pixels, turned upright.", nullable=True),
    Column(
        "status",
        TEXT,
        "Only `ok` photos reach the shards.",
        allowed=(
            "ok",
            "too_small",
            "too_large",
            "broken",
            "missing",
            "placeholder",
            "repeat",
            "over_cap",
            *CONTENT_MARKS,
        ),
    ),
)
IMAGES = Table(
    "images",
    "The photos of all raw recipes, usable or not.",
    (
        RECIPE_ID,
        Column("position", COUNT, "The photo's place in the recipe, from 0."),
        Column("sha256", TEXT, "Its name in the photo store; null if it is missing.", nullable=True),
        *PHOTO_FACTS,
        Column(
            "picture", TEXT, "Equal for the same photo at any size or compression, or cropped.", nullable=True
        ),
    ),
    key=("recipe_id", "position"),
)

PHRASE = Column("phrase", TEXT, "What the parser takes for the name of one food.")
KNOWN = Column("known", FLAG, "The lexicon or the overrides have it.")
LINE_COUNT = Column("lines", COUNT, "How many lines have it, in the recipes that pass the text stage.")
PHRASES = Table(
    "phrases",
    "Every ingredient name as the parse stage leaves it.",
    (PHRASE, KNOWN, LINE_COUNT),
    key=("phrase",),
)

NAMES = Table(
    "names",
    "Every ingredient name before the filters, rare ones included.",
    (
        Column("name", TEXT, "The exact food."),
        KNOWN,
        LINE_COUNT,
    ),
    key=("name",),
)

COMPOUNDS = Table(
    "compounds",
    "Word pairs that stand together far more often than chance would have it.",
    (
        Column("pair", TEXT, "Two words, in lower case."),
        Column("occurrences", COUNT, "How often they stand together."),
        Column("pmi", NUMBER, "Pointwise mutual information, in bits."),
    ),
    key=("pair",),
)

REFERENCE_NOUNS = Table(
    "reference_nouns",
    "The nouns that are trusted in a line with more than two.",
    (Column("noun", TEXT, "As written."),),
    key=("noun",),
)

VERSION_TABLES = (
    RECIPES,
    INGREDIENT_LINES,
    VOCABULARY,
    MERGES,
    REJECTS,
    IMAGES,
    DUPLICATES,
    SIMILAR_PAIRS,
    PHRASES,
    NAMES,
    COMPOUNDS,
    REFERENCE_NOUNS,
    FOODS,
    NUTRITION,
    EDITS,
    SUGGESTIONS,
)
