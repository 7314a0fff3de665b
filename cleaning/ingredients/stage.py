"""The parse stage: splits each ingredient line into its foods, amounts and units."""

import pyarrow as pa
import pyarrow.compute as pc

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.ingredients.fit import misfits
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.readers import region_of
from rezeptwerk.cleaning.ingredients.readings import READING, Readings, reading_cache
from rezeptwerk.cleaning.ingredients.tables import MENTIONS, MISFITS, RECIPE_PHRASES
from rezeptwerk.cleaning.text.tables import CLEANED, LATEST
from rezeptwerk.common.messages import counted, percent
from rezeptwerk.schemas.settings.data import ParseSettings
from rezeptwerk.schemas.stage import Aspect, Facts, Guess, Stage, StepResult, map_step, reduce_step
from rezeptwerk.schemas.tables import MERGES, PHRASES, REJECTS


@map_step(CLEANED, outputs=[MENTIONS])
def read_lines(cleaned: pa.Table, settings: ParseSettings, lexicon: Lexicon | None) -> StepResult:
    """Parse each distinct line once, and copy the result to every recipe that has the line."""
    read = ["source", "url", "lines", "headings"]
    usable = cleaned.select([*read, "revision", "part", "positions"]).filter(pc.is_null(cleaned["reason"]))
    cache = reading_cache(lexicon)
    numbers: dict[Readings, int] = {}
    indices: list[int] = []
    headings: list[str | None] = []
    for source, url, lines, given in zip(*(usable[name].to_pylist() for name in read), strict=True):
        found, above = cache.read(lines, given, region_of(source, url, settings.regions))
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
    return StepResult({MENTIONS: pa.table(columns, names=MENTIONS.schema.names)})


@map_step(CLEANED, outputs=[MISFITS])
def find_misfits(cleaned: pa.Table, lexicon: Lexicon | None) -> StepResult:
    """List the revisions whose ingredients seem to belong to other instructions."""
    rows = cleaned.select(["revision", "lines", "instructions"])
    found = (
        row for row in rows.to_pylist() if lexicon and misfits(row["lines"], row["instructions"], lexicon)
    )
    return StepResult({MISFITS: MISFITS.from_rows(found)})


@map_step(MENTIONS, outputs=[RECIPE_PHRASES])
def list_phrases(mentions: pa.Table) -> StepResult:
    """Collect the phrases of each revision in one list."""
    named = mentions.select(["revision", "phrase", "known"]).filter(pc.is_valid(mentions["phrase"]))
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
    steps=(read_lines, find_misfits, list_phrases, count_phrases),
    affects=Aspect.AMOUNTS | Aspect.PHRASES,
    describe=_describe,
    libraries=("rapidfuzz",),
    guesses=(Guess(16, "typo"), Guess(4, "compound")),
)
