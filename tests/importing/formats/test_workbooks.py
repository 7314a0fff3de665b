import io
import sys
import zipfile
from datetime import date, timedelta
from html import escape

import pytest

from rezeptwerk.common.errors import InputError
from tests.importing.support import RECIPES, write, zipped

HEADER = ["Nr.", "Titel", "Zutaten", "Zubereitung"]
ROWS = [[int(r["id"]), r["title"], "\n".join(r["ingredients"]), r["instructions"]] for r in RECIPES]
MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"
ERROR, UNCALCULATED = object(), object()


def cell(place, value):
    """As Excel stores it: a date or a time is a number with a format."""
    if isinstance(value, str):
        return f'<c r="{place}" t="inlineStr"><is><t xml:space="preserve">{escape(value)}</t></is></c>'
    if isinstance(value, date):
        return f'<c r="{place}" s="1"><v>{(value - date(1899, 12, 30)).days}</v></c>'
    if isinstance(value, timedelta):
        return f'<c r="{place}" s="2"><v>{value / timedelta(days=1)}</v></c>'
    special = {None: "/>", ERROR: ' t="e"><v>#REF!</v></c>', UNCALCULATED: "><f>1+1</f><v/></c>"}
    return f'<c r="{place}"' + special.get(value, f"><v>{value}</v></c>")


def workbook(*sheets, merged=()):
    def package(*parts):
        rows = "".join(
            f'<Relationship Id="r{n}" Type="{RELATIONS}/{kind}" Target="{path}"/>'
            for n, (kind, path) in enumerate(parts)
        )
        return f'<Relationships xmlns="{PACKAGE}">{rows}</Relationships>'

    names = "".join(f'<sheet name="Blatt{n + 1}" sheetId="{n + 1}" r:id="r{n}"/>' for n in range(len(sheets)))
    formats = "".join(f'<xf numFmtId="{number}"/>' for number in (0, 14, 20))
    members = {
        "_rels/.rels": package(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{RELATIONS}"><sheets>{names}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": package(
            *(("worksheet", f"worksheets/{n}.xml") for n in range(len(sheets)))
        ),
        "xl/styles.xml": f"<styleSheet {MAIN}><cellXfs>{formats}</cellXfs></styleSheet>",
    }
    merges = "<mergeCells>" + "".join(f'<mergeCell ref="{area}"/>' for area in merged) + "</mergeCells>"
    for number, rows in enumerate(sheets):
        data = "".join(
            f'<row r="{line}">{"".join(map(cell, (f"{letter}{line}" for letter in "ABCDEFGH"), row))}</row>'
            for line, row in enumerate(rows, 1)
        )
        members[f"xl/worksheets/{number}.xml"] = (
            f"<worksheet {MAIN}><sheetData>{data}</sheetData>{merges}</worksheet>"
        )
    return zipped(members)


@pytest.mark.parametrize(
    "rows",
    [
        [HEADER, *ROWS],
        [["Omas Rezepte"], ["Stand", date(2024, 5, 1)], [], HEADER, *ROWS],
        [[]] * 60 + [[None, None, *row] for row in (HEADER, *ROWS)],
        [HEADER, [], ROWS[0], [" ", None], ROWS[1], HEADER, ROWS[2], []],
        [HEADER, *([str(row[0]), *row[1:]] for row in ROWS)],
    ],
    ids=["plain", "title rows", "far from the corner", "empty rows and a second header", "numbers as text"],
)
@pytest.mark.parametrize("name", ["r.xlsx", "r.csv"])
def test_a_sheet_reads_the_same_however_it_is_laid_out(read, name, rows):
    result = read(name, workbook(rows))
    assert (result.recipes, result.summary.set_aside, result.rows[0]["source"]) == (RECIPES, 0, "r")


@pytest.mark.parametrize(
    ("column", "value", "field", "expected"),
    [
        *(("Datum", day, "published", "2021-03-04") for day in (date(2021, 3, 4), "4.3.2021", 44259)),
        *(("Dauer", time, "total_minutes", 80) for time in (timedelta(minutes=80), "1:20", 80, " 80 ")),
        *(("Kalorien", kcal, "kcal_per_serving", 1250) for kcal in (1250, "1.250", "1.250,0 kcal")),
        ("Bewertung", "4,5", "rating", 4.5),
    ],
)
def test_dates_times_and_numbers(read, column, value, field, expected):
    assert read("r.xlsx", workbook([[*HEADER, column], [*ROWS[0], value]])).rows[0][field] == expected


@pytest.mark.parametrize(
    ("column", "value", "warning"),
    [
        ("Portionen", date(2024, 3, 2), "line 2: servings is no number"),
        ("Bewertung", date(2024, 5, 4), "line 2: rating is no number"),
        ("Dauer", 0.03125, "line 2: total_minutes is no number"),
        ("Datum", "04/03/2021", "line 2: published is no certain day"),
        ("Portionen", ERROR, "line 2: servings is the formula error #REF!"),
        ("Portionen", UNCALCULATED, "such as E2"),
    ],
)
def test_a_cell_that_cannot_be_read_is_named(cli, tmp_path, column, value, warning):
    path = write(tmp_path / "r.xlsx", workbook([[*HEADER, column], [*ROWS[0], value]]))
    assert warning in cli("import", "--dry-run", path).err


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([2, "Brei", date(2024, 2, 1), "l", "Milch"], "has the date 2024-02-01"),
        ([1170311223132020, "Brei", 1, "l", "Milch"], "has lost digits"),
        ([2, "Brei", ERROR, "l", "Milch"], "the formula error #REF!"),
        ([date(2024, 2, 1), "Brei", 1, "l", "Milch"], "the id has become the date"),
    ],
)
def test_what_a_spreadsheet_has_ruined_is_set_aside(read, row, cause):
    rows = [
        ["Nr.", "Rezept", "Menge", "Einheit", "Zutat"],
        [1, "Tee", 1.125, "l", "Wasser"],
        [None, None, 2, None, "Nelken"],
    ]
    result = read("r.xlsx", workbook([*rows, [], row]))
    assert [row["ingredients"] for row in result.rows] == [["1,125 l Wasser", "2 Nelken"]]
    assert "sheet Blatt1, line 5: " in result.problem
    assert cause in result.problem


@pytest.mark.parametrize(
    ("rows", "merged"),
    [
        (
            [
                ["Titel", "Zutaten", "Kategorie"],
                ["Tee", "1 l Wasser", "Heiß"],
                [None, "2 Nelken"],
                ["Grog", "Rum"],
            ],
            ["A2:A3", "C2:C4"],
        ),
        (
            [
                ["Titel", "Zutaten", None, "Kategorie"],
                ["Tee", "1 l Wasser", "2 Nelken", "Heiß"],
                ["Grog", "Rum"],
            ],
            ["B1:C1", "D2:D3"],
        ),
        (
            [
                ["Titel", "Zutaten", None, "Kategorie"],
                [None, "Menge", "Zutat"],
                ["Tee", "1 l", "Wasser", "Heiß"],
                [None, 2, "Nelken"],
                ["Grog", None, "Rum", "Heiß"],
            ],
            ["A1:A2", "B1:C1", "D1:D2"],
        ),
    ],
    ids=["title over its rows", "header over its columns", "header in two rows"],
)
def test_merged_cells(read, rows, merged):
    result = read("r.xlsx", workbook(rows, merged=merged))
    assert [(row["title"], row["ingredients"], row["categories"]) for row in result.rows] == [
        ("Tee", ["1 l Wasser", "2 Nelken"], ["Heiß"]),
        ("Grog", ["Rum"], ["Heiß"]),
    ]


def test_every_sheet_is_read_or_named(read):
    result = read("r.xlsx", workbook([HEADER, ROWS[0]], [], [["Tag", "Essen"]], [HEADER, [1, *ROWS[1][1:]]]))
    assert [row["recipe_id"] for row in result.rows] == ["r:1", "r-Blatt4:1"]
    (other,) = result.summary.refusals
    assert "sheet Blatt3, line 1: it has no column for title and ingredients" in other.message


def test_libreoffice_s_merged_cells_and_errors(read):
    def text(value, more=""):
        return (
            f'<table:table-cell office:value-type="string" {more}><text:p>{value}</text:p></table:table-cell>'
        )

    covered = "<table:covered-table-cell/>"
    rows = [
        [text("Titel"), text("Zutaten"), text("Kategorie")],
        [
            text("Tee", 'table:number-rows-spanned="2"'),
            text("Wasser"),
            text("Heiß", 'table:number-rows-spanned="3"'),
        ],
        [covered, text("Zimt, Nelken"), covered],
        [text("Grog"), text("Rum"), covered],
        [text("Punsch"), text("#DIV/0!", 'office:string-value="" calcext:value-type="error"')],
    ]
    table = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "table", "text", "calcext"))
    content = f'<office:document-content {spaces}><table:table table:name="A">{table}</table:table>'
    members = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<a/>"}
    result = read("r.ods", zipped(members | {"content.xml": content + "</office:document-content>"}))
    assert [(row["ingredients"], row["categories"]) for row in result.rows] == [
        (["Wasser", "Zimt, Nelken"], ["Heiß"]),
        (["Rum"], ["Heiß"]),
    ]
    assert "line 5: Zutaten holds the formula error" in result.problem


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_stray_cell_far_away_is_refused_within_the_limit_on_memory(read):
    with zipfile.ZipFile(io.BytesIO(workbook([HEADER, ROWS[0]]))) as book:
        members = {name: book.read(name).decode() for name in book.namelist()}
    stray = f'<row r="1048576">{cell("CL1048576", "x")}</row></sheetData>'
    members["xl/worksheets/0.xml"] = members["xl/worksheets/0.xml"].replace("</sheetData>", stray)
    with pytest.raises(InputError, match="Delete any stray cell"):
        read("r.xlsx", zipped(members))


@pytest.mark.parametrize(
    "content", [zipped({"xl/workbook.xml": "<kaputt"}), b"\xd0\xcf\x11\xe0" + bytes(600)], ids=range(2)
)
def test_a_damaged_workbook_is_refused(read, content):
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        read("r.xlsx", content)
