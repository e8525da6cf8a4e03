"""Typed conversion whose errors name the key at fault, and the nearest valid one."""

import re
from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from chamfer_eval.errors import ProfileError, suggest

Typed = TypeVar("Typed")


def convert(data: Any, kind: type[Typed], origin: str) -> Typed:
    try:
        return msgspec.convert(data, kind, strict=False)  # lax, because PyYAML reads 1e-3 as text
    except msgspec.ValidationError as error:
        _check_words(data, inspect.type_info(kind), origin, "")
        problem, _, place = str(error).partition(" - at `$")
        where, value = _follow(data, place)
        cause = (
            f"{where} is {value!r}" if not isinstance(value, dict | list) else f"{where or 'the top level'} is wrong"
        )
        raise ProfileError(origin, cause, f"{problem.replace('`', '')}.") from None


def _follow(data: Any, place: str) -> tuple[str, Any]:
    """The dotted key and the value at a place as msgspec writes it, such as `.steps[2].spacing`."""
    where = ""
    for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", place):
        data = data[key or int(index)]
        where = _child(where, key or index, data)
    return where, data


def _child(where: str, key: object, item: Any) -> str:
    name = item.get("id", key) if isinstance(item, dict) else key
    return f"{where}.{name}" if where else str(name)


def _check_words(data: Any, kind: inspect.Type, origin: str, where: str) -> None:
    """Find an unknown key, kind of step or choice. msgspec refuses them too, but suggests nothing."""

    def require(word: Any, valid: Iterable[Any], what: str) -> None:
        if word not in (choices := list(valid)):
            raise ProfileError(origin, f"unknown {what} {word!r} in {where or 'the top level'}", suggest(word, choices))

    options = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
    structs = [option for option in options if isinstance(option, inspect.StructType)]
    if isinstance(kind, inspect.LiteralType):
        require(data, kind.values, "choice")
    elif isinstance(data, list) and isinstance(kind, inspect.VarTupleType):
        for index, item in enumerate(data):
            _check_words(item, kind.item_type, origin, _child(where, index, item))
    elif isinstance(data, dict) and structs:
        tag_field = structs[0].tag_field
        if tag_field:
            require(data.get(tag_field), (struct.tag for struct in structs), tag_field)
        struct = next(struct for struct in structs if not tag_field or struct.tag == data[tag_field])
        fields = {field.name: field.type for field in struct.fields}
        for key in [key for key in data if key != tag_field]:
            require(key, [*fields, *([] if where else ["extends", "values"])], "key")
            _check_words(data[key], fields[key], origin, _child(where, key, None))
