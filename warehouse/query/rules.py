"""Runs the user's own rules: read-only queries that reject recipes, or that add a table to a version."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import scratch_path
from rezeptwerk.schemas.fetches import COVERAGE, FETCHES
from rezeptwerk.schemas.settings.data import RuleSettings, TableRule
from rezeptwerk.schemas.split_tables import SPLIT_REGISTRY
from rezeptwerk.schemas.table import SchemaError, Table
from rezeptwerk.schemas.tables import (
    FOODS,
    IMAGES,
    INGREDIENT_LINES,
    NUTRITION,
    RAW_RECIPES,
    RECIPES,
    SUGGESTIONS,
    VERSION_TABLES,
)
from rezeptwerk.warehouse.storage.database import chunks, connect
from rezeptwerk.warehouse.storage.read_only import connect_read_only
from rezeptwerk.warehouse.versions.own_tables import declare_table

TableFiles = Mapping[Table, Sequence[Path]]

# These are decided after the rules stage.
LATER_COLUMNS = frozenset({"ingredients", "vocabulary_name", "split", "group_id"})
REJECT_RULES_READ = tuple(
    table.with_columns({*table.schema.names} - LATER_COLUMNS)
    for table in (RECIPES, INGREDIENT_LINES, FOODS, NUTRITION, IMAGES)
)
# Suggestions differ between CPUs, and must not reach the id through a user's table.
TABLE_RULES_READ = tuple(table for table in VERSION_TABLES if table != SUGGESTIONS)
TAKEN_NAMES = frozenset(
    {"details", *(t.name for t in (*VERSION_TABLES, SPLIT_REGISTRY, RAW_RECIPES, FETCHES, COVERAGE))}
)
SELECTED = pa.schema({"recipe_id": pa.string(), "reason": pa.string(), "detail": pa.string()})
# A text, a quoted name or a comment.
NOT_CODE = re.compile(r"""'[^']*'|"[^"]*"|--.*|/\*[\s\S]*?\*/""")
CLOCK_OR_SAMPLE = re.compile(
    r"\b(?:current_(?:date|time|timestamp)|localtime(?:stamp)?|using\s+sample|tablesample)\b"
)


def validate_rules(rules: RuleSettings) -> None:
    """Run each rule on empty tables, so that a mistake shows before the build has done any work."""
    for name, reject in rules.reject.items():
        _select_rejects(name, reject.sql, dict.fromkeys(REJECT_RULES_READ, ()), None)
        _require_repeatable(f"rules.reject.{name}", reject.sql)
    for name, rule in rules.tables.items():
        setting = f"rules.tables.{name}"
        if name in TAKEN_NAMES or name.startswith("all_"):
            raise InputError(f"{setting}: Rezeptwerk uses that name itself. Choose another.")
        table, _ = run_table_rule(name, rule, dict.fromkeys(TABLE_RULES_READ, ()), None)
        _require_repeatable(setting, rule.sql)
        keywords = _names(
            "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category IN ('reserved', "
            "'type_function')"
        )
        if taken := keywords & {name, *map(str.lower, table.schema.names)}:
            raise InputError(f"{setting}: {min(taken)} is a keyword of SQL. Choose another name.")


def run_reject_rules(
    scratch: Path, rules: RuleSettings, tables: Mapping[Table, duckdb.DuckDBPyRelation]
) -> pa.Table:
    """Return a `recipe_id`, `reason` and `detail` for each row that a rule selects."""
    queries = " ".join(rule.sql.lower() for rule in rules.reject.values())
    folder = scratch_path(scratch / "rules")
    folder.mkdir()
    try:
        # The read-only engine reads files, so the tables that the rules name are written out first.
        files: dict[Table, list[Path]] = {}
        for whole, rows in tables.items():
            if whole.name in queries:
                table, path = (
                    whole.with_columns({*rows.columns} - LATER_COLUMNS),
                    folder / f"{whole.name}.parquet",
                )
                table.write(path, chunks(rows.select(*table.schema.names).order(", ".join(table.key))))
                files[table] = [path]
        return pa.concat_tables(
            _select_rejects(name, rule.sql, files, scratch) for name, rule in rules.reject.items()
        )
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def run_table_rule(
    name: str, rule: TableRule, files: TableFiles, scratch: Path | None
) -> tuple[Table, pa.Table]:
    """Return the declaration of a user's table and its rows, in no particular order."""
    with _blaming(f"rules.tables.{name}"):
        rows = _run(rule.sql, files, scratch)
        if len({*map(str.lower, rows.column_names)}) < rows.num_columns:
            raise ValueError("two columns have the same name; rename one with AS")
        table = declare_table(name, rule, rows.schema)
        return table, table.conform(rows)


def _select_rejects(name: str, sql: str, files: TableFiles, scratch: Path | None) -> pa.Table:
    hint = (
        f"A rule that rejects reads {', '.join(table.name for table in REJECT_RULES_READ)}, "
        f"without the columns that are decided later: {', '.join(sorted(LATER_COLUMNS))}."
    )
    with _blaming(f"rules.reject.{name}", hint):
        rows = _run(sql, files, scratch)
    with _blaming(f"rules.reject.{name}"):
        if rows.column_names.count("recipe_id") != 1 or rows["recipe_id"].type != pa.string():
            raise ValueError("its query must select one column recipe_id, and may select a detail")
        detail = rows["detail"] if "detail" in rows.column_names else pa.nulls(len(rows))
        return pa.table([rows["recipe_id"], pa.repeat(name, len(rows)), detail], SELECTED.names).cast(
            SELECTED
        )


def _run(sql: str, files: TableFiles, scratch: Path | None) -> pa.Table:
    # On one thread, sums of floats and unordered lists come out the same in every run.
    with connect_read_only(scratch, threads=1) as database:
        for table, paths in files.items():
            database.read(table, paths).create_view(table.name)
        return database.query_table(sql)


@contextmanager
def _blaming(setting: str, hint: str = "") -> Iterator[None]:
    """Turn whatever is wrong with a rule into an error that names its setting."""
    try:
        yield
    except (InputError, SchemaError, ValueError, KeyError, pa.ArrowNotImplementedError) as error:
        raise InputError(f"{setting}: {' '.join(str(error).split()).rstrip('.')}. {hint}".strip()) from error


def _require_repeatable(setting: str, sql: str) -> None:
    """Refuse a query that reads the clock or draws at random, since a version's id must repeat."""
    code = NOT_CODE.sub(" ", sql.lower())
    volatile = _names("SELECT function_name FROM duckdb_functions() WHERE stability != 'CONSISTENT'") - {
        "error"
    }
    if found := {*re.findall(r"(\w+)\s*\(", code)} & volatile | {*CLOCK_OR_SAMPLE.findall(code)}:
        raise InputError(
            f"{setting}: {min(found)} gives another result in each build. Write a fixed date, or draw a "
            "sample with md5(recipe_id)."
        )


def _names(query: str) -> set[str]:
    with connect() as database:
        return {name for (name,) in database.sql(query).fetchall()}
