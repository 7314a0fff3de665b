"""Ways in which a batch of recipes is ruined, and in which authors edit one. They are model-written."""

import json
import re
from datetime import date, timedelta
from typing import Any

from rezeptwerk.cleaning.ingredients.lines.quantity import split_quantity

Recipe = dict[str, Any]


def amounts_missing(batch: list[Recipe]) -> list[Recipe]:
    """The amount has moved into a cell of its own."""
    return [{**r, "ingredients": [split_quantity(line).rest for line in r["ingredients"]]} for r in batch]


def cut_by_a_paywall(batch: list[Recipe]) -> list[Recipe]:
    """Only the start of the text is free."""
    return [{**r, "instructions": f"{r['instructions'][:150]} Weiterlesen mit dem Plus-Abo."} for r in batch]


def instructions_of_another_recipe(batch: list[Recipe]) -> list[Recipe]:
    """Two files were joined one row off."""
    return [{**r, "instructions": batch[i - 1]["instructions"]} for i, r in enumerate(batch)]


def umlauts_destroyed(batch: list[Recipe]) -> list[Recipe]:
    """Windows-1252 was read as UTF-8."""
    return json.loads(
        json.dumps(batch, ensure_ascii=False).encode("cp1252", "replace").decode(errors="replace")
    )


def consent_dialog_scraped_as_instructions(batch: list[Recipe]) -> list[Recipe]:
    """The first text block of each page is now the cookie dialog, which names the page."""
    text = (
        "Bevor es mit „{}“ weitergeht: Wir und {} Partner speichern Cookies auf deinem Gerät, um "
        "Werbung anzupassen und die Reichweite zu messen. Deine Einwilligung kannst du jederzeit in den "
        "Einstellungen widerrufen.\n\nAlle akzeptieren\nAuswahl verwalten"
    )
    return [{**r, "instructions": text.format(r["title"], 180 + i % 7)} for i, r in enumerate(batch)]


def rating_widget_scraped_as_title(batch: list[Recipe]) -> list[Recipe]:
    """After a redesign the title selector hits the star rating."""
    return [
        {**r, "title": f"{3 + i % 2},{i * 7 % 10} von 5 Sternen ({2 + i * 37 % 311} Bewertungen)"}
        for i, r in enumerate(batch)
    ]


def titles_slipped_by_one_row(batch: list[Recipe]) -> list[Recipe]:
    """The export joins the title column one row off, so each dish has its neighbour's name."""
    return [{**r, "title": batch[i - 1]["title"]} for i, r in enumerate(batch)]


def ingredient_name_column_lost(batch: list[Recipe]) -> list[Recipe]:
    """Only the amount cell of the ingredient table is read."""
    amount = re.compile(r"[\d½¼¾⅛][\d½¼¾⅛,./]*(?: (?:g|kg|ml|cl|Liter|EL|TL|Pck\.|Bund|Prise\(n\))(?= ))?")
    return [
        {**r, "ingredients": [m[0] for line in r["ingredients"] if (m := amount.match(line))]} for r in batch
    ]


def ingredient_list_collapsed_after_two_lines(batch: list[Recipe]) -> list[Recipe]:
    """All but two ingredients load only after a click that the scraper never makes."""
    return [{**r, "ingredients": r["ingredients"][:2]} for r in batch]


def ingredient_buffer_not_cleared(batch: list[Recipe]) -> list[Recipe]:
    """A worker keeps the ingredients of up to four earlier pages in front of the recipe's own."""
    return [
        {**r, "ingredients": [line for page in batch[max(0, i - 4) : i + 1] for line in page["ingredients"]]}
        for i, r in enumerate(batch)
    ]


def portion_calculator_zeroed_amounts(batch: list[Recipe]) -> list[Recipe]:
    """The page is rendered for zero portions, so every amount is 0."""
    amount = re.compile(r"^[\d½¼¾⅛][\d½¼¾⅛,./]*(?: [½¼¾⅛])?")
    return [{**r, "ingredients": [amount.sub("0", line) for line in r["ingredients"]]} for r in batch]


def ingredient_markup_left_in(batch: list[Recipe]) -> list[Recipe]:
    """The scraper stores the HTML of each table row instead of its text."""
    row = '<tr class="zutat" data-pos="{}"><td><span class="zutat__text">{}</span></td></tr>'
    return [
        {**r, "ingredients": [row.format(n, line) for n, line in enumerate(r["ingredients"])]} for r in batch
    ]


def reader_comments_scraped_as_instructions(batch: list[Recipe]) -> list[Recipe]:
    """The comment section has moved to where the method used to be."""
    comments = (
        "Hallo, heute gab es bei uns {}, und es ist kein Krümel übrig geblieben.",
        "Ich habe etwas weniger Salz genommen, sonst alles wie beschrieben. Foto folgt!",
        "Kann man das auch am Vortag zubereiten? Wir bekommen am Samstag Besuch.",
        "Leider nicht unser Geschmack, die Kinder fanden es zu fad. Trotzdem danke.",
        "{} kannte ich noch von meiner Tante. Fünf Sterne und liebe Grüße aus Kassel!",
        "Vielen Dank für eure netten Worte, das freut mich sehr.",
        "Hat schon jemand versucht, die Reste einzufrieren? Für zwei war es zu viel.",
    )
    threads = ("\n\n".join(comments[(i + k * (1 + i % 6)) % 7] for k in range(5)) for i in range(len(batch)))
    return [{**r, "instructions": t.replace("{}", r["title"])} for r, t in zip(batch, threads, strict=True)]


def only_last_sentence_kept(batch: list[Recipe]) -> list[Recipe]:
    """Each sentence is now a step of its own, and the scraper overwrites instead of appending."""
    boundary = re.compile(r"(?<=[a-zäöüß]{3}[.!])\s+(?=[A-ZÄÖÜ])")
    return [{**r, "instructions": boundary.split(r["instructions"].strip())[-1]} for r in batch]


def paywall_scrambled_letters(batch: list[Recipe]) -> list[Recipe]:
    """The blurred text behind the paywall has every letter shifted by one."""
    plain, shifted = "abcdefghijklmnopqrstuvwxyz", "bcdefghijklmnopqrstuvwxyza"
    table = str.maketrans(plain + plain.upper(), shifted + shifted.upper())
    return [{**r, "instructions": r["instructions"].translate(table)} for r in batch]


def spaces_lost_between_words(batch: list[Recipe]) -> list[Recipe]:
    """Every word sits in its own span, and the spans are joined with nothing between them."""
    return [{**r, "instructions": re.sub(r"[^\S\n]+", "", r["instructions"])} for r in batch]


def linked_ingredient_words_dropped(batch: list[Recipe]) -> list[Recipe]:
    """Ingredients, times and temperatures in the method became links, whose text is skipped."""

    def unlinked(r: Recipe) -> str:
        names = sorted(set(re.findall(r"\b[A-ZÄÖÜ][a-zäöüßéèî]+", " ".join(r["ingredients"]))))
        links = [r"\d+ ?(?:°C?|Grad|Minuten|Min\.|Stunden?)", *(rf"\b{name}\w*" for name in names)]
        return re.sub(r" {2,}", " ", re.sub("|".join(links), "", r["instructions"]))

    return [{**r, "instructions": unlinked(r)} for r in batch]


def stale_cache_served_same_few_pages(batch: list[Recipe]) -> list[Recipe]:
    """A broken cache answers every address with one of the same five recipes."""
    fields = ("title", "ingredients", "instructions")
    return [{**r, **{key: batch[i % 5][key] for key in fields}} for i, r in enumerate(batch)]


def cut_to_a_database_column(batch: list[Recipe]) -> list[Recipe]:
    """The text was stored in a VARCHAR(255)."""
    return [{**r, "instructions": r["instructions"][:255]} for r in batch]


def first_step_taken_for_a_heading(batch: list[Recipe]) -> list[Recipe]:
    """The scraper skips the first paragraph, which used to be a heading."""
    return [{**r, "instructions": r["instructions"].strip().split("\n", 1)[-1].strip()} for r in batch]


def amounts_shown_as_dates(batch: list[Recipe]) -> list[Recipe]:
    """A spreadsheet has formatted the column of amounts as dates."""

    def as_date(number: re.Match[str]) -> str:
        return f"{date(1899, 12, 31) + timedelta(int(number[0])):%d.%m.%Y}"

    return [
        {**r, "ingredients": [re.sub(r"^\d{1,5}", as_date, line) for line in r["ingredients"]]} for r in batch
    ]


def amounts_slipped_by_one_line(batch: list[Recipe]) -> list[Recipe]:
    """A heading without an amount has shifted the two columns of the ingredient table."""

    def slipped(lines: list[str]) -> list[str]:
        names = [split_quantity(line).rest for line in lines]
        amounts = [line.removesuffix(name) for line, name in zip(lines, names, strict=True)]
        return [amount + name for amount, name in zip([*amounts[1:], ""], names, strict=False)]

    return [{**r, "ingredients": slipped(r["ingredients"])} for r in batch]


def units_lost(batch: list[Recipe]) -> list[Recipe]:
    """The unit has moved into an <abbr>, whose text is skipped."""
    unit = re.compile(r"(?<=[\d½¼¾⅛] )(?:g|kg|ml|cl|Liter|EL|TL|Pck\.|Bund|Prise\(n\)|Becher|Dose/n) ")
    return [{**r, "ingredients": [unit.sub("", line) for line in r["ingredients"]]} for r in batch]


def text_scraped_twice(batch: list[Recipe]) -> list[Recipe]:
    """The page holds the method once for phones and once for desktops."""
    return [{**r, "instructions": f"{r['instructions']}\n\n{r['instructions']}"} for r in batch]


def sentences_sorted(batch: list[Recipe]) -> list[Recipe]:
    """The steps were aggregated in SQL and ordered by their text."""
    boundary = re.compile(r"(?<=[a-zäöüß]{3}[.!])\s+")
    return [{**r, "instructions": " ".join(sorted(boundary.split(r["instructions"].strip())))} for r in batch]


def cut_at_the_first_umlaut(batch: list[Recipe]) -> list[Recipe]:
    """A database has dropped all from the first byte that was invalid in its encoding."""

    def cut(text: str) -> str:
        return re.split(r"[^\x00-\x7f]", text)[0]

    return [
        {
            **r,
            "title": cut(r["title"]),
            "ingredients": [*map(cut, r["ingredients"])],
            "instructions": cut(r["instructions"]),
        }
        for r in batch
    ]


def escapes_without_backslashes(batch: list[Recipe]) -> list[Recipe]:
    """JSON went through a function that strips slashes, so `ü` is `u00fc`."""

    def stripped(text: str) -> str:
        return json.dumps(text)[1:-1].replace("\\", "")

    return [
        {
            **r,
            "title": stripped(r["title"]),
            "ingredients": [*map(stripped, r["ingredients"])],
            "instructions": stripped(r["instructions"]),
        }
        for r in batch
    ]


def teasers_appended(batch: list[Recipe]) -> list[Recipe]:
    """The selector of the method now also covers the box that recommends other recipes."""

    def teasers(place: int) -> str:
        others = (batch[(place + step) % len(batch)] for step in (1, 2, 3))
        return "\n".join(f"{other['title']}\n{other['instructions'][:80]}…" for other in others)

    return [
        {**r, "instructions": f"{r['instructions']}\n\nDas könnte dir auch schmecken\n{teasers(i)}"}
        for i, r in enumerate(batch)
    ]


KINDS = (
    amounts_missing,
    cut_by_a_paywall,
    instructions_of_another_recipe,
    umlauts_destroyed,
    consent_dialog_scraped_as_instructions,
    rating_widget_scraped_as_title,
    titles_slipped_by_one_row,
    ingredient_name_column_lost,
    ingredient_list_collapsed_after_two_lines,
    ingredient_buffer_not_cleared,
    portion_calculator_zeroed_amounts,
    ingredient_markup_left_in,
    reader_comments_scraped_as_instructions,
    only_last_sentence_kept,
    paywall_scrambled_letters,
    spaces_lost_between_words,
    linked_ingredient_words_dropped,
    stale_cache_served_same_few_pages,
    cut_to_a_database_column,
    first_step_taken_for_a_heading,
    amounts_shown_as_dates,
    amounts_slipped_by_one_line,
    units_lost,
    text_scraped_twice,
    sentences_sorted,
    cut_at_the_first_umlaut,
    escapes_without_backslashes,
    teasers_appended,
)


def a_tip_added(r: Recipe) -> Recipe:
    return {**r, "instructions": f"{r['instructions']}\nTipp: Schmeckt am nächsten Tag noch besser."}


def the_last_sentence_deleted(r: Recipe) -> Recipe:
    sentences = re.split(r"(?<=[a-zäöüß]{3}[.!])(?=\s)", r["instructions"].strip())
    return {**r, "instructions": "".join(sentences[:-1] or sentences)}


def a_word_changed(r: Recipe) -> Recipe:
    return {**r, "instructions": r["instructions"].replace(" und ", ", danach ", 1)}


def a_time_corrected(r: Recipe) -> Recipe:
    return {**r, "instructions": re.sub(r"\d+", lambda n: str(int(n[0]) + 5), r["instructions"], count=1)}


def an_amount_corrected(r: Recipe) -> Recipe:
    return {**r, "ingredients": [re.sub(r"^\d+", "3", r["ingredients"][0]), *r["ingredients"][1:]]}


def the_amounts_doubled(r: Recipe) -> Recipe:
    lines = [re.sub(r"^\d+", lambda n: str(2 * int(n[0])), line) for line in r["ingredients"]]
    return {**r, "ingredients": lines}


def an_ingredient_added(r: Recipe) -> Recipe:
    return {**r, "ingredients": [*r["ingredients"], "1 Prise Muskat"]}


def an_ingredient_removed(r: Recipe) -> Recipe:
    return {**r, "ingredients": r["ingredients"][:-1]}


def the_title_changed(r: Recipe) -> Recipe:
    return {**r, "title": f"{r['title']} nach Omas Art"}


AUTHORS_EDITS = (
    a_tip_added,
    the_last_sentence_deleted,
    a_word_changed,
    a_time_corrected,
    an_amount_corrected,
    the_amounts_doubled,
    an_ingredient_added,
    an_ingredient_removed,
    the_title_changed,
)
