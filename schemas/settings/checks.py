"""The settings of the checks that a version must pass."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt, StringConstraints

from rezeptwerk.schemas.settings.section import Section

Action = Literal["block", "warn", "off"]


class CustomCheck(Section):
    sql: str
    action: Action = "block"


class CheckSettings(Section):
    constraints: Action = "block"
    """When a table breaks its schema, its key or its allowed values: `block`, `warn` or `off`."""
    references: Action = "block"
    """When a row names a recipe or a label that is not there."""
    accounting: Action = "block"
    """When a raw recipe is not either kept or rejected, exactly once."""
    leakage: Action | None = None
    """When a validation or test recipe copies a training recipe or shows its photo. Unset, it blocks,
    and only warns under the `thesis` profile."""
    moved_splits: Action = "block"
    """When a recipe, text or photo published for training is now held out. After `--fresh` it only warns."""
    moved_labels: Action = "block"
    """When a label has another id than it was published with. After `--fresh` it only warns."""
    split_shares: Action = "block"
    """When the training split has under half its share. For a held-out split it only warns."""
    coverage: Action = "warn"
    """When a finished crawl has found far too little of its portal (`crawl.min_coverage`)."""
    page_yield: Action = "block"
    """When more of a portal's pages than usual yield no recipe."""
    garbled_text: Action = "block"
    """When more recipes than usual arrive in a wrong encoding."""
    empty_ingredients: Action = "block"
    """When more recipes than usual have no ingredients, or too few."""
    reject_rate: Action = "block"
    """When more recipes than usual are rejected, above all as ruined. Copies do not count."""
    unknown_names: Action = "block"
    """When more recipes than usual are full of foods that the lexicon does not know."""
    fill_rates: Action = "block"
    """When more recipes than usual lack a field, their amounts or their units."""
    lengths: Action = "block"
    """When titles, lists, lines or texts are far shorter or longer than usual, or are cut off."""
    repetition: Action = "block"
    """When many recipes share a title, a sentence, a list or a photo, or repeat themselves."""
    text_fit: Action = "block"
    """When list, text and title of many recipes do not belong together."""
    formatting: Action = "block"
    """When many recipes hold markup, glued words, impossible amounts or lines unlike their source's."""
    revisions: Action = "block"
    """When many known recipes change in the same way, or for the worse."""
    ingredient_mix: Action = "warn"
    """When an ingredient is in far more or far fewer recipes than usual, as in a seasonal week."""
    lost_recipes: Action = "block"
    """When many of a source's published recipes are no longer kept."""
    custom: dict[Annotated[str, StringConstraints(pattern=r"^[\w-]+$")], CustomCheck] = {}
    """Your own checks by name, each with an `sql` query whose rows are the failures, and an `action`."""
    max_rise: float = Field(0.25, gt=0, le=1)
    """By how much a share of recipes or pages may rise above the usual one; 0.25 is 25 percentage points."""
    max_style_rise: float = Field(0.6, gt=0, le=1)
    """The same for what other dishes could bring, such as short texts. It warns halfway there."""
    max_damage_rise: float = Field(0.05, gt=0, le=1)
    """The same for what only damage brings, such as mojibake or texts that break off."""
    min_affected: PositiveInt = 10
    """The fewest recipes that fail a check. For damage it is 5, for mojibake, empty lists and pages 3."""
    significance: float = Field(0.001, gt=0, lt=1)
    """A rise counts only if chance alone would bring it less often than this (Fisher's exact test)."""
    leak_similarity: float = Field(0.8, gt=0, le=1)
    """Instructions leak from this Jaccard similarity of their word 3-grams."""
