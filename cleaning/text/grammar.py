"""Reads from a sentence's grammar how close it comes to an order."""

import re
from functools import lru_cache

from rezeptwerk.cleaning.text.sentences import COOKING_VERB

# The weights of `Teig kneten`, `Der Teig wird geknetet`, `Man kann ihn kneten` and `Er ist weich`.
ORDER, TOLD, OFFERED, STATEMENT = 8, 4, 0, -1

_MODALS = frozenset("kann kannst können könnt könnte könnten mag möchte würde sich".split())
_STATES = frozenset("ist sind war waren wäre hat".split())
# A clause with one of these has a subject or a finite verb, and so is no order in the infinitive.
_FINITE = _MODALS | _STATES | frozenset(
    "habe haben darf dürfen wird werden wurde wurden muss müssen soll sollen sollte sollten ich wir man "
    "gibt geht schmeckt schmecken passt paßt passen eignet eignen serviert hält reicht ergibt ergeben".split()
)  # fmt: skip
_DOUBTFUL = _FINITE | {"wer", "wenn", "da", "weil", "dass"}
# An order that starts like this may only suggest a side dish or a variation.
SUGGESTIONS = (
    *("Dazu", "Hierzu", "Als Beilage", "Zu diese", "Statt", "Anstatt", "Anstelle", "Alternativ", "("),
    *("Für Kinder", "Für Vegetarier", "Für Veganer", "Für eine veg"),
)
_CLAUSE_END = re.compile(r" (?<! zu )([a-zäöüß]+n)(?:[,.!;]| und |$)")
# A subordinate clause, up to the next comma. Its verb gives no order.
_SUBORDINATE = re.compile(
    r"^(?:Wenn|Sobald|Falls) [^,]*? (?:ist|sind|hat|haben) (?!und|oder)|"
    r", (?:d(?:ie|er|as|e[nm])|mit de[rm]) [^,]* (?:ist|sind|wird|wurden?|hat|darf|kann)(?=,|$)|"
    r"(?:^(?:Ist|Sind|Sollten?|Wer|Wem|Wenn|Falls|Sobald|Da|Weil|Damit|Nachdem|Bevor|Um|Was)|"
    r", (?:da|damit|um|wo|wie(?:so)?|was|wer|welche\w?|d(?:ie|er|as|en) (?=man|ich|sich))|"
    r" (?:bis(?! \d| zu)|wenn|falls|sobald|weil|(?:so ?)?dass|ob|"
    r"damit(?= (?:er|sie|es|sich|nichts) )|obwohl|wobei|bevor|nachdem|indem|sonst))"
    r"\b(?:(?! kann )[^,;:])*"
)
_CLAUSE_BREAK = re.compile(r"[,;:]| - |\.\.+")
_WORD = re.compile(r"\w+")
_INFINITIVE = re.compile(
    r"(?!(?:de[nr]|[kms]?eine|diese|gegen|(?:da)?neben|oben|unten|innen|außen|besten|liebsten|zusammen|"
    r"trocken|zwischen|selten|gern|sondern|essen)\w?$)[a-zäöüß]{2,}(?:en|ern|eln)"
)
# A verb that is written as a noun by mistake.
_CAPITAL_VERB = re.compile(
    r" (?<!m )(?:Koch|Back|Rühr|Misch|Würz|Servier|Vor(?:heiz|wärm)|Anricht|Genieß)en\W*$"
)
_NO_ACTION = re.compile(r"\w*ge\w+(?:te|ene)n? [A-ZÄÖÜ]|gibt es\b|kommt (?:aus|von|gut|immer|sehr)\b")
_IMPERATIVE = re.compile(
    r"(?!Heute|Gerne|Ohne|Damit|Selbst|Ergibt|Reicht|Schmeckt)\w{3,}[et] (?:d(?:en|ie|as)|alles|nun|\d+)\b"
)
_LOOK_LIKE_ACTIONS = ("verwend", "bekomm", "ergib", "ergeb", "schmecken")
# What a cook does, in the forms that `COOKING_VERB` lacks.
_ACTION = re.compile(
    r"(?:gib|tu|nimm|nehm|lass|läss|komm|hol|bring|brät|schieb|kipp|tunk|tauch|drück|deck|würfel|pinsel|zupf|"
    r"lösch|spül|tupf|trenn|entfern|stürz|falt|klapp|wälz|panier|marinier|schwitz|schwenk|raspel|putz|stech|"
    r"halbier|arbeit|bereit|kleb|steck|ruh|nomm|schnitt|goss|hob|rieb|strich|schob|wasch|molz|stoch|zog|"
    r"schließ|schloss|bind|bund|richt|dick|filter|fett|wiederhol|hinzu|dazugeb|zerleg|gart|rund)"
    r"(?:e|e?s?t|e?n)$|^gib$|^nimm$"
)


def is_plain_order(text: str) -> bool:
    """Return whether a text starts with an order. Most do, and this test is many times faster."""
    if not text.startswith(SUGGESTIONS):
        start = text.find(",") + 1 if text.startswith(("Wenn ", "Sobald ", "Falls ")) else 0
        for verb in _CLAUSE_END.finditer(text, start):
            if _is_infinitive(verb[1]):
                return _DOUBTFUL.isdisjoint(text[start : verb.end(1)].lower().split())
    return False


def weigh_grammar(sentence: str) -> int:
    """Return the weight of the main clause that comes closest to an order."""
    sentence = sentence.lower() if sentence.isupper() else sentence.replace(" werden lassen", " lassen")
    sentence = _CAPITAL_VERB.sub(lambda verb: verb[0].lower(), sentence)
    weights, is_finite, is_modal = [TOLD] if _IMPERATIVE.match(sentence) else [], False, False
    for clause in _CLAUSE_BREAK.split(_SUBORDINATE.sub(",", sentence)):
        words = _WORD.findall(clause)
        if not words:
            continue
        # A sentence's first word has a capital even if it is a verb.
        if _is_action(words[0].lower()) or words[0].lower() in _FINITE:
            words[0] = words[0].lower()
        if not is_finite and _has_order(words):
            return ORDER
        is_finite = is_finite or not _FINITE.isdisjoint(words)
        is_modal = is_modal or not _MODALS.isdisjoint(words)
        if _STATES.isdisjoint(words) and _has_action(words):
            weights.append(OFFERED if is_modal else TOLD)
    return max(weights, default=STATEMENT)


def _has_order(words: list[str]) -> bool:
    """Return whether an infinitive ends the clause, or a part of it, before any subject or finite verb."""
    for at, (word, following) in enumerate(zip(words, [*words[1:], "und"], strict=True)):
        if word in _FINITE or (word in ("zum", "beim") and following.islower() and _is_action(following)):
            return False
        is_placed = following in ("und", "oder") or (following in ("auf", "mit") and _is_action(word))
        if is_placed and _is_infinitive(word) and words[at - 1] != "zu":
            return True
    return False


def _has_action(words: list[str]) -> bool:
    """Return whether a clause has a cook's verb. `geriebenen Käse` and `gibt es` are none."""
    return any(
        _is_action(word) and not _NO_ACTION.match(f"{word} {following}")
        for word, following in zip(words, [*words[1:], ""], strict=True)
    )


@lru_cache(maxsize=1 << 14)
def _is_infinitive(word: str) -> bool:
    return bool(_INFINITIVE.fullmatch(word))


@lru_cache(maxsize=1 << 16)
def _is_action(word: str) -> bool:
    if not (word.islower() and word[-1] in "ntebm") or word.startswith(_LOOK_LIKE_ACTIONS):
        return False
    return bool(COOKING_VERB.search(word) or _ACTION.search(word))
