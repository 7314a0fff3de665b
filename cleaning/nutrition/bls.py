"""Reads a user's own copy of the Bundeslebensmittelschlüssel (BLS), the German food composition table."""

import codecs
import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from rezeptwerk.cleaning.nutrition.tables import Nutrients
from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import file_sha256

MAX_BYTES = 200 * 2**20
_BLS_NAMES = Nutrients._fields, ("ENERCC", "PROT625", "FAT", "CHO", "SUGAR", "FIBT", "NACL")
_NUTRIENT_OF = {word.lower(): name for name, code in zip(*_BLS_NAMES, strict=True) for word in (name, code)}
_REQUIRED = {"kcal": "ENERCC", "protein": "PROT625", "fat": "FAT", "carbohydrate": "CHO"}
_CODE_HEADERS = ("bls code", "bls_code", "code")
_CODE = re.compile(r"[A-Z][0-9A-Z]{6}")
_ABOUT_A_VALUE = re.compile(r"datenherkunft|referenz")
_TRACE = re.compile(r"tr|spuren|<.*", re.IGNORECASE)
_UNKNOWN = re.compile(r"[-–]?|k\. ?a\.|n/?a", re.IGNORECASE)
_ADVICE = "Expected BLS_4_0_Daten_2025_DE.xlsx from blsdb.de, or its sheet saved as CSV."
_HEADER_ROWS = 10

Rows = Sequence[Sequence[object]]


@dataclass(frozen=True)
class BlsFile:
    """A copy of BLS in the state that a build started with. A workbook is slow to read, so it is read
    late."""

    path: Path
    checksum: str

    @lru_cache(maxsize=1)  # noqa: B019
    def read(self) -> dict[str, Nutrients]:
        foods = read_bls(self.path)
        if not self.checksum.endswith(file_sha256(self.path)):
            raise InputError(f"{self.path} has changed since the build started. Build again.")
        return foods


def read_bls(path: Path) -> dict[str, Nutrients]:
    """Return the nutrients of 100 g by BLS code. What the table does not know is None."""
    try:
        return _read_foods(_read_rows(path))
    except OSError as error:
        raise InputError(f"{path}: cannot read the BLS table: {error.strerror}.") from error
    except (CalamineError, csv.Error) as error:
        raise InputError(f"{path}: cannot read the BLS table ({error}). {_ADVICE}") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def _read_rows(path: Path) -> Rows:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"the file is larger than {MAX_BYTES >> 20} MiB. {_ADVICE}")
    if path.suffix.lower() == ".zip":
        raise ValueError(f"this is an archive, so unpack it first. {_ADVICE}")
    content = path.read_bytes()
    if content.startswith((b"PK", b"\xd0\xcf")):
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return workbook.get_sheet_by_index(0).to_python(skip_empty_area=False)
    # Codes and numbers are ASCII, so the encoding of the foods' names does not matter.
    encoding = "utf-16" if content.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig"
    text = content.decode(encoding, errors="replace")
    delimiter = max("\t;,", key=text.lstrip().partition("\n")[0].count)
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def _read_foods(rows: Rows) -> dict[str, Nutrients]:
    start, code_column, columns = _find_header(rows)
    foods = {}
    for number, row in enumerate(rows[start:], start=start + 1):
        if not any(str(cell).strip() for cell in row):
            continue
        if len(row) <= max(code_column, *(column for column, _ in columns.values())):
            raise ValueError(f"row {number} has too few cells. The file may be cut off.")
        if not _CODE.fullmatch(code := str(row[code_column]).strip()):
            raise ValueError(f"row {number}: expected a BLS code such as G480100, found {code!r}.")
        foods[code] = Nutrients(
            **{
                name: _read_value(row[column], factor, name, number)
                for name, (column, factor) in columns.items()
            }
        )
    if not foods:
        raise ValueError(f"the table has no foods. {_ADVICE}")
    return foods


def _find_header(rows: Rows) -> tuple[int, int, dict[str, tuple[int, float]]]:
    """Return the header's row number, the column of the code, and each nutrient's column and factor."""
    for number, row in enumerate(rows[:_HEADER_ROWS], start=1):
        headers = [" ".join(str(cell).lower().split()) for cell in row]
        code_columns = [column for column, header in enumerate(headers) if header in _CODE_HEADERS]
        if not code_columns:
            continue
        columns: dict[str, tuple[int, float]] = {}
        for column, header in enumerate(headers):
            if (name := _NUTRIENT_OF.get(header.partition(" ")[0])) and not _ABOUT_A_VALUE.search(header):
                columns.setdefault(name, (column, 0.001 if "[mg" in header else 1))
        if missing := [code for name, code in _REQUIRED.items() if name not in columns]:
            raise ValueError(f"row {number}: the header has no column for {', '.join(missing)}. {_ADVICE}")
        return number, code_columns[0], columns
    raise ValueError(f"no column is headed 'BLS Code'. {_ADVICE}")


def _read_value(cell: object, factor: float, name: str, row: int) -> float | None:
    text, most = str(cell).strip(), 950 if name == "kcal" else 105
    if _UNKNOWN.fullmatch(text):
        return None
    if _TRACE.fullmatch(text):
        return 0.0
    try:
        value = float(text.replace(",", ".")) * factor
    except ValueError:
        value = -1
    if not 0 <= value <= most:
        raise ValueError(f"row {row}, {name}: expected a number from 0 to {most} for 100 g, found {text!r}.")
    return value
