"""The compounds stage: finds compounds by pointwise mutual information (PMI).

It finds open ones such as `Crème fraîche`, and closed ones that only repeat a product, such as `Schlagsahne`.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold
from rezeptwerk.cleaning.ingredients.tables import MENTIONS
from rezeptwerk.cleaning.names.cooccurrence import count_cooccurrences, index_nouns
from rezeptwerk.cleaning.names.evidence import SIMILAR_WORDS, Evidence
from rezeptwerk.cleaning.names.merging import (
    MergeTarget,
    Name,
    best_target,
    choose_sources,
    describe_merges,
    may_shorten,
    sort_merges,
)
from rezeptwerk.cleaning.names.tables import (
    COOCCURRENCES,
    PHRASE_COMPOUNDS,
)
from rezeptwerk.cleaning.text.tables import CLEANED, LATEST
from rezeptwerk.schemas.settings.data import CompoundSettings
from rezeptwerk.schemas.stage import Aspect, Guess, Stage, StepResult, reduce_step
from rezeptwerk.schemas.tables import (
    COMPOUNDS,
    MERGES,
    PHRASES,
    REJECTS,
    SUGGESTIONS,
)

# Punctuation counts as a token, so that no pair reaches across it.
TOKEN = re.compile(r"\w+(?:['-]\w+)*|\S")
SQL_TOKEN = r"[\pL\pN]+(?:['-][\pL\pN]+)*|\S"


@dataclass(frozen=True)
class CompoundCutter:
    """Cuts a phrase down to the first compound in it."""

    pmi: Mapping[str, float]
    lines_by_phrase: Mapping[str, int]
    settings: CompoundSettings
    lexicon: Lexicon | None

    def cut(self, phrase: str) -> MergeTarget | None:
        words = TOKEN.findall(phrase)
        for start, pair in enumerate(pairwise(words)):
            compound = " ".join(pair)
            pmi = self.pmi.get(compound.lower())
            if pmi is not None and self._is_safe(phrase, compound, words[:start] + words[start + 2 :]):
                return MergeTarget(compound, f"PMI {pmi:.1f}")
        return None

    def _is_safe(self, phrase: str, compound: str, other_words: list[str]) -> bool:
        """Tell whether to cut. When guarded, the compound must be the more frequent, and no food be lost."""
        if not self.settings.guarded:
            return True
        if self.lines_by_phrase.get(compound, 0) <= self.lines_by_phrase.get(phrase, 0):
            return False
        return may_shorten(phrase, compound, self.lexicon) and not (
            self.lexicon and any(map(self.lexicon.find, other_words))
        )


@reduce_step(inputs=[CLEANED, LATEST, REJECTS, MENTIONS, PHRASES], outputs=[COMPOUNDS])
def find_compounds(
    database: Database,
    cleaned: Relation,
    latest: Relation,
    rejects: Relation,
    mentions: Relation,
    phrases: Relation,
    settings: CompoundSettings,
) -> StepResult:
    """Find the pairs of words that stand together far more often than by chance."""
    if not settings.enabled or (settings.guarded and not _has_shorter_phrase(phrases)):
        return StepResult({COMPOUNDS: COMPOUNDS.from_rows([])}, {"pairs": 0})
    accepted = database.accepted(latest, rejects)
    recipes, learnt_from = choose_sources(accepted, settings.sources, settings.min_recipes)
    chosen = database.materialize(
        f"SELECT revision FROM recipes ORDER BY md5(recipe_id), recipe_id LIMIT {settings.max_recipes:d}",
        recipes=recipes,
    )
    sentences = database.query(
        f"""
        SELECT regexp_extract_all(lower(text), $${SQL_TOKEN}$$) AS words, uses FROM (
            SELECT instructions AS text, 1 AS uses FROM cleaned SEMI JOIN chosen USING (revision)
            UNION ALL
            SELECT phrase, count(*) FROM mentions SEMI JOIN chosen USING (revision) GROUP BY phrase
        )
        """,
        cleaned=cleaned,
        mentions=mentions,
        chosen=chosen,
    )
    # Each word starts one pair (a sentence's last one with null), so the pairs also count the words.
    frequent_pairs = database.query(
        r"""
        WITH pairs AS (
            SELECT first, second, sum(uses) AS together
            FROM (SELECT unnest(words) AS first, unnest(words[2:]) AS second, uses FROM sentences)
            GROUP BY ALL
        ), words AS (SELECT first AS word, sum(together) AS alone FROM pairs GROUP BY ALL)
        SELECT first || ' ' || second, together, a.alone, b.alone, (SELECT sum(alone) FROM words)
        FROM pairs JOIN words a ON a.word = first JOIN words b ON b.word = second
        WHERE together >= $least AND regexp_matches(first, '^\pL') AND regexp_matches(second, '^\pL')
        ORDER BY ALL
        """,
        sentences=sentences,
        least=settings.min_count,
    ).fetchall()
    rows = [
        {"pair": pair, "occurrences": together, "pmi": round(pmi, 3)}
        for pair, together, first, second, total in frequent_pairs
        if (pmi := _pmi(together, first, second, total)) >= settings.min_pmi
    ]
    return StepResult(
        {COMPOUNDS: COMPOUNDS.from_rows(rows)}, {"pairs": len(rows), "learnt_from": learnt_from}
    )


def _has_shorter_phrase(phrases: Relation) -> bool:
    """Tell whether two words of an unknown phrase are a more frequent phrase, as a guarded cut requires."""
    lines = dict(phrases.select("phrase, lines").fetchall())
    unknown = phrases.filter("NOT known").select("phrase").fetchall()
    return any(
        lines.get(" ".join(pair), 0) > lines[phrase]
        for (phrase,) in unknown
        for pair in pairwise(TOKEN.findall(phrase))
    )


def _pmi(together: int, first: int, second: int, total: int) -> float:
    from nltk.metrics import BigramAssocMeasures

    return float(BigramAssocMeasures.pmi(together, (first, second), total))


@reduce_step(inputs=[PHRASES, COMPOUNDS, COOCCURRENCES], outputs=[PHRASE_COMPOUNDS, MERGES, SUGGESTIONS])
def cut_phrases(
    database: Database,
    phrases: Relation,
    compounds: Relation,
    cooccurrences: Relation,
    settings: CompoundSettings,
    lexicon: Lexicon | None,
) -> StepResult:
    """Cut each unknown phrase down to the compound or the product in it."""
    lines_by_phrase = dict(phrases.select("phrase, lines").fetchall())
    pmi = dict(compounds.select("pair, pmi").fetchall())
    cutter = CompoundCutter(pmi, lines_by_phrase, settings, lexicon)
    unknown = phrases.filter("NOT known").select("phrase").order("phrase").fetchall()
    evidence = Evidence.read(cooccurrences) if settings.enabled else Evidence()
    cuts = {
        Name(phrase, known=False, lines=lines_by_phrase[phrase]): match
        for (phrase,) in unknown
        if (match := cutter.cut(phrase) or best_target(phrase, _parts(phrase, evidence, lexicon), lexicon))
    }
    sure = ({"phrase": name.text, "compound": cut.name} for name, cut in cuts.items() if cut.is_sure)
    tables = sort_merges("compounds", (cut for cut in cuts.items() if cut[0].text != cut[1].name))
    facts = {"merged": len(tables[MERGES]), "suggested": len(tables[SUGGESTIONS])}
    return StepResult({PHRASE_COMPOUNDS: PHRASE_COMPOUNDS.from_rows(sure), **tables}, facts)


def _parts(phrase: str, evidence: Evidence, lexicon: Lexicon | None) -> Iterator[MergeTarget]:
    """Yield the product that is the first or the last part of a compound, if cooks use the two alike."""
    key = fold(phrase)

    def is_part(product: str) -> bool:
        return " " not in phrase and (key.startswith(fold(product)) or key.endswith(fold(product)))

    for target in evidence.best_product(phrase, is_part, SIMILAR_WORDS, "a part of the compound"):
        # Cooks also list a lemon and write of its juice.
        product = lexicon and lexicon.find(target.name)
        is_of_fruit = product and product.category == "fruit" and key.startswith(fold(target.name))
        yield replace(target, is_sure=False) if is_of_fruit else target


# The co-occurrences are counted here, since this is the first stage to need them.
STAGE = Stage(
    "compounds",
    steps=(find_compounds, index_nouns, count_cooccurrences, cut_phrases),
    affects=Aspect.PHRASES,
    describe=describe_merges,
    libraries=("nltk",),
    guesses=(Guess(2),),
)
