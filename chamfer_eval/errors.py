"""Failures that the user can fix. Anything else is our bug, and keeps its traceback."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from os import PathLike


class ChamferEvalError(Exception):
    """What is at fault, why, and what to do about it."""

    def __init__(self, subject: str | PathLike[str], cause: str, remedy: str) -> None:
        super().__init__(subject, cause, remedy)  # all three, so that it survives a worker process
        self.subject, self.cause, self.remedy = str(subject), cause, remedy

    def __str__(self) -> str:
        return f"{self.subject}: {self.cause}\n  {self.remedy}"


class InputError(ChamferEvalError):
    """A file or array that cannot be scored."""


class ProfileError(ChamferEvalError):
    """A mistake in a profile."""


class UsageError(ChamferEvalError):
    """An option that is wrong, or does not suit the profile."""


class MalformedError(Exception):
    """Bad data, found by code that does not know where it came from. The caller makes it an `InputError`."""

    REMEDY = "Export or download the file again."

    def __init__(self, cause: str, remedy: str = REMEDY) -> None:
        super().__init__(cause, remedy)
        self.cause, self.remedy = cause, remedy


class MisfitError(Exception):
    """A step cannot go on, because the prediction is not where it should be. The pipeline looks for the reason."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause, self.remedy = cause, remedy


class UndefinedError(Exception):
    """A metric has no value for these inputs. The message says why, and follows the word "because"."""


def install(extra: str) -> str:
    """The remedy for a missing extra."""
    return f'Install it with: pip install ".[{extra}]" in a clone of chamfer-eval.'


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def suggest(word: object, valid: Iterable[str]) -> str:
    """A remedy that names the nearest valid word, or else all of them."""
    choices = {choice.lower(): choice for choice in valid}
    nearest = get_close_matches(str(word).lower(), choices, n=1, cutoff=0.55)
    return f"Did you mean {choices[nearest[0]]!r}?" if nearest else f"Choose from: {', '.join(choices.values())}."
