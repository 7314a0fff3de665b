import gzip
import io
from datetime import timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rezeptwerk.common.errors import InputError
from tests.importing.support import CAKE, RECIPES, SOUP


def parquet(rows):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), file)
    return file.getvalue()


def test_rows(read):
    assert read("r.parquet", parquet(RECIPES)).recipes == RECIPES


def test_a_file_that_was_compressed_again_is_refused(read):
    with pytest.raises(InputError, match="Unpack it first"):
        read("r.parquet.gz", gzip.compress(parquet(RECIPES)))


def test_arrows_own_types(read):
    fields = {
        "ingredients": [{"amount": Decimal("0.50"), "unit": "l", "name": "Milch"}],
        "prep_time": timedelta(hours=1),
        "rating": Decimal("4.5"),
        "image": {"bytes": b"photo", "path": None},
    }
    result = read("r.parquet", parquet([{**SOUP, **fields}]))
    (row,) = result.rows
    assert (row["ingredients"], row["prep_minutes"], row["rating"]) == (["0.5 l Milch"], 60, 4.5)
    assert result.summary.photos[None] == 1


def test_a_bad_row_is_named_by_its_number(read):
    result = read("r.parquet", parquet([SOUP, {**SOUP, "title": None}, CAKE]))
    assert result.recipes == [SOUP, CAKE]
    assert "line 2: the recipe has no title" in result.problem


def test_a_cut_off_file_is_refused(read):
    with pytest.raises(InputError, match="cut off or damaged"):
        read("r.parquet", parquet(RECIPES)[:-20])
