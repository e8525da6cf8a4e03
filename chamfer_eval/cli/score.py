from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from chamfer_eval.cli.console import check_outputs, deliver, show_note, show_warnings, spinner
from chamfer_eval.errors import UsageError

_FRAME, _BENCHMARK, _OUTPUT, _RUN = "Units and frames", "Benchmark files", "Outputs (- is standard output)", "Running"


def score(
    pred: Annotated[Path, Argument(metavar="PRED", help="The reconstruction: a mesh or a cloud.", readable=False)],
    gt: Annotated[Path, Argument(metavar="GT", help="The ground truth.", readable=False)],
    profile: Annotated[str, Option(metavar="NAME|FILE", help="The protocol; `profiles` lists them.")] = "default",
    tau: Annotated[
        list[str] | None, Option(metavar="0.5,1%", help="F-score thresholds; % of GT's longest edge.")
    ] = None,
    settings: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change the profile.")] = None,
    metrics: Annotated[list[str] | None, Option(metavar="A,B|+C", help="Only these, or with + these as well.")] = None,
    samples: Annotated[int | None, Option(metavar="N", help="Points drawn from a mesh.")] = None,
    scale: Annotated[float, Option(metavar="X", help="Multiply the prediction.", rich_help_panel=_FRAME)] = 1.0,
    gt_scale: Annotated[float, Option(metavar="X", help="Multiply the ground truth.", rich_help_panel=_FRAME)] = 1.0,
    normalize: Annotated[
        Literal["none", "cube", "sphere", "diagonal"] | None,
        Option(metavar="HOW", help="none, cube, sphere or diagonal: make GT that unit size.", rich_help_panel=_FRAME),
    ] = None,
    dataset: Annotated[
        Path | None, Option(metavar="DIR", help="Where the benchmark's masks are.", rich_help_panel=_BENCHMARK)
    ] = None,
    scene: Annotated[
        str | None, Option(metavar="ID|none", help="The scene, if no path names it.", rich_help_panel=_BENCHMARK)
    ] = None,
    json: Annotated[Path | None, Option(metavar="PATH", help="The whole result.", rich_help_panel=_OUTPUT)] = None,
    csv: Annotated[
        Path | None, Option(metavar="PATH", help="The metrics, as one row.", rich_help_panel=_OUTPUT)
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Of every random choice.", rich_help_panel=_RUN)] = 0,
    threads: Annotated[int | None, Option(metavar="N", help="By default, all cores.", rich_help_panel=_RUN)] = None,
) -> None:
    """Score one prediction against its ground truth.

    \b
    chamfer-eval pred.ply gt.ply --tau 0.01,1% --json result.json
    chamfer-eval mesh.ply Points/stl/stl024_total.ply --profile dtu
    """
    from chamfer_eval import spatial
    from chamfer_eval.options import Options
    from chamfer_eval.output.csv import result_csv
    from chamfer_eval.output.table import result_table
    from chamfer_eval.pipeline import run
    from chamfer_eval.recipe import Recipe

    changes = dict(_setting(setting) for setting in settings or ())
    options = Options(
        profile, tau, changes, metrics, samples, seed, threads, scale, gt_scale, normalize, dataset, scene
    )
    recipe = Recipe.plan(options, pred, gt)
    check_outputs([json, csv], [pred, gt, *recipe.files])
    announce = cache(lambda: show_note("Compiling for this machine. It takes a few seconds, and happens only once."))
    with spinner() as progress, spatial.on_compile(announce):
        result = run(pred, gt, recipe, progress)
    deliver(result_table(result), {json: result.to_json, csv: lambda: result_csv(result)})
    show_warnings(result.warnings)


def _setting(text: str) -> tuple[str, object]:
    from chamfer_eval.profile.document import parse_yaml

    key, equals, value = text.partition("=")
    if not equals or not value.strip():
        raise UsageError(f"--set {text}", "has no value", "Write it as KEY=VALUE, such as spacing=0.4.")
    return key.strip(), parse_yaml(value, f"--set {text}")
