"""Results go to standard output. Progress, warnings and errors go to standard error."""

import os
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from io import StringIO
from pathlib import Path
from threading import Thread

from rich.console import Console, RenderableType

from chamfer_eval.errors import ChamferEvalError, UsageError
from chamfer_eval.output.files import check_writable, write_atomically
from chamfer_eval.output.text import plain
from chamfer_eval.paths import real_path

STANDARD_OUTPUT = Path("-")

_errors = Console(stderr=True, soft_wrap=True)


def show(renderable: RenderableType) -> None:
    terminal, page = Console(), StringIO()
    width = max(terminal.width, 80)  # any narrower, and numbers would be cut
    Console(file=page, width=width, force_terminal=terminal.is_terminal).print(renderable)
    write("".join(f"{line.rstrip()}\n" for line in page.getvalue().splitlines()))


def write(text: str) -> None:
    """To standard output. A reader that has seen enough, such as `head`, is no fault."""
    try:
        print(text, end="", flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again as it exits
        if not isinstance(error, BrokenPipeError):
            raise UsageError("standard output", f"cannot be written: {error.strerror}", "Send it elsewhere.") from None


def show_error(error: ChamferEvalError) -> None:
    _errors.print(plain("error:", "bold red"), plain(f"{error.subject}: {error.cause}"))
    for line in f"  {error.remedy}".split("\n"):
        _errors.print(plain(line))


def show_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        _errors.print(plain("warning:", "yellow"), plain(warning))


def show_note(words: str) -> None:
    _errors.print(plain(words, "dim"))


def compile_notice() -> Callable[[], None]:
    return cache(lambda: show_note("Compiling for this machine. It takes a few seconds, and is cached where possible."))


def leave_soon_after_ctrl_c(code: int) -> None:
    """Python hears Ctrl-C only between kernels, and one can take seconds. A thread that it wakes hears it at once."""
    listener, speaker = socket.socketpair()
    speaker.setblocking(False)
    signal.set_wakeup_fd(speaker.detach(), warn_on_full_buffer=False)

    def watch() -> None:
        while listener.recv(1) != bytes([signal.SIGINT]):
            pass
        time.sleep(0.6)  # enough for the main thread to tidy up, if it is writing
        _errors.show_cursor()
        os._exit(code)

    Thread(target=watch, daemon=True).start()


def progress_bar(work: Iterable[str], total: int) -> Iterable[str]:
    from rich.progress import track

    return track(work, "scoring", total, console=_errors, transient=True) if sys.stderr.isatty() else work


@contextmanager
def spinner() -> Iterator[Callable[[str], None]]:
    """Yields a function that names the present stage. Only a terminal sees it."""
    if not sys.stderr.isatty():
        yield lambda stage: None
        return
    with _errors.status("starting") as status:
        yield lambda stage: status.update(plain(stage))


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str | os.PathLike[str]]) -> None:
    paths, sources = [path for path in outputs if path is not None], list(inputs)
    for place, path in enumerate(paths):
        if real_path(path) in map(real_path, paths[:place]):
            raise UsageError(path, "is given for two outputs", "Give each output its own path.")
        if path != STANDARD_OUTPUT:
            check_writable(path, sources)


def deliver(
    tables: Iterable[RenderableType], outputs: Mapping[Path | None, Callable[[], Iterable[str]]], *, quiet: bool = False
) -> None:
    """Write each output that has a path, and show the tables unless some output takes standard output."""
    for path, render in outputs.items():
        if path == STANDARD_OUTPUT:
            for piece in render():
                write(piece)
        elif path is not None:
            write_atomically(path, render())
    for table in () if quiet or STANDARD_OUTPUT in outputs else tables:
        show(table)
