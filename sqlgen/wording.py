"""Pieces of messages."""

from unicodedata import category


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def printable(text: str) -> str:
    """Text from a file, with its line breaks and terminal escapes spelled out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\xa0" else repr(c)[1:-1] for c in text)


def form_of(text: str) -> str:
    """999-99-9999, for a cell that a message must not show."""
    return "".join("9" if c.isnumeric() else "x" if category(c)[0] in "LM" else c for c in text)
