"""Puts a space between glued sentences, and joins a sentence that is broken across lines."""

import re

from rezeptwerk.cleaning.text.sentences import COOKING_VERB, URL

_GLUE = re.compile(rf"[.!?](?<=[a-zäöüß)]{{2}}.)(?=[A-ZÄÖÜ][a-zäöüß])|(?P<link>{URL})")
_MAY_BREAK = re.compile(r"\n(?<=[\w,)]\n)")
# A line that ends in one of these cannot end there. `ein`, `auf`, `mit` and the like may close a verb.
_OPEN_END = re.compile(
    r"\b(?:und|oder|sowie|der|die|das|den|dem|des|eine[nmrs]?|im|in|ins|zum|zur|vom|von|für)$"
)
_OPEN_UNLESS_VERB = re.compile(r"(?:, | und |^)(?:[A-Z]\w+,|[mM]it(?: \w+,)?)$|\bmit \w+,$")
_LIST_ITEM = re.compile(r"[-–•*\d½¼¾]|\w[.)] |oder/|https?:|www\.")
# A shorter line is more likely an item or a heading than the first half of a sentence.
MIN_WRAPPED_WORDS = 5


def part_glued_sentences(text: str) -> str:
    return _GLUE.sub(lambda found: found["link"] or f"{found[0]} ", text)


def join_broken_lines(text: str) -> str:
    if not _MAY_BREAK.search(text):
        return text
    first, *others = text.split("\n")
    lines = [first]
    for line in others:
        if _goes_on(lines[-1], line):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
    return "\n".join(lines)


def _goes_on(line: str, following: str) -> bool:
    end = line[-40:]
    if not (end[-1].isalnum() or end[-1] in ",)") or "://" in line.rpartition(" ")[2]:
        return False
    if _OPEN_END.search(end) or _OPEN_UNLESS_VERB.search(end):
        return not following.startswith(("-", "–", "•", "*"))
    if not following[0].islower() or _LIST_ITEM.match(following) or _start_alike(line, following):
        return False
    # Some people write each step in lower case and without a full stop. Such a step ends in its verb.
    is_complete = COOKING_VERB.search(end.rpartition(" ")[2]) and not following.startswith(
        ("und ", "bis ", "oder ")
    )
    return end[-1] == "," or (len(line.split()) >= MIN_WRAPPED_WORDS and not is_complete)


def _start_alike(line: str, following: str) -> bool:
    return line.partition(" ")[0].lower() == following.partition(" ")[0] and line[-1] != ","
