"""Weights, nutrients, steps and courses, through a real build."""

import json

import pytest

from rezeptwerk.schemas.tables import FOODS, NUTRITION
from tests.support.corpus import build, column, land, recipe, rows

QUICK = (
    *(f"{stage}.enabled=false" for stage in ("duplicates", "compounds", "nouns", "synonyms")),
    *("checks.leakage=warn", "filters.count_on=all"),
)
STEPS = "Das Mehl in eine große Schüssel sieben.\nDen Zucker unterrühren und alles eine Stunde lang backen."
CAKE = ["Für den Teig:", "200 g Mehl", "2 EL Zucker", "evtl. 100 g Butter"]


@pytest.fixture
def cake(home):
    land(home, [recipe("cake", CAKE, title="Rührkuchen", instructions=STEPS)])


def kcal(home, version, name):
    [value] = column(home, version, f"SELECT kcal FROM foods WHERE name = '{name}'")
    return value


def test_lines_get_grams_and_steps_and_the_recipe_their_sum(home, cake, cli):
    version = build(home, *QUICK)
    heading, flour, sugar, _ = rows(home, version, "SELECT grams, grams_from, steps FROM ingredient_lines")
    assert (heading, flour, sugar[1:]) == ((None, None, None), (200, "stated", [0]), ("volume", [1]))
    energy = 2 * kcal(home, version, "Mehl") + sugar[0] / 100 * kcal(home, version, "Zucker")
    assert rows(home, version, "SELECT grams, kcal, complete FROM nutrition") == [
        (200 + sugar[0], pytest.approx(energy, abs=0.1), True)
    ]
    assert column(home, version, "SELECT course FROM recipes") == ["cake"]
    shown = cli("why", "cake").out
    assert all(part in shown for part in (f"{energy:,.0f} kcal", "200 g", "Schüssel sieben", "Course: cake"))


def test_a_name_that_a_corpus_stage_merges_gets_the_values_of_its_target(home):
    land(home, [recipe("right", ["1 Tasse Honig", "Salz"], instructions=STEPS)])
    land(home, [recipe("merged", ["1 Tasse Xonig", "Salz"], instructions=STEPS)])
    version = build(home, *QUICK, "typos.guarded=false")
    assert rows(home, version, "SELECT stage, to_name FROM merges") == [("typos", "Honig")]
    for columns in ("nutrition", "(SELECT * EXCLUDE (line) FROM ingredient_lines WHERE position = 0)"):
        merged, right = rows(home, version, f"SELECT * EXCLUDE (recipe_id) FROM {columns}")
        assert merged == right
    assert column(home, version, "SELECT complete FROM nutrition") == [True, True]


def test_a_rule_can_reject_by_the_estimates(home, cake):
    land(home, [recipe("vague", ["500 g Quarzolini", "Salz"])])
    rule = "SELECT recipe_id FROM nutrition JOIN recipes USING (recipe_id) WHERE NOT complete"
    version = build(home, *QUICK, f"rules.reject.incomplete.sql={rule}")
    assert rows(home, version, "SELECT recipe_id, reason FROM rejects") == [("test:vague", "incomplete")]


def test_bls_counts_by_its_content_and_no_version_holds_its_path(home, cake, cli, tmp_path):
    plain = build(home, *QUICK)
    [code] = column(home, plain, "SELECT bls_code FROM foods WHERE name = 'Mehl'")
    first, moved, other = (tmp_path / f"{name}.csv" for name in ("first", "moved", "other"))
    for path, energy in ((first, 111), (moved, 111), (other, 222)):
        path.write_text(f"BLS Code;ENERCC;PROT625;FAT;CHO\n{code};{energy};1;1;1\n")
    version = build(home, *QUICK, f"nutrition.bls={first}")
    assert kcal(home, version, "Mehl") == 111
    assert version.settings.nutrition.bls.startswith("sha256:")
    assert "first.csv" not in version.manifest_file.read_text()
    assert build(home, *QUICK, f"nutrition.bls={moved}") == version

    diff = json.loads(cli("diff", plain.id, "--format=json").out)
    [change] = diff["recipes"]["changed"]
    assert (change["fields"], change["cause"], change["detail"][:5]) == (["nutrition"], "settings", "kcal ")
    assert {row["cause"] for row in diff["foods"]["changed"]} == {"settings"}
    line = json.loads(cli("normalize", "100 g Mehl", f"--set=nutrition.bls={first}").out)
    assert line["ingredients"][0]["nutrients"]["kcal"] == 111

    for given in ([], [f"--set=nutrition.bls={other}"]):
        refused = cli("rebuild", version.id, *given)
        assert (refused.code, "was built with a copy of BLS" in refused.err) == (2, True)
    assert cli("rebuild", version.id, f"--set=nutrition.bls={moved}").out.strip() == version.id
    assert "cannot read" in cli("build", f"--set=nutrition.bls={tmp_path / 'gone.csv'}").err


def test_the_report_compares_estimated_and_stated_calories_for_each_source(home):
    stated = {"ours": 400, "theirs": 800}
    land(home, [recipe(None, CAKE, source=s, servings=2, kcal_per_serving=n) for s, n in stated.items()])
    version = build(home, *QUICK)
    [estimated] = column(home, version, "SELECT DISTINCT kcal / 2 FROM nutrition")
    page = home.reports / version.id / "report.html"
    compared = json.loads(page.with_suffix(".json").read_text())["analysis"]["nutrition"]["calories"]
    assert {row["source"]: row["median_error"] for row in compared} == {
        source: pytest.approx(abs(estimated - n) / n, abs=1e-4) for source, n in stated.items()
    }
    assert page.read_text().count("Estimated and stated calories") == 2


def test_without_the_lexicon_nothing_is_estimated(home, cake):
    version = build(home, *QUICK, "parse.lexicon=false")
    assert (len(version.read(NUTRITION)), len(version.read(FOODS))) == (0, 0)
    assert rows(home, version, "SELECT DISTINCT grams, steps FROM ingredient_lines") == [(None, None)]
    assert column(home, version, "SELECT course FROM recipes") == [None]
