"""A table of words with notes below, in each of the formats that people paste. Cells stay text in all of them."""

import re
from dataclasses import dataclass, field

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.table import Column

from chamfer_eval.output.rulings import ruled_table
from chamfer_eval.output.text import plain, printable

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {"[": "{[}", "]": "{]}", "*": "{*}"}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "†": r"\dag{}", "²": r"\textsuperscript{2}"}


class Bold(str):
    """A cell to stress."""


@dataclass(frozen=True)
class Sheet:
    title: str
    header: list[str]
    rows: list[list[str]]  # each begins with its name
    notes: list[str] = field(default_factory=list)
    words: int = 1  # the leading columns that hold words; the rest hold numbers

    def terminal(self, width: int = 80) -> RenderableType:
        """Columns that do not fit go on in another block, so that no number is cut."""
        sizes = [
            max(cell_len(printable(row[column])) for row in (self.header, *self.rows)) + 2
            for column in range(len(self.header))
        ]
        blocks: list[list[int]] = [[]]
        for column in range(self.words, len(self.header)):
            if (
                blocks[-1]
                and min(sum(sizes[: self.words]), width // 2) + sum(sizes[n] for n in (*blocks[-1], column)) > width
            ):
                blocks.append([])
            blocks[-1].append(column)
        parts: list[RenderableType] = [plain(self.title, "bold")] if self.title else []
        for block in blocks:
            names = [Column(plain(name), overflow="fold") for name in self.header[: self.words]]
            table = ruled_table(*names, *(Column(plain(self.header[n]), justify="right", no_wrap=True) for n in block))
            for row in self.rows:
                table.add_row(*(plain(row[n], "bold" * isinstance(row[n], Bold)) for n in (*range(self.words), *block)))
            parts += ["", table]
        return Group(*parts, *[""] * bool(self.notes), *map(plain, self.notes))

    def markdown(self) -> str:
        def line(cells: list[str]) -> str:
            return (
                "| "
                + " | ".join(f"**{_markdown(cell)}**" if isinstance(cell, Bold) else _markdown(cell) for cell in cells)
                + " |"
            )

        rule = "|" + "---|" * self.words + "---:|" * (len(self.header) - self.words)
        table = "\n".join([line(self.header), rule, *map(line, self.rows)])
        return (
            "\n\n".join([*[f"**{_markdown(self.title)}**"] * bool(self.title), table, *map(_markdown, self.notes)])
            + "\n"
        )

    def latex(self) -> str:
        def line(cells: list[str]) -> str:
            return (
                " & ".join(rf"\textbf{{{_latex(cell)}}}" if isinstance(cell, Bold) else _latex(cell) for cell in cells)
                + r" \\"
            )

        lines = [
            r"\begin{table*}  % needs \usepackage{booktabs}",
            r"\centering",
            rf"\caption{{{' '.join(map(_latex, [f'{self.title}.', *self.notes]))}}}",
            rf"\begin{{tabular}}{{{'l' * self.words}{'r' * (len(self.header) - self.words)}}}",
            *(r"\toprule", line(self.header), r"\midrule", *map(line, self.rows), r"\bottomrule"),
            r"\end{tabular}",
            r"\end{table*}",
        ]
        return "\n".join(lines) + "\n"


def _markdown(text: str) -> str:
    """An underscore between letters means nothing to Markdown, and is common in names."""
    return re.sub(r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in printable(text))
