"""The command line: the only code that prints or exits. Each command imports what it needs when it runs."""

import gc
import os
import sys
import traceback
from io import TextIOWrapper
from typing import cast

import click

from chamfer_eval import __version__
from chamfer_eval.cli.batch import batch
from chamfer_eval.cli.check import check
from chamfer_eval.cli.compare import compare
from chamfer_eval.cli.console import leave_soon_after_ctrl_c, show_error
from chamfer_eval.cli.inspect import inspect
from chamfer_eval.cli.metrics import metrics
from chamfer_eval.cli.profiles import profiles
from chamfer_eval.cli.score import score
from chamfer_eval.errors import ChamferEvalError, UsageError, suggest

BAD_INPUT, OUR_BUG, INTERRUPTED = 2, 70, 130


@click.group(
    commands=[score, batch, compare, check, inspect, profiles, metrics],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="chamfer-eval %(version)s")
def commands() -> None:
    """Score 3D reconstructions as each benchmark does.

    \b
    chamfer-eval pred.ply gt.ply      (short for: chamfer-eval score ...)
    chamfer-eval mesh.ply Points/stl/stl024_total.ply --profile dtu
    chamfer-eval batch output/ DTU/ --profile dtu --out runs/ours
    chamfer-eval score --help         (every option)
    """


def run(arguments: list[str]) -> int:
    """Carry out a command line, and return its exit code."""
    try:
        return commands.main(_with_command(arguments), "chamfer-eval", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except ChamferEvalError as error:
        show_error(error)
        return BAD_INPUT
    except click.Abort:
        return INTERRUPTED
    except Exception:
        traceback.print_exc()
        print("This is a bug in chamfer-eval. Please report it, with the traceback above.", file=sys.stderr)
        return OUR_BUG


def _with_command(arguments: list[str]) -> list[str]:
    """`score` may be left out."""
    if not arguments or (first := arguments[0]) in (*commands.commands, "-h", "--help", "--version"):
        return arguments
    if first.isalpha() and not os.path.exists(first):
        raise UsageError(first, "is neither a command nor a file", suggest(first, commands.commands))
    return ["score", *arguments]


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the cores that the kernels need
    for name, size in (("MMAP", 32 << 20), ("TRIM", 256 << 20)):  # a batch's workers then reuse their pages: mallopt(3)
        os.environ.setdefault(f"MALLOC_{name}_THRESHOLD_", str(size))
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    gc.set_threshold(200_000)  # importing Numba makes many objects and no garbage
    leave_soon_after_ctrl_c(INTERRUPTED)
    code = run(sys.argv[1:])
    gc.freeze()  # spares the interpreter a last sweep of them
    sys.exit(code)
