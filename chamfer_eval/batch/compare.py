"""Methods side by side: their scores, how sure each gap to the best is, and whether the ranking holds."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from chamfer_eval.errors import UsageError, some, suggest
from chamfer_eval.metrics import stored_metric
from chamfer_eval.metrics.metric import Metric
from chamfer_eval.paths import natural
from chamfer_eval.result import recipe_of
from chamfer_eval.run import Item, Run, Summary, class_of, summary_of

_RESAMPLES = 4000
_MOST_COLUMNS = 25


@dataclass(frozen=True)
class Gap:
    size: float  # by which it is worse than the best
    interval: tuple[float, float] | None  # 95%, by a paired bootstrap over the items
    below_floor: bool


@dataclass(frozen=True)
class Method:
    label: str
    signature: str
    summary: Summary
    items: list[Item]
    scores: list[float | None]  # by column; None where it is incomplete
    mean: float | None
    gap: Gap | None


@dataclass(frozen=True)
class Comparison:
    metric: Metric
    unit: str
    label: str  # the paper's, if it has one
    columns: list[str]  # the items; or their classes or nothing, if they are many
    methods: list[Method]
    flips: list[str]


def compare(
    saved: Mapping[str, tuple[Run, list[Item]]], name: str | None, *, common: bool, allow_different: bool
) -> Comparison:
    runs = {label: run for label, (run, _) in saved.items()}
    items = _shared_items({label: {item.id: item for item in listed} for label, (_, listed) in saved.items()}, common)
    first = next(iter(runs.values()))
    if len({run.summary.mean_by for run in runs.values()}) > 1:
        rules = ", ".join(f"{label} by {run.summary.mean_by}" for label, run in runs.items())
        raise UsageError("the runs", f"take their means differently: {rules}", "Give them one report.mean_by.")
    if not allow_different and len({recipe_of(run.signature) for run in runs.values() if run.signature}) > 1:
        recipes = "".join(f"\n    {label}: {run.signature}" for label, run in runs.items())
        raise UsageError("the runs", "have different recipes", f"For an ablation, pass --allow-different.{recipes}")
    summaries = {label: summary_of(items[label], run.summary.mean_by) for label, run in runs.items()}
    names = [
        key
        for key in max((s.metrics for s in summaries.values()), key=len)
        if all(key in s.metrics or not s.ok for s in summaries.values())
    ]
    metric = stored_metric(name or next((key for key in (*first.headline, *names) if key in names), "chamfer_l1"))
    if metric.name not in names:
        raise UsageError(f"--metric {metric.name}", "is not in every run", suggest(metric.name, names))

    complete = {label: summary for label, summary in summaries.items() if summary.complete}
    best = next(iter(_ranking(complete, metric)), None)
    ids = [item.id for item in next(iter(items.values()))]
    classes = list(summaries[next(iter(runs))].classes)
    by_item = len(ids) <= _MOST_COLUMNS and not (first.summary.mean_by == "class" and len(classes) > 1)
    columns = [item for item in ids if item] if by_item else classes * (len(classes) <= _MOST_COLUMNS)

    def method(label: str) -> Method:
        summary = summaries[label]
        if by_item:
            scores = [item.metrics.get(metric.name) for item in items[label] if item.id]
        else:
            groups = (summary.classes[kind] for kind in columns)
            scores = [group.metrics.get(metric.name) if group.ok == group.expected else None for group in groups]
        mean, gap = summary.metrics.get(metric.name), None
        if best not in (None, label) and summary.complete and mean is not None:
            gap = _gap(metric, items[label], items[best], summary, summaries[best])
        return Method(label, runs[label].signature or "", summary, items[label], scores, mean, gap)

    return Comparison(
        metric,
        first.unit,
        first.labels.get(metric.name, ""),
        columns,
        [method(label) for label in runs],
        list(_flips(complete, metric, names)),
    )


def _shared_items(items: dict[str, dict[str, Item]], common: bool) -> dict[str, list[Item]]:
    everywhere = set.intersection(
        *({key for key, item in own.items() if item.status == "ok" or not common} for own in items.values())
    )
    extras = [
        f"only {label} has {some(sorted(own.keys() - everywhere, key=natural))}"
        for label, own in items.items()
        if own.keys() - everywhere
    ]
    if not everywhere:
        raise UsageError("the runs", "have no item that all of them scored", "Score them on the same items.")
    if extras and not common:
        remedy = "Pass --common to keep the items that all of them scored."
        raise UsageError("the runs", f"have different items: {'; '.join(extras)}", remedy)
    ids = sorted(everywhere, key=natural)
    if unlike := [key or "the pair" for key in ids if len({own[key].gt_digest for own in items.values()} - {None}) > 1]:
        raise UsageError(
            "the runs", f"have different ground truths for {some(unlike)}", "Score them against the same files."
        )
    return {label: [own[key] for key in ids] for label, own in items.items()}


def _ranking(summaries: dict[str, Summary], metric: Metric) -> dict[str, float]:
    """From the best, with values whose sign makes lower better."""
    costs = {
        label: metric.sign * value
        for label, s in summaries.items()
        if (value := s.metrics.get(metric.name)) is not None
    }
    return dict(sorted(costs.items(), key=lambda entry: entry[1]))


def _gap(metric: Metric, ours: list[Item], best: list[Item], *summaries: Summary) -> Gap:
    groups = defaultdict(list)
    for item, rival in zip(ours, best, strict=True):
        difference = metric.sign * ((item.metrics[metric.name] or 0) - (rival.metrics[metric.name] or 0))
        groups[class_of(item.id) if summaries[0].mean_by == "class" else ""].append(difference)
    random, samples = np.random.default_rng(0), [np.array(group) for group in groups.values()]
    size = float(np.mean([sample.mean() for sample in samples]))
    means = [
        np.concatenate([random.choice(sample, (100, len(sample))).mean(axis=1) for _ in range(_RESAMPLES // 100)])
        for sample in samples
    ]
    low, high = np.percentile(np.mean(means, axis=0), [2.5, 97.5]).tolist()
    floors = [summary.floor[metric.name] for summary in summaries if metric.name in summary.floor]
    floor = max((floor if metric.power else 1 - floor for floor in floors), default=0)  # a share's is a ceiling
    return Gap(size, (low, high) if len(ours) > len(groups) else None, size < floor)


def _flips(summaries: dict[str, Summary], chosen: Metric, names: list[str]) -> Iterator[str]:
    ranking, others = _ranking(summaries, chosen), defaultdict(list)
    for name in (name for name in names if name.startswith(("chamfer_", "fscore"))):
        other = _ranking(summaries, stored_metric(name))
        pairs = combinations([label for label in ranking if label in other], 2)
        if any(ranking[a] < ranking[b] and other[a] > other[b] for a, b in pairs):
            others[tuple(other)].append(name)
    for order, names in others.items():
        usual, flipped = ", ".join(ranking), ", ".join(order)
        yield f"The ranking flips: by {chosen.name} it is {usual}; by {', '.join(names)} it is {flipped}."
