"""FastText vectors for names, learnt so that the same recipes always give the same vectors."""

import re
import tempfile
from collections.abc import Sequence

import numpy as np
from gensim.models.fasttext import FastText
from numpy.typing import NDArray

from rezeptwerk.cleaning.step import Database
from rezeptwerk.schemas.settings.data import SynonymSettings

WORD = re.compile(r"[^\W\d_]\w*(?:['-]\w+)*")
DIMENSIONS = 64
MIN_WORD_COUNT = 5
# On less text all vectors still point one way, and every name would seem a synonym of every other.
MIN_WORDS = 200_000


def learn_vectors(
    database: Database, names: Sequence[str], settings: SynonymSettings
) -> NDArray[np.float32] | None:
    """A unit vector for each name, or None if the `accepted` recipes hold too little text."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as corpus:
        word_count = 0
        sentences = _sample_sentences(database, settings)
        while rows := sentences.fetchmany(1000):
            for (text,) in rows:
                words = _words(text)
                word_count += len(words)
                corpus.write(" ".join(words) + "\n")
        corpus.flush()
        if word_count < MIN_WORDS:
            return None
        # More than one worker would make the result depend on the threads' timing.
        model = FastText(
            corpus_file=corpus.name,
            workers=1,
            seed=settings.seed,
            sg=1,
            vector_size=DIMENSIONS,
            epochs=3,
            alpha=0.04,
            min_count=MIN_WORD_COUNT,
            min_n=4,
            max_n=5,
            bucket=200_000,
        )
    vectors = np.zeros((len(names), DIMENSIONS), np.float32)
    for row, name in enumerate(names):
        # A word of one letter has no n-gram to be known by.
        if words := [word for word in _words(name) if len(word) > 1]:
            vectors[row] = model.wv.get_mean_vector(words, post_normalize=True)
    return vectors


def _words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def _sample_sentences(database: Database, settings: SynonymSettings) -> Database:
    """One sentence a recipe, so that an ingredient's context is its neighbours in the list."""
    return database.execute(
        """
        WITH chosen AS (
            SELECT recipe_id, row_number() OVER (ORDER BY md5($seed || ':' || recipe_id), recipe_id) AS place
            FROM latest WHERE accepted QUALIFY place <= $lists
        ), listed AS (
            SELECT recipe_id, place, unnest(lines) AS line, generate_subscripts(lines, 1) AS position
            FROM accepted JOIN chosen USING (recipe_id)
        ), lists AS (
            SELECT recipe_id, place,
                list_sort(list({'position': position, 'slot': slot, 'phrase': phrase})) AS items
            FROM listed JOIN mentions USING (line) GROUP BY ALL
        )
        SELECT concat_ws(' ', array_to_string([item.phrase FOR item IN items], ' '), instructions)
        FROM lists LEFT JOIN (
            SELECT recipe_id, instructions FROM accepted JOIN chosen USING (recipe_id) WHERE place <= $texts
        ) USING (recipe_id)
        ORDER BY md5(recipe_id)
        """,
        {"seed": str(settings.seed), "lists": settings.max_lists, "texts": settings.max_texts},
    )
