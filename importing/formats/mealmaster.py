"""MealMaster, and Rezkonv, its German relative: plain text with a banner above each recipe.

Below the banner come the title, the categories and the yield, then the ingredients in columns of fixed
width, and then the instructions. A line between rules is a heading, and five signs end the recipe.
"""

import re
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise

from rezeptwerk.importing.files import InputFile
from rezeptwerk.importing.rows import BadRow, Row, Values

MAX_LINES = 10_000
_BANNER = re.compile(r"={5,} *REZKONV|(?:M{5}|-{5}).*(?:Meal-?Master|Recipe (?:via|Extracted)|\(tm\))", re.I)
_END = re.compile(r"M{5}|-{5}|={5}")
_FIELD = re.compile(
    r" *(?:(?P<title>Title|Titel)|(?P<categories>Categories|Kategorien?)|"
    r"(?P<servings>Yield|Servings|Menge)) ?:"
)
_HEADING = re.compile(r" *(?:M{5}|~)?[-=]{3,}+([^-=].*?)?[-=]*")
_INGREDIENT = re.compile(r" {8,}\S| {3,}(?!\d+\. )[\d¼½¾]|(?=.{0,6}\d)[ \d.,/-]{6}[ \d] ")
_PROSE = re.compile(r"(?: [^\W\d]+[,.]?){9}")
_SECOND_COLUMN = re.compile(r"(.{39})  ([ \d.,/-]{7} [A-Za-z ]{2} +\S.*)")
# These lines say who wrote the recipe down and where from, so they name people.
_CREDIT = re.compile(
    r"(?i)[\s*:-]*(?:(?:Quelle|Source|From|Von|Autor|Erfasser|O-Titel|Stichworte|Datum|Date) *:|"
    r"(?:Recipe|Posted|Typed|Shared|Submitted|Formatted|Contributed)(?: \w+){0,3} (?:by|from)\b|"
    r"(?:Erfasst|Gepostet)(?: \*RK\*| *:| von| am))|\s*:(?: *>|[^:]{1,25}:)|\s*\* +Quelle"
)
_CREDIT_HEADING = re.compile(
    r"(?i)^(?:quellen?|ref|source|autor|erfasst|gepostet|posted|from|nach einem rezept)\b|\b(?:von|by)$"
)
_UNITS = dict(
    pair.split("=")
    for pair in "x= ea= t=TL ts=TL T=EL tb=EL c=Tasse pn=Prise ds=Spritzer dr=Tropfen pk=Pck. "
    "cn=Dose ct=Becher bn=Bund sl=Scheibe sm=kleine md=mittelgroße lg=große cb=ml".split()
)


def read_mealmaster(file: InputFile) -> Iterator[Row | BadRow]:
    return _recipes(file, _mealmaster_lines)


def read_rezkonv(file: InputFile) -> Iterator[Row | BadRow]:
    return _recipes(file, lambda lines: lines)


def _recipes(file: InputFile, in_one_column: Callable[[list[str]], list[str]]) -> Iterator[Row | BadRow]:
    start, lines = 0, list[str]()
    for number, line in file.text.lines():
        line = line.strip("\f").rstrip().expandtabs()
        is_banner = _BANNER.match(line)
        if start and (is_banner or _END.fullmatch(line.strip())):
            yield Row(start, _recipe(lines, in_one_column))
            start = 0
        if not start and (is_banner or ((found := _FIELD.match(line)) and found["title"])):
            start, lines = number, [] if is_banner else [line]
        elif start and len(lines) < MAX_LINES:
            lines.append(line)
        elif start:
            yield BadRow(start, f"the recipe has more than {MAX_LINES:,} lines")
            start = 0
    if start:
        yield BadRow(start, "the recipe has no end mark, so it may be cut off")


def _recipe(lines: list[str], in_one_column: Callable[[list[str]], list[str]]) -> Values:
    fields: dict[str, object] = {"title": ""}
    groups, text = [("", list[str]())], list[str]()
    is_listing, is_credit = True, False
    for above, line in pairwise(["", *lines]):
        if (found := _FIELD.match(line)) and not text and not groups[-1][1]:
            fields[str(found.lastgroup)] = re.sub(r"(?i)^ *(?:none|keine)$", "", line[found.end() :])
        elif heading := _HEADING.fullmatch(line):
            name = (heading[1] or "").strip(" :")
            is_listing, is_credit = True, bool(_CREDIT_HEADING.search(name))
            groups.append(("" if name.lower() == "zutaten" else name, []))
            text += [""] if text else []
        elif is_listing and _INGREDIENT.match(line) and not (above == "" and _PROSE.search(line)):
            groups[-1][1].extend([] if is_credit or _CREDIT.match(line) else [line])
        elif line or text:
            is_credit = bool(line) and ((is_credit and not is_listing) or bool(_CREDIT.match(line)))
            is_listing = is_listing and not line
            text += [] if is_credit else [line.strip()]
    steps = [" ".join(paragraph) for is_filled, paragraph in groupby(text, bool) if is_filled]
    foods = [{"line": line, "group": name} for name, rows in groups for line in _joined(in_one_column(rows))]
    return fields | {"ingredients": foods, "instructions": steps}


def _mealmaster_lines(lines: list[str]) -> list[str]:
    """Put a second column below the first, and spell out the codes of units."""
    pairs = [_SECOND_COLUMN.fullmatch(line) for line in lines]
    left = [pair[1] if pair else line for pair, line in zip(pairs, lines, strict=True)]
    unit = re.compile(r"^([ \d.,/-]{7} )([A-Za-z]{2}|[A-Za-z] | [A-Za-z])(?= )")
    lines = [*left, *(pair[2] for pair in pairs if pair)]
    return [unit.sub(lambda code: code[1] + _UNITS.get(code[2].strip(), code[2]), line) for line in lines]


def _joined(lines: list[str]) -> list[str]:
    """Join each line that starts with a dash to the one above it."""
    joined: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if joined and line.startswith("-"):
            joined[-1] += " " + line.lstrip("- ")
        else:
            # A semicolon marks what need not be bought, such as water, and `1 x` may lead a heading.
            joined.append(re.sub(r"^(?:1 +)?([^\d:]{2,40}):$", r"[\1]", re.sub(r"(?<!\S);(?=\w)", "", line)))
    return joined
