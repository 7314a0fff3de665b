"""What the steps of all stages share.

A *map* takes one partition as an Arrow table. A *reduce* takes a database with its input tables as views.
Both also take their stage's settings and whatever they need, by keyword, and return a `StepResult`.
A reduce that `reuses` an output also has its last one as a view, which may be empty.
"""

from dataclasses import dataclass, field
from typing import Any

import duckdb
import pyarrow as pa

from rezeptwerk.schemas.table import Table

Database = duckdb.DuckDBPyConnection


@dataclass(frozen=True)
class StepResult:
    tables: dict[Table, pa.Table | duckdb.DuckDBPyRelation]
    facts: dict[str, Any] = field(default_factory=dict)
    """What a user should know about this step's work. The manifest keeps it; lists are not logged."""


def view_accepted(database: Database) -> None:
    """Define `accepted`: the latest revisions that no stage has rejected yet."""
    database.execute("CREATE VIEW accepted AS SELECT revision, recipe_id, source FROM latest WHERE accepted")


def view_trusted(database: Database, sources: tuple[str, ...], min_recipes: int) -> str:
    """Define `trusted`: the accepted recipes of these sources, or all if those are too few. Says which."""
    view_accepted(database)
    is_chosen = duckdb.FunctionExpression(
        "list_contains", duckdb.ConstantExpression(list(sources)), duckdb.ColumnExpression("source")
    )
    chosen = database.table("accepted").filter(is_chosen)
    count, names = len(chosen), ", ".join(sources)
    if count >= min_recipes:
        chosen.create_view("trusted")
        return f"{count:,} recipes of {names}"
    database.execute("CREATE VIEW trusted AS FROM accepted")
    return f"all recipes, since {f'only {count:,}' if count else 'none'} are from {names}"
