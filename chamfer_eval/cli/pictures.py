"""The options that ask for pictures. Whatever would stop one from being made is found before the work."""

import os
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from chamfer_eval.cli.console import STANDARD_OUTPUT, deliver, show_note
from chamfer_eval.cli.options import PATH, Option
from chamfer_eval.errors import ChamferEvalError, UsageError, install
from chamfer_eval.output.files import write_atomically

if TYPE_CHECKING:
    from chamfer_eval.pictures.views import Angle
    from chamfer_eval.result import Result
    from chamfer_eval.steps.state import State

_SECTION = "Pictures"
_FILE_TYPES = "png", "pdf", "svg"
HTML = Option(_SECTION, "--html", "FILE", "A report that works offline.", type=PATH)
MAPS = (
    Option(_SECTION, "--error-maps", "DIR", "Two PLY clouds, coloured by distance.", type=PATH),
    Option(_SECTION, "--color-max", "X", "The distance at the top of the colour scale.", type=float),
)
PICTURES = (
    HTML,
    *MAPS,
    Option(_SECTION, "--plot", "FILE", "A figure, as PNG, PDF or SVG; or the overlay of a refused pair.", type=PATH),
    Option(_SECTION, "--angle", "VIEW", "Such as 30,20; y, if y is up; or 30,20,y,cut."),
    Option(_SECTION, "--view", None, "Open the error maps in Open3D.", is_flag=True),
)


def require_extra(option: str, wanted: object, extra: str, *modules: str) -> None:
    if wanted and not all(map(find_spec, modules)):
        raise UsageError(option, f"needs the extra {extra!r}", install(extra))


def require_html(path: Path | None) -> None:
    require_extra("--html", path, "plots", "plotly", "jinja2")


def require_maps(folder: Path | None, top: float | None) -> None:
    from chamfer_eval.options import require_number

    require_number("--color-max", 1 if top is None else top, Real, 1e-30, 1e30)
    if folder == STANDARD_OUTPUT:
        raise UsageError("--error-maps -", "cannot go to standard output", "Give a folder.")


@dataclass(frozen=True)
class Pictures:
    html: Path | None
    error_maps: Path | None
    color_max: float | None
    plot: Path | None
    angle: "Angle | None"
    view: bool

    @classmethod
    def take(cls, given: dict[str, Any]) -> Self:
        """Remove what Click parsed for `PICTURES`."""
        html, folder, top, plot, angle, view = (given.pop(option.name or "") for option in PICTURES)
        require_html(html)
        require_maps(folder, top)
        require_extra("--plot", plot, "plots", "matplotlib")
        require_extra("--view", view, "open3d", "open3d")
        if plot and plot.suffix.lower()[1:] not in _FILE_TYPES:
            raise UsageError(f"--plot {plot}", "is not of a type that can be drawn", "End it in .png, .pdf or .svg.")
        if view and sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            raise UsageError("--view", "finds no display", "Use --error-maps or --html, and look at them elsewhere.")
        if angle is not None:
            from chamfer_eval.pictures.views import Angle

            angle = Angle.parse(angle)
        return cls(html, folder, top, plot, angle, view)

    @property
    def wanted(self) -> bool:
        return bool(self.html or self.error_maps or self.plot or self.view)

    @property
    def outputs(self) -> list[Path | None]:
        if self.error_maps is None:
            return [self.html, self.plot]
        from chamfer_eval.pictures.clouds import map_files

        return [self.html, self.plot, *map_files(self.error_maps)]

    def draw(self, result: "Result") -> None:
        if not self.wanted:
            return
        from chamfer_eval.pictures import clouds, colours, views

        top = colours.top_of_scale(result.error_maps, self.color_max)
        angle = (self.angle or views.Angle()).facing_the_error(result.error_maps, top)
        if self.error_maps:
            clouds.write_maps(self.error_maps, top, "", result)
        if self.html:
            from chamfer_eval.pictures.pair_page import pair_page

            deliver([], {self.html: lambda: [pair_page(result, top, angle)]})
        if self.plot:
            from chamfer_eval.pictures.figure import error_figure

            write_atomically(self.plot, [error_figure(result, top, angle, self.plot.suffix.lower()[1:])])
        if self.color_max is None or (self.plot and angle != self.angle):
            view = f" --angle={angle}" + " (or --angle=y, if y is up)" * (self.angle is None and angle.up == "z")
            show_note(f"To draw another method alike, pass --color-max {top:g}" + view * bool(self.plot))

    def open(self, result: "Result") -> None:
        if self.view:
            from chamfer_eval.pictures import clouds, colours

            clouds.view(result, colours.top_of_scale(result.error_maps, self.color_max))

    def draw_refusal(self, state: "State", error: ChamferEvalError) -> None:
        if self.plot:
            from chamfer_eval.pictures.figure import refusal_figure

            write_atomically(self.plot, [refusal_figure(state, error, self.plot.suffix.lower()[1:])])
            show_note(f"{self.plot} shows the two sides overlaid. Nothing else was written.")
