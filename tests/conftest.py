from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from benchmarks import make_workloads
from chamfer_eval import cli

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _outside_github_actions(monkeypatch):
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def workloads(tmp_path_factory) -> Path:
    """The small stand-ins, as `make_workloads.py OUT` writes them."""
    out = tmp_path_factory.mktemp("workloads")
    for place, maker in enumerate([make_workloads.dtu, make_workloads.tnt]):
        maker(out, False, np.random.default_rng([0, place]))
    return out


@pytest.fixture
def shell(capsys):
    """Run a command line; returns its exit code, standard output and standard error."""

    def run(*arguments):
        code = cli.run([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run
