"""Finds where a page shows its steps, and where they end."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, takewhile

from rezeptwerk.crawlers.extraction.fields.steps import NUMBERING, is_step
from rezeptwerk.crawlers.extraction.fields.text import words
from rezeptwerk.crawlers.extraction.shown.layout import Line

MAX_LINES = 150
STEPS_HEADING = re.compile(
    r"(?:.{1,80}(?: [–—|-]|:) )?(?:Die )?(?:Zubereitung(?:sschritte)?|(?:Koch|Back)?anleitung|Arbeitsschritte"
    r"|Préparation|Instructions|Directions|Steps|Schritt für Schritt"
    r"|(?:Und )?so (?:geht|wird|gelingt|funktioniert)\W?e?s(?: gemacht)?)(?:[ :!].{0,60})?",
    re.I,
)
_TIP = re.compile(r"(?:\w+[ -])?(?:Tipps?|Hinweise?|Notizen|Nährwerte?)\b", re.I)
_SMILEY = r"[:;=]-?[)(DPp*]|<3|\^\^|\b[xX]D|[\u2600-\u27bf\U0001f300-\U0001faff]"
_SENTENCE_END = re.compile(rf"(?:[.!…]|{_SMILEY})[^\w:?]{{0,12}}$")
# `Die Zwiebel würfeln.`, `Würfle die Zwiebel.` or `Würfeln Sie die Zwiebel.`
_COMMAND = re.compile(
    r" (?!werden|können|haben|sollen|müssen)[a-zäöüß]{2,}(?:en|[lr]n)(?: \([^()]*\))?(?:[.!]|$)"
    r"|^(?:[A-ZÄÖÜ][a-zäöüß]{2,}e|Gib|Lass|Nimm) (?:den|die|das|nun|alles) |^\w+n Sie "
)
_ABOUT_THE_SITE = re.compile(
    r"\b(?:sendung|kommentar|newsletter|instagram|facebook|pinterest|abonn|rechte vorbehalten|bewert"
    r"|affiliate|werbung\b|anzeige$|redaktion)|©",
    re.I,
)
_DETAIL = re.compile(
    r"(?:\w*(?:zeit|dauer)|Schwierigkeit\w*|Kalorien[^:]{0,12}|Stand|Quelle|Fotos?) ?:.{0,80}", re.I
)
_COMMENTS = re.compile(r"(?:\d+ )?(?:Kommentar|Bewertung)")
_BARE_NUMBER = re.compile(r"(\d{1,2})")
_RUNNING_NUMBER = re.compile(r"(\d{1,2}) ?(?=[A-ZÄÖÜ])")


def steps_among(lines: Iterable[Line]) -> list[str]:
    """Return the steps in an element that holds nothing else, without its headings and tips."""
    return [line.text for line in _before_tips(lines) if not _is_label(line)]


def heads_steps(line: Line) -> bool:
    """Return whether the line is the heading of the steps. `Zubereitung: 20 Minuten` is not."""
    is_bare = not line.item and not re.search(r"[\d.]|: \w+ \w+ \w", line.text)
    return bool((line.heading or line.bold or is_bare) and STEPS_HEADING.fullmatch(line.text))


def steps_under_heading(lines: Sequence[Line]) -> list[str]:
    """Return the list or the sentences below `Zubereitung`."""
    starts = [place for place, line in enumerate(lines) if heads_steps(line)]
    # A plain line may also be the label of a tab, so real headings go first.
    starts.sort(key=lambda place: not (lines[place].heading or lines[place].bold))
    return next(filter(None, (_steps_in_box(lines[start + 1 : start + MAX_LINES]) for start in starts)), [])


def steps_without_heading(lines: Sequence[Line], ingredients: Sequence[str]) -> list[str]:
    """Return the text from the first command among the lines, if it names two of the ingredients."""
    foods = {word[:5].lower() for line in ingredients for word in re.findall(r"[A-ZÄÖÜ][a-zäöüß]{2,}", line)}
    for place, line in enumerate(lines[:MAX_LINES]):
        if line.heading and _COMMENTS.match(line.text):
            break
        if _is_command(line) and _SENTENCE_END.search(line.text):
            steps = _steps_in_box(
                [line._replace(shared_depth=line.depth - 1), *lines[place + 1 : place + MAX_LINES]]
            )
            if len(foods.intersection(word[:5] for step in steps for word in words(step))) >= min(
                2, len(foods)
            ):
                return steps
    return []


def numbered_steps(lines: Sequence[Line]) -> list[str]:
    """Find steps by their numbers, wherever they stand. The numbers may start again for each dough."""
    steps: list[Line] = []
    previous = 0
    for place, line in enumerate(lines):
        if line.heading and _COMMENTS.match(line.text):
            break
        number = NUMBERING.match(line.text) or _BARE_NUMBER.fullmatch(line.text)
        if line.numbered and _is_command(line):
            steps.append(line)
        elif number and (value := int(next(filter(None, number.groups())))) in (1, previous + 1):
            inline = [line] if _is_sentence(line) else []
            if found := _under_number(lines[place + 1 : place + MAX_LINES]) if _is_label(line) else inline:
                steps, previous = steps + found, value
    steps = [step for step in dict.fromkeys(steps) if not _is_aside(step)]
    return [step.text for step in steps] if 2 * sum(map(_is_command, steps)) >= len(steps) > 1 else []


def further_steps(last: Line, box: int, lines: Iterable[Line]) -> list[str]:
    """Return the steps that follow a known one.

    `box` is the depth of the list or box that holds the known ones.
    """
    steps, is_certain, label = [], False, ""
    shared = last.depth
    for line in _before_tips(lines):
        shared = min(shared, line.shared_depth)
        if _is_label(line):
            if line.heading and not _is_within_steps(line):
                break
            label = line.text
            continue
        is_announced = _is_numbering(label) or label.startswith("Für d")
        is_alike = (line.item, line.depth) == (last.item, last.depth)
        may_leave_box = is_announced or (shared == box - 1 and not line.item and _is_command(line))
        if (shared < box and not (may_leave_box and is_alike)) or _is_aside(line) or _TIP.match(line.text):
            break
        if is_alike and _may_be_step(line):
            steps.append(line.text)
            # A paragraph beside the steps may also be a remark.
            is_certain |= is_announced or line.item or _is_command(line)
            shared, label = last.depth, ""
    return steps if is_certain else []


def whole_items(lines: Iterable[Line]) -> Iterator[Line]:
    """Join each list item into one line, even if it has a heading or several paragraphs."""
    item = None
    for line in lines:
        if item and not (line.item or line.heading) and line.shared_depth >= item.depth:
            if _is_label(item):
                item = item._replace(text=line.text, heading=line.heading, bold=line.bold)
            elif _is_sentence(line):
                item = item._replace(text=f"{item.text} {line.text}")
            continue
        yield from [item] if item else []
        item = line if line.item else None
        yield from [] if item else [line]
    yield from [item] if item else []


def _under_number(lines: Sequence[Line]) -> list[Line]:
    """Return the paragraphs below a step's number, after its title if it has one."""
    text = list(dropwhile(lambda line: _is_label(line) and not _is_numbering(line.text), lines))
    if not text or _is_label(text[0]) or not _may_be_step(text[0]):
        return []
    further = takewhile(lambda line: line.shared_depth >= text[0].depth and _is_command(line), text[1:])
    return [text[0], *further]


def _steps_in_box(lines: Iterable[Line]) -> list[str]:
    """Return the steps that share a list or a box. Just outside it, only an instruction counts as a step."""
    steps: list[str] = []
    first, box, shared, is_numbered = None, 0, MAX_LINES, False
    for line in _before_tips(whole_items(lines)):
        shared = min(shared, line.shared_depth)
        if _is_label(line):
            if steps and (shared < box - 2 or (line.heading and not _is_within_steps(line))):
                break
            is_numbered = _is_numbering(line.text)
            first = None if _is_within_steps(line) else first
            continue
        if _is_aside(line) or not (is_numbered or _may_be_step(line)):
            continue
        if first is None or (line.item and not first.item and shared >= box):
            first, box, shared = line, line.depth if line.item else shared, line.depth
        elif steps[-1:] == [first.text] and line.shared_depth >= first.depth:
            box = shared = first.depth
        if (shared >= box and line.depth == first.depth) or (shared >= box - 2 and _is_command(line)):
            steps.append(line.text)
        elif shared < box:
            break
        is_numbered = False
    return _without_running_numbers(steps)


def _without_running_numbers(steps: list[str]) -> list[str]:
    """Strip running numbers that have no full stop, as numbers in a box of their own do."""
    numbers = [match for step in steps if (match := _RUNNING_NUMBER.match(step))]
    if len(steps) < 2 or [int(number[1]) for number in numbers] != list(range(1, len(steps) + 1)):
        return steps
    return [step[number.end() :] for step, number in zip(steps, numbers, strict=True)]


def _before_tips(lines: Iterable[Line]) -> Iterator[Line]:
    return takewhile(lambda line: not (_is_label(line) and _TIP.match(line.text)), lines)


def _is_label(line: Line) -> bool:
    is_title = line.bold and len(line.text) < 40 and not line.text.endswith((".", "!"))
    return line.heading or is_title or not is_step(line.text)


def _is_within_steps(label: Line) -> bool:
    is_named = label.text.startswith(("Für d", "Schritt")) or bool(NUMBERING.match(label.text))
    return is_named or label.item or not is_step(label.text)


def _is_numbering(label: str) -> bool:
    return bool(NUMBERING.match(label)) or label.isdigit()


def _may_be_step(line: Line) -> bool:
    return line.numbered or bool(NUMBERING.match(line.text)) or _is_sentence(line) or _is_command(line)


def _is_sentence(line: Line) -> bool:
    return bool(_SENTENCE_END.search(line.text))


def _is_command(line: Line) -> bool:
    is_long = _is_sentence(line) or line.text.count(" ") > (1 if line.item else 3)
    is_about_text = re.search(r"(?i)rezept|artikel|beitrag|\b(?:ich|wir)\b", line.text)
    return bool(
        is_long and _COMMAND.search(line.text) and not (line.heading or is_about_text or _is_aside(line))
    )


def _is_aside(line: Line) -> bool:
    return bool(_DETAIL.fullmatch(line.text) or _ABOUT_THE_SITE.search(line.text))
