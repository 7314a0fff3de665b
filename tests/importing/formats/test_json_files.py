import gzip
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.common.errors import InputError
from rezeptwerk.crawlers.extraction.fields.keys import PART_NAMES
from rezeptwerk.importing import streams
from rezeptwerk.importing.fields.names import FIELD_NAMES
from rezeptwerk.importing.formats import json_files
from rezeptwerk.importing.rows import MAX_ROW_CHARS
from tests.importing.support import CAKE, RECIPES, SALAD, SOUP, dumps, json_lines, preview, write

ARRAY = dumps(RECIPES, indent=2)
SHAPES = {
    "array": ARRAY,
    "one line": dumps(RECIPES),
    "lines": json_lines(*RECIPES),
    "wrapper": dumps(
        {"count": 3, "meta": {"a": 1}, "users": [{"name": "x"}], "recipes": RECIPES, "tags": ["a"]}
    ),
    "deep wrapper": dumps({"data": {"books": [{"name": "A", "items": RECIPES}]}}, indent=1),
    "featured": dumps({"featured": SOUP, "recipes": [CAKE, SALAD]}),
    "filed by id": dumps({recipe["id"]: recipe for recipe in RECIPES}),
    "filed by title": dumps({r["title"]: {k: r[k] for k in r if k != "title"} for r in RECIPES}),
    "envelopes": json_lines(
        *({"_id": r["id"], "_source": {k: r[k] for k in r if k != "id"}} for r in RECIPES)
    ),
    "appended arrays": dumps([SOUP], indent=1) + dumps([CAKE, SALAD], indent=1),
    "objects in a row": "\n".join(dumps(recipe, indent=2) for recipe in RECIPES),
    "by column": dumps({key: {str(n): r[key] for n, r in enumerate(RECIPES)} for key in SOUP}),
    "names and data": dumps({"columns": list(SOUP), "data": [list(r.values()) for r in RECIPES]}),
    "two lists below a name": dumps({"app": "Kochbuch", "recipes": [SOUP], "archiv": [CAKE, SALAD]}),
    "filed by category": dumps({"Suppen": [SOUP], "Sonstiges": [CAKE, SALAD]}),
    "empty rows": dumps([{}, *RECIPES, None]),
    "raw line breaks": ARRAY.replace("\\n", "\n"),
    "cp1252": ARRAY.encode("cp1252"),
    "utf-16 gzip": gzip.compress(json_lines(*RECIPES).encode("utf-16")),
}


@pytest.mark.parametrize("name", ["r.json", "r.jsonl", "r.txt"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_recipes(read, name, shape):
    result = read(name, SHAPES[shape])
    assert (result.recipes, result.summary.set_aside) == (RECIPES, 0)


@pytest.mark.parametrize("spell", [repr, lambda recipe: dumps(dumps(recipe))])
def test_lines_that_python_printed_or_encoded_twice(read, spell):
    assert read("r.jsonl", "\n".join(map(spell, RECIPES))).recipes == RECIPES


BROKEN = [
    '{"title": "Brei", "ingredients": [{"name": "Milch"}] "id": 9}',
    '{"title": "Brei, "ingredients": ["Milch"]}',
    '{"title": "Brei", "ingredients": ["Milch",]}',
    '{"title": "Brei", /* süß */ "ingredients": ["Milch"]}',
]
BAD = {
    '{"title": "Brei"}': "no column for ingredients",
    '{"title": null, "ingredients": ["Milch"]}': "no title",
    '{"title": "Brei", "ingredients": 5}': "neither text nor a list",
    '{"title": "Brei", "ingredients": [{"amount": 1, "what": "Ei"}]}': "no name",
    '"Brei"': "not a JSON object",
}
LINES, LIST, WRAPPER = "\n\n{}\n{}\n{}\n", "\n[\n{},\n{},\n{}\n]", '{{"recipes":\n[\n{},\n{},\n{}\n]}}'


@pytest.mark.parametrize(("frame", "place"), [(LINES, "line 4"), (LIST, "line 4"), (WRAPPER, "record 2")])
@pytest.mark.parametrize("bad", BAD, ids=range(len(BAD)))
def test_a_bad_row_is_named_by_its_place_and_the_rest_land(read, frame, place, bad):
    result = read("r.json", frame.format(dumps(SOUP), bad, dumps(CAKE)))
    assert result.recipes == [SOUP, CAKE]
    assert f"r.json, {place}: " in result.problem
    assert BAD[bad] in result.problem


@pytest.mark.parametrize("bad", [*BROKEN, "[" * 50_000], ids=range(len(BROKEN) + 1))
def test_a_broken_line_stops_nothing(read, bad):
    result = read("r.json", LINES.format(dumps(SOUP), bad, dumps(CAKE)))
    assert (result.recipes, "line 4: invalid JSON" in result.problem) == ([SOUP, CAKE], True)


@pytest.mark.parametrize("frame", [LIST, WRAPPER])
@pytest.mark.parametrize("bad", BROKEN, ids=range(len(BROKEN)))
def test_a_broken_document_is_refused_with_its_place(read, frame, bad):
    with pytest.raises(InputError, match=r"r\.json, line 4: invalid JSON at character \d+"):
        read("r.json", frame.format(dumps(SOUP), bad, dumps(CAKE)))


@pytest.mark.parametrize("shape", ["array", "one line", "deep wrapper"])
def test_a_document_cut_anywhere_lands_nothing(read, shape):
    for end in range(3, len(SHAPES[shape])):
        with pytest.raises(InputError, match="invalid JSON"):
            read("r.json", SHAPES[shape][:end])


@pytest.mark.parametrize("shape", ["array", "one line", "wrapper", "objects in a row"])
def test_a_document_is_read_across_its_chunks(read, monkeypatch, shape):
    monkeypatch.setattr(streams, "CHUNK", 7)
    assert read("r.json", SHAPES[shape]).recipes == RECIPES


@pytest.mark.parametrize("damage", [lambda data: data[:-20], lambda data: data[:-8] + b"1234" + data[-4:]])
def test_a_damaged_gzip_lands_nothing_and_stops_no_other_file(tmp_path, damage):
    write(tmp_path / "a.jsonl.gz", damage(gzip.compress(json_lines(*[CAKE] * 100, SALAD).encode())))
    result = preview(write(tmp_path / "b.jsonl", json_lines(SOUP)).parent)
    assert (result.recipes, "cut off or damaged before byte" in result.problem) == ([SOUP], True)


def test_a_line_above_the_limit_is_passed_over(read):
    result = read("r.jsonl", json_lines(SOUP, {**SALAD, "title": "x" * MAX_ROW_CHARS}, CAKE))
    assert result.recipes == [SOUP, CAKE]
    assert "line 2: the row is longer than" in result.problem


def test_a_list_may_be_longer_than_an_object(read, monkeypatch):
    monkeypatch.setattr(json_files, "MAX_VALUE_CHARS", 2**20)
    long_list = ARRAY.replace("},", "}," + " " * 2**20)
    assert read("r.json", long_list).recipes == RECIPES
    with pytest.raises(InputError, match="Save a plain list, or JSON Lines"):
        read("r.json", '{"recipes": ' + long_list + "}")


def test_nested_columns_are_listed_and_can_be_mapped(read):
    content = dumps([{"kopf": {"speise": "Tee"}, "zutaten": ["Wasser"]}])
    with pytest.raises(InputError, match=r"'kopf\.speise'"):
        read("r.json", content)
    assert read("r.json", content, mapping=["title=kopf.speise"]).rows[0]["title"] == "Tee"


def test_schema_org(read, tmp_path):
    write(tmp_path / "tee.jpg", b"photo")
    tea = {
        "@type": "Recipe",
        "name": "Tee von Erna",
        "author": {"@type": "Person", "name": "Erna"},
        "image": "tee.jpg",
        "recipeIngredient": ["1 l Wasser"],
        "recipeInstructions": [{"@type": "HowToStep", "text": "Kochen."}],
    }
    for document in (tea, [{"@type": "WebSite", "name": "Blog"}, tea], {"@graph": [tea]}):
        result = read("r.json", dumps(document))
        assert result.recipes == [
            {"id": None, "title": "Tee", "ingredients": ["1 l Wasser"], "instructions": "Kochen."}
        ]
        assert (result.summary.photos[None], result.summary.set_aside) == (1, 0)


keys = st.sampled_from([*FIELD_NAMES, *PART_NAMES, "1", "author", "items", "@type", "columns", "data"])
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=8)
    | st.text("[]{}'\",1c(", max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(keys, values, max_size=5))
def test_no_row_harms_its_neighbours(tmp_path_factory, fields):
    path = write(
        tmp_path_factory.getbasetemp() / "any.jsonl", json_lines(SOUP, {**SALAD, **fields, "id": 9}, CAKE)
    )
    first, *_, last = preview(path).recipes
    assert (first, last) == (SOUP, CAKE)


@given(st.text('[]{}":,\\/ \nx', max_size=6), st.integers(0, len(ARRAY)), st.integers(0, 6))
def test_damage_is_never_silent_about_a_lost_recipe(tmp_path_factory, noise, start, length):
    path = write(tmp_path_factory.getbasetemp() / "any.json", ARRAY[:start] + noise + ARRAY[start + length :])
    with suppress(InputError):
        result = preview(path)
        assert len(result.rows) == 3 or result.summary.set_aside
