"""The typos stage: merges names that are one or two edits apart."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA, Levenshtein

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold
from rezeptwerk.cleaning.names.merging import (
    MergeTarget,
    Name,
    describe_merges,
    merge_names,
    read_names,
    spellings,
)
from rezeptwerk.cleaning.names.tables import (
    COOCCURRENCES,
    NAMES_AFTER_STEMS,
    NAMES_AFTER_TYPOS,
)
from rezeptwerk.schemas.settings.data import TypoSettings
from rezeptwerk.schemas.stage import Aspect, Guess, Stage, StepResult, reduce_step
from rezeptwerk.schemas.tables import (
    MERGES,
    SUGGESTIONS,
)

# In a short word one letter makes another food: Bier and Eier, Mett and Fett, Macis and Mais.
MIN_GUARDED_WORD = 7
# The parser has fixed most single slips, so the guarded stage looks for two in words longer than this.
GUARDED_TWO_EDITS_OVER = 9
NAMES_AT_ONCE = 1000


class _Spelling(NamedTuple):
    text: str
    target: Name


class TypoMatcher:
    def __init__(
        self,
        settings: TypoSettings,
        lexicon: Lexicon | None = None,
        corrected: Container[tuple[str, str]] = (),
    ) -> None:
        """`corrected` pairs a name with each product that the instructions mostly have in its place."""
        self._settings = settings
        self._lexicon = lexicon if settings.guarded else None
        self._corrected = corrected
        self._two_edits_over = settings.two_edits_over
        if self._lexicon:
            self._two_edits_over = min(settings.two_edits_over, GUARDED_TWO_EDITS_OVER)
        self._texts_by_length: dict[int, list[str]] = defaultdict(list)
        self._targets: dict[str, list[Name]] = defaultdict(list)
        self._near: dict[str, list[str]] = {}

    def search_ahead(self, names: Sequence[Name]) -> None:
        """Find the spellings near each unknown name. For all at once, that is many times faster."""
        targets = sorted({spelling for name in names for spelling in self._spellings(name)})
        unknown = {name.text.lower() for name in names if not name.known}
        for length, group in groupby(sorted(unknown, key=len), key=len):
            reach, written = self._allowed_edits(length), list(group)
            choices = [target for target in targets if abs(len(target) - length) <= reach]
            for start in range(0, len(written), NAMES_AT_ONCE):
                chosen = written[start : start + NAMES_AT_ONCE]
                edits = process.cdist(
                    chosen, choices, scorer=OSA.distance, score_cutoff=reach, dtype="uint8", workers=-1
                )
                for text, is_near in zip(chosen, edits <= reach, strict=True):
                    self._near[text] = [choices[index] for index in is_near.nonzero()[0]]

    def _spellings(self, target: Name) -> list[str]:
        if self._settings.guarded and target.lines < self._settings.min_ratio:
            return []  # too rare for any name to be its typo
        return [spelling.lower() for spelling in spellings(target, self._lexicon)]

    def add(self, target: Name) -> None:
        for spelling in self._spellings(target):
            if spelling not in self._targets:
                self._texts_by_length[len(spelling)].append(spelling)
            self._targets[spelling].append(target)

    def matches(self, name: Name) -> Iterator[MergeTarget]:
        found = sorted(self._neighbours(name.text.lower()), key=lambda found: found[0].target.rank)
        if self._settings.guarded:
            found = [near for near in found if near[0].target.lines >= self._settings.min_ratio * name.lines]
            found.sort(key=lambda near: near[1])
        for (spelling, target), edits in found:
            evidence = f"distance {edits}; {name.lines} lines against {target.lines}"
            if not self._settings.guarded:
                yield MergeTarget(target.text, evidence)
            elif self._is_corrected(name.text, target.text):
                # Among thousands of aliases, one is often two edits away by chance.
                is_sure = edits == 1 or spelling == target.text.lower()
                yield MergeTarget(target.text, f"{evidence}; the instructions spell it right", is_sure)
            elif not self._is_two_words(name.text):
                # Two edits also lead from Macapulver to Macispulver.
                yield MergeTarget(target.text, evidence, edits == 1 and _is_slip(name.text.lower(), spelling))

    def _is_corrected(self, name: str, product: str) -> bool:
        """Tell whether the instructions correct a name. `Zucker` only shortens `Rosenzucker`."""
        return (name, product) in self._corrected and not name.lower().endswith(product.lower())

    def _neighbours(self, written: str) -> Iterator[tuple[_Spelling, int]]:
        reach = self._allowed_edits(len(written))
        lengths = range(len(written) - reach, len(written) + reach + 1)
        near = self._near.get(written)
        scorer = OSA.distance if self._lexicon else Levenshtein.distance
        for choices in [self._texts_by_length[length] for length in lengths] if near is None else [near]:
            for text, edits, _ in process.extract(
                written, choices, scorer=scorer, score_cutoff=reach, limit=None
            ):
                if edits <= self._allowed_edits(len(text)):
                    yield from ((_Spelling(text, target), edits) for target in self._targets.get(text, ()))

    def _allowed_edits(self, length: int) -> int:
        return 2 if length > self._two_edits_over else int(length > self._settings.one_edit_over)

    def _is_two_words(self, name: str) -> bool:
        """Tell whether it is made of two correct words, and so no typo: Kokosreis is no Kokoseis."""
        compounds = self._lexicon and self._lexicon.matcher.compounds
        return bool(compounds and any(compounds.modifier(first) for first, _ in compounds.splits(fold(name))))


def _is_slip(written: str, meant: str) -> bool:
    """Tell whether a word starts like the one that was meant, and lacks a letter or has one too many.

    A letter in place of another spells a different food too often: Schorle, Sobasauce, Kraussalat.
    """
    differing = [(a, b) for a, b in zip(written.split(), meant.split(), strict=False) if a != b]
    return all(
        a[:2] == b[:2] and len(a) != len(b) and max(len(a), len(b)) >= MIN_GUARDED_WORD for a, b in differing
    )


@reduce_step(inputs=[NAMES_AFTER_STEMS, COOCCURRENCES], outputs=[NAMES_AFTER_TYPOS, MERGES, SUGGESTIONS])
def merge_typos(
    database: Database,
    names_after_stems: Relation,
    cooccurrences: Relation,
    settings: TypoSettings,
    lexicon: Lexicon | None,
) -> StepResult:
    corrected = cooccurrences.filter("together = 0 AND 2 * forward >= listed").select("name, product")
    matcher = TypoMatcher(settings, lexicon, set(corrected.fetchall())) if settings.enabled else None
    if matcher:
        matcher.search_ahead(read_names(names_after_stems))
    return merge_names(database, "typos", names_after_stems, NAMES_AFTER_TYPOS, matcher, lexicon)


STAGE = Stage(
    "typos",
    steps=(merge_typos,),
    affects=Aspect.NAMES,
    describe=describe_merges,
    libraries=("rapidfuzz",),
    guesses=(Guess(32),),
)
