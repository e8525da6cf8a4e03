"""Time chamfer-eval beside its peers, and put the rows into the table of docs/performance.md."""

import argparse
import re
import sys
from pathlib import Path

from benchmarks import calls, commands, measures, profiles, reading
from benchmarks.timing import Row, run_command

PAGE = Path(__file__).parents[1] / "docs/performance.md"
# Whole processes come first, while this one is too small to inflate their peak memory.
JOBS = {
    job.__name__: job
    for job in (
        commands.dtu,
        commands.pictures,
        commands.tnt,
        commands.pair,
        commands.first_run,
        commands.batch,
        profiles.profiles,
        measures.emd_memory,
        calls.nearest,
        measures.emd,
        measures.surface,
        measures.loss,
        reading.reading,
    )
}


def record(row: Row) -> None:
    """Replace this job's row, or add it at the table's end."""
    page, found = re.subn(rf"(?m)^\| {re.escape(row.job)} \|.*$", lambda _: str(row), PAGE.read_text(encoding="utf-8"))
    end = "\n\n<!-- end of results -->"
    PAGE.write_text(page if found else page.replace(end, f"\n{row}{end}"), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; all by default")
    parser.add_argument("--data", type=Path, default=Path("build/workloads"), help="made if it does not exist")
    parser.add_argument("--dtueval", help="the path of DTUeval-python's eval.py")
    parser.add_argument("--tnt", help="the path of the Tanks and Temples toolbox's run.py")
    parser.add_argument("--references", type=Path, help="a folder of scripts that run the other references")
    args = parser.parse_args()
    if unknown := set(args.jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(unknown)}")
    if not args.data.exists():
        run_command(sys.executable, Path(__file__).with_name("make_workloads.py"), args.data, "--size", "full")
    for name, job in JOBS.items():
        for row in job(args) if name in (args.jobs or JOBS) else ():
            print(row, flush=True)
            record(row)


if __name__ == "__main__":
    main()
