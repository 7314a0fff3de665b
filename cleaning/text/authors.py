"""Removes the names of authors and users, where their place and their form leave no doubt."""

import re

from rezeptwerk.cleaning.text.first_names import FIRST_NAMES
from rezeptwerk.cleaning.text.sentences import MEASURE, instructs, rewrite_sentences
from rezeptwerk.cleaning.text.titles import is_food
from rezeptwerk.cleaning.text.wishes import CUE as WISH_CUE
from rezeptwerk.cleaning.text.wishes import WISH

CUE = (
    rf"{WISH_CUE}|user|mitglied|rezept.{{0,80}} von |dank|[àa] la |von .{{1,30}} aus de|\b(?:lg|vg|gru(?:ß|"
    rf"ss)|eure|euer|deine?)\b"
)
_KIN = r"(?:Ur)?(?:Oma|Omi|Opa)|Mama|Mutti|Papa|Tante|Onkel|Frau|Frl\.|Fräulein|Herrn?"
_WORD = r"[^\W_][\w.*~-]*\w"
# Each of these finds a candidate in the group `name`.
_PERSON = rf"(?P<kin>(?:{_KIN}) )?(?P<name>{_WORD})(?P<more> (?:und |& )?[A-ZÄÖÜ][\w-]+)?"
_BYLINE = re.compile(
    rf",?(?: -)? (?:(?P<style>[aàáAÀ]['`´]? ?[lL][aà])|von|by|"
    rf"nach(?: Art von)?) {_PERSON}(?:['`´’]?s? (?:Art|Rezept))?(?= [a-z(-]|,|$)"
)
_OWNER = re.compile(
    rf"(?P<kin>(?:{_KIN}) )?(?P<name>[^\W_][\w-]*?)(?P<mark>['`´’] ?)?s['`´’]? (?=[\w\"„])(?!(?:mit|und|in|"
    rf"im|an|auf|aus|vo[nm]|nach|[aà] la|all?a|au|de|ohne|für)\b)"
)
# A user name has digits, an underscore or a capital inside.
_HANDLE = re.compile(r"(?!Mc|[A-Z]+\d*$)[^\W\d]{3,}[\w-]*\d|\w+_\w+|(?!Mc)[A-Za-z][a-zäöü]+[A-Z][a-z]\w*")
# `Urmelis`, `Smokeys` and `krümeltigers` are pet names with an s. These are not.
_PET_NAME = re.compile(r"[A-ZÄÖÜ][a-zäöüß]{2,}(?:[^aeiou]i|[^a]y|chen)|[a-zäöü]{6,}(?:[^aeioughkpst]|[^e]i)")
_NO_PET_NAME = re.compile(
    r"(?:kürbi|cassi|pasti|pari|chil+i|kiwi|mini|zucchini|litschi|blini|crostini|panini|müsli|[mp]ap+i|"
    r"mami|mutti|"
    r"vati|omi|opi|bailey|curry|chutney|lady|baby|daddy|granny|mommy|mummy|anni|ani|tenni|basi|prali|"
    r"party|candy|wonton|"
    r"mädchen|männchen|käppchen|wittchen|röschen|clafouti|scampi|hachi|sushi|"
    r"salami|tti|llini|cchi|ravioli|chapati|roti|mochi|onigiri|rösti|tzli|sterli|johanni)$",
    re.IGNORECASE,
)
# In `Feuervogels bunter Salat` the first word can only be a genitive, unless it is one of these, or a food.
_ADJECTIVE_AND_NOUN = re.compile(r"(?!ohne|oder|über|unter)[a-zäöüß]{3,}er? (?!Art|Variante|Version)[A-ZÄÖÜ]")
_NO_OWNER = re.compile(
    rf"^(?:Da|Al|Etwa|Besonder|Ander|Mom|{_KIN})$|(?:[oO]ma|[mM]utter|[vV]ater|land|wärt|s)$|"
    r"(?:isch|ig|lich|[^s]t|ll|ar|an)e$"
)
# `Jakobs Muscheln` and `Martins Gans` are dishes.
_SAINTS = ("Jakob", "Martin")

_USER = re.compile(
    r" (?:(?:von|vom|an) )?(?:de[rms]|die|den|unsere[rm]) (?:lieben )?(?:(?:CK|Chefkoch|"
    r"kochbar)[- ]?)?(?:User(?:in|s)?|Mitglieds?) (?!(?:und|oder|hier|mit|d\w\w|zu\w?|nicht)\b)"
    rf"[\"„']?{_WORD}[\"“']?(?: alias {_WORD})?|"
    rf" (?:von|vom|an) (?:(?:CK|Chefkoch|kochbar)[- ]?)?(?:User(?:in)?|Mitglied) [\"„']?{_WORD}[\"“']?",
    re.IGNORECASE,
)
_CREDIT = re.compile(
    rf" (?:von|an|[àa] la) (?:meine[rmn]? (?:lieben? )?[A-Z]\w+ (?=[A-Z]))?[\"„']?{_PERSON}[\"“']?"
)
_ABOUT_CREDIT = re.compile(
    r"\buser|mitglied|rezept|\bdank|[àa] la | aus de[rm] (?:CK|DB|Datenbank|Chefkoch)", re.IGNORECASE
)
_ON_PORTAL = re.compile(
    r"\.? (?:(?:hier )?(?:aus de[rm]|im|bei) |\()(?:CK|DB|(?:Rezept)?[dD]atenbank|Chefkoch)\b"
)
_ONLY_CREDIT = re.compile(
    r"\b(?:dank\w*|stammt|(?:ist|kommt|habe ich)(?: \w+)? von|bekommen|idee)\b|^\W*(?:ein )?\w*rezept von",
    re.IGNORECASE,
)
_EMPTIED_ASIDE = re.compile(r" ?\((?:(?:etwa|z\. ?B\.|de[rn]|die|das|Rezept|nach) ?)*\)")
_NAME_LINE = r"(?:(?i:deine?|eure|euer|ihre?) )?[A-ZÄÖÜ][\w-]+(?: (?:von |vom |aus )?[A-ZÄÖÜ][\w.-]+){0,4}"
_SIGNATURE = re.compile(
    rf"(?P<wish>(?i:{WISH})(?: (?:bei|und|mit)[^\n,.!]{{0,60}}?)?)"
    rf"(?: wünscht[ ,:\n][^\n.!]{{2,160}}[.!]?$|(?:,[ \n]|[.!]*\n|"
    rf"!+ )(?P<name>{_NAME_LINE})[.!]?(?=\nP\.?S|$))"
)
_GREETING = re.compile(
    r"(?:\n|(?<=[.!]) )(?:LG|Lg|lg|VG|Gru(?:ß|ss)|(?:Liebe|Viele) Grü(?:ß|ss)e|Eure|Euer|"
    r"Deine?),?[ \n][\w-]+(?: [\w.-]+){0,2}\W*$"
)


def remove_names_from_title(title: str) -> str:
    title = _BYLINE.sub(lambda byline: "" if _is_person(byline) else byline[0], title)
    if (owner := _OWNER.match(title)) and _is_owner(owner):
        rest = title[owner.end() :]
        return rest[0].upper() + rest[1:]
    return title


def _is_person(found: re.Match[str]) -> bool:
    name = found["name"]
    if found["kin"]:
        return name[0].isupper() and name != "Art"
    spellings = (name.removesuffix("s"), *name.title().split("-"))
    return not FIRST_NAMES.isdisjoint(spellings) or bool(_HANDLE.fullmatch(name))


def _is_owner(owner: re.Match[str]) -> bool:
    name = owner["name"]
    if owner["kin"] or _HANDLE.fullmatch(name):
        return True
    if name in FIRST_NAMES:
        return name not in _SAINTS
    # A title that is all in lower case tells nothing by its first letter.
    if _NO_PET_NAME.search(name) or owner.string.islower():
        return False
    if _PET_NAME.fullmatch(name):
        return True
    is_genitive = _ADJECTIVE_AND_NOUN.match(owner.string, owner.end())
    return bool(is_genitive) and not _NO_OWNER.search(name) and not is_food(f"{name}s")


def remove_names(text: str) -> str:
    return rewrite_sentences(_without_signature(text), _ABOUT_CREDIT, _without_credit)


def _without_credit(sentence: str) -> str:
    edited = _CREDIT.sub(_unless_person, _USER.sub("", sentence))
    if edited != sentence:
        edited = _EMPTIED_ASIDE.sub("", edited)
    return (
        ""
        if edited != sentence and _ONLY_CREDIT.search(sentence) and not MEASURE.search(sentence)
        else edited
    )


def _unless_person(credit: re.Match[str]) -> str:
    is_on_portal = _ON_PORTAL.match(credit.string, credit.end()) and credit["name"] not in ("mir", "uns")
    return "" if _is_person(credit) or is_on_portal else credit[0]


def _without_signature(text: str) -> str:
    """Remove the name under a greeting or after a wish. The rule `wishes` removes the wish itself."""
    text = _SIGNATURE.sub(
        lambda found: found[0] if _is_content(found["name"] or "") else f"{found['wish']}!", text
    )
    return _GREETING.sub("", text)


def _is_content(line: str) -> bool:
    return instructs(line) or bool(
        re.match(rf"Dazu|Tipp|Anmerkung|Variante|Fertig|Nährwert|Pro |(?i:{WISH})", line)
    )
