"""Cuts instructions into steps, and leaves out their headings, numbers, tips and closing remarks."""

import re
from collections.abc import Iterator, Sequence

from rezeptwerk.cleaning.text.grammar import is_plain_order
from rezeptwerk.cleaning.text.remarks import without_remarks
from rezeptwerk.cleaning.text.sentences import COOKING_VERB, split_sentences

# A longer paragraph is split, into steps of about the usual length.
MAX_STEP_CHARS, USUAL_STEP_CHARS, MIN_STEP_CHARS = 350, 220, 60
MAX_HEADING_WORDS = 8
# After this share of a text, a heading such as `Tipps:` starts its closing notes.
CLOSING_SHARE = 0.6
# After a single `Tipp:`, more lines than these go on with the method.
MAX_NOTE_LINES = 5

_WORD = re.compile(r"[^\W\d_]{2}")
_NUMBERING = re.compile(
    r"(?:Schritt \d\d?[.:)]?|\d\d?\. Schritt:?|\d\d?(?:\.?\)|\.(?= [A-ZÄÖÜ\d½¼])(?! Tag))|-+) |"
    r"\d\d?\.(?=[A-ZÄÖÜ][a-z])"
)
_BARE_HEADING = re.compile(
    r"(?:(?:Für|Zubereitung) (?:d(?:ie|en|as|er|es) )?)?[A-ZÄÖÜ][\w-]+(?: (?:und )?[A-ZÄÖÜ][\w-]+(?<!en))?|"
    r"\d\d?\. (?:Tag|Schritt)|"
    r"(?:Tag|Schritt) \d\d?"
)
_LIST_ITEM = re.compile(
    r"[\d½¼¾](?:[\d/.,-]*\d)? ?(?!Min|St[du]|Sek|Grad|Tag)[^\W\d](?:[^.!]|\. (?=[a-z])){0,60}(?<!:)"
)
_NOTE_WORDS = (
    r"\w*-?tipp?s?|anmerkung(?:en)?|anm\.|bemerkung(?:en)?|hinweise?|info(?:s|rmation(?:en)?)?|"
    r"p\.? ?s\.?|notiz|"
    r"anh[aä]nge?|\w*variante?n?|variation(?:en)?|abwandlung(?:en)?|alternativen?|übrigens|\w*empfehlung|"
    r"aufbewahrung|(?:arbeits|(?:vor- und )?zubereitungs|vorbereitungs)(?:zeit|dauer)|dauer|note|"
    r"lässt sich vorbereiten|vorbereit(?:ung|en)(?=: (?:ca\. )?\d+ Min\w*\W*(?:\w+:|$))|"
    r"(?:für die zubereitung )?benötigte \w*utensilien|"
    r"\w*vorschlag|beilagen?|nährwert\w*|haltbarkeit|quelle|wissenswertes|hintergrund|fazit"
)
_NOTE_LABEL = re.compile(
    rf"\W*(?:(?:noch|ein|eine|mein|meine|unser|als|und|hier|\w+e[rs]?) ){{0,3}}(?P<word>{_NOTE_WORDS})"
    r"(?: \d\.?| (?:und|&) \w+| (?:noch )?(?:zu[mr]?|fürs?|als|vo[nm]|de[rs]|am|mit|ohne)\b[^:.]{1,50})?"
    r"(?: ?[:!]| -|\W*$)",
    re.IGNORECASE,
)
# These also head a part of the method, as in "Variante 1" and "Beilage".
_MAY_BE_METHOD = re.compile(r"varia|alternativ|beilage|vorschlag", re.IGNORECASE)
_FINISHED = re.compile(r"\b(?:servieren|anrichten|genießen|reichen|fertig)\W*$", re.IGNORECASE)
_NEW_ACTION = re.compile(
    r"\d\d?[.)] |Für d|In der Zwischenzeit|Inzwischen|Währenddessen|Derweil|Nun|Jetzt|Danach|Anschließend|"
    r"Zum Schluss|Zuletzt|Als [Nn]ächstes|Am nächsten|Nach de|Den (?:Back)?[oO]fen|In eine[mr]|"
    r"Vor dem Servieren"
)
# A sentence that starts like this leans on the one before it.
_CONTINUATION = re.compile(
    r"\(|(?:Dabei|Dadurch|Damit|Dazu|Darin|Darauf|Dies\w*|Das (?:ist|geht|dauert|macht|gibt|kann)|"
    r"Er|Sie|Es|So|"
    r"Sonst|Ansonsten|Oder|Aber|Und|Achtung|Vorsicht|Wer|Evtl|Eventuell|Ggf|Alternativ|Nicht)\b"
)
_LOWER_CASE_BREAK = re.compile(r"(?<=[a-zäöüß]en[.!]) |(?<=;) |(?<=\.\.\.) ")


def list_steps(text: str, ingredients: Sequence[str] = ()) -> list[str]:
    """Return the steps of a cleaned text. If it has only headings or notes, its lines are the steps."""
    lines = [line for line in text.replace("Optional:\n", "Optional: ").split("\n") if _WORD.search(line)]
    steps = [
        _unnumbered(step) for paragraph in _with_lists(_method(lines)) or lines for step in _split(paragraph)
    ]
    return without_remarks([step for step in steps if _WORD.search(step)], ingredients)


def _method(lines: list[str]) -> Iterator[str]:
    """Yield the lines without headings, and without what a label such as `Tipp:` introduces."""
    length, done, last = sum(map(len, lines)), 0, ""
    skipped = 0.0  # It counts the further lines that belong to a note.
    for at, line in enumerate(lines):
        until_closing = CLOSING_SHARE * length - done
        done += len(line)
        label = _note_label(line)
        is_finished = bool((label or skipped) and _FINISHED.search(last[-20:]))
        if label and _starts_note(label, is_finished or until_closing <= 0):
            has_text = bool(_WORD.search(line, label.end()))
            is_plural = label["word"].lower().endswith(("ps", "en", "se", "ge"))
            is_rest = is_finished or (
                until_closing <= 0 and (is_plural or (not has_text and len(lines) - at <= MAX_NOTE_LINES))
            )
            skipped = float("inf") if is_rest else 0 if has_text else 1
        elif at + 1 < len(lines) and _is_heading(line):
            skipped = 0 if not line.endswith(":") or len(line.split()) <= 3 else skipped
        elif skipped and (is_finished or not _NEW_ACTION.match(line)):
            skipped -= 1
        else:
            skipped, last = 0, line
            if ": " in line or "Tip" in line or "TIP" in line:
                last = _without_notes(line, until_closing if at + 1 == len(lines) else len(line))
            yield last


def _with_lists(lines: Iterator[str]) -> list[str]:
    """Join the items of a list such as `200 g Mehl` to each other, and to the line that announces them."""
    paragraphs: list[str] = []
    follows_item = False
    for line in lines:
        is_item = bool(_LIST_ITEM.fullmatch(line)) and not is_plain_order(line)
        if is_item and paragraphs and (follows_item or paragraphs[-1].endswith(":")):
            paragraphs[-1] = f"{paragraphs[-1].rstrip(',')}{',' * follows_item} {line}"
        else:
            paragraphs.append(line)
        follows_item = is_item
    return paragraphs


def _note_label(text: str) -> re.Match[str] | None:
    start = text[:80]
    is_label_like = ":" in start or "! " in start or " - " in start[:40] or start.count(" ") < 5
    return _NOTE_LABEL.match(text) if is_label_like else None


def _starts_note(label: re.Match[str] | None, is_closing: bool) -> bool:
    return bool(label and (is_closing or not _MAY_BE_METHOD.search(label["word"])))


def _without_notes(line: str, until_closing: float) -> str:
    """Remove a labelled sentence from a paragraph, and near the text's end all that follows it."""
    kept: list[str] = []
    for sentence in split_sentences(line):
        is_closing = bool(kept) and (bool(_FINISHED.search(kept[-1])) or sum(map(len, kept)) >= until_closing)
        if not kept or not _starts_note(_note_label(sentence), is_closing):
            kept.append(sentence)
        elif is_closing:
            break
    return " ".join(kept)


def _is_heading(line: str) -> bool:
    if line[-1] != ":":
        return len(line) < 40 and bool(_BARE_HEADING.fullmatch(line))
    words = re.sub(r" \([^()]*\)", "", line).split()
    return len(words) <= MAX_HEADING_WORDS and not (len(words) > 3 and COOKING_VERB.search(words[-1]))


def _split(paragraph: str) -> list[str]:
    if len(paragraph) <= MAX_STEP_CHARS:
        return [paragraph]
    sentences = [
        piece
        for sentence in split_sentences(paragraph)
        for piece in (_LOWER_CASE_BREAK.split(sentence) if len(sentence) > MAX_STEP_CHARS else [sentence])
    ]
    steps, left = sentences[:1], len(paragraph) - len(sentences[0])
    for sentence in sentences[1:]:
        if _starts_step(sentence, len(steps[-1]), left):
            steps.append(sentence)
        else:
            steps[-1] += f" {sentence}"
        left -= len(sentence) + 1
    return steps


def _starts_step(sentence: str, length: int, left: int) -> bool:
    """Decide from the length of the step so far, and of what is left of the paragraph."""
    joined = length + len(sentence)
    if _NUMBERING.match(sentence) or joined > MAX_STEP_CHARS + USUAL_STEP_CHARS // 2:
        return True
    if length < MIN_STEP_CHARS or left < MIN_STEP_CHARS or _CONTINUATION.match(sentence):
        return False
    return length >= USUAL_STEP_CHARS or joined > MAX_STEP_CHARS or bool(_NEW_ACTION.match(sentence))


def _unnumbered(step: str) -> str:
    return step[found.end() :] if (found := _NUMBERING.match(step)) else step
