"""The nouns stage: takes the names out of a phrase by their part of speech."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pyarrow as pa

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon
from rezeptwerk.cleaning.ingredients.tables import MENTIONS
from rezeptwerk.cleaning.names.evidence import Evidence
from rezeptwerk.cleaning.names.merging import MergeTarget, best_target, choose_sources, may_shorten, merge_row
from rezeptwerk.cleaning.names.tables import (
    COOCCURRENCES,
    NAMES_AFTER_NOUNS,
    PHRASE_COMPOUNDS,
    TAGGED,
    UNKNOWN_PHRASES,
)
from rezeptwerk.cleaning.text.tables import LATEST
from rezeptwerk.common.messages import counted
from rezeptwerk.schemas.settings.data import NounSettings
from rezeptwerk.schemas.stage import Aspect, Facts, Guess, Stage, StepResult, map_step, reduce_step
from rezeptwerk.schemas.tables import (
    MERGES,
    PHRASES,
    REFERENCE_NOUNS,
    REJECTS,
)

if TYPE_CHECKING:
    from spacy.language import Language

NOUN_TAGS = frozenset({"NOUN", "PROPN"})
# Parts of speech that never make a food another food, as an adjective or a second noun may.
FILLER_TAGS = frozenset(
    {"ADP", "ADV", "AUX", "CCONJ", "DET", "NUM", "PART", "PRON", "PUNCT", "SCONJ", "VERB"}
)
UNCHECKED_NOUNS = 2
MIN_USES, MIN_SHARE_OF_USES = 3, 0.2


@dataclass(frozen=True)
class TaggedPhrase:
    phrase: str
    words: list[str]
    tags: list[str]

    @property
    def nouns(self) -> list[str]:
        tagged = zip(self.words, self.tags, strict=True)
        return list(dict.fromkeys(word for word, tag in tagged if tag in NOUN_TAGS and word[0].isalpha()))


@dataclass(frozen=True)
class NounPicker:
    reference: Collection[str]
    settings: NounSettings
    lexicon: Lexicon | None
    evidence: Evidence = field(default_factory=Evidence)

    def needs_tags(self, phrase: str) -> bool:
        if not self.settings.enabled or not self.settings.guarded:
            return self.settings.enabled
        if self.lexicon:  # the parser has dropped the filler words already
            return any(self._one_word_names(phrase, phrase.split()[1:]))
        return " " in phrase and bool(self.reference)

    def pick(self, tagged: TaggedPhrase) -> list[MergeTarget]:
        nouns = tagged.nouns
        if self.settings.guarded and self.lexicon:
            found = best_target(tagged.phrase, self._one_word_names(tagged.phrase, nouns), self.lexicon)
            return [found or MergeTarget(tagged.phrase, "")]
        if self.settings.guarded:
            is_safe = len(nouns) == 1 and self._stands_for_phrase(nouns[0], tagged)
            return [
                MergeTarget(nouns[0], "the only noun, among filler words")
                if is_safe
                else MergeTarget(tagged.phrase, "")
            ]
        if len(nouns) > UNCHECKED_NOUNS:
            return [
                MergeTarget(noun, "a noun of the reference set") for noun in nouns if noun in self.reference
            ]
        return [MergeTarget(noun, "a noun") for noun in nouns]

    def _one_word_names(self, phrase: str, nouns: list[str]) -> Iterator[MergeTarget]:
        """Yield the one-word names that instructions use for it: `Räucherlachs` for `geräucherter Lachs`."""
        for counts in self.evidence.of(phrase).values():
            is_kind = any(counts.product.endswith(noun.lower()) for noun in nouns)
            is_used = counts.forward >= max(MIN_USES, MIN_SHARE_OF_USES * counts.unsaid)
            if (
                is_kind
                and is_used
                and counts.is_exclusive
                and may_shorten(phrase, counts.product, self.lexicon)
            ):
                yield counts.target("a kind of its noun", is_sure=True)

    def _stands_for_phrase(self, noun: str, tagged: TaggedPhrase) -> bool:
        # The tagger takes many foods for verbs; a capital letter gives those away.
        others = [(word, tag) for word, tag in zip(tagged.words, tagged.tags, strict=True) if word != noun]
        return noun in self.reference and all(
            tag in FILLER_TAGS and not word[0].isupper() for word, tag in others
        )


def tag(phrases: Iterable[str], tagger: "Language") -> Iterator[TaggedPhrase]:
    for document in tagger.pipe(phrases, batch_size=256):
        yield TaggedPhrase(document.text, [t.text for t in document], [t.pos_ for t in document])


@reduce_step(inputs=[MENTIONS, COOCCURRENCES], outputs=[UNKNOWN_PHRASES])
def list_unknown_phrases(
    database: Database,
    mentions: Relation,
    cooccurrences: Relation,
    settings: NounSettings,
    lexicon: Lexicon | None,
) -> StepResult:
    """List the phrases to tag. Guarded there is mostly none, and then the tagger is never loaded."""
    phrases = database.query(
        """
        SELECT phrase, min(part) AS part FROM mentions
        WHERE NOT known AND $enabled AND contains(phrase, $separator) GROUP BY phrase
        """,
        mentions=mentions,
        enabled=settings.enabled,
        # Guarded, a single word stays as it is.
        separator=" " if settings.guarded else "",
    )
    if settings.guarded and lexicon:
        picker = NounPicker((), settings, lexicon, Evidence.read(cooccurrences))
        rows = phrases.to_arrow_table().to_pylist()
        wanted = UNKNOWN_PHRASES.from_rows(row for row in rows if picker.needs_tags(row["phrase"]))
        phrases = database.query("FROM wanted", wanted=wanted)
    return StepResult({UNKNOWN_PHRASES: phrases})


@map_step(UNKNOWN_PHRASES, outputs=[TAGGED])
def tag_phrases(unknown_phrases: pa.Table, tagger: "Language") -> StepResult:
    """Tag each word of the phrases with its part of speech."""
    phrases = unknown_phrases["phrase"].to_pylist()
    return StepResult({TAGGED: TAGGED.from_rows(map(vars, tag(phrases, tagger)))})


@reduce_step(
    inputs=[LATEST, REJECTS, MENTIONS, PHRASES, PHRASE_COMPOUNDS, TAGGED, COOCCURRENCES],
    outputs=[NAMES_AFTER_NOUNS, MERGES, REFERENCE_NOUNS],
)
def pick_nouns(
    database: Database,
    latest: Relation,
    rejects: Relation,
    mentions: Relation,
    phrases: Relation,
    phrase_compounds: Relation,
    tagged: Relation,
    cooccurrences: Relation,
    settings: NounSettings,
    lexicon: Lexicon | None,
) -> StepResult:
    """Give each phrase its names: its compound, its nouns, or the phrase itself."""
    by_phrase = {row[0]: TaggedPhrase(*row) for row in tagged.fetchall()}
    accepted = database.accepted(latest, rejects)
    recipes, learnt_from = choose_sources(accepted, settings.sources, settings.min_recipes)
    line_counts = database.query(
        """
        SELECT phrase, count(*)
        FROM mentions SEMI JOIN recipes USING (revision) ANTI JOIN phrase_compounds USING (phrase)
        WHERE phrase IS NOT NULL GROUP BY phrase
        """,
        mentions=mentions,
        recipes=recipes,
        phrase_compounds=phrase_compounds,
    )
    reference = _reference_nouns(line_counts, by_phrase, settings.reference_size) if settings.enabled else []
    picker = NounPicker(frozenset(reference), settings, lexicon, Evidence.read(cooccurrences))
    rows = (
        phrases.join(phrase_compounds, "phrase", "left")
        .select("phrase, known, lines, compound")
        .order("phrase")
        .fetchall()
    )
    known_names = {phrase for phrase, known, *_ in rows if known}
    naming, merges = [], []
    for phrase, known, lines, compound in rows:
        if known or compound or not picker.needs_tags(phrase):
            names = [compound or phrase]
        else:
            matches = picker.pick(by_phrase[phrase])
            merges += [merge_row("nouns", phrase, match, lines) for match in matches if match.name != phrase]
            names = [match.name for match in matches]
        naming += [
            {
                "phrase": phrase,
                "position": position,
                "name": name,
                "known": name in known_names,
                "lines": lines,
            }
            for position, name in enumerate(names)
        ]
    tables = {
        NAMES_AFTER_NOUNS: NAMES_AFTER_NOUNS.from_rows(naming),
        MERGES: MERGES.from_rows(merges),
        REFERENCE_NOUNS: REFERENCE_NOUNS.from_rows({"noun": noun} for noun in sorted(reference)),
    }
    facts = {
        "shortened": len({row["from_name"] for row in merges}),
        "names": len({row["name"] for row in naming}),
        "learnt_from": learnt_from,
    }
    return StepResult(tables, facts)


def _reference_nouns(line_counts: Relation, tagged: Mapping[str, TaggedPhrase], size: int) -> list[str]:
    """Return the nouns that are most often the only noun of a line."""
    counts: Counter[str] = Counter()
    for phrase, lines in line_counts.fetchall():
        nouns = tagged[phrase].nouns if phrase in tagged else phrase.split()
        if len(nouns) == 1:
            counts[nouns[0]] += lines
    return sorted(counts, key=lambda noun: (-counts[noun], noun))[:size]


def _describe(facts: Facts) -> str:
    shortened = facts["shortened"]
    return f"reduced {counted(shortened, 'phrase')} to their nouns" if shortened else "changed no name"


STAGE = Stage(
    "nouns",
    steps=(list_unknown_phrases, tag_phrases, pick_nouns),
    affects=Aspect.PHRASES,
    describe=_describe,
    libraries=("spacy", "thinc"),
    guesses=(Guess(1),),
)
