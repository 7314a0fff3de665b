"""What users come for, in Chromium, from the first page on."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.serving.browser.support import MARKUP, ODD_ID, ODD_TITLE, SETTINGS, address_of
from tests.serving.support import serving
from tests.support.corpus import build, column
from tests.support.pages import LAPTOP, PHONE, assert_readable


@pytest.fixture(params=[LAPTOP, PHONE], ids=["laptop", "phone"])
def tab(request, page):
    page.set_viewport_size(request.param)
    return page


def go_to(tab, name):
    tab.locator("#site").get_by_role("link", name=name, exact=True).click()


def choose(tab, menu, option):
    tab.locator(f"#{menu} summary").click()
    tab.locator(f"#{menu}").get_by_text(option, exact=True).click()


def search(tab, label, words):
    tab.get_by_label(label, exact=True).fill(words)
    tab.get_by_role("button", name="Search").click()


def test_find_the_vegan_soups_without_nuts(tab, site, browsed):
    tab.goto(str(site.base_url))
    go_to(tab, "Recipes")
    choose(tab, "diet", "vegan")
    choose(tab, "course", "soup")
    expect(tab.locator(".cards")).to_contain_text("Selleriesuppe mit Walnüssen")
    choose(tab, "without", "nuts")
    query = "SELECT title FROM recipes WHERE diet = 'vegan' AND course = 'soup' AND 'nuts' NOT IN allergens"
    titles = column(*browsed, query)
    expect(tab.locator(".cards b")).to_have_count(len(titles))
    assert sorted(tab.locator(".cards b").all_inner_texts()) == sorted(titles)
    assert "Klare Pastinakensuppe" in titles


def test_see_why_one_recipe_was_dropped_and_what_cleaning_changed_in_another(tab, site):
    tab.goto(str(site.base_url))
    go_to(tab, "Dropped")
    search(tab, "Words", "schnelles rührei")
    tab.get_by_role("link", name="Schnelles Rührei").click()
    expect(tab.locator("#dropped")).to_contain_text("instructions too short")
    expect(tab.locator("#raw")).to_contain_text(f"Alles braten. {MARKUP}")
    go_to(tab, "Recipes")
    search(tab, "Words", "pastinakensuppe")
    tab.get_by_role("link", name="Klare Pastinakensuppe").click()
    expect(tab.locator("#cleaning del")).to_have_text(["Guten Appetit!"])
    expect(tab.locator("#edits")).to_contain_text("wishes")


def test_teach_it_an_unknown_food(tab, own_site, home):
    tab.goto(str(own_site.base_url))
    go_to(tab, "Review")
    entry = tab.locator("#unknown .rows > li", has_text="2 EL Yuzulikör")
    entry.locator("pre").click()
    home.overrides_file.write_text(tab.evaluate("getSelection().toString()"), encoding="utf-8")
    build(home, *SETTINGS)
    entry.get_by_role("link", name="2 EL Yuzulikör").click()
    expect(tab.locator("#lines")).not_to_contain_text("unknown")
    tab.locator("#lines").get_by_role("link", name="Yuzulikör").click()
    expect(tab.locator("header")).to_contain_text("a kind of Likör")
    go_to(tab, "Review")
    expect(tab.locator("h1")).to_have_text("Review")
    expect(entry).to_have_count(0)


def test_every_page_fits_both_widths_and_breaks_no_policy(page, site):
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    recipes = map(address_of, (ODD_ID, "test:plain", "test:short"))
    for path in ("/", "/recipes", "/rejects", "/foods", "/foods/Käse", "/review", "/reports/", *recipes):
        page.goto(str(site.base_url.join(path)))
        assert_readable(page)
    assert complaints == []


def test_an_id_with_slashes_and_quotes_leads_to_its_page(page, site):
    page.goto(f"{site.base_url}/recipes")
    search(page, "Words", "mama's")
    page.get_by_role("link", name=ODD_TITLE).click()
    expect(page.locator("header .id")).to_have_text(ODD_ID)
    expect(page.locator(".hero")).to_have_js_property("naturalWidth", 400)
    go_to(page, "Foods")
    expect(page.locator("h1")).to_have_text("Foods")


def test_a_sample_photo_gets_a_recipe_whose_neighbours_are_in_the_browser(page, browsed, learnt, home):
    shutil.copytree(browsed[0].root, home.root)
    shutil.copytree(learnt[0].runs, home.runs)
    with serving(home, browser=True) as app:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(str(app.base_url))
        assert not any("/api/" in each for each in requests)
        page.get_by_role("button", name="Sample 1").click()
        first = page.locator("#similar a").first
        title = first.inner_text(timeout=60_000)
        first.click()
        expect(page.locator("h1")).to_have_text(title)
