import pytest

from benchmarks.extraction import load_samples, mismatches, ours


@pytest.mark.parametrize(("group", "count"), [("portals", 13), ("other sites", 18), ("cases", 13)])
def test_saved_pages_give_what_is_expected(shared, group, count):
    samples = load_samples(shared / "data")[group]
    assert len(samples) >= count
    assert {
        sample.name: wrong for sample in samples if (wrong := mismatches(sample, ours(sample), group))
    } == {}


def test_the_comparison_notices_each_field(shared):
    sample, *_, other = load_samples(shared / "data")["portals"]
    assert mismatches(sample, ours(other), "portals") == ["title", "ingredients", "instructions", "images"]


def test_a_page_of_teasers_is_no_recipe(shared, cli):
    outcome = cli("extract", shared / "data/pages/chefkoch.de/other/rezept-des-tages-2018.html")
    assert (outcome.code, outcome.out) == (2, "")
