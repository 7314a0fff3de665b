"""Completes the half words of "Apfel- oder Birnensaft", "Öl (Oliven-)" and "Hähnchenbrust oder -keule"."""

import re

from rezeptwerk.cleaning.ingredients.lexicon.descriptors import Kind, classify, split_words
from rezeptwerk.cleaning.ingredients.lexicon.matcher import Matcher
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold

_WORD = r"[^\W\d_]+(?:-[^\W\d_]+)*"
_LINK = r"(?:oder|od\.|o\.|und|u\.|bzw\.?|alternativ|ersatzweise)"
_LOOSE_HYPHEN = re.compile(r"-(?:\W|$|oder |und )|\W-", re.I)
_BRACKETED_START = re.compile(rf"\(({_WORD})-?\)-?({_WORD})")
_IMITATION = re.compile(r"(?<=[^\W\d]) (?=(?:ersatz|alternative)(?:$|,| \(| veg))", re.I)
# Maggi alone is the seasoning, but before another food it is the maker.
_MAKER = re.compile(
    r'^maggi[ -](?="?[^\W\d]{3})(?!würz|kraut|flüssig|oder|und|zum|nach|für|bzw|bei|wer|evtl)', re.I
)
# With these makers, "Fix" is a mix for the dish that the line names.
_MIX = re.compile(r"^(?!.*(?:binder|fix (?:für|f\.)))(?=.*\b(?:maggi|knorr)\b)(?=.*\bfix\b)", re.I)
# "Sojamilch geht auch" and "es geht auch Sojamilch" offer an alternative.
_WILL_DO_TOO = re.compile(
    r"(?:(?<=, )|(?<=\())([^,()]{3,40}?) geh(?:t|en) (?:aber |natürlich )?auch(?=[,).]|$)", re.I
)
_WILL_DO = re.compile(
    r"\b(?:(?:natürlich|es|aber|sonst) )*geh(?:t|en) (?:aber |natürlich )?auch (?=\w)", re.I
)
_HYPHENATED = re.compile(r"(?<![\w-])([^\W\d_]{4,})-([^\W\d_]{3,})(?![\w-])")
_ANIMAL_PREFIXES = ("schweine", "schweins", "rinder", "rinds", "kalbs", "puten", "huehner", "gaense", "enten")
_BROTH = re.compile(
    r"^(?:gemüse|geflügel|fleisch|fisch)(?=(?: oder | ?/ ?)\w+(brühe|fond|bouillon))", re.IGNORECASE
)
# "Schale und Saft 1 Zitrone" lacks a "von".
_BEFORE_FRUIT = re.compile(
    r"\b(?:saft|schale|abrieb)(?= [0-9½/ ]+(?:\w+\.? ?)?(?:bio-)?(?:zitrone|orange|limette)n?\b)", re.I
)
_BARE_START = re.compile(r"[^\W\d_]+(?= oder | ?/)", re.I)
_OPEN_END = re.compile(
    rf"(?<![\w-])({_WORD})(?:-(?= ?(?:[,)/]|$|{_LINK} |{_WORD}- ))| -(?= ?(?:[,)]|$|{_LINK} )))", re.I
)
_IN_REMARK = re.compile(r"\b(?:in|auf|ohne) $", re.I)
_DONOR = re.compile(rf"(?:[^()]*? )??(?:{_LINK}|/) ?([^,()]+)", re.I)
_OPEN_START = re.compile(rf"(?:(?<=[(/])|(?<=, )|(?<=oder )|(?<=und )|(?<=bzw\. ))- ?({_WORD})", re.I)


def complete(text: str, matcher: Matcher) -> str:
    lower = text.lower()
    if "fix" in lower and _MIX.match(text):
        return f"Würzfix für {text.replace(',', '')}"
    if "ersatz" in lower or "alternative" in lower:
        text = _IMITATION.sub("-", text)
    if lower.startswith(("maggi", "ge", "fleisch", "fisch")):
        text = _BROTH.sub(r"\g<0>\1", _MAKER.sub("", text))
    if "saft" in lower:
        text = _BEFORE_FRUIT.sub(r"\g<0> von", text)
    if "auch" in lower:
        text = _WILL_DO.sub("oder ", _WILL_DO_TOO.sub(r"oder \1", text))
    if "-" in text:
        text = _HYPHENATED.sub(lambda match: _without_false_hyphen(match, matcher), text)
    if ")" in text:
        text = _BRACKETED_START.sub(lambda match: _listed(match[1], match[2], matcher) or match[0], text)
    if (bare := _BARE_START.match(text)) and _nouns(bare[0]) and _is_half_word(bare[0], matcher):
        head = _shared_head(bare[0], text[bare.end() :], matcher)
        text = ((head and _listed(bare[0], head, matcher)) or bare[0]) + text[bare.end() :]
    if "-" not in text or not _LOOSE_HYPHEN.search(text):
        return text
    # From the right, so that each half word of a list finds a whole one after it.
    for match in reversed(list(_OPEN_END.finditer(text))):
        before, after = text[: match.start()], text[match.end() :]
        head = _shared_head(match[1], after, matcher) or _first_noun(before)
        word = _joined(match[1], head, matcher) if head else match[1]
        # "ohne Salz- und Fettzugabe" names no food, and "gerieben - oder" has a dash.
        if word != f"{match[1]}-{head}" or not (_IN_REMARK.search(before) or match[0].endswith(" -")):
            text = f"{before}{word} {after.lstrip()}"
    return _OPEN_START.sub(lambda match: _with_modifier(match[1], text[: match.start()], matcher), text)


def _without_false_hyphen(match: re.Match[str], matcher: Matcher) -> str:
    """Separate a food from its adjective in "Forelle-geräuchert"."""
    is_adjective = classify(match[2]).kind is Kind.ADJECTIVE and not matcher.index.get(fold(match[0]))
    is_own_noun = matcher.index.get(fold(match[2])) is not None
    return (
        f"{match[1]} {match[2]}"
        if is_adjective and not is_own_noun and matcher.noun(match[1]).product
        else match[0]
    )


def _is_half_word(word: str, matcher: Matcher) -> bool:
    """Return True for the first word of "Schweine oder Rinderhack", which lacks its hyphen."""
    return fold(word) in _ANIMAL_PREFIXES or not matcher.index.get(fold(word))


def _listed(modifier: str, head: str, matcher: Matcher) -> str | None:
    entry = matcher.compounds.compose(fold(modifier), fold(head))
    return entry.spelling if entry else None


def _joined(modifier: str, head: str, matcher: Matcher) -> str:
    """Join a half word to a head, or to its last part: "Fischfilet (Schollen-)" is Schollenfilet."""
    key = fold(head)
    for tail in (key, *(tail for _, tail in matcher.compounds.splits(key))):
        if (entry := matcher.compounds.compose(fold(modifier), tail)) and entry.product:
            wider = matcher.index.get(key)
            if tail == key or (wider and wider.product and wider.product.category == entry.product.category):
                return entry.spelling
    return f"{modifier}-{head}"


def _nouns(text: str) -> list[str]:
    return [word.text for word in split_words(text) if word.kind is Kind.NOUN]


def _first_noun(text: str) -> str | None:
    return next(iter(_nouns(text)), None)


def _shared_head(modifier: str, after: str, matcher: Matcher) -> str | None:
    donor = _DONOR.match(after)
    nouns = _nouns(donor[1]) if donor else []
    for noun in nouns:
        if "-" in noun:
            return noun.rpartition("-")[2]
        heads = [head for _, head in matcher.compounds.splits(fold(noun))]
        heads += [fold(noun)] if donor and not donor[1].startswith(noun) else []
        listed = [head for head in heads if matcher.compounds.compose(fold(modifier), head)]
        if heads:
            return _tail(noun, (listed or heads)[0])
    return None


def _with_modifier(head: str, before: str, matcher: Matcher) -> str:
    for noun in reversed(_nouns(before)):
        key = fold(noun)
        if key in ("saft", "schale", "abrieb"):  # "Limette, Saft und -abrieb" asks for two parts
            break
        for modifier in (*(modifier for modifier, _ in matcher.compounds.splits(key)), key):
            if spelling := _listed(modifier, head, matcher):
                return spelling
    return head


def _tail(word: str, key: str) -> str:
    return next((word[cut:] for cut in range(len(word)) if fold(word[cut:]) == key), key)
