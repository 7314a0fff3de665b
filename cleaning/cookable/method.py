"""Follows each food through a recipe's sentences, and finds where the method loses it or takes it twice."""

import re
from collections.abc import Iterator, Sequence

from rezeptwerk.cleaning.cookable.groups import GROUPS, is_in, title_has
from rezeptwerk.cleaning.ingredients.list_order import COLLECTIVE
from rezeptwerk.cleaning.ingredients.step_links import Fit, Noun, StepLinker

_HEAT = re.compile(
    r"brat|koch|köchel|back(?!papier|pulver)|grill|dünst|dämpf|schmor|fritt?ier|röst(?!i)|garen|gegart|\bgar\b|"
    r"ofen|pfanne|pochier|blanchier|erhitz|sieden|anschwitz|°|\bgrad\b|räuchern|\bheiße|binden|packungs",
    re.IGNORECASE,
)
_ADDS = re.compile(
    r"(?:zu|hinein|bei|darüber|unter|ein|an|auf)(?:geben|fügen|gießen|heben|rühren|mischen|mengen|ziehen)|"
    r"ablöschen"
)
# Whatever brings a food together with others, as opposed to washing, cutting or boiling it alone.
_COMBINES = re.compile(
    rf"{_ADDS.pattern}|geb|gib|füg|(?<!ab)gieß|misch|meng|rühr|quirl|knet|arbeit|herstell|bereit|pürier|mix|"
    r"stampf|schlag|verteil|leg|schicht|setz|füll|streu|streich|träufel|garnier|dekorier|zier|richt|servier|"
    r"brat|dünst|schwitz|schmor|grill|back|wend|wälz|tauch|(?<!ab)zieh|wickel|roll|steck|marinier|dar[aiuü]"
)
_PREPARES = re.compile(
    r"schneid|schäl|wasch|putz|würfel|hack(?=en)|raspel|reib|viertel|halbier|schmelz|abgieß|abtropf|"
    r"Salzwasser|Packungs"
)
# A sentence without an object is still about the food before it: `In Butter dünsten`.
_CONTINUES = re.compile(
    r"(?:(?:Nun|Dann|Danach|Anschließend) )?(?:[iI]n|[aA]uf|[uU]nter|[zZ]u[mr]?) (?!de[mr] Zw)"
)
_TAKES_ALL = re.compile(r"\b(?:[aA]lles|[bB]eides)\b")
_TAKES_PART = re.compile(
    r"[rR]est|übrig|Hälfte|[dD]rittel|Teil\b|wieder|zurück|erneut|nochmal|etwas|\d ?(?:EL|TL|g|ml)\b"
)
_TAKES_OUT = re.compile(r"herausnehmen|aus de[mr] (?:Pfanne|Topf|Wok) nehmen|beiseite ?stellen")
_ACTIONS = {
    group.removeprefix("action "): re.compile(
        rf"(?:{'|'.join(sorted(dishes))})(?:e?[ns]|e)?\b", re.IGNORECASE
    )
    for group, dishes in GROUPS.items()
    if group.startswith("action ")
}


def follow_food(
    linker: StepLinker, name: str, lines: int, sentences: Sequence[str], *, is_in_title: bool
) -> Iterator[str]:
    """Say how the method goes wrong with a main food that the list has on so many lines."""
    fits = [
        max((linker.fit(word, name) for word in linker.words(each) if word in each), default=Fit.NONE)
        for each in sentences
    ]
    naming = [each for each, fit in zip(sentences, fits, strict=True) if fit > Fit.CATEGORY]
    if not naming:
        # The step links trust the author, and give such a food to any step that says `alles`.
        if (is_in_title or not any(fits)) and not any(map(COLLECTIVE.search, sentences)):
            yield f"No step uses {name}."
        return
    last = max(number for number, fit in enumerate(fits) if fit)
    later = sentences[last + 1 :]
    goes_on = not later or (_CONTINUES.match(later[0]) and _COMBINES.search(later[0]))
    # `Alles` means the foods at hand. Once others are in the pan, it means those.
    next_combined = next((each for each in sentences[last:] if _COMBINES.search(each)), "")
    is_taken_later = (
        goes_on
        or fits[last] is Fit.CATEGORY
        or _TAKES_ALL.search(next_combined)
        or any(map(COLLECTIVE.search, sentences[last:]))
    )
    is_only_prepared = all(_PREPARES.search(each) and not _COMBINES.search(each) for each in naming)
    if not is_taken_later and (is_only_prepared or _TAKES_OUT.search(naming[-1])):
        yield f"{name} is prepared, and never goes into the dish."
    exact = [each for each, fit in zip(sentences, fits, strict=True) if fit is Fit.SAME]
    is_added_twice = sum(bool(_ADDS.search(each)) for each in exact) > 1
    if is_added_twice and lines == 1 and not any(map(_TAKES_PART.search, exact)):
        yield f"{name} is added twice."


def missing_actions(title: str, steps: Sequence[str]) -> Iterator[str]:
    """Find a dish that is never made: ice cream that is not frozen, or a purée that is not mashed."""
    text = " ".join(steps).lower()
    # `Die Lachsröllchen servieren` rolls nothing.
    for noun in re.findall(r"[A-ZÄÖÜ]\w{7,}", title):
        text = text.replace(noun.lower(), "")
    for verbs, dishes in _ACTIONS.items():
        dish = dishes.search(title)
        if dish and not any(verb in text for verb in verbs.split(", ")):
            yield f"No step makes it what the title says: {dish[0]}."


def not_heated(
    title: str, foods: Sequence[Noun], links: Sequence[Sequence[int]], steps: Sequence[str]
) -> Iterator[str]:
    last_heat = max((number for number, step in enumerate(steps) if _HEAT.search(step)), default=-1)
    if not title_has(title, "raw dish"):
        for food, used in zip(foods, links, strict=True):
            if used and used[0] > last_heat and is_in(food, "to heat"):
                yield f"{food.name} is never heated."
