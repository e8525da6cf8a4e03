"""One item's work, as any worker does it."""

import json
import os
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import xxhash

from chamfer_eval import __version__
from chamfer_eval.errors import ChamferEvalError
from chamfer_eval.io.files import parts_of
from chamfer_eval.io.guards import reading
from chamfer_eval.options import Options
from chamfer_eval.pipeline import run
from chamfer_eval.recipe import Recipe
from chamfer_eval.result import Result

_MEMORY_PER_BYTE, _MEMORY_BASE = 10, 250 << 20  # of the two files; and of a worker. DTU's mesh needs about that.


@dataclass(frozen=True, slots=True)
class Job:
    id: str
    pred: str
    gt: str
    options: Options
    known_key: str | None  # of the result that is saved already
    with_maps: Callable[[str, Result], None] | None = None  # is given the id, and the result with its error maps


@dataclass(frozen=True, slots=True)
class Outcome:
    """With neither a result nor an error, the saved result still holds."""

    id: str
    key: str = ""
    result: str | None = None  # as JSON
    error: str | None = None


def memory_needed(pred: str, gt: str) -> int:
    return _MEMORY_BASE + _MEMORY_PER_BYTE * sum(os.path.getsize(path) for path in (pred, gt) if os.path.exists(path))


def do_job(job: Job, threads: int) -> Outcome:
    pred, gt = Path(job.pred), Path(job.gt)
    try:
        recipe = Recipe.plan(replace(job.options, threads=threads, error_maps=bool(job.with_maps)), pred, gt)
        if (key := _key(recipe, pred, gt)) == job.known_key and not job.with_maps:
            return Outcome(job.id)
        result = run(pred, gt, recipe)
        if job.with_maps:
            job.with_maps(job.id, result)
        return Outcome(job.id, key, json.dumps(msgspec.to_builtins(result.without_maps())))
    except ChamferEvalError as error:
        return Outcome(job.id, error=f"{error.subject}: {error.cause}. {error.remedy}")
    except MemoryError:
        return Outcome(job.id, error="it ran out of memory")
    except Exception:
        return Outcome(job.id, error=f"a bug in chamfer-eval; please report it:\n{traceback.format_exc()}")


def _key(recipe: Recipe, pred: Path, gt: Path) -> str:
    """A hash of all that the result depends on. Files count by their content, since times prove nothing."""
    facts = (
        __version__,
        recipe.profile,
        recipe.options.seed,
        recipe.options.floor,
        recipe.scene and recipe.scene.name,
        recipe.options.canvas,
    )
    state = xxhash.xxh3_128(json.dumps(msgspec.to_builtins(facts)).encode())
    companions = [file for file in recipe.files if file not in recipe.profile_files]
    for path in (*parts_of(pred), *parts_of(gt), *companions):
        with reading(path), path.open("rb") as file:
            while block := file.read(1 << 18):
                state.update(block)
            state.update(f"|{path.suffix}|{file.tell()}".encode(errors="replace"))
    return state.hexdigest()
