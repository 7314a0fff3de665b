from contextlib import nullcontext
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.schemas.table import Column, SchemaError, Table

PETS = Table(
    "pets",
    "Pets.",
    (Column("id", pa.int64(), "Id."), Column("kind", pa.string(), "Kind.", allowed=("cat", "dog"))),
    key=("id",),
)


def test_a_file_carries_its_schema_and_format(tmp_path):
    assert PETS.write(tmp_path / "pets", [pa.table({"kind": ["cat"], "id": pa.array([1], pa.int8())})]) == 1
    stored = pq.read_table(tmp_path / "pets")
    assert stored.schema.equals(PETS.schema)
    assert stored.schema.metadata[b"rezeptwerk.format"] == b"1"


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"id": [1]}, "missing or unknown columns kind"),
        ({"id": [None], "kind": ["cat"]}, "column id: a value is missing"),
        ({"id": ["one"], "kind": ["cat"]}, "column id"),
        ({"id": [1], "kind": ["fish"]}, "'fish' is none of cat, dog"),
        ({"id": [1, 1], "kind": ["cat", "dog"]}, "two rows share their id"),
    ],
)
def test_rows_that_do_not_fit_are_refused(tmp_path, columns, message):
    with pytest.raises(SchemaError, match=message):
        PETS.write(tmp_path / "pets", [pa.table(columns)])


@given(
    st.lists(st.lists(st.tuples(st.integers(0, 3), st.sampled_from(["cat", "dog"])), max_size=3), max_size=3)
)
def test_a_key_is_unique_across_chunks_sorted_or_not(tmp_path_factory, chunks):
    table, keys = replace(PETS, key=("id", "kind")), [key for chunk in chunks for key in chunk]
    path = tmp_path_factory.getbasetemp() / "pets"
    for ordered in (chunks, [[key] for key in sorted(keys)]):
        rows = [table.from_rows({"id": number, "kind": kind} for number, kind in chunk) for chunk in ordered]
        with pytest.raises(SchemaError) if len(set(keys)) < len(keys) else nullcontext():
            assert table.write(path, rows) == len(keys)
