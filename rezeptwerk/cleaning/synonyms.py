"""The synonyms stage: merges names whose FastText vectors are alike."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from threadpoolctl import threadpool_info, threadpool_limits

from rezeptwerk.cleaning.embeddings import learn_vectors
from rezeptwerk.cleaning.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.merging import Match, Name, merge_names, read_names
from rezeptwerk.cleaning.step import Database, Result, view_accepted
from rezeptwerk.schemas.settings.data import SynonymSettings

MIN_SWAPS = 2

Witnesses = Mapping[tuple[str, str], str]


class SynonymMatcher:
    def __init__(self, names: Sequence[Name], vectors: NDArray[np.float32], min_cosine: float) -> None:
        self.witnesses: Witnesses | None = None
        """If set, only these pairs of name and target may merge."""
        self._vectors = dict(zip(names, vectors, strict=True))
        self._min_cosine = min_cosine
        self._targets: list[Name] = []
        self._target_vectors = np.zeros_like(vectors)

    def add(self, target: Name) -> None:
        self._target_vectors[len(self._targets)] = self._vectors[target]
        self._targets.append(target)

    def matches(self, name: Name) -> Iterator[Match]:
        cosines = self._target_vectors[: len(self._targets)] @ self._vectors[name]
        for index in np.flatnonzero(cosines >= self._min_cosine):
            target, evidence = self._targets[int(index)].text, f"cosine {cosines[index]:.3f}"
            if self.witnesses is None:
                yield Match(target, evidence)
            elif witness := self.witnesses.get((name.text, target)):
                yield Match(target, f"{evidence}; {witness}")


def merge_synonyms(database: Database, settings: SynonymSettings, lexicon: Lexicon | None) -> Result:
    if not settings.enabled:
        return merge_names(database, "synonyms", None, lexicon)
    view_accepted(database)
    names = read_names(database)
    with threadpool_limits(1):
        vectors = learn_vectors(database, [name.text for name in names], settings)
        if vectors is None:
            result = merge_names(database, "synonyms", None, lexicon)
            return Result(result.tables, {**result.facts, "skipped": "too little text to learn vectors from"})
        matcher = SynonymMatcher(names, vectors, settings.min_cosine)
        if settings.guarded:
            matcher.witnesses = find_witnesses(database, _alike_pairs(names, vectors, settings.min_cosine))
        result = merge_names(database, "synonyms", matcher, lexicon)
    # Another BLAS kernel rounds differently, which can change a few merges and so the version's id.
    kernels = sorted(
        {pool["architecture"] for pool in threadpool_info() if pool["internal_api"] == "openblas"}
    )
    return Result(result.tables, {**result.facts, "blas_kernel": ", ".join(kernels) or "not OpenBLAS"})


def _alike_pairs(
    names: Sequence[Name], vectors: NDArray[np.float32], min_cosine: float
) -> list[tuple[str, str]]:
    return [
        (name.text, names[index].text)
        for row, name in enumerate(names)
        if not name.known and name.lines >= MIN_SWAPS
        for index in np.flatnonzero(vectors[:row] @ vectors[row] >= min_cosine)
    ]


def find_witnesses(database: Database, pairs: Sequence[tuple[str, str]]) -> Witnesses:
    """The pairs that cooks treat as one food.

    Vectors cannot tell synonyms from neighbours on the shelf. Synonyms are listed together less often
    than chance would have it, and each is at times listed where the instructions use the other.
    """
    schema = pa.schema({"name": pa.string(), "target": pa.string()})
    database.register("pairs", pa.table([[a for a, _ in pairs], [b for _, b in pairs]], schema=schema))
    rows = database.execute(
        """
        WITH listings AS (
            SELECT DISTINCT recipe_id, name
            FROM (SELECT recipe_id, unnest(lines) AS line FROM accepted)
            JOIN mentions USING (line) JOIN naming USING (phrase)
            WHERE name IN (SELECT name FROM pairs UNION SELECT target FROM pairs)
        ), directed AS (
            SELECT name, target AS other FROM pairs UNION SELECT target, name FROM pairs
        ), usage AS (
            SELECT directed.name, other, count(*) AS listed, count(both_listed.name) AS together,
                count(*) FILTER (
                    both_listed.name IS NULL
                    AND contains(text, ' ' || lower(other))
                    AND NOT contains(text, ' ' || lower(directed.name))
                ) AS swaps
            FROM directed JOIN listings USING (name)
            JOIN (SELECT recipe_id, ' ' || replace(lower(instructions), chr(10), ' ') AS text FROM accepted)
                USING (recipe_id)
            LEFT JOIN listings both_listed
                ON both_listed.recipe_id = listings.recipe_id AND both_listed.name = other
            GROUP BY ALL
        )
        SELECT a.name, a.other, a.swaps, b.swaps
        FROM usage a JOIN usage b ON a.name = b.other AND a.other = b.name
        WHERE least(a.swaps, b.swaps) >= ?
            AND a.together * (SELECT count(*) FROM latest WHERE accepted) < a.listed * b.listed
        """,
        [MIN_SWAPS],
    ).fetchall()
    return {
        (name, target): f"each is listed where the instructions use the other ({there} and {back} times)"
        for name, target, there, back in rows
    }
