"""How a stage is declared. The docstring of `cleaning` says how to add one."""

from dataclasses import dataclass
from enum import Flag, StrEnum, auto

from rezeptwerk.schemas.table import Table


class Resource(StrEnum):
    """What the runner can hand to a step. The value is the name of the keyword argument."""

    SETTINGS = auto()
    """The section that has the stage's name."""
    SHARD_SETTINGS = auto()
    SPLIT_SETTINGS = auto()
    LEXICON = auto()
    """With the overrides. None if `parse.lexicon` is off."""
    TAGGER = auto()
    READ_PHOTO = auto()
    READ_CONTENT = auto()
    """From a JPEG and its caption to a row of `photo_content`."""
    KEEP_PREPARED = auto()
    TAKE_PREPARED = auto()
    STORE_SHARD = auto()


class Aspect(Flag):
    """What a stage decides about a recipe. From it, `diff` works out what can have caused a change."""

    NONE = 0
    TEXT = auto()
    AMOUNTS = auto()
    PHRASES = auto()
    """Which lines are read, and which of their words name a food."""
    NAMES = auto()
    """Which names count as one. `normalize` repeats these merges."""
    PHOTOS = auto()
    COPIES = auto()
    LABELS = auto()
    SPLITS = auto()


@dataclass(frozen=True)
class Guess:
    """A kind of merge that may be wrong, and so is listed by `review`."""

    doubt: int
    """Ranks the merges there, multiplied by the lines that each changed."""
    rule: str = ""
    """How the merge's evidence starts. Empty for all merges of the stage."""
    unless: tuple[str, ...] = ()
    """How it ends if a word list has settled the merge, which is then no guess."""

    def covers(self, evidence: str) -> bool:
        return self.rule in ("", evidence.partition(":")[0]) and not evidence.endswith(self.unless)


@dataclass(frozen=True)
class Step:
    function: str
    """Its name in the stage's module, which is imported only if there is work to do."""
    inputs: tuple[Table, ...]
    needs: tuple[Resource, ...] = ()
    maps: bool = False
    """It runs once for each file of its one input."""
    starts_after: str | None = None
    """The stage that settles its inputs. A long step on one thread then runs beside the stages between."""
    reuses: tuple[Table, ...] = ()
    """Outputs that a reduce gets back from its last run, as the views `last_NAME`.

    They are empty unless that run had the same settings and code, and no partition that is now gone.
    """


@dataclass(frozen=True)
class Stage:
    name: str
    """Also the name of its section in the settings, and of its task in Airflow."""
    module: str
    steps: tuple[Step, ...]
    affects: Aspect
    libraries: tuple[str, ...] = ()
    """Those whose version may change its result, beside DuckDB and Arrow."""
    guesses: tuple[Guess, ...] = ()
