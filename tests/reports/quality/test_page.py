"""The report in Chromium, on a laptop and on a phone."""

import gzip
import json
from itertools import islice

from rezeptwerk.cli.main import main
from rezeptwerk.warehouse.versions.verdicts import VerdictStore
from tests.support.corpus import build, column, land
from tests.support.hostile import FORMULA, SCRIPT, SOURCE
from tests.support.pages import LAPTOP, open_file
from tests.support.quality import garble, week

ANALYSES = 23


def show(page, home, version_id):
    """Open the report, make sure that its first screen holds the overview, and return its JSON."""
    path = VerdictStore(home).report_file(version_id)
    open_file(page, path)
    overview = page.locator("#overview").bounding_box()
    assert overview["y"] + overview["height"] <= LAPTOP["height"]
    return json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))


def test_real_recipes_have_every_plot_and_the_leak_of_a_random_split(page, home, shared, tmp_path):
    with gzip.open(shared / "data/corpus/chefkoch.jsonl.gz") as corpus:
        (tmp_path / "chefkoch.jsonl").write_bytes(b"".join(islice(corpus, 12_000)))
    files = [tmp_path / "chefkoch.jsonl", shared / "data/photos/eigenmann/recipes.jsonl"]
    assert main(["--home", str(home.root), "import", *map(str, files)]) == 0
    version = build(home, "synonyms.enabled=false")
    content = show(page, home, version.id)
    assert page.locator("#verdict h2").inner_text() == "Passed"
    assert f"kept {version.manifest['counts']['recipes']:,}" in " ".join(page.inner_text("#funnel").split())
    figures = page.locator("#analysis figure").all()
    assert len(figures) == ANALYSES + len(content["analysis"]["nutrition"]["calories"])
    for figure in figures:
        assert figure.locator("rect, polyline, circle, .fill, .cloud span, td").count(), figure.inner_text()
    written = "SELECT count(DISTINCT (recipe_id, position)) FROM ingredient_lines WHERE name NOT NULL"
    assert [content["analysis"]["names_before"]["uses"]] == column(home, version, written)
    leak = content["leak"]
    assert leak["random"]["same_text"] > leak["version"]["alike"] == 0
    assert page.locator("#leak td").nth(3).inner_text().split()[0] == str(leak["random"]["same_text"])


def test_titles_names_and_sources_stay_text(page, hostile):
    show(page, hostile[0], hostile[1].id)
    assert page.locator("script, img, main b:not(.figures b), [onerror]").count() == 0
    assert hostile[1].id in page.title()
    for section, text in [
        ("#changes", SCRIPT),
        ("#rejects", SCRIPT),
        *(("#analysis", text) for text in (SCRIPT, FORMULA, SOURCE)),
    ]:
        assert text in page.text_content(section)


def test_the_first_screen_tells_why_a_week_is_blocked_and_what_changed(page, home, published, cli):
    land(home, map(garble, week(5)))
    blocked = cli("build", "--workers", 1).out.strip()
    content = show(page, home, blocked)
    assert page.inner_text("#verdict h2") == "Blocked"
    assert f"+{content['changes']['counts']['recipes']['added']}" in page.inner_text("#overview")
    page.click("#verdict a:text('garbled_text')")
    arrived = garble(week(1)[0])
    row = page.locator("#garbled_text .arrived", has=page.get_by_text(arrived.recipe_id, exact=True))
    assert row.is_visible()
    assert row.locator("strong").text_content() == arrived.title
    assert row.locator(".lines").text_content().split("\n")[:3] == list(arrived.ingredients[:3])
    assert row.locator(".text").text_content().startswith(arrived.instructions[:300])

    cli("publish", blocked, "--reason", SCRIPT)
    show(page, home, blocked)
    assert page.inner_text("#verdict q") == SCRIPT


def test_a_tablet_needs_no_sideways_scrolling(page, hostile):
    page.set_viewport_size({"width": 800, "height": 800})
    page.goto(VerdictStore(hostile[0]).report_file(hostile[1].id).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 800
