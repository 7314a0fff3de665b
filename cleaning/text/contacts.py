"""Removes e-mail addresses and telephone numbers, also where they are disguised against spam."""

import json
import re

import pyarrow as pa
import pyarrow.compute as pc

from rezeptwerk.cleaning.text.sentences import instructs, rewrite_sentences
from rezeptwerk.cleaning.text.symbols import decode

MASK = "[contact]"
# For RE2. Few texts have it, and only those are searched.
CUE = (
    r"[@＠]|%40|&#|&commat|[\s\xa0(\[{<*_-][aä]t[\s\xa0)\]}>*_-]|[(\[{<] ?a ?[)\]}>]|klammeraffe|"
    r"(?:\d[^\da-z,]{0,4}){7}|\d{5}|\d\d \d\d \d\d|null[ ,/-]"
)

_INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\u200c\u200d\ufeff"))
_OPEN, _CLOSE = r"\s?[(\[{<]\s?", r"\s?[)\]}>]\s?"
_DOT = rf"(?:\.| \. |{_OPEN}(?:dot|punkt|\.){_CLOSE}|[ *_-](?:dot|punkt)[ *_-])"
_MAILBOX = rf"(?<![\w+-])(?:mailto:)?[\w+-]{{1,64}}(?:{_DOT}[\w+-]{{1,64}}){{0,5}}"
_HOST = rf"(?:[\w-]{{1,63}}{_DOT}){{1,5}}"
# After a plain word such as `at`, only a usual ending tells an address from a sentence.
_USUAL_ENDING = "de|at|ch|li|lu|com|org|net|eu|info|biz|name|me|io|uk|fr|it|nl|email|online|example"
_PROVIDER = "gmx|web|gmail|googlemail|t-online|yahoo|hotmail|outlook|icloud|freenet|posteo|bluewin|aol"
_EMAIL = re.compile(
    rf"{_MAILBOX}(?:(?:[@＠]|%40|{_OPEN}(?:at|ät|a|@){_CLOSE})(?:{_HOST}[a-z]{{2,24}}|{_PROVIDER})|"
    rf"(?:\s?[@＠]\s?|[\s*_-](?:at|ät|klammeraffe)[\s*_-]){_HOST}(?:{_USUAL_ENDING}))\b",
    re.IGNORECASE,
)

# A full stop with a space after it ends a sentence.
_GAP = r"(?:[\s/()\[\]‐‑‒–—−·-]{0,4}|\.)"
_NO_AMOUNT = (
    r"(?!\d|[.,:]\d|\s?(?:°|%|(?:[kmc]?[glm]|EL|TL|Grad|Min(?:uten)?|Std|Stunden?|Stück|Uhr|Gramm|Liter)\b))"
)
_DATE_OR_TIME = r"\d\d?([./-])\d\d?\1(?:19|20)\d\d\b|\d\d?\.\d\d?(?:\.\d\d)?\b(?!\.\d)|0\.\d|0 ?[-–/]"
_LABEL = (
    r"(?:\b(?:tel(?:efon(?:isch)?)?|handy|mobil|natel|(?:tele)?fax|fon|phone|whats-?app|sms|hotline|ruf)"
    r"(?:\.?-? ?(?:nummer|nr))?\.?(?: unter)?|[☎📞]\ufe0f?|wa\.me/):? ?"
)
_DIGIT_WORD = "null|eins|zw[eo]i?|drei|vier|fünf|sechs|sieben|acht|neun"
_PHONE = re.compile(
    rf"(?<![\d.,/])(?!{_DATE_OR_TIME})\(?(?:"
    # With a country's code, with an area's, and as North America writes it.
    rf"(?:\+|\+ (?=4[139])|00 ?|(?=49 ?1[5-7]))[1-9](?:{_GAP}\d){{8,14}}|"
    rf"0 ?[1-9](?:{_GAP}\d){{7,12}}|0[1-9]\d{{1,3}}\)?[ /-]{{1,3}}\d{{4,5}}|"
    rf"(?<!\d\d-)[2-9]\d\d(?:\) ?|[.-])\d{{3}}[.-]\d{{4}}(?![-/]\d)){_NO_AMOUNT}|"
    # After a label, a local number is enough. But `1 Tel.` is also a teaspoon.
    rf"{_LABEL}[(+]{{0,2}}(?:\d(?:{_GAP}\d){{6,14}}|\d{{5,6}}|\d\d \d\d \d\d){_NO_AMOUNT}|"
    rf"\bnull(?:[ ,/-]{{1,3}}(?:{_DIGIT_WORD})){{7,14}}\b",
    re.IGNORECASE,
)
_MASKED = re.compile(re.escape(MASK))
_MASKED_WITH_LABEL = re.compile(
    rf" ?[(<]{re.escape(MASK)}[)>]|,? ?(?:\b(?:e-?mail|mail|kontakt): ?)?{re.escape(MASK)}", re.IGNORECASE
)


def mask_contacts(text: str) -> str:
    """Put `MASK` in the place of each. A text without any is returned as it is."""
    plain = decode(text).translate(_INVISIBLE)
    masked = _PHONE.sub(MASK, _EMAIL.sub(MASK, plain))
    return text if masked == plain else masked


def mask_texts(texts: list[str]) -> list[str]:
    masked = list(texts)
    for row in _cued(pa.array(texts, pa.large_string())):
        masked[row] = mask_contacts(texts[row])
    return masked


def remove_masked_sentences(text: str) -> str:
    """Remove each sentence with a mask. If it also instructs, remove only the mask."""

    def rewritten(sentence: str) -> str:
        rest = remove_masks(sentence)
        return rest if instructs(rest) else ""

    return rewrite_sentences(text, _MASKED, rewritten)


def remove_masks(text: str) -> str:
    return _MASKED_WITH_LABEL.sub("", text).strip()


def without_contacts(rows: pa.Table) -> pa.Table:
    """Remove contacts from the lists, the URL and `extra`. Titles and instructions have their own rule."""
    for name in ("ingredients", "ingredient_groups", "categories"):
        if cued := _cued(pc.list_flatten(rows[name])):
            lists = rows[name].to_pylist()
            for row in set(pc.list_parent_indices(rows[name]).take(cued).to_pylist()):
                lists[row] = [item and _cleared(item) for item in lists[row]]
            rows = rows.set_column(rows.column_names.index(name), name, pa.array(lists, rows[name].type))
    if cued := _cued(rows["extra"]):
        extra = rows["extra"].to_pylist()
        for row in cued:
            extra[row] = json.dumps(_cleared_json(json.loads(extra[row])), ensure_ascii=False, sort_keys=True)
        rows = rows.set_column(rows.column_names.index("extra"), "extra", pa.array(extra, rows["extra"].type))
    is_address = pc.match_substring_regex(rows["url"], r"(?i)(?:@|%40)[\w-]+\.[a-z]|^tel:|wa\.me/")
    return rows.set_column(rows.column_names.index("url"), "url", pc.if_else(is_address, None, rows["url"]))


def _cleared(text: str) -> str:
    return text if (masked := mask_contacts(text)) == text else remove_masks(masked)


def _cleared_json(value: object) -> object:
    if isinstance(value, dict):
        return {key: _cleared_json(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_cleared_json(each) for each in value]
    return _cleared(value) if isinstance(value, str) else value


def _cued(texts: pa.Array | pa.ChunkedArray) -> list[int]:
    found = pc.match_substring_regex(texts, CUE, ignore_case=True)
    return list(pc.indices_nonzero(found).to_pylist()) if len(texts) else []
