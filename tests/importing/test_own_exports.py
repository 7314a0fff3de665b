"""An export has labels where a recipe has lines, so none of it may land."""

import pytest

from rezeptwerk.common.errors import InputError
from rezeptwerk.warehouse.export.formats import WRITERS
from tests.importing.support import SOUP, dumps, preview, write, zipped
from tests.warehouse.export.conftest import exports, hostile

__all__ = ["exports", "hostile"]
REFUSAL = "export of Rezeptwerk"


@pytest.mark.parametrize("kind", WRITERS)
def test_an_export_is_refused_whole_packed_or_in_pieces(exports, tmp_path, kind):
    folder = exports / kind
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }
    archive = write(tmp_path / "export.zip", zipped(files))
    del files["export.json"]
    pieces = [write(tmp_path / "pieces" / name, content) for name, content in files.items()]
    for path in (folder, archive, tmp_path / "pieces"):
        with pytest.raises(InputError, match=REFUSAL):
            preview(path)
    for piece in pieces:
        with pytest.raises(InputError):
            preview(piece)


def test_an_export_among_other_files_is_named_once(exports, tmp_path):
    result = preview(exports / "csv", write(tmp_path / "export.json", dumps([SOUP])).parent)
    assert result.recipes == [SOUP]
    (refusal,) = result.summary.refusals
    assert REFUSAL in refusal.message


def test_a_query_that_has_the_lines_is_taken_with_map(read):
    record = SOUP | {
        "recipe_id": "a:1",
        "split": "train",
        "group_id": "g",
        "ingredients": ["Öl"],
        "lines": ["2 EL Öl"],
    }
    assert read("r.json", dumps([record]), mapping=["ingredients=lines"]).rows[0]["ingredients"] == [
        "2 EL Öl"
    ]
