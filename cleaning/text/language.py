"""Tells German instructions from others by their most common words."""

import re

WORD = re.compile(r"[^\W\d_]+")
# This is enough to tell by, and it bounds the work on a long text.
SAMPLE_CHARS = 1000
# German in any style, clipped or dialect, reaches this share; languages without a list here do not.
MIN_GERMAN_SHARE = 0.04
MIN_WORDS = 15
# So many different German words settle it, which spares most texts the closer look.
CONVINCING_WORDS = 10

# Words that two of these languages share (in, die, was, des, den, an) are left out.
COMMON_WORDS = {
    "German": """
        und mit der das dem ein eine einen einem einer auf im zu zum zur von vom bei für aus bis oder nicht
        ist sind wird werden sich sie noch dann danach nun alles alle etwas dazu darauf darüber über unter
        nach gut kurz minuten stunden lassen geben schneiden rühren kochen backen braten mischen verrühren
        vermischen servieren würzen abschmecken schälen waschen füllen dazugeben beigeben anbraten pürieren
        zutaten salz pfeffer zucker mehl wasser teig ofen pfanne schüssel topf eier milch öl zwiebel zwiebeln
        uf lah lo zäme drunder ufem chli
    """,
    "English": "the and with until into to of or for over add from it is then about on stir heat cook",
    "French": "le les et dans avec une du au aux pour sur puis pendant ajouter faire laisser mélanger",
    "Italian": "il lo gli e di con per della nel nella una aggiungere cuocere minuti fino sale olio",
    "Spanish": "el los las y con para por hasta una añadir minutos durante aceite cocinar",
    "Dutch": "het een en met van op voeg toe tot aan laat zout deze naar snijd",
}
VOCABULARIES = {language: frozenset(words.split()) for language, words in COMMON_WORDS.items()}


def foreign_language(text: str) -> str | None:
    """Return the language that the text seems to be in, or None if that is German."""
    sample = text[:SAMPLE_CHARS].lower()
    if len(VOCABULARIES["German"].intersection(sample.split())) >= CONVINCING_WORDS:
        return None
    words = WORD.findall(sample)
    distinct = set(words)
    # Distinct words, since a German `EL` would otherwise count as Spanish each time it is used.
    hits = {language: len(distinct & vocabulary) for language, vocabulary in VOCABULARIES.items()}
    best = max(hits, key=hits.__getitem__)
    if best != "German" and hits[best] > 1:
        return best
    if len(words) >= MIN_WORDS and hits["German"] < MIN_GERMAN_SHARE * len(distinct):
        return "another language"
    return None
