"""What `predict` shows with a writer, in a home with a real version."""

import json
import shutil

import pytest

from rezeptwerk.cli.main import main
from rezeptwerk.schemas.records import RawPhoto, RawRecipe
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.writer import open_batch
from tests.model.conftest import _one_thread  # noqa: F401
from tests.model.support import DISHES, QUICK_SETTINGS, photo

SETTINGS = QUICK_SETTINGS.replace("'transformer'", "'writer'") + (
    "checks.repetition = 'off'\ntext.min_chars = 1\ntext.language = 'any'\nimages.min_side = "
    "32\nimages.placeholder_titles = 99\n"
)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A home with the toy dishes under `thesis`, which keeps copies, and a writer that knows them."""
    home = Home.open(tmp_path_factory.mktemp("writing"))
    home.create()
    home.settings_file.write_text(
        f"{SETTINGS}profile = 'thesis'\nparse.lexicon = true\nfilters.min_count = 1\n"
    )
    with open_batch(home, "import", ["toy"]) as batch:
        for colour, dish in DISHES.items():
            for number in range(12):
                picture = RawPhoto("dish.jpg", home.photos.put(photo(colour, number)))
                lines, url = tuple(map(str, dish.lines)), f"https://toy.example/{colour}/{number}"
                texts = {"title": dish.title, "ingredients": lines, "instructions": dish.instructions}
                batch.add(
                    RawRecipe(
                        source="toy", source_id=f"{colour}{number}", url=url, photos=(picture,), **texts
                    )
                )
    for command in ("build", "train"):
        assert main(["--home", str(home.root), command]) == 0
    return home


@pytest.fixture
def predict(trained, home, cli, tmp_path):
    shutil.copytree(trained.root, home.root)
    (tmp_path / "dish.jpg").write_bytes(photo("white", "new"))
    return lambda *options: json.loads(
        cli("predict", tmp_path / "dish.jpg", "--format", "json", *options).out
    )


def test_a_draft_that_passes_is_shown_with_its_amounts(predict):
    answer = predict()
    assert (answer["origin"], answer["source"], answer["problems"]) == ("written", None, [])
    assert [(line["amount"], line["unit"], line["name"]) for line in answer["lines"]] == DISHES["white"].lines
    assert answer["steps"] == DISHES["white"].steps
    # Four eggs and a spoon of butter.
    assert 350 < answer["kcal"] < 500
    titles = [other["title"] for other in answer["similar"]]
    assert titles[0] == "Rührei"
    assert len(titles) == len(set(titles))


def test_a_real_recipe_stands_in_for_broken_drafts_until_it_is_forgotten(predict, cli):
    poor = cli(
        "train", "--set", "train.overrides.writer.rate=1e-9", "--set", "train.overrides.writer.epochs=1"
    )
    answer = predict("--run", poor.out.strip())
    assert (answer["origin"], answer["title"], answer["problems"]) == ("retrieved", "Rührei", [])
    assert answer["source"]["url"].startswith("https://toy.example/white/")
    assert [line["text"] for line in answer["lines"]] == ["4 Ei", "1 EL Butter"]

    assert cli("forget", answer["source"]["recipe_id"], "--yes").code == 0
    without_version = predict()
    assert (without_version["origin"], without_version["similar"]) == ("written", [])
    assert without_version["problems"]
    cli("build")
    assert answer["source"]["recipe_id"] not in json.dumps(predict())


def test_the_answer_says_when_it_departs_from_the_users_list(predict):
    assert predict("--ingredient", "Eier", "--ingredient", "Butter")["unmet"] == []
    assert predict("--ingredient", "Ei", "--ingredient", "Butter", "--ingredient", "Lachs")["unmet"] == [
        "It does not use Lachs."
    ]
    assert predict("--ingredient", "Ei")["unmet"] == ["It still uses Butter."]
