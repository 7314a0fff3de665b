"""The app's page in Chromium: by mouse and keyboard on a laptop, and by touch on a phone."""

import json
import shutil
from dataclasses import dataclass

import pytest
from playwright.sync_api import Page, expect

from rezeptwerk.common.files import write_document
from rezeptwerk.pipeline.models.prediction import describe
from tests.model.support import DISHES, photo
from tests.serving.support import LIGHTS, SHADE, post, serving, upload
from tests.support.pages import LAPTOP, PHONE

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@dataclass
class Visitor:
    page: Page
    way: str

    def reach(self, target):
        """Put the focus on it, without pressing it."""
        if self.way == "keyboard":
            for _ in range(40):
                if target.evaluate("element => element == document.activeElement"):
                    return
                self.page.keyboard.press("Tab")
            pytest.fail("The Tab key does not get there.")
        target.tap() if self.way == "touch" else target.click()

    def press(self, name):
        self.reach(self.page.get_by_role("button", name=name, exact=True))
        if self.way == "keyboard":
            self.page.keyboard.press("Enter")

    def add(self, name):
        self.page.get_by_label("Add an ingredient").fill(name)
        self.press("Add")

    def item(self, name):
        return self.page.locator(f"#ingredients li[data-name={name}]")

    def sees(self, *names):
        expect(self.page.get_by_role("status")).to_be_empty()
        assert sorted(self.page.locator("#ingredients li span").all_inner_texts()) == sorted(names)

    def hold_answers(self):
        """Returns the function that lets them through."""
        held, is_open = [], []
        self.page.route("**/api/recipe", lambda route: route.continue_() if is_open else held.append(route))

        def release():
            is_open.append(True)
            for route in held:
                route.continue_()

        return release


@pytest.fixture(params=["mouse", "keyboard", "touch"])
def visitor(request, browser, app):
    """In front of the recipe for scrambled eggs."""
    is_phone, errors = request.param == "touch", []
    with browser.new_page(
        viewport=PHONE if is_phone else LAPTOP, has_touch=is_phone, is_mobile=is_phone
    ) as page:
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(str(app.base_url))
        upload(page, photo("white", "new"))
        expect(page.locator("#title")).to_have_text(DISHES["white"].title)
        yield Visitor(page, request.param)
    assert errors == []


def test_a_word_can_be_reached_and_stays_lit(visitor, app):
    page, names = visitor.page, post(app, photo("white", "new")).json()["ingredients"]
    if visitor.way == "keyboard":
        visitor.reach(page.locator("#instructions span").first)
        for key in ("End", "Home", *["ArrowRight"] * 6, "ArrowLeft"):
            page.keyboard.press(key)
    else:
        visitor.reach(page.locator("#instructions span").nth(5))
    page.mouse.move(0, 0)
    assert page.evaluate(LIGHTS) == [0.8 * (name == "Butter") for name in names]
    expect(page.locator("#instructions span").nth(5)).to_be_focused()


def test_the_middle_of_a_short_ingredient_lights_the_photo(visitor):
    visitor.reach(visitor.item("Ei"))
    visitor.sees("Butter", "Ei")
    assert any(visitor.page.evaluate(SHADE))


def test_edits_made_while_it_writes_all_count_and_leave_the_typing(visitor):
    release = visitor.hold_answers()
    visitor.add("Quark")
    visitor.add("Einhorn")
    visitor.press("Remove Butter")
    visitor.add("Salz")
    visitor.page.get_by_label("Add an ingredient").fill("Zuck")
    release()
    visitor.sees("Ei", "Quark", "Salz")
    expect(visitor.page.get_by_label("Add an ingredient")).to_have_value("Zuck")
    expect(visitor.page.get_by_role("alert")).to_contain_text("Einhorn")


def test_another_beam_keeps_the_users_list(visitor):
    visitor.add("Quark")
    visitor.sees("Butter", "Ei", "Quark")
    visitor.page.get_by_text("Options").click()
    visitor.page.get_by_label("Beam size").fill("2")
    visitor.press("Write the recipe")
    visitor.sees("Butter", "Ei", "Quark")
    visitor.press("Use the model's list")
    visitor.sees("Butter", "Ei")


def test_a_new_photo_never_shows_the_old_recipe(visitor):
    page, release = visitor.page, visitor.hold_answers()
    with page.expect_request("**/api/recipe"):
        visitor.add("Quark")
    page.locator("#file").set_input_files(
        {"name": "b.jpg", "mimeType": "image/jpeg", "buffer": photo("red", 9)}
    )
    with page.expect_request_finished(lambda request: request.url.endswith("recipe")):
        release()
    expect(page.locator("#recipe")).to_be_hidden()
    visitor.press("Write the recipe")
    visitor.sees(*DISHES["red"].ingredients)


def test_a_refusal_is_on_the_screen_and_gives_the_name_back(visitor):
    visitor.page.set_viewport_size({"width": visitor.page.viewport_size["width"], "height": 300})
    visitor.add("Einhorn")
    expect(visitor.page.get_by_role("alert")).to_contain_text("knows no ingredient 'Einhorn'")
    expect(visitor.page.get_by_role("alert")).to_be_in_viewport(ratio=0.9)
    expect(visitor.page.get_by_label("Add an ingredient")).to_have_value("Einhorn")


def test_an_added_ingredient_is_not_shown_as_found(visitor):
    visitor.add("Paradeiser")
    visitor.sees("Butter", "Ei", "Tomate")
    visitor.reach(visitor.item("Tomate"))
    assert not any(visitor.page.evaluate(SHADE))
    expect(visitor.page.locator("figcaption")).to_contain_text("did not find Tomate")


def test_two_names_in_one_entry_are_both_added(visitor):
    visitor.add("Topfen, Paradeiser")
    visitor.sees("Butter", "Ei", "Quark", "Tomate")


def test_on_a_phone_the_recipe_scrolls_into_view_and_the_photo_stays_there(page, app):
    page.set_viewport_size(PHONE | {"height": 480})
    page.goto(str(app.base_url))
    upload(page, photo("white", "new"))
    expect(page.locator("#title")).to_be_in_viewport(ratio=1)
    page.mouse.wheel(0, 150)
    expect(page.locator("#instructions")).to_be_in_viewport()
    expect(page.locator("#photo")).to_be_in_viewport(ratio=0.99)


def test_a_file_that_has_moved_is_not_blamed_on_the_server(page, app, tmp_path):
    (path := tmp_path / "dish.jpg").write_bytes(photo("white", "new"))
    page.goto(str(app.base_url))
    page.locator("#file").set_input_files(path)
    path.unlink()
    page.get_by_role("button", name="Write the recipe").click()
    expect(page.get_by_role("alert")).to_contain_text("may have been moved")


def test_a_run_from_the_sample_says_that_it_is_a_toy(learnt, home, page, app, cli, tmp_path):
    page.goto(str(app.base_url))
    expect(page.locator("#run")).to_contain_text(learnt[1])
    expect(page.locator("#notice")).to_be_hidden()
    home.create()
    [record] = shutil.copytree(learnt[0].runs, home.runs).glob("*/run.json")
    write_document(record, json.loads(record.read_bytes()) | {"sample": True}, format_version=2)
    with serving(home) as toy:
        page.goto(str(toy.base_url))
        expect(page.locator("#notice")).to_contain_text("is a toy")
    (tmp_path / "dish.jpg").write_bytes(photo("red", 0))
    assert "is a toy" in cli("predict", tmp_path / "dish.jpg").err


def test_similar_recipes_are_text_and_only_web_addresses_are_links(page, app, monkeypatch):
    urls = {"<i>Rührei</i>": "https://portal.example/1", "Omelett": "javascript:alert(1)", "Spiegelei": None}
    found = [{"recipe_id": "a:1", "title": title, "source": "a", "url": url} for title, url in urls.items()]
    monkeypatch.setattr(
        "rezeptwerk.serving.routes.describe", lambda answer: describe(answer) | {"similar": found}
    )
    page.goto(str(app.base_url))
    upload(page, photo("white", "new"))
    expect(page.locator("#similar li")).to_have_text([f"{title} (a)" for title in urls])
    assert page.locator("#similar a").evaluate_all("links => links.map(a => a.href)") == [found[0]["url"]]
