import html
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.crawlers.extraction.markup.lenient_json import MAX_DEPTH, BrokenJsonError, read_json

VALID = '{"name": "Brei", "list": ["a", "b"], "count": 2}'
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(st.characters(exclude_characters="\b\f&", codec="utf-8")),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.from_regex(r"[@a-z]{1,8}", fullmatch=True), inner, max_size=4)
    ),
    max_leaves=12,
)


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "Brei", "list": ["a", "b",], "count": 2,}',
        '{"name": "Brei",, "list": [, "a",, "b"], "count": 2}',
        '{"name": "Brei"\n"list": ["a"\n"b"]\n"count": 2}',
        '{"name": "Brei", // title\n"list": ["a", /* "c", */ "b"], "count": 2 // two\n}',
        '{"name": "Brei", <!-- list --> "list": ["a", "b"], "count": 2}',
        "{name: 'Brei', list: ['a', 'b'], count: 2}",
        "{“name”: “Brei”, “list”: [“a”, “b”], “count”: 2}",
        '{"name": "Brei", "count": 2, "list": ["a", "b"}',
        '{\xa0"name":\xa0"Brei", "list": ["a", "b"], "count": 2}',
        '{"list": ["a", "b", "name": "Brei", "count": 2}',
        '{"name": "Brei"}, "list": ["a", "b"], "count": 2}',
        '{"name": "Brei", "list": {"a", "b"}, "count": 2}',
        f"{{{VALID}}}",
        '{<br />\n"name": "Brei",</p><p>&nbsp;"list": [\\n"a", "b"\\n]\\n, {% endif %} "count": 2}',
        "{„name“: „Brei“, ”list”: [”a”, „b“], “count”: 2}",
        VALID.replace('"', '\\"'),
        f"//<![CDATA[\n{VALID}\n//]]>",
        f"/*<![CDATA[*/{VALID}/*]]>*/",
        f"<![CDATA[{VALID}]]>",
        f"<!--\n{VALID}\n-->",
        f"<!-- by a plugin -->{VALID}",
        f"\ufeff{VALID};",
        f"{VALID}}}",
        f"var recipe = {VALID};",
        html.escape(VALID),
        json.dumps(VALID),
    ],
)
def test_faults_of_syntax_are_forgiven(text):
    assert read_json(text) == [json.loads(VALID)]


@pytest.mark.parametrize("separator", ["", "\n", ",", ";\n"])
def test_several_values(separator):
    assert read_json(VALID + separator + VALID) == [json.loads(VALID)] * 2


@pytest.mark.parametrize(
    "text",
    [
        'Kuchen "Oma Else"',
        '"Arme Ritter" mit Zimt',
        'Tomaten "Roma", gehackt',
        'Sorte "Linda", "Sieglinde" oder "Nicola"',
        'Eine 10" Form',
        'Stufe "2": rühren',
        'Den „Hugo", kalt, servieren',
        'Mehl (Type "405")',
        "Erst das,\ndann\tdas // nicht /* dies */, ]",
    ],
)
def test_unescaped_characters_stay_in_their_string(text):
    written = f'{{"name": "{text}", "list": ["{text}", "b", "{text}"], "text": "{text}",}}'
    assert read_json(written) == [{"name": text, "list": [text, "b", text], "text": text}]


@pytest.mark.parametrize("end", ["}", "};", ",}"])
def test_a_key_repeated_for_each_ingredient_keeps_them_all(end):
    text = '{"recipeIngredient": "Salz", "recipeIngredient": "Mehl"'
    assert read_json(text + end) == [{"recipeIngredient": ["Salz", "Mehl"]}]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"recipeIngredient": "Salz", "Mehl", "a": 1}', {"recipeIngredient": ["Salz", "Mehl"], "a": 1}),
        ('{"recipeInstructions": {"a": 1}, {"a": 2}}', {"recipeInstructions": [{"a": 1}, {"a": 2}]}),
        ('{"rating": 4,5, "a": [4,5],}', {"rating": "4,5", "a": [4, 5]}),
        ('{"rating": {{ rating }}, "a": 1}', {"rating": "", "a": 1}),
        ('{"rating": , "a": 1}', {"rating": "", "a": 1}),
        ('{"name": "Q0", "a": "\\ud83d\\ude00",}', {"name": "Q0", "a": "😀"}),
        (r'{"name": "K\xe4se"}', {"name": "Käse"}),
    ],
)
def test_what_a_template_meant(text, expected):
    assert read_json(text) == [expected]


@pytest.mark.parametrize(
    ("before", "after"), [("", ""), ('{"@graph": [', "}"), ("", ', "review": [{"text": "Sehr gu')]
)
def test_a_fault_after_the_ingredients_and_steps_spares_the_recipe(before, after):
    recipe = {"recipeIngredient": ["Salz"], "recipeInstructions": ["Salzen."]}
    assert read_json(before + json.dumps(recipe)[:-1] + after) == [recipe]
    with pytest.raises(BrokenJsonError, match="breaks off"):
        read_json(before + json.dumps(recipe)[:-2])


@pytest.mark.parametrize(
    "steps", ["Salzen, dann essen.", ["Salzen.", "Essen."], [{"text": "A"}, {"text": "B"}]]
)
def test_a_recipe_cut_anywhere_is_whole_or_refused(steps):
    recipe = {"name": "Brei", "recipeIngredient": ["Salz", "Mehl"], "recipeInstructions": steps}
    text = json.dumps({"@graph": [recipe]})
    for end in range(1, len(text) - len("}]}")):
        with pytest.raises(BrokenJsonError):
            read_json(text[:end])
    for end in range(len(text) - len("}]}"), len(text)):
        assert read_json(text[:end]) == [recipe]


@pytest.mark.parametrize("noise", ['{"', "(", "{}", '"a" ', "x:", "/*"])
def test_noise_that_would_keep_json_repair_busy_is_refused(noise):
    with pytest.raises(BrokenJsonError):
        read_json('{"a": [' + noise * 100_000)


def test_invalid_escapes_lose_their_backslash():
    assert read_json(r'{"name": "Oma\'s \u00c4pfel \& Birnen"}') == [{"name": "Oma's Äpfel & Birnen"}]


@pytest.mark.parametrize(
    "text", ['{"list": ["a", "b"', '{"list": ["a", "b', '{"name": "Br', '{"name":', '{"na']
)
def test_a_text_that_breaks_off_is_refused(text):
    with pytest.raises(BrokenJsonError, match="breaks off"):
        read_json(text)


@pytest.mark.parametrize("depth", [MAX_DEPTH + 1, 100_000])
@pytest.mark.parametrize("suffix", ["", ";"])
def test_depth_is_limited(depth, suffix):
    assert read_json("[" * MAX_DEPTH + "]" * MAX_DEPTH + suffix)
    with pytest.raises(BrokenJsonError, match="64 levels"):
        read_json("[" * depth + "]" * depth + suffix)


@given(VALUES, st.sampled_from([None, 1]), st.booleans())
def test_the_forgiving_reader_agrees_with_the_strict_one(value, indent, ascii_only):
    text = json.dumps({"value": value}, indent=indent, ensure_ascii=ascii_only)
    assert read_json(text + ";") == [{"value": value}]


@given(st.text(alphabet="{}[]\"'“=%x:,\\/*<!-> \nau1"))
def test_any_text_is_read_or_refused(text):
    with suppress(BrokenJsonError):
        assert isinstance(read_json(text), list)


@given(VALUES, st.sampled_from([None, 1]), st.booleans())
def test_a_repair_keeps_every_string_and_number(value, indent, ascii_only):
    text = json.dumps({"value": value}, indent=indent, ensure_ascii=ascii_only)
    assert leaves(read_json(text[:-1] + ",}")) == leaves({"value": value})


def leaves(value):
    """json-repair drops an empty list from a list, which holds nothing to lose."""
    if isinstance(value, dict):
        value = [list(pair) for pair in value.items()]
    return [leaf for item in value for leaf in leaves(item)] if isinstance(value, list) else [value]
