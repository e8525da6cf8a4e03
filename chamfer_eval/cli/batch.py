import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chamfer_eval.cli.console import (
    STANDARD_OUTPUT,
    check_outputs,
    compile_notice,
    deliver,
    progress_bar,
    show_note,
    show_warnings,
    write,
)
from chamfer_eval.cli.gating import GATING, Gating
from chamfer_eval.cli.options import PATH, SCORING, Option, command, output, path_argument, scoring_options
from chamfer_eval.cli.pictures import HTML, MAPS, require_html, require_maps
from chamfer_eval.errors import UsageError, some
from chamfer_eval.paths import real_path

if TYPE_CHECKING:
    from chamfer_eval.batch.plan import Plan
    from chamfer_eval.result import Result
    from chamfer_eval.run import Item, Run

_ITEMS = "The batch"


@command(
    path_argument("results"),
    path_argument("gt_root"),
    Option(_ITEMS, "--out", "RUN", "The folder to save to, and to resume from.", type=PATH),
    Option(_ITEMS, "--pattern", "GLOB", "Such as '{scene}/train/*/fuse_post.ply'; {id} is the scene's number."),
    Option(_ITEMS, "--gt-pattern", "GLOB", "The same for the ground truths."),
    Option(_ITEMS, "--split", "ITEMS", "A profile's named list, 24,37,40, a file, or found."),
    Option(_ITEMS, "--dry-run", None, "Show the pairs, and score nothing.", is_flag=True),
    Option(_ITEMS, "--scheduler", "ADDRESS", "Run on this Dask cluster."),
    *SCORING,
    output("--json", "A copy of results.json."),
    output("--csv", "A copy of results.csv."),
    HTML,
    *MAPS,
    *GATING,
)
def batch(results: Path, gt_root: Path, out: Path | None, dry_run: bool, scheduler: str | None, **given: Any) -> int:
    """Score a folder of predictions.

    \b
    chamfer-eval batch output/ DTU/ --profile dtu --out runs/ours
    chamfer-eval batch output/ DTU/ --profile dtu-2dgs --out runs/2dgs \\
        --pattern '{scene}/train/*/fuse_post.ply' --cameras 'data/{scene}/cameras.npz'
    """
    from chamfer_eval.batch.journal import Journal
    from chamfer_eval.batch.plan import Plan
    from chamfer_eval.batch.scoring import Batch
    from chamfer_eval.output.files import writing
    from chamfer_eval.output.run import run_csv, run_json, run_sheets, run_warnings
    from chamfer_eval.saved import JOURNAL, RESULTS_CSV, RESULTS_JSON

    gating, json, csv = Gating.take(given), given.pop("json"), given.pop("csv")
    html, maps, top = given.pop("html"), given.pop("error_maps"), given.pop("color_max")
    require_html(html)
    require_maps(maps, top)
    layout = [given.pop(name) for name in ("pattern", "gt_pattern", "split")]
    plan = Plan.make(results, gt_root, gating.computing_its_metrics(scoring_options(given)), *layout)
    if dry_run:
        return _show_pairs(plan, results, gt_root)
    if out is None:
        raise UsageError("batch", "has nowhere to save its results", "Pass --out RUN.")

    saved, outputs = [out / RESULTS_JSON, out / RESULTS_CSV], [json, csv, html, *gating.outputs]
    check_outputs([*saved, out / JOURNAL, *outputs], [*_inputs(plan), *gating.gates.files])
    with_maps = maps and _map_writer(maps, top, results, gt_root)
    if not (out / JOURNAL).exists() and (foreign := [path for path in saved if path.exists()]):
        raise UsageError(
            foreign[0], "was not written by a batch in this folder, and would be lost", "Choose another --out."
        )
    if plan.example:
        gating.gates.require_recipe(plan.example.signature, [metric.name for metric in plan.example.metrics])

    show_note(plan.expecting)
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
        items = Batch(plan, Journal(out / JOURNAL), with_maps)
        for path in saved:  # if this run is cut short, they must not pass for its results
            path.unlink(missing_ok=True)
        for _ in progress_bar(items.score(scheduler, compile_notice()), len(plan.scorable)):
            pass
    if items.reused:
        show_note(f"Kept {items.reused:,} saved results whose inputs and options have not changed.")

    run = items.summarise()
    as_json, as_csv = (lambda: run_json(run, items)), (lambda: run_csv(run, items))
    sheets = [sheet.terminal() for sheet in run_sheets(run, items)]
    deliver(sheets, {saved[0]: as_json, saved[1]: as_csv, json: as_json, csv: as_csv}, quiet=STANDARD_OUTPUT in outputs)
    show_warnings(run_warnings(run, items))
    deliver([], {html: lambda: [_page(run, list(items), out)]})
    return gating.conclude(run, items, outputs)


def _map_writer(folder: Path, top: float | None, *roots: Path) -> Callable[[str, "Result"], None]:
    from chamfer_eval.pictures.clouds import map_files, write_maps

    if any(
        real_path(folder).is_relative_to(real_path(root)) or real_path(root).is_relative_to(real_path(folder))
        for root in roots
    ):
        raise UsageError(f"--error-maps {folder}", "would mix its clouds with the inputs", "Give a folder of its own.")
    check_outputs(map_files(folder), [])
    return partial(write_maps, folder.absolute(), top)


def _page(run: "Run", items: list["Item"], out: Path) -> str:
    from chamfer_eval.output.run import run_sheets, run_warnings
    from chamfer_eval.pictures.runs_page import runs_page

    ranking = next(
        (name for name in (*run.headline, *run.summary.metrics) if name in run.summary.metrics), "chamfer_l1"
    )
    methods = {real_path(out).name: items}
    return runs_page(run, methods, ranking, run_sheets(run, items), list(run_warnings(run, items)))


def _inputs(plan: "Plan") -> Iterator[str | os.PathLike[str]]:
    yield from plan.example.files if plan.example else ()
    for pair in plan.pairs:
        options = plan.options_for(pair)
        yield from filter(
            None, (pair.pred, pair.gt, options.transform_file, options.trajectory, options.cameras, options.occupancies)
        )


def _show_pairs(plan: "Plan", results: Path, gt_root: Path) -> int:
    from chamfer_eval.output.text import printable

    def shown(path: str | None, root: Path) -> str:
        return printable(os.path.relpath(path, root)) if path else "(missing)"

    write(
        "".join(
            f"{printable(pair.id)}\t{shown(pair.pred, results)}\t{shown(pair.gt, gt_root)}\n" for pair in plan.pairs
        )
    )
    show_note(plan.expecting)
    show_warnings([f"no ground truth for {some(plan.unpaired, 30)}"] * bool(plan.unpaired))
    return 0
