"""The parse stage: splits each distinct ingredient line into its foods, amounts and units."""

import pyarrow as pa

from rezeptwerk.cleaning.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.reading import reader_for
from rezeptwerk.cleaning.step import Database, Result, view_accepted
from rezeptwerk.schemas.intermediate import DISTINCT_LINES, MENTIONS
from rezeptwerk.schemas.tables import MERGES, PHRASES

# The reader's rules that put one name in place of another; the rest only take words away.
MERGING_RULES = frozenset({"inflection", "alias", "typo", "compound", "override"})


def list_lines(database: Database) -> Result:
    lines = database.sql("""
        SELECT line, min(part) AS part
        FROM (SELECT unnest(lines) AS line, part FROM cleaned WHERE reason IS NULL)
        GROUP BY line
    """)
    return Result({DISTINCT_LINES: lines})


def read_lines(lines: pa.Table, lexicon: Lexicon | None) -> Result:
    reader = reader_for(lexicon)
    rows = (
        {
            **row,
            "slot": slot,
            "phrase": mention.name,
            "known": mention.known,
            "amount": mention.amount,
            "amount_max": mention.amount_max,
            "unit": mention.unit,
            "note": mention.note,
            "alternatives": mention.alternatives,
            "changes": [
                (step.before, step.after, f"{step.rule}: {step.evidence}")
                for step in mention.steps
                if step.rule in MERGING_RULES and step.before != step.after
            ],
        }
        for row in lines.to_pylist()
        for slot, mention in enumerate(reader.read(row["line"]))
    )
    return Result({MENTIONS: MENTIONS.from_rows(rows)})


def count_phrases(database: Database) -> Result:
    view_accepted(database)
    database.execute("""
        CREATE TABLE counted AS
        SELECT phrase, known, changes, lines FROM mentions
        JOIN (SELECT line, count(*) AS lines FROM (SELECT unnest(lines) AS line FROM accepted) GROUP BY line)
            USING (line)
    """)
    phrases = database.sql("""
        SELECT phrase, bool_or(known) AS known, sum(lines)::BIGINT AS lines
        FROM counted GROUP BY phrase ORDER BY phrase
    """)
    merges = database.sql("""
        SELECT 'parse' AS stage, from_name, to_name, min(evidence) AS evidence, sum(lines)::BIGINT AS lines
        FROM (SELECT unnest(changes, recursive := true), lines FROM counted)
        GROUP BY from_name, to_name ORDER BY ALL
    """)
    return Result({PHRASES: phrases, MERGES: merges}, {"names": len(phrases)})
