"""The tables of the five stages that learn names from the corpus."""

from dataclasses import replace

import pyarrow as pa

from rezeptwerk.schemas.table import Column, Table
from rezeptwerk.schemas.tables import COUNT, KNOWN, LINE_COUNT, PHRASE, TEXT, TEXTS

# Work on distinct values is partitioned by where each was first seen, so a new batch only adds partitions.
FIRST_PART = Column("part", COUNT, "The first raw file that holds it.")

NOUN_INDEX = Table(
    "noun_index",
    "The capitalised words of a partition's instructions.",
    (Column("noun", TEXT, "As written."), Column("revisions", pa.list_(COUNT), "Those that have it.")),
    key=("noun",),
)

COOCCURRENCES = Table(
    "cooccurrences",
    "How often an unknown name and a known product occur in one recipe, counted in samples.",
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

WORD_VECTORS = Table(
    "word_vectors",
    "FastText's vector for each word of the phrases.",
    (
        Column("word", TEXT, "In lower case."),
        Column("vector", pa.binary(), "A unit vector of 16-bit floats."),
    ),
    key=("word",),
)

PHRASE_NAMES = Table(
    "phrase_names",
    "The final names of each phrase, after the synonyms stage.",
    (
        PHRASE,
        Column("position", COUNT, "The name's place in the phrase."),
        Column("name", TEXT, "The name."),
        KNOWN,
        LINE_COUNT,
    ),
    key=("phrase", "position"),
)

NAMES_AFTER_NOUNS = replace(PHRASE_NAMES, name="names_after_nouns", doc="The names after the nouns stage.")
NAMES_AFTER_STEMS = replace(PHRASE_NAMES, name="names_after_stems", doc="The names after the stems stage.")
NAMES_AFTER_TYPOS = replace(PHRASE_NAMES, name="names_after_typos", doc="The names after the typos stage.")
