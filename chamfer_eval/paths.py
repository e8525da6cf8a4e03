"""Comparing and ordering paths."""

import os
import re
from pathlib import Path


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, this leaves a loop of links for whoever opens it to report."""
    return Path(os.path.realpath(path))


def natural(name: str) -> str:
    """A key that sorts scan9 before scan10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name) + "\0" + name
