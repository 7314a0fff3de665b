"""Tells the steps of a method from remarks that have no label: stories, opinions, variations and yields."""

import re
from functools import lru_cache

from rezeptwerk.cleaning.text.sentences import COOKING_VERB, split_sentences

# Remarks on side dishes, yield, taste and keeping, which tell the cook to do nothing.
_REMARK = re.compile(
    r"\W*(?:(?:dazu|hierzu|als beilage) (?:\w+ )?(?:pa(?:ss|ß)|schmeck|gibt|gab|eigne|empf|essen|"
    r"esse |i(?:ss|ß)t|"
    r"reiche ich|serviere ich)|(?:er|sie|es|das|dies|d\w+ \w+) (?:schmeck(?:t|en) (?!man)|pa(?:ss|"
    r"ß)(?:t|en)|eigne|"
    r"ergibt|ergeben|reich(?:t|en) (?:\w+ )*für|hält sich|halten sich|l(?:ässt|"
    r"assen) sich (?:\w+ )?(?:gut|prima))|"
    r"(?:schmeck(?:t|en)|pa(?:ss|ß)(?:t|en)|eignet|ergibt|reicht für|hält sich|haltbar)\b|"
    r"(?:am besten|sehr gut|gut|besonders gut|auch) (?:\w+ )?(?:schmeck|pa(?:ss|ß)|eigne)|"
    r"(?:(?:sehr|auch|super|total|einfach) )*(?:lecker|köstlich|ideal|perfekt)\b|"
    r"(?:arbeits|zubereitungs|vorbereitungs)zeit\b|pro (?:portion|stück|"
    r"person)\W+(?:ca\W+)?\d+ ?(?:g [EFK]|k))|"
    r".{0,60}(?:\d ?(?:kcal|kalorien)\b|\bkalorienangabe)|(?:kcal|kalorien|eiweiß|fett|kohlenhydrate): ?\d",
    re.IGNORECASE,
)
# A remark with one of these still has something that a cook must do or know.
_NEEDED = re.compile(
    r"\d ?(?:°|grad|min)|\b(?:wenn|sobald|bis|dann|danach|vorher|dafür)\b(?! \d)", re.IGNORECASE
)
_INFINITIVE = re.compile(
    r"\b(?!de[nr]|eine|gegen|oben|unten)[a-zäöüß]{3,}(?:en|ern|eln)(?:\W*$| und | oder )"
)
_COMMENT = re.compile(
    r"\b(?:ist|sind|war|hat|haben|kann|können|könnt|darf|mag|ich|wir|mir|uns|meine?[nmr]?|schmeck(?:t|te)|"
    r"(?<!ab)schmecken|pa(?:ss|ß)(?:t|en)|eigne[nt]|ergibt|ergeben|reicht|erhält|bekommt|hält|lässt sich|"
    r"lassen sich|gibt es|lecker\w*|perfekt\w*|ideal\w*|mitbringsel|geschenk\w*|halten sich)\b|"
    r"^(?:Ein \w+e[rs] |Als (?:Vorspeise|Haupt|Beilage)|Dazu (?!komm|w[ie]rd|gibt man))",
    re.IGNORECASE,
)
_OTHER_ORDER = re.compile(
    r"\d|^(?!In [A-Z]|Traditionell).*\b(?:wird|werden|man|komm(?:t|en)|dazu|darauf|darüber|drauf|"
    r"drüber|rein|hinein|gibt(?! es))\b|"
    r"^[A-ZÄÖÜ]\w+[et] (?:den|die|das|alles?|sie|es|ihn)\b"
)
_OUTER_INFINITIVE = re.compile(r"^\w+n(?=[;,.!])|\b[a-zäöüß]+n(?=\W*$)")
_PASSIVE = re.compile(
    r"\b(?:wird|werden) [^,]* (?:\w*ge\w{3,}|(?:über|unter|ver|zer|be|ent)\w{3,}(?:t|en)|(?!serv)\w+iert)"
    r"(?<!gessen)(?<!gereicht)(?<!wendet)(?<!zehrt)\W*$"
)
_MODAL = re.compile(
    r"\b(?:kann|k[öo]nn\w+|lässt|lassen sich|darf|mag|möchte|würde|zu \w+n\W*$|ich|wir|schmeck(?:t|en)|"
    r"traditionell|original)\b",
    re.IGNORECASE,
)
_FIRST_PERSON = re.compile(r"\we ich\b|\bIch \w+e\b")
_ASIDE = re.compile(r" ?\([^()]*\)")
_ADVICE = re.compile(r"\W*(?:Wer|Wem|Statt|Anstatt|Anstelle|Alternativ|Natürlich|Man kann|Ich|Wir)\b")
# Finishing the dish is a step, even if it is only told or offered.
_FINISHING = r"\b(?:angerichtet|garniert|verziert|dekoriert|(?:be)?streut|beträufelt|bestäubt)\b"
# A step with one of these belongs to the method, whatever its grammar.
_SEQUENCE = re.compile(
    r"\d ?(?:°|grad|min|sek|st(?:un)?d)|(?:^|[.!] )(?:dann|danach|nun|jetzt|anschließend|zum schluss|zuletzt|"
    r"nach de[mr]|"
    r"vor dem|am ende|in der zwischenzeit|sobald|achtung|wichtig|vorsicht)\b|\b(?:fertig|"
    r"gar),? (?:ist|sind|wenn|sobald)\b|"
    rf"\b(?:muss|müssen|sollten?)\b|(?:t\W? man|wird|werden) (?:dann|nun|jetzt)\b|{_FINISHING}",
    re.IGNORECASE,
)
# What an author says about a dish, as opposed to how it is made.
_ABOUT_THE_DISH = re.compile(
    r"""\b(?:
        # its taste and its use
        (?<!ab)schmeck(?:t|te|en)(?!\ man|.*\ ab\b) | \w*lecker(?:e[rs]?)? | köstlich\w*
      | ideal | wunderbar\w* | renner | beliebt\w* | gesund\w*
      | geeignet | eigne[nt]\ sich | pa(?:ss|ß)(?:t|en)\ (?:\w+\ ){0,3}(?:da)?zu
      # its story
      | (?:diese[ms]?|das|mein)\ (?:\w+\ )?\w*rezept | diese[ms]\ gericht | das\ gericht\ (?:ist|kann)
      | \w*originalrezept | traditionell\w*
      | bei\ (?:uns\w*|mir) | mein(?:e[rmn]?)?\ (?:\w*mutter|oma|[mp]a[mp]a|kind\w+|familie|mann|freund\w*)
      | heute\ gibt\ es | video | ich\ (?:habe?|hoffe|meine) | habe?\ ich | kennt\ ihr
      | stammt | spezialität | \w*nationalgericht | genannt | handelt\ sich | klassiker
      # its yield and its keeping
      | ww | mengenangaben? | ausgelegt\. | reicht\ (?:\w+\ ){0,2}für | kcal\b.{0,3}(?:angabe|tabelle)
      | haltbar\w* | h(?:ält|alten)\ (?:\w+\ )?sich
    )(?!\w)
    | ^(?:Für|Ergibt)\ (?:ca\.\ |etwa\ )?\d+(?:\ ?-\ ?\d+)?\ [\w-]+(?:\ à\ \d+\ \w+)?\W*$""",
    re.IGNORECASE | re.VERBOSE,
)
_INTRODUCTION = re.compile(
    r"^[^,.]{2,50} (?:ist|sind) (?:eine?[sr]?|d(?:er|ie|as)) (?!norm)|Gericht|Rezept|"
    r"^In [A-Z]\w+ (?:\w+t man|wird)"
)
# After the method, these offer a variation, a side dish, a way to keep the dish, or a shop.
_AFTERTHOUGHT = re.compile(
    r"^(?:Anstelle|Anstatt|Statt|Natürlich|Selbstverständlich|Alternativ|Es ist auch möglich|Fertig ist|"
    r"Und fertig ist|Noch besser|Ich (?:nehme|verwende|finde|bevorzuge|koche das|serviere dazu)|"
    r"Ich empfehle (?:als|dazu)|Aus de[rn] angegebenen Menge|"
    r"(?:Dazu|Zu diese\w \w+) (?:\w+ ){0,3}(?:reich|servier|gereicht|gegessen|mach))|"
    r"\b(?:kann|können|könnte|lässt sich|lassen sich) (?:[\w-]+ ){0,6}"
    r"(?:auch|ebenso|statt|variier\w+|ersetz\w+|weg(?:ge)?lassen|ein(?:frieren|gefroren)|aufbewahr\w+)\b|"
    r"\b(?:bekommt|erhält|findet) man\b.*(?:laden|läden|markt|shop|kaufen)|\d ?(?:P|Punkte)\b"
)
_MAX_ASIDE_CHARS = 200
_CLAUSE_BREAK = re.compile(r"[,;:(] ?| - ")
_SUBORDINATE = re.compile(
    r"\W*(?:da|dass|damit|weil|wenn|falls|bis|sodass|so dass|obwohl|ob|um|ohne|wie|wo|was|wer|wem|welche\w?|"
    r"bevor|nachdem|indem|sonst|dann (?:wird|werden|bleib\w+|schmeck\w+|bekomm\w+))\b",
    re.IGNORECASE,
)
_FINITE = re.compile(
    r"\b(?:kann|k[öo]nn\w+|l[äa]ss(?:t|en) (?:\w+ )?sich|d[aü]rf\w*|m[aö]g\w*|möchte\w*|würde\w*|soll\w*|"
    r"m[uü]ss\w*|woll\w*|ist|sind|war|waren|ha(?:t|be|ben|tte)|wurden?|wird|werden|"
    r"ich|wir|man|schmeckt|zu \w+n\W*$)\b",
    re.IGNORECASE,
)
_NO_ORDER = re.compile(r"\b(?:schmecken|passen|eignen|halten|(?:aus)?probieren|variieren|mögen)\b")
_FIRST_PERSON_VERB = re.compile(r"\b(?!serviere)(\w+en?) (?:ich|wir)\b")
_VERB_AT_END = re.compile(r"\b[a-zäöüß]+n(?=\W*$| und | oder )")
# A sentence with one of these goes on with the method, or says what must happen for the dish to succeed.
_GOES_ON = re.compile(
    r"^(?:dann (?!schmeck|w[ie]rd|bekomm|bleib|s[io]|ist|k[aö]nn|lässt|dürf|m[uü]ss)|danach|nun|jetzt|"
    r"anschließend|zum schluss|zuletzt|zuerst|zunächst|am ende|(?:kurz )?vor dem|sobald|wichtig|achtung|"
    r"nach de[mr] (?:back|gar|koch))|\d ?(?:°|grad)|"
    r"\b(?:fertig|gar),? (?:wenn|sobald)\b|(?:back|gar)zeit.*\d|"
    r"\b(?:m[uü]ss\w*|sollten?) [^,]*\b"
    r"(?:vortag|über nacht|stunden|tage?|wochen|vorher|vor dem|unbedingt|erst)\b|"
    rf"\b(?:braucht|benötigt)\b(?! (?:es|nicht|nur))|\b(?:tasse|becher)\b.*(?:gemeint|ml)|{_FINISHING}",
    re.IGNORECASE,
)


def without_comments(steps: list[str]) -> list[str]:
    """Remove the introduction, asides and closing comments, unless the whole text is told as a story."""
    start, end = 0, len(steps)
    while end - start > 1 and not _ends_in_order(steps[start]) and _is_introduction(steps[start]):
        start += 1
    for is_no_step in (_is_comment, _is_afterthought):
        while end - start > 1 and not _ends_in_order(steps[end - 1]) and is_no_step(steps[end - 1]):
            end -= 1
    kept = [step for at, step in enumerate(steps[start:end]) if not (at and _is_aside(step))]
    if len(kept) == len(steps):
        return steps
    orders = sum(_gives_order(step) and not _FIRST_PERSON.search(step) for step in kept)
    return kept if 2 * orders > len(kept) else steps


def is_remark(paragraph: str) -> bool:
    """Return whether a paragraph starts as a remark, and none of its sentences is an instruction."""
    if not _REMARK.match(paragraph):
        return False
    first, *others = split_sentences(paragraph)
    return not any(map(_gives_order, others)) and not _NEEDED.search(first)


@lru_cache(maxsize=2)
def _ends_in_order(step: str) -> bool:
    """Return whether the last sentence is a plain order. Most are, and are spared the slow tests."""
    verb = step.rstrip(".! ").rpartition(" ")[2]
    if not (verb.islower() and verb.endswith("n") and COOKING_VERB.search(verb)):
        return False
    sentence = split_sentences(step)[-1]
    return not (_ADVICE.match(sentence) or _FINITE.search(sentence) or _NO_ORDER.search(sentence))


def _is_introduction(step: str) -> bool:
    return bool(_ABOUT_THE_DISH.search(step) or _INTRODUCTION.search(step)) and not _has_method(step)


def _is_aside(step: str) -> bool:
    """Return whether a step amid the method is one sentence about the dish. Any doubt keeps it."""
    if len(step) > _MAX_ASIDE_CHARS or ". " in step or _ends_in_order(step) or not _COMMENT.search(step):
        return False
    return bool(_ABOUT_THE_DISH.search(_ASIDE.sub("", step))) and _is_comment(step) and not _has_method(step)


def _is_afterthought(step: str) -> bool:
    first = step if step.startswith(("Ich ", "Diese")) else split_sentences(step)[0]
    is_likely = _ABOUT_THE_DISH.search(first) or _AFTERTHOUGHT.search(first) or _is_comment(step)
    return bool(is_likely) and not _has_method(step)


def _has_method(step: str) -> bool:
    """Return whether a step that looks like a remark still has a sentence of the method."""
    if step.startswith("Dann "):
        return True
    for sentence in split_sentences(step):
        if _GOES_ON.search(sentence):
            return True
        if _ADVICE.match(sentence):
            continue
        clauses = _CLAUSE_BREAK.split(_ASIDE.sub("", sentence))
        main = [clause for clause in clauses if not _SUBORDINATE.match(clause)]
        if any(map(_is_told, main[:2])):
            return True
        if any(_has_order(clause, is_first=not at) for at, clause in enumerate(main)):
            return True
    return False


def _has_order(clause: str, *, is_first: bool) -> bool:
    """Recognise an order in the infinitive. Later in a sentence, only a cooking verb is sure to be one."""
    if _FINITE.search(clause) or _NO_ORDER.search(clause):
        return False
    verbs = _VERB_AT_END.findall(clause)
    return any(map(COOKING_VERB.search, verbs)) or (is_first and bool(_INFINITIVE.search(clause)))


def _is_told(clause: str) -> bool:
    """Recognise an action in the passive or a person's: `Der Teig wird geknetet`, `Man knetet den Teig`."""
    if any(COOKING_VERB.search(verb) for verb in _FIRST_PERSON_VERB.findall(clause)):
        return True
    if _MODAL.search(clause) or _ABOUT_THE_DISH.search(clause) or _AFTERTHOUGHT.search(clause):
        return False
    words = clause.split()
    has_verb = any(word == "gibt" or (word.islower() and COOKING_VERB.search(word)) for word in words)
    is_active = has_verb and "man" in clause.lower().split()
    return is_active or bool(_PASSIVE.search(clause))


def _is_comment(step: str) -> bool:
    if _gives_order(step) or _SEQUENCE.search(step):
        return False
    if any(map(_is_told, _CLAUSE_BREAK.split(split_sentences(step)[0])[:2])) and not _ADVICE.match(step):
        return False
    has_verb = any(word.islower() and COOKING_VERB.search(word) for word in step.split())
    return bool(_COMMENT.search(step)) or not (has_verb or _OTHER_ORDER.search(step))


def _gives_order(step: str) -> bool:
    sentences = (_ASIDE.sub("", sentence) for sentence in split_sentences(step))
    return any(_is_order(sentence) for sentence in sentences if not _ADVICE.match(sentence))


def _is_order(sentence: str) -> bool:
    """Recognise an order in the infinitive or the passive: `Teig kneten`, `Der Teig wird geknetet`."""
    if not _MODAL.search(sentence) and (
        _PASSIVE.search(sentence) or any(map(COOKING_VERB.search, _OUTER_INFINITIVE.findall(sentence)))
    ):
        return True
    clauses = re.split(r"[,;(] ?| - ", sentence)
    return any(_INFINITIVE.search(clause) and not _COMMENT.search(clause) for clause in clauses)
