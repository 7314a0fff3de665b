"""The synonyms stage: merges names that cooks use alike, however differently they are spelt."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_info, threadpool_limits

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.names.embeddings import embed, learn_words, words_of
from rezeptwerk.cleaning.names.merging import MergeTarget, Name, merge_names, read_names
from rezeptwerk.cleaning.names.witness import ANY_WORDS, Witness
from rezeptwerk.cleaning.step import Database, StepResult, view_accepted
from rezeptwerk.schemas.intermediate import WORD_VECTORS
from rezeptwerk.schemas.settings.data import SynonymSettings

# FastText gives all rarer words much the same vector.
MIN_LINES_FOR_VECTOR = 10
LISTS_PER_LINE = 5
# A name that is also swapped with a sibling of its product, this often and at this share, is a wider word.
MIN_SIBLING_SWAPS, MIN_SIBLING_SHARE = 2, 0.15


class SynonymMatcher:
    """As in the thesis: FastText's cosine decides."""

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
    """Vectors cannot tell synonyms from similar foods: they suggest, and only the witness merges."""

    def __init__(self, by_vector: SynonymMatcher, witness: Witness, lexicon: Lexicon | None) -> None:
        self._by_vector, self._witness, self._lexicon = by_vector, witness, lexicon

    def add(self, target: Name) -> None:
        if target.known:
            self._by_vector.add(target)

    def matches(self, name: Name) -> Iterator[MergeTarget]:
        for found in self._witness.judge(name.text, lambda _: True, ANY_WORDS, "used alike"):
            yield replace(found, is_sure=False) if self._is_wider(name.text, found.name) else found
        usages = self._witness.usages(name.text)
        alike = self._by_vector.alike(name) if name.lines >= MIN_LINES_FOR_VECTOR else ()
        for target, cosine in sorted(alike, key=lambda pair: -pair[1]):
            if target.text not in usages or usages[target.text].is_exclusive:
                yield MergeTarget(target.text, f"cosine {cosine:.3f}", is_sure=False)

    def _is_wider(self, name: str, product: str) -> bool:
        """`Pflanzenmilch` mostly stands for Sojamilch, and at times for Hafermilch."""
        if not self._lexicon or not (parent := self._lexicon.ancestors(product)[:1]):
            return False
        usages = self._witness.usages(name)
        least = max(MIN_SIBLING_SWAPS, MIN_SIBLING_SHARE * usages[product].excess)
        others = (other for other, usage in usages.items() if other != product and usage.excess >= least)
        return any(self._lexicon.ancestors(other)[:1] == parent for other in others)


def learn_vectors(database: Database, settings: SynonymSettings) -> StepResult:
    if not settings.enabled:
        return StepResult({WORD_VECTORS: WORD_VECTORS.from_rows([])})
    view_accepted(database)
    if settings.guarded:
        unknown = database.sql(f"FROM phrases WHERE NOT known AND lines >= {MIN_LINES_FOR_VECTOR}")
        # Guarded, the vectors only suggest, so the last ones do until they lack a word that is asked for.
        learnt = {word for (word,) in database.sql("SELECT word FROM last_word_vectors").fetchall()}
        if learnt and learnt >= words_of(phrase for phrase, *_ in unknown.fetchall()):
            return StepResult({WORD_VECTORS: database.table("last_word_vectors")}, {"vectors": "reused"})
        [(lines,)] = unknown.aggregate("coalesce(sum(lines), 0)").fetchall()
        settings = settings.model_copy(update={"max_lists": min(settings.max_lists, LISTS_PER_LINE * lines)})
    phrases = [phrase for (phrase,) in database.sql("SELECT phrase FROM phrases").fetchall()]
    vectors = learn_words(database, phrases, settings)
    rows = WORD_VECTORS.from_rows({"word": word, "vector": vector} for word, vector in vectors.items())
    if not vectors:
        lack = "lines with a frequent unknown name" if settings.guarded else "text"
        return StepResult({WORD_VECTORS: rows}, {"skipped": f"for lack of {lack} to learn vectors from"})
    # Another BLAS kernel rounds differently, which unguarded can change a few merges and so the id.
    kernels = {pool["architecture"] for pool in threadpool_info() if pool["internal_api"] == "openblas"}
    return StepResult({WORD_VECTORS: rows}, {"blas_kernel": ", ".join(sorted(kernels)) or "not OpenBLAS"})


def merge_synonyms(database: Database, settings: SynonymSettings, lexicon: Lexicon | None) -> StepResult:
    words = dict(database.sql("SELECT word, vector FROM word_vectors").fetchall())
    if not settings.enabled or not (words or settings.guarded):
        return merge_names(database, "synonyms", None, lexicon)
    names = read_names(database)
    by_vector = SynonymMatcher(names, embed([name.text for name in names], words), settings.min_cosine)
    matcher = (
        GuardedSynonymMatcher(by_vector, Witness.read(database), lexicon) if settings.guarded else by_vector
    )
    # Threads would add up in an order of their own.
    with threadpool_limits(1):
        return merge_names(database, "synonyms", matcher, lexicon)
