from pathlib import Path
from typing import Any

from chamfer_eval.cli.console import STANDARD_OUTPUT, check_outputs, compile_notice, deliver, show_warnings, spinner
from chamfer_eval.cli.gating import GATING, Gating
from chamfer_eval.cli.options import SCORING, command, output, path_argument, scoring_options
from chamfer_eval.cli.pictures import PICTURES, Pictures


@command(
    path_argument("pred"),
    path_argument("gt"),
    *SCORING,
    output("--json", "The whole result."),
    output("--csv", "The metrics and floors, as one row."),
    *PICTURES,
    *GATING,
)
def score(pred: Path, gt: Path, json: Path | None, csv: Path | None, **given: Any) -> int:
    """Score a prediction against its ground truth.

    \b
    chamfer-eval pred.ply gt.ply --tau 0.01,1% --json result.json
    chamfer-eval mesh.ply Points/stl/stl024_total.ply --profile dtu
    """
    from chamfer_eval import spatial
    from chamfer_eval.io.files import parts_of
    from chamfer_eval.output.csv import result_csv
    from chamfer_eval.output.table import result_table
    from chamfer_eval.pipeline import run
    from chamfer_eval.recipe import Recipe
    from chamfer_eval.run import Run

    gating, pictures = Gating.take(given), Pictures.take(given)
    options = scoring_options(given | {"error_maps": pictures.wanted})
    recipe = Recipe.plan(gating.computing_its_metrics(options), pred, gt)
    outputs = [json, csv, *gating.outputs, *pictures.outputs]
    check_outputs(outputs, [*parts_of(pred), *parts_of(gt), *recipe.files, *gating.gates.files])
    gating.gates.require_recipe(recipe.signature, [metric.name for metric in recipe.metrics])
    with spinner() as progress, spatial.on_compile(compile_notice()):
        result = run(pred, gt, recipe, progress, pictures.draw_refusal)
    files = {json: lambda: [result.to_json()], csv: lambda: [result_csv(result)]}
    deliver([result_table(result)], files, quiet=STANDARD_OUTPUT in outputs)
    show_warnings(result.warnings)
    pictures.draw(result)
    code = gating.conclude(*Run.of_one(result), outputs)
    pictures.open(result)
    return code
