"""Users' words, kept from acting on a terminal."""

from rich.text import Text


def printable(words: object) -> str:
    """With control characters spelt out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(words))


def plain(words: object, style: str = "") -> Text:
    """With no markup read."""
    return Text(printable(words), style)
