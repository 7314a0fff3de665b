import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.lexicon.overrides import parse_overrides
from rezeptwerk.cleaning.names.evidence import Evidence
from rezeptwerk.cleaning.names.merging import Name, find_merges
from rezeptwerk.cleaning.names.stems import StemMatcher
from rezeptwerk.cleaning.names.synonyms import GuardedSynonymMatcher, SynonymMatcher
from rezeptwerk.cleaning.names.typos import TypoMatcher
from rezeptwerk.schemas.settings.data import StemSettings, TypoSettings


def ranked(counts, known=()):
    return sorted((Name(text, text in known, lines) for text, lines in counts.items()), key=lambda n: n.rank)


def merged(matcher, counts, known=(), lexicon=None):
    found = find_merges(ranked(counts, known), matcher, lexicon)
    return {name.text: match.name for name, match in found.items() if match.is_sure}


def typos(guarded):
    return TypoMatcher(TypoSettings(guarded=guarded))


def test_one_stem_takes_the_most_frequent_form():
    counts = {"Tomate": 2, "Tomaten": 9, "Rinde": 1, "Rind": 5}
    assert merged(StemMatcher(StemSettings(guarded=False)), counts) == {"Tomate": "Tomaten", "Rinde": "Rind"}


def test_guarded_a_short_stem_is_no_evidence():
    counts = {"Pomeranze": 2, "Pomeranzen": 9, "Rinde": 1, "Rind": 5}
    assert merged(StemMatcher(StemSettings()), counts) == {"Pomeranze": "Pomeranzen"}


@pytest.mark.parametrize(
    ("rare", "frequent", "merges"),
    [
        ("Bier", "Eier", True),
        ("Eis", "Reis", False),
        ("Zwibl", "Zwiebl", True),
        ("Zwibl", "Zwiebel", False),
        ("Sonenblumenkerneöll", "Sonnenblumenkerneöl", True),
    ],
)
def test_the_thesis_allows_edits_by_length(rare, frequent, merges):
    assert merged(typos(guarded=False), {rare: 1, frequent: 2}) == ({rare: frequent} if merges else {})


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"Pomeranze": 20, "Pomeraze": 2}, {"Pomeraze": "Pomeranze"}),
        ({"Pomeranze": 19, "Pomeraze": 2}, {}),
        ({"Scholle": 900, "Schorle": 1}, {}),
        ({"Eier": 900, "Bier": 1}, {}),
        ({"Rehkeule": 900, "Ehkeule": 1}, {}),
    ],
)
def test_guarded_a_typo_is_rare_and_in_a_long_word(counts, expected):
    assert merged(typos(guarded=True), counts) == expected


def test_known_products_are_never_merged():
    assert merged(typos(guarded=False), {"Eier": 900, "Bier": 1}, known={"Eier", "Bier"}) == {}


def test_never_merge_holds():
    lexicon = load_lexicon(parse_overrides('never_merge = [["Quarzolini", "Quarzolni"]]', "test"))
    counts = {"Quarzolini": 50, "Quarzolni": 1}
    assert merged(typos(guarded=True), counts, lexicon=load_lexicon()) == {"Quarzolni": "Quarzolini"}
    assert merged(typos(guarded=True), counts, lexicon=lexicon) == {}


@given(st.dictionaries(st.text("abc", min_size=3, max_size=6), st.integers(1, 5), max_size=30))
def test_merges_go_one_step_towards_the_more_frequent(counts):
    merges = merged(typos(guarded=False), counts)
    for name, target in merges.items():
        assert counts[target] >= counts[name]
        assert Levenshtein.distance(name, target) == 1
        assert target not in merges


def test_unguarded_the_vector_decides_what_is_a_synonym():
    counts = {"Möhren": 9, "Karotten": 5, "Pastinaken": 4, "Wasser": 3}
    vectors = np.array([[1, 0], [0.96, 0.28], [0.96, -0.28], [0, 1]], np.float32)
    assert merged(SynonymMatcher(ranked(counts), vectors, 0.9), counts) == {
        "Karotten": "Möhren",
        "Pastinaken": "Möhren",
    }


def test_guarded_a_vector_only_suggests():
    names = ranked({"Möhren": 90, "Karotten": 50}, known=["Möhren"])
    vectors = np.array([[1, 0], [0.96, 0.28]], np.float32)
    guarded = GuardedSynonymMatcher(SynonymMatcher(names, vectors, 0.9), Evidence(), None)
    [target] = find_merges(names, guarded, None).values()
    assert (target.name, target.is_sure) == ("Möhren", False)


@pytest.mark.parametrize("guarded", [True, False])
def test_searching_ahead_finds_the_same_typos(guarded):
    chance = random.Random(3)
    words = {"".join(chance.choices("abA", k=chance.randrange(4, 13))) for _ in range(500)}
    names = [Name(word, chance.random() < 0.1, chance.choice([1, 2, 30, 900])) for word in sorted(words)]
    names.sort(key=lambda name: name.rank)
    plain, ahead = (TypoMatcher(TypoSettings(guarded=guarded)) for _ in range(2))
    ahead.search_ahead(names)
    found = find_merges(names, plain, None)
    assert len(found) > 20
    assert find_merges(names, ahead, None) == found


@pytest.mark.parametrize(
    ("rare", "is_sure"), [("Schweinelunge", False), ("Schweinelenden", True), ("Schweinelendes", True)]
)
def test_guarded_only_an_ending_may_differ(rare, is_sure):
    names = ranked({"Schweinelende": 50, rare: 1})
    [target] = find_merges(names, StemMatcher(StemSettings()), None).values()
    assert (target.name, target.is_sure) == ("Schweinelende", is_sure)


@pytest.mark.parametrize(
    ("rare", "product", "is_corrected", "is_sure"),
    [
        ("Macapulver", "Muskatblüte", False, False),
        ("Fruchtsekt", "Saft", True, False),
        ("Rosenzucker", "Zucker", True, False),
        ("Vanillegeeis", "Vanilleeis", True, True),
        ("Enusmuschel", "Venusmuschel", True, True),
    ],
)
def test_guarded_a_second_edit_needs_the_instructions_and_the_product_name(
    rare, product, is_corrected, is_sure
):
    matcher = TypoMatcher(TypoSettings(), load_lexicon(), {(rare, product)} if is_corrected else ())
    found = merged(matcher, {product: 500, rare: 1}, known={product}, lexicon=load_lexicon())
    assert found == ({rare: product} if is_sure else {})


def test_never_merge_does_not_send_a_name_to_the_next_best_guess():
    lexicon = load_lexicon(parse_overrides('never_merge = [["Quarzolini", "Quarzolni"]]', "test"))
    counts = {"Quarzolini": 50, "Quarzolnik": 40, "Quarzolni": 1}
    assert merged(typos(guarded=True), counts, lexicon=lexicon) == {}
