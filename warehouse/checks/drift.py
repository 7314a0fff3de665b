"""Has a fault become more common than it was in the last published version, or too common for any source?

Each share is measured on a source's totals and on its new batches, where one bad week does not vanish.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass

from rezeptwerk.warehouse.checks.base import ROWS_SHOWN, CheckInput, CheckResult
from rezeptwerk.warehouse.checks.shares import Cohort, Comparison, Floor, Limit, Share, conclude, worst_first
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import Database, records
from rezeptwerk.warehouse.versions.verdicts import Tallies

FIRST_VERSION = CheckResult("There is no published version to compare with.", measured=False)
# A few such rows are no accident, but one bad record must not stop a week.
MIN_DAMAGED = 3
MAX_REMEMBERED = 10_000

# UTF-8 read as a Windows, Mac or DOS code page; the replacement character; one code page read as another.
GARBLED = (
    r"[ÂÃĂГ][\x{80}-\x{bf}€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]|â€|\x{fffd}|√[§∂ºü]|├"
    r"|[a-zA-Z][‰¸ˆ¶¤ŠŸ§³õ÷][a-z]"
    # An umlaut that became a question mark, but not the query of a URL.
    r"|[a-zA-Z]\?{1,2}[a-z]+(?:[ ,.;:!()?\n]|$)"
    # Common words whose umlaut is gone, or has become a space or a sign.
    r"|\b(?:Gem[^\pL]{0,2}se|Sch[^\pL]{0,2}ssel|W[^\pL]{0,2}rfel"
    r"|(?:ver|um|unter)r[^\pL]{0,2}hren|w[^\pL]{0,2}rzen)\b"
)

Cells = dict[tuple[str, int | None], Share]
"""By source and new batch. The batch is None for the recipes that the baseline had."""


@dataclass(frozen=True)
class Fault:
    check: str
    """Also its column in `judged`: a recipe's problem, '' if it has none, null if it does not count."""
    affected: str
    floor: Floor
    is_damage: bool = False
    """No source has it by nature, so it also blocks a new source."""

    def cells(self, database: Database) -> Cells:
        rows = database.sql(f"""
            SELECT source, new_batch, count(*) FILTER ({self.check} != ''), count({self.check})
            FROM judged WHERE {self.check} IS NOT NULL GROUP BY ALL ORDER BY ALL
        """)
        return {(source, batch): Share(*counts) for source, batch, *counts in rows.fetchall()}

    def __call__(self, database: Database, checked: CheckInput) -> CheckResult:
        cells = self.cells(database)
        drifts = list(self._compare(cells, checked)) if checked.baseline else []
        comparisons = [*drifts, *self._hold_to_floor(cells, checked, drifts)]
        rows = []
        if comparisons and (worst := worst_first(comparisons)[0]).drifted:
            rows = records(
                database,
                f"""
                SELECT recipe_id, batch, {self.check} AS problem FROM judged
                WHERE {self.check} != '' AND source = coalesce($1, source)
                    AND (len($2::BIGINT[]) = 0 OR new_batch IN $2::BIGINT[])
                ORDER BY batch DESC, recipe_id LIMIT {ROWS_SHOWN}
                """,
                worst.cohort.source,
                list(worst.cohort.batches),
            )
        return conclude(comparisons, self.affected, rows)

    def _hold_to_floor(
        self, cells: Cells, checked: CheckInput, drifts: list[Comparison]
    ) -> Iterator[Comparison]:
        """New batches whose source has no history, or one so bad that no rise could show."""
        settings = checked.version.settings
        if self.check == "unknown_names" and not settings.parse.lexicon:
            return
        judged = {
            each.cohort
            for each in drifts
            if each.measured and not each.excuse and each.usual.value < self.floor.warn
        }
        published = {source for source, batch in cells if batch is None}
        excuse = None if self.is_damage or settings.text.language == "de" else "text.language is any"
        for cohort, by_source in cohorts(cells).items():
            is_judged = cohort.source in published and (cohort in judged or not self.is_damage)
            if cohort.source and cohort.batches and not is_judged:
                yield self.floor.compare(cohort, by_source[cohort.source], self._least(checked), excuse)

    def _least(self, checked: CheckInput) -> int:
        least = checked.settings.min_affected
        return min(MIN_DAMAGED, least) if self.is_damage else least

    def _compare(self, cells: Cells, checked: CheckInput) -> Iterator[Comparison]:
        settings, change = checked.settings, checked.deliberate_change
        verdict = checked.baseline and checked.baseline.verdict
        published = (
            {s: Share(*counts) for s, counts in verdict.tallies.get(self.check, {}).items()}
            if verdict
            else {}
        )
        # After a deliberate change, the old recipes as they are now show what is usual.
        older = {source: share for (source, batch), share in cells.items() if batch is None}
        usual_for_new = (older if change else published) or older or published
        for cohort, by_source in cohorts(cells).items():
            known = usual_for_new if cohort.batches else published
            is_known = by_source.keys() <= known.keys()
            if not known or not (is_known or cohort.batches):
                continue
            rise = settings.max_damage_rise if self.is_damage and is_known else settings.max_rise
            excuse = None if is_known or self.is_damage else "a new source, set against the others"
            yield Limit(rise, self._least(checked), settings.significance).compare(
                cohort,
                sum(by_source.values(), Share()),
                _expected(by_source, known),
                excuse if cohort.batches else change,
            )


def _expected(by_source: Mapping[str, Share], known: Mapping[str, Share]) -> Share:
    """The usual share for this mix of sources. A new source is expected to be like all others together."""
    overall = sum(known.values(), Share())
    affected = sum(share.total * known.get(source, overall).value for source, share in by_source.items())
    size = min(overall.total, sum(known.get(source, overall).total for source in by_source))
    return Share(round(size * affected / sum(share.total for share in by_source.values())), size)


FAULTS = (
    Fault("garbled_text", "recipes arrived as mojibake", Floor(warn=0.05, block=0.25), is_damage=True),
    Fault(
        "empty_ingredients",
        "recipes have no ingredients, or too few",
        Floor(warn=0.25, block=0.75),
        is_damage=True,
    ),
    Fault("reject_rate", "recipes are rejected", Floor(warn=0.5)),
    Fault("unknown_names", "recipes are full of unknown foods", Floor(warn=0.4, block=0.8)),
)


def define_judged(database: Database, checked: CheckInput) -> None:
    """Define `judged`: each raw recipe that its source still offers, with a column for each fault."""
    _define_signs(database, checked)
    database.execute(
        """
        CREATE TABLE judged AS
        WITH unknown AS (
            SELECT recipe_id, count(*) AS foods, count(*) FILTER (known IS NOT TRUE) AS strange
            FROM ingredient_lines LEFT JOIN names USING (name) GROUP BY recipe_id
        )
        SELECT recipe_id, source, batch, CASE WHEN part IN $new::BIGINT[] THEN batch END AS new_batch,
            CASE WHEN sign != '' THEN 'holds ' || sign WHEN garbled THEN 'mended on arrival' ELSE '' END
                AS garbled_text,
            CASE WHEN lines = 0 THEN 'no lines' WHEN reason = 'too_few_ingredients' THEN reason ELSE '' END
                AS empty_ingredients,
            CASE WHEN stage IS DISTINCT FROM 'duplicates' THEN coalesce(reason, '') END AS reject_rate,
            CASE WHEN strange * 3 > foods THEN strange || ' of ' || foods WHEN foods > 0 THEN '' END
                AS unknown_names
        FROM raw_recipes LEFT JOIN signs USING (recipe_id, part)
        LEFT JOIN rejects USING (recipe_id) LEFT JOIN unknown USING (recipe_id) WHERE NOT retired
        """,
        {"new": [part.number for part in checked.new_parts]},
    )


def _define_signs(database: Database, checked: CheckInput) -> None:
    """Define `signs`, the mojibake in each revision. The last verdict knows that of the parts that it saw."""
    verdict = checked.baseline.verdict if checked.baseline and checked.continues_baseline else None
    known = verdict.signs if verdict else None
    unread = checked.parts if known is None else checked.new_parts
    RawStore(checked.home).revisions(database, unread).create_view("unread")
    database.execute(
        """
        CREATE TABLE signs AS
        SELECT recipe_id, part, regexp_extract(text, $garbled) AS sign FROM (
            SELECT recipe_id, part,
                concat_ws(' ', title, array_to_string(ingredients, ' '), instructions) AS text
            FROM unread
        ) WHERE regexp_matches(text, $garbled)
        """,
        {"garbled": GARBLED},
    )
    # As a union with this, the search above would run on one thread.
    database.execute(
        """
        INSERT INTO signs
        SELECT known[1], known[2]::BIGINT, known[3] FROM unnest(from_json($known, '[["VARCHAR"]]')) t (known)
        """,
        {"known": json.dumps(known or [])},
    )


def signs_to_remember(database: Database) -> list[list[str | int]] | None:
    rows = database.sql(f"FROM signs ORDER BY ALL LIMIT {MAX_REMEMBERED + 1}").fetchall()
    return [*map(list, rows)] if len(rows) <= MAX_REMEMBERED else None


def cohorts(cells: Cells) -> dict[Cohort, dict[str, Share]]:
    """Each source's totals, and what is new: by source and batch, and added up over either or both."""
    groups: dict[tuple[str | None, int | str], Cells] = defaultdict(dict)
    for (source, batch), share in cells.items():
        groups[source, "total"][source, batch] = share
        if batch is not None:
            for owner in (source, None):
                groups[owner, batch][source, batch] = groups[owner, "new"][source, batch] = share
    found = {}
    for (_, scope), members in groups.items():
        shares = _by_source(members)
        batches = sorted({batch for _, batch in members if batch is not None and scope != "total"})
        found[Cohort(min(shares) if len(shares) == 1 else None, tuple(batches))] = shares
    return found


def _by_source(cells: Cells) -> dict[str, Share]:
    shares: dict[str, Share] = defaultdict(Share)
    for (source, _), share in cells.items():
        shares[source] += share
    return dict(shares)


def tally(database: Database) -> Tallies:
    return {
        fault.check: {
            source: [*astuple(share)] for source, share in _by_source(fault.cells(database)).items()
        }
        for fault in FAULTS
    }
