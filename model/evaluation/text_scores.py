"""BLEU, ROUGE, CIDEr-D and coherence of written texts. All of them tokenise with `words`."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache, lru_cache

WORD = re.compile(r"[^\W_]+")
MAX_ORDER = 4
CIDER_SIGMA = 6

Words = Sequence[str]
Grams = Counter[tuple[str, ...]]


def words(text: str) -> list[str]:
    """Split into lower-case runs of letters and digits. The usual ROUGE tokenizer would cut at each
    umlaut."""
    return WORD.findall(unicodedata.normalize("NFC", text).lower())


def grams(text: Words, order: int) -> Grams:
    return Counter(zip(*(text[shift:] for shift in range(order)), strict=False))


def rouge(predicted: Words, true: Words, order: int) -> float:
    """Compute the F1 of ROUGE-N."""
    ours, theirs = grams(predicted, order), grams(true, order)
    return 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)


class Bleu:
    """Corpus BLEU by sacrebleu. All true texts of one group are the references of each of them."""

    def __init__(self, true: Sequence[Words], groups: Sequence[Hashable]) -> None:
        # It is slow to import, and `predict` needs only the other scores.
        from sacrebleu.metrics.bleu import BLEU

        members = defaultdict(list)
        for text, group in zip(true, groups, strict=True):
            members[group].append([" ".join(text)])
        scorers = {group: BLEU(tokenize="none", references=texts) for group, texts in members.items()}
        self._scorers = [scorers[group] for group in groups]

    def counts(self, index: int, predicted: Words) -> list[int]:
        """Give the statistics that add up over a corpus: both lengths, then each order's matches and
        totals."""
        score = self._scorers[index].corpus_score([" ".join(predicted)], None)
        return [score.sys_len, score.ref_len, *score.counts, *score.totals]

    @staticmethod
    def score(counts: Sequence[float], order: int) -> float:
        from sacrebleu.metrics.bleu import BLEU

        length, reference_length, *rest = map(round, counts)
        matches, totals = rest[:order], rest[MAX_ORDER : MAX_ORDER + order]
        return BLEU.compute_bleu(matches, totals, length, reference_length, max_ngram_order=order).score / 100


class CiderD:
    """CIDEr-D with one reference a text, as the COCO evaluation computes and scales it."""

    def __init__(self, true: Sequence[Words]) -> None:
        self._true = true
        self._frequency = Counter(
            gram for text in true for order in range(1, MAX_ORDER + 1) for gram in grams(text, order)
        )

    def score(self, index: int, predicted: Words) -> float:
        true, total = self._true[index], 0.0
        for order in range(1, MAX_ORDER + 1):
            ours, theirs = self._weigh(predicted, order), self._weigh(true, order)
            shared = sum(min(ours[gram], theirs[gram]) * theirs[gram] for gram in ours if gram in theirs)
            total += shared / (math.hypot(*ours.values()) * math.hypot(*theirs.values()) or 1)
        difference = max(len(predicted), 1) - max(len(true), 1)
        return 10 * total / MAX_ORDER * math.exp(-(difference**2) / (2 * CIDER_SIGMA**2))

    def _weigh(self, text: Words, order: int) -> dict[tuple[str, ...], float]:
        return {
            gram: count * math.log(len(self._true) / self._frequency.get(gram, 1))
            for gram, count in grams(text, order).items()
        }


def coherence(ingredients: Sequence[str], instructions: str, aliases: Mapping[str, Sequence[str]]) -> float:
    """Compute the share of the ingredients that the instructions name, by their stem or an alias's."""
    text = _stems(instructions)
    found = [any(_stems(form) in text for form in (name, *aliases.get(name, ()))) for name in ingredients]
    return sum(found) / max(len(found), 1)


def _stems(text: str) -> str:
    """Join the words' stems with spaces around each, so that a substring test matches whole words only."""
    return f" {' '.join(map(_stem, words(text)))} "


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    # Snowball leaves the plural of Zwiebel and Kartoffel as it is.
    return _stemmer()(re.sub("(?<=e[lr])n$", "", word))


@cache
def _stemmer() -> Callable[[str], str]:
    # NLTK takes seconds to import, and only evaluating and reranking need it.
    from nltk.stem.snowball import GermanStemmer

    stem: Callable[[str], str] = GermanStemmer().stem
    return stem
