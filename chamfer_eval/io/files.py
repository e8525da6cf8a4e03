"""Choose a file's reader, and name the file in whatever goes wrong."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from chamfer_eval.errors import InputError, MalformedError
from chamfer_eval.geometry import Geometry
from chamfer_eval.io.checks import Stored, checked
from chamfer_eval.io.npy import read_npy
from chamfer_eval.io.obj import read_obj
from chamfer_eval.io.off import read_off
from chamfer_eval.io.ply import read_ply

READERS: dict[str, Callable[[Path], Stored]] = {".ply": read_ply, ".obj": read_obj, ".off": read_off, ".npy": read_npy}


def load(path: str | PathLike[str], *, normals: bool = True) -> Geometry:
    """Read a cloud or a mesh. `normals=False` saves the memory of any that the file holds."""
    file = Path(path)
    with reading(file):
        reader = READERS.get(file.suffix.lower())
        if reader is None:
            raise MalformedError("is not of a type that can be read", f"Save it as one of: {', '.join(READERS)}.")
        return checked(reader(file), str(file), normals=normals)


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, this leaves a loop of links for whoever opens it to report."""
    return Path(os.path.realpath(path))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Refuse what is plainly not data, and turn a reader's complaint into an `InputError`."""
    try:
        with path.open("rb") as file:
            _refuse_impostors(file.read(64))
        yield
    except MalformedError as error:
        raise InputError(path, error.cause, error.remedy) from None
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror or error}", "Check the path.") from None


def _refuse_impostors(start: bytes) -> None:
    if not start:
        raise MalformedError("is an empty file", "The job that wrote it may have been killed; run it again.")
    if start.startswith(b"version https://git-lfs"):
        raise MalformedError("is a Git LFS pointer, not the data", "Run `git lfs pull` in its repository.")
    if start.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise MalformedError("is an HTML page, not the data", "The download failed; fetch the file again.")
