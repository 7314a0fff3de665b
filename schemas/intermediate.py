"""The tables that stages hand to each other. They live in the cache only."""

from dataclasses import replace

import pyarrow as pa

from rezeptwerk.schemas.table import Column, Table
from rezeptwerk.schemas.tables import (
    BANDS,
    COUNT,
    DETAILS,
    EDIT,
    FLAG,
    FLAGS,
    GROUP_ID,
    HEADING,
    IDENTITY,
    INGREDIENTS,
    INSTRUCTIONS,
    KNOWN,
    LINE_COUNT,
    OPTIONAL,
    PART,
    PHOTO_FACTS,
    PHRASE,
    QUANTITY,
    RAW_RECIPES,
    RECIPE_ID,
    SKETCH,
    SOURCE,
    SPLIT,
    STEPS,
    TEXT,
    TEXTS,
)

# Work on distinct values is partitioned by where each was first seen, so a new batch only adds partitions.
FIRST_PART = Column("part", COUNT, "The first raw file that holds it.")
PHOTO = Column("sha256", TEXT, "A photo's name in the store.")
# Steps join by this number, which is several times faster than by the recipe's id. No version holds it.
REVISION = Column("revision", COUNT, "The part, shifted left by `ROW_BITS`, plus the row in it.")
ROW_BITS = 24

REVISIONS = Table("revisions", "Every revision of every recipe.", RAW_RECIPES.columns, RAW_RECIPES.key)

CLEANED = Table(
    "cleaned",
    "Every revision, with clean text and the text stage's verdict.",
    (
        REVISION,
        *IDENTITY,
        PART,
        Column("lines", TEXTS, "The ingredient lines as written, without those that only repeat."),
        Column("positions", pa.list_(COUNT), "Their places in the raw list."),
        Column("headings", TEXTS, "The heading that the source has above each."),
        INSTRUCTIONS,
        Column("unedited_key", TEXT, "The `text_key` that it has with no rule but `symbols`."),
        STEPS,
        FLAGS,
        *DETAILS,
        Column("photos", TEXTS, "Checksums; null for a missing photo."),
        Column("reason", TEXT, "Why it is rejected.", nullable=True),
        Column("detail", TEXT, "What the rule saw.", nullable=True),
    ),
    key=("recipe_id",),
)

REVISION_EDITS = Table(
    "revision_edits", "The edits of every revision.", (REVISION, *EDIT), key=("revision", "position")
)

LATEST = Table(
    "latest",
    "Which revision of each recipe counts.",
    (RECIPE_ID, REVISION, SOURCE, Column("accepted", FLAG, "No stage has rejected it so far.")),
    key=("recipe_id",),
)

MENTIONS = Table(
    "mentions",
    "The foods in each line of each revision that passes the text stage. A line without food has one row.",
    (
        REVISION,
        PART,
        Column("position", COUNT, "The line's place in the recipe."),
        Column("line", TEXT, "The line as written."),
        HEADING,
        Column("slot", COUNT, "The food's place in the line."),
        Column("slots", COUNT, "How many foods the line has."),
        replace(PHRASE, nullable=True),
        KNOWN,
        *QUANTITY,
        OPTIONAL,
        Column("is_implausible", FLAG, "No household means this amount."),
        Column("claim", TEXT, "What the line says of the food's diet.", nullable=True),
        Column("free_of", COUNT, "The allergens that it rules out, as bits."),
        Column("changes", TEXT, "How the lexicon changed the name: JSON triples of from, to and why."),
    ),
    key=("revision", "position", "slot"),
)

MISFITS = Table(
    "misfits", "The revisions whose list does not fit their text.", (REVISION,), key=("revision",)
)

FOODS = Table(
    "foods",
    "The mentions of each revision that has any, as one list.",
    (
        REVISION,
        Column("phrases", TEXTS, "In the recipe's order."),
        Column("all_known", FLAG, "The lexicon or the overrides have them all."),
    ),
    key=("revision",),
)

NOUN_INDEX = Table(
    "noun_index",
    "The capitalised words of a partition's instructions.",
    (Column("noun", TEXT, "As written."), Column("revisions", pa.list_(COUNT), "Those that have it.")),
    key=("noun",),
)

USAGE = Table(
    "usage",
    "How cooks use an unknown name beside a known product, in samples of the recipes.",
    (
        Column("name", TEXT, "The unknown name."),
        Column("product", TEXT, "The known one."),
        Column("chance", pa.float64(), "The share of all recipes that list the product."),
        Column("listed", COUNT, "Sampled recipes that list the name."),
        Column("together", COUNT, "Of these, the ones that also list the product."),
        Column("unsaid", COUNT, "Of the listing ones, those whose instructions lack the name."),
        Column("forward", COUNT, "Of these, the ones whose instructions have the product, unlisted."),
        Column("unlisted", COUNT, "Sampled recipes whose instructions have the name, but not their list."),
        Column(
            "backward", COUNT, "Of these, the ones that list the product, and whose instructions lack it."
        ),
    ),
    key=("name", "product"),
)

PHRASE_COMPOUNDS = Table(
    "phrase_compounds",
    "The phrases that are cut down to a compound.",
    (PHRASE, Column("compound", TEXT, "The compound, as the phrase spells it.")),
    key=("phrase",),
)

UNKNOWN_PHRASES = Table(
    "unknown_phrases", "The phrases to tag.", (PHRASE, FIRST_PART), key=("phrase",), partition_by="part"
)

TAGGED = Table(
    "tagged",
    "The words of each unknown phrase.",
    (PHRASE, Column("words", TEXTS, "Its tokens."), Column("tags", TEXTS, "Their parts of speech.")),
    key=("phrase",),
)

NAMING = Table(
    "naming",
    "The names that each phrase has so far. Each merging stage rewrites it.",
    (
        PHRASE,
        Column("position", COUNT, "The name's place in the phrase."),
        Column("name", TEXT, "The name."),
        KNOWN,
        LINE_COUNT,
    ),
    key=("phrase", "position"),
)

WORD_VECTORS = Table(
    "word_vectors",
    "FastText's vector for each word of the phrases.",
    (
        Column("word", TEXT, "In lower case."),
        Column("vector", pa.binary(), "A unit vector of 16-bit floats."),
    ),
    key=("word",),
)

DISTINCT_PHOTOS = Table(
    "distinct_photos", "Each photo once.", (PHOTO, FIRST_PART), key=("sha256",), partition_by="part"
)

PICTURE_HASH = (
    Column("pattern", pa.binary(), "A perceptual hash of 256 bits.", nullable=True),
    Column("tint", pa.list_(COUNT), "Its mean red, green and blue.", nullable=True),
    Column("thumbnail", pa.binary(), "Its pixels at a tiny size, to find its crops.", nullable=True),
)
CHECKED_PHOTOS = Table(
    "checked_photos",
    "Each photo, decoded.",
    (
        PHOTO,
        *PHOTO_FACTS,
        *PICTURE_HASH,
        Column("prepared", TEXT, "The checksum that it has in a shard.", nullable=True),
    ),
    key=("sha256",),
)

CAPTION = Column("caption", TEXT, "The title and first foods of a recipe with this photo.")
TITLED_PHOTOS = Table(
    "titled_photos",
    "The usable photos whose content is to be judged.",
    (CAPTION, PHOTO, FIRST_PART),
    key=("caption", "sha256"),
    partition_by="part",
)
PHOTO_CONTENT = Table(
    "photo_content",
    "Each photo's cosines with some captions.",
    (
        CAPTION,
        PHOTO,
        Column("own", pa.float64(), "With its own."),
        Column("dish", pa.float64(), "With the nearest caption of a dish."),
        Column("unfinished", pa.float64(), "With that of a step in cooking."),
        Column("no_food", pa.float64(), "With that of anything else."),
    ),
    key=("caption", "sha256"),
)

RETRACTED_PHOTOS = Table(
    "retracted_photos",
    "The published photos that no raw file of this build holds.",
    (PHOTO, Column("prefix", TEXT, "The first digit of its name.")),
    key=("sha256",),
    partition_by="prefix",
)

RETRACTED_HASHES = Table(
    "retracted_hashes",
    "Those of them that are still stored, decoded.",
    (PHOTO, *PICTURE_HASH),
    key=("sha256",),
)

SIGNATURES = Table(
    "signatures",
    "The MinHash of every revision that passes the text stage.",
    (
        RECIPE_ID,
        REVISION,
        Column("text_key", TEXT, "The checksum under which the carry knows its instructions."),
        Column("bands", BANDS, "One number a band."),
        Column("sketch", SKETCH, "One bit of each of its hashes."),
        Column("minhash", BANDS, "The signature that the carry stores."),
    ),
    key=("recipe_id",),
)

TEXT_SIMILARITIES = Table(
    "text_similarities",
    "Every pair of texts that was compared in full.",
    (
        REVISION,
        replace(REVISION, name="other_revision"),
        Column("similarity", pa.float64(), "The Jaccard similarity of their word 3-grams."),
    ),
    key=("revision", "other_revision"),
)

GROUPS = Table(
    "groups",
    "The recipes that stay although they are like another.",
    (RECIPE_ID, GROUP_ID, Column("split", TEXT, "Set if one of the group was published.", nullable=True)),
    key=("recipe_id",),
)

INHERITED = Table(
    "inherited",
    "The recipes that have a split already, by their id or by their content.",
    (RECIPE_ID, SPLIT),
    key=("recipe_id",),
)

LABELS = Table(
    "labels",
    "The final names of each phrase, each once, and what they count as.",
    (
        PHRASE,
        Column("rank", COUNT, "The name's place in the phrase, from 0."),
        Column("name", TEXT, "The exact food."),
        Column("label", TEXT, "Its name in the vocabulary.", nullable=True),
    ),
    key=("phrase", "rank"),
)

KEPT = Table("kept", "The recipes that pass the filters.", (REVISION, INGREDIENTS), key=("revision",))

PLACED = Table(
    "placed", "The split of each kept recipe.", (RECIPE_ID, REVISION, SPLIT, GROUP_ID), key=("recipe_id",)
)

ROW_SOURCES = Table(
    "row_sources",
    "What each kept recipe's rows in a version were made from.",
    (RECIPE_ID, REVISION, Column("checksum", pa.uint64(), "Of its split, group, names and labels.")),
    key=("recipe_id",),
)

CHANGES = Table(
    "changes",
    "The recipes whose rows are not taken from the last build.",
    (
        RECIPE_ID,
        Column("kind", TEXT, "Why not.", allowed=("new", "revised", "removed", "relabelled", "audited")),
    ),
    key=("recipe_id",),
)

LINES = pa.list_(pa.struct({"amount": pa.float64(), "unit": TEXT, "name": TEXT}))
SAMPLES = Table(
    "samples",
    "The kept recipes that have a photo, by shard.",
    (
        Column("file", TEXT, "The shard's file name."),
        SPLIT,
        RECIPE_ID,
        SOURCE,
        Column("title", TEXT, "The recipe's name."),
        Column("foods", TEXTS, "Its phrases, in order."),
        INSTRUCTIONS,
        Column("lines", LINES, "Its foods with their amounts."),
        STEPS,
        Column("photos", TEXTS, "Checksums of its usable photos."),
        Column("prepared", TEXTS, "The checksums that these have in the shard."),
    ),
    key=("recipe_id",),
    partition_by="file",
)

SHARDS = Table(
    "shards",
    "The packed shards.",
    (
        Column("file", TEXT, "The shard's file name."),
        SPLIT,
        Column("recipes", COUNT, "Recipes in it."),
        Column("photos", COUNT, "Photos in it."),
        Column("sha256", TEXT, "Its name in the shard store."),
    ),
    key=("file",),
)
