import json
from collections import Counter
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.reports.html.charts import Axis
from rezeptwerk.schemas.tables import RECIPES
from rezeptwerk.warehouse.versions.store import VersionStore
from rezeptwerk.warehouse.versions.verdicts import VerdictStore
from tests.support.corpus import build, column, land
from tests.support.history import QUICK, dish, photo
from tests.support.quality import published_recipes


def content_of(home, version_id):
    return json.loads(VerdictStore(home).report_file(version_id).with_suffix(".json").read_bytes())


def test_the_itemsets_are_those_of_the_version(published_original):
    home, version_id = published_original
    analysis = content_of(home, version_id)["analysis"]
    kept = VersionStore(home).latest()["default"].read(RECIPES).to_pylist()
    for size, name in ((2, "pairs"), (3, "triples")):
        sets = Counter(names for row in kept for names in combinations(sorted(row["ingredients"]), size))
        supports = [round(count / len(kept), 4) for _, count in sets.most_common(3)]
        assert [row["support"] for row in analysis["itemsets"][name][:3]] == supports


def test_the_leak_of_a_random_split_is_that_of_a_build_that_splits_at_random(published_original, home):
    foretold = content_of(*published_original)["leak"]["random"]
    land(home, published_recipes())
    version = build(home, "duplicates.enabled=false", "checks.leakage=warn")
    assert foretold == content_of(home, version.id)["leak"]["version"]
    assert foretold["test_recipes"] == len(
        column(home, version, "SELECT 1 FROM recipes WHERE split = 'test'")
    )
    assert foretold["alike"] > 0


def test_report_makes_a_lost_page_again_and_replaces_only_reports(cli, home, published, tmp_path):
    page = Path(cli("report").out.strip())
    first = page.read_bytes()
    page.unlink()
    for _ in range(2):
        assert Path(cli("report", "--output", tmp_path / "week.html").out.strip()).read_bytes() == first
    assert json.loads((tmp_path / "week.json").read_bytes())["version"] == published
    (tmp_path / "mine.json").write_text("{}")
    assert cli("report", "--output", tmp_path / "mine.html").code == 2
    assert (tmp_path / "mine.json").read_text() == "{}"


def test_an_output_that_ends_in_a_slash_is_a_folder(cli, published, tmp_path):
    assert cli("report", "--output", f"{tmp_path}/new/").out == f"{tmp_path}/new/report.html\n"
    assert sorted(path.name for path in (tmp_path / "new").iterdir()) == ["report.html", "report.json"]
    refused = cli("report", "--output", f"{tmp_path}/new/report.html/")
    assert (refused.code, "is a file" in refused.err) == (2, True)


@pytest.mark.parametrize("scale", ["linear", "log"])
@given(highest=st.integers(0, 10**9))
def test_an_axis_reaches_its_highest_value_with_a_few_ticks(scale, highest):
    axis = Axis.reaching(highest, 0, 100, scale)
    assert axis.ticks[-1] >= highest
    assert 2 <= len(axis.ticks) <= 10
    assert (axis(axis.ticks[0]), axis(axis.ticks[-1])) == (0, 100)


def test_the_plots_of_the_filters_count_the_rejects_from_data(home):
    lists = [
        ["Mehl", "Salz"],
        ["Mehl", "Salz", "Zucker"],
        ["Mehl"],
        ["Mehl", "Salz", "Safran"],
        ["Zucker", "Salz"],
    ]
    land(home, [replace(dish(str(n)), ingredients=tuple(foods)) for n, foods in enumerate(lists)])
    version = build(home, *QUICK, "filters.unlabelled=reject", "filters.max_ingredients=2")
    analysis = json.loads((home.reports / version.id / "report.json").read_text())["analysis"]
    sizes = analysis["ingredients_per_recipe"]
    assert (sizes["histogram"], sizes["rejected"]) == ([[1, 1], [2, 2], [3, 1]], 2)
    assert analysis["min_count"]["recipes"] == [[1, 3], [2, 2], [3, 1]]


def test_a_report_says_that_its_photos_were_not_compared_with_their_recipes(home, published_original):
    land(home, [dish(name, photos=(photo(home, name),)) for name in "abc"])
    version_id = build(home, *QUICK).id
    assert content_of(home, version_id)["photos_compared"] is False
    assert "were not compared" in VerdictStore(home).report_file(version_id).read_text()
    without_photos = VerdictStore(published_original[0]).report_file(published_original[1])
    assert "were not compared" not in without_photos.read_text()


def test_a_report_quotes_no_contact_details_or_credits_from_the_raw_data(home):
    text = "Alles verrühren und backen. Fragen an erika@example.org. Ein Rezept von Sabine."
    kept, dropped = dish("kept"), dish("dropped")
    recipes = [
        replace(kept, instructions=text, ingredients=(*kept.ingredients, "Salz (0171 2345678)")),
        replace(dropped, title="Brot, Tel. 0171 2345678", instructions=""),
    ]
    land(home, recipes)
    warning = ("checks.custom.all.sql=FROM recipes", "checks.custom.all.action=warn")
    version = build(home, *QUICK, "filters.min_count=1", *warning)
    content = json.dumps(content_of(home, version.id), ensure_ascii=False)
    assert [part for part in ("Alles verrühren", "Brot") if part not in content] == []
    assert [part for part in ("erika@", "2345678", "Sabine") if part in content] == []
