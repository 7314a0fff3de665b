import io
import json
import shlex
import shutil
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from rezeptwerk.serving.browser.changes import compare_texts
from rezeptwerk.warehouse.home import Home
from tests.released.conftest import answers, unmigrated  # noqa: F401
from tests.serving.browser.support import MARKUP, ODD_ID, SETTINGS, address_of, links, read, text, total
from tests.serving.support import serving
from tests.support.corpus import build, column, land, picture, recipe, rows, stored_photo

PAGES = ("/recipes", "/rejects", "/foods", "/review", "/foods/Salz")
PHOTO = "recipe_id IN (SELECT recipe_id FROM images WHERE status = 'ok')"
CHEESE = (
    "recipe_id IN (SELECT recipe_id FROM ingredient_lines JOIN foods USING (name) WHERE category = 'cheese')"
)
FACETS = {
    "diet": "coalesce(diet, 'unknown') = '{}'",
    "course": "coalesce(course, 'unknown') = '{}'",
    "source": "source = '{}'",
    "split": "split = '{}'",
    "allergen": "'{}' IN allergens",
    "without": "'{}' NOT IN allergens",
    "flag": "replace('{}', ' ', '_') IN flags",
    "photo": f"({PHOTO}) = '{{}}'::BOOLEAN",
}


def count(browsed, condition, table="recipes"):
    return column(*browsed, f"SELECT count(*) FROM {table} WHERE {condition}")[0]


def options(page, key):
    return {text(each.css("span")[0]): int(text(each.css(".number"))) for each in page.css(f"#{key} a")}


@pytest.mark.parametrize(
    ("query", "condition"),
    [
        ({"q": "SUPPE"}, "title ILIKE '%suppe%'"),
        ({"q": "Erdäpfel"}, "'Kartoffel' IN ingredients"),
        ({"q": "hobeln", "instructions": "on"}, "instructions ILIKE '%hobeln%'"),
        ({"q": 'mama\'s "auflauf" 1/2'}, "title LIKE 'Mama%'"),
        ({"q": ODD_ID}, "title LIKE 'Mama%'"),
        ({"ingredient": "käse"}, CHEESE),
        ({"ingredient": ["Gorgonzola", "Yuzulikör"]}, "title = 'Fenchelsuppe'"),
        ({"diet": ["vegan", "vegetarian"], "photo": "yes"}, f"diet LIKE 'veg%' AND {PHOTO}"),
        ({"without": ["milk", "eggs"]}, "NOT list_has_any(allergens, ['milk', 'eggs'])"),
        ({"diet": "unknown", "photo": ["yes", "no"]}, "diet IS NULL"),
    ],
)
def test_the_count_and_the_export_command_agree_with_sql(site, browsed, query, condition):
    page = read(site, "/recipes", **query)
    where = shlex.split(text(page.css("#export")))[-1]
    assert total(page) == count(browsed, condition) == count(browsed, where) > 0


def test_the_export_command_exports_what_the_page_lists(own_site, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = read(own_site, "/recipes", ingredient="Käse", q="suppe")
    assert cli(*shlex.split(text(page.css("#export")))[1:], "--format", "jsonl").code == 0
    files = [
        path
        for path in tmp_path.glob("selection/**/*.jsonl")
        if "recipes" in path.relative_to(tmp_path).as_posix()
    ]
    titles = [json.loads(line)["title"] for path in files for line in path.read_text().splitlines()]
    assert sorted(titles) == sorted(map(text, page.css(".cards b"))) != []


def test_each_option_counts_what_it_would_leave(site, browsed):
    page, asked, shown = read(site, "/recipes", diet="vegetarian"), [], []
    for key, condition in FACETS.items():
        others = "true" if key == "diet" else "diet = 'vegetarian'"
        for value, number in options(page, key).items():
            asked.append(f"count(*) FILTER ({others} AND {condition.format(value)})")
            shown.append(number)
    assert rows(*browsed, f"SELECT {', '.join(asked)} FROM recipes") == [tuple(shown)]
    assert len(shown) > 30


def test_the_pages_of_a_search_hold_each_recipe_once(site, browsed):
    found, following = [], ["/recipes"]
    while following:
        page = read(site, following[0])
        found += links(page, "/recipes", ".cards a")
        following = links(page, "/recipes", "a[rel=next]")
    assert len(found) == len(set(found)) == count(browsed, "true") > 48


def test_the_counts_of_rejects_and_foods_agree_with_sql(site, browsed):
    rejects, cheese = read(site, "/rejects"), read(site, "/foods/Käse")
    assert total(rejects) == count(browsed, "true", "rejects")
    reasons = rows(*browsed, "SELECT replace(reason, '_', ' '), count(*) FROM rejects GROUP BY 1")
    assert options(rejects, "reason") == dict(reasons)
    assert total(read(site, "/foods")) == count(browsed, "true", "names")
    assert total(cheese) == count(browsed, CHEESE)
    [lines] = column(*browsed, "SELECT lines FROM names WHERE name = 'Gorgonzola'")
    assert f"Gorgonzola {lines}" in map(text, cheese.css("#kinds a"))
    assert "Pastinaken" in text(read(site, "/foods/Pastinake").css("#spellings"))


def test_the_lines_calories_add_up_to_the_recipes(site, browsed):
    page = read(site, address_of("test:plain"))
    *lines, whole = (float(text(cell).replace(",", "")) for cell in page.css("td[data-label=kcal]"))
    [stored] = column(*browsed, "SELECT kcal FROM nutrition WHERE recipe_id = 'test:plain'")
    assert whole == round(stored) == pytest.approx(sum(lines), abs=3)
    assert "Reis cooked" in text(page.css("#lines"))


@pytest.mark.parametrize("odd", [MARKUP, "' OR 1=1 --", '"><b id=x>', "a/../b", "%", "?", "$1", "\\", "\0"])
def test_a_query_stays_text(site, odd):
    for path, keys in (
        ("/recipes", ("q", "ingredient", "source")),
        ("/rejects", ("reason",)),
        ("/foods", "q"),
    ):
        page = read(site, path, **dict.fromkeys(keys, f"zz{odd}"))
        assert (total(page), page.css("main img, #x")) == (0, [])
    for answer in (site.get(address_of(f"zz{odd}")), site.get("/review", params={"version": odd})):
        assert (answer.status_code, "<img" in answer.text, "<b id" in answer.text) == (404, False, False)


def test_a_recipes_markup_and_address_stay_text(site):
    for path in (address_of(ODD_ID), address_of("test:short"), "/rejects?q=rührei"):
        page = read(site, path)
        assert MARKUP in text(page.css("body"))
        assert page.css("[onerror], a[href^=javascript]") == []


def test_too_long_a_search_is_refused(site):
    assert site.get("/recipes", params={"q": "ei " * 31}).status_code == 400


def test_only_the_versions_photos_are_served_and_without_their_metadata(own_site, home):
    answer = own_site.get("/photos", params={"recipe": ODD_ID})
    assert (Image.open(io.BytesIO(answer.content)).size, b"Erika" in answer.content) == ((400, 300), False)
    assert answer.headers["cache-control"] == "no-store"

    later = stored_photo(home, picture())
    land(home, [recipe("later", photos=(later,))])
    for name in ("test:later", "test:plain", later.sha256, "../home.json"):
        assert own_site.get("/photos", params={"recipe": name}).status_code == 404
    assert own_site.get("/photos", params={"recipe": ODD_ID, "position": 1}).status_code == 404


def test_a_forgotten_recipe_is_gone_from_every_page_at_once(own_site, browsed, home, cli):
    own = [address_of(ODD_ID), str(own_site.build_request("GET", "/photos", params={"recipe": ODD_ID}).url)]
    lists = ["/recipes?q=auflauf", "/foods?q=olini", "/review", "/rejects", "/reports/latest/report.html"]
    assert {own_site.get(path).status_code for path in (*own, *lists)} == {200}
    assert cli("forget", ODD_ID, "--yes").code == 0
    assert {own_site.get(path).status_code for path in (*own, *lists)} == {404, 410}
    build(home, *SETTINGS)
    assert {own_site.get(path).status_code for path in own} == {404}
    for path in lists:
        shown = text(read(own_site, path).css("main"))
        assert "Mama" not in shown
        assert "Quarz" not in shown
    assert own_site.get("/recipes", params={"version": browsed[1].id}).status_code == 410


def test_a_served_report_leads_to_recipes_and_foods_of_its_version(site, browsed):
    path = "/reports/latest/report.html"
    page = read(site, path)
    [dropped] = [each for each in links(page, path, "#rejects a") if "short" in each]
    [unknown] = [each for each in links(page, path, "#review a") if "Yuzu" in each]
    assert dropped.endswith(f"?version={browsed[1].id}")
    assert "instructions too short" in text(read(site, dropped).css("#dropped"))
    assert tomllib.loads(read(site, unknown).css("pre::text").get()) == {
        "products": {"Yuzulikör": {"parent": "Likör"}}
    }


def browse(home):
    """Open every kind of page, and return those of the first kept and the first dropped recipe."""
    with serving(home, browser=True) as site:
        pages = {path: read(site, path) for path in PAGES}
        assert total(read(site, "/recipes", ingredient="Salz")) > 0
        for address in pages["/recipes"].css("img::attr(src)").getall()[:2]:
            assert site.get(address[1:]).status_code == 200
        lists = (("/recipes", ".cards a"), ("/rejects", ".rows a"))
        return [read(site, each) for path, style in lists for each in links(pages[path], path, style)[:1]]


def test_the_version_of_an_earlier_release_can_be_browsed(answers, home):  # noqa: F811
    kept, *_ = browse(home)
    assert "As it arrived" in text(kept.css("#cleaning"))


def test_a_version_from_before_the_estimates_says_so(unmigrated, home):  # noqa: F811
    kept, *_ = browse(home)
    assert "no weights and nutrients" in text(kept.css("#lines"))


def test_a_pulled_version_can_be_browsed_without_its_raw_data(browsed, home, cli, tmp_path):
    shutil.copytree(browsed[0].root, home.root)
    other = Home(tmp_path / "other")
    assert cli("push", tmp_path / "remote").code == cli("pull", tmp_path / "remote", home=other).code == 0
    kept, dropped = browse(other)
    assert "does not have the raw recipe" in text(kept.css("#cleaning"))
    assert text(dropped.css("#dropped h2")) == "Dropped"


def test_an_empty_home_says_what_to_do_and_stays_empty(home):
    with serving(home, browser=True) as site:
        for answer in map(site.get, PAGES):
            assert (answer.status_code, "<code>build</code>" in answer.text) == (404, True)
            assert str(home.root) not in answer.text
    assert not home.root.exists()


@given(*[st.text("ab <\n!ä", max_size=30)] * 2)
def test_marking_changes_loses_no_text(raw, clean):
    before, after = compare_texts(raw, clean)
    assert ["".join(piece.text for piece in side) for side in (before, after)] == [raw, clean]
    same = [
        ["".join(piece.text.split()) for piece in side if not piece.is_changed] for side in (before, after)
    ]
    assert same[0] == same[1]


def test_links_stay_with_a_chosen_version_and_otherwise_follow_the_latest(own_site, browsed, home):
    old = browsed[1].id
    steps = (
        "Den Lauch in Ringe schneiden, mit den Zwiebeln in eine Form schichten und eine Stunde im Ofen "
        "backen."
    )
    land(home, [recipe("later", instructions=steps)])
    new = build(home, *SETTINGS).id
    assert total(read(own_site, "/recipes")) == total(read(own_site, "/recipes", version=old[:6])) + 1
    assert own_site.get(address_of("test:later"), params={"version": old}).status_code == 404
    for path in (f"/recipes?version={old}", f"/reports/{old}/report.html"):
        found = links(read(own_site, path), path, "#site a")
        assert [each for each in found if old not in each] == ["/reports/"]
    path = f"/reports/{new}/report.html"
    assert "/recipes" in links(read(own_site, path), path, "#site a")
