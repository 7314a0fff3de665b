"""Which of the inputs that differ can have brought about a change.

Nothing is built again to find out. A cause is ruled out when it is the same in both versions, or acts only
on stages that cannot reach what changed. If several are left, all are named.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from rezeptwerk.schemas.stage import Aspect, Resource
from rezeptwerk.schemas.stages import OUTPUTS, STAGES, stages_affecting
from rezeptwerk.warehouse.query.diff import inputs
from rezeptwerk.warehouse.query.diff.inputs import Manifest

SOURCE_DATA = "source data"
OTHER_RECIPES = "other recipes"
SETTINGS = "settings"
OVERRIDES = "overrides"
CODE = "code"
CARRY = "carry"
UNKNOWN = "unknown"
ORDER = (SOURCE_DATA, OTHER_RECIPES, SETTINGS, OVERRIDES, CODE, CARRY, UNKNOWN)

Candidates = frozenset[str]


@dataclass(frozen=True)
class Reach:
    """What one aspect of a recipe depends on, beside the recipe's own raw row."""

    aspects: Aspect
    other_recipes: bool = True

    @cached_property
    def stages(self) -> tuple[str, ...]:
        return stages_affecting(self.aspects)


# Names are learnt from the recipes that the text stage lets through; labels, from those that train.
NAMES = Reach(Aspect.PHRASES | Aspect.NAMES)
COPIES = Reach(NAMES.aspects | Aspect.PHOTOS | Aspect.COPIES)
LABELS = Reach(COPIES.aspects | Aspect.LABELS | Aspect.SPLITS)
SPLITS = Reach(COPIES.aspects | Aspect.SPLITS)
TEXT = Reach(Aspect.TEXT, other_recipes=False)
AMOUNTS = Reach(Aspect.AMOUNTS, other_recipes=False)
PHOTOS = Reach(Aspect.PHOTOS, other_recipes=False)
SHARED_PHOTOS = Reach(Aspect.PHOTOS)
FLAGS = Reach(Aspect.TEXT | Aspect.AMOUNTS, other_recipes=False)


def _stages_needing(resource: Resource) -> set[str]:
    return {stage.name for stage in STAGES if any(resource in step.needs for step in stage.steps)}


READS_OVERRIDES = _stages_needing(Resource.LEXICON)


def reach_of_rejection(stages: Collection[str]) -> Reach:
    """The earlier of two verdicts is the one that changed: the later stage never saw the recipe."""
    affects = next((stage.affects for stage in STAGES if stage.name in stages), Aspect.NONE)
    return TEXT if Aspect.TEXT in affects else COPIES if Aspect.COPIES in affects else LABELS


class PossibleCauses:
    def __init__(self, old: Manifest, new: Manifest, *, revised: int, carry_breaks: bool) -> None:
        """`revised` counts the recipes whose raw rows differ."""
        self._revised = revised
        self._carry_breaks = carry_breaks
        self._settings = {change.key.partition(".")[0] for change in inputs.settings(old, new)}
        self._overrides = inputs.overrides(old, new)
        self._overridden = {
            str(name).casefold()
            for change in self._overrides
            for name in (*change.key.partition(".")[2].split(" / "), change.old, change.new)
        }
        stages = {*old["software"]["code"], *new["software"]["code"]}
        self._code = {stage for change in inputs.code(old, new) for stage in _stages_of(change.key, stages)}

    def of(self, reach: Reach, *, is_revised: bool = False) -> Candidates:
        """The candidates other than the recipe's own row."""
        possible = {
            OTHER_RECIPES: reach.other_recipes and self._revised > is_revised,
            SETTINGS: not self._settings.isdisjoint(reach.stages),
            OVERRIDES: bool(self._overrides) and not READS_OVERRIDES.isdisjoint(reach.stages),
            CODE: not self._code.isdisjoint(reach.stages),
            CARRY: self._carry_breaks and Aspect.COPIES in reach.aspects,
        }
        return frozenset(cause for cause, is_possible in possible.items() if is_possible)

    def overrides_name(self, names: Iterable[str | None]) -> bool:
        """Overrides have the last word, so an entry that differs and names the food settles the matter."""
        return any(name is not None and name.casefold() in self._overridden for name in names)


def _stages_of(key: str, stages: set[str]) -> set[str]:
    """The stages that a piece of software acts on. The manifest does not say which uses a library."""
    if key.startswith("code.") and key != f"code.{OUTPUTS.name}":
        return {key.removeprefix("code.")}
    return {
        "models.lexicon": READS_OVERRIDES,
        "models.spacy": _stages_needing(Resource.TAGGER),
        "rezeptwerk": set(),
    }.get(key, stages)


def phrase(aspects: Sequence[Candidates]) -> str:
    """Certain causes are joined by `and`, and the candidates for the remaining aspects by `or`."""
    aspects = [candidates or frozenset({UNKNOWN}) for candidates in aspects]
    certain = {cause for candidates in aspects if len(candidates) == 1 for cause in candidates}
    open_ones = [candidates for candidates in aspects if certain.isdisjoint(candidates)]
    possible = {cause for candidates in open_ones for cause in candidates}
    parts = [" and ".join(sorted(certain, key=ORDER.index)), " or ".join(sorted(possible, key=ORDER.index))]
    return ", and ".join(part for part in parts if part)
