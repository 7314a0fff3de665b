"""What marks a recipe as damaged, for both the text stage and the checks."""

from enum import StrEnum

# For RE2: UTF-8 read as a Windows, Mac or DOS code page; the replacement character; one code page read as
# another.
MOJIBAKE = (
    r"[ÂÃĂГ][\x{80}-\x{bf}€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]|â€|\x{fffd}|√[§∂ºü]|├"
    r"|[a-zA-Z][‰¸ˆ¶¤ŠŸ§³õ÷][a-z]"
    # An escape that was never decoded: JSON's, Python's or that of e-mail.
    r"|u00[c-f][0-9a-f]|xc3\\?x[89ab]|=C3="
    # An umlaut that became a question mark, but not the query of a URL.
    r"|[a-zA-Z]\?{1,2}[a-z]+(?:[ ,.;:!()?\n]|$)"
    # Common words whose umlaut is gone, or has become a space or a sign.
    r"|\b(?:Gem[^\pL]{0,2}se|Sch[^\pL]{0,2}ssel|W[^\pL]{0,2}rfel"
    r"|(?:ver|um|unter)r[^\pL]{0,2}hren|w[^\pL]{0,2}rzen)\b"
)


class RuinReason(StrEnum):
    """The reasons for which a ruined recipe is rejected."""

    GARBLED = "garbled"
    PAYWALLED = "paywalled"
    SITE_NOTICE = "site_notice"
    CUT_OFF = "cut_off"
    GLUED_WORDS = "glued_words"
    ZERO_AMOUNTS = "zero_amounts"
