"""Splits a line into sentences, recognises an instruction, and removes a sentence cleanly."""

import re
from collections.abc import Callable
from functools import lru_cache

# No recipe has a longer text, and some patterns are slow on one.
MAX_CHARS = 20_000
URL = r"(?:h?ttps?://|www\.)[^\s<>()]*[^\s<>().,;:!?]"
_ABBREVIATIONS = (
    "ca|bzw|ggf|ggfs|evtl|evt|event|etc|usw|inkl|incl|mind|max|gr|kl|geh|gem|getr|ger|gestr|tl|el|msp|pck|pkt|"
    "nr|dr|st|bsp|bspw|zb|od|frl|vgl|mittl|ital|franz|österr|tk|restl|zerl|entspr"
)
# It starts with the space, since a search for a literal is several times faster.
_BREAK = re.compile(
    r" (?<=[.!?…)\"“] )(?:(?<=[.!?…] )(?=[\"„(*]?[A-ZÄÖÜ\d])|(?<=[.!?][)\"“] )(?=[A-ZÄÖÜ])|(?<=! ))"
)
_OPEN_END = re.compile(rf"(?:(?<![\w°'])(?:{_ABBREVIATIONS}|[^\W\dg]|\d\d?))\.$", re.IGNORECASE)
_OPENER = re.compile(r"(?:D(?:er|ie|as|en|ann|azu|anach)|Eine?|Ich|Man|Es|Wer|Nun|Jetzt|Pro|Guten|Viel) ")
_NUMBER = re.compile(r"\d\d?\.")
# After so many, an open bracket was never closed.
MAX_ASIDE_CHARS = 400
COOKING_VERB = re.compile(
    r"(?:rühr|misch|mix|meng|shak|schüttel|schütt|gie(?:ß|ss)|püri|quirl|knet|schneid|schäl|würz|salz|"
    r"pfeffer|"
    r"schmeck(?=en)|(?<!nach)(?<!chef)koch|köchel|(?<!nach)back|brat|grill|röst|dünst|dämpf|schmor|"
    r"frittier|hitz|"
    r"wärm|heiz|kühl|frier|schlag|füll|streu|streich|träufel|leg|schicht|roll|form|servier|garnier|dekorier|"
    r"verzier|anricht|seih|sieb|press|reib|hack|kleiner|wasch|weich|schmelz|lös|stell|setz|heb|füg|teil|wend|"
    r"zubereit|kauf|bewahr|lager|trink|zieh|tausch|stampf|mahl|mörser|zerstoß|crush|blend|spritz|spieß|"
    r"andick|vorbereit|wickel|(?<!er)(?<!an)geb)"
    r"(?:en|n|ern|eren|e|t|et)\b|\b(?:lassen|garen|gib|gemischt|tun|kommen|kommt|weglassen|nehmen)\b",
    re.IGNORECASE,
)
MEASURE = re.compile(
    r"[\d½¼¾] ?(?:°|(?:grad|min|minuten?|std|stunden?|tage?n?|wochen?|monate?|k?g|gr|[mcd]?l|[et]l|[cm]m)\b)|"
    r"\b(?:dazu (?:pass|schmeck|reich)|pa(?:ss|ß)t|passen|schmeckt|beilage|haltbar)",
    re.IGNORECASE,
)
_URL = re.compile(URL)
_LABEL = re.compile(
    r"\W*(?:(?:mein|kleiner|noch ein) )?(?:tipps?|anh[aä]nge?|anmerkung(?:en)?|hinweise?|info|p\.? ?s\.?|"
    r"links?|"
    r"quelle)(?: \d)?\W*",
    re.IGNORECASE,
)
_LOOSE_END = re.compile(r"(?:[ ,;:–—…-]|\.{2,}|\b(?:und|oder|sowie|dann)$)+$")


def split_sentences(line: str) -> list[str]:
    """Split a line so that spaces join it again. In doubt, as after `z. B.`, two sentences stay one."""
    first, *pieces = _BREAK.split(line)
    sentences = [first]
    for piece in pieces:
        if _is_unfinished(sentences[-1], piece):
            sentences[-1] += f" {piece}"
        else:
            sentences.append(piece)
    return sentences


def _is_unfinished(start: str, following: str) -> bool:
    if "(" in start and len(start) < MAX_ASIDE_CHARS and start.count("(") > start.count(")"):
        return True
    if start.endswith(("(!)", "(!!)", "(!!!)", "(?)")) or (len(start) <= 3 and _NUMBER.fullmatch(start)):
        return True
    return _is_abbreviation(start.rpartition(" ")[2][-12:]) and not _OPENER.match(following)


@lru_cache(maxsize=1 << 14)
def _is_abbreviation(word: str) -> bool:
    return bool(_OPEN_END.search(word))


def instructs(sentence: str) -> bool:
    """Return whether a sentence has a cooking verb, a measure or a side dish."""
    sentence = _URL.sub("", sentence)
    return bool(MEASURE.search(sentence) or COOKING_VERB.search(sentence))


def closed(start: str) -> str:
    """Turn the start of a sentence whose end was cut off into a whole sentence."""
    while (shorter := _LOOSE_END.sub("", start)) != start:
        start = shorter
    if not any(map(str.isalpha, start)) or _LABEL.fullmatch(start):
        return ""
    return start if start[-1] in ".!?" else f"{start}."


def rewrite_sentences(text: str, cue: re.Pattern[str], rewrite: Callable[[str], str]) -> str:
    """Rewrite the sentences in which `cue` is found. An empty result removes the sentence."""
    lines = text.split("\n")
    return without_orphans(
        lines,
        [
            " ".join(filter(None, (rewrite(s) if cue.search(s) else s for s in split_sentences(line))))
            if cue.search(line)
            else line
            for line in lines
        ],
    )


def without_orphans(before: list[str], after: list[str]) -> str:
    """Join the edited lines, without any label such as `Tipp:` whose content was removed."""
    kept: list[str] = []
    follower_went = False
    for old, new in zip(reversed(before), reversed(after), strict=True):
        if (new != old and not any(map(str.isalpha, new))) or (follower_went and _LABEL.fullmatch(new)):
            new = ""
        elif follower_went and new.endswith(":") and (not kept or kept[-1].endswith(":")):
            *earlier, last = split_sentences(new)
            new = " ".join([*earlier, closed(last)] if instructs(last) else earlier)
        follower_went = not new
        if new:
            kept.append(new)
    return "\n".join(reversed(kept))
