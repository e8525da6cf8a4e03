"""A profile as plain data, with whatever it extends merged in."""

import os
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from chamfer_eval.errors import ProfileError, suggest
from chamfer_eval.paths import real_path

_PACKAGE = Path(__file__).parents[1]
_CONFIGS = (_PACKAGE if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent) / "configs"  # wheel, or checkout
_MAX_CHARACTERS = 100_000

Data = dict[str, Any]


@dataclass(frozen=True)
class Document:
    origin: str
    data: Data  # its `steps` map ids to steps, in order; shared, so never changed in place
    own_values: tuple[str, ...] = ()  # those that the user wrote, which must be in use
    files: tuple[Path, ...] = ()


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which PyYAML would keep the last, and aliases, which can expand without bound."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value!r} is repeated", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return {str(key): value for key, value in super().construct_mapping(node, deep).items()}

    def fetch_alias(self) -> None:
        raise yaml.MarkedYAMLError(problem="aliases are not read; name the value under `values`")


def parse_yaml(text: str, origin: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except Exception as error:  # a bad tag, such as `!!bool x`, raises whatever its constructor does
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        where = f" on line {mark.line + 1}" if mark else ""
        raise ProfileError(origin, f"is not valid YAML{where}: {problem}", "Correct it.") from None


@cache
def builtin_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _CONFIGS.glob("*.yaml")))


def builtin_text(name: str) -> str:
    if name not in builtin_names():
        remedy = f"{suggest(name, builtin_names())} To score with your own, give --profile a path that ends in .yaml."
        raise ProfileError(f"profile {name!r}", "is not built in", remedy)
    return (_CONFIGS / f"{name}.yaml").read_text(encoding="utf-8")


def read_document(
    profile: str | os.PathLike[str] | Data, folder: Path = Path(), heirs: tuple[Path, ...] = ()
) -> Document:
    """From a built-in name, a file, or the data itself."""
    if isinstance(profile, dict):
        return _inherit(profile, "profile", "custom", folder, heirs)
    path = folder / profile
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        return _builtin(str(profile).lower())
    if real_path(path) in heirs:
        raise ProfileError(path, "extends itself", "Remove the loop of `extends`.")
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(_MAX_CHARACTERS + 1)
    except OSError as error:
        raise ProfileError(path, f"cannot be read: {error.strerror}", "Check the path.") from None
    if len(text) > _MAX_CHARACTERS:
        raise ProfileError(path, f"is over {_MAX_CHARACTERS:,} characters, too long for a profile", "Check the path.")
    return _inherit(parse_yaml(text, str(path)), str(path), path.stem, path.parent, (*heirs, real_path(path)))


@cache
def _builtin(name: str) -> Document:
    document = _inherit(parse_yaml(builtin_text(name), name), f"profile {name!r}", name, _CONFIGS, ())
    return Document(document.origin, document.data)


def _inherit(data: Any, origin: str, name: str, folder: Path, heirs: tuple[Path, ...]) -> Document:
    if not isinstance(data, dict):
        raise ProfileError(origin, "is not a mapping of keys to values", "Start from `chamfer-eval profiles default`.")
    own = {"name": name, "title": "", "fidelity": "ours"} | data  # these three are never inherited
    extends, steps, values = own.pop("extends", None), own.pop("steps", None) or [], own.pop("values", None) or {}
    if not (isinstance(extends, str | None) and isinstance(steps, list) and isinstance(values, dict)):
        raise ProfileError(
            origin, "needs a name for `extends`, a list for `steps` and a mapping for `values`", "Correct it."
        )
    parent = read_document(extends, folder, heirs) if extends else Document(origin, {"steps": {}})
    merged = merge(parent.data, own | {"values": values})
    merged["steps"] = _merge_steps(parent.data["steps"], steps, origin)
    return Document(origin, merged, tuple(values), parent.files or heirs)


def merge(base: Any, changes: Any) -> Any:
    """Mappings merge key by key; anything else is replaced."""
    if isinstance(base, dict) and isinstance(changes, dict):
        return base | {key: merge(base.get(key), value) for key, value in changes.items()}
    return changes


def _merge_steps(inherited: Data, entries: list[Any], origin: str) -> Data:
    """An entry with an inherited id changes that step. Any other is added at the end, or `before` the one named."""
    steps, seen = dict(inherited), set()
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict) or not isinstance(key := entry.get("id", entry.get("step")), str):
            raise ProfileError(
                origin, f"step {number} has no key 'step' to name its kind", "Write it as {step: thin, ...}."
            )
        if key in seen:
            raise ProfileError(origin, f"two steps have the id {key!r}", "Give one of them another `id`.")
        if key not in steps and "step" not in entry:
            raise ProfileError(origin, f"there is no inherited step {key!r} to change", suggest(key, steps))
        seen.add(key)
        fields = {name: value for name, value in entry.items() if name != "before"}
        same_kind = key in steps and fields.get("step", steps[key]["step"]) == steps[key]["step"]
        steps[key] = merge(steps[key], fields) if same_kind else fields | {"id": key}
        if "before" in entry:
            order = [other for other in steps if other != key]
            if entry["before"] not in order:
                cause = f"step {key!r} goes before {entry['before']!r}, which does not exist"
                raise ProfileError(origin, cause, suggest(entry["before"], order))
            order.insert(order.index(entry["before"]), key)
            steps = {other: steps[other] for other in order}
    return steps
