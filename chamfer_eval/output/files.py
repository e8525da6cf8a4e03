"""Write a file whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from chamfer_eval.errors import UsageError
from chamfer_eval.paths import real_path


def check_writable(path: Path, inputs: Iterable[str | os.PathLike[str]]) -> None:
    """Find out before the work what would stop its result from being saved."""
    with writing(path):
        if path.is_dir():
            raise UsageError(path, "is a folder", "Give the name of a file to write.")
        if path.exists() and any(os.path.exists(source) and path.samefile(source) for source in inputs):
            raise UsageError(path, "is an input, and would be overwritten", "Choose another name for the output.")
        folder = next(parent for parent in real_path(path).parents if parent.exists())
        if not _is_device(path) and not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
            raise UsageError(path, f"cannot be written: {folder} is not a writable folder", "Choose another place.")


def write_atomically(path: Path, pieces: Iterable[str | bytes]) -> None:
    with writing(path):
        if _is_device(path):
            _write(path, pieces)
            return
        target = real_path(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{os.urandom(8).hex()}.part")
        try:
            _write(draft, pieces)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _write(path: Path, pieces: Iterable[str | bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(
            piece.encode(errors="backslashreplace") if isinstance(piece, str) else piece for piece in pieces
        )


def _is_device(path: Path) -> bool:
    """Such as /dev/null or a pipe, which must be written to and not replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(
            path, f"cannot be written: {error.strerror}", "Free some space, or choose another place."
        ) from None
