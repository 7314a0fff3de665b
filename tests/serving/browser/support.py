"""Recipes that the browser's tests look for, and ways to read its pages."""

import io
from urllib.parse import quote, urljoin

from parsel import Selector
from PIL import ExifTags, Image

from tests.support.corpus import recipe, stored_photo

SETTINGS = ("filters.min_count=1", "text.min_chars=100")
MARKUP = "<img src=x onerror=alert(1)>"
ODD_ID = "test:a/../b?c='d\"#<e>%2F"
ODD_TITLE = 'Mama\'s "Auflauf" 1/2 & mehr'


def camera_photo():
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Artist] = "Erika Beispiel"
    Image.effect_mandelbrot((400, 300), (-2, -1, 1, 1), 40).convert("RGB").save(file, "JPEG", exif=exif)
    return file.getvalue()


def written_recipes(home):
    def soup(name, title, food, steps):
        lines = ["1 l Wasser", "1 EL Olivenöl", "1 TL Salz", *food]
        return recipe(name, lines, title=title, instructions=steps, servings=4)

    return [
        soup(
            "plain",
            "Klare Pastinakensuppe",
            ["500 g Pastinaken", "200 g Reis, gekocht"],
            "Die Pastinaken würfeln und im Olivenöl andünsten. Mit dem Wasser auffüllen, salzen und weich "
            "kochen, dann den Reis darin erwärmen. Guten Appetit!",
        ),
        soup(
            "nuts",
            "Selleriesuppe mit Walnüssen",
            ["400 g Knollensellerie", "50 g Walnüsse"],
            "Den Sellerie schälen, in Wasser mit Salz garen und fein pürieren. Die Walnüsse in Olivenöl "
            "rösten und zuletzt über jeden Teller streuen.",
        ),
        soup(
            "cheese",
            "Fenchelsuppe",
            ["2 Fenchel", "80 g Gorgonzola", "2 EL Yuzulikör"],
            "Fenchel hobeln und mit Olivenöl, Wasser und Salz eine Viertelstunde sieden lassen. Gorgonzola "
            "darin schmelzen und mit dem Likör abschmecken.",
        ),
        recipe("short", title=f"Schnelles Rührei {MARKUP}", instructions=f"Alles braten. {MARKUP}"),
        recipe(
            ODD_ID.partition(":")[2],
            ["2 Zwiebeln", "1 TL Salz", "3 Quarz'olini"],
            title=ODD_TITLE,
            url="javascript:alert(1)",
            categories=(MARKUP,),
            photos=(stored_photo(home, camera_photo()),),
        ),
    ]


def address_of(recipe_id):
    return f"/recipes/{quote(recipe_id, safe='')}"


def read(site, path, **query):
    answer = site.get(path, params=query or None)
    assert answer.status_code == 200, answer.text[-800:]
    return Selector(answer.text)


def text(node):
    return " ".join("".join(node.css("::text").getall()).split())


def total(page):
    return int(text(page.css("#total")).split()[0].replace(",", ""))


def links(page, path, selector="a"):
    return [urljoin(path, each) for each in page.css(f"{selector}::attr(href)").getall()]
