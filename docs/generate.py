"""Write the pages that are derived from the code: `.venv/bin/python docs/generate.py`."""

import json
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import groupby
from pathlib import Path
from typing import Any

from rezeptwerk.schemas.fetches import COVERAGE, FETCHES
from rezeptwerk.schemas.settings.loading import load_settings, setting_fields
from rezeptwerk.schemas.table import Column
from rezeptwerk.schemas.tables import RAW_RECIPES, VERSION_TABLES

FOLDER = Path(__file__).parent / "reference"
MARK = "<!-- docs/generate.py writes the rest of this page. -->\n"
TYPE_NAMES = {"string": "text", "int64": "integer", "double": "number", "bool": "boolean"}


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def settings_reference() -> str:
    default, thesis = (
        load_settings(arguments=[f"profile={name}"]).model_dump(mode="json") for name in ("default", "thesis")
    )

    def shown(values: dict[str, Any], key: str) -> str:
        value = reduce(dict.__getitem__, key.split("."), values)
        return "none" if value is None else f"`{json.dumps(value, ensure_ascii=False)}`"

    def row(key: str) -> list[str]:
        ours, theirs = shown(default, key), shown(thesis, key)
        value = ours if ours == theirs or key == "profile" else f"{ours}; thesis {theirs}"
        return [f"`{key}`", value, " ".join((setting_fields()[key].description or "").split())]

    return "".join(
        f"\n## {section}\n\n{markdown_table(['Key', 'Default', 'Meaning'], map(row, keys))}"
        for section, keys in groupby(setting_fields(), lambda key: key.partition(".")[0])
    )


def tables_reference() -> str:
    def row(column: Column) -> list[str]:
        kind = "list" if str(column.type).startswith("list") else str(column.type).partition("[")[0]
        allowed = f" One of {', '.join(f'`{value}`' for value in column.allowed)}." if column.allowed else ""
        nullable = " or null" if column.nullable else ""
        return [f"`{column.name}`", TYPE_NAMES.get(kind, kind) + nullable, column.doc + allowed]

    return "".join(
        f"\n## {table.name}\n\n{table.doc} Key: {', '.join(f'`{name}`' for name in table.key)}.\n\n"
        + markdown_table(["Column", "Type", "Meaning"], map(row, table.columns))
        for table in (RAW_RECIPES, FETCHES, COVERAGE, *VERSION_TABLES)
    )


def pages() -> dict[Path, str]:
    """Each page as it should be: its written opening, then the reference."""
    references = {FOLDER / "settings.md": settings_reference(), FOLDER / "tables.md": tables_reference()}
    return {
        path: path.read_text(encoding="utf-8").partition(MARK)[0] + MARK + reference
        for path, reference in references.items()
    }


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
