"""Formats values for messages."""


def printable(value: object) -> str:
    """Escape control characters, so that text from the web cannot steer the terminal."""
    text = "" if value is None else str(value)
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def percent(share: float) -> str:
    """Format a share as a percentage. Only exactly 0 reads as 0.0%, and only exactly 1 as 100.0%."""
    if 0 < share < 0.0001:
        return "under 0.01%"
    if 0.9999 < share < 1:
        return "over 99.99%"
    return f"{share:.2%}" if 0 < share < 0.01 or 0.999 < share < 1 else f"{share:.1%}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
