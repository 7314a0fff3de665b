import json

from rezeptwerk.warehouse.raw.quarantine import Quarantine, QuarantinedRow

ROW = QuarantinedRow("dump/r.csv", 3, "the recipe has no title", {"Zutaten": "Öl \ud83d"})


def test_a_row_is_kept_once(home):
    store = Quarantine(home)
    store.add([ROW, ROW])
    store.add(
        [
            QuarantinedRow("r.csv", 3, ROW.cause, ROW.content),
            QuarantinedRow("r.csv", 4, ROW.cause, ROW.content),
        ]
    )
    rows = [json.loads(line) for line in store.path.read_text("utf-8").splitlines()]
    assert [(row["format"], row["line"], row["content"]) for row in rows] == [
        (1, 3, ROW.content),
        (1, 4, ROW.content),
    ]


def test_a_persons_notes_in_the_file_stay(home):
    store = Quarantine(home)
    store.path.parent.mkdir(parents=True)
    store.path.write_text("fixed up to here")
    store.add([ROW])
    note, row = store.path.read_text("utf-8").splitlines()
    assert (note, json.loads(row)["file"]) == ("fixed up to here", "dump/r.csv")


def test_without_rows_nothing_is_written(home):
    Quarantine(home).add([])
    assert not home.root.exists()


def test_matching_lines_are_removed(home):
    store = Quarantine(home)
    assert store.remove(lambda line: True) == 0
    store.add(
        QuarantinedRow("a.csv", line, "no title", text) for line, text in enumerate(["Kürbis", "Möhre"])
    )

    assert store.remove(lambda line: "Kürbis" in line) == 1
    assert [json.loads(line)["content"] for line in store.path.read_text().splitlines()] == ["Möhre"]
