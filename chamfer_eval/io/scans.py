"""Scanners' formats, through the libraries of the `scans` extra."""

import re
from io import BytesIO
from pathlib import Path

import numpy as np

from chamfer_eval.errors import MalformedError
from chamfer_eval.io.checks import Stored, require_count, require_within_limit
from chamfer_eval.io.libraries import library
from chamfer_eval.io.text import parse_rows

_CHUNK = 1 << 20  # points


def read_las(path: Path) -> Stored:
    """LAS or LAZ. Of a cut file, laspy would return the points that are left."""
    with library("LAS", "scans"):
        import laspy

        with laspy.open(path, read_evlrs=False) as file:
            header = file.header
            require_within_limit(header.point_count)
            if header.are_points_compressed:
                import lazrs  # noqa: F401 (for its absence to be named)
            else:
                ends = header.start_of_first_evlr, header.start_of_waveform_data_packet_record, path.stat().st_size
                size = min(end for end in ends if end >= header.offset_to_point_data) - header.offset_to_point_data
                require_count(header.point_count, size // header.point_format.size, "points")
            points, done = np.empty((header.point_count, 3)), 0
            for chunk in file.chunk_iterator(_CHUNK):
                for axis, name in enumerate("xyz"):
                    points[done : done + len(chunk), axis] = chunk[name]
                done += len(chunk)
        require_count(len(points), done, "points")
        return Stored(points)


def read_e57(path: Path) -> Stored:
    """Every scan, each moved by its pose, less the points that it marks as invalid."""
    with library("E57", "scans"):
        import pye57

        with pye57.E57(str(path)) as file:
            counts = [file.get_header(scan).point_count for scan in range(file.scan_count)]
            require_within_limit(sum(counts))
            scans = [file.read_scan(scan, ignore_missing_fields=True) for scan, count in enumerate(counts) if count]
        return Stored([np.concatenate([np.empty(0), *(scan[f"cartesian{axis}"] for scan in scans)]) for axis in "XYZ"])


def read_pcd(path: Path) -> Stored:
    data = path.read_bytes()
    if (end := re.search(rb"(?mi)^DATA[ \t]+(\w+)[ \t]*\r?\n", data[: 1 << 16])) is None:
        raise MalformedError("is truncated or not a PCD file: its header has no DATA line")
    lines = (line.split() for line in data[: end.end()].decode("utf-8-sig", "replace").lower().splitlines())
    header, body = {words[0]: words[1:] for words in lines if words}, data[end.end() :]
    with library("PCD", "scans"):
        fields, declared = header["fields"], int(header["points"][0])
        counts = [int(count) for count in header.get("count", ["1"] * len(fields))]
        require_within_limit(declared)
        if any(axis not in fields or counts[fields.index(axis)] != 1 for axis in "xyz"):
            raise MalformedError(f"has no fields x, y and z, only: {', '.join(fields)[:200]}")
        names: list[str] = [name for name in ("x", "y", "z", "normal_x", "normal_y", "normal_z") if name in fields]

        if header["data"] == ["ascii"]:  # the library would round survey coordinates to the float32 that is declared
            rows = parse_rows(body.decode("ascii", "replace").replace("\r", ""), data.decode("ascii", "replace"))
            require_count(declared, len(rows), "points")
            table = rows.columns(sum(counts), "point")
            columns = [table[:, sum(counts[: fields.index(name)])] for name in names]
        else:
            from pypcd4 import PointCloud

            if header["data"] == ["binary"]:
                record = sum(int(size) * count for size, count in zip(header["size"], counts, strict=True))
                padded = not body[declared * record :].strip(b"\0\r\n")  # PCL pads to a page
                require_count(declared, min(len(body) // record, declared) if padded else len(body) // record, "points")
            records = PointCloud.from_fileobj(BytesIO(_plain_header(header, names, declared) + body)).pc_data
            require_count(declared, records.size, "points")
            columns = [records[name].ravel() for name in names]
    return Stored(columns[:3], normals=columns[3:] if len(columns) == 6 else None)


def _plain_header(header: dict[str, list[str]], wanted: list[str], points: int) -> bytes:
    """pypcd4 takes only the newest version, upper-case types and distinct names."""
    fields = [name if name in wanted else f"other{index}" for index, name in enumerate(header["fields"])]
    lines = {
        "VERSION": ["0.7"],
        "FIELDS": fields,
        "SIZE": header["size"],
        "TYPE": [kind.upper() for kind in header["type"]],
    }
    lines |= {"COUNT": header.get("count", ["1"] * len(fields)), "WIDTH": [str(points)], "HEIGHT": ["1"]}
    lines |= {"VIEWPOINT": list("0001000"), "POINTS": [str(points)], "DATA": header["data"]}
    return "".join(f"{key} {' '.join(words)}\n" for key, words in lines.items()).encode()
