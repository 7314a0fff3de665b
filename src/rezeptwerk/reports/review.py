"""The review list: the names of a version that most need a cook's eye, in the format of the overrides."""

import json
from dataclasses import dataclass

from rezeptwerk.cleaning.ingredients.overrides_file import OverridesFile
from rezeptwerk.cleaning.stages import load_stages
from rezeptwerk.common.messages import counted
from rezeptwerk.schemas.tables import MERGES, NAMES, SUGGESTIONS
from rezeptwerk.warehouse.versions.store import Version


@dataclass(frozen=True)
class UnknownName:
    name: str
    lines: int
    suggestion: str | None
    evidence: str = ""
    """Why a stage finds the suggestion likely. Without any, it is only the wider product."""


@dataclass(frozen=True)
class DoubtfulMerge:
    stage: str
    from_name: str
    to_name: str
    evidence: str
    lines: int


def unknown_names(version: Version, limit: int) -> list[UnknownName]:
    lexicon = OverridesFile.read(version.overrides_file).lexicon()
    rows = version.read(NAMES).sort_by([("lines", "descending"), ("name", "ascending")]).to_pylist()
    likely = {row["from_name"]: row for row in version.read(SUGGESTIONS).to_pylist()}

    def unknown(name: str, lines: int) -> UnknownName:
        if row := likely.get(name):
            return UnknownName(name, lines, row["to_name"], f"{row['stage']}: {row['evidence']}")
        return UnknownName(name, lines, next(iter(lexicon.ancestors(name)), None))

    return [unknown(row["name"], row["lines"]) for row in [row for row in rows if not row["known"]][:limit]]


def doubtful_merges(version: Version, limit: int) -> list[DoubtfulMerge]:
    """List the guessed merges by the harm they do if wrong: the lines changed, times the doubt."""
    doubts = {(stage.name, guess.rule): guess.doubt for stage in load_stages() for guess in stage.guesses}

    def harm(merge: DoubtfulMerge) -> int:
        rule = merge.evidence.partition(":")[0]
        return merge.lines * doubts.get((merge.stage, rule), doubts.get((merge.stage, None), 0))

    merges = (DoubtfulMerge(**row) for row in version.read(MERGES).to_pylist())
    return sorted(filter(harm, merges), key=harm, reverse=True)[:limit]


def review_text(version: Version, limit: int) -> str:
    """Return the list as valid TOML that changes nothing until a line is uncommented."""
    unknown = unknown_names(version, limit)
    return "\n".join(
        [
            f"# Review of version {version.id}. Uncomment what you agree with, and put it in overrides.toml.",
            "format = 1",
            "",
            "# The least certain merges. Uncomment one to undo it.",
            "never_merge = [",
            *(
                f"  # [{_quote(m.from_name)}, {_quote(m.to_name)}],"
                f"  # {counted(m.lines, 'line')}; {m.stage}: {m.evidence}"
                for m in doubtful_merges(version, limit)
            ),
            "]",
            "",
            "# The most frequent unknown names. Uncomment one here if it is no food ...",
            "not_food = [",
            *(f"  # {_quote(u.name)},  # {counted(u.lines, 'line')}" for u in unknown),
            "]",
            "",
            "# ... or here, with the product that it is another word for.",
            "[merge]",
            *(
                f"# {_quote(u.name)} = {_quote(u.suggestion or '')}  # {counted(u.lines, 'line')}"
                + (u.evidence and f"; {u.evidence}")
                for u in unknown
            ),
        ]
    )


def _quote(name: str) -> str:
    """Quote a name as a JSON string, which is also a TOML string."""
    return json.dumps(name, ensure_ascii=False)
