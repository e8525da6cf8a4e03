import click

from chamfer_eval.cli.console import show


@click.command()
def metrics() -> None:
    """List every metric's name, formula, direction and source."""
    from rich.table import Column

    from chamfer_eval.metrics import catalogue
    from chamfer_eval.output.rulings import fields, ruled_table

    table = ruled_table(Column("metric", no_wrap=True), Column("formula", no_wrap=True), "better", "known from")
    for metric in catalogue():
        table.add_row(metric.name, metric.formula, metric.better, metric.source)
    show(table)
    show("")
    legend = [
        ("a, c", "distances from the prediction to the ground truth, and back"),
        ("_p90", "any percentile"),
        ("@1%", "any length, or percentage of the ground truth's longest edge"),
    ]
    show(fields(legend))
