import shlex

import pytest

from rezeptwerk.common.errors import InputError
from tests.support.corpus import land
from tests.support.quality import failures, findings, week

UNTITLED = "checks.custom.titles.sql=SELECT recipe_id FROM recipes WHERE title = 'Unbenannt'"


def test_the_rows_of_a_query_are_failures_that_block_or_warn(home, published, cli):
    land(home, week(3))
    assert findings(home, UNTITLED, publish=False)["custom.titles"].status == "passed"
    land(home, bad := week(2, title="Unbenannt"))
    finding = findings(home, UNTITLED)["custom.titles"]
    assert (finding.status, finding.summary) == ("blocked", "Its query finds 2 rows.")
    assert sorted(row["recipe_id"] for row in finding.rows) == sorted(each.recipe_id for each in bad)
    assert {row["batch"] for row in finding.rows} == {3}
    assert bad[0].recipe_id in cli(*shlex.split(finding.next_step)[1:]).out
    assert failures(findings(home, UNTITLED, "checks.custom.titles.action=warn")) == {
        "custom.titles": "warned"
    }


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT titel FROM recipes", "titel"),
        ("DELETE FROM recipes", "read-only"),
        ("SELECT title::INT FROM recipes", "Conversion Error."),
    ],
)
def test_a_query_that_cannot_run_has_failed_and_quotes_no_recipe(home, published, sql, cause):
    land(home, week(3))
    finding = findings(home, f"checks.custom.own.sql={sql}")["custom.own"]
    assert finding.status == "blocked"
    assert cause in finding.summary


def test_a_check_without_a_query_is_refused(home):
    with pytest.raises(InputError, match=r"checks\.custom\.own\.sql"):
        findings(home, "checks.custom.own.action=warn")
