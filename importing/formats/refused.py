"""Formats that hold recipes and are not read. They are told only to say so, and what to do."""

import re

from rezeptwerk.importing.formats.base import ProbedFile
from rezeptwerk.importing.formats.rows import BadRow

MARKDOWN_SUFFIXES = (".md", ".markdown")
SUFFIXES = (*MARKDOWN_SUFFIXES, ".cook", ".db", ".sqlite", ".sqlite3", ".7z", ".rar")
_COOKLANG = re.compile(r"(?:^|\s)@[^\W\d][^@{}\n]{0,40}\{[^{}\n]{0,30}\}")
_MARKDOWN_RECIPE = re.compile(
    r"(?im)^(?:#{1,6} ?|\*\*)(?:zutaten|ingredients)|\A---\n(?:.*\n){0,99}?(?:zutaten|ingredients):"
)


def refusal_of_text(file: ProbedFile) -> BadRow | None:
    """Binary formats are refused by `ProbedFile.text`."""
    advice = "Convert it to JSON or CSV with a title, ingredients and instructions"
    if file.suffix == ".cook" or len(_COOKLANG.findall(file.head_text)) > 1:
        return BadRow(None, f"it is Cooklang, which is not read. {advice}")
    is_recipe = _MARKDOWN_RECIPE.search(file.head_text)
    if is_recipe or file.suffix in MARKDOWN_SUFFIXES:
        return BadRow(None, f"it is Markdown, of which only a table is read. {advice}", foreign=not is_recipe)
    return None
