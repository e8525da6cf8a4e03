"""Pass or fail a result or a run, against fixed limits or a baseline."""

import math
import operator
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from chamfer_eval.errors import InputError, UsageError, some, suggest
from chamfer_eval.metrics import stored_metric
from chamfer_eval.result import recipe_of
from chamfer_eval.run import Item, Run
from chamfer_eval.saved import read_saved, saved_file

_TESTS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_AMOUNT = r"\s*((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(%?)\s*"


@dataclass(frozen=True)
class Verdict:
    gate: str
    passed: bool
    detail: str


@dataclass(frozen=True)
class Requirement:
    metric: str
    test: str
    limit: float

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(rf"\s*([^<>=\s]+)\s*([<>]=?){_AMOUNT}", text.lower())
        if found is None:
            remedy = "Write it as 'fscore@1%>=0.9', in quotes, or the shell takes > for a redirection."
            raise UsageError(f"--require {text}", "is not a metric, a comparison and a number", remedy)
        metric, limit = stored_metric(found[1]), float(found[3]) / (100 if found[4] else 1)
        if (found[4] and metric.power) or (limit > 1 and metric.better == "higher"):
            raise UsageError(
                f"--require {text}", "is not in the metric's unit", "A share is from 0 to 1; a distance has no %."
            )
        return cls(metric.name, found[2], limit)


@dataclass(frozen=True)
class Tolerance:
    amount: float
    relative: bool

    def exceeded(self, metric: str, value: float | None, before: float) -> bool:
        allowed = abs(before) * self.amount / 100 if self.relative else self.amount
        return value is None or not stored_metric(metric).sign * (value - before) <= allowed

    def __str__(self) -> str:
        return f"{self.amount:g}{'%' * self.relative}"


@dataclass(frozen=True)
class Baseline:
    file: Path
    run: Run
    items: dict[str, Item]
    tolerances: dict[str, Tolerance]  # by each metric that is gated

    @classmethod
    def read(cls, path: Path, tolerances: Sequence[str]) -> Self:
        run, items = read_saved(path)
        given = dict(_tolerance(text) for texts in tolerances for text in texts.split(","))
        usual, scored = given.pop(None, Tolerance(1, relative=True)), run.summary.metrics
        headline = [name for name in scored if name in run.headline or name.partition("@")[0] in run.headline] or list(
            scored
        )
        gated = dict.fromkeys(headline, usual) | {name: tolerance for name, tolerance in given.items() if name}
        if not run.summary.complete:
            raise InputError(
                path, f"is incomplete ({run.summary.coverage})", "Make the baseline again; --split chooses its items."
            )
        for name in gated:
            if scored.get(name) is None:
                raise InputError(path, f"has no value of {name} to compare with", suggest(name, scored))
        return cls(saved_file(path), run, {item.id: item for item in items}, gated)

    def require_recipe(self, signature: str | None) -> None:
        if signature and recipe_of(signature) != recipe_of(self.run.signature or ""):
            raise self._incomparable(f"its recipe is {self.run.signature}, and this one's {signature}")

    def judge(self, run: Run, items: Iterable[Item]) -> Iterator[Verdict]:
        if (run.is_pair, run.summary.mean_by) != (self.run.is_pair, self.run.summary.mean_by):
            raise self._incomparable("one is a pair and the other a batch, or they take their means differently")
        self.require_recipe(run.signature)
        absent, regressed = set(self.items), {name: list[str]() for name in self.tolerances}
        for item in items:
            if (before := self.items.get(item.id)) is None:
                raise self._incomparable(f"it lacks the item {item.id}")
            if item.gt_digest not in (None, before.gt_digest):
                raise self._incomparable(f"it has another ground truth{f' for {item.id}' if item.id else ''}")
            absent.discard(item.id)
            for name, tolerance in self.tolerances.items() if item.id and item.status == "ok" else ():
                if tolerance.exceeded(name, item.metrics.get(name), before.metrics.get(name) or 0):
                    regressed[name].append(item.id)

        for name, tolerance in self.tolerances.items():
            value, was = run.summary.metrics.get(name), self.run.summary.metrics[name] or 0
            change = f" ({value / was - 1:+.2%})" if value is not None and was else ""
            detail = [_words(run, value, f" against {was:.5g}{change}")]
            detail += [f"not in this run: {some(sorted(absent))}"] * bool(absent)
            detail += [f"regressed: {some(regressed[name], 20)}"] * bool(regressed[name])
            passed = run.summary.complete and not absent and not tolerance.exceeded(name, value, was)
            yield Verdict(f"{name} within {tolerance} of the baseline", passed, "; ".join(detail))

    def _incomparable(self, why: str) -> InputError:
        return InputError(
            self.file, f"cannot be the baseline: {why}", "Use the same options and files, or make it again."
        )


@dataclass(frozen=True)
class Gates:
    requirements: list[Requirement]
    baseline: Baseline | None

    @classmethod
    def parse(cls, require: Sequence[str], baseline: Path | None, tolerance: Sequence[str]) -> Self:
        if tolerance and baseline is None:
            raise UsageError("--tolerance", "has no baseline to apply to", "Pass --baseline FILE as well.")
        return cls(
            [Requirement.parse(text) for text in require], Baseline.read(baseline, tolerance) if baseline else None
        )

    @property
    def metrics(self) -> list[str]:
        """Those that must be computed."""
        return [
            *(requirement.metric for requirement in self.requirements),
            *(self.baseline.tolerances if self.baseline else ()),
        ]

    def require_metrics(self, scored: Collection[str]) -> None:
        for metric in (metric for metric in self.metrics if metric not in scored):
            variants = ", ".join(name for name in scored if name.startswith(f"{metric}@"))
            remedy = f"Name its threshold: {variants}." if variants else f"Score it again with --metrics +{metric}."
            raise UsageError(f"metric {metric!r}", "is not in the result", remedy)

    def require_recipe(self, signature: str, metrics: Collection[str]) -> None:
        """Find out before the work what would stop the gates from being judged."""
        self.require_metrics(metrics)
        if self.baseline:
            self.baseline.require_recipe(signature)

    @property
    def files(self) -> list[Path]:
        return [self.baseline.file] if self.baseline else []

    def judge(self, run: Run, items: Iterable[Item]) -> list[Verdict]:
        if run.summary.ok:
            self.require_metrics(run.summary.metrics)
        verdicts = []
        for requirement in self.requirements:
            value = run.summary.metrics.get(requirement.metric)
            passed = run.summary.complete and value is not None and _TESTS[requirement.test](value, requirement.limit)
            verdicts.append(
                Verdict(f"{requirement.metric} {requirement.test} {requirement.limit:g}", passed, _words(run, value))
            )
        return verdicts + list(self.baseline.judge(run, items) if self.baseline else ())


def _tolerance(text: str) -> tuple[str | None, Tolerance]:
    found = re.fullmatch(rf"(?:\s*([^=\s]+)\s*=)?{_AMOUNT}", text.lower())
    if found is None or not math.isfinite(float(found[2])):
        raise UsageError(f"--tolerance {text}", "is not an amount", "Write it as 1%, 0.002 or chamfer_l1=1%.")
    return found[1] and stored_metric(found[1]).name, Tolerance(float(found[2]), relative=bool(found[3]))


def _words(run: Run, value: float | None, against: str = "") -> str:
    words = ("undefined" if value is None else f"{value:.5g}") + against
    return words if run.summary.complete else f"{words}, over only {run.summary.coverage}"
