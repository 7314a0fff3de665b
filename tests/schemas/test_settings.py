import pytest

from rezeptwerk.common.errors import InputError
from rezeptwerk.schemas.settings.loading import load_settings, setting_fields


@pytest.fixture
def file(tmp_path):
    return tmp_path / "rezeptwerk.toml"


def test_later_layers_win(file):
    file.write_text("[text]\nmin_chars = 1\nmax_chars = 10\n[images]\nmin_side = 10\n")
    environment = {"REZEPTWERK_TEXT_MAX_CHARS": "20", "REZEPTWERK_IMAGES__MIN_SIDE": "20"}
    settings = load_settings(file, environment, ["images.min_side=30"])
    assert (settings.text.min_chars, settings.text.max_chars, settings.images.min_side) == (1, 20, 30)


def test_a_profile_only_changes_defaults(file):
    file.write_text("filters.max_ingredients = 25\n")
    assert load_settings(None, {}, ["profile=thesis"]).filters.max_ingredients == 19
    assert load_settings(file, {}, ["profile=thesis"]).filters.max_ingredients == 25
    assert load_settings(file, {}, ["filters.max_ingredients=none"]).filters.max_ingredients is None


@pytest.mark.parametrize("text", ["fooby, kochbar", '["fooby", "kochbar"]'])
def test_lists_may_be_written_with_commas_or_as_toml(text):
    assert load_settings(arguments=[f"crawl.portals={text}"]).crawl.portals == ("fooby", "kochbar")


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("images.min_sid=3", "Did you mean images.min_side"),
        ("min_side=3", "Did you mean images.min_side"),
        ("images.min_side=wide", "images.min_side cannot be set with 'wide'"),
        ("images.min_side", "write KEY=VALUE"),
        ("profile=best", "'default' or 'thesis'"),
        ("split.test=0.9", "add up to less than 1"),
        ("compounds.min_pmi=nan", "finite"),
    ],
)
def test_a_wrong_argument_is_explained(argument, message):
    with pytest.raises(InputError, match=message):
        load_settings(arguments=[argument])


@pytest.mark.parametrize(
    ("text", "message"), [("[imgaes]\nmin_side = 3", "images.min_side"), ("a =", "TOML")]
)
def test_a_wrong_file_is_named(file, text, message):
    file.write_text(text)
    with pytest.raises(InputError, match=f"rezeptwerk.toml.*{message}"):
        load_settings(file)


def test_a_misspelt_variable_is_an_error_and_a_foreign_one_is_not():
    assert load_settings(None, {"REZEPTWERK_PORT": "tcp://", "REZEPTWERK_HOME": "x"}) == load_settings()
    with pytest.raises(InputError, match=r"REZEPTWERK_IMAGE_MIN_SIDE.*images\.min_side"):
        load_settings(None, {"REZEPTWERK_IMAGE_MIN_SIDE": "3"})


def test_every_setting_is_described():
    assert [key for key, field in setting_fields().items() if not field.description] == []
