"""The steps of a recipe, out of a text, a list or objects."""

import re

from rezeptwerk.crawlers.extraction.fields.keys import pick
from rezeptwerk.importing.fields.cells import HEADING, leaves, lines_of, stated, texts_in, unpack_list
from rezeptwerk.importing.fields.names import FIELD_NAMES, IN_STEP
from rezeptwerk.importing.rows import UnreadableError

# Beside a text, `step` is its number or its heading.
_LAST_KEYS = ("step", "schritt", "name")
_KEYS = ("itemlistelement", "text", *(key for key in FIELD_NAMES["instructions"] if key not in _LAST_KEYS))
_KEYS += ("items", "description", "beschreibung", "de", "content", "inhalt", "body", "value", *_LAST_KEYS)
# Scrapy joins a list with bare commas.
_BETWEEN_STEPS = re.compile(r" \| |(?<=[a-zäöüß]{4}[.!]),(?=[A-ZÄÖÜ])")
_NUMBER = re.compile(r"(?i)[(#* ]*(?:Schritt|Step)? ?\d{1,2}(?: ?(?:von|/) ?\d{1,2}|\. Schritt)?[.:)*]*")
_MAX_NUMBER_CHARS = 20


def read_steps(value: object, unused: dict[str, object]) -> list[str]:
    """Give a step for each line. A line that only numbers the next one is none."""
    value = unpack_list(value, "instructions")
    if isinstance(value, dict):
        # Its keys are headings, unless one names the steps.
        value = [value] if any(pick(value, _KEYS)) else list(value.values())
    if isinstance(value, str):
        steps = lines_of(value)
    else:
        steps = [step for text in texts_in(value, _KEYS) for step in lines_of(text)]
        steps = [step for step in steps if step.strip("-–*=_ ")]
    if len(steps) == 1:
        steps = list(filter(None, map(stated, _BETWEEN_STEPS.split(steps[0]))))
    if numbers := [step for step in steps if len(step) < _MAX_NUMBER_CHARS and _NUMBER.fullmatch(step)]:
        # In running text, a few numbers far down are a list within a step, and `Schritt 2:` is a heading.
        is_text = isinstance(value, str) and "</" not in value
        is_numbered = (len(numbers) > 2 or numbers[0] in steps[:2]) and not numbers[0].endswith(":")
        if is_numbered or not is_text:
            steps = [step for step in steps if step not in numbers]
    if isinstance(value, list):
        _check_nothing_is_lost(value, steps)
        # Of the other keys, only texts are worth a word. Numbers there count the steps.
        for item in (item for item in value if isinstance(item, dict)):
            read = (next(texts_in(item, _KEYS), None), "")
            unused |= {f"{IN_STEP}{k}": v for k, v in item.items() if isinstance(v, str) and v not in read}
    # The build tells other headings from steps.
    return [step for step in steps if not (step[0] == "[" and HEADING.fullmatch(step))]


def _check_nothing_is_lost(items: list[object], steps: list[str]) -> None:
    """Refuse objects whose sentences are all under an unknown key, and steps that are ids."""
    if all(len(step) < 30 for step in steps):
        texts = [(path, text) for item in items for path, text in leaves(item) if isinstance(text, str)]
        path, text = max(texts, key=lambda pair: len(pair[1]) * (" " in pair[1]), default=("", ""))
        is_sentence = text.strip().count(" ") > (4 if steps else 0) and not _NUMBER.fullmatch(text)
        if path and is_sentence and set(steps).isdisjoint(lines_of(text)):
            raise UnreadableError("a step has no `text`", mapping={"instructions": IN_STEP + path})
    if not steps and any(type(item) is int or str(item).isdigit() for item in items):
        raise UnreadableError("the instructions are only numbers")
