import json

from tests.support.history import files_naming, publish

LOOKALIKES = (
    "scratch/notizen.txt",
    "scratch/photos/urlaub.jpg",
    "scratch/photos/ab/urlaub.jpg",
    "scratch/tmp_notizen/0.parquet.txt",
    "reports/2025/report.html",
    "reports/202512261200/report.json",
    "exports/liste.json",
    "latest/liste.json",
    "runs/liste.json",
    "runs/2025/plan.txt",
    "cache/builds/liste.json",
    "cache/stages/mine/entwurf/a.txt",
    "versions/2025/manifest.json",
    "raw/tombstones/liste.json",
    "raw/batches/2025.json",
)


def test_no_command_deletes_a_file_that_it_did_not_write(cli, home, versions):
    assert cli("report", "--version", versions[0].id).code == 0
    folders = [path for path in home.root.rglob("*") if path.is_dir() and not path.is_symlink()]
    own = [*(folder / "notiz.txt" for folder in folders), *(home.root / name for name in LOOKALIKES)]
    for path in own:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    assert "holds your file notiz.txt" in cli("gc", "--keep", 0, "--grace", 0).out
    assert cli("forget", "test:secret", "--yes").code == 0
    assert files_naming(home, "quixot") == []
    publish(home)
    assert cli("gc", "--keep", 0, "--grace", 0).code == 0
    assert [path for path in own if not path.is_file() or path.read_text() != "mine"] == []
    assert {row["problem"] for row in json.loads(cli("verify", "--format=json").out)} == {"stray"}


def test_a_folder_with_other_files_becomes_a_home_with_a_warning(cli, home, tmp_path):
    dump = tmp_path / "a.json"
    dump.write_text(json.dumps({"title": "Ei", "ingredients": ["1 Ei"], "instructions": "Kochen."}))
    (home.root / "steuer").mkdir(parents=True)
    home.settings_file.touch()
    assert "is not empty: it holds steuer." in cli("import", dump).err
    assert "not empty" not in cli("import", dump).err
