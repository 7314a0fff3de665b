"""Applies the rules to a column of texts, and records what each rule changed."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Levenshtein

from rezeptwerk.cleaning.text import authors, contacts, layout, nutrition, pointers, symbols, titles, wishes
from rezeptwerk.cleaning.text.sentences import MAX_CHARS, split_sentences
from rezeptwerk.cleaning.text.stated import NUTRITION_CUE
from rezeptwerk.cleaning.text.symbols import decode, single_spaced
from rezeptwerk.schemas.settings.data import TextSettings

MASK = "[name]"


@dataclass(frozen=True)
class Rule:
    name: str
    """Also its switch in the settings."""
    apply: Callable[[str], str]
    cue: str = ""
    """An RE2 pattern, in any case. A text without it is passed over, which is many times faster."""


class Edit(NamedTuple):
    rule: str
    before: str
    after: str


class EditedText(NamedTuple):
    text: str
    edits: list[Edit]


# Contacts and names go first, so that no later edit shows one.
TITLE_RULES = (
    Rule("contacts", contacts.remove_masks, r"\[contact\]"),
    Rule("authors", authors.remove_names_from_title),
    Rule("title_hyphens", titles.close_up_hyphens, "[-–] | -"),
)
INSTRUCTION_RULES = (
    Rule("contacts", contacts.remove_masked_sentences, r"\[contact\]"),
    Rule("authors", authors.remove_names, authors.CUE),
    Rule("glued_sentences", layout.part_glued_sentences, r"[.!?](?-i:[A-ZÄÖÜ][a-zäöüß])"),
    Rule("line_breaks", layout.join_broken_lines, r"[\pL\d,)]\n"),
    Rule("pointers", pointers.remove_pointers, pointers.CUE),
    Rule("nutrition", nutrition.remove_nutrition, NUTRITION_CUE),
    Rule("wishes", wishes.remove_wishes, wishes.CUE),
)


def edit_titles(texts: Sequence[str], settings: TextSettings) -> list[EditedText]:
    return _edit(texts, lambda title: " ".join(title.split()), TITLE_RULES, settings)


def edit_instructions(texts: Sequence[str], settings: TextSettings) -> list[EditedText]:
    return _edit(texts, single_spaced, INSTRUCTION_RULES, settings)


def _edit(
    raw: Sequence[str], spaced: Callable[[str], str], rules: Sequence[Rule], settings: TextSettings
) -> list[EditedText]:
    decoded = list(map(decode, raw))
    if settings.contacts:
        # Before any rule, since an edit quotes the sentences that it changes.
        decoded = contacts.mask_texts(decoded)
    texts = list(map(spaced, decoded))
    column = pa.array(texts, pa.large_string())
    edits: list[list[Edit]] = [[] for _ in texts]

    def cued(name: str, cue: str) -> list[int]:
        if not getattr(settings, name):
            return []
        return list(pc.indices_nonzero(pc.match_substring_regex(column, cue, ignore_case=True)).to_pylist())

    def change(row: int, rule: str, text: str) -> None:
        if text != texts[row]:
            edits[row] += _changes(rule, texts[row], text)
            texts[row] = decoded[row] = text

    for rule in rules:
        for row in cued(rule.name, rule.cue):
            if len(texts[row]) <= MAX_CHARS:
                change(row, rule.name, rule.apply(texts[row]))
    # Last, since the others need the links. It sees the raw spacing, as `clean_text` does.
    for row in cued("symbols", symbols.CUE):
        change(row, "symbols", spaced(symbols.remove_symbols(decoded[row], keep_signs=settings.keep_signs)))
    return list(map(EditedText, texts, edits))


def _changes(rule: str, old: str, new: str) -> Iterator[Edit]:
    """Yield an edit for each run of sentences that differ."""
    before, after = _sentences(old), _sentences(new)
    bare = ([sentence.rstrip() for sentence in side] for side in (before, after))
    start, new_start = 0, 0
    for same in Levenshtein.opcodes(*bare).as_matching_blocks():
        was, now = "".join(before[start : same.a]).rstrip(), "".join(after[new_start : same.b]).rstrip()
        if was != now:
            yield Edit(rule, _masked(was, now) if rule == "authors" else was, now)
        start, new_start = same.a + same.size, same.b + same.size


def _sentences(text: str) -> list[str]:
    """Return the sentences, each with the space or line break after it."""
    return [
        sentence + (" " if number < len(sentences) else "\n")
        for sentences in map(split_sentences, text.split("\n"))
        for number, sentence in enumerate(sentences, start=1)
    ]


def _masked(before: str, after: str) -> str:
    """Mask the removed words, so that `edits` does not publish the names that `recipes` leaves out."""
    staying = set(re.findall(r"\w+", after.lower()))
    masked = re.sub(r"\w+", lambda word: word[0] if word[0].lower() in staying else "\0", before)
    return re.sub(r"\0(?:\W*\0)*", MASK, masked)
