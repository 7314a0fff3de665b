"""The parse stage: splits each ingredient line into its foods, amounts and units.

Each partition is read once with the shipped lexicon. A user's overrides are applied afterwards, to the few
recipes that they change, so a new override does not have every line parsed again.
"""

from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.ingredients.fit import misfits
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon, load_lexicon
from rezeptwerk.cleaning.ingredients.override_scope import override_scope
from rezeptwerk.cleaning.ingredients.readers import region_of
from rezeptwerk.cleaning.ingredients.readings import READING, Readings, reading_cache
from rezeptwerk.cleaning.ingredients.tables import (
    MENTIONS,
    MISFITS,
    OVERRIDDEN,
    RECIPE_PHRASES,
    SHIPPED_MENTIONS,
)
from rezeptwerk.cleaning.text.tables import CLEANED, LATEST
from rezeptwerk.common.messages import counted, percent
from rezeptwerk.schemas.normalized import Region
from rezeptwerk.schemas.settings.data import ParseSettings
from rezeptwerk.schemas.stage import Aspect, Facts, Guess, Stage, StepResult, map_step, reduce_step
from rezeptwerk.schemas.tables import MERGES, PHRASES, REJECTS

LISTS = CLEANED.with_columns(
    {"revision", "part", "source", "url", "lines", "positions", "headings", "reason"}
)


@map_step(LISTS, outputs=[SHIPPED_MENTIONS])
def read_lines(cleaned: pa.Table, settings: ParseSettings, shipped_lexicon: Lexicon | None) -> StepResult:
    """Read the lines of each revision that passes the text stage."""
    usable = cleaned.filter(pc.is_null(cleaned["reason"]))
    return StepResult({SHIPPED_MENTIONS: read_mentions(usable, settings, shipped_lexicon)})


@map_step(LISTS, SHIPPED_MENTIONS, outputs=[MENTIONS, OVERRIDDEN])
def apply_overrides(
    cleaned: pa.Table, shipped_mentions: pa.Table, settings: ParseSettings, lexicon: Lexicon | None
) -> StepResult:
    """Read again the recipes with a line that reads otherwise under the overrides."""
    changed = _overridden(cleaned, shipped_mentions, settings, lexicon) if lexicon else []
    revisions, mentions = pa.array(changed, pa.int64()), shipped_mentions
    if changed:
        anew = read_mentions(cleaned.filter(pc.is_in(cleaned["revision"], revisions)), settings, lexicon)
        others = mentions.filter(pc.invert(pc.is_in(mentions["revision"], revisions)))
        # The sort is stable, so each recipe's rows stay in their order.
        mentions = pa.concat_tables(map(MENTIONS.conform, (others, anew))).sort_by("revision")
    return StepResult({MENTIONS: mentions, OVERRIDDEN: pa.table({"revision": revisions})})


def _overridden(
    cleaned: pa.Table, mentions: pa.Table, settings: ParseSettings, lexicon: Lexicon
) -> list[int]:
    if lexicon is load_lexicon() or not len(mentions):
        return []
    scope = override_scope(lexicon)
    shipped, edited = reading_cache(scope.shipped), reading_cache(lexicon)
    rows = mentions.select(["revision", "line"]).filter(
        pc.is_in(mentions["line"], scope.lines_to_compare(mentions))
    )
    recipes = cleaned.select(["revision", "source", "url"]).filter(
        pc.is_in(cleaned["revision"], rows["revision"])
    )
    regions = {r["revision"]: region_of(r["source"], r["url"], settings.regions) for r in recipes.to_pylist()}

    @cache
    def differs(line: str, region: Region) -> bool:
        return shipped.describe(line, region) != edited.describe(line, region)

    pairs = zip(rows["revision"].to_pylist(), rows["line"].to_pylist(), strict=True)
    return sorted({revision for revision, line in pairs if differs(line, regions[revision])})


def read_mentions(usable: pa.Table, settings: ParseSettings, lexicon: Lexicon | None) -> pa.Table:
    """Parse each distinct line once, and copy the result to every recipe that has the line."""
    read = ["source", "url", "lines", "headings"]
    reader = reading_cache(lexicon)
    numbers: dict[Readings, int] = {}
    indices: list[int] = []
    headings: list[str | None] = []
    for source, url, lines, given in zip(*(usable[name].to_pylist() for name in read), strict=True):
        found, above = reader.read(lines, given, region_of(source, url, settings.regions))
        indices += [numbers.setdefault(line, len(numbers)) for line in found]
        headings += above
    readings = pa.array(list(numbers), pa.list_(READING)).take(pa.array(indices, pa.int64()))
    line = readings.value_parent_indices()
    lists = usable["lines"].combine_chunks()
    recipe = lists.value_parent_indices().take(line)
    columns = [
        usable["revision"].take(recipe),
        usable["part"].take(recipe),
        usable["positions"].combine_chunks().flatten().take(line),
        lists.flatten().take(line),
        pa.array(headings, pa.string()).take(line) if lexicon else pa.nulls(len(line), pa.string()),
        *readings.flatten().flatten(),
    ]
    return pa.table(columns, names=MENTIONS.schema.names)


@map_step(CLEANED.with_columns({"revision", "lines", "instructions"}), outputs=[MISFITS])
def find_misfits(cleaned: pa.Table, shipped_lexicon: Lexicon | None) -> StepResult:
    """List the revisions whose ingredients seem to belong to other instructions."""
    found = (
        row
        for row in cleaned.to_pylist()
        if shipped_lexicon and misfits(row["lines"], row["instructions"], shipped_lexicon)
    )
    return StepResult({MISFITS: MISFITS.from_rows(found)})


@map_step(MENTIONS.with_columns({"revision", "phrase", "known"}), outputs=[RECIPE_PHRASES])
def list_phrases(mentions: pa.Table) -> StepResult:
    """Collect the phrases of each revision in one list."""
    named = mentions.filter(pc.is_valid(mentions["phrase"]))
    # Without threads, each list keeps the order of the rows.
    lists = named.group_by("revision", use_threads=False).aggregate([("phrase", "list"), ("known", "all")])
    return StepResult(
        {RECIPE_PHRASES: lists.rename_columns({"phrase_list": "phrases", "known_all": "all_known"})}
    )


@reduce_step(inputs=[MENTIONS, LATEST, REJECTS], outputs=[PHRASES, MERGES])
def count_phrases(database: Database, mentions: Relation, latest: Relation, rejects: Relation) -> StepResult:
    """Count the lines of each phrase, and of each change that the lexicon made to a name."""
    counts = database.materialize(
        """
        SELECT phrase, known, changes, count(*) AS lines
        FROM mentions SEMI JOIN accepted USING (revision) WHERE phrase IS NOT NULL GROUP BY ALL
        """,
        mentions=mentions,
        accepted=database.accepted(latest, rejects),
    )
    phrases = counts.aggregate("phrase, bool_or(known) AS known, sum(lines)::BIGINT AS lines").order("phrase")
    merges = database.query(
        """
        SELECT 'parse' AS stage, change[1] AS from_name, change[2] AS to_name, min(change[3]) AS evidence,
            sum(lines)::BIGINT AS lines
        FROM (SELECT unnest(changes::JSON::VARCHAR[][]) AS change, lines FROM counts)
        GROUP BY ALL ORDER BY ALL
        """,
        counts=counts,
    )
    [(lines, known)] = counts.aggregate("sum(lines), sum(lines) FILTER (known)").fetchall()
    facts = {"names": len(phrases), "foods": lines or 0, "known_foods": known or 0}
    return StepResult({PHRASES: phrases, MERGES: merges}, facts)


def _describe(facts: Facts) -> str:
    found = f"found {counted(facts['names'], 'ingredient name')}"
    if not facts["known_foods"]:
        return found
    share = percent(facts["known_foods"] / facts["foods"])
    advice = "; `review` lists the others" if facts["known_foods"] < facts["foods"] else ""
    return f"{found}; the lexicon knows the food in {share} of the lines{advice}"


STAGE = Stage(
    "parse",
    steps=(read_lines, apply_overrides, find_misfits, list_phrases, count_phrases),
    affects=Aspect.AMOUNTS | Aspect.PHRASES,
    describe=_describe,
    libraries=("rapidfuzz",),
    guesses=(Guess(16, "typo"), Guess(4, "compound")),
)
