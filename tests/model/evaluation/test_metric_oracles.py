"""Our text scores beside other implementations, on real German instructions."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from nltk.translate.bleu_score import corpus_bleu
from pycocoevalcap.cider.cider import Cider
from rouge_score.rouge_scorer import RougeScorer

from rezeptwerk.model.data.recipes import Recipe
from rezeptwerk.model.evaluation.metrics import Scorer
from rezeptwerk.model.evaluation.text_scores import Bleu, words
from rezeptwerk.pipeline.models.training import load_checks

RECIPES = 120


@pytest.fixture(scope="module")
def case(shared):
    lines = (shared / "data/photos/eigenmann/recipes.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines[:RECIPES]]
    # Some titles are shared, so that their texts have several references.
    true = [Recipe(rows[number % 100]["title"], [], row["instructions"]) for number, row in enumerate(rows)]
    predicted = []
    for number, recipe in enumerate(true):
        own, other = recipe.instructions.split(), true[number - 1].instructions.split()
        predicted.append(Recipe("", [], " ".join(own[: number % 7 * 15] + other[: 5 + number % 5 * 9])))
    return SimpleNamespace(
        true=true,
        tally=Scorer(true, [], {}, load_checks()).measure(predicted),
        ours=[words(recipe.instructions) for recipe in predicted],
        theirs=[words(recipe.instructions) for recipe in true],
    )


@pytest.mark.parametrize("order", [1, 2, 4])
def test_bleu_agrees_with_nltk(case, order):
    references = [
        [text for text, other in zip(case.theirs, case.true, strict=True) if other.title == recipe.title]
        for recipe in case.true
    ]
    expected = corpus_bleu(references, case.ours, [1 / order] * order)
    assert 0.1 < expected < 0.9
    assert Bleu.score(case.tally.text_counts.sum(0).tolist(), order) == pytest.approx(expected, abs=1e-6)
    assert case.tally.scores()[f"bleu{order}"] == round(100 * expected, 2)


@pytest.mark.parametrize("name", ["rouge2", "rouge4"])
def test_rouge_agrees_with_rouge_score(case, name):
    scorer = RougeScorer([name], tokenizer=SimpleNamespace(tokenize=str.split))
    pairs = zip(case.theirs, case.ours, strict=True)
    expected = [scorer.score(" ".join(true), " ".join(ours))[name].fmeasure for true, ours in pairs]
    assert 0.1 < np.mean(expected) < 0.9
    assert case.tally.means[name] == pytest.approx(expected, abs=1e-6)


def test_cider_agrees_with_pycocoevalcap(case):
    true, ours = ({n: [" ".join(text)] for n, text in enumerate(texts)} for texts in (case.theirs, case.ours))
    mean, expected = Cider().compute_score(true, ours)
    assert mean > 0.1
    assert case.tally.means["cider"] == pytest.approx(expected, abs=1e-6)
