"""No SQL of a user's changes a file, through whichever door it comes."""

import pytest

from rezeptwerk import load
from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.schemas.tables import RECIPES
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.read_only import connect_read_only
from tests.support.history import contents

WRITERS = (
    "WITH c AS (COPY (SELECT 1) TO '{}' (USE_TMP_FILE false)) SELECT 1",
    "WITH c AS MATERIALIZED (COPY recipes TO '{}' (FORMAT parquet, USE_TMP_FILE false)) FROM recipes",
    "WITH c AS (COPY (SELECT 1) TO '{}') SELECT 1",
    "FROM enable_profiling(save_location = '{}')",
    "FROM enable_logging(storage = 'file', storage_path = '{}')",
)


@pytest.mark.parametrize("writer", WRITERS)
def test_a_query_overwrites_no_table_and_makes_no_file(cli, home, versions, writer):
    table, before = versions[-1].table_file(RECIPES), contents(home)
    for target in (RawStore(home).all_parts()[0].path, table, home.root / "new.csv"):
        assert cli("sql", writer.format(target)).code == 2
    with pytest.raises(RezeptwerkError):
        load(home=home.root).sql(writer.format(table))
    assert contents(home) == before


def test_nor_does_a_check_or_a_condition(cli, home, versions, tmp_path):
    table = versions[-1].table_file(RECIPES)
    before, writer = table.read_bytes(), WRITERS[0].format(table)
    assert cli("export", tmp_path / "out", "--where", f"1 IN ({writer})").code == 2
    home.settings_file.write_text(f'[checks.custom.writes]\nsql = "{writer}"\n')
    assert "read-only" in cli("publish", versions[-1].id).err
    assert table.read_bytes() == before


def test_nor_under_the_address_at_which_duckdb_reads_the_table(versions):
    table = versions[-1].table_file(RECIPES)
    before = table.read_bytes()

    def overwrite():
        with connect_read_only() as database:
            [(address,)] = database.read(RECIPES, [table]).select("filename").limit(1).fetchall()
            database.query(WRITERS[0].format(address))

    with pytest.raises(RezeptwerkError, match="read-only"):
        overwrite()
    assert table.read_bytes() == before


def test_a_query_reads_no_other_file(cli, home, versions):
    assert "read-only" in cli("sql", f"FROM read_text('{home.marker}')").err


def test_a_missing_table_is_named(cli, versions):
    versions[-1].table_file(RECIPES).unlink()
    outcome = cli("sql", "FROM recipes")
    assert (outcome.code, "recipes.parquet" in outcome.err, "Traceback" in outcome.err) == (1, True, False)
