"""The options that say how to score, declared once, and a help page that groups them."""

from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chamfer_eval.errors import UsageError

if TYPE_CHECKING:
    from chamfer_eval.options import Options

PATH = click.Path(path_type=Path, readable=False)  # the readers have better words for what is wrong with a file


class Option(click.Option):
    def __init__(self, section: str, names: str, metavar: str | None, help: str, **settings: Any) -> None:
        super().__init__(names.split(), metavar=metavar, help=help, **settings)
        self.section = section


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for section, options in groupby(self.params, lambda option: getattr(option, "section", None)):
            if section:
                with formatter.section(section):
                    formatter.write_dl([record for option in options if (record := option.get_help_record(ctx))])


def command(*parameters: click.Parameter) -> Callable[[Callable[..., int | None]], Command]:
    return click.command(cls=Command, params=list(parameters))


def path_argument(name: str) -> click.Argument:
    return click.Argument([name], type=PATH)


def output(name: str, help: str) -> Option:
    return Option("Outputs (- is standard output)", name, "PATH", help, type=PATH)


_WHAT, _FRAME, _BENCHMARK, _RUN = "What to measure", "Units and frames", "A benchmark's files", "Running"
SCORING = (
    Option(_WHAT, "--profile", "NAME|FILE", "The protocol; `chamfer-eval profiles` lists them."),
    Option(_WHAT, "--tau", "0.5,1%", "F-score thresholds: lengths, or % of GT's longest edge.", multiple=True),
    Option(_WHAT, "--metrics", "A,B|+C", "Only these; or, with +, these as well.", multiple=True),
    Option(_WHAT, "--set", "KEY=VALUE", "Change a value of the profile. Repeatable.", multiple=True),
    Option(_WHAT, "--samples", "N", "Points to draw from a mesh.", type=int),
    Option(_WHAT, "--distance", "TO", "points or surface: measure to samples, or exactly to triangles."),
    Option(_FRAME, "--scale", "X", "Multiply the prediction.", type=float),
    Option(_FRAME, "--gt-scale", "X", "Multiply the ground truth.", type=float),
    Option(_FRAME, "--transform", "FILE", "Move PRED by a 4x4 matrix: text, JSON, NPY or cameras.npz.", type=PATH),
    Option(_FRAME, "--align", "HOW", "none, icp, icp-scale, paired or global: register PRED to GT."),
    Option(_FRAME, "--normalize", "HOW", "none, cube, sphere or diagonal: bring GT to unit size, and PRED with it."),
    Option(_FRAME, "--image-size", "WxH", "What YOLO labels are shares of, if no image or mask tells."),
    Option(_BENCHMARK, "--dataset", "DIR", "Where they are, if not around GT.", type=PATH),
    Option(_BENCHMARK, "--scene", "ID|none", "The scene, if the paths do not tell."),
    Option(
        _BENCHMARK,
        "--trajectory",
        "FILE",
        "Cameras: for tnt a .log, .npy or COLMAP model; for replica traj.txt.",
        type=PATH,
    ),
    Option(_BENCHMARK, "--cameras", "FILE", "The cameras.npz, for profiles that cull by masks.", type=PATH),
    Option(
        _BENCHMARK,
        "--masks --mask",
        "PATH",
        "Their folder, if not mask/ beside them; or pointmap's valid pixels.",
        type=PATH,
    ),
    Option(_BENCHMARK, "--occupancies", "FILE", "GT's points.npz, for iou, if not beside pointcloud.npz.", type=PATH),
    Option(_RUN, "--seed", "N", "Of every random choice; 0 by default.", type=int),
    Option(_RUN, "--threads", "N", "By default, the cores this process may use.", type=int),
)


def scoring_options(given: dict[str, Any]) -> "Options":
    """From what Click parsed for `SCORING`."""
    from chamfer_eval.options import Options

    given = given | {"set": dict(map(_setting, given["set"]))}
    return Options(**{name: value for name, value in given.items() if value not in (None, ())})


def _setting(text: str) -> tuple[str, object]:
    from chamfer_eval.profile.document import parse_yaml

    key, _, value = text.partition("=")
    if not value.strip():
        raise UsageError(f"--set {text}", "has no value", "Write it as KEY=VALUE, such as spacing=0.4.")
    return key.strip(), parse_yaml(value, f"--set {text}")
