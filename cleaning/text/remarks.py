"""Tells the steps of a method from remarks that have no label: stories, opinions, variations and yields.

A sentence scores by its grammar and by the cues that it has, and a step as its best sentence does.
Above 0 it is more likely an instruction, and below 0 a remark.
"""

import re
from collections.abc import Sequence
from itertools import compress

from rezeptwerk.cleaning.text.grammar import ORDER, SUGGESTIONS, TOLD, is_plain_order, weigh_grammar
from rezeptwerk.cleaning.text.sentences import split_sentences

# The method reaches from the first to the last step with this score. Within it, only a sure remark goes.
SURE_STEP, SURE_REMARK = 4, -4
# A remark tends to go on, so it takes up to this much from the next sentence, and from the next step.
NEXT_SENTENCE, NEXT_STEP = -5, -1
# Some cues are slow on a longer sentence.
MAX_SENTENCE_CHARS = 600

# Each cue has a weight, and a pattern for whole words in lower case, without punctuation.
# `§` stands for the start of the sentence.
_STEP_CUES = {
    "sequence": (
        4,
        r"§ (?:dann(?! (?:ist|sind|ha|schmeck|w[ie]rd|bekomm|bleib|betr))|nun|jetzt|zuerst|zunächst|sobald|"
        r"nachdem|nach de[mr]|(?:kurz )?vor dem|zuletzt|da(?:zu|für) (?:wird|werden))|danach|daraufhin|"
        r"a[bn]schlie(?:ß|ss)end|zum (?:schluss|servieren|anrichten)|als letztes|am ende|zwischenzeit|"
        r"währenddessen|(?:wird|werden|kann|können) (?:\w+ )?(?:nun|jetzt|dann(?! auch))",
    ),
    "time or heat": (3, r"\d+ (?:grad|min\w*|sek\w*|std|stunden?)|(?:eine|zwei|drei) stunden?|über nacht"),
    "doneness": (
        6,
        r"(?:fertig|gar|gut|durch\w*|(?:ist|sind) perfekt) (?:wenn|sobald)|(?:ist|sind) (?:\w+ ){0,2}gar|"
        r"sind sie fertig|§ d\w+ \w+ ist fertig|gartest|(?:stäbchen|gar|gelier)probe",
    ),
    "duty or request": (
        3,
        r"m[uü]ss(?:en|t)?(?! (?:aber )?nicht)|soll(?:te)?(?:e?n|t)?|wichtig|achtung|vorsicht|bitte|"
        r"darauf achten|achte[nt]? darauf|(?<=t )(?<!nnt )(?<!nnst )(?<!det )(?:du|ihr)|"
        r"(?:ist|sind) (?:(?!leicht|schnell|einfach|gut|schwer)\w+ ){1,6}zu (?!find|bekomm|empf)\w+n(?= $)|"
        r"(?<!nicht )benötigt|(?:man|ihr|du) brauch\w+",
    ),
    "machine": (4, r"§ (?:einstellung|programm)|stufe \d+"),
    "measuring cup": (
        10,
        r"abmessen|maß(?:einheit)?|(?:kaffee)?(?:tasse|becher) (?:gemeint|fasst|entspricht)",
    ),
    "placing": (
        1,
        r"(?:in|auf|durch|über|unter) d(?:en|ie|as)|ins|rein|hinein|da?r(?:auf|über)|hinzu|dazu(?= $)",
    ),
    "amount": (1, r"§ \d+ ?(?:g|[mcd]l|[et]l)"),
    "finishing": (
        4,
        r"angerichtet|deko(?:ration)?|garnitur|"
        r"(?:garnier|verzier|dekorier|bestreu|beträufel|bestäub)(?:t|en)",
    ),
}
_REMARK_CUES = {
    "taste": (
        -6,
        r"(?<!und )schmeck(?:t|te|en)(?! (?:man|lassen|(?:.* )?ab ))|geschmeckt|pa(?:ss|ß)(?:t|en)(?! sie)|"
        r"eigne[nt]|geeignet|empfiehlt sich|harmonier\w+",
    ),
    "yield": (
        -6,
        r"(?:ergibt|ergeben|reich(?:t|en)|erhält man) (?:\w+ ){0,5}(?:\d+|für)|§ (?:ergibt|reicht)|"
        r"§ (?:zutaten)?menge für|"
        r"ausreichend für|bezieh\w+ sich|für (?:ca |etwa )?\d+ (?:\d+ |bis \d+ )?(?:pers\w*|portionen|stück)|"
        r"§ für (?:ca |etwa )?\d+(?! min| st[du])(?: \w+){1,4}(?= $)|mengenangaben?|"
        r"(?:arbeits|zubereitungs|vorbereitungs)(?:zeit|dauer)|§ (?:ca |etwa )?\d+ minuten(?= $)",
    ),
    "nutrients": (-6, r"kcal|kalorien|kohlenhydrate|ww|\d+ (?:be|punkte)|§ (?:eiweiß|fette?) \d+"),
    "side dish": (
        -10,
        r"§ (?:dazu|hierzu|als beilage|zu diese\w \w+)(?! (?:komm\w+|gibt man|noch))(?: .*)? "
        r"(?:(?:ge)?reich(?:e|t|en)|servier\w+|esse?n?|i(?:ss|ß)t|gegessen|trink\w+|mache|gibt es)|"
        r"kann (?:\w+ ){1,6}dazu (?:reichen|servieren|essen)",
    ),
    "serving": (
        -4,
        r"beilagen?|vorspeise|haupt(?:gericht|speise|mahlzeit)|(?:abend|mittag)essen|frühstück|nachtisch|"
        r"snack|buffet|(?:grill)?partys?|mitbringsel|geschenk\w*|verschenken|gegessen|esse|essen wir|"
        r"wir essen|i(?:ss|ß)t|genossen|gereicht|dazu (?:\w+ )?serviert|serviere (?:ich )?dazu|"
        r"§ dazu(?! (?:w[ie]rd|komm|gibt man|geb|noch))",
    ),
    "opinion": (
        -4,
        r"lecker\w*|köstlich\w*|ideal(?:e[rs]?)?|perfekt|wunderbar\w*|hervorragend\w*|super|prima|toll\w*|"
        r"genial\w*|herrlich\w*|beliebt\w*|gesund\w*|genuss|hit|renner|erfrischend\w*|schmackhaft|lohnt|"
        r"liebe|lieben|liebsten|lieblings\w+|begeistert|finde|bevorzug\w+|persönlich|leider|angst|"
        r"gerne?|sieht .*aus|vitamin\w*|enthält|wirkt|kalorien\w+",
    ),
    "story": (
        -4,
        r"(?:grund|basis|familien)?rezepte?s?|(?:diese[ms]|ein) (?:\w+ ){0,2}\w*gericht|original\w*|"
        r"traditionell\w*|ursprünglich|klassi\w+|typisch\w*|stammt|spezialität|nennt|genannt|bedeutet|"
        r"handelt|bekannt\w*|kenn(?:t|en)|bei (?:uns|mir)|meine?[mnrs]?|oma|kinder\w*|gäste\w*|heute|früher|"
        r"foto|bild|video|§ in (?!eine|de|die|das)\w+ (?:wird|werden|\w+t man)",
    ),
    "shop": (-4, r"erhältlich|geschäft\w*|(?:asia|bio)laden|supermarkt|(?:bekommt|findet) man|man bekommt"),
    "past": (-5, r"(?:ich|wir) ha(?:be?n?|tten?)|ha(?:be?n?|tten?) (?:ich|wir)|war|waren|hätte"),
    "description": (
        -2,
        r"§ diese[rs]? \w+ (?:\w+ )?(?:ist|sind|wird|kommt|kann|hat)|(?:ist|sind) (?:\w+ )?eine?[rs]?",
    ),
    "variation": (
        -4,
        r"(?:kann|k[öo]nn\w+|darf|geh(?:t|en)) (?:\w+ ){0,9}(?:auch(?! schon)|ebenso|genauso)|"
        r"l(?:ässt|assen) sich|(?:an)?statt\w*|anstelle|alternativ\w*|ersatzweise|ersetz\w+|varia\w+|"
        r"variier\w+|(?:aus)?(?:ge)?tausch\w+|weg(?:ge)?lassen|ab(?:ge)?wand\w+|veränder\w+|natürlich|"
        r"selbstverständlich|übrigens|auch (?:\w+ )?möglich|denkbar|funktioniert|vegetarier|veganer|"
        r"§ we[rm] .* (?:weg|weniger)",
    ),
    "substitute": (-4, r"§ (?:alternativ zu[mr]?|als ersatz|(?:an)?stelle (?:de[rs]|von))"),
    "liking": (
        -6,
        r"§ we[rm] (?:\w+ ){0,4}(?:nicht|zu|weniger|lieber) (?:\w+ ){0,3}(?:mag|ist|sind|will|möchte)",
    ),
    "choice": (-2, r"§ (?:wer|wem|außerdem|zusätzlich|man kann|man könnte|ich (?:nehme|verwende|benutze))"),
    "keeping": (
        -6,
        r"haltbar\w*|h(?:ält|alten) (?:\w+ ){0,3}(?:sich|frisch|tage|wochen|monate)|"
        r"(?:kann|können|sich|zum) .*(?:einfrieren|eingefroren|aufbewahr\w+|aufgewärmt|aufwärmen|"
        r"lagern|gelagert)",
    ),
}
_FOR, _AGAINST = (
    [(weight, re.compile(f" (?:{pattern}) ")) for weight, pattern in cues.values()]
    for cues in (_STEP_CUES, _REMARK_CUES)
)

_ASIDE = re.compile(r"\([^()]*\)")
_WORD = re.compile(r"\w+")
_OFFER = re.compile(
    r"(?!.*(?:statt|Statt|stelle|ersetz|weglass|pa(?:ss|ß)t|passen|schmeck))"
    r"(?:We[rm]|Dazu|Als Beilage|Zusätzlich|Außerdem|Man kann|(?:Je n|N)ach)\b"
)
_HEATING = re.compile(r"\b(?:an|aus)?(?:ge)?(?:braten|backen|grill(?:en|t)|frittier(?:en|t))[.!]?$")
_ANY_HEAT = re.compile(r"brat|brät|back|bäck|grill|fritt|koch|köch|gar[et]|ofen|rohr|hitz|heiß|°|grad", re.I)
_ADDING = re.compile(r"geben|misch|rühr|füg|streuen|schneid|beleg|verteil")
_FOOD_END = re.compile(r"[,(]| (?:nach|zum|zur|für|mit|oder) ")
_NOUN = re.compile(r"[A-ZÄÖÜ][a-zäöüß]{2,}")


def without_remarks(steps: list[str], ingredients: Sequence[str]) -> list[str]:
    """Remove the remarks before, amid and after the method. A text of nothing but remarks stays whole."""
    scores: list[int] = []
    for step in steps:
        penalty = NEXT_STEP if scores and scores[-1] < 0 else 0
        scores.append(ORDER if is_plain_order(step) else _score_step(step, penalty))
    sure = [at for at, score in enumerate(scores) if score >= SURE_STEP] or [0, len(steps)]
    is_method = [
        score >= 0 or (score > SURE_REMARK and sure[0] <= at <= sure[-1]) for at, score in enumerate(scores)
    ]
    method = list(compress(steps, is_method))
    kept = [
        step
        for at, step in enumerate(steps)
        if is_method[at]
        or _uses_ingredient(step, steps[:at], ingredients)
        or _is_needed(step, method, ingredients)
    ]
    if not method:
        return steps
    sentences = split_sentences(kept[-1])
    while len(sentences) > 1 and not is_plain_order(sentences[-1]) and _score(sentences[-1]) <= SURE_REMARK:
        if _uses_ingredient(sentences[-1], [*kept[:-1], *sentences[:-1]], ingredients):
            break
        sentences.pop()
    return [*kept[:-1], " ".join(sentences)]


def _uses_ingredient(text: str, earlier: list[str], ingredients: Sequence[str]) -> bool:
    """Return whether an offer such as `Wer mag, kann Rum zugeben` is the first use of a listed food."""
    if not earlier or not _OFFER.match(text):
        return False
    return _count_new_foods(text, earlier, ingredients) > 0


def _is_needed(text: str, method: list[str], ingredients: Sequence[str]) -> bool:
    """Return whether a step alone heats the dish, or alone does something with several listed foods."""
    if _HEATING.search(text) and not any(map(_ANY_HEAT.search, method)):
        return True
    return bool(_ADDING.search(text)) and _count_new_foods(text, method, ingredients) > 1


def _count_new_foods(text: str, others: list[str], ingredients: Sequence[str]) -> int:
    """Count the listed foods that a text names, and the other texts do not."""
    nouns = (_NOUN.findall(_FOOD_END.split(line)[0]) for line in ingredients)
    said = " ".join(others).lower()
    return len({food[-1] for food in nouns if food and food[-1] in text and food[-1].lower()[:5] not in said})


def _score_step(step: str, penalty: int) -> int:
    """Return the score of the best sentence, or of the first that is sure to instruct."""
    scores: list[int] = []
    for sentence in split_sentences(step):
        # The first sentence is known to be no plain order.
        scores.append((ORDER if scores and is_plain_order(sentence) else _score(sentence)) + penalty)
        if scores[-1] >= SURE_STEP:
            break
        penalty = max(NEXT_SENTENCE, min(0, scores[-1]))
    return max(scores)


def _score(sentence: str) -> int:
    sentence = (_ASIDE.sub("", sentence).strip(" .") or sentence[1:])[:MAX_SENTENCE_CHARS]
    grammar = weigh_grammar(sentence)
    if grammar == ORDER and not sentence.startswith(SUGGESTIONS):
        return ORDER
    words = f" § {' '.join(_WORD.findall(sentence.lower().replace('°', ' grad ')))} "
    # An order that gets here may be a suggestion, and counts for little more than a told step.
    score = min(grammar, TOLD + 1) + sum([weight for weight, cue in _FOR if cue.search(words)])
    for weight, cue in _AGAINST:
        if cue.search(words) and (score := score + weight) <= NEXT_SENTENCE:
            break  # A lower score would change nothing.
    return score
