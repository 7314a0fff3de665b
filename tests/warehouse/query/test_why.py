import pytest

from rezeptwerk.schemas.tables import RECIPES
from rezeptwerk.shards.folder import ShardFolder
from tests.support.corpus import land
from tests.support.history import HOSTILE_TITLE, answer, dish


def why(cli, *arguments):
    return answer(cli("why", *arguments, "--format", "json"))


def test_a_kept_recipe_is_traced_from_its_batch_to_its_shard(cli, versions):
    story = why(cli, "test:plain")
    assert (story["status"], story["version"]) == ("kept", versions[-1].id)
    assert [(revision["batch"], revision["used"]) for revision in story["revisions"]] == [(1, True)]
    shards = ShardFolder.open(versions[-1].shards)
    [shard] = [shard for shard in shards.of_split(story["split"]) if shard.file == story["shard"]]
    assert "test:plain" in [sample.recipe_id for sample in shards.read(shard)]
    assert [photo["status"] for photo in story["photos"]] == ["ok"]
    lines = {line["line"]: line for line in story["lines"]}
    assert not lines["100 g Butter"]["merges"]
    merges = lines["2 Möhren"]["merges"]
    assert (merges[0]["from_name"], merges[-1]["to_name"]) == ("Möhren", lines["2 Möhren"]["name"])
    assert story["shard"] in cli("why", "test:plain").out


@pytest.mark.parametrize("reference", ["plain", "http://example.org/plain#top", "gericht PLAIN", "icht pla"])
def test_it_is_found_by_source_id_url_or_title(cli, versions, reference):
    assert why(cli, reference)["recipe_id"] == "test:plain"


def test_several_matches_are_listed_and_none_is_an_error(cli, versions):
    assert [match["recipe_id"] for match in why(cli, "Eintopf")["matches"]] == ["test:twin-1", "test:twin-2"]
    assert "test:twin-2" in cli("why", "Eintopf").out
    for reference in ("Gulasch", "%", "' OR true --", " ", "\udcff"):
        outcome = cli("why", reference)
        assert (outcome.code, outcome.err.count("\n")) == (2, 1)


def test_a_dropped_recipe_names_the_stage_and_the_reason(cli, versions):
    assert "by the text stage as instructions_too_short: 13 characters" in cli("why", "short").out


def test_a_rare_food_a_group_and_the_lack_of_a_photo_are_told(cli, versions):
    text = cli("why", "twin-2").out
    assert "(too rare)" in text
    assert "no usable photo" in text
    assert why(cli, "sharer")["group"] == ["test:secret"]
    assert "same photo" in cli("why", "sharer").out


def test_it_shows_the_text_and_fits_the_terminal(cli, versions, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    for reference in ("test:plain", "twin-2", "short"):
        shown = cli("why", reference).out
        assert max(map(len, shown.splitlines())) <= 60
        assert set(why(cli, reference)["instructions"].split()) <= set(shown.split())


def test_what_is_newer_than_the_version_or_retracted_says_so(cli, versions):
    first = ("--version", versions[0].id)
    assert f"Newer than version {versions[0].id}" in cli("why", "late", *first).out
    assert "takes its revision of batch 3" in cli("why", "twin-1", *first).out
    cli("retract", 3)
    assert why(cli, "late", *first)["status"] == "retracted"
    assert "next build leaves it out" in cli("why", "late").out


def test_it_needs_no_version_and_text_stays_text(cli, home):
    land(home, [dish("it's", "\x1b]0;x\x07 Ei", title=HOSTILE_TITLE)])
    text = cli("why", HOSTILE_TITLE).out
    assert "In no version yet" in text
    assert "=1+1 <script>'\"\\x1b[2J" in text
    assert "\x1b" not in text


def test_a_damaged_table_that_still_parses_gives_no_answer(cli, versions):
    table = versions[-1].table_file(RECIPES)
    table.write_bytes(versions[0].table_file(RECIPES).read_bytes())
    for command in (["sql", "FROM recipes"], ["why", "test:plain"], ["diff", versions[1].id]):
        outcome = cli(*command)
        assert (outcome.code, str(table) in outcome.err) == (1, True), command
