import json

import pytest

from tests.support.saved_pages import DAMAGES, damaged, load_samples, mismatches, ours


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


@pytest.mark.parametrize(("damage", "least"), list(zip(DAMAGES, (24, 14, 19, 21), strict=True)))
def test_the_page_completes_damaged_markup(shared, damage, least):
    groups = load_samples(shared / "data")
    harmed = filter(
        None, (damaged(page, DAMAGES[damage]) for page in groups["portals"] + groups["other sites"])
    )
    assert sum(not mismatches(page, ours(page), "other sites") for page in harmed) >= least


def test_reported_pages_give_exactly_what_is_expected(shared, cli):
    pages = sorted([*shared.glob("data/reports/pages/*.html"), *shared.glob("data/failing/pages/*.html")])
    assert len(pages) >= 10
    for page in pages:
        expected = json.loads(page.with_suffix(".expected.json").read_bytes())
        assert expected.items() <= json.loads(cli("extract", page).out).items(), page.name
