"""What `cmake --install` gives, used from outside the checkout."""

import math
import os
import shutil
import subprocess

import pytest
from solver import ENVIRONMENT, EXAMPLES, ROOT

import tumult


def call(*words, **environment):
    result = subprocess.run(
        list(map(str, words)),
        env=ENVIRONMENT | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    call(
        "cmake", "--install", ROOT / os.environ.get("TUMULT_BUILD", "build/raw"), "--prefix", folder
    )
    return folder


def build(sample, prefix, folder):
    source = shutil.copytree(ROOT / "samples" / sample, folder / "source")
    call("cmake", "-S", source, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}", "-GNinja")
    call("cmake", "--build", folder)


def test_a_project_adds_a_package(prefix, tmp_path):
    build("cooling", prefix, tmp_path)
    uniform = [f"region{n}/{key}=1" for n in "01" for key in ("c_m_rho", "c_m_pressure")]
    call(
        tmp_path / "cooling",
        EXAMPLES / "sod.rin",
        *uniform,
        "cooling/time=0.1",
        "-d",
        tmp_path / "run",
    )
    assert tumult.load(tmp_path / "run").final["pressure"] == pytest.approx(math.exp(-2), rel=1e-12)


def test_a_project_uses_matter_alone(prefix, tmp_path):
    build("matter", prefix, tmp_path)
    p, t, rho = (float(line.split()[-1]) for line in call(tmp_path / "mix").splitlines())
    assert tumult.eos(material="copper").pressure(rho, t) == pytest.approx(p, rel=1e-4)
    assert tumult.eos(material="air").pressure(0.01 / (1 - 4.5 / rho), t) == pytest.approx(p)


def test_the_slurm_script_submits_itself_until_the_run_is_done(prefix, tmp_path):
    """Slurm is stood in for. The first job has no time at all."""
    stand_ins = {"srun": 'exec "$@"', "sbatch": 'SLURM_JOB_ID=2 WALL_LIMIT=01:00:00 exec "$@"'}
    for name, line in stand_ins.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{line}\n")
        (tmp_path / name).chmod(0o755)
    deck = EXAMPLES / "sod.rin"
    path = f"{tmp_path}:{prefix}/bin:{os.environ['PATH']}"
    call(
        ROOT / "samples/resume.slurm",
        deck,
        tmp_path / "a run",
        PATH=path,
        SLURM_JOB_ID="1",
        WALL_LIMIT="00:00:00",
    )
    assert "Resuming" in (tmp_path / "a run/job-2.log").read_text()
    assert tumult.load(tmp_path / "a run").final.time == 0.2
