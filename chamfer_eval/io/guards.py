"""Name the file in whatever goes wrong while it is read."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chamfer_eval.errors import InputError, MalformedError


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Refuse what is plainly not data, and turn a reader's complaint into an `InputError`."""
    try:
        with path.open("rb") as file:
            _refuse_impostors(path, file.read(64))
        yield
    except MalformedError as error:
        raise InputError(path, error.cause, error.remedy) from None
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror or error}", "Check the path.") from None


def _refuse_impostors(path: Path, start: bytes) -> None:
    if not start:
        raise MalformedError("is an empty file", "The job that wrote it may have been killed; run it again.")
    if start.startswith(b"version https://git-lfs"):
        raise MalformedError("is a Git LFS pointer, not the data", "Run `git lfs pull` in its repository.")
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and path.suffix.lower() not in (".bin", ".stl"):
        raise MalformedError("is UTF-16 text", "Save it as UTF-8.")
    if start.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise MalformedError("is an HTML page, not the data", "The download failed; fetch the file again.")
