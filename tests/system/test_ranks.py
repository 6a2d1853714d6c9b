"""Results do not depend on how the work is divided."""

import re
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest
from solver import (
    BLAST,
    ENVIRONMENT,
    EXAMPLES,
    FINAL,
    GENERAL_FLOWS,
    assert_same_run,
    differences,
    ledger,
    run,
)


def blocks_per_rank(path):
    with h5py.File(path) as file:
        return np.atleast_1d(file["Info"].attrs["BlocksPerPE"]).tolist()


def test_the_blast_exercises_the_mesh(unbroken):
    with h5py.File(unbroken / FINAL) as file:
        assert file["Info"].attrs["NBNew"] > 0 and file["Info"].attrs["NBDel"] > 0
        assert set(file["Levels"]) == {0, 1, 2}
        assert set(file["SparseInfo"][...].sum(axis=1)) == {1, 2, 3}
    assert ledger(unbroken / FINAL)["material_traces_2"] != 0


@pytest.mark.parametrize(("ranks", "threads"), [(1, 1), (1, 2), (2, 1), (2, 2), (3, 1), (7, 1)])
def test_same_bits_on_any_ranks_and_threads(ranks, threads, unbroken, tmp_path):
    run(tmp_path, *BLAST, ranks=ranks, threads=threads)
    assert len(blocks_per_rank(tmp_path / FINAL)) == ranks
    assert_same_run(tmp_path, unbroken)


@pytest.mark.parametrize("packing", ["pack_size=1", "pack_size=7", "packs_per_rank=3"])
def test_same_bits_in_any_packs(packing, unbroken, tmp_path):
    run(tmp_path, *BLAST, f"parthenon/mesh/{packing}", ranks=2)
    assert_same_run(tmp_path, unbroken)


@pytest.mark.parametrize("balancer", [["automatic"], ["manual", "material1/block_cost=20"]])
def test_balancing_by_cost_moves_blocks_but_no_bit(balancer, unbroken, tmp_path):
    keys = (f"parthenon/loadbalancing/{key}" for key in ("tolerance=0", "interval=1"))
    name, *costs = balancer
    run(tmp_path, *BLAST, f"parthenon/loadbalancing/balancer={name}", *costs, *keys, ranks=3)
    counts = np.array(blocks_per_rank(tmp_path / FINAL))
    with h5py.File(tmp_path / FINAL) as file:
        materials = np.add.reduceat(file["SparseInfo"][...].sum(axis=1), counts.cumsum() - counts)
    # Equal costs would leave the counts within 1. The more materials in a rank's blocks, the fewer.
    assert np.ptp(counts) > (10 if name == "manual" else 5)
    assert list(np.argsort(materials / counts)) == list(np.argsort(-counts))
    assert_same_run(tmp_path, unbroken)


def test_the_ranks_share_tracers_that_crowd_into_a_few_blocks(tmp_path):
    """They drift through half of the tube, and outweigh its cells."""
    tube = (EXAMPLES / "sod.rin", "parthenon/mesh/nx1=400", "parthenon/meshblock/nx1=4")
    tube += ("regions/c_c_bulk_velocity=10,0,0", "parthenon/time/tlim=0.05", "physics/tracers=true")
    tracers = ("tracers/dust/lattice=20000", "tracers/dust/lattice_max=0.2")
    run(tmp_path, *tube, *tracers, "parthenon/output9/file_type=rst", ranks=4)
    checkpoints = sorted(tmp_path.glob("*.rhdf"))
    assert len(checkpoints) == 2
    for path in checkpoints:
        with h5py.File(path) as file:
            starts = np.cumsum([0, *blocks_per_rank(path)[:-1]])
            shares = np.add.reduceat(file["dust/counts"][...], starts)
        assert shares.sum() == 20000 and shares.max() < 8000


@pytest.mark.parametrize(
    ("example", "overrides"),
    [
        ("blast_3d", ["parthenon/time/nlim=12", "regions/c_c_bulk_velocity=1,2,3"]),
        ("cold_blob", ["parthenon/time/nlim=40"]),  # falls back to first order
        ("haas_sturtevant", ["parthenon/time/nlim=60", "parthenon/time/integrator=rk4"]),
        ("sod", ["parthenon/meshblock/nx1=500"]),  # more ranks than blocks
    ],
)
def test_same_bits_in_other_flows(example, overrides, tmp_path):
    for ranks in (1, 3):
        run(tmp_path / str(ranks), EXAMPLES / f"{example}.rin", *overrides, ranks=ranks)
    assert_same_run(tmp_path / "3", tmp_path / "1")


@pytest.mark.parametrize("flow", GENERAL_FLOWS)
def test_same_bits_with_every_package_also_when_resumed(flow, tmp_path):
    run(tmp_path / "1", *GENERAL_FLOWS[flow], threads=2)
    run(tmp_path / "3", *GENERAL_FLOWS[flow], ranks=3)
    assert_same_run(tmp_path / "3", tmp_path / "1")
    resumed = shutil.copytree(tmp_path / "3", tmp_path / "resumed")
    for path in resumed.glob("*.final.*hdf"):
        path.unlink()
    run(resumed, "-r", *resumed.glob("*.out9.00001.rhdf"), ranks=2)
    assert_same_run(resumed, tmp_path / "1")


def test_compression_goes_through_one_writer(unbroken, tmp_path):
    run(tmp_path, *BLAST, "parthenon/output3/hdf5_compression_level=4", ranks=3)
    assert (tmp_path / FINAL).stat().st_size < 0.8 * (unbroken / FINAL).stat().st_size
    assert_same_run(tmp_path, unbroken)
    run(tmp_path / "resumed", "-r", tmp_path / "blast_2d.out3.00003.rhdf", ranks=2)
    assert differences(tmp_path / "resumed" / FINAL, unbroken / FINAL) == [
        "output/out2.hst/checksum",  # its history starts at the checkpoint
        "output/out2.hst/size",
    ]


def test_the_tumult_command_runs_under_mpiexec(unbroken, tmp_path):
    result = subprocess.run(
        ["mpiexec", "-n", "2", sys.executable, "-m", "tumult", "run", *BLAST, "-d", tmp_path],
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
        check=True,
    )
    assert "2 ranks" in result.stdout and result.stdout.count("Stopped at cycle 90") == 1
    assert_same_run(tmp_path, unbroken)


def test_layout_is_what_a_run_of_equal_blocks_then_uses(tmp_path):
    deck = (EXAMPLES / "interface_advection.rin", "parthenon/time/nlim=0")
    deck += ("parthenon/loadbalancing/balancer=manual",)
    listing = run(tmp_path / "none", *deck, "-m", 5).stdout
    assert not (tmp_path / "none").exists()
    run(tmp_path, *deck, ranks=5)
    listed = [int(count) for count in re.findall(r"^rank \d+: (\d+) block", listing, re.MULTILINE)]
    assert listed == blocks_per_rank(next(tmp_path.glob("*.final.phdf")))
