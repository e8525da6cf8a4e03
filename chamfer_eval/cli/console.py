"""Results go to standard output. Progress, warnings and errors go to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console, RenderableType

from chamfer_eval.errors import ChamferEvalError, UsageError
from chamfer_eval.output.files import check_writable, write_atomically
from chamfer_eval.output.text import plain

STANDARD_OUTPUT = Path("-")

_errors = Console(stderr=True, soft_wrap=True)


def show(renderable: RenderableType) -> None:
    console = Console()
    console.width = max(console.width, 80)  # any narrower, and numbers would be cut
    console.print(renderable)


def show_error(error: ChamferEvalError) -> None:
    _errors.print(plain("error:", "bold red"), plain(f"{error.subject}: {error.cause}"))
    _errors.print(plain(f"  {error.remedy}"))


def show_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        _errors.print(plain("warning:", "yellow"), plain(warning))


def show_note(words: str) -> None:
    _errors.print(plain(words, "dim"))


@contextmanager
def spinner() -> Iterator[Callable[[str], None]]:
    """Yields a function that names the present stage. Only a terminal sees it."""
    if not sys.stderr.isatty():
        yield lambda stage: None
        return
    with _errors.status("starting") as status:
        yield lambda stage: status.update(plain(stage))


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    paths, sources = [path for path in outputs if path is not None], list(inputs)
    for place, path in enumerate(paths):
        if path.resolve() in (other.resolve() for other in paths[:place]):
            raise UsageError(path, "is given for two outputs", "Give each output its own path.")
        if path != STANDARD_OUTPUT:
            check_writable(path, sources)


def deliver(table: RenderableType, outputs: Mapping[Path | None, Callable[[], str]]) -> None:
    """Write each output that has a path, and show the table unless one of them takes standard output."""
    if STANDARD_OUTPUT not in outputs:
        show(table)
    for path, render in outputs.items():
        if path == STANDARD_OUTPUT:
            sys.stdout.write(render())
        elif path is not None:
            write_atomically(path, render().encode())
