from functools import cache
from pathlib import Path
from typing import Any

from chamfer_eval.cli.console import check_outputs, deliver, show_note, show_warnings, spinner
from chamfer_eval.cli.options import SCORING, command, output, path_argument, scoring_options


@command(
    path_argument("pred"),
    path_argument("gt"),
    *SCORING,
    output("--json", "The whole result."),
    output("--csv", "The metrics and floors, as one row."),
)
def score(pred: Path, gt: Path, json: Path | None, csv: Path | None, **options: Any) -> None:
    """Score a prediction against its ground truth.

    \b
    chamfer-eval pred.ply gt.ply --tau 0.01,1% --json result.json
    chamfer-eval mesh.ply Points/stl/stl024_total.ply --profile dtu
    """
    from chamfer_eval import spatial
    from chamfer_eval.output.csv import result_csv
    from chamfer_eval.output.table import result_table
    from chamfer_eval.pipeline import run
    from chamfer_eval.recipe import Recipe

    recipe = Recipe.plan(scoring_options(options), pred, gt)
    check_outputs([json, csv], [pred, gt, *recipe.files])
    announce = cache(lambda: show_note("Compiling for this machine. It takes a few seconds, and happens only once."))
    with spinner() as progress, spatial.on_compile(announce):
        result = run(pred, gt, recipe, progress)
    deliver(result_table(result), {json: result.to_json, csv: lambda: result_csv(result)})
    show_warnings(result.warnings)
