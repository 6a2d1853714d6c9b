"""What `cmake --install` gives, used from outside the checkout."""

import json
import math
import os
import platform
import re
import shlex
import shutil

import numpy as np
import pytest
from solver import BUILD, ENVIRONMENT, EXAMPLES, ROOT, launch
from tolerance import approx

import tumult


def call(*words, **environment):
    result = launch(*words, environment=ENVIRONMENT | environment, timeout=None)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    call("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def build(sample, prefix, folder):
    source = shutil.copytree(ROOT / "samples" / sample, folder / "source")
    call("cmake", "-S", source, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}", "-GNinja")
    call("cmake", "--build", folder)


def patch(cells):
    """A line of this many cells, with a finer part."""
    keys = [f"parthenon/mesh/nx1={cells}", "parthenon/meshblock/nx1=10"]
    region = (
        f"parthenon/static_refinement0/{key}" for key in ("level=1", "x1min=0.21", "x1max=0.39")
    )
    return [*keys, "parthenon/mesh/refinement=static", *region]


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
    assert tumult.load(tmp_path / "run").final["pressure"] == approx(math.exp(-2), rel=1e-12)


def test_a_project_adds_an_advected_field(prefix, tmp_path):
    """Gas streams in at speed 2 through a refined patch. Its age is x / 2, or else the time."""
    build("age", prefix, tmp_path)
    stream = ["c_m_rho=3", "c_m_pressure=1", "c_c_bulk_velocity=2,0,0", "matid=0"]
    keys = [f"{name}/{key}" for name in ("region0", "region1", "inflow/ix1") for key in stream]
    keys += ["parthenon/mesh/ix1_bc=inflow", "parthenon/output1/variables=age", *patch(200)]
    log = call(tmp_path / "age", EXAMPLES / "sod.rin", *keys, "-d", tmp_path / "run")
    final = tumult.load(tmp_path / "run").final
    exact = 3 * np.minimum(final.centres[0] / 2, final.time)
    assert final.max_level == 1 and "total_age" in log
    assert abs(final["age"] - exact).max() < 0.01 * exact.max()
    assert final["age"][final.centres[0] > 0.6] == approx(3 * final.time, rel=1e-12)


def test_a_project_adds_a_field_with_fluxes(prefix, tmp_path):
    """The wave of dye decays as exp(-4 pi^2 D t), and none is lost between levels."""
    build("dye", prefix, tmp_path)
    keys = [f"parthenon/mesh/{side}x1_bc=periodic" for side in "io"]
    keys += ["dye/diffusivity=0.1", "parthenon/output1/variables=dye", *patch(100)]
    call(tmp_path / "dye", EXAMPLES / "sod.rin", *keys, "-d", tmp_path / "run")
    first, *_, final = tumult.load(tmp_path / "run").snapshots
    wave = np.sin(2 * math.pi * final.centres[0]) * math.exp(-0.4 * math.pi**2 * final.time)
    assert final.max_level == 1 and abs(final["dye"] - 1 - wave).max() < 1e-3
    assert final.integral("dye") == approx(first.integral("dye"), rel=1e-13)


def test_a_project_uses_matter_alone(prefix, tmp_path):
    build("matter", prefix, tmp_path)
    p, t, rho = (float(line.split()[-1]) for line in call(tmp_path / "mix").splitlines())
    assert tumult.eos(material="copper").pressure(rho, t) == approx(p, rel=1e-4)
    assert tumult.eos(material="air").pressure(0.01 / (1 - 4.5 / rho), t) == approx(p)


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


@pytest.mark.parametrize("kernel", ["closure/yield.cpp", "mhd/split.cpp"])
def test_a_kernel_compiles_for_any_processor(kernel, tmp_path):
    """A wheel holds such a solver. GCC 12 is at its weakest in these kernels' selects."""
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    (entry,) = (each for each in commands if each["file"].endswith(kernel))
    words = [word for word in shlex.split(entry["command"]) if word != "-march=native"]
    words[words.index("-o") + 1] = tmp_path / "kernel.o"
    call(*words)
    assert (tmp_path / "kernel.o").stat().st_size > 0


@pytest.mark.skipif(
    BUILD.name != "raw" or platform.machine() != "x86_64", reason="it reads x86 instructions"
)
def test_the_compiler_has_fused_no_multiply_and_add():
    """Such a result would differ from that of a GPU, and of a processor without them."""
    code = call("objdump", "-dC", "--no-show-raw-insn", BUILD / "tumult-solve")
    functions = code.split("\n\n")
    assert any("\tvmulpd" in each or "\tmulpd" in each for each in functions)
    assert [each.partition("\n")[0] for each in functions if re.search(r"\tvfn?m", each)] == []
