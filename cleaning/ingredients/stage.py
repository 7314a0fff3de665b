"""The parse stage: splits each ingredient line into its foods, amounts and units."""

import pyarrow as pa
import pyarrow.compute as pc

from rezeptwerk.cleaning.ingredients.fit import misfits
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.readers import region_of
from rezeptwerk.cleaning.ingredients.readings import READING, Readings, reading_cache
from rezeptwerk.cleaning.step import Database, StepResult, view_accepted
from rezeptwerk.schemas.intermediate import FOODS, MENTIONS, MISFITS
from rezeptwerk.schemas.settings.data import ParseSettings
from rezeptwerk.schemas.tables import MERGES, PHRASES


def read_lines(cleaned: pa.Table, settings: ParseSettings, lexicon: Lexicon | None) -> StepResult:
    """Reads each distinct line once, and spreads the readings over the rows."""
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


def find_misfits(cleaned: pa.Table, lexicon: Lexicon | None) -> StepResult:
    """Of the revisions that take flags."""
    rows = cleaned.select(["revision", "lines", "instructions"]).filter(pc.is_valid(cleaned["flags"]))
    found = (
        row for row in rows.to_pylist() if lexicon and misfits(row["lines"], row["instructions"], lexicon)
    )
    return StepResult({MISFITS: MISFITS.from_rows(found)})


def list_foods(mentions: pa.Table) -> StepResult:
    named = mentions.select(["revision", "phrase", "known"]).filter(pc.is_valid(mentions["phrase"]))
    # Without threads, each list keeps the order of the rows.
    lists = named.group_by("revision", use_threads=False).aggregate([("phrase", "list"), ("known", "all")])
    return StepResult({FOODS: lists.rename_columns({"phrase_list": "phrases", "known_all": "all_known"})})


def count_phrases(database: Database) -> StepResult:
    view_accepted(database)
    database.execute("""
        CREATE TABLE counted AS SELECT phrase, known, changes, count(*) AS lines
        FROM mentions SEMI JOIN accepted USING (revision) WHERE phrase IS NOT NULL GROUP BY ALL
    """)
    phrases = database.sql("""
        SELECT phrase, bool_or(known) AS known, sum(lines)::BIGINT AS lines
        FROM counted GROUP BY phrase ORDER BY phrase
    """)
    merges = database.sql("""
        SELECT 'parse' AS stage, change[1] AS from_name, change[2] AS to_name, min(change[3]) AS evidence,
            sum(lines)::BIGINT AS lines
        FROM (SELECT unnest(changes::JSON::VARCHAR[][]) AS change, lines FROM counted)
        GROUP BY ALL ORDER BY ALL
    """)
    return StepResult({PHRASES: phrases, MERGES: merges}, {"names": len(phrases)})
