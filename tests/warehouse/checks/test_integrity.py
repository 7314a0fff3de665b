import duckdb
import pyarrow.parquet as pq
import pytest

from rezeptwerk.schemas.settings.checks import CheckSettings
from rezeptwerk.warehouse.checks.base import CheckInput
from rezeptwerk.warehouse.checks.run import run_checks
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.versions.store import VersionStore


@pytest.mark.parametrize(
    ("table", "damage", "check", "problem"),
    [
        ("vocabulary", "FROM t UNION ALL (FROM t LIMIT 1)", "constraints", "a repeated key"),
        ("recipes", "SELECT * REPLACE ('dev' AS split) FROM t", "constraints", "an unknown split"),
        ("vocabulary", "FROM t OFFSET 1", "references", "a label"),
        ("recipes", "FROM t OFFSET 1", "references", "a recipe that is not kept"),
        ("rejects", "FROM t OFFSET 1", "accounting", "neither kept nor rejected"),
        (
            "rejects",
            "SELECT * REPLACE (recipe_id || 'x' AS recipe_id) FROM t",
            "accounting",
            "not in the raw",
        ),
    ],
)
def test_a_faulty_table_blocks_and_shows_its_rows(home, published, table, damage, check, problem):
    version = VersionStore(home).latest()["default"]
    path = version.path / f"{table}.parquet"
    rows = pq.read_table(path)
    pq.write_table(
        duckdb.connect().from_arrow(rows).query("t", damage).to_arrow_table().cast(rows.schema), path
    )
    verdict = run_checks(
        CheckInput(home, version, RawStore(home).parts(), [], None, None, False, CheckSettings()), ""
    )
    [finding] = [finding for finding in verdict.having("blocked") if finding.check == check]
    assert any(problem in row["problem"] for row in finding.rows)
