from pathlib import Path
from typing import Any

from chamfer_eval.cli.console import check_outputs, show_warnings
from chamfer_eval.cli.gating import GATING, Gating
from chamfer_eval.cli.options import command, path_argument
from chamfer_eval.errors import UsageError


@command(path_argument("result"), *GATING)
def check(result: Path, **given: Any) -> int:
    """Gate a saved result or run.

    \b
    chamfer-eval check result.json --require 'fscore@1%>=0.9'
    chamfer-eval check runs/new --baseline runs/main --tolerance 1%
    """
    from chamfer_eval.output.run import run_warnings
    from chamfer_eval.saved import read_saved, saved_file

    gating = Gating.take(given)
    if not gating.gates.metrics:
        raise UsageError("check", "has no gate", "Pass --require or --baseline.")
    check_outputs(gating.outputs, [saved_file(result), *gating.gates.files])
    run, items = read_saved(result)
    show_warnings(run_warnings(run, (item for item in items if item.status != "ok")))
    return gating.conclude(run, items)
