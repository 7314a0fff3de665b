import gzip
from textwrap import dedent

import pytest

from rezeptwerk.importing import formats
from rezeptwerk.importing.formats import registry
from tests.importing.support import preview, write


@pytest.fixture(autouse=True)
def documented_format(monkeypatch):
    module = {}
    exec(dedent(formats.__doc__.partition("::")[2]), module)
    monkeypatch.setattr(registry, "FORMATS", (module["NOTES"], *registry.FORMATS))


def test_the_documented_format_is_found_in_a_folder_and_read(tmp_path):
    text = "#rezepte\nTee: Wasser | Minze\nBrei\nKäsebrot: Käse | Brot\n"
    write(tmp_path / "oma.notes.gz", gzip.compress(text.encode("cp1252")))
    result = preview(tmp_path)
    assert [(row["title"], row["ingredients"]) for row in result.rows] == [
        ("Tee", ["Wasser", "Minze"]),
        ("Käsebrot", ["Käse", "Brot"]),
    ]
    assert "oma.notes.gz, line 3: the line has no colon" in result.problem


def test_the_help_names_a_new_format(cli):
    assert "or Notes" in cli("import", "--help").out
