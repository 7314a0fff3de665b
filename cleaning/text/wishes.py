"""Removes `Guten Appetit!` and similar wishes."""

import re

from rezeptwerk.cleaning.text.sentences import closed, instructs, rewrite_sentences

WISH = (
    r"\b(?:(?:guten?|bon|buon|gesegneten) app?[eé]tit[o]?|(?:sehr )?gutes gelingen|"
    r"(?<!sehen und )(?:(?<=und )|^)(?:(?:es|sich|euch|dann|gut|sofort|einfach) )*schmecken lassen(?=[.!]*$)|"
    r"viel (?:spa(?:ß|ss?)|erfolg|freude|"
    r"vergnügen)|"
    r"lass(?:t|en sie)?(?: es|['´`’]?s)? (?:es )?(?:euch|dir|sich) (?:\w+ )?schmecken|[ae]n guete|"
    r"wohl bekomm['´`’]?s|"
    r"prost|zum wohle?(?! \w)|guten hunger|(?:liebe|viele|herzliche) grü(?:ß|ss)e|alles liebe|enjoy(?! \w)|"
    r"frohe (?:weihnachten|ostern)|(?:fröhliches|frohes) (?:nach)?(?:backen|kochen))\b"
)
CUE = (
    r"p[eé]tit|schmecken lassen|gelingen|viel (?:spa|erfolg|freude|vergn)|"
    r"lass.{0,30} schmecken|guete|wohl bekomm|zum wohl|prost|guten hunger|"
    r"grü(?:ß|ss)e|alles liebe|enjoy|frohe|fröhliches"
)
_WISH = re.compile(WISH, re.IGNORECASE)
# The words that lead up to a wish and go with it.
_LEAD = re.compile(
    r"(?:\b(?:und|dann|nun|jetzt|also|so|ich|wir|wünsche?n?|euch|ihnen|dir|allen|ein(?:en)?|recht|ganz|noch|schon|"
    r"mal|na|ansonsten|danach|heißt|es|nur|bleibt|mir|trotzdem|in diesem sinne|beim \w+)\b[ ,:]*)*$",
    re.IGNORECASE,
)
# "beim Backen und Genießen" instructs nobody.
_OCCASION = re.compile(
    r"\bbei(?:m| der| dem) [\w\"„“/-]+(?:(?:,| und| oder| &) [\w-]+)*|\bnicht den \w+ \w+|"
    r"wenn es euch geschmeckt hat.*",
    re.IGNORECASE,
)
_CLAUSE_START = re.compile(r"[.,;:!…–—(]\)? ?[\"„]?| - ")
_VERB_OF_FUN = re.compile(r"\b(?:macht|machen|haben|hat|bereitet)\b")
MAX_LEAD_CHARS = 80


def remove_wishes(text: str) -> str:
    return rewrite_sentences(text, _WISH, _without_wish)


def _without_wish(sentence: str) -> str:
    wish = _WISH.search(sentence)
    assert wish
    start, rest = sentence[: wish.start()], _WISH.sub("", sentence[wish.end() :])
    clause = _CLAUSE_START.split(start)[-1][-MAX_LEAD_CHARS:]
    lead = _LEAD.search(clause)
    assert lead
    # "Das macht Kindern viel Spaß" is no wish: a wish starts a sentence or a clause.
    starts_clause = not lead.start() or lead[0].lower().startswith("und ")
    if not (starts_clause or wish[0][0].isupper() or "tit" in wish[0]):
        return sentence
    if instructs(_OCCASION.sub("", rest)) or _VERB_OF_FUN.search(rest):
        return sentence
    kept = start.removesuffix(lead[0]).rstrip("„( ").removesuffix(' "')
    if kept.count("(") > kept.count(")"):
        return sentence
    while (earlier := _CLAUSE_START.split(kept.rstrip(",: "))[-1]) and _LEAD.fullmatch(
        earlier[-MAX_LEAD_CHARS:]
    ):
        kept = kept.rstrip(",: ").removesuffix(earlier)
    return closed(kept)
