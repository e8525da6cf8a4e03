"""Paths with `{scene}` and `{id}` in them: to match files, to name companions, and to suggest."""

import re

from chamfer_eval.errors import UsageError

_FIELD = re.compile(r"\{(scene|id)(?::0?(\d)d?)?\}")
_WILDCARDS = {"**/": "(?:.+/)?", "*": "[^/]*", "?": "[^/]"}


def compile_pattern(pattern: str, scene: str) -> re.Pattern[str]:
    """`scene` is the regular expression that {scene} stands for."""
    fields, pieces = {"scene": scene, "id": "[0-9]+"}, []
    seen: set[str] = set()
    for piece in re.split(r"(\{[^{}]*\}|\*\*/|\*|\?)", pattern.removeprefix("./")):
        if field := _FIELD.fullmatch(piece):
            name = field[1]
            again = "(?P=scene)" if name == "scene" else fields[name]
            pieces.append(again if name in seen else f"(?P<{name}>{fields[name]})")
            seen.add(name)
        else:
            pieces.append(_WILDCARDS.get(piece) or re.escape(piece))
    if not seen:
        raise UsageError(
            f"the pattern {pattern!r}", "has no {scene} or {id}", "Write it as '{scene}/train/*/fuse_post.ply'."
        )
    return re.compile("".join(pieces))


def fill(template: str, scene: str) -> str:
    """`{id:03}` pads the scene's number with zeros."""
    values = {"scene": scene, "id": _number(scene) or scene}
    return _FIELD.sub(lambda field: values[field[1]].zfill(int(field[2] or 0)), template)


def patterns_for(scene: str, candidates: list[str]) -> list[str]:
    """For each of a scene's files, a pattern that picks it and its like in other scenes."""
    number, exact = _number(scene), []
    for path in candidates:
        path = re.sub(rf"{re.escape(scene)}(?![0-9])", "{scene}", path, flags=re.IGNORECASE)
        exact.append(re.sub(rf"(?<![0-9])0*{number}(?![0-9])", "{id}", path) if number else path)
    loose = [re.sub(r"(?<=/)[^/{}]*[0-9][^/{}]*(?=/)", "*", path) for path in exact]  # steps and dates vary by scene
    return [wide if loose.count(wide) == 1 else path for path, wide in zip(exact, loose, strict=True)]


def _number(scene: str) -> str | None:
    found = re.search(r"[0-9]+$", scene)
    return found and found[0]
