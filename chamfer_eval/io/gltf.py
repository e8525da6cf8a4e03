"""glTF and GLB, through trimesh. It ignores sparse and quantised accessors and skips fans, so a hook mends those."""

import json
import struct
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from chamfer_eval.errors import MalformedError
from chamfer_eval.io.checks import Numbers, Stored, require_count, require_within_limit
from chamfer_eval.io.libraries import library
from chamfer_eval.io.scenes import Part, joined

Json = dict[str, Any]

_HOOK, _DRACO = "CHAMFER_EVAL_mend", "KHR_draco_mesh_compression"
_POINTS, _TRIANGLES, _STRIP, _FAN = 0, 4, 5, 6
_INDEX_TYPES = {5121: "<u1", 5123: "<u2", 5125: "<u4"}


def read_gltf(path: Path) -> Stored:
    with library("glTF", "meshes"):
        from trimesh.exchange.gltf import extensions, load_gltf

        tree, chunk = _unpack(path)
        buffers = {"chunk": chunk} | {uri: file.read_bytes() for uri, file in _external(path, tree).items()}
        for buffer in tree.get("buffers", []):
            buffer.setdefault("uri", "chunk")
        _refuse_unread_features(tree)
        _reduce_to_geometry(tree)
        extensions.register_handler(_HOOK, scope="primitive_preprocess")(_mend)
        loaded = load_gltf(BytesIO(json.dumps(tree).encode()), resolver=buffers, skip_materials=True)

        parts, places = [], {loaded["base_frame"]: np.eye(4)}
        for edge in loaded["graph"]:  # parents come first
            places[edge["frame_to"]] = matrix = places[edge["frame_from"]] @ edge["matrix"]
            if (shape := loaded["geometry"].get(edge.get("geometry"))) is not None:
                if not shape["vertices"].any():
                    raise MalformedError("has a part whose positions could not be decoded")
                parts.append(Part(shape["vertices"], shape.get("faces"), matrix))
        return joined(parts)


def buffer_files(path: Path) -> list[Path]:
    """The other files that a glTF file's geometry is in."""
    with library("glTF", "meshes"):
        return list(_external(path, _unpack(path)[0]).values())


def _unpack(path: Path) -> tuple[Json, bytes]:
    """The file's JSON, and a GLB's binary chunk."""
    data = path.read_bytes()
    if not data.startswith(b"glTF"):
        return json.loads(data), b""
    size, json_size = struct.unpack_from("<II", data, 8)
    require_count(size, len(data), "bytes")
    return json.loads(data[20 : 20 + json_size]), data[28 + json_size :]


def _external(path: Path, tree: Json) -> dict[str, Path]:
    uris = [buffer["uri"] for buffer in tree.get("buffers", []) if not buffer.get("uri", "data:").startswith("data:")]
    files = {uri: path.parent / unquote(uri) for uri in uris}
    for uri, file in files.items():
        if not file.is_file():
            raise MalformedError(f"needs the file {uri[:200]!r}, which is missing", "Put it beside the glTF file.")
    return files


def _refuse_unread_features(tree: Json) -> None:
    remedy = "Export it again as a plain, static mesh."
    needed = {*tree.get("extensionsRequired", []), *({"EXT_mesh_gpu_instancing"} & {*tree.get("extensionsUsed", [])})}
    for name in needed - {_DRACO, "KHR_mesh_quantization"}:
        if not any(word in name for word in ("material", "texture", "light")):
            raise MalformedError(f"needs the extension {name}, which is not read", remedy)
    if any(
        "skin" in item or any(item.get("weights", [])) for item in [*tree.get("nodes", []), *tree.get("meshes", [])]
    ):
        raise MalformedError("is posed by a skin or by morph targets, which are not applied", remedy)
    for accessor in tree.get("accessors", []):
        require_within_limit(accessor["count"] // (3 if accessor["type"] == "SCALAR" else 1))
    children = [child for node in tree.get("nodes", []) for child in node.get("children", [])]
    if len(set(children)) < len(children):
        raise MalformedError("has a node with two parents")


def _reduce_to_geometry(tree: Json) -> None:
    """Leave trimesh nothing to trip on, and hand each primitive to `_mend`."""
    nodes = tree.setdefault("nodes", [])
    for node in nodes:
        node.pop("camera", None)  # trimesh would drop such a node's mesh, and its place in the graph
        node.pop("name", None)
    children = {child for node in nodes for child in node.get("children", [])}
    tree.setdefault("scenes", [{"nodes": [index for index in range(len(nodes)) if index not in children]}])
    for mesh in tree.get("meshes", []):
        mesh["primitives"] = [
            each for each in mesh["primitives"] if each.get("mode", _TRIANGLES) in (_POINTS, _TRIANGLES, _STRIP, _FAN)
        ]
        for primitive in mesh["primitives"]:
            primitive["attributes"] = {"POSITION": primitive["attributes"]["POSITION"]}
            draco = primitive.get("extensions", {}).get(_DRACO)
            if draco:
                import DracoPy  # noqa: F401 (without it, trimesh would give zeros)
            used = {"POSITION": primitive["attributes"]["POSITION"], "indices": primitive.get("indices")}
            facts = {role: tree["accessors"][index] for role, index in used.items() if index is not None}
            primitive["extensions"] = ({_DRACO: draco} if draco else {}) | {_HOOK: facts}


def _mend(context: Any) -> None:
    """Point the primitive at new arrays, since others may share the old."""
    primitive, arrays, facts = context["primitive"], context["accessors"], context["data"]
    stored = arrays[primitive["attributes"]["POSITION"]]
    arrays.append(np.zeros((1, 3)))  # trimesh swallows errors here, so a failure must leave a part with no positions
    mode, primitive["mode"], primitive["attributes"]["POSITION"] = (
        primitive.get("mode", _TRIANGLES),
        _POINTS,
        len(arrays) - 1,
    )

    positions = _dense(stored, facts["POSITION"], context["views"])
    if facts["POSITION"].get("normalized"):
        positions = np.maximum(positions / np.iinfo(positions.dtype).max, -1)
    indices = np.arange(len(positions))
    if "indices" in facts:
        indices = _dense(arrays[primitive["indices"]], facts["indices"], context["views"]).ravel()
    if mode == _FAN:
        indices = np.column_stack([indices[1:-1], indices[2:], np.full(len(indices) - 2, indices[0])])
    elif mode == _POINTS and "indices" in facts:
        positions = positions[indices]
    arrays[-1:] = positions, indices
    primitive["indices"], primitive["mode"] = len(arrays) - 1, _TRIANGLES if mode == _FAN else mode


def _dense(values: Numbers, accessor: Json, views: list[bytes]) -> Numbers:
    if (sparse := accessor.get("sparse")) is None:
        return values

    def read(part: Json, dtype: Any, count: int) -> Numbers:
        return np.frombuffer(views[part["bufferView"]], dtype, count, part.get("byteOffset", 0))

    rows = read(sparse["indices"], _INDEX_TYPES[sparse["indices"]["componentType"]], sparse["count"])
    values = values.copy()
    values[rows] = read(sparse["values"], values.dtype, values[rows].size).reshape(values[rows].shape)
    return values
