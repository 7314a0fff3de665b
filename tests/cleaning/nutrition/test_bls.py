import pytest

from rezeptwerk.cleaning.nutrition.bls import read_bls
from rezeptwerk.cleaning.nutrition.tables import Nutrients
from rezeptwerk.common.errors import InputError
from tests.importing.formats.test_workbooks import workbook

HEADER = [
    *("BLS Code", "Lebensmittelbezeichnung", "ENERCJ Energie (Kilojoule) [kJ/100g]", "ENERCC Datenherkunft"),
    *("ENERCC Energie (Kilokalorien) [kcal/100g]", "PROT625 Protein (Nx6,25) [g/100g]", "PROT625 Referenz"),
    *("FAT Fett [g/100g]", "CHO Kohlenhydrate, verfügbar [g/100g]", "FIBT Ballaststoffe [g/100g]"),
]
ROW = ["G480100", "Zwiebel, süß", "170", "Formel", "40", "1,5", "Analyse", "<LOQ", "7", "-"]
ONION = {"G480100": Nutrients(40, 1.5, 0, 7)}


def as_csv(*rows):
    return "".join(";".join(row) + "\r\n" for row in rows)


def test_the_workbook_is_read(tmp_path):
    rows = [[HEADER[0], *HEADER[3:]], [ROW[0], ROW[3], 40, 1.5, *ROW[6:]]]
    (tmp_path / "bls.xlsx").write_bytes(workbook(rows))
    assert read_bls(tmp_path / "bls.xlsx") == ONION


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_its_sheet_is_read_as_a_spreadsheet_saves_it(tmp_path, encoding):
    (tmp_path / "bls.csv").write_bytes(as_csv(HEADER, ROW, [""] * 10).encode(encoding))
    assert read_bls(tmp_path / "bls.csv") == ONION


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        ("", "no column is headed 'BLS Code'"),
        ("PK\x03\x04 cut off", "cannot read the BLS table"),
        (as_csv(HEADER), "no foods"),
        (as_csv(HEADER[:5], ROW), "no column for PROT625, FAT, CHO"),
        (as_csv(HEADER, ROW, ROW[:5]), "row 3 has too few cells"),
        (as_csv(HEADER, ["Zwiebel", *ROW[1:]]), "row 2: expected a BLS code"),
        (as_csv(HEADER, [*ROW[:4], "viel", *ROW[5:]]), "row 2, kcal: .* found 'viel'"),
        (as_csv(HEADER, [*ROW[:5], "1500", *ROW[6:]]), "row 2, protein: .* found '1500'"),
    ],
)
def test_an_error_names_the_file_the_place_and_the_cause(tmp_path, content, message):
    if content is not None:
        (tmp_path / "bls.csv").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=rf"bls\.csv: .*{message}"):
        read_bls(tmp_path / "bls.csv")
