"""Fixtures: the command line as a user meets it, and runs that several tests read."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tumult.verify.measure import run_example

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def command(tmp_path):
    """Runs `tumult ...` in the test's own folder, and checks its exit status."""

    def command(*words, status=0, **environment):
        result = subprocess.run(
            [sys.executable, "-m", "tumult", *map(str, words)],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == status, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        return result

    return command


@pytest.fixture
def write(tmp_path):
    """Writes a file in the test's own folder."""

    def write(name: str, text: str) -> Path:
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return write


@pytest.fixture(scope="session")
def small_runs(tmp_path_factory):
    """A short run with several levels and materials, for each number of dimensions."""
    parent = tmp_path_factory.mktemp("small_runs")
    tube = {
        "parthenon/mesh/nx1": 64,
        "parthenon/meshblock/nx1": 8,
        "parthenon/mesh/refinement": "adaptive",
        "parthenon/mesh/numlevel": 3,
        "material1/max_bnd_level": 2,
    }
    return {
        1: run_example("air_helium", tube, parent),
        2: run_example("blast_2d", {"parthenon/time/tlim": 0.07}, parent),
        3: run_example("blast_3d", {"parthenon/time/nlim": 4}, parent),
    }
