"""Normalises single lines the way a build would."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from rezeptwerk.cleaning.ingredients.lines.context import ParsedLine
from rezeptwerk.cleaning.ingredients.lines.mention import Mention
from rezeptwerk.cleaning.ingredients.overrides_file import OverridesFile
from rezeptwerk.cleaning.ingredients.readers import REGIONS, RecipeReader
from rezeptwerk.cleaning.nutrition.bls import read_bls
from rezeptwerk.cleaning.nutrition.forms import Line
from rezeptwerk.cleaning.nutrition.recipes import Estimator
from rezeptwerk.common.errors import InputError
from rezeptwerk.pipeline.context import Context
from rezeptwerk.schemas.normalized import Explanation, Ingredient, NormalizedLine
from rezeptwerk.schemas.settings.root import Settings
from rezeptwerk.warehouse.versions.store import Version

if TYPE_CHECKING:
    from rezeptwerk.cleaning.names.learnt import LearntNames


class Normalizer:
    def __init__(self, settings: Settings, overrides: OverridesFile, version: Version | None = None) -> None:
        self._arguments = settings, overrides, version
        self._spacy_folder = settings.models.spacy
        self._version = version
        self._settings = version.settings if version else settings.data
        self._lexicon = overrides.lexicon() if self._settings.parse.lexicon else None
        self._reader = RecipeReader(self._lexicon)
        bls = settings.nutrition.bls_path
        self._estimator = self._lexicon and Estimator(self._lexicon, read_bls(bls) if bls else None)

    def __reduce__(self) -> tuple[object, ...]:
        """Let another process make an equal one, without this one's caches."""
        return Normalizer, self._arguments

    @classmethod
    def for_home(cls, context: Context, settings: Settings, reference: str | None) -> "Normalizer":
        """Make a normalizer with the overrides of the version named, or else with the home's own."""
        version = context.optional_version(reference, settings)
        overrides_file = version.overrides_file if version and reference else context.home.overrides_file
        return cls(settings, OverridesFile.read(overrides_file), version)

    @classmethod
    def for_caller(cls, home: str | os.PathLike[str] | None, reference: str | None) -> "Normalizer":
        if home is None:
            if reference is not None:
                raise InputError("A version belongs to a home: pass `home` as well.")
            return cls(Settings(), OverridesFile())
        context = Context(Path(home))
        if not context.home.root.is_dir():
            raise InputError(f"The home {context.home.root} does not exist.")
        return cls.for_home(context, context.settings(), reference)

    def normalize(self, line: str, explain: bool = False) -> NormalizedLine:
        return next(self.normalize_lines([line], explain=explain))

    def normalize_lines(
        self, lines: Iterable[str], *, explain: bool = False, region: str = "de", recipe: bool = False
    ) -> Iterator[NormalizedLine]:
        """Normalize each line as it arrives or, if they are one `recipe`, all in their context."""
        if region not in REGIONS:
            raise InputError(f"There is no region {region!r}. The regions are {', '.join(REGIONS)}.")
        for together in [list(lines)] if recipe else ([line] for line in lines):
            parsed = zip(together, self._reader.read(together, REGIONS[region]), strict=True)
            results = [self._normalized(line, each, explain) for line, each in parsed]
            self._add_estimates(results)
            yield from results

    def _add_estimates(self, results: list[NormalizedLine]) -> None:
        """Weigh the foods of lines that belong together, and give each its nutrients."""
        if not self._estimator:
            return
        found = [(food, result["line"]) for result in results for food in result["ingredients"]]
        lines = [
            Line(f["name"], f["amount"], f["amount_max"], f["unit"], f["note"], f["optional"], text)
            for f, text in found
        ]
        for (ingredient, _), (food, weight) in zip(found, self._estimator.weigh(lines), strict=True):
            ingredient["grams"], ingredient["grams_from"] = weight
            if weight.grams is not None and food.nutrients.kcal is not None:
                ingredient["nutrients"] = {
                    name: value and round(value * weight.grams / 100, 1)
                    for name, value in food.nutrients._asdict().items()
                }

    def _normalized(self, line: str, parsed: ParsedLine, explain: bool) -> NormalizedLine:
        ingredients: dict[str, Ingredient] = {}
        for mention in parsed.mentions:
            for ingredient in self._ingredients(mention, explain):
                ingredients.setdefault(ingredient["name"], ingredient)
        return {"line": line, "heading": parsed.heading, "ingredients": list(ingredients.values())}

    def _ingredients(self, mention: Mention, explain: bool) -> Iterator[Ingredient]:
        is_settled = mention.known or self._version is None
        for name, steps in [(mention.name, [])] if is_settled else self._learnt.names_in(mention.name):
            ingredient: Ingredient = {
                "name": name,
                "amount": mention.amount,
                "amount_max": mention.amount_max,
                "unit": mention.unit,
                "note": mention.note,
                "alternatives": list(mention.alternatives),
                "optional": mention.optional,
                "known": mention.known or (not is_settled and self._learnt.is_known(name)),
                "grams": None,
                "grams_from": None,
                "nutrients": None,
            }
            if explain:
                ingredient["steps"] = [
                    Explanation(
                        stage="parse", rule=s.rule, before=s.before, after=s.after, evidence=s.evidence
                    )
                    for s in mention.steps
                ] + steps
            yield ingredient

    @cached_property
    def _learnt(self) -> "LearntNames":
        """What the version's corpus stages have learnt. It is loaded for the first unknown name."""
        from rezeptwerk.cleaning.names.learnt import LearntNames
        from rezeptwerk.pipeline.building.spacy_model import load_tagger

        assert self._version is not None
        return LearntNames(
            self._version.read, self._settings, self._lexicon, lambda: load_tagger(self._spacy_folder)
        )
