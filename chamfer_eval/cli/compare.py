import os
from pathlib import Path

import click

from chamfer_eval.cli.console import STANDARD_OUTPUT, check_outputs, deliver, show, show_warnings, write
from chamfer_eval.cli.options import Option, command
from chamfer_eval.cli.pictures import HTML, require_html
from chamfer_eval.errors import UsageError

_FORMATS = click.Choice(["table", "markdown", "latex", "csv"])


@command(
    click.Argument(["runs"], nargs=-1, required=True, metavar="[LABEL=]RUN..."),
    Option(
        "The table",
        "--metric --metrics",
        "A,B",
        "By default, the profile's first. Several give their means.",
        multiple=True,
    ),
    Option("The table", "--format", "FORMAT", "table, markdown, latex or csv.", type=_FORMATS, default="table"),
    Option("The table", "--digits", "N", "Decimals; by default, three figures' worth.", type=click.IntRange(0, 17)),
    Option("Unlike runs", "--common", None, "Keep only the items that every run scored.", is_flag=True),
    Option("Unlike runs", "--allow-different", None, "Footnote different recipes, as for an ablation.", is_flag=True),
    HTML,
)
def compare(
    runs: tuple[str, ...],
    metric: tuple[str, ...],
    format: str,
    digits: int | None,
    common: bool,
    allow_different: bool,
    html: Path | None,
) -> None:
    """Put methods side by side.

    \b
    chamfer-eval compare runs/2dgs runs/pgsr Ours=runs/final --format latex
    """
    from chamfer_eval.batch.compare import compare as compared
    from chamfer_eval.options import items
    from chamfer_eval.output.comparison import comparison_csv, comparison_sheet, means_csv
    from chamfer_eval.saved import read_saved, saved_file

    require_html(html)
    check_outputs([html], [saved_file(_labelled(run)[1]) for run in runs])
    saved = {}
    for label, path in map(_labelled, runs):
        if label in saved:
            raise UsageError(path, f"has the same label as another run, {label!r}", f"Name it: LABEL={path}.")
        saved[label] = read_saved(path)
    names = items("--metric", metric) if metric else [None]
    comparisons = [compared(saved, name, common=common, allow_different=allow_different) for name in names]
    comparison, sheet = comparisons[0], comparison_sheet(comparisons, digits)
    if html:
        from chamfer_eval.pictures.runs_page import runs_page

        first, methods = next(iter(saved.values()))[0], {method.label: method.items for method in comparison.methods}
        deliver([], {html: lambda: [runs_page(first, methods, comparison.metric.name, [sheet], [])]})
    if html == STANDARD_OUTPUT:
        return
    if format == "table":
        show(sheet.terminal())
    elif format == "csv":
        write(means_csv(comparisons) if len(comparisons) > 1 else comparison_csv(comparison))
        show_warnings(comparison.flips)
    else:
        write(sheet.latex() if format == "latex" else sheet.markdown())


def _labelled(argument: str) -> tuple[str, Path]:
    """A label, and a path too, may have = in it."""
    for place, character in enumerate(argument):
        if character == "=" and place and not os.path.exists(argument) and os.path.exists(argument[place + 1 :]):
            return argument[:place], Path(argument[place + 1 :])
    path = Path(os.path.abspath(argument))
    return path.name if path.is_dir() else path.parent.name if path.stem == "results" else path.stem, Path(argument)
