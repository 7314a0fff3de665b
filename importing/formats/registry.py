"""Recognises a file's format. All formats that `import` reads or refuses by name are in one table."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from rezeptwerk.importing.files import InputFile
from rezeptwerk.importing.formats import archives, csv_files, json_files, mealmaster, pages, workbooks
from rezeptwerk.importing.formats.parquet_files import read_parquet
from rezeptwerk.importing.rows import Item, Reason, UnreadableError
from rezeptwerk.importing.streams import wide_encoding

Sign = Callable[[InputFile], object]

_CONVERT = "Convert it to JSON or CSV with a title, ingredients and instructions"
_QUERY = "Save its recipes as CSV or JSON, as `sqlite3 -json FILE 'SELECT …'` does"
_HTML = (
    r"(?:<\?xml[^>]*>\s*)?(?><!--.*?-->\s*)*+<(?:!doctype html|html|head\b|body|meta\b|script|div\b|main\b)"
)
_MARKDOWN = r"(?i)^(?:#{1,6} ?|\*\*)(?:zutaten|ingredients)|\A---\n(?:.*\n){0,99}?(?:zutaten|ingredients):"
_JSON, _JSON_LINES = ".json .jsonld .paprikarecipe", ".jsonl .ndjson .ldjson .jl"


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: str
    """Which files of a folder are looked at. Content decides where it can, since suffixes are often wrong."""
    recognizes: Sign
    read: Callable[[InputFile], Iterator[Item]] | None = None
    parts: Callable[[InputFile], Iterator[InputFile]] | None = None
    """A container has files in place of rows. A format with neither is refused."""
    advice: str = _CONVERT
    is_table: bool = False


def _bytes(pattern: bytes) -> Sign:
    return lambda file: re.match(pattern, file.head, re.DOTALL)


def _markup(pattern: str) -> Sign:
    """Match the start of a file that may declare its own encoding."""
    start = re.compile(rf"[\ufeff\s]*+(?:{pattern})", re.IGNORECASE | re.DOTALL)
    return lambda file: start.match(file.head.decode(wide_encoding(file.head) or "utf-8", "replace"))


def _text(pattern: str) -> Sign:
    return lambda file: re.search(pattern, file.head_text, re.MULTILINE)


def _named(suffixes: str, sign: Sign = lambda _: False) -> tuple[str, Sign]:
    """Recognise a format by its suffixes, or else by a sign."""
    return suffixes, lambda file: file.suffix in suffixes.split() or sign(file)


def _is_workbook(file: InputFile) -> bool:
    with suppress(*archives.DAMAGE), zipfile.ZipFile(file.path) as archive:
        return not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}.isdisjoint(archive.namelist())
    return file.head.startswith(b"\xd0\xcf\x11\xe0")


def _is_json_lines(file: InputFile) -> bool:
    """Tell JSON Lines from JSON, although people give either the other's suffix."""
    if re.match(r"\s*(?:\[\s*[{\n]|\{[ \t]*\n)", file.head_text):
        return False
    whole_objects = re.finditer(r"""^\{[ "'].*\}[ \t]*$""", file.head_text, re.MULTILINE)
    return file.suffix in _JSON_LINES.split() or bool(next(whole_objects, None) and next(whole_objects, None))


# The first that recognises a file counts, so the surer signs come first.
FORMATS = (
    Format("a workbook", "", lambda file: file.sheet, workbooks.read_sheet, is_table=True),
    Format("a text document", *_named(".doc .docx .odt .rtf .pages .epub", _bytes(rb"\{\\rtf"))),
    Format("a Numbers table", *_named(".numbers"), advice="Export it for Excel"),
    Format("tar", ".tar .tgz .tbz2 .txz", _bytes(rb".{257}ustar(?:\0|  \0)"), parts=archives.members_of),
    Format("a workbook", ".xlsx .xlsm .xlsb .xls .ods", _is_workbook, parts=workbooks.sheets_of),
    Format("ZIP", ".zip .paprikarecipes", _bytes(rb"PK(?:\x03\x04|\x05\x06)"), parts=archives.members_of),
    Format("Parquet", ".parquet .pq", _bytes(rb"PAR1"), read_parquet, is_table=True),
    Format("WARC", ".warc", _bytes(rb"WARC/"), pages.read_web_archive),
    Format("PDF", ".pdf", _bytes(rb"%PDF-")),
    Format("7-Zip or RAR", ".7z .rar", _bytes(rb"7z\xbc\xaf|Rar!\x1a"), advice="Unpack it first"),
    Format("Arrow or a pickle", *_named(".arrow .feather .pkl .pickle"), advice="Save it as Parquet"),
    Format("an SQLite database", ".db .sqlite .sqlite3", _bytes(rb"SQLite format 3"), advice=_QUERY),
    Format("an SQL dump", *_named(".sql"), advice=_QUERY),
    Format("HTML", *_named(".html .htm .xhtml", _markup(_HTML)), pages.read_page),
    Format("XML", *_named(".xml .grmt .cml .mx2 .fdx .fods", _markup(r"<[!\w:-]+[\s>].*</|<\?xml"))),
    Format("JSON Lines", _JSON_LINES, _is_json_lines, json_files.read_json_lines),
    Format("JSON", _JSON, _text(r"""\A\s*(?:\{\s*["'}]|\[\s*[\[\]{])"""), json_files.read_json),
    Format("YAML or TOML", *_named(".yaml .yml .toml")),
    Format("CSV", ".csv .tsv .tab", csv_files.has_known_header, csv_files.read_csv, is_table=True),
    Format("Rezkonv", ".rk .rzk", _text(r"(?i)^={5,} *REZKONV"), mealmaster.read_rezkonv),
    Format("MealMaster", ".mmf .mm", _text(r"(?i)^(?:M{5}-|-{5}.*Meal-?Master)"), mealmaster.read_mealmaster),
    Format("MasterCook text", *_named(".mxp", _text(r"\* +Exported from +MasterCook"))),
    Format("Cooklang", *_named(".cook", _text(r"(?<!\S)@[^\W\d][^@{}\n]{0,40}\{[\d./]+%\w+\}"))),
    Format("Markdown without a table", *_named(".md .markdown", _text(_MARKDOWN))),
    # These two only find out what is wrong with the file.
    Format("JSON", *_named(_JSON), json_files.read_json),
    Format("CSV", "", csv_files.find_header, csv_files.read_csv, is_table=True),
)


def recognize(file: InputFile) -> Format:
    if not file.head.strip() and len(file.head) < 1000:
        raise UnreadableError("it is empty", Reason.EMPTY)
    if not (found := next((each for each in FORMATS if each.recognizes(file)), None)):
        raise UnreadableError(f"it is not {format_names()}", Reason.NO_RECIPES)
    if not (found.read or found.parts):
        raise UnreadableError(f"it is {found.name}, which is not read. {found.advice}", Reason.NOT_READ)
    return found


def format_names() -> str:
    *others, last = dict.fromkeys(each.name for each in reversed(FORMATS) if each.read or each.parts)
    return f"{', '.join(others)} or {last}"
