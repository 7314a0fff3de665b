"""The metrics of a batch: what a redesign, a paywall or a broken scraper does to recipes, in general terms.

A metric is a yes-or-no question about one recipe. Good recipes answer yes now and then, so what counts is the
share in a batch. A new metric is one entry in `METRICS`.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from rezeptwerk.schemas.damage import Ruin
from rezeptwerk.schemas.named_lines import WORD
from rezeptwerk.warehouse.checks.features import MIN_SHARING, Feature, Recipe, Sample, Size

MARKUP = re.compile(
    r"</?[a-zA-Z][^<>]*>|&#?\w{2,8};|\\[nu]|\{\{|\$\{|%[0-9A-F]{2}|[\[{]\s*[\"']|\[object |[{;]\s*[\w-]+:[^ ]"
    r"|\b(?:undefined|null|None|NaN|nan)\b"
)
NO_AMOUNT = re.compile(r"\d{6}|\d+[./-]\d+[./-]\d|\d\d\. ?(?:Jan|Feb|Mrz|Mär|Apr|Mai)\b|\d+[.,]\d+[eE][+-]")
ZERO_AMOUNT = re.compile(r"0(?![.,]?\d*[1-9])")
ZERO = re.compile(r"(?<![\d,.:])0+ ?(?:min|°|grad|st)")
SITE_WORDS = re.compile(
    r"einwillig|datenschutz|\babo\b|abonn|premium|anmelden|einloggen|registrier|javascript|browser|captcha"
    r"|weiterlesen|freischalt|\bmitglied|\bzugang|kostenlos|kostenpflichtig|\blog-?in\b|\bkonto\b|\bapp\b"
)
KITCHEN_WORDS = re.compile(
    "glas|servier|garnier|dekorier|appetit|backen|rühr|misch|mix|shak|seih|schmeck|minut"
)
# A German instruction ends in an infinitive.
OPEN_END = re.compile(r"(?:[\w,](?<![elr]n)|\.\.\.|…)\]?$")
# The check `garbled_text` watches the one that is left out.
RUINED = frozenset(Ruin) - {Ruin.GARBLED}


@dataclass(frozen=True)
class Case:
    recipe: Recipe
    batch: Sample
    """The sample that the recipe is in."""
    usual: Sample | None
    """What its source has published."""


Test = Callable[[Case], bool | None]
"""It gives None where the question does not apply."""


@dataclass(frozen=True)
class Metric:
    check: str
    label: str
    """It completes `3 of 80 recipes …`."""
    test: Test
    cause: Literal["damage", "either", "style", "harmless"]
    """What makes its share rise in a source. The more innocent that is, the further it may rise."""
    warn: float | None = None
    block: float | None = None
    """These two shares are the limits for any source, whatever it has published."""


def _if(applies: Callable[[Recipe], object], test: Callable[[Recipe], object]) -> Test:
    return lambda case: bool(test(case.recipe)) if applies(case.recipe) else None


def _of_all(test: Callable[[Recipe], object]) -> Test:
    return lambda case: bool(test(case.recipe))


def _of_lists(test: Callable[[Recipe], object]) -> Test:
    return _if(lambda r: len(r.lines) >= 3, test)


def _of_texts(test: Callable[[Recipe], object], chars: int = 100) -> Test:
    return _if(lambda r: len(r.text) >= chars, test)


def _of_reasons(test: Callable[[str | None], bool]) -> Test:
    """Copies are left out, and so are revisions that a later one has replaced."""
    return _if(
        lambda r: r.row["is_built"] and r.row["stage"] != "duplicates", lambda r: test(r.row["reason"])
    )


def _shared(feature: Feature, share: float) -> Test:
    return lambda case: case.batch.shares(case.recipe, feature, share)


def _below(size: Size) -> Test:
    return lambda case: size(case.recipe) < case.usual.quantile(size, 0.05) if case.usual else None


def _above(size: Size) -> Test:
    return lambda case: size(case.recipe) > case.usual.quantile(size, 0.95) if case.usual else None


def _text(recipe: Recipe) -> Iterable[Hashable]:
    return [recipe.text] if recipe.text else []


def _text_length(recipe: Recipe) -> Iterable[Hashable]:
    return [len(recipe.text) + slack for slack in (-1, 0, 1)] if recipe.text else []


def _ending(recipe: Recipe) -> Iterable[Hashable]:
    """The last words, unless they are about cooking: many drinks end alike."""
    ending = " ".join(recipe.words[-4:])
    return [ending] if ending and not KITCHEN_WORDS.search(ending) else []


def _early_ending(recipe: Recipe) -> Iterable[Hashable]:
    return _ending(recipe) if recipe.lines_named < 0.75 else []


def _patterns(recipe: Recipe) -> Iterable[Hashable]:
    return recipe.patterns


def _words(recipe: Recipe) -> Iterable[Hashable]:
    return recipe.words


def _is_from_template(case: Case) -> bool:
    """Such a text has one length and ignores its list by nature. `repetition` reports it."""
    counts, half = case.batch.counts(_words), len(case.batch.recipes) / 2
    words = case.recipe.words
    is_filled_in = sum(counts[word] >= half for word in words) >= 0.75 * len(words)
    return is_filled_in or case.batch.shares(case.recipe, _text, 0)


def _is_cut_to_length(case: Case) -> bool:
    return case.batch.shares(case.recipe, _text_length, 0.1) and not _is_from_template(case)


def _breaks_off(recipe: Recipe) -> bool:
    """Many authors leave out the last full stop, but their text has named the list by then. Some use none."""
    if recipe.lines_named >= 0.75 or not OPEN_END.search(recipe.text[-5:]):
        return False
    if "." in recipe.text:
        return not KITCHEN_WORDS.search(recipe.lower_text[-10:])
    return len(recipe.text) < 100 and not KITCHEN_WORDS.search(recipe.lower_text)


def _ends_in_a_notice(case: Case) -> bool:
    """An author's greeting also ends many texts, but most of those have named their list."""
    early, every = case.batch.counts(_early_ending), case.batch.counts(_ending)
    least = max(MIN_SHARING, len(case.batch.recipes) / 20)
    is_notice = any(early[each] >= max(least, 0.6 * every[each]) for each in _ending(case.recipe))
    return is_notice and not _is_from_template(case)


def _has_unfamiliar_lines(case: Case) -> bool | None:
    if case.usual is None or len(case.recipe.patterns) < 3:
        return None
    # A published recipe must not vouch for its own lines.
    counts, own = case.usual.counts(_patterns), case.usual is case.batch
    return sum(counts[line] > own for line in case.recipe.patterns) < len(case.recipe.patterns) / 4


def _has_new_common_line(case: Case) -> bool | None:
    """Such as the label of a button. A week of cakes shares lines too, but familiar ones."""
    if case.usual is None:
        return None
    usual, counts = case.usual.counts(_patterns), case.batch.counts(_patterns)
    most = 0.75 * len(case.batch.recipes)
    return any(not usual[line] and counts[line] >= most for line in case.recipe.patterns)


def _text_has_other_foods(case: Case) -> bool | None:
    recipe = case.recipe
    foods = recipe.foods_among(recipe.words)
    if len(foods) < 3 or not recipe.lines or _is_from_template(case):
        return None
    return recipe.lines_named < 0.5 and sum(food in recipe.listed for food in foods) < len(foods) / 2


def _title_has_other_foods(case: Case) -> bool | None:
    recipe = case.recipe
    foods = recipe.foods_among(WORD.findall(recipe.title.lower()))
    return not any(food in recipe.listed or food in recipe.lower_text for food in foods) if foods else None


def _repeats(items: Sequence[str]) -> bool:
    return len(set(items)) <= len(items) * 0.6


def has_unknown_foods(recipe: Recipe) -> bool | None:
    return None if (share := recipe.row["unknown_foods"]) is None else bool(share > 1 / 3)


SIZES: dict[str, Size] = {
    "title": lambda recipe: len(recipe.title),
    "list": lambda recipe: len(recipe.lines),
    "text": lambda recipe: len(recipe.text),
    "line": lambda recipe: sum(map(len, recipe.lines)) / max(len(recipe.lines), 1),
}

# fmt: off
METRICS = (
    Metric("garbled_text", "arrived as mojibake",
           _of_all(lambda r: r.row["has_mojibake"] or r.row["garbled"]), "damage", 0.05, 0.15),
    Metric("empty_ingredients", "have no ingredients, or too few",
           _of_all(lambda r: not r.lines or r.row["reason"] == "too_few_ingredients"), "damage", 0.25, 0.75),
    Metric("reject_rate", "are rejected", _of_reasons(lambda why: why not in (None, Ruin.GARBLED)),
           "either", 0.5),
    Metric("reject_rate", "are rejected as ruined", _of_reasons(lambda why: why in RUINED),
           "damage", 0.05, 0.1),
    Metric("unknown_names", "are full of unknown foods", lambda case: has_unknown_foods(case.recipe),
           "either", 0.4, 0.8),

    Metric("fill_rates", "have no title", _of_all(lambda r: not r.title), "damage", 0.6),
    Metric("fill_rates", "have no text", _of_all(lambda r: not r.text), "damage", 0.3),
    Metric("fill_rates", "have hardly an amount", _of_lists(lambda r: len(r.amounts) < len(r.lines) / 5),
           "damage", 0.6),
    Metric("fill_rates", "have large amounts and no unit",
           _if(lambda r: any(len(each) > 2 for each in r.amounts), lambda r: not r.units), "damage", 0.6),
    Metric("fill_rates", "have no photo", _of_all(lambda r: not r.photos), "style"),
    Metric("fill_rates", "have no servings", _of_all(lambda r: not r.row["servings"]), "style"),
    Metric("fill_rates", "have no time", _of_all(lambda r: not any(r.times)), "style"),
    Metric("fill_rates", "have no category", _of_all(lambda r: not r.row["categories"]), "harmless"),
    Metric("fill_rates", "have no URL", _of_all(lambda r: not r.row["url"]), "harmless"),
    Metric("fill_rates", "have no rating", _of_all(lambda r: not r.row["rating"]), "harmless"),

    *(Metric("lengths", f"have a very short {name}", _below(size), "style") for name, size in SIZES.items()),
    *(Metric("lengths", f"have a very long {name}", _above(size), "style") for name, size in SIZES.items()),
    Metric("lengths", "have texts of one length", _is_cut_to_length, "damage", 0.1, 0.15),
    Metric("lengths", "have lists of one length", _shared(lambda r: [len(r.lines)], 0.6), "style"),
    Metric("lengths", "have titles of one length", _shared(lambda r: [len(r.title)], 0.5), "style"),
    Metric("lengths", "break off in a sentence", _of_texts(_breaks_off, 1), "damage", 0.15, 0.25),

    Metric("repetition", "have the title and text of many others",
           _shared(lambda r: [(r.title, r.text)], 0.02), "damage", 0.3, 0.6),
    Metric("repetition", "have the title of many others", _shared(lambda r: [r.title], 0.1), "damage", 0.6),
    Metric("repetition", "start or end their title like many others",
           _shared(lambda r: [r.title[:12], r.title[-12:]], 0.4), "style"),
    Metric("repetition", "have a sentence that many others have", _shared(lambda r: r.passages, 0.2),
           "style", 0.6),
    Metric("repetition", "end early, and like many others", _ends_in_a_notice, "damage", 0.1, 0.15),
    Metric("repetition", "have the list of many others", _shared(lambda r: [r.lines] * bool(r.lines), 0.1),
           "damage", 0.6),
    Metric("repetition", "have a new line that most others have", _has_new_common_line, "style"),
    Metric("repetition", "have the photo of many others", _shared(lambda r: r.photos, 0.1), "either", 0.6),
    Metric("repetition", "repeat their own lines", _of_lists(lambda r: _repeats(r.lines)), "damage", 0.6),
    Metric("repetition", "repeat their own sentences", _of_texts(lambda r: _repeats(r.sentences)),
           "damage", 0.1, 0.15),

    Metric("text_fit", "name mostly foods in their text that they do not list", _text_has_other_foods,
           "damage", 0.1, 0.15),
    Metric("text_fit", "name under half of their list in their text",
           _of_lists(lambda r: r.lines_named < 0.5), "either", 0.75),
    Metric("text_fit", "speak of the site rather than of their foods",
           _of_all(lambda r: r.lines_named < 0.5 and SITE_WORDS.search(r.lower_text)), "damage", 0.05, 0.1),
    Metric("text_fit", "lack the foods of their title", _title_has_other_foods, "damage", 0.3, 0.5),
    Metric("text_fit", "have no word of their title in list or text", _of_all(lambda r: not r.title_fits),
           "style"),

    Metric("formatting", "hold markup or code",
           _of_all(lambda r: MARKUP.search("\n".join((r.title, *r.lines, r.text)))), "damage", 0.15),
    Metric("formatting", "have words glued together",
           _of_texts(lambda r: sum(len(word) > 22 for word in r.words) > len(r.words) / 25),
           "damage", 0.1, 0.15),
    Metric("formatting", "are all in one letter case",
           _of_texts(lambda r: r.text.islower() or r.text.isupper()), "damage"),
    Metric("formatting", "have no umlaut in a long text",
           _of_texts(lambda r: not re.search("[äöüß]", r.lower_text), 300), "damage"),
    Metric("formatting", "have no number in a long text",
           _of_texts(lambda r: not re.search(r"\d", r.text), 300), "style"),
    Metric("formatting", "have a time or a temperature of 0", _of_texts(lambda r: ZERO.search(r.lower_text)),
           "damage", 0.05, 0.1),
    Metric("formatting", "have one amount in every line",
           _of_lists(lambda r: len(r.amounts) > 3 and len(set(r.amounts)) == 1), "damage", 0.6),
    Metric("formatting", "have a date or the like for an amount",
           _of_lists(lambda r: any(map(NO_AMOUNT.match, r.lines))), "damage", 0.1, 0.15),
    Metric("formatting", "have an amount of 0", _of_lists(lambda r: any(map(ZERO_AMOUNT.match, r.lines))),
           "damage", 0.6),
    Metric("formatting", "have an amount that no household means",
           _if(lambda r: r.row["flags"] is not None, lambda r: "implausible_amount" in r.row["flags"]),
           "damage", 0.15),
    Metric("formatting", "write their lines unlike their source", _has_unfamiliar_lines, "style"),
)
# fmt: on
