"""Values as they appear in a message."""


def printable(value: object) -> str:
    """Control characters are spelt out: text from the web must not steer the terminal."""
    text = "" if value is None else str(value)
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def percent(share: float) -> str:
    """Only none reads as 0.0%, and only all as 100.0%."""
    if 0 < share < 0.0001:
        return "under 0.01%"
    if 0.9999 < share < 1:
        return "over 99.99%"
    return f"{share:.2%}" if 0 < share < 0.01 or 0.999 < share < 1 else f"{share:.1%}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
