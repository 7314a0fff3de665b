from dataclasses import replace
from types import SimpleNamespace

from rezeptwerk.model.inference.detection import Detection
from rezeptwerk.model.inference.drafting import sample_recipes
from rezeptwerk.model.writer.tokens import RecipeTokenizer
from rezeptwerk.model.writer.writer import Draft
from rezeptwerk.pipeline.models.training import load_checks
from tests.model.support import DISHES

EGGS = DISHES["white"]
SURE, UNSURE = 0.1, 0.4


def problems_by_rank(*drafts, limit=0.2):
    writer = SimpleNamespace(
        config=SimpleNamespace(drafts=len(drafts), max_bits_per_byte=limit),
        tokenizer=RecipeTokenizer.fit([EGGS] * 12, 400),
        sample=lambda prompts: drafts,
    )
    [ranked] = sample_recipes(writer, [Detection.certain(EGGS.ingredients)], load_checks())
    return [candidate.problems for candidate in ranked]


def test_a_draft_of_which_the_writer_is_unsure_fails_but_comes_before_one_with_a_known_fault():
    drafts = (
        Draft(EGGS, SURE, has_end=False),
        Draft(EGGS, UNSURE, has_end=True),
        Draft(EGGS, SURE, has_end=True),
    )
    assert problems_by_rank(*drafts) == [[], ["The writer is unsure of it."], ["The text breaks off."]]


def test_without_a_limit_only_the_checks_count():
    assert problems_by_rank(Draft(EGGS, UNSURE, has_end=True), limit=None) == [[]]


def test_a_draft_without_steps_comes_after_a_whole_one_with_more_problems():
    fragment = Draft(replace(EGGS, instructions="", steps=[]), SURE, has_end=True)
    muddled = Draft(replace(EGGS, steps=["Den Lachs mit Dill und Senf braten."]), SURE, has_end=True)
    first, second = problems_by_rank(fragment, muddled)
    assert second == ["It lacks a title, a list or steps."]
    assert len(first) > len(second)
