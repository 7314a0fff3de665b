"""FastText vectors for words, learnt so that the same recipes always give the same vectors."""

import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from rezeptwerk.cleaning.database import Relation
from rezeptwerk.schemas.settings.data import SynonymSettings

WORD = re.compile(r"[^\W\d_]\w*(?:['-]\w+)*")
DIMENSIONS = 64
MIN_WORD_COUNT = 5
# On less text all vectors still point one way, and every name would seem a synonym of every other.
MIN_WORDS = 200_000


def learn_words(sentences: Relation, phrases: Iterable[str], settings: SynonymSettings) -> dict[str, bytes]:
    """Train on the sentences, and return a unit vector for each word of the phrases, or none at all."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as corpus:
        word_count = 0
        for rows in sentences.to_arrow_reader(1000):
            for text in rows[0].to_pylist():
                words = _words(text)
                word_count += len(words)
                corpus.write(" ".join(words) + "\n")
        corpus.flush()
        if word_count < MIN_WORDS:
            return {}
        from gensim.models.fasttext import FastText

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
    # A word of one letter has no n-gram to be known by.
    wanted = sorted({word for phrase in phrases for word in _words(phrase) if len(word) > 1})
    return {word: model.wv.get_vector(word, norm=True).astype(np.float16).tobytes() for word in wanted}


def embed(names: Sequence[str], words: Mapping[str, bytes]) -> NDArray[np.float32]:
    """Return for each name the mean of its words as a unit vector."""
    vectors = np.zeros((len(names), DIMENSIONS), np.float32)
    for row, name in enumerate(names):
        for word in _words(name):
            if word in words:
                vectors[row] += np.frombuffer(words[word], np.float16)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    np.divide(vectors, lengths, out=vectors, where=lengths > 0)
    return vectors


def _words(text: str) -> list[str]:
    return WORD.findall(text.lower())
