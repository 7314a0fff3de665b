"""Cuts instructions into steps, and leaves out their headings, numbers, tips and closing remarks."""

import re
from collections.abc import Iterator

from rezeptwerk.cleaning.text.sentences import COOKING_VERB, split_sentences

# A longer paragraph is split, into steps of about the usual length.
MAX_STEP_CHARS, USUAL_STEP_CHARS, MIN_STEP_CHARS = 350, 220, 60
MAX_HEADING_WORDS = 8
# After this share of a text, a heading such as `Tipps:` starts its closing notes.
CLOSING_SHARE = 0.6

_WORD = re.compile(r"[^\W\d_]{2}")
_NUMBERING = re.compile(
    r"(?:Schritt \d\d?[.:)]?|\d\d?\. Schritt:?|\d\d?(?:\.?\)|\.(?= [A-ZÄÖÜ\d½¼])(?! Tag))|-+) |"
    r"\d\d?\.(?=[A-ZÄÖÜ][a-z])"
)
_BARE_HEADING = re.compile(
    r"(?:(?:Für|Zubereitung) (?:d(?:ie|en|as|er|es) )?)?[A-ZÄÖÜ][\w-]+|\d\d?\. (?:Tag|Schritt)|"
    r"(?:Tag|Schritt) \d\d?"
)
_NOTE_WORDS = (
    r"\w*-?tipp?s?|anmerkung(?:en)?|anm\.|bemerkung(?:en)?|hinweise?|info(?:s|rmation(?:en)?)?|"
    r"p\.? ?s\.?|notiz|"
    r"anh[aä]nge?|\w*variante?n?|variation(?:en)?|abwandlung(?:en)?|alternativen?|übrigens|\w*empfehlung|"
    r"aufbewahrung|(?:arbeits|zubereitungs|vorbereitungs)zeit|"
    r"(?:für die zubereitung )?benötigte \w*utensilien|"
    r"\w*vorschlag|beilagen?|nährwert\w*|haltbarkeit|quelle|wissenswertes|hintergrund|fazit"
)
_NOTE_LABEL = re.compile(
    rf"\W*(?:(?:noch|ein|eine|mein|meine|unser|als|und|hier|\w+e[rs]?) ){{0,3}}(?P<word>{_NOTE_WORDS})"
    r"(?: \d\.?| (?:zu[mr]?|für|vo[nm]|de[rs]|am|mit|ohne)\b[^:.]{1,35})?(?: ?[:!]| -|\W*$)",
    re.IGNORECASE,
)
_MAY_HOLD_NOTE = re.compile(r": |Tip|TIP")
# These also head a part of the method, as in "Variante 1" and "Beilage".
_MAY_BE_METHOD = re.compile(r"varia|alternativ|beilage|vorschlag", re.IGNORECASE)
_FINISHED = re.compile(r"\b(?:servieren|anrichten|genießen|reichen|fertig)\W*$", re.IGNORECASE)
# Remarks on side dishes, yield, taste and keeping, which tell the cook to do nothing.
_REMARK = re.compile(
    r"\W*(?:(?:dazu|hierzu|als beilage) (?:\w+ )?(?:pa(?:ss|ß)|schmeck|gibt|gab|eigne|empf|essen|"
    r"esse |i(?:ss|ß)t|"
    r"reiche ich|serviere ich)|(?:er|sie|es|das|dies|d\w+ \w+) (?:schmeck(?:t|en) (?!man)|pa(?:ss|"
    r"ß)(?:t|en)|eigne|"
    r"ergibt|ergeben|reich(?:t|en) (?:\w+ )*für|hält sich|halten sich|l(?:ässt|"
    r"assen) sich (?:\w+ )?(?:gut|prima))|"
    r"(?:schmeck(?:t|en)|pa(?:ss|ß)(?:t|en)|eignet|ergibt|reicht für|hält sich|haltbar)\b|"
    r"(?:am besten|sehr gut|gut|besonders gut|auch) (?:\w+ )?(?:schmeck|pa(?:ss|ß)|eigne)|"
    r"(?:(?:sehr|auch|super|total|einfach) )*(?:lecker|köstlich|ideal|perfekt)\b|"
    r"(?:arbeits|zubereitungs|vorbereitungs)zeit\b|pro (?:portion|stück|"
    r"person)\W+(?:ca\W+)?\d+ ?(?:g [EFK]|k))|"
    r".{0,60}(?:\d ?(?:kcal|kalorien)\b|\bkalorienangabe)|(?:kcal|kalorien|eiweiß|fett|kohlenhydrate): ?\d",
    re.IGNORECASE,
)
# A remark with one of these still has something that a cook must do or know.
_NEEDED = re.compile(
    r"\d ?(?:°|grad|min)|\b(?:wenn|sobald|bis|dann|danach|vorher|dafür)\b(?! \d)", re.IGNORECASE
)
_INFINITIVE = re.compile(
    r"\b(?!de[nr]|eine|gegen|oben|unten)[a-zäöüß]{3,}(?:en|ern|eln)(?:\W*$| und | oder )"
)
_COMMENT = re.compile(
    r"\b(?:ist|sind|war|hat|haben|kann|können|könnt|darf|mag|ich|wir|mir|uns|meine?[nmr]?|schmeck(?:t|te)|"
    r"(?<!ab)schmecken|pa(?:ss|ß)(?:t|en)|eigne[nt]|ergibt|ergeben|reicht|erhält|bekommt|hält|lässt sich|"
    r"lassen sich|gibt es|lecker\w*|perfekt\w*|ideal\w*|mitbringsel|geschenk\w*|halten sich)\b|"
    r"^(?:Ein \w+e[rs] |Als (?:Vorspeise|Haupt|Beilage)|Dazu (?!komm|w[ie]rd|gibt man))",
    re.IGNORECASE,
)
_OTHER_ORDER = re.compile(
    r"\d|^(?!In [A-Z]|Traditionell).*\b(?:wird|werden|man|komm(?:t|en)|dazu|darauf|darüber|drauf|"
    r"drüber|rein|hinein|gibt(?! es))\b|"
    r"^[A-ZÄÖÜ]\w+[et] (?:den|die|das|alles?|sie|es|ihn)\b"
)
_OUTER_INFINITIVE = re.compile(r"^\w+n(?=[;,.!])|\b[a-zäöüß]+n(?=\W*$)")
_PASSIVE = re.compile(r"\b(?:wird|werden) [^,]* \w*ge\w{3,}(?<!gessen)(?<!gereicht)\W*$")
_MODAL = re.compile(
    r"\b(?:kann|k[öo]nn\w+|lässt|lassen sich|darf|mag|möchte|würde|zu \w+n\W*$|ich|wir|schmeck(?:t|en)|"
    r"traditionell|original)\b",
    re.IGNORECASE,
)
_INTRODUCTION = re.compile(r"Rezept|[tT]raditionell|stammt|Spezialität|Nationalgericht")
_FIRST_PERSON = re.compile(r"\we ich\b|\bIch \w+e\b")
_ASIDE = re.compile(r" ?\([^()]*\)")
_ADVICE = re.compile(r"\W*(?:Wer|Wem|Statt|Anstatt|Anstelle|Alternativ|Natürlich|Man kann|Ich|Wir)\b")
# A step with one of these belongs to the method, whatever its grammar.
_SEQUENCE = re.compile(
    r"\d ?(?:°|grad|min|sek|st(?:un)?d)|(?:^|[.!] )(?:dann|danach|nun|jetzt|anschließend|zum schluss|zuletzt|"
    r"nach de[mr]|"
    r"vor dem|am ende|in der zwischenzeit|sobald|achtung|wichtig|vorsicht)\b|\b(?:fertig|"
    r"gar),? (?:ist|sind|wenn|sobald)\b|"
    r"\b(?:muss|müssen|sollten?)\b|(?:t\W? man|wird|werden) (?:dann|nun|jetzt)\b",
    re.IGNORECASE,
)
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


def list_steps(text: str) -> list[str]:
    """Return the steps of a cleaned text. If it has only headings or notes, its lines are the steps."""
    lines = [line for line in text.split("\n") if _WORD.search(line)]
    paragraphs = [paragraph for paragraph in _method(lines) if not _is_remark(paragraph)]
    if paragraphs:
        sentences = split_sentences(paragraphs[-1])
        while len(sentences) > 1 and _is_remark(sentences[-1]):
            sentences.pop()
        paragraphs[-1] = " ".join(sentences)
    steps = [_unnumbered(step) for paragraph in paragraphs or lines for step in _split(paragraph)]
    return _without_comments([step for step in steps if _WORD.search(step)])


def _without_comments(steps: list[str]) -> list[str]:
    """Remove an introduction and, unless the text is told as a story, its closing comments."""
    if len(steps) > 1 and _INTRODUCTION.search(steps[0]) and _is_comment(steps[0]):
        steps = steps[1:]
    end = len(steps)
    while end > 1 and _is_comment(steps[end - 1]):
        end -= 1
    if end == len(steps):
        return steps
    orders = sum(_gives_order(step) and not _FIRST_PERSON.search(step) for step in steps[:end])
    return steps[:end] if 2 * orders > end else steps


def _is_comment(step: str) -> bool:
    if _gives_order(step) or _SEQUENCE.search(step):
        return False
    has_verb = any(word.islower() and COOKING_VERB.search(word) for word in step.split())
    return bool(_COMMENT.search(step)) or not (has_verb or _OTHER_ORDER.search(step))


def _gives_order(step: str) -> bool:
    sentences = (_ASIDE.sub("", sentence) for sentence in split_sentences(step))
    return any(_is_order(sentence) for sentence in sentences if not _ADVICE.match(sentence))


def _is_order(sentence: str) -> bool:
    """Recognise an order in the infinitive or the passive: `Teig kneten`, `Der Teig wird geknetet`."""
    if not _MODAL.search(sentence) and (
        _PASSIVE.search(sentence) or any(map(COOKING_VERB.search, _OUTER_INFINITIVE.findall(sentence)))
    ):
        return True
    clauses = re.split(r"[,;(] ?| - ", sentence)
    return any(_INFINITIVE.search(clause) and not _COMMENT.search(clause) for clause in clauses)


def _method(lines: list[str]) -> Iterator[str]:
    """Yield the lines without headings, and without what a label such as `Tipp:` introduces."""
    length, done, last = sum(map(len, lines)), 0, ""
    skipped = 0.0  # It counts the further lines that belong to a note.
    for at, line in enumerate(lines):
        is_finished = bool(_FINISHED.search(last[-20:]))
        until_closing = CLOSING_SHARE * length - done
        done += len(line)
        if label := _note_label(line, is_finished or until_closing <= 0):
            has_text = bool(_WORD.search(line, label.end()))
            is_plural = label["word"].lower().endswith(("ps", "en", "se", "ge"))
            is_rest = is_finished or (until_closing <= 0 and (is_plural or not has_text))
            skipped = float("inf") if is_rest else 0 if has_text else 1
        elif at + 1 < len(lines) and _is_heading(line):
            skipped = 0 if not line.endswith(":") or len(line.split()) <= 3 else skipped
        elif skipped and (is_finished or not _NEW_ACTION.match(line)):
            skipped -= 1
        else:
            skipped, last = 0, line
            if _MAY_HOLD_NOTE.search(line):
                last = _without_notes(line, until_closing if at + 1 == len(lines) else len(line))
            yield last


def _note_label(text: str, is_closing: bool) -> re.Match[str] | None:
    label = (
        _NOTE_LABEL.match(text) if len(text) < 60 or ":" in text[:80] or "ip" in text[:25].lower() else None
    )
    return label if label and (is_closing or not _MAY_BE_METHOD.search(label["word"])) else None


def _without_notes(line: str, until_closing: float) -> str:
    """Remove a labelled sentence from a paragraph, and near the text's end all that follows it."""
    kept: list[str] = []
    for sentence in split_sentences(line):
        is_closing = bool(kept) and (bool(_FINISHED.search(kept[-1])) or sum(map(len, kept)) >= until_closing)
        if not kept or not _note_label(sentence, is_closing):
            kept.append(sentence)
        elif is_closing:
            break
    return " ".join(kept)


def _is_heading(line: str) -> bool:
    if line[-1] != ":":
        return len(line) < 40 and bool(_BARE_HEADING.fullmatch(line))
    words = line.split()
    return len(words) <= MAX_HEADING_WORDS and not (len(words) > 3 and COOKING_VERB.search(words[-1]))


def _is_remark(paragraph: str) -> bool:
    """Return whether a paragraph starts as a remark, and none of its sentences is an instruction."""
    if not _REMARK.match(paragraph):
        return False
    first, *others = split_sentences(paragraph)
    return not any(map(_gives_order, others)) and not _NEEDED.search(first)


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
