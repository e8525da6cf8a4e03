"""Read back a result or a run."""

from pathlib import Path

import msgspec

from chamfer_eval.errors import InputError, MalformedError
from chamfer_eval.io.guards import reading
from chamfer_eval.io.matrices import read_json
from chamfer_eval.result import Result
from chamfer_eval.run import Item, Run

RESULTS_JSON, RESULTS_CSV, JOURNAL = "results.json", "results.csv", "items.jsonl"

_REMEDY = "Give a file that --json wrote, or the --out folder of a batch."


def saved_file(path: Path) -> Path:
    return path / RESULTS_JSON if path.is_dir() else path


def read_saved(path: Path) -> tuple[Run, list[Item]]:
    if (path / JOURNAL).exists() and not saved_file(path).exists():
        raise InputError(path, "is a batch that did not finish", "Run its command again, and it will resume.")
    with reading(saved_file(path)):
        data = read_json(saved_file(path))
        if not isinstance(data, dict) or "schema_version" not in data:
            raise MalformedError("is not a result of chamfer-eval", _REMEDY)
        if data["schema_version"] != 1:
            raise MalformedError(f"has the schema version {data['schema_version']}", "Upgrade chamfer-eval to read it.")
        try:
            if "items" not in data:
                return Run.of_one(msgspec.convert(data, Result))
            return msgspec.convert(data, Run), msgspec.convert(data["items"], list[Item])
        except (msgspec.ValidationError, KeyError) as error:
            raise MalformedError(f"is a damaged result: {error}", _REMEDY) from None
