"""Reads the servings and the nutrients that instructions state, for a source that has no field for them."""

import re
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from rezeptwerk.cleaning.text.sentences import MAX_CHARS, split_sentences
from rezeptwerk.cleaning.text.servings import CUE as SERVINGS_CUE
from rezeptwerk.cleaning.text.servings import Servings, read_servings
from rezeptwerk.cleaning.text.symbols import decode, single_spaced

Basis = Literal["portion", "piece", "total", "weight"]

NUTRITION_CUE = "kcal|kalorien|kj"
NUTRIENT_COLUMNS = [f"{name}_per_serving" for name in ("kcal", "protein", "fat", "carbohydrate")]
KILOJOULES_PER_KCAL = 4.184
MAX_KCAL = 10_000

_NUMBER = r"(?<![\d.,])([1-9]\d?\.\d{3}(?![\d.,]\d)|\d{1,5}(?:[.,]\d{1,3})?)"
_RANGE = r"(?: ?(?:-|–|bis) ?\d[\d.,]*)?"
_KCAL = r"(?:kcal|(?:kilo)?kalorien)"
# Each way to write the energy, with its factor. The first that a statement has counts.
_ENERGIES = [
    (re.compile(pattern, re.IGNORECASE), factor)
    for pattern, factor in (
        (rf"\d ?/ ?{_NUMBER} ?kj ?/ ?kcal|{_NUMBER} ?/ ?[\d.]+ ?kcal ?/ ?kj", 1),
        (rf"kj ?/ ?kcal\W*[\d.]+ ?/ ?{_NUMBER}", 1),
        (rf"\b{_KCAL}\b[^\d\n]{{0,20}}[:=] ?(?:ca\.? ?)?{_NUMBER}(?![\d.,]*(?: ?(?:m?g|kj|port|st)))", 1),
        (rf"{_NUMBER}{_RANGE} ?{_KCAL}\b", 1),
        (rf"\bkcal\.? (?:ca\.? ?)?{_NUMBER}(?![\d.,]* ?(?:m?g|kj))", 1),
        (rf"{_NUMBER} ?kj\b", 1 / KILOJOULES_PER_KCAL),
    )
]
_BASES: dict[Basis, str] = {
    "weight": r"(?<![\d.,])100 ?(?:g|gr|gramm|ml)\b(?! (?:e|ew|f|kh|eiwei|fett|kohlenh|prot)\b)|pro liter",
    "portion": r"\b(?:pro|je|per|eine|jede|1)(?: \w+e| \d+ ?g)? ?(?:port|pers)|/ ?(?:port|pers)|\bp\. ?p\b",
    "total": r"insgesamt|gesamt|\b(?:ganze|komplette)[nrs]?\b|\balles\b|\bzusammen\b",
    "piece": r"^(?:1 )?stück\b|\bhat (?:eine[rs]?|jede[rs]?)(?= ca| etwa| \d)|"
    r"\b(?:pro|je|per|jede[rs]?|eine?) (?:\w+e[rs]? )?(?-i:[A-ZÄÖÜ])|/ ?st(?:ü|k)|\w (?:[àá]|je) ",
}
_BASIS = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _BASES.items()), re.IGNORECASE)
# A figure that is saved, added or belongs to one ingredient is not the dish's.
_NOT_THE_DISH = re.compile(r"\b(?:spar\w+|weniger|mehr|zusätzlich\w*|hinzu|statt|anstatt)\b", re.IGNORECASE)
_NAMES = {
    "protein": r"e|ew|eiwei(?:ß|ss)e?|proteine?",
    "fat": r"f|fette?",
    "carbohydrate": r"kh|k|kohlen?hydrath?e?n?",
}
_ANY_NAME = "|".join(_NAMES.values())
_NAME_FIRST = re.compile(rf"(?<![^\W\d])({_ANY_NAME})\b[.:;= ]*(?:ca\.? ?)?{_NUMBER}(?![\d.,]* ?%)", re.I)
_NUMBER_FIRST = re.compile(rf"{_NUMBER} ?(?:g|gr|gramm)?\.? ?({_ANY_NAME})\b", re.IGNORECASE)
_KCAL_IN_A_GRAM = {"protein": 4, "fat": 9, "carbohydrate": 4}
# A table of nutrients has a few short lines around its calories.
_TABLE_LINES, _MAX_TABLE_LINE = 5, 60


class Nutrients(NamedTuple):
    """What a text states. All but `kcal` are in grams."""

    basis: Basis
    kcal: float
    protein: float | None = None
    fat: float | None = None
    carbohydrate: float | None = None
    servings: Servings | None = None
    """The count that the same sentence gives, as in `Bei 12 Stück hat eines 300 kcal`."""


def with_stated_facts(revisions: pa.Table) -> pa.Table:
    """Fill the null servings and nutrients of each row from its instructions."""
    names = ["servings", *NUTRIENT_COLUMNS]
    cue = f"{NUTRITION_CUE}|{SERVINGS_CUE}"
    cued = pc.indices_nonzero(pc.match_substring_regex(revisions["instructions"], cue, ignore_case=True))
    columns = [revisions[name].to_pylist() for name in names]
    for row, text in zip(cued.to_pylist(), revisions["instructions"].take(cued).to_pylist(), strict=True):
        servings, kcal = columns[0][row], columns[1][row]
        stated = read_stated(single_spaced(decode(text[:MAX_CHARS])), servings)
        if kcal is not None and stated[1] != kcal:
            stated = stated[:1]  # The source's calories win, and other figures would not add up to them.
        for column, value in zip(columns, stated, strict=False):
            column[row] = value if column[row] is None else column[row]
    for name, column in zip(names, columns, strict=True):
        field = revisions.schema.field(name)
        revisions = revisions.set_column(
            revisions.schema.get_field_index(name), field, pa.array(column, field.type)
        )
    return revisions


def read_stated(text: str, source_servings: float | None = None) -> list[float | None]:
    """Return the servings, and the kcal, protein, fat and carbohydrate of one of them."""
    found = _read_nutrients(text)
    servings = (found and found.servings) or read_servings(text)
    if found and servings and not found.servings and found.basis != "total":
        # Thirty biscuits do not count the portions that the calories are for, nor the reverse.
        servings = servings if servings.are_pieces == (found.basis == "piece") else None
    count = servings.number if servings else None
    divisor: float | None = 1
    if not found or (found.basis == "piece" and source_servings not in (None, count)):
        divisor = None
    elif found.basis == "total":
        divisor = source_servings or count
    figures = found[1:5] if found else [None] * 4
    return [
        count,
        *(round(figure / divisor, 1) if divisor and figure is not None else None for figure in figures),
    ]


def _read_nutrients(text: str) -> Nutrients | None:
    """Return the first statement for a portion, else for a piece, else for the whole dish."""
    lines = text.split("\n") if re.search(NUTRITION_CUE, text, re.IGNORECASE) else []
    found: dict[Basis, Nutrients] = {}
    for at, line in enumerate(lines):
        sentences = split_sentences(line) if re.search(NUTRITION_CUE, line, re.IGNORECASE) else []
        for number, sentence in enumerate(sentences):
            above = sentences[number - 1 : number] or _table_lines(lines[:at][::-1])
            below = sentences[number + 1 : number + 4] or _table_lines(lines[at + 1 :])
            for nutrients in _read_sentence(sentence, above, below):
                found.setdefault(nutrients.basis, nutrients)
    return found.get("portion") or found.get("piece") or found.get("total")


def _table_lines(lines: list[str]) -> list[str]:
    """Return the first lines, as long as they look like the rows or the heading of a table of nutrients."""
    rows = []
    for line in lines[:_TABLE_LINES]:
        if (len(line) > _MAX_TABLE_LINE and line[-1] != ":") or re.search(r"[a-zäöüß]{3}en[.!]$", line):
            break
        rows.append(line)
    return rows


def _read_sentence(sentence: str, above: list[str], below: list[str]) -> list[Nutrients]:
    energy, factor = next(((each, factor) for each, factor in _ENERGIES if each.search(sentence)), (None, 0))
    if not energy or _NOT_THE_DISH.search(sentence):
        return []
    figures = list(energy.finditer(sentence))
    bases = list(_BASIS.finditer(sentence))
    label = next((line for line in above if _is_label(line)), "")
    if not bases and not any(each.search(label) for each, _ in _ENERGIES):
        bases = list(_BASIS.finditer(label))
    if len(figures) == 1:
        # In "pro Stück (100 g)" and "insgesamt 4 Portionen, pro Portion", the count is the basis.
        bases = [basis for basis in bases if basis.lastgroup in ("portion", "piece")][-1:] or bases[:1]
    elif len(figures) != len(bases):
        figures, bases = figures[:1], bases[:1]
    servings = read_servings(sentence, is_basis=True) or read_servings(label, is_basis=True)
    found = []
    for figure, basis in zip(figures, bases, strict=False):
        kcal = _number(figure[figure.lastindex or 1]) * factor
        name = next(name for name in _BASES if basis[name])
        if 1 <= kcal <= MAX_KCAL or name == "total":
            grams = _read_grams([sentence, *below, *above], kcal) if len(figures) == 1 else {}
            found.append(
                Nutrients(
                    name, kcal, grams.get("protein"), grams.get("fat"), grams.get("carbohydrate"), servings
                )
            )
    return found


def _is_label(line: str) -> bool:
    """Return whether a line only says what the figures below it are for: `Nährwerte pro Stück:`."""
    return not line.endswith((".", "!")) and bool(_BASIS.search(line))


def _read_grams(lines: list[str], kcal: float) -> dict[str, float]:
    """Read protein, fat and carbohydrate. None counts if together they hold more energy than is stated."""
    grams: dict[str, float] = {}
    for line in lines:
        name_first, number_first = _NAME_FIRST.search(line), _NUMBER_FIRST.search(line)
        # "E 8 g F 33 g" matches both ways, so what comes first decides.
        is_name_first = name_first and (not number_first or name_first.start() < number_first.start())
        pairs = _NAME_FIRST.findall(line) if is_name_first else [p[::-1] for p in _NUMBER_FIRST.findall(line)]
        for written, number in pairs:
            name = next(name for name, words in _NAMES.items() if re.fullmatch(words, written, re.IGNORECASE))
            grams.setdefault(name, _number(number))
    energy = sum(_KCAL_IN_A_GRAM[name] * amount for name, amount in grams.items())
    return grams if energy <= 1.3 * kcal + 10 else {}


def _number(text: str) -> float:
    is_grouped = re.fullmatch(r"[1-9]\d?\.\d{3}", text)
    return float(text.replace(".", "") if is_grouped else text.replace(",", "."))
