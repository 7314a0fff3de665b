"""Splits ingredients that are text: one cell with all of them, or cells side by side."""

import re
from collections.abc import Mapping
from datetime import date, time, timedelta

from rezeptwerk.crawlers.extraction.fields.ingredient_shapes import ShapeReader
from rezeptwerk.importing.fields.cells import lines_of, stated, text_of, unpack
from rezeptwerk.importing.rows import UnreadableError

UNIT = re.compile(
    r"(?:k?g|gr|gramm|[mcd]?l|liter|[ekt]l|(?:ess|tee)löffel|msp|prisen?|pck|pkg|päckchen|packung|bund|stk?|stück|"
    r"becher|dosen?|zehen?|stangen?|scheiben?|tassen?|cups?|tb?sp|oz|lb)\.?",
    re.IGNORECASE,
)
_BULLET = re.compile(r"^(?:[-–*]\s+|[•·▪]\s*)")
_OUTSIDE_BRACKETS = r"(?![^()]{0,200}\))"
_SEPARATORS = (re.compile(r"\|"), re.compile(f";{_OUTSIDE_BRACKETS}"))
_COMMA = re.compile(rf"(?:(?<!\d),|,(?!\d)){_OUTSIDE_BRACKETS}")
_REMARK = re.compile(
    r"(?:in|im|aus|vom?|zu[mr]?|für|ohne|mit|oder|à|je|nach|als|de[nr]|die|TK|Type?|Größe|Gr\.|Menge)(?:\s|$)"
    r"|(?:vorzugs|ersatz|wahl)weise |alternativ |z\. ?B\.|am besten |abgeriebene Schale|ausgekratztes Mark"
    r"|\d:\d|\d{3,4}(?:er)?$|[\d,.–-]+ ?(?:%|-fach)"
    r"|(?:ca\. ?)?\d[\d ,.–-]*(?:k?g|ml|cm)$|Bio$|\w+-$|(?:\w+ly )?[a-z]+[^e]ed$"
    # Nouns that describe a food, and name none.
    r"|(?:\w*(?:[sS]tufe|[tT]emperatur|[qQ]ualität|[gG]eschmack|[gG]ehalt|gewicht|[aA]brieb|-Art|[wW]are)|Instant|"
    r"Mark|Abrieb|Saft|Schale|Zesten?|Zartbitter|Halbbitter|Edelbitter|Vollkorn|Vollfett|Natur|Sorte|Farbe|Durchmesser|"
    r"Blättchen|Blätter|Stücke|Würfel|Scheiben|Ringe|Streifen|Hälften|Fruchtfleisch|Fertigprodukt|Dose)"
    r"(?: (?:davon|und .*|nach .*|ca\..*|\d.*|\(.*))?$"
)
# Foods that are followed by their kind, as in `200 g Käse, Gouda`.
_KINDS = {
    "käse": "Gouda|Emmentaler|Edamer|Gruyère|Greyerzer|Cheddar|Parmesan|Pecorino|Appenzeller|Bergkäse",
    "schokolade|kuvertüre|glasur": "Vollmilch|Bitter",
    "puddingpulver|eis": "Vanille|Schoko|Schokolade",
    "fleisch|hack|gehacktes|gulasch|brühe|fond|leber": "Rind|Schwein|Kalb|Lamm|Pute|Huhn|Geflügel|Gemüse",
    "reis": "Basmati|Langkorn|Rundkorn",
    "mehl": "Weizen|Dinkel|Roggen",
    "äpfel|apfel": "Boskoo?p|Elstar|Braeburn|Jonagold|Granny Smith",
    "wein": "Riesling|Silvaner|Merlot|Dornfelder|Spätburgunder",
    "nudeln|pasta": "Penne|Fusilli|Farfalle|Rigatoni|Spaghetti|Tagliatelle",
}
_WITH_KIND = re.compile(
    "|".join(rf"(?i:{food}), ?(?:{kinds})(?: oder .*)?$" for food, kinds in _KINDS.items())
)
_ADJECTIVE = r"(?!oder )[a-zäöüß]+e[mnrs]?"
_GERMAN_FOOD = re.compile(
    r"[\d¼½¾⅓⅔⅛A-ZÄÖÜ]|n\. ?B\. |ca\. ?\d.* [A-ZÄÖÜ]"
    rf"|(?:etwas|wenig|viel|reichlich|etwa|evtl\.|ggf\.|ein|{_ADJECTIVE})(?: {_ADJECTIVE})? [\dA-ZÄÖÜ]"
)
_AMOUNT = re.compile(r"[\d¼½¾][\d\s.,/¼½¾–-]*(?:[^\W\d][\w./()]*)?")


def side_by_side(names: object, parts: Mapping[str, object]) -> tuple[object, set[str]]:
    """Join the names with those `parts` that are lists as long as theirs, and say which parts those are."""
    foods = _listed(names)
    fitting = {part: items for part, v in parts.items() if foods and len(items := _listed(v)) == len(foods)}
    # Lines that have their amounts need none from elsewhere.
    is_whole = 2 * sum(str(food).lstrip()[:1].isdigit() for food in foods) > len(foods)
    if not fitting or is_whole or not all(isinstance(food, str) for food in foods):
        return names, set()
    rows = zip(foods, *fitting.values(), strict=True)
    return [dict(zip(("name", *fitting), row, strict=True)) for row in rows], set(fitting)


def _listed(cell: object) -> list[object]:
    """List a cell's items. Empty ones stay, as they keep the lists in step."""
    cell = unpack(cell)
    if isinstance(cell, str):
        separator = next((each for each in ("\n", "|", ";", ", ") if each in cell), None)
        return [*cell.split(separator)] if separator else []
    items = cell if isinstance(cell, list | tuple) else []
    return [next(iter(v.values())) if isinstance(v, dict) and len(v) == 1 else v for v in items]


def _text(value: object) -> str:
    if isinstance(value, date | time | timedelta):
        raise UnreadableError(f"an ingredient has the date {value}, as 1/2 becomes. Save its column as text")
    return stated(value)


def split_cell(cell: str) -> list[str]:
    lines = lines_of(cell)
    if len(lines) == 1:
        lines = _split_line(stated(lines[0]))
    return [text for line in lines if (text := _BULLET.sub("", line.strip()))]


def _split_line(line: str) -> list[str]:
    for separator in _SEPARATORS:
        if separator.search(line):
            return separator.split(line)
    # "200 g Käse, gerieben, 2 Eier": a piece that starts like no food describes the one before it.
    pieces = _COMMA.split(line)
    is_german = any(letter.isupper() for letter in line) or (len(pieces) == 2 and line[:1].isdigit())
    foods = [pieces[:1]]
    for piece in pieces[1:]:
        text = piece.strip()
        # In a list without amounts, `Käse, Parmesan` are as likely two foods.
        is_kind = foods[-1][0].lstrip()[:1].isnumeric() or len(pieces) == 2
        is_kind = is_kind and _WITH_KIND.search(f"{foods[-1][-1][-20:]},{text}")
        if is_kind or _REMARK.match(text) or (is_german and not _GERMAN_FOOD.match(text)):
            foods[-1].append(piece)
        else:
            foods.append([piece])
    return [",".join(food).rstrip(", ") for food in foods]


SHAPES = ShapeReader(
    text=_text,
    entry_lines=lambda entry: [text_of(entry)],
    list_lines=split_cell,
    names_foods=lambda text: len(split_cell(text)) > 1,
    amount=_AMOUNT,
    nameless=lambda _, amount: amount,
)
