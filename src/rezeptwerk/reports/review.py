"""The review list: the names of a version that most need a cook's eye. `review` and its page both show it."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rapidfuzz.distance import OSA

from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold
from rezeptwerk.cleaning.ingredients.overrides_file import OverridesFile
from rezeptwerk.cleaning.stages import load_stages
from rezeptwerk.common.messages import counted, printable
from rezeptwerk.schemas.tables import INGREDIENT_LINES, MERGES, NAMES, SUGGESTIONS
from rezeptwerk.warehouse.storage.database import connect, read_files
from rezeptwerk.warehouse.versions.store import Version

EXAMPLES = 3
# Two spellings that differ in no more than this share of their letters are nearly always one word.
PLAIN_DISTANCE = 0.2
_DOUBLED = re.compile(r"(.)\1")


@dataclass(frozen=True)
class UnknownName:
    name: str
    lines: int
    suggestion: str | None
    evidence: str = ""
    """Why a stage takes the suggestion for the same food. Without any, it is only the wider product."""

    @property
    def override(self) -> str:
        """A table for the end of `overrides.toml` that makes the name known."""
        if self.suggestion and self.evidence:
            return f"[products.{_quote(self.suggestion)}]\naliases = [{_quote(self.name)}]"
        parent = f"\nparent = {_quote(self.suggestion)}" if self.suggestion else ""
        return f"[products.{_quote(self.name)}]{parent}"


@dataclass(frozen=True)
class DoubtfulMerge:
    stage: str
    from_name: str
    to_name: str
    evidence: str
    lines: int

    @property
    def pair(self) -> str:
        """The entry of `never_merge` that undoes it."""
        return f"[{_quote(self.from_name)}, {_quote(self.to_name)}]"

    @property
    def rule(self) -> str:
        return self.evidence.partition(":")[0]

    @property
    def is_plainly_right(self) -> bool:
        """Whether the lexicon knows the compound's parts, or only a slip in a long word was mended."""
        written, name = (_DOUBLED.sub(r"\1", fold(each)) for each in (self.from_name, self.to_name))
        distance = min(OSA.normalized_distance(each, name) for each in (written, written.removesuffix("n")))
        return (self.stage, self.rule) == ("parse", "compound") or distance <= PLAIN_DISTANCE


class Example(NamedTuple):
    line: str
    recipe_id: str


class Review(NamedTuple):
    unknown: list[UnknownName]
    merges: list[DoubtfulMerge]
    examples: dict[UnknownName | DoubtfulMerge, list[Example]]


def unknown_names(version: Version, limit: int) -> list[UnknownName]:
    rows = version.read(NAMES).sort_by([("lines", "descending"), ("name", "ascending")]).to_pylist()
    return describe_unknown(version, [row for row in rows if not row["known"]][:limit])


def describe_unknown(version: Version, rows: Iterable[Mapping[str, Any]]) -> list[UnknownName]:
    """Suggest a product for each of these rows of `names`."""
    lexicon = OverridesFile.read(version.overrides_file).lexicon()
    # The typos stage lists the look-alikes that it has refused to merge, such as Soja and Soda.
    likely = {
        row["from_name"]: row for row in version.read(SUGGESTIONS).to_pylist() if row["stage"] != "typos"
    }

    def unknown(name: str, lines: int) -> UnknownName:
        if row := likely.get(name):
            return UnknownName(name, lines, row["to_name"], f"{row['stage']}: {row['evidence']}")
        return UnknownName(name, lines, next(iter(lexicon.ancestors(name)), None))

    return [unknown(row["name"], row["lines"]) for row in rows]


def doubtful_merges(version: Version, limit: int) -> list[DoubtfulMerge]:
    """List the guessed merges by the lines that they changed. The plainly right ones come last."""
    doubts = {(stage.name, guess.rule): guess.doubt for stage in load_stages() for guess in stage.guesses}

    def doubt(merge: DoubtfulMerge) -> int:
        return doubts.get((merge.stage, merge.rule), doubts.get((merge.stage, None), 0))

    merges = filter(doubt, (DoubtfulMerge(**row) for row in version.read(MERGES).to_pylist()))
    return sorted(merges, key=lambda merge: (merge.is_plainly_right, -merge.lines, -doubt(merge)))[:limit]


def review_list(version: Version, limit: int) -> Review:
    """Return both lists, with a few lines of kept recipes for each entry."""
    unknown, merges = unknown_names(version, limit), doubtful_merges(version, limit)
    # A merge's name may be the singular of what a line says, so its last letter is not looked for.
    sought = [*((each.name, "") for each in unknown), *((m.to_name, m.from_name[:-1]) for m in merges)]
    entries: list[UnknownName | DoubtfulMerge] = [*unknown, *merges]
    found = _find_lines(version, sought)
    return Review(unknown, merges, {entry: found.get(place, []) for place, entry in enumerate(entries)})


def _find_lines(version: Version, sought: Sequence[tuple[str, str]]) -> dict[int, list[Example]]:
    """For each name and text, find lines that contain the text and have the name, or what that became."""
    query = f"""
        WITH RECURSIVE sought (place, name, text) AS (
            SELECT unnest(range(len($1::TEXT[]))), unnest($1::TEXT[]), lower(unnest($2::TEXT[]))
            UNION SELECT place, to_name, text FROM sought JOIN merges ON from_name = name
            WHERE stage != 'filters'
        ), lines AS (
            SELECT name, line, min(recipe_id) AS recipe_id, count(*) AS uses
            FROM ingredient_lines SEMI JOIN sought USING (name) GROUP BY ALL
        )
        SELECT place, min_by((line, recipe_id), (-uses, line), {EXAMPLES})
        FROM lines JOIN sought USING (name) WHERE contains(lower(line), text) GROUP BY place
    """
    with connect() as database:
        for table in (INGREDIENT_LINES, MERGES):
            read_files(database, table, version.table_files(table)).create_view(table.name)
        rows = database.execute(query, [[name for name, _ in sought], [text for _, text in sought]])
        return {place: [Example(*each) for each in lines] for place, lines in rows.fetchall()}


def review_text(version: Version, limit: int) -> str:
    """Return the list as valid TOML that changes nothing until a line is uncommented."""
    unknown, merges, examples = review_list(version, limit)

    def note(entry: UnknownName | DoubtfulMerge, evidence: str) -> str:
        lines = " | ".join(example.line for example in examples[entry][:2])
        parts = (counted(entry.lines, "line"), evidence, lines and f"as in: {lines}")
        return printable("; ".join(filter(None, parts)))

    return "\n".join(
        [
            f"# Review of version {version.id}. Uncomment what you agree with, and put it in overrides.toml.",
            "format = 1",
            "",
            "# The least certain merges. Uncomment one to undo it.",
            "never_merge = [",
            *(f"  # {m.pair},  # {note(m, f'{m.stage}: {m.evidence}')}" for m in merges),
            "]",
            "",
            "# The most frequent unknown names. Uncomment one here if it is no food ...",
            "not_food = [",
            *(f"  # {_quote(u.name)},  # {counted(u.lines, 'line')}" for u in unknown),
            "]",
            "",
            "# ... or here, with the product that it is another word for ...",
            "[merge]",
            *(f"# {_quote(u.name)} = {_quote(u.suggestion or '')}  # {note(u, u.evidence)}" for u in unknown),
            "",
            "# ... or here, if it is a food of its own. It then has the diet and nutrients of its parent.",
            "[products]",
            *(
                f"# {_quote(u.name)} = {{ parent = {_quote(u.suggestion)} }}"
                for u in unknown
                if u.suggestion and not u.evidence
            ),
        ]
    )


def _quote(name: str) -> str:
    """Quote a name as a JSON string, which is also a TOML string."""
    return json.dumps(name, ensure_ascii=False)
