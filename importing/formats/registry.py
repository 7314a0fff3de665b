"""The formats that `import` reads."""

from rezeptwerk.importing.formats import csv_files, json_files, pages, parquet_files, workbooks

# The first that recognizes a file reads it, so the surer signs come first.
FORMATS = (
    workbooks.WORKBOOK,
    parquet_files.PARQUET,
    pages.WARC,
    pages.HTML,
    csv_files.CSV,
    json_files.JSON_LINES,
    json_files.JSON,
)


def format_names() -> str:
    *others, last = (each.name for each in reversed(FORMATS))
    return f"{', '.join(others)} or {last}"
