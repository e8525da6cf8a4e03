"""The look that all tables on a terminal share."""

from collections.abc import Iterable

from rich import box
from rich.table import Column, Table

from chamfer_eval.output.text import plain


def ruled_table(*columns: Column | str) -> Table:
    return Table(
        *columns, box=box.HORIZONTALS, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), border_style="dim"
    )


def fields(rows: Iterable[tuple[str, object]]) -> Table:
    grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for name, value in rows:
        grid.add_row(plain(name), plain(value))
    return grid
