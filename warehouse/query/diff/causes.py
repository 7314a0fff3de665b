"""Works out which of the inputs that differ can have caused a change.

Nothing is built again to find out. A cause is ruled out when it is the same in both versions, or acts only
on stages that cannot reach what changed. If several are left, all are named.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from rezeptwerk.schemas.stage import Aspect, Resource, Stage
from rezeptwerk.warehouse.query.diff import inputs
from rezeptwerk.warehouse.query.diff.inputs import Manifest

SOURCE_DATA = "source data"
OTHER_RECIPES = "other recipes"
SETTINGS = "settings"
OVERRIDES = "overrides"
CODE = "code"
SPLIT_REGISTRY = "carry"
UNKNOWN = "unknown"
ORDER = (SOURCE_DATA, OTHER_RECIPES, SETTINGS, OVERRIDES, CODE, SPLIT_REGISTRY, UNKNOWN)

Candidates = frozenset[str]


@dataclass(frozen=True)
class Reach:
    """What one aspect of a recipe depends on, beside the recipe's own raw row."""

    aspects: Aspect
    other_recipes: bool = True


# Names are learnt from the recipes that the text stage lets through; labels, from those that train.
NAMES = Reach(Aspect.PHRASES | Aspect.NAMES)
COPIES = Reach(NAMES.aspects | Aspect.PHOTOS | Aspect.COPIES)
LABELS = Reach(COPIES.aspects | Aspect.LABELS | Aspect.SPLITS)
SPLITS = Reach(COPIES.aspects | Aspect.SPLITS)
TEXT = Reach(Aspect.TEXT, other_recipes=False)
AMOUNTS = Reach(Aspect.AMOUNTS, other_recipes=False)
ESTIMATES = Reach(Aspect.TEXT | Aspect.AMOUNTS | Aspect.ESTIMATES, other_recipes=False)
FOODS = Reach(Aspect.ESTIMATES, other_recipes=False)
PHOTOS = Reach(Aspect.PHOTOS, other_recipes=False)
SHARED_PHOTOS = Reach(Aspect.PHOTOS)
FLAGS = Reach(Aspect.TEXT | Aspect.AMOUNTS, other_recipes=False)


class PossibleCauses:
    def __init__(
        self, old: Manifest, new: Manifest, stages: Sequence[Stage], *, revised: int, carry_breaks: bool
    ) -> None:
        """`revised` counts the recipes whose raw rows differ."""
        self._stages = stages
        self._revised = revised
        self._carry_breaks = carry_breaks
        self._settings = {change.key.partition(".")[0] for change in inputs.settings(old, new)}
        self._overrides = inputs.overrides(old, new)
        self._overridden = {
            str(name).casefold()
            for change in self._overrides
            for name in (*change.key.partition(".")[2].split(" / "), change.old, change.new)
        }
        self._code = {stage for change in inputs.code(old, new) for stage in self._running(change.key)}

    def of(self, reach: Reach, *, is_revised: bool = False) -> Candidates:
        """Return the possible causes other than the recipe's own row."""
        stages = {stage.name for stage in self._stages if stage.affects & reach.aspects}
        possible = {
            OTHER_RECIPES: reach.other_recipes and self._revised > is_revised,
            SETTINGS: not self._settings.isdisjoint(stages),
            OVERRIDES: bool(self._overrides) and not self._using(Resource.LEXICON).isdisjoint(stages),
            CODE: not self._code.isdisjoint(stages),
            SPLIT_REGISTRY: self._carry_breaks and Aspect.COPIES in reach.aspects,
        }
        return frozenset(cause for cause, is_possible in possible.items() if is_possible)

    def reach_of_rejection(self, stages: Collection[str]) -> Reach:
        """Return what the earliest of these stages depends on, since the later one never saw the recipe."""
        affects = next((stage.affects for stage in self._stages if stage.name in stages), Aspect.NONE)
        return TEXT if Aspect.TEXT in affects else COPIES if Aspect.COPIES in affects else LABELS

    def overrides_name(self, names: Iterable[str | None]) -> bool:
        """Tell whether a changed override names one of the foods. If so, it is the cause."""
        return any(name is not None and name.casefold() in self._overridden for name in names)

    def _using(self, resource: Resource) -> set[str]:
        return {stage.name for stage in self._stages if stage.uses(resource)}

    def _running(self, software: str) -> set[str]:
        """Return the stages that a piece of software acts on. A library may act on any."""
        return {
            **{f"code.{stage.name}": {stage.name} for stage in self._stages},
            # The text stage reads the lexicon too, though without the overrides.
            "models.lexicon": {"text", *self._using(Resource.LEXICON)},
            "models.spacy": self._using(Resource.TAGGER),
            "rezeptwerk": set(),
        }.get(software, {stage.name for stage in self._stages})


def phrase(aspects: Sequence[Candidates]) -> str:
    """Word a cause: certain ones are joined by `and`, and the candidates for other aspects by `or`."""
    aspects = [candidates or frozenset({UNKNOWN}) for candidates in aspects]
    certain = {cause for candidates in aspects if len(candidates) == 1 for cause in candidates}
    open_ones = [candidates for candidates in aspects if certain.isdisjoint(candidates)]
    possible = {cause for candidates in open_ones for cause in candidates}
    parts = [" and ".join(sorted(certain, key=ORDER.index)), " or ".join(sorted(possible, key=ORDER.index))]
    return ", and ".join(part for part in parts if part)
