"""The stems stage: names with one Snowball stem take the most frequent form.

Guarded, it also knows the stems of a product's aliases, and clipped names: `Muskat` for `Muskatnuss`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from rapidfuzz.distance import Prefix

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.names.evidence import SIMILAR_WORDS, Evidence
from rezeptwerk.cleaning.names.merging import MergeTarget, Name, describe_merges, merge_names, spellings
from rezeptwerk.cleaning.names.tables import (
    COOCCURRENCES,
    NAMES_AFTER_NOUNS,
    NAMES_AFTER_STEMS,
)
from rezeptwerk.schemas.settings.data import StemSettings
from rezeptwerk.schemas.stage import Aspect, Guess, Stage, StepResult, reduce_step
from rezeptwerk.schemas.tables import (
    MERGES,
    SUGGESTIONS,
)

# Short stems are shared by unrelated words: Korn and Körner, Rind and Rinde, Topf and Topfen.
MIN_GUARDED_STEM = 6
# Snowball cuts more than these endings: it gives Schweinelunge and Schweinelende one stem.
ENDING = re.compile("[enrs]{0,2}")
WITHOUT_UMLAUTS = str.maketrans({"ä": "a", "ö": "o", "ü": "u", "ß": "ss"})


class StemMatcher:
    def __init__(
        self, settings: StemSettings, lexicon: Lexicon | None = None, evidence: Evidence | None = None
    ) -> None:
        from nltk.stem.snowball import GermanStemmer

        self._stem_word = cache(GermanStemmer().stem)
        self._guarded = settings.guarded
        self._lexicon = lexicon if settings.guarded else None
        self._evidence = evidence or Evidence()
        self._targets: dict[str, list[tuple[str, Name]]] = defaultdict(list)

    def add(self, target: Name) -> None:
        for spelling in spellings(target, self._lexicon):
            self._targets[self._stem(spelling)].append((spelling, target))

    def matches(self, name: Name) -> Iterator[MergeTarget]:
        stem = self._stem(name.text)
        for spelling, target in self._targets.get(stem, ()):
            if len(stem) >= MIN_GUARDED_STEM or not self._guarded:
                is_sure = not self._guarded or _differ_in_endings(name.text, spelling)
                yield MergeTarget(target.text, f"both have the stem {stem}", is_sure)
        yield from self._evidence.best_product(
            name.text,
            lambda product: stem in self._stem(product),
            SIMILAR_WORDS,
            f"both hold the stem {stem}",
        )

    def _stem(self, name: str) -> str:
        return " ".join(map(self._stem_word, name.split()))


def _differ_in_endings(one: str, other: str) -> bool:
    """Tell whether two names with one stem differ only in the endings of their words, and in umlauts."""
    pairs = zip(*(name.lower().translate(WITHOUT_UMLAUTS).split() for name in (one, other)), strict=True)
    return all(ENDING.fullmatch(word[Prefix.similarity(*pair) :]) for pair in pairs for word in pair)


@reduce_step(inputs=[NAMES_AFTER_NOUNS, COOCCURRENCES], outputs=[NAMES_AFTER_STEMS, MERGES, SUGGESTIONS])
def merge_stems(
    database: Database,
    names_after_nouns: Relation,
    cooccurrences: Relation,
    settings: StemSettings,
    lexicon: Lexicon | None,
) -> StepResult:
    matcher = StemMatcher(settings, lexicon, Evidence.read(cooccurrences)) if settings.enabled else None
    return merge_names(database, "stems", names_after_nouns, NAMES_AFTER_STEMS, matcher, lexicon)


STAGE = Stage(
    "stems",
    steps=(merge_stems,),
    affects=Aspect.NAMES,
    describe=describe_merges,
    libraries=("nltk", "rapidfuzz"),
    guesses=(Guess(8),),
)
