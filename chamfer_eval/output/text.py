"""Users' words, kept from acting on a terminal."""

from rich.text import Text


def plain(words: object, style: str = "") -> Text:
    """No markup is read, and control characters are spelt out."""
    return Text("".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(words)), style)
