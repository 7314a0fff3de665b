import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from rezeptwerk.cli.advice import NAMED_HOME, complete_commands
from rezeptwerk.cli.main import TASKS, rezeptwerk
from rezeptwerk.warehouse.home import Home
from tests.support.corpus import build, land, recipe


def assert_one_line_error(outcome, pattern, code=2):
    assert (outcome.code, outcome.out) == (code, "")
    assert re.fullmatch(f"error: .*{pattern}.*\n", outcome.err), outcome.err


def test_help_loads_no_heavy_library():
    script = "import sys; from rezeptwerk.cli.main import main; main(['--help']); print(*sys.modules)"
    *usage, modules = subprocess.check_output([sys.executable, "-P", "-c", script], text=True).splitlines()
    assert set(rezeptwerk.commands) <= set(" ".join(usage).split())
    heavy = {
        "airflow",
        "duckdb",
        "gensim",
        "nltk",
        "numpy",
        "PIL",
        "pyarrow",
        "pydantic",
        "scrapy",
        "spacy",
        "torch",
    }
    assert heavy.isdisjoint(modules.split())


@pytest.mark.parametrize(
    ("arguments", "pattern"),
    [
        (["build"], "holds no recipes.*import"),
        (["train"], "no version yet.*build"),
        (["review"], "no version yet.*build"),
        (["sql", "FROM recipes"], "holds no data.*import"),
        (["import", "nowhere.jsonl"], "nowhere.jsonl"),
        (["build", "--set", "text.langauge=de"], "Did you mean text.language"),
        (["build", "--workers", "0"], "--workers"),
        (["build", "--until", "soup"], "choose one of text, parse"),
        (["biuld"], "No such command"),
        (["normalize", "--version", "abc"], "no version 'abc'"),
    ],
)
def test_mistakes_get_one_line_and_create_nothing(cli, home, arguments, pattern):
    assert_one_line_error(cli(*arguments), pattern)
    assert not home.root.exists()


def test_help_lists_each_command_under_one_task_and_cuts_nothing_short(cli):
    assert sorted(name for names in TASKS.values() for name in names) == sorted(rezeptwerk.commands)
    assert not re.search(r"(?m)\w\.\.\.$", cli("--help").out)


@pytest.mark.parametrize(
    ("message", "completed"),
    [
        ("Run `build` for it.", "Run `rezeptwerk build --home 'my home'` for it."),
        (
            "`rezeptwerk why 'a && `b`' && rezeptwerk retract 2`",
            "`rezeptwerk why 'a && `b`' --home 'my home' && rezeptwerk retract 2 --home 'my home'`",
        ),
        ("It keeps it from `gc`. See `rezeptwerk gc --help`, or try `rezeptwerk demo`.", None),
    ],
)
def test_a_suggested_command_gets_the_home(message, completed):
    NAMED_HOME.set(Path("my home"))
    assert complete_commands(message) == (completed or message)


def test_errors_name_the_home_only_if_the_command_would_miss_it(cli, home, monkeypatch):
    assert f"`rezeptwerk train --home {home.root}`" in cli("runs").err
    assert f"`rezeptwerk import FILE --home {home.root}`" in cli("build").err
    monkeypatch.setenv("REZEPTWERK_HOME", str(home.root))
    assert "`rezeptwerk import FILE`" in cli("build").err


def test_a_checkout_without_torch_is_told_to_install_it(cli, monkeypatch):
    def lacking(home):
        raise ModuleNotFoundError(name="torch")

    monkeypatch.setattr(Home, "open", lacking)
    monkeypatch.setenv("REZEPTWERK_COMMAND", "./run")
    assert_one_line_error(cli("train"), "`./run install`", 1)


def test_a_home_of_a_newer_format_is_refused(cli, home):
    home.root.mkdir()
    (home.root / "home.json").write_text('{"format": 99}')
    assert_one_line_error(cli("versions"), "format 99.*Upgrade")


def test_raw_recipes_need_no_version_and_the_other_tables_say_that_they_do(cli, home):
    land(home, [recipe("1")])
    assert json.loads(cli("sql", "SELECT source_id FROM raw_recipes", "--format", "json").out) == [
        {"source_id": "1"}
    ]
    assert_one_line_error(cli("sql", "FROM recipes"), "belongs to a version.*build")


def test_sql_cannot_write(cli, home, tmp_path):
    land(home, [recipe()])
    target = tmp_path / "out.csv"
    for query in (
        f"COPY raw_recipes TO '{target}'",
        f"SELECT 1; COPY (SELECT 1) TO '{target}'",
        "DROP VIEW x",
        "",
    ):
        assert_one_line_error(cli("sql", query), "read-only")
    assert_one_line_error(cli("sql", "SELECT nothing FROM raw_recipes"), "nothing")
    assert not target.exists()


def test_text_stays_text_in_every_format(cli, home):
    land(home, [recipe(title="=1+1", instructions='a\x1b[2J\n"b"')])
    query = "SELECT title, instructions, ingredients, -1 AS n, 'nan'::DOUBLE AS n FROM raw_recipes"
    lines = ["2 Zwiebeln", "1 TL Salz"]
    [_, row] = csv.reader(io.StringIO(cli("sql", query, "--format", "csv").out))
    assert row[:4] == ["'=1+1", 'a\x1b[2J\n"b"', json.dumps(lines), "-1"]
    [row] = json.loads(cli("sql", query, "--format", "json").out)
    assert list(row.values()) == ["=1+1", 'a\x1b[2J\n"b"', lines, -1, None]
    assert r"a\x1b[2J\n" in cli("sql", query).out


def test_each_profile_has_its_own_latest(cli, home):
    land(home, [recipe()])
    thesis = build(home, "profile=thesis")
    assert "Zwiebeln" in cli("sql", "FROM vocabulary").out
    default = build(home)
    assert "Zwiebeln" not in cli("sql", "FROM vocabulary").out
    assert "Zwiebeln" in cli("--set", "profile=thesis", "sql", "FROM vocabulary").out
    listed = json.loads(cli("versions", "--format", "json").out)
    assert [(row["id"], row["latest"]) for row in listed] == [(thesis.id, True), (default.id, True)]


def test_settings_shows_what_applies(cli):
    listed = json.loads(cli("settings", "--profile", "thesis", "--format", "json").out)
    assert {row["key"]: row["value"] for row in listed}["filters.max_ingredients"] == 19


@pytest.mark.parametrize("command", rezeptwerk.commands)
def test_every_command_takes_the_global_options_once(cli, command):
    usage = cli(command, "--help").out
    assert re.findall(r"(?m)^  (--home|--set) ", usage) == ["--home", "--set"]


def test_the_home_after_the_command_wins_over_the_one_before_it_and_the_environment(
    cli, home, tmp_path, monkeypatch
):
    land(home, [recipe("1")])
    query = ("sql", "SELECT count(*) AS n FROM raw_recipes", "--format", "json")
    monkeypatch.setenv("REZEPTWERK_HOME", str(tmp_path / "other"))
    assert json.loads(cli(*query, "--home", home.root, home=Home(tmp_path / "empty")).out) == [{"n": 1}]
    assert_one_line_error(cli(*query, "--home", tmp_path / "empty"), "empty holds no data")


def test_settings_before_and_after_the_command_add_up_and_the_last_wins(cli):
    before = ("--set", "images.min_side=11", "--set", "filters.min_count=12")
    listed = json.loads(cli(*before, "settings", "--format", "json", "--set", "filters.min_count=13").out)
    values = {row["key"]: row["value"] for row in listed}
    assert (values["images.min_side"], values["filters.min_count"]) == (11, 13)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("norm", "normalize"), ("versions --ho", "--home"), ("--home x build --set a=b --profile t", "thesis")],
)
def test_bash_completes_commands_options_and_choices(typed, offered):
    script = f"""
        eval "$(_REZEPTWERK_COMPLETE=bash_source "$0")"
        COMP_WORDS=(rezeptwerk {typed}) COMP_CWORD={len(typed.split())}
        _rezeptwerk_completion "$0"
        echo "${{COMPREPLY[@]}}"
    """
    program = Path(sys.executable).with_name("rezeptwerk")
    assert subprocess.check_output(["bash", "-c", script, program], text=True) == f"{offered}\n"


def test_the_version_is_read_only_when_it_is_asked_for(cli):
    script = "import sys, rezeptwerk; print('importlib.metadata' in sys.modules, rezeptwerk.__version__)"
    was_read, version = subprocess.check_output([sys.executable, "-P", "-c", script], text=True).split()
    assert was_read == "False"
    assert cli("--version").out == f"rezeptwerk, version {version}\n"
