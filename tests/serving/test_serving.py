import base64
import io
import shutil
import sys

import pytest
from fastapi.testclient import TestClient
from PIL import ExifTags, Image
from playwright.sync_api import expect

from tests.model.support import DISHES, photo
from tests.serving.support import LIGHTS, MAX_BYTES, SHADE, encoded, post, serving, upload


def test_the_page_writes_a_recipe_and_lights_up_on_hover(app, page):
    content, dish = photo("green", "new"), DISHES["green"]
    answer = post(app, content, beam=2).json()
    page.goto(str(app.base_url))
    page.get_by_text("Options").click()
    page.get_by_label("Beam size").fill("2")
    with page.expect_response("**/api/recipe") as response:
        upload(page, content)
    assert response.value.json() == answer
    expect(page.locator("#title")).to_have_text(dish.title)
    expect(page.locator("#instructions")).to_have_text(dish.instructions)
    expect(page.locator("#origin")).to_have_text("Written by the model.")
    expect(page.locator("#kcal")).to_contain_text("Too few amounts")
    assert sorted(answer["ingredients"]) == dish.ingredients

    assert page.evaluate(SHADE) == [0] * 4
    page.locator("#ingredients li").nth(1).hover()
    regions = answer["regions"][1]
    assert page.evaluate(SHADE) == pytest.approx([215 * (1 - r / max(regions)) for r in regions], abs=1)
    assert any(page.evaluate(SHADE))

    page.locator("#instructions span", has_text="Rahm").hover()
    assert page.evaluate(LIGHTS) == [0.8 * (name == "Rahm") for name in answer["ingredients"]]
    assert page.evaluate(SHADE) == [0] * 4
    page.locator("h1").hover()
    assert page.evaluate(LIGHTS) == [0] * 4


def test_a_user_corrects_the_ingredients_in_the_page(app, page):
    page.goto(str(app.base_url))
    upload(page, photo("white", "new"))
    page.get_by_role("button", name="Remove Butter").click()
    expect(page.locator("#ingredients li")).to_have_text(["Ei"])
    for name in ("quark", "<b>Einhorn</b>"):
        page.get_by_label("Add an ingredient").fill(name)
        page.get_by_role("button", name="Add", exact=True).click()
        expect(page.locator("#ingredients li")).to_have_text(["Ei×", "Quark×"])
    expect(page.get_by_role("alert")).to_contain_text("knows no ingredient '<b>Einhorn</b>'")


@pytest.mark.parametrize(
    ("content", "status", "message"),
    [
        (b"<html>", 415, "is not an image"),
        (bytes(MAX_BYTES + 1), 413, "larger than 0.2 MB"),
        (bytes(3 * MAX_BYTES), 413, "larger than 0.2 MB"),
        (encoded(Image.new("1", (8000, 8000)), "PNG"), 413, "too many pixels"),
    ],
    ids=["no image", "just too large", "far too large", "too many pixels"],
)
def test_a_file_that_is_no_image_or_a_huge_one_is_refused(app, page, content, status, message):
    answer = post(app, content)
    assert answer.status_code == status
    assert message in answer.json()["detail"]
    page.goto(str(app.base_url))
    upload(page, content)
    expect(page.get_by_role("alert")).to_contain_text(message)
    expect(page.locator("#recipe")).to_be_hidden()


def test_a_rotated_phone_photo_gets_the_answer_of_the_upright_one(app, page):
    upright = Image.new("RGB", (600, 800), "blue")
    upright.paste("red", (0, 0, 600, 250))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    sideways = upright.transpose(Image.Transpose.ROTATE_90)
    assert post(app, encoded(sideways, "PNG", exif=exif)).json() == post(app, encoded(upright, "PNG")).json()

    page.goto(str(app.base_url))
    upload(page, encoded(sideways, "JPEG", exif=exif))
    expect(page.locator("#photo")).to_be_visible()
    shown = Image.open(
        io.BytesIO(base64.b64decode(page.locator("#photo").get_attribute("src").split(",")[1]))
    )
    assert shown.getpixel((400, 40)) == pytest.approx((255, 0, 0), abs=8)
    assert shown.getpixel((40, 400)) == pytest.approx((0, 0, 255), abs=8)


def test_an_upload_that_declares_no_length_is_cut_off_too(app):
    start = b'--x\r\nContent-Disposition: form-data; name="photo"; filename="dish.jpg"\r\n\r\n'
    headers = {"content-type": "multipart/form-data; boundary=x"}
    assert (
        app.post("/api/recipe", content=iter([start, bytes(2 * MAX_BYTES)]), headers=headers).status_code
        == 413
    )


def test_bad_fields_and_other_host_names_are_refused(app):
    assert post(app, photo("red", 0), beam=9).status_code == 422
    assert post(app, photo("red", 0), rerank=True).status_code == 400
    assert app.get("/api/model", headers={"host": "recipes.example"}).status_code == 421


def test_openapi_describes_the_routes(app):
    assert set(app.get("/openapi.json").json()["paths"]) == {"/health", "/api/model", "/api/recipe"}


def test_the_app_starts_without_a_run_and_takes_the_first_that_comes(learnt, home):
    with serving(home) as app:
        assert app.get("/health").json() == {"status": "ok", "run": None}
        assert post(app, photo("red", 0)).status_code == 503
        shutil.copytree(learnt[0].runs, home.runs)
        assert post(app, photo("red", 0)).json()["run"] == learnt[1]


@pytest.mark.usefixtures("run")
def test_serve_listens_on_loopback_by_default(cli, app, monkeypatch):
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    assert cli("serve", "--port", 0).out.startswith("http://127.0.0.1:")
    taken = cli("serve", "--port", app.base_url.port)
    assert taken.code == 2
    assert "Choose another --host or --port" in taken.err


@pytest.mark.parametrize(
    ("is_loopback", "flags", "parts"),
    [
        (True, [], {"/recipes", "/reports/"}),
        (True, ["--no-browse"], set()),
        (False, [], set()),
        (False, ["--reports"], {"/reports/"}),
        (False, ["--browse"], {"/recipes", "/reports/"}),
    ],
)
def test_an_open_host_shows_the_data_only_if_asked(cli, monkeypatch, is_loopback, flags, parts):
    apps = []
    monkeypatch.setattr("rezeptwerk.serving.server.is_loopback", lambda _: is_loopback)
    monkeypatch.setattr("uvicorn.Server.run", lambda server, _: apps.append(server.config.app))
    assert cli("serve", "--port", 0, *flags).code == 0
    client = TestClient(apps[0], base_url="http://localhost")
    routes = {path for path in ("/recipes", "/reports/", "/photos") if client.post(path).status_code == 405}
    assert routes - {"/photos"} == parts
    assert ("/photos" in routes) == ("/recipes" in parts)


def test_an_iphones_photo_is_read(app):
    picture = Image.open(io.BytesIO(photo("green", "new")))
    content = encoded(picture, "HEIF")
    assert content[4:12] == b"ftypheic"
    assert post(app, content).json()["title"] == DISHES["green"].title
    assert post(app, content[:-200]).status_code == 415


@pytest.mark.parametrize(
    ("given", "names"),
    [("Topfen", ["Quark"]), ("2 Eier", ["Ei"]), ("Topfen, Paradeiser", ["Quark", "Tomate"])],
)
def test_the_lexicons_names_are_taken(app, given, names):
    assert post(app, photo("red", 0), ingredients=[given]).json()["ingredients"] == names


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"format": 1, "run": "x", "checksum": "0"}x'])
def test_a_damaged_promotion_is_explained_and_can_be_mended(home, run, cli, damage):
    (home.runs / "promoted.json").write_text(damage)
    with serving(home, reports=True) as app:
        assert app.get("/health").json() == {"status": "degraded", "run": None}
        assert app.get("/reports/").status_code == 200
        for answer in (app.get("/api/model"), post(app, photo("red", 0))):
            assert answer.status_code == 503
            assert "promote RUN --force" in answer.json()["detail"]
            assert str(home.root) not in answer.text
        assert cli("promote", run, "--force").code == 0
        assert app.get("/health").json() == {"status": "ok", "run": run}


def test_without_pytorch_the_app_says_how_to_get_it(app, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    answer = post(app, photo("red", 0))
    assert (answer.status_code, "./run install" in answer.text) == (503, True)
    assert app.get("/").status_code == 200


@pytest.mark.parametrize(
    ("flags", "refused"),
    [([], {"/recipes", "/reports/"}), (["--reports"], {"/recipes"}), (["--browse"], set())],
)
def test_a_proxy_gets_the_data_only_if_asked(cli, monkeypatch, flags, refused):
    apps = []
    monkeypatch.setattr("uvicorn.Server.run", lambda server, _: apps.append(server.config.app))
    assert cli("serve", "--port", 0, *flags).code == 0
    client = TestClient(apps[0], base_url="http://localhost")
    for headers, expected in (({}, set()), ({"X-Forwarded-For": "192.0.2.1"}, refused)):
        paths = ("/", "/health", "/recipes", "/reports/")
        assert {path for path in paths if client.get(path, headers=headers).status_code == 403} == expected
