"""`normalize`, `review`, the overrides file and the public function."""

import json
import subprocess
import sys
import tomllib
from unittest.mock import ANY

import pytest

import rezeptwerk
from rezeptwerk.schemas.tables import NUTRIENTS
from tests.support.corpus import build, column, land, recipe

QUICK = (
    "duplicates.enabled=false",
    "checks.leakage=warn",
    "checks.unknown_names=warn",
    "synonyms.enabled=false",
    "nouns.enabled=false",
    "filters.min_count=1",
)


def answers(outcome):
    assert outcome.code == 0, outcome.err
    return [json.loads(line) for line in outcome.out.split("\n")[:-1]]


def names(results):
    return [[ingredient["name"] for ingredient in result["ingredients"]] for result in results]


@pytest.fixture
def version(home):
    """Its typos stage has learnt that `Quarzolni` is `Quarzolini`."""
    land(home, [recipe(None, ["2 Quarzolini", "1 Zuchini"]) for _ in range(20)])
    land(home, [recipe(None, ["1 Quarzolni", "1 Yuzulikör", "Salz"])])
    return build(home, *QUICK)


def test_a_line_becomes_one_object(cli):
    assert answers(cli("normalize", stdin="2-3 EL Vollrahm oder Milch, kalt\n")) == [
        {
            "line": "2-3 EL Vollrahm oder Milch, kalt",
            "heading": None,
            "ingredients": [
                {
                    "name": "Sahne",
                    "amount": 2,
                    "amount_max": 3,
                    "unit": "EL",
                    "note": "kalt",
                    "alternatives": ["Milch"],
                    "optional": False,
                    "known": True,
                    "grams": pytest.approx(37.5, rel=0.2),
                    "grams_from": "volume",
                    "nutrients": {**dict.fromkeys(NUTRIENTS, ANY), "kcal": pytest.approx(112, rel=0.2)},
                }
            ],
        }
    ]


def test_each_line_gets_an_answer_even_a_blank_one(cli):
    assert names(answers(cli("normalize", stdin="Salz\r\n\n \nTeig:\nMehl"))) == [
        ["Salz"],
        [],
        [],
        [],
        ["Mehl"],
    ]
    assert answers(cli("normalize")) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_files_from_windows_are_read(cli, encoding):
    results = answers(cli("normalize", stdin="½ l Öl\r\nKäse\r\n".encode(encoding)))
    assert [result["line"] for result in results] == ["½ l Öl", "Käse"]


def test_bad_bytes_cost_no_other_line(cli):
    results = answers(cli("normalize", stdin=b"Salz\n\x81\x00\xff\nMehl\n"))
    assert (len(results), names(results)[::2]) == (3, [["Salz"], ["Mehl"]])


def test_explain_gives_the_steps(cli):
    (result,) = answers(cli("normalize", "--explain", stdin="1 dl Vollrahm"))
    assert result["ingredients"][0]["steps"][-1] == {
        "stage": "parse",
        "rule": "alias",
        "before": "Vollrahm",
        "after": "Sahne",
        "evidence": "alias of sahne (ch)",
    }


def test_with_no_version_nothing_heavy_is_loaded_and_no_home_is_made(tmp_path):
    script = (
        "import sys; from rezeptwerk.cli.main import main; main(['--home', sys.argv[1], 'normalize']);"
        "print(sorted({'duckdb', 'numpy', 'pyarrow', 'spacy', 'scrapy', 'torch'} & set(sys.modules)))"
    )
    command = [sys.executable, "-P", "-c", script, tmp_path / "none"]
    output = subprocess.check_output(command, input="Quarzolini\n", text=True)
    assert output.splitlines()[1:] == ["[]"]
    assert not (tmp_path / "none").exists()


def test_a_version_adds_what_it_has_learnt(cli, home, version):
    lines = ["Quarzolni", "Quarzollini", "Yuzulikör"]
    assert names(rezeptwerk.normalize(lines)) == [[line] for line in lines]
    results = answers(cli("normalize", "--explain", stdin="\n".join(lines)))
    assert names(results) == [["Quarzolini"], ["Quarzolini"], ["Yuzulikör"]]
    assert results[0]["ingredients"][0]["steps"][-1]["evidence"] == "distance 1; 1 lines against 20"
    assert rezeptwerk.normalize(lines, home=home.root, version=version.id, explain=True) == results


def test_workers_give_the_same_answers_in_the_same_order(cli, home, version, monkeypatch):
    home.overrides_file.write_text('[merge]\n"Pastinake" = "Petersilienwurzel"\n')
    lines = "".join(f"{n} Pastinaken\n{n} Quarzolni\n\n" for n in range(1, 200))
    alone = answers(cli("normalize", stdin=lines))
    monkeypatch.setattr("rezeptwerk.cli.commands.normalize.BATCH_BYTES", 4000)
    monkeypatch.setattr("rezeptwerk.pipeline.normalizer_workers.MIN_LINES_FOR_WORKERS", 500)
    assert answers(cli("normalize", stdin=lines)) == alone
    assert names(alone[-3:]) == [["Petersilienwurzel"], ["Quarzolini"], []]


def test_a_pipe_gets_each_answer_before_it_sends_the_next_line(tmp_path):
    command = [sys.executable, "-m", "rezeptwerk", "--home", tmp_path, "normalize"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for line, name in (b"2 Eier\n", "Ei"), (b"Salz\n", "Salz"):
            process.stdin.write(line)
            assert names([json.loads(process.stdout.readline())]) == [[name]]


def test_an_edit_of_the_overrides_shows_at_once_but_a_named_version_keeps_its_own(cli, home, version):
    home.overrides_file.write_text('[rename]\n"Karotte" = "Möhre"', encoding="utf-8")
    assert names(answers(cli("normalize", stdin="Rüebli"))) == [["Möhre"]]
    assert names(answers(cli("normalize", "--version", version.id, stdin="Rüebli"))) == [["Karotte"]]


def test_what_the_overrides_say_is_part_of_the_version_and_their_layout_is_not(home, version):
    home.overrides_file.write_text("# nothing yet\nformat = 1\nnot_food = []\n")
    assert build(home, *QUICK).id == version.id
    home.overrides_file.write_text('[merge]\n"Quarzolini" = "Gurke"')
    changed = build(home, *QUICK)
    assert changed.id != version.id
    assert column(
        home, changed, "SELECT DISTINCT name FROM ingredient_lines WHERE line = '2 Quarzolini'"
    ) == ["Gurke"]


@pytest.mark.parametrize(("content", "cause"), [(b"[merge", "not valid TOML"), (b"# K\xe4se", "not UTF-8")])
@pytest.mark.parametrize("command", ["normalize", "build"])
def test_a_bad_overrides_file_is_named(cli, home, command, content, cause):
    land(home, [recipe()])
    home.overrides_file.write_bytes(content)
    outcome = cli(command, stdin="Salz")
    assert (outcome.code, outcome.out) == (2, "")
    assert str(home.overrides_file) in outcome.err
    assert cause in outcome.err


def test_the_review_changes_nothing_until_a_line_is_uncommented(cli, home, version):
    review = cli("review").out
    assert not any(value for key, value in tomllib.loads(review).items() if key != "format")
    assert review.index('# "Quarzolini",  # 21 lines') < review.index('# "Yuzulikör",')
    for line in ('["Zuchini", "Zucchini"]', '["Quarzolni", "Quarzolini"]', '"Yuzulikör" = "Likör"'):
        assert f"# {line}" in review
        review = review.replace(f"# {line}", line)
    home.overrides_file.write_text(review, encoding="utf-8")
    results = answers(cli("normalize", stdin="Zuchini\nQuarzolni\nYuzulikör"))
    assert names(results) == [["Zuchini"], ["Quarzolni"], ["Likör"]]


def test_the_review_leaves_out_merges_that_a_word_list_settles(cli, home):
    land(home, [recipe(None, ["2 Bio-Zitronen", "4 Salbeiblätter", "1 Zuchini"])])
    merged = column(home, build(home, *QUICK), "SELECT from_name FROM merges")
    assert {"Bio-Zitronen", "Salbeiblätter", "Zuchini"} <= set(merged)
    assert [name for name in merged if name in cli("review").out] == ["Zuchini"]


def test_a_review_needs_a_version(cli):
    outcome = cli("review")
    assert outcome.code == 2
    assert "no version yet" in outcome.err


def test_the_function_takes_a_text_or_any_iterable():
    assert names(rezeptwerk.normalize("Topfen\n\nKren")) == [["Quark"], [], ["Meerrettich"]]
    assert names(rezeptwerk.normalize(line for line in ["Topfen"])) == [["Quark"]]


def test_the_function_names_what_is_wrong_with_its_arguments(tmp_path):
    with pytest.raises(rezeptwerk.InputError, match="pass `home`"):
        rezeptwerk.normalize("Salz", version="abc")
    with pytest.raises(rezeptwerk.InputError, match="does not exist"):
        rezeptwerk.normalize("Salz", home=tmp_path / "none")
    with pytest.raises(rezeptwerk.InputError, match="Line 2 is float"):
        rezeptwerk.normalize(["Salz", float("nan")])


def test_lines_may_be_arguments(cli):
    lines = ["200 g Mehl", "", "2 Äpfel", "Salz " * 60]
    from_stdin = answers(cli("normalize", stdin="\n".join(lines)))
    assert names(from_stdin)[0] == ["Mehl"]
    assert answers(cli("normalize", *lines, stdin="1 Ei")) == from_stdin
    assert answers(cli("normalize", "\n".join(lines))) == from_stdin
    assert answers(cli("normalize", "-", stdin="\n".join(lines))) == from_stdin
    # As Python gets it from a terminal in Latin-1.
    assert answers(cli("normalize", "2 \udcc4pfel")) == from_stdin[2:3]


def test_the_region_decides_what_a_word_means(cli):
    assert names(answers(cli("normalize", "2 Peperoni"))) == [["Peperoni"]]
    assert names(answers(cli("normalize", "--region", "CH", "2 Peperoni"))) == [["Paprikaschote"]]


def test_lines_are_read_together_only_if_they_are_one_recipe(cli):
    lines = ["Teig:", "20 g Hefe oder", "1 Pck. Trockenhefe"]
    assert names(answers(cli("normalize", *lines))) == [[], ["Hefe"], ["Trockenhefe"]]
    results = answers(cli("normalize", "--recipe", *lines))
    assert names(results) == [[], ["Hefe"], []]
    assert (results[1]["heading"], results[1]["ingredients"][0]["alternatives"]) == ("Teig", ["Trockenhefe"])


def test_the_name_of_a_file_is_not_taken_for_a_line(cli, tmp_path):
    (tmp_path / "lines.txt").write_text("200 g Mehl\n")
    outcome = cli("normalize", tmp_path / "lines.txt")
    assert (outcome.code, outcome.out) == (2, "")
    assert f"normalize < {tmp_path}/lines.txt" in outcome.err
