"""The command line: the only code that prints or exits. Each command imports what it needs when it runs."""

import gc
import os
import sys
import traceback
from typing import Annotated

import typer

from chamfer_eval import __version__
from chamfer_eval.cli.console import show_error
from chamfer_eval.cli.inspect import inspect
from chamfer_eval.cli.metrics import metrics
from chamfer_eval.cli.profiles import profiles
from chamfer_eval.cli.score import score
from chamfer_eval.errors import ChamferEvalError

BAD_INPUT, OUR_BUG = 2, 70

_COMMANDS = {command.__name__: command for command in (score, inspect, profiles, metrics)}
_OWN_OPTIONS = ("-h", "--help", "--version")

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in _COMMANDS.values():
    app.command()(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"chamfer-eval {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Score 3D reconstructions as each benchmark does.

    \b
    chamfer-eval pred.ply gt.ply                  (short for: score pred.ply gt.ply)
    chamfer-eval mesh.ply stl024_total.ply --profile dtu
    """


def run(arguments: list[str]) -> int:
    """Carry out a command line, and return its exit code."""
    if arguments and arguments[0] not in (*_COMMANDS, *_OWN_OPTIONS):
        arguments = ["score", *arguments]
    try:
        app(arguments, prog_name="chamfer-eval")
    except SystemExit as stop:
        return int(stop.code or 0)
    except ChamferEvalError as error:
        show_error(error)
        return BAD_INPUT
    except Exception:
        traceback.print_exc()
        print("This is a bug in chamfer-eval. Please report it, with the traceback above.", file=sys.stderr)
        return OUR_BUG
    return 0


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the cores that the kernels need
    gc.set_threshold(200_000)  # importing Numba makes many objects and no garbage
    code = run(sys.argv[1:])
    gc.freeze()  # spares the interpreter a last sweep of them
    sys.exit(code)
