"""Applies what the corpus stages of a version have learnt to one phrase, seen there or not."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.names.compounds import CompoundCutter
from rezeptwerk.cleaning.names.merging import MergeRule, MergeTarget, Name, best_match, may_merge
from rezeptwerk.cleaning.names.nouns import NounPicker, tag
from rezeptwerk.cleaning.names.stems import StemMatcher
from rezeptwerk.cleaning.names.typos import TypoMatcher
from rezeptwerk.schemas.normalized import Explanation
from rezeptwerk.schemas.settings.data import DataSettings
from rezeptwerk.schemas.table import Table
from rezeptwerk.schemas.tables import COMPOUNDS, MERGES, NAMES, PHRASES, REFERENCE_NOUNS

if TYPE_CHECKING:
    from spacy.language import Language

MERGING_STAGES = ("stems", "typos", "synonyms")


class LearntNames:
    def __init__(
        self,
        read: Callable[[Table], pa.Table],
        settings: DataSettings,
        lexicon: Lexicon | None,
        load_tagger: Callable[[], "Language"],
    ) -> None:
        self._settings = settings
        self._lexicon = lexicon
        self._load_tagger = load_tagger
        pmi, lines = _mapping(read(COMPOUNDS), "pair", "pmi"), _mapping(read(PHRASES), "phrase", "lines")
        self._cutter = CompoundCutter(pmi, lines, settings.compounds, lexicon)
        self._picker = NounPicker(
            frozenset(read(REFERENCE_NOUNS)["noun"].to_pylist()), settings.nouns, lexicon
        )
        self._names = {r["name"]: Name(r["name"], r["known"], r["lines"]) for r in read(NAMES).to_pylist()}
        merges = [row for row in read(MERGES).to_pylist() if row["stage"] in MERGING_STAGES]
        # A merge by co-occurrence cannot be worked out again without the recipes.
        self._shortened = {
            r["from_name"]: (r["stage"], [MergeTarget(r["to_name"], r["evidence"])])
            for r in read(MERGES).to_pylist()
            if lexicon
            and r["stage"] in ("compounds", "nouns")
            and getattr(settings, r["stage"]).guarded
            and may_merge(r["from_name"], r["to_name"], lexicon)
        }
        self._merges = {
            (r["stage"], r["from_name"]): MergeTarget(r["to_name"], r["evidence"]) for r in merges
        }
        self._merged_away = [
            (r["stage"], Name(r["from_name"], known=False, lines=r["lines"])) for r in merges
        ]
        self.names_in = cache(self._names_in)

    def is_known(self, name: str) -> bool:
        return name in self._names and self._names[name].known

    def _names_in(self, phrase: str) -> list[tuple[str, list[Explanation]]]:
        if phrase in self._shortened:
            stage, matches = self._shortened[phrase]
        elif compound := self._cutter.cut(phrase):
            stage, matches = "compounds", [compound]
        elif self._picker.needs_tags(phrase):
            stage, matches = "nouns", self._picker.pick(next(tag([phrase], self._load_tagger())))
        else:
            return [self._merge(phrase, [])]
        return [self._merge(match.name, _explain(stage, phrase, match)) for match in matches]

    def _merge(self, name: str, steps: list[Explanation]) -> tuple[str, list[Explanation]]:
        """Merge a name as the build did. A name that is new has no vector, and so gets no synonym."""
        for stage in MERGING_STAGES:
            match = self._merges.get((stage, name))
            if not self._was_seen(name) and (matcher := self._matchers.get(stage)):
                match = best_match(Name(name, known=False, lines=1), matcher, self._lexicon)
            if match and match.is_sure and may_merge(name, match.name, self._lexicon):
                name, steps = match.name, steps + _explain(stage, name, match)
        return name, steps

    def _was_seen(self, name: str) -> bool:
        return name in self._names or any((stage, name) in self._merges for stage in MERGING_STAGES)

    @cached_property
    def _matchers(self) -> dict[str, MergeRule]:
        matchers: dict[str, MergeRule] = {}
        if self._settings.stems.enabled:
            matchers["stems"] = StemMatcher(self._settings.stems, self._lexicon)
        if self._settings.typos.enabled:
            matchers["typos"] = TypoMatcher(self._settings.typos, self._lexicon)
        for stage, matcher in matchers.items():
            # A name that a later stage merged away was still there to be matched, and leads on from there.
            later = MERGING_STAGES[MERGING_STAGES.index(stage) + 1 :]
            names = [*self._names.values(), *(name for by, name in self._merged_away if by in later)]
            for name in sorted(names, key=lambda name: name.rank):
                matcher.add(name)
        return matchers


def _mapping(rows: pa.Table, key: str, value: str) -> dict[str, Any]:
    return dict(zip(rows[key].to_pylist(), rows[value].to_pylist(), strict=True))


def _explain(stage: str, before: str, match: MergeTarget) -> list[Explanation]:
    step = Explanation(stage=stage, rule="corpus", before=before, after=match.name, evidence=match.evidence)
    return [step] if match.name != before else []
