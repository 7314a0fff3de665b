"""The metrics of a batch, which detect what a redesign, a paywall or a broken scraper does to recipes.

A metric is a yes-or-no question about one recipe. Good recipes answer yes now and then, so what counts is the
share in a batch. To add a metric, add one entry to `METRICS`, under the check that reports it.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

from rezeptwerk.common.damage import RuinReason
from rezeptwerk.common.named_lines import has_word_of
from rezeptwerk.warehouse.checks.features import Recipe, Sample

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
WHOLE_LIST = re.compile(r"\balles\b|zutaten|zusammen")
# A German instruction ends in an infinitive.
OPEN_END = re.compile(r"(?:[\w,](?<![elr]n)|\.\.\.|…)\]?$")
# Garbled text has a check of its own.
RUINED = frozenset(RuinReason) - {RuinReason.GARBLED}
# Fewer recipes share a thing by chance.
MIN_SHARING = 5
WORDS, PATTERNS = attrgetter("words"), attrgetter("patterns")

Test = Callable[[Recipe, Sample], object]
"""A question about a recipe. It also gets the sample that the recipe is in."""


@dataclass(frozen=True)
class Metric:
    label: str
    """The words that complete `3 of 80 recipes …`."""
    test: Test
    cause: Literal["damage", "either", "style", "harmless"] = "damage"
    """What makes its share rise in a source. The more innocent the cause, the further the share may rise."""
    warn: float | None = None
    block: float | None = None
    """The shares from which it warns and blocks in any source, regardless of that source's history."""
    among: Test = lambda recipe, sample: True
    """The recipes to which the question applies."""
    min_affected: int | None = None
    """Lowers `checks.min_affected`, for damage that no author would cause."""


def _lists(recipe: Recipe, sample: Sample) -> bool:
    return len(recipe.lines) >= 3


def _texts(chars: int) -> Test:
    return lambda recipe, sample: len(recipe.text) >= chars


def _built(recipe: Recipe, sample: Sample) -> bool:
    """Select the latest revisions, except copies and those that the user's own rules reject."""
    return bool(recipe.row["is_built"]) and recipe.row["stage"] not in ("duplicates", "rules")


def _shared(feature: Callable[[Recipe], Iterable[Hashable]], share: float) -> Test:
    """Make a test of whether this share of the sample has one of the recipe's values."""
    return lambda recipe, sample: any(
        sample.counts(feature)[value] >= max(MIN_SHARING, share * len(sample.recipes))
        for value in feature(recipe)
    )


def _below(size: Callable[[Recipe], float]) -> Test:
    return lambda recipe, sample: size(recipe) < sample.usual.quantile(size, 0.05)


def _above(size: Callable[[Recipe], float]) -> Test:
    return lambda recipe, sample: size(recipe) > sample.usual.quantile(size, 0.95)


_has_common_text = _shared(lambda r: [r.text] if r.text else [], 0)
_has_common_length = _shared(lambda r: [len(r.text) + slack for slack in (-1, 0, 1) if r.text], 0.1)


def _is_from_template(recipe: Recipe, sample: Sample) -> bool:
    """Tell whether the text follows a template, and so has a common length and ignores its list."""
    common = sum(sample.counts(WORDS)[word] >= len(sample.recipes) / 2 for word in recipe.words)
    return common >= 0.75 * len(recipe.words) or bool(_has_common_text(recipe, sample))


def _breaks_off(recipe: Recipe, sample: Sample) -> bool:
    """Tell whether the text stops in a sentence before it has named its ingredients.

    A missing full stop is not enough, since many authors leave out the last one, and some use none.
    """
    if recipe.lines_named >= 0.75 or not OPEN_END.search(recipe.text[-5:]):
        return False
    if "." in recipe.text:
        return not KITCHEN_WORDS.search(recipe.lower_text[-10:])
    return len(recipe.text) < 100 and not KITCHEN_WORDS.search(recipe.lower_text)


def _ending(recipe: Recipe) -> list[tuple[str, bool]]:
    """Return the last words, and whether the text ends before it has named most of its ingredients."""
    return [(" ".join(recipe.words[-4:]), recipe.lines_named < 0.75)]


def _ends_in_a_notice(recipe: Recipe, sample: Sample) -> bool:
    """Tell whether the text ends early, in the same words as many others, as at a paywall.

    Many drinks end alike, but in words of the kitchen. An author's greeting mostly ends a whole text.
    """
    [(ending, _)], counts = _ending(recipe), sample.counts(_ending)
    least = max(MIN_SHARING, len(sample.recipes) / 20, 1.5 * counts[ending, False])
    return counts[ending, True] >= least and not (
        KITCHEN_WORDS.search(ending) or _is_from_template(recipe, sample)
    )


def _has_unfamiliar_lines(recipe: Recipe, sample: Sample) -> bool:
    # A published recipe must not count as evidence for its own lines.
    familiar = sum(sample.usual.counts(PATTERNS)[line] > (sample.usual is sample) for line in recipe.patterns)
    return familiar < len(recipe.patterns) / 4


def _has_new_common_line(recipe: Recipe, sample: Sample) -> bool:
    """Tell whether it has a line that is new to its source and in most recipes, such as a button's label."""
    counts, usual = sample.counts(PATTERNS), sample.usual.counts(PATTERNS)
    return any(not usual[line] and counts[line] >= 0.75 * len(sample.recipes) for line in recipe.patterns)


def _text_has_other_foods(recipe: Recipe, sample: Sample) -> bool:
    """Tell whether the list is another recipe's, or most of it is missing."""
    foods = len(recipe.text_foods)
    listed = sum(food in recipe.listed for food in recipe.text_foods)
    return listed < foods / 2 and (recipe.lines_named < 0.5 or len(recipe.lines) <= 3 <= foods - listed)


def _repeats(items: Sequence[str]) -> bool:
    return len(set(items)) <= len(items) * 0.6


def has_unknown_foods(recipe: Recipe) -> bool | None:
    return None if (share := recipe.row["unknown_foods"]) is None else bool(share > 1 / 3)


SIZES: dict[str, Callable[[Recipe], float]] = {
    "title": lambda recipe: len(recipe.title),
    "list": lambda recipe: len(recipe.lines),
    "text": lambda recipe: len(recipe.text),
    "line": lambda recipe: sum(map(len, recipe.lines)) / max(len(recipe.lines), 1),
}

# fmt: off
METRICS: dict[str, list[Metric]] = {
    "garbled_text": [
        Metric("arrived as mojibake", lambda r, s: r.row["has_mojibake"] or r.row["garbled"],
               warn=0.05, block=0.15, min_affected=3),
    ],
    "empty_ingredients": [
        Metric("have no ingredients, or too few",
               lambda r, s: not r.lines or r.row["reason"] == "too_few_ingredients",
               warn=0.25, block=0.75, min_affected=3),
    ],
    "reject_rate": [
        Metric("are rejected", lambda r, s: r.row["reason"] not in (None, RuinReason.GARBLED), "either",
               warn=0.5, among=_built),
        Metric("are rejected as ruined", lambda r, s: r.row["reason"] in RUINED,
               warn=0.05, block=0.1, among=_built),
    ],
    "unknown_names": [
        Metric("are full of unknown foods", lambda r, s: has_unknown_foods(r), "either", warn=0.4, block=0.8,
               among=lambda r, s: has_unknown_foods(r) is not None),
    ],
    "fill_rates": [
        Metric("have no title", lambda r, s: not r.title, warn=0.6),
        Metric("have no text", lambda r, s: not r.text, warn=0.3),
        Metric("have hardly an amount", lambda r, s: len(r.amounts) < len(r.lines) / 5,
               warn=0.6, among=_lists),
        Metric("have large amounts and no unit", lambda r, s: not r.units, warn=0.6,
               among=lambda r, s: any(len(each) > 2 for each in r.amounts)),
        Metric("have no photo", lambda r, s: not r.photos, "style"),
        Metric("have no servings", lambda r, s: not r.row["servings"], "style"),
        Metric("have no time", lambda r, s: not any(r.times), "style"),
        Metric("have no category", lambda r, s: not r.row["categories"], "harmless"),
        Metric("have no URL", lambda r, s: not r.row["url"], "harmless"),
        Metric("have no rating", lambda r, s: not r.row["rating"], "harmless"),
    ],
    "lengths": [
        *(Metric(f"have a very short {name}", _below(size), "style") for name, size in SIZES.items()),
        *(Metric(f"have a very long {name}", _above(size), "style") for name, size in SIZES.items()),
        Metric("have texts of one length",
               lambda r, s: _has_common_length(r, s) and not _is_from_template(r, s), warn=0.1, block=0.15),
        Metric("have lists of one length", _shared(lambda r: [len(r.lines)], 0.6), "style"),
        Metric("have titles of one length", _shared(lambda r: [len(r.title)], 0.5), "style"),
        Metric("break off in a sentence", _breaks_off, warn=0.15, block=0.25, among=_texts(1)),
    ],
    "repetition": [
        Metric("have the title and text of many others", _shared(lambda r: [(r.title, r.text)], 0.02),
               warn=0.3, block=0.6),
        Metric("have the title of many others", _shared(lambda r: [r.title], 0.1), warn=0.6),
        Metric("start or end their title like many others",
               _shared(lambda r: [r.title[:12], r.title[-12:]], 0.4), "style"),
        Metric("have a sentence that many others have", _shared(lambda r: r.passages, 0.2), "style",
               warn=0.6),
        Metric("end early, and like many others", _ends_in_a_notice, warn=0.1, block=0.15),
        Metric("have the list of many others", _shared(lambda r: [r.lines] if r.lines else [], 0.1),
               warn=0.6),
        Metric("have a new line that most others have", _has_new_common_line, "style"),
        Metric("have the photo of many others", _shared(lambda r: r.photos, 0.1), "either", warn=0.6),
        Metric("repeat their own lines", lambda r, s: _repeats(r.lines), warn=0.6, among=_lists),
        Metric("repeat their own sentences", lambda r, s: _repeats(r.sentences),
               warn=0.1, block=0.15, among=_texts(100)),
    ],
    "text_fit": [
        Metric("name mostly foods in their text that they do not list", _text_has_other_foods,
               warn=0.1, block=0.15,
               among=lambda r, s: r.lines and len(r.text_foods) >= 3 and not _is_from_template(r, s)),
        Metric("name under half of their list in their text", lambda r, s: r.lines_named < 0.5, "either",
               warn=0.75, among=_lists),
        Metric("name hardly any of their list, not even as a whole",
               lambda r, s: r.lines_named <= 0.25 and not WHOLE_LIST.search(r.lower_text),
               warn=0.15, block=0.3,
               among=lambda r, s: len(r.lines) >= 5 and r.text and not _has_common_text(r, s)),
        Metric("leave over ten lines unnamed", lambda r, s: (1 - r.lines_named) * len(r.lines) > 10,
               warn=0.15, among=lambda r, s: len(r.text_foods) >= 3),
        Metric("speak of the site rather than of their foods",
               lambda r, s: r.lines_named < 0.5 and SITE_WORDS.search(r.lower_text), warn=0.05, block=0.1),
        Metric("lack the foods of their title", lambda r, s: not any(f in r.body for f in r.title_foods),
               warn=0.3, block=0.5, among=lambda r, s: r.title_foods),
        Metric("have no word of their title in list or text", lambda r, s: not has_word_of(r.title, r.body),
               "style"),
    ],
    "formatting": [
        Metric("hold markup or code", lambda r, s: MARKUP.search("\n".join((r.title, *r.lines, r.text))),
               warn=0.15),
        Metric("have glued words", lambda r, s: sum(len(w) > 22 for w in r.words) > len(r.words) / 25,
               warn=0.1, block=0.15, among=_texts(100)),
        Metric("are all in one letter case", lambda r, s: r.text.islower() or r.text.isupper(),
               among=_texts(100)),
        Metric("have no umlaut", lambda r, s: not re.search("[äöüß]", r.lower_text), among=_texts(300)),
        Metric("have no number", lambda r, s: not re.search(r"\d", r.text), "style", among=_texts(300)),
        Metric("have a time or a temperature of 0", lambda r, s: ZERO.search(r.lower_text),
               warn=0.05, block=0.1, among=_texts(100)),
        Metric("have one amount in every line", lambda r, s: len(r.amounts) > 3 and len(set(r.amounts)) == 1,
               warn=0.6, among=_lists),
        Metric("have a date or the like for an amount", lambda r, s: any(map(NO_AMOUNT.match, r.lines)),
               warn=0.1, block=0.15),
        Metric("have an amount of 0", lambda r, s: any(map(ZERO_AMOUNT.match, r.lines)), warn=0.6),
        Metric("have an amount that no household means", lambda r, s: "implausible_amount" in r.row["flags"],
               warn=0.15, among=lambda r, s: r.row["flags"] is not None),
        Metric("write their lines unlike their source", _has_unfamiliar_lines, "style", among=_lists),
    ],
}
# fmt: on
