from pathlib import Path

from chamfer_eval.cli.console import check_outputs, deliver, show_warnings
from chamfer_eval.cli.options import command, output, path_argument


@command(path_argument("file"), output("--json", "The same facts."))
def inspect(file: Path, json: Path | None) -> None:
    """Show what a file holds, as the evaluator reads it."""
    from chamfer_eval.io import load
    from chamfer_eval.output.rulings import fields
    from chamfer_eval.result import to_json

    check_outputs([json], [file])
    geometry = load(file)
    box, faces = geometry.box, 0 if geometry.faces is None else len(geometry.faces)
    area = float(geometry.face_areas.sum()) if faces else None
    facts = {
        "path": geometry.path,
        "kind": geometry.kind,
        "points": len(geometry.points),
        "faces": faces,
        "nonfinite": len(geometry.dropped),
        "normals": geometry.normals is not None,
        "bbox": [box.low.tolist(), box.high.tolist()],
        "area": area,
        "warnings": geometry.warnings,
    }
    rows = [
        ("file", file),
        ("kind", geometry.kind + (" with normals" if facts["normals"] else "")),
        ("points", f"{len(geometry.points):,}"),
        *([("faces", f"{faces:,}"), ("area", f"{area:.7g}")] if faces else []),
        *((axis, f"{low:.10g} to {high:.10g}") for axis, low, high in zip("xyz", box.low, box.high, strict=False)),
    ]
    deliver([fields(rows)], {json: lambda: [to_json(facts)]})
    show_warnings(geometry.warnings)
