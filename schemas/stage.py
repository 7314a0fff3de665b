"""Defines how stages and their steps are declared. The docstring of `cleaning` says how to add one.

A *stage* is one task of a build, such as `text` or `duplicates`. It consists of *steps*: pure functions from
tables to tables, whose results the build caches. A *map* step runs once for each file of its input, and a
*reduce* step once on whole tables.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Flag, StrEnum, auto
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from rezeptwerk.schemas.settings.data import DataSettings
from rezeptwerk.schemas.split_tables import SPLIT_REGISTRY
from rezeptwerk.schemas.table import Table
from rezeptwerk.schemas.tables import MERGES, RAW_RECIPES, REJECTS, SUGGESTIONS

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa

REVISIONS = Table("revisions", "Every revision of every raw recipe.", RAW_RECIPES.columns, RAW_RECIPES.key)
BUILD_INPUTS = (REVISIONS, SPLIT_REGISTRY)
"""The tables that a build starts from."""
APPENDED_TABLES = (MERGES, SUGGESTIONS, REJECTS)
"""Any step may add rows to these. Every other table is written once, by one step."""

Facts = Mapping[str, Any]


class Resource(StrEnum):
    """What a step can ask for beside tables and settings, by naming a parameter after it."""

    LEXICON = auto()
    """The list of known foods with the user's corrections (overrides), or None if `parse.lexicon` is off."""
    SHIPPED_LEXICON = auto()
    """The same without the overrides, so that a new override leaves the step's cached results valid."""
    BLS = auto()
    """The user's copy of the food composition table, or None if `nutrition.bls` is unset."""
    TAGGER = auto()
    """spaCy's part-of-speech tagger."""
    READ_PHOTO = auto()
    """A function that returns a stored photo by its checksum."""
    READ_CONTENT = auto()
    """A function that compares a JPEG with its caption, and returns a row of `photo_content`."""
    KEEP_PREPARED = auto()
    """A function that keeps a scaled photo for the shards stage, and returns its checksum."""
    TAKE_PREPARED = auto()
    """A function that returns such a photo, or None if it is gone."""
    STORE_SHARD = auto()
    """A function that stores a tar file, and returns its checksum."""
    RUN_REJECT_RULES = auto()
    """A function that runs the user's `rules.reject` on some tables, and returns the selected recipes."""


class Aspect(Flag):
    """What a stage decides about a recipe. From it, `diff` works out what can have caused a change."""

    NONE = 0
    TEXT = auto()
    AMOUNTS = auto()
    PHRASES = auto()
    """Which lines are read, and which of their words name a food."""
    NAMES = auto()
    """Which names count as one."""
    ESTIMATES = auto()
    """Weights, nutrients, the steps of each line, and the course."""
    PHOTOS = auto()
    COPIES = auto()
    """Which recipes are compared, and which of them are dropped as copies."""
    LABELS = auto()
    SPLITS = auto()


@dataclass(frozen=True)
class StepResult:
    tables: "Mapping[Table, pa.Table | duckdb.DuckDBPyRelation | list[duckdb.DuckDBPyRelation]]"
    """A list of queries stands for their rows one after another. Such a table cannot have partitions."""
    facts: Facts = field(default_factory=dict)
    """Counts and other JSON values about the work of a reduce step. The version's manifest keeps them."""


StepFunction = Callable[..., StepResult]


@dataclass(frozen=True)
class Step:
    """A function, with all that it reads and writes. `map_step` and `reduce_step` make one."""

    function: StepFunction
    inputs: tuple[Table, ...]
    outputs: tuple[Table, ...]
    is_map: bool
    starts_after: str | None = None

    def __post_init__(self) -> None:
        given = [table.name for table in self.inputs] + ([] if self.is_map else ["database"])
        named = {name for name, each in self._parameters.items() if each.kind is not each.VAR_KEYWORD}
        declared = {*given, *self.settings, *self.resources}
        # A `**` parameter takes the input tables that no parameter is named after.
        if odd := named ^ declared if len(named) == len(self._parameters) else named - declared:
            raise TypeError(
                f"The parameters of the step {self.name} do not fit its declaration: "
                f"{', '.join(sorted(odd))}. It takes its inputs by their names, a reduce also takes "
                "`database`, and any other parameter is a section of the settings or a `Resource`."
            )

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def settings(self) -> dict[str, str]:
        """For each parameter that is annotated with a section of the settings, the name of that section."""
        sections = {each.annotation: name for name, each in DataSettings.model_fields.items()}
        annotations = {name: parameter.annotation for name, parameter in self._parameters.items()}
        return {name: sections[kind] for name, kind in annotations.items() if kind in sections}

    @property
    def resources(self) -> tuple[Resource, ...]:
        return tuple(resource for resource in Resource if resource in self._parameters)

    @property
    def _parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.function).parameters

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle a step as its name, by which a worker imports it."""
        return resolve_name, (f"{self.function.__module__}:{self.name}",)


def map_step(*partitioned: Table, outputs: Sequence[Table]) -> Callable[[StepFunction], Step]:
    """Declare a step that runs once for each file of its input, which it gets as an Arrow table.

    The files are worked on in parallel and cached one by one, so a weekly build skips the old ones. Several
    inputs must be partitioned alike, as a map's input and its output are. To read only some columns, declare
    the input with `Table.with_columns`. An input that the step returns unchanged is linked, not copied.
    """
    return lambda function: Step(function, partitioned, tuple(outputs), is_map=True)


def reduce_step(
    *, inputs: Sequence[Table], outputs: Sequence[Table], starts_after: str | None = None
) -> Callable[[StepFunction], Step]:
    """Declare a step that runs once, and gets a `database` and each whole input as a DuckDB relation.

    A long step on one thread can name in `starts_after` the stage that completes its inputs. It then runs in
    the background, beside the stages in between.
    """
    return lambda function: Step(function, tuple(inputs), tuple(outputs), False, starts_after)


@dataclass(frozen=True)
class Guess:
    """A kind of merge of two ingredient names that may be wrong, and so is listed by `review`."""

    doubt: int
    """Breaks ties in that list between merges that changed equally many ingredient lines."""
    rule: str | None = None
    """The code of the parser's rule that made the merge. None stands for all merges of the stage."""


@dataclass(frozen=True)
class Stage:
    name: str
    """Also the name of its section in the settings, and of its task in Airflow."""
    steps: tuple[Step, ...]
    affects: Aspect
    describe: Callable[[Facts], str]
    """Turns the facts of its steps into the line that `build` prints."""
    libraries: tuple[str, ...] = ()
    """The libraries whose version may change its result, beside DuckDB and Arrow."""
    guesses: tuple[Guess, ...] = ()

    def uses(self, resource: Resource) -> bool:
        return any(resource in step.resources for step in self.steps)


def check_order(stages: Sequence[Stage]) -> None:
    """Raise a TypeError unless each table's name is unique, and the table is written before it is read."""
    written = {table.name: table for table in (*BUILD_INPUTS, *APPENDED_TABLES)}
    for step in (step for stage in stages for step in stage.steps):
        for table in step.inputs:
            whole = written.get(table.name)
            if not whole or whole.with_columns(table.schema.names) != table:
                raise TypeError(f"The step {step.name} reads {table.name}, which no earlier step writes.")
        for table in step.outputs:
            if table.name in written and table not in APPENDED_TABLES:
                raise TypeError(f"The step {step.name} writes {table.name}, but that name is taken.")
            written[table.name] = table
