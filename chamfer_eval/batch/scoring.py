"""Carry out a plan, resuming from whatever its folder has saved."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from chamfer_eval.batch.cluster import run_on_cluster
from chamfer_eval.batch.job import Job, memory_needed
from chamfer_eval.batch.journal import Journal
from chamfer_eval.batch.plan import Plan
from chamfer_eval.batch.workers import run_locally
from chamfer_eval.result import Result
from chamfer_eval.run import Item, Run, summary_of
from chamfer_eval.threads import thread_count


@dataclass
class Batch:
    """Iterating gives the items, read from the journal one at a time."""

    plan: Plan
    journal: Journal
    with_maps: Callable[[str, Result], None] | None = None
    errors: dict[str, str] = field(default_factory=dict)
    reused: int = 0

    def score(self, scheduler: str | None, on_compile: Callable[[], None]) -> Iterator[str]:
        """Yields each id as it is done. The largest go first, so that none is left to run alone at the end."""
        pairs = sorted(self.plan.scorable, key=lambda pair: -memory_needed(pair.pred or "", pair.gt or ""))
        jobs = (
            Job(p.id, p.pred or "", p.gt or "", self.plan.options_for(p), self.journal.key(p.id), self.with_maps)
            for p in pairs
        )
        threads = self.plan.options.threads
        if scheduler:
            outcomes = run_on_cluster(jobs, scheduler, threads or 1)
        else:
            outcomes = run_locally(jobs, len(pairs), threads or thread_count(), on_compile)
        with closing(outcomes):
            for outcome in outcomes:
                if outcome.error is not None:
                    self.errors[outcome.id] = outcome.error
                elif outcome.result is not None:
                    self.journal.add(outcome.id, outcome.key, outcome.result)
                else:
                    self.reused += 1
                yield outcome.id

    @cached_property
    def _first(self) -> Result | None:
        return next((self.journal.result(pair.id) for pair in self.plan.scorable if pair.id not in self.errors), None)

    def __iter__(self) -> Iterator[Item]:
        for pair in self.plan.pairs:
            if pair.pred is None:
                yield Item(pair.id, "missing", gt=pair.gt, error="no prediction was found")
            elif pair.gt is None or pair.id in self.errors:
                yield Item(
                    pair.id, "failed", pair.pred, pair.gt, error=self.errors.get(pair.id, "no ground truth was found")
                )
            elif self._first and (result := self.journal.result(pair.id)).signature == self._first.signature:
                yield Item.scored(pair.id, result, pair.pred, pair.gt)
            else:
                yield Item(
                    pair.id, "failed", pair.pred, pair.gt, error=f"its recipe is unlike the others': {result.signature}"
                )

    def summarise(self) -> Run:
        plan, profile = self.plan, self.plan.profile
        summary = summary_of(self, profile.report.mean_by)
        if self._first is not None:
            run, scene = Run.like(self._first, plan.split, plan.unpaired, summary), self._first.scene
            return replace(run, title=run.title.replace(scene, "each scene")) if scene else run
        return Run(
            signature=None,
            title=profile.title or profile.name,
            fidelity="ours",
            unit=profile.unit,
            seed=plan.options.seed,
            headline=list(profile.report.headline),
            split=plan.split,
            unpaired=plan.unpaired,
            summary=summary,
        )
