"""Put today's table and figure into the README."""

import re
from pathlib import Path

from benchmarks.timing import OURS, run_command

SHOWN = "chamfer_l1 ", "accuracy ", "completeness ", "chamfer_sq_added", "hausdorff", "fscore@0.5"

if __name__ == "__main__":
    command = "data/samples/pred.ply", "data/samples/gt.ply", "--profile", "dtu", "--plot", "docs/errors.png"
    inputs, metrics, notes = run_command(OURS, *command).output.split("\n\n")
    header, rule, *rows = metrics.splitlines()
    table = "\n".join([inputs, "", header, rule, *(row for row in rows if row.startswith(SHOWN)), "...", "", notes])
    readme = Path("README.md")
    page = re.sub(r"(?s)```text\n.*?```", lambda _: f"```text\n{table}```", readme.read_text(encoding="utf-8"), count=1)
    readme.write_text(page, encoding="utf-8")
