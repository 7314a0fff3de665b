from dataclasses import replace

from rezeptwerk.crawlers.extraction.page import extract_recipe
from tests.crawlers.crawling import crawl, fetches, fill, links, recipes
from tests.support.loopback_portal import Answer, page_path, photo, photo_path, recipe_page

PAGE, GALLERY = "/rezepte/7/Suppe.html", "/rezepte/bilderuebersicht/7/Suppe"


def picture(number, size="crop-960x540", recipe=7):
    return f"/rezepte/{recipe}/bilder/{number}/{size}/suppe.jpg"


def test_a_gallery_gives_all_photos_in_a_useful_size_also_after_a_fault_and_in_a_replay(cli, home, portal):
    portal.put("/rs/s0o6/Rezepte.html", links(PAGE))
    portal.put(PAGE, recipe_page("Suppe", [picture(1)]) + links(GALLERY))
    shown = [picture(1, "crop-240x300"), picture(2, "crop-240x300"), picture(3), picture(4, recipe=8)]
    portal.put(GALLERY, "".join(f'<amp-img src="{path}">' for path in shown))
    for number in (1, 2, 3):
        portal.put(picture(number), photo(number), "image/jpeg")
    portal.faults[GALLERY] = [Answer(status=403)]

    assert crawl(home, portal, "chefkoch").failed == 1
    assert len(recipes(home)["7"]["photos"]) == 1

    crawl(home, portal, "chefkoch", retry_failed=True)

    assert PAGE not in portal.asked()
    stored = [home.photos.read(found["sha256"]) for found in recipes(home)["7"]["photos"]]
    assert stored == [photo(1), photo(2), photo(3)]
    assert cli("crawl", "chefkoch", "--replay").out.startswith("chefkoch: 0 new or changed recipes (1 pages")


def test_saved_chefkoch_pages_name_their_gallery(shared):
    pages = shared / "data/pages/chefkoch.de"
    gallery = "https://www.chefkoch.de/rezepte/bilderuebersicht/1170311223132029"
    found = [extract_recipe((pages / f"hackbraten-{year}.html").read_bytes(), "") for year in (2023, 2025)]
    assert [recipe.gallery for recipe in found] == [f"{gallery}/Hackbraten-supersaftig", gallery]


def test_what_breaks_off_unannounced_is_fetched_again(home, portal):
    fill(portal, 2)
    portal.faults[photo_path(0)] = [replace(portal.answers[photo_path(0)], body=photo(0)[:-20])]
    portal.faults[page_path(1)] = [replace(portal.answers[page_path(1)], mishap="cut without length")]

    report = crawl(home, portal)

    assert (report.stored, report.failed, report.no_recipe) == (2, 0, 0)
    assert home.photos.read(recipes(home)["0"]["photos"][0]["sha256"]) == photo(0)


def test_what_is_no_photo_is_not_kept_as_one_whatever_it_is_called(home, portal):
    fill(portal, 5)
    portal.put(photo_path(0), "<html><body>Wartungsarbeiten</body></html>")
    portal.put(photo_path(1), "\n Bitte Cookies erlauben", "image/jpeg")
    portal.put(photo_path(2), '{"error": "quota"}', "application/json")
    portal.put(photo_path(3), b"", "image/jpeg")
    portal.put(photo_path(4), photo(4), "text/html")

    assert crawl(home, portal).failed == 4
    assert fetches(home, portal)[photo_path(0)]["detail"] == "not a photo (text/html; charset=utf-8)"
    assert [path.read_bytes() for path in home.photos.files()] == [photo(4)]

    fill(portal, 5)
    crawl(home, portal)

    assert not portal.asked("/rezept/")
    assert stored_photos(home) == {str(number): photo(number) for number in range(5)}


def test_a_photo_outlasts_an_error_page_in_its_place(home, portal):
    fill(portal, 1)
    crawl(home, portal)
    portal.add_recipe(0, "Kürbissuppe", lastmod="2026-02-01")
    portal.put(photo_path(0), "<html>Wartungsarbeiten</html>")
    portal.publish()

    assert crawl(home, portal).failed == 1
    assert stored_photos(home) == {"0": photo(0)}


def stored_photos(home):
    return {key: home.photos.read(row["photos"][0]["sha256"]) for key, row in recipes(home).items()}
