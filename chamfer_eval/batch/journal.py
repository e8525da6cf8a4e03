"""Each item's whole result, saved as it comes: a line of JSON, appended in one write."""

import json
from contextlib import suppress
from pathlib import Path

import msgspec

from chamfer_eval.result import Result


class Journal:
    """The last line for an id counts. Only where each line is stays in memory."""

    def __init__(self, path: Path) -> None:
        self.path, self._places = path, dict[str, tuple[str, int]]()
        with path.open("a+b") as file:
            file.seek(offset := 0)
            line = b"\n"
            for line in file:
                with suppress(ValueError, TypeError, KeyError):  # a line that a kill cut short
                    entry = json.loads(line)
                    self._places[entry["id"]] = entry["key"], offset
                offset += len(line)
            file.write(b"" if line.endswith(b"\n") else b"\n")

    def key(self, item: str) -> str | None:
        return self._places[item][0] if item in self._places else None

    def add(self, item: str, key: str, result: str) -> None:
        line = f'{{"id": {json.dumps(item)}, "key": "{key}", "result": {result}}}\n'.encode()
        with self.path.open("ab") as file:
            file.write(line)
            file.flush()
            self._places[item] = key, file.tell() - len(line)

    def result(self, item: str) -> Result:
        with self.path.open("rb") as file:
            file.seek(self._places[item][1])
            return msgspec.convert(json.loads(file.readline())["result"], Result)
