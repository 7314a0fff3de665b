import pytest

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.common.files import atomic_file, atomic_folder, read_document, write_document


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "file"
    target.write_text("old")

    def write():
        with atomic_file(target) as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_of_two_writers_of_a_folder_the_first_to_finish_wins(tmp_path):
    with atomic_folder(tmp_path / "folder") as slow, atomic_folder(tmp_path / "folder") as fast:
        (slow / "slow").touch()
        (fast / "fast").touch()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["fast", "folder"]


def test_a_newer_format_is_refused_by_name(tmp_path):
    write_document(tmp_path / "a.json", {}, format_version=2)
    with pytest.raises(InputError, match=r"a\.json has format 2"):
        read_document(tmp_path / "a.json", format_version=1)


@pytest.mark.parametrize("text", ["", "{", "[]", "{}", '{"format": "one"}'])
def test_a_damaged_document_is_named(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(RezeptwerkError, match=r"a\.json is damaged"):
        read_document(tmp_path / "a.json", format_version=1)
