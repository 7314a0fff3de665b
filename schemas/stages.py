"""The stage list. The command line, the build DAG, `diff` and `review` are all built from it."""

from rezeptwerk.schemas.intermediate import (
    CHECKED_PHOTOS,
    CLEANED,
    DISTINCT_PHOTOS,
    FOODS,
    GROUPS,
    INHERITED,
    KEPT,
    LABELS,
    LATEST,
    MENTIONS,
    MISFITS,
    NAMING,
    NOUN_INDEX,
    PHOTO_CONTENT,
    PHRASE_COMPOUNDS,
    PLACED,
    RETRACTED_HASHES,
    RETRACTED_PHOTOS,
    REVISION_EDITS,
    REVISIONS,
    ROW_SOURCES,
    SAMPLES,
    SIGNATURES,
    TAGGED,
    TEXT_SIMILARITIES,
    TITLED_PHOTOS,
    UNKNOWN_PHRASES,
    USAGE,
    WORD_VECTORS,
)
from rezeptwerk.schemas.stage import Aspect, Guess, Resource, Stage, Step
from rezeptwerk.schemas.tables import CARRY, COMPOUNDS, IMAGES, MERGES, PHRASES, REJECTS, SUGGESTIONS

# Every stage may add rows to these. Any other table is replaced by the step that returns it.
ACCUMULATED = (MERGES, SUGGESTIONS, REJECTS)


RECIPE_LINES = (CLEANED, LATEST, MENTIONS)
SETTINGS = (Resource.SETTINGS,)
GUARDED = (Resource.SETTINGS, Resource.LEXICON)

STAGES = (
    Stage(
        "text",
        "rezeptwerk.cleaning.text.stage",
        (Step("clean_revisions", (REVISIONS,), SETTINGS, maps=True), Step("select_latest", (CLEANED,))),
        affects=Aspect.TEXT | Aspect.PHRASES,
        libraries=("rapidfuzz",),
    ),
    Stage(
        "parse",
        "rezeptwerk.cleaning.ingredients.stage",
        (
            Step("read_lines", (CLEANED,), GUARDED, maps=True),
            Step("find_misfits", (CLEANED,), (Resource.LEXICON,), maps=True),
            Step("list_foods", (MENTIONS,), maps=True),
            Step("count_phrases", (LATEST, MENTIONS)),
        ),
        affects=Aspect.AMOUNTS | Aspect.PHRASES,
        libraries=("rapidfuzz",),
        guesses=(
            Guess(16, "typo"),
            Guess(4, "compound", unless=("changes no product", "is a form of the product")),
        ),
    ),
    Stage(
        "compounds",
        "rezeptwerk.cleaning.names.compounds",
        (
            Step("find_compounds", (*RECIPE_LINES, PHRASES), SETTINGS),
            Step("index_nouns", (CLEANED,), maps=True),
            Step("count_usage", (LATEST, FOODS, PHRASES, NOUN_INDEX), (Resource.LEXICON,)),
            Step("cut_phrases", (PHRASES, COMPOUNDS, USAGE), GUARDED),
        ),
        affects=Aspect.PHRASES,
        libraries=("nltk",),
        guesses=(Guess(2),),
    ),
    Stage(
        "nouns",
        "rezeptwerk.cleaning.names.nouns",
        (
            Step("list_unknown_phrases", (MENTIONS, USAGE), GUARDED),
            Step("tag_phrases", (UNKNOWN_PHRASES,), (Resource.TAGGER,), maps=True),
            Step("pick_nouns", (LATEST, MENTIONS, PHRASES, PHRASE_COMPOUNDS, TAGGED, USAGE), GUARDED),
        ),
        affects=Aspect.PHRASES,
        libraries=("spacy", "thinc"),
        guesses=(Guess(1),),
    ),
    Stage(
        "stems",
        "rezeptwerk.cleaning.names.stems",
        (Step("merge_stems", (NAMING, USAGE), GUARDED),),
        affects=Aspect.NAMES,
        libraries=("nltk",),
        guesses=(Guess(8),),
    ),
    Stage(
        "typos",
        "rezeptwerk.cleaning.names.typos",
        (Step("merge_typos", (NAMING, USAGE), GUARDED),),
        affects=Aspect.NAMES,
        libraries=("rapidfuzz",),
        guesses=(Guess(32),),
    ),
    Stage(
        "synonyms",
        "rezeptwerk.cleaning.names.synonyms",
        (
            Step(
                "learn_vectors",
                (CLEANED, LATEST, FOODS, PHRASES),
                SETTINGS,
                starts_after="parse",
                reuses=(WORD_VECTORS,),
            ),
            Step("merge_synonyms", (NAMING, USAGE, WORD_VECTORS), GUARDED),
        ),
        affects=Aspect.NAMES,
        libraries=("gensim", "numpy", "scipy"),
        guesses=(Guess(64),),
    ),
    Stage(
        "images",
        "rezeptwerk.cleaning.images.stage",
        (
            Step("list_photos", (CLEANED,)),
            Step(
                "check_photos",
                (DISTINCT_PHOTOS,),
                (Resource.SETTINGS, Resource.SHARD_SETTINGS, Resource.READ_PHOTO, Resource.KEEP_PREPARED),
                maps=True,
            ),
            Step("list_titled_photos", (CLEANED, FOODS, CHECKED_PHOTOS), SETTINGS),
            Step(
                "read_contents",
                (TITLED_PHOTOS,),
                (Resource.SHARD_SETTINGS, Resource.READ_PHOTO, Resource.READ_CONTENT),
                maps=True,
            ),
            Step("attach_photos", (CLEANED, FOODS, LATEST, CHECKED_PHOTOS, PHOTO_CONTENT), SETTINGS),
        ),
        affects=Aspect.PHOTOS,
        libraries=("pillow", "imagehash"),
    ),
    Stage(
        "duplicates",
        "rezeptwerk.cleaning.duplicates.stage",
        (
            Step("sign_texts", (CLEANED,), maps=True),
            Step("list_retracted_photos", (CARRY, CHECKED_PHOTOS)),
            Step(
                "hash_retracted_photos",
                (RETRACTED_PHOTOS,),
                (Resource.SHARD_SETTINGS, Resource.READ_PHOTO),
                maps=True,
            ),
            Step(
                "resolve_duplicates",
                (*RECIPE_LINES, FOODS, NAMING, SIGNATURES, IMAGES, CARRY, CHECKED_PHOTOS, RETRACTED_HASHES),
                SETTINGS,
                reuses=(TEXT_SIMILARITIES,),
            ),
        ),
        affects=Aspect.COPIES,
        libraries=("pillow", "imagehash"),
    ),
    Stage(
        "filters",
        "rezeptwerk.cleaning.dataset.filters",
        (
            Step(
                "filter_recipes",
                (LATEST, FOODS, NAMING, CARRY, GROUPS, INHERITED),
                (*GUARDED, Resource.SPLIT_SETTINGS),
            ),
        ),
        affects=Aspect.LABELS,
    ),
    Stage(
        "split",
        "rezeptwerk.cleaning.dataset.split",
        (Step("split_recipes", (KEPT, LATEST, GROUPS, INHERITED), SETTINGS),),
        affects=Aspect.SPLITS,
    ),
    Stage(
        "shards",
        "rezeptwerk.cleaning.dataset.shards",
        (
            Step("assign_shards", (CLEANED, FOODS, MENTIONS, PLACED, IMAGES, CHECKED_PHOTOS), SETTINGS),
            Step(
                "pack_samples",
                (SAMPLES,),
                (Resource.SETTINGS, Resource.READ_PHOTO, Resource.TAKE_PREPARED, Resource.STORE_SHARD),
                maps=True,
            ),
        ),
        affects=Aspect.NONE,
        libraries=("pillow",),
    ),
)

# Not a stage of the flow: its tables are nearly all of a version's bytes, and are written only there.
OUTPUTS = Stage(
    "outputs",
    "rezeptwerk.cleaning.dataset.outputs",
    (
        Step(
            "join_outputs",
            (CLEANED, MENTIONS, FOODS, LABELS, KEPT, PLACED, REVISION_EDITS, MISFITS),
            (Resource.LEXICON,),
            reuses=(ROW_SOURCES,),
        ),
    ),
    affects=Aspect.NONE,
)


def stages_affecting(aspects: Aspect) -> tuple[str, ...]:
    """The names of the stages that decide any of these aspects, in their order."""
    return tuple(stage.name for stage in STAGES if stage.affects & aspects)
