"""What `score`, `batch` and `check` share: gates, their reports, and the exit code."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from chamfer_eval.cli.console import STANDARD_OUTPUT, deliver, show_warnings
from chamfer_eval.cli.options import PATH, Option, output

if TYPE_CHECKING:
    from chamfer_eval.gates import Gates
    from chamfer_eval.options import Options
    from chamfer_eval.run import Item, Run

GATE_FAILED, INCOMPLETE = 1, 3

GATING = (
    output("--junit", "The gates' verdicts, as JUnit XML."),
    output("--markdown", "A summary. With gates, it goes to $GITHUB_STEP_SUMMARY by default."),
    Option("Gates", "--require", "TEST", "Such as 'fscore@1%>=0.9'. Repeatable.", multiple=True),
    Option("Gates", "--baseline", "FILE", "A saved result or run, whose headline metrics must hold.", type=PATH),
    Option(
        "Gates", "--tolerance", "[METRIC=]X", "Relative with %, or absolute; 1% by default. Repeatable.", multiple=True
    ),
)


@dataclass(frozen=True)
class Gating:
    gates: "Gates"
    junit: Path | None
    markdown: Path | None

    @classmethod
    def take(cls, given: dict[str, Any]) -> Self:
        """Remove what Click parsed for `GATING`."""
        from chamfer_eval.gates import Gates

        gates = Gates.parse(given.pop("require"), given.pop("baseline"), given.pop("tolerance"))
        return cls(gates, given.pop("junit"), given.pop("markdown"))

    @property
    def outputs(self) -> list[Path | None]:
        return [self.junit, self.markdown]

    def computing_its_metrics(self, options: "Options") -> "Options":
        from chamfer_eval.options import items

        asked = [] if options.metrics is None else items("--metrics", options.metrics)
        return replace(options, metrics=[*asked, *(f"+{name}" for name in self.gates.metrics)] or None)

    def conclude(self, run: "Run", items: Iterable["Item"], other_outputs: Iterable[Path | None] = ()) -> int:
        """Report the verdicts, and give the exit code."""
        from chamfer_eval.output.files import writing
        from chamfer_eval.output.verdicts import junit, markdown_summary, verdict_sheet

        verdicts = self.gates.judge(run, items)
        quiet = STANDARD_OUTPUT in (*other_outputs, *self.outputs)
        reports = {
            self.junit: lambda: [junit(verdicts, run, items)],
            self.markdown: lambda: [markdown_summary(verdicts, run, items)],
        }
        deliver([verdict_sheet(verdicts).terminal()] * bool(verdicts), reports, quiet=quiet)
        show_warnings(
            f"failed {verdict.gate}: {verdict.detail}" for verdict in verdicts if quiet and not verdict.passed
        )
        if verdicts and self.markdown is None and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
            with writing(Path(summary)), open(summary, "a", encoding="utf-8") as file:
                file.write(markdown_summary(verdicts, run, items))
        if not run.summary.complete:
            return INCOMPLETE
        return 0 if all(verdict.passed for verdict in verdicts) else GATE_FAILED
