"""Merges rarer names into more frequent ones. Each stage supplies the rule for which names match.

Merges never form chains: a name that was merged away is not the target of another merge.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import duckdb
import pyarrow as pa

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.ingredients.lexicon.ancestry import PLANT_WORDS
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold
from rezeptwerk.common.messages import counted
from rezeptwerk.schemas.stage import Facts, StepResult
from rezeptwerk.schemas.table import Table
from rezeptwerk.schemas.tables import (
    MERGES,
    SUGGESTIONS,
)


@dataclass(frozen=True)
class Name:
    text: str
    known: bool
    lines: int

    @property
    def rank(self) -> tuple[bool, int, str]:
        """A name merges only into one that sorts before it."""
        return not self.known, -self.lines, self.text


@dataclass(frozen=True)
class MergeTarget:
    name: str
    evidence: str
    is_sure: bool = True
    """If not, it is only suggested in `review`."""


class MergeRule(Protocol):
    def add(self, target: Name) -> None:
        """Offer a name to merge into. Targets come in the order of their rank."""

    def matches(self, name: Name) -> Iterable[MergeTarget]:
        """Yield the targets that fit, best rank first."""


def count_names(phrase_names: Relation) -> Relation:
    """Return each `name` once, with whether it is `known` and the number of its `lines`."""
    return phrase_names.aggregate("name, bool_or(known) AS known, sum(lines)::BIGINT AS lines")


def rank_names(database: Database, phrase_names: Relation) -> Relation:
    """Return each `name` of a `phrase` once, with its `rank` in the phrase, from 0."""
    return database.materialize(
        """
        SELECT phrase, row_number() OVER (PARTITION BY phrase ORDER BY min(position)) - 1 AS rank, name
        FROM phrase_names GROUP BY phrase, name
        """,
        phrase_names=phrase_names,
    )


def read_names(phrase_names: Relation) -> list[Name]:
    return sorted((Name(*row) for row in count_names(phrase_names).fetchall()), key=lambda name: name.rank)


def may_merge(name: str, target: str, lexicon: Lexicon | None) -> bool:
    """Tell whether the lexicon and the overrides allow a merge.

    A name that the overrides mention stays as it is. So `never_merge` does not send it to the next best
    guess.
    """
    if lexicon is None:
        return True
    is_kept_apart = any(fold(name) == fold(own) for pair in lexicon.overrides.never_merge for own in pair)
    return not is_kept_apart and not lexicon.is_fixed(name) and lexicon.may_merge(name, target)


def best_match(name: Name, matcher: MergeRule, lexicon: Lexicon | None) -> MergeTarget | None:
    """Find the name to merge into. A known product is never merged away."""
    return None if name.known else best_target(name.text, matcher.matches(name), lexicon)


def best_target(name: str, targets: Iterable[MergeTarget], lexicon: Lexicon | None) -> MergeTarget | None:
    """Return the first allowed target that is sure, or else the first allowed one."""
    likely = None
    for target in targets:
        if may_merge(name, target.name, lexicon):
            if target.is_sure:
                return target
            likely = likely or target
    return likely


def spellings(name: Name, lexicon: Lexicon | None) -> tuple[str, ...]:
    """Return a name and, if it is a product, its aliases, since these are misspelt too."""
    product = lexicon.find(name.text) if lexicon and name.known else None
    return (name.text, *(product.aliases if product else ()))


def may_shorten(phrase: str, part: str, lexicon: Lexicon | None) -> bool:
    """Tell whether a part can replace the phrase. It cannot in `kandierte Mango` or `veganer Feta`."""
    if lexicon is None:
        return True
    is_imitation = any(fold(word).startswith(PLANT_WORDS) for word in phrase.replace(part, "").split())
    return not is_imitation and may_merge(phrase, part, lexicon) and part not in lexicon.ancestors(phrase)


def find_merges(
    names: Iterable[Name], matcher: MergeRule, lexicon: Lexicon | None
) -> dict[Name, MergeTarget]:
    """Find each name's target, unless that was merged itself: chains would lead from `Salz` to `Kalb`."""
    merges, merged = {}, set()
    for name in names:
        if (match := best_match(name, matcher, lexicon)) and match.name not in merged:
            merges[name] = match
            merged.update([name.text] if match.is_sure else [])
        matcher.add(name)
    return merges


def merge_row(stage: str, from_name: str, match: MergeTarget, lines: int) -> dict[str, Any]:
    return {
        "stage": stage,
        "from_name": from_name,
        "to_name": match.name,
        "evidence": match.evidence,
        "lines": lines,
    }


def sort_merges(stage: str, found: Iterable[tuple[Name, MergeTarget]]) -> dict[Table, pa.Table]:
    """Return the sure merges as rows of `merges`, and the others as rows of `suggestions`."""
    rows: dict[bool, list[dict[str, Any]]] = {True: [], False: []}
    for name, match in found:
        rows[match.is_sure].append(merge_row(stage, name.text, match, name.lines))
    return {MERGES: MERGES.from_rows(rows[True]), SUGGESTIONS: SUGGESTIONS.from_rows(rows[False])}


def merge_names(
    database: Database,
    stage: str,
    before: Relation,
    after: Table,
    matcher: MergeRule | None,
    lexicon: Lexicon | None,
) -> StepResult:
    """Apply the matcher's merges to the names `before`, giving the table `after`. None merges nothing."""
    names = read_names(before)
    found = find_merges(names, matcher, lexicon) if matcher else {}
    tables = sort_merges(stage, found.items())
    renamed = database.query(
        """
        SELECT phrase, position, renamed AS name, bool_or(known) OVER (PARTITION BY renamed) AS known, lines
        FROM (
            SELECT earlier.*, coalesce(to_name, name) AS renamed
            FROM earlier LEFT JOIN merges ON name = from_name
        )
        ORDER BY phrase, position
        """,
        earlier=before,
        merges=tables[MERGES],
    )
    merged, suggested = len(tables[MERGES]), len(tables[SUGGESTIONS])
    facts = {"merged": merged, "suggested": suggested, "names": len(names) - merged}
    return StepResult({after: renamed, **tables}, facts)


def describe_merges(facts: Facts) -> str:
    merged = f"merged {counted(facts['merged'], 'name')}" if facts["merged"] else "changed no name"
    suggested = facts.get("suggested")
    return f"{merged}; `review` has {counted(suggested, 'suggestion')}" if suggested else merged


def choose_sources(accepted: Relation, sources: tuple[str, ...], min_recipes: int) -> tuple[Relation, str]:
    """Return the recipes of these sources to learn from, or all if those are too few, and say which."""
    is_chosen = duckdb.FunctionExpression(
        "list_contains", duckdb.ConstantExpression(list(sources)), duckdb.ColumnExpression("source")
    )
    chosen = accepted.filter(is_chosen)
    if (count := len(chosen)) >= min_recipes:
        return chosen, f"{count:,} recipes of {', '.join(sources)}"
    return accepted, "all recipes"
