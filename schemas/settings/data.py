"""The settings that shape a version, one section a stage. The defaults are the `default` profile."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, StringConstraints, model_validator

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import file_sha256
from rezeptwerk.schemas.normalized import Region
from rezeptwerk.schemas.settings.section import Section


class TextSettings(Section):
    language: Literal["de", "any"] = "de"
    """`de` rejects recipes in other languages."""
    min_chars: NonNegativeInt | None = None
    """Shorter instructions are rejected. Unset, it is 100, or 15 for a text with a German cooking verb."""
    max_chars: PositiveInt = 10_000
    """Longer instructions are rejected."""
    reject_ruined: bool = True
    """Reject a recipe that is evidently ruined, as by a paywall or a wrong encoding."""
    contacts: bool = True
    """Remove e-mail addresses and telephone numbers, from every field."""
    authors: bool = True
    """Remove the names of authors and users, where they can be told."""
    title_hyphens: bool = True
    """Close up `Tomaten - Pesto` in a title."""
    glued_sentences: bool = True
    """Put a space between sentences that have none."""
    line_breaks: bool = True
    """Join a sentence that is broken across lines."""
    pointers: bool = True
    """Remove what points to a link, a portal, a blog or a video."""
    nutrition: bool = True
    """Move stated calories and nutrients out of the text and into their columns, and read servings too."""
    wishes: bool = True
    """Remove `Guten Appetit!` and the like."""
    symbols: bool = True
    """Remove smileys, bare links and special symbols, and make quotes and dashes plain."""
    keep_signs: bool = True
    """`symbols` spares `±`, `~` and the like before a figure."""
    repeated_lines: bool = True
    """Count the lines once that a list of ingredients repeats at its start."""


class ParseSettings(Section):
    lexicon: bool = True
    """Look names up in the lexicon and the overrides. Without it, only amount and unit are split off."""
    regions: dict[str, Region] = {"bettybossi": "ch", "fooby": "ch"}
    """Where each source is written: `de`, `at` or `ch`. For any other, a recipe's URL decides."""


class NamingSection(Section):
    enabled: bool = True
    """Run this stage."""
    guarded: bool = True
    """Ask for more evidence than the thesis does."""


class CompoundSettings(NamingSection):
    min_count: PositiveInt = 10
    """How often two words must stand together."""
    min_pmi: float = 10
    """Their least pointwise mutual information, in bits."""
    sources: tuple[str, ...] = ("bettybossi", "daskochrezept", "fooby")
    """The sources to learn from."""
    min_recipes: NonNegativeInt = 1000
    """With fewer recipes from those sources, all recipes are used."""
    max_recipes: PositiveInt = 30_000
    """Of more recipes, this many are chosen by a hash of their ids."""


class NounSettings(NamingSection):
    reference_size: PositiveInt = 2411
    """How many nouns the reference set holds."""
    sources: tuple[str, ...] = ("bettybossi",)
    """The sources of the reference set."""
    min_recipes: NonNegativeInt = 1000
    """With fewer recipes from those sources, all recipes are used."""


class StemSettings(NamingSection):
    pass


class TypoSettings(NamingSection):
    one_edit_over: NonNegativeInt = 3
    """Names with more characters may differ by one edit."""
    two_edits_over: NonNegativeInt = 16
    """Names with more characters may differ by two."""
    min_ratio: float = Field(10, ge=1)
    """When guarded: how many times more frequent than the typo the right spelling must be."""


class SynonymSettings(NamingSection):
    min_cosine: float = Field(0.9, gt=0, le=1)
    """The least similarity of two names' FastText vectors."""
    max_lists: PositiveInt = 30_000
    """FastText learns from at most this many ingredient lists, first those with unknown names."""
    max_texts: NonNegativeInt = 2500
    """It also learns from the instructions of at most this many of those recipes."""
    seed: NonNegativeInt = 1
    """Chooses those recipes, and seeds FastText."""


class NutritionSettings(Section):
    bls: str | None = None
    """The path of your own copy of the Bundeslebensmittelschlüssel (BLS), as XLSX or CSV. Its nutrients then
    replace the lexicon's. A version stores the file's checksum in place of the path."""

    @property
    def bls_path(self) -> Path | None:
        return Path(self.bls).expanduser().absolute() if self.bls else None

    def bls_checksum(self) -> str | None:
        """Return what a version stores of the file."""
        try:
            return f"sha256:{file_sha256(self.bls_path)}" if self.bls_path else None
        except OSError as error:
            raise InputError(f"nutrition.bls: cannot read {self.bls_path}: {error.strerror}.") from error


class ImageSettings(Section):
    min_side: PositiveInt = 190
    """A photo with a shorter side, in pixels, is too small."""
    max_pixels: PositiveInt = 80_000_000
    """A photo with more pixels is too large, and is not decoded."""
    max_per_recipe: PositiveInt | None = 10
    """A recipe's further photos are left out."""
    placeholder_titles: int | None = Field(5, ge=2)
    """A picture shown under this many different titles is a placeholder, and is dropped."""
    content: bool = False
    """Drop photos without food, of an unfinished dish, or of another dish than the title's. It downloads
    SigLIP 2 (1.5 GB), and is slow without a GPU."""
    min_cosine: float = Field(0.07, ge=-1, le=1)
    """With `content`, a photo with a lower cosine to its title and first foods shows another dish."""


ReasonName = Annotated[str, StringConstraints(pattern=r"^[\w-]+$")]
TableName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,49}$")]


class RejectRule(Section):
    sql: str


class TableRule(Section):
    sql: str
    description: str = ""


class RuleSettings(Section):
    reject: dict[ReasonName, RejectRule] = {}
    """Your own reasons to reject recipes, by name. Each has an `sql` query that selects their `recipe_id`,
    and perhaps a `detail`."""
    tables: dict[TableName, TableRule] = {}
    """Your own tables, by name. Each has an `sql` query on the finished version, and perhaps a
    `description`."""


class DuplicateSettings(Section):
    enabled: bool = True
    """Drop copies, and keep recipes that are alike or share a photo in one split."""
    min_text_similarity: float = Field(0.5, gt=0, le=1)
    """Recipes are alike from this Jaccard similarity of their instructions' word 3-grams."""
    min_food_similarity: float = Field(0.9, gt=0, le=1)
    """Recipes that are alike are copies from this Jaccard similarity of their foods."""


class FilterSettings(Section):
    count_on: Literal["train", "all"] = "train"
    """The recipes in which names are counted. With `all`, held-out recipes also decide which labels exist."""
    min_count: PositiveInt | None = None
    """A name in fewer of them is rare. Unset, it is 150 for 921,875 such recipes, scaled to the corpus."""
    max_vocabulary: PositiveInt | None = 1500
    """While `min_count` is unset, it rises until the vocabulary is no larger than this."""
    use_parents: bool = True
    """A rare name counts as its nearest ancestor in the vocabulary."""
    unlabelled: Literal["keep", "reject"] = "keep"
    """What happens to a recipe with a food that has no label in the vocabulary."""
    min_ingredients: PositiveInt = 2
    """A recipe with fewer labels is rejected. In a held-out one, each known food passes for a label."""
    max_ingredients: PositiveInt | None = None
    """A recipe with more labels is rejected."""


class SplitSettings(Section):
    validation: float = Field(0.2, ge=0, lt=1)
    """The share of the validation split."""
    test: float = Field(0.2, ge=0, lt=1)
    """The share of the test split."""
    seed: NonNegativeInt = 1
    """Seeds the hash that assigns a split."""
    carry: bool = True
    """Published recipes, texts and photos keep their split, and labels their id."""

    @model_validator(mode="after")
    def leave_room_for_training(self) -> Self:
        if self.validation + self.test >= 1:
            raise ValueError("validation and test must add up to less than 1")
        return self


class ShardSettings(Section):
    photo_side: PositiveInt = 256
    """Larger photos are scaled down to this shorter side, in pixels."""
    jpeg_quality: int = Field(90, ge=1, le=100)
    """The quality at which photos are stored."""
    recipes: PositiveInt = 1000
    """About how many raw recipes feed one shard."""


class DataSettings(Section):
    profile: Literal["default", "thesis"] = "default"
    """The set of defaults for the stages."""
    text: TextSettings = TextSettings()
    parse: ParseSettings = ParseSettings()
    compounds: CompoundSettings = CompoundSettings()
    nouns: NounSettings = NounSettings()
    stems: StemSettings = StemSettings()
    typos: TypoSettings = TypoSettings()
    synonyms: SynonymSettings = SynonymSettings()
    nutrition: NutritionSettings = NutritionSettings()
    images: ImageSettings = ImageSettings()
    rules: RuleSettings = RuleSettings()
    duplicates: DuplicateSettings = DuplicateSettings()
    filters: FilterSettings = FilterSettings()
    split: SplitSettings = SplitSettings()
    shards: ShardSettings = ShardSettings()

    def to_stored(self) -> Self:
        """Return the settings as a version stores them: with a checksum in place of a file's path."""
        checksum = self.nutrition.bls_checksum() if self.parse.lexicon else None
        return self.model_copy(update={"nutrition": NutritionSettings(bls=checksum)})

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """Load a version's settings. One that did not exist yet has its profile's default."""
        defaults = PROFILES[stored.get("profile", "default")]
        sections = {**stored, **{name: own | stored.get(name, {}) for name, own in defaults.items()}}
        text = {key: value for key, value in sections.get("text", {}).items() if key not in REMOVED_FROM_TEXT}
        return cls.model_validate({**sections, "text": text})


# The versions of release 0.2.0 have stored these.
REMOVED_FROM_TEXT = ("list_edits", "steps", "flags")

PROFILES: dict[str, dict[str, Any]] = {
    "default": {},
    "thesis": {
        "text": {
            "language": "any",
            "min_chars": 100,
            "max_chars": 3500,
            **dict.fromkeys(
                ("authors", "title_hyphens", "glued_sentences", "line_breaks", "pointers"), False
            ),
            **dict.fromkeys(("nutrition", "wishes", "keep_signs", "repeated_lines", "reject_ruined"), False),
        },
        "parse": {"lexicon": False},
        **{stage: {"guarded": False} for stage in ("nouns", "stems", "typos")},
        # Without the lexicon these two decide most names, so they learn from more.
        "compounds": {"guarded": False, "max_recipes": 100_000},
        "synonyms": {"guarded": False, "max_lists": 100_000, "max_texts": 7000},
        "images": {"max_per_recipe": None, "placeholder_titles": None},
        "duplicates": {"enabled": False},
        "split": {"carry": False},
        "filters": {
            "count_on": "all",
            "max_vocabulary": None,
            "use_parents": False,
            "unlabelled": "reject",
            "max_ingredients": 19,
        },
    },
}
