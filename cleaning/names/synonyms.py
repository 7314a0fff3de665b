"""The synonyms stage: merges different names for one food, such as `Porree` and `Lauch`.

With the setting `guarded`, the default, an unknown name merges into a product of the lexicon if recipes list
the one and use the other in their instructions. Without it, names merge if their FastText vectors are close,
which is the method of the thesis that the project starts from (Bravin 2020).
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_info, threadpool_limits

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.tables import RECIPE_PHRASES
from rezeptwerk.cleaning.names.embeddings import embed, learn_words
from rezeptwerk.cleaning.names.evidence import ANY_WORDS, Evidence
from rezeptwerk.cleaning.names.merging import MergeTarget, Name, describe_merges, merge_names, read_names
from rezeptwerk.cleaning.names.tables import (
    COOCCURRENCES,
    NAMES_AFTER_TYPOS,
    PHRASE_NAMES,
    WORD_VECTORS,
)
from rezeptwerk.cleaning.text.tables import CLEANED, LATEST
from rezeptwerk.schemas.settings.data import SynonymSettings
from rezeptwerk.schemas.stage import Aspect, Facts, Guess, Stage, StepResult, reduce_step
from rezeptwerk.schemas.tables import (
    MERGES,
    PHRASES,
    REJECTS,
    SUGGESTIONS,
)

# FastText gives all rarer words much the same vector.
MIN_LINES_FOR_VECTOR = 10
# When guarded, FastText gets at most this many ingredient lists for each line with a frequent unknown name.
LISTS_PER_LINE = 5
# A name is a general term, not a synonym, if it is also used for another product with the same parent: at
# least this often, and at least this share as often as for the best product.
MIN_SIBLING_USES, MIN_SIBLING_SHARE = 2, 0.15


class SynonymMatcher:
    """Matches names by the cosine of their FastText vectors, as the thesis does."""

    def __init__(self, names: Sequence[Name], vectors: NDArray[np.float32], min_cosine: float) -> None:
        self._vectors = dict(zip(names, vectors, strict=True))
        self._min_cosine = min_cosine
        self._targets: list[Name] = []
        self._target_vectors = np.zeros_like(vectors)

    def add(self, target: Name) -> None:
        self._target_vectors[len(self._targets)] = self._vectors[target]
        self._targets.append(target)

    def matches(self, name: Name) -> Iterator[MergeTarget]:
        for target, cosine in self.alike(name):
            yield MergeTarget(target.text, f"cosine {cosine:.3f}")

    def alike(self, name: Name) -> Iterator[tuple[Name, float]]:
        cosines = self._target_vectors[: len(self._targets)] @ self._vectors[name]
        for index in np.flatnonzero(cosines >= self._min_cosine):
            yield self._targets[int(index)], cosines[index]


class GuardedSynonymMatcher:
    """Merges by co-occurrence. Vectors only suggest, since they cannot tell synonyms from similar foods."""

    def __init__(self, by_vector: SynonymMatcher, evidence: Evidence, lexicon: Lexicon | None) -> None:
        self._by_vector, self._evidence, self._lexicon = by_vector, evidence, lexicon

    def add(self, target: Name) -> None:
        if target.known:
            self._by_vector.add(target)

    def matches(self, name: Name) -> Iterator[MergeTarget]:
        for found in self._evidence.best_product(name.text, lambda _: True, ANY_WORDS, "used alike"):
            yield replace(found, is_sure=False) if self._is_wider(name.text, found.name) else found
        by_product = self._evidence.of(name.text)
        alike = self._by_vector.alike(name) if name.lines >= MIN_LINES_FOR_VECTOR else ()
        for target, cosine in sorted(alike, key=lambda pair: -pair[1]):
            if target.text not in by_product or by_product[target.text].is_exclusive:
                yield MergeTarget(target.text, f"cosine {cosine:.3f}", is_sure=False)

    def _is_wider(self, name: str, product: str) -> bool:
        """Tell whether the name stands for several products, as `Pflanzenmilch` does."""
        if not self._lexicon or not (parent := self._lexicon.ancestors(product)[:1]):
            return False
        by_product = self._evidence.of(name)
        least = max(MIN_SIBLING_USES, MIN_SIBLING_SHARE * by_product[product].excess)
        others = (
            other for other, counts in by_product.items() if other != product and counts.excess >= least
        )
        return any(self._lexicon.ancestors(other)[:1] == parent for other in others)


@reduce_step(
    inputs=[CLEANED, LATEST, REJECTS, RECIPE_PHRASES, PHRASES], outputs=[WORD_VECTORS], starts_after="parse"
)
def learn_vectors(
    database: Database,
    cleaned: Relation,
    latest: Relation,
    rejects: Relation,
    recipe_phrases: Relation,
    phrases: Relation,
    settings: SynonymSettings,
) -> StepResult:
    """Train FastText on a sample of the recipes. Too little text gives no vectors."""
    if not settings.enabled:
        return StepResult({WORD_VECTORS: WORD_VECTORS.from_rows([])})
    if settings.guarded:
        unknown = phrases.filter(f"NOT known AND lines >= {MIN_LINES_FOR_VECTOR}")
        [(lines,)] = unknown.aggregate("coalesce(sum(lines), 0)").fetchall()
        settings = settings.model_copy(update={"max_lists": min(settings.max_lists, LISTS_PER_LINE * lines)})
    sentences = _sample_sentences(
        database, cleaned, database.accepted(latest, rejects), recipe_phrases, settings
    )
    vectors = learn_words(sentences, [phrase for (phrase,) in phrases.select("phrase").fetchall()], settings)
    rows = WORD_VECTORS.from_rows({"word": word, "vector": vector} for word, vector in vectors.items())
    if not vectors:
        # When guarded, no vectors are the usual case: few lines have a frequent unknown name.
        return StepResult({WORD_VECTORS: rows}, {} if settings.guarded else {"skipped": "too_little_text"})
    # Record the BLAS kernel. When unguarded, its rounding can change a few merges, and so the version's id.
    kernels = {pool["architecture"] for pool in threadpool_info() if pool["internal_api"] == "openblas"}
    return StepResult({WORD_VECTORS: rows}, {"blas_kernel": ", ".join(sorted(kernels)) or "not OpenBLAS"})


def _sample_sentences(
    database: Database,
    cleaned: Relation,
    accepted: Relation,
    recipe_phrases: Relation,
    settings: SynonymSettings,
) -> Relation:
    """Make one sentence of each sampled recipe, so that a food's context is its neighbours in the list.

    Only unknown names can be merged, and a random sample would hold few of them, so their recipes go first.
    """
    return database.query(
        """
        WITH chosen AS (
            SELECT *, row_number() OVER (ORDER BY all_known, draw, recipe_id) AS place FROM (
                SELECT revision, recipe_id, all_known, md5($seed || ':' || recipe_id) AS draw
                FROM accepted JOIN recipe_phrases USING (revision)
                ORDER BY all_known, draw, recipe_id LIMIT $lists
            )
        )
        SELECT concat_ws(' ', array_to_string(phrases, ' '), instructions)
        FROM recipe_phrases JOIN chosen USING (revision) LEFT JOIN (
            SELECT revision, instructions FROM cleaned
            SEMI JOIN (FROM chosen WHERE place <= $texts) USING (revision)
        ) USING (revision)
        ORDER BY md5(recipe_id)
        """,
        cleaned=cleaned,
        accepted=accepted,
        recipe_phrases=recipe_phrases,
        seed=str(settings.seed),
        lists=settings.max_lists,
        texts=settings.max_texts,
    )


@reduce_step(
    inputs=[NAMES_AFTER_TYPOS, COOCCURRENCES, WORD_VECTORS], outputs=[PHRASE_NAMES, MERGES, SUGGESTIONS]
)
def merge_synonyms(
    database: Database,
    names_after_typos: Relation,
    cooccurrences: Relation,
    word_vectors: Relation,
    settings: SynonymSettings,
    lexicon: Lexicon | None,
) -> StepResult:
    """Merge the synonyms, which gives each phrase its final names."""
    words = dict(word_vectors.fetchall())
    if not settings.enabled or not (words or settings.guarded):
        return merge_names(database, "synonyms", names_after_typos, PHRASE_NAMES, None, lexicon)
    names = read_names(names_after_typos)
    by_vector = SynonymMatcher(names, embed([name.text for name in names], words), settings.min_cosine)
    matcher = (
        GuardedSynonymMatcher(by_vector, Evidence.read(cooccurrences), lexicon)
        if settings.guarded
        else by_vector
    )
    # With several threads, the order of floating-point sums would vary, and so would the cosines.
    with threadpool_limits(1):
        return merge_names(database, "synonyms", names_after_typos, PHRASE_NAMES, matcher, lexicon)


def _describe(facts: Facts) -> str:
    return (
        "skipped: the corpus is too small to learn synonyms from"
        if "skipped" in facts
        else describe_merges(facts)
    )


STAGE = Stage(
    "synonyms",
    steps=(learn_vectors, merge_synonyms),
    affects=Aspect.NAMES,
    describe=_describe,
    libraries=("gensim", "numpy", "scipy"),
    guesses=(Guess(64),),
)
