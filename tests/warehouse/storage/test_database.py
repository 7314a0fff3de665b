from dataclasses import replace

import pytest

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.schemas.tables import IMAGES
from rezeptwerk.warehouse.storage.database import connect, read_files


@pytest.mark.parametrize(("names", "widths"), [(["old"], [None]), (["old", "new"], [None, 3])])
def test_files_from_before_a_column_was_added_still_read(tmp_path, names, widths):
    earlier = replace(IMAGES, columns=tuple(column for column in IMAGES.columns if column.name != "width"))
    for name, table in {"old": earlier, "new": IMAGES}.items():
        row = {"recipe_id": name, "position": 0, "status": "ok", "width": 3}
        table.write(tmp_path / name, [table.from_rows([row])])
    with connect() as database:
        rows = read_files(database, IMAGES, [tmp_path / name for name in names]).to_arrow_table()
    assert rows.column_names == IMAGES.schema.names
    assert IMAGES.conform(rows)["width"].to_pylist() == widths


def test_a_lack_of_memory_while_rows_are_streamed_names_the_setting():
    with pytest.raises(RezeptwerkError, match=r"raise build\.memory_gb"), connect():
        raise OSError("Out of Memory Error: failed to pin block of size 256.0 KiB (1.4 GiB/1.4 GiB used)")
    with pytest.raises(FileNotFoundError), connect():
        raise FileNotFoundError
