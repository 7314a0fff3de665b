"""A remote that someone has edited, or that a later release has written."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from rezeptwerk.common.files import file_sha256, read_document, write_document
from rezeptwerk.warehouse.remote.documents import FileName
from rezeptwerk.warehouse.versions.store import VersionStore
from tests.support.history import fake_run


def edit(remote, record, section, name, change):
    """Changes a document among the objects, and updates every checksum on the way to it."""
    listing = json.loads(record.read_text())
    document = read_document(remote / "objects" / listing[section][name]["sha256"], format_version=9)
    change(document, listing)
    write_document(edited := remote / "edited", document, format_version=document.pop("format"))
    listing[section][name] = {"sha256": file_sha256(edited), "size": edited.stat().st_size}
    edited.rename(remote / "objects" / file_sha256(edited))
    record.write_text(json.dumps(listing))


@given(st.lists(st.sampled_from(["..", ".", "/", "a", "\\", "~", "\0", " ", "\n"]), max_size=7).map("".join))
def test_a_name_that_is_accepted_stays_in_its_folder(name):
    folder = Path("/nowhere/version")
    with suppress(ValidationError):
        assert folder in (folder / TypeAdapter(FileName).validate_python(name)).resolve().parents


@pytest.mark.parametrize("name", ["../../../escaped", "ABSOLUTE/escaped", "withdrawn.json"])
@pytest.mark.parametrize("in_record", [True, False])
def test_a_manifest_cannot_name_a_file_elsewhere(
    cli, ok, home, weeks, remote, other, tmp_path, name, in_record
):
    name, run = name.replace("ABSOLUTE", str(tmp_path)), fake_run(home, weeks[1]).name
    ok("push", remote, "--version", weeks[1].id, "--run", run)

    def add(document, listing):
        blob = listing["files"][next(iter(document["checksums"]))]
        document["checksums"][name] = blob["sha256"]
        listing["files"] |= {name: blob} if in_record else {}

    edit(remote, remote / f"versions/{weeks[1].id}.json", "files", "manifest.json", add)
    edit(remote, remote / f"runs/{run}.json", "files", "run.json", add)
    for options in ([], ["--run", run]):
        outcome = cli("pull", remote, *options, home=other)
        assert (outcome.code > 0, name in outcome.err) == (True, True)
    assert list(tmp_path.rglob(Path(name).name)) == VersionStore(other).all() == []


def test_nor_can_that_of_a_copied_folder(cli, weeks, other, tmp_path):
    copy = shutil.copytree(weeks[1].path, tmp_path / "copy")
    (tmp_path / "beside").write_text("Mine.")
    checksums = weeks[1].manifest["checksums"] | {"../beside": file_sha256(tmp_path / "beside")}
    write_document(copy / "manifest.json", weeks[1].manifest | {"checksums": checksums}, format_version=1)
    assert (cli("pull", copy, home=other).code, other.root.exists()) == (2, False)


@pytest.mark.parametrize(
    ("section", "name", "change"),
    [
        ("files", "manifest.json", lambda document, _: document["settings"].update(profile="../../x")),
        ("files", "manifest.json", lambda document, _: document.update(id="../x")),
        ("files", "manifest.json", lambda document, _: document.update(format=99)),
        ("files", "manifest.json", lambda document, _: document.pop("counts")),
        ("files", "manifest.json", lambda _, listing: listing["files"].pop("images.parquet")),
        ("report", "verdict.json", lambda document, _: document.update(version="../../x")),
    ],
)
def test_a_version_that_is_not_what_it_claims_is_refused(
    cli, ok, weeks, remote, other, section, name, change
):
    ok("push", remote)
    edit(remote, remote / f"versions/{weeks[1].id}.json", section, name, change)
    assert (cli("pull", remote, home=other).code, VersionStore(other).all()) == (2, [])


def test_a_later_format_is_neither_read_nor_written(cli, weeks, remote, other):
    remote.mkdir()
    (remote / "remote.json").write_text('{"format": 2}')
    assert "Upgrade Rezeptwerk" in cli("push", remote).err
    assert "Upgrade Rezeptwerk" in cli("pull", remote, home=other).err
    assert [path.name for path in remote.iterdir()] == ["remote.json"]
